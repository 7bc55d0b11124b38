//! Exact cover, for small groups: list every valid group once, then choose some that cover each cell
//! exactly once (Algorithm X: Knuth, "Dancing links", 2000), here on bitsets.

mod candidates;
mod conflict_set;
mod dom_wdeg;
mod live;
mod lp_bound;
pub mod partial;
mod search;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use super::Step;
use crate::partition::model::{Matrix, Problem, Solution, subsets};
use crate::partition::result::{Ended, Proof};
use crate::runtime::{Budget, Meter, Work};
use lp_bound::LpBound;
pub use search::CoverSearch;

/// More candidates than this make each step of the search too slow to be of use.
const MOST_CANDIDATES: usize = 6_000_000;
const MOST_CANDIDATES_PER_CELL: usize = 100_000;

/// Bytes for each node, each group, each candidate and each of its cells, with room for vectors to double.
const BYTES_PER_NODE: u64 = 64;
const BYTES_PER_GROUP: u64 = 300;
const BYTES_PER_CANDIDATE: u64 = 16;
const BYTES_PER_ENTRY: u64 = 24;

/// The rounds of scaling after which the fractional cover is left as it is.
const MOST_ROUNDS: usize = 16;

/// Each restart allows this many times more dead ends than the last, so that the search stays complete.
const RESTART_GROWTH: f64 = 1.04;

/// About how much work it takes to list the candidates, if this engine accepts the problem: one that has them
/// already, or has uniform groups of which few enough are valid.
pub fn listing_cost(problem: &Problem) -> Option<Work> {
    if problem.own.is_some() {
        return problem.candidates.as_ref().map(|candidates| candidates.nodes.len() as Work);
    }
    let estimate = subsets::estimate(problem).filter(|_| problem.has_uniform_groups())?;
    (estimate.groups < most_candidates(problem) as f64).then_some(estimate.cost)
}

fn most_candidates(problem: &Problem) -> usize {
    MOST_CANDIDATES.min(MOST_CANDIDATES_PER_CELL.saturating_mul(problem.k))
}

/// About what one search over this many candidates takes, besides the matrix.
pub fn search_bytes(problem: &Problem, candidates: usize) -> u64 {
    BYTES_PER_NODE * problem.graph.len() as u64
        + BYTES_PER_GROUP * problem.k as u64
        + BYTES_PER_CANDIDATE * candidates as u64
}

/// All candidates, or `None` if they and a search over them don't fit the budget.
pub async fn matrix(problem: &Problem, budget: &Budget, meter: &Meter) -> Result<Option<Arc<Matrix>>, Ended> {
    let Some(bytes) = (budget.left() as u64).checked_sub(search_bytes(problem, 0)) else { return Ok(None) };
    let candidates = if let Some(own) = &problem.candidates {
        (own.nodes.len() as u64 <= bytes / BYTES_PER_ENTRY).then(|| Arc::clone(own))
    } else {
        let most = most_candidates(problem).min((bytes / (BYTES_PER_ENTRY * problem.hull.size.max)) as usize);
        candidates::list(problem, most, meter).await?.map(Arc::new)
    };
    Ok(candidates.map(|candidates| Matrix::new(problem, candidates, meter)).transpose()?.map(Arc::new))
}

/// Finds a partition or proves that there is none. The budget is for its nogoods.
pub async fn decide(
    problem: &Arc<Problem>,
    matrix: Arc<Matrix>,
    budget: &Budget,
    seed: u64,
    meter: &Meter,
) -> Result<Solution, Ended> {
    let mut cover = CoverSearch::new(problem, Arc::clone(&matrix), seed, meter)?;
    cover.remember(budget);
    let mut lp = None;
    let mut patience = (problem.k / 2 + 75) as f64;
    let mut rounds = 0;
    // The search goes first and gets twice the work, because most grids need no scaling.
    let mut credit = 0;
    let round_cost = LpBound::round_cost(&matrix);
    loop {
        let before = meter.total();
        let step = cover.advance(meter);
        credit += meter.total() - before;
        match step {
            Step::Found => return Ok(cover.solution().clone()),
            Step::Exhausted => return Err(Proof::Exhausted.into()),
            Step::Paused => meter.pause().await?,
        }
        let is_lp_turn = rounds < MOST_ROUNDS && cover.dead_ends > 0 && credit >= 2 * round_cost;
        if is_lp_turn {
            let lp = match &mut lp {
                Some(lp) => lp,
                None => lp.insert(LpBound::new(problem, &matrix, meter)?),
            };
            if lp.improve(meter)? {
                return Err(Proof::NoFractionalCover.into());
            }
            cover.guide(&lp.logs, &lp.difficulties(meter)?);
            credit = 0;
            rounds = if lp.has_converged { MOST_ROUNDS } else { rounds + 1 };
        }
        if is_lp_turn && rounds == 1 || cover.dead_ends as f64 > patience {
            patience *= RESTART_GROWTH;
            cover.dead_ends = 0;
            cover.restart(meter);
        }
    }
}
