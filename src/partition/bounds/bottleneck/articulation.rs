//! Counts what lies behind each articulation point. One depth-first search finds them all (Hopcroft and
//! Tarjan, 1973).
//!
//! Take out one cell. One group passes through it, and every other group lies whole within one of the
//! pieces that are left. So the pieces must have room for k − 1 groups, and whatever those can't cover
//! must fit into the one.

use super::pieces::{Filling, GroupSupply, Piece};
use crate::partition::graph::Node;
use crate::partition::model::Problem;
use crate::partition::result::{Cause, Ended, cause};
use crate::runtime::{Meter, Stop};
use crate::text::counted;

/// A cell may need a [`DfsFrame`], a [`Split`] and a [`Piece`].
const BYTES_PER_CELL: u64 = 168;

pub fn bytes(problem: &Problem) -> u64 {
    4 * problem.graph.len() as u64 + BYTES_PER_CELL * problem.total.size
}

/// Tries every articulation point and every pin.
pub fn check(problem: &Problem, meter: &Meter) -> Result<(), Ended> {
    let graph = &problem.graph;
    let supply = GroupSupply::of(problem);
    let mut dfs = Dfs { problem, supply: &supply, order: vec![0; graph.len()], clock: 0, splits: Vec::new() };
    let mut all = Filling::default();
    let mut islands = Vec::new();
    for root in graph.nodes() {
        if graph.is_cell(root) && dfs.order[root] == 0 {
            let first = dfs.splits.len();
            let island = dfs.explore(root, meter)?;
            all = all + supply.fill(island);
            islands.push((island, first..dfs.splits.len()));
        }
        meter.spend(2)?;
    }
    for (island, splits) in islands {
        for split in &dfs.splits[splits] {
            let filling = all - supply.fill(island) + supply.fill(island - split.behind) + split.filling;
            judge(problem, split.node, filling)?;
            meter.spend(50)?;
        }
    }
    Ok(())
}

/// A cell, and the dead ends that hang from it.
#[derive(Clone, Copy)]
struct Split {
    node: Node,
    /// The dead ends and the cell itself.
    behind: Piece,
    filling: Filling,
}

/// A cell on the path of the search.
struct DfsFrame {
    split: Split,
    next_neighbour: u32,
    /// The earliest cell that its subtree touches.
    low: u32,
    subtree: Piece,
}

struct Dfs<'a> {
    problem: &'a Problem,
    supply: &'a GroupSupply,
    /// By node: when it was reached, or 0 if not yet.
    order: Vec<u32>,
    clock: u32,
    splits: Vec<Split>,
}

impl Dfs<'_> {
    /// Records the splits of the island at `root`, and gives that island.
    fn explore(&mut self, root: Node, meter: &Meter) -> Result<Piece, Stop> {
        let problem = self.problem;
        let mut path = Vec::new();
        let mut frame = self.enter(root);
        loop {
            let node = frame.split.node;
            if (frame.next_neighbour as usize) < problem.graph.around(node).len() {
                let other = problem.graph.arcs.nth(node, frame.next_neighbour as usize);
                frame.next_neighbour += 1;
                if self.order[other] > 0 {
                    frame.low = frame.low.min(self.order[other]);
                } else if problem.graph.is_cell(other) {
                    path.push(std::mem::replace(&mut frame, self.enter(other)));
                    meter.spend(20)?;
                }
                continue;
            }
            if frame.split.filling.pieces > 0 || problem.pin(node).is_some() {
                self.splits.push(frame.split);
            }
            let Some(mut parent) = path.pop() else { return Ok(frame.subtree) };
            parent.low = parent.low.min(frame.low);
            parent.subtree = parent.subtree + frame.subtree;
            if frame.low >= self.order[parent.split.node] {
                parent.split.behind = parent.split.behind + frame.subtree;
                parent.split.filling = parent.split.filling + self.supply.fill(frame.subtree);
            }
            frame = parent;
            meter.spend(20)?;
        }
    }

    #[inline]
    fn enter(&mut self, node: Node) -> DfsFrame {
        self.clock += 1;
        self.order[node] = self.clock;
        let cell = Piece::of_cell(self.problem, node);
        let split = Split { node, behind: cell, filling: Filling::default() };
        DfsFrame { split, next_neighbour: 0, low: self.clock, subtree: cell }
    }
}

/// Whether the group through `node` can make up for what `filling` lacks.
fn judge(problem: &Problem, node: Node, filling: Filling) -> Result<(), Cause> {
    let left = filling.left + problem.amount(node);
    let room = problem
        .pin(node)
        .map_or(problem.hull, |class| problem.classes[class].windows)
        .map(|window| window.max);
    let k = problem.k;
    let groups = filling.groups;
    let end = if left.size > room.size {
        format!(
            "and whole groups within a piece leave the group through that cell at least {} cells to cover, \
             with room for {}",
            left.size, room.size
        )
    } else if left.sum > room.sum {
        "and whole groups within a piece leave the group through that cell more value than it may hold"
            .to_owned()
    } else if groups as usize + 1 < k {
        let groups = counted(groups.into(), "whole group");
        format!("with room for {groups}, and the group through that cell can't bring that to {k}")
    } else {
        return Ok(());
    };
    let cell = problem.graph.site(node);
    let pieces = counted(filling.pieces.into(), "piece");
    Err(cause!(Bottleneck, "without the cell at {cell}, the grid is in {pieces}, {end}").at(cell))
}
