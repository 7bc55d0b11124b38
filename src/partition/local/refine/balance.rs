//! Brings every group within its window for the leading quantity, by moving nodes along paths of groups (after
//! Sanders and Schulz, "Think locally, act globally", 2013).
//!
//! A group that holds too much gives to a neighbour, which passes as much on, until it reaches a group with room.
//! The path is the cheapest in border, and every group stays in one piece.
//!
//! Where windows are far narrower than a node is heavy, each step of a path needs an exchange of several nodes. Then groups are
//! first settled from the outside in, with one exchange each.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use super::subset_sum::{Wanted, border_flips, exchange};
use crate::partition::graph::{Bfs, GroupId, Node};
use crate::partition::local::dijkstra::Dijkstra;
use crate::partition::local::level::WALL;
use crate::partition::local::params::BALANCE;
use crate::partition::local::parts::{Flip, Parts};
use crate::runtime::{Meter, Random, Stop, Work};

/// Costs are whole numbers, in this many parts of a typical cut edge.
const RESOLUTION: f64 = 16.0;

/// The cost of a node that can't go alone.
const NEVER: i64 = i64::MAX;

/// The cheapest moves between a group and one of its neighbours.
#[derive(Clone, Copy)]
struct Crossing {
    other: GroupId,
    giving: i64,
    taking: i64,
}

struct Balancer<'s, 'a> {
    parts: &'s mut Parts<'a>,
    /// By group, while they are known.
    crossings: Vec<Option<Vec<Crossing>>>,
    /// Pairs of giver and taker between which nothing could move.
    blocked: Vec<(GroupId, GroupId)>,
    /// What a unit of border costs.
    scale: f64,
    random: &'s mut Random,
    meter: &'s Meter,
}

pub fn by_paths(parts: &mut Parts, random: &mut Random, meter: &Meter) -> Result<(), Stop> {
    if parts.is_valid() || parts.sets.faults > 0 {
        return Ok(());
    }
    let crossings = meter.filled(None, parts.targets.len())?;
    let scale = RESOLUTION / parts.grain();
    let mut balancer = Balancer { parts, crossings, blocked: Vec::new(), scale, random, meter };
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
        let mut failures = BALANCE.failures_per_group * (waiting.len() + 2);
        let mut waiting = VecDeque::from(waiting);
        while let Some(group) = waiting.pop_front().filter(|_| failures > 0) {
            self.meter.spend(10)?;
            let error = self.error(group);
            if error == 0 {
                continue;
            }
            let path = self.path_from(group, error)?;
            let total_error = |this: &Self| path.iter().map(|&group| this.error(group).abs()).sum::<i64>();
            let before = total_error(self);
            let mut amount = path.last().map_or(0, |&end| error.abs().min(self.spare(end, error.signum())));
            for pair in path.windows(2) {
                amount = self.pass_on(pair[0], pair[1], error.signum(), amount)?;
            }
            failures -= usize::from(total_error(self) >= before);
            waiting.extend(path.into_iter().skip(1).chain([group]).filter(|&group| self.error(group) != 0));
        }
        Ok(())
    }

    fn mean_load(&self) -> i64 {
        self.parts.targets.totals[self.parts.targets.lead] / self.parts.level.node_count as i64
    }

    /// Whether most groups miss a window that is far narrower than a node is heavy.
    fn needs_exchanges(&self) -> bool {
        let parts = &*self.parts;
        let targets = self.parts.targets;
        let is_narrow =
            |group| BALANCE.narrow_from * parts.tallies_of(group)[targets.lead].room < self.mean_load();
        let missed = targets.groups().filter(|&group| self.error(group) != 0 && is_narrow(group)).count();
        targets.lead == 1 && parts.level.height == 0 && parts.costs.is_empty() && 2 * missed > targets.len()
    }

    /// Goes backwards through a breadth-first search of the groups, so that each has a neighbour that is still to come.
    fn settle_inwards(&mut self) -> Result<(), Stop> {
        // Here the groups are the nodes.
        let count = self.parts.targets.len();
        let mut bfs = Bfs::new(self.parts.targets.len());
        let neighbours = |group: Node| {
            self.meter.charge(20 * self.parts.borders[group].len() as Work);
            self.parts.neighbours_of(GroupId(group.0)).map(|other| Node(other.0))
        };
        let order = bfs.flood(Node::new(self.random.below(count)), neighbours, self.meter)?;
        let mut is_settled = vec![false; count];
        let tallies = order.iter().map(|group| self.parts.tallies_of(GroupId(group.0))[1]);
        let (mut excess, mut room) =
            tallies.fold((0, 0), |(excess, room), tally| (excess + tally.excess, room + tally.room));
        for group in order[1..].iter().rev().map(|group| GroupId(group.0)) {
            is_settled[group] = true;
            let error = self.error(group);
            if error.abs() > self.mean_load() {
                let open =
                    self.crossings_of(group)?.into_iter().filter(|crossing| !is_settled[crossing.other]);
                if let Some(Crossing { other, .. }) =
                    open.min_by_key(|crossing| if error > 0 { crossing.giving } else { crossing.taking })
                {
                    let (giver, taker) = if error > 0 { (group, other) } else { (other, group) };
                    self.transfer(giver, taker, error.abs() - self.mean_load(), error.abs())?;
                }
            }
            // What it ends with must leave the others an amount that they can hold.
            let own = self.parts.tallies_of(group)[1];
            let least = (excess - room + own.room).clamp(0, own.room);
            let most = excess.clamp(0, own.room);
            if !(least..=most).contains(&own.excess) {
                self.exchange(
                    &|other| !is_settled[other],
                    group,
                    &Wanted { size: None, sum: least - own.excess..=most - own.excess },
                )?;
            }
            excess -= self.parts.tallies_of(group)[1].excess;
            room -= own.room;
        }
        Ok(())
    }

    /// How far a group is above its window, or below it if negative.
    fn error(&self, group: GroupId) -> i64 {
        self.parts.tallies_of(group)[self.parts.targets.lead].error_with(0)
    }

    /// What a group can take before it is above its window, or with a `sign` of −1 give before it is below it.
    fn spare(&self, group: GroupId, sign: i64) -> i64 {
        let tally = self.parts.tallies_of(group)[self.parts.targets.lead];
        if sign > 0 { tally.room - tally.excess } else { tally.excess }
    }

    /// The cheapest path to a group that can make up for the error or has the opposite one, or else to the one that can do
    /// the most. It is empty if none can do anything.
    fn path_from(&mut self, start: GroupId, error: i64) -> Result<Vec<GroupId>, Stop> {
        // Here the groups are the nodes.
        let mut search = Dijkstra::new(Node(start.0));
        let mut end = start;
        let mut most_spare = 0;
        while let Some(group) = search.next().map(|node| GroupId(node.0)) {
            let spare = self.spare(group, error.signum());
            if spare >= error.abs() || self.error(group).signum() == -error.signum() {
                end = group;
                break;
            } else if spare > most_spare {
                end = group;
                most_spare = spare;
            }
            if self.crossings[group].is_none() {
                self.crossings[group] = Some(self.crossings_of(group)?);
            }
            for &Crossing { other, giving, taking } in self.crossings[group].iter().flatten() {
                let (cost, pair) =
                    if error > 0 { (giving, (group, other)) } else { (taking, (other, group)) };
                if cost != NEVER && !self.blocked.contains(&pair) {
                    let step = BALANCE.step + BALANCE.step_noise * f64::from(self.random.unit());
                    search.offer(Node(other.0), (RESOLUTION * step) as i64 + cost.max(0));
                }
            }
            self.meter.spend(300 + 4 * self.blocked.len() as Work)?;
        }
        if end == start {
            self.blocked.clear();
            return Ok(Vec::new());
        }
        Ok(search.path_back(Node(end.0)).iter().rev().map(|node| GroupId(node.0)).collect())
    }

    fn crossings_of(&mut self, group: GroupId) -> Result<Vec<Crossing>, Stop> {
        let level = self.parts.level;
        let mut crossings = Vec::<Crossing>::new();
        for index in 0..self.parts.borders[group].len() {
            let node = self.parts.borders[group][index];
            for outside in level.around(node) {
                let other = self.parts.labels[outside];
                if other == group || other == WALL {
                    continue;
                }
                let place = crossings.iter().position(|known| known.other == other).unwrap_or_else(|| {
                    crossings.push(Crossing { other, giving: NEVER, taking: NEVER });
                    crossings.len() - 1
                });
                let Crossing { giving, taking, .. } = crossings[place];
                crossings[place] = Crossing {
                    other,
                    giving: self.cost_below(node, other, giving),
                    taking: self.cost_below(outside, group, taking),
                };
                self.meter.spend(20 + (place + 4 * level.mean_degree()) as Work)?;
            }
        }
        Ok(crossings)
    }

    /// What a move costs, or `most` if that is less. A node that may cut its group counts as a long border.
    fn cost_below(&mut self, node: Node, to: GroupId, most: i64) -> i64 {
        let cost = self.cost(node, to);
        if cost >= most {
            return most;
        }
        if self.parts.is_simple(node, self.meter) {
            cost
        } else {
            most.min(cost + (RESOLUTION * BALANCE.risky_move) as i64)
        }
    }

    /// What a move adds to the border. Leaving home costs more the lighter the node is, since more such must then move.
    fn cost(&self, node: Node, to: GroupId) -> i64 {
        let parts = &*self.parts;
        let from = self.parts.labels[node];
        let level = parts.level;
        let lead = parts.targets.lead;
        if !parts.is_movable(node)
            || level.sets.of(node).first().is_some_and(|&set| level.sets.is_together(set))
        {
            return NEVER;
        }
        let mut cost = self.scale * parts.added_border(Flip { node, from, to }) as f64;
        if !parts.costs.is_empty() {
            let lightness =
                parts.targets.totals[lead] as f64 / (level.node_count as f64 * level.load(node)[lead] as f64);
            let length = (BALANCE.move_length * lightness)
                .clamp(*BALANCE.move_lengths.start(), *BALANCE.move_lengths.end());
            cost += RESOLUTION * length * parts.costs.reduced(node, level.load(node), from, to);
        }
        cost.min(1e15) as i64
    }

    /// Moves about `amount` of an error from `group` to `next`, and returns what `next` must pass on.
    fn pass_on(&mut self, group: GroupId, next: GroupId, sign: i64, amount: i64) -> Result<i64, Stop> {
        if amount <= 0 {
            return Ok(0);
        }
        let (giver, taker) = if sign > 0 { (group, next) } else { (next, group) };
        let before = self.spare(taker, -1);
        let most = self.spare(group, -sign).max(amount);
        let mut moved = self.transfer(giver, taker, amount, most)?;
        if moved < amount && self.parts.targets.lead == 1 && self.parts.level.height == 0 {
            self.exchange(
                &|other| other == giver,
                taker,
                &Wanted { size: None, sum: amount - moved..=most - moved },
            )?;
            moved = self.spare(taker, -1) - before;
        }
        if moved == 0 {
            self.blocked.push((giver, taker));
        }
        self.crossings[group] = None;
        self.crossings[next] = None;
        Ok(moved.min(-self.spare(next, sign)))
    }

    /// Where single nodes are too heavy: a few flips either way that together bring the taker what is wanted.
    fn exchange(
        &mut self,
        is_partner: &dyn Fn(GroupId) -> bool,
        taker: GroupId,
        wanted: &Wanted,
    ) -> Result<bool, Stop> {
        let flips = border_flips(self.parts, taker, is_partner, self.random, self.meter)?;
        let mut ranked: Vec<(i64, u64)> =
            flips.iter().zip(0..).map(|(flip, index)| (self.cost(flip.node, flip.to), index)).collect();
        ranked.sort_unstable();
        let cheapest: Vec<_> = ranked
            .iter()
            .take(BALANCE.exchange_flips)
            .map(|&(cost, index)| (flips[index as usize], cost + RESOLUTION as i64))
            .collect();
        exchange(self.parts, taker, &cheapest, wanted, BALANCE.exchange_half, self.meter)
    }

    /// Moves the cheapest nodes until they weigh `least`, but no more than `most`, and returns their weight.
    fn transfer(&mut self, from: GroupId, to: GroupId, least: i64, most: i64) -> Result<i64, Stop> {
        let level = self.parts.level;
        let lead = self.parts.targets.lead;
        // A cost, a turn and a node. Among equals the earliest goes first, so that the border advances a line at a time.
        let mut cheapest = BinaryHeap::new();
        let mut turn = Node(0);
        let mut moved = 0;
        let mut fresh = self.parts.borders[from].clone();
        loop {
            for node in fresh.drain(..) {
                if self.parts.labels[node] == from && !self.parts.is_hub(node) && self.parts.touches(node, to)
                {
                    cheapest.push(Reverse((self.cost(node, to), turn, node)));
                    turn.0 += 1;
                    self.meter.charge(40);
                }
                self.meter.spend(2 + level.mean_degree() as Work)?;
            }
            let Some(Reverse((cost, _, node))) = cheapest.pop().filter(|_| moved < least) else {
                return Ok(moved);
            };
            self.meter.spend(80)?;
            if self.parts.labels[node] != from || cost == NEVER {
                continue;
            }
            // Whether a node may cut its group is slow to tell, so that waits until it is the cheapest.
            let with_risk = self.cost_below(node, to, NEVER);
            if with_risk > cost {
                cheapest.push(Reverse((with_risk, turn, node)));
            } else if self.parts.gather_move(node, BALANCE.flood_limit, self.meter) {
                let weight: i64 = self.parts.moving.iter().map(|&node| level.load(node)[lead]).sum();
                if moved + weight <= most && self.parts.added_set_faults_of_moving(to) <= 0 {
                    moved += weight;
                    self.parts.moving.iter().for_each(|&node| fresh.extend(level.around(node)));
                    self.parts.flip_moving(to, self.meter);
                }
            }
        }
    }
}
