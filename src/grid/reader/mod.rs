//! Grids from files as people save them.
//!
//! The head of a file shows its format and its layout. The rest is read as a stream: the format finds the
//! fields that hold the cells, and hands them to `cells`.

mod cells;
mod list;
mod options;
mod own_text;
mod raster;
mod table;
#[cfg(test)]
mod tests;

use std::io;

use super::Grid;
use crate::Error;
use crate::input::{Lines, is_digits};
use list::List;
pub use options::{Blanks, Reader};
use own_text::OwnText;
use raster::{Map, Raster};
use table::{Dialect, Layout};

impl Reader {
    /// Reads one grid as a stream, in time linear in the input. The input needs no buffering.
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
    ///   one that is not text.
    /// - [`Error::EmptyGrid`] for a file with nothing in it.
    /// - [`Error::TooManyCells`] for a file that has, or says that it has, too many.
    /// - [`Error::Io`] if `input` fails.
    pub fn read(&self, mut input: impl io::Read) -> Result<Grid, Error> {
        self.read_from(&mut input)
    }

    fn read_from(&self, input: &mut dyn io::Read) -> Result<Grid, Error> {
        let lines = &mut Lines::new(input, refuse_crowded_line)?;
        let head = lines.head()?;
        if head.text.lines().take(10).any(|line| line.trim_start().starts_with("%%MatrixMarket")) {
            let message = "this is a MatrixMarket file, whose lines are not the rows of a grid: save the \
                           dense matrix as CSV";
            return Err(head.error(&head.text.trim_start()[..0], message.to_owned()));
        }
        if let Some(raster) = Raster::find(head)? {
            return raster.read(self, lines);
        }
        if let Some(map) = Map::find(head)? {
            return map.read(lines);
        }
        if let Some(list) = List::find(self, head)? {
            return list.read(self, lines);
        }
        let dialect = Dialect::find(self, head.text);
        match OwnText::find(dialect, head)? {
            Some(own_text) => own_text.read(self, lines),
            None => table::read(&Layout::find(dialect, head)?, lines),
        }
    }
}

/// Refuses a line that alone has too many cells, be they one-digit ones or separated ones.
fn refuse_crowded_line(line: &str) -> Result<(), Error> {
    let values = |separator: &u8| {
        line.as_bytes().windows(2).filter(|pair| pair[1] == *separator && pair[0].is_ascii_digit()).count()
    };
    // A row may have a label as well.
    let is_crowded =
        || is_digits(line) || b" \t,;".iter().map(values).any(|count| count > Grid::MAX_CELLS + 1);
    if line.len() > Grid::MAX_CELLS && is_crowded() { Err(Error::TooManyCells) } else { Ok(()) }
}
