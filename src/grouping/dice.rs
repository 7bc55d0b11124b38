//! Seeded uniform draws.

use num_bigint::BigUint;
use rand_core::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

pub(super) struct Dice(Pcg64Mcg);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(Pcg64Mcg::seed_from_u64(seed))
    }

    /// `limit` is at least 1.
    pub fn below(&mut self, limit: usize) -> usize {
        let mask = (limit as u64).next_power_of_two() - 1;
        loop {
            let number = (self.0.next_u64() & mask) as usize;
            if number < limit {
                return number;
            }
        }
    }

    /// `limit` is at least 1.
    pub fn below_big(&mut self, limit: &BigUint) -> BigUint {
        let words = limit.bits().div_ceil(32);
        loop {
            let digits = (0..words).map(|_| self.0.next_u32()).collect();
            let number = BigUint::new(digits) >> (32 * words - limit.bits());
            if number < *limit {
                return number;
            }
        }
    }

    pub fn shuffle(&mut self, items: &mut [usize]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last + 1));
        }
    }
}
