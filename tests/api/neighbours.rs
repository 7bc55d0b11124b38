//! Hexagons, wrapping, links, walls and border costs.

use std::sync::{Arc, Mutex};

use equipart::connectivity::components;
use equipart::{Adjacency, Cell, Error, Graph, Grid, Partition, Search, Wrap};
use itertools::Itertools;

use crate::common::ask::adjacency_of;
use crate::common::generate::{Random, cells_of, world_case};
use crate::common::oracle::{Case, Rule, Tiling};
use crate::common::{grid, grid_of, listed, ones, ruled, search_of};
use crate::invariance::every_way_of_asking_agrees;

/// Holds every operation against the oracle, and returns whether there is a partition.
pub fn check_every_operation(case: &Case, seed: u64) -> bool {
    let search = search_of(case).seed(seed);
    let expected = case.partitions();
    every_way_of_asking_agrees(case, &search.clone().compact(seed.is_multiple_of(8)))
        .unwrap_or_else(|fault| panic!("{fault}: {case:?}"));
    assert_eq!(search.count().unwrap(), expected.len() as u64, "{case:?}");
    let draws: Vec<Vec<_>> =
        search.sampler().unwrap().take(5).map(|drawn| drawn.labels().collect()).collect();
    assert!(
        draws.is_empty() == expected.is_empty() && draws.iter().all(|drawn| expected.contains(drawn)),
        "{case:?}"
    );

    // Partitions under fewer rules, numbered in the same way, try the verifier.
    let near = case.loosened().partitions();
    for labels in near.iter().step_by(near.len() / 30 + 1).chain(expected.iter().take(10)) {
        let partition = Partition::from_labels(&grid_of(case), labels.iter().copied()).unwrap();
        assert_eq!(search.verify(&partition).is_ok(), expected.contains(labels), "{partition:?}: {case:?}");
        let pairs = cells_of(case).into_iter().array_combinations();
        let border =
            pairs.filter(|&[one, other]| labels[one] != labels[other] && case.share_a_border(one, other));
        assert_eq!(search.border_len(&partition), border.count(), "{partition:?}: {case:?}");
        assert_eq!(search.border_cost(&partition), case.border_cost(labels), "{partition:?}: {case:?}");
    }
    !expected.is_empty()
}

#[test]
fn every_operation_agrees_with_the_oracle() {
    let cases: Vec<Case> = (0..700).map(world_case).collect();
    let possible: Vec<&Case> = cases
        .iter()
        .zip(0..)
        .filter(|&(case, seed)| check_every_operation(case, seed))
        .map(|pair| pair.0)
        .collect();
    assert!((200..600).contains(&possible.len()), "{}", possible.len());
    assert_eq!(
        possible.iter().map(|case| (adjacency_of(case), case.wraps != (false, false))).unique().count(),
        14
    );
}

#[test]
fn a_ferry_a_wrapped_world_and_hexagons() {
    let only = |search: Search, letters: &str| {
        let labels =
            letters.bytes().filter(u8::is_ascii_lowercase).map(|letter| Some(usize::from(letter - b'a')));
        assert_eq!(listed(&search), [labels.collect()].into());
    };
    let islands = Search::new(&grid("1 1 1 # 1 / 1 1 1 # 1"), 2);
    assert_eq!((listed(&islands).len(), listed(&islands.links([((0, 2), (0, 4))])).len()), (0, 2));

    let world = Search::new(&grid("4 1 3 4 / 1 3 1 1 / 2 5 1 4"), 3);
    assert!(listed(&world).is_empty());
    only(world.wrap(Wrap::Horizontal), "aaba / ccba / cbbc");
    only(
        Search::new(&grid("1 1 1 1 / 1 3 2 2 / 1 5 3 3"), 3).adjacency(Adjacency::HexOddRows),
        "abbc / abcc / aabc",
    );
}

#[test]
fn dominoes_on_a_torus_match_kasteleyns_formula() {
    for (side, count) in [(4, 272), (6, 90_176)] {
        assert_eq!(Search::new(&ones(side, side), side * side / 2).wrap(Wrap::Both).count().unwrap(), count);
    }
}

#[test]
fn senseless_links_walls_and_wraps_are_errors() {
    let search = Search::new(&grid("1 1 / 1 # / 1 1"), 1);
    let message = |search: Search| search.find().unwrap_err().to_string();
    assert!(message(search.clone().links([((0, 0), (1, 1))])).starts_with("one link names row 1, column 1"));
    let outside = search.clone().walls([((0, 2), (0, 0))]).count();
    assert!(matches!(outside, Err(Error::CellOutsideGrid { cell: Cell { row: 0, col: 2 }, .. })));
    let hexagons = search.adjacency(Adjacency::HexEvenRows);
    assert!(
        message(hexagons.clone().wrap(Wrap::Both)).contains("even number of rows to wrap, but there are 3")
    );
    assert!(hexagons.wrap(Wrap::Horizontal).find().is_ok());
}

/// Islands by the oracle's neighbours, and bridges against Prim's algorithm over all pairs of cells.
#[test]
fn pieces_and_bridges_agree_with_brute_force() {
    let random = &mut Random::new(1);
    for tiling in [
        Tiling::Squares,
        Tiling::Rows(0),
        Tiling::Rows(1),
        Tiling::Columns(0),
        Tiling::Columns(1),
        Tiling::Axial,
    ]
    .repeat(12)
    {
        let values = (0..42).map(|index| (index == 9 || random.one_in(4)).then_some(1)).collect();
        let case =
            Case { tiling, diagonal: random.one_in(2), sums: Rule::Any, ..Case::plain(6, 7, values, 1) };
        let step =
            |one, other| if case.are_neighbours(one, other) { 1 } else { 99 * usize::from(one != other) };
        let mut steps: Vec<Vec<usize>> =
            (0..42).map(|one| (0..42).map(|other| step(one, other)).collect()).collect();
        for (via, one, other) in itertools::iproduct!(0..42, 0..42, 0..42) {
            steps[one][other] = steps[one][other].min(steps[one][via] + steps[via][other]);
        }
        let mut apart = cells_of(&case);
        let mut joined = Vec::new();
        let mut lengths = Vec::new();
        joined.extend(apart.pop());
        while let Some((length, place)) = (0..apart.len())
            .flat_map(|place| joined.iter().map(move |&cell| (cell, place)))
            .map(|(cell, place)| (steps[cell][apart[place]], place))
            .min()
        {
            joined.push(apart.swap_remove(place));
            lengths.extend((length > 1).then_some(length));
        }
        let map = grid_of(&case);
        let adjacency = adjacency_of(&case);
        let bridges = map.bridges(adjacency);
        let pieces = components(map.cells(), adjacency);
        let index = |cell: Cell| cell.row * 7 + cell.col;
        assert_eq!(pieces.len(), lengths.len() + 1);
        assert_eq!(Some(map.largest_piece(adjacency).cell_count()), pieces.iter().map(Vec::len).max());
        assert!(
            bridges
                .iter()
                .map(|&(one, other)| steps[index(one)][index(other)])
                .sorted()
                .eq(lengths.into_iter().sorted())
        );
        assert_eq!(search_of(&case).links(bridges).count().unwrap(), 1);
    }
}

#[test]
fn large_worlds_and_hubs_take_little_work() {
    let field = Grid::from_fn(60, 60, |cell| Some((cell.row * 7 + cell.col * cell.col) as u32 % 10)).unwrap();
    let world = ruled(&field, 9, "equal", "equal~").adjacency(Adjacency::HexOddColumns).wrap(Wrap::Both);
    assert!(world.work_limit(100_000_000).find().unwrap().into_partition().is_some());
    let wheel =
        Graph::from_edges(vec![1; 5000], (1..5000).flat_map(|node| [(0, node), (node, node % 4999 + 1)]))
            .unwrap();
    assert!(Search::on_graph(&wheel, 10).work_limit(100_000_000).find().unwrap().into_partition().is_some());
}

#[test]
fn a_border_cost_is_asked_for_once_and_kept() {
    let asked = Arc::new(Mutex::new(Vec::new()));
    let log = Arc::clone(&asked);
    let search = Search::new(&ones(12, 12), 2).compact(true).border_costs(move |one, other| {
        log.lock().unwrap().push((one, other));
        // A river that steps sideways halfway down.
        let bank = |cell: Cell| cell.col < if cell.row < 6 { 3 } else { 9 };
        if bank(one) == bank(other) { 20 } else { 1 }
    });
    let found = search.clone().seed(3).find().unwrap().into_partition().unwrap();
    let stored: Partition = serde_json::from_str(&serde_json::to_string(&found).unwrap()).unwrap();
    assert_eq!([found.border_cost(), stored.border_cost(), search.border_cost(&found)], [18; 3]);
    let small = Search::new(&ones(4, 6), 2)
        .border_costs(|one, other| if (one.row, other.row) == (1, 2) { 1 } else { 9 });
    assert_eq!(small.compact(true).find().unwrap().into_partition().unwrap().border_cost(), 6);
    let asked = asked.lock().unwrap();
    assert!(
        asked.len() == 2 * 12 * 11
            && asked.iter().all_unique()
            && asked.iter().all(|(one, other)| one < other)
    );
}
