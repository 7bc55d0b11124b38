//! The oracle and the generators are checked too: a test is only as good as they are.

use crate::common::generate::{mixed_case, plain_case, planted};
use crate::common::oracle::{Case, Rule};

fn ones(rows: usize, cols: usize, k: usize) -> Case {
    Case::plain(rows, cols, vec![Some(1); rows * cols], k)
}

/// From MGGG's table "The Known Sizes of Grid Metagraphs".
#[test]
fn the_oracle_gives_published_counts() {
    let rules = [Rule::Equal, Rule::Within(1), Rule::Within(2), Rule::Any];
    for (diagonal, expected) in [(false, [10, 58, 170, 258]), (true, [36, 224, 622, 782])] {
        let count = |sizes| Case { diagonal, sizes, sums: Rule::Any, ..ones(3, 3, 3) }.partitions().len();
        assert_eq!(rules.clone().map(count), expected);
    }
    assert_eq!([2, 4, 8].map(|k| ones(4, 4, k).partitions().len()), [70, 117, 36]);
}

#[test]
fn the_oracle_renumbers_only_interchangeable_groups() {
    let labels = |case: Case| -> Vec<Vec<usize>> {
        case.partitions().into_iter().map(|labels| labels.into_iter().flatten().collect()).collect()
    };
    assert_eq!(labels(Case { pins: vec![(2, 0)], ..ones(1, 3, 3) }), [[1, 2, 0]]);
    for sizes in [Rule::Each(vec![1, 2, 1], 0), Rule::Shares(vec![2, 4, 2])] {
        let case = Case { sizes, sums: Rule::Any, ..ones(1, 4, 3) };
        assert_eq!(labels(case), [[0, 1, 1, 2], [0, 2, 1, 1], [1, 1, 0, 2]]);
    }
}

#[test]
fn the_oracle_rounds_either_way() {
    assert_eq!(Case { sizes: Rule::Rounded, sums: Rule::Rounded, ..ones(1, 7, 3) }.partitions().len(), 3);
    assert_eq!(Case { sizes: Rule::Rounded, sums: Rule::Any, ..ones(1, 6, 3) }.partitions().len(), 1);
}

#[test]
fn plain_cases_are_a_real_mix() {
    let mut found = 0;
    let mut several = 0;
    let mut found_with_holes = 0;
    let mut subtle_nones = 0;
    for case in (0..400).map(plain_case) {
        let count = case.partitions().len();
        let values: Vec<u64> = case.values.iter().flatten().map(|&value| value.into()).collect();
        let divides =
            values.len().is_multiple_of(case.k) && values.iter().sum::<u64>().is_multiple_of(case.k as u64);
        found += usize::from(count > 0);
        several += usize::from(count > 1);
        found_with_holes += usize::from(count > 0 && case.values.contains(&None));
        subtle_nones += usize::from(count == 0 && divides);
    }
    let mix = format!(
        "{found} found, {several} several, {found_with_holes} with holes, {subtle_nones} subtle nones"
    );
    assert!(found >= 120 && several >= 25 && found_with_holes >= 30 && subtle_nones >= 100, "{mix}");
}

#[test]
fn mixed_cases_are_a_real_mix() {
    let (found, none): (Vec<Case>, Vec<Case>) =
        (0..400).map(mixed_case).partition(|case| !case.partitions().is_empty());
    for cases in [found, none] {
        let having = |feature: fn(&Case) -> bool| cases.iter().filter(|case| feature(case)).count();
        assert!(cases.len() >= 120, "only {} of 400", cases.len());
        assert!(having(|case| case.diagonal) >= 20);
        assert!(having(|case| !case.pins.is_empty()) >= 20);
        assert!(having(|case| case.values.contains(&None)) >= 20);
        assert!(having(|case| matches!(case.sums, Rule::Shares(_) | Rule::Each(..))) >= 20);
    }
}

#[test]
fn the_oracle_finds_what_was_planted() {
    for seed in 0..40 {
        let (case, labels) = planted(seed, 3, 4, [1, 2, 3, 4, 6, 12][seed as usize % 6], 9);
        assert!(case.values.iter().all(|value| matches!(value, Some(0..=9))));
        assert!(case.partitions().contains(&labels), "{case:?}");
    }
}
