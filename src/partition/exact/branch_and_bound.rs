//! Branch and bound (Land and Doig, 1960) on the backtracking search, for the border or for costs.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{GroupSearch, Move, Step, backtrack};
use crate::partition::bounds::objective::{least_perimeter, least_twice_border, sides_of_a_cell};
use crate::partition::graph::{ClassId, GroupId, Node};
use crate::partition::model::{Costs, Problem, Solution};
use crate::runtime::{Budget, Meter, Stop, Work};

/// Beyond this many cells it would never end.
pub const MOST_CELLS: u64 = 400;

/// More would take noticeably long to grow, and to free.
const MOST_REGIONS: usize = 1 << 18;

/// What the groups that are cut off have cost, with the least that the other cells add.
#[derive(Clone, Copy)]
struct Prefix {
    cost: u64,
    /// A lower bound on twice the length of the border within the region that is left.
    twice_inside: i64,
    /// Where the next group begins in `words`.
    end: usize,
}

pub struct BranchAndBound<'a> {
    problem: &'a Problem,
    /// Without any, the cost is that of the border.
    costs: &'a Costs,
    search: Box<dyn GroupSearch>,
    prefixes: Vec<Prefix>,
    /// The class and then the nodes of each group that is cut off.
    words: Vec<u32>,
    is_free: Vec<bool>,
    /// The least cost with which each region was entered. To come again with no less is of no use.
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
        let least =
            problem.graph.cells().take_while(|_| !costs.is_empty()).map(|node| costs.least(node) as u64);
        Ok(Some(Self {
            problem,
            costs,
            search: backtrack::search(problem, meter)?,
            prefixes: vec![Prefix {
                cost: least.sum(),
                twice_inside: if costs.is_empty() { least_twice_border(problem, meter)? } else { 0 },
                end: 0,
            }],
            words: Vec::new(),
            is_free: problem.graph.nodes().map(|node| problem.graph.is_cell(node)).collect(),
            regions: FxHashMap::default(),
            key: Vec::new(),
            budget,
        }))
    }

    /// Goes on to a partition that may cost less than `value`, which never rises from call to call. Once it is
    /// exhausted, none does but those that it found.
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
                    if cost
                        + twice_inside.max(0).unsigned_abs().div_ceil(2) * self.problem.graph.least_weight()
                        >= value
                        || self.is_dominated(cost, meter)
                    {
                        self.search.skip();
                        self.pop();
                    }
                }
            }
        }
    }

    /// The partition that it stands at.
    pub fn solution(&self, meter: &Meter) -> Result<Solution, Stop> {
        let mut solution = Solution::blank(self.problem, meter)?;
        for pair in self.prefixes.windows(2) {
            solution.add_written_group(&self.words[pair[0].end..pair[1].end]);
        }
        Ok(solution)
    }

    fn push(&mut self, meter: &Meter) -> Prefix {
        let graph = &self.problem.graph;
        let depth = self.prefixes.len() - 1;
        let Prefix { cost, twice_inside, end: first } = self.prefixes[depth];
        self.search.write_group(depth, &mut self.words);
        let class = ClassId(self.words[first]);
        let cells = &self.words[first + 1..];
        let free_sides =
            |is_free: &[bool], node| graph.sides(Node(node)).filter(|&other| is_free[other]).count() as i64;
        // The region's outline loses the sides that these cells had on it, and gains the new border.
        let outer: i64 =
            cells.iter().map(|&node| sides_of_a_cell(graph) - free_sides(&self.is_free, node)).sum();
        for &node in cells {
            self.is_free[Node(node)] = false;
        }
        let border: i64 = cells.iter().map(|&node| free_sides(&self.is_free, node)).sum();
        let free_cost = |node| -> u64 {
            let edges = graph.arcs.edges(Node(node));
            edges.filter(|&(other, _)| self.is_free[other]).map(|(_, weight)| weight as u64).sum()
        };
        meter.charge(30 + 15 * cells.len() as Work);
        let (added, twice_inside) = if self.costs.is_empty() {
            (
                cells.iter().map(|&node| free_cost(node)).sum(),
                twice_inside - least_perimeter(self.problem, class) + outer - border,
            )
        } else {
            (self.regret(class, cells, meter), 0)
        };
        self.prefixes.push(Prefix { cost: cost + added, twice_inside, end: self.words.len() });
        self.prefixes[depth + 1]
    }

    fn pop(&mut self) {
        self.prefixes.pop();
        let first = self.prefixes[self.prefixes.len() - 1].end;
        for node in self.words.drain(first..).skip(1) {
            self.is_free[Node(node)] = true;
        }
    }

    /// What a group costs beyond the least, if it gets the number that suits it best, whether or not another wants that too.
    fn regret(&self, class: ClassId, cells: &[u32], meter: &Meter) -> u64 {
        let numbers = &self.problem.classes[class].numbers;
        let nodes = cells.iter().map(|&node| Node(node));
        let cost =
            |&number: &u32| nodes.clone().map(|node| self.costs.of(node, GroupId(number))).sum::<i64>();
        meter.charge((3 * (numbers.len() + self.problem.k) * cells.len()) as Work);
        (numbers.iter().map(cost).min().unwrap_or(0)
            - nodes.clone().map(|node| self.costs.least(node)).sum::<i64>()) as u64
    }

    /// It does not hold where costs depend on which numbers earlier groups have taken.
    fn is_dominated(&mut self, cost: u64, meter: &Meter) -> bool {
        if !self.costs.is_empty() && self.problem.classes.len() < self.problem.k {
            return false;
        }
        meter.charge(100);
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
