use std::collections::HashSet;
use std::ops::ControlFlow;
use std::thread;
use std::time::Duration;

use super::regions::branchers;
use super::{Labels, PLENTY, Trial, loosened_trials, problem_of, trials, verdict};
use crate::partition::count::regions::{CellOrder, group_search};
use crate::partition::exact::{GroupSearch, Step, cover};
use crate::partition::graph::ClassId;
use crate::partition::model::{Costs, Numbering, Solution};
use crate::partition::ops::find;
use crate::partition::ops::list::{Lister, Listing, Scout};
use crate::partition::portfolio;
use crate::partition::result::Proof;
use crate::partition::rules::CheckedRules;
use crate::runtime::{Budget, Meter, Settings, Work};
use crate::{Error, Grid, Search};

/// What `lister` gives, sorted.
fn listed(trial: &Trial, mut lister: Lister, meter: &Meter) -> Vec<Labels> {
    let mut numbering = Numbering::new(&trial.rules, &trial.problem, meter).unwrap();
    let mut results: Vec<Labels> = Vec::new();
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

fn dag_walk(trial: &Trial, brancher: Box<dyn GroupSearch>, memory: usize, meter: &Meter) -> Lister {
    Lister::dag_walk(trial.rules.place_count(), &trial.problem, brancher, memory, meter).unwrap()
}

fn cover_lister(trial: &Trial, meter: &Meter) -> Result<Lister, Proof> {
    let matrix = verdict(meter.finish(cover::matrix(&trial.problem, &Budget::new(PLENTY), meter)))?.unwrap();
    Ok(Lister::Cover(Box::new(cover::CoverSearch::new(&trial.problem, matrix, 0, meter).unwrap())))
}

#[test]
fn a_walk_lists_the_oracles_set_with_every_brancher_and_any_memory() {
    let meter = &Meter::default();
    for (index, trial) in trials().enumerate() {
        for brancher in branchers(&trial.problem, meter) {
            // Up to a few regions' worth, so that memory runs out at every kind of step.
            for memory in [index * 4 % 4000, PLENTY] {
                assert_lists(trial, dag_walk(trial, brancher.clone(), memory, meter), meter);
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
        let all: HashSet<Labels> =
            search.iter().unwrap().map(|found| found.unwrap().labels().collect()).collect();
        assert_eq!(all.len(), count);
        for memory in [20_000, 50_000, 150_000] {
            let mut missing = all.clone();
            let visited = search.clone().memory_limit(memory).for_each(|partition| {
                assert!(
                    missing.remove(&partition.labels().collect::<Labels>()),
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
        *(if trial.expected.is_empty() { &mut none } else { &mut found }) += 1;
    }
    assert!(found > 300 && none > 100, "{found} found, {none} none");
}

#[test]
fn both_listers_agree_past_the_oracles_reach() {
    let meter = &Meter::default();
    let mut compared = 0;
    for trial in loosened_trials() {
        let brancher =
            group_search(&trial.problem, CellOrder::Corner, Work::MAX, &Budget::new(PLENTY), meter).unwrap();
        let all = listed(&trial, dag_walk(&trial, brancher, PLENTY, meter), meter);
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
        let mut all: Vec<Labels> = all.iter().map(super::labels_of).collect();
        all.sort();
        assert!(all.iter().eq(&trial.expected), "{:?}", trial.case);
    }
    assert!(helped > 100, "{helped}");
}
