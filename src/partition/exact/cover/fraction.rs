//! A fractional cover: weights on the candidates that add up to 1 at every cell.
//!
//! Iterative scaling looks for the one of most entropy, in which a candidate's weight is the product
//! of a factor for each of its cells. If there is one, the factors show the search which cells are
//! hard to cover. If there is none they drift apart, and the drift is a proof, checked in integers.

use std::array::from_fn;

use super::table::Table;
use crate::partition::model::Problem;
use crate::partition::runtime::{Meter, Work};

/// Going past each correction speeds convergence, up to a factor of 2.
const OVERSHOOT: f32 = 1.6;
/// The mean error in a cell's logarithm at which the cover counts as found.
const TOLERANCE: f32 = 0.002;
/// The passes between two checks for a proof.
const PASSES: usize = 8;
/// Rounds of averaging that turn a cell's factor into the tension of its neighbourhood.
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

pub struct Fraction<'a> {
    problem: &'a Problem,
    table: &'a Table,
    /// By word, four candidates to a vector.
    weights: Vec<[[f32; 4]; 16]>,
    /// By site: the logarithm of its factor.
    pub logs: Vec<f32>,
    pub has_converged: bool,
}

impl<'a> Fraction<'a> {
    pub async fn new(problem: &'a Problem, table: &'a Table, meter: &Meter) -> Self {
        let even = problem.k as f32 / table.candidates.len().max(1) as f32;
        let weights = meter.filled([[even; 4]; 16], table.candidates.len().div_ceil(64)).await;
        Self { problem, table, weights, logs: vec![0.0; table.counts.len()], has_converged: false }
    }

    /// About the work of [`improve`](Self::improve).
    pub fn round_cost(table: &Table) -> Work {
        (table.candidates.sites.len() * (PASSES + 4)) as Work
    }

    /// Scales on for a while, and returns whether it is now proved that there is no cover.
    pub async fn improve(&mut self, meter: &Meter) -> bool {
        let before = self.logs.clone();
        for _ in 0..PASSES {
            let mut error = 0.0;
            for site in self.problem.sites() {
                error += self.scale(site);
                meter.spend(60 + 30 * self.table.column(site).len() as Work).await;
            }
            if error < TOLERANCE * self.problem.total.size as f32 {
                self.has_converged = true;
                return false;
            }
        }
        self.is_refuted_by(|site| self.logs[site] - before[site], meter).await
            || self.is_refuted_by(|site| self.logs[site], meter).await
    }

    /// Brings the weights through one cell to 1, and returns how far off they were.
    fn scale(&mut self, site: usize) -> f32 {
        let column = self.table.column(site);
        let mut totals = [1e-30; 4];
        for batch in column {
            for (nibble, weights) in self.weights[batch.word as usize].iter().enumerate() {
                let mask = MASKS[(batch.bits >> (4 * nibble) & 15) as usize];
                totals = from_fn(|lane| totals[lane] + weights[lane] * mask[lane]);
            }
        }
        let error = totals.iter().sum::<f32>().ln().clamp(-20.0, 20.0);
        let change = -error * if error.abs() < 1.0 { OVERSHOOT } else { 1.0 };
        self.logs[site] += change;
        let factor = change.exp();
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

    /// Gives each cell a price. In a cover, each cell bears an equal part of its group's price. So if
    /// the dearest groups through each cell can't bear the total, there is no cover.
    async fn is_refuted_by(&self, price: impl Fn(usize) -> f32, meter: &Meter) -> bool {
        let candidates = &self.table.candidates;
        let mut prices = meter.filled(0, self.logs.len()).await;
        for site in self.problem.sites() {
            prices[site] = (price(site).clamp(-1e4, 1e4) * 65536.0) as i64;
            meter.spend(3).await;
        }
        let mut dearest = meter.filled(i64::MIN, prices.len()).await;
        for group in candidates.sites.chunks_exact(candidates.size) {
            let price: i64 = group.iter().map(|&site| prices[site as usize]).sum();
            for &site in group {
                dearest[site as usize] = dearest[site as usize].max(price);
            }
            meter.spend(2 * group.len() as Work).await;
        }
        let unborne =
            |site: usize| i128::from(prices[site]) * candidates.size as i128 - i128::from(dearest[site]);
        self.problem.sites().map(unborne).sum::<i128>() > 0
    }

    /// By site: how far the factors around it are from even. The search starts where this is high.
    pub async fn tensions(&self, meter: &Meter) -> Vec<f32> {
        let mut tensions: Vec<f32> = self.logs.iter().map(|log| log.abs()).collect();
        for _ in 0..SMOOTHING {
            let before = tensions.clone();
            for site in self.problem.sites() {
                let near = self.problem.neighbours(site);
                let (sum, count) =
                    near.fold((before[site], 1.0), |(sum, count), other| (sum + before[other], count + 1.0));
                tensions[site] = sum / count;
                meter.spend(10).await;
            }
        }
        tensions
    }
}
