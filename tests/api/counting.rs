//! `Search::count` agrees with the listing, whatever the rules and the threads.

use equipart::{Count, Grid, Search};
use proptest::prelude::*;
use proptest::sample::select;

use crate::common::generate::{island_case, mixed_case, one_size_case, plain_case, planted, planted_mix};
use crate::common::oracle::{Case, Rule};
use crate::common::{listed, ones, ruled, search_of};
use crate::seeded;

fn small() -> impl Strategy<Value = Case> {
    let seeds = any::<u64>;
    prop_oneof![
        3 => seeds().prop_map(mixed_case),
        1 => seeds().prop_map(one_size_case),
        1 => seeds().prop_map(island_case),
        1 => seeds().prop_map(plain_case),
    ]
}

/// Cases past the oracle's reach.
fn larger() -> impl Strategy<Value = Case> {
    let with_rules = (any::<u64>(), select(&[(4, 5, 5), (4, 5, 2), (3, 6, 6), (2, 12, 8)]))
        .prop_map(|(seed, (rows, cols, k))| planted_mix(seed, rows, cols, k).0);
    let shapes = select(&[(5, 5, 5), (6, 4, 2), (5, 6, 3), (6, 6, 6), (6, 6, 12), (3, 12, 9)]);
    let plain = (any::<u64>(), shapes, select(&[2, 9, 1000]))
        .prop_map(|(seed, (rows, cols, k), top)| planted(seed, rows, cols, k, top).0);
    prop_oneof![with_rules, plain]
}

fn check_against_the_listing(search: &Search) -> Result<(), TestCaseError> {
    let all = listed(search);
    prop_assert_eq!(search.count()?, all.len() as u64);
    let draws: Vec<_> = search.sampler()?.take(10).collect();
    prop_assert_eq!(draws.len(), if all.is_empty() { 0 } else { 10 });
    for drawn in draws {
        prop_assert_eq!(search.verify(&drawn), Ok(()));
        // The verifier takes any numbering of interchangeable groups, and the listing has only one.
        prop_assert!(all.contains(&drawn.labels().collect::<Vec<_>>()), "{:?}", drawn);
    }
    Ok(())
}

proptest! {
    #![proptest_config(seeded(800))]

    #[test]
    fn count_and_samples_agree_with_the_listing(case in small(), seed: u64, threads in select(&[1, 1, 1, 3])) {
        check_against_the_listing(&search_of(&case).seed(seed).threads(threads))?;
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn they_agree_on_larger_grids_too(case in larger(), seed: u64) {
        check_against_the_listing(&search_of(&case).seed(seed))?;
    }
}

proptest! {
    #![proptest_config(seeded(150))]

    /// Mirror images are counted together, so a rule or a pin that breaks the symmetry must be noticed.
    #[test]
    fn they_agree_on_constant_grids(case in any::<u64>().prop_map(mixed_case), value in 0..3_u32) {
        let values = case.values.iter().map(|old| old.and(Some(value))).collect();
        check_against_the_listing(&search_of(&Case { values, sums: Rule::Any, ..case }))?;
    }
}

#[test]
fn threads_give_the_same_count() {
    let digits = search_of(&planted(1, 7, 7, 7, 4).0);
    let listed_digits = digits.iter().unwrap().count() as u64;
    let cases = [
        (Search::new(&ones(7, 7), 7), 158_753_814),
        (ruled(&ones(5, 5), 5, "equal+-2", "any"), 1_472_750),
        (digits, listed_digits),
    ];
    for (search, expected) in cases {
        for threads in [2, 5] {
            assert_eq!(search.clone().threads(threads).count().unwrap(), expected, "{threads} threads");
        }
    }
}

#[test]
fn dominoes_on_a_long_strip_give_a_fibonacci_number_past_128_bits() {
    let fibonacci_201: Count = "453973694165307953197296969697410619233826".parse().unwrap();
    assert_eq!(fibonacci_201.to_u128(), None);
    for (strip, threads) in [(ones(2, 200), 1), (ones(200, 2), 2)] {
        assert_eq!(Search::new(&strip, 200).threads(threads).count().unwrap(), fibonacci_201);
    }
}

#[test]
fn a_grid_far_too_large_to_count_can_still_have_a_count_of_zero() {
    let is_corner = |row, col| row == col && (row == 0 || row == 39);
    let board = Grid::from_fn(40, 40, |cell| (!is_corner(cell.row, cell.col)).then_some(1)).unwrap();
    for search in [Search::new(&board, 799), Search::new(&ones(50, 50), 7), Search::new(&board, usize::MAX)] {
        assert_eq!(search.count().unwrap(), 0);
    }
}

#[test]
fn a_senseless_question_is_an_error_and_not_a_count_of_zero() {
    let square = ones(2, 2);
    for search in
        [Search::new(&square, 0), Search::new(&square, 2).pin((2, 0), 0), ruled(&square, 2, "1:2:3", "any")]
    {
        let error = search.find().unwrap_err();
        assert_eq!(search.count(), Err(error.clone()));
        assert_eq!(search.sampler().err(), Some(error));
    }
}
