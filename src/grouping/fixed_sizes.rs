//! Counting, indexing and stepping when the size of each group is given.
//!
//! Interchangeable groups form a *class*. They ascend by first item, so all the items of a class's later groups
//! lie above the first item of an earlier one. In a labelled listing, each group is a class of its own.
//!
//! The item in a slot is the smallest of a *block* of slots: the rest of its group, or for a group's first slot, the
//! rest of its class. So the count is a product with one fraction for each slot, the items left over the block's size:
//!
//! ```text
//! sizes 2, 2     slots   0     1     2     3
//! labelled              4/2 × 3/1 × 2/2 × 1/1 = 6
//! unlabelled            4/4 × 3/1 × 2/2 × 1/1 = 3     ab|cd  ac|bd  ad|bc
//! ```
//!
//! The same fractions lead to the grouping at an index. A step gives a larger item to the last slot that can take one,
//! at a cost that is linear in the slots from there on for each slot that it tries.

use std::ops::Range;
use std::{iter, mem};

use num_bigint::BigUint;
use rustc_hash::FxHashMap;

use super::by_value::Bin;
use super::counting::product;
use super::deal::{Deal, IndexDescent, LastTwo, Tail};
use crate::runtime::Random;

#[derive(Clone)]
pub(super) struct FixedSizes {
    /// The index in `Deal::order` at which each group starts, and then the number of items.
    bounds: Vec<usize>,
    /// The groups that have items. Empty groups offer no choice.
    parts: Vec<Part>,
}

/// A group that is not empty.
#[derive(Clone)]
struct Part {
    slots: Range<usize>,
    /// Where the previous group that is interchangeable with this one begins. This group's first item must be above that one's.
    after: Option<usize>,
    /// The index in `FixedSizes::parts` of the next group that is interchangeable with this one.
    next: Option<usize>,
    /// The number of items in this group and in all later groups that are interchangeable with it.
    class_slots: usize,
}

/// One factor of the number of groupings: there are `choices / block` times as many ways to fill `Deal::order` from
/// index `slot` on as from the next index on.
struct Fraction {
    slot: usize,
    choices: usize,
    block: usize,
}

impl Part {
    /// The number of items of which the one in `slot` must be the smallest: the rest of its group, or for a group's first item,
    /// that group and all later ones that are interchangeable with it.
    fn block(&self, slot: usize) -> usize {
        if slot == self.slots.start { self.class_slots } else { self.slots.end - slot }
    }

    /// The index in `deal.order` of the smallest undealt item that may go to index `slot`, given that items ascend
    /// within a group, and interchangeable groups ascend by first item.
    fn first_candidate(&self, deal: &Deal, slot: usize) -> usize {
        let below = if slot == self.slots.start { self.after } else { Some(slot - 1) };
        below.map_or(slot, |below| deal.first_above(below, slot))
    }
}

impl FixedSizes {
    /// The groupings into groups of these sizes, with no two groups interchangeable. The sum of the sizes must not overflow.
    pub fn new(sizes: &[usize]) -> Self {
        let mut plan = Self { bounds: vec![0], parts: Vec::new() };
        let mut start = 0;
        for &size in sizes {
            if size > 0 {
                plan.parts.push(Part {
                    slots: start..start + size,
                    after: None,
                    next: None,
                    class_slots: size,
                });
            }
            start += size;
            plan.bounds.push(start);
        }
        plan
    }

    pub fn unlabelled(mut self) -> Self {
        let mut next_of_size = FxHashMap::default();
        for index in (0..self.parts.len()).rev() {
            let slots = self.parts[index].slots.clone();
            if let Some(next) = next_of_size.insert(slots.len(), index) {
                self.parts[next].after = Some(slots.start);
                self.parts[index].next = Some(next);
                self.parts[index].class_slots = slots.len() + self.parts[next].class_slots;
            }
        }
        self
    }

    /// The fractions whose product is the number of groupings: for each slot, from last to first, the items left over the size of
    /// the slot's block (see the top of this file). Fractions equal to 1 are left out.
    fn fractions(&self) -> impl Iterator<Item = Fraction> {
        let items = self.bounds[self.bounds.len() - 1];
        let of_part = move |part: &'_ Part| {
            let part = part.clone();
            part.slots.clone().rev().map(move |slot| Fraction {
                slot,
                choices: items - slot,
                block: part.block(slot),
            })
        };
        self.parts.iter().rev().flat_map(of_part).filter(|fraction| fraction.choices != fraction.block)
    }

    pub fn total(&self) -> BigUint {
        let (choices, blocks): (Vec<_>, Vec<_>) =
            self.fractions().map(|fraction| (fraction.choices, fraction.block)).unzip();
        product(&choices) / product(&blocks)
    }

    /// The end of `Deal::order` in which the groupings up to `index` differ, with the exact number of ways to fill it.
    pub fn tail(&self, index: &BigUint) -> Tail {
        let mut ways = BigUint::from(1_u8);
        for Fraction { slot, choices, block } in self.fractions() {
            if ways > *index {
                return Tail { start: slot + 1, ways };
            }
            ways = ways * choices / block;
        }
        Tail { start: 0, ways }
    }

    pub fn at(&self, index: BigUint) -> Option<Deal> {
        let Tail { start: tail, ways } = self.tail(&index);
        if index >= ways {
            return None;
        }
        let mut deal = Deal::first(self.bounds.clone());
        let mut descent = IndexDescent { index, ways };
        let mut waiting = Vec::new();
        for (index, part) in self.parts.iter().enumerate() {
            waiting.retain(|&other| other != index);
            for slot in part.slots.start.max(tail)..part.slots.end {
                let from = part.first_candidate(&deal, slot);
                descent.fill(&mut deal, slot, from, part.block(slot), |deal, item| {
                    self.barred(&waiting, deal, item)
                });
            }
            waiting.extend(part.next);
        }
        Some(deal)
    }

    /// How many unfilled positions can't take `item`, because their group's items must be above the first item of an earlier,
    /// interchangeable group. `waiting` has the next unfilled group of each other class that has been started.
    fn barred(&self, waiting: &[usize], deal: &Deal, item: usize) -> usize {
        let parts = waiting.iter().map(|&index| &self.parts[index]);
        parts
            .filter(|part| part.after.is_some_and(|slot| deal.order[slot] > item))
            .map(|part| part.class_slots)
            .sum()
    }

    /// A random grouping: shuffles the items, sorts each group, and then sorts interchangeable groups by their first items.
    pub fn random(&self, random: &mut Random) -> Deal {
        let mut deal = Deal::first(self.bounds.clone());
        random.shuffle(&mut deal.order);
        for head in self.parts.iter().filter(|part| part.after.is_none()) {
            let class = iter::successors(Some(head), |part| part.next.map(|next| &self.parts[next]));
            let mut groups = Vec::new();
            for part in class.clone() {
                let mut group = deal.order[part.slots.clone()].to_vec();
                group.sort_unstable();
                groups.push(group);
            }
            groups.sort_unstable();
            for (part, group) in class.zip(&groups) {
                deal.order[part.slots.clone()].copy_from_slice(group);
            }
        }
        deal
    }

    pub fn bins(&self) -> Vec<Bin> {
        let bin = |ends: &[usize]| Bin { least: ends[1] - ends[0], most: ends[1] - ends[0], twin: None };
        let mut bins: Vec<_> = self.bounds.windows(2).map(bin).collect();
        let group_of = |slot| self.bounds.partition_point(|&bound| bound <= slot) - 1;
        for part in &self.parts {
            bins[group_of(part.slots.start)].twin = part.after.map(group_of);
        }
        bins
    }

    pub fn last_two(&self, deal: &Deal) -> LastTwo {
        let [.., part, last] = self.parts.as_slice() else { return LastTwo::default() };
        let floor = last.after.map_or(0, |slot| deal.order[slot] + 1);
        LastTwo { start: part.slots.start, split: last.slots.start, floor }
    }

    pub fn step(&self, deal: &mut Deal) -> Option<usize> {
        let mut waiting = mem::take(&mut deal.scratch);
        waiting.clear();
        let changed = self.raise_a_slot(deal, &mut waiting);
        deal.scratch = waiting;
        changed
    }

    /// Steps to the next grouping. Finds the last index of `deal.order` that can take a larger item, gives it the
    /// next larger one, and returns it. Later indices get the smallest items that they may have.
    fn raise_a_slot(&self, deal: &mut Deal, waiting: &mut Vec<usize>) -> Option<usize> {
        for (index, part) in self.parts.iter().enumerate().rev() {
            waiting.retain(|&other| Some(other) != part.next);
            // The last group is skipped: it has no choice of items, and they already ascend, as undealt items must.
            let slots = if index + 1 < self.parts.len() { part.slots.clone() } else { 0..0 };
            for slot in slots.rev() {
                let at = deal.give_back(slot);
                let larger = deal.order.len() - at - 1;
                if larger >= part.block(slot) + self.barred(waiting, deal, deal.order[at]) {
                    deal.take(slot..part.slots.end, at + 1);
                    for later in self.parts[index + 1..].iter().filter(|later| later.after.is_some()) {
                        deal.take(later.slots.clone(), later.first_candidate(deal, later.slots.start));
                    }
                    return Some(slot);
                }
            }
            if part.after.is_some() {
                waiting.push(index);
            }
        }
        None
    }
}
