//! Building and reading a grid.

use equipart::{Cell, Grid};

use crate::common::grid;

#[test]
fn rows_come_from_any_collection() {
    let expected = Ok(grid("1 2 3 / 4 5 6"));
    let nested = vec![vec![1, 2, 3], vec![4, 5, 6]];
    assert_eq!(Grid::from_rows([[1, 2, 3], [4, 5, 6]]), expected);
    assert_eq!(Grid::from_rows(&nested), expected);
    assert_eq!(Grid::from_rows(nested.concat().chunks(3)), expected);
    assert_eq!(Grid::from_rows(nested), expected);
    assert_eq!(Grid::from_rows([1..4, 4..7]), expected);
}

#[test]
fn holes_have_no_value_and_are_not_cells() {
    let grid = grid("# 2 / 0 # / 5 #");
    assert_eq!((grid.rows(), grid.cols(), grid.cell_count(), grid.total()), (3, 2, 3, 7));
    assert!(grid.cells().eq([(0, 1), (1, 0), (2, 0)].map(Cell::from)));
    assert_eq!((grid.get((0, 0)), grid.get((1, 0))), (None, Some(0)));
}

#[test]
fn nothing_lies_outside_the_grid() {
    for outside in [(0, 2), (2, 0), (usize::MAX, usize::MAX)] {
        assert_eq!(grid("1234").get(outside), None);
    }
}

#[test]
fn equality_sees_shape_and_holes() {
    assert_ne!(grid("1 2 3 4"), grid("1 2 / 3 4"));
    assert_ne!(grid("1 0"), grid("1 #"));
}
