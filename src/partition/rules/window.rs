//! The quantities that are balanced between groups, and the ranges that rules allow for one group and for several together.

use std::fmt;
use std::ops::{Add, AddAssign, Index, IndexMut, Sub, SubAssign};

/// A quantity that is balanced between groups.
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
    /// The sum of a group's values in a [layer](crate::Search::layer), counted from 0.
    Layer(usize),
}

impl Measure {
    /// The measures of the two fields of a [`Pair`].
    pub(crate) const PAIR: [Self; 2] = [Self::Size, Self::Sum];

    pub(crate) fn noun(self) -> &'static str {
        if self == Self::Size { "size" } else { "sum" }
    }

    /// The words for this measure after "the rule for", such as "sizes" or "layer 2".
    pub(crate) fn subject(self) -> String {
        match self {
            Self::Layer(layer) => format!("layer {layer}"),
            _ => format!("{}s", self.noun()),
        }
    }

    /// The words that open a sentence about a layer, such as "in layer 2, ". Other measures have none.
    pub(crate) fn preface(self) -> String {
        if let Self::Layer(layer) = self { format!("in layer {layer}, ") } else { String::new() }
    }
}

/// One `T` for the size, and one for a second quantity. Inner loops keep just these two. The second is whichever of the sum
/// and the layers has the tightest rule, and its field is called `sum` in any case.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Pair<T> {
    pub size: T,
    pub sum: T,
}

/// The size and the sum of a set of cells.
pub type Amount = Pair<u64>;

impl<T> Pair<T> {
    #[inline]
    pub fn map<U>(self, mut change: impl FnMut(T) -> U) -> Pair<U> {
        Pair { size: change(self.size), sum: change(self.sum) }
    }

    #[inline]
    pub fn zip<U, V>(self, other: Pair<U>, mut combine: impl FnMut(T, U) -> V) -> Pair<V> {
        Pair { size: combine(self.size, other.size), sum: combine(self.sum, other.sum) }
    }

    #[inline]
    pub fn reduce(self, combine: impl Fn(T, T) -> T) -> T {
        combine(self.size, self.sum)
    }
}

impl Pair<bool> {
    #[inline]
    pub fn all(self) -> bool {
        self.reduce(|one, other| one & other)
    }
}

impl<T> Index<Measure> for Pair<T> {
    type Output = T;
    #[inline]
    fn index(&self, measure: Measure) -> &T {
        match measure {
            Measure::Size => &self.size,
            _ => &self.sum,
        }
    }
}

impl<T> IndexMut<Measure> for Pair<T> {
    #[inline]
    fn index_mut(&mut self, measure: Measure) -> &mut T {
        match measure {
            Measure::Size => &mut self.size,
            _ => &mut self.sum,
        }
    }
}

/// Implements an arithmetic operator for pairs, field by field.
macro_rules! by_measure {
    ($trait:ident $method:ident, $assigning_trait:ident $assigning_method:ident) => {
        impl<T: $trait<Output = T>> $trait for Pair<T> {
            type Output = Self;
            #[inline]
            fn $method(self, other: Self) -> Self {
                self.zip(other, T::$method)
            }
        }

        impl<T: $trait<Output = T> + Copy> $assigning_trait for Pair<T> {
            #[inline]
            fn $assigning_method(&mut self, other: Self) {
                *self = self.$method(other);
            }
        }
    };
}
by_measure!(Add add, AddAssign add_assign);
by_measure!(Sub sub, SubAssign sub_assign);

/// An inclusive range of whole numbers. It is empty if `min > max`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Window {
    pub min: u64,
    pub max: u64,
}

impl Window {
    pub const ZERO: Self = Self::new(0, 0);

    /// The sizes that any group may have, since none is empty.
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

    /// How far an amount lies outside the window, or 0 if it is inside.
    pub fn distance_to(self, amount: u64) -> u64 {
        self.min.saturating_sub(amount).max(amount.saturating_sub(self.max))
    }

    pub fn widened(self, reach: u64) -> Self {
        Self::new(self.min.saturating_sub(reach), self.max.saturating_add(reach))
    }

    /// A narrower window, centred on the amount that lies the share `through` of the way from `min` to `max`. On each side it
    /// reaches `share` of the distance from there to the nearer of those two, but at least `unit` if there is room.
    pub fn narrowed(self, through: f64, share: f64, unit: f64) -> Self {
        let width = (self.max - self.min) as f64;
        let room = width * through.min(1.0 - through);
        let reach = (share * room).max(unit.min(room));
        let least = (width * through - reach) as u64;
        let most = (width * through + reach).ceil() as u64;
        Self::new(self.min.saturating_add(least).min(self.max), self.min.saturating_add(most).min(self.max))
    }

    /// The smallest window that holds both.
    pub fn hull(self, other: Self) -> Self {
        Self::new(self.min.min(other.min), self.max.max(other.max))
    }

    /// The numbers that, times `unit`, are in this window.
    pub fn divided_by(self, unit: u64) -> Self {
        Self::new(self.min.div_ceil(unit), self.max / unit)
    }

    /// The range of n for which n numbers, each within this window, can add up to `total`.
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

    /// The amounts in this window that one group can have, if `others` more groups within the same window take the rest of
    /// `total`.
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

impl Add for Window {
    type Output = Self;
    /// The range of the sums of one number from each window.
    #[inline]
    fn add(self, other: Self) -> Self {
        Self::new(self.min.saturating_add(other.min), self.max.saturating_add(other.max))
    }
}

/// The sizes and the sums that a group may have.
pub type Windows = Pair<Window>;

impl Windows {
    #[inline]
    pub fn contains(self, amount: Amount) -> bool {
        self.zip(amount, Window::contains).all()
    }

    pub fn hull(self, other: Self) -> Self {
        self.zip(other, Window::hull)
    }

    /// How many groups within these windows can fill a piece exactly, as far as arithmetic tells.
    #[inline]
    pub fn groups_in(self, piece: Amount) -> Window {
        self.zip(piece, Window::parts_of).reduce(Window::intersection)
    }

    /// What this many groups within these windows hold together.
    #[inline]
    pub fn times(self, groups: usize) -> Capacities {
        self.map(|window| Capacity::of(window, groups))
    }
}

/// The least and the most that several groups hold together. Adding up their windows can pass 64 bits.
#[derive(Debug, Clone, Copy, Default)]
pub struct Capacity {
    pub least: u128,
    pub most: u128,
}

impl Capacity {
    #[inline]
    pub fn of(window: Window, groups: usize) -> Self {
        Self { least: u128::from(window.min) * groups as u128, most: u128::from(window.max) * groups as u128 }
    }

    #[inline]
    pub fn holds(self, total: u64) -> bool {
        (self.least..=self.most).contains(&u128::from(total))
    }

    /// The end of the capacity that `total` lies beyond: `least` if it is below, `most` if it is above, and `None` if it is
    /// within.
    pub fn exceeded_by(self, total: u64) -> Option<u128> {
        (!self.holds(total)).then(|| u128::from(total).clamp(self.least, self.most))
    }

    /// The range of what is left of `total` once these groups have taken their share.
    pub fn leftover(self, total: u64) -> Window {
        let left_by = |taken: u128| u128::from(total).saturating_sub(taken) as u64;
        Window::new(left_by(self.most), left_by(self.least))
    }
}

impl Add for Capacity {
    type Output = Self;
    #[inline]
    fn add(self, other: Self) -> Self {
        Self { least: self.least + other.least, most: self.most + other.most }
    }
}

impl Sub for Capacity {
    type Output = Self;
    /// The capacity without some of its groups.
    #[inline]
    fn sub(self, other: Self) -> Self {
        Self { least: self.least - other.least, most: self.most - other.most }
    }
}

pub type Capacities = Pair<Capacity>;

impl Capacities {
    #[inline]
    pub fn holds(self, total: Amount) -> bool {
        self.zip(total, Capacity::holds).all()
    }

    pub fn leftover(self, total: Amount) -> Windows {
        self.zip(total, Capacity::leftover)
    }
}
