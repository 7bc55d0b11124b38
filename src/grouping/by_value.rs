//! The public listing in which equal items are interchangeable.

use std::collections::HashMap;
use std::fmt;
use std::hash::Hash;
use std::iter::FusedIterator;

use super::multiset::Multiset;
use super::plan::Plan;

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
    /// For each item, its place when the items are sorted by value.
    ranks: Vec<usize>,
    /// The next grouping.
    next: Option<Multiset>,
}

impl<'a, T: Eq + Hash> ByValue<'a, T> {
    pub(super) fn new(items: &'a [T], plan: &Plan) -> Self {
        // A value is known by the position of its first item.
        let mut firsts = HashMap::new();
        let mut sorted: Vec<_> =
            items.iter().enumerate().map(|(at, item)| (*firsts.entry(item).or_insert(at), at)).collect();
        sorted.sort_unstable();
        let mut ranks = vec![0; items.len()];
        for (rank, &(_, at)) in sorted.iter().enumerate() {
            ranks[at] = rank;
        }
        let values = sorted.into_iter().map(|(value, _)| value).collect();
        Self { items, ranks, next: plan.bins().and_then(|bins| Multiset::first(bins, values)) }
    }
}

impl<'a, T> Iterator for ByValue<'a, T> {
    type Item = Vec<Vec<&'a T>>;

    fn next(&mut self) -> Option<Self::Item> {
        let next = self.next.as_mut()?;
        let mut groups = vec![Vec::new(); next.groups()];
        for (item, &rank) in self.items.iter().zip(&self.ranks) {
            groups[next.homes()[rank]].push(item);
        }
        if next.step().is_none() {
            self.next = None;
        }
        Some(groups)
    }
}

impl<T> FusedIterator for ByValue<'_, T> {}

// Deriving these would demand them of `T`.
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
