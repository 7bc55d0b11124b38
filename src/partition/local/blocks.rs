//! Straight cuts, brought into balance: short borders at once, on an open map.

use super::anneal::state::AnnealState;
use super::construct::Construction;
use super::level::with_finest_level;
use super::targets::Targets;
use crate::partition::model::{Problem, Solution};
use crate::partition::runtime::{MILLISECOND, Meter, Random, Work};

/// It gives up after this much work for each cell, for each cell and level of cuts, and for each group.
const CELL_WORK: Work = 200;
const LEVEL_WORK: Work = 30;
const GROUP_WORK: Work = 20_000;

pub fn accepts(problem: &Problem) -> bool {
    !problem.has_pins()
}

/// The solution has its groups in the order of [`Targets`], and its walls marked.
pub async fn cut(problem: &Problem, seed: u64, meter: &Meter) -> Option<Solution> {
    let (targets, random) = (Targets::new(problem, meter).await, &mut Random::new(seed));
    let build = async {
        with_finest_level!(problem, cells => {
            let labels = Construction::Blocks.labels(cells, &targets, random, meter).await?;
            let mut state = AnnealState::new(cells, &targets, labels, meter).await;
            state.restore_balance(random, meter).await.then_some(state.labels)
        })
    };
    let cell_work = CELL_WORK + LEVEL_WORK * Work::from(problem.k.ilog2());
    let work = cell_work * problem.total.size + GROUP_WORK * problem.k as Work + 5 * MILLISECOND;
    let group_of = meter.within(work, build).await??;
    Some(Solution { group_of, class_of: targets.class_of })
}
