//! The main property tests: every operation agrees with a naive oracle, on small grids and graphs under random rules.
//!
//! The strategies generate the rows, values, holes, edges, rules and pins themselves, so a failure shrinks to a small
//! case that can be read. The oracle, in `common/oracle.rs`, tries every subset of the cells and shares no code with
//! the crate. Every run has the same cases. For more of them, or others:
//!
//! ```sh
//! PROPTEST_CASES=20000 PROPTEST_RNG_SEED=2 cargo test --test properties
//! ```

mod common;

use std::collections::BTreeSet;
use std::env;
use std::ops::ControlFlow;

use common::oracle::{Case, Rule, Tiling};
use common::{graph_of, graph_search_of, grid_of, search_of};
use equipart::partition::Map;
use equipart::{Graph, Grid, Objective, Partition, Search};
use itertools::Itertools;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::strategy::ValueTree;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use proptest::{bool, option};

/// The group of each place in reading order, with `None` at a hole.
type Labels = Vec<Option<usize>>;

/// The most groups under loose rules. More would give the oracle millions of partitions.
const MAX_GROUPS: usize = 4;

/// Mostly small values, so that equal sums are common, and now and then the largest.
fn value() -> impl Strategy<Value = u32> {
    prop_oneof![30 => 0..=2_u32, 8 => 0..=9_u32, 1 => u32::MAX - 1..=u32::MAX]
}

/// A grid of up to four columns, in one group. Shrinking drops rows and columns, and lowers values.
fn grid(most_rows: usize) -> impl Strategy<Value = Case> {
    let cell = prop_oneof![9 => value().prop_map(Some), 1 => Just(None)];
    (vec(vec(cell, 4), 1..=most_rows), select(&[1, 2, 3, 3, 4, 4, 4]))
        .prop_map(|(rows, cols)| {
            let values = rows.iter().flat_map(|row| &row[..cols]).copied().collect();
            Case::plain(rows.len(), cols, values, 1)
        })
        .prop_filter("every cell is a hole", |case| !cells(case).is_empty())
}

/// A graph of up to nine nodes, in one group, with weights from 0 to 3. Shrinking drops nodes and edges.
fn graph() -> impl Strategy<Value = Case> {
    (vec(value(), 2..=9), vec((any::<[Index; 2]>(), 0..=3_u32), 0..=28)).prop_map(|(values, edges)| {
        let nodes = values.len();
        let mut case = Case::plain(1, nodes, values.into_iter().map(Some).collect(), 1);
        case.tiling = Tiling::Graph;
        case.costs = vec![vec![1; nodes]; nodes];
        for (ends, weight) in edges {
            let [one, other] = ends.map(|end| end.index(nodes));
            if one != other && !case.are_neighbours(one, other) {
                case.links.push((one, other));
                case.costs[one][other] = weight;
                case.costs[other][one] = weight;
            }
        }
        case
    })
}

/// Equal sizes and equal sums. The number of groups divides the cells and the total, so that arithmetic alone seldom
/// shows that there is no partition.
fn plain_question() -> impl Strategy<Value = Case> {
    (grid(4), any::<Index>()).prop_map(|(mut case, choice)| {
        let cells = cells(&case);
        let divisors = (2..cells.len()).filter(|&k| cells.len().is_multiple_of(k)).collect_vec();
        case.k = if divisors.is_empty() { cells.len() } else { *choice.get(&divisors) };
        let missing = total(&case).next_multiple_of(case.k as u64) - total(&case);
        for &cell in &cells[..missing as usize] {
            case.values[cell] = case.values[cell].map(|value| value.saturating_add(1));
        }
        case
    })
}

/// A rule whose amounts are distances from an even share, until [`fitted`] knows the map.
fn rule() -> impl Strategy<Value = Rule> {
    prop_oneof![
        6 => Just(Rule::Any),
        1 => Just(Rule::Equal),
        2 => Just(Rule::Rounded),
        3 => (0..=4_u64).prop_map(Rule::Within),
        2 => (0..=3_u64, 0..=3_u64).prop_map(|(below, above)| Rule::Between(below, above)),
        2 => vec(1..=3_u64, MAX_GROUPS).prop_map(Rule::Shares),
        2 => (vec(0..=1_u64, MAX_GROUPS), 0..=2_u64).prop_map(|(above, slack)| Rule::Each(above, slack)),
    ]
}

/// The rule for `k` groups that share `total`.
fn fitted(rule: Rule, k: usize, total: u64) -> Rule {
    let share = total / k as u64;
    match rule {
        Rule::Between(below, above) => Rule::Between(share.saturating_sub(below), share + above),
        Rule::Shares(shares) => Rule::Shares(shares[..k].to_vec()),
        Rule::Each(above, slack) => Rule::Each(above[..k].iter().map(|above| share + above).collect(), slack),
        other => other,
    }
}

prop_compose! {
    /// Any mix of rules on a grid or a graph.
    fn ruled_question()(
        map in prop_oneof![2 => grid(3), 1 => graph()],
        k in select(&[1, 2, 2, 2, 2, 2, 3, 3, 3, MAX_GROUPS]),
        diagonal in bool::weighted(0.2),
        sizes in rule(),
        sums in rule(),
        pins in prop_oneof![Just(Vec::new()), vec(any::<[Index; 2]>(), 0..=3)],
        together in option::weighted(0.15, any::<[Index; 2]>()),
        apart in option::weighted(0.15, any::<[Index; 2]>()),
        layer in option::weighted(0.15, (vec(0..=2_u32, 12), rule())),
    ) -> Case {
        let cells = cells(&map);
        let pins = pins.iter().map(|[cell, group]| (*cell.get(&cells), group.index(k)));
        let set = |places: &[Index; 2]| places.iter().map(|place| *place.get(&cells)).unique().collect();
        let layers = layer.into_iter().map(|(values, rule)| {
            let total = cells.iter().map(|&cell| u64::from(values[cell])).sum();
            (values[..map.values.len()].to_vec(), fitted(rule, k, total))
        });
        Case {
            k,
            diagonal: diagonal && map.tiling != Tiling::Graph && k < MAX_GROUPS,
            sizes: fitted(sizes, k, cells.len() as u64),
            sums: fitted(sums, k, total(&map)),
            pins: pins.unique_by(|&(cell, _)| cell).collect(),
            together: together.iter().map(set).collect(),
            apart: apart.iter().map(set).collect(),
            layers: layers.collect(),
            ..map.clone()
        }
    }
}

fn question() -> impl Strategy<Value = Case> {
    prop_oneof![1 => plain_question(), 3 => ruled_question()]
}

/// Options that may change which engine answers, but never what is true.
#[derive(Debug, Clone, Copy)]
struct Settings {
    seed: u64,
    memory: usize,
    compact: bool,
}

fn settings() -> impl Strategy<Value = Settings> {
    (any::<u64>(), select(&[1 << 30, 4096, 0]), bool::weighted(0.05))
        .prop_map(|(seed, memory, compact)| Settings { seed, memory, compact })
}

fn cells(case: &Case) -> Vec<usize> {
    case.values.iter().positions(Option::is_some).collect()
}

fn total(case: &Case) -> u64 {
    case.values.iter().flatten().copied().map(u64::from).sum()
}

/// Carries cases and labels between the oracle and one kind of map.
trait Tested: Map {
    fn search(case: &Case) -> Search<Self>;
    fn labels(partition: &Partition<Self>) -> Labels;
    /// `None` if the labels skip a group's number.
    fn partition(case: &Case, labels: &Labels) -> Option<Partition<Self>>;
}

impl Tested for Grid {
    fn search(case: &Case) -> Search<Self> {
        search_of(case)
    }

    fn labels(partition: &Partition<Self>) -> Labels {
        partition.labels().collect()
    }

    fn partition(case: &Case, labels: &Labels) -> Option<Partition<Self>> {
        Partition::from_labels(&grid_of(case), labels.iter().copied()).ok()
    }
}

impl Tested for Graph {
    fn search(case: &Case) -> Search<Self> {
        graph_search_of(case)
    }

    fn labels(partition: &Partition<Self>) -> Labels {
        (0..partition.graph().node_count()).map(|node| partition.group_of(node)).collect()
    }

    fn partition(case: &Case, labels: &Labels) -> Option<Partition<Self>> {
        Partition::from_node_labels(&graph_of(case), labels.iter().flatten()).ok()
    }
}

/// Calls a generic check for the case's kind of map.
macro_rules! on_its_map {
    ($check:ident($case:expr $(, $argument:expr)*)) => {
        match $case.tiling {
            Tiling::Graph => $check::<Graph>(&$case $(, $argument)*)?,
            _ => $check::<Grid>(&$case $(, $argument)*)?,
        }
    };
}

fn check_find<M: Tested>(case: &Case, settings: Settings) -> Result<(), TestCaseError> {
    let expected = case.partitions();
    let search = M::search(case).seed(settings.seed).memory_limit(settings.memory).compact(settings.compact);
    match search.find()?.into_partition() {
        Some(found) => prop_assert!(expected.contains(&M::labels(&found)), "found {:?}", M::labels(&found)),
        None => prop_assert!(expected.is_empty(), "missed {:?}", expected.first()),
    }
    Ok(())
}

fn check_listing<M: Tested>(case: &Case, settings: Settings) -> Result<(), TestCaseError> {
    let expected = case.partitions().into_iter().collect_vec();
    let search = M::search(case).seed(settings.seed).memory_limit(settings.memory);
    let listed: Vec<Partition<M>> = search.iter()?.try_collect()?;
    prop_assert_eq!(&listed.iter().map(M::labels).sorted().collect_vec(), &expected);

    let mut visited = Vec::new();
    search.for_each(|partition| {
        visited.push(M::labels(partition));
        ControlFlow::Continue(())
    })?;
    visited.sort_unstable();
    prop_assert_eq!(visited, expected);
    Ok(())
}

fn check_count<M: Tested>(case: &Case, seed: u64) -> Result<(), TestCaseError> {
    let expected = case.partitions();
    let search = M::search(case).seed(seed);
    prop_assert_eq!(search.count()?, expected.len() as u64);
    let drawn: BTreeSet<Labels> = search.sampler()?.take(5).map(|drawn| M::labels(&drawn)).collect();
    prop_assert_eq!(drawn.is_empty(), expected.is_empty());
    prop_assert!(drawn.is_subset(&expected), "drew {:?}", drawn);
    Ok(())
}

/// `minimize` must return one of `allowed`, with the least `value` of them all, and know that it is the least.
fn check_minimum<M: Tested>(
    case: &Case,
    objective: Objective,
    allowed: &BTreeSet<Labels>,
    value: impl Fn(&Labels) -> u64,
) -> Result<(), TestCaseError> {
    let best = M::search(case).minimize(objective)?;
    let least = allowed.iter().map(&value).min();
    prop_assert_eq!(best.value(), least);
    prop_assert!(best.is_optimal() || least.is_none());
    if let Some(found) = best.into_partition() {
        let labels = M::labels(&found);
        prop_assert!(allowed.contains(&labels), "found {:?}", labels);
        prop_assert_eq!(Some(value(&labels)), least);
    }
    Ok(())
}

/// How far the worst group's sum lies outside the two whole numbers round an even share.
fn sum_deviation(case: &Case, labels: &Labels) -> u64 {
    let mut sums = vec![0; case.k];
    for (group, value) in labels.iter().flatten().zip(case.values.iter().flatten()) {
        sums[*group] += u64::from(*value);
    }
    let floor = total(case) / case.k as u64;
    let ceiling = total(case).div_ceil(case.k as u64);
    sums.iter().map(|&sum| sum.abs_diff(sum.clamp(floor, ceiling))).max().unwrap_or(0)
}

/// The labels as the oracle would give them: interchangeable groups are numbered in the order of their first cells.
fn renumbered(case: &Case, labels: &Labels) -> Labels {
    let mut unused = (0..case.k).collect_vec();
    let mut numbers = vec![0; case.k];
    for &group in labels.iter().flatten().unique() {
        let is_alike = |&other: &usize| other == group || case.are_interchangeable(group, other);
        numbers[group] = unused.remove(unused.iter().position(is_alike).unwrap());
    }
    labels.iter().map(|label| label.map(|group| numbers[group])).collect()
}

/// Tries `verify` on valid partitions, on each of them with one cell moved, and on partitions under fewer rules.
fn check_verify<M: Tested>(case: &Case, cell: Index, group: Index) -> Result<(), TestCaseError> {
    let some_of = |all: &BTreeSet<Labels>| all.iter().step_by(all.len() / 30 + 1).cloned().collect_vec();
    let valid = case.partitions();
    let mut tried = some_of(&valid);
    for mut labels in some_of(&valid) {
        labels[*cell.get(&cells(case))] = Some(group.index(case.k));
        tried.push(labels);
    }
    tried.extend(some_of(&Case { sums: Rule::Any, ..case.loosened() }.partitions()));
    tried.extend(some_of(&Case { sizes: Rule::Rounded, pins: Vec::new(), ..case.clone() }.partitions()));

    let search = M::search(case);
    for labels in tried {
        if let Some(partition) = M::partition(case, &labels) {
            let is_valid = valid.contains(&renumbered(case, &labels));
            prop_assert_eq!(search.verify(&partition).is_ok(), is_valid, "{:?}", labels);
        }
    }
    Ok(())
}

/// The same cases on every run, unless the environment asks for others, and no files left behind.
fn config() -> Config {
    let mut config = Config { failure_persistence: None, ..Config::default() };
    if env::var_os("PROPTEST_CASES").is_none() {
        config.cases = 600;
    }
    if env::var_os("PROPTEST_RNG_SEED").is_none() {
        config.rng_seed = RngSeed::Fixed(1);
    }
    config
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn find_gives_a_partition_whenever_there_is_one(case in question(), settings in settings()) {
        on_its_map!(check_find(case, settings));
    }

    #[test]
    fn iter_and_for_each_list_every_partition_once(case in question(), settings in settings()) {
        on_its_map!(check_listing(case, settings));
    }

    #[test]
    fn count_is_exact_and_samples_are_valid(case in question(), seed: u64) {
        on_its_map!(check_count(case, seed));
    }

    #[test]
    fn minimize_finds_the_cheapest_border(case in question()) {
        on_its_map!(check_minimum(case, Objective::Border, &case.partitions(), |labels| case.border_cost(labels)));
    }

    #[test]
    fn minimize_finds_the_most_even_sums(case in question().prop_map(|case| Case { sums: Rule::Equal, ..case })) {
        // The rule for sums only gives the target, so any sums are allowed.
        let allowed = Case { sums: Rule::Any, ..case.clone() }.partitions();
        on_its_map!(check_minimum(case, Objective::SumDeviation, &allowed, |labels| sum_deviation(&case, labels)));
    }

    #[test]
    fn verify_accepts_exactly_the_valid_partitions(case in question(), cell: Index, group: Index) {
        on_its_map!(check_verify(case, cell, group));
    }
}

/// The properties would prove little if nearly every case had a partition, or nearly none had.
#[test]
fn the_cases_are_a_real_mix_of_found_and_none() {
    let runner = &mut TestRunner::deterministic();
    let strategy = question();
    let cases = (0..1000).map(|_| strategy.new_tree(runner).unwrap().current());
    let (found, none): (Vec<Case>, Vec<Case>) =
        cases.filter(|case| case.k > 1).partition(|case| !case.partitions().is_empty());
    for (answer, cases) in [("found", found), ("none", none)] {
        assert!(cases.len() >= 250, "{answer}: only {} of 1000", cases.len());
        let expect = |feature: &str, has: fn(&Case) -> bool| {
            let count = cases.iter().filter(|case| has(case)).count();
            assert!(count >= 15, "{answer}: only {count} with {feature}");
        };
        expect("nine cells or more", |case| cells(case).len() >= 9);
        expect("the default rules", |case| matches!((&case.sizes, &case.sums), (Rule::Equal, Rule::Equal)));
        expect("unequal targets", |case| matches!(case.sums, Rule::Shares(_) | Rule::Each(..)));
        expect("holes", |case| case.values.contains(&None));
        expect("pins", |case| !case.pins.is_empty());
        expect("diagonals", |case| case.diagonal);
        expect("a graph", |case| case.tiling == Tiling::Graph);
        expect("a layer", |case| !case.layers.is_empty());
        expect("cells together or apart", |case| case.together.len() + case.apart.len() > 0);
    }
}
