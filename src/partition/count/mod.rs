//! Counting all partitions, and drawing from them uniformly, without listing them.

pub mod frontier;
mod path_count;
pub mod regions;

use std::sync::Arc;

use crate::partition::model::Problem;
use crate::partition::rules::Measure;
use crate::runtime::{Meter, Settings, Stop};
pub use path_count::{Counted, ExactSampler, Purpose};

/// If the frontier count runs out of memory, the count by regions takes over only for groups of up to this many cells. With
/// larger groups it would run out of memory too, and take far longer to do so.
const TINY_GROUPS: u64 = 4;

/// For groups of two cells, the count by regions is quicker than the frontier count once the frontier has this many cells, unless
/// the frontier is a row of a lattice.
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
    // Groups of two leave few different regions, while a wide frontier that is no row of a lattice has very many states.
    let suits_pairs = problem.hull.size.max <= 2 && order.lattice.is_none() && order.places >= WIDE_FRONTIER;
    // A rule on sums multiplies the frontier count's states, but leaves few valid groups for the count by regions to try.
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
