//! What stands in for the ring test where there is no lattice: a short search from one neighbour of a node for the others.

use std::collections::VecDeque;

use super::level::Level;
use crate::partition::graph::{GroupId, Node};
use crate::runtime::{Meter, Work};

/// The edges that a search may look along. More finds longer ways round, and wastes more where there is none.
const NEARBY_EDGES: usize = 250;

/// Only a hub has more.
const MOST_EDGES_OF_A_NODE: usize = 128;

pub struct Nearby {
    /// By node: `stamp` if it is wanted, and one more if it was reached.
    marks: Vec<u32>,
    stamp: u32,
    queue: VecDeque<Node>,
}

impl Nearby {
    /// For nodes below `len`.
    pub fn new(len: usize) -> Self {
        Self { marks: vec![0; len], stamp: 0, queue: VecDeque::new() }
    }

    /// Whether it finds all of a node's neighbours in its own group joined without it. There must be one.
    pub fn joins_neighbours(&mut self, level: &Level, labels: &[GroupId], node: Node, meter: &Meter) -> bool {
        if self.stamp >= u32::MAX - 3 {
            self.marks.fill(0);
            self.stamp = 0;
        }
        self.stamp += 2;
        let group = labels[node];
        let wanted = self.stamp;
        let reached = self.stamp + 1;
        let mut missing = 0;
        let mut first = (usize::MAX, node);
        for other in level.around(node).filter(|&other| labels[other] == group) {
            self.marks[other] = wanted;
            missing += 1;
            first = first.min((level.arcs.degree(other), other));
        }
        if missing <= 1 {
            return missing == 1;
        }
        self.marks[node] = reached;
        self.marks[first.1] = reached;
        missing -= 1;
        self.queue.clear();
        self.queue.push_back(first.1);
        let mut edges = 0;
        let most = NEARBY_EDGES + level.arcs.degree(node).min(MOST_EDGES_OF_A_NODE).pow(2);
        while missing > 0
            && edges < most
            && let Some(member) = self.queue.pop_front()
        {
            edges += level.arcs.degree(member).min(MOST_EDGES_OF_A_NODE);
            for other in level.around(member).take(MOST_EDGES_OF_A_NODE) {
                if labels[other] != group || self.marks[other] == reached {
                    continue;
                }
                // The wanted ones are the likeliest to lead to the rest.
                if std::mem::replace(&mut self.marks[other], reached) == wanted {
                    missing -= 1;
                    self.queue.push_front(other);
                } else {
                    self.queue.push_back(other);
                }
            }
        }
        meter.charge(15 + 3 * edges as Work);
        // Not all of a hub's edges were looked along, so look from their other ends.
        let is_joined = |own: Node| {
            self.marks[own] == reached
                || level
                    .around(own)
                    .take(MOST_EDGES_OF_A_NODE)
                    .any(|other| other != node && self.marks[other] == reached)
        };
        missing == 0 || level.around(node).filter(|&other| labels[other] == group).all(is_joined)
    }
}
