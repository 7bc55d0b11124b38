//! Each engine alone, against an oracle that shares no code with it.

#[path = "../../../tests/common/ask.rs"]
mod ask;
mod counting;
mod finding;
#[path = "../../../tests/common/generate.rs"]
#[allow(dead_code, reason = "shared with the integration tests")]
mod generate;
#[path = "../../../tests/common/oracle.rs"]
#[allow(dead_code, reason = "shared with the integration tests")]
mod oracle;
mod refuting;
mod slopes;

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use super::Search;
use crate::partition::bounds;
use crate::partition::count::ExactSampler;
use crate::partition::graph::{CellGraph, Map};
use crate::partition::model::{Numbering, Problem, Solution};
use crate::partition::result::{Ended, Labelling, Proof};
use crate::partition::rules::CheckedRules;
use crate::runtime::{Meter, Random};
use crate::{Adjacency, Graph, Grid, Wrap};
use ask::search_of as search;
use oracle::Case;

const PLAIN_SEEDS: u64 = 3000;
const MIXED_SEEDS: u64 = 1200;
const PLENTY: usize = 1 << 30;

type PlainLabels = Vec<Option<usize>>;

fn labels_of(labelling: &Labelling) -> PlainLabels {
    labelling.labels.iter().map(|&label| Grid::public_label(label)).collect()
}

/// A case that no refutation settles.
pub(super) struct Trial {
    pub case: Case,
    rules: CheckedRules,
    pub problem: Arc<Problem>,
    /// Every partition, or for a planted case just the planted one.
    pub expected: BTreeSet<PlainLabels>,
}

impl Trial {
    /// Gives `None` if a linear-time bound refutes the case, after checking that it has no partition. If `is_listed`, the graph gets
    /// lists of neighbours in place of a lattice.
    fn new(case: Case, expected: BTreeSet<PlainLabels>, is_listed: bool) -> Option<Self> {
        let is_graph = case.tiling == oracle::Tiling::Graph;
        let question = if is_graph { ask::graph_search_of(&case).question } else { search(&case).question };
        let meter = &Meter::default();
        let rules = CheckedRules::new(&question, meter).unwrap();
        // Without memory for a list, the engines must ask the user's own rules themselves.
        let mut problem =
            verdict(bounds::prepare(&rules, if case.k.is_multiple_of(2) { PLENTY } else { 0 }, meter));
        if is_listed && !is_graph && problem.is_ok() {
            let graph = CellGraph::listed(&rules.neighbourhood, meter).unwrap();
            problem = verdict(bounds::prepare_on(graph, &rules, PLENTY, meter));
        }
        match problem {
            Ok(problem) => Some(Self { case, rules, problem: Arc::new(problem), expected }),
            Err(proof) => {
                assert!(expected.is_empty(), "{proof:?}: {case:?}");
                None
            }
        }
    }

    fn labels(&self, solution: &Solution) -> PlainLabels {
        let meter = &Meter::default();
        let mut numbering = Numbering::new(&self.rules, &self.problem, meter).unwrap();
        numbering.write(&self.problem, solution, meter).unwrap();
        labels_of(&numbering.labelling)
    }

    /// How often each partition comes up in this many draws.
    fn draws(&self, sampler: &dyn ExactSampler, draws: usize) -> BTreeMap<PlainLabels, usize> {
        let meter = &Meter::default();
        let random = &mut Random::new(1);
        let mut seen = BTreeMap::new();
        let mut solution = Solution::blank(&self.problem, meter).unwrap();
        for _ in 0..draws {
            sampler.draw(random, &mut solution);
            *seen.entry(self.labels(&solution)).or_default() += 1;
        }
        seen
    }
}

/// The answer or the proof of something that had no limits.
pub(super) fn verdict<T>(result: Result<T, Ended>) -> Result<T, Proof> {
    Ended::split(result).unwrap()
}

/// The problem of a search that no refutation settles.
fn problem_of(search: &Search) -> Option<Arc<Problem>> {
    let meter = &Meter::default();
    let rules = CheckedRules::new(&search.question, &Meter::default()).unwrap();
    verdict(bounds::prepare(&rules, PLENTY, meter)).ok().map(Arc::new)
}

/// Small cases under every kind of rule, with the oracle's answers. Those take most of the time, so
/// the tests share them.
pub(super) fn trials() -> impl Iterator<Item = &'static Trial> {
    static TRIALS: OnceLock<Vec<Trial>> = OnceLock::new();
    let makers = [
        generate::mixed_case,
        generate::one_size_case,
        generate::island_case,
        generate::world_case,
        generate::side_rule_case,
        generate::graph_case,
        generate::own_rule_case,
    ];
    let others = makers.into_iter().flat_map(|make| (0..MIXED_SEEDS).map(make));
    let cases = (0..PLAIN_SEEDS).map(generate::plain_case).chain(others);
    TRIALS
        .get_or_init(|| {
            cases
                .zip(0..)
                .filter_map(|(case, index)| Trial::new(case.clone(), case.partitions(), index % 5 == 4))
                .collect()
        })
        .iter()
}

/// Cases too large for the oracle.
pub(super) fn planted_trials() -> impl Iterator<Item = Trial> {
    let shapes =
        [(5, 5, 5), (6, 6, 9), (4, 12, 8), (7, 7, 7), (8, 8, 32), (9, 9, 27), (6, 8, 4), (12, 12, 36)];
    (0..160)
        .filter_map(move |seed| {
            let (rows, cols, k) = shapes[seed % shapes.len()];
            let (case, labels) = generate::planted(seed as u64, rows, cols, k, [1, 9, 999][seed % 3]);
            Trial::new(case, BTreeSet::from([labels]), seed % 5 == 4)
        })
        .chain(loosened_trials())
}

/// Planted cases with tolerances, pins and diagonals.
fn loosened_trials() -> impl Iterator<Item = Trial> {
    let shapes = [(4, 5, 4), (3, 8, 6), (5, 5, 5), (2, 34, 17), (6, 6, 12), (6, 6, 18)];
    (0..90).filter_map(move |seed| {
        let (rows, cols, k) = shapes[seed % shapes.len()];
        let (case, labels) = generate::planted_mix(seed as u64, rows, cols, k);
        Trial::new(case, BTreeSet::from([labels]), seed % 5 == 4)
    })
}

/// What tells one argument from another: its proof without the numbers.
fn argument_of(proof: &Proof) -> String {
    format!("{proof:?}").replace(char::is_numeric, "")
}

/// A dependency may let numbers be compared with a type of its own, as wasm-bindgen does. Then `x >= y.into()` no longer
/// compiles. This type can be compared with every number too, so that such code fails in the tests and not for a user.
enum Rival {}

macro_rules! compare_with_rival {
    ($($number:ty)*) => {$(
        impl PartialEq<Rival> for $number {
            fn eq(&self, rival: &Rival) -> bool {
                match *rival {}
            }
        }

        impl PartialOrd<Rival> for $number {
            fn partial_cmp(&self, rival: &Rival) -> Option<Ordering> {
                match *rival {}
            }
        }
    )*};
}

compare_with_rival!(bool char f32 f64 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);
