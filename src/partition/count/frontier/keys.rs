//! The *key* of a state: its amounts, packed in one word so that they can all be compared at once. And what one cell does to a key.
//!
//! From the lowest bit, each slot has its group's size, its sum, and a *tag* that says which pinned class the group belongs to, or 0.
//! Then each class without pins has its number of closed groups. A field that can rule nothing out has no bits. Every other field is
//! followed by a guard bit `g`, which is 0 in every key:
//!
//! ```text
//! high bits                                       low bits
//! ... g closed | g tag g sum g size | g tag g sum g size
//!                      slot 1               slot 0
//! ```
//!
//! To compare two keys, set the guards of one and subtract the other. A field borrows from its own guard and no further, so a guard
//! survives exactly where the first field is at least the second. With two fields of three bits:
//!
//! ```text
//!   1 101 1 010     5 and 2, with the guards set
//! - 0 011 0 100     3 and 4
//! = 1 010 0 110     the left guard survives as 5 ≥ 3, and the right one is gone as 2 < 4
//! ```

use smallvec::SmallVec;

use super::signature::{Action, NO_SLOT, SweepOrder, Transition};
use crate::partition::graph::{ClassId, Node, Word};
use crate::partition::model::Problem;
use crate::partition::rules::{Amount, Window, Windows};
use crate::runtime::{Footprint, Work, cost};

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
pub struct KeySpan<K> {
    pub least: K,
    pub most: K,
}

impl<K: Footprint> Footprint for KeySpan<K> {
    const BYTES: usize = 2 * K::BYTES;
}

impl<K: PackedKey> KeySpan<K> {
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

/// The number of bits in each kind of field, its guard included, and how many slots and classes have such fields.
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
    /// The size, sum, tag and closed fields.
    kinds: [FieldKind<K>; 4],
    /// The guard bits of all fields.
    guards: K,
    /// The bits of the fields of slot 0.
    slot_mask: K,
    /// The bits of the fields that count closed groups.
    closed_mask: K,
    /// The key when every group is closed.
    pub last: K,
    /// No field of any key is greater than that field of this key.
    ceiling: K,
}

/// All fields of one kind, such as the sizes of all slots.
#[derive(Clone, Copy)]
struct FieldKind<K> {
    guards: K,
    /// The width of each of these fields of the packed key, not counting the guard bit that parts it from the next.
    bits: usize,
}

impl<K: PackedKey> Packing<K> {
    /// The total of the `widths` must fit in a `K`.
    pub fn new(problem: &Problem, widths: Widths) -> Self {
        let Widths { size, sum, tag, closed, slots, unpinned_classes } = widths;
        let kind = |width: usize, start: usize, stride: usize, count: usize| {
            if width == 0 {
                return FieldKind { guards: K::ZERO, bits: 0 };
            }
            let guard = |index: usize| K::ONE << (start + index * stride + width - 1);
            FieldKind { guards: (0..count).fold(K::ZERO, |all, index| all | guard(index)), bits: width - 1 }
        };
        let slot = widths.slot();
        let kinds = [
            kind(size, 0, slot, slots),
            kind(sum, size, slot, slots),
            kind(tag, size + sum, slot, slots),
            kind(closed, slots * slot, closed, unpinned_classes),
        ];
        let guards = kinds.iter().fold(K::ZERO, |all, kind| all | kind.guards);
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
        packing.closed_mask = packing.under(kinds[3].guards);
        packing.slot_mask = if slot == 0 { K::ZERO } else { fields & !K::ZERO >> (K::BITS - slot) };
        for (index, class) in problem.classes[..unpinned_classes].iter().enumerate() {
            packing.last = packing.last + packing.closed(index, class.numbers.len());
        }
        packing.ceiling = fields & !packing.closed_mask | packing.last;
        packing
    }

    /// The key with this amount and tag in slot 0. Each value must fit its field, unless the field has no bits.
    pub fn fields(&self, amount: Amount, tag: usize) -> K {
        let Widths { size, sum, tag: tag_width, .. } = self.widths;
        let field = |value: u64, width: usize, start: usize| {
            if width == 0 { K::ZERO } else { <K as From<u64>>::from(value) << start }
        };
        field(amount.size, size, 0) | field(amount.sum, sum, size) | field(tag as u64, tag_width, size + sum)
    }

    /// The key with this many closed groups of a class without pins, and nothing else.
    pub fn closed(&self, class: usize, groups: usize) -> K {
        <K as From<u64>>::from(groups as u64) << (self.start(self.widths.slots) + class * self.widths.closed)
    }

    /// A slot's lowest bit.
    #[inline]
    pub fn start(&self, slot: usize) -> usize {
        slot * self.widths.slot()
    }

    /// Whether each field of `greater` is at least that field of `lesser`.
    #[inline]
    pub fn covers(&self, greater: K, lesser: K) -> bool {
        ((greater | self.guards) - lesser) & self.guards == self.guards
    }

    #[inline]
    pub fn contains(&self, span: KeySpan<K>, key: K) -> bool {
        ((key | self.guards) - span.least) & ((span.most | self.guards) - key) & self.guards == self.guards
    }

    /// Subtracts each field of `other` from that field of `one`, and gives 0 where the difference would be negative.
    #[inline]
    pub fn excess(&self, one: K, other: K) -> K {
        let difference = (one | self.guards) - other;
        difference & self.under(difference)
    }

    #[inline]
    pub fn intersection(&self, one: KeySpan<K>, other: KeySpan<K>) -> Option<KeySpan<K>> {
        // Neither span is empty, so they meet if neither ends before the other begins.
        (self.covers(one.most, other.least) & self.covers(other.most, one.least)).then(|| KeySpan {
            least: other.least + self.excess(one.least, other.least),
            most: one.most - self.excess(one.most, other.most),
        })
    }

    /// The keys of a span in which no field is greater than that field of `ceiling`.
    #[inline]
    pub fn capped(&self, span: KeySpan<K>, ceiling: K) -> Option<KeySpan<K>> {
        self.covers(ceiling, span.least)
            .then(|| KeySpan { most: span.most - self.excess(span.most, ceiling), ..span })
    }

    /// Makes `span` hold `more`, which is not empty.
    #[inline]
    pub fn widen(&self, span: &mut KeySpan<K>, more: KeySpan<K>) {
        *span = if span.is_empty() {
            more
        } else {
            KeySpan {
                least: span.least - self.excess(span.least, more.least),
                most: span.most + self.excess(more.most, span.most),
            }
        };
    }

    /// A mask of the fields whose guards are set in `word`.
    #[inline]
    fn under(&self, word: K) -> K {
        let lowest_bits =
            self.kinds.iter().fold(K::ZERO, |all, kind| all | (word & kind.guards) >> kind.bits);
        (word & self.guards) - lowest_bits
    }
}

/// One way to give a cell to a group, in the fields of slot 0.
#[derive(Clone, Copy)]
pub struct CellStep<K> {
    /// What the group may hold before it takes the cell.
    allowed: KeySpan<K>,
    /// What the cell adds to the group's fields.
    added: K,
    /// What the step adds to the numbers of closed groups.
    closed: K,
    /// The class that the group is closed as.
    pub class: ClassId,
}

/// The ways to give one node to a group: leaving the group open, or closing it as one of each class. A group gets its class only
/// when it is closed, which saves states.
pub struct CellSteps<K> {
    grow: Option<CellStep<K>>,
    close: SmallVec<[CellStep<K>; 2]>,
    /// The counted work of building this value. It is more where there are more pins.
    pub cost: Work,
}

impl<K: PackedKey> CellSteps<K> {
    pub fn at(problem: &Problem, packing: &Packing<K>, order: &SweepOrder, node: Node) -> Self {
        if !problem.graph.is_cell(node) {
            let nothing = CellStep {
                allowed: KeySpan::only(K::ZERO),
                added: K::ZERO,
                closed: K::ZERO,
                class: ClassId::NONE,
            };
            return Self { grow: Some(nothing), close: SmallVec::new(), cost: cost::HASH };
        }
        let amount = problem.amount(node);
        let pin = problem.pin(node);
        let free = problem.unpinned_classes;
        // A group is tagged at its first pin. Pins are in no particular order within their class.
        let tag_of = |class: ClassId| (class.index() + 1).saturating_sub(free);
        let pins = |class: ClassId| problem.classes[class].pins.iter().map(|&pin| order.rank[pin]);
        let added_tag =
            pin.filter(|&class| pins(class).all(|other| other >= order.rank[node])).map_or(0, tag_of);
        // Makes a step from the windows, and the least and greatest tag, that the group may have once it has the cell.
        let step = |windows: Windows, (least_tag, most_tag): (usize, usize), closed: K, class: ClassId| {
            if !windows.zip(amount, |window, added| added <= window.max).all() {
                return None;
            }
            let least = windows.zip(amount, |window, added| window.min.saturating_sub(added));
            let most = windows.map(|window| window.max) - amount;
            let allowed = KeySpan {
                least: packing.fields(least, least_tag - added_tag),
                most: packing.fields(most, most_tag - added_tag),
            };
            Some(CellStep { allowed, added: packing.fields(amount, added_tag), closed, class })
        };
        let open = problem.hull.map(|window| Window::new(0, window.max));
        let tags = pin.map_or((0, problem.classes.len() - free), |class| (tag_of(class), tag_of(class)));
        let closable = ClassId::range(0..problem.classes.len()).filter(|&class| {
            pin.is_none_or(|own| own == class) && pins(class).all(|other| other <= order.rank[node])
        });
        let close = closable.filter_map(|class| {
            let closed = if class.index() < free { packing.closed(class.index(), 1) } else { K::ZERO };
            step(problem.classes[class].windows, (tag_of(class), tag_of(class)), closed, class)
        });
        let cost =
            problem.classes.iter().map(|class| cost::HASH + cost::times(class.pins.len(), cost::SCAN)).sum();
        Self { grow: step(open, tags, K::ZERO, ClassId::NONE), close: close.collect(), cost }
    }

    /// The transfers that give this node to a group and move the slots as `permutation` does.
    #[inline]
    pub fn transfers<'a>(
        &'a self,
        permutation: &'a Permutation<K>,
        packing: &'a Packing<K>,
    ) -> impl Iterator<Item = Transfer<'a, K>> {
        let steps = if permutation.transition.action == Action::Close {
            &self.close[..]
        } else {
            self.grow.as_slice()
        };
        // A new group holds nothing yet, so it can only take a step that allows an empty group.
        let fits =
            |step: &&CellStep<K>| permutation.transition.from != NO_SLOT || step.allowed.least == K::ZERO;
        steps.iter().filter(fits).map(|step| Transfer::new(permutation, step, packing))
    }
}

/// Moves the fields under `mask` by rotating the key this many bits to the `left`.
#[derive(Clone, Copy, Default)]
struct Rotation<K> {
    mask: K,
    left: u32,
}

/// How a transition moves the slots within a key. All slots that move by the same distance take one rotation.
pub struct Permutation<K> {
    pub transition: Transition,
    /// The first three rotations, which are all that nearly any transition needs. They are applied without a branch.
    usual: [Rotation<K>; 3],
    others: Vec<Rotation<K>>,
    /// The bits that some field is moved to.
    image: K,
    /// The bits of the slot that the cell's group has before the move, or none if the group is new.
    own: K,
    /// The lowest bit of the slot of the cell's group, before and after the move.
    start_before: usize,
    start_after: usize,
}

impl<K: Footprint> Footprint for Permutation<K> {
    const BYTES: usize = 48 + 9 * K::BYTES;
}

impl<K: PackedKey> Permutation<K> {
    pub fn new(transition: Transition, packing: &Packing<K>) -> Self {
        let mut parts = vec![Rotation { mask: packing.closed_mask, left: 0 }];
        for (from, to) in transition.kept_slots() {
            let mask = packing.slot_mask << packing.start(from);
            let left = ((K::BITS + packing.start(to) - packing.start(from)) % K::BITS) as u32;
            match parts.iter_mut().find(|part| part.left == left) {
                Some(part) => part.mask = part.mask | mask,
                None => parts.push(Rotation { mask, left }),
            }
        }
        let start = |slot: u8| if slot == NO_SLOT { 0 } else { packing.start(slot.into()) };
        Self {
            transition,
            usual: std::array::from_fn(|index| parts.get(index).copied().unwrap_or_default()),
            others: parts.iter().skip(3).copied().collect(),
            image: parts.iter().fold(K::ZERO, |image, part| image | part.mask.rotate_left(part.left)),
            own: if transition.from == NO_SLOT {
                K::ZERO
            } else {
                packing.slot_mask << start(transition.from)
            },
            start_before: start(transition.from),
            start_after: start(transition.to),
        }
    }

    #[inline]
    fn apply(&self, key: K) -> K {
        let add = |moved: K, &Rotation { mask, left }: &Rotation<K>| moved | (key & mask).rotate_left(left);
        self.others.iter().fold(self.usual.iter().fold(K::ZERO, add), add)
    }

    #[inline]
    fn undo(&self, key: K) -> K {
        let add = |moved: K, &Rotation { mask, left }: &Rotation<K>| {
            moved | key.rotate_left(left.wrapping_neg()) & mask
        };
        self.others.iter().fold(self.usual.iter().fold(K::ZERO, add), add)
    }
}

/// A map from the keys of one signature to those of the next.
#[derive(Clone, Copy)]
pub struct Transfer<'a, K> {
    pub permutation: &'a Permutation<K>,
    pub class: ClassId,
    /// The keys that the transfer applies to.
    allowed: KeySpan<K>,
    /// What is added to a key after its slots have moved.
    added: K,
}

impl<'a, K: PackedKey> Transfer<'a, K> {
    #[inline]
    fn new(permutation: &'a Permutation<K>, step: &CellStep<K>, packing: &Packing<K>) -> Self {
        let own = permutation.own;
        let from = permutation.start_before;
        let to = permutation.start_after;
        let most = (packing.ceiling & !own | step.allowed.most << from & own) - step.closed;
        let added =
            if permutation.transition.action == Action::Close { step.closed } else { step.added << to };
        Self {
            permutation,
            class: step.class,
            allowed: KeySpan { least: step.allowed.least << from, most },
            added,
        }
    }

    #[inline]
    pub fn apply(&self, key: K) -> K {
        self.permutation.apply(key) + self.added
    }

    /// Whether different keys of `span` stay different. Only closing a group can merge keys, because it forgets what the group held.
    pub fn is_one_to_one(&self, span: KeySpan<K>) -> bool {
        self.permutation.transition.action != Action::Close
            || (span.least ^ span.most) & self.permutation.own == K::ZERO
    }

    /// The span that the allowed keys of `span` are mapped into.
    #[inline]
    pub fn image(&self, span: KeySpan<K>, packing: &Packing<K>) -> Option<KeySpan<K>> {
        let span = packing.intersection(span, self.allowed)?;
        Some(KeySpan { least: self.apply(span.least), most: self.apply(span.most) })
    }

    /// Exactly the allowed keys that are mapped into `span`.
    #[inline]
    pub fn preimage(&self, span: KeySpan<K>, packing: &Packing<K>) -> Option<KeySpan<K>> {
        let permutation = self.permutation;
        let least = packing.excess(span.least, self.added);
        if !packing.covers(span.most, self.added) || least & !permutation.image != K::ZERO {
            return None;
        }
        let forgotten =
            if permutation.transition.action == Action::Close { permutation.own } else { K::ZERO };
        let most = permutation.undo(span.most - self.added) | forgotten;
        packing.intersection(KeySpan { least: permutation.undo(least), most }, self.allowed)
    }
}
