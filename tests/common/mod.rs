//! Carries the oracle's cases over to the public API.

#![allow(dead_code, reason = "tests and benchmarks each use a part of this module")]

pub mod generate;
pub mod oracle;

use std::collections::BTreeSet;

use equipart::{Adjacency, Grid, Search};
use oracle::Case;

/// The grid whose only partition into three groups is [`EXAMPLE_ANSWER`].
pub const EXAMPLE: &str = "156790809";
pub const EXAMPLE_ANSWER: &str = "1a 5a 6b\n7c 9a 0b\n8c 0c 9b";

pub fn grid(text: &str) -> Grid {
    text.parse().unwrap()
}

pub fn ones(rows: usize, cols: usize) -> Grid {
    Grid::filled(rows, cols, 1).unwrap()
}

/// A search with both rules given as text.
pub fn ruled(grid: &Grid, k: usize, sizes: &str, sums: &str) -> Search {
    Search::new(grid, k).sizes(sizes.parse().unwrap()).sums(sums.parse().unwrap())
}

pub fn grid_of(case: &Case) -> Grid {
    Grid::from_fn(case.rows, case.cols, |cell| case.values[cell.row * case.cols + cell.col]).unwrap()
}

pub fn search_of(case: &Case) -> Search {
    let mut search = ruled(&grid_of(case), case.k, &case.sizes.text(), &case.sums.text())
        .adjacency(if case.diagonal { Adjacency::Eight } else { Adjacency::Four });
    for &(index, group) in &case.pins {
        search = search.pin((index / case.cols, index % case.cols), group);
    }
    search
}

/// The labels of every partition that the search lists. A repeat fails the test.
pub fn listed(search: &Search) -> BTreeSet<Vec<Option<usize>>> {
    let mut all = BTreeSet::new();
    for partition in search.iter().unwrap() {
        let partition = partition.unwrap();
        assert!(all.insert(partition.labels().collect()), "{partition:?} is listed twice");
    }
    all
}
