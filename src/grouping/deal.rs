//! One grouping: how it is stored, the moves that lead from it to another, and the view that a visitor gets.

use std::fmt;
use std::iter::FusedIterator;
use std::ops::Range;
use std::slice::Windows;

use num_bigint::BigUint;

/// A grouping of the items `0..n`, stored group after group in one array, whose positions are called *slots*. Items
/// ascend within a group.
///
/// ```text
/// grouping   1 4 | 0 | 2 3
/// order    [ 1 4   0   2 3 ]
/// bounds   [ 0     2   3     5 ]
/// ```
///
/// While a deal is being changed, the slots from some point on are the *pool*: the items not yet dealt, in
/// ascending order.
#[derive(Clone)]
pub(super) struct Deal {
    /// The items, group after group.
    pub order: Vec<usize>,
    /// The index in `order` at which each group starts, and then the number of items.
    pub bounds: Vec<usize>,
    /// A buffer that is reused when stepping to the next grouping, so that a step need not allocate.
    pub scratch: Vec<usize>,
}

/// Where the last two groups with items lie in `Deal::order`. Most steps to the next grouping only move items
/// between these two, which is quick. The default value stands for no such pair, and never steps.
#[derive(Clone, Copy, Default)]
pub(super) struct LastTwo {
    /// The first index in `Deal::order` whose item may change, within the earlier of the last two groups.
    pub start: usize,
    /// The index in `Deal::order` at which the last group starts.
    pub split: usize,
    /// The last group takes no item below this one.
    pub floor: usize,
}

impl LastTwo {
    /// Steps to the next way to share the items of the last two groups between them, if there is one. Each swap in
    /// `order` is also made in `mirror`.
    #[inline]
    pub fn step<T>(self, order: &mut [usize], mirror: &mut [T]) -> Option<()> {
        let mirror = &mut mirror[..order.len()];
        let largest = *order.last()?;
        let leaving = self.start + order[self.start..self.split].iter().rposition(|&item| item < largest)?;
        let item = order[leaving];
        if item < self.floor {
            return None;
        }
        let entering = self.split + count_below(&order[self.split..], item);
        let end = order.len();
        let mut swap = |one, other| {
            order.swap(one, other);
            mirror.swap(one, other);
        };
        swap(leaving, entering);
        // Exchange the items after `leaving` in its group with those after `entering` in the last group, which are all smaller.
        // This rotates by swaps, because the two runs are mostly too short to repay a call to `rotate_left`.
        let mut higher = leaving + 1..self.split;
        let mut lower = entering + 1..end;
        let mut lower_start = lower.start;
        while !higher.is_empty() && !lower.is_empty() {
            swap(higher.start, lower.start);
            higher.start += 1;
            lower.start += 1;
            if higher.is_empty() {
                higher = lower_start..lower.start;
                lower_start = lower.start;
            } else if lower.is_empty() {
                lower.start = lower_start;
            }
        }
        Some(())
    }
}

/// In a sorted list of up to this many items, a linear scan is quicker than a binary search.
const LONGEST_SCAN: usize = 16;

#[inline]
fn count_below(ascending: &[usize], item: usize) -> usize {
    if ascending.len() <= LONGEST_SCAN {
        ascending.iter().take_while(|&&other| other < item).count()
    } else {
        ascending.partition_point(|&other| other < item)
    }
}

impl Deal {
    /// The first grouping of a listing: the items in ascending order, cut into groups at `bounds`.
    pub fn first(bounds: Vec<usize>) -> Self {
        let items = bounds.last().copied().unwrap_or(0);
        Self { order: (0..items).collect(), bounds, scratch: Vec::new() }
    }

    /// The grouping that has these groups. The items of each must ascend.
    pub fn of_groups(groups: &[&[usize]]) -> Self {
        let mut bounds = vec![0];
        for group in groups {
            bounds.push(bounds[bounds.len() - 1] + group.len());
        }
        Self { order: groups.concat(), bounds, scratch: Vec::new() }
    }

    /// The items of each group.
    pub fn groups(&self) -> impl Iterator<Item = &[usize]> {
        self.bounds.windows(2).map(|ends| &self.order[ends[0]..ends[1]])
    }

    /// Moves the item at index `slot` of `order` into the sorted run of undealt items after it, and returns its new index.
    pub fn give_back(&mut self, slot: usize) -> usize {
        let item = self.order[slot];
        let mut at = slot;
        while let Some(&next) = self.order.get(at + 1).filter(|&&next| next < item) {
            self.order[at] = next;
            at += 1;
        }
        self.order[at] = item;
        at
    }

    /// Moves `slots.len()` items from index `from` of `order` to the indices `slots`, where the undealt items begin. The undealt
    /// items that they pass shift to the right, and stay sorted.
    pub fn take(&mut self, slots: Range<usize>, from: usize) {
        self.order[slots.start..from + slots.len()].rotate_right(slots.len());
    }

    /// The index in `order` of the first undealt item that is larger than `order[dealt]`. The undealt items ascend
    /// from index `pool`.
    pub fn first_above(&self, dealt: usize, pool: usize) -> usize {
        pool + count_below(&self.order[pool..], self.order[dealt])
    }
}

/// The last items or groups, which alone differ among the groupings up to some index of a listing. Counting only
/// their arrangements keeps the big integers short.
pub(super) struct Tail {
    /// The first index in `Deal::order` (for fixed sizes), or the first group (for free sizes), that may differ
    /// from the first grouping.
    pub start: usize,
    /// The number of ways to arrange this tail, or a lower bound on it that exceeds the wanted index. If the index is past the
    /// end of the listing, this is the listing's total.
    pub ways: BigUint,
}

/// Finds the grouping at an index of the listing by choosing one item at a time. `ways` counts the groupings that
/// agree with the choices so far, and `index` is the position of the wanted one among them.
pub(super) struct IndexDescent {
    pub index: BigUint,
    pub ways: BigUint,
}

impl IndexDescent {
    /// Chooses the item for index `slot` of `deal.order` among the undealt items from index `from` on. It must be the smallest of
    /// the items in `block` positions. `barred` gives the number of unfilled positions that an item is too small for. Over all
    /// groupings, an item stands equally often in each position that it may take, so the share of the groupings that choose it
    /// here is `block` over the number of those positions.
    ///
    /// The item must be the smallest of those in a block of `block` slots. `barred` counts the open slots
    /// that take only items above a given one. Over all the ways, a candidate stands equally often in each slot
    /// that it may take, so its share of the ways is `block` over the number of those slots.
    pub fn fill(
        &mut self,
        deal: &mut Deal,
        slot: usize,
        mut from: usize,
        block: usize,
        barred: impl Fn(&Deal, usize) -> usize,
    ) {
        // Once `index` is 0, every position takes the first item that it may, and `ways` is not needed again.
        while self.index != BigUint::ZERO {
            let choices = deal.order.len() - from - barred(deal, deal.order[from]);
            let with_candidate = &self.ways * block / choices;
            if self.index < with_candidate {
                self.ways = with_candidate;
                break;
            }
            self.index -= &with_candidate;
            self.ways -= with_candidate;
            from += 1;
        }
        deal.take(slot..slot + 1, from);
    }
}

/// One grouping, lent to the visitor of [`Groupings::visit`](super::Groupings::visit).
///
/// ```
/// use std::ops::ControlFlow;
///
/// equipart::grouping::by_sizes(&[7, 8, 9], &[1, 2])?.visit(|groups| {
///     assert_eq!(groups.len(), 2);
///     assert_eq!(groups.get(1), Some(&[&8, &9][..]));
///     assert_eq!(groups.iter().map(<[_]>::len).sum::<usize>(), 3);
///     ControlFlow::Break(())
/// });
/// # Ok::<(), equipart::Error>(())
/// ```
pub struct Groups<'a, T> {
    items: &'a [&'a T],
    bounds: &'a [usize],
}

impl<'a, T> Groups<'a, T> {
    pub(super) fn new(items: &'a [&'a T], bounds: &'a [usize]) -> Self {
        Self { items, bounds }
    }

    /// The number of groups.
    #[must_use]
    pub fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    /// Whether there are no groups, as in the one grouping of no items into no groups.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The items of a group, counted from 0.
    #[must_use]
    pub fn get(&self, group: usize) -> Option<&'a [&'a T]> {
        let &[start, end, ..] = self.bounds.get(group..)? else { return None };
        Some(&self.items[start..end])
    }

    /// The items of each group in turn.
    #[must_use]
    pub fn iter(
        &self,
    ) -> impl ExactSizeIterator<Item = &'a [&'a T]> + DoubleEndedIterator + FusedIterator + Clone + use<'a, T>
    {
        (*self).into_iter()
    }
}

// Derived impls of `Clone` and `Debug` would demand those traits of `T`.
impl<T> Copy for Groups<'_, T> {}

impl<T> Clone for Groups<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: fmt::Debug> fmt::Debug for Groups<'_, T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_list().entries(self.iter()).finish()
    }
}

impl<'a, T> IntoIterator for Groups<'a, T> {
    type Item = &'a [&'a T];
    type IntoIter = GroupsIter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        GroupsIter { items: self.items, bounds: self.bounds.windows(2) }
    }
}

impl<'a, T> IntoIterator for &Groups<'a, T> {
    type Item = &'a [&'a T];
    type IntoIter = GroupsIter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        (*self).into_iter()
    }
}

/// The items of each of the [`Groups`] in turn.
///
/// ```
/// use std::ops::ControlFlow;
///
/// let mut sizes = Vec::new();
/// equipart::grouping::by_sizes(&[7, 8, 9], &[1, 2])?.visit(|groups| {
///     for group in groups {
///         sizes.push(group.len());
///     }
///     ControlFlow::Break(())
/// });
/// assert_eq!(sizes, [1, 2]);
/// # Ok::<(), equipart::Error>(())
/// ```
pub struct GroupsIter<'a, T> {
    items: &'a [&'a T],
    bounds: Windows<'a, usize>,
}

impl<'a, T> Iterator for GroupsIter<'a, T> {
    type Item = &'a [&'a T];

    fn next(&mut self) -> Option<Self::Item> {
        self.bounds.next().map(|bounds| &self.items[bounds[0]..bounds[1]])
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.bounds.size_hint()
    }
}

impl<T> DoubleEndedIterator for GroupsIter<'_, T> {
    fn next_back(&mut self) -> Option<Self::Item> {
        self.bounds.next_back().map(|bounds| &self.items[bounds[0]..bounds[1]])
    }
}

impl<T> ExactSizeIterator for GroupsIter<'_, T> {}

impl<T> FusedIterator for GroupsIter<'_, T> {}

impl<T> Clone for GroupsIter<'_, T> {
    fn clone(&self) -> Self {
        Self { items: self.items, bounds: self.bounds.clone() }
    }
}

impl<T: fmt::Debug> fmt::Debug for GroupsIter<'_, T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_list().entries(self.clone()).finish()
    }
}
