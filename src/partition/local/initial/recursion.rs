//! Recursive bisection, with any way of choosing the cuts.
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

use super::allot_islands;
use crate::partition::graph::{GroupId, NodeId};
use crate::partition::local::level::{Level, WALL};
use crate::partition::local::targets::Targets;
use crate::partition::local::{Attempted, GaveUp};
use crate::runtime::{Meter, Random, Stop, cost};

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
