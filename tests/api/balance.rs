//! The amounts that a rule allows, and its text.

use std::ops::RangeInclusive;

use equipart::partition::Violation;
use equipart::{Balance, Error, Grid, Partition, Search};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::seeded;

/// The sums that `rule` allows group 0 of `k`, as the verifier reports them. That group is given 0, or
/// else the total, so one of the two must be outside the range.
fn allowed(rule: &Balance, total: u32, k: usize) -> RangeInclusive<u64> {
    let reported = |heavy: usize| {
        let grid = Grid::from_fn(1, k, |cell| Some(if cell.col == heavy { total } else { 0 })).unwrap();
        let partition = Partition::from_labels(&grid, 0..k).unwrap();
        let violations = Search::new(&grid, k).sums(rule.clone()).verify(&partition).err()?;
        violations.iter().find_map(|violation| match violation {
            Violation::Unbalanced { group: 0, allowed, .. } => Some(allowed.clone()),
            _ => None,
        })
    };
    reported(0).or_else(|| reported(1)).unwrap()
}

#[test]
fn targets_become_exact_ranges() {
    let max = u64::MAX;
    for (rule, total, k, expected) in [
        (Balance::equal(), 12, 3, 4..=4),
        (Balance::equal().rounded(), 12, 3, 4..=4),
        (Balance::equal().rounded(), 13, 3, 4..=5),
        (Balance::equal().within(1), 9, 2, 4..=5),
        (Balance::equal().within(5), 12, 3, 0..=9),
        (Balance::equal().within_percent(0.3), 2000, 2, 997..=1003),
        (Balance::equal().within_percent(0.299_999_999_999), 2000, 2, 998..=1002),
        (Balance::equal().within_percent(10.0), 100, 3, 30..=36),
        (Balance::equal().within_percent(150.0), 30, 3, 0..=25),
        (Balance::equal().within_percent(f64::MIN_POSITIVE), 30, 3, 10..=10),
        (Balance::equal().within_percent(-0.0), 30, 3, 10..=10),
        (Balance::shares([7, 2, 1]), 30, 3, 21..=21),
        (Balance::shares([7, 2, 1]).rounded(), 25, 3, 17..=18),
        (Balance::shares([0, 1]).within_percent(f64::MAX), 25, 2, 0..=0),
        (Balance::shares([max, max, max - 1]).rounded(), 3_000_000_000, 3, 1_000_000_000..=1_000_000_001),
        (Balance::each([max, 0]).within(7), 5, 2, max - 7..=max),
        (Balance::each([max, 0]).within_percent(50.0), 5, 2, max.div_ceil(2)..=max),
        (Balance::between(4..=6), 30, 3, 4..=6),
        (Balance::equal().within(9).within(1), 12, 3, 3..=5),
        (Balance::equal().within(1).within_percent(50.0).rounded(), 13, 3, 3..=6),
        (Balance::equal().within(1).within_percent(10.0), 300, 3, 90..=110),
        (Balance::equal().within_percent(1.0).rounded(), 3001, 3, 991..=1010),
        (Balance::equal().rounded().within_percent(1.0), 13, 3, 4..=5),
        (Balance::equal().rounded().within(0), 13, 3, 4..=5),
        ("equal ~ ± 1%".parse().unwrap(), 3001, 3, 991..=1010),
        ("equal+-2+-1%~".parse().unwrap(), 30, 3, 8..=12),
    ] {
        assert_eq!(allowed(&rule, total, k), expected, "{rule}");
    }
    assert!(allowed(&Balance::shares([7, 2, 1]), 25, 3).is_empty());
}

#[test]
fn the_widest_tolerances_allow_everything() {
    let grid = Grid::filled(2, 2, u32::MAX).unwrap();
    for target in [Balance::equal(), Balance::shares([u64::MAX; 2]), Balance::each([u64::MAX; 2])] {
        for rule in [target.clone().within(u64::MAX), target.within_percent(f64::MAX)] {
            let search = Search::new(&grid, 2).sizes(rule.clone()).sums(rule);
            assert_eq!(search.iter().unwrap().count(), 6);
        }
    }
}

#[test]
fn each_rule_has_its_text() {
    for (rule, text) in [
        (Balance::default(), "equal"),
        (Balance::any(), "any"),
        (Balance::between(4..=6), "4..=6"),
        (Balance::shares([7, 2, 1]).rounded(), "7:2:1~"),
        (Balance::each([10, 6, 4]), "10,6,4"),
        (Balance::each([10]), "10,"),
        (Balance::shares([10]).within(0), "10:+-0"),
        (Balance::equal().within(2), "equal+-2"),
        (Balance::equal().within_percent(0.5), "equal+-0.5%"),
        (Balance::equal().within_percent(-0.0), "equal+-0%"),
    ] {
        assert_eq!((rule.to_string().as_str(), text.parse()), (text, Ok(rule)));
    }
    assert_eq!(" 7 : 3 ± 1.5 % ".parse(), Ok(Balance::shares([7, 3]).within_percent(1.5)));
}

#[test]
fn bad_text_is_pointed_at() {
    for (text, expected_column, words) in [
        ("", 1, "found nothing"),
        ("even", 1, "expected `equal`"),
        ("10", 1, "`10,6,4`"),
        ("4..6", 1, "`4..=6`"),
        ("4..=", 5, "a whole number"),
        ("1,,2", 3, "found nothing"),
        ("1:2,3", 3, "`2,3`"),
        ("0.7,0.3", 1, "a whole number"),
        ("1,18446744073709551616", 3, "up to 18446744073709551615"),
        ("equal+-0.5", 8, "a whole number"),
        ("equal+--1%", 8, "0 or more"),
        ("equal±NaN%", 7, "`NaN`"),
        ("equal~1", 7, "a further tolerance"),
        ("equal+-1+-2", 9, "each kind of tolerance once"),
    ] {
        let Err(Error::Text { column, message, .. }) = text.parse::<Balance>() else { panic!("{text}") };
        assert!(column == expected_column && message.contains(words), "{text}: {column}, {message}");
    }
}

fn valid_rule() -> impl Strategy<Value = Balance> {
    let list = || vec(prop_oneof![1..20_u64, 1..=u64::MAX], 1..5);
    let target =
        prop_oneof![Just(Balance::equal()), list().prop_map(Balance::shares), list().prop_map(Balance::each)];
    let percent = prop_oneof![0.0..100.0, (0..=f64::MAX.to_bits()).prop_map(f64::from_bits)];
    prop_oneof![
        1 => any::<(u64, u64)>().prop_map(|(one, other)| Balance::between(one.min(other)..=one.max(other))),
        6 => (target, 0..5, any::<u64>(), percent).prop_map(|(target, kind, distance, percent)| match kind {
            0 => target,
            1 => target.rounded(),
            2 => target.within(distance),
            3 => target.rounded().within_percent(percent).within(distance),
            _ => target.within_percent(percent),
        }),
    ]
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn every_valid_rule_parses_back(rule in valid_rule()) {
        prop_assert_eq!(rule.to_string().parse(), Ok(rule));
    }

    #[test]
    fn extreme_rules_are_answered_or_refused(sizes in valid_rule(), sums in valid_rule(), k in 1..5_usize) {
        let grid = Grid::from_rows([[u32::MAX, 0, 7], [1, u32::MAX, u32::MAX]])?;
        let result = Search::new(&grid, k).sizes(sizes).sums(sums).find();
        prop_assert!(matches!(result, Ok(_) | Err(Error::ListLength { .. })), "{:?}", result);
    }

    #[test]
    fn whatever_parses_prints_the_same_rule(text in "(equal|any|[0-9]|[,:~%. é]|\\+-|±|\\.\\.=){0,6}") {
        if let Ok(rule) = text.parse::<Balance>() {
            prop_assert_eq!(rule.to_string().parse(), Ok(rule));
        }
    }
}

#[test]
fn between_takes_any_range() {
    assert_eq!(Balance::between(2..5).to_string(), "2..=4");
    assert_eq!(Balance::between(2..), Balance::at_least(2));
    for empty in [0..0, 3..3] {
        let search = equipart::Search::new(&"1".parse().unwrap(), 1).sizes(Balance::between(empty));
        assert!(matches!(search.find(), Err(equipart::Error::EmptyRange { .. })));
    }
}
