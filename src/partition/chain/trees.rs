//! The spanning trees of a connected graph: drawing one in proportion to its weight, and adding up the weights of all.
//!
//! A tree's weight is the product of its edges' weights. Loop-erased random walks (Wilson, 1996) draw one in about five steps for
//! each node of a round graph. But they take quadratic time on a long one, and heavy edges trap them. Those graphs are taken apart
//! instead. A node is *eliminated* by joining each two of its neighbours by a *shortcut*, which stands for the way through it:
//!
//! ```text
//! a ─2─ v ─3─ b      becomes      a ─6/5─ b
//! ```
//!
//! That divides the total weight of the trees by the weight of the node's edges, which is its *pivot*, and leaves the chances of
//! all other edges as they were. So the total is the product of the pivots (Kirchhoff), and a tree is drawn by putting the nodes
//! back, last first. Elimination uses floats, but never subtracts, so its only error is in their last digits.
//!
//! In breadth-first order, edges and shortcuts join nodes that are at most some *width* apart. Elimination takes time in proportion
//! to the nodes times the square of that width.

use std::cmp::Ordering;
use std::hint::select_unpredictable;

use crate::partition::graph::{Arcs, Bfs, NodeId};
use crate::runtime::{Meter, Random, Stop, Work, cost};

/// The measured work of one step of a random walk.
const STEP_WORK: Work = 5;

/// The steps of the random walks between two checks of the limits.
const STEPS_AT_ONCE: u64 = 1 << 12;

/// The random walks for one tree may take this many steps for each node, up to `MOST_BLIND_STEPS` in all, before the cost of the
/// other method, elimination of nodes, is estimated. Fewer would waste that estimate on compact graphs, and more would waste
/// steps on long ones.
const BLIND_STEPS_PER_NODE: u64 = 64;
const MOST_BLIND_STEPS: u64 = 50_000;

/// The bytes for one pair of nodes in the elimination's tables: the weight of their edge, and that weight plus the paths through
/// eliminated nodes.
const BYTES_PER_ENTRY: u64 = 12;

/// A graph with at least one node, in one piece, and without edges of weight 0.
#[derive(Clone, Copy)]
pub struct TreeGraph<'a> {
    arcs: &'a Arcs,
    len: usize,
    /// Whether the edges' weights count. If not, every edge weighs 1, whatever `arcs` says.
    is_weighted: bool,
    /// The bytes that the tables for eliminating nodes (Gaussian elimination of the Laplacian) may take.
    memory: usize,
}

impl<'a> TreeGraph<'a> {
    /// `arcs` must have an adjacency list for each node, and not the shared steps of a lattice.
    pub fn new(arcs: &'a Arcs, uses_weights: bool, memory: usize) -> Self {
        Self { arcs, len: arcs.starts.len() - 1, is_weighted: uses_weights && arcs.is_weighted, memory }
    }

    /// The logarithm of the total weight of the spanning trees.
    pub fn log_weight(self, meter: &Meter) -> Result<f64, Stop> {
        let order = BandOrder::new(self, meter)?;
        if !order.fits(self.memory) {
            return Err(Stop::MemoryLimit);
        }
        let band = Band::new(self, order, meter)?;
        let mut sum = 0.0;
        meter.for_each(&band.inverse_pivots, cost::VISIT, |&inverse| sum -= libm::log(inverse))?;
        Ok(sum)
    }
}

/// A spanning tree, or a part of one.
pub struct Tree {
    /// The parent of each node, or [`NodeId::NONE`] for the root.
    pub parents: Vec<NodeId>,
    /// The nodes that are in the tree so far, each after its parent.
    pub order: Vec<NodeId>,
    is_inside: Vec<bool>,
}

impl Tree {
    /// Room for a tree. Its order is empty until it is [sorted](Self::sort) or drawn.
    pub fn new(parents: Vec<NodeId>) -> Self {
        Self { order: Vec::with_capacity(parents.len()), is_inside: Vec::new(), parents }
    }

    /// Works out the order from the parents, all of which lead to `root`.
    pub fn sort(&mut self, root: NodeId, meter: &Meter) -> Result<(), Stop> {
        self.begin(root);
        meter.for_each(NodeId::range(0..self.parents.len()), cost::TOUCH, |node| self.add_path(node))
    }

    /// Makes the tree hold `root` alone.
    fn begin(&mut self, root: NodeId) {
        self.is_inside.clear();
        self.is_inside.resize(self.parents.len(), false);
        self.order.clear();
        self.order.push(root);
        self.is_inside[root] = true;
        self.parents[root] = NodeId::NONE;
    }

    /// Adds the path that follows the parents from a node until it meets the tree.
    #[inline]
    fn add_path(&mut self, mut node: NodeId) {
        let first = self.order.len();
        while !std::mem::replace(&mut self.is_inside[node], true) {
            self.order.push(node);
            node = self.parents[node];
        }
        self.order[first..].reverse();
    }
}

/// Draws spanning trees of one graph, by walks for as long as those are the quicker way. The tree that the walks give is
/// independent of their root and of the number of their steps, so no tree is favoured by giving long walks up.
pub struct TreeDrawer<'a> {
    graph: TreeGraph<'a>,
    table: WalkTable,
    /// The steps after which the walks for one tree are given up.
    patience: u64,
    method: Method,
    /// The node with the heaviest edges, which walks find soonest.
    root: NodeId,
}

enum Method {
    /// Trees are drawn by random walks. The cost of eliminating nodes instead has not been estimated yet.
    BlindWalks,
    /// Trees are drawn by random walks. If those take too long, the nodes are eliminated in this order instead.
    Walks(BandOrder),
    Elimination(Band),
}

impl<'a> TreeDrawer<'a> {
    pub fn new(graph: TreeGraph<'a>, meter: &Meter) -> Result<Self, Stop> {
        let patience = (BLIND_STEPS_PER_NODE * graph.len as u64).min(MOST_BLIND_STEPS);
        let mut root = NodeId(0);
        let mut heaviest = 0;
        for node in NodeId::range(0..graph.len) {
            let degree = graph.arcs.degree(node);
            let weight = if graph.is_weighted {
                graph.arcs.edges(node).map(|edge| edge.1).sum()
            } else {
                degree as i64
            };
            if weight > heaviest {
                heaviest = weight;
                root = node;
            }
            meter.spend(cost::TOUCH + degree as Work)?;
        }
        Ok(Self { graph, table: WalkTable::new(graph, meter)?, patience, method: Method::BlindWalks, root })
    }

    /// Overwrites `tree`, which has a parent for each node of the graph.
    pub fn draw(&mut self, tree: &mut Tree, random: &mut Random, meter: &Meter) -> Result<(), Stop> {
        loop {
            if let Method::Elimination(band) = &self.method {
                return band.draw(tree, random, meter);
            }
            if self.walk(tree, random, meter)? {
                return Ok(());
            }
            if let Method::Walks(order) = std::mem::replace(&mut self.method, Method::BlindWalks) {
                self.method = Method::Elimination(Band::new(self.graph, order, meter)?);
            } else {
                let order = BandOrder::new(self.graph, meter)?;
                self.patience = order.patience(self.graph.memory);
                self.method = Method::Walks(order);
            }
        }
    }

    /// Draws a tree by loop-erased random walks, and returns whether that took at most `patience` steps.
    fn walk(&self, tree: &mut Tree, random: &mut Random, meter: &Meter) -> Result<bool, Stop> {
        // A local copy of the random generator can stay in registers during the inner loop.
        let mut dice = random.clone();
        let mut steps = 0;
        let mut charged = 0;
        let mut pause = self.patience.min(STEPS_AT_ONCE);
        tree.begin(self.root);
        'walks: for start in NodeId::range(0..self.graph.len) {
            if tree.is_inside[start] {
                continue;
            }
            let mut at = Stand::at(start, self.graph.arcs);
            while !tree.is_inside[at.node] {
                if steps == pause {
                    if steps == self.patience {
                        break 'walks;
                    }
                    meter.spend(STEP_WORK * (steps - charged))?;
                    charged = steps;
                    pause = self.patience.min(steps + STEPS_AT_ONCE);
                }
                // If the walk comes back to this node it overwrites the parent, which erases the loop that it made.
                let next = self.table.step(at, &mut dice);
                tree.parents[at.node] = next.node;
                at = next;
                steps += 1;
            }
            tree.add_path(start);
        }
        *random = dice;
        meter.spend(STEP_WORK * (steps - charged) + cost::times(self.graph.len, cost::VISIT))?;
        Ok(tree.order.len() == self.graph.len)
    }
}

/// Where a walk stands: a node with the span of its arcs. Each step waits for the one before, so it must find all that it needs in
/// one look-up.
#[derive(Clone, Copy)]
struct Stand {
    node: NodeId,
    first_arc: u32,
    degree: u32,
}

impl Stand {
    #[inline]
    fn at(node: NodeId, arcs: &Arcs) -> Self {
        let first_arc = arcs.starts[node];
        Self { node, first_arc, degree: arcs.starts[node.index() + 1] - first_arc }
    }
}

/// Draws a neighbour in proportion to the weight of the edge to it, in constant time (the alias method of Walker, 1977). A step
/// picks one of the node's arcs uniformly, and an arc that is lighter than the mean passes some of its turns on to a heavier one.
struct WalkTable {
    /// Where each arc leads.
    ends: Vec<Stand>,
    /// The alias table for drawing an arc by weight: one entry for each arc, or none if all weigh the same.
    aliases: Vec<Alias>,
}

#[derive(Clone, Copy)]
struct Alias {
    /// The chance, in units of 2⁻⁶⁴, that a walk which picks this arc follows it, and not its alias.
    kept: u64,
    /// Where a walk goes if it picks this arc but does not follow it: the end of the arc's alias.
    other: Stand,
}

impl WalkTable {
    fn new(graph: TreeGraph, meter: &Meter) -> Result<Self, Stop> {
        let arcs = graph.arcs;
        let mut table = Self { ends: Vec::with_capacity(arcs.steps.len()), aliases: Vec::new() };
        for node in NodeId::range(0..graph.len) {
            table.ends.extend(arcs.around(node).map(|other| Stand::at(other, arcs)));
            meter.spend(cost::edges(arcs.degree(node)))?;
        }
        if graph.is_weighted {
            table.aliases.reserve(arcs.steps.len());
            let mut stacks = [Vec::new(), Vec::new()];
            for span in arcs.starts.windows(2) {
                let weights = &arcs.weights[span[0] as usize..span[1] as usize];
                table.add_aliases(weights, &mut stacks);
                meter.spend(cost::edges(weights.len()))?;
            }
        }
        Ok(table)
    }

    /// Adds the entries of the alias table for the next node, whose arcs have these weights. `light` and `heavy` are scratch
    /// stacks, empty before and after.
    fn add_aliases(&mut self, weights: &[i64], [light, heavy]: &mut [Vec<(usize, i64)>; 2]) {
        let first = self.aliases.len();
        self.aliases
            .extend(self.ends[first..first + weights.len()].iter().map(|&other| Alias { kept: 0, other }));
        // Weights are multiplied by the number of arcs, so that each entry of the alias table holds exactly `turn`, the total
        // weight.
        let turn: i64 = weights.iter().sum();
        for (arc, &weight) in (first..).zip(weights) {
            let owed = weight * weights.len() as i64;
            match owed.cmp(&turn) {
                Ordering::Less => light.push((arc, owed)),
                Ordering::Greater => heavy.push((arc, owed)),
                Ordering::Equal => {}
            }
        }
        while let Some(((arc, owed), (taker, taker_owed))) = light.pop().zip(heavy.pop()) {
            let kept = (owed as f64 / turn as f64 * u64::MAX as f64) as u64;
            self.aliases[arc] = Alias { kept, other: self.ends[taker] };
            let still_owed = taker_owed - (turn - owed);
            match still_owed.cmp(&turn) {
                Ordering::Less => light.push((taker, still_owed)),
                Ordering::Greater => heavy.push((taker, still_owed)),
                Ordering::Equal => {}
            }
        }
    }

    #[inline]
    fn step(&self, from: Stand, random: &mut Random) -> Stand {
        if self.aliases.is_empty() {
            return self.ends[from.first_arc as usize + random.exactly_below(from.degree.into()) as usize];
        }
        // One random number serves twice: the high half of the product picks the arc, and the low half, which is uniform too,
        // decides between the arc and its alias.
        let product = u128::from(random.bits()) * u128::from(from.degree);
        let arc = from.first_arc as usize + (product >> 64) as usize;
        let Alias { kept, other } = self.aliases[arc];
        let own = self.ends[arc];
        let keeps = (product as u64) < kept;
        Stand {
            node: select_unpredictable(keeps, own.node, other.node),
            first_arc: select_unpredictable(keeps, own.first_arc, other.first_arc),
            degree: select_unpredictable(keeps, own.degree, other.degree),
        }
    }
}

/// The order in which nodes are eliminated. A node's index in it is its *position*.
struct BandOrder {
    nodes: Vec<NodeId>,
    positions: Vec<u32>,
    /// The most by which the positions of two neighbours differ.
    width: usize,
    /// The number of edges on the shortest way from the first node to the last.
    depth: usize,
}

impl BandOrder {
    fn new(graph: TreeGraph, meter: &Meter) -> Result<Self, Stop> {
        let mut bfs = Bfs::new(graph.len);
        let mut positions = meter.filled(0, graph.len)?;
        let mut position = 0;
        let mut width = 0;
        bfs.start(NodeId(0));
        while let Some(node) = bfs.expand(|node| graph.arcs.around(node)) {
            positions[node] = position as u32;
            position += 1;
            width = width.max(bfs.reached().len() - position);
            meter.spend(cost::edges(graph.arcs.degree(node)))?;
        }
        Ok(Self { nodes: bfs.reached().to_vec(), positions, width, depth: bfs.depth() })
    }

    fn fits(&self, memory: usize) -> bool {
        self.nodes.len() as u64 * self.width as u64 * BYTES_PER_ENTRY <= memory as u64
    }

    /// The measured work of adding one eliminated node to the tree that is being drawn.
    fn node_work(&self) -> Work {
        cost::HASH + cost::times(self.width, cost::TOUCH)
    }

    fn drawing_work(&self) -> Work {
        cost::times(self.nodes.len(), self.node_work())
    }

    /// The most steps that the random walks for one tree should get: as many as take the time of drawing it by eliminating nodes,
    /// or none if they are sure to take longer. A walk needs about d² steps to get d edges away.
    fn patience(&self, memory: usize) -> u64 {
        if !self.fits(memory) {
            return u64::MAX;
        }
        let entries = self.nodes.len() as u64 * self.width as u64;
        let steps = (entries.saturating_mul(self.width as u64) / 2 + self.drawing_work()) / STEP_WORK;
        if (self.depth as u64).pow(2) > steps { 0 } else { steps }
    }
}

/// A graph with all nodes but the last eliminated. Here a node is known by its index in the order of elimination.
struct Band {
    order: BandOrder,
    /// The weight of the graph's own edge between two nodes, by [`entry`](Self::entry).
    own: Vec<u32>,
    /// The weight of the edge between two nodes plus that of the paths through eliminated nodes, when the earlier of the two is
    /// eliminated.
    joined: Vec<f64>,
    inverse_pivots: Vec<f64>,
}

impl Band {
    fn new(graph: TreeGraph, order: BandOrder, meter: &Meter) -> Result<Self, Stop> {
        let width = order.width;
        let own = meter.filled(0, graph.len * width)?;
        let joined = meter.filled(0.0, graph.len * width)?;
        let mut band = Self { order, own, joined, inverse_pivots: Vec::with_capacity(graph.len) };
        for position in 0..graph.len - 1 {
            let node = band.order.nodes[position];
            for (other, weight) in graph.arcs.edges(node) {
                let other = band.order.positions[other] as usize;
                if other > position {
                    let entry = band.entry(position, other);
                    band.own[entry] = if graph.is_weighted { weight as u32 } else { 1 };
                    band.joined[entry] += f64::from(band.own[entry]);
                }
            }
            meter.spend(cost::edges(graph.arcs.degree(node)) + cost::times(width, cost::SCAN))?;
            band.eliminate(position, meter)?;
        }
        Ok(band)
    }

    /// The index in the tables for two nodes, whose positions in the order of elimination differ by at most the band's width.
    #[inline]
    fn entry(&self, earlier: usize, later: usize) -> usize {
        earlier * self.order.width + (later - earlier - 1)
    }

    fn eliminate(&mut self, node: usize, meter: &Meter) -> Result<(), Stop> {
        let width = self.order.width;
        let (row, later_rows) = self.joined[node * width..].split_at_mut(width);
        let inverse_pivot = 1.0 / row.iter().sum::<f64>();
        self.inverse_pivots.push(inverse_pivot);
        for (index, &weight) in row.iter().enumerate().filter(|&(_, &weight)| weight > 0.0) {
            let share = weight * inverse_pivot;
            for (sum, &other) in later_rows[index * width..].iter_mut().zip(&row[index + 1..]) {
                *sum += share * other;
            }
            meter.spend(cost::TOUCH + (width - index) as Work)?;
        }
        Ok(())
    }

    fn draw(&self, tree: &mut Tree, random: &mut Random, meter: &Meter) -> Result<(), Stop> {
        let nodes = &self.order.nodes;
        let root = nodes.len() - 1;
        let mut links = Vec::with_capacity(nodes.len());
        meter.for_each(0..nodes.len() as u32, cost::SCAN, |node| {
            links.push(Link { parent: node, through: Link::OWN_EDGE, ancestor: node });
        })?;
        let mut growth = Regrowth { band: self, links, choices: Vec::new(), random, meter };
        for node in (0..root).rev() {
            growth.put_back(node);
            meter.spend(self.order.node_work())?;
        }
        meter.for_each(nodes.iter().zip(&growth.links), cost::SCAN, |(&node, link)| {
            tree.parents[node] = nodes[link.parent as usize];
        })?;
        tree.sort(nodes[root], meter)
    }
}

/// A node's link to its parent in the tree that grows as eliminated nodes are put back. The root, and a node that is still
/// eliminated, is its own parent.
#[derive(Clone, Copy)]
struct Link {
    parent: u32,
    /// The eliminated node through which the link to the parent runs, or [`Self::OWN_EDGE`] if the link is an edge of the graph.
    through: u32,
    /// An ancestor that is reached by edges of the graph alone, and not through eliminated nodes. That part of the way to the
    /// root never changes, so it can be skipped.
    ancestor: u32,
}

impl Link {
    const OWN_EDGE: u32 = u32::MAX;
}

/// A tree that grows as the eliminated nodes are put back.
struct Regrowth<'a> {
    band: &'a Band,
    links: Vec<Link>,
    /// Scratch space for the parents that a node may take, each with the running total of their weights.
    choices: Vec<(usize, f64)>,
    random: &'a mut Random,
    meter: &'a Meter,
}

impl Regrowth<'_> {
    /// Adds an eliminated node to the tree. The nodes whose link to their parent ran through `node` become its children. It then
    /// draws a parent by weight, among the neighbours that are not its descendants.
    fn put_back(&mut self, node: usize) {
        let band = self.band;
        let later = node + 1..self.links.len().min(node + 1 + band.order.width);
        let mut has_children = false;
        for other in later.clone() {
            if self.links[other].through == node as u32 {
                self.hang(other, node);
                has_children = true;
            }
        }
        let mut total = 0.0;
        self.choices.clear();
        for other in later {
            let weight = band.joined[band.entry(node, other)];
            if weight > 0.0 && !(has_children && self.top_of(other) == node) {
                total += weight;
                self.choices.push((other, total));
            }
        }
        let drawn = total * self.random.fraction();
        let passed = self.choices.partition_point(|&(_, so_far)| so_far <= drawn);
        let (parent, _) = self.choices[passed.min(self.choices.len() - 1)];
        self.hang(node, parent);
    }

    /// Gives a node its parent, and draws by weight whether an edge of the graph links them, or a path through which eliminated
    /// node.
    fn hang(&mut self, node: usize, parent: usize) {
        let band = self.band;
        let earlier = node.min(parent);
        let later = node.max(parent);
        let entry = band.entry(earlier, later);
        let mut left = band.joined[entry] * self.random.fraction() - f64::from(band.own[entry]);
        let mut through = Link::OWN_EDGE;
        for middle in (later.saturating_sub(band.order.width)..earlier).rev() {
            if left < 0.0 {
                break;
            }
            let share = band.joined[band.entry(middle, earlier)] * band.inverse_pivots[middle];
            let weight = share * band.joined[band.entry(middle, later)];
            // If rounding errors carry the drawn number past all choices, the last choice with a positive weight is taken.
            if weight > 0.0 {
                through = middle as u32;
                left -= weight;
            }
        }
        let ancestor = if through == Link::OWN_EDGE { parent } else { node };
        self.links[node] = Link { parent: parent as u32, through, ancestor: ancestor as u32 };
    }

    /// Where the parents lead from a node: to the root, or to the node that is being put back.
    fn top_of(&mut self, mut node: usize) -> usize {
        loop {
            self.meter.charge(cost::SCAN);
            let Link { parent, ancestor, .. } = self.links[node];
            if ancestor as usize != node {
                self.links[node].ancestor = self.links[ancestor as usize].ancestor;
                node = self.links[node].ancestor as usize;
            } else if parent as usize != node {
                node = parent as usize;
            } else {
                return node;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    /// A ring of seven with three chords.
    #[rustfmt::skip]
    const EDGES: [(u32, u32, i64); 10] = [
        (0, 1, 1), (1, 2, 4), (2, 3, 1), (3, 4, 2), (4, 5, 1), (5, 6, 3), (6, 0, 2), (0, 3, 1), (1, 5, 2), (2, 6, 1),
    ];

    fn arcs() -> Arcs {
        let mut arcs = Arcs::with_capacity(7, 20, true);
        for node in 0..7 {
            for &(one, other, weight) in EDGES.iter().filter(|edge| edge.0 == node || edge.1 == node) {
                arcs.push(NodeId(one + other - node), weight);
            }
            arcs.end_node();
        }
        arcs
    }

    /// The weight of each spanning tree, by the bits of its edges.
    fn all_trees() -> BTreeMap<u32, f64> {
        let edges = |tree: u32| (0..10).filter(move |bit| tree >> bit & 1 == 1).map(|bit| EDGES[bit]);
        let spread = |reached: u32, (one, other, _): (u32, u32, i64)| {
            let ends = 1 << one | 1 << other;
            if reached & ends == 0 { reached } else { reached | ends }
        };
        let spans = |tree| (0..7).fold(1, |reached, _| edges(tree).fold(reached, spread)) == 127;
        let trees = (0..1024_u32).filter(|&tree| tree.count_ones() == 6 && spans(tree));
        trees.map(|tree| (tree, edges(tree).map(|edge| edge.2 as f64).product())).collect()
    }

    #[test]
    fn walks_and_elimination_and_a_mix_draw_each_tree_by_its_weight() {
        const DRAWS: f64 = 60_000.0;
        let meter = &Meter::default();
        let arcs = arcs();
        let graph = TreeGraph::new(&arcs, true, 1 << 20);
        let trees = all_trees();
        let total: f64 = trees.values().sum();
        assert!((graph.log_weight(meter).unwrap() - libm::log(total)).abs() < 1e-12);
        let random = &mut Random::new(1);
        let mut tree = Tree::new(vec![NodeId::NONE; 7]);
        for patience in [u64::MAX, 0, 10] {
            let mut seen = BTreeMap::new();
            for _ in 0..DRAWS as usize {
                let method = Method::Walks(BandOrder::new(graph, meter).unwrap());
                let mut drawer = TreeDrawer { patience, method, ..TreeDrawer::new(graph, meter).unwrap() };
                drawer.draw(&mut tree, random, meter).unwrap();
                let has =
                    |(a, b, _)| tree.parents[NodeId(a)] == NodeId(b) || tree.parents[NodeId(b)] == NodeId(a);
                let bits: u32 = (0..10).map(|bit| u32::from(has(EDGES[bit])) << bit).sum();
                *seen.entry(bits).or_insert(0.0) += 1.0 / DRAWS;
            }
            assert!(seen.keys().eq(trees.keys()));
            let distance: f64 = trees.iter().map(|(tree, weight)| (seen[tree] - weight / total).abs()).sum();
            assert!(distance / 2.0 < 0.025, "{distance} with {patience} steps");
        }
    }
}
