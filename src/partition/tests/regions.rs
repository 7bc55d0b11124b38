use std::sync::Arc;

use num_bigint::BigUint;

use super::{PLENTY, problem_of, trials};
use crate::partition::count::Purpose;
use crate::partition::count::regions::{self, CellOrder, MemoSearch};
use crate::partition::exact::{GroupSearch, backtrack};
use crate::partition::model::Problem;
use crate::partition::rules::Balance;
use crate::runtime::{Budget, Meter, Settings};
use crate::{Grid, Search};

/// Each way to cut up a small graph.
pub(super) fn branchers(problem: &Arc<Problem>, meter: &Meter) -> Vec<Box<dyn GroupSearch>> {
    let from_catalogue =
        |order| regions::search_in_catalogue(problem, order, &Budget::new(PLENTY), meter).unwrap();
    let catalogues = [CellOrder::Reading, CellOrder::Corner].into_iter().filter_map(from_catalogue);
    let all: Vec<_> = catalogues.chain([backtrack::search(problem, meter).unwrap()]).collect();
    assert_eq!(all.len(), if problem.graph.lattice().is_some() { 3 } else { 1 });
    all
}

fn count(search: &Search, memory: usize) -> Option<BigUint> {
    let meter = &Meter::default();
    let problem = problem_of(search).unwrap();
    regions::count(&problem, Purpose::Count, Settings { memory, ..Settings::default() }, meter)
        .ok()
        .map(|counted| counted.count)
}

fn constant(rows: usize, cols: usize, k: usize) -> Search {
    Search::new(&Grid::filled(rows, cols, 1).unwrap(), k)
}

#[test]
fn every_brancher_counts_the_oracles_set() {
    let meter = &Meter::default();
    for trial in trials() {
        for brancher in branchers(&trial.problem, meter) {
            let count = regions::tally(MemoSearch::new(brancher, PLENTY), meter).unwrap();
            assert_eq!(count, trial.expected.len().into(), "{:?}", trial.case);
        }
    }
}

#[test]
fn draws_are_in_the_oracles_set_and_reach_all_of_a_small_one() {
    let meter = &Meter::default();
    for (index, trial) in trials().enumerate() {
        let brancher = branchers(&trial.problem, meter).into_iter().cycle().nth(index % 3).unwrap();
        let paths = regions::build_sampler(MemoSearch::new(brancher, PLENTY), meter).unwrap().sampler;
        assert_eq!(paths.is_none(), trial.expected.is_empty(), "{:?}", trial.case);
        let Some(paths) = paths else { continue };
        let is_small = trial.expected.len() <= 8;
        let seen = trial.draws(&*paths, if is_small { 20 * trial.expected.len() } else { 20 });
        assert!(seen.keys().all(|labels| trial.expected.contains(labels)), "{:?}", trial.case);
        assert!(!is_small || seen.len() == trial.expected.len(), "{:?}", trial.case);
    }
}

#[test]
fn draws_are_even() {
    const EACH: usize = 100;
    let meter = &Meter::default();
    let mut chi_square = 0.0;
    let mut freedom = 0.0_f64;
    for trial in
        trials().filter(|trial| trial.case.k >= 4 && (20..100).contains(&trial.expected.len())).take(8)
    {
        let sampler = regions::count(&trial.problem, Purpose::Sample, Settings::default(), meter)
            .unwrap()
            .sampler
            .unwrap();
        let seen = trial.draws(&*sampler, EACH * trial.expected.len());
        assert!(seen.keys().eq(&trial.expected), "{:?}", trial.case);
        chi_square +=
            seen.values().map(|times| times.abs_diff(EACH).pow(2) as f64 / EACH as f64).sum::<f64>();
        freedom += (seen.len() - 1) as f64;
    }
    assert!(
        freedom > 150.0 && chi_square < freedom + 4.0 * (2.0 * freedom).sqrt(),
        "{chi_square} of {freedom}"
    );
}

#[test]
fn counts_match_published_tilings() {
    assert_eq!(count(&constant(6, 6, 6), PLENTY), Some(451_206_u32.into()));
    assert_eq!(count(&constant(10, 10, 50), PLENTY), Some(258_584_046_368_u64.into()));
    assert_eq!(count(&constant(12, 12, 72), PLENTY), Some(53_060_477_521_960_000_u64.into()));
}

#[test]
fn a_count_can_pass_128_bits() {
    let one = BigUint::from(1_u8);
    let (fibonacci, _) = (0..200).fold((one.clone(), one), |(this, next), _| (next.clone(), this + next));
    assert_eq!(count(&constant(2, 200, 200), PLENTY), Some(fibonacci));
}

#[test]
fn large_grids_take_one_group_or_one_for_each_cell() {
    for k in [1, 200 * 200] {
        assert_eq!(count(&constant(200, 200, k), PLENTY), Some(1_u8.into()));
    }
}

#[test]
fn regions_are_told_apart_with_too_many_classes_for_one_word() {
    // A row of runs, each with a sum of its own, and cut off by holes. The first run holds two
    // groups in either order, and each other one is a group.
    let mut row = vec![Some(1); 3];
    row.extend((3..70).flat_map(|value| [None, Some(value)]));
    let grid = Grid::from_fn(1, row.len(), |cell| row[cell.col]).unwrap();
    let search = Search::new(&grid, 69).sizes(Balance::any()).sums(Balance::each(1..70));
    assert_eq!(count(&search, PLENTY), Some(2_u8.into()));
}

#[test]
fn a_tight_memory_limit_gives_the_count_or_nothing() {
    let counts: Vec<_> = (0..22).map(|power| count(&constant(5, 5, 5), 1 << power)).collect();
    assert!(counts.iter().flatten().all(|count| *count == 4006_u32.into()), "{counts:?}");
    assert!(counts[12].is_none() && counts[21].is_some(), "{counts:?}");
}
