//! Makes one node of each connected set of cells that must be together. Engines then see a smaller graph, and need the rule
//! only for cells that don't touch.
//!
//! ```text
//! a a .     The three a's that touch become one node of size 3. The fourth stays a node of its own,
//! a . .     and only the rule that these two nodes be together is left.
//! . . a
//! ```

use super::{Problem, subsets};
use crate::partition::graph::{Bfs, CellGraph, NodeId};
use crate::partition::rules::{CheckedRules, Measure, Quantity};
use crate::rows::Rows;
use crate::runtime::{MILLISECOND, Meter, Stop, Work, cost};

/// Cells that must be together are merged only if that removes at least one node in this many. Merging has a price: the graph is
/// no longer a lattice, and the size may become a side rule.
const LEAST_MERGED: usize = 8;

/// If groups are uniform and all of them can be listed with this much work, no cells are merged: exact cover is quick without
/// that.
const QUICK_LISTING: Work = 100 * MILLISECOND;

/// The graph in which neighbours that must be together are one node, and the rules for it, or `None` if that is no easier a
/// problem. The caller has checked that pins don't contradict `together` or `apart`.
pub fn merged(
    problem: &Problem,
    rules: &CheckedRules,
    meter: &Meter,
) -> Result<Option<(CellGraph, CheckedRules)>, Stop> {
    let is_listed = problem.has_uniform_groups()
        && subsets::estimate(problem).is_some_and(|all| all.cost <= QUICK_LISTING);
    if problem.sets.together == 0 || is_listed || rules.own.is_some() {
        return Ok(None);
    }
    let graph = &problem.graph;
    let sets = &problem.sets;
    let mut bfs = Bfs::new(problem.graph.len());
    let mut parts = Rows::default();
    let set_of = |node: NodeId| sets.of(node).first().copied().filter(|&set| sets.is_together(set));
    for first in graph.cells() {
        let set = set_of(first);
        let partners = |node| graph.around(node).filter(move |&other| set.is_some() && set_of(other) == set);
        let part = bfs.flood(first, partners, meter)?;
        if !part.is_empty() {
            parts.push_row(part.iter().copied());
        }
    }
    let cells = bfs.reached().len();
    let count = parts.len();
    let loses_nothing = graph.lattice().is_none() && !problem.binds(Measure::Size);
    if count == cells || (cells - count) * LEAST_MERGED < cells && !loses_nothing {
        return Ok(None);
    }
    let graph = graph.merged(&parts, meter)?;
    for quantity in rules.valued() {
        let mut sums = meter.filled(0, count)?;
        let mut heaviest = 0_u64;
        graph.in_reading_order(meter, |place, node| {
            sums[node] += u64::from(quantity.at(place));
            heaviest = sums[node].max(heaviest);
        })?;
        if heaviest > u64::from(u32::MAX) {
            return Ok(None);
        }
    }
    let rules = rules_on(&graph, rules, parts.iter().all(|part| part.len() == cells / count), meter)?;
    Ok(Some((graph, rules)))
}

/// The rules for a merged graph, whose first quantity counts nodes. If all nodes have `one_size`, the user's rule for sizes is
/// restated in nodes where it can be. Otherwise it becomes the last quantity.
fn rules_on(
    graph: &CellGraph,
    rules: &CheckedRules,
    one_size: bool,
    meter: &Meter,
) -> Result<CheckedRules, Stop> {
    let mut rules = rules.clone();
    let count = graph.len() as u64;
    if one_size && let Some(in_nodes) = rules.quantities[0].in_units_of(rules.cell_count() / count) {
        rules.quantities[0] = in_nodes;
    } else {
        let size = std::mem::replace(&mut rules.quantities[0], Quantity::any_size(count));
        rules.quantities.push(size);
    }
    let mut is_pinned = vec![false; graph.len()];
    rules.pins.retain(|&(cell, _)| !std::mem::replace(&mut is_pinned[graph.node_of(cell)], true));
    rules.together.retain(|set| {
        meter.charge(cost::times(set.len(), cost::TOUCH));
        set.iter().any(|&cell| graph.node_of(cell) != graph.node_of(set[0]))
    });
    meter.spend(cost::times(rules.pins.len(), 2 * cost::VISIT))?;
    Ok(rules)
}
