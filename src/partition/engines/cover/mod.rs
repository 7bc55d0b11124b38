//! For small groups: list every valid group once, then choose some that cover each cell exactly once.

mod agenda;
mod blame;
mod candidates;
mod live;
mod search;
mod table;

use std::sync::Arc;

use super::{Step, Verdict, shapes};
use crate::Adjacency;
use crate::partition::control::{Meter, Work};
use crate::partition::problem::Problem;
use crate::partition::reason::Cause;
use candidates::Candidates;
pub use search::Cover;
use table::Table;

/// More candidates than this make each step of the search too slow to be of use.
const MOST_CANDIDATES: usize = 6_000_000;
const MOST_CANDIDATES_PER_CELL: usize = 100_000;

/// Bytes for each site, and for each cell of each candidate, with room for vectors to double.
const BYTES_PER_SITE: usize = 64;
const BYTES_PER_ENTRY: usize = 20;

/// Each restart allows this much more dead ends than the last, so that the search stays complete.
const RESTART_GROWTH: f64 = 1.2;

/// About how much work it takes to list the candidates, if this engine applies at all.
///
/// It needs all groups to have one size, and all unpinned groups to be interchangeable: then any
/// exact cover has the right number of groups of each class.
pub fn listing_cost(problem: &Problem) -> Option<Work> {
    let size = problem.hull.size;
    if !size.is_exact() || size.max > shapes::LARGEST as u64 || problem.free_classes() > 1 {
        return None;
    }
    let (cells, size) = (problem.total.size as f64, size.max as f64);
    // Polyominoes, or polykings, for each cell, less those that would stick out of the grid.
    let (factor, growth) =
        if problem.adjacency == Adjacency::Four { (0.317, 4.06_f64) } else { (0.25, 6.65) };
    let fit = |side: usize| (1.0 - 0.37 * (size - 1.0) / side as f64).max(0.15);
    let shapes =
        cells * factor * growth.powf(size) / size * fit(problem.layout.width) * fit(problem.layout.height);
    let shapes = shapes.min(1.8_f64.powf(cells));
    // Sums spread about normally, and values about evenly over their range.
    let spread = f64::from(problem.heaviest - problem.lightest) / 3.0 * size.sqrt();
    let sums = (problem.hull.sum.max - problem.hull.sum.min + 1) as f64;
    let candidates = shapes * (sums / (2.5 * spread)).min(1.0);
    (candidates < most_candidates(problem) as f64)
        .then_some((2.0 * shapes + 100.0 * (candidates + cells)) as Work)
}

fn most_candidates(problem: &Problem) -> usize {
    MOST_CANDIDATES.min(MOST_CANDIDATES_PER_CELL.saturating_mul(problem.k))
}

/// A search over all candidates, or `None` if they don't fit in `memory`.
pub async fn prepare(
    problem: &Arc<Problem>,
    memory: usize,
    seed: u64,
    meter: &Meter,
) -> Result<Option<Cover>, Cause> {
    let Some(memory) = memory.checked_sub(BYTES_PER_SITE * problem.layout.site_count()) else {
        return Ok(None);
    };
    let most = most_candidates(problem).min(memory / (BYTES_PER_ENTRY * problem.hull.size.max as usize));
    let Some(candidates) = Candidates::list(problem, most, meter).await? else { return Ok(None) };
    let table = Table::new(problem, candidates, meter).await;
    Ok(Some(Cover::new(problem, table, seed, meter).await))
}

/// Finds a partition or proves that there is none, unless the candidates don't fit in `memory`.
pub async fn decide(problem: &Arc<Problem>, memory: usize, seed: u64, meter: &Meter) -> Option<Verdict> {
    let mut cover = match prepare(problem, memory, seed, meter).await {
        Ok(cover) => cover?,
        Err(cause) => return Some(Err(cause)),
    };
    let mut patience = (problem.k + 100) as f64;
    loop {
        match cover.advance(meter) {
            Step::Found => return Some(Ok(cover.solution().clone())),
            Step::Exhausted => return Some(Err(Cause::Exhausted)),
            Step::Paused => meter.spend(0).await,
        }
        if cover.dead_ends as f64 > patience {
            patience *= RESTART_GROWTH;
            cover.dead_ends = 0;
            cover.restart();
        }
    }
}
