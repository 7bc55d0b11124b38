//! Each engine alone, against an oracle that shares no code with it.

mod engines;
#[path = "../../../tests/common/generate.rs"]
#[allow(dead_code, reason = "shared with the integration tests")]
mod generate;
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

type Labels = Vec<Option<usize>>;

fn search(case: &Case) -> Search {
    let grid = Grid::from_fn(case.rows, case.cols, |cell| case.values[cell.row * case.cols + cell.col]);
    Search::new(&grid.unwrap(), case.k)
}

/// A case that no refutation settles, with the oracle's answer.
struct Trial {
    case: Case,
    rules: Rules,
    problem: Arc<Problem>,
    expected: BTreeSet<Labels>,
}

/// The trials among the first `seeds` cases. On the way, it checks the refutations.
fn trials(seeds: u64) -> impl Iterator<Item = Trial> {
    (0..seeds).map(generate::plain_case).filter_map(|case| {
        let (meter, expected) = (Meter::default(), case.partitions());
        let rules = Rules::new(&search(&case).question).unwrap();
        match run_to_end(&meter, refute::prepare(&rules, &meter)) {
            Ok(problem) => Some(Trial { case, rules, problem: Arc::new(problem), expected }),
            Err(cause) => {
                assert!(expected.is_empty(), "{cause}: {case:?}");
                None
            }
        }
    })
}
