//! Where the cells of a grid are drawn, and the outlines of its groups.
//!
//! Cells lie on a lattice of whole *units*, which keeps the numbers in path data short. An outline is found by a walk
//! along the sides of cells that keeps the group on its right, and writes one command for each straight stretch:
//!
//! ```text
//! a a b
//! a b b     group a is  M0 0 h2 v1 h-1 v1 h-1 z
//! ```
//!
//! So the walk goes clockwise round a piece and anticlockwise round what the piece encloses, which SVG's default fill
//! rule leaves open. One pass over the cells starts every walk once, and the time is linear in the cells.

use bitvec::vec::BitVec;

use super::page::{CHAR_WIDTH, MAX_SIDE, MIN_FONT, Spot, put};
use crate::partition::graph::HOLE;
use crate::partition::result::Partition;
use crate::text::unscaled;
use crate::{Adjacency, Cell, Grid};

/// A point in the whole-number coordinates of path data, which `Frame::unit` scales to pixels. The x axis points
/// right, and y down.
pub(super) type Point = (i64, i64);

/// The shape of the cells, and how they fit together.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Tiling {
    Squares,
    /// Hexagons that stand on a corner. The rows whose number has this remainder by 2 are shifted.
    Rows(usize),
    /// Hexagons that lie on a side. The columns whose number has this remainder by 2 are shifted.
    Columns(usize),
    /// Hexagons that stand on a corner, with each row half a cell to the right of the one above.
    Axial,
}

// The corners of a hexagon that stands on a corner, and of one that lies on a side. 7/4 is within about 1% of √3, so they look
// regular although their coordinates are whole.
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

    /// The corners of a cell, clockwise, as offsets from the top left of the box round it. Side `n` starts at corner `n`.
    fn corners(self) -> &'static [Point] {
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
    fn size(self) -> Point {
        self.corners().iter().fold((0, 0), |size, &(x, y)| (size.0.max(x), size.1.max(y)))
    }

    /// The top left of the box round a cell.
    fn origin(self, cell: Cell) -> Point {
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
    fn extent(self, rows: usize, cols: usize) -> Point {
        // Every other row or column of hexagons is shifted and sticks out further, so measure both the last and the one before
        // it.
        let [last, before] = [1, 2].map(|back| {
            let (x, _) = self.origin(Cell::new(rows.saturating_sub(back), cols - 1));
            let (_, y) = self.origin(Cell::new(rows - 1, cols.saturating_sub(back)));
            (x, y)
        });
        let (width, height) = self.size();
        (last.0.max(before.0) + width, last.1.max(before.1) + height)
    }

    /// For each side of a cell, the change in row and column that leads to the neighbour across it.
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
}

/// Cells stretch to keep the shorter side of a thin strip above this many pixels.
const MIN_SIDE: f64 = 20.0;
/// The side of a cell in pixels when there is room, unless long values need more.
const FULL_CELL: f64 = 48.0;
/// The side in pixels of the smallest cell that holds both a value and a name.
const MIN_VALUE_CELL: f64 = 26.0;
/// Cells grow until their values can have this font size, if the map has room.
const GOOD_FONT: f64 = 13.0;

/// How large a grid and its cells are drawn.
#[derive(Clone, Copy)]
pub(super) struct Frame {
    pub tiling: Tiling,
    /// The number of pixels for one step of the whole-number coordinates in which outlines are written.
    pub unit: f64,
    /// The factors by which cells are stretched in x and in y. Both are 1, unless the grid is so long and thin that
    /// it would be hard to see.
    stretch: (i64, i64),
    /// The width and height of the map, in pixels.
    pub size: Spot,
    /// The width and height of the box round a cell, in pixels.
    pub cell: Spot,
    /// The font size of the values, or `None` if they don't fit or are all 0, as on a floor plan.
    pub value_font: Option<f64>,
}

impl Frame {
    pub fn new(grid: &Grid, tiling: Tiling) -> Self {
        let (across, down) = tiling.extent(grid.rows(), grid.cols());
        let (cell_width, cell_height) = tiling.size();
        let span = cell_width.min(cell_height) as f64;
        let largest = (0..grid.area()).filter_map(|index| grid.at(index)).max().unwrap_or(0);
        // A value needs the width of one more character, for the space on both sides of it.
        let value_width = (unscaled(largest.into(), grid.decimals()).len() + 1) as f64 * CHAR_WIDTH;
        let side = FULL_CELL.max(value_width * GOOD_FONT).min(MAX_SIDE * span / across.max(down) as f64);
        // Whole pixels keep lines sharp.
        let side = if side >= 8.0 { side.floor() } else { side };
        let unit = side / span;
        let font = (0.38 * side).min(side / value_width);
        let [wider, higher] = [across, down].map(|units| (MIN_SIDE / (units as f64 * unit)).ceil() as i64);
        let pixels = |x: i64, y: i64| Spot::new((x * wider) as f64, (y * higher) as f64) * unit;
        Self {
            tiling,
            unit,
            stretch: (wider, higher),
            size: pixels(across, down),
            cell: pixels(cell_width, cell_height),
            value_font: (largest > 0 && side >= MIN_VALUE_CELL && font >= MIN_FONT).then_some(font),
        }
    }

    pub fn is_stretched(self) -> bool {
        self.stretch != (1, 1)
    }

    /// The area of a cell in square pixels. A hexagon covers three quarters of the box round it.
    pub fn cell_area(self) -> f64 {
        self.cell.x * self.cell.y * if self.tiling.has_hexagons() { 0.75 } else { 1.0 }
    }

    /// The shorter side of the box round a cell, in pixels.
    pub fn cell_side(self) -> f64 {
        self.cell.x.min(self.cell.y)
    }

    /// Where a corner of a cell lies. The corner after the last is the first.
    pub fn corner(self, cell: Cell, corner: usize) -> Point {
        let corners = self.tiling.corners();
        let (left, top) = self.tiling.origin(cell);
        let (x, y) = corners.get(corner).unwrap_or(&corners[0]);
        ((left + x) * self.stretch.0, (top + y) * self.stretch.1)
    }

    pub fn pixels(self, (x, y): Point) -> Spot {
        Spot::new(x as f64, y as f64) * self.unit
    }

    pub fn centre(self, cell: Cell) -> Spot {
        let (left, top) = self.tiling.origin(cell);
        self.pixels((left * self.stretch.0, top * self.stretch.1)) + self.cell * 0.5
    }
}

/// Writes the outlines of groups and holes as SVG path data, in whole-number coordinates.
pub(super) struct Tracer<'a> {
    labels: &'a [u32],
    rows: usize,
    cols: usize,
    frame: Frame,
    /// For each cell, whether its first side (the top of a square) is drawn. Every closed outline has such a side, so this
    /// is enough to draw none twice.
    drawn: BitVec,
    /// The total length of the groups' outlines so far, in the coordinates of path data and not in pixels.
    pub length: f64,
    /// The first cell of each piece of a group so far. These are kept only if values are shown, so they are few.
    pub piece_starts: Vec<Cell>,
}

impl<'a> Tracer<'a> {
    pub fn new(partition: &'a Partition, frame: Frame) -> Self {
        let labels = partition.raw_labels();
        let rows = partition.grid().rows();
        let cols = partition.grid().cols();
        let drawn = BitVec::repeat(false, labels.len());
        Self { labels, rows, cols, frame, drawn, length: 0.0, piece_starts: Vec::new() }
    }

    /// Appends each closed outline of a group or of holes to the entry of `paths` that `path_of` picks for its label, if any.
    ///
    /// This is one sweep for all groups: a sweep for each would miss the cache at every cell of a
    /// scattered group.
    pub fn trace(&mut self, paths: &mut [String], path_of: impl Fn(u32) -> Option<usize>) {
        for (index, &label) in self.labels.iter().enumerate() {
            let cell = Cell::at_index(index, self.cols);
            if self.inside(label, cell, 0).is_none()
                && !self.drawn[index]
                && let Some(path) = path_of(label)
            {
                self.walk(&mut paths[path], label, cell);
            }
        }
    }

    /// Writes the closed outline that runs along side 0 (the top, for a square) of `start`. Cells are tried in
    /// reading order, so the outline has a corner where that side begins.
    fn walk(&mut self, out: &mut String, label: u32, start: Cell) {
        let sides = self.frame.tiling.corners().len();
        let turned = |side: usize, by: usize| if side + by < sides { side + by } else { side + by - sides };
        let mut cell = start;
        let mut side = 0;
        let mut corner = self.frame.corner(start, 0);
        let mut length = 0.0;
        let mut right_turns = 0;
        put!(out, "M{} {}", corner.0, corner.1);
        loop {
            if side == 0 {
                self.drawn.set(cell.row * self.cols + cell.col, true);
            }
            let heading = side;
            side = turned(side, 1);
            // At the end of a side, move on through the cells round that corner, turning left, for as long as they
            // are in the same group.
            while let Some(next) = self.inside(label, cell, side) {
                cell = next;
                side = turned(side, sides / 2 + 1);
            }
            if side == heading {
                continue;
            }
            right_turns += if side == turned(heading, 1) { 1 } else { -1 };
            let next = self.frame.corner(cell, side);
            length += Spot::new((next.0 - corner.0) as f64, (next.1 - corner.1) as f64).length();
            if cell == start && side == 0 {
                break;
            }
            put_line(out, corner, next);
            corner = next;
        }
        out.push('z');
        if label != HOLE {
            self.length += length;
            // An outline that runs clockwise is the outer border of a piece, and not the border of a gap inside it.
            if right_turns > 0 && self.frame.value_font.is_some() {
                self.piece_starts.push(start);
            }
        }
    }

    /// Writes each side that two cells of one group share.
    pub fn write_inner_sides(&self, out: &mut String) {
        let half = self.frame.tiling.corners().len() / 2;
        for (index, &label) in self.labels.iter().enumerate().filter(|&(_, &label)| label != HOLE) {
            let cell = Cell::at_index(index, self.cols);
            let mut pen = None;
            for side in (0..half).filter(|&side| self.inside(label, cell, side).is_some()) {
                let from = self.frame.corner(cell, side);
                let to = self.frame.corner(cell, side + 1);
                if pen.replace(to) != Some(from) {
                    put!(out, "M{} {}", from.0, from.1);
                }
                put_line(out, from, to);
            }
        }
    }

    /// The cell across a side of `cell`, if it is in the grid and has this label.
    #[inline]
    fn inside(&self, label: u32, cell: Cell, side: usize) -> Option<Cell> {
        let (down, right) = self.frame.tiling.steps(cell)[side];
        let row = cell.row.wrapping_add_signed(down);
        let col = cell.col.wrapping_add_signed(right);
        let is_inside = row < self.rows && col < self.cols && self.labels[row * self.cols + col] == label;
        is_inside.then_some(Cell::new(row, col))
    }
}

/// Writes the shortest path command that leads from one point to another.
fn put_line(out: &mut String, from: Point, to: Point) {
    match (to.0 - from.0, to.1 - from.1) {
        (x, 0) => put!(out, "h{x}"),
        (0, y) => put!(out, "v{y}"),
        (x, y) => put!(out, "l{x} {y}"),
    }
}
