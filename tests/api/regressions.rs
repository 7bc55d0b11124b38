//! Faults that were found once, each at its smallest.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use equipart::grid::{Blanks, Reader};
use equipart::{Error, Grid, Search};

use crate::common::{grid, ones};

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

fn read(text: &str) -> Result<Grid, Error> {
    Reader::new().blanks(Blanks::Holes).read(text.as_bytes())
}

#[test]
fn a_typo_in_the_only_row_is_no_label() {
    for text in ["north,south\n18*,217", "north south\nq5 7", "Sales by block\n0*08 1 2"] {
        assert!(matches!(read(text), Err(Error::Text { line: 2, column: 1, .. })), "{text:?}");
    }
    assert_eq!(read("block,east,west\nnorth,5,7"), Ok(grid("5 7")));
}

#[test]
fn a_typo_beside_an_exponent_is_no_footer() {
    assert!(matches!(read("1,2\n3,4\n1.4eq02,"), Err(Error::Text { line: 3, column: 1, .. })));
}

#[test]
fn tabs_at_the_ends_of_every_row_still_separate_cells() {
    assert_eq!(read("\t132\n49\t"), Ok(grid("# 132 / 49 #")));
}

#[test]
fn a_typo_does_not_make_a_decimal_comma_the_separator() {
    let read = Reader::new().decimals(2).read("block;north\nR0;685,83\nR1;I03,39".as_bytes());
    assert!(matches!(read, Err(Error::Text { line: 3, column: 4, .. })), "{read:?}");
}
