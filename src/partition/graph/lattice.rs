//! The fast path for a grid of squares, on which a neighbour is one addition away.
//!
//! The grid is cropped to its cells, turned so that its rows are the short side, and framed by walls. One column of walls
//! serves both the left and the right edge, so a step to any neighbour is an addition that needs no test. These are the
//! nodes of a grid with two rows and two columns, whose cells are in brackets. Its *stride*, from one row to the next, is 3:
//!
//! ```text
//!  0  1  2
//!  3 [4][5]
//!  6 [7][8]
//!  9 10 11
//! 12
//! ```

use std::ops::Range;

use super::{Arcs, NodeId, Place};
use crate::runtime::{Meter, Stop, cost};
use crate::{Adjacency, Cell, Grid};

/// If a grid's bounding box has at least this many places for each cell, adjacency lists take less memory than a lattice.
const SPARSE_FROM: usize = 4;

/// A grid whose bounding box is at most this wide is stored as a lattice however many holes it has, because its partitions can
/// then be counted row by row.
const NARROW_BOX: usize = 15;

/// The rectangle of a grid that holds some cells, as rows of nodes.
#[derive(Debug, Clone, Copy)]
pub struct Lattice {
    pub height: usize,
    /// The length of a row, which is never more than the height. Short rows keep a search's frontier narrow.
    pub width: usize,
    /// Whether the lattice's rows are the grid's columns.
    pub transposed: bool,
    /// Whether cells that share only a corner are neighbours.
    pub diagonal: bool,
    /// The grid's cell at the top left of the lattice.
    origin: Cell,
    /// The number of columns of the whole grid, by which its places are numbered.
    grid_cols: usize,
}

impl Lattice {
    /// The smallest lattice that holds the grid's cells.
    pub fn around_cells(grid: &Grid, adjacency: Adjacency, meter: &Meter) -> Result<Self, Stop> {
        let mut first = Cell::new(0, 0);
        let mut last = Cell::new(grid.rows() - 1, grid.cols() - 1);
        if grid.cell_count() < grid.area() {
            // The corners of the bounding box start swapped, so that the first cell found sets both.
            std::mem::swap(&mut first, &mut last);
            for row in 0..grid.rows() {
                if let Some((left, right)) = grid.ends_of_row(row) {
                    first = Cell::new(first.row.min(row), first.col.min(left));
                    last = Cell::new(row, last.col.max(right));
                }
                meter.spend(cost::VISIT + cost::times(grid.cols() / 64, cost::SCAN))?;
            }
        }
        Ok(Self::between(first, last, adjacency == Adjacency::Eight, grid.cols()))
    }

    /// The smallest lattice that holds some of this one's cells.
    pub(super) fn cropped(self, cells: &[NodeId], meter: &Meter) -> Result<Self, Stop> {
        let mut first = Cell::new(usize::MAX, usize::MAX);
        let mut last = Cell::new(0, 0);
        meter.for_each(cells, cost::TOUCH, |&node| {
            let cell = self.cell_of(node);
            first = Cell::new(first.row.min(cell.row), first.col.min(cell.col));
            last = Cell::new(last.row.max(cell.row), last.col.max(cell.col));
        })?;
        Ok(Self::between(first, last, self.diagonal, self.grid_cols))
    }

    /// The lattice that reaches from the cell `first` at the top left to `last` at the bottom right.
    fn between(first: Cell, last: Cell, diagonal: bool, grid_cols: usize) -> Self {
        let rows = last.row - first.row + 1;
        let cols = last.col - first.col + 1;
        let transposed = cols > rows;
        Self { height: rows.max(cols), width: rows.min(cols), transposed, diagonal, origin: first, grid_cols }
    }

    /// Whether adjacency lists are better than this lattice, if it holds only this many cells.
    pub(super) fn is_too_sparse(self, cells: usize) -> bool {
        self.width > NARROW_BOX && self.height * self.width >= SPARSE_FROM * cells
    }

    #[inline]
    pub fn stride(self) -> usize {
        self.width + 1
    }

    /// The number of nodes, walls included.
    pub fn len(self) -> usize {
        (self.height + 2) * self.stride() + 1
    }

    /// The lattice's arcs, as offsets to a neighbour that all nodes share: first across the four sides, and then any across the
    /// corners.
    pub fn arcs(self) -> Arcs {
        let adjacency = if self.diagonal { Adjacency::Eight } else { Adjacency::Four };
        let steps = adjacency
            .steps(self.origin)
            .iter()
            .map(|&(down, right)| (down * self.stride() as isize + right) as u32);
        let weights = (0..steps.len()).map(|index| i64::from(index < 4)).collect();
        Arcs { starts: Vec::new(), steps: steps.collect(), weights, is_weighted: false }
    }

    #[inline]
    pub fn node(self, y: usize, x: usize) -> NodeId {
        NodeId::new((y + 1) * self.stride() + x + 1)
    }

    /// The indices from the first node that can be a cell to the last.
    pub fn span(self) -> Range<usize> {
        self.node(0, 0).index()..self.node(self.height - 1, self.width).index()
    }

    /// The row and column of a node within the lattice.
    #[inline]
    pub fn position(self, node: NodeId) -> (usize, usize) {
        let stride = self.stride() as u32;
        ((node.0 / stride) as usize - 1, (node.0 % stride) as usize - 1)
    }

    /// The mirror image of a node: the one in its row that is as far from the right end as it is from the left.
    pub fn mirrored(self, node: NodeId) -> NodeId {
        let (y, x) = self.position(node);
        self.node(y, self.width - 1 - x)
    }

    /// The indices of the nodes at most `reach` steps from `node` if there were no walls, a row at a time.
    #[inline]
    pub fn rows_within(self, node: NodeId, reach: usize) -> impl Iterator<Item = Range<usize>> {
        let (middle, x) = self.position(node);
        (middle.saturating_sub(reach)..self.height.min(middle + reach + 1)).map(move |y| {
            let across = if self.diagonal { reach } else { reach - y.abs_diff(middle) };
            self.node(y, x.saturating_sub(across)).index()
                ..self.node(y, self.width.min(x + across + 1)).index()
        })
    }

    /// The grid's cell at a row and column of the lattice.
    #[inline]
    fn cell_at(self, y: usize, x: usize) -> Cell {
        let (row, col) = if self.transposed { (x, y) } else { (y, x) };
        Cell::new(self.origin.row + row, self.origin.col + col)
    }

    #[inline]
    pub(super) fn cell_of(self, node: NodeId) -> Cell {
        let (y, x) = self.position(node);
        self.cell_at(y, x)
    }

    #[inline]
    pub(super) fn place_at(self, y: usize, x: usize) -> Place {
        let cell = self.cell_at(y, x);
        Place::new(cell.row * self.grid_cols + cell.col)
    }

    #[inline]
    pub(super) fn place_of(self, node: NodeId) -> Place {
        let (y, x) = self.position(node);
        self.place_at(y, x)
    }

    #[inline]
    pub(super) fn node_at(self, cell: Cell) -> NodeId {
        let row = cell.row - self.origin.row;
        let col = cell.col - self.origin.col;
        if self.transposed { self.node(col, row) } else { self.node(row, col) }
    }

    #[inline]
    pub(super) fn node_of(self, place: Place) -> NodeId {
        self.node_at(Cell::at_index(place.index(), self.grid_cols))
    }

    /// How many of the grid's rows and columns the lattice covers.
    pub(super) fn rows_and_cols(self) -> (usize, usize) {
        if self.transposed { (self.width, self.height) } else { (self.height, self.width) }
    }

    /// The first place and node in one of the grid's rows. `row` counts from the first row that the lattice covers.
    #[inline]
    pub(super) fn start_of_grid_row(self, row: usize) -> (Place, NodeId) {
        let (y, x) = if self.transposed { (0, row) } else { (row, 0) };
        (self.place_at(y, x), self.node(y, x))
    }

    /// What to add to a node to reach the next cell in the grid's row.
    #[inline]
    pub(super) fn step_along_grid_row(self) -> usize {
        if self.transposed { self.stride() } else { 1 }
    }
}
