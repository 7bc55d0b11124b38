//! `minimize` and `start_from`, against the oracle on tiny grids and by what must hold on larger ones.

use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};

use equipart::Objective::{Border, Cost, Imbalance, Moves, MovesAndBorder, SizeDeviation, SumDeviation};
use equipart::partition::{Map, Stop};
use equipart::{Balance, Best, Error, Graph, Grid, Objective, Partition, Search};
use itertools::Itertools;

use crate::common::generate::{
    Random, cells_of, fill, graph_case, groups_of, grow, island_case, mixed_case, one_size_case,
    own_rule_case, side_rule_case, sum_of, world_case,
};
use crate::common::oracle::{Case, Rule, Tiling};
use crate::common::{graph_of, graph_search_of, grid, listed, ones, ruled, search_of};

type Labels = Vec<Option<usize>>;

const OBJECTIVES: [Objective; 7] =
    [SizeDeviation, SumDeviation, Border, Moves, Imbalance, Cost, MovesAndBorder];
const SEEDS: u64 = 200;

/// Enough to prove any tiny case.
const AMPLE_WORK: u64 = 500_000_000;

fn plan(cols: usize, labels: &[Option<usize>]) -> Partition {
    let grid =
        Grid::from_fn(labels.len() / cols, cols, |cell| labels[cell.row * cols + cell.col].and(Some(1)));
    Partition::from_labels(&grid.unwrap(), labels.iter().copied()).unwrap()
}

fn labels_of(best: &Best) -> Option<Labels> {
    Some(best.clone().into_outcome().into_partition()?.labels().collect())
}

fn moves(start: &[Option<usize>], labels: &[Option<usize>]) -> u64 {
    start.iter().zip(labels).filter(|(old, new)| old.is_some() && new.is_some() && old != new).count() as u64
}

fn deviation(rule: &Rule, amounts: &[u64]) -> u64 {
    deviations(rule, amounts).into_iter().map(|pair| pair.0).max().unwrap()
}

fn is_exact(rule: &Rule) -> bool {
    matches!(rule, Rule::Equal | Rule::Rounded | Rule::Shares(_) | Rule::Each(_, 0))
}

fn imbalance(case: &Case, groups: &[Vec<usize>]) -> u64 {
    let sizes = vec![1; case.values.len()];
    let sums = case.values.iter().map(|value| value.unwrap_or(0)).collect();
    let quantities =
        [(sizes, case.sizes.clone()), (sums, case.sums.clone())].into_iter().chain(case.layers.clone());
    let all = quantities.filter(|quantity| is_exact(&quantity.1)).flat_map(|(values, rule)| {
        let amounts = groups.iter().map(|cells| cells.iter().map(|&cell| u64::from(values[cell])).sum());
        deviations(&rule, &amounts.collect_vec())
    });
    all.map(|(deviation, target)| (1_000_000 * deviation).div_ceil(target.max(1))).max().unwrap_or(0)
}

/// Small costs with many ties, or the largest there are.
fn cost(seed: u64, cell: usize, group: usize) -> u32 {
    let drawn =
        Random::new(seed << 16 | (cell << 8 | group) as u64).up_to([2, 9, 1000, 1][seed as usize % 4]) as u32;
    if seed % 4 == 3 { drawn * u32::MAX } else { drawn }
}

/// Each with the ceiling of its target.
fn deviations(rule: &Rule, amounts: &[u64]) -> Vec<(u64, u64)> {
    let total: u128 = amounts.iter().copied().map(u128::from).sum();
    let of_group = |(group, &amount): (usize, &u64)| {
        let (part, whole) = match rule {
            Rule::Shares(shares) => (total * u128::from(shares[group]), shares.iter().sum::<u64>().into()),
            Rule::Each(targets, _) => (targets[group].into(), 1),
            _ => (total, amounts.len() as u128),
        };
        let floor = (part / whole) as u64;
        let ceiling = part.div_ceil(whole) as u64;
        (amount.abs_diff(amount.clamp(floor, ceiling)), ceiling)
    };
    amounts.iter().enumerate().map(of_group).collect()
}

/// What is left of a rule while its deviation is minimized. A list stays, since it tells groups apart.
fn hard_part(rule: &Rule) -> Rule {
    match rule {
        Rule::Equal | Rule::Rounded => Rule::Any,
        Rule::Shares(list) | Rule::Each(list, 0) => Rule::Each(list.clone(), u64::MAX),
        _ => rule.clone(),
    }
}

/// Every numbering of the groups that swaps only interchangeable ones.
fn numberings(case: &Case) -> Vec<Vec<usize>> {
    let keeps_kinds = |numbers: &Vec<usize>| {
        (0..case.k).all(|group| group == numbers[group] || case.are_interchangeable(group, numbers[group]))
    };
    (0..case.k).permutations(case.k).filter(keeps_kinds).collect()
}

fn renumbered(labels: &[Option<usize>], numbers: &[usize]) -> Labels {
    labels.iter().map(|label| label.map(|group| numbers[group])).collect()
}

/// Grown or scattered groups, perhaps more or fewer than k, and perhaps on other cells.
fn random_start(random: &mut Random, case: &Case) -> Labels {
    let mut old = case.clone();
    if random.one_in(3) && case.tiling != Tiling::Graph {
        let kept = random.pick(&cells_of(case));
        for (cell, value) in old.values.iter_mut().enumerate() {
            if random.one_in(4) && cell != kept {
                *value = value.xor(Some(1));
            }
        }
    }
    old.k = (case.k + random.pick(&[0, 1, 1, 1, 2]) - 1).clamp(1, cells_of(&old).len());
    let mut labels: Labels = old.values.iter().map(|value| value.map(|_| random.below(old.k))).collect();
    let grown = if random.one_in(3) { 1 } else { usize::MAX };
    for (group, cells) in grow(random, &old).iter().enumerate() {
        for &cell in cells.iter().take(grown) {
            labels[cell] = Some(group);
        }
    }
    labels
}

/// A tiny case and an objective, with the oracle's answer.
struct Trial {
    seed: u64,
    case: Case,
    objective: Objective,
    start: Option<Labels>,
    numberings: Vec<Vec<usize>>,
    /// The partitions that meet the hard rules, in one numbering each.
    valid: BTreeSet<Labels>,
    optimum: Option<u64>,
}

impl Trial {
    fn new(seed: u64, objective: Objective) -> Self {
        let random = &mut Random::new(seed ^ 0x5eed);
        let case = random.pick(&[
            mixed_case,
            own_rule_case,
            world_case,
            side_rule_case,
            one_size_case,
            island_case,
        ])(seed);
        Self::of(case, seed, objective, random)
    }

    fn on_graph(seed: u64, objective: Objective) -> Self {
        Self::of(graph_case(seed), seed, objective, &mut Random::new(seed))
    }

    fn of(case: Case, seed: u64, objective: Objective, random: &mut Random) -> Self {
        let start = (matches!(objective, Moves | MovesAndBorder) || random.one_in(2))
            .then(|| random_start(random, &case));
        let mut hard = case.clone();
        match objective {
            SizeDeviation => hard.sizes = hard_part(&case.sizes),
            SumDeviation => hard.sums = hard_part(&case.sums),
            Imbalance => {
                let rules = [&mut hard.sizes, &mut hard.sums]
                    .into_iter()
                    .chain(hard.layers.iter_mut().map(|layer| &mut layer.1));
                rules.for_each(|rule| *rule = hard_part(rule));
            }
            _ => {}
        }
        let numberings = numberings(&case);
        let valid = hard.partitions();
        let mut trial = Self { seed, case, objective, start, numberings, valid, optimum: None };
        let numberings = &trial.numberings
            [..if matches!(objective, Moves | Cost | MovesAndBorder) { trial.numberings.len() } else { 1 }];
        let all = trial.valid.iter().cartesian_product(numberings);
        trial.optimum = all.map(|(labels, numbers)| trial.value(&renumbered(labels, numbers))).min();
        trial
    }

    fn value(&self, labels: &[Option<usize>]) -> u64 {
        let case = &self.case;
        let groups = groups_of(labels, self.case.k).into_iter();
        match self.objective {
            SizeDeviation => deviation(&case.sizes, &groups.map(|cells| cells.len() as u64).collect_vec()),
            SumDeviation => deviation(&case.sums, &groups.map(|cells| sum_of(case, &cells)).collect_vec()),
            Border => case.border_cost(labels),
            Imbalance => imbalance(case, &groups.collect_vec()),
            Cost => (0..labels.len())
                .filter_map(|cell| Some(u64::from(cost(self.seed, cell, labels[cell]?))))
                .sum(),
            MovesAndBorder => moves(self.start.as_ref().unwrap(), labels) + case.border_cost(labels),
            _ => moves(self.start.as_ref().unwrap(), labels),
        }
    }

    fn is_valid(&self, labels: &[Option<usize>]) -> bool {
        self.numberings.iter().any(|numbers| self.valid.contains(&renumbered(labels, numbers)))
    }

    fn search(&self) -> Search {
        let seed = self.seed;
        let cols = self.case.cols;
        let search = search_of(&self.case)
            .seed(seed % 3)
            .costs(move |cell, group| cost(seed, cell.row * cols + cell.col, group));
        self.start.iter().fold(search, |search, start| search.start_from(&plan(self.case.cols, start)))
    }

    /// Minimizes, and checks all that must hold wherever it stops. Gives `None` after a stop without an answer.
    fn checked(&self, compact: bool, work: u64) -> Option<Best> {
        self.checked_on(&self.search().compact(compact), work, |found| found.labels().collect())
    }

    fn checked_on_graph(&self, compact: bool, work: u64) -> Option<Best<Graph>> {
        let plan = |start: &Labels| {
            Partition::from_node_labels(&graph_of(&self.case), start.iter().flatten()).unwrap()
        };
        let seed = self.seed;
        let search = graph_search_of(&self.case)
            .seed(seed % 3)
            .compact(compact)
            .costs(move |node, group| cost(seed, node, group));
        let search = self.start.iter().fold(search, |search, start| search.start_from(&plan(start)));
        self.checked_on(&search, work, |found| found.node_labels().map(Some).collect())
    }

    fn checked_on<M: Map>(
        &self,
        search: &Search<M>,
        work: u64,
        labels_of: fn(Partition<M>) -> Labels,
    ) -> Option<Best<M>> {
        let result = search.clone().work_limit(work).minimize(self.objective);
        let Self { seed, case, objective, start, optimum, .. } = self;
        let about = format!(
            "seed {seed}, {objective:?}, work {work}, optimum {optimum:?}\n\
             {case:?}\nstart {start:?}\n{result:?}"
        );
        let best = match result {
            Err(Error::Stopped { why: Stop::WorkLimit, .. }) if work < AMPLE_WORK => return None,
            result => result.expect(&about),
        };
        let labels = best.clone().into_partition().map(labels_of);
        assert_eq!(labels.is_some(), optimum.is_some(), "{about}");
        assert_eq!(best.value(), labels.as_ref().map(|labels| self.value(labels)), "{about}");
        assert!(labels.is_none_or(|labels| self.is_valid(&labels)), "{about}");
        assert!(best.bound() <= *optimum && *optimum <= best.value(), "{about}");
        assert_eq!(best.is_optimal(), optimum.is_some() && best.bound() == best.value(), "{about}");
        if work == AMPLE_WORK || best.stop().is_none() {
            assert_eq!((best.value(), best.bound(), best.stop()), (*optimum, *optimum, None), "{about}");
        }
        Some(best)
    }
}

#[test]
fn tiny_cases_end_with_the_optimum_proved() {
    for (seed, objective) in (0..SEEDS).cartesian_product(OBJECTIVES) {
        Trial::new(seed, objective).checked(seed % 3 == 1, AMPLE_WORK);
    }
}

#[test]
fn tiny_graphs_end_with_the_optimum_proved_and_are_honest_before() {
    for (seed, objective) in (0..SEEDS / 2).cartesian_product(OBJECTIVES) {
        let trial = Trial::on_graph(seed, objective);
        for work in [AMPLE_WORK, 20_000, 200_000] {
            trial.checked_on_graph(seed % 2 == 0, work);
        }
    }
}

#[test]
fn the_other_groups_are_evened_out_worst_first() {
    let mut tried = 0;
    for trial in
        (0..3 * SEEDS).map(|seed| Trial::new(seed, SumDeviation)).filter(|trial| trial.optimum.is_some())
    {
        // Among groups that differ, it need not find which one should be the worst.
        if (1..trial.case.k).all(|group| trial.case.are_interchangeable(0, group)) {
            let ranking = |labels: &Labels| {
                let sums = groups_of(labels, trial.case.k)
                    .iter()
                    .map(|cells| sum_of(&trial.case, cells))
                    .collect_vec();
                deviations(&trial.case.sums, &sums)
                    .into_iter()
                    .map(|pair| pair.0)
                    .sorted()
                    .rev()
                    .collect_vec()
            };
            let best = trial.checked(trial.seed % 2 == 0, AMPLE_WORK).unwrap();
            assert_eq!(
                labels_of(&best).as_ref().map(ranking),
                trial.valid.iter().map(ranking).min(),
                "seed {}",
                trial.seed
            );
            tried += 1;
        }
    }
    assert!(tried > 50, "{tried}");
}

#[test]
fn groups_of_two_cells_end_with_the_optimum_proved() {
    let search = ruled(&grid("0 3 1 / 2 1 2"), 3, "equal", "2:1:2").pin((0, 2), 1);
    let best = search.work_limit(AMPLE_WORK).minimize(SumDeviation).unwrap();
    assert_eq!((best.value(), best.bound()), (Some(1), Some(1)));
}

#[test]
fn value_and_bound_are_honest_at_any_stop() {
    for objective in OBJECTIVES {
        let mut unproved = 0;
        for seed in SEEDS..2 * SEEDS {
            let trial = Trial::new(seed, objective);
            for work in std::iter::successors(Some(1000), |work| Some(work * 5 / 4)).take(36) {
                match trial.checked(seed % 2 == 0, work) {
                    Some(best) if best.stop().is_none() => break,
                    Some(best) => unproved += usize::from(!best.is_optimal()),
                    None => {}
                }
            }
        }
        assert!(unproved >= 50, "only {unproved} stops before the proof of {objective:?}");
    }
}

#[test]
fn the_trials_are_a_real_mix() {
    for objective in OBJECTIVES {
        let trials = (0..SEEDS).map(|seed| Trial::new(seed, objective));
        let (found, none): (Vec<Trial>, Vec<Trial>) = trials.partition(|trial| trial.optimum.is_some());
        let having = |feature: fn(&Trial) -> bool| found.iter().filter(|trial| feature(trial)).count();
        let started = |feature: fn(&Trial, &Labels) -> bool| {
            found.iter().filter(|trial| trial.start.iter().any(|start| feature(trial, start))).count()
        };
        let counts = [
            none.len(),
            having(|trial| trial.optimum > Some(0)),
            having(|trial| !trial.valid.iter().map(|labels| trial.value(labels)).all_equal()),
            having(|trial| trial.case.diagonal),
            having(|trial| !trial.case.pins.is_empty()),
            having(|trial| trial.case.values.contains(&None)),
            having(|trial| trial.numberings.len() > 1),
            having(|trial| matches!(trial.case.sums, Rule::Within(_) | Rule::Between(..))),
            having(|trial| matches!(trial.case.sums, Rule::Shares(_))),
            having(|trial| matches!(trial.case.sums, Rule::Each(..))),
            started(|trial, start| start.iter().flatten().any(|&group| group >= trial.case.k)),
            started(|trial, start| !start.contains(&Some(trial.case.k - 1))),
            started(|trial, start| start.iter().positions(Option::is_some).ne(cells_of(&trial.case))),
        ];
        assert!(counts.iter().all(|&count| count >= 5), "{objective:?}: {counts:?}");
    }
}

#[test]
fn find_keeps_a_valid_start_and_repairs_any_other() {
    for seed in 0..SEEDS {
        let trial = Trial::new(seed, Moves);
        let random = &mut Random::new(seed);
        let find = |search: Search| -> Option<Labels> {
            Some(search.work_limit(AMPLE_WORK).find().unwrap().into_partition()?.labels().collect())
        };
        let found = find(trial.search().compact(seed % 2 == 0));
        assert_eq!(found.map(|labels| trial.is_valid(&labels)), trial.optimum.and(Some(true)), "seed {seed}");
        for labels in trial.valid.iter().step_by(trial.valid.len() / 3 + 1) {
            let start = renumbered(labels, &trial.numberings[random.below(trial.numberings.len())]);
            let search = search_of(&trial.case).start_from(&plan(trial.case.cols, &start));
            assert_eq!(find(search.compact(random.one_in(2))), Some(start), "seed {seed}");
        }
    }
}

#[test]
fn a_start_that_only_lacks_cells_takes_no_moves() {
    for seed in 0..4 * SEEDS {
        let mut trial = Trial::new(seed, Moves);
        let random = &mut Random::new(seed);
        let Some(labels) = trial.valid.last() else { continue };
        let mut start = vec![None; labels.len()];
        for cells in groups_of(labels, trial.case.k) {
            for cell in [random.pick(&cells), random.pick(&cells)] {
                start[cell] = labels[cell];
            }
        }
        trial.start = Some(start);
        trial.optimum = Some(0);
        trial.checked(false, AMPLE_WORK);
    }
}

#[test]
fn the_closest_balance_is_by_columns() {
    let search = ruled(&grid("8 1 7 / 2 9 1 / 6 3 8"), 3, "any", "equal");
    let best = search.minimize(SumDeviation).unwrap();
    assert_eq!((best.value(), best.is_optimal()), (Some(2), true));
    assert_eq!(best.into_outcome().into_partition(), "8a 1b 7c / 2a 9b 1c / 6a 3b 8c".parse().ok());
}

#[test]
fn new_cells_of_a_grown_map_are_no_moves() {
    let start = [Some(0), Some(0), Some(1), Some(1), None, None].repeat(2);
    let best = Search::new(&ones(2, 6), 2).start_from(&plan(6, &start)).minimize(Moves).unwrap();
    assert_eq!((best.value(), best.is_optimal()), (Some(2), true));
    assert_eq!(labels_of(&best), Some([0, 0, 0, 1, 1, 1].map(Some).repeat(2)));
}

#[test]
fn a_missing_or_misshapen_start_is_an_error() {
    // No partition has five groups, but the error comes first.
    for k in [2, 5] {
        let search = Search::new(&ones(2, 3), k);
        assert_eq!(search.minimize(Moves), Err(Error::NoStart));
        assert_eq!(search.minimize(MovesAndBorder), Err(Error::NoStart));
        assert_eq!(search.minimize(Cost), Err(Error::NoCosts));
        let search = search.start_from(&plan(2, &[Some(0); 6]));
        let errors = OBJECTIVES.map(|objective| search.minimize(objective).unwrap_err());
        for error in errors.into_iter().chain([search.find().unwrap_err()]) {
            assert!(matches!(error, Error::StartShape { expected: (2, 3), found: (3, 2), .. }), "{error}");
        }
    }
}

#[test]
fn a_stop_before_any_partition_is_an_error() {
    let result = Search::new(&ones(4, 4), 2).on_progress(|_| ControlFlow::Break(())).minimize(Border);
    assert!(matches!(result, Err(Error::Stopped { why: Stop::Cancelled, .. })));
}

#[test]
fn the_largest_amounts_do_not_overflow() {
    let heavy = Grid::filled(2, 3, u32::MAX).unwrap();
    let start = plan(3, &[0, 1, 1, 0, 0, 1].map(Some));
    for (amount, compact) in [1 << 40, 1 << 63, u64::MAX].into_iter().cartesian_product([false, true]) {
        let rule = Balance::each([amount, 1]);
        let any = Balance::any();
        let search = Search::new(&heavy, 2).start_from(&start).compact(compact).work_limit(AMPLE_WORK);
        let sizes = search.clone().sizes(rule.clone()).sums(any.clone()).minimize(SizeDeviation).unwrap();
        assert_eq!((sizes.value(), sizes.is_optimal()), (Some(amount - 5), true));
        let sums = search.sizes(any).sums(rule).minimize(SumDeviation).unwrap();
        assert_eq!((sums.value(), sums.is_optimal()), (Some(amount - 5 * u64::from(u32::MAX)), true));
    }
}

#[test]
fn groups_may_aim_at_a_sum_of_zero() {
    let best =
        ruled(&grid("2 1 / 0 0 / 0 0"), 4, "any", "0,2,0,1").work_limit(AMPLE_WORK).minimize(Border).unwrap();
    assert_eq!((best.value(), best.is_optimal()), (Some(5), true));
}

#[test]
fn listing_counting_and_sampling_ignore_the_start() {
    let search = Search::new(&ones(3, 4), 3);
    let draws = |search: &Search| search.sampler().unwrap().take(5).collect_vec();
    for cols in [4, 3] {
        let started =
            search.clone().start_from(&plan(cols, &[2, 1, 0].map(|group| [Some(group); 4]).concat()));
        assert_eq!(listed(&started), listed(&search));
        assert_eq!(started.count(), search.count());
        assert_eq!(draws(&started), draws(&search));
    }
}

/// A 40×40 map, and a plan of eight blocks that meets its rules.
fn map_in_blocks() -> (Case, Labels) {
    let mut case = Case::plain(40, 40, (0..1600).map(|cell| Some(8 + cell * 3 % 5)).collect(), 8);
    case.sizes = Rule::Any;
    case.sums = Rule::Within(20);
    (case, (0..1600).map(|cell| Some(cell / 400 * 2 + cell % 40 / 20)).collect())
}

#[test]
fn a_small_change_to_a_map_takes_few_moves() {
    type Change = fn(&mut Case);
    // Drawing the map afresh would move about half of its 1,600 cells.
    let changes: [(&str, Change, u64); 5] = [
        ("values", |case| case.values[205..210].fill(Some(50)), 60),
        ("holes", |case| case.values[205..217].fill(None), 40),
        ("one more group", |case| case.k += 1, 450),
        ("one group fewer", |case| case.k -= 1, 600),
        ("a pin in the next group", |case| case.pins = vec![(205, 0), (217, 1)], 10),
    ];
    for (name, change, most) in changes {
        let (mut case, start) = map_in_blocks();
        change(&mut case);
        let search = search_of(&case).start_from(&plan(40, &start)).work_limit(30_000_000);
        let found = search.find().unwrap().into_partition().unwrap();
        let repaired = moves(&start, &found.labels().collect_vec());
        let best = search.minimize(Moves).unwrap();
        let fewest = moves(&start, &labels_of(&best).unwrap());
        assert!(0 < fewest && fewest <= repaired && repaired <= most, "{name}: {repaired}, then {fewest}");
        assert!(best.value() == Some(fewest) && best.bound() <= Some(fewest), "{name}");
        search.verify(&found).unwrap();
        search.verify(&best.into_outcome().into_partition().unwrap()).unwrap();
    }
}

#[test]
fn progress_shows_a_value_that_never_rises() {
    let (mut case, start) = map_in_blocks();
    fill(&mut Random::new(1), &mut case, 1_000_000);
    for (objective, sums) in
        [(SumDeviation, Rule::Equal), (Border, Rule::Within(100_000)), (Moves, Rule::Within(100_000))]
    {
        case.sums = sums;
        let seen = Arc::new(Mutex::new(Vec::new()));
        let shared = Arc::clone(&seen);
        // Reports follow the clock, so they end the search themselves, however fast the machine is.
        let search = search_of(&case).start_from(&plan(40, &start)).work_limit(u64::MAX).on_progress(
            move |progress| {
                assert_eq!(progress.value().is_some(), progress.bound().is_some());
                let mut seen = shared.lock().unwrap();
                seen.extend(progress.value().zip(progress.bound()));
                if seen.len() < 6 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            },
        );
        let best = search.minimize(objective).unwrap();
        assert_eq!(best.stop(), Some(Stop::Cancelled), "{objective:?}");
        let seen = seen.lock().unwrap();
        assert!(seen.is_sorted_by(|old, new| old.0 >= new.0 && old.1 <= new.1), "{objective:?}: {seen:?}");
        assert_eq!(seen.last().copied(), best.value().zip(best.bound()));
    }
}
