//! Proofs that there is no partition, or none with a lower value, which need no complete search.
//!
//! Those of [`prepare`] take linear time and always run. The others are engines of the portfolio.

mod arithmetic;
pub mod bin_packing;
pub mod border;
pub mod bottleneck;
mod consistency;
mod islands;
pub mod misfit;
pub mod moves;
mod sets;
pub mod sum_bound;
pub mod transport;

use std::sync::Arc;

use crate::partition::graph::CellGraph;
use crate::partition::model::{Problem, merged, own_groups};
use crate::partition::result::{Cause, Ended};
use crate::partition::rules::CheckedRules;
use crate::runtime::Meter;

/// The problem for the engines, or why they need not start.
pub fn prepare(rules: &CheckedRules, memory: usize, meter: &Meter) -> Result<Problem, Ended> {
    arithmetic::totals(rules)?;
    let problem =
        prepare_on(CellGraph::new(&rules.grid, &rules.neighbourhood, meter)?, rules, memory, meter)?;
    let Some((graph, rules)) = merged(&problem, rules, meter)? else { return Ok(problem) };
    let on_merged = || {
        arithmetic::totals(&rules)?;
        prepare_on(graph, &rules, memory, meter)
    };
    on_merged().map_err(|ended| ended.map_cause(Cause::on_merged_cells))
}

/// The same on a given graph, for rules whose totals have been checked.
pub fn prepare_on(
    graph: CellGraph,
    rules: &CheckedRules,
    memory: usize,
    meter: &Meter,
) -> Result<Problem, Ended> {
    let graph = Arc::new(graph);
    let tightest = rules.tightest().measure;
    let mut kept = None;
    for quantity in rules.valued() {
        let problem = Problem::new(rules, quantity, &graph, meter)?;
        let measure = quantity.measure;
        // The checks quote the user's own numbers, so they come before the values are simplified.
        check(&problem, meter).map_err(|ended| ended.map_cause(|cause| cause.about(measure)))?;
        if measure == tightest {
            kept = Some(problem);
        }
    }
    let mut problem = kept.expect("the tightest quantity is one of those with values");
    problem.add_side_rules(rules, meter)?;
    if !problem.sets.members.is_empty() && !graph.is_merged() {
        sets::check(&problem, rules, meter)?;
    }
    problem.simplify(meter)?;
    own_groups::list(&mut problem, rules, memory, meter)?;
    consistency::narrow(&mut problem, memory, meter)?;
    Ok(problem)
}

fn check(problem: &Problem, meter: &Meter) -> Result<(), Ended> {
    arithmetic::extremes(problem, meter)?;
    arithmetic::conflicts(problem, meter)?;
    arithmetic::remainders(problem, meter)?;
    islands::check(problem, meter)
}
