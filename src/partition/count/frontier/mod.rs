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
use crate::partition::runtime::{Budget, Meter, OutOfMemory, Settings};
use layer::Failure;
use order::SweepOrder;
use packing::{PackedKey, Packing, Widths};
use plan::SweepPlan;
use sampler::LayerSampler;

/// The order to count in, if this method accepts the problem: it has no side rules, its frontier is short, and its
/// amounts fit a key.
pub async fn order(problem: &Problem, meter: &Meter) -> Option<SweepOrder> {
    if problem.has_side_rules() {
        return None;
    }
    SweepOrder::of(problem, meter)
        .await
        .filter(|order| Widths::of(problem, order.places).total() <= u128::BITS as usize)
}

pub async fn count(
    problem: &Arc<Problem>,
    order: SweepOrder,
    wants_sampler: bool,
    settings: Settings,
    meter: &Meter,
) -> Result<Counted, OutOfMemory> {
    let (widths, budget) = (Widths::of(problem, order.places), &Budget::new(settings.memory));
    meter.set_fraction(0.0);
    if widths.total() <= u64::BITS as usize {
        let plan =
            SweepPlan::new(problem, order, Packing::<u64>::new(problem, widths), budget, meter).await?;
        in_narrowest_weight(plan, wants_sampler, settings, meter).await
    } else {
        let plan =
            SweepPlan::new(problem, order, Packing::<u128>::new(problem, widths), budget, meter).await?;
        in_narrowest_weight(plan, wants_sampler, settings, meter).await
    }
}

async fn in_narrowest_weight<K: PackedKey>(
    plan: SweepPlan<K>,
    wants_sampler: bool,
    settings: Settings,
    meter: &Meter,
) -> Result<Counted, OutOfMemory> {
    if plan.spans[0].is_empty() {
        return Ok(Counted::default());
    }
    let plan = &Arc::new(plan);
    let mut count = in_weight::<K, u64>(plan, wants_sampler, settings, meter).await;
    if let Err(Failure::Overflow) = count {
        count = in_weight::<K, u128>(plan, wants_sampler, settings, meter).await;
    }
    if let Err(Failure::Overflow) = count {
        count = in_weight::<K, BigUint>(plan, wants_sampler, settings, meter).await;
    }
    count.map_err(|_| OutOfMemory)
}

async fn in_weight<K: PackedKey, W: PathCount>(
    plan: &Arc<SweepPlan<K>>,
    wants_sampler: bool,
    settings: Settings,
    meter: &Meter,
) -> Result<Counted, Failure> {
    meter.start_over();
    let layers = sweep::layers::<K, W>(plan, wants_sampler, settings, meter).await?;
    // The last layer has no other signature or key.
    let last = layers.last().filter(|layer| layer.page_count() > 0);
    let Some(total) = last.map(|layer| layer.page(0)[0].1.clone()) else {
        return Ok(Counted::default());
    };
    let count = total.clone().into();
    let sampler =
        wants_sampler.then(|| Arc::new(LayerSampler { plan: Arc::clone(plan), layers, total }) as _);
    Ok(Counted { count, sampler })
}
