//! For small groups: list every valid group once, then choose some that cover each cell exactly once.

mod agenda;
mod blame;
mod candidates;
mod fraction;
mod live;
mod search;
mod table;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use super::{Step, Verdict};
use crate::partition::model::{Problem, subsets};
use crate::partition::result::Cause;
use crate::partition::runtime::{Meter, Work};
pub use candidates::{Candidates, class_of};
use fraction::Fraction;
pub use search::Cover;
use table::Table;

/// More candidates than this make each step of the search too slow to be of use.
const MOST_CANDIDATES: usize = 6_000_000;
const MOST_CANDIDATES_PER_CELL: usize = 100_000;

/// Bytes for each site, each group, and each cell of each candidate, with room for vectors to double.
const BYTES_PER_SITE: usize = 64;
const BYTES_PER_GROUP: usize = 300;
const BYTES_PER_ENTRY: usize = 24;

/// The rounds of scaling after which the fractional cover is left as it is.
const MOST_ROUNDS: usize = 16;

/// Each restart allows this many times more dead ends than the last, so that the search stays complete.
const RESTART_GROWTH: f64 = 1.04;

/// Whether all groups have one size, and all unpinned groups are interchangeable. Then any exact cover
/// by valid groups has the right number of each class.
pub fn has_uniform_groups(problem: &Problem) -> bool {
    problem.hull.size.is_exact() && problem.free_classes() <= 1
}

/// About how much work it takes to list the candidates, if this engine applies at all.
pub fn listing_cost(problem: &Problem) -> Option<Work> {
    let estimate = subsets::estimate(problem).filter(|_| has_uniform_groups(problem))?;
    (estimate.groups < most_candidates(problem) as f64).then_some(estimate.cost)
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
    let fixed = BYTES_PER_SITE * problem.layout.site_count() + BYTES_PER_GROUP * problem.k;
    let Some(memory) = memory.checked_sub(fixed) else { return Ok(None) };
    let most = most_candidates(problem).min(memory / (BYTES_PER_ENTRY * problem.hull.size.max as usize));
    let Some(candidates) = Candidates::list(problem, most, meter).await? else { return Ok(None) };
    let table = Table::new(problem, candidates, meter).await;
    Ok(Some(Cover::new(problem, table, seed, meter).await))
}

/// Finds a partition or proves that there is none, unless the candidates don't fit in `memory`.
pub async fn decide(problem: &Arc<Problem>, memory: usize, seed: u64, meter: &Meter) -> Option<Verdict> {
    let mut cover = match prepare(problem, memory - memory / 8, seed, meter).await {
        Ok(cover) => cover?,
        Err(cause) => return Some(Err(cause)),
    };
    cover.remember(memory / 8);
    let table = cover.table();
    let mut fraction = None;
    let (mut patience, mut rounds) = ((problem.k / 2 + 75) as f64, 0);
    // The search goes first and gets twice the work, because most grids need no scaling.
    let (mut credit, round_cost) = (0, Fraction::round_cost(&table));
    loop {
        let before = meter.spent();
        let step = cover.advance(meter);
        credit += meter.spent() - before;
        match step {
            Step::Found => return Some(Ok(cover.solution().clone())),
            Step::Exhausted => return Some(Err(Cause::Exhausted)),
            Step::Paused => meter.spend(0).await,
        }
        let may_scale = rounds < MOST_ROUNDS && cover.dead_ends > 0 && credit >= 2 * round_cost;
        if may_scale {
            let fraction = match &mut fraction {
                Some(fraction) => fraction,
                None => fraction.insert(Fraction::new(problem, &table, meter).await),
            };
            if fraction.improve(meter).await {
                return Some(Err(Cause::NoFractionalCover));
            }
            cover.guide(&fraction.logs, &fraction.tensions(meter).await);
            (credit, rounds) = (0, if fraction.has_converged { MOST_ROUNDS } else { rounds + 1 });
        }
        if may_scale && rounds == 1 || cover.dead_ends as f64 > patience {
            patience *= RESTART_GROWTH;
            cover.dead_ends = 0;
            cover.restart(meter);
        }
    }
}

/// Whether the candidates, which are all the groups through the `required` sites, can't cover those.
pub async fn refutes_part(
    problem: &Arc<Problem>,
    candidates: Candidates,
    required: &[usize],
    meter: &Meter,
) -> bool {
    let table = Table::new(problem, candidates, meter).await;
    let mut cover = Cover::new(problem, table, 0, meter).await;
    cover.require_only(required);
    loop {
        match cover.advance(meter) {
            Step::Paused => meter.spend(0).await,
            step => return step == Step::Exhausted,
        }
    }
}
