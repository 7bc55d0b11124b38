//! The pieces that holes cut a grid into.

use std::collections::VecDeque;
use std::sync::Arc;

use bitvec::vec::BitVec;

use super::{Cell, Contents, Grid};
use crate::connectivity::{Adjacency, Pieces};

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
        let source = self.0.source.clone();
        Self(Arc::new(Contents { cols: self.cols(), values, holes, cell_count, total, source }))
    }

    /// The shortest links that join the grid's islands into one piece, for [`Search::links`](crate::Search::links).
    ///
    /// There is one fewer than there are islands. A link's length is the steps from neighbour to neighbour that would
    /// cross the holes between its ends, and no such set of links is shorter in all. Under [`Adjacency::LinksOnly`] every
    /// cell is an island, and steps go through sides.
    ///
    /// ```
    /// use equipart::{Adjacency, Cell, Grid};
    ///
    /// let map: Grid = "1 1 # # 1 / 1 # # # #".parse()?;
    /// assert_eq!(map.bridges(Adjacency::Four), [(Cell::new(0, 1), Cell::new(0, 4))]);
    /// # Ok::<(), equipart::Error>(())
    /// ```
    #[must_use]
    pub fn bridges(&self, adjacency: Adjacency) -> Vec<(Cell, Cell)> {
        // The shortest tree lies among the pairs of cells whose Voronoi regions touch (Mehlhorn, 1988).
        let (mut islands, cols) = (Pieces::apart(self.area()), self.cols());
        let steps = if adjacency == Adjacency::LinksOnly { Adjacency::Four } else { adjacency };
        // By place: the nearest cell, and the steps from it.
        let (mut nearest, mut queue) = (vec![None; self.area()], VecDeque::new());
        for index in self.0.holes.iter_zeros() {
            nearest[index] = Some((index as u32, 0_u32));
            queue.push_back(index);
            for other in self.places_around(index, adjacency).filter(|&other| self.at(other).is_some()) {
                islands.join(index, other);
            }
        }
        let mut crossings = Vec::new();
        while let Some(index) = queue.pop_front() {
            let Some((shore, distance)) = nearest[index] else { continue };
            for other in self.places_around(index, steps) {
                let (far_shore, far_distance) = *nearest[other].get_or_insert_with(|| {
                    queue.push_back(other);
                    (shore, distance + 1)
                });
                if shore < far_shore
                    && islands.first_of(shore as usize) != islands.first_of(far_shore as usize)
                {
                    crossings.push((distance + far_distance, shore, far_shore));
                }
            }
        }
        crossings.sort_unstable();
        let ends = crossings.into_iter().map(|(_, one, other)| (one as usize, other as usize));
        let joining = ends.filter(|&(one, other)| islands.join(one, other));
        joining.map(|(one, other)| (Cell::at_index(one, cols), Cell::at_index(other, cols))).collect()
    }

    /// Marks the unseen cells that `start` is connected to, and counts them. The engines' flood is in a later
    /// layer, and needs 40 times the memory of these bits.
    fn flood(&self, start: usize, adjacency: Adjacency, seen: &mut BitVec) -> usize {
        let (mut queue, mut size) = (VecDeque::from([start]), 0);
        seen.set(start, true);
        while let Some(index) = queue.pop_front() {
            size += 1;
            queue.extend(self.places_around(index, adjacency).filter(|&other| !seen.replace(other, true)));
        }
        size
    }

    fn places_around(&self, index: usize, adjacency: Adjacency) -> impl Iterator<Item = usize> {
        adjacency.around(Cell::at_index(index, self.cols())).filter_map(|cell| self.index_of(cell))
    }
}
