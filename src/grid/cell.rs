//! A place in a grid.

use std::fmt;

/// A place in a grid. Both numbers count from 0, and cells are ordered as one reads.
///
/// ```
/// use equipart::Cell;
///
/// assert_eq!(Cell::from((2, 0)), Cell::new(2, 0));
/// assert!(Cell::new(0, 9) < Cell::new(1, 0));
/// assert_eq!(Cell::new(2, 0).to_string(), "row 2, column 0");
/// ```
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cell {
    /// The row, from the top.
    pub row: usize,
    /// The column, from the left.
    pub col: usize,
}

impl Cell {
    /// The cell at `row` and `col`.
    #[must_use]
    pub const fn new(row: usize, col: usize) -> Self {
        Self { row, col }
    }

    /// The cell that is number `index`, in reading order, of a grid with `cols` columns.
    pub(crate) const fn at_index(index: usize, cols: usize) -> Self {
        Self::new(index / cols, index % cols)
    }
}

impl From<(usize, usize)> for Cell {
    fn from((row, col): (usize, usize)) -> Self {
        Self::new(row, col)
    }
}

impl From<&(usize, usize)> for Cell {
    fn from(&pair: &(usize, usize)) -> Self {
        pair.into()
    }
}

impl From<&Cell> for Cell {
    fn from(&cell: &Cell) -> Self {
        cell
    }
}

impl From<Cell> for (usize, usize) {
    fn from(cell: Cell) -> Self {
        (cell.row, cell.col)
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "row {}, column {}", self.row, self.col)
    }
}
