//! Puts a price on each value, so that the first groups don't use up the values that are easy to fit.
//!
//! Valid groups hold some values more often than the map does:
//!
//! ```text
//! free cells     0 0 0 0 0 0 3 3 6 6 9 9     Groups have 4 cells and a sum of 12, and many such hold a 3.
//!                                            If one takes 0 3 3 6, no other can use a 9.
//! ```
//!
//! So each value gets a weight, chosen so that a random valid group is expected to hold its fair share of every value that is left
//! (iterative proportional fitting). A value that valid groups tend to avoid gets a high weight, and its logarithm is the reward
//! for covering it. A round of fitting takes a step for each value, each size and each sum up to those of a group.

use crate::partition::graph::NodeId;
use crate::partition::model::{Completions, Problem, ValueCount};
use crate::runtime::{Meter, Work, cost};

/// Prices are fitted if the number of values times the sum of a group is at most this. With more, the sums leave few gaps, and
/// fitting would take longer than the search.
const FITTED_UP_TO: u64 = 4000;

/// The rounds of fitting before each group, and the share of the correction that each makes.
const ROUNDS: usize = 2;
const DAMPING: f64 = 0.7;

/// The limit on the logarithm of a weight. Without it, a value that fits no group would outweigh all else.
const MOST_PRICE: f64 = 2.5;

/// The weight in a state's estimate of the logarithm of the chance that its growing group can be completed.
const CHANCE_WEIGHT: f32 = 0.7;

pub struct Prices<'a> {
    problem: &'a Problem,
    /// The map's different values in ascending order, and the logarithm of the weight of each.
    values: Vec<u32>,
    log_weights: Vec<f64>,
    /// For each node, the index of its value in `values`.
    ranks: Vec<usize>,
    /// For each number of cells that a group lacks and each sum that it needs, the penalty for how unlikely that is.
    pub penalties: Vec<Vec<f32>>,
}

impl<'a> Prices<'a> {
    pub fn new(problem: &'a Problem, counts: &[ValueCount], meter: &Meter) -> Self {
        let values: Vec<u32> = counts.iter().map(|count| count.value).collect();
        let ranks =
            problem.values().iter().map(|&value| values.partition_point(|&other| other < value)).collect();
        let mut prices =
            Self { problem, log_weights: vec![0.0; values.len()], values, ranks, penalties: Vec::new() };
        let stock: Vec<f64> = counts.iter().map(|count| count.cells as f64).collect();
        prices.set_penalties(&stock, meter);
        prices
    }

    /// The reward for covering a cell with this one's value.
    pub fn of(&self, node: NodeId) -> f32 {
        self.log_weights[self.ranks[node]] as f32
    }

    pub fn reset(&mut self) {
        self.log_weights.fill(0.0);
    }

    /// Fits the prices to the cells that are left. Each node counts as much as its entry in `free_shares`.
    pub fn update(&mut self, free_shares: &[f32], meter: &Meter) {
        let size = self.problem.hull.size.max as usize;
        let sum = self.problem.hull.sum.max;
        if self.values.len() as u64 * sum > FITTED_UP_TO {
            return;
        }
        let mut stock = vec![0.0; self.values.len()];
        for node in self.problem.graph.cells() {
            stock[self.ranks[node]] += f64::from(free_shares[node]);
        }
        let left: f64 = stock.iter().sum();
        for _ in 0..ROUNDS {
            let shares = self.weighted_shares(&stock);
            let completions = self.completions(&shares, meter);
            for (rank, &value) in self.values.iter().enumerate() {
                // This is the chance that the first cell of a valid group has this value.
                let rest =
                    sum.checked_sub(value.into()).map_or(0.0, |rest| completions.chance(size - 1, rest));
                let held = shares[rank] * rest / completions.chance(size, sum);
                if held > 0.0 {
                    let correction = DAMPING * libm::log(stock[rank] / left / held);
                    self.log_weights[rank] =
                        (self.log_weights[rank] + correction).clamp(-MOST_PRICE, MOST_PRICE);
                }
            }
        }
        self.set_penalties(&stock, meter);
    }

    /// The chance of drawing each value, if it has this `stock` of cells and each cell has the weight of its value.
    fn weighted_shares(&self, stock: &[f64]) -> Vec<f64> {
        let weighted = stock.iter().zip(&self.log_weights).map(|(cells, &price)| cells * libm::exp(price));
        let total: f64 = weighted.clone().sum();
        weighted.map(|weight| weight / total).collect()
    }

    fn completions(&self, shares: &[f64], meter: &Meter) -> Completions {
        let completions = Completions::new(self.problem, &self.values, shares);
        meter.charge(cost::ATTEMPT + (completions.chances.len() * self.values.len() / 3) as Work);
        completions
    }

    fn set_penalties(&mut self, stock: &[f64], meter: &Meter) {
        let Completions { width, chances } = self.completions(&self.weighted_shares(stock), meter);
        let penalty = |&chance: &f64| -CHANCE_WEIGHT * libm::log(chance) as f32;
        self.penalties = chances.chunks(width).map(|row| row.iter().map(penalty).collect()).collect();
        meter.charge(cost::times(chances.len(), 2 * cost::TOUCH));
    }
}
