//! What the rest of the grid needs to know about the cells done so far, amounts aside.
//!
//! Each place of the frontier holds the *piece* that its cell is connected to so far, and the *slot* of that
//! piece's group. A group is closed with its last cell, and its places are then blank, like those of holes.

use super::order::{Advance, MOST_PLACES};
use crate::partition::graph::Word;

/// Stands for no slot in a [`Transition`].
pub const NO_SLOT: u8 = 15;

/// The number of the piece that takes the new cell, until the pieces are numbered again.
const JOINED: u8 = 16;

/// A byte for each place: the piece, and above it the slot. Both are numbered as they first appear.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Signature(u128);

/// What a step from one signature to the next does to the slots, which are numbered from 0 here.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Transition {
    pub action: Action,
    /// The slot of the cell's group before, unless the group is new, and after, unless it is closed.
    pub from: u8,
    pub to: u8,
    /// Four bits for each slot: where it goes.
    slots: u64,
    /// Whether the rest of the grid is seen in a mirror from here on.
    pub mirrors: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Action {
    /// The cell is a hole.
    Skip,
    Grow,
    /// The cell is its group's last.
    Close,
}

impl Transition {
    /// Each slot that stays open, and where it goes.
    pub fn kept_slots(self) -> impl Iterator<Item = (usize, usize)> {
        let target = move |slot: usize| (slot, (self.slots >> (4 * slot) & 15) as usize);
        (0..MOST_PLACES).map(target).filter(|&(_, to)| to != usize::from(NO_SLOT))
    }
}

#[derive(Clone, Copy)]
pub struct Places {
    pub pieces: [u8; 16],
    pub slots: [u8; 16],
}

impl Signature {
    /// The open groups, and their pieces.
    pub fn counts(self) -> (usize, usize) {
        let Places { pieces, slots } = self.places();
        [slots, pieces].map(|numbers| numbers.into_iter().fold(0, u8::max).into()).into()
    }

    #[inline]
    pub fn places(self) -> Places {
        let bytes = self.0.to_le_bytes();
        Places { pieces: bytes.map(|byte| byte & 15), slots: bytes.map(|byte| byte >> 4) }
    }
}

/// The rules that signatures can see.
#[derive(Clone, Copy)]
pub struct Frontier {
    pub places: usize,
    pub k: usize,
    /// The length of a row, if the cells are done in rows.
    pub width: usize,
}

impl Frontier {
    /// Visits every signature that a cell or a hole can lead to.
    pub fn successors(
        self,
        signature: Signature,
        advance: Advance,
        mut visit: impl FnMut(Signature, Transition),
    ) {
        let before = signature.places();
        let x = advance.place;
        let mut after = before;
        for place in u64::from(advance.leaving).ones() {
            after.pieces[place] = 0;
            after.slots[place] = 0;
        }
        if let Some(place) = advance.displaced_to {
            after.pieces[place] = before.pieces[x];
            after.slots[place] = before.slots[x];
        }
        // Sets of pieces, as bits. Bit 0 is the blank.
        let mut pieces_of = [0_u32; 17];
        let mut staying = 1;
        let mut touching = 0;
        for place in 0..self.places {
            pieces_of[usize::from(before.slots[place])] |= 1 << before.pieces[place];
            staying |= 1 << after.pieces[place];
            touching |= u32::from(advance.touching >> place & 1) << before.pieces[place];
        }
        // A piece that leaves the frontier could never be joined to the rest of its group.
        let leaving = pieces_of.iter().fold(0, |all, pieces| all | pieces) & !staying;
        let open = before.slots.into_iter().max().unwrap_or(0);
        let mut emit = |places: &Places, action, slot: u8| {
            let (signature, numbers, mirrors) = self.settle(places, advance.may_mirror);
            let target = |slot: u8| numbers[usize::from(slot)].wrapping_sub(1) & NO_SLOT;
            let slots = (1..=open).rev().fold(u64::MAX, |slots, slot| slots << 4 | u64::from(target(slot)));
            let from = if (1..=open).contains(&slot) { slot - 1 } else { NO_SLOT };
            visit(signature, Transition { action, from, to: target(slot), slots, mirrors });
        };
        if !advance.is_cell {
            if leaving == 0 {
                emit(&after, Action::Skip, 0);
            }
            return;
        }
        for slot in 1..=open + u8::from(usize::from(open) < self.k) {
            let own = pieces_of[usize::from(slot)];
            let joined = own & touching;
            if leaving & !joined != 0 {
                continue;
            }
            let mut next = after;
            next.pieces = next.pieces.map(|piece| if joined >> piece & 1 == 1 { JOINED } else { piece });
            next.pieces[x] = JOINED;
            next.slots[x] = slot;
            emit(&next, Action::Grow, slot);
            if joined == own {
                next.slots = next.slots.map(|other| if other == slot { 0 } else { other });
                emit(&next, Action::Close, slot);
            }
        }
    }

    /// The signature of these places, the new number of each slot, and whether it is mirrored.
    fn settle(self, places: &Places, may_mirror: bool) -> (Signature, [u8; 17], bool) {
        let (signature, numbers) = self.renumber(places);
        if may_mirror {
            let mut mirrored = *places;
            mirrored.pieces[..self.width].reverse();
            mirrored.slots[..self.width].reverse();
            let (image, image_numbers) = self.renumber(&mirrored);
            if self.preference(image) > self.preference(signature) {
                return (image, image_numbers, true);
            }
        }
        (signature, numbers, false)
    }

    /// Of two mirror images, the one with more groups on the right is kept. That measured a sixth fewer
    /// states at the peak than an arbitrary choice.
    fn preference(self, signature: Signature) -> (u32, u128) {
        let mut seen = 1_u32;
        let mut score = 0;
        for &slot in signature.places().slots[..self.width].iter().rev() {
            seen |= 1 << slot;
            score += seen.count_ones();
        }
        (score, signature.0)
    }

    fn renumber(self, places: &Places) -> (Signature, [u8; 17]) {
        let mut piece_numbers = [0; 17];
        let mut slot_numbers = [0; 17];
        let mut pieces = 0;
        let mut slots = 0;
        let mut bytes = [0; 16];
        let number = |numbers: &mut [u8; 17], count: &mut u8, old: u8| {
            let is_first = u8::from(numbers[usize::from(old)] == 0);
            *count += is_first;
            numbers[usize::from(old)] += is_first * *count;
            numbers[usize::from(old)]
        };
        for place in (0..self.places).filter(|&place| places.slots[place] != 0) {
            bytes[place] = number(&mut piece_numbers, &mut pieces, places.pieces[place])
                | number(&mut slot_numbers, &mut slots, places.slots[place]) << 4;
        }
        (Signature(u128::from_le_bytes(bytes)), slot_numbers)
    }
}
