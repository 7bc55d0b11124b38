//! The text of a [`Grid`].

use std::fmt;
use std::str::FromStr;

use super::{Builder, Grid, area};
use crate::Error;
use crate::text::{characters, digit_count, error_at, quoted, ragged, rows};

impl FromStr for Grid {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        if !is_bare(text) {
            return read_rows(text, values);
        }
        if let Some(first) = rows(text).next()
            && rows(text).all(is_fraction)
        {
            let message = format!(
                "{} could be a fraction or a row of cells: values are whole numbers, so write \
                 `0` for `.`, or put spaces between the cells",
                quoted(first)
            );
            return Err(error_at(text, first, message));
        }
        let mut runs = rows(text);
        match (runs.next(), runs.next()) {
            (Some(run), None) => read_square(text, run),
            _ => read_rows(text, characters),
        }
    }
}

fn is_mark(symbol: char) -> bool {
    matches!(symbol, ',' | ';')
}

pub(super) fn is_separator(symbol: char) -> bool {
    is_mark(symbol) || symbol.is_whitespace()
}

/// Whether each character of `text` is a cell.
fn is_bare(text: &str) -> bool {
    !rows(text).any(|row| row.contains(is_separator))
}

fn is_digits(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_fraction(word: &str) -> bool {
    word.split_once('.').is_some_and(|(whole, part)| is_digits(whole) && is_digits(part))
}

/// The values of a row with separators. Nothing between two marks gives an empty slice.
pub(super) fn values(row: &str) -> impl Iterator<Item = &str> {
    row.strip_suffix(is_mark).unwrap_or(row).split(is_mark).flat_map(|field| {
        let blank = field.trim().is_empty().then_some(&field[..0]);
        field.split_whitespace().chain(blank)
    })
}

fn read_rows<'a, Words: Iterator<Item = &'a str>>(
    text: &'a str,
    words: impl Fn(&'a str) -> Words,
) -> Result<Grid, Error> {
    let cols = rows(text).next().map_or(0, |row| words(row).count());
    let mut builder = Builder::with_capacity(area(rows(text).count(), cols)?);
    for row in rows(text) {
        let mut found = 0;
        for word in words(row) {
            let value = parse_value(text, word)?;
            found += 1;
            if found <= cols {
                builder.push(value)?;
            }
        }
        if found != cols {
            return Err(ragged(text, row, found, cols));
        }
    }
    builder.finish(cols)
}

fn read_square(text: &str, run: &str) -> Result<Grid, Error> {
    let length = area(1, run.chars().count())?;
    let mut builder = Builder::with_capacity(length);
    for symbol in characters(run) {
        builder.push(parse_value(text, symbol)?)?;
    }
    let side = length.isqrt();
    if side * side != length {
        let message = format!(
            "a run of {length} digits is not a square: end each row with `/`, or put spaces \
             between the values of a single row"
        );
        return Err(error_at(text, run, message));
    }
    builder.finish(side)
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
        let width = digit_count(self.0.values.iter().copied().max().unwrap_or(0));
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
