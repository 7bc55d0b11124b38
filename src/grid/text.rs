//! The text of a [`Grid`].

use std::fmt;
use std::str::FromStr;

use super::{Builder, Grid, area};
use crate::Error;
use crate::text::{Excerpt, characters, digit_count, error_at, is_digits, quoted, ragged_message, rows};

impl FromStr for Grid {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let is_bare = !rows(text).any(|row| row.contains(is_separator));
        let first = rows(text).next().ok_or(Error::EmptyGrid)?;
        if is_bare && rows(text).all(is_decimal) {
            let message = format!(
                "{} could be a fraction or a row of cells: values are whole numbers, so write \
                 `0` for `.`, or put spaces between the cells",
                quoted(first)
            );
            return Err(error_at(text, first, message));
        }
        let mut typed = TypedRows::new(is_bare);
        let length = if is_bare { first.chars().count() } else { values(first).count() };
        let mut builder = Builder::with_capacity(area(rows(text).count(), length)?);
        typed.read(Excerpt { number: 1, text }, |word| builder.push(parse_value(text, word)?))?;
        builder.finish(typed.cols().map_err(|message| error_at(text, first, message))?)
    }
}

/// Splits a grid's own text into cells, and works out the grid's shape. The text may come in several pieces.
pub(super) struct TypedRows {
    /// Whether each character is a cell. Otherwise separators stand between the cells.
    is_bare: bool,
    rows: usize,
    /// The number of cells in the first row.
    length: usize,
}

impl TypedRows {
    pub(super) fn new(is_bare: bool) -> Self {
        Self { is_bare, rows: 0, length: 0 }
    }

    /// Calls `push` with the text of each cell in `piece`, which has only whole rows.
    pub(super) fn read(
        &mut self,
        piece: Excerpt<'_>,
        mut push: impl FnMut(&str) -> Result<(), Error>,
    ) -> Result<(), Error> {
        for row in rows(piece.text) {
            let mut count = |found: usize, word| push(word).map(|()| found + 1);
            let found = if self.is_bare {
                characters(row).try_fold(0, &mut count)?
            } else {
                values(row).try_fold(0, &mut count)?
            };
            if self.rows > 0 && found != self.length {
                return Err(piece.error(row, ragged_message(found, self.length)));
            }
            self.length = found;
            self.rows += 1;
        }
        Ok(())
    }

    /// The grid's columns, once all rows are read. A lone run of n² characters is n rows of n cells.
    pub(super) fn cols(&self) -> Result<usize, String> {
        let length = self.length;
        if !self.is_bare || self.rows > 1 {
            Ok(length)
        } else if length.isqrt().pow(2) == length {
            Ok(length.isqrt())
        } else {
            Err(format!(
                "a run of {length} digits is not a square: end each row with `/`, or put spaces \
                 between the values of a single row"
            ))
        }
    }
}

fn is_mark(symbol: char) -> bool {
    matches!(symbol, ',' | ';')
}

pub(super) fn is_separator(symbol: char) -> bool {
    is_mark(symbol) || symbol.is_whitespace()
}

/// Whether `word` is digits with one point among them, as `1.5` is.
fn is_decimal(word: &str) -> bool {
    let is_whole = |digits: &str| !digits.is_empty() && is_digits(digits);
    word.split_once('.').is_some_and(|(whole, part)| is_whole(whole) && is_whole(part))
}

/// The values of a row with separators. Nothing between two commas or semicolons gives an empty slice.
pub(super) fn values(row: &str) -> impl Iterator<Item = &str> {
    row.strip_suffix(is_mark).unwrap_or(row).split(is_mark).flat_map(|field| {
        let blank = if field.trim().is_empty() { Some(&field[..0]) } else { None };
        field.split_whitespace().chain(blank)
    })
}

/// One value, or `None` for a hole. `word` is a slice of `text`.
pub(crate) fn parse_value(text: &str, word: &str) -> Result<Option<u32>, Error> {
    let message = match word {
        "#" => return Ok(None),
        "." => return Ok(Some(0)),
        "" => "a value is missing: write `0`, or `#` for a hole".to_owned(),
        _ if is_digits(word) => match word.parse() {
            Ok(value) => return Ok(Some(value)),
            Err(_) => format!("{} is past the largest value, {}", quoted(word), u32::MAX),
        },
        _ => format!("expected a whole number from 0 up, `#` or `.`, but found {}", quoted(word)),
    };
    Err(error_at(text, word, message))
}

impl fmt::Display for Grid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = digit_count(self.values.numbers().iter().copied().max().unwrap_or(0));
        for index in 0..self.area() {
            if index > 0 {
                f.write_str(if index % self.cols() == 0 { "\n" } else { " " })?;
            }
            match self.at(index) {
                Some(value) => write!(f, "{value:>width$}")?,
                None => write!(f, "{:>width$}", '#')?,
            }
            // Without a separator, each digit would be read back as a cell.
            if self.cols() == 1 {
                f.write_str(",")?;
            }
        }
        Ok(())
    }
}
