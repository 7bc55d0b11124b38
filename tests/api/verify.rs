//! One test for each way in which a partition can be wrong.

use equipart::partition::{Measure, Violation, Violations};
use equipart::{Cell, Error, Partition, Search};

use crate::common::{EXAMPLE_ANSWER, grid};

fn verify(text: &str, k: usize) -> Result<(), Violations> {
    let partition: Partition = text.parse().unwrap();
    Search::new(partition.grid(), k).verify(&partition)
}

fn broken(text: &str, k: usize) -> Vec<Violation> {
    verify(text, k).unwrap_err().iter().cloned().collect()
}

/// Each group that is in pieces, with its number of pieces.
fn split_groups(text: &str, k: usize) -> Vec<(usize, usize)> {
    let split = |violation| match violation {
        Violation::Disconnected { group, pieces, .. } => Some((group, pieces.len())),
        _ => None,
    };
    broken(text, k).into_iter().filter_map(split).collect()
}

/// Each group whose size or sum is wrong, with what it has.
fn unbalanced_groups(text: &str, k: usize, wanted: Measure) -> Vec<(usize, u64)> {
    let unbalanced = |violation| match violation {
        Violation::Unbalanced { group, measure, found, .. } if measure == wanted => Some((group, found)),
        _ => None,
    };
    broken(text, k).into_iter().filter_map(unbalanced).collect()
}

#[test]
fn any_numbering_of_a_valid_partition_passes() {
    assert_eq!(verify(EXAMPLE_ANSWER, 3), Ok(()));
    assert_eq!(verify("1c5c6a7b9c0a8b0b9a", 3), Ok(()));
}

#[test]
fn groups_in_pieces() {
    let text = "1a5a6b7c9a0c8c0b9b";
    assert_eq!(split_groups(text, 3), [(1, 2), (2, 2)]);
    let violations = broken(text, 3);
    let [Violation::Disconnected { pieces, .. }, _] = &violations[..] else { panic!("{violations:?}") };
    assert_eq!(*pieces, [vec![Cell::new(0, 2)], vec![Cell::new(2, 1), Cell::new(2, 2)]]);
    let sentence = verify(text, 3).unwrap_err().to_string();
    assert!(
        sentence.contains("group 1 (`b`) is in 2 pieces") && sentence.contains("group 2 (`c`)"),
        "{sentence}"
    );
}

#[test]
fn pieces_in_which_every_cell_has_a_neighbour() {
    assert_eq!(split_groups("1a 1a 1b 1b 2a 2a 2b 2b", 2), [(0, 2), (1, 2)]);
}

#[test]
fn pieces_that_meet_at_a_corner_or_across_a_hole() {
    assert_eq!(split_groups("1a 1b / 1b 1a", 2), [(0, 2), (1, 2)]);
    assert_eq!(split_groups("1a # 1a", 1), [(0, 2)]);
}

#[test]
fn unequal_sizes() {
    let text = "1a5a6b7c9a0b8c0b9b";
    assert_eq!(unbalanced_groups(text, 3, Measure::Size), [(1, 4), (2, 2)]);
    let sentence = "group 1 (`b`) has size 4, not 3; group 2 (`c`) has size 2, not 3";
    assert_eq!(verify(text, 3).unwrap_err().to_string(), sentence);
}

#[test]
fn unequal_sums() {
    let text = "1a 2a / 3b 4b";
    assert_eq!(unbalanced_groups(text, 2, Measure::Sum), [(0, 3), (1, 7)]);
    let violations = broken(text, 2);
    let [_, Violation::Unbalanced { allowed, cells, .. }] = &violations[..] else { panic!("{violations:?}") };
    assert_eq!((allowed, &cells[..]), (&(5..=5), &[Cell::new(1, 0), Cell::new(1, 1)][..]));
}

#[test]
fn a_total_that_does_not_divide() {
    assert_eq!(unbalanced_groups("1a 2b", 2, Measure::Sum), [(0, 1), (1, 2)]);
}

#[test]
fn the_wrong_number_of_groups() {
    for (text, k, groups) in [(EXAMPLE_ANSWER, 1, 3), (EXAMPLE_ANSWER, usize::MAX, 3), ("#", 1, 0)] {
        let first = &broken(text, k)[0];
        let is_right = matches!(*first, Violation::GroupCount { expected, found, .. } if (expected, found) == (k, groups));
        assert!(is_right, "{first:?}");
    }
}

#[test]
fn a_different_grid() {
    let violations = Search::new(&grid("2 2"), 2).verify(&"1a 1b".parse().unwrap()).unwrap_err();
    assert!(violations.iter().eq([&Violation::DifferentGrid]));
}

#[test]
fn a_senseless_rule() {
    assert!(matches!(broken("1a 1b", 0)[..], [Violation::SenselessRule { error: Error::NoGroups, .. }]));
}

#[test]
fn every_broken_rule_is_reported() {
    let text = "1a 1b 1a 5a";
    assert_eq!(split_groups(text, 2), [(0, 2)]);
    assert_eq!(unbalanced_groups(text, 2, Measure::Size), [(0, 3), (1, 1)]);
    assert_eq!(unbalanced_groups(text, 2, Measure::Sum), [(0, 7), (1, 1)]);
}

#[test]
fn violations_become_an_error_with_the_same_text() {
    let violations = verify("1a 2b", 2).unwrap_err();
    assert_eq!(Error::from(violations.clone()).to_string(), violations.to_string());
}
