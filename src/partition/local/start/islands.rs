//! Chooses an island for each group. No move can change that choice, so it has to fit the windows.

use std::collections::BinaryHeap;
use std::ops::Range;

use crate::partition::local::goals::Goals;
use crate::partition::local::terrain::{Load, Terrain};
use crate::partition::rules::Capacity;
use crate::partition::runtime::{Meter, Random};

/// The exchanges tried, for each group, before the choice is given up.
const EXCHANGES: usize = 200;
/// One in this many is kept although it fits worse, to get out of a dead end.
const RISK: usize = 64;

pub struct Islands {
    /// The nodes of each island in turn.
    pub nodes: Vec<u32>,
    pub list: Vec<Island>,
}

#[derive(Default)]
pub struct Island {
    /// Its part of [`Islands::nodes`].
    pub nodes: Range<usize>,
    /// Its groups without pins.
    pub free_groups: Vec<u32>,
    load: Load,
    /// What all its groups can hold, in cells and in value.
    capacities: (Capacity, Capacity),
    /// What they aim for, in the tighter measure.
    aim: f64,
}

impl Island {
    fn admit(&mut self, goals: &Goals, group: usize) {
        self.capacities.0.add(goals.bounds(group).size, 1);
        self.capacities.1.add(goals.bounds(group).sum, 1);
        self.aim += goals.aim(group).0;
    }

    fn put(&mut self, goals: &Goals, group: Option<u32>) {
        if let Some(group) = group {
            self.admit(goals, group as usize);
            self.free_groups.push(group);
        }
    }

    /// Takes out the group at this place, if there is one.
    fn take(&mut self, goals: &Goals, place: usize) -> Option<u32> {
        let group = (place < self.free_groups.len()).then(|| self.free_groups.swap_remove(place))?;
        let bounds = goals.bounds(group as usize);
        self.capacities = (self.capacities.0.without(bounds.size), self.capacities.1.without(bounds.sum));
        self.aim -= goals.aim(group as usize).0;
        Some(group)
    }

    fn pop(&mut self, goals: &Goals) {
        self.take(goals, self.free_groups.len() - 1);
    }

    /// How far its groups are from being able to hold it, as a share of the grid.
    fn misfit(&self, goals: &Goals) -> f64 {
        let gap = |capacity: Capacity, amount: i64, total: u64| {
            let amount = amount as u128;
            amount.abs_diff(amount.clamp(capacity.least, capacity.most)) as f64 / total.max(1) as f64
        };
        gap(self.capacities.0, self.load.size, goals.problem.total.size)
            + gap(self.capacities.1, self.load.sum, goals.problem.total.sum)
    }

    /// Greater for an island that should get the next group sooner.
    fn need(&self, goals: &Goals) -> (bool, i64) {
        let lacks =
            self.capacities.0.most < self.load.size as u128 || self.capacities.1.most < self.load.sum as u128;
        (lacks, (goals.measures(self.load).0 - self.aim) as i64)
    }
}

/// Gives `None` if it found no choice that fits.
pub async fn allot(
    terrain: &impl Terrain,
    goals: &Goals<'_>,
    random: &mut Random,
    meter: &Meter,
) -> Option<Islands> {
    let mut islands = survey(terrain, goals, meter).await;
    let mut groups: Vec<u32> = (0..goals.problem.free_groups() as u32).collect();
    if goals.problem.free_classes() > 1 {
        random.shuffle(&mut groups);
    }
    if let [island] = &mut islands.list[..] {
        island.free_groups = groups;
        return Some(islands);
    }
    groups.sort_by(|&one, &other| goals.aim(other as usize).0.total_cmp(&goals.aim(one as usize).0));
    let mut neediest: BinaryHeap<_> = islands.list.iter().map(|island| island.need(goals)).zip(0..).collect();
    for group in groups {
        let index: usize = neediest.pop()?.1;
        islands.list[index].put(goals, Some(group));
        neediest.push((islands.list[index].need(goals), index));
        meter.spend(100).await;
    }
    exchange(&mut islands.list, goals, random, meter).await.then_some(islands)
}

/// The islands, with their pinned groups only.
async fn survey(terrain: &impl Terrain, goals: &Goals<'_>, meter: &Meter) -> Islands {
    let (mut nodes, mut list) = (Vec::with_capacity(terrain.node_count()), Vec::new());
    if goals.problem.is_full() {
        for node in terrain.nodes() {
            nodes.push(node as u32);
            meter.spend(2).await;
        }
        return Islands { list: vec![Island { nodes: 0..nodes.len(), ..Island::default() }], nodes };
    }
    let (mut seen, mut is_placed) = (vec![false; terrain.span()], vec![false; goals.len()]);
    for first in terrain.nodes() {
        meter.spend(1).await;
        if std::mem::replace(&mut seen[first], true) {
            continue;
        }
        let mut island = Island { nodes: nodes.len()..nodes.len(), ..Island::default() };
        nodes.push(first as u32);
        while let Some(node) = nodes.get(island.nodes.end).map(|&node| node as usize) {
            island.nodes.end += 1;
            island.load = island.load + terrain.load(node);
            if let Some(group) = terrain.pin(node).map(|class| goals.group_of_pinned(class))
                && !std::mem::replace(&mut is_placed[group], true)
            {
                island.admit(goals, group);
            }
            let around = terrain.around(node).filter(|&other| terrain.is_node(other));
            nodes.extend(
                around.filter(|&other| !std::mem::replace(&mut seen[other], true)).map(|other| other as u32),
            );
            meter.spend(15).await;
        }
        list.push(island);
    }
    Islands { nodes, list }
}

/// Moves and swaps groups between islands, and returns whether all of them then fit.
async fn exchange(islands: &mut [Island], goals: &Goals<'_>, random: &mut Random, meter: &Meter) -> bool {
    let mut suspects: Vec<usize> = (0..islands.len()).collect();
    let mut tries = 0;
    while !suspects.is_empty() && tries < EXCHANGES * goals.problem.free_groups() + islands.len() {
        meter.spend(100).await;
        let place = random.below(suspects.len());
        if islands[suspects[place]].misfit(goals) == 0.0 {
            suspects.swap_remove(place);
            continue;
        }
        tries += 1;
        let partner = random.below(islands.len());
        let Ok([one, other]) = islands.get_disjoint_mut([suspects[place], partner]) else { continue };
        let (before, partner_did_fit) = (one.misfit(goals) + other.misfit(goals), other.misfit(goals) == 0.0);
        let [given, taken] = [&mut *one, &mut *other].map(|island| {
            let is_giving = random.below(3) > 0;
            is_giving.then(|| island.take(goals, random.below(island.free_groups.len()))).flatten()
        });
        one.put(goals, taken);
        other.put(goals, given);
        if one.misfit(goals) + other.misfit(goals) <= before || random.below(RISK) == 0 {
            suspects.extend(partner_did_fit.then_some(partner));
            continue;
        }
        for (island, guest, own) in [(one, taken, given), (other, given, taken)] {
            if guest.is_some() {
                island.pop(goals);
            }
            island.put(goals, own);
        }
    }
    suspects.is_empty()
}
