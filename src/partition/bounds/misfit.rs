//! Looks for a heavy cell that no valid group can hold. The groups through such a cell are few, so it tries them all, as
//! [`Subsets`](crate::partition::model::subsets::Subsets) would, but only until it has one.

use crate::partition::graph::Node;
use crate::partition::model::Problem;
use crate::partition::result::{Ended, Proof};
use crate::partition::rules::Amount;
use crate::runtime::{Meter, Work};

/// A cell is heavy if this many such would overfill a group.
const HEAVY_FROM: u64 = 16;

/// The steps for each cell that is still open, in one pass after another. More would make a stop late.
const STEPS: [Work; 4] = [300, 5000, 100_000, 1_000_000];

/// It recurses once for each cell of a group, and gives up at this many.
const LARGEST_GROUP: usize = 64;

/// Exact cover finds such cells where groups are uniform. A test of the user's would make a stop late.
pub fn accepts(problem: &Problem) -> bool {
    let is_sum_coarse = HEAVY_FROM * u64::from(problem.heaviest) > problem.hull.sum.max;
    !problem.has_uniform_groups() && problem.own.is_none() && (is_sum_coarse || !problem.further().is_empty())
}

/// An error is a proof that there is no partition.
pub async fn check(problem: &Problem, meter: &Meter) -> Result<(), Ended> {
    let mut open = Vec::new();
    let mut is_held = vec![false; problem.graph.len()];
    let is_heavy = |&node: &Node| {
        let further = problem.further().iter().map(|further| (further.values[node], further.hull));
        further
            .chain([(problem.values()[node], problem.hull.sum)])
            .any(|(value, window)| HEAVY_FROM * u64::from(value) > window.max)
    };
    meter.for_each(problem.graph.cells(), 3, |node| open.extend(Some(node).filter(is_heavy)))?;
    let mut grower = Grower {
        problem,
        meter,
        is_offered: is_held.clone(),
        offers: Vec::new(),
        group: Vec::new(),
        steps_left: 0,
    };
    for steps in STEPS {
        for &root in &open {
            if is_held[root] {
                continue;
            }
            grower.offers = vec![root];
            grower.is_offered[root] = true;
            grower.steps_left = steps;
            grower.group.clear();
            if !grower.may_complete(0, Amount::default()) {
                return Err(Proof::Uncoverable { at: problem.graph.place(root) }.into());
            }
            grower.is_offered[root] = false;
            for &node in grower.group.iter().filter(|_| grower.steps_left > 0) {
                is_held[node] = true;
            }
            meter.charge(100 + 5 * (1 + problem.further().len() as Work) * (steps - grower.steps_left));
            meter.pause().await?;
        }
    }
    Ok(())
}

struct Grower<'a> {
    problem: &'a Problem,
    meter: &'a Meter,
    /// By node.
    is_offered: Vec<bool>,
    offers: Vec<Node>,
    group: Vec<Node>,
    steps_left: Work,
}

impl Grower<'_> {
    /// Whether the offers from `first` on may make the group valid. If it says so with steps left, the group now is.
    fn may_complete(&mut self, first: usize, held: Amount) -> bool {
        let problem = self.problem;
        let end = self.offers.len();
        for index in first..end {
            let node = self.offers[index];
            let amount = held + problem.amount(self.offers[index]);
            self.steps_left =
                if self.group.len() < LARGEST_GROUP { self.steps_left.saturating_sub(1) } else { 0 };
            self.group.push(node);
            let fits = amount.sum <= problem.hull.sum.max
                && problem.further().iter().all(|further| further.sum_of(&self.group) <= further.hull.max);
            if self.steps_left == 0
                || fits
                    && problem.hull.contains(amount)
                    && problem.classes_of(&self.group, amount, self.meter).next().is_some()
            {
                return true;
            }
            if fits && amount.size < problem.hull.size.max {
                self.offers.extend(
                    problem
                        .graph
                        .neighbours(node)
                        .filter(|&other| !std::mem::replace(&mut self.is_offered[other], true)),
                );
                self.steps_left = self.steps_left.saturating_sub(problem.graph.arcs.degree(node) as Work);
                let is_done = self.may_complete(index + 1, amount);
                self.offers.drain(end..).for_each(|other| self.is_offered[other] = false);
                if is_done {
                    return true;
                }
            }
            self.group.pop();
        }
        false
    }
}
