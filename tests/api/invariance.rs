//! Changes to a grid that must not change its partitions, and grids past the oracle's reach. The main property tests
//! are in `tests/properties.rs`.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use equipart::{Cell, Grid, Search, partitions};
use proptest::prelude::*;
use proptest::sample::select;

use crate::common::generate::{plain_case, planted};
use crate::common::oracle::Case;
use crate::common::{grid_of, listed, search_of};
use crate::seeded;

/// Holds `iter`, `for_each` and `find` against the oracle.
pub fn every_way_of_asking_agrees(case: &Case, search: &Search) -> Result<(), TestCaseError> {
    let expected = case.partitions();
    prop_assert_eq!(&listed(search), &expected);

    let mut visited: Vec<Vec<_>> = Vec::new();
    search.for_each(|partition| {
        visited.push(partition.labels().collect());
        ControlFlow::Continue(())
    })?;
    visited.sort_unstable();
    prop_assert!(visited.iter().eq(&expected));

    match search.find()?.into_partition() {
        Some(found) => prop_assert!(expected.contains(&found.labels().collect::<Vec<_>>())),
        None => prop_assert!(expected.is_empty()),
    }
    Ok(())
}

fn plain() -> impl Strategy<Value = Case> {
    any::<u64>().prop_map(plain_case)
}

/// Cases past the oracle's reach, each with the labels of one partition.
fn with_answer() -> impl Strategy<Value = (Case, Vec<Option<usize>>)> {
    let shapes = select(&[
        (4, 5, 2),
        (3, 8, 3),
        (5, 5, 5),
        (6, 5, 6),
        (6, 6, 9),
        (2, 34, 17),
        (9, 8, 24),
        (12, 12, 48),
    ]);
    (any::<u64>(), shapes, select(&[30, 1000, u32::MAX]))
        .prop_map(|(seed, (rows, cols, k), top)| planted(seed, rows, cols, k, top))
}

fn count(grid: &Grid, k: usize) -> usize {
    partitions(grid, k).unwrap().count()
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn a_margin_of_holes_changes_nothing(case in plain(), top in 0..9_usize, left in 0..70_usize) {
        // The margin moves the cells across word boundaries.
        let grid = grid_of(&case);
        let inner = |cell: Cell| grid.get((cell.row.checked_sub(top)?, cell.col.checked_sub(left)?));
        let framed = Grid::from_fn(top + case.rows + 1, left + case.cols + 1, inner)?;
        let without_holes = |labels: Vec<Option<usize>>| labels.into_iter().flatten().collect::<Vec<_>>();
        let found: BTreeSet<_> = listed(&Search::new(&framed, case.k)).into_iter().map(without_holes).collect();
        prop_assert_eq!(found, case.partitions().into_iter().map(without_holes).collect());
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn a_planted_partition_is_listed((case, labels) in with_answer()) {
        let search = search_of(&case);
        let all = listed(&search);
        prop_assert!(all.contains(&labels));
        let found = search.find()?.into_partition().unwrap();
        prop_assert!(all.contains(&found.labels().collect::<Vec<_>>()));
    }

    #[test]
    fn turning_mirroring_and_adding_keep_the_count(
        case in prop_oneof![plain(), with_answer().prop_map(|(case, _)| case)],
        extra: u32,
    ) {
        let Case { rows, cols, k, .. } = case;
        let grid = grid_of(&case);
        let room = u32::MAX - case.values.iter().flatten().max().unwrap();
        let turned = Grid::from_fn(cols, rows, |cell| grid.get((rows - 1 - cell.col, cell.row)))?;
        let mirrored = Grid::from_fn(rows, cols, |cell| grid.get((cell.row, cols - 1 - cell.col)))?;
        let raised = Grid::from_fn(rows, cols, |cell| Some(grid.get(cell)? + extra.min(room)))?;
        prop_assert_eq!([turned, mirrored, raised].map(|other| count(&other, k)), [count(&grid, k); 3]);
    }

    #[test]
    fn a_seed_repeats_its_result(grid_seed: u64, seed: u64) {
        let search = search_of(&planted(grid_seed, 6, 6, 4, 3).0).seed(seed);
        prop_assert_eq!(search.find()?, search.clone().find()?);
        prop_assert!(search.iter()?.take(20).eq(search.iter()?.take(20)));
    }
}
