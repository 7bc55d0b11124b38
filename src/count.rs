//! Exact counts of any size.

use std::borrow::Borrow;
use std::cmp::Ordering;
use std::fmt;
use std::iter::Sum;
use std::num::TryFromIntError;
use std::ops::{Add, AddAssign};
use std::str::FromStr;

use num_bigint::BigUint;
use num_traits::ToPrimitive;

use crate::Error;

/// An exact natural number of any size. It prints and parses as decimal digits.
///
/// With the `serde` feature, a count is stored as those digits in a string, so that no format rounds it.
///
/// ```
/// use equipart::Count;
///
/// let huge: Count = "1000000000000000000000000000000000000000".parse()?;
/// assert!(huge > Count::from(u64::MAX));
/// assert_eq!(huge.to_u128(), None);
/// assert_eq!(Count::from(1200) + Count::from(60), 1260);
/// assert!(huge > 1 && u64::try_from(huge).is_err());
/// # Ok::<(), equipart::Error>(())
/// ```
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Count(BigUint);

impl Count {
    /// A count from a number of 128 bits.
    ///
    /// This is not a `From` impl, because with a second one `Count::from(0)` would not compile.
    ///
    /// ```
    /// assert_eq!(equipart::Count::from_u128(1 << 100).to_u128(), Some(1 << 100));
    /// ```
    #[must_use]
    pub fn from_u128(number: u128) -> Self {
        Self(number.into())
    }

    /// The nearest `f64`, or infinity if the number is too large for one.
    ///
    /// ```
    /// use equipart::Count;
    ///
    /// assert_eq!(Count::from(1260).to_f64(), 1260.0);
    /// assert_eq!("9".repeat(400).parse::<Count>()?.to_f64(), f64::INFINITY);
    /// # Ok::<(), equipart::Error>(())
    /// ```
    #[must_use]
    pub fn to_f64(&self) -> f64 {
        self.0.to_f64().unwrap_or(f64::INFINITY)
    }

    /// The number, if it fits in 128 bits.
    #[must_use]
    pub fn to_u128(&self) -> Option<u128> {
        u128::try_from(&self.0).ok()
    }

    // `from_big` is not a `From` impl, because that would make `BigUint`, a dependency's type, part of the public API.
    pub(crate) fn from_big(number: BigUint) -> Self {
        Self(number)
    }

    pub(crate) fn as_big(&self) -> &BigUint {
        &self.0
    }
}

impl From<u64> for Count {
    fn from(number: u64) -> Self {
        Self(number.into())
    }
}

impl PartialEq<u64> for Count {
    fn eq(&self, other: &u64) -> bool {
        self.to_u128() == Some(u128::from(*other))
    }
}

impl PartialOrd<u64> for Count {
    fn partial_cmp(&self, other: &u64) -> Option<Ordering> {
        Some(self.to_u128().map_or(Ordering::Greater, |own| own.cmp(&u128::from(*other))))
    }
}

impl TryFrom<&Count> for u64 {
    type Error = TryFromIntError;

    fn try_from(count: &Count) -> Result<Self, TryFromIntError> {
        Self::try_from(count.to_u128().unwrap_or(u128::MAX))
    }
}

impl TryFrom<Count> for u64 {
    type Error = TryFromIntError;

    fn try_from(count: Count) -> Result<Self, TryFromIntError> {
        Self::try_from(&count)
    }
}

impl<C: Borrow<Self>> AddAssign<C> for Count {
    fn add_assign(&mut self, other: C) {
        self.0 += &other.borrow().0;
    }
}

impl<C: Borrow<Self>> Add<C> for Count {
    type Output = Self;

    fn add(mut self, other: C) -> Self {
        self += other;
        self
    }
}

impl<C: Borrow<Count>> Add<C> for &Count {
    type Output = Count;

    fn add(self, other: C) -> Count {
        self.clone() + other
    }
}

impl<C: Borrow<Self>> Sum<C> for Count {
    fn sum<I: Iterator<Item = C>>(counts: I) -> Self {
        counts.fold(Self::default(), Self::add)
    }
}

impl fmt::Display for Count {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.0, formatter)
    }
}

impl fmt::Debug for Count {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl FromStr for Count {
    type Err = Error;

    /// Reads one or more decimal digits.
    ///
    /// # Errors
    ///
    /// [`Error::Text`] for empty text or any other character, signs and spaces included.
    fn from_str(text: &str) -> Result<Self, Error> {
        let error = |column, found: &str| Error::Text {
            line: 1,
            column,
            message: format!("a count is made of the digits 0 to 9, but found {found}"),
        };
        if let Some((before, stray)) = text.chars().enumerate().find(|(_, found)| !found.is_ascii_digit()) {
            return Err(error(before + 1, &format!("{stray:?}")));
        }
        text.parse().map(Self).map_err(|_| error(1, "nothing"))
    }
}
