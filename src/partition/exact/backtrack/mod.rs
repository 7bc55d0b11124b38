//! Backtracking on bitmasks: the complete search that accepts every problem. It grows each group by
//! Redelmeier's method ("Counting polyominoes: yet another attack", 1981).

mod free;
mod search;

use std::sync::Arc;

use super::Move;
use crate::partition::graph::BitLayout;
use crate::partition::model::{Problem, Solution, Verdict};
use crate::partition::result::Cause;
use crate::partition::runtime::{Budget, Meter};
use free::{ArrayMask, WordMask};
use search::Backtracker;

/// Finds a partition, or proves that there is none.
pub async fn decide(problem: &Arc<Problem>, budget: &Budget, meter: &Meter) -> Verdict {
    let mut search = Backtrack::new(problem, budget, meter).await;
    loop {
        match search.next_move(meter) {
            Move::Complete => return Ok(search.into_solution()),
            Move::Leave if search.is_at_top() => return Err(Cause::Exhausted),
            Move::Enter | Move::Leave => {}
            Move::Pause => meter.spend(0).await,
        }
    }
}

/// The search on the narrowest mask that holds the graph, one whole group at a time.
#[derive(Debug, Clone)]
pub struct Backtrack(AnyWidth);

#[derive(Debug, Clone)]
enum AnyWidth {
    U64(Box<Backtracker<WordMask<u64>>>),
    U128(Box<Backtracker<WordMask<u128>>>),
    Array(Box<Backtracker<ArrayMask>>),
}

macro_rules! at_any_width {
    ($width:expr, $search:ident => $call:expr) => {
        match $width {
            AnyWidth::U64($search) => $call,
            AnyWidth::U128($search) => $call,
            AnyWidth::Array($search) => $call,
        }
    };
}

impl Backtrack {
    /// With any budget for nogoods, it takes each region that it leaves for a dead end, so it is right
    /// only up to its first partition.
    pub async fn new(problem: &Arc<Problem>, budget: &Budget, meter: &Meter) -> Self {
        let lattice = problem.graph.lattice();
        Self(if let Some(layout) = BitLayout::of::<u64>(lattice) {
            AnyWidth::U64(Backtracker::new(problem, WordMask::new(layout), budget, meter).await)
        } else if let Some(layout) = BitLayout::of::<u128>(lattice) {
            AnyWidth::U128(Backtracker::new(problem, WordMask::new(layout), budget, meter).await)
        } else {
            AnyWidth::Array(
                Backtracker::new(problem, ArrayMask::new(problem.graph.len()), budget, meter).await,
            )
        })
    }

    pub fn next_move(&mut self, meter: &Meter) -> Move {
        at_any_width!(&mut self.0, search => search.next_move(meter))
    }

    /// Gives up the region that it has just entered.
    pub fn skip(&mut self) {
        at_any_width!(&mut self.0, search => search.skip());
    }

    /// Appends what tells the region that it has just entered from every other.
    pub fn write_region(&self, key: &mut Vec<u32>) {
        at_any_width!(&self.0, search => search.write_region(key));
    }

    /// Appends the class and then the nodes of the group that it cut off at this depth.
    pub fn write_group(&self, depth: usize, words: &mut Vec<u32>) {
        at_any_width!(&self.0, search => search.write_group(depth, words));
    }

    /// A guess at the share of the search that is done.
    pub fn fraction(&self) -> f64 {
        at_any_width!(&self.0, search => search.fraction())
    }

    /// Whether it is in the region of all cells.
    fn is_at_top(&self) -> bool {
        at_any_width!(&self.0, search => search.is_at_top())
    }

    fn into_solution(self) -> Solution {
        at_any_width!(self.0, search => search.solution)
    }
}
