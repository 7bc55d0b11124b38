//! Faults that were found once, each at its smallest.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use equipart::Search;

use crate::common::ones;

/// Looking for a second result copied the whole grid several times between two progress reports.
#[test]
fn a_listing_of_one_group_ends_without_a_second_search() {
    let has_first = Arc::new(AtomicBool::new(false));
    let cancels = Arc::clone(&has_first);
    let search = Search::new(&ones(1000, 1000), 1).on_progress(move |_| {
        if cancels.load(Ordering::Relaxed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    let mut results = search.iter().unwrap();
    assert!(results.next().is_some_and(|first| first.is_ok()));
    has_first.store(true, Ordering::Relaxed);
    assert_eq!(results.next().map(Result::err), None);
}
