//! Sizes and sums, and the ranges that rules allow for them.

use std::fmt;
use std::ops::{Add, AddAssign, Sub, SubAssign};

/// One of the two things that are balanced between groups.
///
/// ```
/// use equipart::{Grid, Outcome, Search, partition::Measure};
///
/// let grid: Grid = "1 1 / 1 2".parse()?;
/// let Outcome::Impossible(reason) = Search::new(&grid, 2).find()? else { unreachable!() };
/// assert_eq!(reason.measure(), Some(Measure::Sum));
/// # Ok::<(), equipart::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Measure {
    /// The number of a group's cells.
    Size,
    /// The sum of a group's values.
    Sum,
}

impl Measure {
    pub(crate) const BOTH: [Self; 2] = [Self::Size, Self::Sum];

    pub(crate) fn noun(self) -> &'static str {
        match self {
            Self::Size => "size",
            Self::Sum => "sum",
        }
    }
}

/// The size and sum of a set of cells.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Amount {
    pub size: u64,
    pub sum: u64,
}

impl Amount {
    #[inline]
    pub fn of_cell(value: u32) -> Self {
        Self { size: 1, sum: value.into() }
    }

    pub fn of(self, measure: Measure) -> u64 {
        match measure {
            Measure::Size => self.size,
            Measure::Sum => self.sum,
        }
    }
}

impl Add for Amount {
    type Output = Self;
    #[inline]
    fn add(self, other: Self) -> Self {
        Self { size: self.size + other.size, sum: self.sum + other.sum }
    }
}

impl Sub for Amount {
    type Output = Self;
    #[inline]
    fn sub(self, other: Self) -> Self {
        Self { size: self.size - other.size, sum: self.sum - other.sum }
    }
}

impl AddAssign for Amount {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl SubAssign for Amount {
    #[inline]
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

/// An inclusive range of whole numbers. It is empty if `min > max`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Window {
    pub min: u64,
    pub max: u64,
}

impl Window {
    /// No group is empty.
    pub const POSITIVE: Self = Self::new(1, u64::MAX);

    pub const fn new(min: u64, max: u64) -> Self {
        Self { min, max }
    }

    #[inline]
    pub fn contains(self, amount: u64) -> bool {
        self.min <= amount && amount <= self.max
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.min > self.max
    }

    #[inline]
    pub fn is_exact(self) -> bool {
        self.min == self.max
    }

    #[inline]
    pub fn intersection(self, other: Self) -> Self {
        Self::new(self.min.max(other.min), self.max.min(other.max))
    }

    pub fn hull(self, other: Self) -> Self {
        Self::new(self.min.min(other.min), self.max.max(other.max))
    }

    /// The numbers that, times `unit`, are in this window.
    pub fn divided_by(self, unit: u64) -> Self {
        Self::new(self.min.div_ceil(unit), self.max / unit)
    }

    /// How many parts, each within this window, can add up to `total`.
    #[inline]
    pub fn parts_of(self, total: u64) -> Self {
        let fewest = if total == 0 {
            0
        } else if self.max == 0 {
            u64::MAX
        } else {
            total.div_ceil(self.max)
        };
        Self::new(fewest, total.checked_div(self.min).unwrap_or(u64::MAX))
    }

    /// The part of this window that leaves a rest of `total` for `others` more parts within it.
    #[inline]
    pub fn leaving_room(self, total: u64, others: u64) -> Self {
        let left_by = |each: u64| total.saturating_sub(each.saturating_mul(others));
        self.intersection(Self::new(left_by(self.max), left_by(self.min)))
    }
}

impl fmt::Display for Window {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_exact() { self.min.fmt(f) } else { write!(f, "{} to {}", self.min, self.max) }
    }
}

/// The sizes and sums that a group may have.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Bounds {
    pub size: Window,
    pub sum: Window,
}

impl Bounds {
    #[inline]
    pub fn contains(self, amount: Amount) -> bool {
        self.size.contains(amount.size) && self.sum.contains(amount.sum)
    }

    pub fn of(self, measure: Measure) -> Window {
        match measure {
            Measure::Size => self.size,
            Measure::Sum => self.sum,
        }
    }

    pub fn hull(self, other: Self) -> Self {
        Self { size: self.size.hull(other.size), sum: self.sum.hull(other.sum) }
    }

    /// How many groups within these bounds can fill a piece exactly, as far as arithmetic tells.
    #[inline]
    pub fn groups_in(self, piece: Amount) -> Window {
        self.size.parts_of(piece.size).intersection(self.sum.parts_of(piece.sum))
    }
}

/// The least and the most that several groups hold together. Sums of sums can pass 64 bits.
#[derive(Debug, Clone, Copy, Default)]
pub struct Capacity {
    pub least: u128,
    pub most: u128,
}

impl Capacity {
    #[inline]
    pub fn add(&mut self, window: Window, groups: usize) {
        self.least += u128::from(window.min) * groups as u128;
        self.most += u128::from(window.max) * groups as u128;
    }

    /// The capacity of all the groups but one.
    #[inline]
    pub fn without(self, window: Window) -> Self {
        Self { least: self.least - u128::from(window.min), most: self.most - u128::from(window.max) }
    }

    #[inline]
    pub fn holds(self, total: u64) -> bool {
        (self.least..=self.most).contains(&total.into())
    }

    /// What these groups can leave of `total`.
    pub fn leftover(self, total: u64) -> Window {
        let left_by = |taken: u128| u128::from(total).saturating_sub(taken) as u64;
        Window::new(left_by(self.most), left_by(self.least))
    }
}
