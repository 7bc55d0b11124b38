use super::{Labels, PLENTY, Trial, loosened_trials, trials};
use crate::partition::control::{Meter, run_to_end};
use crate::partition::engines::backtrack::{Backtrack, Width};
use crate::partition::engines::cover;
use crate::partition::listing::Lister;
use crate::partition::problem::Numbering;

/// What `lister` gives, sorted.
fn listed(trial: &Trial, mut lister: Lister, meter: &Meter) -> Vec<Labels> {
    let mut numbering = run_to_end(meter, Numbering::new(&trial.rules.grid, &trial.problem, meter));
    let mut results: Vec<Labels> = Vec::new();
    while run_to_end(meter, lister.next(&trial.problem, &mut numbering, meter)) {
        results.push(numbering.partition.labels().collect());
    }
    results.sort();
    results
}

/// Checks that `lister` gives each of the oracle's partitions once, and nothing else.
fn assert_lists(trial: &Trial, lister: Lister, meter: &Meter) {
    assert!(listed(trial, lister, meter).iter().eq(&trial.expected), "{:?}", trial.case);
}

#[test]
fn backtracking_lists_the_oracles_set_at_every_width_with_and_without_memory() {
    let meter = &Meter::default();
    for trial in trials() {
        for width in [Width::U64, Width::U128, Width::Words] {
            for memory in [0, PLENTY] {
                let search = run_to_end(meter, Backtrack::new(&trial.problem, width, memory, meter));
                assert_lists(trial, Lister::Backtrack(search), meter);
            }
        }
    }
}

#[test]
fn exact_cover_lists_the_oracles_set() {
    let meter = &Meter::default();
    let (mut found, mut none) = (0, 0);
    for trial in trials().filter(|trial| cover::listing_cost(&trial.problem).is_some()) {
        match run_to_end(meter, cover::prepare(&trial.problem, PLENTY, 0, meter)) {
            Ok(search) => assert_lists(trial, Lister::Cover(Box::new(search.unwrap())), meter),
            Err(cause) => assert!(trial.expected.is_empty(), "{cause}: {:?}", trial.case),
        }
        *(if trial.expected.is_empty() { &mut none } else { &mut found }) += 1;
    }
    assert!(found > 300 && none > 100, "{found} found, {none} none");
}

#[test]
fn both_listers_agree_past_the_oracles_reach() {
    let (meter, mut compared) = (&Meter::default(), 0);
    for trial in loosened_trials() {
        let width = Width::of(&trial.problem);
        let search = run_to_end(meter, Backtrack::new(&trial.problem, width, PLENTY, meter));
        let all = listed(&trial, Lister::Backtrack(search), meter);
        // Pins fix some numbers, and the other groups keep their reading order.
        assert!(trial.expected.iter().all(|planted| all.contains(planted)), "{:?}", trial.case);
        if cover::listing_cost(&trial.problem).is_some() {
            let search =
                run_to_end(meter, cover::prepare(&trial.problem, PLENTY, 0, meter)).unwrap().unwrap();
            assert!(listed(&trial, Lister::Cover(Box::new(search)), meter) == all, "{:?}", trial.case);
            compared += 1;
        }
    }
    assert!(compared > 40, "{compared}");
}
