//! Frontier-based search, or the transfer-matrix method: counts cell by cell, keeping only what the rest of
//! the grid can see of the cells done so far (Kawahara, Horiyama, Hotta and Minato, "Generating all patterns
//! of graph partitions within a disparity bound", 2017).
//!
//! A *state* is a signature (`signature.rs`) and a key of amounts (`packing.rs`). Each partition is
//! exactly one path through the states, so the ways to the last state are the count.

mod automaton;
mod layer;
mod merge;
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
use crate::partition::graph::{Lattice, Node};
use crate::partition::model::Problem;
use crate::partition::runtime::{Budget, Meter, OutOfMemory, Settings, Work};
use layer::Failure;
use packing::{PackedKey, Packing, Widths};
use plan::SweepPlan;
use sampler::LayerSampler;
use signature::{Frontier, MOST_PLACES};

/// A lattice with short rows, whose amounts fit one key.
pub fn accepts(problem: &Problem) -> bool {
    frontier(problem).is_some_and(|frontier| {
        frontier.len() <= MOST_PLACES && Widths::of(problem, frontier.len()).total() <= u128::BITS as usize
    })
}

fn frontier(problem: &Problem) -> Option<Frontier> {
    Some(Frontier { lattice: problem.graph.lattice()?, k: problem.k, is_symmetric: false })
}

pub async fn count(
    problem: &Arc<Problem>,
    wants_sampler: bool,
    settings: Settings,
    meter: &Meter,
) -> Result<Counted, OutOfMemory> {
    let mut frontier = frontier(problem).expect("the method accepts the problem");
    frontier.is_symmetric = is_symmetric(problem, frontier.lattice, meter).await;
    let (widths, budget) = (Widths::of(problem, frontier.len()), &Budget::new(settings.memory));
    meter.set_fraction(0.0);
    if widths.total() <= u64::BITS as usize {
        let plan =
            SweepPlan::new(problem, frontier, Packing::<u64>::new(problem, widths), budget, meter).await?;
        in_narrowest_weight(plan, wants_sampler, settings, meter).await
    } else {
        let plan =
            SweepPlan::new(problem, frontier, Packing::<u128>::new(problem, widths), budget, meter).await?;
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

/// Whether every row reads the same from both ends.
async fn is_symmetric(problem: &Problem, lattice: Lattice, meter: &Meter) -> bool {
    let content = |node: Node| (problem.graph.is_cell(node), problem.values[node]);
    for row in (0..lattice.height).map(|y| (0..lattice.width).map(move |x| lattice.node(y, x))) {
        meter.spend(4 * row.len() as Work).await;
        if !row.clone().map(content).eq(row.rev().map(content)) {
            return false;
        }
    }
    !problem.has_pins()
}
