//! The pieces that holes cut a grid into.

use std::collections::VecDeque;
use std::sync::Arc;

use bitvec::vec::BitVec;

use super::{Cell, Contents, Grid};
use crate::Adjacency;

impl Grid {
    /// The grid with every cell outside its largest connected piece turned into a hole. Rows and
    /// columns stay as they are.
    ///
    /// The largest piece has the most cells. Of several, it is the first in reading order.
    ///
    /// ```
    /// use equipart::{Adjacency, Grid};
    ///
    /// let grid: Grid = "9 # 1 / # 2 3".parse()?;
    /// assert_eq!(grid.largest_piece(Adjacency::Four), "# # 1 / # 2 3".parse()?);
    /// assert_eq!(grid.largest_piece(Adjacency::Eight), grid);
    /// # Ok::<(), equipart::Error>(())
    /// ```
    #[must_use]
    pub fn largest_piece(&self, adjacency: Adjacency) -> Self {
        let mut seen = self.0.holes.clone();
        let (mut first, mut cell_count) = (0, 0);
        for start in 0..self.area() {
            if !seen[start] {
                let size = self.flood(start, adjacency, &mut seen);
                if size > cell_count {
                    (first, cell_count) = (start, size);
                }
            }
        }
        if cell_count == self.cell_count() {
            return self.clone();
        }
        let mut reached = self.0.holes.clone();
        self.flood(first, adjacency, &mut reached);
        let holes = !reached | &self.0.holes;
        let kept = |(&value, is_hole)| if is_hole { 0 } else { value };
        let values: Vec<u32> = self.0.values.iter().zip(holes.iter().by_vals()).map(kept).collect();
        let total = values.iter().copied().map(u64::from).sum();
        Self(Arc::new(Contents { cols: self.cols(), values, holes, cell_count, total }))
    }

    /// Marks the unseen cells that `start` is connected to, and counts them. The engines' flood is in a later
    /// layer, and needs 40 times the memory of these bits.
    fn flood(&self, start: usize, adjacency: Adjacency, seen: &mut BitVec) -> usize {
        let (rows, cols) = (self.rows(), self.cols());
        let (mut queue, mut size) = (VecDeque::from([start]), 0);
        seen.set(start, true);
        while let Some(index) = queue.pop_front() {
            size += 1;
            let cell = Cell::at_index(index, cols);
            for row in cell.row.saturating_sub(1)..rows.min(cell.row + 2) {
                for col in cell.col.saturating_sub(1)..cols.min(cell.col + 2) {
                    let touches = row == cell.row || col == cell.col || adjacency == Adjacency::Eight;
                    if touches && !seen.replace(row * cols + col, true) {
                        queue.push_back(row * cols + col);
                    }
                }
            }
        }
        size
    }
}
