//! The shape of the cells and where they lie, in whole units. The x axis points right, and the y axis down.

use crate::{Adjacency, Cell};

pub(super) type Point = (i64, i64);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Tiling {
    Squares,
    /// Hexagons that stand on a corner. Rows whose number has this remainder are shifted.
    Rows(usize),
    /// Hexagons that lie on a side, with columns shifted likewise.
    Columns(usize),
    /// Like `Rows`, with each row shifted against the one above.
    Axial,
}

// Seven to four is within about 1% of the root of 3, so these look regular and still have whole corners.
const STANDING: [Point; 6] = [(0, 4), (7, 0), (14, 4), (14, 12), (7, 16), (0, 12)];
const LYING: [Point; 6] = [(4, 0), (12, 0), (16, 7), (12, 14), (4, 14), (0, 7)];

impl Tiling {
    pub fn of(adjacency: Adjacency) -> Self {
        match adjacency {
            Adjacency::Four | Adjacency::Eight => Self::Squares,
            Adjacency::HexOddRows => Self::Rows(1),
            Adjacency::HexEvenRows => Self::Rows(0),
            Adjacency::HexOddColumns => Self::Columns(1),
            Adjacency::HexEvenColumns => Self::Columns(0),
            Adjacency::HexAxial => Self::Axial,
        }
    }

    /// Clockwise, from the top left of the box round a cell. Side `n` starts at corner `n`.
    pub fn corners(self) -> &'static [Point] {
        match self {
            Self::Squares => &[(0, 0), (1, 0), (1, 1), (0, 1)],
            Self::Rows(_) | Self::Axial => &STANDING,
            Self::Columns(_) => &LYING,
        }
    }

    pub fn has_hexagons(self) -> bool {
        self.corners().len() == 6
    }

    /// The width and height of the box round a cell.
    pub fn size(self) -> Point {
        self.corners().iter().fold((0, 0), |size, &(x, y)| (size.0.max(x), size.1.max(y)))
    }

    /// The share of that box that the cell covers.
    pub fn coverage(self) -> f64 {
        if self.has_hexagons() { 0.75 } else { 1.0 }
    }

    /// The top left of the box round a cell.
    pub fn origin(self, cell: Cell) -> Point {
        let row = cell.row as i64;
        let col = cell.col as i64;
        match self {
            Self::Squares => (col, row),
            Self::Rows(shifted) => (14 * col + 7 * i64::from(cell.row % 2 == shifted), 12 * row),
            Self::Columns(shifted) => (12 * col, 14 * row + 7 * i64::from(cell.col % 2 == shifted)),
            Self::Axial => (14 * col + 7 * row, 12 * row),
        }
    }

    /// The width and height of a whole grid.
    pub fn extent(self, rows: usize, cols: usize) -> Point {
        // The last row or column may be the one that is not shifted.
        let [last, before] = [1, 2].map(|back| {
            let (x, _) = self.origin(Cell::new(rows.saturating_sub(back), cols - 1));
            let (_, y) = self.origin(Cell::new(rows - 1, cols.saturating_sub(back)));
            (x, y)
        });
        let (width, height) = self.size();
        (last.0.max(before.0) + width, last.1.max(before.1) + height)
    }

    /// For each side of a cell, the step down and to the right that crosses it.
    pub fn steps(self, cell: Cell) -> &'static [(isize, isize)] {
        match self {
            Self::Squares => &[(-1, 0), (0, 1), (1, 0), (0, -1)],
            Self::Rows(shifted) if cell.row % 2 == shifted => {
                &[(-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (0, -1)]
            }
            Self::Rows(_) => &[(-1, -1), (-1, 0), (0, 1), (1, 0), (1, -1), (0, -1)],
            Self::Columns(shifted) if cell.col % 2 == shifted => {
                &[(-1, 0), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1)]
            }
            Self::Columns(_) => &[(-1, 0), (-1, 1), (0, 1), (1, 0), (0, -1), (-1, -1)],
            Self::Axial => &[(-1, 0), (-1, 1), (0, 1), (1, 0), (1, -1), (0, -1)],
        }
    }

    /// The place across a side. It may be a hole, or outside the grid.
    pub fn across(self, cell: Cell, side: usize) -> Option<Cell> {
        let &(down, right) = self.steps(cell).get(side)?;
        Some(Cell::new(cell.row.checked_add_signed(down)?, cell.col.checked_add_signed(right)?))
    }
}
