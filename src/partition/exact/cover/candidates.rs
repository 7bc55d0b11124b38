//! Every group that a partition could use.

use crate::partition::graph::{Bfs, Graph, Node};
use crate::partition::model::Problem;
use crate::partition::model::subsets::Subsets;
use crate::partition::result::Cause;
use crate::partition::rules::Amount;
use crate::partition::runtime::{Meter, Work};

/// Groups of one size, back to back. Each begins with its root.
#[derive(Debug)]
pub struct Candidates {
    pub size: usize,
    pub nodes: Vec<Node>,
}

impl Candidates {
    /// Lists the groups, or gives `None` if there are more than `most`.
    pub async fn list(problem: &Problem, most: usize, meter: &Meter) -> Result<Option<Self>, Cause> {
        let mut candidates = Self { size: problem.hull.size.max as usize, nodes: Vec::new() };
        let mut subsets = Subsets::new(problem, meter).await;
        let mut pockets = Pockets::new(&problem.graph, meter).await;
        let mut is_held = vec![false; problem.graph.len()];
        for root in problem.graph.cells() {
            subsets.start(root, meter);
            loop {
                let is_done = subsets.resume(meter, |group, sum| {
                    meter.charge(30);
                    if problem.classes_of(group, Amount { size: group.len() as u64, sum }).next().is_some() {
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
                meter.spend(0).await;
                if is_done {
                    break;
                }
            }
            if !is_held[root] {
                return Err(Cause::uncoverable(problem.graph.cell_of(root)));
            }
        }
        Ok(Some(candidates))
    }

    pub fn len(&self) -> usize {
        self.nodes.len() / self.size
    }

    #[inline]
    pub fn get(&self, candidate: usize) -> &[Node] {
        &self.nodes[candidate * self.size..][..self.size]
    }
}

/// Sets a group's entries in a table by node.
#[inline]
pub fn assign<T: Copy>(by_node: &mut [T], group: &[Node], value: T) {
    for &node in group {
        by_node[node] = value;
    }
}

/// Spots groups that trap fewer cells than a group has against the edge of the graph.
struct Pockets<'a> {
    graph: &'a Graph,
    /// By node: whether it is a cell with fewer neighbours than others have.
    is_on_edge: Vec<bool>,
    bfs: Bfs,
}

impl<'a> Pockets<'a> {
    async fn new(graph: &'a Graph, meter: &Meter) -> Self {
        let mut is_on_edge = vec![false; graph.len()];
        let mark = |node: Node| is_on_edge[node] = graph.neighbours(node).count() < graph.max_degree();
        meter.for_each(graph.cells(), 6, mark).await;
        Self { graph, is_on_edge, bfs: Bfs::new(graph.len()) }
    }

    #[inline]
    fn is_sealed_by(&mut self, group: &[Node], meter: &Meter) -> bool {
        let Self { graph, is_on_edge, bfs } = self;
        let on_edge = group.iter().filter(|&&node| is_on_edge[node]);
        if on_edge.clone().count() < 2 {
            return false;
        }
        meter.charge(15 * group.len() as Work);
        let mut starts = on_edge.flat_map(|&node| graph.around(node)).filter(|&start| is_on_edge[start]);
        bfs.clear();
        starts.any(|start| {
            if bfs.has_reached(start) || group.contains(&start) {
                return false;
            }
            bfs.clear();
            bfs.start(start);
            while bfs.reached().len() < group.len() {
                if bfs.expand(|node| graph.neighbours(node).filter(|other| !group.contains(other))).is_none()
                {
                    return true;
                }
            }
            false
        })
    }
}
