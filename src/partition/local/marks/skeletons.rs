//! Shares the marks out among the groups by simulated annealing. A group's *skeleton* is its marks and a tree of cells that joins them.
//!
//! The energy is the cost of the trees, which counts their cells and their overlaps, plus a penalty for each group whose sum is
//! wrong. A move gives a mark to the group of a mark nearby, or swaps the two, and routes both trees anew. Most moves are refused
//! for their sums alone, and the others take a few microseconds. Between moves, every group's tree lies on the [`Router`]'s map.
//!
//! The weights were tuned on squares of digits with 80 to 90% of one value, and most can be off by half without much harm.

use std::mem::swap;

use super::routing::{Router, STEP};
use crate::partition::graph::NodeId;
use crate::partition::model::{Ground, Problem};
use crate::rows::Rows;
use crate::runtime::{Meter, Random, Stop, cost, square};

/// The energy of a path in a group's tree whose length is the typical distance between neighbouring marks.
const LENGTH_WEIGHT: f64 = 1.9;

/// The extra energy of a tree that has as many cells as a whole group. A smaller tree pays in proportion to the fourth power of
/// its size.
const FULL_WEIGHT: f64 = 8.5;

/// During a run of annealing, the penalty for a wrong sum rises from `FIRST_PENALTY` to a final one. That starts at
/// `LAST_PENALTY`, is multiplied by `ESCALATION` after each run that leaves a sum wrong, and stays between `LEAST_LAST_PENALTY`
/// and `MOST_LAST_PENALTY`.
const FIRST_PENALTY: f64 = 1.8;
const LAST_PENALTY: f64 = 8.0;
const LEAST_LAST_PENALTY: f64 = 5.0;
const MOST_LAST_PENALTY: f64 = 100.0;
const ESCALATION: f64 = 1.25;

/// The penalty for a wrong sum grows by this share of itself for an error as large as a typical mark's difference from the
/// ground.
const ERROR_SHARE: f64 = 0.55;

/// What each sweep (a proposed move for each mark) adds to the penalty of a group whose sum stays wrong, and the share of the
/// added penalty that is left after each sweep.
const BREAKOUT_STEP: f64 = 0.085;
const BREAKOUT_KEPT: f64 = 0.995;

/// A *sweep* proposes a move for each mark. In the first run of annealing, the penalty for a wrong sum rises over this many
/// sweeps. Each later run takes `GROWTH` times as many, up to `MOST_RAMP`. A run is given up after `PATIENCE` times the sweeps of its rise.
const FIRST_RAMP: f64 = 230.0;
const GROWTH: f64 = 1.2;
const MOST_RAMP: f64 = 20_000.0;
const PATIENCE: f64 = 3.8;

/// If the skeletons could not be grown into valid groups, they are annealed again for at least this many sweeps over the marks.
/// The penalty for a wrong sum then starts at `STIRRING_SHARE` of its final value.
const STIRRING_SWEEPS: usize = 50;
const STIRRING_SHARE: f64 = 0.55;

/// The share of the moves that are proposed at or near a group whose sum is wrong, or whose tree overlaps another or is too
/// large.
const FOCUS: f32 = 0.75;

/// A move pairs a mark with one nearby. That one's rank by distance is on average this many times the number of marks in a group.
const REACH: f64 = 1.7;

/// One in this many moves that give a mark away picks the taker among all groups, since a group without marks is near no mark.
const ANY_GROUP_EVERY: usize = 16;

/// If the two marks drawn for a move are in one group, its tree is routed anew one time in this many.
const REROUTE_EVERY: usize = 8;

/// Before a tree is routed, its energy is taken to be at least `RECALL_SHARE` of the one remembered for the same marks. Each
/// look-up multiplies the remembered energy by `RECALL_KEPT`. Higher shares spare more routing, and miss more good moves.
const RECALL_SHARE: f64 = 0.75;
const RECALL_KEPT: f64 = 0.95;
const MEMORY_SLOTS: usize = 1 << 15;

/// A move is refused without routing if its sums raise the energy by this much more than the Metropolis rule allows. Shorter trees
/// seldom make up for that, unless they end an overlap.
const HOPELESS: f64 = 2.5;

/// If a group grown from its skeleton ends at least `WALLED_IN` cells short, its tree must from then on have `MORE_ROOM` cells
/// more than the group got. Each failed run multiplies all such least sizes by `ROOM_KEPT`.
const WALLED_IN: usize = 2;
const MORE_ROOM: usize = 5;
const ROOM_KEPT: f64 = 0.8;

pub struct Skeletons<'a> {
    pub groups: Vec<Skeleton>,
    group_of: Vec<usize>,
    router: Router<'a>,
    ground: Ground,
    /// What each mark adds to a sum beyond what a ground cell does, and the mean of those amounts without their signs.
    weights: Vec<i64>,
    typical_weight: f64,
    /// For each mark, the others in order of distance.
    nearest: Rows<usize>,
    /// The number of cells in a group.
    size: usize,
    /// The energy of one unit of the router's costs.
    per_cost: f64,
    /// For each group, what has been added to its penalty because its sum stays wrong.
    breakouts: Vec<f64>,
    /// The penalty for a wrong sum at the end of the next run of annealing, and the number of sweeps over the marks in which it
    /// rises to that.
    last_penalty: f64,
    ramp: f64,
    /// The giving and the taking group as they would be after the move that is being weighed.
    changed: [Skeleton; 2],
    memory: TreeMemory,
}

/// The energy that the trees of some sets of marks had when they were last routed. Most moves have been proposed and refused before.
struct TreeMemory {
    /// A random word for each mark. The key of a set is the sum of its marks' words.
    words: Vec<u64>,
    /// A key and its energy, in the slot that the key's low bits name.
    slots: Vec<(u64, f64)>,
}

impl TreeMemory {
    fn slot(&mut self, marks: &[usize]) -> (u64, &mut (u64, f64)) {
        let key = marks.iter().fold(0, |key: u64, &mark| key.wrapping_add(self.words[mark]));
        (key, &mut self.slots[(key % MEMORY_SLOTS as u64) as usize])
    }

    fn note(&mut self, marks: &[usize], energy: f64) {
        let (key, slot) = self.slot(marks);
        *slot = (key, energy);
    }

    /// The remembered energy of a tree for these marks, or 0 if there is none. Each call lowers it, since the trees that were in
    /// the way may have gone.
    fn recall(&mut self, marks: &[usize]) -> f64 {
        let (key, (known, energy)) = self.slot(marks);
        if key != *known {
            return 0.0;
        }
        *energy *= RECALL_KEPT;
        *energy
    }
}

#[derive(Clone, Default)]
pub struct Skeleton {
    pub marks: Vec<usize>,
    pub tree: Vec<NodeId>,
    /// How far the group's sum is above the right one.
    error: i64,
}

impl<'a> Skeletons<'a> {
    /// Gives each group a random mark, and all the marks that are nearest to it.
    pub fn new(
        problem: &Problem,
        ground: Ground,
        mut router: Router<'a>,
        random: &mut Random,
        meter: &Meter,
    ) -> Result<Self, Stop> {
        let count = router.marks.len();
        let mut order: Vec<usize> = (0..count).collect();
        let mut nearest = Rows::with_capacity(count, count * count);
        for mark in 0..count {
            random.shuffle(&mut order);
            order.sort_by_cached_key(|&other| i64::from(router.steps_between(mark, other)));
            nearest.push_row(order[1..].iter().copied());
            meter.spend(cost::sort(count))?;
        }
        random.shuffle(&mut order);
        let seeds = &order[..count.min(problem.k)];
        let nearest_seed =
            |mark| (0..seeds.len()).min_by_key(|&group| router.steps_between(seeds[group], mark));
        let group_of: Vec<usize> = (0..count).filter_map(nearest_seed).collect();
        let weight = |&mark: &NodeId| ground.excess(problem.values()[mark].into(), 1);
        let weights: Vec<i64> = router.marks.iter().map(weight).collect();
        let wanted = ground.excess(problem.hull.sum.min, problem.hull.size.min);
        let mut groups = vec![Skeleton::default(); problem.k];
        for (index, group) in groups.iter_mut().enumerate() {
            group.marks.extend((0..count).filter(|&mark| group_of[mark] == index));
            group.error = ground.reduced(group.marks.iter().map(|&mark| weights[mark]).sum::<i64>() - wanted);
            router.join(&group.marks, u64::MAX, &mut group.tree, random, meter);
            router.lay(&group.tree);
            meter.spend(cost::times(count, cost::SCAN))?;
        }
        let spacing = (problem.total.size as f64 / count as f64).sqrt();
        Ok(Self {
            groups,
            group_of,
            router,
            ground,
            typical_weight: weights.iter().map(|weight| weight.abs() as f64).sum::<f64>() / count as f64,
            weights,
            nearest,
            size: problem.hull.size.min as usize,
            per_cost: LENGTH_WEIGHT / spacing / STEP as f64,
            breakouts: vec![0.0; problem.k],
            last_penalty: LAST_PENALTY,
            ramp: FIRST_RAMP,
            changed: Default::default(),
            memory: TreeMemory {
                words: (0..count).map(|_| random.bits()).collect(),
                slots: meter.filled((0, 0.0), MEMORY_SLOTS)?,
            },
        })
    }

    /// Takes note that a group was `lack` cells short after it was grown from its skeleton. If that shows it to be walled in, the
    /// tree that holds its marks must be larger from now on, so that the others leave it room.
    pub fn reserve_room(&mut self, group: usize, lack: usize, random: &mut Random, meter: &Meter) {
        if lack < WALLED_IN {
            return;
        }
        let Skeleton { marks, tree, .. } = &mut self.groups[group];
        let least = (self.size - lack + MORE_ROOM).max(tree.len() + 1).min(self.size);
        for &mark in marks.iter() {
            self.router.reserved[mark] = least;
        }
        self.router.lift(tree);
        self.router.join(marks, u64::MAX, tree, random, meter);
        self.router.lay(tree);
    }

    /// Anneals from the present state, until all sums are right and the trees are small enough and apart. It never ends if they
    /// can't be.
    pub async fn anneal(&mut self, random: &mut Random, meter: &Meter) -> Result<(), Stop> {
        let has_right_sums = |groups: &[Skeleton]| groups.iter().all(|group| group.error == 0);
        if has_right_sums(&self.groups)
            && self
                .run(
                    STIRRING_SHARE * self.last_penalty,
                    STIRRING_SWEEPS as f64,
                    STIRRING_SWEEPS,
                    random,
                    meter,
                )
                .await?
        {
            return Ok(());
        }
        while !self.run(FIRST_PENALTY, self.ramp, 0, random, meter).await? {
            self.ramp = (GROWTH * self.ramp).min(MOST_RAMP);
            let factor = if has_right_sums(&self.groups) { 1.0 / ESCALATION.sqrt() } else { ESCALATION };
            self.last_penalty = (factor * self.last_penalty).clamp(LEAST_LAST_PENALTY, MOST_LAST_PENALTY);
            for reserved in &mut self.router.reserved {
                *reserved = (ROOM_KEPT * *reserved as f64) as usize;
            }
        }
        Ok(())
    }

    /// Anneals while the penalty for a wrong sum rises from `first` over `ramp` sweeps, and then for a while longer. Gives true
    /// as soon as all sums are right and all trees are small enough and disjoint, but not before `fewest_sweeps`.
    async fn run(
        &mut self,
        first: f64,
        ramp: f64,
        fewest_sweeps: usize,
        random: &mut Random,
        meter: &Meter,
    ) -> Result<bool, Stop> {
        let mut faulty = Vec::new();
        for sweep in 0..(PATIENCE * self.ramp) as usize {
            faulty.clear();
            faulty.extend((0..self.groups.len()).filter(|&group| self.is_faulty(&self.groups[group])));
            if faulty.is_empty() && sweep >= fewest_sweeps {
                return Ok(true);
            }
            let penalty = first + (self.last_penalty - first) * (sweep as f64 / ramp).min(1.0);
            for mark in 0..self.weights.len() {
                let mark = self.draw_near_fault(&faulty, random).unwrap_or(mark);
                self.consider(mark, penalty, random, meter);
                if meter.is_due() {
                    meter.pause().await?;
                }
            }
            for (group, breakout) in self.groups.iter().zip(&mut self.breakouts) {
                *breakout = BREAKOUT_KEPT * *breakout + if group.error == 0 { 0.0 } else { BREAKOUT_STEP };
            }
            self.router.update_prices(sweep, meter);
        }
        Ok(false)
    }

    fn is_faulty(&self, group: &Skeleton) -> bool {
        group.error != 0 || group.tree.len() > self.size || self.router.overlaps(&group.tree)
    }

    /// With a chance of `FOCUS`, draws a mark of one of the `faulty` groups, or a mark near that.
    fn draw_near_fault(&self, faulty: &[usize], random: &mut Random) -> Option<usize> {
        if faulty.is_empty() || random.unit() >= FOCUS {
            return None;
        }
        let marks = &self.groups[faulty[random.below(faulty.len())]].marks;
        let mark = *marks.get(random.below(marks.len().max(1)))?;
        Some(if random.below(2) == 0 { mark } else { self.draw_near(mark, random) })
    }

    /// Draws another mark, most likely one that is near.
    fn draw_near(&self, mark: usize, random: &mut Random) -> usize {
        let marks_per_group = (self.weights.len() as f64 / self.groups.len() as f64).max(1.0);
        let rank = (random.exponential() * REACH * marks_per_group) as usize;
        self.nearest[mark][rank % (self.weights.len() - 1)]
    }

    /// Gives a mark to the group of a mark nearby, or swaps the two, if the Metropolis rule allows it.
    fn consider(&mut self, mark: usize, penalty: f64, random: &mut Random, meter: &Meter) {
        meter.charge(4 * cost::VISIT);
        let partner = self.draw_near(mark, random);
        let is_swap = random.below(2) == 0;
        let is_to_any = !is_swap && random.below(ANY_GROUP_EVERY) == 0;
        let from = self.group_of[mark];
        let to = if is_to_any { random.below(self.groups.len()) } else { self.group_of[partner] };
        if from == to {
            if random.below(REROUTE_EVERY) == 0 {
                self.reroute(from, random, meter);
            }
            return;
        }
        let moved = self.weights[mark] - if is_swap { self.weights[partner] } else { 0 };
        let mut allowance = random.exponential();
        for (side, (group, added)) in [(from, -moved), (to, moved)].into_iter().enumerate() {
            let before = self.groups[group].error;
            let after = self.ground.reduced(before + added);
            allowance -= (penalty + self.breakouts[group]) * (self.severity(after) - self.severity(before));
            self.changed[side].error = after;
        }
        if allowance < -HOPELESS && !self.router.overlaps(&self.groups[from].tree) {
            return;
        }
        let [giver, taker] = &mut self.changed;
        giver.marks.clone_from(&self.groups[from].marks);
        taker.marks.clone_from(&self.groups[to].marks);
        giver.marks.retain(|&other| other != mark);
        taker.marks.push(mark);
        if is_swap {
            taker.marks.retain(|&other| other != partner);
            giver.marks.push(partner);
        }
        self.try_change([from, to], allowance, random, meter);
    }

    /// The factor on the penalty for a wrong sum, for a sum that is off by `error`.
    fn severity(&self, error: i64) -> f64 {
        if error == 0 { 0.0 } else { 1.0 + ERROR_SHARE * error.abs() as f64 / self.typical_weight }
    }

    fn tree_energy(&self, cost: u64, cells: usize) -> f64 {
        self.per_cost * cost as f64 + FULL_WEIGHT * square(square(cells as f64 / self.size as f64))
    }

    /// Routes trees for the two proposed skeletons in `changed`, and gives those to the groups in `pair` if the trees add less
    /// energy than `allowance`.
    fn try_change(&mut self, pair: [usize; 2], mut allowance: f64, random: &mut Random, meter: &Meter) {
        for group in pair {
            let tree = &self.groups[group].tree;
            let cost = self.router.lift(tree);
            allowance += self.tree_energy(cost, tree.len());
            meter.charge(cost::VISIT + cost::times(tree.len(), cost::SCAN));
        }
        let giver_floor = self.floor(0, meter);
        let taker_floor = self.floor(1, meter);
        // The tree of the group that gains a mark is routed first, since it is the one that is likely to cost too much.
        let mut routed = 0;
        for (side, floor, reserved) in [(1, taker_floor, giver_floor), (0, giver_floor, 0.0)] {
            if allowance - reserved < floor {
                break;
            }
            let Some(energy) = self.route(side, allowance - reserved, random, meter) else { break };
            allowance -= energy;
            routed += 1;
        }
        if routed == 2 && allowance > 0.0 {
            for (changed, group) in self.changed.iter_mut().zip(pair) {
                for &mark in &changed.marks {
                    self.group_of[mark] = group;
                }
                swap(&mut self.groups[group], changed);
            }
        } else {
            for changed in &self.changed[2 - routed..] {
                self.router.lift(&changed.tree);
            }
            for group in pair {
                self.router.lay(&self.groups[group].tree);
            }
        }
    }

    /// A likely lower bound on the energy of the tree for the proposed skeleton `changed[side]`. Routing takes most of the time,
    /// and this spares much of it.
    fn floor(&mut self, side: usize, meter: &Meter) -> f64 {
        let marks = &self.changed[side].marks;
        meter.charge(cost::VISIT + cost::times(marks.len() * marks.len(), 1));
        let pairs = marks.iter().flat_map(|&one| marks.iter().map(move |&other| (one, other)));
        let cells = pairs
            .map(|(one, other)| usize::from(self.router.steps_between(one, other)) + 1)
            .max()
            .unwrap_or(0);
        let recalled = self.memory.recall(marks);
        self.tree_energy(STEP * cells as u64, cells).max(RECALL_SHARE * recalled)
    }

    /// Routes a tree for the proposed skeleton `changed[side]`, puts it on the map, and gives its energy. Gives `None` if the
    /// energy of its path costs alone would pass `most`.
    fn route(&mut self, side: usize, most: f64, random: &mut Random, meter: &Meter) -> Option<f64> {
        let Skeleton { marks, tree, .. } = &mut self.changed[side];
        let cost = self.router.join(marks, (most / self.per_cost) as u64, tree, random, meter);
        if cost.is_some() {
            self.router.lay(tree);
        }
        let Skeleton { marks, tree, .. } = &self.changed[side];
        let energy = cost.map(|cost| self.tree_energy(cost, tree.len()));
        self.memory.note(marks, energy.unwrap_or(most + 1.0));
        energy
    }

    /// Gives a group a new tree for the same marks, if that costs no more than the old one. Half of the time it may cost two more
    /// nodes.
    fn reroute(&mut self, group: usize, random: &mut Random, meter: &Meter) {
        let Skeleton { marks, tree, .. } = &mut self.groups[group];
        let most = self.router.lift(tree) + 2 * STEP * random.below(2) as u64;
        let new = &mut self.changed[0].tree;
        if self.router.join(marks, most, new, random, meter).is_some() {
            swap(tree, new);
        }
        self.router.lay(tree);
    }
}
