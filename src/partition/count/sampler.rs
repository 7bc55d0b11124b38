//! What a counting method gives.

use std::sync::Arc;

use num_bigint::BigUint;

use crate::partition::model::Solution;
use crate::runtime::Random;

#[derive(Default)]
pub struct Counted {
    pub count: BigUint,
    /// If one was asked for, and the count is not 0.
    pub sampler: Option<Arc<dyn UniformSampler>>,
}

/// Draws from all partitions of a problem, of which there is at least one. It picks a number below the
/// count, and unranks it (the recursive method of Nijenhuis and Wilf, 1978).
pub trait UniformSampler: Send + Sync {
    /// Overwrites `solution` with a partition, each with exactly the same chance. Its `group_of` has a
    /// place for every node.
    fn draw(&self, random: &mut Random, solution: &mut Solution);
}
