//! Markov chains, against exact distributions.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow;

use equipart::partition::Stop;
use equipart::{Grid, Partition, Search, Weighting};
use itertools::Itertools;

use crate::common::generate::{graph_case, groups_of, mixed_case, own_rule_case, side_rule_case, world_case};
use crate::common::oracle::{Case, Rule, Tiling};
use crate::common::{graph_search_of, ones, ruled, search_of};

type Labels = Vec<Option<usize>>;

const WEIGHTINGS: [Weighting; 2] = [Weighting::SpanningTrees, Weighting::Uniform];

/// Kirchhoff's determinant.
fn spanning_trees(case: &Case, group: &[usize]) -> f64 {
    let degree = |cell| group.iter().filter(|&&other| case.are_neighbours(cell, other)).count() as f64;
    let entry = |one, other| {
        if one == other { degree(one) } else { -f64::from(u8::from(case.are_neighbours(one, other))) }
    };
    let mut rows = group[1..]
        .iter()
        .map(|&one| group[1..].iter().map(|&other| entry(one, other)).collect_vec())
        .collect_vec();
    for [pivot, row] in (0..rows.len()).array_combinations() {
        let factor = rows[row][pivot] / rows[pivot][pivot];
        rows[row] = rows[row].iter().zip(&rows[pivot]).map(|(own, above)| own - factor * above).collect();
    }
    (0..rows.len()).map(|pivot| rows[pivot][pivot]).product()
}

/// The partitions that redrawing two groups at a time leads to.
fn reachable(case: &Case, all: &BTreeSet<Labels>, first: &Labels) -> Vec<Labels> {
    let groups = |labels: &Labels| {
        let class = |group| (0..group).find(|&other| case.are_interchangeable(other, group)).unwrap_or(group);
        groups_of(labels, case.k).into_iter().zip((0..).map(class)).collect::<BTreeSet<_>>()
    };
    let is_step = |one: &Labels, other: &Labels| {
        let old = groups(one);
        let new = groups(other);
        let changed = old.difference(&new).map(|group| &group.0).collect_vec();
        matches!(changed[..], [a, b] if a.iter().cartesian_product(b).any(|(&a, &b)| case.are_neighbours(a, b)))
    };
    let mut reached = vec![first.clone()];
    let mut next = 0;
    while let Some(here) = reached.get(next).cloned() {
        reached.extend(
            all.iter()
                .filter(|there| !reached.contains(there) && is_step(&here, there))
                .cloned()
                .collect_vec(),
        );
        next += 1;
    }
    reached
}

fn items(case: &Case, weighting: Weighting, count: usize) -> Vec<Labels> {
    if case.tiling == Tiling::Graph {
        graph_search_of(case)
            .chain(weighting)
            .unwrap()
            .take(count)
            .map(|item| item.node_labels().map(Some).collect())
            .collect()
    } else {
        search_of(case).chain(weighting).unwrap().take(count).map(|item| item.labels().collect()).collect()
    }
}

/// The total variation distance from the exact distribution. An invalid item fails the test.
fn distance(case: &Case, weighting: Weighting, count: usize) -> f64 {
    let all = case.partitions();
    let items = items(case, weighting, count);
    let weight = |labels: &Labels| match weighting {
        Weighting::Uniform => 1.0,
        _ => groups_of(labels, case.k).iter().map(|group| spanning_trees(case, group)).product(),
    };
    let weights: BTreeMap<Labels, f64> = reachable(case, &all, &items[0])
        .into_iter()
        .map(|labels| (labels.clone(), weight(&labels)))
        .collect();
    let seen = items.iter().counts();
    let total = weights.values().sum::<f64>();
    assert!(all.contains(&items[0]) && seen.keys().all(|&labels| weights.contains_key(labels)), "{case:?}");
    let share = |labels| seen.get(labels).map_or(0.0, |&times| times as f64 / count as f64);
    weights.iter().map(|(labels, weight)| (share(labels) - weight / total).abs()).sum::<f64>() / 2.0
}

#[test]
fn both_weightings_are_exact_with_pins_layers_and_shares() {
    let digits = [3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8].map(Some).to_vec();
    let free = Case { sizes: Rule::Any, sums: Rule::Any, ..Case::plain(3, 4, digits, 3) };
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
        let distance = distance(case, weighting, 40_000);
        assert!(distance < 0.035, "{distance} for {weighting:?}: {case:?}");
    }
}

#[test]
fn every_rule_holds_and_the_distribution_is_near() {
    let makers = [mixed_case, world_case, side_rule_case, own_rule_case, graph_case];
    let mut tried = 0;
    for (case, weighting) in (0..300).map(|seed| makers[seed % 5](seed as u64)).cartesian_product(WEIGHTINGS)
    {
        match case.partitions().len() {
            0 => assert!(items(&case, weighting, 1).is_empty()),
            1..=12 => {
                let distance = distance(&case, weighting, 1500);
                assert!(distance < 0.12, "{distance} for {weighting:?}: {case:?}");
                tried += 1;
            }
            _ => {}
        }
    }
    assert!(tried > 100, "{tried}");
}

#[test]
fn large_groups_move_and_stay_valid() {
    let search = ruled(&ones(20, 20), 4, "equal", "any")
        .pin((0, 0), 2)
        .together([(9, 9), (9, 10)])
        .apart([(0, 19), (19, 0)]);
    for weighting in WEIGHTINGS {
        let items = search.chain(weighting).unwrap().take(40).collect_vec();
        assert!(items.iter().all(|item| search.verify(item).is_ok()) && items.iter().unique().count() > 30);
    }
}

#[test]
fn a_long_corridor_is_slow_but_moves() {
    let chain = ruled(&ones(1, 6000), 2, "any", "any").chain(Weighting::SpanningTrees).unwrap();
    assert_eq!(chain.take(3).unique().count(), 3);
}

#[test]
fn shortening_leaves_the_chain_some_of_a_limit() {
    let search = ruled(&ones(7, 9), 5, "equal~", "any").compact(true).work_limit(2_000_000);
    assert!(search.chain(Weighting::Uniform).unwrap().next().is_some());
}

#[test]
fn it_begins_at_the_start_and_follows_the_seed() {
    let start: Partition = "1b 1b 1b 1b / 1a 1a 1a 1a / 1c 1c 1c 1c".parse().unwrap();
    let search = Search::new(start.grid(), 3).start_from(&start);
    let items =
        |seed| search.clone().seed(seed).chain(Weighting::SpanningTrees).unwrap().take(20).collect_vec();
    assert!(items(1)[0].has_same_groups(&start) && items(1) == items(1) && items(1) != items(2));
}

#[test]
fn a_limit_or_a_cancel_ends_it_and_says_so() {
    // Only the two rows have equal sums, so nearly every proposal gives up.
    let powers =
        Grid::from_fn(2, 24, |cell| Some(3_u32.pow(cell.col as u32 % 19) + cell.col as u32 * 1000)).unwrap();
    let start = Partition::from_labels(&powers, powers.cells().map(|cell| Some(cell.row))).unwrap();
    for weighting in WEIGHTINGS {
        let mut chain =
            Search::new(&powers, 2).start_from(&start).work_limit(30_000_000).chain(weighting).unwrap();
        assert!(
            chain.by_ref().count() > 10 && chain.stop() == Some(Stop::WorkLimit) && chain.next().is_none()
        );

        let cancel =
            |work| if work < 10_000_000 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) };
        let mut chain = Search::new(&ones(6, 6), 4)
            .on_progress(move |progress| cancel(progress.work()))
            .chain(weighting)
            .unwrap();
        assert!(chain.by_ref().count() > 10 && chain.stop() == Some(Stop::Cancelled));
    }
}
