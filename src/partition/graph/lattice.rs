//! The square lattice, as a fast path.
//!
//! The grid is cropped to its cells, turned so that its rows are the short side, and framed by
//! walls. One column of walls serves both edges, so a step to any neighbour is an addition that
//! needs no test. These are the nodes for two columns (a stride of 3):
//!
//! ```text
//!  0  1  2
//!  3 [4][5]
//!  6 [7][8]
//!  9 10 11
//! 12
//! ```

use std::ops::Range;

use super::{Arcs, Node};
use crate::runtime::{Meter, Stop};
use crate::{Adjacency, Cell, Grid};

/// With this many places of the bounding box for each cell, adjacency lists are smaller than a lattice.
const SPARSE_FROM: usize = 4;

/// A box up to this wide stays a lattice however empty it is, because it can be counted row by row.
const NARROW_BOX: usize = 15;

#[derive(Debug, Clone, Copy)]
pub struct Lattice {
    pub height: usize,
    pub width: usize,
    /// Short rows keep a search's frontier narrow.
    pub transposed: bool,
    /// Whether cells that share only a corner are neighbours.
    pub diagonal: bool,
    /// The grid's cell at the top left.
    origin: Cell,
}

impl Lattice {
    /// The smallest one that holds the grid's cells.
    pub fn around_cells(grid: &Grid, adjacency: Adjacency, meter: &Meter) -> Result<Self, Stop> {
        let mut first = Cell::new(0, 0);
        let mut last = Cell::new(grid.rows() - 1, grid.cols() - 1);
        if grid.cell_count() < grid.area() {
            (first, last) = (last, first);
            for row in 0..grid.rows() {
                if let Some((left, right)) = grid.ends_of_row(row) {
                    first = Cell::new(first.row.min(row), first.col.min(left));
                    last = Cell::new(row, last.col.max(right));
                }
                meter.spend(20 + grid.cols() as u64 / 32)?;
            }
        }
        Ok(Self::between(first, last, adjacency == Adjacency::Eight))
    }

    /// The one with these cells at its top left and bottom right.
    pub(super) fn between(first: Cell, last: Cell, diagonal: bool) -> Self {
        let rows = last.row - first.row + 1;
        let cols = last.col - first.col + 1;
        Self {
            height: rows.max(cols),
            width: rows.min(cols),
            transposed: cols > rows,
            diagonal,
            origin: first,
        }
    }

    /// Whether adjacency lists suit this many cells better.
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

    /// The four sides, then any corners.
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
    pub fn node(self, y: usize, x: usize) -> Node {
        Node::new((y + 1) * self.stride() + x + 1)
    }

    /// The indices from the first node that can be a cell to the last.
    pub fn span(self) -> Range<usize> {
        self.node(0, 0).index()..self.node(self.height - 1, self.width).index()
    }

    /// The row and column of a node within the lattice.
    #[inline]
    pub fn position(self, node: Node) -> (usize, usize) {
        let stride = self.stride() as u32;
        ((node.0 / stride) as usize - 1, (node.0 % stride) as usize - 1)
    }

    /// The node as far from the other end of its row.
    pub fn mirrored(self, node: Node) -> Node {
        let (y, x) = self.position(node);
        self.node(y, self.width - 1 - x)
    }

    /// The indices of the nodes at most `reach` steps from `node` if there were no walls, a row at a time.
    #[inline]
    pub fn rows_within(self, node: Node, reach: usize) -> impl Iterator<Item = Range<usize>> {
        let (middle, x) = self.position(node);
        (middle.saturating_sub(reach)..self.height.min(middle + reach + 1)).map(move |y| {
            let across = if self.diagonal { reach } else { reach - y.abs_diff(middle) };
            self.node(y, x.saturating_sub(across)).index()
                ..self.node(y, self.width.min(x + across + 1)).index()
        })
    }

    #[inline]
    pub(super) fn cell_at(self, y: usize, x: usize) -> Cell {
        let (row, col) = if self.transposed { (x, y) } else { (y, x) };
        Cell::new(self.origin.row + row, self.origin.col + col)
    }

    #[inline]
    pub(super) fn cell_of(self, node: Node) -> Cell {
        let (y, x) = self.position(node);
        self.cell_at(y, x)
    }

    #[inline]
    pub(super) fn node_of(self, cell: Cell) -> Node {
        let row = cell.row - self.origin.row;
        let col = cell.col - self.origin.col;
        if self.transposed { self.node(col, row) } else { self.node(row, col) }
    }

    /// How many of the grid's rows and columns it covers.
    pub(super) fn rows_and_cols(self) -> (usize, usize) {
        if self.transposed { (self.width, self.height) } else { (self.height, self.width) }
    }

    /// The first cell in one of those rows, and the step from each node of the row to the next.
    pub(super) fn start_of_grid_row(self, row: usize) -> (Cell, usize) {
        (Cell::new(self.origin.row + row, self.origin.col), if self.transposed { self.stride() } else { 1 })
    }
}
