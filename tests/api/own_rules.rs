//! `allow` and `choose_from`.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};

use equipart::partition::{ReasonKind, Violation};
use equipart::{Balance, Cell, Error, Grid, Objective, Outcome, Partition, Search};
use itertools::{Itertools, iproduct};

use crate::common::generate::own_rule_case;
use crate::common::{grid, listed, ones, ruled};
use crate::neighbours::check_every_operation;

const WORK: u64 = 200_000_000;

fn is_box(group: &[Cell]) -> bool {
    let (left, right) = group.iter().map(|cell| cell.col).minmax().into_option().unwrap();
    (group[group.len() - 1].row - group[0].row + 1) * (right - left + 1) == group.len()
}

fn boxes(side: usize) -> impl Iterator<Item = Vec<(usize, usize)>> + Clone {
    let spans = (0..=side).array_combinations().map(|[from, to]| from..to);
    iproduct!(spans.clone(), spans).map(|(rows, cols)| iproduct!(rows, cols).collect())
}

fn steps(one: Cell, other: Cell) -> usize {
    one.row.abs_diff(other.row) + one.col.abs_diff(other.col)
}

fn is_t(group: &[Cell]) -> bool {
    group.iter().any(|&middle| group.iter().all(|&cell| steps(middle, cell) <= 1))
}

#[test]
fn every_operation_agrees_with_the_oracle() {
    let possible = (0..600).filter(|&seed| check_every_operation(&own_rule_case(seed), seed)).count();
    assert!((100..470).contains(&possible), "{possible}");
}

#[test]
fn no_long_groups() {
    let is_short = |group: &[Cell]| {
        let is_near =
            |one, other| group.iter().any(|&between| steps(one, between) <= 1 && steps(between, other) <= 1);
        group.iter().array_combinations().all(|[&one, &other]| is_near(one, other))
    };
    assert_eq!(Search::new(&ones(4, 4), 4).allow(is_short).count().unwrap(), 3);
}

#[test]
fn boxes_only() {
    let search = ruled(&grid("2 3 1 3 / 2 3 1 3 / 4 1 2 2"), 3, "any", "equal");
    assert_eq!(search.count().unwrap(), 6);
    assert_eq!(listed(&search.allow(is_box)), [(0..12).map(|cell| Some(cell / 4)).collect_vec()].into());
}

#[test]
fn rectangles_of_equal_area() {
    for (side, count) in [(4, 9), (6, 46), (8, 250), (10, 254)] {
        let search = Search::new(&ones(side, side), side);
        assert_eq!(search.clone().choose_from(boxes(side)).count().unwrap(), count);
        assert_eq!(search.allow(is_box).count().unwrap(), count);
    }
}

#[test]
fn t_tetrominoes() {
    for (side, count) in [(4, 2), (8, 84), (10, 0), (12, 78_696)] {
        assert_eq!(
            Search::new(&ones(side, side), side * side / 4).allow(is_t).work_limit(WORK).count().unwrap(),
            count
        );
    }
}

#[test]
fn large_boxes_of_different_sizes_are_found_and_improved() {
    let search = ruled(&ones(14, 14), 9, "10..=40", "any").choose_from(boxes(14)).work_limit(WORK);
    let [plain, compact] = [false, true]
        .map(|compact| search.clone().compact(compact).find().unwrap().into_partition().unwrap());
    assert!(search.verify(&plain).is_ok() && search.verify(&compact).is_ok());
    assert!(compact.border_len() <= 58, "{}, where three cuts each way have 56", compact.border_len());
}

#[test]
fn groups_too_large_to_list_are_tested_as_they_come() {
    let is_narrow = |group: &[Cell]| group[group.len() - 1].row - group[0].row < 14;
    let search = Search::new(&ones(30, 30), 12).allow(is_narrow).work_limit(WORK);
    for search in [search.clone().seed(5), search.clone().compact(true), search.threads(2)] {
        let found = search.find().unwrap().into_partition().unwrap();
        assert!(found.groups().all(|group| is_narrow(&group.cells().collect_vec())));
    }
}

#[test]
fn the_search_asks_about_a_candidate_once_and_the_verifier_asks_again() {
    type Operation = fn(&Search) -> bool;
    let operations: [Operation; 4] = [
        |search| search.find().is_ok(),
        |search| search.count().is_ok(),
        |search| search.count_up_to(50).is_ok(),
        |search| search.minimize(Objective::SumDeviation).is_ok(),
    ];
    for operation in operations {
        let asked = Arc::new(Mutex::new(Vec::new()));
        let log = Arc::clone(&asked);
        let search = Search::new(&Grid::from_fn(4, 8, |cell| Some(cell.col as u32 % 2)).unwrap(), 8).allow(
            move |group| {
                log.lock().unwrap().push(group.to_vec());
                !is_t(group)
            },
        );
        assert!(operation(&search));
        let asked = asked.lock().unwrap();
        assert!(asked.iter().all(|group| group.is_sorted()));
        // The candidates come first. After them, the verifier asks about whole answers of eight groups each.
        let (candidates, verified) = asked.split_at(asked.iter().unique().count());
        assert!(candidates.len() > 100 && candidates.iter().all_unique());
        assert!(verified.chunks(8).all(|answer| answer.iter().flatten().unique().count() == 32));
    }
}

#[test]
fn the_verifier_does_not_trust_the_list_of_candidates() {
    let asked = Mutex::new(Vec::new());
    let passes_only_once = move |group: &[equipart::Cell]| {
        let mut asked = asked.lock().unwrap();
        asked.push(group.to_vec());
        asked.iter().all_unique()
    };
    let found = Search::new(&ones(2, 2), 2).allow(passes_only_once).find();
    assert!(matches!(found, Err(equipart::Error::InvalidPartition { .. })), "{found:?}");
}

#[test]
fn a_panic_in_a_test_reaches_the_caller() {
    for (side, threads) in iproduct!([4, 30], [1, 2]) {
        let search = Search::new(&ones(side, side), 4).allow(|_| panic!("the user's own")).threads(threads);
        let panic = catch_unwind(AssertUnwindSafe(|| search.find())).unwrap_err();
        assert_eq!(panic.downcast_ref(), Some(&"the user's own"));
    }
}

#[test]
fn verify_reports_both_and_a_reason_names_the_cell() {
    let bars: Partition = "1a 1a / 1b 1b".parse().unwrap();
    let search = Search::new(bars.grid(), 2).allow(|group| group[0].row == 0).choose_from([[(1, 0), (1, 1)]]);
    let violations = search.verify(&bars).unwrap_err();
    let found = violations.iter().collect_vec();
    assert!(matches!(
        found[..],
        [Violation::NotListed { group: 0, .. }, Violation::NotAllowed { group: 1, .. }]
    ));
    let Outcome::Impossible(reason) = search.find().unwrap() else { panic!("no group passes") };
    assert_eq!((reason.kind(), reason.cell()), (ReasonKind::UncoverableCell, Some(Cell::new(0, 0))));
    let outside = Search::new(bars.grid(), 2).sums(Balance::any()).choose_from([[(2, 0)]]).find();
    assert!(matches!(outside, Err(Error::CellOutsideGrid { .. })));
}
