//! Turns fields into cells, under a reader's options.

use super::options::{Blanks, Reader};
use crate::grid::Builder;
use crate::input::{DecimalMark, Line, Number, Numbers, is_digits, is_missing, unquoted};
use crate::text::quoted;
use crate::{Error, Grid};

/// The way out of a blank.
pub(super) const BLANK_OPTIONS: &str = "use `blanks(Blanks::Holes)` or `blanks(Blanks::Zeros)`";

pub(super) struct Cells<'a> {
    reader: &'a Reader,
    pub(super) numbers: Numbers,
    /// Each word for a hole, and the number that it spells.
    no_data: Vec<(&'a str, Option<Number>)>,
    /// Those of the numbers that are whole, which spares most cells the general parser.
    whole_no_data: Vec<u32>,
    builder: Builder,
}

impl<'a> Cells<'a> {
    pub(super) fn new(reader: &'a Reader, numbers: Numbers) -> Self {
        let cells = Self {
            reader,
            numbers,
            no_data: Vec::new(),
            whole_no_data: Vec::new(),
            builder: Builder::default(),
        };
        reader.no_data.as_deref().into_iter().fold(cells, Self::with_no_data)
    }

    pub(super) fn with_no_data(mut self, word: &'a str) -> Self {
        let mut marks = self.numbers.mark().into_iter().chain([DecimalMark::Point, DecimalMark::Comma]);
        let number = marks.find_map(|mark| Number::parse(word, mark));
        self.no_data.push((word, number));
        let whole = number.and_then(Number::to_f64).filter(|value| *value >= 0.0 && value.fract() == 0.0);
        self.whole_no_data.extend(whole.map(|value| value as u32));
        self
    }

    pub(super) fn len(&self) -> usize {
        self.builder.len()
    }

    /// Adds a cell that the file leaves out. The reader takes blanks.
    pub(super) fn push_blank(&mut self) -> Result<(), Error> {
        self.builder.push(self.reader.blank())
    }

    /// Adds the cell that `field`, a slice of `line`, stands for.
    #[inline]
    pub(super) fn push(&mut self, line: Line<'_>, field: &str) -> Result<(), Error> {
        if (1..10).contains(&field.len()) && is_digits(field) && self.reader.decimals <= Some(0) {
            let value = field.bytes().fold(0, |value, digit| value * 10 + u32::from(digit - b'0'));
            return self.builder.push((!self.whole_no_data.contains(&value)).then_some(value));
        }
        let value = self.value(line, unquoted(field)).map_err(|message| line.error(field, message))?;
        self.builder.push(value)
    }

    fn value(&mut self, line: Line<'_>, word: &str) -> Result<Option<u32>, String> {
        if word == "#" || self.no_data.iter().any(|no_data| word.eq_ignore_ascii_case(no_data.0)) {
            return Ok(None);
        }
        if word.is_empty() || is_missing(word) {
            return match self.reader.blanks {
                Blanks::Refuse if word.is_empty() => {
                    Err(format!("{} has a blank cell: fill it in, or {BLANK_OPTIONS}", quoted(line.text)))
                }
                Blanks::Refuse => {
                    Err(format!("{} is a blank cell: fill it in, or {BLANK_OPTIONS}", quoted(word)))
                }
                _ => Ok(self.reader.blank()),
            };
        }
        let number = if word == "." { Some(Number::default()) } else { self.numbers.parse(word)? };
        match number {
            Some(number) if self.is_no_data(number) => Ok(None),
            Some(number) if !number.negative => self.numbers.scale(line, word, number).map(Some),
            Some(_) => {
                Err(format!("{} is negative, but values start at 0{}", quoted(word), hole_option(word)))
            }
            None => Err(format!(
                "expected a number, or `#` for a hole, but found {}{}",
                quoted(word),
                hole_option(word)
            )),
        }
    }

    fn is_no_data(&self, number: Number) -> bool {
        // Cells may be 32-bit floats, printed in full. A whole number that a cell can hold must match exactly.
        let is_same = |own: Number| {
            own == number
                || ((own.negative || own.magnitude() > 10) && number.is_near(own))
                || (own.places() > 0 && own.to_f32().is_some_and(|own| number.to_f32() == Some(own)))
        };
        self.no_data.iter().any(|no_data| no_data.1.is_some_and(is_same))
    }

    /// Cuts each row of `cols` cells to `wanted`, or fills it up with blanks.
    pub(super) fn reshape(&mut self, cols: usize, wanted: usize) -> Result<(), Error> {
        let old = std::mem::take(&mut self.builder).finish(cols)?;
        for row in 0..old.rows() {
            for col in 0..wanted {
                self.builder.push(if col < cols { old.get((row, col)) } else { self.reader.blank() })?;
            }
        }
        Ok(())
    }

    /// The grid. The caller has pushed whole rows of `cols` cells.
    pub(super) fn finish(self, cols: usize) -> Result<Grid, Error> {
        let grid = self.builder.finish(cols)?;
        let is_rounded = self.numbers.finish(grid.total())?;
        Ok(grid.with_decimals(self.reader.decimals.unwrap_or(0), is_rounded))
    }
}

/// The option that makes a hole of `word`, if it can be written without escapes.
fn hole_option(word: &str) -> String {
    let is_plain = word.len() <= 64
        && !word.contains(|symbol: char| symbol.is_control() || "\"\\)\u{fffd}".contains(symbol));
    if is_plain { format!("; if it marks a hole, use `no_data(\"{word}\")`") } else { String::new() }
}
