//! Several uneven quantities on a graph, caps, and the shapes of a plain answer. Each question has an answer by construction.

use std::collections::HashSet;

use equipart::partition::Map;
use equipart::{Balance, Graph, Grid, Objective, Partition, Search};

use crate::random::Random;

const WORK: u64 = 1_000_000_000;

fn found<M: Map>(search: Search<M>) -> Partition<M> {
    search.work_limit(WORK).find().unwrap().into_partition().unwrap()
}

fn smallest_size<M: Map>(partition: &Partition<M>) -> usize {
    partition.groups().map(|group| group.places().count()).min().unwrap()
}

/// The edges of a square of nodes.
fn square(side: usize) -> Vec<(usize, usize)> {
    let across = (0..side * side).filter(|node| node % side > 0).map(|node| (node - 1, node));
    across.chain((side..side * side).map(|node| (node - side, node))).collect()
}

#[test]
fn a_mesh_with_a_heavy_end_is_cut_into_stripes() {
    let side = 72;
    let k = 12;
    let values = (0..side * side).map(|node| if node / side < 20 { 10 } else { 1 });
    let graph = Graph::from_edges(values, square(side)).unwrap();
    let search = Search::on_graph(&graph, k);
    let within = Balance::equal().within_percent(3.0);
    found(search.clone().sizes(within.clone()).sums(within));
    let cap = |total: u64| Balance::at_most(total * 103 / 100 / k as u64);
    found(search.clone().sizes(cap(graph.node_count() as u64)).sums(cap(graph.total())));
    let best = search.work_limit(WORK / 10).minimize(Objective::Imbalance).unwrap();
    assert!(best.value().unwrap() <= 30_000, "{:?}", best.value());
}

#[test]
fn classes_that_lie_in_rings_are_shared_out() {
    let side = 48_usize;
    let ring = |node: usize| {
        [node / side, node % side].map(|at| at.min(side - 1 - at)).into_iter().min().unwrap() / 8
    };
    let class = |wanted| (0..side * side).map(|node| u32::from(ring(node) == wanted)).collect::<Vec<_>>();
    let graph = Graph::from_edges(class(0), square(side)).unwrap();
    let search =
        Search::on_graph(&graph, 8).layer(&class(1), Balance::equal()).layer(&class(2), Balance::equal());
    let best = search.work_limit(WORK / 5).minimize(Objective::Imbalance).unwrap();
    assert!(best.value().unwrap() <= 60_000, "{:?}", best.value());
}

#[test]
fn two_caps_are_as_easy_as_two_tolerances() {
    // Each block of 4×6 nodes has the same values, in an order of its own.
    let side = 24;
    let random = &mut Random::new("two caps");
    let mut in_blocks = |value: fn(u32) -> u32| -> Vec<u32> {
        let blocks: Vec<Vec<u32>> = (0..24).map(|_| random.shuffled((0..24).map(value).collect())).collect();
        let at = |row: usize, col: usize| blocks[row / 4 * 4 + col / 6][row % 4 * 6 + col % 6];
        (0..side * side).map(|node| at(node / side, node % side)).collect()
    };
    let first = in_blocks(|index| 1 + index * index / 12);
    let second = in_blocks(|index| index / 3);
    let cap = |values: &[u32]| Balance::at_most(u64::from(values.iter().sum::<u32>()) * 103 / 2400);
    let graph = Graph::from_edges(&first, square(side)).unwrap();
    found(Search::on_graph(&graph, 24).sizes(Balance::any()).sums(cap(&first)).layer(&second, cap(&second)));
}

#[test]
fn a_wide_cap_beside_a_rule_of_ones_own_is_as_easy_as_a_narrow_one() {
    // Each of 70×70 quads is two triangles. The first has the top and left sides, and the second the others.
    let side = 70;
    let corners = move |triangle: usize| {
        let top_left = triangle / 2 / side * (side + 1) + triangle / 2 % side;
        [top_left + 1, top_left + side + 1, top_left + triangle % 2 * (side + 2)]
    };
    let diagonals = (0..side * side).map(|quad| (2 * quad, 2 * quad + 1));
    let sides = square(side).into_iter().map(|(earlier, later)| (2 * earlier + 1, 2 * later));
    let graph = Graph::from_edges(vec![1; 2 * side * side], diagonals.chain(sides)).unwrap();
    let vertices = move |group: &[usize]| {
        group.iter().flat_map(|&triangle| corners(triangle)).collect::<HashSet<_>>().len()
    };
    let search = Search::on_graph(&graph, 125).sizes(Balance::at_most(124)).sums(Balance::any());
    let partition = found(search.allow(move |group| vertices(group) <= 64));
    assert!(partition.groups().all(|group| vertices(&group.places().collect::<Vec<_>>()) <= 64));
}

#[test]
fn a_rule_that_leaves_room_gives_no_crumbs() {
    let floor = Grid::filled(12, 12, 1).unwrap();
    for rule in [Balance::any(), Balance::at_most(60)] {
        let search = Search::new(&floor, 4).sizes(rule).sums(Balance::any());
        assert!(smallest_size(&found(search.clone().seed(3))) >= 18);
        assert!(smallest_size(&found(search.compact(true))) >= 18);
    }
    let search = Search::new(&floor, 4).sizes(Balance::any()).sums(Balance::any()).work_limit(WORK / 20);
    assert!(smallest_size(&search.minimize(Objective::Border).unwrap().into_partition().unwrap()) < 18);
}

#[test]
fn a_small_total_under_a_cap_is_shared_too() {
    let row: Grid = "0 0 0 0 0 0 0 1 1 1 1 1 1".parse().unwrap();
    let partition = found(Search::new(&row, 3).sizes(Balance::any()).sums(Balance::at_most(3)));
    assert!(partition.groups().all(|group| group.sum() > 0), "{partition}");
}

#[test]
fn a_floor_gives_way_where_it_cannot_be_met() {
    let star = Graph::from_edges([1; 12], (1..12).map(|leaf| (0, leaf))).unwrap();
    let search = Search::on_graph(&star, 2).sizes(Balance::any()).sums(Balance::any());
    assert_eq!(smallest_size(&found(search)), 1);
    let start: Partition = "1a 1b 1b / 1b 1b 1b / 1b 1b 1b".parse().unwrap();
    let search = Search::new(&Grid::filled(3, 3, 1).unwrap(), 2).sizes(Balance::any()).sums(Balance::any());
    assert_eq!(found(search.start_from(&start)), start);
}

#[test]
fn a_plain_answer_on_a_floor_is_nearly_compact() {
    let round = Grid::from_fn(30, 30, |cell| {
        ((cell.row as f64 - 15.0).hypot(cell.col as f64 - 14.0) < 14.0).then_some(1)
    });
    for (grid, k) in [(Grid::filled(20, 20, 1).unwrap(), 8), (round.unwrap(), 7)] {
        let search = Search::new(&grid, k).sizes(Balance::equal().rounded()).sums(Balance::any());
        let compact =
            search.clone().compact(true).work_limit(WORK / 20).find().unwrap().into_partition().unwrap();
        assert!(5 * found(search).border_len() <= 6 * compact.border_len());
    }
}
