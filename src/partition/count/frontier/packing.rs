//! The amounts of a state, packed in one word so that they can all be compared at once.
//!
//! From the lowest bit: for each slot its group's size, its sum, and a tag for its pin; then for each
//! class without pins the number of closed groups. A field that can rule nothing out has no bits. Above
//! each other field is a guard bit, 0 in every key, which a subtraction can borrow from:
//!
//! ```text
//! ... g closed | g tag g sum g size | g tag g sum g size
//!                      slot 1               slot 0
//! ```

use crate::partition::graph::Word;
use crate::partition::model::Problem;
use crate::partition::rules::Amount;
use crate::runtime::Footprint;

pub trait PackedKey: Word + Default + From<u64> {
    /// A multiplicative hash, whose high bits are the well mixed ones.
    #[inline]
    fn scrambled(self) -> u64 {
        let bits: u128 = self.into();
        (bits as u64 ^ ((bits >> 64) as u64).wrapping_mul(0xbf58_476d_1ce4_e5b9))
            .wrapping_mul(0x9e37_79b9_7f4a_7c15)
    }
}

impl PackedKey for u64 {}
impl PackedKey for u128 {}

/// The keys whose every field is between those of two keys.
#[derive(Clone, Copy)]
pub struct Span<K> {
    pub least: K,
    pub most: K,
}

impl<K: Footprint> Footprint for Span<K> {
    const BYTES: usize = 2 * K::BYTES;
}

impl<K: PackedKey> Span<K> {
    pub const EMPTY: Self = Self { least: K::ONE, most: K::ZERO };

    pub fn only(key: K) -> Self {
        Self { least: key, most: key }
    }

    /// Every empty span is stored as [`EMPTY`](Self::EMPTY).
    #[inline]
    pub fn is_empty(self) -> bool {
        self.least > self.most
    }
}

/// The bits of each kind of field, guards included.
#[derive(Clone, Copy)]
pub struct Widths {
    size: usize,
    sum: usize,
    tag: usize,
    closed: usize,
    slots: usize,
    unpinned_classes: usize,
}

impl Widths {
    pub fn of(problem: &Problem, places: usize) -> Self {
        let width = |most: u64| most.checked_ilog2().map_or(0, |log| log as usize + 2);
        let (free, pinned) = problem.classes.split_at(problem.unpinned_classes);
        let largest = problem.total.size - (problem.k as u64 - 1);
        let sizes_are_free = problem
            .classes
            .iter()
            .all(|class| class.windows.size.min == 1 && class.windows.size.max >= largest);
        Self {
            size: if sizes_are_free { 0 } else { width(problem.hull.size.max) },
            sum: width(problem.hull.sum.max),
            tag: width(pinned.len() as u64),
            closed: width(free.iter().map(|class| class.numbers.len() as u64).max().unwrap_or(0)),
            slots: places.min(problem.k),
            unpinned_classes: free.len(),
        }
    }

    fn slot(self) -> usize {
        self.size + self.sum + self.tag
    }

    pub fn total(self) -> usize {
        self.slots * self.slot() + self.unpinned_classes * self.closed
    }
}

#[derive(Clone, Copy)]
pub struct Packing<K> {
    widths: Widths,
    /// The guard bits of each kind of field, and the bits under each.
    kinds: [(K, usize); 4],
    guards: K,
    /// The fields of slot 0, and those of the closed groups.
    pub slot_mask: K,
    pub closed_mask: K,
    /// The key when every group is closed.
    pub last: K,
    /// No field is ever above this.
    pub ceiling: K,
}

impl<K: PackedKey> Packing<K> {
    /// The fields fit in a `K`.
    pub fn new(problem: &Problem, widths: Widths) -> Self {
        let Widths { size, sum, tag, closed, slots, unpinned_classes } = widths;
        let kind = |width: usize, start: usize, stride: usize, count: usize| {
            let guard = |index: usize| K::ONE << (start + index * stride + width - 1);
            let guards = (0..count).filter(|_| width > 0).fold(K::ZERO, |all, index| all | guard(index));
            (guards, width.saturating_sub(1))
        };
        let slot = widths.slot();
        let kinds = [
            kind(size, 0, slot, slots),
            kind(sum, size, slot, slots),
            kind(tag, size + sum, slot, slots),
            kind(closed, slots * slot, closed, unpinned_classes),
        ];
        let guards = kinds.iter().fold(K::ZERO, |all, kind| all | kind.0);
        let mut packing = Self {
            widths,
            kinds,
            guards,
            slot_mask: K::ZERO,
            closed_mask: K::ZERO,
            last: K::ZERO,
            ceiling: K::ZERO,
        };
        let fields = packing.under(guards);
        packing.closed_mask = packing.under(kinds[3].0);
        packing.slot_mask = if slot == 0 { K::ZERO } else { fields & !K::ZERO >> (K::BITS - slot) };
        for (index, class) in problem.classes[..unpinned_classes].iter().enumerate() {
            packing.last = packing.last + packing.closed(index, class.numbers.len());
        }
        packing.ceiling = fields & !packing.closed_mask | packing.last;
        packing
    }

    /// The fields of slot 0. Each fits, or has no bits.
    pub fn fields(&self, amount: Amount, tag: usize) -> K {
        let Widths { size, sum, tag: tag_width, .. } = self.widths;
        let field = |value: u64, width: usize, start: usize| {
            if width == 0 { K::ZERO } else { <K as From<u64>>::from(value) << start }
        };
        field(amount.size, size, 0) | field(amount.sum, sum, size) | field(tag as u64, tag_width, size + sum)
    }

    /// This many closed groups of a class without pins.
    pub fn closed(&self, class: usize, groups: usize) -> K {
        <K as From<u64>>::from(groups as u64) << (self.start(self.widths.slots) + class * self.widths.closed)
    }

    /// A slot's lowest bit.
    #[inline]
    pub fn start(&self, slot: usize) -> usize {
        slot * self.widths.slot()
    }

    /// Whether no field of `lesser` is above that of `greater`.
    #[inline]
    pub fn covers(&self, greater: K, lesser: K) -> bool {
        ((greater | self.guards) - lesser) & self.guards == self.guards
    }

    #[inline]
    pub fn contains(&self, span: Span<K>, key: K) -> bool {
        ((key | self.guards) - span.least) & ((span.most | self.guards) - key) & self.guards == self.guards
    }

    /// Field by field, by how much `one` is above `other`, or 0.
    #[inline]
    pub fn excess(&self, one: K, other: K) -> K {
        let difference = (one | self.guards) - other;
        difference & self.under(difference)
    }

    #[inline]
    pub fn intersection(&self, one: Span<K>, other: Span<K>) -> Option<Span<K>> {
        // Both have keys, so they meet if neither ends before the other begins.
        (self.covers(one.most, other.least) & self.covers(other.most, one.least)).then(|| Span {
            least: other.least + self.excess(one.least, other.least),
            most: one.most - self.excess(one.most, other.most),
        })
    }

    /// The keys of a span that are under a ceiling.
    #[inline]
    pub fn capped(&self, span: Span<K>, ceiling: K) -> Option<Span<K>> {
        self.covers(ceiling, span.least)
            .then(|| Span { most: span.most - self.excess(span.most, ceiling), ..span })
    }

    /// Makes `span` hold `more`, which is not empty.
    #[inline]
    pub fn widen(&self, span: &mut Span<K>, more: Span<K>) {
        *span = if span.is_empty() {
            more
        } else {
            Span {
                least: span.least - self.excess(span.least, more.least),
                most: span.most + self.excess(more.most, span.most),
            }
        };
    }

    /// The fields whose guards are set in `word`.
    #[inline]
    fn under(&self, word: K) -> K {
        let lowest_bits =
            self.kinds.iter().fold(K::ZERO, |all, &(guards, bits)| all | (word & guards) >> bits);
        (word & self.guards) - lowest_bits
    }
}
