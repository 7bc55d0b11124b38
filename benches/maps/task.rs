//! One question about a map, and a check of its answer without the library's verifier.

use equipart::connectivity::is_connected;
use equipart::{Adjacency, Balance, Cell, Grid, Partition, Search};

pub struct Task<'a> {
    pub grid: &'a Grid,
    pub k: usize,
    /// Sums within 0.5%, or else sizes as even as they can be. The other is free.
    pub by_sums: bool,
    /// One for each group, or none.
    pub pins: &'a [Cell],
}

impl Task<'_> {
    pub fn search(&self) -> Search {
        let search = Search::new(self.grid, self.k);
        let search = if self.by_sums {
            search.sizes(Balance::any()).sums(Balance::equal().within_percent(0.5))
        } else {
            search.sizes(Balance::equal().rounded()).sums(Balance::any())
        };
        self.pins.iter().enumerate().fold(search, |search, (group, &cell)| search.pin(cell, group))
    }

    /// Gives the worst group's deviation from the mean, in percent, if the partition is right.
    pub fn check(&self, partition: &Partition) -> Result<f64, &'static str> {
        let mut groups = vec![Vec::new(); self.k];
        for cell in self.grid.cells() {
            let group = partition.group_of(cell).and_then(|group| groups.get_mut(group));
            group.ok_or("a cell is in none of the k groups")?.push(cell);
        }
        if !groups.iter().all(|cells| is_connected(cells, Adjacency::Four)) {
            return Err("a group is not connected");
        }
        let k = self.k as u64;
        let total = groups.iter().map(|cells| self.amount(cells)).sum();
        let miss = groups.iter().map(|cells| (k * self.amount(cells)).abs_diff(total)).fold(0, u64::max);
        let is_balanced = if self.by_sums { 200 * miss <= total } else { miss < k };
        if !is_balanced {
            return Err("a group is out of balance");
        }
        if !self.pins.iter().zip(&groups).all(|(pin, cells)| cells.contains(pin)) {
            return Err("a group has lost its pin");
        }
        Ok(100.0 * miss as f64 / total as f64)
    }

    fn amount(&self, cells: &[Cell]) -> u64 {
        if self.by_sums {
            cells.iter().filter_map(|&cell| self.grid.get(cell)).map(u64::from).sum()
        } else {
            cells.len() as u64
        }
    }
}

/// The library hands over no wrong partitions, so here the check meets one of each kind.
pub fn test_check() {
    let grid = &Grid::from_rows([[1, 1, 1, 1, 2]]).expect("one row is a rectangle");
    let passes = |by_sums, pins: &[Cell], labels: [usize; 5]| {
        let partition = Partition::from_labels(grid, labels).expect("the labels fit the grid");
        Task { grid, k: 2, by_sums, pins }.check(&partition).is_ok()
    };
    assert!(passes(false, &[], [0, 0, 1, 1, 1]) && passes(true, &[], [0, 0, 0, 1, 1]));
    assert!(!passes(false, &[], [0, 0, 1, 1, 2]), "there are too many groups");
    assert!(!passes(false, &[], [0, 0, 1, 1, 0]), "a group is in two pieces");
    assert!(!passes(false, &[], [0, 1, 1, 1, 1]), "the sizes differ");
    assert!(!passes(true, &[], [0, 0, 1, 1, 1]), "the sums differ");
    assert!(!passes(false, &[Cell::new(0, 4)], [0, 0, 1, 1, 1]), "a pin is in another group");
}
