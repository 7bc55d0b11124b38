//! Grids from files as people save them.
//!
//! `input` turns bytes into text. A format then finds the fields that hold the cells, and hands them
//! to `cells`. Fields stay slices of the text, which is how an error knows its line and column.

mod cells;
mod field;
mod header;
mod input;
mod list;
mod map;
mod no_data;
mod number;
mod options;
mod raster;
mod table;
#[cfg(test)]
mod tests;

use std::io;

use super::Grid;
use crate::Error;
pub use number::DecimalMark;
pub use options::{Blanks, Reader};

impl Reader {
    /// Reads one grid, in time and memory linear in the input. The input needs no buffering.
    ///
    /// ```
    /// let grid = equipart::grid::Reader::new().read("[[1, 5, 6], [7, 9, 0]]".as_bytes())?;
    /// assert_eq!(grid.to_string(), "1 5 6\n7 9 0");
    /// # Ok::<(), equipart::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// - [`Error::Text`] for a typo, a negative or overlarge value, a fraction or a blank that no option
    ///   allows, rounding that moves the total by more than 0.1%, a file that could mean two grids, or
    ///   one of more than 512 MiB.
    /// - [`Error::EmptyGrid`] for a file with nothing in it.
    /// - [`Error::TooManyCells`] for a file that has, or says that it has, too many.
    /// - [`Error::Io`] if `input` fails.
    pub fn read(&self, mut input: impl io::Read) -> Result<Grid, Error> {
        let bytes = input::read(&mut input, check_claimed_size)?;
        let text = input::decode(&bytes)?;
        // DOS programs end a file with Ctrl-Z.
        let grid = self.parse(text.trim_start_matches('\u{feff}').trim_end_matches('\u{1a}'))?;
        Ok(grid.with_decimals(self.decimals.unwrap_or(0)))
    }

    fn parse(&self, text: &str) -> Result<Grid, Error> {
        let Some((lines, inside)) = fenced(text) else { return self.parse_format(text) };
        self.parse_format(inside).map_err(|error| match error {
            Error::Text { line, column, message } => Error::Text { line: line + lines, column, message },
            error => error,
        })
    }

    fn parse_format(&self, text: &str) -> Result<Grid, Error> {
        if let Some(header) = raster::find(text) {
            raster::read(self, &header)
        } else if let Some(header) = map::find(text) {
            map::read(&header)
        } else if let Some(list) = list::find(text) {
            list::read(self, text, list)
        } else {
            table::read(self, text)
        }
    }
}

/// Refuses a file whose header, in `head`, claims too many cells. Other faults wait for the whole file.
fn check_claimed_size(head: &str) -> Result<(), Error> {
    match raster::find(head).or_else(|| map::find(head)).map(|header| header.shape()) {
        Some(Err(Error::TooManyCells)) => Err(Error::TooManyCells),
        _ => Ok(()),
    }
}

/// The number of lines above a Markdown code block's contents, and those contents, if `text` is one.
fn fenced(text: &str) -> Option<(usize, &str)> {
    let (_, rest) = text.trim_start().strip_prefix("```")?.split_once('\n')?;
    let lines = text[..text.len() - rest.len()].matches('\n').count();
    Some((lines, rest.trim_end().strip_suffix("```").unwrap_or(rest)))
}
