//! Dijkstra's algorithm (1959), for searches that end long before they have seen the whole graph.
//!
//! The search keeps its state in a hash table, so its time depends on the nodes that it reaches, and not on the size of the map.
//! [`corridor`] uses it to join a node to a goal. Below, a digit is the cost of crossing a node, and `#` is closed:
//!
//! ```text
//! S 9 G      * . *
//! 1 # 1      * . *      The way round costs 5, and the direct way 9.
//! 1 1 1      * * *
//! ```

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::level::Level;
use crate::partition::graph::NodeId;
use crate::runtime::{Meter, Stop, cost};

/// A shortest-path search that the caller drives: it takes each [`next`](Self::next) node, and passes that node's neighbours to
/// [`offer`](Self::offer).
pub struct Dijkstra {
    /// For each settled node, the node before it on its cheapest path. For the source, that is the source itself.
    before: FxHashMap<NodeId, NodeId>,
    waiting: BinaryHeap<Reverse<Arrival>>,
    /// The cost and the last step of the path to the node that [`next`](Self::next) gave last.
    last: Arrival,
}

/// The end of a path from the source. Arrivals are ordered by cost.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Arrival {
    cost: i64,
    node: NodeId,
    before: NodeId,
}

impl Dijkstra {
    pub fn new(source: NodeId) -> Self {
        let start = Arrival { cost: 0, node: source, before: source };
        Self { before: FxHashMap::default(), waiting: [Reverse(start)].into(), last: start }
    }

    /// Settles the nearest node that is not settled yet.
    pub fn next(&mut self) -> Option<NodeId> {
        loop {
            let Reverse(arrival) = self.waiting.pop()?;
            if let Entry::Vacant(entry) = self.before.entry(arrival.node) {
                entry.insert(arrival.before);
                self.last = arrival;
                return Some(arrival.node);
            }
        }
    }

    /// Says that going on from the node that was settled last to `node` costs `step`, which is not negative.
    pub fn offer(&mut self, node: NodeId, step: i64) {
        if !self.before.contains_key(&node) {
            let cost = self.last.cost.saturating_add(step);
            self.waiting.push(Reverse(Arrival { cost, node, before: self.last.node }));
        }
    }

    /// The path from a settled node back to the source.
    pub fn path_back(&self, mut node: NodeId) -> Vec<NodeId> {
        let mut path = vec![node];
        while self.before[&node] != node {
            node = self.before[&node];
            path.push(node);
        }
        path
    }
}

/// Whether a [`corridor`] ends at a node, must avoid it, or may cross it.
pub enum NodeAccess {
    Goal,
    Closed,
    /// The corridor may cross the node at this cost.
    Costs(i64),
}

/// When the search for a [`corridor`] gives up.
#[derive(Clone, Copy)]
pub struct CorridorLimits {
    /// The most that the corridor may cost.
    pub cost: i64,
    /// The most nodes that the search may look at.
    pub nodes: usize,
}

impl CorridorLimits {
    pub const NONE: Self = Self { cost: i64::MAX, nodes: usize::MAX };
}

/// The cheapest path from a goal back to `source`, with both of its ends. `access` is asked at most once for each node.
pub fn corridor(
    level: &Level,
    source: NodeId,
    limits: CorridorLimits,
    mut access: impl FnMut(NodeId) -> NodeAccess,
    meter: &Meter,
) -> Result<Option<Vec<NodeId>>, Stop> {
    let mut search = Dijkstra::new(source);
    while search.before.len() < limits.nodes
        && let Some(node) = search.next()
    {
        meter.spend(cost::HASH + cost::HEAP)?;
        match access(node) {
            NodeAccess::Goal => return Ok(Some(search.path_back(node))),
            NodeAccess::Costs(step) if step <= limits.cost - search.last.cost => {
                for other in level.around(node).filter(|&other| level.is_node(other)) {
                    search.offer(other, step);
                    meter.spend(cost::HASH)?;
                }
            }
            NodeAccess::Costs(_) | NodeAccess::Closed => {}
        }
    }
    Ok(None)
}
