//! Memoized search over regions: cut off the group of one free cell in every way, and remember what came
//! of the cells that are left (as in Nishino and others, "Dancing with decision diagrams", 2017). It
//! accepts every problem.

mod brancher;
mod catalogue;
mod catalogue_search;
mod dag;
mod key_table;
mod memo;
mod sampler;
mod tally;

use std::sync::Arc;

use num_bigint::BigUint;

use super::sampler::UniformSampler;
use crate::partition::model::Problem;
use crate::partition::runtime::{Budget, MILLISECOND, Meter, OutOfMemory, Settings, Work};
pub use brancher::Brancher;
pub use catalogue::Order;
pub use dag::{GroupStore, RegionDag};
pub use key_table::{Entry, KeyTable};
pub use memo::{EMPTY, MemoEvent, MemoSearch, RegionId};
pub use sampler::DagSampler;
pub use tally::tally;

/// The most that a count spends on listing the valid groups.
const LONGEST_SET_UP: Work = 60_000 * MILLISECOND;

/// Whether the valid groups are likely few enough to list.
pub fn is_promising(problem: &Problem) -> bool {
    brancher::has_few_groups(problem, LONGEST_SET_UP)
}

pub async fn count(
    problem: &Arc<Problem>,
    settings: Settings,
    meter: &Meter,
) -> Result<BigUint, OutOfMemory> {
    tally(memo(problem, settings.memory, meter).await, meter).await
}

/// Gives `None` if there is no partition.
pub async fn sampler(
    problem: &Arc<Problem>,
    settings: Settings,
    meter: &Meter,
) -> Result<Option<Arc<dyn UniformSampler>>, OutOfMemory> {
    let paths = DagSampler::new(memo(problem, settings.memory, meter).await, meter).await?;
    Ok(paths.map(|paths| Arc::new(paths) as _))
}

async fn memo(problem: &Arc<Problem>, memory: usize, meter: &Meter) -> MemoSearch {
    let budget = Budget::new(memory);
    let brancher = Brancher::new(problem, Order::Corner, LONGEST_SET_UP, &budget, meter).await;
    MemoSearch::new(brancher, budget.left())
}
