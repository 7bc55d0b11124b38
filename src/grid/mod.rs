//! Rectangles of numbers, with holes, and their text.

mod cell;
#[cfg(feature = "files")]
mod reader;
mod values;

use std::borrow::Borrow;
use std::fmt;
use std::str::FromStr;

use bitvec::vec::BitVec;

use crate::Error;
#[cfg(feature = "files")]
pub use crate::input::number::DecimalMark;
use crate::text::{Excerpt, characters, digit_count, error_at, is_digits, quoted, ragged_message, rows};
pub use cell::Cell;
#[cfg(feature = "files")]
pub use reader::{Blanks, Reader};
pub(crate) use values::{Source, Values};

/// A rectangle of `u32` values, any of which may be a hole. Holes belong to no group.
///
/// A grid never changes, and cloning one is cheap.
///
/// ```
/// use equipart::Grid;
///
/// let grid: Grid = "10 20 # / 30 . 40".parse()?;
/// assert_eq!((grid.rows(), grid.cols(), grid.total()), (2, 3, 100));
/// assert_eq!(grid.get((1, 1)), Some(0));
/// assert_eq!(grid.get((0, 2)), None);
/// assert_eq!(grid.to_string(), "10 20  #\n30  0 40");
/// # Ok::<(), equipart::Error>(())
/// ```
///
/// # Text
///
/// - A line break or `/` ends a row. Spaces, tabs, commas or semicolons separate values.
/// - `#` is a hole, and `.` is 0.
/// - If no row has a separator, each character is a cell: `12/34`. A lone run of n² of them is an
///   n×n grid: `1234`.
/// - So a grid of one column ends each row with a comma: `12,/34,`.
///
/// What `Display` prints parses back to the same grid, in this release and every later one.
/// With the `serde` feature, a grid is stored as that text in a string, under a few lines for its decimal scale and its
/// place on a map if it was [read](Reader) with those. It is checked when it is read.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Grid {
    rows: usize,
    cols: usize,
    /// The values of the cells and holes in reading order.
    values: Values,
}

impl Grid {
    /// The most cells that a grid may have, holes included: 2²⁴. A later release may raise it.
    pub const MAX_CELLS: usize = 1 << 24;

    /// A grid without holes, from arrays, vectors, slices or iterators.
    ///
    /// ```
    /// let grid = equipart::Grid::from_rows([[1, 5, 6], [7, 9, 0]])?;
    /// assert_eq!(grid.get((1, 0)), Some(7));
    /// # Ok::<(), equipart::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::EmptyGrid`], [`Error::RaggedRows`] or [`Error::TooManyCells`].
    pub fn from_rows(
        rows: impl IntoIterator<Item = impl IntoIterator<Item = impl Borrow<u32>>>,
    ) -> Result<Self, Error> {
        let mut rows = rows.into_iter();
        let mut builder = Builder::default();
        let mut row = 0;
        let mut cols = 0;
        while let Some(values) = rows.next() {
            let values = values.into_iter();
            if row == 0 {
                // If the iterators' size hints already show too many cells, fail before reading the values.
                let rows_at_least = rows.size_hint().0.saturating_add(1);
                area(rows_at_least, values.size_hint().0.max(1))?;
            }
            let start = builder.len();
            for value in values {
                builder.push(Some(*value.borrow()))?;
            }
            match builder.len() - start {
                0 if row == 0 => return Err(Error::EmptyGrid),
                found if row == 0 => cols = found,
                found if found != cols => return Err(Error::RaggedRows { row, expected: cols, found }),
                _ => {}
            }
            row += 1;
        }
        builder.finish(cols)
    }

    /// A grid whose values come from a function, called in reading order. `None` is a hole.
    ///
    /// ```
    /// let ring = equipart::Grid::from_fn(3, 3, |cell| (cell != (1, 1).into()).then_some(1))?;
    /// assert_eq!(ring.to_string(), "1 1 1\n1 # 1\n1 1 1");
    /// # Ok::<(), equipart::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::EmptyGrid`] or [`Error::TooManyCells`], before the function is called.
    pub fn from_fn(
        rows: usize,
        cols: usize,
        mut value: impl FnMut(Cell) -> Option<u32>,
    ) -> Result<Self, Error> {
        let mut builder = Builder::with_capacity(area(rows, cols)?);
        for row in 0..rows {
            for col in 0..cols {
                builder.push(value(Cell::new(row, col)))?;
            }
        }
        builder.finish(cols)
    }

    /// A grid with the same value in every cell. Its partitions are tilings by polyominoes.
    ///
    /// # Errors
    ///
    /// [`Error::EmptyGrid`] or [`Error::TooManyCells`].
    pub fn filled(rows: usize, cols: usize, value: u32) -> Result<Self, Error> {
        Self::from_fn(rows, cols, |_| Some(value))
    }

    /// The number of rows.
    #[must_use]
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of columns.
    #[must_use]
    pub fn cols(&self) -> usize {
        self.cols
    }

    /// The value of a cell, or `None` at a hole or outside the grid.
    #[must_use]
    pub fn get(&self, cell: impl Into<Cell>) -> Option<u32> {
        self.at(self.index_of(cell.into())?)
    }

    /// The sum of all values.
    #[must_use]
    pub fn total(&self) -> u64 {
        self.values.total()
    }

    /// The number of cells that are not holes.
    #[must_use]
    pub fn cell_count(&self) -> usize {
        self.values.count()
    }

    /// The cells that are not holes, in reading order.
    pub fn cells(&self) -> impl Iterator<Item = Cell> + Clone + fmt::Debug + '_ {
        self.values.indices().map(|index| Cell::at_index(index, self.cols()))
    }

    /// The n for which the reader multiplied every value by 10ⁿ, or else 0.
    #[cfg(any(feature = "files", feature = "svg"))]
    pub(crate) fn decimals(&self) -> u32 {
        self.source().decimals
    }

    /// A raster's header lines for its corner and cell size, in ESRI's form. Each ends in a newline.
    pub(crate) fn georeference(&self) -> Option<&str> {
        self.source().georeference.as_deref()
    }

    #[cfg(feature = "files")]
    fn with_decimals(self, decimals: u32, is_rounded: bool) -> Self {
        let source = Source { decimals, is_rounded, ..self.source().clone() };
        self.with_source(source)
    }

    #[cfg(feature = "files")]
    fn with_georeference(self, georeference: Option<String>) -> Self {
        let source = Source { georeference, ..self.source().clone() };
        self.with_source(source)
    }

    pub(crate) fn source(&self) -> &Source {
        self.values.source()
    }

    pub(crate) fn with_source(mut self, source: Source) -> Self {
        self.values.set_source(source);
        self
    }

    #[inline]
    pub(crate) fn values(&self) -> &Values {
        &self.values
    }

    /// The numbers of rows and of columns.
    #[inline]
    pub(crate) fn shape(&self) -> (usize, usize) {
        (self.rows, self.cols)
    }

    /// The number of cells and holes together.
    #[inline]
    pub(crate) fn area(&self) -> usize {
        self.values.len()
    }

    /// The index of `cell` in reading order, if it is inside the grid.
    #[inline]
    pub(crate) fn index_of(&self, cell: Cell) -> Option<usize> {
        (cell.row < self.rows && cell.col < self.cols).then(|| cell.row * self.cols + cell.col)
    }

    /// The first and the last column of a row that are not holes.
    pub(crate) fn ends_of_row(&self, row: usize) -> Option<(usize, usize)> {
        let is_cell = |&col: &usize| self.at(row * self.cols + col).is_some();
        (0..self.cols).find(is_cell).zip((0..self.cols).rfind(is_cell))
    }

    /// The value at an index in reading order, or `None` at a hole.
    #[inline]
    pub(crate) fn at(&self, index: usize) -> Option<u32> {
        self.values.at(index)
    }
}

impl fmt::Debug for Grid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Grid({})", self.to_string().replace('\n', " / "))
    }
}

/// The product of `rows` and `cols`, or an error if no grid may have that shape.
pub(crate) fn area(rows: usize, cols: usize) -> Result<usize, Error> {
    match rows.checked_mul(cols) {
        Some(0) => Err(Error::EmptyGrid),
        Some(area) if area <= Grid::MAX_CELLS => Ok(area),
        _ => Err(Error::TooManyCells),
    }
}

/// Collects a grid's cells in reading order.
#[derive(Default)]
pub(crate) struct Builder {
    values: Vec<u32>,
    holes: BitVec,
}

impl Builder {
    pub(crate) fn with_capacity(area: usize) -> Self {
        Self { values: Vec::with_capacity(area), holes: BitVec::new() }
    }

    pub(crate) fn len(&self) -> usize {
        self.values.len()
    }

    #[inline]
    pub(crate) fn push(&mut self, value: Option<u32>) -> Result<(), Error> {
        if self.len() == Grid::MAX_CELLS {
            return Err(Error::TooManyCells);
        }
        if value.is_none() {
            self.add_hole();
        }
        self.values.push(value.unwrap_or(0));
        Ok(())
    }

    /// Marks the next cell as a hole. The bit set `holes` grows only here and in `finish`, so pushing any other
    /// cell does not touch it.
    fn add_hole(&mut self) {
        let index = self.len();
        self.holes.resize(index + 1, false);
        self.holes.set(index, true);
    }

    /// Makes the grid. The caller has pushed whole rows of `cols` cells.
    pub(crate) fn finish(self, cols: usize) -> Result<Grid, Error> {
        if self.values.is_empty() {
            return Err(Error::EmptyGrid);
        }
        Ok(Grid { rows: self.len() / cols, cols, values: Values::new(self.values, self.holes) })
    }
}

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

/// Splits text in the format of `Grid::from_str` into cells, and works out the grid's shape. The text may come a
/// few rows at a time.
struct TypedRows {
    /// Whether each character of a row is a cell, as in `156`. Otherwise separators stand between the cells, as in `1 5 6`.
    is_bare: bool,
    rows: usize,
    /// The number of cells in the first row.
    length: usize,
}

impl TypedRows {
    fn new(is_bare: bool) -> Self {
        Self { is_bare, rows: 0, length: 0 }
    }

    /// Calls `push` with the text of each cell in `piece`, an excerpt of the input that holds only whole rows.
    fn read(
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
    fn cols(&self) -> Result<usize, String> {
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

fn is_separator(symbol: char) -> bool {
    is_mark(symbol) || symbol.is_whitespace()
}

/// Whether `word` is digits with one point among them, as `1.5` is.
fn is_decimal(word: &str) -> bool {
    let is_whole = |digits: &str| !digits.is_empty() && is_digits(digits);
    word.split_once('.').is_some_and(|(whole, part)| is_whole(whole) && is_whole(part))
}

/// The values of a row with separators. Nothing between two commas or semicolons gives an empty slice.
fn values(row: &str) -> impl Iterator<Item = &str> {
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
            // A grid of one column ends each row with a comma. Without that, each digit would be parsed back as a cell.
            if self.cols() == 1 {
                f.write_str(",")?;
            }
        }
        Ok(())
    }
}
