//! Counting all partitions, and drawing from them uniformly, without listing them.

pub mod frontier;
mod path_count;
pub mod regions;

use std::sync::Arc;

use crate::partition::model::Problem;
use crate::partition::rules::Measure;
use crate::runtime::{Meter, Settings, Stop};
pub use path_count::{Counted, Purpose, UniformSampler};

/// Regions take over from a frontier that ran out of memory only for groups of up to this many cells. With larger groups they
/// would run out of memory too, and take far longer to do so.
const TINY_GROUPS: u64 = 4;

/// From this many places in a frontier that is no row of a lattice, regions count pairs sooner than the frontier does.
const WIDE_FRONTIER: usize = 13;

/// Counts by the method that suits the problem, and by the other if the first runs out of memory.
#[inline]
pub fn count(
    problem: &Arc<Problem>,
    purpose: Purpose,
    settings: Settings,
    meter: &Meter,
) -> Result<Counted, Stop> {
    let by_regions = || regions::count(problem, purpose, settings, meter);
    let Some(order) = frontier::order(problem, meter)? else { return by_regions() };
    // Pairs leave few regions, while a wide frontier without planarity has very many signatures.
    let suits_pairs = problem.hull.size.max <= 2 && order.lattice.is_none() && order.places >= WIDE_FRONTIER;
    // Sums multiply the frontier's states, but leave few groups to place.
    let regions_lead = suits_pairs || problem.binds(Measure::Sum) && regions::is_promising(problem);
    if regions_lead {
        match by_regions() {
            Err(Stop::MemoryLimit) => meter.control().start_over(),
            counted => return counted,
        }
    }
    match frontier::count(problem, order, purpose, settings, meter) {
        Err(Stop::MemoryLimit) if !regions_lead && problem.hull.size.max <= TINY_GROUPS => {
            meter.control().start_over();
            by_regions()
        }
        counted => counted,
    }
}
