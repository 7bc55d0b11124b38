//! Counting, indexing, stepping and drawing when the groups' sizes may vary within one range.
//!
//! Groups are filled one after another from the *pool* of items not yet dealt. A group's size is held to what leaves
//! the later groups neither too few items nor too many, so every choice can be completed:
//!
//! ```text
//! 5 items, 2 groups of 2..=3     size 2: ab|cde  ac|bde  ...  de|abc     indices 0 to 9
//!                                size 3: abc|de  abd|ce  ...  cde|ab     indices 10 to 19
//! ```
//!
//! To reach an index, each group skips whole sizes, and then whole choices of items, by their counts. A step changes
//! the last group that can change, and gives the later ones their smallest sizes. Its cost is linear in the slots
//! from that group on.
//!
//! In an unlabelled listing, empty groups come first. The others ascend by first item, so each starts with the
//! smallest item of the pool.

use std::ops::RangeInclusive;

use num_bigint::BigUint;

use super::by_value::Bin;
use super::counting::{Countdown, Shape, binomial};
use super::deal::{Deal, IndexDescent, LastTwo, Tail};
use super::fixed_sizes::FixedSizes;
use crate::runtime::Random;

/// The groupings of some items into a number of groups whose sizes lie in one range. There is at least one item,
/// and one grouping.
#[derive(Clone, Copy)]
pub(super) struct FreeSizes {
    items: usize,
    groups: usize,
    shape: Shape,
}

impl FreeSizes {
    /// The groupings of one item or more into labelled groups, or `None` if groups of these sizes can't hold just
    /// that many items.
    pub fn new(items: usize, groups: usize, sizes: RangeInclusive<usize>) -> Option<Self> {
        let least = *sizes.start();
        let spare = items.checked_sub(groups.checked_mul(least)?)?;
        let most = (least + spare).min(*sizes.end());
        let shape = Shape { least, most, is_labelled: true };
        (items <= groups.saturating_mul(most)).then_some(Self { items, groups, shape })
    }

    pub fn unlabelled(self) -> Self {
        Self { shape: Shape { is_labelled: false, ..self.shape }, ..self }
    }

    /// The number of items that are left when every group has the least size.
    fn spare(&self) -> usize {
        self.items - self.groups * self.shape.least
    }

    /// How many of a group's items are not a choice: 1 if groups are unlabelled, since each starts with the
    /// smallest item left, or else 0.
    fn forced(&self) -> usize {
        usize::from(!self.shape.is_labelled)
    }

    /// The index in `Deal::order` at which `group` starts, if the group before it starts at `previous` and is as
    /// small as it can be.
    fn earliest_start(&self, group: usize, previous: usize) -> usize {
        let room = (self.groups - group).saturating_mul(self.shape.most);
        (previous + self.shape.least.max(self.forced())).max(self.items.saturating_sub(room))
    }

    /// Splits the listing into *sections* that can be counted by formula. If groups are unlabelled and may be empty, there is one
    /// for each number of groups in use, without the empty groups. Otherwise the whole listing is one section.
    fn sections(self) -> impl DoubleEndedIterator<Item = Self> {
        let mut shape = self.shape;
        let mut in_use = self.groups..=self.groups;
        if shape.least < self.forced() {
            shape.least = 1;
            in_use = self.items.div_ceil(shape.most)..=self.items.min(self.groups);
        }
        in_use.map(move |groups| Self { groups, shape, ..self })
    }

    /// Puts empty groups in front of a grouping that left them out, until it has `self.groups` groups.
    fn padded(&self, mut deal: Deal) -> Deal {
        let missing = self.groups + 1 - deal.bounds.len();
        deal.bounds.splice(..0, vec![0; missing]);
        deal
    }

    pub fn total(&self) -> BigUint {
        self.sections().map(|section| section.shape.ways(section.groups, section.spare())).sum()
    }

    /// The number of groupings if it is at most `limit`, and otherwise some number above `limit`.
    pub fn total_or_more_than(&self, limit: &BigUint) -> BigUint {
        let mut total = BigUint::ZERO;
        for section in self.sections() {
            total += section.tail(limit).ways;
            if total > *limit {
                break;
            }
        }
        total
    }

    /// The last groups, enough of them to hold all that differs among the groupings up to `index`. `self` must come
    /// from `sections`.
    fn tail(&self, index: &BigUint) -> Tail {
        let mut groups = 1;
        loop {
            let spare = self.spare().min(self.shape.width().saturating_mul(groups));
            // First count only the groupings whose sizes are as equal as can be, which is quick. If that count already exceeds
            // `index`, the full count is not needed.
            let mut ways = self.even_sizes(groups, spare).tail(index).ways;
            if ways <= *index {
                ways = self.shape.ways(groups, spare);
            }
            if ways > *index || groups == self.groups {
                return Tail { start: self.groups - groups, ways };
            }
            groups = self.groups.min(2 * groups);
        }
    }

    /// The groupings into `groups` groups of fixed sizes, which share `spare` items beyond the least size as evenly as they can.
    fn even_sizes(&self, groups: usize, spare: usize) -> FixedSizes {
        let sizes: Vec<usize> =
            (0..groups).map(|group| self.shape.least + (spare + group) / groups).collect();
        let plan = FixedSizes::new(&sizes);
        if self.shape.is_labelled { plan } else { plan.unlabelled() }
    }

    pub fn at(&self, mut index: BigUint) -> Option<Deal> {
        for section in self.sections() {
            let tail = section.tail(&index);
            if index < tail.ways {
                return Some(self.padded(section.descend(tail.start, index)));
            }
            index -= tail.ways;
        }
        None
    }

    /// The grouping at `index`, given that the groups before `first_changed` are as at index 0. `self` must come from `sections`.
    fn descend(&self, first_changed: usize, mut index: BigUint) -> Deal {
        let mut deal = Deal::first(vec![0; self.groups].into_iter().chain([self.items]).collect());
        self.shrink_from(&mut deal, 0);
        if index == BigUint::ZERO {
            return deal;
        }
        let changed = self.groups - first_changed;
        let spare = self.items - deal.bounds[first_changed] - changed * self.shape.least;
        let mut countdown = Countdown::new(self.shape, changed - 1, spare);
        for group in first_changed..self.groups - 1 {
            index = self.fill_group(&mut deal, group, index, &mut countdown);
        }
        deal
    }

    /// Gives a group the size and items that `index` calls for, and returns the index among the ways to fill the
    /// later groups.
    fn fill_group(
        &self,
        deal: &mut Deal,
        group: usize,
        mut index: BigUint,
        countdown: &mut Countdown,
    ) -> BigUint {
        let later = self.groups - group - 1;
        let start = deal.bounds[group] + self.forced();
        let mut end = self.earliest_start(group + 1, deal.bounds[group]);
        let mut choices = binomial(self.items - start, end - start);
        let completions = loop {
            let completions = countdown.ways(later, self.items - end - later * self.shape.least);
            let of_this_size = &choices * &completions;
            if index < of_this_size {
                break completions;
            }
            index -= of_this_size;
            choices = choices * (self.items - end) / (end + 1 - start);
            end += 1;
        };
        deal.bounds[group + 1] = end;
        let mut descent = IndexDescent { index: &index / &completions, ways: choices };
        for slot in start..end {
            let from = if slot == start { slot } else { deal.first_above(slot - 1, slot) };
            descent.fill(deal, slot, from, end - slot, |_, _| 0);
        }
        index % completions
    }

    /// The last grouping: each group in turn is as large as it can be, and takes the latest items that it may.
    pub fn last(&self) -> Option<Deal> {
        let section = self.sections().next_back()?;
        let Shape { least, most, .. } = section.shape;
        let mut deal = Deal::first(vec![0]);
        let mut pool = 0..self.items;
        for later in (0..section.groups).rev() {
            let size = most.min(pool.len() - later * least);
            deal.order.extend(pool.by_ref().take(self.forced()));
            let latest = pool.end - (size - self.forced());
            deal.order.extend(latest..pool.end);
            pool.end = latest;
            deal.bounds.push(deal.order.len());
        }
        Some(self.padded(deal))
    }

    /// Draws the sizes of a random grouping, and then shuffles the items into groups of those sizes.
    pub fn random(&self, random: &mut Random) -> Option<Deal> {
        let section = self.random_section(random)?;
        let sizes = section.thrown_sizes(random).unwrap_or_else(|| section.poisson_sizes(random));
        let deal = FixedSizes::new(&sizes).random(random);
        let mut groups: Vec<&[usize]> = deal.groups().collect();
        if !self.shape.is_labelled {
            groups.sort_unstable();
        }
        Some(self.padded(Deal::of_groups(&groups)))
    }

    /// Draws one of the `sections` of the listing, one for each number of groups in use, in proportion to its
    /// number of groupings.
    fn random_section(&self, random: &mut Random) -> Option<Self> {
        if self.sections().nth(1).is_none() {
            return self.sections().next();
        }
        let totals: Vec<BigUint> = self.sections().map(|section| section.total()).collect();
        let mut index = random.exactly_below_big(&totals.iter().sum());
        for (section, total) in self.sections().zip(totals) {
            if index < total {
                return Some(section);
            }
            index -= total;
        }
        None
    }

    /// Draws the groups' sizes by putting each item in a random group. Gives `None` if a few tries all break the range of sizes.
    fn thrown_sizes(&self, random: &mut Random) -> Option<Vec<usize>> {
        /// How often to try random groups for all items before `poisson_sizes` takes over. More tries waste time if
        /// the range of sizes is narrow.
        const THROWS: usize = 8;
        for _ in 0..THROWS {
            let mut sizes = vec![0; self.groups];
            for _ in 0..self.items {
                sizes[random.exactly_below(self.groups as u64) as usize] += 1;
            }
            if sizes.iter().all(|size| (self.shape.least..=self.shape.most).contains(size)) {
                return Some(sizes);
            }
        }
        None
    }

    /// Draws each size from a Poisson distribution that is cut to the range, until the sizes add up to the items.
    ///
    /// A list of sizes then has a chance in proportion to 1 / (size! size! ...), as its number of groupings is. That
    /// holds at any rate. At the rate that gives the right mean, the number of tries is about the root of the items.
    fn poisson_sizes(&self, random: &mut Random) -> Vec<usize> {
        let mean_spare = self.spare() as f64 / self.groups as f64;
        let mut rates = 1e-20_f64..1e20;
        let mut weights = Vec::new();
        for _ in 0..40 {
            let rate = (rates.start * rates.end).sqrt();
            weights = self.poisson_weights(rate);
            let excess: f64 =
                (0_u32..).zip(&weights).map(|(spare, weight)| weight * (f64::from(spare) - mean_spare)).sum();
            if excess < 0.0 { rates.start = rate } else { rates.end = rate }
        }
        let mut sum = 0.0;
        for weight in &mut weights {
            sum += *weight;
            *weight = sum;
        }
        loop {
            let mut draw = || {
                let point = (random.bits() >> 11) as f64 / (1_u64 << 53) as f64 * sum;
                self.shape.least + weights.iter().take_while(|&&up_to| up_to < point).count()
            };
            let sizes: Vec<usize> = (0..self.groups).map(|_| draw()).collect();
            if sizes.iter().sum::<usize>() == self.items {
                return sizes;
            }
        }
    }

    /// For each size from the least, `rate^size / size!`. The largest is scaled to 1, so that none overflows.
    fn poisson_weights(&self, rate: f64) -> Vec<f64> {
        let Shape { least, most, .. } = self.shape;
        let peak = (rate as usize).clamp(least, most);
        let mut weights = vec![1.0; most - least + 1];
        for size in peak + 1..=most {
            weights[size - least] = weights[size - least - 1] * rate / size as f64;
        }
        for size in (least..peak).rev() {
            weights[size - least] = weights[size - least + 1] * (size + 1) as f64 / rate;
        }
        weights
    }

    pub fn bins(&self) -> Vec<Bin> {
        let Shape { least, most, is_labelled } = self.shape;
        let twin = |group: usize| if is_labelled { None } else { group.checked_sub(1) };
        (0..self.groups).map(|group| Bin { least, most, twin: twin(group) }).collect()
    }

    pub fn last_two(&self, deal: &Deal) -> LastTwo {
        match *deal.bounds.as_slice() {
            [.., start, split, end] if start < split && split < end => {
                LastTwo { start: start + self.forced(), split, floor: 0 }
            }
            _ => LastTwo::default(),
        }
    }

    pub fn step(&self, deal: &mut Deal) -> Option<usize> {
        let (group, slot) =
            (0..self.groups - 1).rev().find_map(|group| Some((group, self.raise(deal, group)?)))?;
        self.shrink_from(deal, group + 1);
        Some(slot)
    }

    /// Makes each group from `first` on as small as it can be. The last group takes what is left.
    fn shrink_from(&self, deal: &mut Deal, first: usize) {
        for group in first + 1..self.groups {
            deal.bounds[group] = self.earliest_start(group, deal.bounds[group - 1]);
        }
    }

    /// Moves a group to its next choice of items, or else to its next size, and returns the first index of `deal.order` that
    /// changed. If it has neither, its items join the undealt ones, which start right after the group.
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
        let needed_later = (self.groups - group - 1) * self.shape.least.max(self.forced());
        if end - start == self.shape.most || self.items - end <= needed_later {
            return None;
        }
        deal.bounds[group + 1] += 1;
        Some(start)
    }
}
