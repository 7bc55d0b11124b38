//! Proofs that there is no partition, or none with a lower value, which need no complete search.
//!
//! Those of [`prepare`] take linear time and always run. The others are engines of the portfolio.

mod arithmetic;
pub mod bin_packing;
pub mod border;
pub mod bottleneck;
mod islands;
pub mod moves;
pub mod sum_bound;

use crate::partition::graph::Graph;
use crate::partition::model::Problem;
use crate::partition::result::Cause;
use crate::partition::rules::CheckedRules;
use crate::partition::runtime::Meter;

/// The problem for the engines, or why they need not start.
pub async fn prepare(rules: &CheckedRules, meter: &Meter) -> Result<Problem, Cause> {
    arithmetic::totals(rules)?;
    prepare_on(Graph::new(&rules.grid, &rules.neighbourhood, meter).await, rules, meter).await
}

/// The same on a given graph, for rules whose totals have been checked.
pub async fn prepare_on(graph: Graph, rules: &CheckedRules, meter: &Meter) -> Result<Problem, Cause> {
    let mut problem = Problem::new(rules, graph, meter).await;
    // These quote the user's own numbers, so they come before the values are simplified.
    arithmetic::extremes(&problem, meter).await?;
    arithmetic::conflicts(&problem, meter).await?;
    arithmetic::remainders(&problem, meter).await?;
    islands::check(&problem, meter).await?;
    problem.simplify(meter).await;
    Ok(problem)
}
