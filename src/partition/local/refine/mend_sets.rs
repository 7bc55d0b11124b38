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
//!
//! A cell whose cost all but bars it from its group is misplaced in the same way, and [`mend_bars`] reaches out for it.

use crate::partition::graph::{GroupId, NodeId};
use crate::partition::local::dijkstra::{CorridorLimits, NodeAccess, corridor};
use crate::partition::local::level::WALL;
use crate::partition::local::parts::{Flip, Parts};
use crate::runtime::{Meter, Random, Stop, Work, cost};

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

/// A node is *barred* from its group if it costs this many grains more there than a neighbour does, and than it would in another
/// group. Smaller steps are slopes, which annealing follows by itself.
const BAR: f64 = 2.0;

/// The work that may go to barred nodes, for each node of the level. More mends more of them in one try, and is lost on those
/// that no other group can reach.
const BAR_WORK_PER_NODE: Work = 3000;

/// The most nodes that the search for a corridor to a barred node looks at, and that a flood beside it expands. More finds longer
/// corridors, and makes each failure slower.
const BAR_LIMITS: CorridorLimits = CorridorLimits { cost: i64::MAX, nodes: 4096 };
const BAR_FLOOD_LIMIT: usize = 512;

/// On a path to a barred node, each grain that a node's move adds to the cost counts as this much, on top of [`STEP`].
/// `DEAREST_STEP` caps that, so that sums can't overflow.
const STEP_PER_GRAIN: f64 = 32.0;
const DEAREST_STEP: f64 = 1e12;

/// Hands barred nodes to other groups, where that saves more than the paths that lead those groups to them cost. Groups may lose
/// their balance.
pub fn mend_bars(parts: &mut Parts, random: &mut Random, meter: &Meter) -> Result<(), Stop> {
    let end = meter.total() + cost::times(parts.level.node_count, BAR_WORK_PER_NODE);
    // Leading a group to one barred node can open the way to another, so passes go on while they mend something.
    let mut has_mended = parts.costs.is_dense;
    while std::mem::take(&mut has_mended) && meter.total() < end {
        let mut barred = barred_nodes(parts, meter)?;
        random.shuffle(&mut barred);
        for (node, own) in barred {
            if meter.total() < end
                && parts.labels[node] == own
                && let Some(path) = corridor_to_barred(parts, node, random, meter)?
            {
                has_mended |= take_if_cheaper(parts, &path, meter)?;
            }
        }
    }
    Ok(())
}

/// The nodes that are barred from their groups, each with that group.
fn barred_nodes(parts: &Parts, meter: &Meter) -> Result<Vec<(NodeId, GroupId)>, Stop> {
    let Parts { level, costs, targets, .. } = parts;
    let mut barred = Vec::new();
    for node in level.nodes() {
        let own = parts.labels[node];
        let low = costs.of(node, own) - (BAR * costs.grain) as i64;
        let is_lower = |other| level.is_node(other) && costs.of(other, own) < low;
        if parts.is_movable(node) && level.around(node).any(is_lower) {
            meter.charge(cost::times(targets.len(), cost::TOUCH));
            if targets.groups().any(|group| added_grains(parts, node, group) < -BAR) {
                barred.push((node, own));
            }
        }
        meter.spend(cost::edges(level.arcs.degree(node)))?;
    }
    Ok(barred)
}

/// What moving a node to a group adds to the cost, in grains and with the groups' prices.
fn added_grains(parts: &Parts, node: NodeId, to: GroupId) -> f64 {
    parts.costs.reduced(node, parts.level.load(node), parts.labels[node], to)
}

/// The cheapest path to a barred node from a near group in which it costs much less.
fn corridor_to_barred(
    parts: &mut Parts,
    barred: NodeId,
    random: &mut Random,
    meter: &Meter,
) -> Result<Option<Vec<NodeId>>, Stop> {
    let level = parts.level;
    // The nearest group may itself be barred from the nodes on the way, so a random quarter of the groups is passed over.
    let is_asked = random.bits() | random.bits();
    let towards_taker = |node: NodeId| {
        let group = parts.labels[node];
        let is_taker = is_asked.rotate_right(group.0) & 1 == 1 && added_grains(parts, barred, group) < -BAR;
        if is_taker { NodeAccess::Goal } else { NodeAccess::Costs(1) }
    };
    let Some(nearest) = corridor(level, barred, BAR_LIMITS, towards_taker, meter)? else {
        return Ok(None);
    };
    let taker = parts.labels[nearest[0]];
    let saved = -added_grains(parts, barred, taker);
    let from_taker = |node: NodeId| {
        meter.charge(cost::VISIT + cost::edges(level.arcs.degree(node)));
        let added = added_grains(parts, node, taker);
        if parts.labels[node] == taker {
            return NodeAccess::Goal;
        } else if !parts.is_movable(node) || added >= saved {
            return NodeAccess::Closed;
        }
        let is_risky = parts.is_on_border(node) && !parts.is_simple(node, meter);
        let step = if is_risky { RISKY_STEP } else { STEP };
        let dearness = (STEP_PER_GRAIN * added).clamp(0.0, DEAREST_STEP);
        NodeAccess::Costs((step + random.below(step)) as i64 + dearness as i64)
    };
    corridor(level, barred, BAR_LIMITS, from_taker, meter)
}

/// Extends the group of a path's first node along the path, and takes that back unless it lowers the cost. Returns
/// whether it did.
fn take_if_cheaper(parts: &mut Parts, path: &[NodeId], meter: &Meter) -> Result<bool, Stop> {
    let to = parts.labels[path[0]];
    let mut flips = Vec::new();
    let mut added = 0.0;
    for &node in path {
        let from = parts.labels[node];
        if from == to {
            continue;
        }
        if !parts.gather_move(node, BAR_FLOOD_LIMIT, meter) || parts.added_set_faults_of_moving(to) > 0 {
            break;
        }
        for &node in &parts.moving {
            added += added_grains(parts, node, to);
            flips.push(Flip { node, from, to });
        }
        parts.flip_moving(to, meter);
    }
    if added >= 0.0 {
        flips.iter().rev().for_each(|flip| parts.flip(flip.node, flip.from));
    }
    meter.spend(cost::ALLOCATION + cost::times(path.len() + flips.len(), 3 * cost::VISIT))?;
    Ok(added < 0.0)
}
