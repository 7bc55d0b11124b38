//! The LP bound. Relaxing exact cover gives a *fractional cover*: weights on the candidates that add up
//! to 1 at every cell.
//!
//! Iterative scaling (Darroch and Ratcliff, 1972) looks for the one of most entropy, in which a
//! candidate's weight is the product of a factor for each of its cells. If there is one, the factors show
//! the search which cells are hard to cover. If there is none they drift apart, and the drift is a Farkas
//! certificate, checked in integers.

use std::array::from_fn;

use crate::partition::graph::Node;
use crate::partition::model::{Matrix, Problem};
use crate::runtime::{Meter, Stop, Work};

/// Going past each correction speeds convergence, up to a factor of 2.
const OVERSHOOT: f32 = 1.6;
/// The mean error in a cell's logarithm at which the cover counts as found.
const TOLERANCE: f32 = 0.002;
/// The passes between two checks for a proof.
const PASSES: usize = 8;
/// What scaling a cell takes, besides its candidates.
const SCALE_WORK: usize = 60;
/// Rounds of averaging that turn a cell's factor into the difficulty of its neighbourhood.
const SMOOTHING: usize = 6;

/// Each pattern of four bits, as factors.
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
    /// By word, four candidates to a vector.
    weights: Vec<[[f32; 4]; 16]>,
    /// By node: the logarithm of its factor.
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
        (matrix.candidates.nodes.len() * (PASSES + 4)).max(matrix.counts.len() * PASSES * SCALE_WORK) as Work
    }

    /// Scales on for a while, and returns whether it is now proved that there is no cover.
    pub fn improve(&mut self, meter: &Meter) -> Result<bool, Stop> {
        let before = self.logs.clone();
        for _ in 0..PASSES {
            let mut error = 0.0;
            for node in self.problem.graph.cells() {
                error += self.scale(node);
                meter.spend((SCALE_WORK + 30 * self.matrix.column(node).len()) as Work)?;
            }
            if error < TOLERANCE * self.problem.total.size as f32 {
                self.has_converged = true;
                return Ok(false);
            }
        }
        Ok(self.is_refuted_by(&|node| self.logs[node] - before[node], meter)?
            || self.is_refuted_by(&|node| self.logs[node], meter)?)
    }

    /// Brings the weights through one cell to 1, and returns how far off they were.
    fn scale(&mut self, node: Node) -> f32 {
        let column = self.matrix.column(node);
        let mut totals = [1e-30; 4];
        for batch in column {
            for (nibble, weights) in self.weights[batch.word as usize].iter().enumerate() {
                let mask = MASKS[(batch.bits >> (4 * nibble) & 15) as usize];
                totals = from_fn(|lane| totals[lane] + weights[lane] * mask[lane]);
            }
        }
        let error = libm::log(totals.iter().sum::<f32>().into()).clamp(-20.0, 20.0) as f32;
        let change = -error * if error.abs() < 1.0 { OVERSHOOT } else { 1.0 };
        self.logs[node] += change;
        let factor = libm::exp(change.into()) as f32;
        let factors = MASKS.map(|mask| mask.map(|bit| bit * factor + (1.0 - bit)));
        for batch in column {
            for (nibble, weights) in self.weights[batch.word as usize].iter_mut().enumerate() {
                let factors = factors[(batch.bits >> (4 * nibble) & 15) as usize];
                // The floor keeps clear of subnormal numbers, which are slow.
                *weights = from_fn(|lane| weights[lane] * factors[lane] + 1e-30);
            }
        }
        error.abs()
    }

    /// Checks dual multipliers. In a cover, the multipliers of all cells add up to those of its groups, of
    /// which each cell has an equal share. If even the best group through each cell gives it too small a
    /// share, there is no cover.
    fn is_refuted_by(&self, multiplier: &dyn Fn(Node) -> f32, meter: &Meter) -> Result<bool, Stop> {
        let candidates = &self.matrix.candidates;
        let mut multipliers = meter.filled(0, self.logs.len())?;
        for node in self.problem.graph.cells() {
            multipliers[node] = (multiplier(node).clamp(-1e4, 1e4) * 65536.0) as i64;
            meter.spend(3)?;
        }
        let mut best = meter.filled(i64::MIN, multipliers.len())?;
        for group in (0..candidates.len()).map(|candidate| candidates.get(candidate)) {
            let mut multiplier: i64 = group.iter().map(|&node| multipliers[node]).sum();
            // As if it had the largest size, and rounded up.
            if group.len() < candidates.size {
                multiplier =
                    (i128::from(multiplier) * candidates.size as i128 / group.len() as i128) as i64 + 1;
            }
            for &node in group {
                best[node] = best[node].max(multiplier);
            }
            meter.spend(2 * group.len() as Work)?;
        }
        let shortfall =
            |node: Node| i128::from(multipliers[node]) * candidates.size as i128 - i128::from(best[node]);
        Ok(self.problem.graph.cells().map(shortfall).sum::<i128>() > 0)
    }

    /// By node: how far the factors around it are from even. The search starts where this is high.
    pub fn difficulties(&self, meter: &Meter) -> Result<Vec<f32>, Stop> {
        let mut difficulties: Vec<f32> = self.logs.iter().map(|log| log.abs()).collect();
        for _ in 0..SMOOTHING {
            let before = difficulties.clone();
            for node in self.problem.graph.cells() {
                let near = self.problem.graph.neighbours(node);
                let (sum, count) =
                    near.fold((before[node], 1.0), |(sum, count), other| (sum + before[other], count + 1.0));
                difficulties[node] = sum / count;
                meter.spend(10)?;
            }
        }
        Ok(difficulties)
    }
}
