//! Looks for a heavy cell that no valid group can hold, such as a city that is too small for a district of its own, and too large
//! with any of its neighbours.
//!
//! ```text
//! 3 4 3     Groups must sum to 20 or 21.
//! 4 19 4    The 19 is too light alone, and too heavy with any neighbour.
//! 3 4 3
//! ```
//!
//! A heavy cell leaves little room in its group, so the groups through it are few. The search grows them all, by offers as in
//! [`subsets`](crate::partition::model::subsets), until one is valid. It does not use that module's lister, which needs a small
//! limit on sizes, prunes by one quantity, and keeps earlier roots out of later groups. Each cell has a budget of steps, and only a
//! search that ends within its budget proves anything.

use crate::partition::graph::NodeId;
use crate::partition::model::Problem;
use crate::partition::result::{Ended, Proof};
use crate::partition::rules::Amount;
use crate::runtime::{Meter, Work, cost};

/// A cell is tested for fitting into no group if its value, times this, is more than a group may hold. A higher number would test
/// more cells, each less likely to give a proof.
const HEAVY_FROM: u64 = 16;

/// For each pass over the heavy cells, the most steps spent looking for a valid group through one cell. More would delay the next
/// look at the time limit.
const STEPS: [Work; 4] = [300, 5000, 100_000, 1_000_000];

/// The search recurses once for each cell of a group, and gives up at this many.
const LARGEST_GROUP: usize = 64;

/// Whether to look for a cell so heavy that no valid group holds it. Uniform groups are left to exact cover, which finds such
/// cells itself. Problems with the user's own rules are left out, because calling the user's test here could overrun a limit.
pub fn accepts(problem: &Problem) -> bool {
    let is_sum_coarse = HEAVY_FROM * u64::from(problem.heaviest) > problem.hull.sum.max;
    !problem.has_uniform_groups() && problem.own.is_none() && (is_sum_coarse || !problem.further().is_empty())
}

/// Ends with a proof if it finds a heavy cell that no valid group can hold.
pub async fn check(problem: &Problem, meter: &Meter) -> Result<(), Ended> {
    let graph = &problem.graph;
    let mut heavy = Vec::new();
    meter.for_each(graph.cells(), cost::TOUCH, |node| {
        let mut valued = problem.quantities().skip(1);
        if valued.any(|quantity| HEAVY_FROM * u64::from(quantity.value(node)) > quantity.hull.max) {
            heavy.push(node);
        }
    })?;
    let mut is_held = vec![false; graph.len()];
    let mut search = MisfitSearch {
        problem,
        meter,
        is_offered: vec![false; graph.len()],
        offers: Vec::new(),
        group: Vec::new(),
        steps_left: 0,
    };
    for steps in STEPS {
        for &root in &heavy {
            if is_held[root] {
                continue;
            }
            search.offers = vec![root];
            search.is_offered[root] = true;
            search.steps_left = steps;
            search.group.clear();
            if !search.may_complete(0, Amount::default()) {
                return Err(Proof::Uncoverable { at: graph.place(root) }.into());
            }
            search.is_offered[root] = false;
            if search.steps_left > 0 {
                search.group.iter().for_each(|&node| is_held[node] = true);
            }
            let step = cost::times(1 + problem.further().len(), cost::TOUCH);
            meter.charge(cost::ALLOCATION + step * (steps - search.steps_left));
            meter.pause().await?;
        }
    }
    Ok(())
}

struct MisfitSearch<'a> {
    problem: &'a Problem,
    meter: &'a Meter,
    /// Whether each node is in `offers`.
    is_offered: Vec<bool>,
    offers: Vec<NodeId>,
    group: Vec<NodeId>,
    steps_left: Work,
}

impl MisfitSearch<'_> {
    /// Whether `group`, which holds `held`, can grow into a valid group, starting with the offers from the index `first` on. It
    /// also returns true when it runs out of steps. If it returns true with steps left, `group` is that valid group.
    fn may_complete(&mut self, first: usize, held: Amount) -> bool {
        let problem = self.problem;
        let end = self.offers.len();
        if self.group.len() >= LARGEST_GROUP {
            self.steps_left = 0;
            return true;
        }
        for index in first..end {
            let node = self.offers[index];
            let amount = held + problem.amount(node);
            self.steps_left = self.steps_left.saturating_sub(1);
            self.group.push(node);
            let fits = amount.sum <= problem.hull.sum.max
                && problem.further().iter().all(|further| further.sum_of(&self.group) <= further.hull.max);
            let is_valid = fits
                && problem.hull.contains(amount)
                && problem.classes_of(&self.group, amount, self.meter).next().is_some();
            if is_valid || self.steps_left == 0 {
                return true;
            }
            if fits && amount.size < problem.hull.size.max {
                let is_new = |&other: &NodeId| !std::mem::replace(&mut self.is_offered[other], true);
                self.offers.extend(problem.graph.neighbours(node).filter(is_new));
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
