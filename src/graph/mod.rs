//! Graphs with a value on each node, and their files.

#[cfg(feature = "files")]
mod reader;

use std::array;
use std::borrow::{Borrow, Cow};
use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Range;
use std::sync::Arc;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use crate::grid::Values;
use crate::rows::Rows;
use crate::runtime::{Meter, Stop, cost};
use crate::text::{counted, quoted_name};
use crate::{Error, Grid};
#[cfg(feature = "files")]
pub use reader::{Dataset, Reader};

/// An undirected graph with a `u32` value on each node, and a `u32` weight on each edge. Nodes are numbered from 0, and
/// may have names and positions.
///
/// A graph never changes, and cloning one is cheap. Two are equal if their values, edges and names are.
///
/// ```
/// use equipart::{Balance, Graph, Search};
///
/// let towns = Graph::from_edges([40, 25, 35, 60, 40], [(0, 1), (1, 2), (0, 3), (2, 4), (3, 4)])?;
/// let plan = Search::on_graph(&towns, 2).sizes(Balance::any()).find()?.into_partition().expect("100 people each");
/// assert!(plan.groups().all(|district| district.sum() == 100));
/// # Ok::<(), equipart::Error>(())
/// ```
#[derive(Clone)]
pub struct Graph(Arc<Contents>);

#[derive(Clone)]
struct Contents {
    values: Values,
    edges: Arc<Edges>,
    weight_decimals: u32,
    names: Arc<Names>,
    positions: Option<Arc<[[f64; 2]]>>,
}

impl Graph {
    /// The most nodes that a graph may have: 2²⁴. A later release may raise it.
    pub const MAX_NODES: usize = Grid::MAX_CELLS;

    /// The most edges that may be given for a graph, repeats included: 2²⁷. A later release may raise it.
    pub const MAX_EDGES: usize = 1 << 27;

    /// A graph in which node i has the i-th value, and every edge weighs 1.
    ///
    /// An edge may be given once or both ways, and counts once. One from a node to itself is dropped.
    ///
    /// # Errors
    ///
    /// [`Error::EmptyGraph`], [`Error::GraphTooLarge`], or [`Error::BadNode`] for an end past the last node.
    pub fn from_edges(
        values: impl IntoIterator<Item = impl Borrow<u32>>,
        edges: impl IntoIterator<Item = impl Borrow<(usize, usize)>>,
    ) -> Result<Self, Error> {
        Self::from_weighted_edges(values, edges.into_iter().map(|edge| (edge.borrow().0, edge.borrow().1, 1)))
    }

    /// A graph like that of [`from_edges`](Self::from_edges), with a weight for each edge: what it costs to
    /// [cut](crate::Partition::border_cost) it.
    ///
    /// ```
    /// use equipart::{Graph, Objective, Search};
    ///
    /// let ring = Graph::from_weighted_edges([1; 4], [(0, 1, 9), (1, 2, 2), (2, 3, 9), (3, 0, 3)])?;
    /// assert_eq!(Search::on_graph(&ring, 2).minimize(Objective::Border)?.value(), Some(5));
    /// # Ok::<(), equipart::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Those of `from_edges`, and [`Error::BadNode`] for an edge with two different weights.
    pub fn from_weighted_edges(
        values: impl IntoIterator<Item = impl Borrow<u32>>,
        edges: impl IntoIterator<Item = impl Borrow<(usize, usize, u32)>>,
    ) -> Result<Self, Error> {
        let graph = Self::unlinked(values.into_iter().map(|value| *value.borrow()))?;
        let edges = checked_edges(graph.node_count(), edges.into_iter().map(|edge| *edge.borrow()))?;
        graph.with_edges(&edges)
    }

    /// Gives each node a name, which messages, pictures and stored partitions then use.
    ///
    /// # Errors
    ///
    /// [`Error::NodeCount`], or [`Error::BadNode`] for a name that two nodes have.
    pub fn with_names(mut self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self, Error> {
        let names: Vec<Box<str>> =
            names.into_iter().take(self.node_count() + 1).map(|name| name.as_ref().into()).collect();
        self.check_count("name", names.len())?;
        let mut table = NameTable::default();
        for (node, name) in names.iter().enumerate() {
            if let Some(earlier) = table.node(name) {
                let name = quoted_name(name);
                let message = format!("nodes {earlier} and {node}, counted from 0, are both named {name}");
                return Err(Error::BadNode { node, message });
            }
            table.add(name)?;
        }
        Arc::make_mut(&mut self.0).names = Arc::new(Names::Listed(table));
        Ok(self)
    }

    /// Gives each node a position `[x, y]`, with y upwards, for pictures and for [`bridges`](crate::Search::bridges).
    /// Positions have no say in which partition is found.
    ///
    /// # Errors
    ///
    /// [`Error::NodeCount`], or [`Error::BadNode`] for a position that is not finite.
    pub fn with_positions(
        mut self,
        positions: impl IntoIterator<Item = impl Borrow<[f64; 2]>>,
    ) -> Result<Self, Error> {
        let positions: Vec<[f64; 2]> =
            positions.into_iter().take(self.node_count() + 1).map(|at| *at.borrow()).collect();
        self.check_count("position", positions.len())?;
        if let Some(node) = positions.iter().position(|at| !at.iter().all(|axis| axis.is_finite())) {
            let message = format!("the position of {} is not finite", self.node(node));
            return Err(Error::BadNode { node, message });
        }
        Arc::make_mut(&mut self.0).positions = Some(positions.into());
        Ok(self)
    }

    /// The number of nodes.
    #[must_use]
    pub fn node_count(&self) -> usize {
        self.0.values.len()
    }

    /// The number of edges.
    #[must_use]
    pub fn edge_count(&self) -> usize {
        self.0.edges.len()
    }

    /// The sum of all values.
    #[must_use]
    pub fn total(&self) -> u64 {
        self.0.values.total()
    }

    /// The value of a node, or `None` past the last.
    #[must_use]
    pub fn get(&self, node: usize) -> Option<u32> {
        self.0.values.numbers().get(node).copied()
    }

    /// Each edge once, with its lower end first and its weight last, in ascending order.
    pub fn edges(&self) -> impl Iterator<Item = (usize, usize, u32)> + Clone + '_ {
        self.0.edges.iter().map(|Edge { ends, weight }| (ends[0] as usize, ends[1] as usize, weight))
    }

    /// The n for which a reader multiplied every edge's weight by 10ⁿ to make it whole, or else 0.
    #[must_use]
    pub fn weight_decimals(&self) -> u32 {
        self.0.weight_decimals
    }

    /// The name of a node, or `None` past the last. In a graph without names, that is its number.
    #[must_use]
    pub fn name(&self, node: usize) -> Option<Cow<'_, str>> {
        (node < self.node_count()).then(|| match &*self.0.names {
            Names::Counted(first) => Cow::Owned((first + node).to_string()),
            Names::Listed(table) => Cow::Borrowed(table.name(node)),
        })
    }

    /// The node with this [name](Self::name), if there is one.
    #[must_use]
    pub fn node_named(&self, name: &str) -> Option<usize> {
        match &*self.0.names {
            Names::Counted(first) => name
                .parse::<usize>()
                .ok()?
                .checked_sub(*first)
                .filter(|&node| self.name(node).as_deref() == Some(name)),
            Names::Listed(table) => table.node(name).map(|node| node as usize),
        }
    }

    /// The position of a node, if it has one.
    #[must_use]
    pub fn position(&self, node: usize) -> Option<[f64; 2]> {
        self.positions()?.get(node).copied()
    }

    /// A graph with these values, and no edges yet.
    pub(crate) fn unlinked(values: impl Iterator<Item = u32>) -> Result<Self, Error> {
        let values: Vec<u32> = values.take(Self::MAX_NODES + 1).collect();
        if values.is_empty() {
            return Err(Error::EmptyGraph);
        } else if values.len() > Self::MAX_NODES {
            return Err(Error::GraphTooLarge);
        }
        let values = Values::without_holes(values);
        let names = Arc::new(Names::Counted(0));
        Ok(Self(Arc::new(Contents {
            values,
            edges: Arc::default(),
            weight_decimals: 0,
            names,
            positions: None,
        })))
    }

    /// Replaces the graph's edges by these, whose ends must be nodes of the graph.
    pub(crate) fn with_edges(mut self, edges: &[Edge]) -> Result<Self, Error> {
        let (edges, conflict) = Meter::unlimited(|meter| Edges::new(self.node_count(), edges, meter));
        if let Some([light, heavy]) = conflict {
            let [one, other] = light.ends.map(|end| self.node(end as usize));
            let message = format!(
                "the edge between {one} and {other} weighs both {} and {}",
                light.weight, heavy.weight
            );
            return Err(Error::BadNode { node: one.number, message });
        }
        Arc::make_mut(&mut self.0).edges = Arc::new(edges);
        Ok(self)
    }

    /// Replaces the graph's edges and names by ones that a reader has checked.
    #[cfg(feature = "files")]
    fn with_parts(mut self, edges: Edges, names: Names) -> Self {
        let contents = Arc::make_mut(&mut self.0);
        contents.edges = Arc::new(edges);
        contents.names = Arc::new(names);
        self
    }

    /// Records the powers of ten by which a file's values and edge weights were multiplied to make them whole.
    #[cfg(any(feature = "files", feature = "serde"))]
    pub(crate) fn with_scales(mut self, source: crate::grid::Source, weight_decimals: u32) -> Self {
        let contents = Arc::make_mut(&mut self.0);
        contents.values.set_source(source);
        contents.weight_decimals = weight_decimals;
        self
    }

    /// Names the nodes by their numbers, counted from `first`.
    #[cfg(feature = "serde")]
    pub(crate) fn counted_from(mut self, first: usize) -> Self {
        Arc::make_mut(&mut self.0).names = Arc::new(Names::Counted(first));
        self
    }

    /// Requires a list to have one entry for each node. The error calls an entry `what`.
    pub(crate) fn check_count(&self, what: &'static str, found: usize) -> Result<(), Error> {
        let expected = self.node_count();
        if found == expected { Ok(()) } else { Err(Error::NodeCount { what, expected, found }) }
    }

    pub(crate) fn values(&self) -> &Values {
        &self.0.values
    }

    pub(crate) fn adjacency(&self) -> &Arc<Edges> {
        &self.0.edges
    }

    #[cfg(feature = "serde")]
    pub(crate) fn names(&self) -> &Names {
        &self.0.names
    }

    pub(crate) fn positions(&self) -> Option<&[[f64; 2]]> {
        self.0.positions.as_deref()
    }

    /// A node with its name, as messages show it.
    pub(crate) fn node(&self, number: usize) -> Node {
        Node { number, name: self.name(number).map_or_else(|| number.to_string(), Cow::into_owned) }
    }
}

/// Memory is reserved in advance for at most this many edges, whatever an iterator's size hint says.
const MOST_RESERVED_EDGES: usize = 1 << 16;

fn checked_edges(nodes: usize, edges: impl Iterator<Item = (usize, usize, u32)>) -> Result<Vec<Edge>, Error> {
    if edges.size_hint().0 > Graph::MAX_EDGES {
        return Err(Error::GraphTooLarge);
    }
    let mut checked = Vec::with_capacity(edges.size_hint().0.min(MOST_RESERVED_EDGES));
    for (index, (one, other, weight)) in edges.enumerate() {
        let node = one.max(other);
        if node >= nodes {
            let nodes = counted(nodes as u64, "node");
            let message =
                format!("edge {index} names node {node}, but the graph has {nodes}, counted from 0");
            return Err(Error::BadNode { node, message });
        } else if index == Graph::MAX_EDGES {
            return Err(Error::GraphTooLarge);
        }
        checked.push(Edge { ends: [one as u32, other as u32], weight });
    }
    Ok(checked)
}

impl PartialEq for Graph {
    fn eq(&self, other: &Self) -> bool {
        let has_same_names = || (0..self.node_count()).all(|node| self.name(node) == other.name(node));
        Arc::ptr_eq(&self.0, &other.0)
            || self.0.values == other.0.values && self.0.edges == other.0.edges && has_same_names()
    }
}

impl Eq for Graph {}

impl Hash for Graph {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.0.values, &self.0.edges).hash(state);
    }
}

impl fmt::Debug for Graph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let values = self.0.values.numbers();
        let edges: Vec<_> = self.edges().collect();
        f.debug_struct("Graph").field("values", &values).field("edges", &edges).finish_non_exhaustive()
    }
}

/// A node as a [`Violation`](crate::partition::Violation) or an [`Error`] names it. Everywhere else a node is just its number.
///
/// ```
/// use equipart::{Graph, Partition, Search, partition::Violation};
///
/// let graph = Graph::from_edges([1, 1], [(0, 1)])?.with_names(["Ash", "Birch"])?;
/// let plan = Partition::from_node_labels(&graph, [0, 1])?;
/// let broken = Search::on_graph(&graph, 2).pin(1, 0).verify(&plan).unwrap_err();
/// let Some(Violation::Pin { cell: node, .. }) = broken.iter().next() else { unreachable!() };
/// assert_eq!((node.number(), node.name()), (1, "Birch"));
/// # Ok::<(), equipart::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Node {
    number: usize,
    name: String,
}

impl Node {
    /// The node's number, counted from 0.
    #[must_use]
    pub fn number(&self) -> usize {
        self.number
    }

    /// The node's [name](Graph::name).
    #[must_use]
    pub fn name(&self) -> &str {
        &self.name
    }
}

impl fmt::Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "node {}", quoted_name(&self.name))
    }
}

/// What the nodes of a graph are called.
pub(crate) enum Names {
    /// Nodes are named by consecutive numbers, starting from this one: 0, or 1 for a METIS file.
    Counted(usize),
    Listed(NameTable),
}

/// Distinct names, which number their nodes in the order in which they are added.
///
/// An edge list looks a name up for each end of each edge, and most of that time is cache misses. So the names stand back to back,
/// and one that is a small number, as most are, finds its node in one step.
#[derive(Default)]
pub(crate) struct NameTable {
    text: String,
    /// Where each name ends in `text`.
    ends: Vec<usize>,
    /// For each number, the node that has it as its name, or `NO_NODE`.
    by_number: Vec<u32>,
    /// The nodes that are not in `by_number`.
    by_hash: HashTable<u32>,
}

const NO_NODE: u32 = u32::MAX;

/// `NameTable::by_number`, which finds a node whose name is a number, may have this many entries for each name. More would take
/// in sparser numbers, and cost memory.
const NUMBERS_PER_NAME: usize = 16;

impl NameTable {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    #[inline]
    pub fn name(&self, node: usize) -> &str {
        nth_part(&self.text, &self.ends, node)
    }

    #[inline]
    pub fn node(&self, name: &str) -> Option<u32> {
        match plain_number(name).and_then(|number| self.by_number.get(number)) {
            Some(&node) if node != NO_NODE => Some(node),
            _ => self.by_hash.find(hash_of(name), |&node| self.name(node as usize) == name).copied(),
        }
    }

    /// Adds a name that is new, and returns its node.
    pub fn add(&mut self, name: &str) -> Result<u32, Error> {
        if self.len() == Graph::MAX_NODES {
            return Err(Error::GraphTooLarge);
        }
        let node = self.len() as u32;
        self.text.push_str(name);
        self.ends.push(self.text.len());
        if let Some(number) = plain_number(name).filter(|&number| number < NUMBERS_PER_NAME * self.len()) {
            self.by_number.resize(self.by_number.len().max(number + 1), NO_NODE);
            self.by_number[number] = node;
        } else {
            let rehash = |&node: &u32| hash_of(nth_part(&self.text, &self.ends, node as usize));
            self.by_hash.insert_unique(hash_of(name), node, rehash);
        }
        Ok(node)
    }
}

/// One of the parts of `text`, which end at `ends`.
#[inline]
fn nth_part<'a>(text: &'a str, ends: &[usize], index: usize) -> &'a str {
    &text[index.checked_sub(1).map_or(0, |previous| ends[previous])..ends[index]]
}

/// The number that `name` spells, if it has no sign or leading zero. Two names then never have the same number.
#[inline]
fn plain_number(name: &str) -> Option<usize> {
    if matches!(name.as_bytes(), [b'0'] | [b'1'..=b'9', ..]) { name.parse().ok() } else { None }
}

#[expect(clippy::disallowed_methods, reason = "names are only looked up, so their hashes reach no result")]
#[inline]
fn hash_of(name: &str) -> u64 {
    FxBuildHasher.hash_one(name)
}

/// An edge between two nodes, with its weight.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Edge {
    pub ends: [u32; 2],
    pub weight: u32,
}

/// A set of edges without loops or repeats. Each edge is in the lists of both its ends.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Edges {
    /// The neighbours of each node, ascending. If there are no edges, there are no rows either.
    lists: Rows<u32>,
    /// The weight of the edge to each neighbour in `lists`, in the same order. It is empty if all weights are 1.
    weights: Vec<u32>,
}

impl Edges {
    /// Sorts edges whose ends are below `nodes` into lists, and drops loops and repeats.
    ///
    /// An edge that is given with several weights keeps the lightest. The second result is the first such edge, once with its
    /// lightest weight and once with its heaviest.
    pub fn new(nodes: usize, edges: &[Edge], meter: &Meter) -> Result<(Self, Option<[Edge; 2]>), Stop> {
        let proper = edges.iter().filter(|edge| edge.ends[0] != edge.ends[1]);
        if proper.clone().next().is_none() {
            return Ok((Self::default(), None));
        }
        let is_weighted = proper.clone().any(|edge| edge.weight != 1);
        let grouped = |wants_weights: bool| {
            let both_ways = proper.clone().flat_map(move |&Edge { ends: [one, other], weight }| {
                let [forth, back] = if wants_weights { [weight; 2] } else { [other, one] };
                [(one as usize, forth), (other as usize, back)]
            });
            Rows::grouped(nodes, both_ways, meter)
        };
        let others = grouped(false)?;
        let weights = if is_weighted { Some(grouped(true)?) } else { None };
        let mut lists = Lists::new(is_weighted);
        let mut conflict = None;
        for node in 0..nodes {
            for (index, &other) in others[node].iter().enumerate() {
                lists.push(other, weights.as_ref().map_or(1, |weights| weights[node][index]));
            }
            lists.end_list(&mut |repeats| {
                let (other, lightest) = repeats[0];
                let (_, heaviest) = repeats[repeats.len() - 1];
                if lightest != heaviest && conflict.is_none() {
                    conflict =
                        Some([lightest, heaviest].map(|weight| Edge { ends: [node as u32, other], weight }));
                }
                lightest
            });
            meter.spend(cost::SCAN + cost::times(others[node].len(), cost::VISIT))?;
        }
        Ok((Self::from_lists(lists), conflict))
    }

    /// Makes the edges from adjacency lists that are symmetric and have no loops.
    fn from_lists(Lists { starts, others, mut weights, .. }: Lists) -> Self {
        let mut lists = Rows::from_starts(starts, others);
        if lists.items().is_empty() {
            return Self::default();
        } else if weights.iter().all(|&weight| weight == 1) {
            weights.clear();
        }
        lists.shrink_to_fit();
        weights.shrink_to_fit();
        Self { lists, weights }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.lists.items().is_empty()
    }

    pub fn len(&self) -> usize {
        self.lists.items().len() / 2
    }

    #[inline]
    pub fn is_weighted(&self) -> bool {
        !self.weights.is_empty()
    }

    /// The neighbours of a node, ascending.
    #[inline]
    pub fn of(&self, node: usize) -> &[u32] {
        if self.is_empty() { &[] } else { &self.lists[node] }
    }

    /// The neighbours of these nodes, one list after another.
    pub fn of_all(&self, nodes: Range<usize>) -> &[u32] {
        let starts = self.lists.starts();
        if self.is_empty() {
            &[]
        } else {
            &self.lists.items()[starts[nodes.start] as usize..starts[nodes.end] as usize]
        }
    }

    /// The weights of a node's edges, in the order of [`of`](Self::of), or nothing if all edges weigh 1.
    #[inline]
    pub fn weights_of(&self, node: usize) -> &[u32] {
        if self.is_weighted() { &self.weights[self.lists.span(node)] } else { &[] }
    }

    /// The weight of the edge from `node` to its neighbour number `index`, in the order of [`of`](Self::of).
    #[inline]
    pub fn nth_weight(&self, node: usize, index: usize) -> u32 {
        self.weights.get(self.lists.span(node).start + index).copied().unwrap_or(1)
    }

    /// The weight of the edge between two nodes, if they have one.
    #[inline]
    pub fn weight(&self, node: usize, other: u32) -> Option<u32> {
        self.of(node).binary_search(&other).ok().map(|index| self.nth_weight(node, index))
    }

    /// Whether there is an edge with the same ends as `edge`, of any weight.
    pub fn contains(&self, edge: Edge) -> bool {
        self.weight(edge.ends[0] as usize, edge.ends[1]).is_some()
    }

    /// Each edge once, lower end first, in ascending order.
    pub fn iter(&self) -> impl Iterator<Item = Edge> + Clone + '_ {
        (0..self.lists.len()).flat_map(move |node| {
            let later = self.of(node).iter().enumerate().filter(move |&(_, &other)| other as usize > node);
            later.map(move |(index, &other)| Edge {
                ends: [node as u32, other],
                weight: self.nth_weight(node, index),
            })
        })
    }
}

/// Gives the one weight of an edge that a list has several times. It gets the neighbour with each of its weights, lightest first.
type Merge<'a> = dyn FnMut(&[(u32, u32)]) -> u32 + 'a;

/// Adjacency lists that are built one node after another. A list is ascending and without repeats once it has been ended.
struct Lists {
    /// Where each node's neighbours start in `others`. The last entry is for the list that is being built.
    starts: Vec<u32>,
    others: Vec<u32>,
    /// The weight of the edge to each of `others`, or nothing unless `is_weighted`.
    weights: Vec<u32>,
    is_weighted: bool,
    /// Room to sort a list together with its weights.
    arcs: Vec<(u32, u32)>,
}

impl Lists {
    fn new(is_weighted: bool) -> Self {
        Self { starts: vec![0], others: Vec::new(), weights: Vec::new(), is_weighted, arcs: Vec::new() }
    }

    /// Adds a neighbour to the adjacency list that is being built.
    #[inline]
    fn push(&mut self, other: u32, weight: u32) {
        self.others.push(other);
        if self.is_weighted {
            self.weights.push(weight);
        }
    }

    /// Sorts the adjacency list that is being built, and begins the next. Repeats become one entry, whose weight `merge` gives.
    #[inline]
    fn end_list(&mut self, merge: &mut Merge<'_>) {
        let start = self.starts[self.starts.len() - 1] as usize;
        let is_done = match self.others.len() - start {
            0..=8 => self.sort_short::<8>(start),
            9..=16 => self.sort_short::<16>(start),
            _ if self.others[start..].is_sorted_by(|one, next| one < next) => true,
            17..=32 => self.sort_short::<32>(start),
            _ => false,
        };
        if !is_done {
            self.sort_and_merge(start, merge);
        }
        self.starts.push(self.others.len() as u32);
    }

    /// Sorts the adjacency list that is being built, if it has at most `N` entries and no repeats, and returns whether it did.
    ///
    /// Each entry goes to its rank, which is the number of lesser entries. Counting those takes a few vector instructions, where
    /// a sort by comparisons would mispredict a branch for nearly every entry.
    fn sort_short<const N: usize>(&mut self, start: usize) -> bool {
        // Fills the unused entries of a short list, and must sort last. Vector instructions compare signed numbers, so it is the
        // greatest `i32`.
        const PADDING: u32 = i32::MAX as u32;
        let len = self.others.len() - start;
        self.others.extend([PADDING; N]);
        let list = &mut self.others[start..][..N];
        let entries: [u32; N] = array::from_fn(|index| list[index]);
        let mut ranks = [0_u32; N];
        for entry in entries {
            for (rank, other) in ranks.iter_mut().zip(entries) {
                *rank += u32::from((entry as i32) < other as i32);
            }
        }
        // An entry's rank is the number of lesser entries. The ranks add up to 0 + 1 + ... + (len - 1) only if no entry repeats.
        let is_distinct = 2 * ranks.iter().sum::<u32>() as usize == len * (2 * N - len - 1);
        if is_distinct {
            for (rank, entry) in ranks.into_iter().zip(entries) {
                list[rank as usize % N] = entry;
            }
        }
        if is_distinct && self.is_weighted {
            let mut sorted = [0; N];
            for (rank, &weight) in ranks.into_iter().zip(&self.weights[start..]) {
                sorted[rank as usize] = weight;
            }
            self.weights[start..].copy_from_slice(&sorted[..len]);
        }
        self.others.truncate(start + len);
        is_distinct
    }

    fn sort_and_merge(&mut self, start: usize, merge: &mut Merge<'_>) {
        if !self.is_weighted {
            let list = &mut self.others[start..];
            list.sort_unstable();
            let mut last_kept = 0;
            for index in 1..list.len() {
                last_kept += usize::from(list[index] != list[last_kept]);
                list[last_kept] = list[index];
            }
            self.others.truncate(start + last_kept + 1);
            return;
        }
        self.arcs.clear();
        self.arcs.extend(self.others.drain(start..).zip(self.weights.drain(start..)));
        self.arcs.sort_unstable();
        for repeats in self.arcs.chunk_by(|one, other| one.0 == other.0) {
            self.others.push(repeats[0].0);
            self.weights.push(if repeats.len() == 1 { repeats[0].1 } else { merge(repeats) });
        }
    }
}
