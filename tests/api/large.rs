//! Grids far beyond the oracle, whose answers are known by construction.

use equipart::partition::ReasonKind;
use equipart::{Grid, Outcome, Search};

use crate::common::generate::planted;
use crate::common::{ones, search_of};

#[track_caller]
fn assert_found(search: &Search) {
    let Outcome::Found(partition) = search.find().unwrap() else { panic!("{search:?}") };
    search.verify(&partition).unwrap();
}

#[test]
fn planted_grids_are_found_with_any_number_of_threads() {
    for (side, k, top) in [(12, 12, 9), (20, 4, 9), (20, 200, 9), (16, 64, 9), (20, 2, 1 << 20), (60, 4, 9)] {
        let search = search_of(&planted(7, side, side, k, top).0);
        for threads in [0, 1, 3] {
            assert_found(&search.clone().threads(threads));
        }
    }
}

#[test]
fn small_groups_are_found_without_room_for_their_candidates() {
    assert_found(&search_of(&planted(7, 16, 16, 32, 3).0).memory_limit(1 << 10));
}

#[test]
fn one_thread_repeats_itself_and_follows_the_seed() {
    let search = search_of(&planted(3, 20, 20, 5, 9).0);
    assert_eq!(search.find(), search.find());
    assert_ne!(search.find(), search.clone().seed(1).find());
}

#[test]
fn constant_grids_of_any_shape_are_found() {
    for (rows, cols, k) in [(301, 299, 13), (1, 90_000, 300), (2, 45_000, 3), (300, 300, 30_000), (7, 11, 77)]
    {
        assert_found(&Search::new(&ones(rows, cols), k).threads(usize::MAX));
    }
}

#[test]
fn a_steep_slope_is_refuted() {
    // Twenty cells from the left edge reach at most 0 + 1 + ... + 19, which is half of a fair share.
    let slope = Grid::from_fn(20, 39, |cell| Some(cell.col as u32)).unwrap();
    let Outcome::Impossible(reason) = Search::new(&slope, 39).threads(2).find().unwrap() else { panic!() };
    assert_eq!(reason.kind(), ReasonKind::UncoverableCell);
}

#[test]
fn dominoes_are_refuted_where_the_colours_balance_only_overall() {
    // Two rooms joined by one door, with two cells too few of one colour in each.
    let holes = [(0, 0), (2, 2), (0, 41), (2, 43)];
    let is_cell = |row, col| !holes.contains(&(row, col)) && (!(20..22).contains(&col) || row == 9);
    let rooms = Grid::from_fn(20, 46, |cell| is_cell(cell.row, cell.col).then_some(1)).unwrap();
    let Outcome::Impossible(reason) = Search::new(&rooms, rooms.cell_count() / 2).find().unwrap() else {
        panic!()
    };
    assert_eq!(reason.kind(), ReasonKind::Crowding);
}
