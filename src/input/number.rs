//! Decimal numbers, read and scaled on their digits.
//!
//! No float is involved, so `1.005` at two places is 101, though the nearest float is just short of the half.

use crate::Error;
use crate::text::{Excerpt, is_digits, quoted};
use DecimalMark::{Comma, Point};

/// The significant digits that are kept: ten for a `u32`, and the rest for what rounding drops.
const KEPT_DIGITS: i64 = 30;

/// The error from rounding a value to a whole number is measured to this many decimal places.
const DRIFT_PLACES: u32 = 18;

/// The number 1, in the fixed-point units that measure what rounding drops.
const DRIFT_UNIT: i128 = 10i128.pow(DRIFT_PLACES);

/// The cap on a number's written exponent. It is far from overflow, yet so large that no `decimals` and no run of
/// digits can offset it.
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
    /// Whether digits other than 0 were dropped after the first `KEPT_DIGITS`.
    cut: bool,
}

/// A number, scaled and rounded.
struct Scaled {
    value: u32,
    /// Whether the number was whole before it was rounded.
    is_exact: bool,
    /// The rounded value minus the true one, multiplied by `DRIFT_UNIT`.
    drift: i128,
}

impl Number {
    /// The number that `word` spells with a decimal point, or else with a decimal comma.
    pub(crate) fn parse_any(word: &str) -> Option<Self> {
        Self::parse(word, Point).or_else(|| Self::parse(word, Comma))
    }

    pub(crate) fn parse(word: &str, mark: DecimalMark) -> Option<Self> {
        let (negative, word) = signed(word);
        let (word, exponent) = match word.split_once(['e', 'E']) {
            Some((word, exponent)) => (word, parse_exponent(exponent)?),
            None => (word, 0),
        };
        let mark = if mark == Point { '.' } else { ',' };
        let (whole, part) = word.split_once(mark).unwrap_or((word, ""));
        let is_valid = (is_digits(whole) || is_grouped(whole)) && is_digits(part);
        // A comma without a digit on each side is a separator.
        let is_stray = word.starts_with(',') || word.ends_with(',');
        if !is_valid || is_stray || (whole.is_empty() && part.is_empty()) {
            return None;
        }
        let mut number = Self { negative, exponent: exponent - part.len() as i64, ..Self::default() };
        // Zeros are counted in `waiting`, and join `digits` only when another digit follows, so that `digits` never ends in 0.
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

    /// Whether this number and `other` agree to the six digits that a 32-bit float keeps.
    pub(crate) fn is_near(self, other: Self) -> bool {
        let shifted = Self { exponent: self.exponent - other.exponent, ..self }.to_f64();
        let ratio = shifted.map(|shifted| shifted.abs() / other.digits as f64);
        self.negative == other.negative && ratio.is_some_and(|ratio| (ratio - 1.0).abs() < 2e-6)
    }

    /// This number as a float, or `None` if its exponent is past ±38. This avoids `powf`, whose result depends on the platform.
    pub(crate) fn to_f64(self) -> Option<f64> {
        let power = shifted(1, self.exponent.abs())? as f64;
        let size = if self.exponent < 0 { self.digits as f64 / power } else { self.digits as f64 * power };
        Some(if self.negative { -size } else { size })
    }

    /// This number, without its sign, times 10^`decimals`, if that fits a cell.
    fn scaled(self, decimals: u32) -> Option<Scaled> {
        let shift = if self.digits == 0 { 0 } else { self.exponent + i64::from(decimals) };
        let fine = shifted(self.digits, shift + i64::from(DRIFT_PLACES))?;
        let unit = DRIFT_UNIT as u128;
        let value = u32::try_from(fine.checked_add(unit / 2)? / unit).ok()?;
        let drift = i128::from(value) * DRIFT_UNIT - fine as i128;
        Some(Scaled { value, is_exact: shift >= 0 && !self.cut, drift })
    }
}

/// `digits` × 10^`shift`, rounded down.
fn shifted(digits: u128, shift: i64) -> Option<u128> {
    let power = u32::try_from(shift.unsigned_abs()).ok().and_then(|shift| 10u128.checked_pow(shift));
    if shift >= 0 { digits.checked_mul(power?) } else { Some(power.map_or(0, |power| digits / power)) }
}

/// Whether `word` has a minus sign, and the word without its sign.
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

/// Rounding may move the total of a file by one part in this many. A larger move would change the question.
const TOLERANCE: i128 = 1000;

/// The options of a reader that say how its numbers are written and scaled.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct NumberOptions {
    /// Each value is multiplied by ten to this power, and rounded. Without it, a fraction is an error.
    pub decimals: Option<u32>,
    /// The decimal mark. If it is `None`, it is taken from the first number that can be read in only one way.
    pub mark: Option<DecimalMark>,
}

/// Turns the numbers of one file or column into whole numbers, under one decimal mark and one scale.
#[derive(Clone)]
pub(crate) struct Numbers {
    pub options: NumberOptions,
    /// The decimal mark to assume for an ambiguous number such as `1.234` while the file's mark is unknown. With `None`, such a
    /// number is an error.
    pub(super) mark_of_doubtful_point: Option<DecimalMark>,
    /// The decimal mark to assume for an ambiguous number such as `1,234` while the file's mark is unknown. With `None`, such a
    /// number is an error.
    pub(super) mark_of_doubtful_comma: Option<DecimalMark>,
    rounding: Option<Rounding>,
}

/// A tally of the numbers that were rounded so far, kept to refuse a file whose total is moved too far by rounding.
#[derive(Clone)]
struct Rounding {
    /// The first number that was rounded, in backticks.
    first: String,
    /// The line and the column of the first number that was rounded.
    place: (usize, usize),
    /// How many numbers were rounded.
    count: u32,
    /// How far rounding has moved the total, multiplied by `DRIFT_UNIT`.
    drift: i128,
    /// The most decimal places of a rounded number.
    places: i64,
    /// The greatest [magnitude](Number::magnitude) of a rounded number.
    magnitude: i64,
}

impl Numbers {
    /// A parser for a format that never separates thousands.
    pub(crate) fn new(options: NumberOptions) -> Self {
        Self {
            options,
            mark_of_doubtful_point: Some(Point),
            mark_of_doubtful_comma: Some(Comma),
            rounding: None,
        }
    }

    /// Takes the decimal mark from `word`, if none is known and `word` can be read in only one way.
    pub(crate) fn learn(&mut self, word: &str) {
        if self.options.mark.is_none() && word.contains(['.', ',']) {
            self.options.mark = match (Number::parse(word, Point), Number::parse(word, Comma)) {
                (Some(_), None) => Some(Point),
                (None, Some(_)) => Some(Comma),
                _ => None,
            };
        }
    }

    /// The number that `word` spells, or `None` if it is none under either mark. The error is a message.
    pub(crate) fn parse(&mut self, word: &str) -> Result<Option<Number>, String> {
        self.learn(word);
        if let Some(number) = self.options.mark.and_then(|mark| Number::parse(word, mark)) {
            return Ok(Some(number));
        }
        let fault = match (Number::parse(word, Point), Number::parse(word, Comma)) {
            (point, comma) if point == comma => return Ok(point),
            (Some(_), Some(_)) => {
                self.options.mark = if word.contains(',') {
                    self.mark_of_doubtful_comma
                } else {
                    self.mark_of_doubtful_point
                };
                if let Some(mark) = self.options.mark {
                    return Ok(Number::parse(word, mark));
                }
                "could be a fraction or have a thousands separator: use `decimal_mark(DecimalMark::Point)` or \
                 `decimal_mark(DecimalMark::Comma)`"
            }
            _ => "does not fit the file's decimal mark: write all numbers alike",
        };
        Err(format!("{} {fault}", quoted(word)))
    }

    /// `number` without its sign, scaled and rounded. It was parsed from `word`, a slice of `line`.
    pub(crate) fn scale(&mut self, line: Excerpt<'_>, word: &str, number: Number) -> Result<u32, String> {
        let decimals = self.options.decimals.unwrap_or(0);
        let scaled = number.scaled(decimals).ok_or_else(|| too_large(word, number, decimals))?;
        if !scaled.is_exact {
            if self.options.decimals.is_none() {
                return Err(not_whole(word, number));
            }
            let rounding = self.rounding.get_or_insert_with(|| {
                let place = line.place(word);
                Rounding { first: quoted(word), place, count: 0, drift: 0, places: 0, magnitude: i64::MIN }
            });
            rounding.count = rounding.count.saturating_add(1);
            rounding.drift += scaled.drift;
            rounding.places = rounding.places.max(number.places());
            rounding.magnitude = rounding.magnitude.max(number.magnitude());
        }
        Ok(scaled.value)
    }

    /// Whether any number was rounded. `total` is the sum of the results, which rounding must not have
    /// moved too far.
    pub(crate) fn finish(self, total: u64) -> Result<bool, Error> {
        let Some(rounding) = self.rounding else { return Ok(false) };
        let decimals = self.options.decimals.unwrap_or(0);
        let drift = rounding.drift.abs();
        let total = i128::from(total) * DRIFT_UNIT - rounding.drift;
        if total > 0 && drift * TOLERANCE <= total {
            return Ok(true);
        }
        // The error suggests enough decimal places to keep the total within `TOLERANCE` even if every rounded value
        // is off by a half.
        let worst = i128::from(rounding.count) * TOLERANCE / 2;
        let digits = |number: i128| number.checked_ilog10().map_or(0, |log| i64::from(log) + 1);
        let (percent, enough) = if total > 0 {
            let more = digits((worst * DRIFT_UNIT - 1) / total);
            (100.0 * drift as f64 / total as f64, i64::from(decimals) + more)
        } else {
            (100.0, digits(worst - 1) + 1 - rounding.magnitude)
        };
        let way_out = match u32::try_from(enough.min(rounding.places)) {
            Ok(n) => format!("use `decimals({n})`"),
            Err(_) => "write the values in a smaller unit".to_owned(),
        };
        let Rounding { first, place: (line, column), .. } = rounding;
        let message = format!(
            "rounding {first} and others like it to {decimals} places moves the total by {percent:.2}%, which \
             is more than 0.1%: {way_out}"
        );
        Err(Error::Text { line, column, message })
    }
}

/// The message for a fraction that no option allows. It suggests a number of decimal places.
fn not_whole(word: &str, number: Number) -> String {
    // A trailing zero, as in `823,80`, counts towards the suggested decimal places, because other values in the
    // file may need that many.
    let written = word.rsplit(['.', ',']).next().filter(|places| is_digits(places)).map_or(0, str::len);
    // Suggest at most three decimal places, or enough for three significant digits, and never so many that the
    // value would overflow.
    let most = (3 - number.magnitude()).max(3).min(9 - number.magnitude());
    let n = number.places().max(written.min(3) as i64).min(most).max(0);
    let word = quoted(word);
    format!("{word} is not a whole number: use `decimals({n})` to scale every value by 10^{n} and round it")
}

/// The message for a number that does not fit a `u32` once it is scaled.
fn too_large(word: &str, number: Number, decimals: u32) -> String {
    let word = quoted(word);
    let max = u32::MAX;
    let mut fitting =
        [10, 9].into_iter().filter_map(|digits| u32::try_from(digits - number.magnitude()).ok());
    match fitting.find(|&n| number.scaled(n).is_some()) {
        Some(n) => format!(
            "{word} times 10^{decimals} is past the largest value, {max}: use `decimals({n})` at most"
        ),
        None => format!("{word} is past the largest value, {max}: write the values in a larger unit"),
    }
}
