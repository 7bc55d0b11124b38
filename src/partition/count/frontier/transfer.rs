//! What one cell does to a key: the rules say which amounts may take it, and a turn where they go.

use smallvec::SmallVec;

use super::packing::{Key, Packing, Span};
use super::shape::{Act, NO_SLOT, Turn};
use crate::partition::model::{NONE, Problem};
use crate::partition::rules::{Amount, Bounds, Window};
use crate::partition::runtime::Work;

/// One way to give a cell to a group, in the fields of slot 0.
#[derive(Clone, Copy)]
pub struct Step<K> {
    /// What the group may hold before.
    allowed: Span<K>,
    added: K,
    /// What it adds to the closed groups.
    closed: K,
    /// The class that the group is closed as.
    pub class: u32,
}

/// The steps at one site. A group's class is chosen only when it is closed, which saves states.
pub struct Steps<K> {
    grow: Option<Step<K>>,
    close: SmallVec<[Step<K>; 2]>,
    /// The work of making them, which grows with the pins.
    pub cost: Work,
}

impl<K: Key> Steps<K> {
    pub fn at(problem: &Problem, packing: &Packing<K>, site: usize) -> Self {
        if !problem.is_cell[site] {
            let nothing = Step { allowed: Span::only(K::ZERO), added: K::ZERO, closed: K::ZERO, class: NONE };
            return Self { grow: Some(nothing), close: SmallVec::new(), cost: 50 };
        }
        let (amount, pin, free) = (problem.amount(site), problem.pin(site), problem.free_classes());
        // A group is tagged at its first pin. Pins are in no particular order within their class.
        let tag_of = |class: usize| (class + 1).saturating_sub(free);
        let pins = |class: usize| problem.classes[class].pins.iter().map(|&pin| pin as usize);
        let added_tag = pin.filter(|&class| pins(class).all(|other| other >= site)).map_or(0, tag_of);
        // From the bounds and the range of tags that the group may have after the cell.
        let step = |bounds: Bounds, tags: (usize, usize), closed: K, class: u32| {
            let before = |window: Window, added: u64| {
                Some((window.min.saturating_sub(added), window.max.checked_sub(added)?))
            };
            let (sizes, sums) = (before(bounds.size, amount.size)?, before(bounds.sum, amount.sum)?);
            let allowed = Span {
                least: packing.fields(Amount { size: sizes.0, sum: sums.0 }, tags.0 - added_tag),
                most: packing.fields(Amount { size: sizes.1, sum: sums.1 }, tags.1 - added_tag),
            };
            Some(Step { allowed, added: packing.fields(amount, added_tag), closed, class })
        };
        let open =
            Bounds { size: Window::new(0, problem.hull.size.max), sum: Window::new(0, problem.hull.sum.max) };
        let tags = pin.map_or((0, problem.classes.len() - free), |class| (tag_of(class), tag_of(class)));
        let closable = (0..problem.classes.len())
            .filter(|&class| pin.is_none_or(|own| own == class) && pins(class).all(|other| other <= site));
        let close = closable.filter_map(|class| {
            let closed = if class < free { packing.closed(class, 1) } else { K::ZERO };
            step(problem.classes[class].bounds, (tag_of(class), tag_of(class)), closed, class as u32)
        });
        let cost = problem.classes.iter().map(|class| 50 + class.pins.len() as Work).sum();
        Self { grow: step(open, tags, K::ZERO, NONE), close: close.collect(), cost }
    }

    /// The transfers that go with a shuffle.
    #[inline]
    pub fn transfers<'a>(
        &'a self,
        shuffle: &'a Shuffle<K>,
        packing: &'a Packing<K>,
    ) -> impl Iterator<Item = Transfer<'a, K>> {
        let steps = if shuffle.turn.act == Act::Close { &self.close[..] } else { self.grow.as_slice() };
        // A new group holds nothing yet.
        let fits = |step: &&Step<K>| shuffle.turn.from != NO_SLOT || step.allowed.least == K::ZERO;
        steps.iter().filter(fits).map(|step| Transfer::new(shuffle, step, packing))
    }
}

/// A turn, as masks and rotations.
pub struct Shuffle<K> {
    pub turn: Turn,
    /// Nearly every turn needs no more than these.
    usual: [(K, u32); 3],
    others: Vec<(K, u32)>,
    /// The fields that get something.
    image: K,
    /// The fields of the cell's group before, and where they start before and after.
    own: K,
    starts: (usize, usize),
}

impl<K: Key> Shuffle<K> {
    pub fn new(turn: Turn, packing: &Packing<K>) -> Self {
        let mut parts = vec![(packing.closed_mask, 0)];
        for (from, to) in turn.kept_slots() {
            let mask = packing.slot_mask << packing.start(from);
            let left = ((K::BITS + packing.start(to) - packing.start(from)) % K::BITS) as u32;
            match parts.iter_mut().find(|part| part.1 == left) {
                Some(part) => part.0 = part.0 | mask,
                None => parts.push((mask, left)),
            }
        }
        let start = |slot: u8| if slot == NO_SLOT { 0 } else { packing.start(slot.into()) };
        Self {
            turn,
            usual: std::array::from_fn(|index| parts.get(index).copied().unwrap_or_default()),
            others: parts.iter().skip(3).copied().collect(),
            image: parts.iter().fold(K::ZERO, |image, &(mask, left)| image | mask.rotated(left)),
            own: if turn.from == NO_SLOT { K::ZERO } else { packing.slot_mask << start(turn.from) },
            starts: (start(turn.from), start(turn.to)),
        }
    }

    #[inline]
    fn apply(&self, key: K) -> K {
        let add = |moved: K, &(mask, left): &(K, u32)| moved | (key & mask).rotated(left);
        self.others.iter().fold(self.usual.iter().fold(K::ZERO, add), add)
    }

    #[inline]
    fn undo(&self, key: K) -> K {
        let add = |moved: K, &(mask, left): &(K, u32)| moved | key.rotated(left.wrapping_neg()) & mask;
        self.others.iter().fold(self.usual.iter().fold(K::ZERO, add), add)
    }
}

/// A map from the keys of one shape to those of the next.
#[derive(Clone, Copy)]
pub struct Transfer<'a, K> {
    pub shuffle: &'a Shuffle<K>,
    pub class: u32,
    /// The keys that it applies to.
    allowed: Span<K>,
    added: K,
}

impl<'a, K: Key> Transfer<'a, K> {
    #[inline]
    fn new(shuffle: &'a Shuffle<K>, step: &Step<K>, packing: &Packing<K>) -> Self {
        let (own, (from, to)) = (shuffle.own, shuffle.starts);
        let most = (packing.ceiling & !own | step.allowed.most << from & own) - step.closed;
        let added = if shuffle.turn.act == Act::Close { step.closed } else { step.added << to };
        Self { shuffle, class: step.class, allowed: Span { least: step.allowed.least << from, most }, added }
    }

    #[inline]
    pub fn apply(&self, key: K) -> K {
        self.shuffle.apply(key) + self.added
    }

    /// Whether it keeps the keys of a span apart. Closing a group forgets what it held.
    pub fn is_one_to_one(&self, span: Span<K>) -> bool {
        self.shuffle.turn.act != Act::Close || (span.least ^ span.most) & self.shuffle.own == K::ZERO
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
        let (shuffle, least) = (self.shuffle, packing.excess(span.least, self.added));
        if !packing.covers(span.most, self.added) || least & !shuffle.image != K::ZERO {
            return None;
        }
        let forgotten = if shuffle.turn.act == Act::Close { shuffle.own } else { K::ZERO };
        let most = shuffle.undo(span.most - self.added) | forgotten;
        packing.intersection(Span { least: shuffle.undo(least), most }, self.allowed)
    }
}
