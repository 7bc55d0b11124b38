//! Graphs under every rule and operation, and what is said about them.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use equipart::graph::Reader;
use equipart::partition::Map;
use equipart::{Balance, Error, Graph, Objective, Outcome, Partition, Search};
use itertools::Itertools;
use proptest::prelude::*;

use crate::common::generate::{Random, graph_case, shuffled_cells, side_rule_case, world_case};
use crate::common::{graph_of, graph_search_of, search_of};

fn labels(partition: &Partition<Graph>) -> Vec<Option<usize>> {
    partition.node_labels().map(Some).collect()
}

fn path(values: &[u32]) -> Graph {
    Graph::from_edges(values, (1..values.len()).map(|node| (node - 1, node))).unwrap()
}

#[track_caller]
fn assert_speaks_of_nodes(message: &str) {
    assert!(
        !["row ", "column", "cell", "grid", "hole"]
            .iter()
            .any(|word| message.replace("whole", "").contains(word)),
        "{message}"
    );
}

#[test]
fn every_operation_agrees_with_the_oracle() {
    let mut possible = 0;
    for seed in 0..800 {
        let case = graph_case(seed);
        let search = graph_search_of(&case).seed(seed);
        let expected = case.partitions();
        match search.clone().compact(seed % 8 == 0).find().unwrap() {
            Outcome::Found(found) => {
                assert!(expected.contains(&labels(&found)), "{case:?}");
                assert_eq!(found.border_cost(), case.border_cost(&labels(&found)), "{case:?}");
                possible += 1;
            }
            Outcome::Impossible(reason) => {
                assert!(expected.is_empty() && reason.cell().is_none(), "{reason}: {case:?}");
                assert_speaks_of_nodes(&reason.to_string());
            }
        }
        let mut visited = Vec::new();
        let visit = |partition: &Partition<Graph>| {
            assert_eq!(partition.groups().map(|group| group.nodes().len()).sum::<usize>(), case.cols);
            visited.push(labels(partition));
            ControlFlow::Continue(())
        };
        search.for_each(visit).unwrap();
        assert!(visited.iter().sorted().eq(&expected), "{case:?}");
        assert_eq!(
            search.iter().unwrap().map(|listed| labels(&listed.unwrap())).collect::<BTreeSet<_>>(),
            expected
        );
        assert_eq!(search.count().unwrap(), expected.len() as u64, "{case:?}");
        let draws = search.sampler().unwrap().take(5).map(|drawn| labels(&drawn)).collect_vec();
        assert!(
            draws.is_empty() == expected.is_empty() && draws.iter().all(|drawn| expected.contains(drawn))
        );

        let near = case.loosened().partitions();
        for labels in near.iter().step_by(near.len() / 20 + 1) {
            let partition = Partition::from_node_labels(&graph_of(&case), labels.iter().flatten()).unwrap();
            let broken = search.verify(&partition).err();
            assert_eq!(broken.is_none(), expected.contains(labels), "{partition:?}: {case:?}");
            broken.inspect(|broken| assert_speaks_of_nodes(&broken.to_string()));
            assert_eq!(search.border_cost(&partition), case.border_cost(labels), "{case:?}");
        }
    }
    assert!((200..700).contains(&possible), "{possible}");
}

proptest! {
    #![proptest_config(crate::seeded(150))]

    #[test]
    fn a_grid_and_its_shuffled_graph_get_the_same_answers(seed: u64, has_side_rules: bool) {
        let case = if has_side_rules { side_rule_case(seed) } else { world_case(seed) };
        let graph = graph_search_of(&case.as_graph(&shuffled_cells(&mut Random::new(seed), &case)));
        let grid = search_of(&case);
        prop_assert_eq!(grid.count().unwrap(), graph.count().unwrap());
        for objective in [Objective::Border, Objective::SumDeviation] {
            let work = 500_000_000;
            let on_grid = grid.clone().work_limit(work).minimize(objective).unwrap();
            prop_assert_eq!(on_grid.value(), graph.clone().work_limit(work).minimize(objective).unwrap().value());
        }
    }

    #[test]
    fn bridges_are_a_shortest_spanning_tree_of_the_islands(
        positions in prop::collection::vec([0..12_u8, 0..12_u8], 2..40),
        edges in prop::collection::vec((0..40_usize, 0..40_usize), 0..25),
    ) {
        let count = positions.len();
        let edges = edges.iter().map(|&(one, other)| (one % count, other % count)).collect_vec();
        let graph = Graph::from_edges(vec![0; count], &edges).unwrap();
        let graph = graph.with_positions(positions.iter().map(|at| at.map(f64::from))).unwrap();
        let square = |&(one, other): &(usize, usize)| {
            (0..2).map(|axis| u32::from(positions[one][axis].abs_diff(positions[other][axis])).pow(2)).sum::<u32>()
        };
        // Kruskal's algorithm over all pairs, after the graph's own edges.
        let mut island = (0..count).collect_vec();
        let mut lengths = Vec::new();
        let pairs = (0..count).cartesian_product(0..count).sorted_by_key(square);
        for (index, pair) in edges.iter().copied().chain(pairs).enumerate() {
            let kept = island[pair.0];
            let merged = island[pair.1];
            island.iter_mut().filter(|own| **own == merged).for_each(|own| *own = kept);
            lengths.extend((kept != merged && index >= edges.len()).then(|| square(&pair)));
        }
        let search = Search::on_graph(&graph, 1);
        let bridges = search.bridges().unwrap();
        prop_assert_eq!(bridges.iter().map(square).sorted().collect_vec(), lengths);
        prop_assert_eq!(search.links(bridges).count().unwrap(), 1);
    }
}

#[test]
fn joining_islands_joins_nothing_else() {
    let star = Search::on_graph(&Graph::from_edges([1; 4], [(0, 1), (0, 2), (0, 3)]).unwrap(), 2);
    assert_eq!(star.clone().links(star.bridges().unwrap()).count().unwrap(), 0);
}

#[test]
fn without_positions_an_island_is_linked_to_the_nearest_number_of_the_largest_piece() {
    let file = Reader::new().metis("4 2\n2\n1 3\n2\n\n".as_bytes()).unwrap();
    let search = Search::on_graph(file.graph(), 2);
    assert_eq!(search.bridges().unwrap(), [(2, 3)]);
    assert_eq!(search.links([(2, 3)]).count().unwrap(), 1);

    // The pieces are 0 and 6, then 1, then 3 to 5, and 2 and 7.
    let graph = Graph::from_edges([1; 8], [(0, 6), (3, 4), (4, 5), (2, 7)]).unwrap();
    let search = Search::on_graph(&graph, 1);
    assert_eq!(search.bridges().unwrap(), [(5, 6), (1, 3), (2, 3)]);
    let walled = search.walls([(1, 3), (2, 3)]);
    assert_eq!(walled.bridges().unwrap(), [(5, 6), (1, 4), (2, 4)]);
    let error = walled.walls([(1, 4), (1, 5)]).bridges().unwrap_err();
    assert!(matches!(&error, Error::NoBridgeToNode { node, .. } if node.number() == 1), "{error}");
}

#[test]
fn bad_rules_on_a_graph_give_typed_errors() {
    let search = Search::on_graph(&path(&[1; 3]), 2);
    let outside = [
        search.clone().pin(3, 0),
        search.clone().together([0, 3]),
        search.clone().apart([3]),
        search.clone().links([(0, 3)]),
        search.clone().walls([(3, 0)]),
        search.clone().choose_from([[3]]),
    ];
    for search in outside {
        assert!(
            matches!(search.find(), Err(Error::NodeOutsideGraph { node: 3, nodes: 3, .. })),
            "{search:?}"
        );
    }
    let missing = search.clone().pin(1, 2).find();
    assert!(
        matches!(missing, Err(Error::NodePinToMissingGroup { node, group: 2, k: 2, .. }) if node.number() == 1)
    );
    let conflict = search.pin(2, 1).pin(2, 0).find();
    assert!(
        matches!(conflict, Err(Error::ConflictingNodePins { node, groups: [0, 1], .. }) if node.number() == 2)
    );
}

/// Holds `places` and `neighbours` against `labels` and the search's neighbours, for the first few partitions.
fn assert_groups_agree_with_labels<M: Map>(search: &Search<M>) {
    for partition in search.iter().unwrap().take(5).map(Result::unwrap) {
        for group in partition.groups() {
            let number = Some(group.number());
            assert_eq!(
                group.places().len(),
                partition.labels().filter(|&label| label.into() == number).count()
            );
            assert!(
                group.places().is_sorted() && group.places().all(|place| partition.group_of(place) == number)
            );
            let near = group.places().flat_map(|place| search.neighbours(place));
            let touching: BTreeSet<_> = near.map(|place| partition.group_of(place)).collect();
            assert!(group.neighbours().map(Some).eq(touching.into_iter().filter(|&other| other != number)));
        }
    }
}

#[test]
fn groups_give_their_places_and_neighbours_on_any_map() {
    for seed in 0..200 {
        assert_groups_agree_with_labels(&search_of(&world_case(seed)));
        assert_groups_agree_with_labels(&graph_search_of(&graph_case(seed)));
    }
}

#[test]
fn the_cut_follows_the_light_edges() {
    for (light, heavy) in [(1, 10), (u32::MAX - 1, u32::MAX)] {
        let edges = (0..6).map(|node| (node, (node + 1) % 6, if node % 3 == 1 { light } else { heavy }));
        let ring = Search::on_graph(&Graph::from_weighted_edges([1; 6], edges).unwrap(), 2);
        let best = ring.minimize(Objective::Border).unwrap();
        let least = 2 * u64::from(light);
        assert_eq!((best.value(), best.bound()), (Some(least), Some(least)));
        let compact = ring.compact(true).find().unwrap().into_partition().unwrap();
        assert_eq!((compact.border_len(), compact.border_cost()), (2, least));
    }
}

#[test]
fn an_edge_list_with_a_header_and_ids_from_one() {
    let ring = Reader::new().edge_list("source,target\n1,2\n2,3\n3,4\n4,1".as_bytes()).unwrap();
    assert_eq!(Search::on_graph(ring.graph(), 2).count().unwrap(), 2);
}

#[test]
fn rounding_is_named() {
    let third = "33.333333333333336";
    let nodes = format!("id,share\na,{third}\nb,{third}\nc,{third}\nd,100");
    let read = Reader::new()
        .value("share")
        .decimals(2)
        .edge_list_with_nodes(&b"a,b\nb,c\nc,d"[..], nodes.as_bytes());
    let outcome = Search::on_graph(read.unwrap().graph(), 2).sizes(Balance::any()).find().unwrap();
    assert!(
        matches!(&outcome, Outcome::Impossible(reason) if reason.to_string().contains("rounded")),
        "{outcome:?}"
    );
}

#[test]
fn an_edge_counts_once_and_a_loop_not_at_all() {
    let graph = Graph::from_weighted_edges([1; 3], [(1, 0, 4), (0, 1, 4), (2, 2, 9), (2, 1, 0)]).unwrap();
    assert_eq!(graph.edges().collect_vec(), [(0, 1, 4), (1, 2, 0)]);
    assert_eq!(Graph::from_weighted_edges([1; 2], [(0, 1, 1), (1, 1, 5)]), Ok(path(&[1, 1])));
    let search = Search::on_graph(&graph, 3).links([(0, 2), (0, 1)]).walls([(1, 2)]);
    assert_eq!([0, 1, 3].map(|node| search.neighbours(node).collect_vec()), [vec![1, 2], vec![0], vec![]]);
    assert_eq!(search.find().unwrap().into_partition().unwrap().border_cost(), 4 + 1);
}

#[test]
fn messages_name_nodes() {
    let named = |graph: Graph| graph.with_names(["Ash", "cell `grid`", "Cedar"]).unwrap();
    let graph = named(path(&[1; 3]));
    let search = Search::on_graph(&graph, 3);
    let plan = Partition::from_node_labels(&graph, [0, 1, 0]).unwrap();
    let errors = [
        (search.clone().pin(3, 0).find().err(), "one pin names node 3, but the graph has 3 nodes"),
        (search.clone().apart([0, 7]).count().err(), "names node 7"),
        (search.clone().pin(2, 3).iter().err(), "the pin at node `Cedar` is for group 3"),
        (search.clone().pin(1, 0).pin(1, 1).find().err(), "node `cell 'grid'` is pinned to both"),
        (search.clone().layer(&[1, 2], Balance::any()).find().err(), "for each node, 3 in all, but got 2"),
        (Search::on_graph(&path(&[1; 4]), 2).start_from(&plan).find().err(), "4 in all, but got 3"),
        (search.verify(&plan).map_err(Error::from).err(), "2 pieces (at node `Ash`; at node `Cedar`)"),
        (Search::on_graph(&path(&[1; 4]), 2).verify(&plan).map_err(Error::from).err(), "a different graph"),
        (Graph::from_edges([1], [(0, 0), (0, 1)]).err(), "edge 1 names node 1"),
        (Graph::from_weighted_edges([1; 2], [(0, 1, 2), (1, 0, 3)]).err(), "weighs both 2 and 3"),
        (Graph::from_edges([0; 0], [(0, 0); 0]).err(), "at least one node"),
        (Graph::from_edges([1], std::iter::repeat((0, 0))).err(), "at most"),
        (graph.clone().with_names(["a", "b", "a"]).err(), "are both named `a`"),
        (graph.clone().with_names(std::iter::repeat("a")).err(), "but got more"),
        (
            graph.clone().with_positions([[0.0; 2], [0.0; 2], [f64::NAN, 0.0]]).err(),
            "node `Cedar` is not finite",
        ),
        (Partition::from_node_labels(&graph, [0, 0]).err(), "one label for each node"),
    ];
    for (error, part) in errors {
        let message = error.expect(part).to_string();
        assert!(message.contains(part), "{message}");
    }
    let apart = named(Graph::from_edges([4, 3, 1], [(0, 1)]).unwrap());
    let Ok(Outcome::Impossible(reason)) = Search::on_graph(&apart, 2).sizes(Balance::any()).find() else {
        panic!()
    };
    assert!(
        reason.node() == Some(2) && reason.to_string().contains("the island at node `Cedar`, with 1 node"),
        "{reason}"
    );
}
