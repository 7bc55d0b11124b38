//! Turns the numbers of one file into whole numbers, under one decimal mark and one scale.

use super::fields::Separator;
use super::lines::Line;
use super::number::DecimalMark::{self, Comma, Point};
use super::number::{DRIFT_UNIT, Number};
use crate::Error;
use crate::text::{is_digits, quoted};

/// Rounding may move the total by one part in this many.
const TOLERANCE: i128 = 1000;

#[derive(Clone)]
pub(crate) struct Numbers {
    /// `None` refuses fractions.
    decimals: Option<u32>,
    /// `None` until a number shows it.
    mark: Option<DecimalMark>,
    /// The mark that `1.234` and `1,234` are taken to show, if any.
    guesses: [Option<DecimalMark>; 2],
    rounding: Option<Rounding>,
}

/// What rounding has done so far.
#[derive(Clone)]
struct Rounding {
    /// The first rounded number, quoted, and its line and column.
    first: (String, (usize, usize)),
    count: u32,
    drift: i128,
    /// The most decimal places of a rounded number.
    places: i64,
    /// The greatest magnitude of one.
    magnitude: i64,
}

impl Numbers {
    /// For a format that never separates thousands.
    pub(crate) fn new(decimals: Option<u32>, mark: Option<DecimalMark>) -> Self {
        Self { decimals, mark, guesses: [Some(Point), Some(Comma)], rounding: None }
    }

    /// For a table, in which `1,234` may be a fraction or a thousand and more.
    pub(crate) fn in_table(decimals: Option<u32>, mark: Option<DecimalMark>, separator: Separator) -> Self {
        // Such a number has three places, so whoever asks for fewer does not mean it as a fraction.
        let fraction = |mark| (decimals >= Some(3)).then_some(mark);
        let guesses = match separator {
            Separator::Comma => [Some(Point), (decimals <= Some(0)).then_some(Point)],
            Separator::Space => [Some(Point), fraction(Comma)],
            _ => [fraction(Point), fraction(Comma)],
        };
        Self { guesses, ..Self::new(decimals, mark) }
    }

    /// Takes the decimal mark from `word`, if none is known and `word` can be read in only one way.
    pub(crate) fn learn(&mut self, word: &str) {
        if self.mark.is_none() && word.contains(['.', ',']) {
            self.mark = match (Number::parse(word, Point), Number::parse(word, Comma)) {
                (Some(_), None) => Some(Point),
                (None, Some(_)) => Some(Comma),
                _ => None,
            };
        }
    }

    pub(crate) fn mark(&self) -> Option<DecimalMark> {
        self.mark
    }

    /// `Ok(None)` if `word` is no number under either mark.
    pub(crate) fn parse(&mut self, word: &str) -> Result<Option<Number>, String> {
        self.learn(word);
        if let Some(number) = self.mark.and_then(|mark| Number::parse(word, mark)) {
            return Ok(Some(number));
        }
        match (Number::parse(word, Point), Number::parse(word, Comma)) {
            (point, comma) if point == comma => Ok(point),
            (Some(point), Some(comma)) => {
                self.mark = self.guesses[usize::from(word.contains(','))];
                let number = self.mark.map(|mark| Some(if mark == Point { point } else { comma }));
                number.ok_or_else(|| {
                    format!(
                        "{} could be a fraction or have a thousands separator: use \
                         `decimal_mark(DecimalMark::Point)` or `decimal_mark(DecimalMark::Comma)`",
                        quoted(word)
                    )
                })
            }
            _ => {
                Err(format!("{} does not fit the file's decimal mark: write all numbers alike", quoted(word)))
            }
        }
    }

    /// `number` without its sign, scaled and rounded. It was parsed from `word`, a slice of `line`.
    pub(crate) fn scale(&mut self, line: Line<'_>, word: &str, number: Number) -> Result<u32, String> {
        let decimals = self.decimals.unwrap_or(0);
        let scaled = number.scaled(decimals).ok_or_else(|| too_large(word, number, decimals))?;
        if !scaled.exact {
            self.decimals.ok_or_else(|| not_whole(word, number))?;
            let rounding = self.rounding.get_or_insert_with(|| {
                let first = (quoted(word), line.place(word));
                Rounding { first, count: 0, drift: 0, places: 0, magnitude: i64::MIN }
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
        let decimals = self.decimals.unwrap_or(0);
        let drift = rounding.drift.abs();
        let total = i128::from(total) * DRIFT_UNIT - rounding.drift;
        if total > 0 && drift * TOLERANCE <= total {
            return Ok(true);
        }
        // Enough places to be within the tolerance even if every value is off by a half.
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
        let (first, (line, column)) = rounding.first;
        let message = format!(
            "rounding {first} and others like it to {decimals} places moves the total by {percent:.2}%, which \
             is more than 0.1%: {way_out}"
        );
        Err(Error::Text { line, column, message })
    }
}

fn not_whole(word: &str, number: Number) -> String {
    // A written zero counts, as in `823,80`, because the next value may need its place.
    let written = word.rsplit(['.', ',']).next().filter(|places| is_digits(places)).map_or(0, str::len);
    // Three significant digits, but not the noise of a printed float.
    let most = (3 - number.magnitude()).max(3).min(9 - number.magnitude());
    let n = number.places().max(written.min(3) as i64).min(most).max(0);
    let word = quoted(word);
    format!("{word} is not a whole number: use `decimals({n})` to scale every value by 10^{n} and round it")
}

fn too_large(word: &str, number: Number, decimals: u32) -> String {
    let word = quoted(word);
    let max = u32::MAX;
    let fitting = [10, 9].into_iter().filter_map(|digits| u32::try_from(digits - number.magnitude()).ok());
    match fitting.into_iter().find(|&n| number.scaled(n).is_some()) {
        Some(n) => format!(
            "{word} times 10^{decimals} is past the largest value, {max}: use `decimals({n})` at most"
        ),
        None => format!("{word} is past the largest value, {max}: write the values in a larger unit"),
    }
}
