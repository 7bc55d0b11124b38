//! Brings every group within its window for the tighter measure, by moving nodes along paths of groups (after
//! Sanders and Schulz, "Think locally, act globally", 2013).
//!
//! A group that holds too much gives to a neighbour, which passes as much on, until it reaches a group with room.
//! The path is the cheapest in border, and every group stays in one piece.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::state::{AnnealState, MOVE_LENGTH};
use super::tuning;
use crate::partition::graph::{GroupId, Node, Word};
use crate::partition::local::level::{Level, WALL};
use crate::partition::runtime::{Meter, Random, Work};

/// What a step of a path costs, and what each unit of border that its best move adds.
const STEP_COST: i64 = 2;
const BORDER_COST: i64 = 3;

/// The border that a move is taken to add if it may cut its group.
const RISKY_MOVE: i32 = 6;

/// The border that a typical node counts as when it leaves home, and that the lightest does.
const MOVE_COST: f64 = 300.0;
const MOST_MOVE_COST: f64 = 30_000.0;

/// The nodes that a flood may expand to find what hangs from a node.
const FLOOD_LIMIT: usize = 256;

/// The flips that an exchange chooses from. Its time grows with their square, and its precision with their fourth power.
const EXCHANGE_FLIPS: usize = 32;

/// The paths that may bring no progress, for each group, before it gives up.
const FAILURES_PER_GROUP: usize = 4;

/// The border that the cheapest move between two groups adds.
#[derive(Clone, Copy)]
struct Crossing {
    other: GroupId,
    giving: i32,
    taking: i32,
}

pub struct Rebalancer<'s, 'a, T> {
    state: &'s mut AnnealState<'a, T>,
    /// By group, while they are known.
    links: Vec<Option<SmallVec<[Crossing; 6]>>>,
    /// Pairs of giver and taker between which nothing could move.
    blocked: FxHashSet<(GroupId, GroupId)>,
    random: &'s mut Random,
    meter: &'s Meter,
}

impl<T: Level> AnnealState<'_, T> {
    /// Makes every group valid with little harm to the border, and returns whether it did. What paths can't mend,
    /// such as a second measure or a window narrower than a node, goes to a focused search.
    pub async fn restore_balance(&mut self, random: &mut Random, meter: &Meter) -> bool {
        self.balance_by_paths(random, meter).await && self.balance_by_focus(random, meter).await
    }

    /// The first half of [`Self::restore_balance`]. Returns false if a set stays broken.
    pub async fn balance_by_paths(&mut self, random: &mut Random, meter: &Meter) -> bool {
        if self.side.is_some() && !Box::pin(self.mend_sets(random, meter)).await {
            return false;
        }
        if !self.is_valid() {
            let links = meter.filled(None, self.targets.len()).await;
            Rebalancer { state: self, links, blocked: FxHashSet::default(), random, meter }.run().await;
        }
        true
    }

    /// The second half. Returns whether every group is valid.
    pub async fn balance_by_focus(&mut self, random: &mut Random, meter: &Meter) -> bool {
        if self.is_valid() {
            return true;
        }
        self.fit_units(meter).await;
        let plan = tuning::taut_focus(self);
        self.reweight(&plan.first, meter);
        self.focus_until_valid(&plan, random, meter).await
    }
}

impl<T: Level> Rebalancer<'_, '_, T> {
    async fn run(&mut self) {
        let mut waiting: Vec<GroupId> =
            self.state.targets.groups().filter(|&group| self.error(group) != 0).collect();
        self.random.shuffle(&mut waiting);
        let (mut failures, mut waiting) = (FAILURES_PER_GROUP * (waiting.len() + 2), VecDeque::from(waiting));
        while let Some(group) = waiting.pop_front() {
            self.meter.spend(10).await;
            let error = self.error(group);
            if error == 0 {
                continue;
            }
            let path = self.path_from(group, error).await;
            let total_error = |this: &Self| path.iter().map(|&group| this.error(group).abs()).sum::<i64>();
            let before = total_error(self);
            if let Some(&end) = path.last() {
                let mut amount = error.abs().min(self.spare(end, error.signum()));
                for pair in path.windows(2) {
                    amount = self.pass_on(pair[0], pair[1], error.signum(), amount).await;
                }
            }
            if total_error(self) >= before {
                let Some(left) = failures.checked_sub(1) else { return };
                failures = left;
            }
            waiting.extend(path.into_iter().skip(1).chain([group]).filter(|&group| self.error(group) != 0));
        }
    }

    /// How far a group is above its window, or below it if negative.
    fn error(&self, group: GroupId) -> i64 {
        (-self.spare(group, 1)).max(0) + self.spare(group, -1).min(0)
    }

    /// What a group can take before it is above its window, or with a `sign` of −1 give before it is below it.
    fn spare(&self, group: GroupId, sign: i64) -> i64 {
        let (energy, measure) = (&self.state.energy.groups[group], self.state.targets.tighter());
        if sign > 0 { energy.room[measure] - energy.excess[measure] } else { energy.excess[measure] }
    }

    /// Dijkstra's algorithm, to the nearest group that can make up for the error or has the opposite one, or
    /// else to the one that can do the most. The path is empty if none can do anything.
    async fn path_from(&mut self, start: GroupId, error: i64) -> Vec<GroupId> {
        let mut previous = FxHashMap::default();
        let (mut nearest, mut end) = (BinaryHeap::from([(Reverse(0), start, start)]), (0, start));
        while let Some((Reverse(cost), group, before)) = nearest.pop() {
            if previous.contains_key(&group) {
                continue;
            }
            previous.insert(group, before);
            let spare = self.spare(group, error.signum());
            if spare >= error.abs() || self.error(group).signum() == -error.signum() {
                end = (spare, group);
                break;
            }
            end = if spare > end.0 { (spare, group) } else { end };
            if self.links[group].is_none() {
                self.links[group] = Some(self.links_of(group).await);
            }
            for link in self.links[group].iter().flatten().filter(|link| !previous.contains_key(&link.other))
            {
                let (added, pair) = if error > 0 {
                    (link.giving, (group, link.other))
                } else {
                    (link.taking, (link.other, group))
                };
                if added < i32::MAX && !self.blocked.contains(&pair) {
                    let step =
                        STEP_COST + BORDER_COST * i64::from(added.max(0)) + self.random.below(2) as i64;
                    nearest.push((Reverse(cost + step), link.other, group));
                }
            }
            self.meter.spend(200).await;
        }
        if end.1 == start {
            self.blocked.clear();
            return Vec::new();
        }
        let back = std::iter::successors(Some(end.1), |group| (*group != start).then(|| previous[group]));
        let mut path: Vec<GroupId> = back.collect();
        path.reverse();
        path
    }

    async fn links_of(&self, group: GroupId) -> SmallVec<[Crossing; 6]> {
        let (state, mut links) = (&self.state, SmallVec::<[Crossing; 6]>::new());
        for &node in &state.borders[group] {
            for outside in state.level.around(node) {
                let other = state.labels[outside];
                if other == group || other == WALL {
                    continue;
                }
                let place = links.iter().position(|link| link.other == other).unwrap_or_else(|| {
                    links.push(Crossing { other, giving: i32::MAX, taking: i32::MAX });
                    links.len() - 1
                });
                links[place].giving = links[place].giving.min(self.cost(node, other));
                links[place].taking = links[place].taking.min(self.cost(outside, group));
                self.meter.spend(40 + place as Work + state.level.extra_work()).await;
            }
        }
        links
    }

    /// What a move adds to the border, or `i32::MAX` if the node can't go alone. Leaving home costs more the lighter the node is.
    fn cost(&self, node: Node, to: GroupId) -> i32 {
        let AnnealState { level, labels, .. } = &*self.state;
        let is_bound = self
            .state
            .targets
            .problem
            .sets
            .of(node)
            .first()
            .is_some_and(|&set| self.state.targets.problem.sets.is_together(set));
        if !self.state.is_movable(node) || is_bound {
            return i32::MAX;
        }
        let own = level.contact(labels, node, labels[node]);
        let risk = if own.is_simple || !T::SEES_SAFE_MOVES { 0 } else { RISKY_MOVE };
        let border = own.sides - level.touch(labels, node, to).sides + risk;
        let moves = self.state.added_moves(node, labels[node], to);
        if moves == 0 {
            return border;
        }
        let measure = self.state.targets.tighter();
        let lightness = self.state.energy.units[measure] / level.load(node)[measure] as f64;
        border + moves * (MOVE_COST * lightness).clamp(MOVE_LENGTH, MOST_MOVE_COST) as i32
    }

    /// Moves about `amount` of an error from `group` to `next`, and returns what `next` must pass on.
    async fn pass_on(&mut self, group: GroupId, next: GroupId, sign: i64, amount: i64) -> i64 {
        if amount <= 0 {
            return 0;
        }
        let pair = if sign > 0 { (group, next) } else { (next, group) };
        let most = self.spare(group, -sign).max(amount);
        let mut moved = self.transfer(pair.0, pair.1, amount, most).await;
        if moved < amount && !self.state.targets.sizes_lead {
            moved += self.exchange(pair.0, pair.1, amount - moved, most - moved).await;
        }
        if moved == 0 {
            self.blocked.insert(pair);
        }
        (self.links[group], self.links[next]) = (None, None);
        moved.min(-self.spare(next, sign))
    }

    /// Where single nodes are too heavy: up to four flips either way that together move `least` to `most`, found by
    /// meeting in the middle. Returns what they move.
    async fn exchange(&mut self, from: GroupId, to: GroupId, least: i64, most: i64) -> i64 {
        let mut flips = self.state.border_flips(from);
        self.meter.spend(100 * flips.len() as Work).await;
        flips.retain(|flip| {
            (flip.from == to || flip.to == to) && self.state.targets.problem.sets.of(flip.node).is_empty()
        });
        self.random.shuffle(&mut flips);
        let mut flips: Vec<_> = flips.into_iter().map(|flip| (self.cost(flip.node, flip.to), flip)).collect();
        flips.sort_by_key(|&(cost, _)| cost);
        flips.truncate(EXCHANGE_FLIPS);
        // Sets of up to two flips: what they move, what they cost, and a bit for each.
        let mut sets = vec![(0, 0, 0_u64)];
        for (index, &(cost, flip)) in flips.iter().enumerate() {
            let weight = self.state.level.load(flip.node).sum * if flip.to == to { 1 } else { -1 };
            let grown = sets.iter().filter(|set| set.2.count_ones() < 2);
            sets.extend(
                grown.map(|set| (set.0 + weight, set.1 + cost + 1, set.2 | 1 << index)).collect::<Vec<_>>(),
            );
        }
        sets.sort_unstable();
        let mut matches = Vec::new();
        for one in &sets {
            let others = sets[sets.partition_point(|other| one.0 + other.0 < least)..].iter();
            let fitting = others
                .take_while(|other| one.0 + other.0 <= most)
                .take(3)
                .filter(|other| one.2 & other.2 == 0);
            matches.extend(fitting.map(|other| (one.1 + other.1, one.2 | other.2, one.0 + other.0)));
        }
        matches.sort_unstable();
        matches.dedup();
        self.meter.spend(70 * (sets.len() + matches.len()) as Work).await;
        for &(_, set, moved) in matches.iter().take(EXCHANGE_FLIPS) {
            if self.state.flip_all(set.ones().map(|bit| flips[bit].1).collect(), self.meter) {
                return moved;
            }
        }
        0
    }

    /// Moves the cheapest nodes until they weigh `least`, but no more than `most`, and returns their weight.
    async fn transfer(&mut self, from: GroupId, to: GroupId, least: i64, most: i64) -> i64 {
        let (level, measure) = (self.state.level, self.state.targets.tighter());
        // Among equals the earliest goes first, so that the border advances a line at a time.
        let (mut cheapest, mut offered, mut moved) = (BinaryHeap::new(), 0, 0);
        let mut fresh = self.state.borders[from].clone();
        loop {
            for node in fresh.drain(..).filter(|&node| self.state.labels[node] == from) {
                if level.around(node).any(|other| self.state.labels[other] == to) {
                    cheapest.push(Reverse((self.cost(node, to), offered, node)));
                    offered += 1;
                    self.meter.charge(40);
                }
                self.meter.spend(6).await;
            }
            let Some(Reverse((added, _, node))) = cheapest.pop().filter(|_| moved < least) else {
                return moved;
            };
            self.meter.spend(80).await;
            if self.state.labels[node] != from
                || added == i32::MAX
                || !self.state.gather_move(node, FLOOD_LIMIT, self.meter)
            {
                continue;
            }
            let weight: i64 = self.state.moving.iter().map(|&node| level.load(node)[measure]).sum();
            if moved + weight <= most && !self.state.would_break_a_set(to) {
                moved += weight;
                fresh.extend(self.state.moving.iter().flat_map(|&node| level.around(node)));
                self.state.flip_moving(to, self.meter);
            }
        }
    }
}
