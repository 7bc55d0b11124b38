//! Frontier-based search, or the transfer-matrix method: counts cell by cell, keeping only what the rest of
//! the grid can see of the cells done so far (Kawahara, Horiyama, Hotta and Minato, "Generating all patterns
//! of graph partitions within a disparity bound", 2017).
//!
//! A *state* is a signature (`signature.rs`) and a key of amounts (`packing.rs`). Each partition is
//! exactly one path through the states, so the ways to the last state are the count.

mod automaton;
mod layer;
mod merge;
mod order;
mod packing;
mod plan;
mod planarity;
mod sampler;
mod signature;
mod sweep;
mod transfer;
mod worker;

use std::sync::Arc;

use num_bigint::BigUint;

use super::path_count::PathCount;
use super::sampler::Counted;
use crate::partition::model::Problem;
use crate::runtime::{Budget, Meter, Settings, Stop};
use layer::Failure;
use order::SweepOrder;
use packing::{PackedKey, Packing, Widths};
use plan::SweepPlan;
use sampler::LayerSampler;

/// The order to count in, if this method accepts the problem: it has no side rules, its frontier is short, and its
/// amounts fit a key.
pub fn order(problem: &Problem, meter: &Meter) -> Result<Option<SweepOrder>, Stop> {
    if problem.has_side_rules() {
        return Ok(None);
    }
    Ok(SweepOrder::of(problem, meter)?
        .filter(|order| Widths::of(problem, order.places).total() <= u128::BITS as usize))
}

/// Keys and counts begin in 64 bits. Once either needs more, both get 128, since a state then takes 32 bytes anyway.
///
/// The sweeps are a tenth of the crate's code. This and its callers are `inline`, so that only programs that count build them.
#[inline]
pub fn count(
    problem: &Arc<Problem>,
    order: SweepOrder,
    wants_sampler: bool,
    settings: Settings,
    meter: &Meter,
) -> Result<Counted, Stop> {
    let widths = Widths::of(problem, order.places);
    let budget = &Budget::new(settings.memory);
    meter.control().set_fraction(0.0);
    let wide = Packing::<u128>::new(problem, widths);
    let plan = if widths.total() <= u64::BITS as usize {
        let plan = SweepPlan::new(problem, order, Packing::<u64>::new(problem, widths), budget, meter)?;
        match sweep_in::<u64, u64>(plan, wants_sampler, settings, meter)? {
            Swept::Counted(counted) => return Ok(counted),
            Swept::Overflowed(plan) => plan.widened(wide, meter)?,
        }
    } else {
        SweepPlan::new(problem, order, wide, budget, meter)?
    };
    let plan = match sweep_in::<u128, u128>(plan, wants_sampler, settings, meter)? {
        Swept::Counted(counted) => return Ok(counted),
        Swept::Overflowed(plan) => *plan,
    };
    match sweep_in::<u128, BigUint>(plan, wants_sampler, settings, meter)? {
        Swept::Counted(counted) => Ok(counted),
        Swept::Overflowed(_) => unreachable!("a big integer holds any count"),
    }
}

enum Swept<K> {
    Counted(Counted),
    /// The plan comes back, for a sweep with wider counts.
    Overflowed(Box<SweepPlan<K>>),
}

fn sweep_in<K: PackedKey, W: PathCount>(
    plan: SweepPlan<K>,
    wants_sampler: bool,
    settings: Settings,
    meter: &Meter,
) -> Result<Swept<K>, Stop> {
    if plan.spans[0].is_empty() {
        return Ok(Swept::Counted(Counted::default()));
    }
    meter.control().start_over();
    let layers = match sweep::layers::<K, W>(&plan, wants_sampler, settings, meter) {
        Ok(layers) => layers,
        Err(Failure::Overflow) => return Ok(Swept::Overflowed(Box::new(plan))),
        Err(Failure::Stopped(stop)) => return Err(stop),
    };
    // The last layer has one state at most: the one in which every group is closed.
    let last = layers.last().filter(|layer| layer.page_count() > 0);
    let Some(total) = last.map(|layer| layer.page(0)[0].1.clone()) else {
        return Ok(Swept::Counted(Counted::default()));
    };
    let count = total.clone().into();
    let sampler = wants_sampler.then(|| Arc::new(LayerSampler { plan, layers, total }) as _);
    Ok(Swept::Counted(Counted { count, sampler }))
}
