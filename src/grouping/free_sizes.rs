//! Counting, indexing and stepping when only the number of groups is given.
//!
//! In an unlabelled listing all groups ascend by first item, so each starts with the smallest item of the pool.

use num_bigint::BigUint;

use super::arithmetic::factorial;
use super::deal::{Deal, Descent, LastTwo};
use super::multiset::Bin;
use super::stirling::{Countdown, stirling};
use crate::runtime::Random;

#[derive(Clone)]
pub(super) struct FreeSizes {
    items: usize,
    /// At least 1. It may exceed `items`, and then nothing of this length may be allocated.
    groups: usize,
    is_labelled: bool,
}

impl FreeSizes {
    pub fn new(items: usize, groups: usize) -> Self {
        Self { items, groups, is_labelled: true }
    }

    pub fn unlabelled(self) -> Self {
        Self { is_labelled: false, ..self }
    }

    /// How many slots at the start of each group offer no choice.
    fn forced(&self) -> usize {
        usize::from(!self.is_labelled)
    }

    fn labellings(&self, groups: usize) -> BigUint {
        if self.is_labelled { factorial(groups) } else { BigUint::from(1_u8) }
    }

    /// The ways to fill the last `groups` groups, when each earlier one has a single item.
    fn ways(&self, groups: usize) -> BigUint {
        let Some(spare) = self.items.checked_sub(self.groups) else { return BigUint::ZERO };
        stirling(groups, spare) * self.labellings(groups)
    }

    pub fn total(&self) -> BigUint {
        self.ways(self.groups)
    }

    /// A group before which the groupings up to `index` are all alike, and how many groupings start that way.
    /// If there is no grouping at `index`, that is the total.
    pub fn tail(&self, index: &BigUint) -> (usize, BigUint) {
        let mut groups = 1;
        loop {
            let ways = self.ways(groups);
            if ways > *index || groups == self.groups || self.groups > self.items {
                return (self.groups - groups, ways);
            }
            groups = self.groups.min(2 * groups);
        }
    }

    pub fn at(&self, mut index: BigUint) -> Option<Deal> {
        let (tail, ways) = self.tail(&index);
        if index >= ways {
            return None;
        }
        let mut deal = Deal::first((0..self.groups).chain([self.items]).collect());
        if index == BigUint::ZERO {
            return Some(deal);
        }
        let mut splits = Countdown::new(self.groups - tail - 1, self.items - self.groups);
        let mut labellings = self.labellings(self.groups - tail - 1);
        for group in tail..self.groups - 1 {
            index = self.fill_group(&mut deal, group, index, &mut splits, &labellings);
            splits.drop_group();
            if self.is_labelled {
                labellings /= self.groups - group - 1;
            }
        }
        Some(deal)
    }

    /// Gives a group the size and items that `index` calls for, and returns the index among the ways to go on.
    /// `splits` and `labellings` count those ways for a group of one item.
    fn fill_group(
        &self,
        deal: &mut Deal,
        group: usize,
        mut index: BigUint,
        splits: &mut Countdown,
        labellings: &BigUint,
    ) -> BigUint {
        let start = deal.bounds[group] + self.forced();
        let mut end = deal.bounds[group] + 1;
        let mut ways = BigUint::from(if self.is_labelled { self.items - start } else { 1 });
        let ways_on = loop {
            let ways_on = splits.value() * labellings;
            let of_this_size = &ways * &ways_on;
            if index < of_this_size {
                break ways_on;
            }
            index -= of_this_size;
            ways = ways * (self.items - end) / (end + 1 - start);
            end += 1;
            splits.drop_spare();
        };
        deal.bounds[group + 1] = end;
        let mut descent = Descent { index: &index / &ways_on, ways };
        for slot in start..end {
            let from = if slot == start { slot } else { deal.first_above(slot - 1, slot) };
            descent.fill(deal, slot, from, end - slot, |_, _| 0);
        }
        index % ways_on
    }

    /// The first group is as large as it can be, with the latest items. Each other group has one.
    pub fn last(&self) -> Option<Deal> {
        let spare = self.items.checked_sub(self.groups)?;
        let mut deal = Deal::first([0].into_iter().chain(spare + 1..=self.items).collect());
        deal.order[self.forced()..].rotate_left(self.groups - 1);
        if self.is_labelled {
            deal.order[spare + 1..].reverse();
        }
        Some(deal)
    }

    pub fn random(&self, random: &mut Random) -> Option<Deal> {
        if self.groups > self.items {
            return None;
        }
        if self.items / self.groups <= self.groups.ilog2() as usize {
            return self.at(random.exactly_below_big(&self.total()));
        }
        // With this many items, most throws leave no group empty.
        loop {
            let mut groups = vec![Vec::new(); self.groups];
            for item in 0..self.items {
                groups[random.exactly_below(self.groups as u64) as usize].push(item);
            }
            if groups.iter().all(|group| !group.is_empty()) {
                if !self.is_labelled {
                    let mut order: Vec<usize> = (0..groups.len()).collect();
                    order.sort_by_key(|&group| groups[group][0]);
                    groups = order.iter().map(|&group| std::mem::take(&mut groups[group])).collect();
                }
                return Some(Deal::of_groups(&groups));
            }
        }
    }

    pub fn bins(&self) -> Option<Vec<Bin>> {
        let twin = |group: usize| group.checked_sub(1).filter(|_| !self.is_labelled);
        let bin = |group| Bin { capacity: self.items, needs_an_item: true, twin: twin(group) };
        (self.groups <= self.items).then(|| (0..self.groups).map(bin).collect())
    }

    pub fn last_two(&self, deal: &Deal) -> LastTwo {
        let &[.., start, split, _] = deal.bounds.as_slice() else { return LastTwo::default() };
        LastTwo { start: start + self.forced(), split, floor: 0 }
    }

    pub fn step(&self, deal: &mut Deal) -> Option<usize> {
        let (group, slot) =
            (0..self.groups - 1).rev().find_map(|group| Some((group, self.raise(deal, group)?)))?;
        for later in group + 2..self.groups {
            deal.bounds[later] = deal.bounds[later - 1] + 1;
        }
        Some(slot)
    }

    /// Moves a group to its next choice of items, or else to the next size, and returns the first slot changed.
    /// Failing both, its items join the pool, which starts right after it.
    fn raise(&self, deal: &mut Deal, group: usize) -> Option<usize> {
        let start = deal.bounds[group];
        let end = deal.bounds[group + 1];
        for slot in (start + self.forced()..end).rev() {
            let at = deal.give_back(slot);
            if self.items - at > end - slot {
                deal.take(slot..end, at + 1);
                return Some(slot);
            }
        }
        let can_grow = self.items - end >= self.groups - group;
        can_grow.then(|| {
            deal.bounds[group + 1] += 1;
            start
        })
    }
}
