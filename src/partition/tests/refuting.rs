//! Each argument about narrow places, pins, islands and the values, alone.

use std::collections::{BTreeMap, HashMap};

use super::generate::{self, Random};
use super::oracle::{Case, Rule};
use super::{PLENTY, argument_of, problem_of, search, verdict};
use crate::partition::bounds;
use crate::partition::bounds::bottleneck::Argument;
use crate::partition::bounds::{compositions, skeletons};
use crate::partition::model::Problem;
use crate::partition::result::{Outcome, Proof, Reason, ReasonKind, ValueTally};
use crate::partition::rules::{CheckedRules, Measure, Window};
use crate::runtime::{Budget, Control, Limits, MILLISECOND, Meter};
use crate::{Cell, Grid, Search};

fn proof(argument: Argument, problem: &Problem) -> Option<Proof> {
    let meter = &Meter::default();
    verdict(meter.finish(argument.check(problem, &Budget::new(PLENTY), meter))).err()
}

/// A map of corridors that is made of its own groups: each winds on from the earlier ones, and what
/// none takes is a hole. The rules are as tight as those groups allow.
fn corridors(random: &mut Random, width: usize, k: usize, size: usize) -> Case {
    let mut case = Case::plain(width, width, vec![None; width * width], k);
    case.diagonal = random.one_in(4);
    let top = random.pick(&[0, 1, 9, u32::MAX]);
    let slack = random.pick(&[0, 0, 1, size]);
    let mut groups = Vec::<Vec<usize>>::new();
    let mut taken = Vec::new();
    while groups.len() < k {
        let mut group = Vec::new();
        let size = size - random.below(slack.min(size - 1) + 1);
        for _ in 0..30 * size {
            let from = if group.is_empty() { &taken } else { &group[group.len().saturating_sub(4)..] };
            let is_island = from.is_empty() || (group.is_empty() && random.one_in(40));
            let from = if is_island { random.below(width * width) } else { random.pick(from) };
            let cell = (from + random.below(3) * width + random.below(3)).wrapping_sub(width + 1);
            if group.len() < size && case.values.get(cell) == Some(&None) && case.are_neighbours(from, cell) {
                case.values[cell] = Some(random.up_to(top.into()) as u32);
                group.push(cell);
            }
        }
        taken.extend(&group);
        if !group.is_empty() {
            groups.push(group);
        }
    }
    let sum_of = |group: &Vec<usize>| group.iter().filter_map(|&cell| case.values[cell]).map(u64::from).sum();
    let sums = groups.iter().map(sum_of).collect();
    case.sizes = rule_met_by(random, groups.iter().map(|group| group.len() as u64).collect());
    case.sums = rule_met_by(random, sums);
    let is_all_pinned = random.one_in(2);
    let most_pins = random.pick(&[1, 1, 3]);
    for (number, group) in groups.iter_mut().enumerate() {
        let pins = if is_all_pinned || random.one_in(4) { 1 + random.below(most_pins) } else { 0 };
        for _ in 0..pins.min(group.len()) {
            case.pins.push((group.swap_remove(random.below(group.len())), number));
        }
    }
    case
}

fn rule_met_by(random: &mut Random, amounts: Vec<u64>) -> Rule {
    match random.below(4) {
        0 => Rule::Any,
        1 => Rule::Each(amounts, random.up_to(1)),
        _ => Rule::Between(*amounts.iter().min().unwrap(), *amounts.iter().max().unwrap()),
    }
}

/// Small corridors with a cell or some pins moved, so that they may have no partition.
fn disturbed_corridors(seed: u64) -> Case {
    let random = &mut Random::new(seed);
    let (k, size) = random.pick(&[(2, 4), (2, 5), (3, 3), (3, 4), (4, 3), (5, 2)]);
    let mut case = corridors(random, 5, k, size);
    let is_pinned = |case: &Case, cell| case.pins.iter().any(|pin| pin.0 == cell);
    for _ in 0..4 {
        let one = random.below(25);
        let other = random.below(25);
        if !is_pinned(&case, one) && !is_pinned(&case, other) && random.one_in(2) {
            case.values.swap(one, other);
        } else if case.values[one].is_some() && !is_pinned(&case, one) && !case.pins.is_empty() {
            let pin = random.below(case.pins.len());
            let group = case.pins[pin].1;
            if random.one_in(8) { case.pins.push((one, group)) } else { case.pins[pin].0 = one }
        }
    }
    case
}

#[test]
fn every_argument_fires_and_only_where_the_oracle_has_nothing() {
    let mut fired = BTreeMap::<String, usize>::new();
    for case in (0..6000).flat_map(|seed| [generate::mixed_case(seed), disturbed_corridors(seed)]) {
        let Some(problem) = problem_of(&search(&case)) else { continue };
        let proofs: Vec<_> = Argument::ALL
            .into_iter()
            .filter_map(|argument| Some((argument, proof(argument, &problem)?)))
            .collect();
        if !proofs.is_empty() {
            assert!(case.partitions().is_empty(), "{proofs:?} {case:?}");
        }
        for (argument, proof) in proofs {
            let is_one_group = matches!(proof, Proof::GroupsHemmedIn { others: 0, .. });
            *fired.entry(format!("{argument:?}: {} {is_one_group}", argument_of(&proof))).or_default() += 1;
        }
    }
    // Three ways for articulation points, four for each kind of flow, and five for pins.
    assert!(fired.len() == 16 && fired.values().all(|&count| count >= 3), "{fired:#?}");
}

#[test]
fn no_argument_rejects_a_planted_map() {
    for seed in 0..1500 {
        let random = &mut Random::new(seed);
        let k = 2 + random.below(11);
        let size = 2 + random.below(14);
        let case = corridors(random, 24, k, size);
        let problem = problem_of(&search(&case)).unwrap();
        for argument in Argument::ALL {
            assert_eq!(proof(argument, &problem), None, "{case:?}");
        }
    }
}

fn by_size(text: &str, k: usize, sizes: &str, pins: &[((usize, usize), usize)]) -> Search {
    let search =
        Search::new(&text.parse().unwrap(), k).sizes(sizes.parse().unwrap()).sums("any".parse().unwrap());
    pins.iter().fold(search, |search, &(cell, group)| search.pin(cell, group))
}

#[test]
fn reasons_name_the_place() {
    let cases = [
        (
            by_size("##1##/##1##/11111/##1##/##1##", 2, "equal~", &[]),
            (ReasonKind::Bottleneck, (2, 2)),
            "without the cell at row 2, column 2, the grid is in 4 pieces, and whole groups within a piece \
             leave the group through that cell at least 9 cells to cover, with room for 5",
        ),
        (
            by_size("111/111/111", 3, "equal", &[((0, 0), 0), ((0, 1), 1), ((1, 0), 2)]),
            (ReasonKind::Pins, (0, 0)),
            "the pin of group 0 at row 0, column 0 is walled in by walls, holes, edges or other pins, with 1 cell \
             where it needs 3",
        ),
        (
            by_size("111/111/111", 3, "equal", &[((0, 0), 1), ((2, 1), 1)]),
            (ReasonKind::Pins, (0, 0)),
            "the shortest path between the pins of group 1 at row 0, column 0 and at row 2, column 1 has 4 \
             cells, but the group has at most 3",
        ),
    ];
    for (search, (kind, cell), sentence) in cases {
        let Outcome::Impossible(reason) = search.find().unwrap() else { panic!("{sentence}") };
        assert_eq!((reason.kind(), reason.cell()), (kind, Some(Cell::from(cell))));
        assert_eq!(reason.to_string(), sentence);
    }
}

#[test]
fn a_wide_door_takes_a_flow() {
    // Three groups of up to 15 start on the left, and only two can get to the 32 cells in and past the door.
    let map = "111#111111/1111111111/1111111111/111#111111/####111111";
    let problem = problem_of(&by_size(map, 3, "14..=15", &[((0, 0), 0), ((3, 0), 1), ((0, 2), 2)])).unwrap();
    assert_eq!(proof(Argument::Articulation, &problem), None);
    assert!(proof(Argument::Flow(Measure::Size), &problem).is_some());
}

#[test]
fn a_long_corridor_needs_no_deep_recursion() {
    let grid = Grid::filled(1, 200_000, 1).unwrap();
    let problem = problem_of(&Search::new(&grid, 2).pin((0, 0), 0).pin((0, 99_999), 1)).unwrap();
    for argument in [Argument::Pins, Argument::Articulation, Argument::Flow(Measure::Size)] {
        assert!(proof(argument, &problem).is_some(), "{argument:?}");
    }
}

#[test]
fn each_argument_from_pins_and_islands_refutes_only_what_the_oracle_does() {
    let meter = &Meter::default();
    let mut uses = HashMap::new();
    for case in (0..20_000).map(generate::island_case) {
        let rules = CheckedRules::new(&search(&case).question, &Meter::default()).unwrap();
        if let Err(proof) = verdict(bounds::prepare(&rules, PLENTY, meter))
            && Reason::new(&proof, &rules).kind() == ReasonKind::Island
        {
            let count = uses.entry(argument_of(&proof)).or_insert(0);
            *count += 1;
            // The oracle's time goes to the rare arguments.
            assert!(*count > 300 || case.partitions().is_empty(), "{proof:?}: {case:?}");
        }
    }
    assert!(uses.len() >= 12 && uses.values().all(|&count| count >= 5), "{uses:?}");
}

fn proof_by_compositions(problem: &Problem) -> Option<Proof> {
    let meter = &Meter::default();
    let check = || verdict(meter.finish(compositions::check(problem, &Budget::new(PLENTY), meter))).err();
    compositions::accepts(problem).then(check).flatten()
}

/// Cells with a few different values, which may have a common step and a large offset.
fn few_values(random: &mut Random, cells: usize) -> Vec<u64> {
    let step = random.pick(&[1, 1, 1, 3, 1000]);
    let offset = random.pick(&[0, 0, 0, 7, u64::from(u32::MAX) - 20_000]);
    let palette: Vec<u64> = (0..2 + random.below(6)).map(|_| offset + step * random.up_to(12)).collect();
    (0..cells).map(|_| random.pick(&palette)).collect()
}

/// A search for one row of values, with a window of size and sum for each group. The sums may be those of a layer.
fn search_with(values: &[u64], windows: &[[Window; 2]], is_layer: bool) -> Search {
    let row = Grid::from_fn(1, values.len(), |cell| Some(values[cell.col] as u32)).unwrap();
    let rule = |index: usize| {
        let ranges = windows.iter().map(|own| (Some(own[index].min), Some(own[index].max)));
        Rule::Ranges(ranges.collect()).text().parse().unwrap()
    };
    let search = Search::new(&row, windows.len()).sizes(rule(0));
    if is_layer { search.sums("any".parse().unwrap()).layer(&row, rule(1)) } else { search.sums(rule(1)) }
}

/// Windows around the given size and sum of each group: one for each, or their hull for all.
fn windows_around(random: &mut Random, amounts: &[[u64; 2]]) -> Vec<[Window; 2]> {
    let slacks = [random.pick(&[0, 0, 0, 1, 999]), random.pick(&[0, 0, 1, 2])];
    let around =
        |amounts: &[u64; 2]| [0, 1].map(|at| Window::new(amounts[at], amounts[at]).widened(slacks[at]));
    let own: Vec<[Window; 2]> = amounts.iter().map(around).collect();
    let hull = [0, 1].map(|at| own.iter().map(|windows| windows[at]).reduce(Window::hull).unwrap());
    if random.one_in(2) { own } else { vec![hull; own.len()] }
}

/// Whether the values can be dealt out to groups that hold `amounts` so far, by trying every way.
fn has_deal(values: &[u64], windows: &[[Window; 2]], amounts: &mut [[u64; 2]]) -> bool {
    let Some((&value, rest)) = values.split_first() else {
        let fits = |(own, &[size, sum]): (&[Window; 2], &[u64; 2])| {
            size > 0 && own[0].contains(size) && own[1].contains(sum)
        };
        return windows.iter().zip(&*amounts).all(fits);
    };
    (0..windows.len()).any(|group| {
        let [size, sum] = amounts[group];
        amounts[group] = [size + 1, sum + value];
        let has_room = size < windows[group][0].max && sum + value <= windows[group][1].max;
        let is_dealt = has_room && has_deal(rest, windows, amounts);
        amounts[group] = [size, sum];
        is_dealt
    })
}

/// Checks what a proof says, against every subset of the values.
fn assert_is_true(proof: &Proof, values: &[u64], k: usize) {
    let subsets_within = |size: Option<Window>, sum: Window| {
        let members = |set: usize| (0..values.len()).filter(move |cell| set >> cell & 1 == 1);
        let subsets = (1..1 << values.len()).map(move |set| members(set).map(|cell| values[cell]).collect());
        subsets.filter(move |subset: &Vec<u64>| {
            size.is_none_or(|size| size.contains(subset.len() as u64)) && sum.contains(subset.iter().sum())
        })
    };
    match proof {
        Proof::NoComposition { size, sum } => assert_eq!(subsets_within(*size, *sum).next(), None),
        Proof::ValuesUndealable(tally) => {
            let ValueTally { ref scores, held, total, windows, .. } = **tally;
            let score = |value: &u64| scores.iter().find(|pair| pair.1 == *value).map_or(0, |pair| pair.0);
            assert_eq!(values.iter().map(score).sum::<i64>(), total);
            assert_ne!(held, total);
            for subset in windows.into_iter().flat_map(|(size, sum)| subsets_within(size, sum)) {
                let all = k as i64 * subset.iter().map(score).sum::<i64>();
                assert!(if held > total { all >= held } else { all <= held }, "{proof:?} {values:?}");
            }
        }
        _ => panic!("{proof:?}"),
    }
}

#[test]
fn compositions_refute_most_values_that_have_no_deal_and_no_others() {
    let mut fired = BTreeMap::<&str, usize>::new();
    for seed in 0..30_000 {
        let random = &mut Random::new(seed);
        let (k, size) = random.pick(&[(2, 3), (2, 5), (3, 3), (3, 4), (4, 2), (4, 3)]);
        let values = few_values(random, k * size);
        let total: u64 = values.iter().sum();
        let mut amounts: Vec<_> =
            (0..k as u64).map(|group| [size as u64, (total + group) / k as u64]).collect();
        if random.one_in(3) {
            let moved = [1, random.pick(&values).min(amounts[0][1])];
            amounts[0] = [0, 1].map(|at| amounts[0][at] - moved[at]);
            amounts[1] = [0, 1].map(|at| amounts[1][at] + moved[at]);
        }
        let windows = windows_around(random, &amounts);
        let Some(problem) = problem_of(&search_with(&values, &windows, random.one_in(4))) else { continue };
        let proof = proof_by_compositions(&problem);
        let is_dealt = has_deal(&values, &windows, &mut vec![[0; 2]; k]);
        assert!(!is_dealt || proof.is_none(), "{proof:?} {values:?} {windows:?}");
        if let Some(proof) = &proof {
            assert_is_true(proof, &values, k);
        }
        let argument = match proof {
            None if is_dealt => "has a deal",
            None if problem.heaviest > 1000 => continue,
            None => "missed",
            Some(Proof::ValuesUndealable(tally)) if tally.windows.is_none() => "several kinds",
            Some(Proof::ValuesUndealable(tally)) if !tally.uses_sizes => "any sizes",
            Some(Proof::ValuesUndealable(tally)) if tally.held > tally.total => "too few",
            Some(Proof::ValuesUndealable(_)) => "too many",
            Some(_) => "no composition",
        };
        *fired.entry(argument).or_default() += 1;
    }
    let missed = fired.remove("missed").unwrap_or(0);
    assert!(fired.len() == 6 && fired.values().all(|&count| count >= 20), "{fired:?}");
    assert!(
        10 * missed < fired["too few"] + fired["too many"] + fired["no composition"],
        "{missed} {fired:?}"
    );
}

#[test]
fn compositions_never_refute_a_planted_deal() {
    for seed in 0..1500 {
        let random = &mut Random::new(seed);
        let k = random.pick(&[2, 3, 7, 26, 50]);
        let size = 2 + random.below(20);
        let values = few_values(random, k * size - seed as usize % 2);
        let amounts: Vec<_> =
            values.chunks(size).map(|group| [group.len() as u64, group.iter().sum()]).collect();
        let windows = windows_around(random, &amounts);
        let problem = problem_of(&search_with(&values, &windows, random.one_in(4))).unwrap();
        assert_eq!(proof_by_compositions(&problem), None, "{values:?} {windows:?}");
    }
}

fn is_refuted_by_skeletons(case: &Case) -> Option<bool> {
    let problem =
        problem_of(&search(case)).filter(|problem| skeletons::accepts(problem, &Budget::new(PLENTY)))?;
    let meter = &Meter::new(Control::start(&Limits { work: Some(20 * MILLISECOND), ..Limits::default() }));
    let ended = meter.finish(skeletons::check(&problem, meter));
    Some(!meter.is_stopped() && verdict(ended).is_err())
}

/// Each entry lists ways for a group's marks to differ from the ground by one total.
const HANDS: [&[&[i32]]; 4] = [
    &[&[6], &[1, 5], &[2, 4], &[1, 2, 3]],
    &[&[-7], &[-3, -4], &[-1, -6]],
    &[&[1], &[3, -2], &[-4, 5], &[2, 2, -3]],
    &[&[], &[3, -3], &[1, 1, -2]],
];

/// A ground of nines in winding groups, each of which has marks that differ from the ground by the same total.
fn planted_marks(random: &mut Random, rows: usize, cols: usize, k: usize) -> Case {
    let mut case = Case::plain(rows, cols, vec![Some(9); rows * cols], k);
    let hands = random.pick(&HANDS);
    for mut group in generate::tiling(random, &case) {
        for excess in random.pick(hands) {
            case.values[group.swap_remove(random.below(group.len()))] = 9_u32.checked_add_signed(*excess);
        }
    }
    case.diagonal = random.one_in(8);
    case
}

#[test]
fn skeletons_never_refute_a_planted_map() {
    let mut tried = 0;
    for seed in 0..300 {
        let random = &mut Random::new(seed);
        let (rows, cols, k) =
            random.pick(&[(3, 12, 4), (6, 6, 4), (8, 8, 8), (9, 9, 9), (4, 15, 6), (10, 10, 10)]);
        let case = planted_marks(random, rows, cols, k);
        let is_refuted = is_refuted_by_skeletons(&case);
        assert_ne!(is_refuted, Some(true), "{case:?}");
        tried += usize::from(is_refuted.is_some());
    }
    assert!(tried > 250, "{tried}");
}

#[test]
fn skeletons_refute_only_what_the_oracle_does() {
    let mut impossible = 0;
    let mut refuted = 0;
    for seed in 0..600 {
        let random = &mut Random::new(seed);
        let (rows, cols, k) = random.pick(&[(2, 8, 2), (4, 4, 2), (3, 6, 3), (2, 9, 3), (3, 5, 3)]);
        let mut case = planted_marks(random, rows, cols, k);
        for cell in 0..rows * cols {
            case.values.swap(cell, random.below(cell + 1));
        }
        let Some(is_refuted) = is_refuted_by_skeletons(&case) else { continue };
        let is_impossible = case.partitions().is_empty();
        assert!(is_impossible || !is_refuted, "{case:?}");
        impossible += usize::from(is_impossible);
        refuted += usize::from(is_refuted);
    }
    assert!(refuted > 50, "{refuted} of {impossible}");
}
