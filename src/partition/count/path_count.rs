//! Exact counts inside the tables. A count is tried in a machine word, and again in a wider type if
//! that overflows.

use num_bigint::BigUint;

use crate::runtime::{Footprint, Random};

pub trait PathCount:
    Clone + Default + Ord + From<u64> + Into<BigUint> + Footprint + Send + Sync + 'static
{
    /// Adds `other`, and returns whether that overflowed.
    #[must_use]
    fn add_overflows(&mut self, other: &Self) -> bool;

    /// Takes off `other` unless it is greater, and returns whether it did. This steps through the
    /// choices of a draw.
    fn take_off(&mut self, other: &Self) -> bool;

    /// A uniform draw from `0..self`, which is not empty.
    fn draw_below(&self, random: &mut Random) -> Self;

    /// The bytes that it holds on the heap.
    fn heap_bytes(&self) -> usize {
        0
    }
}

macro_rules! impl_weight {
    ($word:ty) => {
        impl PathCount for $word {
            #[inline]
            fn add_overflows(&mut self, other: &Self) -> bool {
                let overflowed;
                (*self, overflowed) = self.overflowing_add(*other);
                overflowed
            }

            #[inline]
            fn take_off(&mut self, other: &Self) -> bool {
                self.checked_sub(*other).map(|rest| *self = rest).is_some()
            }

            fn draw_below(&self, random: &mut Random) -> Self {
                loop {
                    let bits = (u128::from(random.bits()) << 64 | u128::from(random.bits())) as Self;
                    if bits >> self.leading_zeros() < *self {
                        return bits >> self.leading_zeros();
                    }
                }
            }
        }
    };
}
impl_weight!(u64);
impl_weight!(u128);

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
        // With room for the digits to double, and for the allocator's own record.
        self.bits() as usize / 4 + 32
    }
}
