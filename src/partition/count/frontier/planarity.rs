//! What it takes to join each group's pieces below the frontier, with four neighbours. With eight,
//! paths can cross, and nothing is ruled out here.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::signature::{Places, Signature};

/// The places that are not blank, each as its slot and its piece.
type PlaceList = SmallVec<[(u8, u8); 16]>;

/// Bytes for each list that is remembered, with room for the table to grow.
const ENTRY_BYTES: usize = 168;

/// Remembers which orders of pieces can be joined without crossing. Few are left after [`simplified`].
#[derive(Default)]
pub struct Planarity(FxHashMap<PlaceList, bool>);

impl Planarity {
    pub fn allows(&mut self, signature: Signature) -> bool {
        let Places { pieces, slots } = signature.places();
        self.is_joinable(slots.into_iter().zip(pieces).filter(|&(slot, _)| slot != 0).collect())
    }

    pub fn bytes(&self) -> usize {
        ENTRY_BYTES * self.0.len()
    }

    /// Each call drops a place, so the depth is below 16.
    fn is_joinable(&mut self, list: PlaceList) -> bool {
        let list = simplified(list);
        if list.is_empty() {
            return true;
        }
        if let Some(&known) = self.0.get(&list) {
            return known;
        }
        // A path may pass under a place whose piece can be reached at another.
        let is_spare = |&place: &usize| list.iter().filter(|&&other| other == list[place]).count() > 1;
        let is_joinable = (0..list.len()).filter(is_spare).any(|place| {
            let mut rest = list.clone();
            rest.remove(place);
            self.is_joinable(rest)
        });
        self.0.insert(list, is_joinable);
        is_joinable
    }
}

/// Joins neighbours in one group, and drops groups that are in one piece. Neither is in another's way.
fn simplified(mut list: PlaceList) -> PlaceList {
    loop {
        let mut kept = 0;
        for place in 0..list.len() {
            let this = list[place];
            let before = list[kept.max(1) - 1];
            if kept == 0 || this.0 != before.0 {
                list[kept] = this;
                kept += 1;
            } else if this != before {
                list.iter_mut().filter(|other| **other == this).for_each(|other| *other = before);
            }
        }
        list.truncate(kept);
        let mut pieces_of = [0_u16; 16];
        for &(slot, piece) in &list {
            pieces_of[usize::from(slot)] |= 1 << piece;
        }
        list.retain(|&mut (slot, _)| !pieces_of[usize::from(slot)].is_power_of_two());
        if list.len() == kept || list.is_empty() {
            return list;
        }
    }
}

/// By slot, from 1: the fewest cells that bridge the gaps between its pieces, if column `x` is next.
/// Joining two columns takes a cell under each column between them, and under one of them. The last cell
/// that every group needs is under the other.
pub fn bridges(signature: Signature, x: usize) -> [u8; 16] {
    let Places { mut pieces, slots } = signature.places();
    let mut bridges = [0; 16];
    let mut last_place = [None; 16];
    // The bytes of each are its cells and its two ends, so that the shortest sorts first.
    let mut gaps = [0_u32; 16];
    let mut count = 0;
    for (place, slot) in (0..).zip(slots).filter(|&(_, slot)| slot != 0) {
        let last = last_place[usize::from(slot)].replace(place);
        if let Some(last) = last.filter(|&last| pieces[usize::from(last)] != pieces[usize::from(place)]) {
            // The cell just done can be reached from its side.
            let cells = place - last - u8::from(usize::from(last) + 1 == x);
            gaps[count] = u32::from_be_bytes([0, cells, last, place]);
            count += 1;
        }
    }
    gaps[..count].sort_unstable();
    for gap in &gaps[..count] {
        let [_, cells, left, right] = gap.to_be_bytes();
        let one = pieces[usize::from(left)];
        let other = pieces[usize::from(right)];
        if one != other {
            bridges[usize::from(slots[usize::from(left)])] += cells;
            pieces = pieces.map(|piece| if piece == one { other } else { piece });
        }
    }
    bridges
}
