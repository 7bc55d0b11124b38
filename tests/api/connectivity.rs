//! Connectivity, against a naive flood.

use std::collections::BTreeSet;

use equipart::connectivity::{components, is_connected};
use equipart::{Adjacency, Cell};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::seeded;

fn flooded(cells: &[Cell], adjacency: Adjacency) -> Vec<Vec<Cell>> {
    let touch = |one: Cell, other: Cell| match (one.row.abs_diff(other.row), one.col.abs_diff(other.col)) {
        (0, 1) | (1, 0) => true,
        (1, 1) => adjacency == Adjacency::Eight,
        _ => false,
    };
    let mut left: BTreeSet<Cell> = cells.iter().copied().collect();
    let mut pieces = Vec::new();
    while let Some(first) = left.pop_first() {
        let mut piece = vec![first];
        while let Some(&next) = left.iter().find(|&&cell| piece.iter().any(|&member| touch(member, cell))) {
            left.remove(&next);
            piece.push(next);
        }
        piece.sort_unstable();
        pieces.push(piece);
    }
    pieces
}

#[test]
fn one_cell_is_connected_and_no_cells_are_not() {
    assert!(is_connected([(3, 4)], Adjacency::Four));
    assert!(is_connected([(3, 4), (3, 4)], Adjacency::Four));
    assert!(!is_connected(Vec::<Cell>::new(), Adjacency::Four));
    assert!(components(Vec::<Cell>::new(), Adjacency::Four).is_empty());
}

#[test]
fn two_dominoes_are_not_connected() {
    assert!(!is_connected([(0, 0), (0, 1), (0, 3), (0, 4)], Adjacency::Eight));
}

#[test]
fn a_long_line_is_connected() {
    assert!(is_connected((0..200_000).map(|row| (row, 7)), Adjacency::Four));
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn pieces_match_a_naive_flood(pairs in vec((0..6_usize, 0..6_usize), 0..40), is_split: bool) {
        // Splitting sends half of each axis to the far end, where coordinates could overflow or wrap.
        let place = |at: usize| if is_split && at >= 3 { usize::MAX - (5 - at) } else { at };
        let cells: Vec<Cell> = pairs.iter().map(|&(row, col)| Cell::new(place(row), place(col))).collect();
        for adjacency in [Adjacency::Four, Adjacency::Eight] {
            let expected = flooded(&cells, adjacency);
            prop_assert_eq!(is_connected(&cells, adjacency), expected.len() == 1);
            prop_assert_eq!(components(&cells, adjacency), expected);
        }
    }
}
