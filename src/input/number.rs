//! Decimal numbers, read and scaled on their digits.

use crate::text::is_digits;

/// The significant digits that are kept: ten for a `u32`, and the rest for what rounding drops.
const KEPT_DIGITS: i64 = 30;

/// What rounding drops is measured to this many places.
const DRIFT_PLACES: u32 = 18;

/// One, in the units of [`Scaled::drift`].
pub(super) const DRIFT_UNIT: i128 = 10i128.pow(DRIFT_PLACES);

/// Beyond what any `decimals` and any run of digits can make up for, and far from overflow.
const MAX_EXPONENT: i64 = 1 << 48;

/// What stands before the decimal places of a number. The other mark may separate thousands.
///
/// See [`Reader::decimal_mark`](crate::grid::Reader::decimal_mark) for an example.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DecimalMark {
    /// `1,234.5`
    Point,
    /// `1.234,5`
    Comma,
}

/// `digits` × 10^`exponent`. Equal numbers compare equal, however they were spelled.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Number {
    pub negative: bool,
    digits: u128,
    exponent: i64,
    /// Digits other than 0 followed the kept ones.
    cut: bool,
}

/// A number, scaled and rounded.
pub(super) struct Scaled {
    pub(super) value: u32,
    pub(super) exact: bool,
    /// The rounded value less the true one.
    pub(super) drift: i128,
}

impl Number {
    pub(crate) fn parse(word: &str, mark: DecimalMark) -> Option<Self> {
        let (negative, word) = signed(word);
        let (word, exponent) = match word.split_once(['e', 'E']) {
            Some((word, exponent)) => (word, parse_exponent(exponent)?),
            None => (word, 0),
        };
        let mark = if mark == DecimalMark::Point { '.' } else { ',' };
        let (whole, part) = word.split_once(mark).unwrap_or((word, ""));
        let is_valid = (is_digits(whole) || is_grouped(whole)) && is_digits(part);
        // A comma without a digit on each side is a separator.
        let is_stray = word.starts_with(',') || word.ends_with(',');
        if !is_valid || is_stray || (whole.is_empty() && part.is_empty()) {
            return None;
        }
        let mut number = Self { negative, exponent: exponent - part.len() as i64, ..Self::default() };
        // Zeros wait until another digit follows, so that `digits` never ends in one.
        let mut kept = 0;
        let mut waiting = 0;
        for digit in whole.bytes().chain(part.bytes()).filter(u8::is_ascii_digit) {
            waiting += 1;
            if digit == b'0' {
                continue;
            }
            if kept == 0 {
                waiting = 1;
            }
            if kept + waiting > KEPT_DIGITS {
                number.cut = true;
            } else {
                number.digits = number.digits * 10u128.pow(waiting as u32) + u128::from(digit - b'0');
                kept += waiting;
                waiting = 0;
            }
        }
        number.exponent += waiting;
        Some(if number.digits == 0 { Self::default() } else { number })
    }

    /// The places after the decimal mark that it takes to write this number.
    pub(crate) fn places(self) -> i64 {
        if self.cut { KEPT_DIGITS - self.magnitude() } else { -self.exponent }
    }

    /// The least n for which this number is below 10ⁿ.
    pub(crate) fn magnitude(self) -> i64 {
        self.exponent + self.digits.checked_ilog10().map_or(0, |log| i64::from(log) + 1)
    }

    /// Whether the two agree to the six digits that a 32-bit float keeps.
    pub(crate) fn is_near(self, other: Self) -> bool {
        let shifted = Self { exponent: self.exponent - other.exponent, ..self }.to_f64();
        let ratio = shifted.map(|shifted| shifted.abs() / other.digits as f64);
        self.negative == other.negative && ratio.is_some_and(|ratio| (ratio - 1.0).abs() < 2e-6)
    }

    /// `None` if the exponent is past ±38. It avoids `powf`, whose result depends on the platform.
    pub(crate) fn to_f64(self) -> Option<f64> {
        let power = shifted(1, self.exponent.abs())? as f64;
        let size = if self.exponent < 0 { self.digits as f64 / power } else { self.digits as f64 * power };
        Some(if self.negative { -size } else { size })
    }

    pub(crate) fn to_f32(self) -> Option<f32> {
        self.to_f64().map(|value| value as f32)
    }

    /// This number, without its sign, times 10^`decimals`, if that fits a cell.
    pub(super) fn scaled(self, decimals: u32) -> Option<Scaled> {
        let shift = if self.digits == 0 { 0 } else { self.exponent + i64::from(decimals) };
        let fine = shifted(self.digits, shift + i64::from(DRIFT_PLACES))?;
        let unit = DRIFT_UNIT as u128;
        let value = u32::try_from(fine.checked_add(unit / 2)? / unit).ok()?;
        Some(Scaled {
            value,
            exact: shift >= 0 && !self.cut,
            drift: i128::from(value) * DRIFT_UNIT - fine as i128,
        })
    }
}

/// `digits` × 10^`shift`, rounded down.
fn shifted(digits: u128, shift: i64) -> Option<u128> {
    let power = u32::try_from(shift.unsigned_abs()).ok().and_then(|shift| 10u128.checked_pow(shift));
    if shift >= 0 { digits.checked_mul(power?) } else { Some(power.map_or(0, |power| digits / power)) }
}

fn signed(word: &str) -> (bool, &str) {
    match word.strip_prefix(['-', '−']) {
        Some(rest) => (true, rest),
        None => (false, word.strip_prefix('+').unwrap_or(word)),
    }
}

fn parse_exponent(word: &str) -> Option<i64> {
    let (negative, digits) = signed(word);
    let size = digits.parse().unwrap_or(MAX_EXPONENT).min(MAX_EXPONENT);
    (!digits.is_empty() && is_digits(digits)).then_some(if negative { -size } else { size })
}

/// Whether `whole` is digits in threes, with one kind of separator between them.
fn is_grouped(whole: &str) -> bool {
    let separator = whole.chars().find(|symbol| !symbol.is_ascii_digit());
    let Some(separator @ (',' | '.' | ' ' | '\'' | '’' | '\u{a0}' | '\u{2009}' | '\u{202f}')) = separator
    else {
        return false;
    };
    let mut groups = whole.split(separator);
    groups.next().is_some_and(|first| (1..=3).contains(&first.len()) && !first.starts_with('0'))
        && groups.all(|group| group.len() == 3 && is_digits(group))
}
