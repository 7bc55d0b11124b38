//! Greedy graph growing (Karypis and Kumar, 1998): groups grow from seeds, the emptiest first.

use std::collections::{BinaryHeap, VecDeque};
use std::ops::Range;

use super::islands;
use crate::partition::graph::{Bfs, GroupId, Node};
use crate::partition::local::error::{Attempted, GaveUp};
use crate::partition::local::level::{Level, WALL};
use crate::partition::local::targets::Targets;
use crate::runtime::{Meter, Random, Stop, Work};

/// The label of a node that no group has yet.
pub const FREE: GroupId = GroupId(u32::MAX - 1);

/// A seed is the farthest from the other seeds of this many draws.
const SEED_DRAWS: usize = 4;

/// Connected groups that don't cover everything yet.
pub struct Growth<'a> {
    pub level: &'a Level,
    pub targets: &'a Targets,
    pub labels: Vec<GroupId>,
    /// By group: nodes next to it, nearest first.
    fringes: Vec<VecDeque<Node>>,
    /// By group, in the leading quantity.
    held: Vec<f64>,
}

/// A labelling grown from the pins, and from seeds that are spread over the islands.
pub fn grown(
    level: &Level,
    targets: &Targets,
    random: &mut Random,
    meter: &Meter,
) -> Attempted<Vec<GroupId>> {
    let islands = islands::allot(level, targets, random, meter)?;
    let mut growth = Growth::new(level, targets, meter)?;
    let mut distances = meter.filled(u32::MAX, level.span)?;
    if !level.pins.is_empty() {
        growth.plant_pins(&mut distances, random, meter)?;
    }
    let mut queue = VecDeque::new();
    for island in islands.list.iter().filter(|island| !island.unpinned_groups.is_empty()) {
        let nodes = &islands.nodes[island.nodes.clone()];
        let mut weight_before = vec![0.0];
        for (index, &node) in nodes.iter().enumerate() {
            weight_before.push(weight_before[index] + level.load(node)[targets.lead] as f64 + 1e-3);
            meter.spend(4)?;
        }
        for &group in &island.unpinned_groups {
            let draws = (0..SEED_DRAWS).map(|_| {
                let weight = f64::from(random.unit()) * weight_before[nodes.len()];
                weight_before.partition_point(|&before| before <= weight) - 1
            });
            let farthest = draws.max_by_key(|&index| distances[nodes[index]]).ok_or(GaveUp)?;
            let mut seeds = nodes[farthest..].iter().chain(nodes).copied();
            let seed = seeds
                .find(|&node| {
                    meter.charge(2);
                    growth.labels[node] == FREE
                })
                .ok_or(GaveUp)?;
            growth.take(seed, group);
            distances[seed] = 0;
            queue.push_back(seed);
            growth.lower_distances(&mut queue, &mut distances, meter)?;
        }
    }
    growth.fill(meter)
}

impl<'a> Growth<'a> {
    fn new(level: &'a Level, targets: &'a Targets, meter: &Meter) -> Result<Self, Stop> {
        let mut labels = meter.filled(WALL, level.span)?;
        for node in level.nodes() {
            labels[node] = FREE;
            meter.spend(1)?;
        }
        let fringes = meter.filled(VecDeque::new(), targets.len())?;
        Ok(Self { level, targets, labels, fringes, held: vec![0.0; targets.len()] })
    }

    /// Keeps the piece of each group that has its pins, or else the largest, and grows those over the rest, which may
    /// be [`FREE`]. Gives up if a group has no node, or pins in several pieces.
    pub fn from_largest_pieces(
        level: &'a Level,
        targets: &'a Targets,
        labels: Vec<GroupId>,
        meter: &Meter,
    ) -> Attempted<Vec<GroupId>> {
        let mut bfs = Bfs::new(level.span);
        let mut largest = vec![0..0; targets.len()];
        for first in level.nodes() {
            meter.spend(1)?;
            let start = bfs.reached().len();
            let group = labels[first];
            if bfs.has_reached(first) || group == FREE {
                continue;
            }
            let members = |node| level.around(node).filter(|&other| labels[other] == group);
            let piece = bfs.flood(first, members, meter)?;
            let is_pinned = group.index() >= targets.unpinned;
            if is_pinned && piece.iter().any(|&node| level.pin(node).is_some()) {
                if !std::mem::replace(&mut largest[group], start..start + piece.len()).is_empty() {
                    return Err(GaveUp);
                }
            } else if !is_pinned && piece.len() > largest[group].len() {
                largest[group] = start..start + piece.len();
            }
        }
        if largest.iter().any(Range::is_empty) {
            return Err(GaveUp);
        } else if largest.iter().map(Range::len).sum::<usize>() == level.node_count {
            return Ok(labels);
        }
        let mut growth = Self::new(level, targets, meter)?;
        for (group, piece) in targets.groups().zip(largest) {
            meter.for_each(&bfs.reached()[piece], 4, |&node| growth.hold(node, group))?;
        }
        for node in level.nodes() {
            if growth.labels[node] == FREE {
                for group in level.around(node).map(|other| growth.labels[other]) {
                    growth
                        .fringes
                        .get_mut(group.index())
                        .into_iter()
                        .for_each(|fringe| fringe.push_back(node));
                }
            }
            meter.spend(2)?;
        }
        growth.fill(meter)
    }

    /// Spreads the distances of the nodes in `queue` to wherever they are shorter. Unlike a flood, it comes
    /// back to nodes, and stops where an earlier seed is nearer.
    pub fn lower_distances(
        &self,
        queue: &mut VecDeque<Node>,
        distances: &mut [u32],
        meter: &Meter,
    ) -> Result<(), Stop> {
        while let Some(node) = queue.pop_front() {
            for other in self.level.around(node) {
                if self.level.is_node(other) && distances[other] > distances[node] + 1 {
                    distances[other] = distances[node] + 1;
                    queue.push_back(other);
                }
            }
            meter.spend(15)?;
        }
        Ok(())
    }

    /// The share of its aim that a group holds.
    pub fn fullness(&self, group: GroupId) -> f64 {
        self.held[group] / self.targets.aim(group).max(1e-9)
    }

    fn hold(&mut self, node: Node, group: GroupId) {
        self.labels[node] = group;
        self.held[group] += self.level.load(node)[self.targets.lead] as f64 + 1e-3;
    }

    pub fn take(&mut self, node: Node, group: GroupId) {
        self.hold(node, group);
        let free = self.level.around(node).filter(|&other| self.labels[other] == FREE);
        self.fringes[group].extend(free);
    }

    /// Grows the groups until no node is free. Gives up if an island has no group.
    pub fn fill(mut self, meter: &Meter) -> Attempted<Vec<GroupId>> {
        // Non-negative floats are ordered like their bits.
        let rank = |growth: &Self, group: GroupId| (-(growth.fullness(group).to_bits() as i64), group.0);
        let mut emptiest: BinaryHeap<_> = self.targets.groups().map(|group| rank(&self, group)).collect();
        while let Some(group) = emptiest.pop().map(|(_, group)| GroupId(group)) {
            while let Some(node) = self.fringes[group].pop_front() {
                meter.spend(3)?;
                if self.labels[node] == FREE {
                    self.take(node, group);
                    emptiest.push(rank(&self, group));
                    meter.charge(60);
                    break;
                }
            }
        }
        meter.spend(self.labels.len() as Work / 4)?;
        if self.labels.contains(&FREE) { Err(GaveUp) } else { Ok(self.labels) }
    }
}
