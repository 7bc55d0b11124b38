//! Beam search: takes the groups off the map one after another, and grows each of them a cell at a time.
//!
//! After each cell, only the most promising states are kept. Their number is the *width* of the beam. A state is promising if
//!
//! - its free cells have many edges among them, and so many ways to be cut into groups;
//! - the cells that its growing group lacks are likely to add up to what it needs;
//! - its free cells are evenly mixed, as the [`potential`] measures, and have values that are easy to fit, as the [`prices`] do;
//! - few better states differ from it only in cells of the most common value.
//!
//! ```text
//! a a a 3 1     In this corner of a map, the group a has 9 so far. It needs 4 cells and a sum of 14.
//! 5 7 2 5 4     Either the 5 below it or the 3 beside it would leave a compact rest,
//! 1 6 4 2 8     but only the 5 makes the sum right.
//! ```
//!
//! Annealing must repair all sums at once, which is hard where each group has few valid shapes. Here every finished group is
//! valid, and each piece of the rest has the size and the sum of some number of groups. If the beam dies out, the search starts
//! again from another side with a wider one. A pass takes time in proportion to the width, the cells and the size of a group.
//!
//! The weights were tuned on squares of digits and of shuffled numbers, and most can be off by half without much harm.

mod potential;
mod prices;

use std::collections::HashSet;

use crate::partition::graph::{Bfs, CellGraph, GroupId, MultiBfs, NodeId};
use crate::partition::model::{Problem, Solution, ValueCount, count_values};
use crate::runtime::{Budget, Meter, Random, Stop, Work, cost};

use potential::Potential;
use prices::Prices;

/// The sizes of group that the method takes. Exact cover is quicker for smaller ones, and annealing for larger ones.
const SMALLEST: u64 = 7;
const LARGEST: usize = 40;

/// The most cells. On a larger map, the beam nearly always dies out somewhere.
const MOST_CELLS: u64 = 2500;

/// The most neighbours of a cell.
const MOST_DEGREE: usize = 16;

/// The most steps that the table of [`Prices::penalties`] may take. It is made without a look at the limits.
const MOST_TABLE_STEPS: u64 = 80_000_000;

/// The largest sum of a group. Each sum up to it has a column in the table of [`Prices::penalties`].
const MOST_SUM: u64 = 10_000;

/// The width of the first pass, the factor by which each later pass is wider, and the limit of that.
const FIRST_WIDTH: f32 = 45.0;
const WIDENING: f32 = 1.16;
const MOST_WIDTH: usize = 8000;

/// When a group lacks just one cell, the beam is this many times as wide, since few of its states have a cell that fits.
const WIDER_BEFORE_LAST: f32 = 3.3;

/// The share of the width that is kept between two groups. Each such state takes a pass over the map.
const KEPT_BETWEEN_GROUPS: f32 = 0.12;

/// How much each edge between free cells lowers a state's score, on a map whose cells have four neighbours. Lower scores are better.
const EDGE_WEIGHT: f32 = 1.4;

/// One potential and one set of prices serve the whole beam. They go by the cells that are free in this many of its best states.
const MAPS_IN_MEAN: usize = 20;

/// States are *alike* if they differ only in cells of the most common value. On a map with a few marks on a plain ground, those
/// would fill the beam. So the n-th of them pays the logarithm of n, times `ALIKE_WEIGHT` while groups grow, and times
/// `ALIKE_WEIGHT_BETWEEN` between two groups.
const ALIKE_WEIGHT: f32 = 0.7;
const ALIKE_WEIGHT_BETWEEN: f32 = 1.0;

/// States that are alike are counted in a table with this many slots, by a hash.
const ALIKE_SLOTS: usize = 1 << 12;

/// A *pass* takes groups off until the map is done or the beam dies out, and works towards one cell at the rim.
/// A group starts at the free cell that is farthest from there. Each free neighbour of a cell counts as if it were
/// this many diameters of a group nearer, so that corners and dead ends go first.
const NEIGHBOUR_AS_DISTANCE: f32 = 2.7;

/// The reward for covering a cell grows by this much with each diameter of a group that it lies from where the pass ends.
const DISTANCE_WEIGHT: f32 = 0.035;

/// The most that chance adds to the reward for a cell, times the diameter of a group. It makes the passes differ.
const NOISE: f32 = 0.7;

/// Estimates are compared as whole numbers, in this many parts of a unit.
const PRECISION: f32 = 1024.0;

/// The measured work for each cell of a growing group whose neighbours are tried, and for each state that is kept.
const CELL_WORK: Work = 17;
const STATE_WORK: Work = 60;

/// The slots in the table that spots repeated states, for each unit of the beam's width.
const SEEN_PER_WIDTH: usize = 32;

/// The memory for each entry of [`Prices::penalties`] while it is made, and for each unit of the beam's width. The second part of
/// that grows with the nodes, since each state between two groups has a copy of the map.
const BYTES_PER_PENALTY: usize = 16;
const BYTES_PER_WIDTH: usize = 4000;
const BYTES_PER_WIDTH_AND_NODE: usize = 2;

/// In [`Peeled::degrees`], a wall or a cell that is in a group.
const COVERED: i8 = -1;

pub fn accepts(problem: &Problem) -> bool {
    let graph = &problem.graph;
    let most_values = problem.total.size.min(u64::from(problem.heaviest - problem.lightest) + 1);
    problem.has_only_exact_shares()
        && !problem.has_pins()
        && (SMALLEST..=LARGEST as u64).contains(&problem.hull.size.max)
        && problem.hull.sum.max <= MOST_SUM
        && problem.total.size <= MOST_CELLS
        && graph.max_degree() <= MOST_DEGREE
        && most_values * problem.hull.size.max * problem.hull.sum.max <= MOST_TABLE_STEPS
        && !graph.is_merged()
}

/// Searches until it finds a partition. Gives `None` if the beam does not fit in memory.
pub async fn find(
    problem: &Problem,
    budget: &Budget,
    seed: u64,
    meter: &Meter,
) -> Result<Option<Solution>, Stop> {
    let counts = count_values(problem, problem.graph.cells(), usize::MAX, meter)?.unwrap_or_default();
    let table_bytes = BYTES_PER_PENALTY * problem.hull.size.max as usize * problem.hull.sum.max as usize;
    let bytes_per_width = BYTES_PER_WIDTH + BYTES_PER_WIDTH_AND_NODE * problem.graph.len();
    let most_width = (budget.left().saturating_sub(table_bytes) / bytes_per_width).min(MOST_WIDTH) as f32;
    if most_width < FIRST_WIDTH {
        return Ok(None);
    }
    let mut beam = Beam::new(problem, &counts, Random::new(seed), meter);
    loop {
        if let Some(peeled) = beam.pass().await? {
            let mut group_of = meter.filled(GroupId::new(problem.k - 1), problem.graph.len())?;
            for (index, &node) in peeled.covered.iter().enumerate() {
                group_of[node] = GroupId::new(index / beam.size);
            }
            return Ok(Some(Solution { group_of, class_of: problem.class_of_numbers(meter)? }));
        }
        beam.width = (WIDENING * beam.width).min(most_width);
    }
}

/// Two hashes of a set of cells, each the sum of a random word for each cell (Zobrist, 1970).
#[derive(Clone, Copy, Default)]
struct Key {
    all: u64,
    /// This one leaves out the cells of the most common value.
    marks: u64,
}

impl Key {
    #[inline]
    fn plus(self, other: Self) -> Self {
        Self { all: self.all.wrapping_add(other.all), marks: self.marks.wrapping_add(other.marks) }
    }
}

/// Counts the states that are *alike*: those that differ only in cells of the most common value.
struct Alike {
    counts: Vec<u8>,
    /// For each count, the logarithm of one more than it.
    logarithms: Vec<f32>,
}

impl Alike {
    fn new() -> Self {
        let logarithms = (0..=u8::MAX).map(|count| libm::logf(f32::from(count) + 1.0)).collect();
        Self { counts: vec![0; ALIKE_SLOTS], logarithms }
    }

    fn clear(&mut self) {
        self.counts.fill(0);
    }

    #[inline]
    fn slot(key: Key) -> usize {
        (key.marks % ALIKE_SLOTS as u64) as usize
    }

    /// The logarithm of n, if this state would be the n-th of its kind.
    #[inline]
    fn crowding(&self, key: Key) -> f32 {
        self.logarithms[usize::from(self.counts[Self::slot(key)])]
    }

    #[inline]
    fn add(&mut self, key: Key) {
        let count = &mut self.counts[Self::slot(key)];
        *count = count.saturating_add(1);
    }
}

/// The map without some finished groups.
#[derive(Clone)]
struct Peeled {
    /// The cells of the finished groups, one group after another.
    covered: Vec<NodeId>,
    /// The number of free neighbours of each free cell, and `COVERED` for the other nodes.
    degrees: Vec<i8>,
    /// The key of the covered cells.
    key: Key,
}

impl Peeled {
    #[inline]
    fn is_free(&self, node: NodeId) -> bool {
        self.degrees[node] != COVERED
    }

    fn cover(&mut self, node: NodeId, graph: &CellGraph) {
        self.covered.push(node);
        self.degrees[node] = COVERED;
        for other in graph.around(node) {
            self.degrees[other] -= i8::from(self.degrees[other] > 0);
        }
    }
}

/// A group that is growing on one of the peeled maps.
#[derive(Clone, Copy)]
struct Growing {
    /// The index of the peeled map.
    map: u32,
    /// The group's cells, followed by unused entries. They are short, because most of the time goes into copying and reading them.
    cells: [u16; LARGEST],
    /// What the group's sum still lacks.
    need: u32,
    /// The rewards of the cells that are still free, less the weight of the edges between them.
    score: f32,
    /// The key of the covered cells, plus twice that of the group's cells, which tells the two sets apart.
    key: Key,
}

impl Growing {
    #[inline]
    fn cells(&self, count: usize) -> impl Iterator<Item = NodeId> + Clone {
        self.cells[..count].iter().map(|&cell| NodeId(cell.into()))
    }
}

/// A way to add one cell to a growing group. The lowest estimate is the best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Step {
    estimate: i32,
    /// The index of the growing group.
    parent: u32,
    node: NodeId,
    /// The number of edges between free cells that are lost.
    lost: i8,
}

struct Beam<'a> {
    problem: &'a Problem,
    /// The number of cells in a group.
    size: usize,
    width: f32,
    edge_weight: f32,
    prices: Prices<'a>,
    potential: Potential<'a>,
    /// For each node, its steps from where the pass ends, in diameters of a group.
    distances: Vec<f32>,
    /// For each node, how good it is to cover it with the present group.
    rewards: Vec<f32>,
    /// The key of each node alone.
    keys: Vec<Key>,
    alike: Alike,
    /// The keys of the states that the present group has had, each in the slot that its low bits name. A newer key replaces an older.
    seen: Vec<u64>,
    /// For each node, the number of its neighbours in the group whose steps are being listed. It is all zeros between groups.
    touching: Vec<i8>,
    pieces: MultiBfs,
    random: Random,
    meter: &'a Meter,
}

impl<'a> Beam<'a> {
    fn new(problem: &'a Problem, counts: &[ValueCount], mut random: Random, meter: &'a Meter) -> Self {
        let nodes = problem.graph.len();
        let common = counts.iter().max_by_key(|count| count.cells).map(|count| count.value);
        let key_of = |&value: &u32| {
            let word = random.bits();
            Key { all: word, marks: if Some(value) == common { 0 } else { word } }
        };
        Self {
            problem,
            size: problem.hull.size.max as usize,
            width: FIRST_WIDTH,
            edge_weight: EDGE_WEIGHT * 4.0 / problem.graph.neighbour_degree().max(4) as f32,
            prices: Prices::new(problem, counts, meter),
            potential: Potential::new(problem),
            distances: vec![0.0; nodes],
            rewards: vec![0.0; nodes],
            keys: problem.values().iter().map(key_of).collect(),
            alike: Alike::new(),
            seen: Vec::new(),
            touching: vec![0; nodes],
            pieces: MultiBfs::new(nodes),
            random,
            meter,
        }
    }

    /// Takes off all groups but the last, so that the last is valid too. Gives `None` if the beam dies out.
    async fn pass(&mut self) -> Result<Option<Peeled>, Stop> {
        let graph = &*self.problem.graph;
        self.choose_end();
        let degree = |node| if graph.is_cell(node) { graph.neighbours(node).count() as i8 } else { COVERED };
        let mut maps = vec![Peeled {
            covered: Vec::new(),
            degrees: graph.nodes().map(degree).collect(),
            key: Key::default(),
        }];
        self.prices.reset();
        // The potential of the last pass is far off, so the first group gets an extra round.
        self.set_rewards(&maps);
        for _ in 1..self.problem.k {
            self.set_rewards(&maps);
            self.seen.clear();
            self.seen.resize((SEEN_PER_WIDTH * self.width as usize).next_power_of_two(), 0);
            let mut groups: Vec<Growing> =
                maps.iter().enumerate().filter_map(|(index, map)| self.start_group(index, map)).collect();
            for count in 1..self.size {
                self.meter.pause().await?;
                let steps = self.best_steps(&maps, &groups, count);
                groups =
                    steps.iter().map(|step| self.grown(&groups[step.parent as usize], count, step)).collect();
            }
            maps = self.peel(&maps, &groups);
            if maps.is_empty() {
                break;
            }
        }
        // The cells that are left have the right size and sum. On a map of several islands, they might not touch.
        let Some(map) = maps.into_iter().next() else { return Ok(None) };
        let left = graph.nodes().filter(|&node| map.is_free(node));
        self.pieces.spread(left, usize::MAX, |node| graph.around(node).filter(|&other| map.is_free(other)));
        Ok(self.pieces.is_whole().then_some(map))
    }

    fn diameter(&self) -> f32 {
        (self.size as f32).sqrt()
    }

    /// Picks a cell at the rim of the map for the pass to end at, and measures the distances from it.
    fn choose_end(&mut self) {
        let graph = &*self.problem.graph;
        let mut cells: Vec<NodeId> = graph.cells().collect();
        self.random.shuffle(&mut cells);
        let is_at_rim = |&node: &NodeId| graph.neighbours(node).count() < graph.neighbour_degree();
        let mut bfs = Bfs::new(graph.len());
        bfs.start(cells.iter().copied().find(is_at_rim).unwrap_or(cells[0]));
        while let Some(node) = bfs.expand(|node| graph.neighbours(node)) {
            self.distances[node] = bfs.depth() as f32 / self.diameter();
        }
        self.meter.charge(cost::ATTEMPT + cost::times(cells.len(), 2 * cost::VISIT));
    }

    fn set_rewards(&mut self, maps: &[Peeled]) {
        let maps = &maps[..maps.len().min(MAPS_IN_MEAN)];
        let mut free_shares = vec![0.0; self.rewards.len()];
        for map in maps {
            for (share, &degree) in free_shares.iter_mut().zip(&map.degrees) {
                *share += f32::from(degree != COVERED) / maps.len() as f32;
            }
        }
        self.potential.update(&free_shares, self.meter);
        self.prices.update(&free_shares, self.meter);
        for node in self.problem.graph.cells() {
            let noise = NOISE * self.random.unit() / self.diameter();
            self.rewards[node] = self.potential.relief(node)
                + self.prices.of(node)
                + DISTANCE_WEIGHT * self.distances[node]
                + noise;
        }
        self.meter.charge(cost::times(self.rewards.len(), cost::VISIT));
    }

    /// A group of one cell on a peeled map. Gives `None` if that cell alone is too heavy.
    fn start_group(&self, index: usize, map: &Peeled) -> Option<Growing> {
        let mut score = 0.0;
        let mut root = NodeId::NONE;
        let mut most_urgent = f32::MIN;

        for node in self.problem.graph.nodes().filter(|&node| map.is_free(node)) {
            let degree = f32::from(map.degrees[node]);
            score += self.rewards[node] - self.edge_weight * degree / 2.0;
            let urgency = self.distances[node] - NEIGHBOUR_AS_DISTANCE * degree;
            if urgency > most_urgent {
                most_urgent = urgency;
                root = node;
            }
        }
        self.meter.charge(cost::times(map.degrees.len(), cost::SCAN));
        let need = self.problem.hull.sum.max as u32;
        let empty = Growing { map: index as u32, cells: [0; LARGEST], need, score, key: map.key };
        let step = Step { estimate: 0, parent: 0, node: root, lost: map.degrees[root] };
        (self.problem.values()[root] <= need).then(|| self.grown(&empty, 0, &step))
    }

    /// The score of a group that takes `node`, and thereby `lost` edges from the free cells.
    #[inline]
    fn score_with(&self, group: &Growing, node: NodeId, lost: i8) -> f32 {
        group.score + self.edge_weight * f32::from(lost) - self.rewards[node]
    }

    #[inline]
    fn key_with(&self, group: &Growing, node: NodeId) -> Key {
        group.key.plus(self.keys[node]).plus(self.keys[node])
    }

    /// What a step makes of a group that has `count` cells.
    #[inline]
    fn grown(&self, group: &Growing, count: usize, step: &Step) -> Growing {
        let mut grown = *group;
        grown.cells[count] = step.node.0 as u16;
        grown.need -= self.problem.values()[step.node];
        grown.score = self.score_with(group, step.node, step.lost);
        grown.key = self.key_with(group, step.node);
        grown
    }

    /// How many states are kept when a cell is added to groups of `count` cells. Small groups have few shapes, and need fewer.
    fn width_at(&self, count: usize) -> usize {
        let boost = if count + 2 == self.size { WIDER_BEFORE_LAST } else { 1.0 };
        (boost * self.width * (0.2 + 1.2 * count as f32 / self.size as f32)) as usize
    }

    /// The best ways to add a cell to one of the `groups`, which have `count` cells each. The best is first.
    fn best_steps(&mut self, maps: &[Peeled], groups: &[Growing], count: usize) -> Vec<Step> {
        let graph = &*self.problem.graph;
        let values = self.problem.values();
        let width = self.width_at(count);
        let lacking = self.size - count - 1;
        let penalties = &self.prices.penalties[lacking];
        let usual_need = (self.problem.hull.sum.max as usize * lacking) as f32 / self.size as f32;
        let mut steps = Vec::with_capacity(2 * width + count * graph.max_degree());
        let mut offers = vec![NodeId::NONE; count * graph.max_degree() + 1];
        self.alike.clear();
        let mut bar = i32::MAX;
        for (parent, group) in groups.iter().enumerate() {
            let map = &maps[group.map as usize];
            let offered =
                list_offers(graph, group.cells(count), &map.degrees, &mut self.touching, &mut offers);
            for &node in &offers[..offered] {
                let lost = map.degrees[node] - std::mem::take(&mut self.touching[node]);
                let Some(need) = group.need.checked_sub(values[node]) else { continue };
                let outlook =
                    penalties[need as usize] - self.potential.slope(node) * (need as f32 - usual_need);
                // A sum that can't be reached has an infinite penalty, and so an estimate of `i32::MAX`.
                let estimate = (PRECISION * (self.score_with(group, node, lost) + outlook)) as i32;
                if estimate >= bar {
                    continue;
                }
                let key = self.key_with(group, node);
                let slot = key.all as usize & (self.seen.len() - 1);
                let crowding = ALIKE_WEIGHT * self.alike.crowding(key);
                let estimate = estimate.saturating_add((PRECISION * crowding) as i32);
                if std::mem::replace(&mut self.seen[slot], key.all) != key.all && estimate < bar {
                    self.alike.add(key);
                    steps.push(Step { estimate, parent: parent as u32, node, lost });
                }
            }
            if steps.len() > 2 * width {
                bar = keep_best(&mut steps, width);
            }
        }
        if steps.len() > width {
            keep_best(&mut steps, width);
        }
        steps.sort_unstable();
        self.meter
            .charge(cost::times(groups.len() * count, CELL_WORK) + cost::times(steps.len(), STATE_WORK));
        steps
    }

    /// Takes the best of the finished `groups` off their maps. It skips any that leaves the same cells as a better one, or cuts
    /// off a piece that can't be made into groups.
    fn peel(&mut self, maps: &[Peeled], groups: &[Growing]) -> Vec<Peeled> {
        let problem = self.problem;
        let graph = &*problem.graph;
        let most = (KEPT_BETWEEN_GROUPS * self.width) as usize;
        let mut keys = HashSet::new();
        self.alike.clear();
        let mut ranked = Vec::new();
        for (index, group) in groups.iter().enumerate() {
            let covered = maps[group.map as usize].key;
            let key = group.cells(self.size).fold(covered, |key, node| key.plus(self.keys[node]));
            if keys.insert(key.all) {
                let crowding = ALIKE_WEIGHT_BETWEEN * self.alike.crowding(key);
                self.alike.add(key);
                ranked.push(((PRECISION * (group.score + crowding)) as i64, index, key));
            }
        }
        ranked.sort_by_cached_key(|&(estimate, ..)| estimate);
        self.meter.charge(cost::sort(groups.len()) + cost::times(groups.len(), cost::HASH));
        let mut kept = Vec::new();
        for (_, index, key) in ranked {
            let group = &groups[index];
            let map = &maps[group.map as usize];
            let mut map = Peeled { key, ..map.clone() };
            group.cells(self.size).for_each(|node| map.cover(node, graph));
            let free_around = |node| graph.around(node).filter(|&other| map.is_free(other));
            self.pieces.spread(group.cells(self.size).flat_map(free_around), usize::MAX, free_around);
            self.meter.charge(
                3 * cost::ALLOCATION + cost::times(self.size + self.pieces.reached(), 2 * cost::VISIT),
            );
            // One piece may be left unexplored. If all the others are right, so is that one.
            if self.pieces.pieces().all(|piece| problem.fills_whole_groups(problem.amount_of(piece))) {
                kept.push(map);
                if kept.len() > most {
                    break;
                }
            }
        }
        kept
    }
}

/// Writes the free neighbours of a group into `offers`, and gives their number. Their entries in `touching` rise from 0 to the
/// number of their neighbours in the group.
fn list_offers(
    graph: &CellGraph,
    group: impl Iterator<Item = NodeId> + Clone,
    degrees: &[i8],
    touching: &mut [i8],
    offers: &mut [NodeId],
) -> usize {
    // The group's own cells count as touched already, so that they are not offered.
    group.clone().for_each(|node| touching[node] = 1);
    let mut offered = 0;
    for cell in group.clone() {
        for node in graph.around(cell) {
            // Every neighbour is written, and only a new one is kept. That spares an unpredictable branch.
            let is_free = degrees[node] != COVERED;
            offers[offered] = node;
            offered += usize::from(is_free & (touching[node] == 0));
            touching[node] += i8::from(is_free);
        }
    }
    group.for_each(|node| touching[node] = 0);
    offered
}

/// Keeps the best `count` of more than `count` steps, and gives the estimate of the best one that is dropped.
#[expect(
    clippy::disallowed_methods,
    reason = "no two steps are equal, and the ones that are kept are sorted later"
)]
fn keep_best(steps: &mut Vec<Step>, count: usize) -> i32 {
    let bar = steps.select_nth_unstable(count).1.estimate;
    steps.truncate(count);
    bar
}
