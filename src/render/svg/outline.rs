//! The outlines of groups, as path data in the frame's units.
//!
//! A walk keeps the group on its right. So it goes clockwise round a piece and anticlockwise round what
//! the piece encloses, which SVG's default fill rule leaves open.

use std::fmt::{self, Write};

use bitvec::vec::BitVec;

use super::frame::Frame;
use super::tiling::Point;
use crate::Cell;
use crate::partition::result::{HOLE, Partition};

pub(super) struct Tracer<'a> {
    labels: &'a [u32],
    rows: usize,
    cols: usize,
    frame: Frame,
    /// The cells whose first side is drawn. Every loop runs along some cell's first side.
    drawn: BitVec,
    /// Of the groups' outlines so far, in the frame's units.
    pub length: f64,
    /// The first cell of each piece so far. Kept only if values are shown, which bounds their number.
    pub piece_starts: Vec<Cell>,
}

impl<'a> Tracer<'a> {
    pub fn new(partition: &'a Partition, frame: Frame) -> Self {
        let grid = partition.grid();
        let labels = partition.raw_labels();
        let rows = grid.rows();
        let cols = grid.cols();
        let drawn = BitVec::repeat(false, grid.area());
        Self { labels, rows, cols, frame, drawn, length: 0.0, piece_starts: Vec::new() }
    }

    /// Adds each loop to the path that `path_of` picks for its label, if any.
    ///
    /// This is one sweep for all groups: a sweep for each would miss the cache at every cell of a
    /// scattered group.
    pub fn trace(&mut self, paths: &mut [String], path_of: &dyn Fn(u32) -> Option<usize>) -> fmt::Result {
        for (index, &label) in self.labels.iter().enumerate() {
            let cell = Cell::at_index(index, self.cols);
            if self.inside(label, cell, 0).is_none()
                && !self.drawn[index]
                && let Some(path) = path_of(label)
            {
                let (length, is_outer) = self.walk(&mut paths[path], label, cell)?;
                if label != HOLE {
                    self.length += length;
                    if is_outer && self.frame.value_font.is_some() {
                        self.piece_starts.push(cell);
                    }
                }
            }
        }
        Ok(())
    }

    /// Writes one loop. Returns its length, and whether it went clockwise. Cells come in reading order, so
    /// the loop turns at the first corner of `start`.
    fn walk(&mut self, out: &mut String, label: u32, start: Cell) -> Result<(f64, bool), fmt::Error> {
        let sides = self.frame.tiling.corners().len();
        let turned = |side: usize, by: usize| if side + by < sides { side + by } else { side + by - sides };
        let mut cell = start;
        let mut side = 0;
        let mut corner = self.frame.corner(start, 0);
        let mut length = 0.0;
        let mut right_turns = 0;
        write!(out, "M{} {}", corner.0, corner.1)?;
        loop {
            if side == 0 {
                self.drawn.set(cell.row * self.cols + cell.col, true);
            }
            let heading = side;
            side = turned(side, 1);
            // Swings left round the corner, for as long as the group goes on.
            while let Some(next) = self.inside(label, cell, side) {
                cell = next;
                side = turned(side, sides / 2 + 1);
            }
            if side == heading {
                continue;
            }
            right_turns += if side == turned(heading, 1) { 1 } else { -1 };
            let line = Line(corner, self.frame.corner(cell, side));
            corner = line.1;
            length += line.length();
            if (cell, side) == (start, 0) {
                out.push('z');
                return Ok((length, right_turns > 0));
            }
            write!(out, "{line}")?;
        }
    }

    /// Writes each side that two cells of one group share.
    pub fn write_inner_sides(&self, out: &mut String) -> fmt::Result {
        let half = self.frame.tiling.corners().len() / 2;
        for (index, &label) in self.labels.iter().enumerate().filter(|&(_, &label)| label != HOLE) {
            let cell = Cell::at_index(index, self.cols);
            let mut pen = None;
            for side in (0..half).filter(|&side| self.inside(label, cell, side).is_some()) {
                let from = self.frame.corner(cell, side);
                let to = self.frame.corner(cell, side + 1);
                if pen.replace(to) != Some(from) {
                    write!(out, "M{} {}", from.0, from.1)?;
                }
                write!(out, "{}", Line(from, to))?;
            }
        }
        Ok(())
    }

    /// The place across a side, if it has this label.
    #[inline]
    fn inside(&self, label: u32, cell: Cell, side: usize) -> Option<Cell> {
        let next = self.frame.tiling.across(cell, side)?;
        (next.row < self.rows
            && next.col < self.cols
            && self.labels[next.row * self.cols + next.col] == label)
            .then_some(next)
    }
}

/// From one point to another. It prints as the shortest path command.
struct Line(Point, Point);

impl Line {
    fn run(&self) -> Point {
        (self.1.0 - self.0.0, self.1.1 - self.0.1)
    }

    fn length(&self) -> f64 {
        let (x, y) = self.run();
        ((x * x + y * y) as f64).sqrt()
    }
}

impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.run() {
            (x, 0) => write!(f, "h{x}"),
            (0, y) => write!(f, "v{y}"),
            (x, y) => write!(f, "l{x} {y}"),
        }
    }
}
