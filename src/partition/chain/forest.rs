//! Forest recombination (after Autry, Carter, Herschlag, Hunter and Mattingly, 2023).
//!
//! The state has a spanning tree of each group, and all valid forests are equally likely, which weights each partition by its
//! numbers of trees. The drawn edge joins two trees into one. A new tree of the pair is drawn uniformly until it has an edge that
//! splits it validly, and one such edge is cut. So the odds of a step need only the valid cuts of the two trees, and no
//! determinant.

use super::pair::GroupPair;
use crate::partition::graph::{Bfs, CellGraph, GroupId, Node};
use crate::runtime::{Meter, Random, Stop, Work};

/// A proposal gives up after this many steps of random walks for each cell of the pair, once it has drawn so many trees. A tree
/// takes about five steps for each cell of a round pair, and far more for a long, thin one.
const WALK_PER_CELL: u64 = 2000;
const FEWEST_TREES: usize = 10;

#[derive(Clone)]
pub struct Forest {
    /// By node. A root has none.
    parents: Vec<Node>,
}

pub struct Redrawn {
    pub sides: Vec<bool>,
    /// The two new trees, on the pair's own nodes.
    pub parents: Vec<Node>,
    /// The valid cuts of the new tree, and of the old.
    pub odds: [u64; 2],
}

/// A spanning tree of a pair.
struct Tree<'a> {
    pair: &'a GroupPair<'a>,
    parents: Vec<Node>,
    /// The nodes that are in it so far, each after its parent.
    order: Vec<Node>,
    is_inside: Vec<bool>,
    /// Each is the top of a subtree, and the group that can take that.
    cuts: Vec<(Node, bool)>,
    sums: Vec<u64>,
}

impl Forest {
    /// Any trees will do to begin with.
    pub fn new(graph: &CellGraph, labels: &[GroupId], meter: &Meter) -> Result<Self, Stop> {
        let mut bfs = Bfs::new(graph.len());
        let mut parents = meter.filled(Node::NONE, graph.len())?;
        for root in graph.cells() {
            let mut known = bfs.reached().len() + usize::from(bfs.start(root));
            while let Some(node) =
                bfs.expand(|node| graph.neighbours(node).filter(|&other| labels[other] == labels[root]))
            {
                bfs.reached()[known..].iter().for_each(|&child| parents[child] = node);
                known = bfs.reached().len();
                meter.spend(20)?;
            }
        }
        Ok(Self { parents })
    }

    /// Gives `None` if it gives up. `ranks` has each cell's index in the pair.
    pub fn redraw(
        &self,
        pair: &GroupPair,
        edge: [Node; 2],
        ranks: &[u32],
        random: &mut Random,
        meter: &Meter,
    ) -> Result<Option<Redrawn>, Stop> {
        let rank = |node: Node| ranks.get(node.index()).map_or(Node::NONE, |&rank| Node(rank));
        let parents = pair.cells.iter().map(|&cell| rank(self.parents[cell])).collect();
        let mut tree = Tree {
            pair,
            parents,
            order: Vec::new(),
            is_inside: Vec::new(),
            cuts: Vec::new(),
            sums: Vec::new(),
        };
        tree.join(edge.map(rank));
        tree.find_cuts(meter)?;
        let old_cuts = tree.cuts.len() as u64;
        let mut steps = 0;
        let mut trees = 0;
        // A tree is independent of the steps that it takes, so giving up favours none.
        while steps < WALK_PER_CELL * pair.len() as u64 || trees < FEWEST_TREES {
            steps += tree.draw(random, meter)?;
            trees += 1;
            tree.find_cuts(meter)?;
            if tree.cuts.is_empty() {
                continue;
            }
            let (top, taker) = tree.cuts[random.exactly_below(tree.cuts.len() as u64) as usize];
            let mut sides = vec![!taker; pair.len()];
            for &node in &tree.order[1..] {
                sides[node] = if node == top { taker } else { sides[tree.parents[node]] };
            }
            if pair.meets_side_rules(&sides, meter) {
                tree.parents[top] = Node::NONE;
                return Ok(Some(Redrawn {
                    sides,
                    parents: tree.parents,
                    odds: [tree.cuts.len() as u64, old_cuts],
                }));
            }
        }
        Ok(None)
    }

    pub fn replace(&mut self, pair: &GroupPair, parents: &[Node]) {
        for (&cell, parent) in pair.cells.iter().zip(parents) {
            self.parents[cell] = pair.cells.get(parent.index()).copied().unwrap_or(Node::NONE);
        }
    }
}

impl Tree<'_> {
    fn begin(&mut self, root: Node) {
        self.is_inside.clear();
        self.is_inside.resize(self.parents.len(), false);
        self.order.clear();
        self.order.push(root);
        self.is_inside[root] = true;
        self.parents[root] = Node::NONE;
    }

    /// Adds the path that follows the parents from a node.
    #[inline]
    fn add_path(&mut self, mut node: Node) {
        let first = self.order.len();
        while !std::mem::replace(&mut self.is_inside[node], true) {
            self.order.push(node);
            node = self.parents[node];
        }
        self.order[first..].reverse();
    }

    /// Makes one tree of two, by hanging the second end's from the first end.
    fn join(&mut self, [mut above, mut node]: [Node; 2]) {
        let mut root = above;
        while node != Node::NONE {
            (above, node) = (node, std::mem::replace(&mut self.parents[node], above));
        }
        while self.parents[root] != Node::NONE {
            root = self.parents[root];
        }
        self.begin(root);
        Node::range(0..self.parents.len()).for_each(|node| self.add_path(node));
    }

    /// Draws a tree uniformly, by loop-erased random walks (Wilson, 1996), and gives their steps.
    fn draw(&mut self, random: &mut Random, meter: &Meter) -> Result<u64, Stop> {
        let arcs = &self.pair.arcs;
        let len = self.pair.len();
        let mut steps = 0;
        self.begin(Node(random.exactly_below(len as u64) as u32));
        for start in Node::range(0..len) {
            let mut node = start;
            while !self.is_inside[node] {
                self.parents[node] = arcs.nth(node, random.exactly_below(arcs.degree(node) as u64) as usize);
                node = self.parents[node];
                steps += 1;
                meter.spend(6)?;
            }
            self.add_path(start);
        }
        Ok(steps)
    }

    fn find_cuts(&mut self, meter: &Meter) -> Result<(), Stop> {
        let Self { pair, parents, order, cuts, sums, .. } = self;
        cuts.clear();
        for &taker in pair.takers() {
            cuts.extend(order[1..].iter().map(|&top| (top, taker)));
        }
        for quantity in &pair.quantities {
            if cuts.is_empty() {
                break;
            }
            sums.clone_from(&quantity.loads);
            for &node in order[1..].iter().rev() {
                sums[parents[node]] += sums[node];
            }
            cuts.retain(|&(top, taker)| quantity.windows[usize::from(taker)].contains(sums[top]));
            meter.spend(5 * order.len() as Work)?;
        }
        meter.spend(5 * order.len() as Work)
    }
}
