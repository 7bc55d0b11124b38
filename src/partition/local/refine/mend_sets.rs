//! Mends the sets that a labelling breaks. No single move brings that nearer, so a group reaches out for the cell
//! along a shortest path.

use crate::partition::graph::{GroupId, Node};
use crate::partition::local::dijkstra::Dijkstra;
use crate::partition::local::level::WALL;
use crate::partition::local::parts::Parts;
use crate::runtime::{Meter, Random, Stop};

/// The passes over the broken sets that may bring no progress.
const IDLE_PASSES: usize = 6;

/// What a step costs, before noise of as much again. One that may cut a group, or that takes a cell of a set, costs more.
const STEP: usize = 8;
const RISKY_STEP: usize = 60;

/// The nodes that a flood may expand to find what hangs from a node.
const FLOOD_LIMIT: usize = 1 << 13;

/// Groups may lose their balance, and some sets may stay broken.
pub fn mend(parts: &mut Parts, random: &mut Random, meter: &Meter) -> Result<(), Stop> {
    let mut fewest = i64::MAX;
    let mut idle = 0;
    while parts.sets.faults > 0 && idle < IDLE_PASSES {
        let mut order: Vec<u32> = (0..parts.level.sets.members.len() as u32).collect();
        random.shuffle(&mut order);
        for set in order {
            mend_set(parts, set, random, meter)?;
        }
        (fewest, idle) = if parts.sets.faults < fewest { (parts.sets.faults, 0) } else { (fewest, idle + 1) };
    }
    Ok(())
}

fn mend_set(parts: &mut Parts, set: u32, random: &mut Random, meter: &Meter) -> Result<(), Stop> {
    let level = parts.level;
    let sets = &parts.level.sets;
    let mut members = sets.members[set as usize].clone();
    random.shuffle(&mut members);
    let anchor = members.iter().copied().find(|&node| level.pin(node).is_some()).unwrap_or(members[0]);
    for node in members {
        meter.spend(40)?;
        let own = parts.labels[node];
        if sets.is_together(set) && own != parts.labels[anchor] {
            reach_for(parts, node, &|parts, group| group == parts.labels[anchor], random, meter)?;
        } else if !sets.is_together(set) && parts.sets.held(set, own) > 1 {
            let is_free = |parts: &Parts, group| {
                group != own
                    && sets
                        .of(node)
                        .iter()
                        .all(|&set| sets.is_together(set) || parts.sets.held(set, group) == 0)
            };
            reach_for(parts, node, &is_free, random, meter)?;
        }
    }
    Ok(())
}

/// Leads the nearest group that is `wanted` to a node, as far as it can.
fn reach_for(
    parts: &mut Parts,
    goal: Node,
    wanted: &dyn Fn(&Parts, GroupId) -> bool,
    random: &mut Random,
    meter: &Meter,
) -> Result<(), Stop> {
    let level = parts.level;
    let mut search = Dijkstra::new(goal);
    let start = loop {
        let Some(node) = search.next() else { return Ok(()) };
        meter.spend(400)?;
        if wanted(parts, parts.labels[node]) {
            break node;
        } else if level.pin(node).is_some() {
            continue;
        }
        let is_on_border =
            level.around(node).any(|other| ![WALL, parts.labels[node]].contains(&parts.labels[other]));
        let is_risky = !level.sets.of(node).is_empty() || is_on_border && !parts.is_simple(node, meter);
        let step = if is_risky { RISKY_STEP } else { STEP };
        for other in level.around(node).filter(|&other| parts.labels[other] != WALL) {
            search.offer(other, (step + random.below(step)) as i64);
        }
    };
    let group = parts.labels[start];
    for node in search.path_back(start) {
        meter.spend(100)?;
        if parts.labels[node] == group {
            continue;
        }
        // The goal may break another set on the way, which a later pass then mends in some other way.
        if !parts.gather_move(node, FLOOD_LIMIT, meter)
            || node != goal && parts.added_set_faults_of_moving(group) > 0
        {
            break;
        }
        parts.flip_moving(group, meter);
    }
    Ok(())
}
