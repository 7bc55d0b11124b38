//! Every partition of a small grid, by brute force from the definition.
//!
//! This file uses only `std`, so that it can't share a fault with the crate, and so that unit tests
//! can include it too.

use std::collections::BTreeSet;

/// What the size, or the sum, of each group must be.
#[derive(Debug, Clone)]
pub enum Rule {
    /// Exactly total / k.
    Equal,
    /// Total / k, rounded down or up.
    Rounded,
    /// At most this far from the unrounded total / k.
    Within(u64),
    /// In this inclusive range.
    Between(u64, u64),
    /// In the group's own range, whose ends may be open.
    Ranges(Vec<(Option<u64>, Option<u64>)>),
    Any,
    /// The group's share of the total, rounded down or up.
    Shares(Vec<u64>),
    /// The group's listed amount, give or take the second field.
    Each(Vec<u64>, u64),
    /// Any target with any tolerance.
    Near(Target, Slack),
}

#[derive(Debug, Clone)]
pub enum Target {
    Equal,
    Shares(Vec<u64>),
    Each(Vec<u64>),
}

#[derive(Debug, Clone, Copy)]
pub enum Slack {
    Exact,
    Rounded,
    Within(u64),
    /// In thousandths of a percent. An `f64` keeps up to 15 digits.
    Percent(u64),
}

impl Rule {
    /// The rule as a user would type it.
    pub fn text(&self) -> String {
        match self {
            Self::Equal => "equal".to_owned(),
            Self::Rounded => "equal~".to_owned(),
            Self::Within(slack) => format!("equal+-{slack}"),
            Self::Between(min, max) => format!("{min}..={max}"),
            Self::Ranges(ranges) => {
                let end =
                    |mark: &str, end: Option<u64>| end.map(|end| format!("{mark}{end}")).unwrap_or_default();
                ranges.iter().map(|&(min, max)| end("", min) + ".." + &end("=", max) + ",").collect()
            }
            Self::Any => "any".to_owned(),
            Self::Shares(shares) => format!("{}~", list_text(shares, ":")),
            Self::Each(amounts, 0) => list_text(amounts, ","),
            Self::Each(amounts, slack) => format!("{}+-{slack}", list_text(amounts, ",")),
            Self::Near(target, slack) => {
                let target = match target {
                    Target::Equal => "equal".to_owned(),
                    Target::Shares(shares) => list_text(shares, ":"),
                    Target::Each(amounts) => list_text(amounts, ","),
                };
                match slack {
                    Slack::Exact => target,
                    Slack::Rounded => format!("{target}~"),
                    Slack::Within(slack) => format!("{target}+-{slack}"),
                    Slack::Percent(slack) => format!("{target}+-{}.{:03}%", slack / 1000, slack % 1000),
                }
            }
        }
    }

    /// Whether `group`, one of `k`, may have `amount` out of `total`.
    fn admits(&self, group: usize, k: usize, amount: u64, total: u64) -> bool {
        // The distance from the target `total * part / whole`, times `whole` so that it is exact.
        let miss = |part: u128, whole: u128| (u128::from(amount) * whole).abs_diff(u128::from(total) * part);
        let k = k as u128;
        match self {
            Self::Equal => miss(1, k) == 0,
            Self::Rounded => miss(1, k) < k,
            Self::Within(slack) => miss(1, k) <= u128::from(*slack) * k,
            Self::Between(min, max) => (*min..=*max).contains(&amount),
            Self::Ranges(ranges) => {
                ranges[group].0 <= Some(amount) && ranges[group].1.is_none_or(|max| amount <= max)
            }
            Self::Any => true,
            Self::Shares(shares) => {
                let whole = shares.iter().copied().map(u128::from).sum();
                miss(shares[group].into(), whole) < whole
            }
            Self::Each(amounts, slack) => amount.abs_diff(amounts[group]) <= *slack,
            Self::Near(target, slack) => {
                let (goal, whole) = match target {
                    Target::Equal => (total.into(), k),
                    Target::Shares(shares) => (
                        u128::from(total) * u128::from(shares[group]),
                        shares.iter().copied().map(u128::from).sum(),
                    ),
                    Target::Each(amounts) => (amounts[group].into(), 1),
                };
                let miss = (u128::from(amount) * whole).abs_diff(goal);
                match *slack {
                    Slack::Exact => miss == 0,
                    Slack::Rounded => miss < whole,
                    Slack::Within(slack) => miss <= whole.saturating_mul(slack.into()),
                    Slack::Percent(slack) => miss * 100_000 <= goal.saturating_mul(slack.into()),
                }
            }
        }
    }

    /// The group's entry, if the rule has a list.
    fn entry(&self, group: usize) -> Option<(u64, u64)> {
        match self {
            Self::Ranges(ranges) => Some((ranges[group].0.unwrap_or(0), ranges[group].1.unwrap_or(u64::MAX))),
            Self::Shares(list)
            | Self::Each(list, _)
            | Self::Near(Target::Shares(list) | Target::Each(list), _) => Some((list[group], 0)),
            _ => None,
        }
    }
}

fn list_text(list: &[u64], mark: &str) -> String {
    let entries: Vec<String> = list.iter().map(u64::to_string).collect();
    entries.join(mark) + if list.len() == 1 { mark } else { "" }
}

/// A grid and a question about it.
#[derive(Debug, Clone)]
pub struct Case {
    pub rows: usize,
    pub cols: usize,
    /// In reading order, with `None` at a hole.
    pub values: Vec<Option<u32>>,
    pub k: usize,
    /// Whether cells that share only a corner are neighbours.
    pub diagonal: bool,
    pub sizes: Rule,
    pub sums: Rule,
    /// An index into `values`, and the group that must hold that cell.
    pub pins: Vec<(usize, usize)>,
    pub tiling: Tiling,
    /// Whether the rows, and whether the columns, go round.
    pub wraps: (bool, bool),
    /// Pairs of indices into `values`.
    pub links: Vec<(usize, usize)>,
    pub walls: Vec<(usize, usize)>,
    /// Each has a value for every index.
    pub layers: Vec<(Vec<u32>, Rule)>,
    /// Sets of indices.
    pub together: Vec<Vec<usize>>,
    pub apart: Vec<Vec<usize>>,
    /// By two indices, in either order: what their border costs. Empty if each costs 1.
    pub costs: Vec<Vec<u32>>,
    /// Each is a modulus and a remainder: a group is refused if the squares of its indices add up to that.
    pub refusals: Vec<(usize, usize)>,
    /// Each is a list of sets of indices, in which every group must be.
    pub lists: Vec<Vec<Vec<usize>>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tiling {
    Squares,
    /// Hexagons. The field is the remainder by 2 of the rows, or columns, that are shifted by half a cell.
    Rows(i64),
    Columns(i64),
    /// Hexagons, with each row half a cell to the right of the one above.
    Axial,
    /// One row of nodes, whose edges are the links.
    Graph,
}

impl Case {
    /// Equal sizes, equal sums, four neighbours and no pins.
    pub fn plain(rows: usize, cols: usize, values: Vec<Option<u32>>, k: usize) -> Self {
        Self {
            rows,
            cols,
            values,
            k,
            diagonal: false,
            sizes: Rule::Equal,
            sums: Rule::Equal,
            pins: Vec::new(),
            tiling: Tiling::Squares,
            wraps: (false, false),
            links: Vec::new(),
            walls: Vec::new(),
            layers: Vec::new(),
            together: Vec::new(),
            apart: Vec::new(),
            costs: Vec::new(),
            refusals: Vec::new(),
            lists: Vec::new(),
        }
    }

    /// The labels of every partition. Interchangeable groups take their numbers in the reading order
    /// of their first cells.
    pub fn partitions(&self) -> BTreeSet<Vec<Option<usize>>> {
        let cells: Vec<usize> = (0..self.values.len()).filter(|&cell| self.values[cell].is_some()).collect();
        assert!(cells.len() <= 20, "the oracle tries every subset of the cells");
        let mut found = BTreeSet::new();
        if (1..=cells.len()).contains(&self.k) {
            let everything = (1 << cells.len()) - 1;
            let oracle = Oracle { case: self, takers: self.takers(&cells), cells };
            oracle.extend(everything, &mut vec![0; self.k], &mut found);
        }
        found
    }

    /// The same groups and numbers, with more partitions.
    pub fn loosened(&self) -> Self {
        let widened = |(values, rule): &(Vec<u32>, Rule)| {
            let entries: Vec<_> = (0..self.k).map(|group| rule.entry(group)).collect();
            let kinds =
                entries.iter().map(|entry| entries.iter().take_while(|&other| other != entry).count() as u64);
            (values.clone(), Rule::Each(kinds.collect(), u64::MAX))
        };
        let layers = self.layers.iter().map(widened).collect();
        Self {
            walls: Vec::new(),
            layers,
            together: Vec::new(),
            apart: Vec::new(),
            refusals: Vec::new(),
            lists: Vec::new(),
            ..self.clone()
        }
    }

    /// For every subset of `cells`, the groups that it could be.
    fn takers(&self, cells: &[usize]) -> Vec<Vec<usize>> {
        let sum_of =
            |cells: &[usize]| cells.iter().filter_map(|&cell| self.values[cell]).map(u64::from).sum();
        let count = cells.len() as u64;
        let total = sum_of(cells);
        let groups_of_size: Vec<Vec<usize>> = (0..=count)
            .map(|size| (0..self.k).filter(|&group| self.sizes.admits(group, self.k, size, count)).collect())
            .collect();
        let mut takers = vec![Vec::new(); 1 << cells.len()];
        for (subset, takers) in takers.iter_mut().enumerate().skip(1) {
            let groups = &groups_of_size[subset.count_ones() as usize];
            if groups.is_empty() {
                continue;
            }
            let members = members(subset, cells);
            let sum = sum_of(&members);
            let held = |set: &[usize]| members.iter().filter(|cell| set.contains(cell)).count();
            let fits = |&group: &usize| {
                self.sums.admits(group, self.k, sum, total)
                    && self.pins.iter().all(|&(cell, owner)| members.contains(&cell) == (owner == group))
                    && self.layers.iter().all(|(values, rule)| {
                        let sum_of =
                            |cells: &[usize]| cells.iter().map(|&cell| u64::from(values[cell])).sum();
                        rule.admits(group, self.k, sum_of(&members), sum_of(cells))
                    })
                    && self
                        .together
                        .iter()
                        .all(|set| held(set) == 0 || set.iter().all(|cell| members.contains(cell)))
                    && self.apart.iter().all(|set| held(set) <= 1)
            };
            takers.extend(groups.iter().copied().filter(fits));
            if !(takers.is_empty() || self.meets_own_rules(&members) && self.is_connected(members)) {
                takers.clear();
            }
        }
        takers
    }

    pub fn meets_own_rules(&self, members: &[usize]) -> bool {
        let squares: usize = members.iter().map(|cell| cell * cell).sum();
        let is_same = |set: &Vec<usize>| {
            set.iter().all(|cell| members.contains(cell)) && members.iter().all(|cell| set.contains(cell))
        };
        self.refusals.iter().all(|&(modulus, remainder)| squares % modulus != remainder)
            && self.lists.iter().all(|list| list.iter().any(is_same))
    }

    pub fn is_connected(&self, mut unreached: Vec<usize>) -> bool {
        let mut frontier = Vec::from_iter(unreached.pop());
        while let Some(cell) = frontier.pop() {
            frontier.extend(unreached.extract_if(.., |other| self.are_neighbours(cell, *other)));
        }
        unreached.is_empty()
    }

    /// Whether the cells at two indices are neighbours.
    pub fn are_neighbours(&self, one: usize, other: usize) -> bool {
        let has = |pairs: &[(usize, usize)]| pairs.contains(&(one, other)) || pairs.contains(&(other, one));
        one != other && !has(&self.walls) && (has(&self.links) || self.touch(one, other, self.diagonal))
    }

    /// Whether they are neighbours by more than a corner.
    pub fn share_a_border(&self, one: usize, other: usize) -> bool {
        self.are_neighbours(one, other)
            && self.touch(one, other, self.diagonal) == self.touch(one, other, false)
    }

    pub fn cost(&self, one: usize, other: usize) -> u32 {
        self.costs.get(one).map_or(1, |costs| costs[other])
    }

    /// What the borders between groups cost together.
    pub fn border_cost(&self, labels: &[Option<usize>]) -> u64 {
        let pairs = (0..labels.len()).flat_map(|one| (0..one).map(move |other| (one, other)));
        let differ = |one: usize, other: usize| {
            labels[one].zip(labels[other]).is_some_and(|(one, other)| one != other)
        };
        let cut = pairs.filter(|&(one, other)| differ(one, other) && self.share_a_border(one, other));
        cut.map(|(one, other)| u64::from(self.cost(one, other))).sum()
    }

    /// The same question about a graph, whose nodes are these cells. An edge across a corner costs nothing.
    pub fn as_graph(&self, cells: &[usize]) -> Self {
        let node = |cell: &usize| cells.iter().position(|other| other == cell).unwrap();
        let sets = |sets: &[Vec<usize>]| sets.iter().map(|set| set.iter().map(node).collect()).collect();
        let pairs = (0..cells.len()).flat_map(|one| (0..one).map(move |other| (one, other)));
        let cost =
            |one: usize, other: usize| self.cost(one, other) * u32::from(self.share_a_border(one, other));
        let picked = |(values, rule): &(Vec<u32>, Rule)| {
            (cells.iter().map(|&cell| values[cell]).collect(), rule.clone())
        };
        Self {
            tiling: Tiling::Graph,
            sizes: self.sizes.clone(),
            sums: self.sums.clone(),
            links: pairs.filter(|&(one, other)| self.are_neighbours(cells[one], cells[other])).collect(),
            costs: cells.iter().map(|&one| cells.iter().map(|&other| cost(one, other)).collect()).collect(),
            pins: self.pins.iter().map(|(cell, group)| (node(cell), *group)).collect(),
            layers: self.layers.iter().map(picked).collect(),
            together: sets(&self.together),
            apart: sets(&self.apart),
            refusals: self.refusals.clone(),
            lists: self.lists.iter().map(|list| sets(list)).collect(),
            ..Self::plain(1, cells.len(), cells.iter().map(|&cell| self.values[cell]).collect(), self.k)
        }
    }

    /// Goes by the middles of the tiles, in half cells. A grid that wraps has copies of itself on either side.
    fn touch(&self, one: usize, other: usize, by_corners: bool) -> bool {
        let middle = |row: i64, col: i64| match self.tiling {
            Tiling::Rows(shifted) => (2 * row, 2 * col + i64::from(row.rem_euclid(2) == shifted)),
            Tiling::Columns(shifted) => (2 * col, 2 * row + i64::from(col.rem_euclid(2) == shifted)),
            Tiling::Axial => (2 * row, 2 * col + row),
            Tiling::Squares | Tiling::Graph => (2 * row, 2 * col),
        };
        let rows = self.rows as i64;
        let cols = self.cols as i64;
        let copies = |wraps: bool| -i64::from(wraps)..=i64::from(wraps);
        let own = middle(one as i64 / cols, one as i64 % cols);
        copies(self.wraps.0).any(|down| {
            copies(self.wraps.1).any(|right| {
                let far = middle(other as i64 / cols + down * rows, other as i64 % cols + right * cols);
                match (self.tiling, own.0.abs_diff(far.0), own.1.abs_diff(far.1)) {
                    (Tiling::Graph, ..) => false,
                    (Tiling::Squares, 2, 2) => by_corners,
                    (Tiling::Squares, 2, 0) | (_, 0, 2) | (_, 2, 1) => true,
                    _ => false,
                }
            })
        })
    }

    pub fn are_interchangeable(&self, one: usize, other: usize) -> bool {
        self.pins.iter().all(|&(_, group)| group != one && group != other)
            && self.sizes.entry(one) == self.sizes.entry(other)
            && self.sums.entry(one) == self.sums.entry(other)
            && self.layers.iter().all(|(_, rule)| rule.entry(one) == rule.entry(other))
    }
}

/// The entries of `cells` whose bits are set in `subset`.
fn members(subset: usize, cells: &[usize]) -> Vec<usize> {
    (0..cells.len()).filter(|bit| subset >> bit & 1 == 1).map(|bit| cells[bit]).collect()
}

/// A subset is a number whose bit `i` stands for `cells[i]`.
struct Oracle<'a> {
    case: &'a Case,
    cells: Vec<usize>,
    takers: Vec<Vec<usize>>,
}

impl Oracle<'_> {
    /// Tries every group that could hold the first `free` cell. `chosen` has the subset of each group,
    /// or 0 if it has none yet.
    fn extend(&self, free: usize, chosen: &mut [usize], found: &mut BTreeSet<Vec<Option<usize>>>) {
        let cells_left = free != 0;
        let groups_left = chosen.contains(&0);
        if !cells_left && !groups_left {
            found.insert(self.labels(chosen));
        }
        if !cells_left || !groups_left {
            return;
        }
        let first = 1 << free.trailing_zeros();
        // Counts down through the subsets of `free`.
        let mut subset = free;
        while subset != 0 {
            if subset & first != 0 {
                for &group in &self.takers[subset] {
                    if self.is_next_of_its_class(group, chosen) {
                        chosen[group] = subset;
                        self.extend(free & !subset, chosen, found);
                        chosen[group] = 0;
                    }
                }
            }
            subset = (subset - 1) & free;
        }
    }

    fn is_next_of_its_class(&self, group: usize, chosen: &[usize]) -> bool {
        chosen[group] == 0
            && (0..group).all(|lower| chosen[lower] != 0 || !self.case.are_interchangeable(lower, group))
    }

    fn labels(&self, chosen: &[usize]) -> Vec<Option<usize>> {
        let mut labels = vec![None; self.case.values.len()];
        for (bit, &cell) in self.cells.iter().enumerate() {
            labels[cell] = chosen.iter().position(|subset| subset >> bit & 1 == 1);
        }
        labels
    }
}
