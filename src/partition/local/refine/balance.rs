//! Brings every group within its window for the leading quantity, by moving nodes along paths of groups (after Sanders and
//! Schulz, "Think locally, act globally", 2013).
//!
//! A group that holds too much gives to a neighbour, which passes as much on, until it reaches a group with room:
//!
//! ```text
//! a a a a b b b c c    →    a a a b b b c c c
//! ```
//!
//! The path is the one that adds the least border, and every group stays in one piece. A path takes time in proportion to
//! the borders that the search for it sees.
//!
//! Where windows are far narrower than a node is heavy, each step of a path needs an [exchange](super::subset_sum) of several
//! nodes. Then the groups are first settled from the outside in, with one exchange each.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};
use std::ops::RangeInclusive;

use rustc_hash::FxHashSet;

use super::subset_sum::{Wanted, border_flips, exchange, outwards_from};
use crate::partition::graph::{GroupId, NodeId};
use crate::partition::local::dijkstra::Dijkstra;
use crate::partition::local::level::WALL;
use crate::partition::local::parts::{Flip, Parts};
use crate::runtime::{Meter, Random, Stop, cost};

/// The costs of moves are whole numbers, in which a typical cut edge counts this much. The other constants for costs in this file
/// are in cut edges.
const RESOLUTION: f64 = 16.0;

/// A surplus or shortage is passed along a path of groups. Each step costs `STEP` cut edges on top of the border that it adds,
/// plus a random amount of up to `STEP_NOISE`, which varies the paths.
const STEP: f64 = 0.67;
const STEP_NOISE: f64 = 0.4;

/// What is added to the cost of a move that may cut its group, and so take more nodes along.
const RISKY_MOVE: f64 = 6.0;

/// Where cells have a cost in each group, a typical difference in cost counts as this many cut edges for a node of mean weight.
/// It counts as more for a lighter node, since more of those must move, but stays within `EDGES_PER_COST_RANGE`.
const EDGES_PER_COST: f64 = 300.0;
const EDGES_PER_COST_RANGE: RangeInclusive<f64> = 5.0..=30_000.0;

/// The nodes that a flood may expand to find the pieces that a node's move would cut off from its group.
const FLOOD_LIMIT: usize = 256;

/// To hit a narrow window, a subset of this many single-node moves is chosen, with at most `EXCHANGE_HALF` from each half of
/// them. More hit narrower windows.
const EXCHANGE_FLIPS: usize = 32;
const EXCHANGE_HALF: u32 = 3;

/// A window counts as narrow if an average node holds about this many times the window's width, or more.
pub const NARROW_FROM: i64 = 8;

/// Balancing is given up after this many paths without progress for each invalid group.
const FAILURES_PER_GROUP: usize = 4;

/// The cheapest moves of a group are looked for among at most this many nodes of its border, and the first so many neighbours of
/// each. On a longer border, such as hubs make, a sample has moves that are about as cheap.
const MOST_WEIGHED: usize = 8192;

/// The cost of a move that can't be made.
const NEVER: i64 = i64::MAX;

/// The cheapest moves between a group and one of its neighbours.
#[derive(Clone, Copy)]
struct Crossing {
    other: GroupId,
    giving: i64,
    taking: i64,
}

/// Whether a group that is outside its window must give nodes away or take some.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Imbalance {
    /// The group holds too much, and gives.
    Surplus,
    /// The group holds too little, and takes.
    Shortage,
}

impl Imbalance {
    fn of(error: i64) -> Self {
        if error > 0 { Self::Surplus } else { Self::Shortage }
    }

    fn opposite(self) -> Self {
        if self == Self::Surplus { Self::Shortage } else { Self::Surplus }
    }

    /// The giver and the taker, when `group` passes this error to `next`.
    fn giver_and_taker(self, group: GroupId, next: GroupId) -> (GroupId, GroupId) {
        if self == Self::Surplus { (group, next) } else { (next, group) }
    }

    fn cost_across(self, crossing: Crossing) -> i64 {
        if self == Self::Surplus { crossing.giving } else { crossing.taking }
    }
}

struct Balancer<'s, 'a> {
    parts: &'s mut Parts<'a>,
    /// For each group, the costs of its cheapest moves to and from each neighbour, if they are known and it has not changed
    /// since.
    crossings: Vec<Option<Vec<Crossing>>>,
    /// Pairs of groups for which a try to move nodes from the first to the second moved none.
    blocked: Vec<(GroupId, GroupId)>,
    /// The cost of a unit of border.
    border_cost: f64,
    random: &'s mut Random,
    meter: &'s Meter,
}

pub fn by_paths(parts: &mut Parts, random: &mut Random, meter: &Meter) -> Result<(), Stop> {
    if parts.is_valid() || parts.sets.faults > 0 {
        return Ok(());
    }
    let crossings = meter.filled(None, parts.targets.len())?;
    let border_cost = RESOLUTION / parts.typical_cut_edge();
    let mut balancer = Balancer { parts, crossings, blocked: Vec::new(), border_cost, random, meter };
    if balancer.needs_exchanges() {
        balancer.settle_inwards()?;
    }
    balancer.run()
}

impl Balancer<'_, '_> {
    fn run(&mut self) -> Result<(), Stop> {
        let mut waiting: Vec<GroupId> =
            self.parts.targets.groups().filter(|&group| self.error(group) != 0).collect();
        self.random.shuffle(&mut waiting);
        let mut failures_left = FAILURES_PER_GROUP * (waiting.len() + 2);
        let mut waiting = VecDeque::from(waiting);
        while failures_left > 0
            && let Some(group) = waiting.pop_front()
        {
            self.meter.spend(cost::VISIT)?;
            let error = self.error(group);
            if error == 0 {
                continue;
            }
            let imbalance = Imbalance::of(error);
            let path = self.path_from(group, error)?;
            let before = self.total_error(&path);
            let mut amount = path.last().map_or(0, |&end| error.abs().min(self.room_for(end, imbalance)));
            for pair in path.windows(2) {
                amount = self.pass_on(pair[0], pair[1], imbalance, amount)?;
            }
            if self.total_error(&path) >= before {
                failures_left -= 1;
            }
            waiting.extend(path.into_iter().skip(1).chain([group]).filter(|&group| self.error(group) != 0));
        }
        Ok(())
    }

    /// What an average node holds of the quantity that is being balanced.
    fn mean_load(&self) -> i64 {
        self.parts.targets.totals[self.parts.targets.lead] / self.parts.level.node_count as i64
    }

    /// Whether a subset sum over several moves can help to hit a window. It needs single cells, and a balanced quantity other
    /// than the size.
    fn can_exchange(&self) -> bool {
        self.parts.targets.lead == 1 && self.parts.level.height == 0
    }

    /// Whether most groups miss a window that is far narrower than a node is heavy.
    fn needs_exchanges(&self) -> bool {
        let parts = &*self.parts;
        let targets = parts.targets;
        let is_narrow = |group| NARROW_FROM * parts.tallies_of(group)[targets.lead].room < self.mean_load();
        let missed = targets.groups().filter(|&group| self.error(group) != 0 && is_narrow(group)).count();
        self.can_exchange() && parts.costs.is_empty() && 2 * missed > targets.len()
    }

    /// Gives each group but one an amount within its window, by trading only with groups whose turn is still to come.
    fn settle_inwards(&mut self) -> Result<(), Stop> {
        let mut is_settled = vec![false; self.parts.targets.len()];
        let centre = GroupId::new(self.random.below(is_settled.len()));
        let order = outwards_from(self.parts, centre, &is_settled, self.meter)?;
        // Over all groups whose turn is still to come: what they hold above the lower ends of their windows, and the windows'
        // widths.
        let mut excess: i64 = order.iter().map(|&group| self.parts.tallies_of(group)[1].excess).sum();
        let mut room: i64 = order.iter().map(|&group| self.parts.tallies_of(group)[1].room).sum();
        for &group in order[1..].iter().rev() {
            is_settled[group] = true;
            self.get_within_a_node(group, &is_settled)?;
            // Aim for the part of this group's window that leaves the unsettled groups a total which fits their windows.
            let own = self.parts.tallies_of(group)[1];
            let least = (excess - room + own.room).clamp(0, own.room);
            let most = excess.clamp(0, own.room);
            if !(least..=most).contains(&own.excess) {
                self.exchange(group, |other| !is_settled[other], least - own.excess..=most - own.excess)?;
            }
            excess -= self.parts.tallies_of(group)[1].excess;
            room -= own.room;
        }
        Ok(())
    }

    /// Moves nodes between a group and its cheapest neighbour that is not settled, until the group misses its window by about
    /// one node.
    fn get_within_a_node(&mut self, group: GroupId, is_settled: &[bool]) -> Result<(), Stop> {
        let error = self.error(group);
        if error.abs() <= self.mean_load() {
            return Ok(());
        }
        let imbalance = Imbalance::of(error);
        let open = self.crossings_of(group)?.into_iter().filter(|crossing| !is_settled[crossing.other]);
        if let Some(cheapest) = open.min_by_key(|&crossing| imbalance.cost_across(crossing)) {
            let (giver, taker) = imbalance.giver_and_taker(group, cheapest.other);
            self.transfer(giver, taker, error.abs() - self.mean_load(), error.abs())?;
        }
        Ok(())
    }

    /// How far a group is above its window, or below it if negative.
    fn error(&self, group: GroupId) -> i64 {
        self.parts.tallies_of(group)[self.parts.targets.lead].error_with(0)
    }

    fn total_error(&self, groups: &[GroupId]) -> i64 {
        groups.iter().map(|&group| self.error(group).abs()).sum()
    }

    /// How much of a surplus, or of a shortage, a group can take over before it has that error itself.
    fn room_for(&self, group: GroupId, imbalance: Imbalance) -> i64 {
        let tally = self.parts.tallies_of(group)[self.parts.targets.lead];
        if imbalance == Imbalance::Surplus { tally.room - tally.excess } else { tally.excess }
    }

    /// The cheapest path to a group that can take over the whole error or has the opposite one, or else to the one that can
    /// take over the most. The path is empty if no group can take any.
    fn path_from(&mut self, start: GroupId, error: i64) -> Result<Vec<GroupId>, Stop> {
        let imbalance = Imbalance::of(error);
        // The shortest-path search runs on the graph of groups, so each `NodeId` here is a group's number.
        let mut search = Dijkstra::new(NodeId(start.0));
        let mut end = start;
        let mut most_room = 0;
        while let Some(group) = search.next().map(|node| GroupId(node.0)) {
            let room = self.room_for(group, imbalance);
            if room >= error.abs() || self.error(group).signum() == -error.signum() {
                end = group;
                break;
            } else if room > most_room {
                end = group;
                most_room = room;
            }
            if self.crossings[group].is_none() {
                self.crossings[group] = Some(self.crossings_of(group)?);
            }
            for &crossing in self.crossings[group].iter().flatten() {
                let cost = imbalance.cost_across(crossing);
                if cost != NEVER && !self.blocked.contains(&imbalance.giver_and_taker(group, crossing.other))
                {
                    let step = STEP + STEP_NOISE * f64::from(self.random.unit());
                    search.offer(NodeId(crossing.other.0), (RESOLUTION * step) as i64 + cost.max(0));
                }
            }
            self.meter.spend(3 * (cost::HEAP + cost::HASH) + cost::times(self.blocked.len(), cost::TOUCH))?;
        }
        if end == start {
            self.blocked.clear();
            return Ok(Vec::new());
        }
        Ok(search.path_back(NodeId(end.0)).iter().rev().map(|node| GroupId(node.0)).collect())
    }

    fn crossings_of(&mut self, group: GroupId) -> Result<Vec<Crossing>, Stop> {
        let level = self.parts.level;
        let mut crossings: Vec<Crossing> = Vec::new();
        // A node that has many edges across the border is weighed only once.
        let mut is_weighed = FxHashSet::default();
        let mut takers = Vec::new();
        let border = self.parts.borders[group].len();
        let stride = border.div_ceil(MOST_WEIGHED).max(1);
        let offset = if stride > 1 { self.random.below(stride) } else { 0 };
        for index in (offset..border).step_by(stride) {
            let node = self.parts.borders[group][index];
            takers.clear();
            for outside in level.around(node).take(MOST_WEIGHED) {
                let other = self.parts.labels[outside];
                if other == group || other == WALL {
                    continue;
                }
                let known =
                    crossings.iter().position(|known| known.other == other).unwrap_or(crossings.len());
                if known == crossings.len() {
                    crossings.push(Crossing { other, giving: NEVER, taking: NEVER });
                }
                let crossing = &mut crossings[known];
                if !takers.contains(&other) {
                    takers.push(other);
                    crossing.giving = self.cost_with_risk(node, other, crossing.giving);
                    self.meter.charge(cost::edges(level.mean_degree()) / 2);
                }
                if level.ring.is_some() || is_weighed.insert(outside) {
                    crossing.taking = self.cost_with_risk(outside, group, crossing.taking);
                    self.meter.charge(cost::edges(level.mean_degree()) / 2);
                }
                self.meter.spend(cost::VISIT + cost::times(known, 1))?;
            }
        }
        Ok(crossings)
    }

    /// What a move costs, with a surcharge if it may cut its group in two, but at most `most`. That test is slow, so it is
    /// skipped if the cost reaches `most` without it.
    fn cost_with_risk(&mut self, node: NodeId, to: GroupId, most: i64) -> i64 {
        let cost = self.cost(node, to);
        if cost >= most {
            most
        } else if self.parts.is_simple(node, self.meter) {
            cost
        } else {
            most.min(cost + (RESOLUTION * RISKY_MOVE) as i64)
        }
    }

    /// What a move adds to the border and to the costs of places.
    fn cost(&self, node: NodeId, to: GroupId) -> i64 {
        let parts = &*self.parts;
        let level = parts.level;
        let from = parts.labels[node];
        let is_tied_to_others = level.sets.of(node).first().is_some_and(|&set| level.sets.is_together(set));
        if !parts.is_movable(node) || is_tied_to_others {
            return NEVER;
        }
        let mut cost = self.border_cost * parts.added_border(Flip { node, from, to }) as f64;
        if parts.costs.adds_border {
            cost += self.border_cost * parts.costs.added(node, from, to) as f64;
        } else if !parts.costs.is_empty() {
            let lead = parts.targets.lead;
            let lightness =
                parts.targets.totals[lead] as f64 / (level.node_count as f64 * level.load(node)[lead] as f64);
            let edges = (EDGES_PER_COST * lightness)
                .clamp(*EDGES_PER_COST_RANGE.start(), *EDGES_PER_COST_RANGE.end());
            cost += RESOLUTION * edges * parts.costs.reduced(node, level.load(node), from, to);
        }
        cost.min(1e15) as i64
    }

    /// Moves about `amount` of an error from `group` to `next`, and returns how much of it `next` must pass on.
    fn pass_on(
        &mut self,
        group: GroupId,
        next: GroupId,
        imbalance: Imbalance,
        amount: i64,
    ) -> Result<i64, Stop> {
        if amount <= 0 {
            return Ok(0);
        }
        let (giver, taker) = imbalance.giver_and_taker(group, next);
        let before = self.parts.leading_amount(taker);
        let most = self.room_for(group, imbalance.opposite()).max(amount);
        let mut moved = self.transfer(giver, taker, amount, most)?;
        if moved < amount && self.can_exchange() {
            self.exchange(taker, |other| other == giver, amount - moved..=most - moved)?;
            moved = self.parts.leading_amount(taker) - before;
        }
        if moved == 0 {
            self.blocked.push((giver, taker));
        }
        self.crossings[group] = None;
        self.crossings[next] = None;
        Ok(moved.min(-self.room_for(next, imbalance)))
    }

    /// Moves a few cheap nodes between `group` and the groups that `is_partner` accepts, either way, so that its amount changes
    /// by a number in `sum`.
    fn exchange(
        &mut self,
        group: GroupId,
        is_partner: impl Fn(GroupId) -> bool,
        sum: RangeInclusive<i64>,
    ) -> Result<bool, Stop> {
        let mut flips = border_flips(self.parts, group, is_partner, self.random, self.meter)?;
        for priced in &mut flips {
            priced.price += self.cost(priced.flip.node, priced.flip.to) + RESOLUTION as i64;
        }
        flips.sort_by_cached_key(|priced| priced.price);
        flips.truncate(EXCHANGE_FLIPS);
        exchange(self.parts, group, &flips, &Wanted { size: None, sum }, EXCHANGE_HALF, self.meter)
    }

    /// Moves the cheapest nodes until they weigh `least`, but no more than `most`, and returns their weight.
    fn transfer(&mut self, from: GroupId, to: GroupId, least: i64, most: i64) -> Result<i64, Stop> {
        let level = self.parts.level;
        let lead = self.parts.targets.lead;
        // Of equally cheap nodes the one that was queued first goes first, so that the border advances a line at a time.
        let mut cheapest = BinaryHeap::new();
        let mut turn = 0_u32;
        let mut moved = 0;
        let mut unseen = self.parts.borders[from].clone();
        while moved < least {
            for node in unseen.drain(..) {
                if self.parts.labels[node] == from && !self.parts.is_hub(node) && self.parts.touches(node, to)
                {
                    cheapest.push(Reverse((self.cost(node, to), turn, node)));
                    turn += 1;
                    self.meter.charge(cost::HEAP / 2);
                }
                self.meter.spend(cost::SCAN + cost::times(level.mean_degree(), 1))?;
            }
            let Some(Reverse((cost, _, node))) = cheapest.pop() else { break };
            self.meter.spend(cost::HEAP + cost::VISIT)?;
            if self.parts.labels[node] != from || cost == NEVER {
                continue;
            }
            // Whether a node may cut its group is slow to tell, so that waits until it is the cheapest.
            let with_risk = self.cost_with_risk(node, to, NEVER);
            if with_risk > cost {
                cheapest.push(Reverse((with_risk, turn, node)));
            } else if self.parts.gather_move(node, FLOOD_LIMIT, self.meter) {
                let weight: i64 = self.parts.moving.iter().map(|&node| level.load(node)[lead]).sum();
                if moved + weight <= most && self.parts.added_set_faults_of_moving(to) <= 0 {
                    moved += weight;
                    unseen.extend(self.parts.moving.iter().flat_map(|&node| level.around(node)));
                    self.parts.flip_moving(to, self.meter);
                }
            }
        }
        Ok(moved)
    }
}
