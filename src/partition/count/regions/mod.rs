//! Memoized search over regions: cut off the group of one free cell in every way, and remember what came
//! of the cells that are left (as in Nishino and others, "Dancing with decision diagrams", 2017). It
//! accepts every problem.

pub mod brancher;
mod catalogue;
mod catalogue_search;
mod dag;
mod key_table;
mod memo;
pub mod sampler;
mod tally;

use std::sync::Arc;

use super::sampler::Counted;
use crate::partition::model::Problem;
use crate::runtime::{Budget, MILLISECOND, Meter, Settings, Stop, Work};
pub use brancher::Brancher;
pub use catalogue::Order;
pub use dag::{GroupStore, RegionDag};
pub use key_table::{Entry, KeyTable};
pub use memo::{EMPTY, MemoEvent, MemoSearch, RegionId};
pub use tally::tally;

/// The most that a count spends on listing the valid groups.
const LONGEST_SET_UP: Work = 60_000 * MILLISECOND;

/// Whether the valid groups are likely few enough to list.
pub fn is_promising(problem: &Problem) -> bool {
    brancher::has_few_groups(problem, LONGEST_SET_UP)
}

pub fn count(
    problem: &Arc<Problem>,
    wants_sampler: bool,
    settings: Settings,
    meter: &Meter,
) -> Result<Counted, Stop> {
    let budget = Budget::new(settings.memory);
    let brancher = brancher::choose(problem, Order::Corner, LONGEST_SET_UP, &budget, meter)?;
    let memo = MemoSearch::new(brancher, budget.left());
    if wants_sampler {
        sampler::build(memo, meter)
    } else {
        Ok(Counted { count: tally(memo, meter)?, sampler: None })
    }
}
