//! Proofs that there is no partition, which need no search and take linear time.

mod arithmetic;
mod islands;

use super::control::Meter;
use super::problem::Problem;
use super::reason::Cause;
use super::rules::Rules;
pub(super) use arithmetic::totals;
pub(super) use islands::Misfit;

/// The problem for the engines, or why they need not start.
pub(super) async fn prepare(rules: &Rules, meter: &Meter) -> Result<Problem, Cause> {
    totals(rules)?;
    let mut problem = Problem::new(rules, meter).await;
    // These quote the user's own numbers, so they come before the values are simplified.
    arithmetic::extremes(&problem, meter).await?;
    arithmetic::conflicts(&problem, meter).await?;
    arithmetic::remainders(&problem)?;
    islands::check(&problem, meter).await?;
    problem.simplify(meter).await;
    if problem.is_consistent() { Ok(problem) } else { Err(Cause::Exhausted) }
}
