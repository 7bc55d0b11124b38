//! The questions that the search targets ask.

use equipart::{Adjacency, Balance, Grid, Search};

use super::calls::Labels;
use super::shapes::{rectangle, scattered, territories};
use crate::common::generate::{
    Random, cells_of, fill, groups_of, grow, island_case, level, mixed_case, one_size_case, pin_near,
    plain_case, rule_near, sum_of,
};
use crate::common::oracle::{Case, Rule, Slack, Target};

/// Numbers at which some integer type ends.
const EDGES: [u64; 9] = [0, 1, 2, (1 << 32) - 1, 1 << 32, (1 << 63) - 1, 1 << 63, u64::MAX - 1, u64::MAX];

/// A case within the oracle's reach.
pub fn small(random: &mut Random) -> Case {
    let source = random.pick(&[plain_case, mixed_case, mixed_case, mixed_case, one_size_case, island_case]);
    let mut case = source(random.up_to(u64::MAX - 1));
    let cells = cells_of(&case).len();
    // Loose rules on more cells or groups would give millions of partitions.
    if cells > 12 || case.k > cells.min(5) || cells > 8 && case.k > 4 - usize::from(case.diagonal) {
        return case;
    }
    if random.one_in(4) {
        mirror_values(&mut case);
    }
    if random.one_in(3) {
        distort(random, &mut case);
    }
    if !random.one_in(3) {
        let groups = grow(random, &case);
        let [sizes, sums] = amounts(&case, &groups);
        case.sizes = any_rule_near(random, &sizes);
        case.sums = any_rule_near(random, &sums);
    }
    case
}

/// A case past the oracle's reach, and labels that may well be one of its partitions.
pub fn larger(random: &mut Random) -> (Case, Labels) {
    let (case, labels) = match random.below(5) {
        0 | 1 => rectangle(random, [3, 7], [4, 7]),
        2 => rectangle(random, [1, 4], [8, 70]),
        3 => scattered(random, [4, 9]),
        _ => scattered(random, [12, 24]),
    };
    dressed(random, case, labels)
}

/// The same on grids that are far too large to count, where other engines run.
pub fn map(random: &mut Random) -> (Case, Labels) {
    let (case, labels) = match random.below(6) {
        0 => rectangle(random, [5, 14], [5, 14]),
        1 => scattered(random, [12, 40]),
        _ => territories(random),
    };
    dressed(random, case, labels)
}

/// Gives a blank case values, rules and pins that suit `labels`.
fn dressed(random: &mut Random, mut case: Case, mut labels: Labels) -> (Case, Labels) {
    let top = random.pick(&[0, 1, 2, 9, 9, 30, 1000, u32::MAX]);
    fill(random, &mut case, top);
    let groups = groups_of(&labels, case.k);
    let has_one_size = groups.iter().all(|group| group.len() == groups[0].len());
    if has_one_size && !random.one_in(4) {
        level(random, &mut case, &groups, top);
    }
    if random.one_in(5) {
        distort(random, &mut case);
    }
    if random.one_in(5) && case.cols <= 4 {
        (case, labels) = doubled(&case, &labels);
    }
    let groups = groups_of(&labels, case.k);
    let [sizes, sums] = amounts(&case, &groups);
    if random.one_in(3) || !has_one_size {
        case.sizes = any_rule_near(random, &sizes);
    }
    if random.one_in(2) || sums.iter().any(|&sum| sum != sums[0]) && !random.one_in(4) {
        case.sums = any_rule_near(random, &sums);
    }
    case.diagonal = random.one_in(5);
    let pins = random.pick(&[0, 0, 0, 0, 1, 2, 4, 12]);
    pin_near(random, &mut case, &groups, pins);
    (case, labels)
}

/// A tiny grid, with a number of groups, rules and pins that need not make sense.
pub fn absurd(random: &mut Random) -> Search {
    let rows = 1 + random.below(3);
    let cols = 1 + random.below(3);
    let holes = random.pick(&[1, 3, 99, 99]);
    let value = |_| (!random.one_in(holes)).then(|| random.pick(&[0, 0, 1, u32::MAX]));
    let grid = Grid::from_fn(rows, cols, value).unwrap();
    let number = |random: &mut Random| if random.one_in(3) { random.pick(&EDGES) } else { random.up_to(4) };
    let k = number(random) as usize;
    let rule = |random: &mut Random| {
        let length = if k < 9 && !random.one_in(8) { k } else { random.below(3) };
        let list: Vec<u64> = (0..length).map(|_| number(random)).collect();
        let target = match random.below(8) {
            0 | 1 => return Balance::any(),
            2 => Balance::between(number(random)..=number(random)),
            3 => Balance::shares(list),
            4 => Balance::each(list),
            _ => Balance::equal(),
        };
        let percents = [-0.0, 5e-324, 0.1, 100.0, 1e19, f64::MAX, f64::INFINITY, f64::NAN, -1.0];
        match random.below(4) {
            0 => target,
            1 => target.rounded(),
            2 => target.within(number(random)),
            _ => target.within_percent(random.pick(&percents)),
        }
    };
    let mut search = Search::new(&grid, k).sizes(rule(random)).sums(rule(random));
    for _ in 0..random.pick(&[0, 0, 1, 3]) {
        let [row, col, group] = [rows, cols, k.max(1)].map(|end| match random.below(12) {
            0 => number(random) as usize,
            _ => random.below(end),
        });
        search = search.pin((row, col), group);
    }
    search.adjacency(random.pick(&[Adjacency::Four, Adjacency::Eight])).threads(random.pick(&[1, 1, 1, 2]))
}

fn amounts(case: &Case, groups: &[Vec<usize>]) -> [Vec<u64>; 2] {
    let sizes = groups.iter().map(|group| group.len() as u64).collect();
    [sizes, groups.iter().map(|group| sum_of(case, group)).collect()]
}

/// The case beside its mirror image.
fn doubled(case: &Case, labels: &Labels) -> (Case, Labels) {
    let values = case.values.chunks(case.cols).flat_map(|row| row.iter().chain(row.iter().rev())).copied();
    let labels = labels.chunks(case.cols).flat_map(|row| {
        row.iter().copied().chain(row.iter().rev().map(|label| label.map(|group| group + case.k)))
    });
    (Case::plain(case.rows, 2 * case.cols, values.collect(), 2 * case.k), labels.collect())
}

/// Holes stay where they are, so some results are only nearly symmetric.
fn mirror_values(case: &mut Case) {
    for row in case.values.chunks_mut(case.cols) {
        for col in 0..row.len() / 2 {
            row[col] = row[col].map(|own| row[row.len() - 1 - col].unwrap_or(own));
        }
    }
}

/// Gives the values a common offset or divisor, which searches take out, or makes them lopsided.
fn distort(random: &mut Random, case: &mut Case) {
    let top = case.values.iter().flatten().copied().max().unwrap_or(0).max(1);
    let kind = random.below(5);
    for value in case.values.iter_mut().flatten() {
        *value = match kind {
            0 => u32::MAX - *value,
            1 => *value * (u32::MAX / top),
            2 => value.saturating_mul(6).saturating_add(1),
            3 => *value * u32::from(random.one_in(4)),
            _ => top,
        };
    }
}

/// A rule of any form, often with extreme numbers, that these amounts meet or nearly meet.
fn any_rule_near(random: &mut Random, amounts: &[u64]) -> Rule {
    let min = *amounts.iter().min().unwrap();
    let max = *amounts.iter().max().unwrap();
    let target = match random.below(10) {
        0..=3 => return rule_near(random, amounts),
        4 => return Rule::Between(random.pick(&[0, max.min(1), min, max]), random.pick(&EDGES).max(max)),
        5 => {
            let factor = random.pick(&[1, u64::MAX / max.max(1)]);
            Target::Shares(amounts.iter().map(|&amount| if max == 0 { 1 } else { amount * factor }).collect())
        }
        6 => Target::Each(
            amounts
                .iter()
                .map(|&amount| if random.one_in(4) { random.pick(&EDGES) } else { amount })
                .collect(),
        ),
        _ => Target::Equal,
    };
    let slack = match random.below(7) {
        0 => Slack::Exact,
        1 => Slack::Rounded,
        2 => Slack::Within(random.up_to(max - min + 1)),
        3 => Slack::Within(random.pick(&EDGES)),
        4 => Slack::Percent(random.up_to(60_000)),
        _ => Slack::Percent(random.pick(&[0, 1, 20_000, 25_000, 50_000, 100_000, 999_999_999_999_999])),
    };
    Rule::Near(target, slack)
}
