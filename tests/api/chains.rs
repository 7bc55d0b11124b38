//! Markov chains, against exact distributions.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use equipart::partition::{Chain, Stop};
use equipart::{Balance, Error, Graph, Grid, Partition, Search, Weighting};
use itertools::Itertools;

use crate::common::generate::{
    graph_case, groups_of, mixed_case, one_size_case, own_rule_case, side_rule_case, world_case,
};
use crate::common::oracle::{Case, Rule, Tiling};
use crate::common::{graph_search_of, grid, ones, ruled, search_of};

type Labels = Vec<Option<usize>>;

const WEIGHTINGS: [Weighting; 3] = [Weighting::SpanningTrees, Weighting::Uniform, Weighting::WeightedTrees];

/// Memory limits under which a small question gets exact draws, and under which it must walk.
const PLENTY: usize = 1 << 30;
const NO_TABLES: usize = 0;

/// Kirchhoff's determinant.
fn spanning_trees(case: &Case, group: &[usize], weighting: Weighting) -> f64 {
    let weight = |one, other| match weighting {
        Weighting::WeightedTrees if case.share_a_border(one, other) => f64::from(case.cost(one, other)),
        Weighting::SpanningTrees if case.are_neighbours(one, other) => 1.0,
        _ => 0.0,
    };
    let degree = |cell| group.iter().map(|&other| weight(cell, other)).sum::<f64>();
    let entry = |one, other| if one == other { degree(one) } else { -weight(one, other) };
    let row = |&one: &usize| group[1..].iter().map(|&other| entry(one, other)).collect_vec();
    let mut rows = group[1..].iter().map(row).collect_vec();
    for pivot in 0..rows.len() {
        // In a connected group, a pivot is at least 1 over the number of cells.
        if rows[pivot][pivot] < 0.001 {
            return 0.0;
        }
        for row in pivot + 1..rows.len() {
            let factor = rows[row][pivot] / rows[pivot][pivot];
            rows[row] = rows[row].iter().zip(&rows[pivot]).map(|(own, above)| own - factor * above).collect();
        }
    }
    (0..rows.len()).map(|pivot| rows[pivot][pivot]).product()
}

/// The chance of each of these partitions that has any.
fn chances(
    case: &Case,
    all: impl IntoIterator<Item = Labels>,
    weighting: Weighting,
) -> BTreeMap<Labels, f64> {
    let weight = |labels: &Labels| match weighting {
        Weighting::Uniform => 1.0,
        _ => groups_of(labels, case.k).iter().map(|group| spanning_trees(case, group, weighting)).product(),
    };
    let weights = all.into_iter().map(|labels| (weight(&labels), labels)).collect_vec();
    let total: f64 = weights.iter().map(|(weight, _)| weight).sum();
    let possible = weights.into_iter().filter(|&(weight, _)| weight > 0.0);
    possible.map(|(weight, labels)| (labels, weight / total)).collect()
}

/// Some items after the first, which is not drawn.
fn items(case: &Case, weighting: Weighting, memory: usize, count: usize) -> Result<Vec<Labels>, Error> {
    if case.tiling == Tiling::Graph {
        let chain = graph_search_of(case).memory_limit(memory).chain(weighting)?;
        chain.skip(1).take(count).map_ok(|item| item.node_labels().map(Some).collect()).collect()
    } else {
        let chain = search_of(case).memory_limit(memory).chain(weighting)?;
        chain.skip(1).take(count).map_ok(|item| item.labels().collect()).collect()
    }
}

/// How some items fit a whole distribution. An item that it lacks fails the test.
struct Fit {
    /// The total variation distance.
    distance: f64,
    /// The chance of the partitions that never came up.
    missed: f64,
}

fn fit(items: &[Labels], chances: &BTreeMap<Labels, f64>) -> Fit {
    let seen = items.iter().counts();
    assert!(seen.keys().all(|&labels| chances.contains_key(labels)), "{seen:?} {chances:?}");
    let share = |labels| seen.get(labels).map_or(0.0, |&times| times as f64 / items.len() as f64);
    Fit {
        distance: chances.iter().map(|(labels, chance)| (share(labels) - chance).abs()).sum::<f64>() / 2.0,
        missed: chances.iter().filter(|(labels, _)| !seen.contains_key(labels)).map(|entry| entry.1).sum(),
    }
}

/// Holds the chains of `questions` mixed questions that have several partitions against the oracle, and gives the number that were
/// stuck. Questions with one partition or none are checked on the way.
fn stuck_among(questions: usize, memory: usize, count: usize, most_distance: f64) -> usize {
    let makers =
        [mixed_case, world_case, side_rule_case, own_rule_case, graph_case, one_size_case, graph_case];
    let mut distances = Vec::new();
    let mut stuck = 0;
    for seed in 0.. {
        let case = makers[seed % makers.len()](seed as u64);
        let weighting = WEIGHTINGS[seed % WEIGHTINGS.len()];
        let all = case.partitions();
        if all.len() > 30 {
            continue;
        }
        let chances = chances(&case, all, weighting);
        if chances.len() < 2 {
            let items = items(&case, weighting, memory, 1).unwrap();
            assert!(items.iter().eq(chances.keys()), "{weighting:?}: {case:?}");
            continue;
        }
        match items(&case, weighting, memory, count) {
            Err(Error::Stopped { why: Stop::Stuck, .. }) => stuck += 1,
            items => {
                let Fit { distance, missed } = fit(&items.unwrap(), &chances);
                assert!(
                    distance < most_distance && missed < 0.04,
                    "{distance} {missed} {weighting:?}: {case:?}"
                );
                distances.push(distance);
            }
        }
        if distances.len() + stuck == questions {
            break;
        }
    }
    // A small bias in many questions would pass each of them.
    let mean = distances.iter().sum::<f64>() / distances.len() as f64;
    assert!(mean < most_distance / 4.0, "{mean}");
    stuck
}

#[test]
fn a_thousand_mixed_questions_follow_the_whole_distribution() {
    assert_eq!(stuck_among(1000, PLENTY, 600, 0.15), 0);
}

#[test]
fn without_tables_mixed_questions_follow_it_too_or_say_that_they_are_stuck() {
    assert!(stuck_among(100, NO_TABLES, 1000, 0.2) <= 1);
}

#[test]
fn every_weighting_is_exact_with_pins_layers_and_shares() {
    let digits = [3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8].map(Some).to_vec();
    let costs = (0..12).map(|one| (0..12).map(|other| [1, 5, 2, 1, 3][one * other % 5]).collect()).collect();
    let free = Case { sizes: Rule::Any, sums: Rule::Any, costs, ..Case::plain(3, 4, digits, 3) };
    let layer = (vec![1, 0, 0, 1, 0, 2, 1, 0, 1, 0, 1, 2], Rule::Within(1));
    let cases = [
        Case { sums: Rule::Within(3), ..free.clone() },
        Case { sizes: Rule::Within(1), pins: vec![(0, 1), (3, 0), (4, 1)], ..free.clone() },
        Case { sums: Rule::Within(5), layers: vec![layer], ..free.clone() },
        Case { sizes: Rule::Shares(vec![1, 1, 4]), ..free.clone() },
        Case {
            k: 2,
            sizes: Rule::Within(3),
            diagonal: true,
            together: vec![vec![0, 1, 4, 5]],
            apart: vec![vec![5, 6]],
            ..free
        },
    ];
    for (case, weighting) in cases.iter().cartesian_product(WEIGHTINGS) {
        let chances = chances(case, case.partitions(), weighting);
        for memory in [PLENTY, NO_TABLES] {
            let distance = fit(&items(case, weighting, memory, 15_000).unwrap(), &chances).distance;
            assert!(distance < 0.05, "{distance} for {weighting:?} in {memory} bytes: {case:?}");
        }
    }
}

fn taken(chain: Chain, count: usize) -> Vec<Partition> {
    chain.take(count).try_collect().unwrap()
}

fn mean_border(partitions: &[Partition]) -> f64 {
    partitions.iter().map(Partition::border_len).sum::<usize>() as f64 / partitions.len() as f64
}

#[test]
fn partitions_that_no_two_groups_connect_come_equally_often() {
    let search = Search::new(&grid("3 4 5 3 5/5 8 1 4 4/5 2 3 1 0/5 3 2 6 6/0 7 1 7 0"), 5);
    for memory in [PLENTY, NO_TABLES] {
        let chain = search.clone().memory_limit(memory).chain(Weighting::Uniform).unwrap();
        let seen = taken(chain, 2500).iter().map(Partition::to_string).counts();
        assert!(seen.len() == 5 && seen.values().all(|times| (350..650).contains(times)), "{seen:?}");
    }
}

#[test]
fn a_long_strip_has_its_long_borders() {
    let chain = Search::new(&ones(2, 200), 2).chain(Weighting::Uniform).unwrap();
    let mean = mean_border(&taken(chain, 2000));
    assert!((97.0..105.0).contains(&mean), "{mean}");
}

#[test]
fn large_groups_with_exact_sums_have_the_borders_of_the_sampler() {
    let values = Grid::from_fn(5, 8, |cell| Some(((cell.row + 1) * (cell.col + 2) % 4) as u32)).unwrap();
    let search = Search::new(&values, 2);
    let expected = mean_border(&search.sampler().unwrap().take(2000).collect_vec());
    let mean = mean_border(&taken(search.memory_limit(NO_TABLES).chain(Weighting::Uniform).unwrap(), 2000));
    assert!((mean - expected).abs() < 0.8, "{mean} {expected}");
}

#[test]
fn a_stuck_chain_says_so_and_what_to_loosen() {
    // The only partitions are all rows and all columns, and no cluster has that many cells.
    let square = ones(9, 9);
    let rows = (0..9).map(|row| (0..9).map(|col| (row, col)).collect_vec());
    let columns = (0..9).map(|col| (0..9).map(|row| (row, col)).collect_vec());
    let search = Search::new(&square, 9).choose_from(rows.chain(columns));
    assert_eq!(taken(search.chain(Weighting::Uniform).unwrap(), 30).iter().unique().count(), 2);

    let found = search.find().unwrap().into_partition().unwrap();
    let other = search.iter().unwrap().map(Result::unwrap).find(|other| *other != found).unwrap();
    let mut chain = search.start_from(&other).memory_limit(NO_TABLES).chain(Weighting::Uniform).unwrap();
    assert!(chain.next().unwrap().is_ok());
    let error = chain.next().unwrap().unwrap_err();
    assert!(matches!(error, Error::Stopped { why: Stop::Stuck, .. }) && chain.next().is_none());
    assert!(error.to_string().contains("stuck") && error.to_string().contains("your own rules"), "{error}");
}

#[test]
fn an_edge_of_weight_0_joins_no_group() {
    let ring = |weights: [u32; 4]| {
        let edges = (0..4).map(|node| (node, (node + 1) % 4, weights[node]));
        Search::on_graph(&Graph::from_weighted_edges([1; 4], edges).unwrap(), 2)
    };
    for weights in [[0, 1, 1, 1], [1, 0, 1, 1]] {
        let chain = ring(weights).chain(Weighting::WeightedTrees).unwrap();
        assert!(chain.take(20).all(|item| item.unwrap().border_cost() == 1));
    }
    assert!(ring([0, 0, 1, 1]).chain(Weighting::WeightedTrees).unwrap().next().is_none());
}

#[test]
fn the_heaviest_edges_trap_no_walk() {
    let search = Search::new(&ones(12, 12), 2)
        .sizes(Balance::equal().within(12))
        .sums(Balance::any())
        .border_costs(
            |one, other| if one.col / 2 == other.col / 2 && one.row == other.row { u32::MAX } else { 1 },
        )
        .work_limit(300_000_000);
    let items = taken(search.chain(Weighting::WeightedTrees).unwrap(), 30);
    assert!(items[10..].iter().all(|item| item.border_cost() < 100) && items.iter().unique().count() > 10);
}

#[test]
fn large_groups_move_and_stay_valid() {
    let search = ruled(&ones(20, 20), 4, "equal", "any")
        .pin((0, 0), 2)
        .together([(9, 9), (9, 10)])
        .apart([(0, 19), (19, 0)]);
    for weighting in WEIGHTINGS {
        let items = taken(search.chain(weighting).unwrap(), 40);
        assert!(items.iter().all(|item| search.verify(item).is_ok()) && items.iter().unique().count() > 30);
    }
}

#[test]
fn the_work_on_a_long_map_follows_its_size() {
    for (rows, cols) in [(1, 20_000), (2, 10_000)] {
        let search = ruled(&ones(rows, cols), 2, "equal+-100", "any").work_limit(500_000_000);
        assert!(taken(search.chain(Weighting::SpanningTrees).unwrap(), 5).iter().unique().count() > 2);
    }
}

#[test]
fn shortening_leaves_the_chain_some_of_a_limit() {
    let search = ruled(&ones(7, 9), 5, "equal~", "any").compact(true).work_limit(2_000_000);
    assert!(search.chain(Weighting::Uniform).unwrap().next().unwrap().is_ok());
}

#[test]
fn it_begins_at_the_start_and_follows_the_seed() {
    let start: Partition = "1b 1b 1b 1b / 1a 1a 1a 1a / 1c 1c 1c 1c".parse().unwrap();
    let search = Search::new(start.grid(), 3).start_from(&start);
    let items = |seed| taken(search.clone().seed(seed).chain(Weighting::SpanningTrees).unwrap(), 20);
    assert!(items(1)[0].has_same_groups(&start) && items(1) == items(1) && items(1) != items(2));
}

#[test]
fn a_limit_or_a_cancel_is_one_error_and_then_the_end() {
    let cancel = |work| if work < 3_000_000 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) };
    for (weighting, memory) in WEIGHTINGS.into_iter().cartesian_product([PLENTY, NO_TABLES]) {
        let search = Search::new(&ones(4, 4), 2).memory_limit(memory);
        let limited = search.clone().work_limit(3_000_000);
        let cancelled = search.on_progress(move |progress| cancel(progress.work()));
        for (search, why) in [(limited, Stop::WorkLimit), (cancelled, Stop::Cancelled)] {
            let mut items = search.chain(weighting).unwrap().collect_vec();
            assert_eq!(items.pop(), Some(Err(why.into())));
            assert!(items.len() > 10 && items.iter().all(Result::is_ok));
        }
    }
}

#[test]
fn passing_over_items_hides_no_stop() {
    let chain = Search::new(&ones(4, 4), 2).work_limit(1_000_000).chain(Weighting::Uniform).unwrap();
    let stop = Error::from(Stop::WorkLimit);
    assert_eq!(chain.clone().take(100_000).last(), Some(Err(stop.clone())));
    assert_eq!(chain.clone().nth(7), chain.clone().take(8).last());
    assert_eq!(chain.clone().nth(100_000), Some(Err(stop.clone())));
    assert_eq!(chain.clone().skip(100_000).take(5).collect::<Result<Vec<_>, _>>(), Err(stop.clone()));
    assert_eq!(chain.step_by(100_000).last(), Some(Err(stop)));
}
