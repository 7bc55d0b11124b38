//! Every group that a partition could use.

use crate::partition::graph::{CellGraph, Node};
use crate::partition::model::subsets::Subsets;
use crate::partition::model::{Candidates, Problem};
use crate::partition::result::{Ended, Proof};
use crate::partition::rules::Amount;
use crate::runtime::{Meter, Stop, Work};

/// Lists uniform groups, or gives `None` if there are more than `most`.
pub async fn list(problem: &Problem, most: usize, meter: &Meter) -> Result<Option<Candidates>, Ended> {
    let mut candidates = Candidates::of_one_size(problem.hull.size.max as usize, Vec::new());
    let mut subsets = Subsets::new(problem, meter)?;
    let mut pockets = Pockets::new(&problem.graph, meter)?;
    let mut is_held = vec![false; problem.graph.len()];
    for root in problem.graph.cells() {
        subsets.start(root, meter);
        loop {
            let is_done = subsets.resume(meter, |group, sum| {
                meter.charge(30);
                if problem.classes_of(group, Amount { size: group.len() as u64, sum }, meter).next().is_some()
                {
                    // Marked before the pocket test, so that the reason below is true as it stands.
                    assign(&mut is_held, group, true);
                    if !pockets.is_sealed_by(group, meter) {
                        candidates.nodes.extend_from_slice(group);
                    }
                }
            });
            if candidates.len() > most {
                return Ok(None);
            }
            meter.pause().await?;
            if is_done {
                break;
            }
        }
        if !is_held[root] {
            return Err(Proof::Uncoverable { at: problem.graph.place(root) }.into());
        }
    }
    Ok(Some(candidates))
}

/// Sets a group's entries in a table by node.
#[inline]
pub fn assign<T: Copy>(by_node: &mut [T], group: &[Node], value: T) {
    for &node in group {
        by_node[node] = value;
    }
}

/// Spots groups that trap fewer cells than a group has against the edge of the graph. It floods with stamps
/// of its own, so that the floods for one group can build on each other: with a `Bfs`, finding on an 8×8 grid
/// takes a third longer.
struct Pockets<'a> {
    graph: &'a CellGraph,
    /// By node: whether it is a cell with fewer neighbours than others have.
    is_on_edge: Vec<bool>,
    /// By node: the stamp of the last group or flood that had it. Walls have the highest.
    stamps: Vec<u32>,
    stamp: u32,
    queue: Vec<Node>,
}

impl<'a> Pockets<'a> {
    fn new(graph: &'a CellGraph, meter: &Meter) -> Result<Self, Stop> {
        let mut is_on_edge = vec![false; graph.len()];
        let mut stamps = meter.filled(u32::MAX, graph.len())?;
        for node in graph.cells() {
            is_on_edge[node] = graph.neighbours(node).count() < graph.max_degree();
            stamps[node] = 0;
            meter.spend(6)?;
        }
        Ok(Self { graph, is_on_edge, stamps, stamp: 0, queue: Vec::new() })
    }

    #[inline]
    fn is_sealed_by(&mut self, group: &[Node], meter: &Meter) -> bool {
        let contacts = group.iter().filter(|&&node| self.is_on_edge[node]).count();
        // Running out of stamps only loses pruning.
        if contacts < 2 || self.stamp > u32::MAX / 2 {
            return false;
        }
        meter.charge(15 * group.len() as Work);
        self.stamp += 1;
        let own = self.stamp;
        assign(&mut self.stamps, group, own);
        for &node in group {
            if self.is_on_edge[node] {
                for start in self.graph.around(node) {
                    if self.is_on_edge[start]
                        && self.stamps[start] < own
                        && self.is_pocket(start, own, group.len())
                    {
                        return true;
                    }
                }
            }
        }
        false
    }

    fn is_pocket(&mut self, start: Node, group_stamp: u32, size: usize) -> bool {
        self.stamp += 1;
        self.stamps[start] = self.stamp;
        self.queue.clear();
        self.queue.push(start);
        let mut next = 0;
        while next < self.queue.len() && self.queue.len() < size {
            for other in self.graph.around(self.queue[next]) {
                let stamp = self.stamps[other];
                if stamp < group_stamp {
                    self.stamps[other] = self.stamp;
                    self.queue.push(other);
                } else if stamp > group_stamp && stamp < self.stamp {
                    // An earlier flood found room here.
                    return false;
                }
            }
            next += 1;
        }
        self.queue.len() < size
    }
}
