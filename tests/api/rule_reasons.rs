//! Reasons that come from tolerances, lists and pins.

use equipart::partition::{Measure, Reason, ReasonKind};
use equipart::{Balance, Cell, Grid, Outcome, Search};

use crate::common::{grid, ones, ruled};

#[track_caller]
fn assert_reason(search: &Search, words: &str) -> Reason {
    let outcome = search.find().unwrap();
    let Outcome::Impossible(reason) = outcome else { panic!("{outcome:?}") };
    assert!(reason.to_string().contains(words), "{reason}");
    reason
}

/// One row of ones, in islands of these lengths. Only sizes count.
fn islands(lengths: &[usize], k: usize, sizes: &str) -> Search {
    let runs: Vec<String> = lengths.iter().map(|&length| "1 ".repeat(length)).collect();
    ruled(&grid(&runs.join("# ")), k, sizes, "any")
}

#[track_caller]
fn assert_island(search: &Search, col: usize, words: &str) {
    let reason = assert_reason(search, words);
    assert_eq!((reason.kind(), reason.cell()), (ReasonKind::Island, Some(Cell::new(0, col))), "{reason}");
}

#[test]
fn rules_that_no_numbers_meet() {
    for (sizes, words) in [
        ("1:2", "no whole size is near enough to the target of group 0"),
        ("equal+-1%", "no whole size is near enough"),
        ("1:0", "gives group 1 no cells"),
        ("0..=0", "gives group 0 no cells"),
        ("3,3", "adds up to at least 6, but the grid has 5"),
        ("1..=2", "adds up to at most 4, but the grid has 5"),
    ] {
        let reason = assert_reason(&ruled(&ones(1, 5), 2, sizes, "any"), words);
        assert_eq!((reason.kind(), reason.measure()), (ReasonKind::Totals, Some(Measure::Size)));
    }
}

#[test]
fn a_forgotten_default_is_named() {
    let shares = Search::new(&ones(5, 6), 3).sizes(Balance::shares([7, 2, 1]));
    assert_reason(
        &shares,
        "21 cells, so it sums to at least 21, but must sum to at most 10 (sums must be equal",
    );
    let shares = Search::new(&ones(5, 6), 3).sums(Balance::shares([7, 2, 1]));
    assert_reason(
        &shares,
        "10 cells, so it sums to at most 10, but must sum to at least 21 (sizes must be equal",
    );
    // With any sizes, each of these has a partition.
    for text in ["1 1 1 3", "5 3 3 1 1 3", "3 1 # 1 1 1 1"] {
        let search = Search::new(&grid(text), 2).sums(Balance::equal());
        assert_reason(&search, "(sizes must be equal, by default)");
        assert_eq!(search.sizes(Balance::any()).iter().unwrap().count(), 1);
    }
}

#[test]
fn a_default_that_is_not_to_blame_is_not_named() {
    let set_sums = |text| Search::new(&grid(text), 2).sums(Balance::equal());
    let apart = Search::new(&grid("1 1 # 1 1"), 2).pin((0, 0), 0).pin((0, 3), 0);
    for search in [set_sums("1 1 1 2"), set_sums("1 1 1 9"), set_sums("0 2 4 / 2 2 0"), apart] {
        assert!(!assert_reason(&search, "").to_string().contains("default"));
    }
}

#[test]
fn a_group_pinned_on_two_islands() {
    let search = islands(&[2, 4], 2, "equal").pin((0, 1), 1).pin((0, 5), 1);
    assert_island(&search, 1, "group 1 is pinned at row 0, column 1 and at row 0, column 5");
}

#[test]
fn an_island_left_to_no_group() {
    let search = islands(&[3, 2], 2, "any").pin((0, 0), 0).pin((0, 1), 1);
    assert_island(&search, 4, "every group is pinned elsewhere");
    let search = islands(&[3, 2, 2], 3, "any").pin((0, 0), 0).pin((0, 1), 1);
    assert_island(&search, 7, "only 1 unpinned group");
}

#[test]
fn an_island_that_does_not_suit_its_pins() {
    let search = islands(&[3, 6], 3, "equal").pin((0, 0), 0).pin((0, 1), 1);
    assert_island(&search, 0, "has a size of 3, but the 2 groups pinned on it must take at least 6");
    let search = islands(&[4, 6], 2, "3,7").pin((0, 0), 0).pin((0, 6), 1);
    assert_island(&search, 0, "must take at most 3, and no group is unpinned");
    let search = islands(&[4, 7], 3, "3,4,4").pin((0, 0), 0);
    assert_island(&search, 0, "with 4 cells and a sum of 4, given the 1 group pinned on it");
}

#[test]
fn listed_sizes_that_do_not_suit_the_islands() {
    assert_island(&islands(&[4, 6], 3, "1,2,7"), 5, "group 2 needs a size of at least 7");
    assert_island(&islands(&[5, 4, 9], 5, "5,5,2,3,3"), 6, "no choice of groups fills the island");
    // Each island of 4 needs the one group of 1.
    assert_island(&islands(&[4, 4, 11], 5, "1,3,3,5,7"), 0, "can't be dealt out to fill all 3 islands");
}

#[test]
fn large_islands_are_refuted_without_a_search() {
    let halves = Grid::from_fn(40, 81, |cell| (cell.col != 40).then_some(1)).unwrap();
    let reason =
        assert_reason(&ruled(&halves, 4, "9:8:8:7+-1%", "any").pin((0, 0), 0).pin((9, 9), 1), "island");
    assert_eq!(reason.kind(), ReasonKind::Island);
    assert_reason(&ruled(&halves, 4, "12:9:6:5~", "any"), "no choice of groups");
}

#[test]
fn sums_that_the_values_cannot_add_up_to() {
    let search = ruled(&grid("3 3 3 3 3 3 3"), 3, "any", "5..=8");
    let words =
        "every value is 3, so groups that meet the rules sum to at most 18 together, but the grid has 21";
    assert_eq!(assert_reason(&search, words).kind(), ReasonKind::Remainder);
    assert_reason(&ruled(&grid("3 6 3 3 3 3"), 3, "any", "5..=8"), "from 3 to 6 in steps of 3");
}
