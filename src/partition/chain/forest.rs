//! Proposals for the weighting by spanning trees: forest recombination (after Autry, Carter, Herschlag, Hunter and Mattingly,
//! 2023).
//!
//! The state has a spanning tree of each group. The chain makes all valid forests equally likely, which weights each partition by
//! the product of its groups' numbers of trees. A step joins two trees by the drawn edge, and counts the *valid cuts* of the result:
//! the edges whose removal leaves two valid groups. It then draws uniform trees of the pair until one has a valid cut, and cuts there.
//!
//! ```text
//! old trees    joined     new tree    cut
//! a─a─a        o─o─o      o─o o       a─a b
//!                  │      │ │ │       │   │
//! b─b─b        o─o─o      o o─o       a b─b
//! ```
//!
//! So the odds of a step need only the numbers of valid cuts of two trees, and no determinant. A tree takes about five steps of a
//! random walk for each cell of a round pair, and far more for a long, thin one.

use super::pair::{GroupPair, PairSide};
use crate::partition::graph::{Bfs, CellGraph, GroupId, NodeId};
use crate::runtime::{Meter, Random, Stop, Work, cost};

/// The search for a new split of two groups gives up once its random walks have taken this many steps for each cell, and have
/// drawn `FEWEST_TREES` spanning trees. More would split hard pairs more often, and waste more on pairs with no other split.
const WALK_PER_CELL: u64 = 2000;
const FEWEST_TREES: usize = 10;

/// The measured work of one step of a random walk.
const WALK_STEP_WORK: Work = 6;

/// A spanning tree of each group.
#[derive(Clone)]
pub struct SpanningForest {
    /// The parent of each cell, or [`NodeId::NONE`] for a root.
    parents: Vec<NodeId>,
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
    /// Gives each group a breadth-first spanning tree. Any tree will do, since a chain may begin in any state.
    pub fn new(graph: &CellGraph, labels: &[GroupId], meter: &Meter) -> Result<Self, Stop> {
        let mut bfs = Bfs::new(graph.len());
        let mut parents = meter.filled(NodeId::NONE, graph.len())?;
        for root in graph.cells() {
            let in_group = |node| graph.neighbours(node).filter(|&other| labels[other] == labels[root]);
            let mut known = bfs.reached().len() + usize::from(bfs.start(root));
            while let Some(node) = bfs.expand(in_group) {
                bfs.reached()[known..].iter().for_each(|&child| parents[child] = node);
                known = bfs.reached().len();
                meter.spend(cost::VISIT + cost::TOUCH)?;
            }
        }
        Ok(Self { parents })
    }

    /// Draws a new split of the groups at the ends of `edge`, or gives up with `None`.
    pub fn propose(
        &self,
        pair: &GroupPair,
        edge: [NodeId; 2],
        random: &mut Random,
        meter: &Meter,
    ) -> Result<Option<ForestSplit>, Stop> {
        let mut tree = PairTree {
            pair,
            parents: pair.cells.iter().map(|&cell| pair.node_of(self.parents[cell])).collect(),
            order: Vec::new(),
            is_inside: Vec::new(),
            cuts: Vec::new(),
            sums: Vec::new(),
        };
        tree.join(edge.map(|cell| pair.node_of(cell)));
        tree.find_cuts(meter)?;
        let old_cuts = tree.cuts.len() as u64;
        let mut steps = 0;
        let mut trees = 0;
        // A tree is independent of the number of steps that it took, so giving up favours no tree.
        while steps < WALK_PER_CELL * pair.len() as u64 || trees < FEWEST_TREES {
            steps += tree.draw(random, meter)?;
            trees += 1;
            tree.find_cuts(meter)?;
            let new_cuts = tree.cuts.len() as u64;
            if new_cuts == 0 {
                continue;
            }
            let TreeCut { top, taker } = tree.cuts[random.exactly_below(new_cuts) as usize];
            let mut sides = vec![taker.other(); pair.len()];
            for &node in &tree.order[1..] {
                sides[node] = if node == top { taker } else { sides[tree.parents[node]] };
            }
            if pair.meets_side_rules(&sides, meter) {
                tree.parents[top] = NodeId::NONE;
                return Ok(Some(ForestSplit { sides, parents: tree.parents, new_cuts, old_cuts }));
            }
        }
        Ok(None)
    }

    /// Takes over the trees of an accepted [`ForestSplit`].
    pub fn replace(&mut self, pair: &GroupPair, parents: &[NodeId]) {
        for (&cell, parent) in pair.cells.iter().zip(parents) {
            self.parents[cell] = pair.cells.get(parent.index()).copied().unwrap_or(NodeId::NONE);
        }
    }
}

/// A spanning tree of the cells of two neighbouring groups together.
struct PairTree<'a> {
    pair: &'a GroupPair<'a>,
    parents: Vec<NodeId>,
    /// The nodes that are in the tree so far, each after its parent.
    order: Vec<NodeId>,
    is_inside: Vec<bool>,
    /// The edges whose removal leaves two groups within their windows, as [`find_cuts`](Self::find_cuts) last found them.
    cuts: Vec<TreeCut>,
    /// Scratch space for what each node's subtree holds of one quantity.
    sums: Vec<u64>,
}

/// Cutting the edge from `top` to its parent gives the subtree of `top` to the group `taker`.
#[derive(Clone, Copy)]
struct TreeCut {
    top: NodeId,
    taker: PairSide,
}

impl PairTree<'_> {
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

    /// Makes one tree of the two in `parents`. The second end of the edge becomes the root of its tree, and a child of the first end.
    fn join(&mut self, [mut above, mut node]: [NodeId; 2]) {
        let mut root = above;
        while node != NodeId::NONE {
            let old_parent = std::mem::replace(&mut self.parents[node], above);
            above = node;
            node = old_parent;
        }
        while self.parents[root] != NodeId::NONE {
            root = self.parents[root];
        }
        self.begin(root);
        NodeId::range(0..self.parents.len()).for_each(|node| self.add_path(node));
    }

    /// Draws a tree uniformly, by loop-erased random walks (Wilson, 1996), and gives the number of their steps.
    fn draw(&mut self, random: &mut Random, meter: &Meter) -> Result<u64, Stop> {
        let arcs = &self.pair.arcs;
        let len = self.pair.len();
        let mut steps = 0;
        self.begin(NodeId(random.exactly_below(len as u64) as u32));
        for start in NodeId::range(0..len) {
            let mut node = start;
            while !self.is_inside[node] {
                // If the random walk comes back to this node it overwrites the parent, which erases the loop that it made.
                self.parents[node] = arcs.nth(node, random.exactly_below(arcs.degree(node) as u64) as usize);
                node = self.parents[node];
                steps += 1;
                meter.spend(WALK_STEP_WORK)?;
            }
            self.add_path(start);
        }
        Ok(steps)
    }

    /// Lists in `cuts` the tree's edges whose removal leaves two groups within the windows of every quantity.
    fn find_cuts(&mut self, meter: &Meter) -> Result<(), Stop> {
        let Self { pair, parents, order, cuts, sums, .. } = self;
        let pass = cost::times(order.len(), cost::TOUCH);
        cuts.clear();
        for &taker in pair.takers() {
            cuts.extend(order[1..].iter().map(|&top| TreeCut { top, taker }));
        }
        for quantity in &pair.quantities {
            if cuts.is_empty() {
                break;
            }
            sums.clone_from(&quantity.loads);
            for &node in order[1..].iter().rev() {
                sums[parents[node]] += sums[node];
            }
            cuts.retain(|cut| quantity.windows[cut.taker as usize].contains(sums[cut.top]));
            meter.spend(pass)?;
        }
        meter.spend(pass)
    }
}
