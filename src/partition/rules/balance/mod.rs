//! What is asked of the groups' sizes, or of their sums.

mod text;
mod windows;

use std::borrow::Borrow;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::RangeInclusive;
use std::sync::Arc;

use super::Window;
use crate::Grid;
pub use windows::Quota;

/// How the cells, or the total value, are shared out between the groups.
///
/// Give one to [`Search::sizes`](crate::Search::sizes) or [`Search::sums`](crate::Search::sums).
/// Windows are inclusive and hold for every group, the last one too. A rule that makes no sense is an
/// [`Error`](crate::Error) when the search runs.
///
/// | rule | each group has | text |
/// |---|---|---|
/// | [`equal()`](Self::equal) | exactly total / k | `equal` |
/// | [`shares([7, 2, 1])`](Self::shares) | exactly its share of the total | `7:2:1` |
/// | [`each([10, 6, 4])`](Self::each) | exactly its listed amount | `10,6,4` |
/// | [`between(4..=6)`](Self::between) | any amount in the range | `4..=6` |
/// | [`at_least(13)`](Self::at_least), [`at_most(6)`](Self::at_most) | any amount from, or up to, that | `13..`, `..=6` |
/// | [`ranges([0..=6, 2..=3])`](Self::ranges) | any amount in its own range | `0..=6,2..=3` |
/// | [`any()`](Self::any) | any amount | `any` |
///
/// The first three set a target, and take a tolerance. Tolerances of different kinds add up: a group may have what any
/// of them allows, so `equal+-1%~` is within 1% or else as even as whole numbers can be.
///
/// | tolerance | each group has | text |
/// |---|---|---|
/// | [`.rounded()`](Self::rounded) | its target, rounded down or up | `equal~`, `7:2:1~` |
/// | [`.within(2)`](Self::within) | at most 2 from its target | `equal+-2` |
/// | [`.within_percent(0.5)`](Self::within_percent) | at most 0.5% from its target | `equal+-0.5%` |
///
/// The text of every rule that makes sense parses back to it. A list of one entry is `10,` or `10:`. Shares may be
/// written as decimals, such as `0.7:0.2:0.1`, and each of several ranges may have an open end.
/// With the `serde` feature, a rule is stored as that text in a string, and one that makes no sense for
/// any number of groups, such as an empty list or a NaN percentage, fails to be written or read.
///
/// ```
/// use equipart::{Balance, Grid, Search};
///
/// let rule = Balance::shares([7, 2, 1]).rounded();
/// assert_eq!("7:2:1~".parse::<Balance>()?, rule);
///
/// let search = Search::new(&Grid::filled(5, 6, 1)?, 3).sizes(rule).sums(Balance::any());
/// let found = search.find()?.into_partition().expect("a rectangle can be cut into any sizes");
/// assert!(found.groups().map(|group| group.len()).eq([21, 6, 3]));
/// # Ok::<(), equipart::Error>(())
/// ```
#[derive(Clone, PartialEq, Eq, Hash)]
#[must_use]
pub struct Balance {
    target: Target,
    tolerance: Tolerance,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Target {
    Equal,
    Shares(Arc<[u64]>),
    Each(Arc<[u64]>),
    Between(Span),
    Ranges(Arc<[Span]>),
    Any,
}

/// A range whose ends may be open. That only shows in its text, so `..=6` equals `0..=6`.
#[derive(Clone, Copy)]
struct Span {
    min: Option<u64>,
    max: Option<u64>,
}

impl Span {
    fn closed(range: &RangeInclusive<u64>) -> Self {
        Self { min: Some(*range.start()), max: Some(*range.end()) }
    }

    fn window(self) -> Window {
        Window::new(self.min.unwrap_or(0), self.max.unwrap_or(u64::MAX))
    }
}

impl PartialEq for Span {
    fn eq(&self, other: &Self) -> bool {
        self.window() == other.window()
    }
}

impl Eq for Span {}

impl Hash for Span {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.window().hash(state);
    }
}

/// A group may have any amount that one of these allows. With none, it must have its target exactly.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Tolerance {
    is_rounded: bool,
    distance: Option<u64>,
    /// The bits of an `f64`, which unlike the number are `Eq` and `Hash`.
    percent_bits: Option<u64>,
}

impl Tolerance {
    const EXACT: Self = Self { is_rounded: false, distance: None, percent_bits: None };
    const ROUNDED: Self = Self { is_rounded: true, ..Self::EXACT };

    fn percent(self) -> Option<f64> {
        self.percent_bits.map(f64::from_bits)
    }
}

impl Balance {
    /// Each group has exactly total / k. This is the default.
    pub fn equal() -> Self {
        Self::exactly(Target::Equal)
    }

    /// Group i has exactly `shares[i] / (the sum of all shares)` of the total.
    ///
    /// That is seldom a whole number, so a tolerance such as [`rounded`](Self::rounded) usually
    /// follows. There must be k shares, and not all of them 0.
    pub fn shares(shares: impl IntoIterator<Item = impl Borrow<u64>>) -> Self {
        Self::exactly(Target::Shares(list(shares)))
    }

    /// Group i has exactly `amounts[i]`. There must be k amounts.
    pub fn each(amounts: impl IntoIterator<Item = impl Borrow<u64>>) -> Self {
        Self::exactly(Target::Each(list(amounts)))
    }

    /// Each group has any amount in the range, which must not be empty.
    pub fn between(range: RangeInclusive<u64>) -> Self {
        Self::exactly(Target::Between(Span::closed(&range)))
    }

    /// Each group has this amount or more.
    pub fn at_least(least: u64) -> Self {
        Self::exactly(Target::Between(Span { min: Some(least), max: None }))
    }

    /// Each group has this amount or less. It still has at least one cell.
    pub fn at_most(most: u64) -> Self {
        Self::exactly(Target::Between(Span { min: None, max: Some(most) }))
    }

    /// Group i has any amount in `ranges[i]`. There must be k ranges, and none may be empty. Groups are
    /// interchangeable only if their ranges have the same ends.
    pub fn ranges(ranges: impl IntoIterator<Item = impl Borrow<RangeInclusive<u64>>>) -> Self {
        let spans = ranges.into_iter().take(Grid::MAX_CELLS + 1).map(|range| Span::closed(range.borrow()));
        Self::exactly(Target::Ranges(spans.collect()))
    }

    /// Each group has any amount. It still has at least one cell.
    pub fn any() -> Self {
        Self::exactly(Target::Any)
    }

    /// Allows the target rounded down or up: as even as whole numbers can be.
    pub fn rounded(mut self) -> Self {
        self.tolerance.is_rounded = true;
        self
    }

    /// Allows anything at most `distance` from the target, which is not rounded first: 4.5 ± 1 is 4
    /// or 5.
    pub fn within(mut self, distance: u64) -> Self {
        self.tolerance.distance = Some(distance);
        self
    }

    /// Allows anything at most `percent` % from the target. It must be finite and not negative.
    ///
    /// It counts as the decimal that it prints as, not as the nearest binary fraction, so
    /// 1000 ± 0.3% reaches 1003.
    pub fn within_percent(mut self, percent: f64) -> Self {
        // Adding zero turns -0 into 0, which prints without a sign.
        self.tolerance.percent_bits = Some((percent + 0.0).to_bits());
        self
    }

    fn exactly(target: Target) -> Self {
        Self { target, tolerance: Tolerance::EXACT }
    }
}

impl Default for Balance {
    fn default() -> Self {
        Self::equal()
    }
}

impl fmt::Debug for Balance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Balance({self})")
    }
}

/// No grid has more groups than cells, so an endless list is read only until it is too long.
fn list(entries: impl IntoIterator<Item = impl Borrow<u64>>) -> Arc<[u64]> {
    entries.into_iter().take(Grid::MAX_CELLS + 1).map(|entry| *entry.borrow()).collect()
}
