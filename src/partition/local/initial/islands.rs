//! Chooses an island for each group. No move can change that choice, so it has to fit the windows.

use std::collections::BinaryHeap;
use std::ops::Range;

use crate::partition::graph::{Bfs, GroupId, Node};
use crate::partition::local::error::{Attempted, GaveUp};
use crate::partition::local::level::Level;
use crate::partition::local::targets::Targets;
use crate::runtime::{Meter, Random, Stop, Work};

/// The exchanges tried, for each group, before the choice is given up.
const EXCHANGES: u64 = 200;
/// One in this many is kept although it fits worse, to get out of a dead end.
const RISK: usize = 64;

pub struct Islands {
    /// The nodes of each island in turn.
    pub nodes: Vec<Node>,
    pub list: Vec<Island>,
}

#[derive(Default)]
pub struct Island {
    /// Its part of [`Islands::nodes`].
    pub nodes: Range<usize>,
    /// Its groups without pins.
    pub unpinned_groups: Vec<GroupId>,
    /// By quantity: what it holds beyond the least of its groups, and beyond their most.
    surpluses: Vec<(i128, i128)>,
    /// What it holds beyond their aims, in the leading quantity.
    unclaimed: f64,
}

impl Island {
    /// Counts a group in, or with a `sign` of −1 out.
    fn count(&mut self, targets: &Targets, group: GroupId, sign: i8) {
        for ((over_least, over_most), target) in self.surpluses.iter_mut().zip(targets.of(group)) {
            *over_least -= i128::from(i64::from(sign) * target.least);
            *over_most -= i128::from(i64::from(sign) * (target.least + target.room));
        }
        self.unclaimed -= f64::from(sign) * targets.aim(group);
    }

    fn put(&mut self, targets: &Targets, group: Option<GroupId>) {
        if let Some(group) = group {
            self.count(targets, group, 1);
            self.unpinned_groups.push(group);
        }
    }

    /// Takes out the group at this place, if there is one.
    fn take(&mut self, targets: &Targets, place: usize) -> Option<GroupId> {
        let group = (place < self.unpinned_groups.len()).then(|| self.unpinned_groups.swap_remove(place))?;
        self.count(targets, group, -1);
        Some(group)
    }

    /// How far its groups are from being able to hold it, as a share of the map.
    fn mismatch(&self, targets: &Targets) -> f64 {
        let gaps = self.surpluses.iter().map(|&(over_least, over_most)| over_most.max(-over_least).max(0));
        gaps.zip(&targets.totals).map(|(gap, &total)| gap as f64 / total.max(1) as f64).sum()
    }

    /// Greater for an island that should get the next group sooner.
    fn need(&self) -> i64 {
        let lacks = self.surpluses.iter().any(|&(_, over_most)| over_most > 0);
        (i64::from(lacks) << 60) + self.unclaimed as i64
    }
}

/// Gives up if it finds no choice that fits.
pub fn allot(level: &Level, targets: &Targets, random: &mut Random, meter: &Meter) -> Attempted<Islands> {
    let mut islands = components(level, targets, meter)?;
    let mut groups: Vec<GroupId> = GroupId::range(0..targets.unpinned).collect();
    if targets.has_classes() {
        random.shuffle(&mut groups);
    }
    if let [island] = &mut islands.list[..] {
        island.unpinned_groups = groups;
        return Ok(islands);
    }
    let mut largest_first: Vec<(i64, u64)> =
        groups.iter().map(|&group| -targets.aim(group) as i64).zip(0..).collect();
    largest_first.sort_unstable();
    let mut neediest: BinaryHeap<(i64, u32)> = islands.list.iter().map(Island::need).zip(0..).collect();
    for (_, place) in largest_first {
        let index = neediest.pop().ok_or(GaveUp)?.1;
        let island = &mut islands.list[index as usize];
        island.put(targets, Some(groups[place as usize]));
        neediest.push((island.need(), index));
        meter.spend(100)?;
    }
    exchange(&mut islands.list, targets, random, meter)?;
    Ok(islands)
}

/// The islands, with their pinned groups only.
fn components(level: &Level, targets: &Targets, meter: &Meter) -> Result<Islands, Stop> {
    if level.is_open {
        let mut nodes = Vec::with_capacity(level.node_count);
        meter.for_each(level.nodes(), 2, |node| nodes.push(node))?;
        return Ok(Islands { list: vec![Island { nodes: 0..nodes.len(), ..Island::default() }], nodes });
    }
    let mut bfs = Bfs::new(level.span);
    let mut list = Vec::new();
    let mut is_placed = vec![false; targets.len()];
    for first in level.nodes() {
        meter.spend(1)?;
        if bfs.has_reached(first) {
            continue;
        }
        let start = bfs.reached().len();
        let nodes =
            bfs.flood(first, |node| level.around(node).filter(|&other| level.is_node(other)), meter)?;
        let mut island = Island {
            nodes: start..start + nodes.len(),
            surpluses: vec![(0, 0); level.quantities],
            ..Island::default()
        };
        for &node in nodes {
            for (surplus, &load) in island.surpluses.iter_mut().zip(level.load(node)) {
                *surplus = (surplus.0 + i128::from(load), surplus.1 + i128::from(load));
            }
            island.unclaimed += level.load(node)[targets.lead] as f64;
            if let Some(group) =
                level.pin(node).filter(|&group| !std::mem::replace(&mut is_placed[group], true))
            {
                island.count(targets, group, 1);
            }
            meter.spend(3 * level.quantities as Work)?;
        }
        list.push(island);
    }
    Ok(Islands { nodes: bfs.reached().to_vec(), list })
}

/// Moves and swaps groups between islands until all of them fit.
fn exchange(islands: &mut [Island], targets: &Targets, random: &mut Random, meter: &Meter) -> Attempted<()> {
    let mut suspects = (0..islands.len()).collect::<Vec<_>>();
    let mut tries = EXCHANGES * targets.unpinned as u64 + islands.len() as u64;
    while !suspects.is_empty() {
        meter.spend(100)?;
        let place = random.below(suspects.len());
        if islands[suspects[place]].mismatch(targets) == 0.0 {
            suspects.swap_remove(place);
            continue;
        }
        tries = tries.checked_sub(1).ok_or(GaveUp)?;
        let partner = random.below(islands.len());
        let Ok([one, other]) = islands.get_disjoint_mut([suspects[place], partner]) else { continue };
        let before = one.mismatch(targets) + other.mismatch(targets);
        let partner_did_fit = other.mismatch(targets) == 0.0;
        let [given, taken] = [&mut *one, &mut *other].map(|island| {
            let is_giving = random.below(3) > 0;
            is_giving.then(|| island.take(targets, random.below(island.unpinned_groups.len()))).flatten()
        });
        one.put(targets, taken);
        other.put(targets, given);
        if one.mismatch(targets) + other.mismatch(targets) <= before || random.below(RISK) == 0 {
            suspects.extend(partner_did_fit.then_some(partner));
            continue;
        }
        for (island, guest, own) in [(one, taken, given), (other, given, taken)] {
            if guest.is_some() {
                island.take(targets, island.unpinned_groups.len() - 1);
            }
            island.put(targets, own);
        }
    }
    Ok(())
}
