//! Turns fields into cells, under a reader's options.

use super::field::{is_missing, unquoted};
use super::no_data::NoData;
use super::number::{DRIFT_UNIT, DecimalMark, Number, is_digits};
use super::{Blanks, Reader};
use crate::grid::Builder;
use crate::text::{error_at, quoted};
use crate::{Error, Grid};

/// Rounding may move the total by one part in this many.
const TOLERANCE: i128 = 1000;

/// The way out of a blank.
pub(super) const BLANK_OPTIONS: &str = "use `blanks(Blanks::Holes)` or `blanks(Blanks::Zeros)`";

pub(super) struct Cells<'a> {
    reader: &'a Reader,
    text: &'a str,
    /// `None` where the file does not show whether `1,234` is a fraction.
    mark: Option<DecimalMark>,
    no_data: Vec<NoData<'a>>,
    builder: Builder,
    rounding: Option<Rounding<'a>>,
}

/// What rounding has done so far.
struct Rounding<'a> {
    first: &'a str,
    count: u32,
    drift: i128,
    /// The most decimal places of a rounded number.
    places: i64,
    /// The greatest magnitude of one.
    magnitude: i64,
}

impl<'a> Cells<'a> {
    pub(super) fn new(reader: &'a Reader, text: &'a str, mark: Option<DecimalMark>) -> Self {
        let cells =
            Self { reader, text, mark, no_data: Vec::new(), builder: Builder::default(), rounding: None };
        reader.no_data.as_deref().into_iter().fold(cells, Self::with_no_data)
    }

    pub(super) fn with_no_data(mut self, word: &'a str) -> Self {
        self.no_data.push(NoData::new(word, self.mark.unwrap_or(DecimalMark::Point)));
        self
    }

    pub(super) fn len(&self) -> usize {
        self.builder.len()
    }

    /// Adds a cell that the file leaves out. The reader takes blanks.
    pub(super) fn push_blank(&mut self) -> Result<(), Error> {
        self.builder.push((self.reader.blanks == Blanks::Zeros).then_some(0))
    }

    /// Adds the cell that `field`, a slice of the text, stands for.
    pub(super) fn push(&mut self, field: &'a str) -> Result<(), Error> {
        let word = unquoted(field);
        let value = match word {
            _ if self.no_data.iter().any(|no_data| no_data.matches(word)) => Ok(None),
            "#" => Ok(None),
            "." => Ok(Some(0)),
            _ if word.is_empty() || is_missing(word) => self.blank(word),
            _ => self.value(word).map(Some),
        };
        self.builder.push(value.map_err(|message| error_at(self.text, field, message))?)
    }

    fn blank(&self, word: &str) -> Result<Option<u32>, String> {
        match self.reader.blanks {
            Blanks::Holes => Ok(None),
            Blanks::Zeros => Ok(Some(0)),
            Blanks::Refuse if word.is_empty() => {
                Err(format!("this cell is blank: fill it in, or {BLANK_OPTIONS}"))
            }
            Blanks::Refuse => {
                Err(format!("{} is a blank cell: fill it in, or {BLANK_OPTIONS}", quoted(word)))
            }
        }
    }

    fn value(&mut self, word: &'a str) -> Result<u32, String> {
        let decimals = self.reader.decimals.unwrap_or(0);
        if let (0, true, Ok(value)) = (decimals, is_digits(word), word.parse()) {
            return Ok(value);
        }
        let number = self.number(word)?;
        if number.negative {
            let value = if word.len() > 64 { "…" } else { word };
            return Err(format!(
                "{} is negative, but values start at 0: if it marks a hole, use `no_data(\"{value}\")`",
                quoted(word)
            ));
        }
        let scaled = number.scaled(decimals).ok_or_else(|| too_large(word, number, decimals))?;
        if !scaled.exact {
            if self.reader.decimals.is_none() {
                // Three significant digits, but not the noise of a printed float.
                // A written zero counts, as in `823,80`, because the next value may need its place.
                let written =
                    word.rsplit(['.', ',']).next().filter(|places| is_digits(places)).map_or(0, str::len);
                let n = number
                    .places()
                    .max(written.min(3) as i64)
                    .min((3 - number.magnitude()).max(3))
                    .min(9 - number.magnitude())
                    .max(0);
                return Err(format!(
                    "{} is not a whole number: use `decimals({n})` to scale every value by 10^{n} and round it",
                    quoted(word)
                ));
            }
            let none = Rounding { first: word, count: 0, drift: 0, places: 0, magnitude: i64::MIN };
            let rounding = self.rounding.get_or_insert(none);
            rounding.count += 1;
            rounding.drift += scaled.drift;
            rounding.places = rounding.places.max(number.places());
            rounding.magnitude = rounding.magnitude.max(number.magnitude());
        }
        Ok(scaled.value)
    }

    fn number(&self, word: &str) -> Result<Number, String> {
        let parse = |mark| Number::parse(word, mark);
        let number = match self.mark {
            Some(mark) => parse(mark),
            None => parse(DecimalMark::Point).filter(|&number| Some(number) == parse(DecimalMark::Comma)),
        };
        number.ok_or_else(|| match (parse(DecimalMark::Point), parse(DecimalMark::Comma)) {
            (Some(_), Some(_)) => format!(
                "{} could be a fraction or have a thousands separator: use \
                 `decimal_mark(DecimalMark::Point)` or `decimal_mark(DecimalMark::Comma)`",
                quoted(word)
            ),
            (None, None) => format!("expected a number, or `#` for a hole, but found {}", quoted(word)),
            _ => format!("{} does not fit the file's decimal mark: write all numbers alike", quoted(word)),
        })
    }

    /// The grid. The caller has pushed whole rows of `cols` cells.
    pub(super) fn finish(self, cols: usize) -> Result<Grid, Error> {
        let grid = self.builder.finish(cols)?;
        match self.rounding {
            Some(rounding) => rounding.check(self.text, self.reader.decimals.unwrap_or(0), grid),
            None => Ok(grid),
        }
    }
}

impl Rounding<'_> {
    fn check(&self, text: &str, decimals: u32, grid: Grid) -> Result<Grid, Error> {
        let total = i128::from(grid.total()) * DRIFT_UNIT - self.drift;
        if total > 0 && self.drift.abs() * TOLERANCE <= total {
            return Ok(grid);
        }
        // Enough places to be within the tolerance even if every value is off by a half.
        let needed = (f64::from(self.count) * TOLERANCE as f64 / 2.0).log10();
        let (percent, enough) = if total > 0 {
            let more = needed - (total as f64 / DRIFT_UNIT as f64).log10();
            (100.0 * self.drift.abs() as f64 / total as f64, i64::from(decimals) + more.ceil() as i64)
        } else {
            (100.0, needed.ceil() as i64 + 1 - self.magnitude)
        };
        let way_out = match u32::try_from(enough.min(self.places)) {
            Ok(n) => format!("use `decimals({n})`"),
            Err(_) => "write the values in a smaller unit".to_owned(),
        };
        let message = format!(
            "rounding {} and others like it to {decimals} places moves the total by {percent:.2}%, which is \
             more than 0.1%: {way_out}",
            quoted(self.first)
        );
        Err(error_at(text, self.first, message))
    }
}

fn too_large(word: &str, number: Number, decimals: u32) -> String {
    let (word, max) = (quoted(word), u32::MAX);
    let fitting = [10, 9].into_iter().filter_map(|digits| u32::try_from(digits - number.magnitude()).ok());
    match fitting.into_iter().find(|&n| number.scaled(n).is_some()) {
        Some(n) => format!(
            "{word} times 10^{decimals} is past the largest value, {max}: use `decimals({n})` at most"
        ),
        None => format!("{word} is past the largest value, {max}: write the values in a larger unit"),
    }
}
