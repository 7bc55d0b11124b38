//! Bounds: what can be proved about all partitions without a complete search.
//!
//! | what a bound proves | where | when it runs |
//! |---|---|---|
//! | There is no partition. | the arithmetic below, [`islands`], [`sets`] | always, in [`prepare`], in about linear time |
//! | There is no partition. | [`bin_packing`], [`bottleneck`], [`compositions`], [`misfit`], [`skeletons`], [`straddle`], [`sum_bound`] | as engines of the portfolio |
//! | No partition has a lower border or cost. | [`objective`] | while shortening borders, and while minimizing |
//!
//! A bound that finds nothing says nothing, so each stays sound if it ignores some of the rules.
//!
//! The arithmetic looks at values and windows alone, wherever the cells lie. Take three groups of equal size and sum on this grid:
//!
//! ```text
//! 1 1 1     The totals, 9 cells and 18, divide by 3, so each group has 3 cells and a sum of 6.
//! 1 7 1     But the group of the 7 sums to at least 7 + 1 + 1.
//! 2 2 2
//! ```

pub mod bin_packing;
pub mod bottleneck;
pub mod compositions;
mod islands;
pub mod misfit;
pub mod objective;
mod sets;
pub mod skeletons;
pub mod straddle;
pub mod sum_bound;

use std::sync::Arc;

use num_integer::gcd;

use crate::partition::graph::CellGraph;
use crate::partition::model::{Problem, merged, own_groups};
use crate::partition::result::{Ended, Proof};
use crate::partition::rules::{Capacity, CheckedRules, Measure, Quantity, Window, Windows};
use crate::runtime::{Meter, cost, report};

/// Builds the problem for the engines, or proves that they need not start.
pub fn prepare(rules: &CheckedRules, memory: usize, meter: &Meter) -> Result<Problem, Ended> {
    let began = meter.total();
    let prepared = check_and_merge(rules, memory, meter);
    let work = meter.total() - began;
    match &prepared {
        Ok(_) => report!(debug, "the first bounds found nothing in {work} units of work"),
        Err(Ended::Refuted(proof)) => {
            report!(info, "the first bounds refuted it in {work} units of work: {proof:?}");
        }
        Err(Ended::Stopped(_)) => report!(debug, "the first bounds were stopped after {work} units of work"),
    }
    prepared
}

fn check_and_merge(rules: &CheckedRules, memory: usize, meter: &Meter) -> Result<Problem, Ended> {
    check_totals(rules)?;
    let graph = CellGraph::new(&rules.neighbourhood, meter)?;
    let problem = prepare_on(graph, rules, memory, meter)?;
    let Some((graph, rules)) = merged(&problem, rules, meter)? else { return Ok(problem) };
    check_totals(&rules).map_err(Proof::on_merged_cells)?;
    prepare_on(graph, &rules, memory, meter).map_err(|ended| ended.map_proof(Proof::on_merged_cells))
}

/// Builds the problem on a given graph, and merges no cells. The caller has checked the totals of the rules.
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
        // The proofs quote the user's own numbers, so these checks come before the values are simplified.
        check_quantity(&problem, meter)
            .map_err(|ended| ended.map_proof(|proof| proof.about(quantity.measure)))?;
        if quantity.measure == tightest {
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
    Ok(problem)
}

/// Tries to refute the problem by arithmetic and by its islands, using only the size and the one quantity that it calls the sum.
fn check_quantity(problem: &Problem, meter: &Meter) -> Result<(), Ended> {
    check_extremes(problem, meter)?;
    check_sizes_against_sums(problem, meter)?;
    check_remainders(problem, meter)?;
    islands::check(problem, meter)
}

/// The total of every quantity must be enough, and not too much, for k groups.
fn check_totals(rules: &CheckedRules) -> Result<(), Proof> {
    if rules.cell_count() < rules.k as u64 {
        return Err(Proof::TooFewCells { cells: rules.cell_count() });
    }
    for quantity in &rules.quantities {
        check_total(quantity, rules.k).map_err(|proof| proof.about(quantity.measure))?;
    }
    Ok(())
}

fn check_total(quantity: &Quantity, k: usize) -> Result<(), Proof> {
    let Quantity { measure, total, .. } = *quantity;
    let entries = if quantity.is_shared() { 1 } else { k };
    let mut capacity = Capacity::default();
    for group in 0..entries {
        let mut window = quantity.of(group).window;
        if window.is_empty() && quantity.is_equal {
            return Err(Proof::Indivisible { measure, total });
        } else if window.is_empty() {
            return Err(Proof::EmptyWindow { measure, group });
        } else if measure == Measure::Size {
            window = window.intersection(Window::POSITIVE);
            if window.is_empty() {
                return Err(Proof::EmptyGroup { group });
            }
        }
        capacity = capacity + Capacity::of(window, k / entries);
    }
    capacity.exceeded_by(total).map_or(Ok(()), |held| Err(Proof::TotalMissed { measure, held, total }))
}

/// The heaviest cell must fit a group of otherwise lightest cells, and the lightest cell a group of otherwise heaviest ones.
fn check_extremes(problem: &Problem, meter: &Meter) -> Result<(), Ended> {
    let Windows { size, sum } = problem.hull;
    let lightest = u64::from(problem.lightest);
    let heaviest = u64::from(problem.heaviest);
    let least = heaviest + (size.min - 1) * lightest;
    let most = lightest + (size.max - 1) * heaviest;
    let (value, reach, allowed) = if least > sum.max {
        (heaviest, least, sum.max)
    } else if most < sum.min {
        (lightest, most, sum.min)
    } else {
        return Ok(());
    };
    for node in problem.graph.cells() {
        if problem.amount(node).sum == value {
            return Err(Proof::ExtremeCell { at: problem.graph.place(node), value, reach, allowed }.into());
        }
        meter.spend(cost::SCAN)?;
    }
    Ok(())
}

/// Each group's size must be able to give its own sum. The two can clash if one rule is a list and the other is `equal`.
fn check_sizes_against_sums(problem: &Problem, meter: &Meter) -> Result<(), Ended> {
    for class in &problem.classes {
        let group = class.numbers[0];
        let Windows { size, sum } = class.windows;
        let least = size.min * u64::from(problem.lightest);
        let most = size.max * u64::from(problem.heaviest);
        if least > sum.max {
            return Err(
                Proof::SizeAgainstSum { group, size: size.min, reach: least, allowed: sum.max }.into()
            );
        } else if most < sum.min {
            return Err(Proof::SizeAgainstSum { group, size: size.max, reach: most, allowed: sum.min }.into());
        }
        meter.spend(cost::TOUCH)?;
    }
    Ok(())
}

/// If all values are congruent modulo some number, a group's size fixes its sum modulo that number. Each window must hold such a
/// sum, and such sums must be able to add up to the total.
fn check_remainders(problem: &Problem, meter: &Meter) -> Result<(), Ended> {
    let Problem { lightest, heaviest, value_step: step, .. } = *problem;
    let mut capacity = Capacity::default();
    for class in &problem.classes {
        let Windows { size, sum } = class.windows;
        let modulus = if size.is_exact() && step > 0 { step } else { gcd(step, lightest).max(1) };
        let remainder = lightest % modulus;
        let unit = u64::from(modulus);
        let wanted = size.min * u64::from(remainder) % unit;
        let first = sum.min + (wanted + unit - sum.min % unit) % unit;
        if first > sum.max {
            return Err(Proof::Remainder { modulus, remainder, size, sum }.into());
        }
        let by_remainder = Window::new(first, sum.max - (sum.max - first) % unit);
        let by_size = Window::new(size.min * u64::from(lightest), size.max * u64::from(heaviest));
        capacity = capacity + Capacity::of(by_remainder.intersection(by_size), class.numbers.len());
        meter.spend(2 * cost::VISIT)?;
    }
    let total = problem.total.sum;
    let Some(held) = capacity.exceeded_by(total) else { return Ok(()) };
    Err(Proof::SumsMissTotal { lightest, heaviest, step, held, total }.into())
}
