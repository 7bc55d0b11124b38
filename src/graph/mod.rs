//! Graphs with a value on each node, and their files.

mod edges;
mod node;
#[cfg(feature = "files")]
mod reader;

use std::borrow::{Borrow, Cow};
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::grid::{Builder, Source};
use crate::runtime::Meter;
use crate::text::{counted, quoted_name};
use crate::{Error, Grid};
pub(crate) use edges::{Edge, Edges};
pub(crate) use node::Names;
pub use node::Node;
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
    /// One row, with a cell for each node. The rules and the engines know values only as grids.
    values: Grid,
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

    /// The same as [`from_edges`](Self::from_edges), with a weight for each edge: what it costs to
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
        let values = row(&mut values.into_iter().map(|value| *value.borrow()))?;
        let edges = checked_edges(values.area(), &mut edges.into_iter().map(|edge| *edge.borrow()))?;
        Self::unlinked(values).with_edges(&edges)
    }

    /// Gives each node a name, which messages, pictures and stored partitions then use.
    ///
    /// # Errors
    ///
    /// [`Error::NodeCount`], or [`Error::BadNode`] for a name that two nodes have.
    pub fn with_names(self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self, Error> {
        self.with_listed_names(&mut names.into_iter().map(|name| name.as_ref().into()))
    }

    /// Gives each node a position `[x, y]`, with y upwards, for pictures and for [`bridges`](crate::Search::bridges).
    /// Positions have no say in which partition is found.
    ///
    /// # Errors
    ///
    /// [`Error::NodeCount`], or [`Error::BadNode`] for a position that is not finite.
    pub fn with_positions(
        self,
        positions: impl IntoIterator<Item = impl Borrow<[f64; 2]>>,
    ) -> Result<Self, Error> {
        self.with_listed_positions(&mut positions.into_iter().map(|at| *at.borrow()))
    }

    fn with_listed_positions(mut self, given: &mut dyn Iterator<Item = [f64; 2]>) -> Result<Self, Error> {
        let mut positions = Vec::new();
        for position in given.take(self.node_count() + 1) {
            positions.push(position);
        }
        self.check_count("position", positions.len())?;
        if let Some(node) = positions.iter().position(|at| !at.iter().all(|axis| axis.is_finite())) {
            return Err(Error::BadNode {
                node,
                message: format!("the position of {} is not finite", self.node(node)),
            });
        }
        Arc::make_mut(&mut self.0).positions = Some(positions.into());
        Ok(self)
    }

    /// The number of nodes.
    #[must_use]
    pub fn node_count(&self) -> usize {
        self.0.values.area()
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
        self.0.values.get((0, node))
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
            Names::Listed { names, .. } => Cow::Borrowed(&*names[node]),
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
            Names::Listed { numbers, .. } => numbers.get(name).map(|&node| node as usize),
        }
    }

    /// The position of a node, if it has one.
    #[must_use]
    pub fn position(&self, node: usize) -> Option<[f64; 2]> {
        self.positions()?.get(node).copied()
    }

    /// A graph without edges. `values` is one [`row`].
    pub(crate) fn unlinked(values: Grid) -> Self {
        let names = Arc::new(Names::Counted(0));
        Self(Arc::new(Contents { values, edges: Arc::default(), weight_decimals: 0, names, positions: None }))
    }

    /// These edges in place of its own. Their ends are nodes.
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

    /// Edges and names that a reader has checked, in place of its own.
    #[cfg(feature = "files")]
    fn with_parts(mut self, edges: Edges, names: Names) -> Self {
        let contents = Arc::make_mut(&mut self.0);
        contents.edges = Arc::new(edges);
        contents.names = Arc::new(names);
        self
    }

    /// Says how a reader scaled the values and the weights.
    #[cfg(any(feature = "files", feature = "serde"))]
    pub(crate) fn with_scales(mut self, source: Source, weight_decimals: u32) -> Self {
        let contents = Arc::make_mut(&mut self.0);
        contents.values = contents.values.clone().with_source(source);
        contents.weight_decimals = weight_decimals;
        self
    }

    /// Names the nodes by their numbers, counted from `first`.
    #[cfg(feature = "serde")]
    pub(crate) fn counted_from(mut self, first: usize) -> Self {
        Arc::make_mut(&mut self.0).names = Arc::new(Names::Counted(first));
        self
    }

    fn with_listed_names(mut self, given: &mut dyn Iterator<Item = Box<str>>) -> Result<Self, Error> {
        let mut names = Vec::new();
        for name in given.take(self.node_count() + 1) {
            names.push(name);
        }
        self.check_count("name", names.len())?;
        let mut numbers = FxHashMap::default();
        for (node, name) in names.iter().enumerate() {
            if let Some(earlier) = numbers.insert(name.clone(), node as u32) {
                let message = format!(
                    "nodes {earlier} and {node}, counted from 0, are both named {}",
                    quoted_name(name)
                );
                return Err(Error::BadNode { node, message });
            }
        }
        Arc::make_mut(&mut self.0).names = Arc::new(Names::Listed { names, numbers });
        Ok(self)
    }

    /// Requires one of something for each node.
    pub(crate) fn check_count(&self, what: &'static str, found: usize) -> Result<(), Error> {
        let expected = self.node_count();
        if found == expected { Ok(()) } else { Err(Error::NodeCount { what, expected, found }) }
    }

    pub(crate) fn values(&self) -> &Grid {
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

    /// A node for a message.
    pub(crate) fn node(&self, number: usize) -> Node {
        Node { number, name: self.name(number).map_or_else(|| number.to_string(), Cow::into_owned) }
    }
}

/// One value for each node, as a grid.
pub(crate) fn row(values: &mut dyn Iterator<Item = u32>) -> Result<Grid, Error> {
    let mut row = Builder::default();
    for value in values {
        row.push(Some(value)).map_err(|_| Error::GraphTooLarge)?;
    }
    let cols = row.len();
    row.finish(cols).map_err(|_| Error::EmptyGraph)
}

fn checked_edges(
    nodes: usize,
    edges: &mut dyn Iterator<Item = (usize, usize, u32)>,
) -> Result<Vec<Edge>, Error> {
    if edges.size_hint().0 > Graph::MAX_EDGES {
        return Err(Error::GraphTooLarge);
    }
    let mut checked = Vec::new();
    for (one, other, weight) in edges {
        if one.max(other) >= nodes {
            return Err(no_such_node(&format!("edge {}", checked.len()), one.max(other), nodes));
        } else if checked.len() == Graph::MAX_EDGES {
            return Err(Error::GraphTooLarge);
        }
        checked.push(Edge { ends: [one as u32, other as u32], weight });
    }
    Ok(checked)
}

pub(crate) fn no_such_node(what: &str, node: usize, nodes: usize) -> Error {
    let nodes = counted(nodes as u64, "node");
    Error::BadNode {
        node,
        message: format!("{what} names node {node}, but the graph has {nodes}, counted from 0"),
    }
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
        let values: Vec<u32> = (0..self.node_count()).filter_map(|node| self.get(node)).collect();
        let edges: Vec<_> = self.edges().collect();
        f.debug_struct("Graph").field("values", &values).field("edges", &edges).finish_non_exhaustive()
    }
}
