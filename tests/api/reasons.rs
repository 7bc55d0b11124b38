//! Each kind of reason, with the sentence that a person would check.

use equipart::partition::{Measure, Reason, ReasonKind};
use equipart::{Cell, Outcome, Search};

use crate::common::{EXAMPLE, grid};

#[track_caller]
fn assert_reason(text: &str, k: usize, kind: ReasonKind, words: &str) -> Reason {
    let outcome = Search::new(&grid(text), k).find().unwrap();
    let Outcome::Impossible(reason) = outcome else { panic!("{outcome:?}") };
    assert_eq!(reason.kind(), kind, "{reason}");
    assert!(reason.to_string().contains(words), "{reason}");
    reason
}

#[test]
fn too_few_cells() {
    assert_reason(EXAMPLE, 10, ReasonKind::Totals, "9 cells can't make 10 groups");
    assert_reason("#", 1, ReasonKind::Totals, "0 cells can't make 1 group");
}

#[test]
fn the_cells_do_not_divide() {
    let reason =
        assert_reason(EXAMPLE, 5, ReasonKind::Totals, "the number of cells, 9, does not divide by 5");
    assert_eq!((reason.measure(), reason.cell()), (Some(Measure::Size), None));
}

#[test]
fn the_total_does_not_divide() {
    let sentence = "the total 44 does not divide by 3 (sums must be equal, by default)";
    assert_eq!(assert_reason("156790808", 3, ReasonKind::Totals, sentence).measure(), Some(Measure::Sum));
}

#[test]
fn even_values_make_no_odd_sum() {
    assert_reason("024/220", 2, ReasonKind::Remainder, "a multiple of 2, so no group can sum to 5");
}

#[test]
fn three_odd_values_make_no_even_sum() {
    assert_reason("135/331", 2, ReasonKind::Remainder, "no group of size 3 can sum to 8");
}

#[test]
fn dominoes_need_as_many_cells_of_each_colour() {
    assert_reason(
        "#111/1111/1111/111#",
        7,
        ReasonKind::Colouring,
        "8 cells of one colour and 6 of the other",
    );
}

#[test]
fn a_cell_too_heavy() {
    let words = "holds 9, so its group sums to at least 10, but must sum to at most 6";
    assert_eq!(assert_reason("11/91", 2, ReasonKind::ExtremeCell, words).cell(), Some(Cell::new(1, 0)));
}

#[test]
fn a_cell_too_light() {
    let words = "holds 1, so its group sums to at most 6, but must sum to at least 8";
    assert_eq!(assert_reason("51/55", 2, ReasonKind::ExtremeCell, words).cell(), Some(Cell::new(0, 1)));
}

#[test]
fn an_island_of_the_wrong_size() {
    let reason = assert_reason("1 1 # 1 1 1 1", 2, ReasonKind::Island, "with 2 cells and a sum of 2");
    assert_eq!((reason.measure(), reason.cell()), (Some(Measure::Size), Some(Cell::new(0, 0))));
}

#[test]
fn an_island_of_the_wrong_sum() {
    let reason = assert_reason("1 2 # 2 3", 2, ReasonKind::Island, "with 2 cells and a sum of 3");
    assert_eq!(reason.measure(), Some(Measure::Sum));
}

#[test]
fn a_cell_that_no_group_can_hold() {
    // Dominoes must sum to 4, and only the cell at the top left has no neighbour to make that with.
    let words = "no valid group can hold the cell at row 0, column 0";
    let reason = assert_reason("1223/2231", 4, ReasonKind::UncoverableCell, words);
    assert_eq!(reason.cell(), Some(Cell::new(0, 0)));
}

#[test]
fn two_tips_want_the_same_neighbour() {
    // The colours balance, and every cell is in some domino.
    let reason = assert_reason("#1##1#/111111/#1##1#", 5, ReasonKind::Crowding, "only 1 neighbour");
    assert_eq!(reason.cell(), Some(Cell::new(0, 1)));
}

#[test]
fn too_many_cells_of_one_value() {
    let text = "99590955/90999005/55599095/00909050/00550050/05990590/09059909/55955000";
    let words = "every group of 16 cells with a sum of 71 holds at most 5 cells of value 0, so 4 groups hold at \
                 most 20, but the grid has 24";
    let reason = assert_reason(text, 4, ReasonKind::Packing, words);
    assert_eq!((reason.measure(), reason.cell()), (Some(Measure::Sum), None));
}

#[test]
fn no_cells_make_the_sum() {
    let words = "there is no group of 6 cells with a sum of 16, even if its cells need not touch";
    assert_reason("0000/0099/0095", 2, ReasonKind::Packing, words);
}

#[test]
fn only_a_search_can_tell() {
    // Every cell is in some tromino that sums to 6, but no three of those tile the grid.
    let reason = assert_reason("322031322", 3, ReasonKind::Exhausted, "exhausted");
    assert_eq!((reason.measure(), reason.cell()), (None, None));
}
