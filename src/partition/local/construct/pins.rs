//! Puts the pinned groups on their pins, joins each group's pins, and extends it away from the other pins.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use rustc_hash::FxHashMap;

use super::growing::{FREE, Growth};
use crate::partition::graph::{GroupId, Node};
use crate::partition::local::level::{Level, WALL};
use crate::partition::runtime::{Meter, Random};

/// What a step of a path costs, before noise. A step beside another group costs more, because it may
/// wall that group in.
const STEP: u64 = 8;
const STEP_BESIDE_OTHERS: u64 = 24;

impl<T: Level> Growth<'_, T> {
    /// `distances` gets the steps to the nearest pin. Gives `None` if some group's pins were not joined.
    pub async fn plant_pins(
        &mut self,
        distances: &mut [u32],
        random: &mut Random,
        meter: &Meter,
    ) -> Option<()> {
        let (level, targets) = (self.level, self.targets);
        // Each pinned group, with one of its pins and the number of them.
        let mut pinned: Vec<_> = GroupId::range(targets.problem.unpinned_groups()..targets.len())
            .map(|group| (group, Node::NONE, 0))
            .collect();
        let mut queue = VecDeque::new();
        for node in level.nodes() {
            if let Some(group) = level.pin(node).map(|class| targets.group_of_pinned(class)) {
                self.take(node, group);
                let entry = &mut pinned[group.index() - targets.problem.unpinned_groups()];
                *entry = (group, node, entry.2 + 1);
                distances[node] = 0;
                queue.push_back(node);
            }
            meter.spend(3).await;
        }
        self.lower_distances(&mut queue, distances, meter).await;
        random.shuffle(&mut pinned);
        for &(group, pin, pins) in pinned.iter().filter(|entry| entry.2 > 1) {
            self.join(group, pin, pins, random, meter).await?;
        }
        let tips = pinned.into_iter().map(|(group, pin, _)| (group, pin)).collect();
        self.lead_outward(tips, distances, random, meter).await;
        Some(())
    }

    /// Grows a Steiner tree from `root`, each path to the nearest pin that it still lacks (Takahashi and
    /// Matsuyama, 1980).
    async fn join(
        &mut self,
        group: GroupId,
        root: Node,
        mut lacking: usize,
        random: &mut Random,
        meter: &Meter,
    ) -> Option<()> {
        let (level, own) = (self.level, group);
        let noise = 1 << random.below(8);
        // By node: the cost from the tree, and the node before it. A node of the tree is its own.
        let mut paths = FxHashMap::from_iter([(root, (0, root))]);
        let mut nearest = BinaryHeap::from([(Reverse(0), root)]);
        lacking -= 1;
        while lacking > 0 {
            let (Reverse(cost), mut node) = nearest.pop()?;
            meter.spend(200).await;
            if cost > paths[&node].0 {
                continue;
            }
            if cost > 0 && self.labels[node] == own {
                lacking -= 1;
                while let Some((1.., before)) = paths.insert(node, (0, node)) {
                    if self.labels[node] == FREE {
                        self.take(node, group);
                    }
                    nearest.push((Reverse(0), node));
                    node = before;
                    meter.spend(50).await;
                }
                continue;
            }
            for other in level.around(node).filter(|&other| [FREE, own].contains(&self.labels[other])) {
                let is_crowded =
                    level.around(other).any(|near| ![FREE, WALL, own].contains(&self.labels[near]));
                let cost =
                    cost + if is_crowded { STEP_BESIDE_OTHERS } else { STEP } + random.below(noise) as u64;
                if paths.get(&other).is_none_or(|&(known, _)| cost < known) {
                    paths.insert(other, (cost, node));
                    nearest.push((Reverse(cost), other));
                }
            }
        }
        Some(())
    }

    /// Moves the groups' tips away from all pins, in step. Otherwise, where pins sit side by side, the
    /// outer groups would close around the inner ones at once.
    async fn lead_outward(
        &mut self,
        mut tips: Vec<(GroupId, Node)>,
        distances: &[u32],
        random: &mut Random,
        meter: &Meter,
    ) {
        let level = self.level;
        let width = (level.node_count() / self.targets.len()).isqrt();
        for _ in 0..random.below(1 + 3 * width) {
            let mut moved = Vec::new();
            for (group, tip) in tips {
                let outward = |&other: &Node| self.labels[other] == FREE && distances[other] > distances[tip];
                let next = level.around(tip).filter(outward).max_by_key(|_| random.bits());
                if let Some(next) = next.filter(|_| self.fullness(group) < 1.0) {
                    self.take(next, group);
                    moved.push((group, next));
                }
                meter.spend(50).await;
            }
            tips = moved;
        }
    }
}
