//! What one cell does to a key: the rules say which amounts may take it, and a transition where they go.

use smallvec::SmallVec;

use super::order::SweepOrder;
use super::packing::{PackedKey, Packing, Span};
use super::signature::{Action, NO_SLOT, Transition};
use crate::partition::graph::{ClassId, Node};
use crate::partition::model::Problem;
use crate::partition::rules::{Window, Windows};
use crate::runtime::{Footprint, Work};

/// One way to give a cell to a group, in the fields of slot 0.
#[derive(Clone, Copy)]
pub struct CellStep<K> {
    /// What the group may hold before.
    allowed: Span<K>,
    added: K,
    /// What it adds to the closed groups.
    closed: K,
    /// The class that the group is closed as.
    pub class: ClassId,
}

/// The steps at one node. A group's class is chosen only when it is closed, which saves states.
pub struct CellSteps<K> {
    grow: Option<CellStep<K>>,
    close: SmallVec<[CellStep<K>; 2]>,
    /// The work of making them, which grows with the pins.
    pub cost: Work,
}

impl<K: PackedKey> CellSteps<K> {
    pub fn at(problem: &Problem, packing: &Packing<K>, order: &SweepOrder, node: Node) -> Self {
        if !problem.graph.is_cell(node) {
            let nothing = CellStep {
                allowed: Span::only(K::ZERO),
                added: K::ZERO,
                closed: K::ZERO,
                class: ClassId::NONE,
            };
            return Self { grow: Some(nothing), close: SmallVec::new(), cost: 50 };
        }
        let amount = problem.amount(node);
        let pin = problem.pin(node);
        let free = problem.unpinned_classes;
        // A group is tagged at its first pin. Pins are in no particular order within their class.
        let tag_of = |class: ClassId| (class.index() + 1).saturating_sub(free);
        let pins = |class: ClassId| problem.classes[class].pins.iter().map(|&pin| order.rank[pin]);
        let added_tag =
            pin.filter(|&class| pins(class).all(|other| other >= order.rank[node])).map_or(0, tag_of);
        // From the windows and the range of tags that the group may have after the cell.
        let step = |windows: Windows, tags: (usize, usize), closed: K, class: ClassId| {
            if !windows.zip(amount, |window, added| added <= window.max).all() {
                return None;
            }
            let least = windows.zip(amount, |window, added| window.min.saturating_sub(added));
            let most = windows.map(|window| window.max) - amount;
            let allowed = Span {
                least: packing.fields(least, tags.0 - added_tag),
                most: packing.fields(most, tags.1 - added_tag),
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
        let cost = problem.classes.iter().map(|class| 50 + class.pins.len() as Work).sum();
        Self { grow: step(open, tags, K::ZERO, ClassId::NONE), close: close.collect(), cost }
    }

    /// The transfers that go with a permutation.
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
        // A new group holds nothing yet.
        let fits =
            |step: &&CellStep<K>| permutation.transition.from != NO_SLOT || step.allowed.least == K::ZERO;
        steps.iter().filter(fits).map(|step| Transfer::new(permutation, step, packing))
    }
}

/// A transition, as masks and rotations.
pub struct Permutation<K> {
    pub transition: Transition,
    /// Nearly every transition needs no more than these.
    usual: [(K, u32); 3],
    others: Vec<(K, u32)>,
    /// The fields that get something.
    image: K,
    /// The fields of the cell's group before, and where they start before and after.
    own: K,
    starts: (usize, usize),
}

impl<K: Footprint> Footprint for Permutation<K> {
    const BYTES: usize = 48 + 9 * K::BYTES;
}

impl<K: PackedKey> Permutation<K> {
    pub fn new(transition: Transition, packing: &Packing<K>) -> Self {
        let mut parts = vec![(packing.closed_mask, 0)];
        for (from, to) in transition.kept_slots() {
            let mask = packing.slot_mask << packing.start(from);
            let left = ((K::BITS + packing.start(to) - packing.start(from)) % K::BITS) as u32;
            match parts.iter_mut().find(|part| part.1 == left) {
                Some(part) => part.0 = part.0 | mask,
                None => parts.push((mask, left)),
            }
        }
        let start = |slot: u8| if slot == NO_SLOT { 0 } else { packing.start(slot.into()) };
        Self {
            transition,
            usual: std::array::from_fn(|index| parts.get(index).copied().unwrap_or_default()),
            others: parts.iter().skip(3).copied().collect(),
            image: parts.iter().fold(K::ZERO, |image, &(mask, left)| image | mask.rotate_left(left)),
            own: if transition.from == NO_SLOT {
                K::ZERO
            } else {
                packing.slot_mask << start(transition.from)
            },
            starts: (start(transition.from), start(transition.to)),
        }
    }

    #[inline]
    fn apply(&self, key: K) -> K {
        let add = |moved: K, &(mask, left): &(K, u32)| moved | (key & mask).rotate_left(left);
        self.others.iter().fold(self.usual.iter().fold(K::ZERO, add), add)
    }

    #[inline]
    fn undo(&self, key: K) -> K {
        let add = |moved: K, &(mask, left): &(K, u32)| moved | key.rotate_left(left.wrapping_neg()) & mask;
        self.others.iter().fold(self.usual.iter().fold(K::ZERO, add), add)
    }
}

/// A map from the keys of one signature to those of the next.
#[derive(Clone, Copy)]
pub struct Transfer<'a, K> {
    pub permutation: &'a Permutation<K>,
    pub class: ClassId,
    /// The keys that it applies to.
    allowed: Span<K>,
    added: K,
}

impl<'a, K: PackedKey> Transfer<'a, K> {
    #[inline]
    fn new(permutation: &'a Permutation<K>, step: &CellStep<K>, packing: &Packing<K>) -> Self {
        let own = permutation.own;
        let (from, to) = permutation.starts;
        let most = (packing.ceiling & !own | step.allowed.most << from & own) - step.closed;
        let added =
            if permutation.transition.action == Action::Close { step.closed } else { step.added << to };
        Self {
            permutation,
            class: step.class,
            allowed: Span { least: step.allowed.least << from, most },
            added,
        }
    }

    #[inline]
    pub fn apply(&self, key: K) -> K {
        self.permutation.apply(key) + self.added
    }

    /// Whether it keeps the keys of a span apart. Closing a group forgets what it held.
    pub fn is_one_to_one(&self, span: Span<K>) -> bool {
        self.permutation.transition.action != Action::Close
            || (span.least ^ span.most) & self.permutation.own == K::ZERO
    }

    /// Where the allowed keys of a span go.
    #[inline]
    pub fn image(&self, span: Span<K>, packing: &Packing<K>) -> Option<Span<K>> {
        let span = packing.intersection(span, self.allowed)?;
        Some(Span { least: self.apply(span.least), most: self.apply(span.most) })
    }

    /// Exactly the keys that are allowed, and go into a span.
    #[inline]
    pub fn preimage(&self, span: Span<K>, packing: &Packing<K>) -> Option<Span<K>> {
        let permutation = self.permutation;
        let least = packing.excess(span.least, self.added);
        if !packing.covers(span.most, self.added) || least & !permutation.image != K::ZERO {
            return None;
        }
        let forgotten =
            if permutation.transition.action == Action::Close { permutation.own } else { K::ZERO };
        let most = permutation.undo(span.most - self.added) | forgotten;
        packing.intersection(Span { least: permutation.undo(least), most }, self.allowed)
    }
}
