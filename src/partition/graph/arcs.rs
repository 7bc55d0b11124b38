//! One weighted adjacency array, for lattices, graphs and the coarse levels of local search.

use super::Node;
use crate::runtime::{Meter, Stop, Work};

/// The edges of a graph, each as an arc from both of its ends.
#[derive(Debug, Clone, Default)]
pub struct Arcs {
    /// By node, and one more: where its arcs begin. Empty on a lattice, whose nodes all have the same steps.
    pub starts: Vec<u32>,
    /// What to add to a node to reach each neighbour, wrapping.
    pub steps: Vec<u32>,
    /// What it costs to cut each arc, which is 0 across a corner. Unless `is_weighted`, all nodes share the first few.
    pub weights: Vec<i64>,
    pub is_weighted: bool,
}

impl Arcs {
    /// No nodes yet. Each is added by its arcs, and then [`end_node`](Self::end_node).
    pub fn with_capacity(nodes: usize, arcs: usize, is_weighted: bool) -> Self {
        let mut starts = Vec::with_capacity(nodes + 1);
        starts.push(0);
        let weights = Vec::with_capacity(if is_weighted { arcs } else { 0 });
        Self { starts, steps: Vec::with_capacity(arcs), weights, is_weighted }
    }

    /// Adds an arc from the node that is being added. Unless the arcs are weighted, its weight is 1.
    #[inline]
    pub fn push(&mut self, other: Node, weight: i64) {
        self.steps.push(other.0.wrapping_sub(self.starts.len() as u32 - 1));
        if self.is_weighted {
            self.weights.push(weight);
        }
    }

    #[inline]
    pub fn end_node(&mut self) {
        let degree = self.steps.len() - self.starts[self.starts.len() - 1] as usize;
        if !self.is_weighted && self.weights.len() < degree {
            self.weights.resize(degree, 1);
        }
        self.starts.push(self.steps.len() as u32);
    }

    /// The arcs between some nodes, which are numbered in that order. `ranks` has each one's index among them, by node.
    pub fn induced(&self, nodes: &[Node], ranks: &[u32], meter: &Meter) -> Result<Self, Stop> {
        let is_weighted = self.is_weighted || self.weights.contains(&0);
        let mut arcs = Self::with_capacity(nodes.len(), 4 * nodes.len(), is_weighted);
        for &node in nodes {
            for (other, weight) in self.edges(node) {
                if nodes.get(ranks[other] as usize) == Some(&other) {
                    arcs.push(Node(ranks[other]), weight);
                }
            }
            arcs.end_node();
            meter.spend(5 + 4 * self.degree(node) as Work)?;
        }
        Ok(arcs)
    }

    /// The arcs between clusters of nodes, whose weights add up. `parents` has each node's cluster, or none for a wall. `members`
    /// has the nodes of each cluster in turn, and `starts` where those begin, and one more.
    pub fn contracted(
        &self,
        parents: &[Node],
        members: &[Node],
        starts: &[u32],
        meter: &Meter,
    ) -> Result<Self, Stop> {
        const UNSEEN: u32 = u32::MAX;
        let count = starts.len() - 1;
        let mut arcs =
            Self::with_capacity(count, count * (self.steps.len() / members.len() + 1).max(5), true);
        // The neighbours of one cluster and their weights, after a place that takes its inner edges. By cluster: its place there.
        let mut row = vec![(0, 0); count + 1];
        let mut places = meter.filled(UNSEEN, count)?;
        for (node, ends) in Node::range(0..count).zip(starts.windows(2)) {
            let mut len = 1;
            places[node] = 0;
            for &member in &members[ends[0] as usize..ends[1] as usize] {
                // Whether a neighbour is new can't be predicted, so this has no branch.
                for (other, weight) in self.edges(member) {
                    let other = if parents[other] == Node::NONE { node } else { parents[other] };
                    let place = places[other].min(len);
                    places[other] = place;
                    len += u32::from(place == len);
                    row[place as usize] = (other.0, row[place as usize].1 + weight);
                }
                meter.spend(4 + 4 * self.degree(member) as Work)?;
            }
            for (other, weight) in &mut row[1..len as usize] {
                arcs.push(Node(*other), std::mem::take(weight));
                places[*other as usize] = UNSEEN;
            }
            row[0].1 = 0;
            places[node] = UNSEEN;
            arcs.end_node();
        }
        Ok(arcs)
    }

    /// The number of arcs, on a graph of `len` nodes.
    pub fn count(&self, len: usize) -> u64 {
        self.steps.len() as u64 * if self.starts.is_empty() { len as u64 } else { 1 }
    }

    /// The ends of an arc, by an index below that. On a lattice, the second is a node only if the first is a cell.
    pub fn ends(&self, arc: u64) -> [Node; 2] {
        let node = match self.starts.partition_point(|&start| u64::from(start) <= arc) {
            0 => arc / self.steps.len() as u64,
            after => after as u64 - 1,
        };
        [0, self.steps[(arc % self.steps.len() as u64) as usize]]
            .map(|step| Node((node as u32).wrapping_add(step)))
    }

    /// The index of a node's first arc, and its steps.
    #[inline]
    fn of(&self, node: Node) -> (usize, &[u32]) {
        match self.starts.get(node.index()..node.index() + 2) {
            Some(&[start, end]) => (start as usize, &self.steps[start as usize..end as usize]),
            _ => (node.index() * self.steps.len(), &self.steps),
        }
    }

    #[inline]
    pub fn degree(&self, node: Node) -> usize {
        self.of(node).1.len()
    }

    /// The nodes next to a node. On a lattice some may be walls, which spares a test in inner loops.
    #[inline]
    pub fn around(&self, node: Node) -> impl ExactSizeIterator<Item = Node> + Clone + '_ {
        self.of(node).1.iter().map(move |&step| Node(node.0.wrapping_add(step)))
    }

    /// The node at this index in [`around`](Self::around).
    #[inline]
    pub fn nth(&self, node: Node, index: usize) -> Node {
        Node(node.0.wrapping_add(self.of(node).1[index]))
    }

    /// The same nodes, each with the weight of its edge.
    #[inline]
    pub fn edges(&self, node: Node) -> impl Iterator<Item = (Node, i64)> + Clone + '_ {
        let (first, steps) = self.of(node);
        let weights = &self.weights[if self.is_weighted { first } else { 0 }..];
        steps.iter().zip(weights).map(move |(&step, &weight)| (Node(node.0.wrapping_add(step)), weight))
    }
}
