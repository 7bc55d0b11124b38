//! Seeded random choices that are the same on every platform.

use num_bigint::BigUint;
use rand_core::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

#[derive(Debug, Clone)]
pub struct Random(Pcg64Mcg);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(Pcg64Mcg::seed_from_u64(seed))
    }

    #[inline]
    pub fn bits(&mut self) -> u64 {
        self.0.next_u64()
    }

    /// A number below `bound`, near enough to uniform for a heuristic.
    #[inline]
    pub fn below(&mut self, bound: usize) -> usize {
        ((u128::from(self.bits()) * bound as u128) >> 64) as usize
    }

    /// A number below `bound`, each with exactly the same chance (Lemire, 2019).
    #[inline]
    pub fn exactly_below(&mut self, bound: u64) -> u64 {
        loop {
            let product = u128::from(self.bits()) * u128::from(bound);
            if product as u64 >= bound || product as u64 >= bound.wrapping_neg() % bound {
                return (product >> 64) as u64;
            }
        }
    }

    /// A number of any size below `bound`, which is not 0, each with exactly the same chance.
    pub fn exactly_below_big(&mut self, bound: &BigUint) -> BigUint {
        let digits = bound.bits().div_ceil(32);
        loop {
            let bits = BigUint::new((0..digits).map(|_| self.bits() as u32).collect());
            let drawn = bits >> (32 * digits - bound.bits());
            if drawn < *bound {
                return drawn;
            }
        }
    }

    /// Puts the items in a random order. Every order has exactly the same chance.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.exactly_below(last as u64 + 1) as usize);
        }
    }

    /// A random number that is about exponentially distributed, with mean 1. It is −ln of a uniform number, with the float's
    /// bits standing in for its logarithm.
    #[inline]
    pub fn exponential(&mut self) -> f64 {
        let uniform = ((self.bits() >> 40) as i32 + 1) as f32;
        f64::from(((1 << 24) as f32).to_bits() - uniform.to_bits())
            * (std::f64::consts::LN_2 / f64::from(1 << 23))
    }

    /// A number from 0 up to, but not including, 1, with all 53 bits of precision.
    #[inline]
    pub fn fraction(&mut self) -> f64 {
        (self.bits() >> 11) as f64 / (1_u64 << 53) as f64
    }

    /// A number from 0 up to, but not including, 1.
    #[inline]
    pub fn unit(&mut self) -> f32 {
        (self.bits() >> 40) as f32 / (1 << 24) as f32
    }
}

/// The term at `index`, from 1, of 1, 1, 2, 1, 1, 2, 4, ...: lengths of restarts that are within a logarithm
/// of the best fixed one (Luby, Sinclair and Zuckerman, 1993).
pub fn luby(mut index: u64) -> u64 {
    while !(index + 1).is_power_of_two() {
        index -= (1 << index.ilog2()) - 1;
    }
    index.div_ceil(2)
}
