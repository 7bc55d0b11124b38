//! A stop is an error, and never passes for an answer.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use equipart::partition::Stop;
use equipart::{Balance, Count, Error, Objective, Search};

use crate::common::generate::planted;
use crate::common::{EXAMPLE, grid, ones, search_of};

/// A listing of about 7 × 10¹⁴ partitions.
fn endless_listing() -> Search {
    Search::new(&ones(9, 9), 9)
}

/// Values so far apart that the planted partition is a needle in a haystack.
fn endless_find() -> Search {
    search_of(&planted(1, 24, 24, 24, u32::MAX).0)
}

fn visit_all(search: &Search) -> Result<(), Error> {
    search.for_each(|_| ControlFlow::Continue(()))
}

#[track_caller]
fn assert_every_call_stops(search: &Search, why: Stop) {
    assert_eq!(search.find(), Err(why.into()));
    assert_eq!(visit_all(search), Err(why.into()));
    assert_eq!(search.iter().unwrap().collect::<Vec<_>>(), [Err(why.into())]);
    assert_counting_stops(search, why);
}

#[track_caller]
fn assert_counting_stops(search: &Search, why: Stop) {
    assert_eq!(search.count(), Err(why.into()));
    assert_eq!(search.sampler().err(), Some(why.into()));
}

#[test]
fn a_limit_of_zero_stops_at_the_start() {
    assert_every_call_stops(&Search::new(&grid(EXAMPLE), 3).time_limit(Duration::ZERO), Stop::TimeLimit);
}

#[test]
fn the_first_report_can_cancel() {
    let search = Search::new(&grid(EXAMPLE), 3).on_progress(|_| ControlFlow::Break(()));
    assert_every_call_stops(&search, Stop::Cancelled);
}

#[test]
fn a_time_limit_stops_a_hard_search() {
    assert_every_call_stops(&endless_find().time_limit(Duration::from_millis(30)), Stop::TimeLimit);
}

#[test]
fn a_cancel_stops_a_hard_search() {
    let search = endless_find().on_progress(|progress| {
        if progress.elapsed() < Duration::from_millis(30) {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    });
    assert_every_call_stops(&search, Stop::Cancelled);
}

#[test]
fn a_time_limit_stops_the_set_up_of_a_huge_grid() {
    let search = Search::new(&ones(2000, 2000), 1000).time_limit(Duration::from_micros(100));
    assert_every_call_stops(&search, Stop::TimeLimit);
}

#[test]
fn a_listing_ends_after_its_one_error() {
    let search = endless_listing().time_limit(Duration::from_millis(30));
    let mut results = search.iter().unwrap();
    assert_eq!(results.find_map(Result::err), Some(Stop::TimeLimit.into()));
    assert_eq!((results.next(), results.next()), (None, None));
    assert_eq!(visit_all(&search), Err(Stop::TimeLimit.into()));
}

#[test]
fn the_longest_limit_is_no_limit() {
    let search = Search::new(&grid(EXAMPLE), 3).time_limit(Duration::MAX).memory_limit(usize::MAX);
    assert!(search.find().unwrap().into_partition().is_some());
}

#[test]
fn time_between_items_and_between_calls_is_not_counted() {
    // Thousands of times what the work needs, so that a busy machine can't fail the test.
    let limit = Duration::from_millis(500);
    let search = Search::new(&ones(2, 2), 2).time_limit(limit);
    let mut results = search.iter().unwrap();
    assert!(matches!(results.next(), Some(Ok(_))));
    thread::sleep(limit);
    assert!(matches!(results.next(), Some(Ok(_))));
    assert_eq!(results.next(), None);
    assert!(search.find().is_ok());
}

#[test]
fn reports_go_on_until_one_cancels() {
    let reports = Arc::new(Mutex::new(Vec::new()));
    let log = Arc::clone(&reports);
    let search = endless_listing().on_progress(move |progress| {
        let mut log = log.lock().unwrap();
        log.push(progress.clone());
        if log.len() < 4 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    assert_eq!(visit_all(&search), Err(Stop::Cancelled.into()));
    let reports = reports.lock().unwrap();
    assert_eq!(reports.len(), 4);
    assert!(reports.is_sorted_by(|earlier, later| earlier.elapsed() < later.elapsed()));
    assert!(reports.iter().all(|report| report.fraction().is_none_or(|done| (0.0..=1.0).contains(&done))));
}

#[test]
fn a_time_limit_stops_a_long_count() {
    for threads in [1, 2] {
        let search = endless_listing().threads(threads).time_limit(Duration::from_millis(50));
        assert_counting_stops(&search, Stop::TimeLimit);
    }
}

#[test]
fn the_fraction_of_a_count_rises_until_it_is_cancelled() {
    for threads in [1, 2] {
        let fractions = Arc::new(Mutex::new(Vec::new()));
        let log = Arc::clone(&fractions);
        let search = Search::new(&ones(8, 8), 8).threads(threads).on_progress(move |progress| {
            let mut log = log.lock().unwrap();
            log.extend(progress.fraction());
            log.dedup();
            if log.len() < 4 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        assert_eq!(search.count(), Err(Stop::Cancelled.into()));
        let fractions = fractions.lock().unwrap();
        assert!(fractions.is_sorted() && fractions[0] >= 0.0 && fractions[3] < 1.0, "{fractions:?}");
    }
}

#[test]
fn a_tiny_memory_limit_stops_a_count_and_says_how_to_raise_it() {
    for search in [Search::new(&ones(8, 8), 8), search_of(&planted(1, 8, 8, 8, 9).0)] {
        for (bytes, threads) in [(0, 1), (10_000, 1), (10_000, 2)] {
            assert_counting_stops(&search.clone().memory_limit(bytes).threads(threads), Stop::MemoryLimit);
        }
    }
    assert!(Error::from(Stop::MemoryLimit).to_string().contains("Search::memory_limit"));
}

#[test]
fn no_memory_limit_gives_a_partial_count() {
    for search in [Search::new(&ones(5, 5), 5), search_of(&planted(1, 6, 6, 6, 3).0)] {
        let expected = Count::from(search.iter().unwrap().count() as u64);
        let limits = (0..27).map(|bits| 1 << bits).chain([usize::MAX]);
        let mut results: Vec<_> = limits.map(|bytes| search.clone().memory_limit(bytes).count()).collect();
        results.retain(|result| *result != Err(Stop::MemoryLimit.into()));
        results.dedup();
        assert_eq!(results, [Ok(expected)]);
    }
}

#[test]
fn a_stop_advises_minimizing_only_where_a_rule_is_exact() {
    let message = |search: Search| search.work_limit(1_000_000).find().unwrap_err().to_string();
    assert!(message(endless_find()).contains("Imbalance"));
    let loose = endless_find().sizes(Balance::between(23..=25)).sums(Balance::equal().within(1));
    assert_eq!(message(loose), "the search was stopped: its work limit was spent");
}

/// Each call sleeps for a tenth of the limit, so a busy machine only makes the calls fewer.
#[test]
fn a_slow_closure_is_not_called_long_after_the_time_limit() {
    let calls = Arc::new(AtomicUsize::new(0));
    let counter = Arc::clone(&calls);
    let slow = move || {
        counter.fetch_add(1, Ordering::Relaxed);
        thread::sleep(Duration::from_millis(3));
    };
    let assert_prompt = |what: &str| {
        let made = calls.swap(0, Ordering::Relaxed);
        assert!(made <= 11 + 8, "{made} calls in {what}");
    };
    for (side, k) in [(6, 9), (8, 8), (6, 2), (30, 4)] {
        let search = Search::new(&ones(side, side), k).time_limit(Duration::from_millis(30));
        let [for_costs, for_borders, for_groups] = [(); 3].map(|()| slow.clone());
        let priced = search.clone().costs(move |_, _| {
            for_costs();
            1
        });
        assert_eq!(priced.minimize(Objective::Cost).err(), Some(Stop::TimeLimit.into()));
        assert_prompt("costs");
        let bordered = search.clone().border_costs(move |_, _| {
            for_borders();
            1
        });
        assert_eq!(bordered.find(), Err(Stop::TimeLimit.into()));
        assert_prompt("border costs");
        let tested = search.allow(move |_| {
            for_groups();
            false
        });
        assert_eq!(tested.find(), Err(Stop::TimeLimit.into()));
        assert_prompt("find");
        assert_eq!(tested.count(), Err(Stop::TimeLimit.into()));
        assert_prompt("count");
    }
}
