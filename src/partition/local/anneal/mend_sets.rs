//! Mends the sets that a labelling breaks. No single move brings that nearer, so a group reaches out for the cell
//! along a shortest path.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

use super::state::AnnealState;
use crate::partition::graph::{GroupId, Node};
use crate::partition::local::level::{Level, WALL};
use crate::partition::runtime::{Meter, Random};

/// The passes over the broken sets that may bring no progress.
const IDLE_PASSES: usize = 6;

/// What a step costs, before noise of as much again. One that may cut a group, or that takes a cell of a set, costs more.
const STEP: usize = 8;
const RISKY_STEP: usize = 60;

/// The nodes that a flood may expand to find what hangs from a node.
const FLOOD_LIMIT: usize = 1 << 13;

impl<T: Level> AnnealState<'_, T> {
    /// Returns whether no set is broken. Groups stay connected, but may lose their balance.
    pub async fn mend_sets(&mut self, random: &mut Random, meter: &Meter) -> bool {
        let (sets, mut fewest, mut idle) = (&self.targets.problem.sets, i64::MAX, 0);
        let faults = |state: &Self| state.side.as_ref().map_or(0, |side| side.set_faults);
        while faults(self) > 0 && idle < IDLE_PASSES {
            let mut order: Vec<u32> = (0..sets.members.len() as u32).collect();
            random.shuffle(&mut order);
            for set in order {
                let mut members = sets.members[set as usize].clone();
                random.shuffle(&mut members);
                let anchor = members
                    .iter()
                    .copied()
                    .find(|&node| self.level.pin(node).is_some())
                    .unwrap_or(members[0]);
                for node in members {
                    meter.spend(40).await;
                    let held =
                        |state: &Self, group| state.side.as_ref().map_or(0, |side| side.held(set, group));
                    if sets.is_together(set) && self.labels[node] != self.labels[anchor] {
                        self.reach_for(node, |state, group| group == state.labels[anchor], random, meter)
                            .await;
                    } else if !sets.is_together(set) && held(self, self.labels[node]) > 1 {
                        let own = self.labels[node];
                        let is_free = |state: &Self, group| {
                            group != own
                                && sets.of(node).iter().all(|&set| {
                                    state.side.as_ref().is_some_and(|side| {
                                        sets.is_together(set) || side.held(set, group) == 0
                                    })
                                })
                        };
                        self.reach_for(node, is_free, random, meter).await;
                    }
                }
            }
            (fewest, idle) = if faults(self) < fewest { (faults(self), 0) } else { (fewest, idle + 1) };
        }
        faults(self) == 0
    }

    /// Leads the nearest group that is `wanted` to a node, as far as it can.
    async fn reach_for(
        &mut self,
        goal: Node,
        wanted: impl Fn(&Self, GroupId) -> bool,
        random: &mut Random,
        meter: &Meter,
    ) {
        let (level, sets) = (self.level, &self.targets.problem.sets);
        // By node: the next one towards the goal.
        let (mut next, mut nearest) = (FxHashMap::default(), BinaryHeap::from([(Reverse(0), goal, goal)]));
        let mut node = loop {
            let Some((Reverse(cost), node, towards)) = nearest.pop() else { return };
            meter.spend(150 + level.extra_work()).await;
            if next.contains_key(&node) {
                continue;
            }
            next.insert(node, towards);
            if wanted(self, self.labels[node]) {
                break node;
            } else if level.pin(node).is_some() {
                continue;
            }
            let is_cut =
                level.around(node).any(|other| ![WALL, self.labels[node]].contains(&self.labels[other]))
                    && !level.contact(&self.labels, node, self.labels[node]).is_simple;
            let step = if is_cut || !sets.of(node).is_empty() { RISKY_STEP } else { STEP };
            for other in
                level.around(node).filter(|&other| self.labels[other] != WALL && !next.contains_key(&other))
            {
                nearest.push((Reverse(cost + step + random.below(step)), other, node));
            }
        };
        let group = self.labels[node];
        while node != goal {
            node = next[&node];
            meter.spend(100).await;
            if self.labels[node] == group {
                continue;
            }
            // The goal may break another set on the way, which a later pass then mends in some other way.
            if !self.gather_move(node, FLOOD_LIMIT, meter) || node != goal && self.would_break_a_set(group) {
                return;
            }
            self.flip_moving(group, meter);
        }
    }
}
