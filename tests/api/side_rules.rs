//! Ranges for each group, layers, and cells that are together or apart.

use equipart::partition::{Measure, Reason, ReasonKind};
use equipart::{Balance, Cell, Error, Grid, Outcome, Partition, Search};
use itertools::Itertools;

use crate::common::generate::side_rule_case;
use crate::common::{grid, listed, ones, ruled};
use crate::neighbours::check_every_operation;
use crate::random::Random;
use crate::terrain::people;

#[track_caller]
fn why(search: Search) -> Reason {
    match search.work_limit(20_000_000).find().unwrap() {
        Outcome::Impossible(reason) => reason,
        Outcome::Found(partition) => panic!("{partition}"),
    }
}

#[test]
fn every_operation_agrees_with_the_oracle() {
    let possible = (0..600).filter(|&seed| check_every_operation(&side_rule_case(seed), seed)).count();
    assert!((130..470).contains(&possible), "{possible}");
}

#[test]
fn caps_overlapping_sets_cages_and_two_resources() {
    let caps = Search::new(&ones(3, 3), 3).sizes(Balance::ranges([0..=5, 0..=3, 0..=2])).sums(Balance::any());
    assert_eq!(caps.pins([((0, 0), 0), ((0, 2), 1), ((2, 1), 2)]).count().unwrap(), 8);

    let sets = Search::new(&ones(3, 4), 2).together([(0, 0), (1, 1)]).together([(1, 1), (1, 0)]);
    assert_eq!(sets.together([(0, 2), (0, 3)]).count().unwrap(), 5);

    let digits = grid("1 2 3 4 / 3 4 1 2 / 2 1 4 3");
    let places = |digit| digits.cells().filter(|&cell| digits.get(cell) == Some(digit)).collect_vec();
    assert_eq!(
        (1..=4).map(places).fold(ruled(&digits, 4, "equal", "any"), Search::apart).count().unwrap(),
        17
    );

    let food = ruled(&grid("2 1 3 / 1 2 1 / 3 1 2"), 2, "any", "equal");
    let both = food.layer(&grid("1 2 1 / 2 2 1 / 1 3 1"), Balance::equal());
    assert_eq!(listed(&both), [[0, 0, 0, 0, 1, 0, 1, 1, 1].map(Some).to_vec()].into());
}

#[test]
fn contradictions_are_refuted_at_once_and_named() {
    let floor = || Search::new(&ones(100, 100), 100);
    let a = (3, 4);
    let b = (5, 6);
    let c = (7, 8);
    let marks = Grid::from_fn(100, 100, |cell| Some(u32::from(cell.row == 0))).unwrap();
    let pairs = (0..5).map(|col| (0, col)).array_combinations::<2>();
    for (search, kind, words) in [
        (
            floor().together([a, b]).together([b, c]).apart([a, c]),
            ReasonKind::Apart,
            "row 3, column 4 and at row 7, column 8",
        ),
        (floor().pins([(a, 1), (b, 1)]).apart([a, b]), ReasonKind::Apart, "must be apart"),
        (floor().together([a, b]).pins([(a, 0), (b, 1)]), ReasonKind::Together, "pinned to different groups"),
        (
            floor().together((0..101).map(|index| (index / 10, index % 10))),
            ReasonKind::Together,
            "size of at least 101",
        ),
        (floor().together([(0, 0), (60, 60)]), ReasonKind::Together, "no path of 100 cells or fewer"),
        (
            floor().together([(0, 0), (0, 1)]).layer(&marks, Balance::equal()),
            ReasonKind::Together,
            "in layer 0, 2 cells",
        ),
        (pairs.fold(Search::new(&ones(100, 100), 4), Search::apart), ReasonKind::Apart, "5 cells"),
        (
            floor().layer(&marks, Balance::any()).layer(&marks, Balance::at_least(2)),
            ReasonKind::Totals,
            "in layer 1, ",
        ),
    ] {
        let reason = why(search);
        assert!(reason.kind() == kind && reason.to_string().contains(words), "{reason}");
        assert_eq!(matches!(reason.measure(), Some(Measure::Layer(_))), words.starts_with("in layer"));
    }
}

#[test]
#[expect(clippy::reversed_empty_ranges, reason = "the range is meant to be refused")]
fn senseless_rules_are_errors() {
    let search = || Search::new(&grid("1 1 / 1 #"), 3);
    let error = |search: Search| search.find().unwrap_err();
    assert!(matches!(error(search().sizes(Balance::ranges([1..=1]))), Error::ListLength { found: 1, .. }));
    assert!(matches!(
        error(search().sums(Balance::ranges([1..=1, 2..=1, 0..=1]))),
        Error::EmptyRange { min: 2, .. }
    ));
    assert!(matches!(
        error(search().sums(Balance::at_most(1).within(1))),
        Error::ToleranceWithoutTarget { .. }
    ));
    assert!(matches!(
        error(search().layer(&ones(1, 4), Balance::any())),
        Error::LayerShape { found: (1, 4), .. }
    ));
    let holed = error(search().layer(&grid("1 # / 1 1"), Balance::any()));
    assert!(matches!(holed, Error::LayerHole { layer: 0, cell: Cell { row: 0, col: 1 }, .. }));
    assert!(
        error(search().layer(&ones(2, 2), Balance::each([1]))).to_string().contains("the rule for layer 0")
    );
    assert!(matches!(error(search().together([(1, 1)])), Error::CellOnHole { .. }));
    assert!(matches!(error(search().apart([(0, 0), (2, 0)])), Error::CellOutsideGrid { .. }));
}

#[test]
fn verify_names_each_broken_rule() {
    let rows: Partition = "1a 1a / 1b 1b".parse().unwrap();
    let search = Search::new(rows.grid(), 2).layer(&grid("1 1 / 0 0"), Balance::at_least(1));
    let broken = search.together([(0, 0), (1, 0)]).apart([(1, 0), (1, 1)]).verify(&rows).unwrap_err();
    assert!(broken.iter().map(ToString::to_string).eq([
        "in layer 0, group 1 (`b`) has sum 0, not 1 or more",
        "the cells at row 0, column 0 and at row 1, column 0 must be together, but are in different groups",
        "the cells at row 1, column 0 and at row 1, column 1 must be apart, but both are in group 1 (`b`)",
    ]));
}

#[test]
fn open_ranges_and_decimal_shares_are_read() {
    let rule = |text: &str| text.parse::<Balance>();
    assert_eq!(rule("0.7 : 0.25 : .05~"), Ok(Balance::shares([70, 25, 5]).rounded()));
    assert_eq!(rule("1.5:1"), Ok(Balance::shares([15, 10])));
    assert_eq!(rule(" ..=6 , 2.. "), Ok(Balance::ranges([0..=6, 2..=u64::MAX])));
    for wrong in ["4..6", "..=", "1..=2,3", "0.5:x", ".:1", "1.0.0:1", "0.00000000000000000001:1", "1.5,2"] {
        assert!(matches!(rule(wrong), Err(Error::Text { .. })), "{wrong}");
    }
}

/// The rules are read off one partition, so an answer exists, but hardly any other partition meets them.
#[test]
fn side_rules_guide_the_search_on_a_map() {
    let random = &mut Random::new("side rules");
    let floor = ones(40, 40);
    let planted = Search::new(&floor, 5).seed(9).find().unwrap().into_partition().unwrap();
    let towns = people(random, &floor, 0.5).unwrap();
    let sums = planted
        .groups()
        .map(|group| group.cells().filter_map(|cell| towns.get(cell)).map(u64::from).sum::<u64>());
    let layered = ruled(&floor, 5, "equal+-2%", "any").layer(&towns, Balance::each(sums).within_percent(2.0));
    let mut paired = ruled(&floor, 5, "equal+-2%", "any");
    for _ in 0..60 {
        let row = random.below(35);
        let col = random.below(35);
        let pair = [(row, col), (row + 5, col + random.below(6))];
        let is_one_group = planted.group_of(pair[0]) == planted.group_of(pair[1]);
        paired = if is_one_group { paired.together(pair) } else { paired.apart(pair) };
    }
    // The bounds leave room above the shortest borders that are known: 111 and 185.
    for (search, most) in [(layered, 140), (paired, 230)] {
        let search = search.work_limit(200_000_000);
        search.verify(&search.find().unwrap().into_partition().unwrap()).unwrap();
        let border = search.compact(true).find().unwrap().into_partition().unwrap().border_len();
        assert!(border <= most, "{border}");
    }
}
