//! Grids whose answers are known.

use std::ops::ControlFlow;

use equipart::{Grid, Partition, Search, partition, partitions};

use crate::common::{EXAMPLE, EXAMPLE_ANSWER, grid, listed, ones};

/// The number of partitions, once finding and listing agree on whether there is one.
fn count(grid: &Grid, k: usize) -> usize {
    let count = partitions(grid, k).unwrap().count();
    assert_eq!(partition(grid, k).unwrap().is_some(), count > 0, "{grid:?}, k = {k}");
    count
}

#[test]
fn the_example_has_one_partition() {
    assert_eq!(partition(&grid(EXAMPLE), 3).unwrap().unwrap().to_string(), EXAMPLE_ANSWER);
    let all: Vec<String> = partitions(&grid(EXAMPLE), 3).unwrap().map(|found| found.to_string()).collect();
    assert_eq!(all, [EXAMPLE_ANSWER]);
}

#[test]
fn the_example_with_one_digit_changed_has_none() {
    assert_eq!(count(&grid("156790808"), 3), 0);
    assert_eq!(count(&grid("156790819"), 3), 0);
}

#[test]
fn touching_a_neighbour_is_not_being_connected() {
    assert_eq!(count(&grid("1 1 1 1 2 2 2 2"), 2), 0);
}

#[test]
fn one_cell_is_a_group() {
    assert_eq!(count(&grid("7"), 1), 1);
    assert_eq!(count(&grid("7 7 / 7 7"), 4), 1);
    assert_eq!(count(&grid("7 7 / 7 8"), 4), 0);
}

#[test]
fn no_group_bridges_a_hole() {
    assert_eq!(count(&grid("1 1 # 1 1 1 1"), 3), 1);
    assert_eq!(count(&grid("1 1 # 1 1 1 1"), 2), 0);
}

#[test]
fn no_group_wraps_round_the_edge() {
    assert_eq!(count(&grid("# # 1 / 1 # #"), 1), 0);
}

#[test]
fn a_group_may_enclose_another() {
    // The outer ring has 24 cells, and so has the 5×5 block inside it, less its centre.
    let ring = "1a 1a 1a 1a 1a 1a 1a";
    let block = "1a 1b 1b 1b 1b 1b 1a";
    let middle = "1a 1b 1b # 1b 1b 1a";
    let nested: Partition = [ring, block, block, middle, block, block, ring].join("/").parse().unwrap();
    assert_eq!(Search::new(nested.grid(), 2).verify(&nested), Ok(()));
}

#[test]
fn a_chessboard_without_opposite_corners_has_no_dominoes() {
    for side in [8, 40] {
        let is_corner = |row, col| row == col && (row == 0 || row == side - 1);
        let board = Grid::from_fn(side, side, |cell| (!is_corner(cell.row, cell.col)).then_some(1)).unwrap();
        assert_eq!(count(&board, side * side / 2 - 1), 0);
    }
}

#[test]
fn a_question_without_an_answer_is_not_an_error() {
    for k in [2, 10, usize::MAX] {
        assert_eq!(count(&grid(EXAMPLE), k), 0);
    }
    assert_eq!(count(&grid("##/##"), 1), 0);
}

/// OEIS A172477: an n×n square cut into n polyominoes of n cells.
#[test]
fn squares_have_the_published_numbers_of_tilings() {
    for (side, expected) in [(1, 1), (2, 2), (3, 10), (4, 117), (5, 4006), (6, 451_206)] {
        assert_eq!(count(&ones(side, side), side), expected, "side {side}");
    }
}

#[test]
fn rectangles_have_the_published_numbers_of_tilings() {
    let published = [
        ("A099390", 5, 6, 2, 1183),
        ("A099390", 6, 6, 2, 6728),
        ("A233320", 3, 8, 3, 1173),
        ("A233320", 6, 5, 3, 8342),
        ("A230031", 4, 7, 4, 9157),
        ("A230031", 8, 3, 4, 997),
        ("A233427", 10, 3, 5, 7670),
        ("A348456", 4, 4, 8, 70),
        ("A167242", 10, 3, 15, 1435),
    ];
    for (sequence, rows, cols, size, expected) in published {
        assert_eq!(count(&ones(rows, cols), rows * cols / size), expected, "OEIS {sequence}, {rows}×{cols}");
    }
}

#[test]
fn a_small_memory_limit_changes_no_answer() {
    for bytes in [0, 1000, 100_000] {
        let search = Search::new(&ones(5, 5), 5).memory_limit(bytes);
        assert_eq!(listed(&search).len(), 4006, "{bytes} bytes");
        assert!(search.find().unwrap().into_partition().is_some(), "{bytes} bytes");
    }
}

#[test]
fn listing_is_lazy() {
    // There are about 7 × 10¹⁴.
    assert_eq!(partitions(&ones(9, 9), 9).unwrap().take(100).count(), 100);
}

#[test]
fn a_break_from_the_visitor_is_no_error() {
    let mut visits = 0;
    let result = Search::new(&ones(4, 4), 4).for_each(|_| {
        visits += 1;
        if visits == 5 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    assert_eq!((result, visits), (Ok(()), 5));
}
