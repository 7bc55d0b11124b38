//! Greedy graph growing (Karypis and Kumar, 1998): groups grow from seeds, and the emptiest group takes the next node.
//!
//! ```text
//! seeds      after four turns     in the end
//! A . .      A A .                A A A
//! . . .      A . B                A A B
//! . . B      . B B                B B B
//! ```
//!
//! A group only takes nodes next to it, so it is always connected. A group that gets walled in stays too small, which is left
//! to the refiners. Growing takes time in proportion to n log k, for n nodes and k groups.
//!
//! A pinned group starts from a tree that joins its pins. An unpinned group starts from a seed far from the other groups.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};
use std::mem::replace;

use super::{allot_islands, pieces};
use crate::partition::graph::{GroupId, NodeId};
use crate::partition::local::dijkstra::{CorridorLimits, NodeAccess, corridor};
use crate::partition::local::level::{Level, WALL};
use crate::partition::local::targets::Targets;
use crate::partition::local::{Attempted, GaveUp};
use crate::rows::Rows;
use crate::runtime::{Meter, Random, Stop, cost};

/// The label of a node that no group has yet.
pub const FREE: GroupId = GroupId(u32::MAX - 1);

/// A seed is the farthest from the other seeds among this many random nodes. More draws spread the seeds more evenly, and
/// vary them less.
const SEED_DRAWS: usize = 4;

/// What a path between two pins pays for a free node, before noise. A node beside another group costs more, because taking
/// it may wall that group in.
const STEP: i64 = 8;
const STEP_BESIDE_OTHERS: i64 = 24;

/// A labelling grown from the pins, and from seeds that are spread over the islands.
pub fn grown(
    level: &Level,
    targets: &Targets,
    random: &mut Random,
    meter: &Meter,
) -> Attempted<Vec<GroupId>> {
    let islands = allot_islands(level, targets, random, meter)?;
    let mut growth = GreedyGrowth::new(level, targets, meter)?;
    let mut distances = meter.filled(u32::MAX, level.span)?;
    if !level.pins.is_empty() {
        growth.plant_pins(&mut distances, random)?;
    }
    for island in islands.iter().filter(|island| !island.unpinned_groups.is_empty()) {
        growth.plant_seeds(&island.nodes, &island.unpinned_groups, &mut distances, random)?;
    }
    growth.fill()
}

/// Makes the groups of a labelling connected. Each keeps the piece that has its pins, or else its largest, and those pieces grow
/// over the rest. Some labels may be [`FREE`]. Gives up if a group has no node, or has pins in several pieces.
pub fn grown_from_largest_pieces(
    level: &Level,
    targets: &Targets,
    labels: Vec<GroupId>,
    meter: &Meter,
) -> Attempted<Vec<GroupId>> {
    let pieces = pieces(level, |node| labels[node], meter)?;
    let mut kept = largest_pieces(&pieces, &labels, targets, meter)?;
    if !level.pins.is_empty() {
        let mut has_pinned_piece = vec![false; targets.len()];
        for piece in pieces.iter() {
            meter.spend(cost::times(piece.len(), cost::SCAN))?;
            let Some(group) = piece.iter().find_map(|&node| level.pin(node)) else { continue };
            if replace(&mut has_pinned_piece[group], true) {
                return Err(GaveUp);
            }
            kept[group] = piece;
        }
    }
    if kept.iter().any(|piece| piece.is_empty()) {
        return Err(GaveUp);
    } else if pieces.len() == targets.len() {
        return Ok(labels);
    }
    let mut growth = GreedyGrowth::new(level, targets, meter)?;
    for (group, piece) in targets.groups().zip(kept) {
        meter.for_each(piece, cost::TOUCH, |&node| growth.hold(node, group))?;
    }
    // Most nodes keep their group, so each group's list of free neighbours is quicker to make by going through the free nodes.
    meter.for_each(level.nodes(), cost::SCAN, |node| {
        if growth.labels[node] == FREE {
            let nearby = level.around(node).map(|other| growth.labels[other]);
            for group in nearby.filter(|group| ![FREE, WALL].contains(group)) {
                growth.fringes[group].push_back(node);
            }
        }
    })?;
    growth.fill()
}

/// For each group, the largest of the `pieces` of a labelling. A group without nodes gets an empty slice.
pub fn largest_pieces<'a>(
    pieces: &'a Rows<NodeId>,
    labels: &[GroupId],
    targets: &Targets,
    meter: &Meter,
) -> Result<Vec<&'a [NodeId]>, Stop> {
    let mut largest: Vec<&[NodeId]> = meter.filled(&[][..], targets.len())?;
    meter.for_each(pieces.iter(), cost::TOUCH, |piece| {
        let group = labels[piece[0]];
        if group != FREE && piece.len() > largest[group].len() {
            largest[group] = piece;
        }
    })?;
    Ok(largest)
}

/// Connected groups that don't cover the level yet.
struct GreedyGrowth<'a> {
    level: &'a Level,
    targets: &'a Targets,
    labels: Vec<GroupId>,
    /// For each group, the nodes next to it, nearest to its seed first. Some of them have been taken since.
    fringes: Vec<VecDeque<NodeId>>,
    /// For each group, the sum of the [`weight`](Self::weight)s of its nodes.
    held: Vec<f64>,
    meter: &'a Meter,
}

impl<'a> GreedyGrowth<'a> {
    fn new(level: &'a Level, targets: &'a Targets, meter: &'a Meter) -> Result<Self, Stop> {
        let mut labels = meter.filled(WALL, level.span)?;
        meter.for_each(level.nodes(), cost::SCAN, |node| labels[node] = FREE)?;
        let fringes = meter.filled(VecDeque::new(), targets.len())?;
        Ok(Self { level, targets, labels, fringes, held: vec![0.0; targets.len()], meter })
    }

    /// What a node holds of the most tightly held quantity, and a little more, so that groups also take turns among nodes that
    /// hold nothing.
    fn weight(&self, node: NodeId) -> f64 {
        self.level.load(node)[self.targets.lead] as f64 + 1e-3
    }

    /// The share of its aim that a group holds.
    fn fullness(&self, group: GroupId) -> f64 {
        self.held[group] / self.targets.aim(group).max(1e-9)
    }

    /// Gives a node to a group, without queueing the node's neighbours for the group to take.
    fn hold(&mut self, node: NodeId, group: GroupId) {
        self.labels[node] = group;
        self.held[group] += self.weight(node);
    }

    /// Gives a node to a group, and queues the node's free neighbours for the group to take later.
    fn take(&mut self, node: NodeId, group: GroupId) {
        self.hold(node, group);
        let free = self.level.around(node).filter(|&other| self.labels[other] == FREE);
        self.fringes[group].extend(free);
    }

    /// Grows the groups until no node is free. Gives up if an island has no group.
    fn fill(mut self) -> Attempted<Vec<GroupId>> {
        // Floats that are not negative are ordered like their bits.
        let entry = |growth: &Self, group| Reverse((growth.fullness(group).to_bits(), group));
        let mut emptiest: BinaryHeap<_> = self.targets.groups().map(|group| entry(&self, group)).collect();
        while let Some(Reverse((_, group))) = emptiest.pop() {
            while let Some(node) = self.fringes[group].pop_front() {
                self.meter.spend(cost::SCAN)?;
                if self.labels[node] == FREE {
                    self.take(node, group);
                    emptiest.push(entry(&self, group));
                    self.meter.charge(cost::HEAP);
                    break;
                }
            }
        }
        if self.labels.contains(&FREE) { Err(GaveUp) } else { Ok(self.labels) }
    }

    /// Gives each of the `groups` one free node of an island. Heavy nodes are drawn more often, since they need more groups.
    fn plant_seeds(
        &mut self,
        island: &[NodeId],
        groups: &[GroupId],
        distances: &mut [u32],
        random: &mut Random,
    ) -> Attempted<()> {
        let mut total = 0.0;
        let mut weight_before = Vec::with_capacity(island.len());
        self.meter.for_each(island, cost::TOUCH, |&node| {
            weight_before.push(total);
            total += self.weight(node);
        })?;
        for &group in groups {
            let draws = (0..SEED_DRAWS).map(|_| {
                let weight = f64::from(random.unit()) * total;
                weight_before.partition_point(|&before| before <= weight) - 1
            });
            let farthest = draws.max_by_key(|&index| distances[island[index]]).ok_or(GaveUp)?;
            let mut seeds =
                island[farthest..].iter().chain(island).inspect(|_| self.meter.charge(cost::SCAN));
            let &seed = seeds.find(|&&node| self.labels[node] == FREE).ok_or(GaveUp)?;
            self.take(seed, group);
            self.lower_distances(&[seed], distances)?;
        }
        Ok(())
    }

    /// Takes new `sources` into the `distances`, which give each node's steps to the nearest seed or pin. The search stops
    /// where an earlier source is as near.
    fn lower_distances(&self, sources: &[NodeId], distances: &mut [u32]) -> Result<(), Stop> {
        self.meter.for_each(sources, cost::TOUCH, |&source| distances[source] = 0)?;
        let mut queue: VecDeque<NodeId> = sources.iter().copied().collect();
        while let Some(node) = queue.pop_front() {
            for other in self.level.around(node) {
                if self.level.is_node(other) && distances[other] > distances[node] + 1 {
                    distances[other] = distances[node] + 1;
                    queue.push_back(other);
                }
            }
            self.meter.spend(cost::VISIT)?;
        }
        Ok(())
    }

    /// Puts the pinned groups on their pins, joins each group's pins, and extends it away from the other pins. Gives up if some
    /// group's pins can't be joined.
    fn plant_pins(&mut self, distances: &mut [u32], random: &mut Random) -> Attempted<()> {
        let Self { level, targets, meter, .. } = *self;
        let mut pinned = Vec::new();
        meter.for_each(level.nodes(), cost::SCAN, |node| {
            if let Some(group) = level.pin(node) {
                self.take(node, group);
                pinned.push(node);
            }
        })?;
        self.lower_distances(&pinned, distances)?;
        let pins = Rows::grouped(
            targets.len(),
            pinned.iter().map(|&node| (self.labels[node].index(), node)),
            meter,
        )?;
        let mut groups: Vec<GroupId> = GroupId::range(targets.unpinned..targets.len()).collect();
        random.shuffle(&mut groups);
        let mut is_joined = vec![false; level.span];
        for &group in &groups {
            self.join(group, &pins[group], &mut is_joined, random)?;
        }
        let tips = groups.iter().map(|&group| pins[group][0]).collect();
        Ok(self.lead_outward(tips, distances, random)?)
    }

    /// Grows a Steiner tree, by a shortest path from each pin to the tree so far (Imase and Waxman, 1991). `is_joined` marks the
    /// nodes of the trees.
    fn join(
        &mut self,
        group: GroupId,
        pins: &[NodeId],
        is_joined: &mut [bool],
        random: &mut Random,
    ) -> Attempted<()> {
        let noise = 1 << random.below(8);
        is_joined[pins[0]] = true;
        for &pin in &pins[1..] {
            let is_foreign = |node: NodeId| ![FREE, WALL, group].contains(&self.labels[node]);
            let access = |node: NodeId| {
                if is_foreign(node) {
                    NodeAccess::Closed
                } else if is_joined[node] {
                    NodeAccess::Goal
                } else if self.labels[node] == group {
                    NodeAccess::Costs(1)
                } else {
                    let is_crowded = self.level.around(node).take(8).any(is_foreign);
                    NodeAccess::Costs(
                        if is_crowded { STEP_BESIDE_OTHERS } else { STEP } + random.below(noise) as i64,
                    )
                }
            };
            for node in corridor(self.level, pin, CorridorLimits::NONE, access, self.meter)?.ok_or(GaveUp)? {
                is_joined[node] = true;
                if self.labels[node] == FREE {
                    self.take(node, group);
                }
            }
        }
        Ok(())
    }

    /// Grows an arm of each pinned group from its node in `tips` away from all pins, one step for each group in turn.
    /// Otherwise, where pins sit side by side, the outer groups would close around the inner ones at once.
    fn lead_outward(
        &mut self,
        mut tips: Vec<NodeId>,
        distances: &[u32],
        random: &mut Random,
    ) -> Result<(), Stop> {
        let group_width = (self.level.node_count / self.targets.len()).isqrt();
        for _ in 0..random.below(1 + 3 * group_width) {
            for tip in std::mem::take(&mut tips) {
                let group = self.labels[tip];
                let is_outward =
                    |&other: &NodeId| self.labels[other] == FREE && distances[other] > distances[tip];
                if self.fullness(group) < 1.0
                    && let Some(next) =
                        self.level.around(tip).filter(is_outward).max_by_key(|_| random.bits())
                {
                    self.take(next, group);
                    tips.push(next);
                }
                self.meter.spend(3 * cost::VISIT)?;
            }
        }
        Ok(())
    }
}
