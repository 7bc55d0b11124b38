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
use crate::partition::graph::{ClassId, NodeId, Word};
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

/// A lower and an upper bound on each field of a key, the word that packs the amounts of a state's groups.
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

    /// Whether no key lies within the bounds. One comparison tells, because such bounds are always stored as
    /// [`EMPTY`](Self::EMPTY).
    #[inline]
    pub fn is_empty(self) -> bool {
        self.least > self.most
    }
}

/// The layout of the word that packs a state's amounts: the bits of each kind of field with its separating guard bit, and how
/// many slots and classes have fields.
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
    /// The four kinds of packed field: each open group's size, sum and pinned class, and each unpinned class's number of finished
    /// groups.
    kinds: [FieldKind<K>; 4],
    /// The guard bits: one spare bit above each packed field, which stops a subtraction from borrowing from the next field.
    guards: K,
    /// The bits that hold the size, sum and pinned class of the first open group.
    slot_mask: K,
    /// The bits that hold each unpinned class's number of finished groups.
    closed_mask: K,
    /// The packed amounts of the final state, in which every group is finished.
    pub last: K,
    /// The packed word in which every field has the greatest value that it can have.
    ceiling: K,
}

/// All fields of one kind in a state's packed amounts, such as the sizes of all open groups.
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

    /// Packs an amount and a `tag`, which numbers a pinned class or is 0, as those of the first open group. Each value must fit
    /// its field, unless the field has no bits.
    pub fn fields(&self, amount: Amount, tag: usize) -> K {
        let Widths { size, sum, tag: tag_width, .. } = self.widths;
        let field = |value: u64, width: usize, start: usize| {
            if width == 0 { K::ZERO } else { <K as From<u64>>::from(value) << start }
        };
        field(amount.size, size, 0) | field(amount.sum, sum, size) | field(tag as u64, tag_width, size + sum)
    }

    /// The packed word that counts this many finished groups of an unpinned class, and is 0 elsewhere.
    pub fn closed(&self, class: usize, groups: usize) -> K {
        <K as From<u64>>::from(groups as u64) << (self.start(self.widths.slots) + class * self.widths.closed)
    }

    /// The lowest bit of the packed fields of the open group in `slot`.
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
        // Neither range is empty, so they meet if in every field neither ends before the other begins.
        (self.covers(one.most, other.least) & self.covers(other.most, one.least)).then(|| KeySpan {
            least: other.least + self.excess(one.least, other.least),
            most: one.most - self.excess(one.most, other.most),
        })
    }

    /// Lowers the upper bounds of `span` to the fields of `ceiling`, or gives `None` if nothing is then left between its bounds.
    #[inline]
    pub fn capped(&self, span: KeySpan<K>, ceiling: K) -> Option<KeySpan<K>> {
        self.covers(ceiling, span.least)
            .then(|| KeySpan { most: span.most - self.excess(span.most, ceiling), ..span })
    }

    /// Widens the bounds of `span` so that they include `more`, which is not empty.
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

    /// A mask of the packed fields whose guard bit, the spare bit just above the field, is set in `word`.
    #[inline]
    fn under(&self, word: K) -> K {
        let lowest_bits =
            self.kinds.iter().fold(K::ZERO, |all, kind| all | (word & kind.guards) >> kind.bits);
        (word & self.guards) - lowest_bits
    }
}

/// One way to give a cell to a group. Its amounts are packed as if the group were in slot 0.
#[derive(Clone, Copy)]
pub struct CellStep<K> {
    /// What the group may hold before it takes the cell.
    allowed: KeySpan<K>,
    /// What the cell adds to its group's packed size, sum and pinned class.
    added: K,
    /// What is added to the packed numbers of finished groups: 1 for the group's class if this cell finishes an unpinned group.
    closed: K,
    /// The class of the group if this cell finishes it, and otherwise `ClassId::NONE`.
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
    pub fn at(problem: &Problem, packing: &Packing<K>, order: &SweepOrder, node: NodeId) -> Self {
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
        // A group's tag names its pinned class, or is 0. It is set at whichever of the class's pins the count reaches first.
        let tag_of = |class: ClassId| (class.index() + 1).saturating_sub(free);
        let pins = |class: ClassId| problem.classes[class].pins.iter().map(|&pin| order.rank[pin]);
        let added_tag =
            pin.filter(|&class| pins(class).all(|other| other >= order.rank[node])).map_or(0, tag_of);
        // Builds one way to give the cell to a group, from the windows and the range of tags (numbers of pinned classes) that the
        // group may have once it has the cell.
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

    /// Each way in which giving this node to a group can change a state's packed amounts, with the open groups renumbered by
    /// `permutation`.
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
        // If the cell begins a new group, only the ways that allow the group to be empty beforehand apply.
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

/// How the open groups' fields move within a state's packed amounts when a cell renumbers the groups. All fields that move by the
/// same distance take one rotation.
pub struct Permutation<K> {
    pub transition: Transition,
    /// The first three bit rotations that move the groups' fields, which nearly always suffice. They are applied without a
    /// branch.
    usual: [Rotation<K>; 3],
    others: Vec<Rotation<K>>,
    /// A mask of the bits that the moved fields occupy after the open groups are renumbered.
    image: K,
    /// The bits that hold the amounts of the cell's group before the groups are renumbered, or none if the group is new.
    own: K,
    /// The lowest bit of the packed amounts of the cell's group, before and after the groups are renumbered.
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

/// How a state's packed amounts change when one cell joins one group: the open groups are renumbered, and the cell is added.
#[derive(Clone, Copy)]
pub struct Transfer<'a, K> {
    pub permutation: &'a Permutation<K>,
    pub class: ClassId,
    /// The bounds that a state's packed amounts must lie within for the cell to join the group in this way.
    allowed: KeySpan<K>,
    /// What is added to the packed amounts once the groups are renumbered: the cell's amount, or one more finished group.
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

    /// Whether different states within `span` stay different after the cell. Only finishing a group can merge states, because
    /// that forgets what the group held.
    pub fn is_one_to_one(&self, span: KeySpan<K>) -> bool {
        self.permutation.transition.action != Action::Close
            || (span.least ^ span.most) & self.permutation.own == K::ZERO
    }

    /// Bounds on a state's packed amounts after the cell joins its group, given the bounds `span` before. `None` if it can't
    /// join.
    #[inline]
    pub fn image(&self, span: KeySpan<K>, packing: &Packing<K>) -> Option<KeySpan<K>> {
        let span = packing.intersection(span, self.allowed)?;
        Some(KeySpan { least: self.apply(span.least), most: self.apply(span.most) })
    }

    /// Runs this step backwards. Given bounds `span` on the groups' amounts after the cell has joined its group, it gives the
    /// bounds on their amounts before, or `None` if no state can be taken into `span`.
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
