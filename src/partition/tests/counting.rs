//! The searches that reach every partition, each alone: both counts, their samplers, the listers and the uniform chain.

use std::collections::{BTreeMap, HashSet};
use std::ops::ControlFlow;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use num_bigint::BigUint;

use super::{PLENTY, PlainLabels, Trial, loosened_trials, problem_of, trials, verdict};
use crate::partition::chain::{Walker, Weighting, exact_sampler};
use crate::partition::count::regions::{self, CellOrder, MemoSearch};
use crate::partition::count::{Counted, Purpose, frontier};
use crate::partition::exact::{GroupSearch, Step, backtrack, cover};
use crate::partition::graph::ClassId;
use crate::partition::model::{Costs, Numbering, Problem, Solution};
use crate::partition::ops::find;
use crate::partition::ops::list::{Lister, Listing, Scout};
use crate::partition::portfolio;
use crate::partition::result::Proof;
use crate::partition::rules::{Balance, CheckedRules};
use crate::runtime::{Budget, Meter, Settings, Stop, Work};
use crate::{Error, Grid, Search};

fn count_by_frontier(trial: &Trial, purpose: Purpose) -> Option<Counted> {
    let meter = &Meter::default();
    let order = frontier::order(&trial.problem, meter).unwrap()?;
    Some(frontier::count(&trial.problem, order, purpose, Settings::default(), meter).unwrap())
}

#[test]
fn the_frontier_counts_what_the_oracle_lists() {
    let mut several = 0;
    let mut without_rows = 0;
    for trial in trials() {
        let Some(counted) = count_by_frontier(trial, Purpose::Count) else { continue };
        assert_eq!(counted.count, trial.expected.len().into(), "{:?}", trial.case);
        several += usize::from(trial.expected.len() > 1);
        without_rows += usize::from(trial.expected.len() > 1 && trial.problem.graph.lattice().is_none());
    }
    assert!(several > 500 && without_rows > 100, "{several} {without_rows}");
}

#[test]
fn the_frontier_draws_all_that_the_oracle_lists_and_nothing_else() {
    for trial in trials().filter(|trial| trial.expected.len() <= 12) {
        let Some(Counted { sampler, .. }) = count_by_frontier(trial, Purpose::Sample) else { continue };
        let drawn =
            sampler.map(|sampler| trial.draws(&*sampler, 16 * trial.expected.len() + 1)).unwrap_or_default();
        assert!(drawn.keys().eq(&trial.expected), "{:?}", trial.case);
    }
}

#[test]
fn a_count_goes_on_in_wider_types_when_it_overflows() {
    let meter = &Meter::default();
    let one = BigUint::from(1_u8);
    for cols in [80, 150, 200] {
        let problem = problem_of(&Search::new(&Grid::filled(2, cols, 1).unwrap(), cols)).unwrap();
        let order = frontier::order(&problem, meter).unwrap().unwrap();
        let counted = frontier::count(&problem, order, Purpose::Count, Settings::default(), meter).unwrap();
        let (fibonacci, _) =
            (0..cols).fold((one.clone(), one.clone()), |(this, next), _| (next.clone(), this + next));
        assert_eq!(counted.count, fibonacci);
    }
}

#[test]
fn threads_give_the_same_count_or_a_stop() {
    let search = Search::new(&Grid::filled(7, 7, 1).unwrap(), 7).threads(2);
    assert_eq!(search.count().unwrap(), 158_753_814);
    for (limited, why) in [
        (search.clone().work_limit(30_000_000), Stop::WorkLimit),
        (search.clone().memory_limit(1 << 20), Stop::MemoryLimit),
    ] {
        assert_eq!(limited.count(), Err(why.into()));
    }
}

/// Each way to cut up a small graph.
fn group_searches(problem: &Arc<Problem>, meter: &Meter) -> Vec<Box<dyn GroupSearch>> {
    let from_catalogue =
        |order| regions::search_in_catalogue(problem, order, &Budget::new(PLENTY), meter).unwrap();
    let catalogues = [CellOrder::Reading, CellOrder::Corner].into_iter().filter_map(from_catalogue);
    let all: Vec<_> = catalogues.chain([backtrack::search(problem, meter).unwrap()]).collect();
    assert_eq!(all.len(), if problem.graph.lattice().is_some() { 3 } else { 1 });
    all
}

fn count_by_regions(search: &Search, memory: usize) -> Option<BigUint> {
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
fn every_group_search_counts_the_oracles_set() {
    let meter = &Meter::default();
    for trial in trials() {
        for group_search in group_searches(&trial.problem, meter) {
            let count = regions::tally(MemoSearch::new(group_search, PLENTY), meter).unwrap();
            assert_eq!(count, trial.expected.len().into(), "{:?}", trial.case);
        }
    }
}

#[test]
fn draws_by_regions_are_in_the_oracles_set_and_reach_all_of_a_small_one() {
    let meter = &Meter::default();
    for (index, trial) in trials().enumerate() {
        let group_search = group_searches(&trial.problem, meter).into_iter().cycle().nth(index % 3).unwrap();
        let paths = regions::build_sampler(MemoSearch::new(group_search, PLENTY), meter).unwrap().sampler;
        assert_eq!(paths.is_none(), trial.expected.is_empty(), "{:?}", trial.case);
        let Some(paths) = paths else { continue };
        let is_small = trial.expected.len() <= 8;
        let seen = trial.draws(&*paths, if is_small { 20 * trial.expected.len() } else { 20 });
        assert!(seen.keys().all(|labels| trial.expected.contains(labels)), "{:?}", trial.case);
        assert!(!is_small || seen.len() == trial.expected.len(), "{:?}", trial.case);
    }
}

#[test]
fn draws_by_regions_are_even() {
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
    assert_eq!(count_by_regions(&constant(6, 6, 6), PLENTY), Some(451_206_u32.into()));
    assert_eq!(count_by_regions(&constant(10, 10, 50), PLENTY), Some(258_584_046_368_u64.into()));
    assert_eq!(count_by_regions(&constant(12, 12, 72), PLENTY), Some(53_060_477_521_960_000_u64.into()));
}

#[test]
fn a_count_can_pass_128_bits() {
    let one = BigUint::from(1_u8);
    let (fibonacci, _) = (0..200).fold((one.clone(), one), |(this, next), _| (next.clone(), this + next));
    assert_eq!(count_by_regions(&constant(2, 200, 200), PLENTY), Some(fibonacci));
}

#[test]
fn large_grids_take_one_group_or_one_for_each_cell() {
    for k in [1, 200 * 200] {
        assert_eq!(count_by_regions(&constant(200, 200, k), PLENTY), Some(1_u8.into()));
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
    assert_eq!(count_by_regions(&search, PLENTY), Some(2_u8.into()));
}

#[test]
fn a_tight_memory_limit_gives_the_count_or_nothing() {
    let counts: Vec<_> = (0..22).map(|power| count_by_regions(&constant(5, 5, 5), 1 << power)).collect();
    assert!(counts.iter().flatten().all(|count| *count == 4006_u32.into()), "{counts:?}");
    assert!(counts[12].is_none() && counts[21].is_some(), "{counts:?}");
}

/// What `lister` gives, sorted.
fn listed(trial: &Trial, mut lister: Lister, meter: &Meter) -> Vec<PlainLabels> {
    let mut numbering = Numbering::new(&trial.rules, &trial.problem, meter).unwrap();
    let mut results: Vec<PlainLabels> = Vec::new();
    while lister.next(&trial.problem, &mut numbering, Work::MAX, meter).unwrap() == Step::Found {
        results.push(super::labels_of(&numbering.labelling));
    }
    results.sort();
    results
}

/// Checks that `lister` gives each of the oracle's partitions once, and nothing else.
fn assert_lists(trial: &Trial, lister: Lister, meter: &Meter) {
    assert!(listed(trial, lister, meter).iter().eq(&trial.expected), "{:?}", trial.case);
}

fn dag_walk(trial: &Trial, group_search: Box<dyn GroupSearch>, memory: usize, meter: &Meter) -> Lister {
    Lister::dag_walk(trial.rules.place_count(), &trial.problem, group_search, memory, meter).unwrap()
}

fn cover_lister(trial: &Trial, meter: &Meter) -> Result<Lister, Proof> {
    let matrix = verdict(meter.finish(cover::matrix(&trial.problem, &Budget::new(PLENTY), meter)))?.unwrap();
    Ok(Lister::Cover(Box::new(cover::CoverSearch::new(&trial.problem, matrix, 0, meter).unwrap())))
}

#[test]
fn a_walk_lists_the_oracles_set_with_every_group_search_and_any_memory() {
    let meter = &Meter::default();
    for (index, trial) in trials().enumerate() {
        for group_search in group_searches(&trial.problem, meter) {
            // Up to a few regions' worth, so that memory runs out at every kind of step.
            for memory in [index * 4 % 4000, PLENTY] {
                assert_lists(trial, dag_walk(trial, group_search.clone(), memory, meter), meter);
            }
        }
    }
}

#[test]
fn a_first_result_that_breaks_a_rule_is_an_error() {
    let meter = &Meter::default();
    let search = Search::new(&Grid::filled(1, 4, 1).unwrap(), 2);
    let problem = problem_of(&search).unwrap();
    let mut alternating = Solution::blank(&problem, meter).unwrap();
    let groups = [(); 2].map(|()| alternating.add_group(ClassId(0)));
    for (node, group) in problem.graph.cells().zip(groups.into_iter().cycle()) {
        alternating.group_of[node] = group;
    }
    let mut listing =
        Listing::new(CheckedRules::new(&search.question, &Meter::default()).unwrap(), Settings::default());
    let started = listing.start_with(problem, &alternating, meter);
    assert!(matches!(started, Err(Error::InvalidPartition { .. })), "{started:?}");
}

#[test]
fn a_listing_is_the_same_however_often_its_graph_fills_up() {
    for (rows, cols, k, count) in [(5, 5, 5, 4006), (4, 6, 6, 2003), (6, 6, 18, 6728)] {
        let search = Search::new(&Grid::filled(rows, cols, 1).unwrap(), k);
        let all: HashSet<PlainLabels> =
            search.iter().unwrap().map(|found| found.unwrap().labels().collect()).collect();
        assert_eq!(all.len(), count);
        for memory in [20_000, 50_000, 150_000] {
            let mut missing = all.clone();
            let visited = search.clone().memory_limit(memory).for_each(|partition| {
                assert!(
                    missing.remove(&partition.labels().collect::<PlainLabels>()),
                    "{partition:?} with {memory} bytes"
                );
                ControlFlow::Continue(())
            });
            assert!(visited.is_ok() && missing.is_empty(), "{rows}×{cols} with {memory} bytes");
        }
    }
}

#[test]
fn a_break_ends_a_stream_at_once() {
    let search = Search::new(&Grid::filled(4, 4, 1).unwrap(), 4);
    for wanted in 1..=117 {
        let mut seen = 0;
        let visited = search.for_each(|_| {
            seen += 1;
            if seen == wanted { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        assert_eq!((visited, seen), (Ok(()), wanted));
    }
}

#[test]
fn a_slow_visitor_gets_no_result_past_the_time_limit() {
    let pause = Duration::from_millis(5);
    let search = Search::new(&Grid::filled(4, 4, 1).unwrap(), 4).time_limit(16 * pause);
    let mut seen = 0;
    let visited = search.for_each(|_| {
        seen += 1;
        thread::sleep(pause);
        ControlFlow::Continue(())
    });
    // A busy machine only lowers the number.
    assert!(visited.is_err() && seen <= 16, "{seen}");
}

#[test]
fn exact_cover_lists_the_oracles_set() {
    let meter = &Meter::default();
    let mut found = 0;
    let mut none = 0;
    for trial in trials().filter(|trial| cover::listing_cost(&trial.problem).is_some()) {
        match cover_lister(trial, meter) {
            Ok(lister) => assert_lists(trial, lister, meter),
            Err(proof) => assert!(trial.expected.is_empty(), "{proof:?}: {:?}", trial.case),
        }
        found += usize::from(!trial.expected.is_empty());
        none += usize::from(trial.expected.is_empty());
    }
    assert!(found > 300 && none > 100, "{found} found, {none} none");
}

#[test]
fn both_listers_agree_past_the_oracles_reach() {
    let meter = &Meter::default();
    let mut compared = 0;
    for trial in loosened_trials() {
        let search =
            regions::group_search(&trial.problem, CellOrder::Corner, Work::MAX, &Budget::new(PLENTY), meter)
                .unwrap();
        let all = listed(&trial, dag_walk(&trial, search, PLENTY, meter), meter);
        // Pins fix some numbers, and the other groups keep their reading order.
        assert!(trial.expected.iter().all(|planted| all.contains(planted)), "{:?}", trial.case);
        if cover::listing_cost(&trial.problem).is_some() {
            assert!(listed(&trial, cover_lister(&trial, meter).unwrap(), meter) == all, "{:?}", trial.case);
            compared += 1;
        }
    }
    assert!(compared > 40, "{compared}");
}

#[test]
fn with_help_from_find_a_listing_is_still_complete_and_without_repeats() {
    let meter = &Meter::default();
    let mut helped = 0;
    for trial in trials().filter(|trial| (3..40).contains(&trial.expected.len())).step_by(5) {
        let problem = &trial.problem;
        let settings = Settings::default();
        let first = portfolio::decide(problem, settings, meter).unwrap();
        let mut lister = Lister::new(trial.rules.place_count(), problem, &first, settings, meter).unwrap();
        let first = find::verified(&trial.rules, problem, &first, &Costs::NONE, meter).unwrap().labelling;
        let mut numbering = Numbering::new(&trial.rules, problem, meter).unwrap();
        let mut scout = Scout::new(&first, 0, 0, settings);
        let mut all = vec![first];
        // The two take turns, as if the lister were slow.
        loop {
            scout.note_idle_turn();
            if scout.is_due() && scout.attempt(&trial.rules, problem, settings, meter).unwrap() {
                all.extend(scout.latest.clone());
                helped += 1;
            }
            if lister.next(problem, &mut numbering, Work::MAX, meter).unwrap() != Step::Found {
                break;
            } else if scout.lets_pass(&numbering.labelling.labels) {
                all.push(numbering.labelling.clone());
            }
        }
        let mut all: Vec<PlainLabels> = all.iter().map(super::labels_of).collect();
        all.sort();
        assert!(all.iter().eq(&trial.expected), "{:?}", trial.case);
    }
    assert!(helped > 100, "{helped}");
}

/// For each of some trials on which `step` visits three partitions or more, how far the visits are from uniform.
fn distances_from_uniform(suits: fn(&Trial) -> bool, step: fn(&mut Walker, &Meter)) -> Vec<f64> {
    const STEPS: u32 = 600;
    let meter = &Meter::default();
    let settings = Settings::default();
    let mut distances = Vec::new();
    for trial in trials().filter(|trial| (3..=10).contains(&trial.expected.len()) && suits(trial)).take(40) {
        let solution = portfolio::decide(&trial.problem, settings, meter).unwrap();
        let mut walker = Walker::new(
            Arc::clone(&trial.problem),
            solution,
            Weighting::Uniform,
            exact_sampler,
            settings,
            meter,
        )
        .unwrap();
        let mut seen = BTreeMap::new();
        for _ in 0..STEPS {
            step(&mut walker, meter);
            *seen.entry(trial.labels(&walker.solution)).or_insert(0.0) += 1.0 / f64::from(STEPS);
        }
        assert!(seen.keys().all(|labels| trial.expected.contains(labels)), "{:?}", trial.case);
        let distance = seen.values().map(|share: &f64| (share - 1.0 / seen.len() as f64).abs() / 2.0);
        if seen.len() > 2 {
            distances.push(distance.sum::<f64>());
        }
    }
    distances.sort_by(f64::total_cmp);
    distances
}

/// On small maps every pair's splits are listed, so the public tests seldom reach the walk that moves a few nodes at a time.
#[test]
fn moving_a_few_nodes_at_a_time_is_uniform_too() {
    let distances = distances_from_uniform(
        |_| true,
        |walker, meter| {
            walker.most_listed = 0;
            walker.most_cluster_groups = 0;
            walker.advance(meter).unwrap();
        },
    );
    assert!(distances.len() > 25 && distances[distances.len() * 3 / 4] < 0.08, "{distances:?}");
}

#[test]
fn drawing_three_of_more_groups_anew_is_uniform_too() {
    let distances = distances_from_uniform(
        |trial| trial.problem.k > 3,
        |walker, meter| walker.cluster_step(3, meter).unwrap(),
    );
    assert!(distances.len() > 25 && distances[distances.len() * 3 / 4] < 0.1, "{distances:?}");
}
