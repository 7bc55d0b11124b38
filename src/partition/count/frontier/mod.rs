//! Counts cell by cell, keeping only what the rest of the grid can see of the cells done so far.
//!
//! A *state* is a shape (`shape.rs`) and a key of amounts (`packing.rs`). Each partition is exactly one path
//! through the states, so the ways to the last state are the count.

mod graph;
mod joins;
mod layer;
mod merge;
mod packing;
mod plan;
mod shape;
mod sweep;
mod transfer;
mod urn;
mod worker;

use std::sync::Arc;

use num_bigint::BigUint;

use super::Urn;
use super::weight::Weight;
use crate::Adjacency;
use crate::partition::model::Problem;
use crate::partition::runtime::{Meter, OutOfMemory, Settings, Work};
use packing::{Key, Packing, Widths};
use plan::Plan;
use shape::{Frontier, MOST_PLACES};
use urn::Paths;

/// The count, and an urn if one was asked for and the count is not 0.
type Census = (BigUint, Option<Arc<dyn Urn>>);

#[derive(Debug, Clone, Copy)]
enum Failure {
    /// A count needs a wider type.
    Overflow,
    OutOfMemory,
}

fn frontier(problem: &Problem) -> Frontier {
    let diagonal = problem.adjacency == Adjacency::Eight;
    Frontier { width: problem.layout.width, diagonal, k: problem.k, is_symmetric: false }
}

pub fn applies(problem: &Problem) -> bool {
    let places = frontier(problem).len();
    places <= MOST_PLACES && Widths::of(problem, places).total() <= u128::BITS as usize
}

pub async fn count(
    problem: &Arc<Problem>,
    settings: Settings,
    meter: &Meter,
) -> Result<BigUint, OutOfMemory> {
    Ok(census(problem, false, settings, meter).await?.0)
}

pub async fn urn(
    problem: &Arc<Problem>,
    settings: Settings,
    meter: &Meter,
) -> Result<Option<Arc<dyn Urn>>, OutOfMemory> {
    Ok(census(problem, true, settings, meter).await?.1)
}

async fn census(
    problem: &Arc<Problem>,
    wants_urn: bool,
    settings: Settings,
    meter: &Meter,
) -> Result<Census, OutOfMemory> {
    let frontier = Frontier { is_symmetric: is_symmetric(problem, meter).await, ..frontier(problem) };
    let (widths, memory) = (Widths::of(problem, frontier.len()), settings.memory);
    meter.set_fraction(0.0);
    if widths.total() <= u64::BITS as usize {
        let plan = Plan::new(problem, frontier, Packing::<u64>::new(problem, widths), memory, meter).await?;
        in_narrowest_weight(plan, wants_urn, settings, meter).await
    } else {
        let plan = Plan::new(problem, frontier, Packing::<u128>::new(problem, widths), memory, meter).await?;
        in_narrowest_weight(plan, wants_urn, settings, meter).await
    }
}

async fn in_narrowest_weight<K: Key>(
    plan: Plan<K>,
    wants_urn: bool,
    settings: Settings,
    meter: &Meter,
) -> Result<Census, OutOfMemory> {
    if plan.spans[0].is_empty() {
        return Ok((BigUint::ZERO, None));
    }
    let plan = &Arc::new(plan);
    let mut census = in_weight::<K, u64>(plan, wants_urn, settings, meter).await;
    if let Err(Failure::Overflow) = census {
        census = in_weight::<K, u128>(plan, wants_urn, settings, meter).await;
    }
    if let Err(Failure::Overflow) = census {
        census = in_weight::<K, BigUint>(plan, wants_urn, settings, meter).await;
    }
    census.map_err(|_| OutOfMemory)
}

async fn in_weight<K: Key, W: Weight>(
    plan: &Arc<Plan<K>>,
    wants_urn: bool,
    settings: Settings,
    meter: &Meter,
) -> Result<Census, Failure> {
    meter.start_over();
    let layers = sweep::layers::<K, W>(plan, wants_urn, settings, meter).await?;
    // The last layer has no other shape or key.
    let last = layers.last().filter(|layer| layer.page_count() > 0);
    let Some(total) = last.map(|layer| layer.page(0)[0].1.clone()) else {
        return Ok((BigUint::ZERO, None));
    };
    let count = total.clone().into();
    Ok((count, wants_urn.then(|| Arc::new(Paths { plan: Arc::clone(plan), layers, total }) as _)))
}

/// Whether every row reads the same from both ends.
async fn is_symmetric(problem: &Problem, meter: &Meter) -> bool {
    let content = |site: usize| (problem.is_cell[site], problem.values[site]);
    for row in (0..problem.layout.height).map(|y| problem.layout.row(y)) {
        meter.spend(4 * row.len() as Work).await;
        if !row.clone().map(content).eq(row.rev().map(content)) {
            return false;
        }
    }
    !problem.has_pins()
}
