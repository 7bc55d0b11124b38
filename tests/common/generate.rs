//! Seeded cases. Like the oracle, this file uses only `std`.

use super::oracle::{Case, Rule, Tiling};

/// Steele, Lea and Flood's `SplitMix64`: a seed gives the same case whatever a dependency does.
pub struct Random(u64);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    /// A number in `0..=top`.
    pub fn up_to(&mut self, top: u64) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        (mixed ^ (mixed >> 31)) % (top + 1)
    }

    /// A number in `0..end`.
    pub fn below(&mut self, end: usize) -> usize {
        self.up_to(end as u64 - 1) as usize
    }

    pub fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == 0
    }

    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }
}

/// Equal sizes and equal sums, on up to 16 cells.
pub fn plain_case(seed: u64) -> Case {
    let random = &mut Random::new(seed);
    let mut case = blank_case(random, 16);
    let cells = cells_of(&case);
    let divisors: Vec<usize> = (2..cells.len()).filter(|&k| cells.len().is_multiple_of(k)).collect();
    case.k = match random.below(16) {
        0 => 1 + random.below(cells.len() + 1),
        _ if divisors.is_empty() => random.pick(&[1, cells.len()]),
        _ => random.pick(&divisors),
    };
    let blank = case.clone();
    let top = random.pick(&[1, 2, 3, 5, 9, 9, 30, 1000, u32::MAX]);
    fill(random, &mut case, top);
    match random.below(8) {
        0 => {}
        // Equal sums on some tiling, if there is one.
        1..=3 => {
            let tilings = Vec::from_iter(blank.partitions());
            if !tilings.is_empty() {
                let groups = groups_of(&tilings[random.below(tilings.len())], case.k);
                level(random, &mut case, &groups, top);
            }
        }
        // Equal sums on scattered groups: the arithmetic works out, so only geometry can say no.
        4..=6 if cells.len().is_multiple_of(case.k) => {
            let mut unused = cells.clone();
            let mut groups = vec![Vec::new(); case.k];
            for turn in 0..cells.len() {
                groups[turn % case.k].push(unused.swap_remove(random.below(unused.len())));
            }
            level(random, &mut case, &groups, top);
        }
        _ => {
            let total = sum_of(&case, &cells);
            nudge(random, &mut case, &cells, total - total % blank.k as u64, top);
        }
    }
    case
}

/// Any mix of rules, pins, diagonals and holes, on up to 12 cells.
pub fn mixed_case(seed: u64) -> Case {
    let random = &mut Random::new(seed);
    let mut case = blank_case(random, 12);
    let cells = cells_of(&case);
    case.diagonal = random.one_in(4);
    // Loose rules on many groups would give millions of partitions.
    let most_groups = match cells.len() {
        count @ ..=7 => count.min(5),
        10.. if case.diagonal => 3,
        _ => 4,
    };
    case.k = if most_groups == 1 || random.one_in(16) { 1 } else { 2 + random.below(most_groups - 1) };
    let top = random.pick(&[1, 2, 3, 5, 9, 9, 100, u32::MAX]);
    fill(random, &mut case, top);

    // Rules drawn blindly could hardly ever be met, so they are drawn near one real split.
    let groups = grow(random, &case);
    let sizes: Vec<u64> = groups.iter().map(|group| group.len() as u64).collect();
    let sums: Vec<u64> = groups.iter().map(|group| sum_of(&case, group)).collect();
    case.sizes = rule_near(random, &sizes);
    case.sums = rule_near(random, &sums);
    let pins = random.pick(&[0, 0, 0, 0, 1, 1, 2, 3]);
    pin_near(random, &mut case, &groups, pins);
    case
}

/// Groups of one size under any rule for sums, with pins and diagonals. Several engines take only
/// these, and [`mixed_case`] seldom makes them.
pub fn one_size_case(seed: u64) -> Case {
    let random = &mut Random::new(!seed);
    let mut case = blank_case(random, 12);
    let cells = cells_of(&case);
    let divisors: Vec<usize> = (2..cells.len()).filter(|&k| cells.len().is_multiple_of(k)).collect();
    case.k = if divisors.is_empty() { 1 } else { random.pick(&divisors) };
    case.diagonal = random.one_in(4);
    let tilings = Vec::from_iter(case.partitions());
    let top = random.pick(&[1, 3, 9, 9, 100, u32::MAX]);
    fill(random, &mut case, top);
    let groups = match tilings.len() {
        0 => grow(random, &case),
        count => groups_of(&tilings[random.below(count)], case.k),
    };
    if random.one_in(2) && !tilings.is_empty() {
        level(random, &mut case, &groups, top);
    }
    let sums: Vec<u64> = groups.iter().map(|group| sum_of(&case, group)).collect();
    case.sums = rule_near(random, &sums);
    let pins = random.pick(&[0, 1, 2, 3, 4, 8]);
    pin_near(random, &mut case, &groups, pins);
    case
}

/// A strip in two to four islands, under rules that are drawn near a split of the unbroken strip or of
/// the islands. On a strip, whether there is a partition is mostly a matter of arithmetic.
pub fn island_case(seed: u64) -> Case {
    let random = &mut Random::new(seed);
    let mut values = Vec::new();
    for _ in 0..2 + random.below(3) {
        values.extend((0..=random.below(3)).map(|_| Some(random.up_to(3) as u32)).chain([None]));
    }
    let mut case = Case::plain(1, values.len(), values, 1);
    let cells = cells_of(&case);
    case.k = 2 + random.below(cells.len().min(6) - 1);
    let mut cuts: Vec<usize> = (1..cells.len()).collect();
    let keeps_gaps = random.one_in(2);
    cuts.sort_by_cached_key(|&cut| (keeps_gaps && cells[cut - 1] + 1 == cells[cut], random.below(1000)));
    cuts.truncate(case.k - 1);
    cuts.extend([0, cells.len()]);
    cuts.sort_unstable();
    let mut groups: Vec<Vec<usize>> = cuts.windows(2).map(|ends| cells[ends[0]..ends[1]].to_vec()).collect();
    groups.sort_by_cached_key(|_| random.below(1000));
    let sizes: Vec<u64> = groups.iter().map(|group| group.len() as u64).collect();
    let sums: Vec<u64> = groups.iter().map(|group| sum_of(&case, group)).collect();
    case.sizes = if random.one_in(2) { Rule::Each(sizes, 0) } else { rule_near(random, &sizes) };
    case.sums = if random.one_in(2) { Rule::Any } else { rule_near(random, &sums) };
    let pins = random.below(4);
    pin_near(random, &mut case, &groups, pins);
    case
}

/// One of the other small cases, with any tiling, wrapping, links and walls.
pub fn world_case(seed: u64) -> Case {
    let random = &mut Random::new(seed.rotate_left(32));
    let mut case = [mixed_case, mixed_case, one_size_case, island_case][random.below(4)](seed);
    let cells = cells_of(&case);
    let rows = Tiling::Rows(random.below(2) as i64);
    let columns = Tiling::Columns(random.below(2) as i64);
    case.tiling = random.pick(&[Tiling::Squares, Tiling::Squares, rows, columns, Tiling::Axial]);
    case.wraps = (
        random.one_in(3) && (case.tiling != rows || case.rows.is_multiple_of(2)),
        random.one_in(3) && (case.tiling != columns || case.cols.is_multiple_of(2)),
    );
    for _ in 0..random.below(3) {
        case.links.push((random.pick(&cells), random.pick(&cells)));
    }
    // More neighbours would give loose rules too many partitions, so the larger cases get more walls.
    for _ in 0..random.below(3) * cells.len().pow(2) / 20 {
        case.walls.push((random.pick(&cells), random.pick(&cells)));
    }
    if random.one_in(3) {
        case.costs = costs(random, case.values.len());
    }
    case
}

/// From nothing to the most that a border can cost.
fn costs(random: &mut Random, len: usize) -> Vec<Vec<u32>> {
    let choices = random.pick(&[[0, 1, 2, 7], [3, 3, 4, 5], [1, 2, u32::MAX - 1, u32::MAX]]);
    let drawn: Vec<u32> = (0..len * len).map(|_| random.pick(&choices)).collect();
    (0..len).map(|one| (0..len).map(|other| drawn[one.min(other) * len + one.max(other)]).collect()).collect()
}

/// The cells of a case in a random order.
pub fn shuffled_cells(random: &mut Random, case: &Case) -> Vec<usize> {
    let mut cells = cells_of(case);
    cells.sort_by_cached_key(|_| random.below(1000));
    cells
}

/// One of the other small cases as a graph. Some get edges that no map in the plane has, some walls, and most weights.
pub fn graph_case(seed: u64) -> Case {
    let random = &mut Random::new(seed.rotate_left(16));
    let grid = [mixed_case, one_size_case, world_case, side_rule_case, side_rule_case, own_rule_case]
        [random.below(6)](seed);
    let mut case = grid.as_graph(&shuffled_cells(random, &grid));
    let nodes = case.cols;
    for _ in 0..random.pick(&[0, 0, 1, nodes / 2]) {
        case.links.push((random.below(nodes), random.below(nodes)));
        case.walls.push(random.pick(&case.links));
    }
    case.costs = if random.one_in(4) { Vec::new() } else { costs(random, nodes) };
    case
}

/// One of the other small cases, with ranges, layers, and cells that are together or apart. Most are drawn near one of its
/// partitions.
pub fn side_rule_case(seed: u64) -> Case {
    let random = &mut Random::new(seed.rotate_left(48));
    let mut case = [mixed_case, one_size_case, world_case][random.below(3)](seed);
    let cells = cells_of(&case);
    let all = Vec::from_iter(case.partitions());
    let groups =
        if all.is_empty() { grow(random, &case) } else { groups_of(&all[random.below(all.len())], case.k) };
    let ranges_near = |random: &mut Random, amounts: &[u64]| {
        let mut end = |end: u64| (!random.one_in(3)).then_some(end);
        Rule::Ranges(amounts.iter().map(|amount| (end(amount / 2 * 2), end(amount / 2 * 2 + 1))).collect())
    };
    if random.one_in(4) {
        case.sums = ranges_near(random, &groups.iter().map(|group| sum_of(&case, group)).collect::<Vec<_>>());
    }
    for _ in 0..random.pick(&[0, 0, 1, 1, 2]) {
        let top = random.pick(&[1, 3, 9, u32::MAX.into()]);
        let values: Vec<u32> = case.values.iter().map(|_| random.up_to(top) as u32).collect();
        let sums: Vec<u64> =
            groups.iter().map(|group| group.iter().map(|&cell| u64::from(values[cell])).sum()).collect();
        case.layers.push((
            values,
            if random.one_in(3) { ranges_near(random, &sums) } else { rule_near(random, &sums) },
        ));
    }
    let some_of =
        |random: &mut Random, cells: &[usize]| (0..2 + random.below(2)).map(|_| random.pick(cells)).collect();
    for _ in 0..random.below(3) {
        let group = &groups[random.below(groups.len())];
        let among = if group.is_empty() || random.one_in(6) { &cells } else { group };
        case.together.push(some_of(random, among));
    }
    for _ in 0..random.below(4) {
        let one_of_each: Vec<usize> =
            groups.iter().filter(|group| !group.is_empty()).map(|group| random.pick(group)).collect();
        let among = if random.one_in(6) { &cells } else { &one_of_each };
        case.apart.push(some_of(random, among));
    }
    case
}

/// One of the other small cases, with rules of the user's own. The lists have the groups of some of its partitions, with repeats
/// and with sets that are no groups.
pub fn own_rule_case(seed: u64) -> Case {
    let random = &mut Random::new(seed.rotate_left(40));
    let mut case = [mixed_case, one_size_case, world_case, side_rule_case][random.below(4)](seed);
    let cells = cells_of(&case);
    let all = Vec::from_iter(case.partitions());
    let (tests, lists) = random.pick(&[(1, 0), (1, 0), (2, 0), (0, 1), (0, 1), (0, 2), (1, 1)]);
    case.refusals = (0..tests).map(|_| (3 + random.below(6), random.below(3))).collect();
    for _ in 0..lists {
        let mut list: Vec<Vec<usize>> =
            (0..5).map(|_| (0..random.below(6)).map(|_| random.pick(&cells)).collect()).collect();
        for _ in 0..all.len().min(20) {
            list.extend(groups_of(&all[random.below(all.len())], case.k));
        }
        list.retain(|_| !random.one_in(8));
        for set in &mut list {
            set.sort_by_cached_key(|_| random.below(100));
        }
        case.lists.push(list);
    }
    case
}

/// A planted case with tolerances, pins and perhaps diagonals, and the labels of one of its partitions.
pub fn planted_mix(seed: u64, rows: usize, cols: usize, k: usize) -> (Case, Vec<Option<usize>>) {
    let random = &mut Random::new(!seed);
    let (mut case, labels) = planted(seed, rows, cols, k, random.pick(&[200, 1000]));
    case.diagonal = random.one_in(3);
    case.sizes = if random.one_in(3) { Rule::Within(1) } else { Rule::Equal };
    case.sums = Rule::Within(random.up_to(8));
    for (cell, label) in labels.iter().enumerate() {
        case.pins.extend(label.filter(|_| random.one_in(6)).map(|group| (cell, group)));
    }
    (case, labels)
}

/// A plain case with values in `0..=top`, and the labels of one of its partitions.
pub fn planted(seed: u64, rows: usize, cols: usize, k: usize, top: u32) -> (Case, Vec<Option<usize>>) {
    assert!((rows * cols).is_multiple_of(k), "k must divide the cells");
    let random = &mut Random::new(seed);
    let mut case = Case::plain(rows, cols, vec![Some(0); rows * cols], k);
    let mut groups = tiling(random, &case);
    fill(random, &mut case, top);
    level(random, &mut case, &groups, top);
    groups.sort_by_key(|group| group.iter().copied().min());
    let mut labels = vec![None; rows * cols];
    for (number, group) in groups.iter().enumerate() {
        for &cell in group {
            labels[cell] = Some(number);
        }
    }
    (case, labels)
}

/// A grid of zeros with 1 to `most` cells. Almost half have holes, which may cut off islands.
fn blank_case(random: &mut Random, most: usize) -> Case {
    loop {
        let rows = 1 + random.below(8);
        let cols = 1 + random.below(8);
        let has_holes = random.one_in(2);
        let values: Vec<_> =
            (0..rows * cols).map(|_| (!has_holes || !random.one_in(5)).then_some(0)).collect();
        let count = values.iter().flatten().count();
        // Strips, tiny grids and prime counts leave a search little to do.
        let is_dull = rows == 1 || cols == 1 || matches!(count, 0..=5 | 7 | 11 | 13);
        if (1..=most).contains(&count) && (!is_dull || random.one_in(8)) {
            return Case::plain(rows, cols, values, 1);
        }
    }
}

pub fn fill(random: &mut Random, case: &mut Case, top: u32) {
    for value in case.values.iter_mut().flatten() {
        *value = random.up_to(top.into()) as u32;
    }
}

pub fn cells_of(case: &Case) -> Vec<usize> {
    (0..case.values.len()).filter(|&cell| case.values[cell].is_some()).collect()
}

pub fn sum_of(case: &Case, cells: &[usize]) -> u64 {
    cells.iter().filter_map(|&cell| case.values[cell]).map(u64::from).sum()
}

pub fn groups_of(labels: &[Option<usize>], k: usize) -> Vec<Vec<usize>> {
    (0..k).map(|group| (0..labels.len()).filter(|&cell| labels[cell] == Some(group)).collect()).collect()
}

/// Gives groups of one size the same sum.
pub fn level(random: &mut Random, case: &mut Case, groups: &[Vec<usize>], top: u32) {
    let target = sum_of(case, &groups.concat()) / groups.len() as u64;
    for group in groups {
        nudge(random, case, group, target, top);
    }
}

/// Moves the values of `cells`, within `0..=top`, until they add up to `target`.
fn nudge(random: &mut Random, case: &mut Case, cells: &[usize], target: u64, top: u32) {
    let mut sum = sum_of(case, cells);
    while sum != target {
        let cell = random.pick(cells);
        let old = u64::from(case.values[cell].unwrap_or(0));
        let new = if sum < target {
            old + random.up_to((target - sum).min(u64::from(top) - old))
        } else {
            old - random.up_to((sum - target).min(old))
        };
        case.values[cell] = Some(new as u32);
        sum = sum - old + new;
    }
}

/// Cuts a snake into k equal groups, then swaps cells between groups while both stay connected and
/// their sums get no further apart.
pub fn tiling(random: &mut Random, case: &Case) -> Vec<Vec<usize>> {
    /// Bounds the time spent on large grids, which are then less well mixed.
    const MOST_CELLS_FLOODED: usize = 2_000_000;

    let Case { rows, cols, k, .. } = *case;
    let area = rows * cols;
    let size = rows * cols / k;
    let along_snake = |cell: usize| match (cell / cols, cell % cols) {
        (row, col) if row % 2 == 1 => row * cols + cols - 1 - col,
        _ => cell,
    };
    let mut labels: Vec<usize> = (0..area).map(|cell| along_snake(cell) / size).collect();
    let mut groups = vec![Vec::new(); k];
    for (cell, &group) in labels.iter().enumerate() {
        groups[group].push(cell);
    }
    for _ in 0..(60 * area).min(MOST_CELLS_FLOODED / size) {
        let one = random.below(area);
        let Some(beside) = sides(case, one)[random.below(4)].filter(|&cell| labels[cell] != labels[one])
        else {
            continue;
        };
        let pair = [labels[one], labels[beside]];
        let other = random.pick(&groups[pair[1]]);
        labels.swap(one, other);
        let pieces = [other, one].map(|start| flood(case, &mut labels, start));
        let gap = |one: &[usize], other: &[usize]| sum_of(case, one).abs_diff(sum_of(case, other));
        if pieces.iter().all(|piece| piece.len() == size)
            && gap(&pieces[0], &pieces[1]) <= gap(&groups[pair[0]], &groups[pair[1]])
        {
            [groups[pair[0]], groups[pair[1]]] = pieces;
        } else {
            labels.swap(one, other);
        }
    }
    groups
}

/// The cells above, left, right and below, where the grid has them.
pub fn sides(case: &Case, cell: usize) -> [Option<usize>; 4] {
    let row = cell / case.cols;
    let col = cell % case.cols;
    [
        (row > 0).then(|| cell - case.cols),
        (col > 0).then(|| cell - 1),
        (col + 1 < case.cols).then_some(cell + 1),
        (row + 1 < case.rows).then_some(cell + case.cols),
    ]
}

/// The piece of like labels around `start`. The labels serve as marks, and are put back.
fn flood(case: &Case, labels: &mut [usize], start: usize) -> Vec<usize> {
    const REACHED: usize = usize::MAX;
    let label = std::mem::replace(&mut labels[start], REACHED);
    let mut piece = vec![start];
    let mut done = 0;
    while let Some(&cell) = piece.get(done) {
        done += 1;
        for beside in sides(case, cell).into_iter().flatten() {
            if labels[beside] == label {
                labels[beside] = REACHED;
                piece.push(beside);
            }
        }
    }
    for &cell in &piece {
        labels[cell] = label;
    }
    piece
}

/// Grows k groups of any size from random cells. Islands that none starts on are left out.
pub fn grow(random: &mut Random, case: &Case) -> Vec<Vec<usize>> {
    let mut free = cells_of(case);
    let mut groups: Vec<Vec<usize>> =
        (0..case.k).map(|_| vec![free.swap_remove(random.below(free.len()))]).collect();
    for _ in 0..20 * free.len() {
        let group = &mut groups[random.below(case.k)];
        let cell = random.pick(&free);
        if group.iter().any(|&member| case.are_neighbours(member, cell)) {
            group.push(cell);
            free.retain(|&other| other != cell);
        }
        if free.is_empty() {
            break;
        }
    }
    groups
}

/// Adds up to `count` pins, most of which `groups` keep to.
pub fn pin_near(random: &mut Random, case: &mut Case, groups: &[Vec<usize>], count: usize) {
    let cells = cells_of(case);
    for _ in 0..count {
        let group = random.below(case.k);
        let among = if random.one_in(4) { &cells } else { &groups[group] };
        let cell = random.pick(among);
        if case.pins.iter().all(|&(pinned, _)| pinned != cell) {
            case.pins.push((cell, group));
        }
    }
}

/// A rule that groups with these amounts meet, or nearly meet.
pub fn rule_near(random: &mut Random, amounts: &[u64]) -> Rule {
    let (min, max) =
        amounts.iter().fold((u64::MAX, 0), |(min, max), &amount| (min.min(amount), max.max(amount)));
    match random.below(12) {
        0 => Rule::Equal,
        1 | 2 => Rule::Rounded,
        3 | 4 => Rule::Within(random.up_to(max - min + 1)),
        5 => {
            let low = min.saturating_sub(random.up_to(2)) + random.up_to(1);
            Rule::Between(low, low.max(max + random.up_to(1)))
        }
        6 => Rule::Shares(amounts.iter().map(|&amount| amount.max(1)).collect()),
        // Few distinct entries, so that some groups are interchangeable and some are not.
        7 => Rule::Shares(amounts.iter().map(|_| 1 + random.up_to(1)).collect()),
        8 => Rule::Each(amounts.to_vec(), random.up_to(1)),
        9 => {
            Rule::Each(amounts.iter().map(|&amount| amount + random.up_to(1)).collect(), 1 + random.up_to(1))
        }
        _ => Rule::Any,
    }
}
