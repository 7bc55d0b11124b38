//! Puts the pinned groups on their pins, joins each group's pins, and extends it away from the other pins.

use std::collections::VecDeque;

use super::growing::{FREE, Growth};
use crate::partition::graph::{GroupId, Node};
use crate::partition::local::dijkstra::Dijkstra;
use crate::partition::local::error::{Attempted, GaveUp};
use crate::partition::local::level::WALL;
use crate::runtime::{Meter, Random, Stop};

/// What a step of a path costs, before noise. A step beside another group costs more, because it may
/// wall that group in.
const STEP: i64 = 8;
const STEP_BESIDE_OTHERS: i64 = 24;

impl Growth<'_> {
    /// `distances` gets the steps to the nearest pin. Gives up if some group's pins are not joined.
    pub fn plant_pins(&mut self, distances: &mut [u32], random: &mut Random, meter: &Meter) -> Attempted<()> {
        let level = self.level;
        let targets = self.targets;
        let mut pins = meter.filled(Vec::new(), targets.len())?;
        let mut queue = VecDeque::new();
        for node in level.nodes() {
            if let Some(group) = level.pin(node) {
                self.take(node, group);
                pins[group].push(node);
                distances[node] = 0;
                queue.push_back(node);
            }
            meter.spend(3)?;
        }
        self.lower_distances(&mut queue, distances, meter)?;
        let mut groups: Vec<GroupId> = GroupId::range(targets.unpinned..targets.len()).collect();
        random.shuffle(&mut groups);
        let mut is_joined = vec![false; level.span];
        for &group in &groups {
            self.join(group, &pins[group], &mut is_joined, random, meter)?;
        }
        Ok(self.lead_outward(
            groups.iter().map(|&group| (group, pins[group][0])).collect(),
            distances,
            random,
            meter,
        )?)
    }

    /// Grows a Steiner tree, by a shortest path from each pin to the tree so far (Imase and Waxman, 1991).
    fn join(
        &mut self,
        group: GroupId,
        pins: &[Node],
        is_joined: &mut [bool],
        random: &mut Random,
        meter: &Meter,
    ) -> Attempted<()> {
        let level = self.level;
        let noise = 1 << random.below(8);
        is_joined[pins[0]] = true;
        for &pin in &pins[1..] {
            let mut search = Dijkstra::new(pin);
            let end = loop {
                let node = search.next().ok_or(GaveUp)?;
                meter.spend(400)?;
                if is_joined[node] {
                    break node;
                }
                for other in level.around(node).filter(|&other| [FREE, group].contains(&self.labels[other])) {
                    let is_crowded = level
                        .around(other)
                        .take(8)
                        .any(|near| ![FREE, WALL, group].contains(&self.labels[near]));
                    let step =
                        if is_crowded { STEP_BESIDE_OTHERS } else { STEP } + random.below(noise) as i64;
                    search.offer(other, if self.labels[other] == group { 1 } else { step });
                }
            };
            for node in search.path_back(end) {
                is_joined[node] = true;
                if self.labels[node] == FREE {
                    self.take(node, group);
                }
            }
        }
        Ok(())
    }

    /// Moves the groups' tips away from all pins, in step. Otherwise, where pins sit side by side, the
    /// outer groups would close around the inner ones at once.
    fn lead_outward(
        &mut self,
        mut tips: Vec<(GroupId, Node)>,
        distances: &[u32],
        random: &mut Random,
        meter: &Meter,
    ) -> Result<(), Stop> {
        let level = self.level;
        let width = (level.node_count / self.targets.len()).isqrt();
        for _ in 0..random.below(1 + 3 * width) {
            let mut moved = Vec::new();
            for (group, tip) in tips {
                let outward = |&other: &Node| self.labels[other] == FREE && distances[other] > distances[tip];
                let next = level.around(tip).filter(outward).max_by_key(|_| random.bits());
                if let Some(next) = next.filter(|_| self.fullness(group) < 1.0) {
                    self.take(next, group);
                    moved.push((group, next));
                }
                meter.spend(50)?;
            }
            tips = moved;
        }
        Ok(())
    }
}
