//! The search for a problem that has its candidates: it tries each one whose root is the first free cell.

use std::ops::Range;
use std::sync::Arc;

use super::free::{Extent, FreeCells};
use crate::partition::exact::{GroupSearch, Move};
use crate::partition::graph::{ClassId, Node};
use crate::partition::model::{Candidates, Problem, Remaining};
use crate::partition::rules::Amount;
use crate::runtime::{Budget, Meter, Stop, Work};

#[derive(Clone)]
pub struct ListSearch {
    problem: Arc<Problem>,
    candidates: Arc<Candidates>,
    free: FreeCells,
    remaining: Remaining,
    choices: Vec<Choice>,
}

/// The choice of one group.
#[derive(Clone)]
struct Choice {
    extent: Extent,
    /// The first of these is the one that is placed, if any is. The classes below `next_class` have been tried for it.
    untried: Range<usize>,
    next_class: ClassId,
    placed: Option<(ClassId, Amount)>,
}

impl ListSearch {
    pub fn new(problem: &Arc<Problem>, candidates: &Arc<Candidates>, meter: &Meter) -> Result<Self, Stop> {
        let mut free = FreeCells::new(problem, &Budget::new(0));
        meter.for_each(problem.graph.cells(), 2, |node| free.toggle(node))?;
        let candidates = Arc::clone(candidates);
        let remaining = Remaining::new(problem);
        let problem = Arc::clone(problem);
        let mut search = Self { problem, candidates, free, remaining, choices: Vec::new() };
        search.open(Extent { first: Node(0), last_taken: Node(0) });
        Ok(search)
    }

    /// No cell before the first of the extent is free.
    fn open(&mut self, extent: Extent) {
        let first = self.free.first(extent.first);
        let untried = self.candidates.first_from(first)..self.candidates.first_from(Node(first.0 + 1));
        self.choices.push(Choice {
            extent: Extent { first, ..extent },
            untried,
            next_class: ClassId(0),
            placed: None,
        });
    }
}

impl GroupSearch for ListSearch {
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
            meter.charge(8 + 2 * fitting as Work);
            if fitting == group.len() {
                let amount = problem.amount_of(group.iter().copied());
                meter.charge((100 + 12 * group.len() + 2 * problem.unpinned_classes) as Work);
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
                    let extent = Extent { last_taken, ..choice.extent };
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

    /// The first root is the lowest of all, so its candidates come first.
    fn fraction(&self) -> f64 {
        self.choices.first().map_or(1.0, |first| first.untried.start as f64 / first.untried.end.max(1) as f64)
    }
}
