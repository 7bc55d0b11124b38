//! One grouping, and the moves that lead from it to another.

use std::ops::Range;

use num_bigint::BigUint;

/// A grouping of the items `0..n`, laid out in `n` slots. Items ascend within a group.
///
/// ```text
/// grouping   1 4 | 0 | 2 3
/// order    [ 1 4   0   2 3 ]
/// bounds   [ 0     2   3     5 ]
/// ```
///
/// While a deal is being changed, the slots from some point on are the *pool*: the items not yet dealt, in
/// ascending order.
#[derive(Clone)]
pub(super) struct Deal {
    pub order: Vec<usize>,
    pub bounds: Vec<usize>,
    /// Room for a step to work in, so that it need not allocate.
    pub scratch: Vec<usize>,
}

/// The last two groups that have items. Most steps only move items between them, which needs no pool.
#[derive(Clone, Copy, Default)]
pub(super) struct LastTwo {
    /// The first slot of the earlier group that may change.
    pub start: usize,
    /// The first slot of the last group.
    pub split: usize,
    /// The last group takes no item below this one.
    pub floor: usize,
}

impl LastTwo {
    /// Steps to the next way to share out the two groups' items, if there is one, and makes the same moves in
    /// `mirror`.
    #[inline]
    pub fn step<T>(self, order: &mut [usize], mirror: &mut [T]) -> Option<()> {
        let mirror = &mut mirror[..order.len()];
        let largest = *order.last()?;
        let leaving = self.start + order[self.start..self.split].iter().rposition(|&item| item < largest)?;
        let item = order[leaving];
        if item < self.floor {
            return None;
        }
        let entering = self.split + count_below(&order[self.split..], item);
        let end = order.len();
        let mut swap = |one, other| {
            order.swap(one, other);
            mirror.swap(one, other);
        };
        swap(leaving, entering);
        // What follows `leaving` in its group is all above what follows `entering`. Block swaps sort the two
        // runs as if they were one: they are mostly too short to repay a call to `rotate_left`.
        let mut higher = leaving + 1..self.split;
        let mut lower = entering + 1..end;
        let mut lower_start = lower.start;
        while !higher.is_empty() && !lower.is_empty() {
            swap(higher.start, lower.start);
            higher.start += 1;
            lower.start += 1;
            if higher.is_empty() {
                higher = lower_start..lower.start;
                lower_start = lower.start;
            } else if lower.is_empty() {
                lower.start = lower_start;
            }
        }
        Some(())
    }
}

/// Up to this many items, a scan finds a place sooner than a binary search.
const LONGEST_SCAN: usize = 16;

#[inline]
fn count_below(ascending: &[usize], item: usize) -> usize {
    if ascending.len() <= LONGEST_SCAN {
        ascending.iter().take_while(|&&other| other < item).count()
    } else {
        ascending.partition_point(|&other| other < item)
    }
}

impl Deal {
    /// All items in ascending order, which is how every listing starts.
    pub fn first(bounds: Vec<usize>) -> Self {
        let items = bounds.last().copied().unwrap_or(0);
        Self { order: (0..items).collect(), bounds, scratch: Vec::new() }
    }

    /// The deal with these groups, each of them ascending.
    pub fn of_groups(groups: &[Vec<usize>]) -> Self {
        let mut bounds = vec![0];
        for group in groups {
            bounds.push(bounds[bounds.len() - 1] + group.len());
        }
        Self { order: groups.concat(), bounds, scratch: Vec::new() }
    }

    /// Puts the item of `slot` back in the pool that follows it, and returns the slot where it lands.
    pub fn give_back(&mut self, slot: usize) -> usize {
        let item = self.order[slot];
        let mut at = slot;
        while let Some(&next) = self.order.get(at + 1).filter(|&&next| next < item) {
            self.order[at] = next;
            at += 1;
        }
        self.order[at] = item;
        at
    }

    /// Fills `slots`, at the front of the pool, with the run of items that starts in slot `from`.
    pub fn take(&mut self, slots: Range<usize>, from: usize) {
        self.order[slots.start..from + slots.len()].rotate_right(slots.len());
    }

    /// The slot of the first item above that of slot `dealt`, in the pool that starts at `pool`.
    pub fn first_above(&self, dealt: usize, pool: usize) -> usize {
        pool + count_below(&self.order[pool..], self.order[dealt])
    }
}

/// The way down to the grouping at `index` among the `ways` that the slots filled so far allow.
pub(super) struct Descent {
    pub index: BigUint,
    pub ways: BigUint,
}

impl Descent {
    /// Fills `slot` from the pool, with the item of slot `from` or a later one.
    ///
    /// The item must be the smallest of those in a block of `block` slots. `barred` counts the open slots
    /// that take only items above a given one. A candidate is in each of the slots left to it equally often, so the share
    /// of the ways in which it is in the block is a plain fraction.
    pub fn fill(
        &mut self,
        deal: &mut Deal,
        slot: usize,
        mut from: usize,
        block: usize,
        barred: impl Fn(&Deal, usize) -> usize,
    ) {
        // At index 0 every slot takes its first candidate, and `ways` is not needed again.
        while self.index != BigUint::ZERO {
            let choices = deal.order.len() - from - barred(deal, deal.order[from]);
            let with_candidate = &self.ways * block / choices;
            if self.index < with_candidate {
                self.ways = with_candidate;
                break;
            }
            self.index -= &with_candidate;
            self.ways -= with_candidate;
            from += 1;
        }
        deal.take(slot..slot + 1, from);
    }
}
