//! Where the engines keep each cell.
//!
//! The grid is cropped to its cells, turned so that its rows are the short side, and framed by
//! walls. A place in that frame is a *site*. One column of walls serves both edges, so a step to
//! any neighbour is an addition that needs no test. For two columns (a stride of 3):
//!
//! ```text
//!  0  1  2
//!  3 [4][5]
//!  6 [7][8]
//!  9 10 11
//! 12
//! ```

use std::ops::Range;

use crate::partition::runtime::Meter;
use crate::{Cell, Grid};

#[derive(Debug, Clone, Copy)]
pub struct Layout {
    pub height: usize,
    pub width: usize,
    /// The grid's cell at the top left of the frame.
    origin: Cell,
    /// Short rows keep a search's frontier narrow.
    pub transposed: bool,
}

impl Layout {
    /// The grid has at least one cell.
    pub async fn of(grid: &Grid, meter: &Meter) -> Self {
        let (mut first, mut last) = (Cell::new(0, 0), Cell::new(grid.rows() - 1, grid.cols() - 1));
        if grid.cell_count() < grid.area() {
            (first, last) = (last, first);
            for row in 0..grid.rows() {
                for col in 0..grid.cols() {
                    if grid.at(row * grid.cols() + col).is_some() {
                        first = Cell::new(first.row.min(row), first.col.min(col));
                        last = Cell::new(row, last.col.max(col));
                    }
                    meter.spend(3).await;
                }
            }
        }
        let (rows, cols) = (last.row - first.row + 1, last.col - first.col + 1);
        Self { height: rows.max(cols), width: rows.min(cols), origin: first, transposed: cols > rows }
    }

    #[inline]
    pub fn stride(self) -> usize {
        self.width + 1
    }

    pub fn site_count(self) -> usize {
        (self.height + 2) * self.stride() + 1
    }

    #[inline]
    pub fn site(self, y: usize, x: usize) -> usize {
        (y + 1) * self.stride() + x + 1
    }

    /// The sites of one row of the frame, without its wall.
    #[inline]
    pub fn row(self, y: usize) -> Range<usize> {
        self.site(y, 0)..self.site(y, self.width)
    }

    /// From the first site that can be a cell to the last.
    pub fn span(self) -> Range<usize> {
        self.site(0, 0)..self.row(self.height - 1).end
    }

    /// The row and column of a site within the frame.
    #[inline]
    pub fn position(self, site: usize) -> (usize, usize) {
        (site / self.stride() - 1, site % self.stride() - 1)
    }

    #[inline]
    pub fn cell_at(self, y: usize, x: usize) -> Cell {
        let (row, col) = if self.transposed { (x, y) } else { (y, x) };
        Cell::new(self.origin.row + row, self.origin.col + col)
    }

    pub fn cell_of(self, site: usize) -> Cell {
        let (y, x) = self.position(site);
        self.cell_at(y, x)
    }

    #[inline]
    pub fn site_of(self, cell: Cell) -> usize {
        let (row, col) = (cell.row - self.origin.row, cell.col - self.origin.col);
        if self.transposed { self.site(col, row) } else { self.site(row, col) }
    }

    /// The rows and columns of the grid that the frame covers.
    pub fn crop(self) -> (Range<usize>, Range<usize>) {
        let last = self.cell_at(self.height - 1, self.width - 1);
        (self.origin.row..last.row + 1, self.origin.col..last.col + 1)
    }
}
