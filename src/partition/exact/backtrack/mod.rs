//! Backtracking on bitmasks: the complete search that accepts every problem. It grows each group by
//! Redelmeier's method ("Counting polyominoes: yet another attack", 1981).

mod free;
mod from_list;
mod search;
mod side_rules;

use std::sync::Arc;

use super::{GroupSearch, Move};
use crate::partition::graph::Node;
use crate::partition::model::{Problem, Solution};
use crate::partition::result::{Ended, Proof};
use crate::partition::rules::Measure;
use crate::runtime::{Budget, Meter, Stop, Work};
use free::FreeCells;
use from_list::ListSearch;
use search::Backtracker;

/// Whether to begin each group at the heaviest free cell. Such a group has the fewest ways to reach its sum, so the search
/// fails early (as in Validi and Buchanan, "Political districting to minimize cut edges", 2022).
pub fn suits_heavy_roots(problem: &Problem) -> bool {
    problem.total.size <= u64::from(u128::BITS)
        && !problem.binds(Measure::Size)
        && 3 * u64::from(problem.heaviest) > problem.hull.sum.max
}

/// Finds a partition, or proves that there is none. The budget is for its nogoods.
pub async fn decide(problem: &Arc<Problem>, budget: &Budget, meter: &Meter) -> Result<Solution, Ended> {
    let free = if suits_heavy_roots(problem) {
        FreeCells::in_order(&problem.graph, heaviest_first(problem), budget)
    } else {
        FreeCells::new(problem, budget)
    };
    let mut search = if problem.candidates.is_some() {
        search(problem, meter)?
    } else {
        Backtracker::new(problem, free, meter)?
    };
    let mut depth = 0;
    loop {
        match search.next_move(meter) {
            Move::Enter => depth += 1,
            Move::Leave if depth == 0 => return Err(Proof::Exhausted.into()),
            Move::Leave => depth -= 1,
            Move::Pause => meter.pause().await?,
            Move::Complete => break,
        }
    }
    let mut solution = Solution::blank(problem, meter)?;
    let mut words = Vec::new();
    for depth in 0..problem.k {
        words.clear();
        search.write_group(depth, &mut words);
        solution.add_written_group(&words);
        meter.spend(20 + 2 * words.len() as Work)?;
    }
    Ok(solution)
}

/// The search without nogoods, which reaches every partition.
pub fn search(problem: &Arc<Problem>, meter: &Meter) -> Result<Box<dyn GroupSearch>, Stop> {
    if let Some(candidates) = &problem.candidates {
        return Ok(Box::new(ListSearch::new(problem, candidates, meter)?));
    }
    Ok(Backtracker::new(problem, FreeCells::new(problem, &Budget::new(0)), meter)?)
}

fn heaviest_first(problem: &Problem) -> Vec<Node> {
    let mut order: Vec<Node> = Vec::new();
    for node in problem.graph.cells() {
        order.insert(order.partition_point(|&other| problem.values()[other] >= problem.values()[node]), node);
    }
    order
}
