//! Listing the groupings of items of which some are equal.
//!
//! Items are placed one at a time, in order of value. Two rules leave one grouping of each kind: equal items go to
//! groups in ascending order, and a group takes no item while it holds just what its *twin*, the interchangeable group
//! before it, holds.
//!
//! ```text
//! a a b b in two unlabelled pairs     aa|bb     ab|ab     but not bb|aa: group 1 can't start while group 0 is empty
//! ```
//!
//! An item moves on to a later group only if the rest still fit, so there are no dead ends. A step costs at most a look
//! at each group for each item.

use std::collections::HashMap;
use std::fmt;
use std::hash::Hash;
use std::iter::FusedIterator;

/// A lazy listing of the groupings that differ by value, from [`Groupings::by_value`](super::Groupings::by_value).
///
/// Items keep their order within a group. The order of the groupings is the same on every run, but may change
/// from one release to the next. Memory is linear in the items and groups, however many groupings have been
/// listed. They have no formula and no indices, so `count`, `nth` and `last` walk the listing.
///
/// ```
/// let splits: Vec<_> = equipart::grouping::by_sizes(&['a', 'a', 'b'], &[1, 2])?.by_value().collect();
/// assert_eq!(splits, [[vec![&'a'], vec![&'a', &'b']], [vec![&'b'], vec![&'a', &'a']]]);
/// # Ok::<(), equipart::Error>(())
/// ```
#[must_use = "a listing does nothing until it is iterated"]
pub struct ByValue<'a, T> {
    items: &'a [T],
    /// For each item, its position when the items are sorted by value.
    ranks: Vec<usize>,
    /// The next grouping.
    next: Option<Multiset>,
}

impl<'a, T: Eq + Hash> ByValue<'a, T> {
    /// Lists the groupings of `items` into groups with the size limits in `bins`, which must allow one. `None`
    /// gives an empty listing.
    pub(super) fn new(items: &'a [T], bins: Option<Vec<Bin>>) -> Self {
        // Items can't be ordered, only compared for equality. So each value is represented by the position of the
        // first item that has it.
        let mut firsts = HashMap::new();
        let mut sorted: Vec<_> =
            items.iter().enumerate().map(|(at, item)| (*firsts.entry(item).or_insert(at), at)).collect();
        sorted.sort_unstable();
        let mut ranks = vec![0; items.len()];
        for (rank, &(_, at)) in sorted.iter().enumerate() {
            ranks[at] = rank;
        }
        let values = sorted.into_iter().map(|(value, _)| value).collect();
        Self { items, ranks, next: bins.and_then(|bins| Multiset::first(bins, values)) }
    }
}

impl<'a, T> Iterator for ByValue<'a, T> {
    type Item = Vec<Vec<&'a T>>;

    fn next(&mut self) -> Option<Self::Item> {
        let next = self.next.as_mut()?;
        let mut groups = vec![Vec::new(); next.bins.len()];
        for (item, &rank) in self.items.iter().zip(&self.ranks) {
            groups[next.homes[rank]].push(item);
        }
        if next.step().is_none() {
            self.next = None;
        }
        Some(groups)
    }
}

impl<T> FusedIterator for ByValue<'_, T> {}

// Derived impls of `Clone` and `Debug` would demand those traits of `T`.
impl<T> Clone for ByValue<'_, T> {
    fn clone(&self) -> Self {
        Self { items: self.items, ranks: self.ranks.clone(), next: self.next.clone() }
    }
}

impl<T> fmt::Debug for ByValue<'_, T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("ByValue").field("items", &self.items.len()).finish_non_exhaustive()
    }
}

/// What one group may hold.
#[derive(Clone, Copy)]
pub(super) struct Bin {
    /// The fewest items.
    pub least: usize,
    /// The most items.
    pub most: usize,
    /// The nearest earlier group that is interchangeable with this one.
    pub twin: Option<usize>,
}

/// A complete or partial grouping of items in which equal items are not told apart.
#[derive(Clone)]
struct Multiset {
    bins: Vec<Bin>,
    /// The value of each item, ascending.
    values: Vec<usize>,
    /// The group of each item placed so far.
    homes: Vec<usize>,
    /// The values in each group, ascending.
    held: Vec<Vec<usize>>,
    /// How many items the groups lack, together, to reach their least sizes.
    wanting: usize,
}

impl Multiset {
    /// The first grouping in the listing, for items with these values and groups with the size limits in `bins`.
    fn first(bins: Vec<Bin>, values: Vec<usize>) -> Option<Self> {
        let wanting = bins.iter().map(|bin| bin.least).sum();
        let mut first = Self { held: vec![Vec::new(); bins.len()], homes: Vec::new(), bins, values, wanting };
        first.fill()?;
        Some(first)
    }

    /// Steps to the next grouping: moves the last item that can go to a later group, and places the items after it afresh.
    fn step(&mut self) -> Option<()> {
        loop {
            let home = self.homes.pop()?;
            self.held[home].pop();
            self.wanting += usize::from(self.is_wanting(home));
            if let Some(group) = self.first_open(home + 1).filter(|&group| self.rest_fits_from(group)) {
                self.place(group);
                return self.fill();
            }
        }
    }

    /// Puts each item that is left in the first group that takes it.
    fn fill(&mut self) -> Option<()> {
        // The groups before `closed` take no more items of any value.
        let mut closed = 0;
        for item in self.homes.len()..self.values.len() {
            while self.is_closed(closed) {
                closed += 1;
            }
            let is_repeat = item > 0 && self.values[item - 1] == self.values[item];
            let from = if is_repeat { self.homes[item - 1].max(closed) } else { closed };
            self.place(self.first_open(from)?);
        }
        Some(())
    }

    fn place(&mut self, group: usize) {
        self.wanting -= usize::from(self.is_wanting(group));
        self.held[group].push(self.values[self.homes.len()]);
        self.homes.push(group);
    }

    fn is_wanting(&self, group: usize) -> bool {
        self.held[group].len() < self.bins[group].least
    }

    /// Whether the group can take no more items: it is full, or it has its least size and other groups need all the items left to
    /// reach theirs.
    fn is_closed(&self, group: usize) -> bool {
        let is_spare_item = self.wanting < self.values.len() - self.homes.len();
        self.held[group].len() == self.bins[group].most || !(is_spare_item || self.is_wanting(group))
    }

    /// The first group from `from` on that may take the next item.
    fn first_open(&self, from: usize) -> Option<usize> {
        (from..self.bins.len()).find(|&group| {
            !self.is_closed(group)
                && self.bins[group].twin.is_none_or(|twin| self.held[twin] != self.held[group])
        })
    }

    /// Whether the grouping can be finished if no further item with the next item's value goes to a group before `from`.
    fn rest_fits_from(&self, from: usize) -> bool {
        let value = self.values[self.homes.len()];
        let end = self.values.partition_point(|&other| other <= value);

        let earlier = |group: usize| {
            let held = &self.held[group];
            &held[..held.partition_point(|&other| other < value)]
        };
        // The most items that each group can have once all items equal to the next one are placed.
        let mut most: Vec<usize> = self.held[..from].iter().map(Vec::len).collect();
        let mut room = 0_usize;
        for (group, bin) in self.bins.iter().enumerate().skip(from) {
            let tied = bin.twin.filter(|&twin| earlier(twin) == earlier(group));
            most.push(tied.map_or(bin.most, |twin| most[twin]));
            room = room.saturating_add(most[group] - self.held[group].len());
        }
        // Groups that will still be below their least size once all items of this value are placed must be filled
        // from the later values.
        let lacking: usize =
            self.bins.iter().zip(most).map(|(bin, most)| bin.least.saturating_sub(most)).sum();
        room >= end - self.homes.len() && lacking <= self.values.len() - end
    }
}
