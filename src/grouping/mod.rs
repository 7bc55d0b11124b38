//! Every way to deal items into groups: of given sizes ([`by_sizes`]), of any sizes ([`by_count`]), or of sizes in a
//! range ([`by_count_and_size`]).
//!
//! A listing is lazy, is counted by formula, and can start at any index. It can also give a
//! [`random`](Groupings::random) grouping, or treat equal items as one: see [`by_value`](Groupings::by_value).
//!
//! ```
//! use equipart::grouping;
//!
//! let cards: Vec<u8> = (0..52).collect();
//! let deals = grouping::by_sizes(&cards, &[13; 4])?;
//! assert_eq!(deals.total().to_string(), "53644737765488792839237440000");
//!
//! let hands = deals.at(53_644_737_765_488_792_839_237_439_999).expect("the last deal");
//! assert!(hands[0].iter().copied().eq(&cards[39..]));
//! # Ok::<(), equipart::Error>(())
//! ```
//!
//! # Order
//!
//! Items are told apart by position, never compared, and keep their order within a group. Groupings are
//! ordered by their first group, then by their second, and so on. Of two groups the smaller comes first, and
//! groups of one size compare lexicographically by position. This order is the same in every release.
//!
//! # Cost
//!
//! Iteration, [`visit`](Groupings::visit), [`at`](Groupings::at), [`range`](Groupings::range), `nth` and
//! `size_hint` never work out a total much past the index that they need. Their memory is linear in the items
//! and groups, and so, nearly, is their time: a fraction of a second for 100,000 items. The exception is a jump
//! in [`by_count_and_size`] when the least size is in the thousands, which is quadratic in that size.
//!
//! [`total`](Groupings::total), [`at_count`](Groupings::at_count) and, for [`by_sizes`], `last` calculate with
//! numbers as long as the total or the index. That takes long when those have many thousands of digits: see each
//! method.

mod by_value;
mod counting;
mod deal;
mod fixed_sizes;
mod free_sizes;

use std::fmt;
use std::hash::Hash;
use std::iter::FusedIterator;
use std::ops::{Bound, ControlFlow, RangeBounds};

pub use by_value::ByValue;
use deal::{Deal, LastTwo};
pub use deal::{Groups, GroupsIter};
use fixed_sizes::FixedSizes;
use free_sizes::FreeSizes;
use num_bigint::BigUint;

use crate::runtime::Random;
use crate::{Count, Error};

/// The most items that can be grouped: 2²⁴.
///
/// A listing keeps a few words for each item, even for items that take no memory themselves.
pub(crate) const MAX_ITEMS: usize = 1 << 24;

/// Every way to deal the items into groups of these sizes, in this order.
///
/// A size of 0 is an empty group, so there may be more groups than items. No items have exactly one grouping,
/// in which all groups, if there are any, are empty.
///
/// ```
/// use equipart::grouping::by_sizes;
///
/// let mut groupings = by_sizes(&['a', 'b', 'c'], &[1, 2])?;
/// assert_eq!(groupings.total(), 3);
/// assert_eq!(groupings.next(), Some(vec![vec![&'a'], vec![&'b', &'c']]));
/// assert_eq!(groupings.next(), Some(vec![vec![&'b'], vec![&'a', &'c']]));
/// # Ok::<(), equipart::Error>(())
/// ```
///
/// # Errors
///
/// [`Error::SizeMismatch`] if the sizes don't add up to the number of items, and [`Error::TooManyItems`] past
/// 2²⁴ items.
pub fn by_sizes<'a, T>(items: &'a [T], sizes: &[usize]) -> Result<Groupings<'a, T>, Error> {
    check_limit(items.len())?;
    let sum: u128 = sizes.iter().map(|&size| size as u128).sum();
    if sum != items.len() as u128 {
        return Err(Error::SizeMismatch { sum, items: items.len() });
    }
    Ok(Groupings::new(items, Plan::Fixed(FixedSizes::new(sizes))))
}

/// Every way to deal the items into this many groups, none of them empty.
///
/// More groups than items have no grouping, so the listing is empty. No items in no groups have exactly one.
///
/// ```
/// use equipart::grouping::by_count;
///
/// let items = ['a', 'b', 'c', 'd'];
/// assert_eq!(by_count(&items, 3)?.total(), 36);
/// assert_eq!(by_count(&items, 3)?.unlabelled().total(), 6);
/// assert_eq!(by_count(&items, 5)?.next(), None);
/// # Ok::<(), equipart::Error>(())
/// ```
///
/// # Errors
///
/// [`Error::NoGroups`] if there are items but no groups, and [`Error::TooManyItems`] past 2²⁴ items.
pub fn by_count<T>(items: &[T], groups: usize) -> Result<Groupings<'_, T>, Error> {
    by_count_and_size(items, groups, 1..)
}

/// Every way to deal the items into this many groups, each with a size in this range.
///
/// [`by_count`] is the case `1..`. A range that includes 0 allows empty groups. If no sizes in the range add up to the
/// items, the listing is empty. No items in no groups have exactly one grouping.
///
/// ```
/// use equipart::grouping::by_count_and_size;
///
/// let pupils: Vec<u8> = (0..23).collect();
/// let teams = by_count_and_size(&pupils, 5, 4..=5)?.unlabelled();
/// assert_eq!(teams.total(), 2_164_447_024_740);
/// let drawn = teams.random(7).expect("three teams of five, and two of four");
/// assert!(drawn.iter().all(|team| team.len() == 4 || team.len() == 5));
///
/// assert_eq!(by_count_and_size(&pupils, 5, ..=4)?.next(), None);
/// # Ok::<(), equipart::Error>(())
/// ```
///
/// # Errors
///
/// [`Error::NoGroups`] if there are items but no groups, [`Error::TooManyItems`] past 2²⁴ items, and
/// [`Error::TooManyGroups`] past 2²⁴ groups that may be empty.
pub fn by_count_and_size<T>(
    items: &[T],
    groups: usize,
    sizes: impl RangeBounds<usize>,
) -> Result<Groupings<'_, T>, Error> {
    check_limit(items.len())?;
    if groups == 0 && !items.is_empty() {
        return Err(Error::NoGroups);
    }
    if groups > MAX_ITEMS && sizes.contains(&0) {
        return Err(Error::TooManyGroups { groups });
    }
    if items.is_empty() && (groups == 0 || sizes.contains(&0)) {
        return by_sizes(items, &vec![0; groups]);
    }
    let mut allowed = (0..=items.len()).filter(|size| sizes.contains(size));
    let plan = allowed.next().and_then(|least| {
        let most = allowed.next_back().unwrap_or(least);
        FreeSizes::new(items.len(), groups, least..=most)
    });
    Ok(Groupings::new(items, plan.map_or(Plan::Impossible, Plan::Free)))
}

fn check_limit(items: usize) -> Result<(), Error> {
    if items > MAX_ITEMS { Err(Error::TooManyItems { items }) } else { Ok(()) }
}

/// `nth` skips up to this many groupings one by one, and finds a farther one from its index, which costs about a hundred steps.
const LONGEST_WALK: usize = 64;

/// A lazy listing of groupings, from [`by_sizes`], [`by_count`] or [`by_count_and_size`].
///
/// `nth`, `count` and `last` don't walk the listing. `size_hint` is exact whenever it fits a `usize`; if more
/// groupings are left, it gives `usize::MAX` and `count` panics. The [module's page](self) has the order and costs.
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
    /// The index in the whole listing at which the range set by [`Self::range`] starts, or 0.
    start: u128,
    /// How far past `start` the index of the next grouping is. The two are not added up, because their sum can pass 128 bits.
    passed: u128,
    /// The last value of `passed` that is in the range, if the range ends.
    span: Option<u128>,
    is_over: bool,
    /// The grouping that was listed last, or `None` if the next one must be found from its index.
    deal: Option<Deal>,
    /// The user's items, group after group, as the grouping listed last has them.
    dealt: Vec<&'a T>,
    /// Where the last two groups of `deal` lie. It is worked out again after each step that changes an earlier group.
    last_two: LastTwo,
}

impl<'a, T> Groupings<'a, T> {
    fn new(items: &'a [T], plan: Plan) -> Self {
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
    /// Groups of one size are interchangeable for [`by_sizes`], and otherwise all groups are. The groupings
    /// kept are those in which such groups ascend by first item, with empty groups first.
    /// They get new indices, so the listing starts over, without any [`range`](Self::range).
    ///
    /// ```
    /// let teams = equipart::grouping::by_sizes(&[0; 9], &[2, 2, 5])?;
    /// assert_eq!(teams.total(), 756);
    /// assert_eq!(teams.unlabelled().total(), 378);
    /// # Ok::<(), equipart::Error>(())
    /// ```
    pub fn unlabelled(self) -> Self {
        let plan = match self.plan {
            Plan::Fixed(plan) => Plan::Fixed(plan.unlabelled()),
            Plan::Free(plan) => Plan::Free(plan.unlabelled()),
            Plan::Impossible => Plan::Impossible,
        };
        Self::new(self.items, plan)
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
        let bins = match &self.plan {
            Plan::Fixed(plan) => Some(plan.bins()),
            Plan::Free(plan) => Some(plan.bins()),
            Plan::Impossible => None,
        };
        ByValue::new(self.items, bins)
    }

    /// One of the groupings, each as likely as any other, or `None` if there are none.
    ///
    /// It ignores [`range`](Self::range) and the iteration so far. A seed gives the same grouping on every run,
    /// but may give another in a later release.
    ///
    /// The time is nearly linear in the items. Where few random deals have the right sizes, it is about the number of
    /// groups times the root of the items. Unlabelled groups that may be empty take as long as [`total`](Self::total).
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
        let random = &mut Random::new(seed);
        let deal = match &self.plan {
            Plan::Fixed(plan) => plan.random(random),
            Plan::Free(plan) => plan.random(random)?,
            Plan::Impossible => return None,
        };
        Some(self.groups_of(&deal))
    }

    /// The number of groupings, by formula. It ignores [`range`](Self::range) and the iteration so far.
    ///
    /// Memory is linear in the items and in the length of the result. For [`by_sizes`], the time
    /// is that of a few long multiplications: under a second for 100,000 items. For
    /// [`by_count`], it is about quadratic in the length of the result: 100,000 items take a
    /// fraction of a second for 3 or 99,997 groups, seconds for 300, and about a minute for 50,000.
    ///
    /// For [`by_count_and_size`], call the items beyond every group's least size *spare*. For each spare item, it takes
    /// a few long operations for each group or for each allowed size, whichever are fewer, and it may hold one long
    /// number. Unlabelled groups that may be empty cost that for each number of groups in use.
    #[must_use]
    pub fn total(&self) -> Count {
        Count::from_big(match &self.plan {
            Plan::Fixed(plan) => plan.total(),
            Plan::Free(plan) => plan.total(),
            Plan::Impossible => BigUint::ZERO,
        })
    }

    /// The grouping at an index, without walking there, or `None` from the total on.
    ///
    /// It ignores [`range`](Self::range) and the iteration so far. A uniformly random index below the
    /// [`total`](Self::total) gives a uniformly random grouping.
    #[must_use]
    pub fn at(&self, index: u128) -> Option<Vec<Vec<&'a T>>> {
        self.at_big(index.into())
    }

    /// The grouping at an index of any size, or `None` from the total on. See [`at`](Self::at).
    ///
    /// At worst it takes a few operations on numbers as long as the index for each pair of an item and a group.
    /// For [`by_count`] it holds one such number for each group, or for each item beyond the
    /// number of groups, whichever are fewer. For [`by_sizes`], `last` takes as long as this
    /// does for the last index. For [`by_count_and_size`] with `k` groups, time and memory are up to `log k` times
    /// those of a table with a long number for each group and spare item, and of one line of it.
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
        deal.groups().map(|group| group.iter().map(|&at| &self.items[at]).collect()).collect()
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

    /// Moves to the next grouping when more than the last two groups must change, or finds it from its index if
    /// there is no current one.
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

    /// The first index past the range set by [`Self::range`], or `None` if the range has no end. It may exceed the
    /// number of groupings.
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
        let bounds = &self.deal.as_ref()?.bounds;
        Some(bounds.windows(2).map(|ends| self.dealt[ends[0]..ends[1]].to_vec()).collect())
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

// Derived impls of `Clone` and `Debug` would demand those traits of `T`.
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

/// Which groupings a listing holds, apart from what the items are.
#[derive(Clone)]
enum Plan {
    Fixed(FixedSizes),
    Free(FreeSizes),
    /// No grouping has the sizes that were asked for.
    Impossible,
}

impl Plan {
    /// The smaller of the number of groupings and `limit`. The cost depends on the limit, and not on how many
    /// groupings there are.
    fn total_up_to(&self, limit: BigUint) -> BigUint {
        match self {
            Self::Fixed(plan) => plan.tail(&limit).ways.min(limit),
            Self::Free(plan) => plan.total_or_more_than(&limit).min(limit),
            Self::Impossible => BigUint::ZERO,
        }
    }

    fn at(&self, index: BigUint) -> Option<Deal> {
        match self {
            Self::Fixed(plan) => plan.at(index),
            Self::Free(plan) => plan.at(index),
            Self::Impossible => None,
        }
    }

    fn last(&self) -> Option<Deal> {
        match self {
            Self::Fixed(plan) => plan.at(plan.total() - 1_u8),
            Self::Free(plan) => plan.last(),
            Self::Impossible => None,
        }
    }

    fn last_two(&self, deal: &Deal) -> LastTwo {
        match self {
            Self::Fixed(plan) => plan.last_two(deal),
            Self::Free(plan) => plan.last_two(deal),
            Self::Impossible => LastTwo::default(),
        }
    }

    /// Moves to the next grouping, and returns the first index of `deal.order` that changed. After `None`, `deal`
    /// is no valid grouping.
    fn step(&self, deal: &mut Deal) -> Option<usize> {
        match self {
            Self::Fixed(plan) => plan.step(deal),
            Self::Free(plan) => plan.step(deal),
            Self::Impossible => None,
        }
    }
}
