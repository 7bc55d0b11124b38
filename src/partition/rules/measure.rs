//! The list of quantities that are balanced between groups.

use std::ops::{Add, AddAssign, Index, IndexMut, Sub, SubAssign};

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
    pub(crate) const ALL: [Self; 2] = [Self::Size, Self::Sum];

    pub(crate) fn noun(self) -> &'static str {
        match self {
            Self::Size => "size",
            Self::Sum => "sum",
        }
    }
}

/// One value for each quantity. Code that holds for any quantity goes through [`Measure::ALL`] or the
/// methods here. Only code that means sizes or sums in particular names a field.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct PerMeasure<T> {
    pub size: T,
    pub sum: T,
}

/// What a set of cells holds.
pub type Amount = PerMeasure<u64>;

impl<T> PerMeasure<T> {
    #[inline]
    pub fn from_fn(mut value: impl FnMut(Measure) -> T) -> Self {
        Self { size: value(Measure::Size), sum: value(Measure::Sum) }
    }

    #[inline]
    pub fn map<U>(self, mut change: impl FnMut(T) -> U) -> PerMeasure<U> {
        PerMeasure { size: change(self.size), sum: change(self.sum) }
    }

    #[inline]
    pub fn zip<U, V>(self, other: PerMeasure<U>, mut combine: impl FnMut(T, U) -> V) -> PerMeasure<V> {
        PerMeasure { size: combine(self.size, other.size), sum: combine(self.sum, other.sum) }
    }

    #[inline]
    pub fn reduce(self, combine: impl Fn(T, T) -> T) -> T {
        combine(self.size, self.sum)
    }
}

impl PerMeasure<bool> {
    #[inline]
    pub fn all(self) -> bool {
        self.reduce(|one, other| one & other)
    }
}

impl<T> Index<Measure> for PerMeasure<T> {
    type Output = T;
    #[inline]
    fn index(&self, measure: Measure) -> &T {
        match measure {
            Measure::Size => &self.size,
            Measure::Sum => &self.sum,
        }
    }
}

impl<T> IndexMut<Measure> for PerMeasure<T> {
    #[inline]
    fn index_mut(&mut self, measure: Measure) -> &mut T {
        match measure {
            Measure::Size => &mut self.size,
            Measure::Sum => &mut self.sum,
        }
    }
}

macro_rules! by_measure {
    ($trait:ident $method:ident, $assigning_trait:ident $assigning_method:ident) => {
        impl<T: $trait<Output = T>> $trait for PerMeasure<T> {
            type Output = Self;
            #[inline]
            fn $method(self, other: Self) -> Self {
                self.zip(other, T::$method)
            }
        }

        impl<T: $trait<Output = T> + Copy> $assigning_trait for PerMeasure<T> {
            #[inline]
            fn $assigning_method(&mut self, other: Self) {
                *self = self.$method(other);
            }
        }
    };
}
by_measure!(Add add, AddAssign add_assign);
by_measure!(Sub sub, SubAssign sub_assign);
