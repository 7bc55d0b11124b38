//! The largest values and the longest grids.

use std::thread;

use equipart::{Grid, partition, partitions};

use crate::common::ones;

#[test]
fn the_largest_value_in_every_cell_does_not_overflow() {
    let grid = Grid::filled(4, 4, u32::MAX).unwrap();
    assert_eq!(partitions(&grid, 4).unwrap().count(), 117);
    let halves = partition(&Grid::filled(20, 20, u32::MAX).unwrap(), 2).unwrap().unwrap();
    assert!(halves.groups().map(|group| group.sum()).eq([200 * u64::from(u32::MAX); 2]));
}

#[test]
fn the_largest_grid_can_be_built() {
    let grid = Grid::filled(4096, 4096, u32::MAX).unwrap();
    assert_eq!(grid.cell_count(), Grid::MAX_CELLS);
    assert_eq!(grid.total(), u64::from(u32::MAX) << 24);
}

#[test]
fn a_strip_of_a_million_cells_fits_a_small_stack() {
    const CELLS: usize = 1_000_000;
    let check = || {
        for (rows, cols, k) in
            [(1, CELLS, 1), (1, CELLS, 1000), (1, CELLS, CELLS / 2), (1, CELLS, CELLS), (CELLS, 1, 2)]
        {
            let strip = ones(rows, cols);
            let found = partition(&strip, k).unwrap().unwrap();
            assert!(found.labels().eq((0..CELLS).map(|cell| Some(cell / (CELLS / k)))), "k = {k}");
            assert!(partitions(&strip, k).unwrap().eq([found]), "k = {k}");
        }
    };
    thread::Builder::new().stack_size(2 << 20).spawn(check).unwrap().join().unwrap();
}
