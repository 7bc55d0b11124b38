//! Recursive bisection, and the start that bisects by the multilevel method (Karypis and Kumar, 1998).
//!
//! [`bisect_recursively`] cuts some cells and their groups in two, and then each side again. A *cutter* chooses each cut. It
//! sorts both lists in place, so a side is a slice of each:
//!
//! ```text
//! cells               groups
//! a b c d e f         0 1 2
//! a d | b c e f       0 | 1 2
//! a d | b e | c f     0 | 1 | 2
//! ```
//!
//! The cutter of [`bisected`] solves a problem of its own for each cut, whose two groups are the sides. So both sides are
//! connected. With m edges and k groups, that takes time in proportion to about m log k.

use std::sync::Arc;

use super::allot_islands;
use super::growing::grown;
use crate::partition::graph::{ClassId, GroupId, NodeId};
use crate::partition::local::coarsen::Coarsening;
use crate::partition::local::error::{Attempted, GaveUp};
use crate::partition::local::level::{Level, WALL};
use crate::partition::local::multilevel::{Descent, Opening, Recipe, Start};
use crate::partition::local::refine::{FmPlan, Refiner, badness};
use crate::partition::local::targets::{Target, Targets};
use crate::runtime::{Meter, Random, Stop, Work, cost};

/// How one cut is found: two groups are grown from seeds, and refined by FM.
const BISECT: Recipe = Recipe {
    coarsening: Coarsening::Edges { nodes_per_group: 24 },
    start: Start::New(&[Opening { construction: grown, refiners: &[Refiner::Fm(&FmPlan::BISECTING)] }]),
    refiners: &[Refiner::Fm(&FmPlan::BISECTING)],
    finish: &[],
};

/// Each cut is the best of this many runs of the multilevel method. With more than `MANY_GROUPS`, only the first few cuts get
/// more than one.
const TRIES: usize = 3;
const MANY_GROUPS: usize = 128;

/// The work for trying further starts on the coarsest level of one bisection, for each arc of the graph that is being cut.
const START_WORK_PER_ARC: Work = 15;

/// When bisections are compared, one whose sides miss their windows by a whole group's amount counts as longer by this many
/// times its own length.
const ERROR_COST: f64 = 2.0;

/// The result of one cut: the cells and the groups of one side now stand first in their lists, and these are their numbers.
#[derive(Clone, Copy)]
pub struct Halves {
    pub cells: usize,
    pub groups: usize,
}

/// Shows the cells and groups to the `cutter`, and then both sides of each cut that it makes. The cutter gives `None` for a
/// part that it leaves whole. This is a coroutine only so that a cutter may pause.
pub async fn bisect_recursively<T>(
    cells: &mut [T],
    groups: &mut [GroupId],
    mut cutter: impl AsyncFnMut(&mut [T], &mut [GroupId]) -> Attempted<Option<Halves>>,
) -> Attempted<()> {
    let mut waiting = vec![(cells, groups)];
    while let Some((cells, groups)) = waiting.pop() {
        if let Some(halves) = cutter(cells, groups).await? {
            let (first_cells, other_cells) = cells.split_at_mut(halves.cells);
            let (first_groups, other_groups) = groups.split_at_mut(halves.groups);
            waiting.extend([(first_cells, first_groups), (other_cells, other_groups)]);
        }
    }
    Ok(())
}

/// Bisects each island of a level without pins down to single groups, and gives the labels. The `cutter` sees each node in the
/// form that `describe` gives it. Gives up if some group gets no node.
pub fn label_by_cuts<T: Copy + Into<NodeId>>(
    level: &Level,
    targets: &Targets,
    describe: impl Fn(NodeId) -> T,
    mut cutter: impl FnMut(&mut [T], &[GroupId], &mut Random) -> Attempted<Halves>,
    random: &mut Random,
    meter: &Meter,
) -> Attempted<Vec<GroupId>> {
    let mut labels = meter.filled(WALL, level.span)?;
    for mut island in allot_islands(level, targets, random, meter)? {
        let mut nodes = Vec::with_capacity(island.nodes.len());
        meter.for_each(island.nodes, cost::TOUCH, |node| nodes.push(describe(node)))?;
        let cut_or_label = async |nodes: &mut [T], groups: &mut [GroupId]| {
            if groups.is_empty() || nodes.len() < groups.len() {
                return Err(GaveUp);
            } else if groups.len() > 1 {
                return cutter(nodes, groups, random).map(Some);
            }
            meter.for_each(&*nodes, cost::SCAN, |&node| labels[node.into()] = groups[0])?;
            Ok(None)
        };
        meter.finish(bisect_recursively(&mut nodes, &mut island.unpinned_groups, cut_or_label))?;
    }
    Ok(labels)
}

/// Puts the chosen items first, and gives their number. Both the chosen and the others keep their order.
pub fn move_to_front<T: Copy>(
    items: &mut [T],
    mut is_chosen: impl FnMut(T) -> bool,
    meter: &Meter,
) -> Result<usize, Stop> {
    let mut others = Vec::with_capacity(items.len());
    let mut chosen = 0;
    meter.for_each(0..items.len(), cost::SCAN, |place| {
        if is_chosen(items[place]) {
            items[chosen] = items[place];
            chosen += 1;
        } else {
            others.push(items[place]);
        }
    })?;
    meter.for_each(items[chosen..].iter_mut().zip(others), cost::SCAN, |(item, other)| *item = other)?;
    Ok(chosen)
}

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
        let is_minor = targets.len() > MANY_GROUPS && 3 * groups.len() < targets.len();
        let tries = if is_minor { 1 } else { TRIES };
        let sides = best_bisection(part, halves, groups.len(), tries, random, meter)?;
        let cells = move_to_front(nodes, |node| sides[ranks[node] as usize] == GroupId(0), meter)?;
        Ok(Halves { cells, groups: first.len() })
    };
    label_by_cuts(level, targets, |node| node, cutter, random, meter)
}

/// The side of each node in the best of `tries` multilevel bisections of `part`, which is to have this many `groups` in the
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
    let mut best = Err(GaveUp);
    let mut least_badness = f64::INFINITY;
    for _ in 0..tries {
        let parts = meter.finish(descent.run(&BISECT, random, meter))?;
        let error: i64 =
            halves.groups().map(|half| parts.tallies_of(half)[halves.lead].error_with(0).abs()).sum();
        let error_in_groups = error as f64 * groups as f64 / halves.totals[halves.lead].max(1) as f64;
        let badness = badness(&parts, meter)? * (1.0 + ERROR_COST * error_in_groups);
        if badness < least_badness {
            least_badness = badness;
            best = Ok(parts.labels);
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
    Ok(Targets { class_of: vec![ClassId(0); 2], unpinned: 2, totals, all, drifts, ..*targets })
}
