//! Short cuts on graphs, against cuts that were planted.

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};

use equipart::{Balance, Graph, Objective, Partition, Search};
use itertools::{Itertools, iproduct};

use crate::common::generate::{Random, planted, sides};
use crate::common::search_of;

/// The edges of a box of nodes, each with the axis that it runs along and its place on that axis. Nodes are in a random order.
fn lattice(sides: [usize; 3]) -> (usize, Vec<(usize, usize, [usize; 2])>) {
    let count = sides.iter().product();
    let random = &mut Random::new(1);
    let numbers = (0..count).sorted_by_cached_key(|_| random.below(1 << 30)).collect_vec();
    let node = |[x, y, z]: [usize; 3]| numbers[(x * sides[1] + y) * sides[2] + z];
    let mut edges = Vec::new();
    for (x, y, z, axis) in iproduct!(0..sides[0], 0..sides[1], 0..sides[2], 0..3) {
        let mut next = [x, y, z];
        next[axis] += 1;
        edges.extend((next[axis] < sides[axis]).then(|| (node([x, y, z]), node(next), [axis, next[axis]])));
    }
    (count, edges)
}

fn mesh(sides: [usize; 3], weight: impl Fn([usize; 2]) -> u32) -> Graph {
    let (count, edges) = lattice(sides);
    let edges = edges.into_iter().map(|(one, other, place)| (one, other, weight(place)));
    Graph::from_weighted_edges(vec![1; count], edges).unwrap()
}

#[track_caller]
fn found(search: &Search<Graph>) -> Partition<Graph> {
    let partition = search.find().unwrap().into_partition().unwrap();
    search.verify(&partition).unwrap();
    partition
}

#[test]
fn a_cube_is_cut_nearly_as_well_as_by_three_planes() {
    let search = Search::on_graph(&mesh([12; 3], |_| 1), 8);
    let planes = 3 * 12 * 12;
    for threads in [1, 2] {
        let plain = found(&search.clone().threads(threads)).border_len();
        assert!(plain <= planes * 3 / 2, "{plain} on {threads} threads");
        // With so little work, about one seed in ten ends in a poor layout.
        let compact = search.clone().compact(true).threads(threads).work_limit(60_000_000);
        let cuts = (0..3).map(|seed| found(&compact.clone().seed(seed)).border_len()).sorted().collect_vec();
        assert!(cuts[1] <= planes * 115 / 100, "{cuts:?} on {threads} threads");
    }
}

#[test]
fn the_cut_finds_light_seams_that_are_not_the_shortest() {
    for (light, heavy) in [(1, 50), (u32::MAX / 50, u32::MAX)] {
        // Four strips have twice the edges between them that four squares have.
        let graph =
            mesh([40, 30, 1], |[axis, place]| if axis == 0 && place % 10 == 0 { light } else { heavy });
        let search = Search::on_graph(&graph, 4).compact(true).work_limit(40_000_000);
        assert_eq!(found(&search).border_cost(), 3 * 30 * u64::from(light));
    }
}

#[test]
fn a_hub_does_not_spoil_the_cut() {
    let (count, edges) = lattice([40, 40, 1]);
    let edges = edges.into_iter().map(|edge| (edge.0, edge.1)).chain((0..count).map(|node| (node, count)));
    let graph = Graph::from_edges(vec![0; count + 1], edges).unwrap();
    let search = Search::on_graph(&graph, 4).sizes(Balance::equal().rounded()).compact(true);
    let border = found(&search.work_limit(60_000_000)).border_len();
    // Three quarters of the spokes are cut, whatever the groups are.
    assert!(border <= 1200 + 100, "{border}");
}

#[test]
fn hubs_with_scattered_neighbours_leave_the_first_cut_of_the_mesh_short() {
    let (count, edges) = lattice([100, 100, 1]);
    let mesh = edges.iter().map(|edge| (edge.0, edge.1)).collect_vec();
    // Three hubs touch each other, and a quarter of the nodes each. With a leaf on one, the graph falls apart without them.
    for leaves in [0, 1] {
        let spokes = (0..count).filter(|node| node % 4 < 3).map(|node| (node, count + node % 4));
        let among_hubs = [(count, count + 1), (count + 1, count + 2), (count + 2, count + 3)];
        let all = mesh.iter().copied().chain(spokes).chain(among_hubs.into_iter().take(2 + leaves));
        let graph = Graph::from_edges(vec![0; count + 3 + leaves], all).unwrap();
        let search = Search::on_graph(&graph, 4).sizes(Balance::equal().rounded());
        let partition = found(&search);
        search.verify(&partition).unwrap();
        let cut =
            mesh.iter().filter(|&&(one, other)| partition.group_of(one) != partition.group_of(other)).count();
        assert!(leaves > 0 || cut <= 290, "{cut}, where four squares have 200");
    }
}

#[test]
fn the_first_cut_spares_the_heavy_edges_of_a_hub() {
    let (count, edges) = lattice([60, 60, 1]);
    let spokes = (0..count).step_by(5).map(|node| (node, count, 1000));
    let edges = edges.into_iter().map(|edge| (edge.0, edge.1, 1)).chain(spokes);
    let graph = Graph::from_weighted_edges(vec![0; count + 1], edges).unwrap();
    let cost = found(&Search::on_graph(&graph, 2).sizes(Balance::equal().within_percent(3.0))).border_cost();
    assert!(cost < 60_000, "{cost}, where half of the spokes cost 360,000");
}

#[test]
fn every_rule_holds_with_short_cuts() {
    let graph = mesh([30, 30, 1], |_| 1);
    let random = &mut Random::new(2);
    let layer = (0..900).map(|_| random.up_to(99) as u32).collect_vec();
    let base = Search::on_graph(&graph, 9).sizes(Balance::equal().within(3)).sums(Balance::any());
    let pair = [0, base.neighbours(0).next().unwrap()];
    let searches = [
        base.clone().layer(&layer, Balance::equal().within_percent(2.0)),
        base.clone().pin(0, 3).pin(1, 5),
        base.clone().together(pair).apart([2, 3, 4]),
    ];
    for search in searches {
        let border = found(&search.compact(true).work_limit(60_000_000)).border_len();
        assert!(border <= 150, "{border}, where nine squares have 120");
    }
}

#[test]
fn compact_reports_its_border_and_its_fraction() {
    let seen = Arc::new(Mutex::new(Vec::new()));
    let log = Arc::clone(&seen);
    let search =
        Search::on_graph(&mesh([30; 3], |_| 1), 7).sizes(Balance::equal().rounded()).sums(Balance::any());
    let partition = found(&search.compact(true).on_progress(move |progress| {
        let mut log = log.lock().unwrap();
        log.extend(progress.value().zip(progress.fraction()));
        log.dedup();
        if log.len() < 3 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }));
    let seen = seen.lock().unwrap();
    assert!(seen.len() == 3 && seen.is_sorted_by(|old, new| old.0 >= new.0 && old.1 <= new.1), "{seen:?}");
    assert_eq!(partition.border_cost(), seen[2].0);
}

#[test]
fn an_edge_of_weight_zero_still_joins_its_ends() {
    let free = [(0, 1), (0, 2), (1, 4), (3, 5), (4, 6)].map(|(one, other)| (one, other, 0));
    let priced = [(2, 3), (4, 7), (2, 8), (6, 9), (6, 10), (0, 10)].map(|(one, other)| (one, other, 1));
    let graph = Graph::from_weighted_edges([1; 11], free.into_iter().chain(priced)).unwrap();
    let search = Search::on_graph(&graph, 2).sizes(Balance::equal().rounded()).sums(Balance::any());
    assert_eq!(found(&search.compact(true)).border_cost(), 1);
}

/// The lightest and the heaviest weights, on maps with planted groups that are far beyond brute force.
#[test]
fn extreme_weights_and_costs_give_valid_partitions() {
    let mixes = [[0, 0, 1], [0, 1, 1], [0, 0, 0], [0, 1, u32::MAX], [u32::MAX; 3]];
    for (seed, weights) in (0..30).zip(mixes.into_iter().cycle()) {
        let random = &mut Random::new(seed);
        let k = random.pick(&[2, 3, 4, 6]);
        let (case, labels) = planted(seed, 12, 12, k, 3);
        let drawn = (0..144 * 144).map(|_| random.pick(&weights)).collect_vec();
        let weight = move |one: usize, other: usize| drawn[144 * one + other];
        let pairs = iproduct!(0..144, 0..4).filter_map(|(one, side)| Some((one, sides(&case, one)[side]?)));
        // Every edge within a planted group stays, so the sparse graph has that partition too.
        let edges =
            pairs.filter(|&(one, other)| one < other && (labels[one] == labels[other] || random.one_in(2)));
        let edges = edges.map(|(one, other)| (one, other, weight(one, other)));
        let graph = Graph::from_weighted_edges([1; 144], edges).unwrap();
        let cost = weight.clone();
        let on_graph = Search::on_graph(&graph, k).seed(seed).work_limit(15_000_000).costs(cost);
        found(&on_graph.clone().compact(true));
        for objective in [Objective::Border, Objective::Cost] {
            let best = on_graph.minimize(objective).unwrap();
            assert!(best.bound() <= best.value());
            on_graph.verify(&best.into_partition().unwrap()).unwrap();
        }
        let on_grid = search_of(&case)
            .sums(Balance::any())
            .walls([((0, 0), (0, 1))])
            .border_costs(move |one, other| weight(12 * one.row + one.col, 12 * other.row + other.col))
            .work_limit(15_000_000);
        on_grid.verify(&on_grid.minimize(Objective::Border).unwrap().into_partition().unwrap()).unwrap();
    }
}
