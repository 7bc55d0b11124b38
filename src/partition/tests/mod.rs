//! Each engine alone, against an oracle that shares no code with it.

mod finding;
#[path = "../../../tests/common/generate.rs"]
#[allow(dead_code, reason = "shared with the integration tests")]
mod generate;
mod listing;
#[path = "../../../tests/common/oracle.rs"]
#[allow(dead_code, reason = "shared with the integration tests")]
mod oracle;

use std::collections::BTreeSet;
use std::sync::Arc;

use super::Search;
use super::control::{Meter, run_to_end};
use super::problem::Problem;
use super::refute;
use super::rules::Rules;
use crate::Grid;
use oracle::Case;

pub(super) const SEEDS: u64 = 3000;
const PLENTY: usize = 1 << 30;

type Labels = Vec<Option<usize>>;

fn search(case: &Case) -> Search {
    let grid = Grid::from_fn(case.rows, case.cols, |cell| case.values[cell.row * case.cols + cell.col]);
    Search::new(&grid.unwrap(), case.k)
}

/// A case that no refutation settles.
pub(super) struct Trial {
    pub case: Case,
    rules: Rules,
    pub problem: Arc<Problem>,
    /// Every partition, or for a planted case just the planted one.
    pub expected: BTreeSet<Labels>,
}

impl Trial {
    /// On the way, this checks the refutations.
    fn new(case: Case, expected: BTreeSet<Labels>) -> Option<Self> {
        let (meter, rules) = (Meter::default(), Rules::new(&search(&case).question).unwrap());
        match run_to_end(&meter, refute::prepare(&rules, &meter)) {
            Ok(problem) => Some(Self { case, rules, problem: Arc::new(problem), expected }),
            Err(proof) => {
                assert!(expected.is_empty(), "{proof}: {case:?}");
                None
            }
        }
    }
}

/// Small cases, with the oracle's answers.
pub(super) fn trials(seeds: u64) -> impl Iterator<Item = Trial> {
    (0..seeds).map(generate::plain_case).filter_map(|case| Trial::new(case.clone(), case.partitions()))
}

/// Cases too large for the oracle.
pub(super) fn planted_trials() -> impl Iterator<Item = Trial> {
    let shapes =
        [(5, 5, 5), (6, 6, 9), (4, 12, 8), (7, 7, 7), (8, 8, 32), (9, 9, 27), (6, 8, 4), (12, 12, 36)];
    (0..160).filter_map(move |seed| {
        let (rows, cols, k) = shapes[seed % shapes.len()];
        let (case, labels) = generate::planted(seed as u64, rows, cols, k, [1, 9, 999][seed % 3]);
        Trial::new(case, BTreeSet::from([labels]))
    })
}
