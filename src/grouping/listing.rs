//! The public listing: a place in a plan, and the items that it deals.

use std::fmt;
use std::hash::Hash;
use std::iter::FusedIterator;
use std::ops::{Bound, ControlFlow, RangeBounds};

use num_bigint::BigUint;

use super::deal::{Deal, LastTwo};
use super::plan::Plan;
use super::{ByValue, Groups};
use crate::Count;
use crate::runtime::Random;

/// `nth` walks this far, and jumps any further. A jump costs about as much as a hundred steps.
const LONGEST_WALK: usize = 64;

/// A lazy listing of groupings, from [`by_sizes`](super::by_sizes) or [`by_count`](super::by_count).
///
/// `nth`, `count` and `last` don't walk the listing. `size_hint` is exact whenever it fits a `usize`; if more
/// groupings are left, both it and `count` give `usize::MAX`. The [module's page](super) has the order and costs.
///
/// ```
/// let mut groupings = equipart::grouping::by_count(&["A", "B", "C", "D"], 3)?;
/// assert_eq!(groupings.nth(3), Some(vec![vec![&"A"], vec![&"B", &"C"], vec![&"D"]]));
/// assert_eq!(groupings.size_hint(), (32, Some(32)));
/// # Ok::<(), equipart::Error>(())
/// ```
#[must_use = "a listing does nothing until it is iterated or visited"]
pub struct Groupings<'a, T> {
    items: &'a [T],
    plan: Plan,
    /// The next index is `start + passed`. An open range can run past 128 bits, so they are kept apart.
    start: u128,
    passed: u128,
    /// The last value of `passed` that is in the range, if the range ends.
    span: Option<u128>,
    is_over: bool,
    /// The grouping before the next one, unless the next must be found from its index.
    deal: Option<Deal>,
    /// The items in the order of `deal`.
    dealt: Vec<&'a T>,
    /// Of `deal`. Only a step beyond those groups changes it.
    last_two: LastTwo,
}

impl<'a, T> Groupings<'a, T> {
    pub(super) fn new(items: &'a [T], plan: Plan) -> Self {
        Self {
            items,
            plan,
            start: 0,
            passed: 0,
            span: None,
            is_over: false,
            deal: None,
            dealt: Vec::new(),
            last_two: LastTwo::default(),
        }
    }

    /// Lists only once the groupings that differ by swapping interchangeable groups.
    ///
    /// Groups of one size are interchangeable for [`by_sizes`](super::by_sizes), and all groups are for
    /// [`by_count`](super::by_count). The groupings kept are those in which such groups ascend by first item.
    /// They get new indices, so the listing starts over, without any [`range`](Self::range).
    ///
    /// ```
    /// let teams = equipart::grouping::by_sizes(&[0; 9], &[2, 2, 5])?;
    /// assert_eq!(teams.total(), 756);
    /// assert_eq!(teams.unlabelled().total(), 378);
    /// # Ok::<(), equipart::Error>(())
    /// ```
    pub fn unlabelled(self) -> Self {
        Self::new(self.items, self.plan.unlabelled())
    }

    /// Lists only once the groupings that differ by swapping equal items.
    ///
    /// Call [`unlabelled`](Self::unlabelled) first to make groups interchangeable too. The listing starts over,
    /// without any [`range`](Self::range).
    ///
    /// ```
    /// let pairs = equipart::grouping::by_sizes(&[1, 1, 2, 2, 3, 3], &[2, 2, 2])?.unlabelled();
    /// assert_eq!(pairs.total(), 15);
    /// assert_eq!(pairs.by_value().count(), 5);
    /// # Ok::<(), equipart::Error>(())
    /// ```
    pub fn by_value(self) -> ByValue<'a, T>
    where
        T: Eq + Hash,
    {
        ByValue::new(self.items, &self.plan)
    }

    /// One of the groupings, each as likely as any other, or `None` if there are none.
    ///
    /// It ignores [`range`](Self::range) and the iteration so far. A seed gives the same grouping on every run,
    /// but may give another in a later release.
    ///
    /// The time is nearly linear in the items, unless [`by_count`](super::by_count) has `k` groups and at most
    /// about `k log₂ k` items. Then it is that of [`total`](Self::total) and [`at_count`](Self::at_count).
    ///
    /// ```
    /// let cards: Vec<u8> = (0..52).collect();
    /// let deals = equipart::grouping::by_sizes(&cards, &[13; 4])?;
    /// let hands = deals.random(7).expect("there are deals");
    /// assert!(hands.iter().all(|hand| hand.len() == 13));
    /// assert_eq!(deals.random(7), Some(hands));
    /// # Ok::<(), equipart::Error>(())
    /// ```
    #[must_use]
    pub fn random(&self, seed: u64) -> Option<Vec<Vec<&'a T>>> {
        self.plan.random(&mut Random::new(seed)).map(|deal| self.groups_of(&deal))
    }

    /// The number of groupings, by formula. It ignores [`range`](Self::range) and the iteration so far.
    ///
    /// Memory is linear in the items and in the length of the result. For [`by_sizes`](super::by_sizes), the time
    /// is that of a few long multiplications: under a second for 100,000 items. For
    /// [`by_count`](super::by_count), it is about quadratic in the length of the result: 100,000 items take a
    /// fraction of a second for 3 or 99,997 groups, seconds for 300, and about a minute for 50,000.
    #[must_use]
    pub fn total(&self) -> Count {
        Count::from_big(self.plan.total())
    }

    /// The grouping at an index, without walking there, or `None` from the total on.
    ///
    /// It ignores [`range`](Self::range) and the iteration so far. A uniformly random index below the
    /// [`total`](Self::total) gives a uniformly random grouping.
    #[must_use]
    pub fn at(&self, index: u128) -> Option<Vec<Vec<&'a T>>> {
        self.at_big(index.into())
    }

    /// Like [`at`](Self::at), for an index of any size.
    ///
    /// At worst it takes a few operations on numbers as long as the index for each pair of an item and a group.
    /// For [`by_count`](super::by_count) it holds one such number for each group, or for each item beyond the
    /// number of groups, whichever are fewer. For [`by_sizes`](super::by_sizes), `last` takes as long as this
    /// does for the last index.
    ///
    /// ```
    /// let items: Vec<u8> = (0..200).collect();
    /// let halves = equipart::grouping::by_sizes(&items, &[100, 100])?;
    /// assert!(halves.at_count(&"9".repeat(58).parse()?).is_some());
    /// assert!(halves.at_count(&halves.total()).is_none());
    /// # Ok::<(), equipart::Error>(())
    /// ```
    #[must_use]
    pub fn at_count(&self, index: &Count) -> Option<Vec<Vec<&'a T>>> {
        self.at_big(index.as_big().clone())
    }

    /// A new listing of the groupings at these indices only, such as one thread's share.
    ///
    /// Indices are those of [`at`](Self::at): an earlier range and the iteration so far are ignored. Indices from
    /// the total on are left out, and a range that ends before it starts is empty.
    ///
    /// ```
    /// let all = equipart::grouping::by_sizes(&[0; 9], &[2, 3, 4])?;
    /// assert_eq!(all.range(1000..2000).count(), 260);
    /// # Ok::<(), equipart::Error>(())
    /// ```
    pub fn range(&self, indices: impl RangeBounds<u128>) -> Self {
        let (start, passed) = match indices.start_bound() {
            Bound::Included(&start) => (start, 0),
            Bound::Excluded(&start) => (start, 1),
            Bound::Unbounded => (0, 0),
        };
        let span_to = |last: Option<u128>| last?.checked_sub(start);
        let span = match indices.end_bound() {
            Bound::Included(&last) => span_to(Some(last)),
            Bound::Excluded(&end) => span_to(end.checked_sub(1)),
            Bound::Unbounded => None,
        };
        let is_over = span.is_none() && indices.end_bound() != Bound::Unbounded;
        Self { start, passed, span, is_over, ..Self::new(self.items, self.plan.clone()) }
    }

    /// Lends each grouping that is left to the visitor, with no allocation for each.
    ///
    /// After a `Break`, the listing goes on from the next grouping.
    ///
    /// ```
    /// use std::ops::ControlFlow;
    ///
    /// let mut even_splits = 0;
    /// equipart::grouping::by_count(&[1, 2, 3, 4, 5, 6, 7], 2)?.unlabelled().visit(|groups| {
    ///     if groups.iter().all(|group| group.iter().copied().sum::<i32>() == 14) {
    ///         even_splits += 1;
    ///     }
    ///     ControlFlow::Continue(())
    /// });
    /// assert_eq!(even_splits, 4);
    /// # Ok::<(), equipart::Error>(())
    /// ```
    pub fn visit(&mut self, mut visitor: impl FnMut(Groups<'_, T>) -> ControlFlow<()>) {
        while let Some(bounds) = self.advance().and(self.deal.as_ref()).map(|deal| &deal.bounds) {
            if visitor(Groups::new(&self.dealt, bounds)).is_break() {
                break;
            }
        }
    }

    fn at_big(&self, index: BigUint) -> Option<Vec<Vec<&'a T>>> {
        self.plan.at(index).map(|deal| self.groups_of(&deal))
    }

    fn groups_of(&self, deal: &Deal) -> Vec<Vec<&'a T>> {
        let group =
            |bounds: &[usize]| deal.order[bounds[0]..bounds[1]].iter().map(|&at| &self.items[at]).collect();
        deal.bounds.windows(2).map(group).collect()
    }

    fn next_index(&self) -> BigUint {
        BigUint::from(self.start) + self.passed
    }

    /// Makes `deal` and `dealt` the next grouping, if there is one.
    #[inline]
    fn advance(&mut self) -> Option<()> {
        if self.is_over || self.span.is_some_and(|span| self.passed > span) {
            return None;
        }
        let quick = self.deal.as_mut().and_then(|deal| self.last_two.step(&mut deal.order, &mut self.dealt));
        if quick.is_none() && self.redeal().is_none() {
            self.is_over = true;
            return None;
        }
        self.passed += 1;
        Some(())
    }

    /// Advances by a step that reaches beyond the last two groups, or by a jump.
    #[inline(never)]
    fn redeal(&mut self) -> Option<()> {
        let (deal, changed) = if let Some(deal) = &mut self.deal {
            let changed = self.plan.step(deal)?;
            (deal, changed)
        } else {
            let deal = self.plan.at(self.next_index())?;
            (self.deal.insert(deal), 0)
        };
        self.dealt.truncate(changed);
        self.dealt.extend(deal.order[changed..].iter().map(|&at| &self.items[at]));
        self.last_two = self.plan.last_two(deal);
        Some(())
    }

    /// The index after the range, if that ends. It may be past the total.
    fn range_end(&self) -> Option<BigUint> {
        if self.is_over {
            Some(BigUint::ZERO)
        } else {
            self.span.map(|span| BigUint::from(self.start) + span + 1_u8)
        }
    }
}

impl<'a, T> Iterator for Groupings<'a, T> {
    type Item = Vec<Vec<&'a T>>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.advance()?;
        Some(
            self.deal
                .as_ref()?
                .bounds
                .windows(2)
                .map(|bounds| self.dealt[bounds[0]..bounds[1]].to_vec())
                .collect(),
        )
    }

    fn nth(&mut self, skipped: usize) -> Option<Self::Item> {
        if skipped <= LONGEST_WALK {
            (0..skipped).try_for_each(|_| self.advance())?;
        } else {
            self.passed = self.passed.saturating_add(skipped as u128);
            self.deal = None;
        }
        self.next()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let next = self.next_index();
        let too_far = &next + usize::MAX + 1_u8;
        let end = self.plan.total_up_to(self.range_end().filter(|end| *end < too_far).unwrap_or(too_far));
        let left = if end > next { usize::try_from(end - next).ok() } else { Some(0) };
        (left.unwrap_or(usize::MAX), left)
    }

    /// # Panics
    ///
    /// If more than `usize::MAX` are left, as the standard library's iterators do. [`Groupings::total`] has no such limit.
    fn count(self) -> usize {
        self.size_hint().1.expect("more than `usize::MAX` groupings are left: use `Groupings::total`")
    }

    fn last(self) -> Option<Self::Item> {
        let next = self.next_index();
        let Some(end) = self.range_end() else {
            let is_any_left = self.plan.total_up_to(&next + 1_u8) > next;
            return if is_any_left { self.plan.last().map(|deal| self.groups_of(&deal)) } else { None };
        };
        let end = self.plan.total_up_to(end);
        if end > next { self.at_big(end - 1_u8) } else { None }
    }
}

impl<T> FusedIterator for Groupings<'_, T> {}

// Deriving these would demand them of `T`.
impl<T> Clone for Groupings<'_, T> {
    fn clone(&self) -> Self {
        Self { plan: self.plan.clone(), deal: self.deal.clone(), dealt: self.dealt.clone(), ..*self }
    }
}

impl<T> fmt::Debug for Groupings<'_, T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("Groupings");
        fields
            .field("items", &self.items.len())
            .field("next_index", &self.next_index())
            .finish_non_exhaustive()
    }
}
