//! The LP bound of the exact cover search.
//!
//! A *fractional cover* gives each candidate a weight, so that the weights through every cell add up to 1. A partition is one with
//! weights of 0 and 1, so if there is no fractional cover there is no partition. The proof of that is a *multiplier* for each cell
//! (a Farkas certificate). With groups of two:
//!
//! ```text
//! a b c      candidates      multipliers     Each candidate's multipliers add up to 0, and so would those of any cover.
//!   d        ab  bc  bd      +1 -1 +1        But the multipliers of all cells add up to 2.
//!                               +1
//! ```
//!
//! Iterative scaling (Darroch and Ratcliff, 1972) looks for the fractional cover of most entropy, in which a candidate's weight is the
//! product of a *factor* for each of its cells. It takes one cell after another, and changes its factor so that its weights add up
//! to 1. If there is a cover, the factors settle, and show the search which cells are hard to cover. If there is none they drift
//! apart, and their logarithms become such multipliers.
//!
//! Floats only suggest the multipliers, and the proof is checked in integers. A pass takes time linear in the size of the matrix.

use std::array::from_fn;

use crate::partition::graph::NodeId;
use crate::partition::model::{Matrix, Problem};
use crate::runtime::{Meter, Stop, Work, cost};

/// A small correction to the weights of a cell's candidates is made this many times larger than it needs to be. That speeds
/// convergence, and at 2 or more would prevent it.
const OVERSHOOT: f32 = 1.6;

/// The weights of each cell's candidates should add up to 1. They have converged when the logarithm of that total is this close
/// to 0 on average.
const TOLERANCE: f32 = 0.002;

/// The candidates' weights are rescaled at every cell this many times between two checks for a proof that there is no partition.
/// A check takes about as long as four such passes.
const PASSES: usize = 8;

/// The measured work of rescaling the weights of one cell's candidates: a fixed part, and a part for each batch of 64.
const SCALE_WORK: usize = 60;
const BATCH_WORK: usize = 30;

/// A cell's estimated difficulty is averaged with its neighbours' this many times. More rounds spread a hard spot further.
const SMOOTHING: usize = 6;

/// Entry i has the four bits of i as 0.0 and 1.0. Multiplying by it picks some of four weights without a branch.
const MASKS: [[f32; 4]; 16] = {
    let mut masks = [[0.0; 4]; 16];
    let mut entry = 0;
    while entry < 64 {
        masks[entry / 4][entry % 4] = ((entry / 4) >> (entry % 4) & 1) as f32;
        entry += 1;
    }
    masks
};

pub struct LpBound<'a> {
    problem: &'a Problem,
    matrix: &'a Matrix,
    /// The weight of each candidate. The 64 of one word of the matrix are 16 vectors of four, which the compiler handles with SIMD.
    weights: Vec<[[f32; 4]; 16]>,
    /// For each node, the logarithm of the factor by which the weights of its candidates have been scaled so far.
    pub logs: Vec<f32>,
    pub has_converged: bool,
}

impl<'a> LpBound<'a> {
    pub fn new(problem: &'a Problem, matrix: &'a Matrix, meter: &Meter) -> Result<Self, Stop> {
        let even = problem.k as f32 / matrix.candidates.len().max(1) as f32;
        let weights = meter.filled([[even; 4]; 16], matrix.candidates.len().div_ceil(64))?;
        Ok(Self { problem, matrix, weights, logs: vec![0.0; matrix.counts.len()], has_converged: false })
    }

    /// About the work of [`improve`](Self::improve).
    pub fn round_cost(matrix: &Matrix) -> Work {
        (matrix.candidates.nodes().len() * (PASSES + 4)).max(matrix.counts.len() * PASSES * SCALE_WORK)
            as Work
    }

    /// Rescales the candidates' weights at every cell a few times, and returns whether it is now proved that there is no
    /// partition.
    pub fn improve(&mut self, meter: &Meter) -> Result<bool, Stop> {
        let before = self.logs.clone();
        for _ in 0..PASSES {
            let mut error = 0.0;
            for node in self.problem.graph.cells() {
                error += self.scale(node);
                meter.spend((SCALE_WORK + BATCH_WORK * self.matrix.column(node).len()) as Work)?;
            }
            if error < TOLERANCE * self.problem.total.size as f32 {
                self.has_converged = true;
                return Ok(false);
            }
        }
        Ok(self.is_refuted_by(|node| self.logs[node] - before[node], meter)?
            || self.is_refuted_by(|node| self.logs[node], meter)?)
    }

    /// Scales the weights through one cell so that they add up to about 1. Returns how far the logarithm of their old total was from 0.
    fn scale(&mut self, node: NodeId) -> f32 {
        let column = self.matrix.column(node);
        let mut totals = [1e-30; 4];
        for batch in column {
            for (nibble, weights) in self.weights[batch.word as usize].iter().enumerate() {
                let mask = MASKS[(batch.bits >> (4 * nibble) & 15) as usize];
                totals = from_fn(|lane| totals[lane] + weights[lane] * mask[lane]);
            }
        }
        let error = libm::log(totals.iter().sum::<f32>().into()).clamp(-20.0, 20.0) as f32;
        let change = if error.abs() < 1.0 { -error * OVERSHOOT } else { -error };
        self.logs[node] += change;
        let factor = libm::exp(change.into()) as f32;
        let factors = MASKS.map(|mask| mask.map(|bit| bit * factor + (1.0 - bit)));
        for batch in column {
            for (nibble, weights) in self.weights[batch.word as usize].iter_mut().enumerate() {
                let factors = factors[(batch.bits >> (4 * nibble) & 15) as usize];
                // Adding 1e-30 keeps the weights clear of subnormal floats, which are slow.
                *weights = from_fn(|lane| weights[lane] * factors[lane] + 1e-30);
            }
        }
        error.abs()
    }

    /// Whether these multipliers, one number for each cell, prove that there is no partition. In a partition, replacing each
    /// multiplier by the mean of its group keeps the total. So there is none if the total falls even when each cell gets the
    /// highest mean of any candidate through it.
    fn is_refuted_by(&self, multiplier: impl Fn(NodeId) -> f32, meter: &Meter) -> Result<bool, Stop> {
        let candidates = &self.matrix.candidates;
        let mut multipliers = meter.filled(0, self.logs.len())?;
        for node in self.problem.graph.cells() {
            multipliers[node] = (multiplier(node).clamp(-1e4, 1e4) * 65536.0) as i64;
            meter.spend(cost::SCAN)?;
        }
        let mut best = meter.filled(i64::MIN, multipliers.len())?;
        for group in (0..candidates.len()).map(|candidate| candidates.get(candidate)) {
            let mut multiplier: i64 = group.iter().map(|&node| multipliers[node]).sum();
            // To compare mean multipliers without dividing, a small candidate's total is scaled to the largest size and rounded
            // up.
            if group.len() < candidates.size {
                multiplier =
                    (i128::from(multiplier) * candidates.size as i128 / group.len() as i128) as i64 + 1;
            }
            for &node in group {
                best[node] = best[node].max(multiplier);
            }
            meter.spend(cost::times(group.len(), cost::SCAN))?;
        }
        let shortfall =
            |node: NodeId| i128::from(multipliers[node]) * candidates.size as i128 - i128::from(best[node]);
        Ok(self.problem.graph.cells().map(shortfall).sum::<i128>() > 0)
    }

    /// For each node, an estimate of how hard it is to cover: how much the weights of the candidates near it had to be scaled.
    /// The search starts where this is high.
    pub fn difficulties(&self, meter: &Meter) -> Result<Vec<f32>, Stop> {
        let mut difficulties: Vec<f32> = self.logs.iter().map(|log| log.abs()).collect();
        for _ in 0..SMOOTHING {
            let before = difficulties.clone();
            for node in self.problem.graph.cells() {
                let near = self.problem.graph.neighbours(node);
                let (sum, count) =
                    near.fold((before[node], 1.0), |(sum, count), other| (sum + before[other], count + 1.0));
                difficulties[node] = sum / count;
                meter.spend(2 * cost::TOUCH)?;
            }
        }
        Ok(difficulties)
    }
}

/// In a whole search, small grids are decided before the bound gets a turn, so these tests run it alone.
#[cfg(test)]
mod tests {
    use super::*;
    use crate::partition::exact::candidates::{self, listing_cost};
    use crate::partition::tests::{Trial, planted_trials, trials};

    fn is_refuted(trial: &Trial) -> bool {
        let problem = &*trial.problem;
        let meter = &Meter::default();
        if problem.own.is_some() || listing_cost(problem).is_none_or(|cost| cost >= 3_000_000) {
            return false;
        }
        let Ok(Some(candidates)) = meter.finish(candidates::list(problem, usize::MAX, meter)) else {
            return false;
        };
        let matrix = Matrix::new(problem.graph.len(), candidates.into(), meter).unwrap();
        let mut lp = LpBound::new(problem, &matrix, meter).unwrap();
        (0..4).any(|_| lp.improve(meter).unwrap())
    }

    #[test]
    fn the_lp_bound_refutes_only_what_the_oracle_does() {
        let refuted: Vec<&Trial> = trials().filter(|trial| is_refuted(trial)).collect();
        assert!(refuted.len() > 10, "{}", refuted.len());
        for trial in refuted {
            assert!(trial.expected.is_empty(), "{:?}", trial.case);
        }
    }

    #[test]
    fn the_lp_bound_never_refutes_a_planted_grid() {
        for trial in planted_trials() {
            assert!(!is_refuted(&trial), "{:?}", trial.case);
        }
    }
}
