//! Mistakes that partitioning tools are known to make, and published counts under tolerances.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use equipart::partition::ReasonKind;
use equipart::{Adjacency, Grid, Outcome, Partition, Search};

use crate::common::{grid, listed, ones, ruled};

/// The number of partitions, once finding, listing, counting and sampling agree.
#[track_caller]
fn count(search: &Search) -> usize {
    let all = listed(search);
    assert_eq!(search.find().unwrap().into_partition().is_some(), !all.is_empty());
    assert_eq!(search.count().unwrap(), all.len() as u64);
    // So many draws miss a given partition once in e³⁰ times.
    let draws = search.sampler().unwrap().take(30 * all.len() + 1);
    assert_eq!(draws.map(|drawn| drawn.labels().collect()).collect::<BTreeSet<_>>(), all);
    all.len()
}

fn found(search: &Search) -> Partition {
    search.find().unwrap().into_partition().unwrap()
}

#[test]
fn two_far_dominoes_are_not_a_group() {
    let search = Search::new(&grid("1 1 1 1 2 2 2 2"), 2);
    assert_eq!(count(&search), 0);
    assert!(search.verify(&"1a 1a 1b 1b 2a 2a 2b 2b".parse().unwrap()).is_err());
}

#[test]
fn one_cell_is_a_group() {
    assert_eq!(["7 7 / 7 7", "7 7 / 7 8"].map(|text| count(&Search::new(&grid(text), 4))), [1, 0]);
}

#[test]
fn no_group_bridges_a_hole() {
    assert_eq!([3, 2].map(|k| count(&Search::new(&grid("1 1 # 1 1 1 1"), k))), [1, 0]);
}

#[test]
fn a_mutilated_chessboard_needs_no_search() {
    for (side, k) in [(8, 31), (40, 799)] {
        let corners = [(0, 0).into(), (side - 1, side - 1).into()];
        let board = Grid::from_fn(side, side, |cell| (!corners.contains(&cell)).then_some(1)).unwrap();
        let outcome = Search::new(&board, k).find().unwrap();
        assert!(matches!(outcome, Outcome::Impossible(reason) if reason.kind() == ReasonKind::Colouring));
    }
}

#[test]
fn a_group_may_enclose_another() {
    let search = ruled(&grid("1 1 1 / 1 8 1 / 1 1 1"), 2, "any", "equal");
    assert_eq!(count(&search), 1);
    assert_eq!(found(&search).to_string(), "1a 1a 1a\n1a 8b 1a\n1a 1a 1a");
}

#[test]
fn an_exact_hit_meets_a_tolerance_of_zero() {
    for sums in ["equal+-0", "equal+-0%"] {
        assert_eq!(count(&ruled(&grid("1 3 2 2 3 1"), 3, "equal", sums)), 1);
    }
}

#[test]
fn the_last_group_keeps_to_the_bounds_too() {
    assert_eq!(count(&ruled(&ones(1, 20), 5, "equal+-1", "any")), 51);
}

#[test]
fn equal_is_exact_and_rounded_is_off_by_less_than_one() {
    assert_eq!(count(&ruled(&ones(5, 7), 8, "equal", "any")), 0);
    let partition = found(&ruled(&ones(5, 7), 8, "equal~", "any"));
    let mut sizes: Vec<usize> = partition.groups().map(|group| group.len()).collect();
    sizes.sort_unstable();
    assert_eq!(sizes, [4, 4, 4, 4, 4, 5, 5, 5]);
}

#[test]
fn counting_listing_and_sampling_share_inclusive_bounds() {
    let grid = grid("5 1 4 / 2 6 2");
    assert_eq!(["equal", "equal+-2", "any"].map(|sums| count(&ruled(&grid, 2, "any", sums))), [1, 4, 15]);
}

#[test]
fn both_balances_hold_at_once() {
    let rules = [("equal", "any"), ("any", "equal"), ("equal", "equal")];
    let grid = grid("4 1 1 1 / 1 1 1 2");
    assert_eq!(rules.map(|(sizes, sums)| count(&ruled(&grid, 2, sizes, sums))), [4, 3, 0]);
}

#[test]
fn groups_stay_on_their_pins() {
    let search = Search::new(&grid("1 1 1 1 1 / 1 # # # 1 / 1 1 1 1 1"), 2).pin((0, 2), 0);
    assert_eq!([(2, 2), (0, 3)].map(|cell| count(&search.clone().pin(cell, 1))), [6, 1]);
}

#[test]
fn a_whole_map_may_be_pinned() {
    let grid = ones(300, 300);
    let search = grid.cells().fold(Search::new(&grid, 2), |search, cell| search.pin(cell, cell.row / 150));
    let halves = Partition::from_labels(&grid, grid.cells().map(|cell| cell.row / 150)).unwrap();
    let swapped = Partition::from_labels(&grid, grid.cells().map(|cell| 1 - cell.row / 150)).unwrap();
    assert_eq!(search.verify(&halves), Ok(()));
    assert_eq!(search.verify(&swapped).unwrap_err().iter().len(), 90_000);
}

/// From MGGG's table "The Known Sizes of Grid Metagraphs". A row ends where listing gets slow.
#[test]
fn listing_gives_the_published_counts_under_tolerances() {
    let table: [(Adjacency, usize, usize, &[usize]); 11] = [
        (Adjacency::Four, 2, 2, &[2, 6, 6, 6, 6]),
        (Adjacency::Four, 3, 3, &[10, 58, 170, 226, 258]),
        (Adjacency::Four, 4, 2, &[70, 206, 338, 454, 627]),
        (Adjacency::Four, 4, 4, &[117, 1953, 8849, 29_069, 62_741]),
        (Adjacency::Four, 4, 8, &[36, 34_444, 153_094]),
        (Adjacency::Four, 5, 5, &[4006, 193_128]),
        (Adjacency::Eight, 2, 2, &[3, 7, 7, 7, 7]),
        (Adjacency::Eight, 3, 3, &[36, 224, 622, 746, 782]),
        (Adjacency::Eight, 4, 2, &[1718, 4690, 6630, 7598, 8171]),
        (Adjacency::Eight, 4, 4, &[2620, 46_456, 222_398]),
        (Adjacency::Eight, 4, 8, &[280]),
    ];
    for (adjacency, side, k, counts) in table {
        for (rule, &expected) in ["equal", "equal+-1", "equal+-2", "equal+-3", "any"].into_iter().zip(counts)
        {
            // On a grid of ones, a rule for sums says the same as one for sizes.
            let swapped = (expected < 10_000).then_some(("any", rule));
            for (sizes, sums) in [(rule, "any")].into_iter().chain(swapped) {
                let mut count = 0;
                let search = ruled(&ones(side, side), k, sizes, sums).adjacency(adjacency);
                let visit = |_: &Partition| {
                    count += 1;
                    ControlFlow::Continue(())
                };
                search.for_each(visit).unwrap();
                assert_eq!(count, expected, "{search:?}");
            }
        }
    }
}
