//! Counting all partitions.

use std::sync::Arc;

use num_bigint::BigUint;

use crate::partition::model::Problem;
use crate::partition::result::Ended;
use crate::partition::rules::CheckedRules;
use crate::partition::{bounds, count, portfolio};
use crate::runtime::{MILLISECOND, Meter, Settings, Stop, Work};

/// How long the engines of `find` may look for a proof that there is nothing to count. They refute
/// grids that are far too large for a count.
const REFUTING_PER_CELL: Work = MILLISECOND / 20;

/// The problem, unless a quick look shows that it has no partition.
pub fn unrefuted(
    rules: &CheckedRules,
    settings: Settings,
    meter: &Meter,
) -> Result<Option<Arc<Problem>>, Stop> {
    let Ok(problem) = Ended::split(bounds::prepare(rules, settings.memory, meter))?.map(Arc::new) else {
        return Ok(None);
    };
    let search = || Ended::split(portfolio::decide(&problem, Settings { threads: 1, ..settings }, meter));
    let is_refuted = matches!(meter.within(REFUTING_PER_CELL * problem.total.size, search)?, Some(Err(_)));
    Ok((!is_refuted).then_some(problem))
}

#[inline]
pub fn count(rules: &CheckedRules, settings: Settings, meter: &Meter) -> Result<BigUint, Stop> {
    let Some(problem) = unrefuted(rules, settings, meter)? else { return Ok(BigUint::ZERO) };
    Ok(count::count(&problem, count::Purpose::Count, settings, meter)?.count)
}
