//! A set of slots that finds the nearest member on either side of any slot.

const BITS: usize = u64::BITS as usize;
const LEVELS: usize = 4;

/// A tree of bit sets, for slots below 64⁴. Level 0 has a bit for each slot. Each further level has a bit for each
/// word of the level below, which is set if that word is not 0.
#[derive(Default)]
pub(super) struct Gaps {
    levels: [Vec<u64>; LEVELS],
}

impl Gaps {
    pub fn insert(&mut self, slot: u32) {
        let mut at = slot as usize;
        for words in &mut self.levels {
            while words.len() <= at / BITS {
                words.push(0);
            }
            words[at / BITS] |= 1 << (at % BITS);
            at /= BITS;
        }
    }

    /// `slot` must be a member.
    pub fn remove(&mut self, slot: u32) {
        let mut at = slot as usize;
        for words in &mut self.levels {
            words[at / BITS] &= !(1 << (at % BITS));
            at /= BITS;
            if words[at] != 0 {
                return;
            }
        }
    }

    /// The nearest members below and above `slot`. Both must exist.
    pub fn around(&self, slot: u32) -> [u32; 2] {
        [
            self.nearest(slot, |bit| (1 << bit) - 1, u64::ilog2),
            self.nearest(slot, |bit| !1 << bit, u64::trailing_zeros),
        ]
    }

    /// `beyond` gives the mask of the bits on the wanted side of a bit, and `first` picks the nearest bit of a word.
    fn nearest(&self, slot: u32, beyond: fn(usize) -> u64, first: fn(u64) -> u32) -> u32 {
        let mut level = 0;
        let mut at = slot as usize;
        loop {
            let word = self.levels[level][at / BITS] & beyond(at % BITS);
            at /= BITS;
            if word != 0 {
                at = at * BITS + first(word) as usize;
                break;
            }
            level += 1;
        }
        while level > 0 {
            level -= 1;
            at = at * BITS + first(self.levels[level][at]) as usize;
        }
        at as u32
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::Gaps;

    #[test]
    fn agrees_with_an_ordered_set() {
        for last in [5, 64, 200, 4096, 10_000, (1 << 21) + 2] {
            let mut gaps = Gaps::default();
            let mut expected = BTreeSet::from([0, last]);
            gaps.insert(0);
            gaps.insert(last);
            // The second round removes what the first one added.
            for step in (0..500_u32).chain(0..500) {
                let slot = 1 + step.wrapping_mul(0x9e37_79b1) % (last - 1);
                let below = expected.range(..slot).next_back();
                let above = expected.range(slot + 1..).next();
                assert_eq!(gaps.around(slot), [*below.unwrap(), *above.unwrap()]);
                if expected.remove(&slot) {
                    gaps.remove(slot);
                } else {
                    expected.insert(slot);
                    gaps.insert(slot);
                }
            }
        }
    }
}
