//! Decides a map without loops by a dynamic program over its trees (Ito, Nishizeki, Schröder, Uno and Zhou,
//! "Partitioning a weighted tree into subtrees with weights in a given range", 2012).
//!
//! A subtree's *table* says, for each number of groups that are closed within it, what the open group at its
//! root can weigh. Weights that are no further apart than the window is wide make one interval, because any
//! range of that width that meets the interval holds one of them. That keeps the tables short.
//!
//! A child's table is merged into its parent's in two ways: its open group joins the parent's, or is closed if it is valid. For two
//! groups that weigh 3 to 5, on a path whose root is at the top:
//!
//! ```text
//! weight   closed  open
//!   2        1      3      closing this too gives the two groups
//!   1        1      1      joining would weigh 6, so the group below is closed
//!   3        0      5      the group below is too light to close, so it joins
//!   2        0      2
//! ```
//!
//! A merge takes time in proportion to the product of the two tables' lengths, which is polynomial in the number of groups.

use std::ops::Range;

use crate::partition::graph::{CellGraph, ClassId, GroupId, NodeId};
use crate::partition::model::{Problem, Solution};
use crate::partition::result::{Ended, Proof};
use crate::partition::rules::Measure;
use crate::runtime::{Budget, Footprint, Meter, Random, Stop, cost};

/// Ways to divide a subtree with `closed` finished groups in it. The unfinished group at its root can weigh `low` or `high`, and
/// between those its possible weights have no gap wider than the window of a group's weight.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Interval {
    closed: usize,
    low: i64,
    high: i64,
}

impl Footprint for Interval {
    const BYTES: usize = 24;
}

/// A cell, or the root of the whole forest, which weighs nothing and joins no group.
#[derive(Clone, Default)]
struct TreeNode {
    node: NodeId,
    parent: usize,
    /// The index of the child whose subtree the dynamic program added to this node's last, or 0 if the node has no child.
    last_child: usize,
    /// The index of the sibling whose subtree was added to the parent's just before this node's, or 0 if there was none.
    earlier_sibling: usize,
    /// This node's table, which lists the ways to divide its subtree, as a range of the program's `intervals`.
    table: Range<usize>,
    /// The ways to divide the parent's subtree before this node's was added to it, as a range of the program's `intervals`.
    parent_before: Range<usize>,
}

impl Footprint for TreeNode {
    const BYTES: usize = 64;
}

/// A cell that has been given its group while a partition is built from the root down. It records the finished groups and the
/// weight that the subtrees of its unvisited children must still supply.
struct TreeGoal {
    /// The next child to visit, or 0 if none is left.
    child: usize,
    /// The number of whole groups that must lie within the subtrees of the unvisited children.
    closed: usize,
    /// The cell and what the unvisited children add to its group must weigh from `low` to `low` plus the width of the window.
    low: i64,
    group: GroupId,
    /// The weight of the cell and of what the visited children have added to its group.
    weight: i64,
}

struct TreeProgram<'a> {
    problem: &'a Problem,
    measure: Measure,
    /// The window of a group's weight.
    min: i64,
    max: i64,
    /// The nodes of the forest, with parents before their children.
    tree: Vec<TreeNode>,
    /// For every subtree, the list of the ways to divide it. The lists stand back to back.
    intervals: Vec<Interval>,
}

/// Whether the problem has one class of groups and one quantity, on a graph that may be a forest.
pub fn accepts(problem: &Problem) -> bool {
    let has_two_rules =
        problem.binds(Measure::Size) && problem.binds(Measure::Sum) || problem.has_side_rules();
    !problem.graph.is_open() && !has_two_rules && problem.classes.len() == 1
}

/// Finds a partition or proves that there is none. Gives `None` if the graph has a loop, or memory runs out.
pub async fn decide(
    problem: &Problem,
    budget: &Budget,
    seed: u64,
    meter: &Meter,
) -> Result<Option<Solution>, Ended> {
    let tree = match forest(&problem.graph, budget, meter) {
        Ok(Some(tree)) => tree,
        Ok(None) | Err(Stop::MemoryLimit) => return Ok(None),
        Err(stop) => return Err(stop.into()),
    };
    let measure = if problem.binds(Measure::Sum) { Measure::Sum } else { Measure::Size };
    let min = problem.hull[measure].min as i64;
    let max = problem.hull[measure].max as i64;
    let mut program = TreeProgram { problem, measure, min, max, tree, intervals: Vec::new() };
    match program.fill_tables(budget, meter).await {
        Err(Stop::MemoryLimit) => return Ok(None),
        filled => filled?,
    }
    if !program.table(&program.tree[0].table).iter().any(|interval| interval.closed == problem.k) {
        return Err(Proof::Exhausted.into());
    }
    Ok(Some(program.read_off(&mut Random::new(seed), meter)?))
}

/// Roots each tree of the graph, and hangs them all from one extra node. Gives `None` if the graph has a loop.
fn forest(graph: &CellGraph, budget: &Budget, meter: &Meter) -> Result<Option<Vec<TreeNode>>, Stop> {
    let mut tree = vec![TreeNode { node: NodeId::NONE, ..TreeNode::default() }];
    let mut is_reached = vec![false; graph.len()];
    for root in graph.nodes() {
        meter.spend(cost::SCAN)?;
        if !graph.is_cell(root) || std::mem::replace(&mut is_reached[root], true) {
            continue;
        }
        let mut next = tree.len();
        budget.push(&mut tree, TreeNode { node: root, ..TreeNode::default() })?;
        while let Some(&TreeNode { node, parent, .. }) = tree.get(next) {
            let above = tree[parent].node;
            for child in graph.neighbours(node).filter(|&other| other != above) {
                if std::mem::replace(&mut is_reached[child], true) {
                    return Ok(None);
                }
                budget.push(&mut tree, TreeNode { node: child, parent: next, ..TreeNode::default() })?;
            }
            next += 1;
            meter.spend(cost::VISIT + 2 * cost::TOUCH)?;
        }
    }
    Ok(Some(tree))
}

impl TreeProgram<'_> {
    fn table(&self, range: &Range<usize>) -> &[Interval] {
        &self.intervals[range.clone()]
    }

    fn weight(&self, index: usize) -> i64 {
        if index == 0 { 0 } else { self.problem.amount(self.tree[index].node)[self.measure] as i64 }
    }

    /// Each way in which a child's subtree can add finished groups and weight to its parent's. The flag is true if the child is
    /// in its parent's group.
    fn offers(&self, child: usize) -> impl Iterator<Item = (Interval, bool)> + Clone {
        let table = self.table(&self.tree[child].table);
        let valid = table.iter().filter(|open| open.high >= self.min);
        let closing = valid.map(|open| (Interval { closed: open.closed + 1, low: 0, high: 0 }, false));
        // The root of the whole forest has no group to join.
        let joining = if self.tree[child].parent == 0 { &[] } else { table };
        closing.chain(joining.iter().map(|&open| (open, true)))
    }

    async fn fill_tables(&mut self, budget: &Budget, meter: &Meter) -> Result<(), Stop> {
        for index in 0..self.tree.len() {
            let alone = Interval { closed: 0, low: self.weight(index), high: self.weight(index) };
            budget.push(&mut self.intervals, alone)?;
            self.tree[index].table = index..index + usize::from(alone.low <= self.max);
            meter.spend(2 * cost::TOUCH)?;
        }
        let mut sums = Vec::new();
        for child in (1..self.tree.len()).rev() {
            let parent = self.tree[child].parent;
            let before = self.tree[parent].table.clone();
            for own in self.table(&before) {
                let add = |(offer, _): (Interval, bool)| Interval {
                    closed: own.closed + offer.closed,
                    low: own.low + offer.low,
                    high: own.high + offer.high,
                };
                sums.extend(
                    self.offers(child)
                        .map(add)
                        .filter(|sum| sum.low <= self.max && sum.closed <= self.problem.k),
                );
                meter.spend(cost::times(2 + sums.len() + self.tree[child].table.len(), cost::VISIT))?;
                self.join_near(&mut sums);
                meter.pause().await?;
            }
            let start = self.intervals.len();
            budget.reserve(&mut self.intervals, sums.len())?;
            self.intervals.append(&mut sums);
            self.tree[parent].table = start..self.intervals.len();
            self.tree[child].parent_before = before;
            self.tree[child].earlier_sibling = std::mem::replace(&mut self.tree[parent].last_child, child);
        }
        Ok(())
    }

    fn join_near(&self, intervals: &mut Vec<Interval>) {
        // The intervals come as a few sorted runs, which this sort merges in linear time.
        intervals.sort();
        intervals.dedup_by(|next, last| {
            let is_near = next.closed == last.closed && next.low - last.high <= self.max - self.min + 1;
            if is_near {
                last.high = last.high.max(next.high);
            }
            is_near
        });
    }

    /// Builds a partition from the roots down, and chooses at random among the ways that were found to divide each subtree.
    fn read_off(&self, random: &mut Random, meter: &Meter) -> Result<Solution, Stop> {
        let mut solution = Solution::blank(self.problem, meter)?;
        let width = self.max - self.min;
        let mut path = vec![TreeGoal {
            child: self.tree[0].last_child,
            closed: self.problem.k,
            low: 0,
            group: GroupId::NONE,
            weight: 0,
        }];
        while let Some(goal) = path.last_mut() {
            let child = goal.child;
            let TreeNode { node, last_child, earlier_sibling, parent_before, .. } = &self.tree[goal.child];
            if child == 0 {
                let group = goal.group;
                let weight = goal.weight;
                path.pop();
                if let Some(parent) = path.last_mut().filter(|parent| parent.group == group) {
                    parent.low -= weight;
                    parent.weight += weight;
                }
                continue;
            }
            let before = self.table(parent_before);
            let mut ways = 0;
            let mut chosen = None;
            for (offer, joins) in self.offers(child) {
                let first = before.partition_point(|own| own.closed + offer.closed < goal.closed);
                for own in before[first..].iter().take_while(|own| own.closed + offer.closed == goal.closed) {
                    if own.low + offer.low <= goal.low + width && own.high + offer.high >= goal.low {
                        ways += 1;
                        if random.below(ways) == 0 {
                            chosen = Some((*own, offer, joins));
                        }
                    }
                }
                meter.spend(2 * cost::VISIT)?;
            }
            let (own, offer, joins) = chosen.expect("the parent's table came from these two");
            goal.child = *earlier_sibling;
            goal.closed = own.closed;
            let (closed, low, group) = if joins {
                (offer.closed, (goal.low - own.high).max(offer.low - width), goal.group)
            } else {
                (offer.closed - 1, self.min, solution.add_group(ClassId(0)))
            };
            solution.group_of[*node] = group;
            path.push(TreeGoal { child: *last_child, closed, low, group, weight: self.weight(child) });
        }
        Ok(solution)
    }
}
