//! The start that bisects by the multilevel method (Karypis and Kumar, 1998).
//!
//! It solves a problem of its own for each cut, whose two groups are the sides. So both sides are connected. With m edges and k
//! groups, that takes time in proportion to about m log k.

use std::sync::Arc;

use super::cuts::slanted_blocks;
use super::growing::grown;
use super::recursion::{Halves, label_by_cuts, move_to_front};
use crate::partition::graph::{ClassId, GroupId, NodeId};
use crate::partition::local::coarsen::Coarsening;
use crate::partition::local::level::Level;
use crate::partition::local::multilevel::{Descent, Opening, Recipe, Start};
use crate::partition::local::refine::{FmPlan, Refiner, badness};
use crate::partition::local::targets::{Target, Targets};
use crate::partition::local::{Attempted, GaveUp};
use crate::runtime::{Meter, Random, Stop, Work, cost};

/// How one cut is found: two groups are grown from seeds, and refined by FM.
const BISECT: Recipe = Recipe {
    coarsening: Coarsening::Edges { nodes_per_group: 16 },
    start: Start::New(&[Opening { construction: grown, refiners: &[Refiner::Fm(&FmPlan::BISECTING)] }]),
    refiners: &[Refiner::Fm(&FmPlan::BISECTING)],
    finish: &[],
};

/// Like [`BISECT`], for several quantities. A group that grows from a seed seldom gets its share of each.
const BISECT_SEVERAL: Recipe = Recipe {
    coarsening: Coarsening::Edges { nodes_per_group: 80 },
    start: Start::New(&[
        Opening { construction: grown, refiners: BISECT.refiners },
        Opening { construction: slanted_blocks, refiners: BISECT.refiners },
    ]),
    ..BISECT
};

/// A cut is the best of `TRIES` runs of the multilevel method if it divides more than one in `MINOR_FROM` of the groups. The later
/// cuts are many and short, so their errors even out.
const TRIES: usize = 2;
const MINOR_FROM: usize = 4;

/// While the two sides of a cut miss their windows by more than this many nodes for each node on their border, the cut is made
/// again, up to `MOST_TRIES` runs in all. A graph that is nearly a tree has few balanced cuts, and no later move could mend a bad
/// one.
const MENDABLE: f64 = 0.1;
const MOST_TRIES: usize = 8;

/// The work for trying further starts on the coarsest level of one bisection, for each arc of the graph that is being cut.
const START_WORK_PER_ARC: Work = 10;

/// When bisections are compared, one whose sides miss their windows by a whole group's amount counts as longer by this many
/// times its own length.
const ERROR_COST: f64 = 2.0;

/// A labelling by recursive multilevel bisection, which goes by the edges alone and so suits any graph.
pub fn bisected(
    level: &Level,
    targets: &Targets,
    random: &mut Random,
    meter: &Meter,
) -> Attempted<Vec<GroupId>> {
    if !level.pins.is_empty() {
        return grown(level, targets, random, meter);
    }
    let mut ranks = meter.filled(0, level.span)?;
    let cutter = |nodes: &mut [NodeId], groups: &[GroupId], random: &mut Random| {
        meter.for_each(nodes.iter().zip(0..), cost::SCAN, |(&node, rank)| ranks[node] = rank)?;
        let part = &induced(level, nodes, &ranks, meter)?;
        let (first, second) = groups.split_at(groups.len() / 2);
        let halves = &targets_of_halves(part, targets, [first, second], meter)?;
        let is_minor = MINOR_FROM * groups.len() <= targets.len() && targets.others.is_empty();
        let tries = if is_minor { 1 } else { TRIES };
        let sides = best_bisection(part, halves, groups.len(), tries, random, meter)?;
        let cells = move_to_front(nodes, |node| sides[ranks[node] as usize] == GroupId(0), meter)?;
        Ok(Halves { cells, groups: first.len() })
    };
    label_by_cuts(level, targets, |node| node, cutter, random, meter)
}

/// The side of each node in the best of at least `tries` multilevel bisections of `part`, which is to have this many `groups` in the
/// end.
fn best_bisection(
    part: &Level,
    halves: &Targets,
    groups: usize,
    tries: usize,
    random: &mut Random,
    meter: &Meter,
) -> Attempted<Vec<GroupId>> {
    let start_work = cost::times(part.arcs.steps.len(), START_WORK_PER_ARC);
    let descent = Descent { start_work, ..Descent::new(part, halves) };
    let recipe = if halves.others.is_empty() { &BISECT } else { &BISECT_SEVERAL };
    let mut best = Err(GaveUp);
    let mut least_badness = f64::INFINITY;
    for tried in 1..=MOST_TRIES {
        let parts = meter.finish(descent.run(recipe, random, meter))?;
        let missed = parts.missed_share(meter)?;
        let error_in_groups = missed * groups as f64;
        let is_mendable = missed * part.node_count as f64 <= MENDABLE * parts.border_nodes() as f64;
        let is_last = tried >= tries && (is_mendable || !halves.others.is_empty());
        if is_last && tried == 1 {
            return Ok(parts.labels);
        }
        let badness = badness(&parts, meter)? * (1.0 + ERROR_COST * error_in_groups);
        if badness < least_badness {
            least_badness = badness;
            best = Ok(parts.labels);
        }
        if is_last {
            break;
        }
    }
    best
}

/// The subgraph of some connected nodes, without pins or rules on being together or apart. `ranks[node]` is the index of a node
/// in `nodes`.
fn induced(level: &Level, nodes: &[NodeId], ranks: &[u32], meter: &Meter) -> Result<Level, Stop> {
    let count = nodes.len();
    let quantities = level.quantities;
    let mut loads = Vec::with_capacity(count * quantities);
    meter.for_each(nodes, cost::TOUCH, |&node| loads.extend_from_slice(level.load(node)))?;
    let arcs = Arc::new(level.arcs.induced(nodes, ranks, meter)?);
    Ok(Level { arcs, span: count, node_count: count, quantities, loads, is_open: true, ..Level::default() })
}

/// The targets for the two sides of a cut, which share what the part holds as the aims of their groups do. Each side gets only
/// some of its groups' slack, since later cuts need the rest.
fn targets_of_halves(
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
            meter.spend(cost::ATTEMPT / 2 + cost::times(groups.len(), cost::TOUCH))?;
        }
    }
    let drifts = targets.drifts.clone();
    let others = targets.others.clone();
    Ok(Targets { class_of: vec![ClassId(0); 2], unpinned: 2, totals, all, drifts, others, ..*targets })
}
