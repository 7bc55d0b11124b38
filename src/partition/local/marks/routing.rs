//! Joins the marks of each group by a short tree, and keeps count of where trees overlap.
//!
//! A tree grows from one mark, by a cheapest path to the nearest mark that it lacks (Takahashi and Matsuyama, 1980). Paths may cross
//! other trees, at a price. A node that stays in several trees costs ever more, until all but one would rather go round. That is
//! negotiated congestion, as in the routing of chips (McMurchie and Ebeling, 1995):
//!
//! ```text
//! . . . .      . a a a
//! . . b .      . a b a      At first both trees take the node x.
//! . a x a      . a b a      Going round is cheaper for one of them.
//! . . b .      . . b .
//! ```
//!
//! Paths are found by A*, guided by a table of the steps from each mark to each node. An open path takes time in proportion to
//! its length.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::partition::graph::{Bfs, CellGraph, NodeId};
use crate::partition::model::Problem;
use crate::runtime::{Meter, Random, Stop, cost};

/// What a tree pays for a node that no other tree holds.
pub const STEP: u64 = 4;

/// The least and the most that a tree pays for a node on top of `STEP`, for each other tree that holds the node.
const LEAST_PRICE: u64 = 10;
const MOST_PRICE: u64 = 1000;

/// The price of a node that several trees hold rises by this much in each round.
const PRICE_RISE: u64 = 3;

/// Once in `FALL_EVERY` rounds, the price of each node that is not in several trees loses one part in `FALL_PARTS` of what it has
/// above `LEAST_PRICE`.
const FALL_EVERY: usize = 20;
const FALL_PARTS: u64 = 16;

/// A path to a mark may start from the nodes of the tree that are at most this many steps farther from it than the nearest.
const DETOUR: u16 = 2;

pub struct Router<'a> {
    graph: &'a CellGraph,
    pub marks: &'a [NodeId],
    /// For each mark, the fewest nodes that a tree which holds it must have.
    pub reserved: Vec<usize>,
    /// For each mark, the number of steps to each node.
    steps: Vec<Vec<u16>>,
    tolls: Vec<Toll>,
    visits: Vec<Visit>,
    /// The number of the present search for a path.
    search: u64,
    waiting: BinaryHeap<Reverse<Waiting>>,
    /// The marks that the growing tree lacks, each with its steps to the tree.
    lacking: Vec<(usize, u16)>,
}

/// What decides how much a tree pays for using a node.
#[derive(Clone, Copy)]
struct Toll {
    /// The number of trees that hold the node, and what it costs to share it with each of them.
    trees: u64,
    price: u64,
    is_mark: bool,
}

/// The last search that reached a node, with the cost and the previous node of its path there.
#[derive(Clone, Copy)]
struct Visit {
    search: u64,
    cost: u64,
    before: NodeId,
}

/// A node in the queue of the A* search for a path. The lowest cost goes first, and `rank` breaks ties.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Waiting {
    cost: u64,
    rank: u32,
    node: NodeId,
}

/// A tree that is being grown.
struct Growing<'t> {
    marks: &'t [usize],
    tree: &'t mut Vec<NodeId>,
    /// The most that the rest of the tree may cost.
    left: u64,
    random: &'t mut Random,
    meter: &'t Meter,
}

impl<'a> Router<'a> {
    /// A router without any trees. Gives `None` if the map has several islands.
    pub async fn new(problem: &'a Problem, marks: &'a [NodeId], meter: &Meter) -> Result<Option<Self>, Stop> {
        let graph = &*problem.graph;
        let mut tolls = meter.filled(Toll { trees: 0, price: LEAST_PRICE, is_mark: false }, graph.len())?;
        let mut bfs = Bfs::new(graph.len());
        let mut steps = Vec::new();
        for &mark in marks {
            tolls[mark].is_mark = true;
            let mut row = vec![u16::MAX; graph.len()];
            bfs.clear();
            bfs.start(mark);
            while let Some(node) = bfs.expand(|node| graph.neighbours(node)) {
                row[node] = bfs.depth() as u16;
                meter.spend(cost::edges(graph.arcs.degree(node)))?;
            }
            if (bfs.reached().len() as u64) < problem.total.size {
                return Ok(None);
            }
            steps.push(row);
            meter.pause().await?;
        }
        Ok(Some(Self {
            graph,
            marks,
            reserved: vec![0; marks.len()],
            steps,
            tolls,
            visits: meter.filled(Visit { search: 0, cost: 0, before: NodeId::NONE }, graph.len())?,
            search: 0,
            waiting: BinaryHeap::new(),
            lacking: Vec::new(),
        }))
    }

    pub fn steps_between(&self, one: usize, other: usize) -> u16 {
        self.steps[one][self.marks[other]]
    }

    /// Puts a tree on the map, so that others pay for crossing it.
    pub fn lay(&mut self, tree: &[NodeId]) {
        for &node in tree {
            self.tolls[node].trees += 1;
        }
    }

    /// Takes a tree off the map. Gives what it cost.
    pub fn lift(&mut self, tree: &[NodeId]) -> u64 {
        for &node in tree {
            self.tolls[node].trees -= 1;
        }
        tree.iter().map(|&node| self.cost(node)).sum()
    }

    #[inline]
    fn cost(&self, node: NodeId) -> u64 {
        STEP + self.tolls[node].trees * self.tolls[node].price
    }

    /// Whether a tree that lies on the map shares a node with another.
    pub fn overlaps(&self, tree: &[NodeId]) -> bool {
        tree.iter().any(|&node| self.tolls[node].trees > 1)
    }

    /// Raises the price of the nodes that are in several trees, and now and then lets the others fall back.
    pub fn update_prices(&mut self, round: usize, meter: &Meter) {
        let is_falling = round.is_multiple_of(FALL_EVERY);
        for toll in &mut self.tolls {
            if toll.trees > 1 {
                toll.price = (toll.price + PRICE_RISE).min(MOST_PRICE);
            } else if is_falling {
                toll.price -= (toll.price - LEAST_PRICE).div_ceil(FALL_PARTS);
            }
        }
        meter.charge(cost::times(self.tolls.len(), cost::SCAN));
    }

    /// Puts the nodes of a tree that joins these marks into `tree`, and gives its cost. Gives `None` if it finds none that costs at
    /// most `most`. The tree is not laid on the map.
    pub fn join(
        &mut self,
        marks: &[usize],
        most: u64,
        tree: &mut Vec<NodeId>,
        random: &mut Random,
        meter: &Meter,
    ) -> Option<u64> {
        tree.clear();
        if marks.is_empty() {
            return Some(0);
        }
        self.lacking.clear();
        self.lacking.extend(marks.iter().map(|&mark| (mark, u16::MAX)));
        let (root, _) = self.lacking.swap_remove(random.below(marks.len()));
        let growing = &mut Growing { marks, tree, left: most, random, meter };
        self.take(growing, self.marks[root])?;
        let mut measured = 0;
        loop {
            let new = &growing.tree[measured..];
            for (mark, steps) in &mut self.lacking {
                *steps = new.iter().fold(*steps, |least, &node| least.min(self.steps[*mark][node]));
            }
            meter.charge(cost::VISIT + cost::times(new.len() * self.lacking.len(), 1));
            measured = growing.tree.len();
            let Some(nearest) = (0..self.lacking.len()).min_by_key(|&index| self.lacking[index].1) else {
                break;
            };
            if self.lacking.iter().any(|&(_, steps)| STEP * u64::from(steps) > growing.left) {
                return None;
            }
            let (mark, steps) = self.lacking.swap_remove(nearest);
            if steps > 0 {
                self.extend(growing, mark, steps)?;
            }
        }
        self.pad(growing)?;
        Some(most - growing.left)
    }

    /// Adds a node to the tree, unless that would make it cost too much.
    fn take(&self, growing: &mut Growing, node: NodeId) -> Option<()> {
        growing.left = growing.left.checked_sub(self.cost(node))?;
        growing.tree.push(node);
        Some(())
    }

    /// Begins a search that has reached just the nodes of the tree.
    fn start_search(&mut self, growing: &Growing) {
        self.search += 1;
        self.waiting.clear();
        for &node in growing.tree.iter() {
            self.visits[node] = Visit { search: self.search, cost: 0, before: NodeId::NONE };
        }
        growing.meter.charge(cost::times(growing.tree.len(), cost::SCAN));
    }

    /// Adds the cheapest path from the tree to a mark, which is `steps` away from it.
    fn extend(&mut self, growing: &mut Growing, mark: usize, steps: u16) -> Option<()> {
        self.start_search(growing);
        let goal = self.marks[mark];
        let to_goal = &self.steps[mark];
        let mut noise = growing.random.bits();
        // Among paths of equal estimated cost, the search follows the one nearest to the goal, and then a random one.
        let mut waiting = |node: NodeId, cost: u64| {
            noise = noise.rotate_left(1);
            let rank = 2 * u32::from(to_goal[node]) + (noise & 1) as u32;
            Waiting { cost: cost + STEP * u64::from(to_goal[node]), rank, node }
        };
        for &node in growing.tree.iter().filter(|&&node| to_goal[node] - steps <= DETOUR) {
            self.waiting.push(Reverse(waiting(node, 0)));
        }
        while let Reverse(Waiting { node, .. }) = self.waiting.pop()?
            && node != goal
        {
            growing.meter.charge(cost::HEAP + cost::edges(self.graph.arcs.degree(node)));
            for other in self.graph.neighbours(node) {
                let cost = self.visits[node].cost + self.cost(other) + self.surcharge(other, growing.marks);
                let visit = self.visits[other];
                if (visit.search != self.search || cost < visit.cost)
                    && let next = waiting(other, cost)
                    && next.cost <= growing.left
                {
                    self.visits[other] = Visit { search: self.search, cost, before: node };
                    self.waiting.push(Reverse(next));
                }
            }
        }
        let mut node = goal;
        while self.visits[node].before != NodeId::NONE {
            self.take(growing, node)?;
            node = self.visits[node].before;
        }
        Some(())
    }

    /// The extra cost of a node that is another group's mark, while that group's tree is off the map: as much as if the tree were
    /// on it.
    #[inline]
    fn surcharge(&self, node: NodeId, own: &[usize]) -> u64 {
        let toll = self.tolls[node];
        let is_foreign = toll.is_mark && toll.trees == 0 && !own.iter().any(|&mark| self.marks[mark] == node);
        if is_foreign { toll.price } else { 0 }
    }

    /// Grows the tree over the cheapest nodes beside it, until it has as many as are reserved for its marks.
    fn pad(&mut self, growing: &mut Growing) -> Option<()> {
        let least = growing.marks.iter().map(|&mark| self.reserved[mark]).max()?;
        if growing.tree.len() < least {
            self.start_search(growing);
        }
        let mut offered = 0;
        while growing.tree.len() < least {
            for node in growing.tree[offered..].iter().flat_map(|&node| self.graph.neighbours(node)) {
                if self.visits[node].search != self.search {
                    self.visits[node].search = self.search;
                    let cost = self.cost(node) + if self.tolls[node].is_mark { MOST_PRICE } else { 0 };
                    self.waiting.push(Reverse(Waiting { cost, rank: growing.random.bits() as u32, node }));
                    growing.meter.charge(cost::HEAP);
                }
            }
            offered = growing.tree.len();
            let Reverse(cheapest) = self.waiting.pop()?;
            self.take(growing, cheapest.node)?;
        }
        Some(())
    }
}
