//! Counting all partitions.

use std::sync::Arc;

use num_bigint::BigUint;

use crate::partition::model::Problem;
use crate::partition::rules::CheckedRules;
use crate::partition::runtime::{Control, MILLISECOND, Meter, Settings, Stop, Work};
use crate::partition::{bounds, count, portfolio};

/// How long the engines of `find` may look for a proof that there is nothing to count. They refute
/// grids that are far too large for a count.
const REFUTING_PER_CELL: Work = MILLISECOND / 20;

/// The problem, unless a quick look shows that it has no partition.
pub async fn unrefuted(rules: &CheckedRules, settings: Settings, meter: &Meter) -> Option<Arc<Problem>> {
    let problem = Arc::new(bounds::prepare(rules, meter).await.ok()?);
    let search = portfolio::decide(&problem, Settings { threads: 1, ..settings }, meter);
    let is_refuted =
        matches!(meter.within(REFUTING_PER_CELL * problem.total.size, search).await, Some(Err(_)));
    (!is_refuted).then_some(problem)
}

pub fn count(rules: &CheckedRules, settings: Settings, control: &mut Control) -> Result<BigUint, Stop> {
    let meter = &Meter::default();
    let Some(problem) = control.run(meter, unrefuted(rules, settings, meter))? else {
        return Ok(BigUint::ZERO);
    };
    Ok(control.run(meter, count::count(&problem, false, settings, meter))??.count)
}
