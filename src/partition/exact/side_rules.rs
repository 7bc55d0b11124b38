//! How the backtracking search keeps the rules beyond size, sum and pins.
//!
//! [`SideTally`] follows the further quantities, and the sets of cells that must be together or apart, as a group grows. Where the
//! user's own rules have given a list of all valid groups, [`CandidateSearch`] picks from that list and grows nothing.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::free_cells::{FreeCells, FreeExtent};
use super::{GroupSearch, Move};
use crate::partition::graph::{ClassId, NodeId};
use crate::partition::model::{Candidates, Problem, Remaining};
use crate::partition::rules::Amount;
use crate::runtime::{Budget, Meter, Stop, cost};

/// What each group holds of the quantities beyond size and sum, and of the sets of cells that must be together or apart. A group
/// is known by its depth in the search.
#[derive(Debug, Clone)]
pub struct SideTally {
    /// What each group holds of each quantity beyond size and sum, with the entries of one group side by side.
    sums: Vec<u64>,
    /// What the free cells hold of each quantity beyond size and sum.
    rests: Vec<u64>,
    /// For a set of cells that must be together or apart, and a group: how many of the set's cells the group has. There is no
    /// entry if it has none.
    held: FxHashMap<(u32, u32), u32>,
    /// For each group, how many more cells must join it because they must be together with cells that it has.
    lacking: Vec<u32>,
}

impl SideTally {
    pub fn new(problem: &Problem) -> Self {
        Self {
            sums: vec![0; problem.k * problem.further().len()],
            rests: problem.further().iter().map(|layer| layer.total).collect(),
            held: FxHashMap::default(),
            lacking: vec![0; problem.k],
        }
    }

    /// Whether the side rules let `group` take `node`. The group has `room` for that many more cells, `node` included, and
    /// `later` groups follow it.
    pub fn may_take(&self, problem: &Problem, group: usize, node: NodeId, room: u64, later: u64) -> bool {
        let mut layers =
            problem.further().iter().zip(&self.sums[group * problem.further().len()..]).zip(&self.rests);
        let fits = layers.all(|((layer, sum), rest)| {
            let value = u64::from(layer.values[node]);
            sum + value <= layer.hull.max && rest - value >= layer.hull.min.saturating_mul(later)
        });
        let mut lacking = u64::from(self.lacking[group]);
        for &set in problem.sets.of(node) {
            match (problem.sets.is_together(set), self.held.contains_key(&(set, group as u32))) {
                (true, true) => lacking -= 1,
                (true, false) => lacking += problem.sets.members[set as usize].len() as u64 - 1,
                (false, true) => return false,
                (false, false) => {}
            }
        }
        fits && lacking < room
    }

    /// Whether this free cell must be together with a cell that the group has.
    pub fn needs(&self, problem: &Problem, group: usize, node: NodeId) -> bool {
        let set = problem.sets.of(node).first().filter(|&&set| problem.sets.is_together(set));
        set.is_some_and(|&set| self.held.contains_key(&(set, group as u32)))
    }

    /// Whether the group is valid as one of `class`, and leaves no more than the `later` groups can hold.
    pub fn may_close(&self, problem: &Problem, group: usize, class: ClassId, later: u64) -> bool {
        let mut layers =
            problem.further().iter().zip(&self.sums[group * problem.further().len()..]).zip(&self.rests);
        self.lacking[group] == 0
            && layers.all(|((layer, &sum), &rest)| {
                layer.windows[class].contains(sum) && rest <= layer.hull.max.saturating_mul(later)
            })
    }

    pub fn take(&mut self, problem: &Problem, group: usize, node: NodeId) {
        for (index, layer) in problem.further().iter().enumerate() {
            self.sums[group * problem.further().len() + index] += u64::from(layer.values[node]);
            self.rests[index] -= u64::from(layer.values[node]);
        }
        for &set in problem.sets.of(node) {
            let held = self.held.entry((set, group as u32)).or_default();
            *held += 1;
            if problem.sets.is_together(set) {
                if *held == 1 {
                    self.lacking[group] += problem.sets.members[set as usize].len() as u32;
                }
                self.lacking[group] -= 1;
            }
        }
    }

    pub fn give_back(&mut self, problem: &Problem, group: usize, node: NodeId) {
        for (index, layer) in problem.further().iter().enumerate() {
            self.sums[group * problem.further().len() + index] -= u64::from(layer.values[node]);
            self.rests[index] += u64::from(layer.values[node]);
        }
        for &set in problem.sets.of(node) {
            let held = self.held.remove(&(set, group as u32)).unwrap_or(1) - 1;
            if held > 0 {
                self.held.insert((set, group as u32), held);
            }
            if problem.sets.is_together(set) {
                self.lacking[group] += 1;
                if held == 0 {
                    self.lacking[group] -= problem.sets.members[set as usize].len() as u32;
                }
            }
        }
    }
}

/// Backtracking over a list of candidates. The first free cell can only be covered by a candidate whose lowest node it is, so the
/// search tries each of those that has only free cells.
#[derive(Clone)]
pub struct CandidateSearch {
    problem: Arc<Problem>,
    candidates: Arc<Candidates>,
    free: FreeCells,
    remaining: Remaining,
    choices: Vec<CandidateChoice>,
}

/// Which candidates the search has tried as the group of one free cell, and which it has placed now.
#[derive(Clone)]
struct CandidateChoice {
    extent: FreeExtent,
    /// The candidates that are still to be tried. If a group is placed, it is the first of them.
    untried: Range<usize>,
    /// A candidate may suit several classes. The candidate that is being tried has been tried as each class below this one.
    next_class: ClassId,
    /// The class and the amount of the group that is placed now.
    placed: Option<(ClassId, Amount)>,
}

impl CandidateSearch {
    pub fn new(problem: &Arc<Problem>, candidates: &Arc<Candidates>, meter: &Meter) -> Result<Self, Stop> {
        let free = FreeCells::new(problem, &Budget::new(0), meter)?;
        let candidates = Arc::clone(candidates);
        let remaining = Remaining::new(problem);
        let problem = Arc::clone(problem);
        let mut search = Self { problem, candidates, free, remaining, choices: Vec::new() };
        search.open(FreeExtent { first: NodeId(0), last_taken: NodeId(0) });
        Ok(search)
    }

    /// Begins the choice of a group for the first free cell, which is not before `extent.first`.
    fn open(&mut self, extent: FreeExtent) {
        let first = self.free.first(extent.first);
        let untried = self.candidates.first_from(first)..self.candidates.first_from(NodeId(first.0 + 1));
        self.choices.push(CandidateChoice {
            extent: FreeExtent { first, ..extent },
            untried,
            next_class: ClassId(0),
            placed: None,
        });
    }
}

impl GroupSearch for CandidateSearch {
    fn next_move(&mut self, meter: &Meter) -> Move {
        let Self { problem, candidates, free, remaining, choices } = self;
        let Some(choice) = choices.last_mut() else { return Move::Leave };
        if let Some((class, amount)) = choice.placed.take() {
            candidates.get(choice.untried.start).iter().for_each(|&node| free.toggle(node));
            remaining.unplace(problem, class, amount);
        }
        while !choice.untried.is_empty() {
            if meter.is_due() {
                return Move::Pause;
            }
            let group = candidates.get(choice.untried.start);
            let fitting = group.iter().take_while(|&&node| free.contains(node)).count();
            meter.charge(cost::edges(fitting));
            if fitting == group.len() {
                let amount = problem.amount_of(group.iter().copied());
                meter.charge(
                    cost::ALLOCATION
                        + cost::times(group.len(), cost::VISIT)
                        + cost::times(problem.unpinned_classes, cost::SCAN),
                );
                let is_open =
                    |&class: &ClassId| class >= choice.next_class && remaining.allows(problem, class, amount);
                let class = problem.classes_of(group, amount, meter).find(is_open);
                if let Some(class) = class {
                    for &node in group {
                        free.toggle(node);
                    }
                    remaining.place(problem, class, amount);
                    choice.placed = Some((class, amount));
                    choice.next_class = ClassId(class.0 + 1);
                    if remaining.groups == 0 {
                        return Move::Complete;
                    }
                    let last_taken = choice.extent.last_taken.max(group[group.len() - 1]);
                    let extent = FreeExtent { last_taken, ..choice.extent };
                    self.open(extent);
                    return Move::Enter;
                }
            }
            choice.untried.start += 1;
            choice.next_class = ClassId(0);
        }
        choices.pop();
        Move::Leave
    }

    fn skip(&mut self) {
        self.choices.pop();
    }

    fn write_region(&self, key: &mut Vec<u32>) {
        self.remaining.write_to(key);
        self.free.write_to(self.choices[self.choices.len() - 1].extent, key);
    }

    fn write_group(&self, depth: usize, words: &mut Vec<u32>) {
        let choice = &self.choices[depth];
        words.push(choice.next_class.0 - 1);
        words.extend(self.candidates.get(choice.untried.start).iter().map(|node| node.0));
    }

    fn is_in_reading_order(&self) -> bool {
        self.problem.graph.is_in_reading_order()
    }

    /// Estimates progress as the share of the first cell's candidates that have been tried. They begin the list of all
    /// candidates.
    fn fraction(&self) -> f64 {
        self.choices.first().map_or(1.0, |first| first.untried.start as f64 / first.untried.end.max(1) as f64)
    }
}
