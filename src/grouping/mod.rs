//! Every way to deal items into groups: of given sizes ([`by_sizes`]), or of any sizes ([`by_count`]).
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
//! and groups, and so, nearly, is their time: a fraction of a second at most for 100,000 items.
//!
//! [`total`](Groupings::total), [`at_count`](Groupings::at_count) and, for [`by_sizes`], `last` calculate with
//! numbers as long as the total or the index. That takes long when those have many thousands of digits: see each
//! method.

mod arithmetic;
mod by_value;
mod deal;
mod fixed_sizes;
mod free_sizes;
mod groups;
mod listing;
mod multiset;
mod plan;
mod stirling;

pub use by_value::ByValue;
use fixed_sizes::FixedSizes;
use free_sizes::FreeSizes;
pub use groups::{Groups, GroupsIter};
pub use listing::Groupings;
use plan::Plan;

use crate::Error;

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
    check_limit(items.len())?;
    match (items.len(), groups) {
        (0, 0) => by_sizes(items, &[]),
        (_, 0) => Err(Error::NoGroups),
        _ => Ok(Groupings::new(items, Plan::Free(FreeSizes::new(items.len(), groups)))),
    }
}

fn check_limit(items: usize) -> Result<(), Error> {
    if items > MAX_ITEMS { Err(Error::TooManyItems { items }) } else { Ok(()) }
}
