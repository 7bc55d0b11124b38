//! Branch and bound (Land and Doig, 1960) on the backtracking search, for the border, for costs or for their sum.
//!
//! Each time that the search cuts off a group, this adds up what the groups so far cost, and the least that the free cells must add.
//! If that reaches the cost of the best partition known, the region is skipped. For three groups of three, with a border of 6 known:
//!
//! ```text
//! a a .      The first group has 4 sides towards free cells. The other two have outlines of at least 8 each, and the
//! a . .      outline of the free cells is 12. So at least (8 + 8 - 12) / 2 = 2 sides lie between them, and 4 + 2
//! . . .      is no better than 6.
//! ```
//!
//! A region is also skipped if it was entered before at no greater cost. Neither test skips a better partition, so when the search
//! is exhausted the best one known is proved. The time is exponential in the number of cells.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{GroupSearch, Move, Step, backtrack};
use crate::partition::bounds::objective::{least_perimeter, least_twice_border, sides_of_a_cell};
use crate::partition::graph::{ClassId, GroupId, NodeId};
use crate::partition::model::{Costs, Problem, Solution};
use crate::runtime::{Budget, Meter, Stop, cost};

/// Branch and bound declines a map of more cells than this, since it would never end.
pub const MOST_CELLS: u64 = 400;

/// Branch and bound remembers at most this many regions. More would take noticeably long to store, and to free.
const MOST_REGIONS: usize = 1 << 18;

/// What the first few groups of a partition cost, and the least border that the free cells must add.
#[derive(Clone, Copy)]
struct Prefix {
    /// What counts of these: the border of the groups chosen so far, and what their cells cost plus the least cost of each free
    /// cell.
    cost: u64,
    /// A lower bound on twice the length of the border within the region that is left.
    twice_inside: i64,
    /// The length of the search's list `words` once it holds the groups chosen so far.
    end: usize,
}

pub struct BranchAndBound<'a> {
    problem: &'a Problem,
    /// The cost of each cell in each group. If this is empty, the border is minimized.
    costs: &'a Costs,
    counts_border: bool,
    search: Box<dyn GroupSearch>,
    /// The running cost before the first group is chosen, and after each chosen group.
    prefixes: Vec<Prefix>,
    /// The class and then the nodes of each group that is cut off.
    words: Vec<u32>,
    is_free: Vec<bool>,
    /// The least cost with which each region was entered. Entering it again is of use only at a lower cost.
    regions: FxHashMap<Box<[u32]>, u64>,
    key: Vec<u32>,
    budget: Budget,
}

impl<'a> BranchAndBound<'a> {
    /// Gives `None` if the problem is too large.
    pub fn new(
        problem: &'a Arc<Problem>,
        costs: &'a Costs,
        budget: Budget,
        meter: &Meter,
    ) -> Result<Option<Self>, Stop> {
        if problem.total.size > MOST_CELLS {
            return Ok(None);
        }
        let counts_border = costs.is_empty() || costs.adds_border;
        let mut first = Prefix { cost: 0, twice_inside: 0, end: 0 };
        if counts_border {
            first.twice_inside = least_twice_border(problem, meter)?;
        }
        if !costs.is_empty() {
            first.cost = problem.graph.cells().map(|node| costs.least(node) as u64).sum();
        }
        Ok(Some(Self {
            problem,
            costs,
            counts_border,
            search: backtrack::search(problem, meter)?,
            prefixes: vec![first],
            words: Vec::new(),
            is_free: problem.graph.nodes().map(|node| problem.graph.is_cell(node)).collect(),
            regions: FxHashMap::default(),
            key: Vec::new(),
            budget,
        }))
    }

    /// Goes on to a partition that may cost less than `value`, which never rises from call to call. Once the search is
    /// exhausted, it has found every partition that does.
    pub fn advance(&mut self, value: u64, meter: &Meter) -> Step {
        if self.prefixes.len() > self.problem.k {
            self.pop();
        }
        loop {
            match self.search.next_move(meter) {
                Move::Pause => return Step::Paused,
                Move::Leave if self.prefixes.len() == 1 => return Step::Exhausted,
                Move::Complete if self.push(meter).cost < value => return Step::Found,
                Move::Leave | Move::Complete => self.pop(),
                Move::Enter => {
                    let Prefix { cost, twice_inside, .. } = self.push(meter);
                    let least_sides = twice_inside.max(0).unsigned_abs().div_ceil(2);
                    if cost + least_sides * self.problem.graph.least_weight() >= value
                        || self.is_dominated(cost, meter)
                    {
                        self.search.skip();
                        self.pop();
                    }
                }
            }
        }
    }

    /// The partition, after [`Step::Found`].
    pub fn solution(&self, meter: &Meter) -> Result<Solution, Stop> {
        let mut solution = Solution::blank(self.problem, meter)?;
        for pair in self.prefixes.windows(2) {
            solution.add_written_group(&self.words[pair[0].end..pair[1].end]);
        }
        Ok(solution)
    }

    /// Records the group that the search has just chosen, and gives the running cost with that group.
    fn push(&mut self, meter: &Meter) -> Prefix {
        let graph = &self.problem.graph;
        let depth = self.prefixes.len() - 1;
        let Prefix { cost, twice_inside, end: first } = self.prefixes[depth];
        self.search.write_group(depth, &mut self.words);
        let class = ClassId(self.words[first]);
        let cells = &self.words[first + 1..];
        let free_sides =
            |is_free: &[bool], node| graph.sides(NodeId(node)).filter(|&other| is_free[other]).count() as i64;
        // The outline of the free cells loses the sides that the new group had on it, and gains the new group's border.
        let outer: i64 =
            cells.iter().map(|&node| sides_of_a_cell(graph) - free_sides(&self.is_free, node)).sum();
        for &node in cells {
            self.is_free[NodeId(node)] = false;
        }
        let border: i64 = cells.iter().map(|&node| free_sides(&self.is_free, node)).sum();
        let free_cost = |node| -> u64 {
            let edges = graph.arcs.edges(NodeId(node));
            edges.filter(|&(other, _)| self.is_free[other]).map(|(_, weight)| weight as u64).sum()
        };
        meter.charge(cost::times(2 + cells.len(), cost::VISIT));
        let mut prefix = Prefix { cost, twice_inside, end: self.words.len() };
        if self.counts_border {
            prefix.cost += cells.iter().map(|&node| free_cost(node)).sum::<u64>();
            prefix.twice_inside += outer - border - least_perimeter(self.problem, class);
        }
        if !self.costs.is_empty() {
            prefix.cost += self.regret(class, cells, meter);
        }
        self.prefixes.push(prefix);
        prefix
    }

    fn pop(&mut self) {
        self.prefixes.pop();
        let first = self.prefixes[self.prefixes.len() - 1].end;
        for node in self.words.drain(first..).skip(1) {
            self.is_free[NodeId(node)] = true;
        }
    }

    /// How much more a group's cells cost than each would in its cheapest group. The group gets the number of its class that suits it
    /// best, even if another group has that number too, so this is a lower bound.
    fn regret(&self, class: ClassId, cells: &[u32], meter: &Meter) -> u64 {
        let numbers = &self.problem.classes[class].numbers;
        let nodes = cells.iter().map(|&node| NodeId(node));
        let cost =
            |&number: &u32| nodes.clone().map(|node| self.costs.of(node, GroupId(number))).sum::<i64>();
        meter.charge(cost::times((numbers.len() + self.problem.k) * cells.len(), cost::SCAN));
        (numbers.iter().map(cost).min().unwrap_or(0)
            - nodes.clone().map(|node| self.costs.least(node)).sum::<i64>()) as u64
    }

    /// Whether the region was entered before at no greater cost. With costs and interchangeable groups that proves nothing, because
    /// what the region costs then depends on which numbers the earlier groups have taken.
    fn is_dominated(&mut self, cost: u64, meter: &Meter) -> bool {
        if !self.costs.is_empty() && self.problem.classes.len() < self.problem.k {
            return false;
        }
        meter.charge(cost::ALLOCATION);
        self.key.clear();
        self.search.write_region(&mut self.key);
        if let Some(known) = self.regions.get_mut(&self.key[..]) {
            return std::mem::replace(known, cost.min(*known)) <= cost;
        }
        if self.regions.len() < MOST_REGIONS && self.budget.take(80 + 4 * self.key.len()).is_ok() {
            self.regions.insert(self.key[..].into(), cost);
        }
        false
    }
}
