//! A result keeps the map that it was found on, and a stop or a rounding is never passed off as an answer.

use std::collections::BTreeSet;
use std::time::Duration;

use equipart::grid::Reader;
use equipart::{Adjacency, Cell, Count, Error, Grid, Outcome, Partition, Search, Wrap};
use proptest::prelude::*;

use crate::common::{grid, ones, ruled};

fn found(search: &Search) -> Partition {
    search.find().unwrap().into_partition().unwrap()
}

fn stored<T: serde::Serialize + serde::de::DeserializeOwned>(value: &T) -> T {
    serde_json::from_str(&serde_json::to_string(value).unwrap()).unwrap()
}

#[test]
fn every_operation_gives_partitions_with_its_neighbours() {
    let plain = Search::new(&ones(6, 6), 4);
    for search in [
        plain.clone().adjacency(Adjacency::HexOddRows),
        plain.clone().wrap(Wrap::Both).pins([((0, 0), 0), ((0, 5), 1)]),
        plain
            .clone()
            .links((0..6).map(|col| ((0, col), (3, 5 - col))))
            .walls((0..5).map(|row| ((row, 2), (row, 3)))),
    ] {
        let best = search.clone().work_limit(1_000_000).minimize(equipart::Objective::Border).unwrap();
        let mut partitions = vec![found(&search), best.into_partition().unwrap()];
        partitions.extend(search.iter().unwrap().take(3).map(Result::unwrap));
        let differs = |partition: &Partition| partition.border_len() != plain.border_len(partition);
        assert!(partitions.iter().any(differs));
        for partition in partitions.iter().flat_map(|partition| [partition.clone(), stored(partition)]) {
            assert_eq!(partition.border_len(), search.border_len(&partition));
        }
    }
    let hexagons = Search::new(&ones(4, 4), 4).adjacency(Adjacency::HexAxial).links([((3, 3), (0, 0))]);
    for partition in hexagons.sampler().unwrap().take(5) {
        assert_eq!(partition.to_svg(), hexagons.to_svg(&partition));
        assert_eq!(stored(&partition).to_svg(), partition.to_svg());
        let parsed: Partition = partition.to_string().parse().unwrap();
        assert_eq!(parsed, partition);
        assert_ne!(parsed.to_svg(), partition.to_svg());
    }
}

#[test]
fn serde_keeps_the_place_and_the_scale_of_a_raster() {
    let header = "ncols 2\nnrows 1\nxllcorner 500\nyllcorner 700\ncellsize 30\nNODATA_value -9999\n";
    let raster = Reader::new().decimals(2).read(format!("{header}1.25 1.25\n").as_bytes()).unwrap();
    for partition in [stored(&found(&Search::new(&raster, 2))), found(&Search::new(&stored(&raster), 2))] {
        assert_eq!(partition.to_raster(), format!("{header}0 1\n"));
        assert!(partition.to_svg().contains("sum 1.25"));
    }
}

#[test]
fn a_huge_scale_is_written_as_an_exponent() {
    let partition: Partition = serde_json::from_str(r#""decimals 4000000000\n7a""#).unwrap();
    assert!(partition.to_svg().contains("sum 7e-4000000000"));
}

#[test]
fn a_stop_is_no_count() {
    let search = Search::new(&ones(6, 6), 6);
    assert!(matches!(search.clone().time_limit(Duration::ZERO).count_up_to(2), Err(Error::Stopped { .. })));
    assert_eq!([0, 1, 200].map(|most| search.count_up_to(most).unwrap()), [0, 1, 200]);
    assert_eq!(Search::new(&ones(4, 4), 4).count_up_to(u64::MAX), Ok(117));
    assert_eq!(Search::new(&ones(4, 4), 3).count_up_to(2), Ok(0));
}

#[test]
fn counts_add_up_and_compare() {
    let most = Count::from(u64::MAX);
    let one = Count::from(1);
    let beyond: Count = [&most, &one].into_iter().sum();
    assert_eq!(beyond.to_u128(), Some(1 << 64));
    assert_eq!(&most + &one, beyond);
    assert!(beyond > u64::MAX && one < 2 && "9".repeat(60).parse::<Count>().unwrap() > 5);
    assert_eq!((u64::try_from(most).ok(), u64::try_from(beyond).ok()), (Some(u64::MAX), None));
}

#[test]
fn a_none_that_rounding_may_have_caused_says_so() {
    let read = |text: &str| Reader::new().decimals(2).read(text.as_bytes()).unwrap();
    let says_so = |search: Search| match search.find().unwrap() {
        Outcome::Impossible(reason) => reason.to_string().contains("rounded to 2 decimals"),
        Outcome::Found(_) => panic!("there is no partition"),
    };
    let thirds = read("33.333333333333336 33.333333333333336 33.333333333333336 100");
    assert!(says_so(ruled(&thirds, 2, "any", "equal")));
    assert!(says_so(ruled(&stored(&thirds), 2, "any", "equal")));
    assert!(says_so(ruled(&ones(1, 4), 2, "any", "any").layer(&thirds, "equal".parse().unwrap())));
    assert!(!says_so(ruled(&thirds, 3, "equal", "any")));
    assert!(!says_so(ruled(&read("33.33 33.33 33.33 100"), 2, "any", "equal")));
}

#[test]
fn islands_are_those_of_the_search() {
    let linked = Search::new(&grid("1 1 # 1 1"), 2).links([((0, 0), (0, 4))]);
    assert_eq!(linked.bridges(), Ok(Vec::new()));
    let wrapped = Search::new(&grid("1 1 # 1 1 1 # 1 1"), 2).wrap(Wrap::Horizontal);
    assert_eq!(wrapped.largest_piece(), grid("1 1 # # # # # 1 1"));
    let walled = Search::new(&ones(1, 3), 1).walls([((0, 0), (0, 1))]);
    assert_eq!(walled.bridges(), Ok(vec![(Cell::new(0, 0), Cell::new(0, 2))]));
    assert!(matches!(walled.walls([((0, 0), (0, 2))]).bridges(), Err(Error::NoBridge { .. })));
    assert!(matches!(linked.links([((0, 2), (0, 0))]).bridges(), Err(Error::CellOnHole { .. })));
}

/// The pieces of a search, by its `neighbours` alone.
fn piece_count(search: &Search, map: &Grid) -> usize {
    let mut left = map.cells().collect::<BTreeSet<_>>();
    let mut count = 0;
    while let Some(first) = left.pop_first() {
        let mut waiting = vec![first];
        while let Some(cell) = waiting.pop() {
            waiting.extend(search.neighbours(cell).filter(|other| left.remove(other)));
        }
        count += 1;
    }
    count
}

proptest! {
    #![proptest_config(crate::seeded(300))]

    #[test]
    fn bridges_join_what_is_apart_and_no_more(
        land in prop::collection::vec(any::<bool>(), 20),
        pairs in prop::collection::vec((0..20_usize, 0..20_usize, 0..4), 0..12),
        wraps: bool,
    ) {
        let map = Grid::from_fn(4, 5, |cell| land[5 * cell.row + cell.col].then_some(1)).unwrap();
        let mut search = Search::new(&map, 1);
        search = if wraps { search.wrap(Wrap::Both) } else { search };
        for (one, other, kind) in pairs {
            let other = if kind < 2 { other } else { (one + [1, 5][kind as usize - 2]) % 20 };
            let pair = [(one, other)].into_iter().filter(|_| land[one] && land[other]);
            let pair = pair.map(|(one, other)| ((one / 5, one % 5), (other / 5, other % 5)));
            search = if kind == 0 { search.links(pair) } else { search.walls(pair) };
        }
        let bridges = search.bridges().unwrap();
        prop_assert_eq!(bridges.len() + 1, piece_count(&search, &map).max(1));
        prop_assert!(piece_count(&search.links(bridges), &map) <= 1);
    }
}
