//! Building and reading a `Partition`.

use std::hash::{BuildHasher, RandomState};
use std::iter;

use equipart::{Cell, Error, Partition};

use crate::common::{grid, ones};

#[test]
fn labels_are_kept_as_given() {
    let labels = [Some(1), Some(1), None, Some(0), Some(1), Some(2)];
    let partition = Partition::from_labels(&grid("1 2 # / 4 5 6"), labels).unwrap();
    assert!(partition.labels().eq(labels));
    assert_eq!("1b 2b # / 4a 5b 6c".parse(), Ok(partition));
}

#[test]
fn groups_know_their_cells() {
    let partition: Partition = "1b 2b # / 4a 5b 6c".parse().unwrap();
    let groups: Vec<_> = partition.groups().collect();
    assert!(groups.iter().map(|group| (group.len(), group.sum())).eq([(1, 4), (3, 8), (1, 6)]));
    assert!(groups[1].cells().eq([(0, 0), (0, 1), (1, 1)].map(Cell::from)));
    let places = [(1, 2), (0, 2), (0, 3), (usize::MAX, 0)];
    assert_eq!(places.map(|cell| partition.group_of(cell)), [Some(2), None, None, None]);
}

#[test]
fn a_border_runs_between_groups_and_not_along_holes() {
    for (text, expected) in [("1a", 0), ("1a # 1b", 0), ("1a/1b/1a", 2), ("1b 2b # / 4a 5b 6c", 3)] {
        assert_eq!(text.parse::<Partition>().unwrap().border_len(), expected, "{text}");
    }
}

#[test]
fn equality_sees_the_grid_and_the_labels() {
    let texts = ["1a 1b", "1a  1b", "1b 1a", "2a 2b", "1a/1b"];
    let [one, same, others @ ..] = texts.map(|text| text.parse::<Partition>().unwrap());
    assert_eq!(one, same);
    assert!(!others.contains(&one));
    let hasher = RandomState::new();
    assert_eq!(hasher.hash_one(&one), hasher.hash_one(&same));
}

#[test]
fn the_number_of_labels_must_fit() {
    let too_few = Partition::from_labels(&ones(2, 2), [0, 0, 0]);
    assert!(matches!(too_few, Err(Error::LabelCount { expected: 4, found: 3, .. })));
    let endless = Partition::from_labels(&ones(2, 2), iter::repeat(0));
    assert!(matches!(endless, Err(Error::LabelCount { expected: 4, .. })));
}

#[test]
fn only_holes_go_without_a_label() {
    for (labels, col) in [([Some(0), Some(0)], 1), ([None, None], 0)] {
        let error = Partition::from_labels(&grid("1 #"), labels).unwrap_err();
        assert!(
            matches!(error, Error::MisplacedLabel { cell, .. } if cell == Cell::new(0, col)),
            "{error:?}"
        );
    }
}

#[test]
fn no_number_may_be_skipped() {
    for last in [2, usize::MAX] {
        let error = Partition::from_labels(&ones(1, 3), [0, 0, last]).unwrap_err();
        assert!(matches!(error, Error::SkippedGroup { group: 1, .. }), "{error:?}");
    }
}
