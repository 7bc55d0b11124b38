//! Grids from files as people save them.
//!
//! `input` turns bytes into text. A format then finds the fields that hold the cells, and hands them
//! to `cells`. Fields stay slices of the text, which is how an error knows its line and column.

mod cells;
mod field;
mod input;
mod list;
mod number;
mod raster;
mod table;

use std::io;

use super::Grid;
use crate::Error;

/// Reads a [`Grid`] from a file, and tells the format from the contents.
///
/// It takes a grid's own text, CSV and its relatives with their titles, headers and row labels, nested
/// lists, ESRI ASCII rasters and `MovingAI` maps, in UTF-8, UTF-16 or Windows-1252. Where a file could
/// mean two grids, the error gives the place and the way out. `docs/formats.md` has the rules.
///
/// ```
/// use equipart::grid::{Blanks, Reader};
///
/// let file = "Sales by block\n;east;west\nnorth;1,5;2\nsouth;;0,25\n";
/// let grid = Reader::new().decimals(2).blanks(Blanks::Holes).read(file.as_bytes())?;
/// assert_eq!(grid, "150 200 / # 25".parse()?);
/// # Ok::<(), equipart::Error>(())
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Reader {
    decimals: Option<u32>,
    blanks: Blanks,
}

/// What a [`Reader`] makes of a cell that is empty, or holds a word such as `NA`, `nan` or `null`.
///
/// ```
/// use equipart::grid::{Blanks, Reader};
///
/// let read = |blanks| Reader::new().blanks(blanks).read("4,,NA".as_bytes());
/// assert!(read(Blanks::Refuse).is_err());
/// assert_eq!(read(Blanks::Holes)?.to_string(), "4 # #");
/// assert_eq!(read(Blanks::Zeros)?.to_string(), "4 0 0");
/// # Ok::<(), equipart::Error>(())
/// ```
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Blanks {
    /// It is an error.
    #[default]
    Refuse,
    /// It is a hole, and belongs to no group.
    Holes,
    /// It is a cell of value 0.
    Zeros,
}

impl Reader {
    /// A reader that refuses fractions and blank cells. `3.0` and `2.7e+01` are whole numbers.
    #[must_use]
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes fractions: every value is multiplied by 10ⁿ and rounded to the nearest whole number, a
    /// half upwards. Sums are then in those units. `decimals(0)` only rounds.
    ///
    /// ```
    /// let grid = equipart::grid::Reader::new().decimals(2).read("1.005, 12".as_bytes())?;
    /// assert_eq!(grid.to_string(), " 101 1200");
    /// # Ok::<(), equipart::Error>(())
    /// ```
    #[must_use]
    pub fn decimals(mut self, n: u32) -> Self {
        self.decimals = Some(n);
        self
    }

    /// Says what a blank cell is. See [`Blanks`] for an example.
    #[must_use]
    pub fn blanks(mut self, blanks: Blanks) -> Self {
        self.blanks = blanks;
        self
    }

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
    /// - [`Error::TooManyCells`] for a file that has, or says that it has, too many. It is not read to
    ///   its end.
    /// - [`Error::Io`] if `input` fails.
    pub fn read(&self, mut input: impl io::Read) -> Result<Grid, Error> {
        input::read(&mut input, &|text| self.parse(text))
    }

    fn parse(&self, text: &str) -> Result<Grid, Error> {
        let Some((lines, inside)) = fenced(text) else { return self.parse_format(text) };
        self.parse_format(inside).map_err(|error| match error {
            Error::Text { line, column, message } => Error::Text { line: line + lines, column, message },
            error => error,
        })
    }

    fn parse_format(&self, text: &str) -> Result<Grid, Error> {
        if raster::is_raster(text) {
            raster::read_raster(self, text)
        } else if raster::is_map(text) {
            raster::read_map(text)
        } else if let Some(list) = list::find(text) {
            list::read(self, text, list)
        } else {
            table::read(self, text)
        }
    }
}

/// The number of lines above a Markdown code block's contents, and those contents, if `text` is one.
fn fenced(text: &str) -> Option<(usize, &str)> {
    let (_, rest) = text.trim_start().strip_prefix("```")?.split_once('\n')?;
    let lines = text[..text.len() - rest.len()].matches('\n').count();
    Some((lines, rest.trim_end().strip_suffix("```").unwrap_or(rest)))
}
