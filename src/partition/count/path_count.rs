//! What both counting methods share: the numbers in their tables, and the result that they give.

use std::sync::Arc;

use num_bigint::BigUint;

use crate::partition::model::Solution;
use crate::runtime::{Footprint, Random};

/// What a count is for. Sampling needs tables that a plain count can drop as it goes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Count,
    Sample,
}

#[derive(Default)]
pub struct Counted {
    pub count: BigUint,
    /// There is a sampler if the purpose was [`Purpose::Sample`] and the count is not 0.
    pub sampler: Option<Arc<dyn ExactSampler>>,
}

/// Draws from all partitions of a problem, of which there is at least one. The sampler of a count gives each exactly the same
/// chance: it picks a number below the count, and finds the partition with that index (the recursive method of Nijenhuis and
/// Wilf, 1978).
pub trait ExactSampler: Send + Sync {
    /// Overwrites `solution` with a partition. The caller has given `solution.group_of` an entry for every node.
    fn draw(&self, random: &mut Random, solution: &mut Solution);
}

/// An exact number of whole or partial partitions. A count is tried in a machine word, and again in a wider type if that
/// overflows.
pub trait PathCount:
    Clone + Default + Ord + From<u64> + Into<BigUint> + Footprint + Send + Sync + 'static
{
    /// Adds `other`, and returns whether that overflowed.
    #[must_use]
    fn add_overflows(&mut self, other: &Self) -> bool;

    /// Subtracts `other` unless it is greater, and returns whether it did. A sampler subtracts the paths of one choice after
    /// another from its index, and takes the first choice for which that fails.
    fn take_off(&mut self, other: &Self) -> bool;

    /// A uniform draw from `0..self`, which is not empty.
    fn draw_below(&self, random: &mut Random) -> Self;

    /// The bytes that the number takes on the heap.
    fn heap_bytes(&self) -> usize {
        0
    }
}

macro_rules! arithmetic_of_a_word {
    () => {
        #[inline]
        fn add_overflows(&mut self, other: &Self) -> bool {
            let (sum, has_overflowed) = self.overflowing_add(*other);
            *self = sum;
            has_overflowed
        }

        #[inline]
        fn take_off(&mut self, other: &Self) -> bool {
            let is_enough = *self >= *other;
            if is_enough {
                *self -= *other;
            }
            is_enough
        }
    };
}

impl PathCount for u64 {
    arithmetic_of_a_word!();

    fn draw_below(&self, random: &mut Random) -> Self {
        random.exactly_below(*self)
    }
}

impl PathCount for u128 {
    arithmetic_of_a_word!();

    fn draw_below(&self, random: &mut Random) -> Self {
        random.exactly_below_big(&(*self).into()).try_into().expect("the draw is below a `u128`")
    }
}

impl PathCount for BigUint {
    fn add_overflows(&mut self, other: &Self) -> bool {
        *self += other;
        false
    }

    fn take_off(&mut self, other: &Self) -> bool {
        let is_enough = *self >= *other;
        if is_enough {
            *self -= other;
        }
        is_enough
    }

    fn draw_below(&self, random: &mut Random) -> Self {
        random.exactly_below_big(self)
    }

    fn heap_bytes(&self) -> usize {
        // The estimate is twice the bytes of the digits, since their vector may double, plus the allocator's own record.
        self.bits() as usize / 4 + 32
    }
}
