//! Starts for local search: labellings in which every group is connected, on its pins, and roughly balanced.
//!
//! | start | method | needs |
//! |---|---|---|
//! | [`grown`] | groups grow from seeds and pins | nothing |
//! | [`bisected`] | recursive multilevel bisection | no pins |
//! | [`blocks`], [`varied_blocks`], [`slanted_blocks`] | recursive straight cuts | no pins; a grid, or several quantities to balance |
//!
//! A start whose needs are not met falls back on [`grown`].
//!
//! Every start first chooses an island for each group, which is what this file does. No later move can change that choice,
//! so the windows of an island's groups must be able to add up to it. The largest group goes to the neediest island, and so
//! on, and then random exchanges mend the islands that don't fit. With groups of 3, 3, 2, 2 and 2 cells and two islands of
//! 6, the first step gives 3 + 2 + 2 and 3 + 2, and one swap gives 2 + 2 + 2 and 3 + 3.

mod bisection;
mod cuts;
mod growing;
mod recursion;

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::mem::replace;

use super::level::Level;
use super::targets::Targets;
use super::{Attempted, GaveUp};
use crate::partition::graph::{Bfs, GroupId, NodeId};
use crate::rows::Rows;
use crate::runtime::{Meter, Random, Stop, cost};

pub use bisection::bisected;
pub use cuts::{blocks, slanted_blocks, varied_blocks};
pub use growing::{FREE, grown, grown_from_largest_pieces, largest_pieces};
pub use recursion::{Halves, bisect_recursively, move_to_front};

/// How many moves or swaps of groups between islands are tried for each group, before fitting the groups to the islands is
/// given up.
const EXCHANGES: u64 = 200;
/// Of the moves or swaps of groups between islands that make the fit worse, one in this many is kept, to get out of a dead end.
const RISK: usize = 64;

/// The connected sets of nodes that have one label, each as a row that begins with its lowest node. The label of a wall must
/// differ from those of all nodes.
pub fn pieces<L: Eq>(
    level: &Level,
    label: impl Fn(NodeId) -> L,
    meter: &Meter,
) -> Result<Rows<NodeId>, Stop> {
    let mut bfs = Bfs::new(level.span);
    let mut pieces = Rows::with_capacity(0, level.node_count);
    for first in level.nodes() {
        meter.spend(cost::SCAN)?;
        if !bfs.has_reached(first) {
            let own = label(first);
            let alike = |node| level.around(node).filter(|&other| label(other) == own);
            pieces.push_row(bfs.flood(first, alike, meter)?.iter().copied());
        }
    }
    Ok(pieces)
}

/// An island, with the groups that are to share it.
#[derive(Default)]
pub struct IslandShare {
    pub nodes: Vec<NodeId>,
    /// The island's pinned groups are not listed, because their pins say where they lie.
    pub unpinned_groups: Vec<GroupId>,
    /// For each quantity, what the island holds beyond the least and the most that its groups may hold.
    surpluses: Vec<Surplus>,
    /// What the island holds beyond the aims of its groups, in the most tightly held quantity.
    unclaimed: f64,
}

/// What an island holds of one quantity beyond the least that its groups may hold, and beyond the most.
#[derive(Clone, Copy, Default)]
struct Surplus {
    over_least: i128,
    over_most: i128,
}

impl IslandShare {
    /// The island with its pinned groups only. `is_placed` marks the groups that have been counted on some island.
    fn new(
        nodes: &[NodeId],
        level: &Level,
        targets: &Targets,
        is_placed: &mut [bool],
        meter: &Meter,
    ) -> Result<Self, Stop> {
        let surpluses = vec![Surplus::default(); level.quantities];
        let mut island = Self { nodes: nodes.to_vec(), surpluses, ..Self::default() };
        meter.for_each(nodes, cost::times(level.quantities, cost::SCAN), |&node| {
            for (surplus, &load) in island.surpluses.iter_mut().zip(level.load(node)) {
                surplus.over_least += i128::from(load);
                surplus.over_most += i128::from(load);
            }
            island.unclaimed += level.load(node)[targets.lead] as f64;
            if let Some(group) = level.pin(node)
                && !replace(&mut is_placed[group], true)
            {
                island.count(targets, group, 1);
            }
        })?;
        Ok(island)
    }

    /// Counts a group's windows and aim against what the island holds if `sign` is 1, and undoes that if it is −1.
    fn count(&mut self, targets: &Targets, group: GroupId, sign: i64) {
        for (surplus, target) in self.surpluses.iter_mut().zip(targets.of(group)) {
            surplus.over_least -= i128::from(sign * target.least);
            surplus.over_most -= i128::from(sign * (target.least + target.room));
        }
        self.unclaimed -= sign as f64 * targets.aim(group);
    }

    /// Adds the group, if there is one, at the end of the island's list.
    fn put(&mut self, targets: &Targets, group: Option<GroupId>) {
        if let Some(group) = group {
            self.count(targets, group, 1);
            self.unpinned_groups.push(group);
        }
    }

    fn take(&mut self, targets: &Targets, place: usize) -> GroupId {
        let group = self.unpinned_groups.swap_remove(place);
        self.count(targets, group, -1);
        group
    }

    /// Two times in three, removes a random unpinned group from the island and returns it. When two islands both do this, the
    /// result may be a swap of groups, or a move of one group in either direction.
    fn offer(&mut self, targets: &Targets, random: &mut Random) -> Option<GroupId> {
        if self.unpinned_groups.is_empty() || random.below(3) == 0 {
            return None;
        }
        Some(self.take(targets, random.below(self.unpinned_groups.len())))
    }

    /// How far the island's groups are from being able to hold it, as a share of the map. It is 0 if they fit.
    fn mismatch(&self, targets: &Targets) -> f64 {
        let gaps = self.surpluses.iter().map(|surplus| surplus.over_most.max(-surplus.over_least).max(0));
        gaps.zip(&targets.totals).map(|(gap, &total)| gap as f64 / total.max(1) as f64).sum()
    }

    /// A key that is greater for an island that should get the next group sooner. Islands that can't do without another
    /// group come first.
    fn need(&self) -> (bool, i64) {
        (self.surpluses.iter().any(|surplus| surplus.over_most > 0), self.unclaimed as i64)
    }
}

/// Chooses an island for each unpinned group. Gives up if it finds no choice that fits.
pub fn allot_islands(
    level: &Level,
    targets: &Targets,
    random: &mut Random,
    meter: &Meter,
) -> Attempted<Vec<IslandShare>> {
    let mut groups: Vec<GroupId> = GroupId::range(0..targets.unpinned).collect();
    if targets.has_classes() {
        random.shuffle(&mut groups);
    }
    let mut islands = Vec::new();
    if level.is_open {
        let mut nodes = Vec::with_capacity(level.node_count);
        meter.for_each(level.nodes(), cost::SCAN, |node| nodes.push(node))?;
        islands.push(IslandShare { nodes, ..IslandShare::default() });
    } else {
        let mut is_placed = vec![false; targets.len()];
        for nodes in pieces(level, |node| level.is_node(node), meter)?.iter() {
            islands.push(IslandShare::new(nodes, level, targets, &mut is_placed, meter)?);
        }
    }
    if let [island] = &mut islands[..] {
        island.unpinned_groups = groups;
        return Ok(islands);
    }
    groups.sort_by_cached_key(|&group| Reverse(targets.aim(group) as i64));
    let mut neediest: BinaryHeap<_> = islands.iter().map(IslandShare::need).zip(0_usize..).collect();
    for group in groups {
        let (_, index) = neediest.pop().ok_or(GaveUp)?;
        islands[index].put(targets, Some(group));
        neediest.push((islands[index].need(), index));
        meter.spend(cost::HEAP + cost::sort(1))?;
    }
    exchange(&mut islands, targets, random, meter)?;
    Ok(islands)
}

/// Moves and swaps groups between islands until all of them fit.
fn exchange(
    islands: &mut [IslandShare],
    targets: &Targets,
    random: &mut Random,
    meter: &Meter,
) -> Attempted<()> {
    // `suspects` has every island whose groups can't add up to it, and may have others.
    let mut suspects: Vec<usize> = (0..islands.len()).collect();
    let mut tries = EXCHANGES * targets.unpinned as u64 + islands.len() as u64;
    while !suspects.is_empty() {
        meter.spend(6 * cost::VISIT)?;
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
        let given = one.offer(targets, random);
        let taken = other.offer(targets, random);
        one.put(targets, taken);
        other.put(targets, given);
        if one.mismatch(targets) + other.mismatch(targets) > before && random.below(RISK) > 0 {
            // The islands fit their groups worse than before, so each group goes back to its island.
            for (island, guest, own) in [(one, taken, given), (other, given, taken)] {
                if guest.is_some() {
                    island.take(targets, island.unpinned_groups.len() - 1);
                }
                island.put(targets, own);
            }
        } else if partner_did_fit {
            suspects.push(partner);
        }
    }
    Ok(())
}
