//! Recursive multilevel bisection (Karypis and Kumar, 1998). Each half is a group of its own problem, and so is connected.

use std::sync::Arc;

use super::growing::grown;
use super::islands;
use crate::partition::graph::{ClassId, GroupId, Node};
use crate::partition::local::coarsen::Hierarchy;
use crate::partition::local::error::{Attempted, GaveUp};
use crate::partition::local::level::{Level, WALL};
use crate::partition::local::multilevel::{Preset, Top, descend};
use crate::partition::local::params::BISECTION;
use crate::partition::local::refine::{Refiner, badness};
use crate::partition::local::targets::{Target, Targets};
use crate::runtime::{Meter, Random, Stop, Work};

pub fn by_halves(
    level: &Level,
    targets: &Targets,
    random: &mut Random,
    meter: &Meter,
) -> Attempted<Vec<GroupId>> {
    let islands = islands::allot(level, targets, random, meter)?;
    let mut labels = meter.filled(WALL, level.span)?;
    let mut ranks = meter.filled(0, level.span)?;
    let mut waiting: Vec<(Vec<Node>, &[GroupId])> = Vec::new();
    for island in &islands.list {
        waiting.push((islands.nodes[island.nodes.clone()].to_vec(), &island.unpinned_groups));
    }
    while let Some((nodes, groups)) = waiting.pop() {
        if groups.is_empty() || nodes.len() < groups.len() {
            return Err(GaveUp);
        } else if let [group] = *groups {
            meter.for_each(nodes, 2, |node| labels[node] = group)?;
            continue;
        }
        meter.for_each(nodes.iter().zip(0..), 2, |(&node, rank)| ranks[node] = rank)?;
        let part = &induced(level, &nodes, &ranks, meter)?;
        let (first, second) = groups.split_at(groups.len() / 2);
        let halves = &of_halves(part, targets, [first, second], meter)?;
        let is_minor = targets.len() > BISECTION.many_groups && 3 * groups.len() < targets.len();
        let sides = best_bisection(
            part,
            halves,
            groups.len(),
            if is_minor { 1 } else { BISECTION.tries },
            random,
            meter,
        )?;
        let mut members = [Vec::new(), Vec::new()];
        meter.for_each(nodes.into_iter().zip(sides), 3, |(node, side)| members[side.index()].push(node))?;
        waiting.extend(members.into_iter().zip([first, second]));
    }
    Ok(labels)
}

/// The best of a few descents. The part is to have this many groups in the end.
fn best_bisection(
    part: &Level,
    halves: &Targets,
    groups: usize,
    tries: usize,
    random: &mut Random,
    meter: &Meter,
) -> Attempted<Vec<GroupId>> {
    let start_work = BISECTION.start_work_per_arc * part.arcs.steps.len() as Work;
    let preset = Preset { start_work, ..Preset::new(grown, &[Refiner::Fm(BISECTION.fm)]) };
    let mut best = (f64::INFINITY, Vec::new());
    for _ in 0..tries {
        let hierarchy = &Hierarchy::new(part, halves, BISECTION.coarsening, &mut [], random, meter)?;
        let parts = meter.finish(descend(hierarchy, Top::of(hierarchy), halves, &preset, random, meter))?;
        let error =
            halves.groups().map(|half| parts.tallies_of(half)[halves.lead].error_with(0).abs()).sum::<i64>();
        let share = (error * groups as i64) as f64 / halves.totals[halves.lead] as f64;
        let badness = badness(&parts, meter)? * (1.0 + BISECTION.error_cost * share);
        if badness < best.0 {
            best = (badness, parts.labels);
        }
    }
    Ok(best.1)
}

/// The level of some connected nodes alone, without pins or sets.
fn induced(level: &Level, nodes: &[Node], ranks: &[u32], meter: &Meter) -> Result<Level, Stop> {
    let count = nodes.len();
    let quantities = level.quantities;
    let mut loads = Vec::with_capacity(count * quantities);
    meter.for_each(nodes, 4, |&node| loads.extend_from_slice(level.load(node)))?;
    let arcs = Arc::new(level.arcs.induced(nodes, ranks, meter)?);
    Ok(Level { arcs, span: count, node_count: count, quantities, loads, is_open: true, ..Level::default() })
}

/// The halves share what the part holds as their groups' aims do. Each gets only some of its groups' slack, since later
/// cuts need the rest.
fn of_halves(
    part: &Level,
    targets: &Targets,
    halves: [&[GroupId]; 2],
    meter: &Meter,
) -> Result<Targets, Stop> {
    let totals: Vec<i64> = (0..part.quantities)
        .map(|quantity| part.loads[quantity..].iter().step_by(part.quantities).sum())
        .collect();
    let mut all = vec![Target::default(); 2 * totals.len()];
    for (quantity, &total) in totals.iter().enumerate() {
        let sum = |groups: &[GroupId], of: fn(Target) -> f64| {
            groups.iter().map(|&group| of(targets.of(group)[quantity])).sum::<f64>()
        };
        let aims = halves.map(|groups| sum(groups, |target| target.aim) + 1e-9);
        for (half, groups) in halves.into_iter().enumerate() {
            let aim = total as f64 * aims[half] / (aims[0] + aims[1]);
            let share = 1.0 / f64::from(groups.len().ilog2() + 1);
            let least = aim - share * (aim - sum(groups, |target| target.least as f64)).max(0.0);
            let most =
                aim + share * (sum(groups, |target| (target.least + target.room) as f64) - aim).max(0.0);
            all[half * totals.len() + quantity] =
                Target { least: least as i64, room: most.ceil() as i64 - least as i64, aim };
            meter.spend(500 + 6 * groups.len() as Work)?;
        }
    }
    Ok(Targets {
        class_of: vec![ClassId(0); 2],
        unpinned: 2,
        totals,
        all,
        drifts: targets.drifts.clone(),
        ..*targets
    })
}
