//! Proposals for the weightings by trees: forest recombination (after Autry, Carter, Herschlag, Hunter and Mattingly, 2023).
//!
//! The state has a spanning tree of each group. The chain visits a valid forest in proportion to its weight, which weights each
//! partition by the product of its groups' total weights of trees. A step joins two trees by the drawn edge, and counts the *valid
//! cuts* of the result: the edges whose removal leaves two valid groups. It then draws trees of the pair until one has a valid cut,
//! and cuts there.
//!
//! ```text
//! old trees    joined     new tree    cut
//! a─a─a        o─o─o      o─o o       a─a b
//!                  │      │ │ │       │   │
//! b─b─b        o─o─o      o o─o       a b─b
//! ```
//!
//! The edge is drawn by its weight, and so is the new tree. So the step and its reverse both have the weights of the joined tree
//! and of the new one as factors, and the odds need only the two numbers of valid cuts, and no determinant. A step costs a few
//! trees of the pair, or more if its windows are narrow.

use super::pair::{GroupPair, PairSide, induced_arcs};
use super::trees::{Tree, TreeDrawer, TreeGraph};
use crate::partition::graph::{CellGraph, NodeId};
use crate::runtime::{Meter, Random, Stop, cost};

/// The search for a new split of two groups gives up after this many spanning trees. More would split hard pairs more often, and
/// waste more on pairs with no other split.
const MOST_TREES: usize = 300;

/// A spanning tree of each group.
#[derive(Clone)]
pub struct SpanningForest {
    /// The parent of each cell, or [`NodeId::NONE`] for a root.
    parents: Vec<NodeId>,
    /// Whether the edges' weights count. If not, every edge weighs 1.
    uses_weights: bool,
    /// The bytes that drawing a tree may take, beyond a few for each cell.
    memory: usize,
}

/// A proposed new split of two groups, with a spanning tree of each new group.
pub struct ForestSplit {
    pub sides: Vec<PairSide>,
    /// The parent of each node in the new groups' spanning trees, or [`NodeId::NONE`] for the two roots.
    pub parents: Vec<NodeId>,
    /// The number of ways to cut one edge of the newly drawn spanning tree and get two valid groups.
    pub new_cuts: u64,
    /// The number of ways to cut one edge and get two valid groups, in the tree that joins the two old groups' trees by the drawn
    /// edge.
    pub old_cuts: u64,
}

impl SpanningForest {
    /// A forest in which no group has its tree yet.
    pub fn new(graph: &CellGraph, uses_weights: bool, memory: usize, meter: &Meter) -> Result<Self, Stop> {
        Ok(Self { parents: meter.filled(NodeId::NONE, graph.len())?, uses_weights, memory })
    }

    /// Draws a new tree for the group of these cells. `ranks` is scratch space with an entry for every node.
    pub fn plant(
        &mut self,
        cells: &[NodeId],
        graph: &CellGraph,
        ranks: &mut [u32],
        random: &mut Random,
        meter: &Meter,
    ) -> Result<(), Stop> {
        let arcs = induced_arcs(graph, cells, ranks, meter)?;
        let mut tree = Tree::new(meter.filled(NodeId::NONE, cells.len())?);
        TreeDrawer::new(TreeGraph::new(&arcs, self.uses_weights, self.memory), meter)?
            .draw(&mut tree, random, meter)?;
        self.replace(cells, &tree.parents);
        meter.spend(cost::ATTEMPT)
    }

    /// Draws a new split of the groups at the ends of `edge`, or gives up with `None`.
    pub fn propose(
        &self,
        pair: &GroupPair,
        edge: [NodeId; 2],
        random: &mut Random,
        meter: &Meter,
    ) -> Result<Option<ForestSplit>, Stop> {
        let mut tree = self.joined(pair, edge, meter)?;
        let mut cuts = ValidCuts::default();
        let old_cuts = cuts.find(&tree, pair, meter)?;
        let mut drawer = TreeDrawer::new(TreeGraph::new(&pair.arcs, self.uses_weights, self.memory), meter)?;
        for _ in 0..MOST_TREES {
            drawer.draw(&mut tree, random, meter)?;
            let new_cuts = cuts.find(&tree, pair, meter)?;
            if new_cuts == 0 {
                continue;
            }
            let TreeCut { top, taker } = cuts.found[random.exactly_below(new_cuts) as usize];
            let mut sides = vec![taker.other(); pair.len()];
            meter.for_each(&tree.order[1..], cost::SCAN, |&node| {
                sides[node] = if node == top { taker } else { sides[tree.parents[node]] };
            })?;
            if pair.meets_side_rules(&sides, meter) {
                tree.parents[top] = NodeId::NONE;
                return Ok(Some(ForestSplit { sides, parents: tree.parents, new_cuts, old_cuts }));
            }
        }
        Ok(None)
    }

    /// Joins the spanning trees of two groups by `edge`. Its second end becomes the root of that end's tree, and a child of the
    /// first end.
    fn joined(&self, pair: &GroupPair, edge: [NodeId; 2], meter: &Meter) -> Result<Tree, Stop> {
        let mut tree = Tree::new(pair.cells.iter().map(|&cell| pair.node_of(self.parents[cell])).collect());
        let [mut above, mut node] = edge.map(|cell| pair.node_of(cell));
        let mut root = above;
        while node != NodeId::NONE {
            let old_parent = std::mem::replace(&mut tree.parents[node], above);
            above = node;
            node = old_parent;
        }
        while tree.parents[root] != NodeId::NONE {
            root = tree.parents[root];
        }
        tree.sort(root, meter)?;
        Ok(tree)
    }

    /// Takes over the trees of some cells. A parent is given as its index in `cells`.
    pub fn replace(&mut self, cells: &[NodeId], parents: &[NodeId]) {
        for (&cell, parent) in cells.iter().zip(parents) {
            self.parents[cell] = cells.get(parent.index()).copied().unwrap_or(NodeId::NONE);
        }
    }
}

/// Cutting the edge from `top` to its parent gives the subtree of `top` to the group `taker`.
#[derive(Clone, Copy)]
struct TreeCut {
    top: NodeId,
    taker: PairSide,
}

/// The edges of a tree whose removal leaves two groups within the windows of every quantity.
#[derive(Default)]
struct ValidCuts {
    found: Vec<TreeCut>,
    /// Scratch space for what each node's subtree holds of one quantity.
    sums: Vec<u64>,
}

impl ValidCuts {
    /// Lists the valid cuts of a spanning tree of the pair, and gives their number.
    fn find(&mut self, tree: &Tree, pair: &GroupPair, meter: &Meter) -> Result<u64, Stop> {
        let Self { found, sums } = self;
        let tops = &tree.order[1..];
        let pass = cost::times(pair.len(), cost::TOUCH);
        found.clear();
        for &taker in pair.takers() {
            found.extend(tops.iter().map(|&top| TreeCut { top, taker }));
        }
        for quantity in &pair.quantities {
            if found.is_empty() {
                break;
            }
            sums.clone_from(&quantity.loads);
            for &node in tops.iter().rev() {
                sums[tree.parents[node]] += sums[node];
            }
            // A valid cut is rare, so both ends of the window are tested by one comparison, which is nearly always false. Two
            // would be hard to predict.
            found.retain(|cut| {
                let window = quantity.windows[cut.taker as usize];
                sums[cut.top].wrapping_sub(window.min) <= window.max - window.min
            });
            meter.spend(pass)?;
        }
        meter.spend(pass)?;
        Ok(found.len() as u64)
    }
}
