//! A hash that is the same on every platform, for tables in which a key's position decides what is kept or counted.
//!
//! `Hash` won't do for those: it feeds lengths as `usize`, and arrays as bytes in the machine's order.

const MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;

pub trait Fingerprint {
    /// Mixes the value into the running hash `state`, and gives the new state.
    fn stir(&self, state: u64) -> u64;

    /// The hash of the value. Its high bits are the best mixed, so take a table's index from those.
    #[inline]
    fn fingerprint(&self) -> u64 {
        let state = self.stir(0);
        (state ^ state >> 29).wrapping_mul(MULTIPLIER)
    }
}

impl Fingerprint for u64 {
    #[inline]
    fn stir(&self, state: u64) -> u64 {
        (state.rotate_left(26) ^ self).wrapping_mul(MULTIPLIER)
    }
}

impl Fingerprint for u128 {
    #[inline]
    fn stir(&self, state: u64) -> u64 {
        [*self as u64, (self >> 64) as u64].stir(state)
    }
}

impl<const N: usize> Fingerprint for [u64; N] {
    #[inline]
    fn stir(&self, state: u64) -> u64 {
        self.iter().fold(state, |state, word| word.stir(state))
    }
}

impl Fingerprint for [u32] {
    #[inline]
    fn stir(&self, state: u64) -> u64 {
        let (pairs, rest) = self.as_chunks();
        let join = |[low, high]: [u32; 2]| u64::from(high) << 32 | u64::from(low);
        let state = pairs.iter().fold(state, |state, &pair| join(pair).stir(state));
        join([rest.first().copied().unwrap_or(0), self.len() as u32]).stir(state)
    }
}

impl<A: Fingerprint, B: Fingerprint> Fingerprint for (A, B) {
    #[inline]
    fn stir(&self, state: u64) -> u64 {
        self.1.stir(self.0.stir(state))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn masks_that_differ_in_few_bits_spread_over_a_table() {
        let masks = (0..128).flat_map(|one| (0..one).map(move |other| !(1_u128 << one | 1 << other)));
        let places: BTreeSet<u64> = masks.map(|mask| (mask, 3_u64).fingerprint() >> 51).collect();
        // 8,128 random keys would take about 5,150 of the 8,192 places.
        assert!(places.len() > 5000, "{}", places.len());
    }
}
