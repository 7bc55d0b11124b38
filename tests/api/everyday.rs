//! Easy questions are answered within a small amount of counted work.

use equipart::partition::ReasonKind;
use equipart::{Grid, Outcome, Search};

use crate::common::{ones, ruled};
use crate::families::{Expected, FAMILIES};
use crate::random::Random;

/// About a fifth of a second.
const WORK: u64 = 200_000_000;

#[test]
fn a_small_case_of_each_family() {
    for (name, family) in FAMILIES {
        for draw in 0..3 {
            let (search, expected) = family(&mut Random::new(&format!("{name} {draw}")), 3).unwrap();
            assert_eq!(expected.holds_for(&search.work_limit(WORK)), Ok(true), "{name} {draw}");
        }
    }
}

#[test]
fn a_wrong_expectation_does_not_hold() {
    let search = Search::new(&ones(2, 2), 2);
    for wrong in [Expected::Impossible, Expected::Lists(3), Expected::Count(3), Expected::Varies(3)] {
        assert_eq!(wrong.holds_for(&search), Ok(false));
    }
    assert_eq!(Expected::Found.holds_for(&Search::new(&ones(2, 2), 3)), Ok(false));
}

#[test]
fn jigsaw_and_domino_layouts_differ_from_seed_to_seed() {
    for search in [Search::new(&ones(9, 9), 9), Search::new(&ones(12, 12), 72)] {
        assert_eq!(Expected::Varies(20).holds_for(&search.work_limit(WORK)), Ok(true));
    }
    assert_eq!(Expected::Varies(2).holds_for(&Search::new(&ones(520, 520), 400)), Ok(true));
}

#[test]
fn the_most_groups_above_a_floor() {
    let field = Grid::from_fn(10, 10, |cell| {
        let r = cell.row as u32;
        let c = cell.col as u32;
        Some(1 + (7 * r * r + 11 * c * c + 5 * r * c + 3 * r + c) % 40)
    });
    let ask = |k| ruled(field.as_ref().unwrap(), k, "any", "50..=9999").work_limit(WORK);
    assert_eq!(Expected::Found.holds_for(&ask(36)), Ok(true));
    assert_eq!(Expected::Impossible.holds_for(&ask(40)), Ok(true));
}

#[test]
fn heavy_cells_that_cannot_be_dealt_out() {
    let cases = [
        (
            &[100, 100, 100, 1][..],
            2,
            "equal+-10%",
            "3 cells hold 100 or more, so one of the 2 groups has 2 of them and sums to at least 200",
        ),
        (&[95, 70, 45, 31, 1], 2, "equal", "however the 4 heaviest cells (95, 70, 45, 31) are dealt out"),
        (&[70, 70, 70, 30], 5, "20..=999", "without the 4 heaviest cells, 0 is left for at least 1 group"),
    ];
    for (values, k, sums, words) in cases {
        let field = Grid::from_fn(20, 20, |cell| {
            Some(
                values
                    .get(cell.row / 4)
                    .filter(|_| cell.row % 4 == 0 && cell.col == 9)
                    .map_or(0, |&value| value),
            )
        });
        let outcome = ruled(&field.unwrap(), k, "any", sums).work_limit(WORK).find().unwrap();
        let Outcome::Impossible(reason) = outcome else { panic!("{words}") };
        assert!(reason.kind() == ReasonKind::Packing && reason.to_string().contains(words), "{reason}");
    }
}
