//! Winning lines, and the cells that they share.

use std::fmt;

use crate::Cell;

/// The ways in which a line can go from its first cell in reading order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Direction {
    Right,
    Down,
    DownRight,
    DownLeft,
}

/// A step on the board, as rows down and columns to the right.
type Vector = (i64, i64);

impl Direction {
    pub(super) const ALL: [Self; 4] = [Self::Right, Self::Down, Self::DownRight, Self::DownLeft];

    #[inline]
    fn vector(self) -> Vector {
        match self {
            Self::Right => (0, 1),
            Self::Down => (1, 0),
            Self::DownRight => (1, 1),
            Self::DownLeft => (1, -1),
        }
    }

    /// How many bits lie between one cell and the next in this direction, if rows are `stride` bits apart.
    #[inline]
    pub(super) fn bit_step(self, stride: usize) -> usize {
        let (down, right) = self.vector();
        (down * stride as i64 + right) as usize
    }
}

/// Just enough marks in a row, column or diagonal to win. A longer run holds several lines, which don't win
/// under [`Rules::exactly`](super::Rules::exactly).
///
/// ```
/// use equipart::Cell;
/// use equipart::tictactoe::Rules;
///
/// let illegal = Rules::new().check(&"X.O/XO./O.X".parse()?).unwrap_err();
/// let line = illegal.lines().next().unwrap();
/// assert!(line.cells().eq([(0, 2), (1, 1), (2, 0)].map(Cell::from)));
/// assert_eq!(line.to_string(), "from row 0, column 2 to row 2, column 0");
/// # Ok::<(), equipart::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Line {
    // Narrow fields keep `Illegal`, and so `Error`, small without a box.
    row: u32,
    col: u32,
    len: u32,
    direction: Direction,
}

impl Line {
    #[inline]
    pub(super) fn new(start: Cell, direction: Direction, len: usize) -> Self {
        Self { row: start.row as u32, col: start.col as u32, len: len as u32, direction }
    }

    /// The line's cells, in reading order.
    #[must_use]
    pub fn cells(self) -> impl ExactSizeIterator<Item = Cell> + DoubleEndedIterator + Clone + fmt::Debug {
        (0..self.len).map(move |offset| self.cell(offset.into()))
    }

    /// The cell this many steps from the first. A negative row or column wraps round to one far outside any board.
    #[inline]
    pub(super) fn cell(self, offset: i64) -> Cell {
        let (down, right) = self.direction.vector();
        let row = i64::from(self.row) + offset * down;
        let col = i64::from(self.col) + offset * right;
        Cell::new(row as usize, col as usize)
    }

    #[inline]
    fn last_offset(self) -> i64 {
        i64::from(self.len) - 1
    }

    /// The first and last offsets along `self` of the cells that are also in `other`, in constant time.
    fn shared_with(self, other: Self) -> Option<(i64, i64)> {
        let cross = |a: Vector, b: Vector| a.0 * b.1 - a.1 * b.0;
        let ours = self.direction.vector();
        let theirs = other.direction.vector();
        let gap = (i64::from(other.row) - i64::from(self.row), i64::from(other.col) - i64::from(self.col));
        let (low, high) = if self.direction == other.direction {
            if cross(gap, ours) != 0 {
                return None;
            }
            let start = if self.direction == Direction::Right { gap.1 } else { gap.0 };
            (start, start + other.last_offset())
        } else {
            // Find where the lines cross, by solving `offset * ours = gap + their_offset * theirs`. If `offset` is not whole,
            // they are diagonals that cross between cells, and share none.
            let determinant = cross(ours, theirs);
            let offset = cross(gap, theirs) / determinant;
            let their_offset = cross(gap, ours) / determinant;
            if cross(gap, theirs) % determinant != 0 || !(0..=other.last_offset()).contains(&their_offset) {
                return None;
            }
            (offset, offset)
        };
        let low = low.max(0);
        let high = high.min(self.last_offset());
        (low <= high).then_some((low, high))
    }
}

impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.last_offset() {
            0 => write!(f, "at {}", self.cell(0)),
            last => write!(f, "from {} to {}", self.cell(0), self.cell(last)),
        }
    }
}

/// The cells that lie in every one of a player's lines. They are always one stretch of the first line.
pub(super) struct Overlap {
    first: Line,
    /// Where the cells that all winning lines share begin, along the line `first`.
    low: End,
    /// Where the cells that all winning lines share end, along the line `first`. If this is before `low`, they share none.
    high: End,
    /// A line that misses `first` altogether.
    apart: Option<Line>,
}

/// One end of an [`Overlap`].
struct End {
    /// The position of this end of the shared cells, counted in cells from the start of `Overlap::first`.
    offset: i64,
    /// The winning line that keeps the cells shared by all lines from reaching past this end.
    line: Line,
}

impl Overlap {
    #[inline]
    pub(super) fn new(first: Line) -> Self {
        let end = |offset| End { offset, line: first };
        Self { first, low: end(0), high: end(first.last_offset()), apart: None }
    }

    pub(super) fn add(&mut self, line: Line) {
        let Some((low, high)) = self.first.shared_with(line) else {
            self.apart.get_or_insert(line);
            return;
        };
        if low > self.low.offset {
            self.low = End { offset: low, line };
        }
        if high < self.high.offset {
            self.high = End { offset: high, line };
        }
    }

    /// A cell that is in every winning line added. If there is none, the error has one or two lines that, with
    /// `first`, have no cell in common.
    #[inline]
    pub(super) fn common_cell(&self) -> Result<Cell, (Line, Option<Line>)> {
        match self.apart {
            Some(line) => Err((line, None)),
            None if self.low.offset > self.high.offset => Err((self.high.line, Some(self.low.line))),
            None => Ok(self.first.cell(self.high.offset)),
        }
    }
}
