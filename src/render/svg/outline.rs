//! The outlines of groups, as path data.
//!
//! A walk keeps the group on its right. So it goes clockwise round a piece and anticlockwise round what
//! the piece encloses, which SVG's default fill rule leaves open.

use std::fmt::{self, Write};

use bitvec::vec::BitVec;

use super::frame::Frame;
use crate::Cell;
use crate::partition::result::{Group, Partition};

/// Steps in x and y, clockwise from east.
const STEPS: [(i64, i64); 4] = [(1, 0), (0, 1), (-1, 0), (0, -1)];
/// For each heading, the cell ahead and to the right of a corner. The one before it is to the left.
const AHEAD_RIGHT: [(i64, i64); 4] = [(0, 0), (-1, 0), (-1, -1), (0, -1)];
const EAST: usize = 0;

pub(super) struct Tracer<'a> {
    labels: &'a [u32],
    rows: i64,
    cols: i64,
    frame: Frame,
    /// The cells whose top side is drawn. Every loop runs along some cell's top.
    drawn: BitVec,
    /// Of all outlines so far, in the frame's units.
    pub length: u64,
    /// The first cell of each piece so far. Kept only if values are shown, which bounds their number.
    pub piece_starts: Vec<Cell>,
}

impl<'a> Tracer<'a> {
    pub fn new(partition: &'a Partition, frame: Frame) -> Self {
        let (grid, labels) = (partition.grid(), partition.raw_labels());
        let (rows, cols, drawn) =
            (grid.rows() as i64, grid.cols() as i64, BitVec::repeat(false, grid.area()));
        Self { labels, rows, cols, frame, drawn, length: 0, piece_starts: Vec::new() }
    }

    /// Writes every loop of the group's outline.
    pub fn trace(&mut self, out: &mut String, group: Group<'_>) -> fmt::Result {
        let label = group.number() as u32;
        for cell in group.cells() {
            let (x, y) = (cell.col as i64, cell.row as i64);
            if !self.holds(label, x, y - 1) && !self.drawn[self.index(x, y)] {
                let is_outer = self.walk(out, label, (x, y))?;
                if is_outer && self.frame.value_font.is_some() {
                    self.piece_starts.push(cell);
                }
            }
        }
        Ok(())
    }

    /// Writes one loop, and tells whether it went clockwise. Cells come in reading order, so `start` is
    /// the left end of a top side, where the loop turns.
    fn walk(&mut self, out: &mut String, label: u32, start: (i64, i64)) -> Result<bool, fmt::Error> {
        let (wide, tall) = self.frame.stretch;
        let ((mut x, mut y), mut corner) = (start, start);
        let (mut heading, mut right_turns) = (EAST, 0);
        write!(out, "M{} {}", x * wide, y * tall)?;
        loop {
            if heading == EAST {
                let index = self.index(x, y);
                self.drawn.set(index, true);
            }
            (x, y) = (x + STEPS[heading].0, y + STEPS[heading].1);
            let holds = |side: usize| self.holds(label, x + AHEAD_RIGHT[side].0, y + AHEAD_RIGHT[side].1);
            let turn = match (holds((heading + 3) % 4), holds(heading)) {
                (_, false) => 1,
                (true, true) => -1,
                (false, true) => continue,
            };
            let run = (x - corner.0) * wide + (y - corner.1) * tall;
            self.length += run.unsigned_abs();
            let command = if y == corner.1 { 'h' } else { 'v' };
            (heading, corner) = ((heading + 4).wrapping_add_signed(turn) % 4, (x, y));
            right_turns += turn;
            if corner == start && heading == EAST {
                out.push('z');
                return Ok(right_turns > 0);
            }
            write!(out, "{command}{run}")?;
        }
    }

    fn holds(&self, label: u32, x: i64, y: i64) -> bool {
        (0..self.cols).contains(&x) && (0..self.rows).contains(&y) && self.labels[self.index(x, y)] == label
    }

    fn index(&self, x: i64, y: i64) -> usize {
        (y * self.cols + x) as usize
    }
}
