//! Mends the sets of cells that must be together or apart, where a labelling breaks them.
//!
//! No single move brings a misplaced cell nearer to being right, so a suitable group reaches out for it along a corridor.
//! Below, the two cells with a star must be together:
//!
//! ```text
//! A* B  B*      A* A  A*
//! A  B  B       A  B  B
//! A  B  B       A  B  B
//! ```
//!
//! Every group stays connected and on its pins, because a node that is taken brings along all that hangs from it. Each
//! misplaced cell costs one shortest-path search.

use crate::partition::graph::{GroupId, NodeId};
use crate::partition::local::dijkstra::{CorridorLimits, NodeAccess, corridor};
use crate::partition::local::level::WALL;
use crate::partition::local::parts::Parts;
use crate::runtime::{Meter, Random, Stop, cost};

/// Mending ends after this many passes over the sets that bring no progress.
const IDLE_PASSES: usize = 6;

/// The cost of each node on the path by which a group reaches out to a misplaced cell. Chance adds up to as much again.
/// A node is risky if it is in a set that must be together or apart, or if taking it may cut its group in two.
const STEP: usize = 8;
const RISKY_STEP: usize = 60;

/// The most nodes that a flood may expand to find the pieces that a node's move would cut off from its group. A group stops
/// reaching for a misplaced cell where that is not enough.
const FLOOD_LIMIT: usize = 1 << 13;

/// Mends as many sets as it can. Groups may lose their balance, and some sets may stay broken.
pub fn mend(parts: &mut Parts, random: &mut Random, meter: &Meter) -> Result<(), Stop> {
    let mut fewest = i64::MAX;
    let mut idle = 0;
    while parts.sets.faults > 0 && idle < IDLE_PASSES {
        let mut order: Vec<u32> = (0..parts.level.sets.members.len() as u32).collect();
        random.shuffle(&mut order);
        for set in order {
            mend_set(parts, set, random, meter)?;
        }
        idle = if parts.sets.faults < fewest { 0 } else { idle + 1 };
        fewest = fewest.min(parts.sets.faults);
    }
    Ok(())
}

fn mend_set(parts: &mut Parts, set: u32, random: &mut Random, meter: &Meter) -> Result<(), Stop> {
    let level = parts.level;
    let sets = &level.sets;
    let mut members = sets.members[set as usize].clone();
    random.shuffle(&mut members);
    // Cells that must be together all go to the group of one of them. A pinned cell can't move, so it is the first choice.
    let anchor = members.iter().copied().find(|&node| level.pin(node).is_some()).unwrap_or(members[0]);
    for node in members {
        meter.spend(cost::HASH)?;
        let own = parts.labels[node];
        if sets.is_together(set) && own != parts.labels[anchor] {
            reach_for(parts, node, |parts, group| group == parts.labels[anchor], random, meter)?;
        } else if !sets.is_together(set) && parts.sets.held(set, own) > 1 {
            let has_no_rival = |parts: &Parts, group| {
                let is_clear = |&set: &u32| sets.is_together(set) || parts.sets.held(set, group) == 0;
                group != own && sets.of(node).iter().all(is_clear)
            };
            reach_for(parts, node, has_no_rival, random, meter)?;
        }
    }
    Ok(())
}

/// Extends the nearest group that `is_wanted` accepts towards the node `misplaced`, and over that node if it gets so far.
fn reach_for(
    parts: &mut Parts,
    misplaced: NodeId,
    is_wanted: impl Fn(&Parts, GroupId) -> bool,
    random: &mut Random,
    meter: &Meter,
) -> Result<(), Stop> {
    let level = parts.level;
    let access = |node: NodeId| {
        meter.charge(cost::HASH + cost::edges(level.arcs.degree(node)));
        let own = parts.labels[node];
        if is_wanted(parts, own) {
            return NodeAccess::Goal;
        } else if level.pin(node).is_some() {
            return NodeAccess::Closed;
        }
        let is_on_border = level.around(node).any(|other| ![WALL, own].contains(&parts.labels[other]));
        let is_risky = !level.sets.of(node).is_empty() || is_on_border && !parts.is_simple(node, meter);
        let step = if is_risky { RISKY_STEP } else { STEP };
        NodeAccess::Costs((step + random.below(step)) as i64)
    };
    let Some(path) = corridor(level, misplaced, CorridorLimits::NONE, access, meter)? else { return Ok(()) };
    let group = parts.labels[path[0]];
    for node in path {
        meter.spend(6 * cost::VISIT)?;
        if parts.labels[node] == group {
            continue;
        }
        // Only the misplaced node may break another set by moving. A later pass then mends that set in some other way.
        if !parts.gather_move(node, FLOOD_LIMIT, meter)
            || node != misplaced && parts.added_set_faults_of_moving(group) > 0
        {
            break;
        }
        parts.flip_moving(group, meter);
    }
    Ok(())
}
