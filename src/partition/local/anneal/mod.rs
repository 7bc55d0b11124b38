//! Simulated annealing (Kirkpatrick, Gelatt and Vecchi, 1983), for larger groups.
//!
//! Every state is connected and keeps its pins, so the first that is within all windows is an answer.

pub(super) mod energy;
mod focus;
mod mend_sets;
pub(super) mod moves;
mod rebalance;
mod side_energy;
pub(super) mod state;
mod subset_sum;
mod tuning;

use super::coarse::CoarseLevel;
use super::coarsening::Coarsening;
use super::level::{Level, with_finest_level};
use super::targets::Targets;
use crate::partition::graph::GroupId;
use crate::partition::model::{Problem, Solution};
use crate::partition::runtime::{Meter, Random};
use state::{AnnealState, Projection};
pub use tuning::Finish;
use tuning::{Attempt, Ending};

/// With more groups, the work that is done for all of them between batches swamps the rest.
const MOST_GROUPS: usize = 1 << 17;
const MOST_SUBSET_SUM_GROUPS: usize = 400;

/// Any problem, unless it has very many groups.
pub fn accepts(problem: &Problem, finish: Finish) -> bool {
    match finish {
        Finish::Focus => problem.k <= MOST_GROUPS,
        Finish::SubsetSum => problem.k <= MOST_SUBSET_SUM_GROUPS && !problem.has_side_rules(),
    }
}

/// Tries until it finds a partition.
pub async fn find(problem: &Problem, finish: Finish, seed: u64, meter: &Meter) -> Solution {
    let targets = Targets::new(problem, meter).await;
    let group_of =
        with_finest_level!(problem, cells => Annealer::new(cells, &targets, seed, meter).find(finish).await);
    Solution { group_of, class_of: targets.class_of }
}

struct Annealer<'a, T> {
    cells: &'a T,
    targets: &'a Targets<'a>,
    /// Ever coarser.
    levels: Vec<CoarseLevel>,
    random: Random,
    meter: &'a Meter,
}

impl<'a, T: Level> Annealer<'a, T> {
    fn new(cells: &'a T, targets: &'a Targets<'a>, seed: u64, meter: &'a Meter) -> Self {
        Self { cells, targets, levels: Vec::new(), random: Random::new(seed), meter }
    }

    async fn find(mut self, finish: Finish) -> Vec<GroupId> {
        let mut coarsening =
            Coarsening { nodes_per_group: tuning::COARSEST_NODES, offset: (0.0, 0.0), labels: None };
        self.levels = coarsening.levels(self.cells, self.targets, self.meter).await;
        let mut attempt = 0;
        loop {
            let plan = Attempt::for_attempt(self.targets, finish, attempt);
            if let Some(labels) = self.attempt(&plan).await {
                return labels;
            }
            attempt += 1;
            self.meter.spend(1000).await;
        }
    }

    /// One descent, from a start on a coarse level to valid cells.
    async fn attempt(&mut self, plan: &Attempt) -> Option<Vec<GroupId>> {
        let (targets, meter, random) = (self.targets, self.meter, &mut self.random);
        let depth = self.levels.len().saturating_sub(plan.levels_skipped);
        let mut projection = Projection::default();
        for (below_top, level) in self.levels[..depth].iter().rev().enumerate() {
            let state = settled(level, targets, projection, (plan, below_top), random, meter).await?;
            projection = Projection::below(&state, meter).await;
        }
        let mut state = settled(self.cells, targets, projection, (plan, depth), random, meter).await?;
        let is_valid = match plan.ending(&state) {
            Ending::Focus(plan) => state.focus_until_valid(&plan, random, meter).await,
            Ending::SubsetSum { retreats } => state.fix_one_by_one(retreats, random, meter).await,
        };
        is_valid.then_some(state.labels)
    }
}

/// Brings one level near balance. Gives `None` if the start failed, or the groups are jammed.
async fn settled<'a, T: Level>(
    level: &'a T,
    targets: &'a Targets<'a>,
    projection: Projection,
    (plan, below_top): (&Attempt, usize),
    random: &mut Random,
    meter: &Meter,
) -> Option<AnnealState<'a, T>> {
    let Projection { mut labels, multipliers } = projection;
    if labels.is_empty() {
        labels = plan.start.labels(level, targets, random, meter).await?;
    }
    let mut state = AnnealState::new(level, targets, labels, meter).await;
    if state.side.is_some() {
        Box::pin(state.mend_sets(random, meter)).await;
        state.fit_units(meter).await;
    }
    let plan = plan.settling(&state, below_top);
    state.set_weights(&plan.weights, meter);
    state.inherit(&multipliers);
    let mut error = 2.0 * plan.settled_error;
    let (mut to_beat, mut last_progress) = (f64::INFINITY, 0);
    for sweep in 0..*plan.sweeps.end() {
        state.propose(4 * state.active_border(), plan.mix, T::IS_FINEST, random, meter).await;
        state
            .update_multipliers(plan.weights.errors.map(|weight| plan.multiplier_rate * weight), meter)
            .await;
        error = 0.7 * error + 0.3 * state.mean_error();
        if T::IS_FINEST && state.is_valid() || sweep >= *plan.sweeps.start() && error < plan.settled_error {
            return Some(state);
        }
        if sweep >= *plan.sweeps.start() && error < to_beat {
            (to_beat, last_progress) = (0.9 * error, sweep);
        } else if sweep > last_progress + plan.patience {
            break;
        }
    }
    (error < plan.jammed_error).then_some(state)
}
