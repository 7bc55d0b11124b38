//! Proofs that there is no partition, which need no search and take linear time.

mod arithmetic;
pub mod bottleneck;
mod islands;

use crate::partition::model::Problem;
use crate::partition::result::Cause;
use crate::partition::rules::Rules;
use crate::partition::runtime::Meter;

/// The problem for the engines, or why they need not start.
pub async fn prepare(rules: &Rules, meter: &Meter) -> Result<Problem, Cause> {
    arithmetic::totals(rules)?;
    let mut problem = Problem::new(rules, meter).await;
    // These quote the user's own numbers, so they come before the values are simplified.
    arithmetic::extremes(&problem, meter).await?;
    arithmetic::conflicts(&problem, meter).await?;
    arithmetic::remainders(&problem)?;
    islands::check(&problem, meter).await?;
    problem.simplify(meter).await;
    if problem.is_consistent() { Ok(problem) } else { Err(Cause::Exhausted) }
}
