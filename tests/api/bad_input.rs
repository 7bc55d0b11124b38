//! Bad input gets a clear error, never a panic.

use std::iter;
use std::ops::ControlFlow;

use equipart::{Error, Grid, Partition, Search, partition, partitions};
use proptest::prelude::*;

use crate::common::ones;
use crate::seeded;

#[track_caller]
fn assert_points_at(error: &Error, place: (usize, usize), words: &str) {
    let Error::Text { line, column, .. } = *error else { panic!("not a text error: {error:?}") };
    assert_eq!((line, column), place, "{error}");
    let sentence = error.to_string();
    assert!(sentence.starts_with(&format!("line {line}, column {column}: ")), "{sentence}");
    assert!(sentence.contains(words), "{sentence}");
}

#[test]
fn empty_text() {
    for text in ["", " ", "\n\n", "/", "\u{feff}"] {
        assert_eq!(text.parse::<Grid>(), Err(Error::EmptyGrid), "{text:?}");
        assert_eq!(text.parse::<Partition>(), Err(Error::EmptyGrid), "{text:?}");
    }
}

#[test]
fn bad_grid_text_is_pointed_at() {
    let samples = [
        ("1 2 3\n4 5", (2, 1), "2 cells, but the first row has 3"),
        ("12/345", (1, 4), "3 cells, but the first row has 2"),
        ("12345", (1, 1), "not a square"),
        ("1 2\r\n3 x", (2, 3), "`x`"),
        ("12é4", (1, 3), "`é`"),
        ("1 -2", (1, 3), "`-2`"),
        ("1 +2", (1, 3), "`+2`"),
        ("1 2.5", (1, 3), "`2.5`"),
        ("1,,2", (1, 3), "missing"),
        ("1 4294967296", (1, 3), "4294967295"),
        ("1.5\n2.5", (1, 1), "fraction"),
    ];
    for (text, place, words) in samples {
        assert_points_at(&text.parse::<Grid>().unwrap_err(), place, words);
    }
}

#[test]
fn bad_partition_text_is_pointed_at() {
    let samples = [
        ("1a 2", (1, 4), "`2`"),
        ("1a b", (1, 4), "`b`"),
        ("1a 2B", (1, 4), "`2B`"),
        ("1a 2a\n3b", (2, 1), "1 cell, but the first row has 2"),
        ("1a2a3b", (1, 1), "not a square"),
        ("1a 2c", (1, 4), "group `b`"),
        ("1a 2zzzzzzzzzzzzzzzzzzzz", (1, 4), "group `b`"),
        ("1a 4294967296a", (1, 4), "4294967295"),
    ];
    for (text, place, words) in samples {
        assert_points_at(&text.parse::<Partition>().unwrap_err(), place, words);
    }
}

#[test]
fn a_message_quotes_only_the_start_of_a_long_word() {
    let error = format!("1 {}", "x".repeat(10_000)).parse::<Grid>().unwrap_err();
    assert!(error.to_string().len() < 200);
}

#[test]
fn a_grid_without_rows_or_columns() {
    assert_eq!(Grid::filled(0, 3, 1), Err(Error::EmptyGrid));
    assert_eq!(Grid::filled(usize::MAX, 0, 1), Err(Error::EmptyGrid));
    assert_eq!(Grid::from_rows([[0_u32; 3]; 0]), Err(Error::EmptyGrid));
    assert_eq!(Grid::from_rows([[0_u32; 0]; 3]), Err(Error::EmptyGrid));
}

#[test]
fn ragged_rows() {
    let error = Grid::from_rows([vec![1, 2], vec![3, 4], vec![5]]).unwrap_err();
    assert!(matches!(error, Error::RaggedRows { row: 2, expected: 2, found: 1, .. }), "{error:?}");
}

#[test]
fn too_many_cells_are_refused_before_any_is_read() {
    let unread = || -> u32 { panic!("a cell was read") };
    for (rows, cols) in [(4097, 4096), (1, Grid::MAX_CELLS + 1), (usize::MAX, usize::MAX)] {
        assert_eq!(Grid::from_fn(rows, cols, |_| Some(unread())), Err(Error::TooManyCells));
        assert_eq!(Grid::from_rows((0..rows).map(|_| (0..cols).map(|_| unread()))), Err(Error::TooManyCells));
    }
    assert_eq!(Grid::from_rows(iter::repeat([1, 2])), Err(Error::TooManyCells));
}

#[test]
fn too_many_cells_in_text() {
    // The first row and the number of rows tell the shape.
    let text = "1".repeat(4097) + &"/1".repeat(4096);
    assert_eq!(text.parse::<Grid>(), Err(Error::TooManyCells));
}

#[test]
fn zero_groups() {
    let grid = ones(2, 2);
    assert_eq!(partition(&grid, 0), Err(Error::NoGroups));
    assert_eq!(partitions(&grid, 0).err(), Some(Error::NoGroups));
    let search = Search::new(&grid, 0);
    assert_eq!(search.find(), Err(Error::NoGroups));
    assert_eq!(search.iter().err(), Some(Error::NoGroups));
    assert_eq!(search.for_each(|_| ControlFlow::Continue(())), Err(Error::NoGroups));
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn any_text_is_read_or_refused(text in "[0-2]{0,3}[0-9abz#., ;/\t\r\né\u{a0}\u{feff}-]{0,10}") {
        match text.parse::<Grid>() {
            Ok(grid) => prop_assert_eq!(grid.to_string().parse(), Ok(grid)),
            Err(error) => prop_assert!(matches!(error, Error::Text { .. } | Error::EmptyGrid), "{:?}", error),
        }
        match text.parse::<Partition>() {
            Ok(partition) => prop_assert_eq!(partition.to_string().parse(), Ok(partition)),
            Err(error) => prop_assert!(matches!(error, Error::Text { .. } | Error::EmptyGrid), "{:?}", error),
        }
    }
}
