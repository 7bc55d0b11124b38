//! One weighted adjacency array, for lattices, graphs and the coarse levels of local search.
//!
//! An arc is stored as a *step*: the difference between the numbers of its two nodes. On a lattice all nodes then share one
//! short list of steps, and the same inner loops serve lattices and graphs. That sharing is why this is no [`Rows`].

use std::ops::Range;

use super::NodeId;
use crate::rows::Rows;
use crate::runtime::{Meter, Stop, cost};

/// The edges of a graph, each as an arc from both of its ends.
#[derive(Debug, Clone, Default)]
pub struct Arcs {
    /// Where each node's arcs begin in `steps`, and then where the last node's end. It is empty on a lattice.
    pub starts: Vec<u32>,
    /// What to add to a node to reach each neighbour, with wrapping arithmetic.
    pub steps: Vec<u32>,
    /// What it costs to cut each arc, which is 0 across a corner.
    pub weights: Vec<i64>,
    /// Whether every arc has its own entry in `weights`. If not, the i-th arc of any node weighs `weights[i]`.
    pub is_weighted: bool,
}

impl Arcs {
    /// A graph without nodes. To add a node, [`push`](Self::push) its arcs and then call [`end_node`](Self::end_node).
    pub fn with_capacity(nodes: usize, arcs: usize, is_weighted: bool) -> Self {
        let mut starts = Vec::with_capacity(nodes + 1);
        starts.push(0);
        let weights = Vec::with_capacity(if is_weighted { arcs } else { 0 });
        Self { starts, steps: Vec::with_capacity(arcs), weights, is_weighted }
    }

    /// Adds an arc from the node that is being added. Unless the arcs are weighted, its weight is 1.
    #[inline]
    pub fn push(&mut self, other: NodeId, weight: i64) {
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

    /// The arcs that join two of `nodes`. `ranks[node]` is the index of a node in `nodes`, which becomes its new number.
    pub fn induced(&self, nodes: &[NodeId], ranks: &[u32], meter: &Meter) -> Result<Self, Stop> {
        let is_weighted = self.is_weighted || self.weights.contains(&0);
        let mut arcs = Self::with_capacity(nodes.len(), 4 * nodes.len(), is_weighted);
        for &node in nodes {
            for (other, weight) in self.edges(node) {
                if nodes.get(ranks[other] as usize) == Some(&other) {
                    arcs.push(NodeId(ranks[other]), weight);
                }
            }
            arcs.end_node();
            meter.spend(cost::edges(self.degree(node)))?;
        }
        Ok(arcs)
    }

    /// The arcs between clusters of nodes. Each weighs as much as all arcs between the two clusters' members together.
    ///
    /// `parents` has the cluster of each node, or `NodeId::NONE` for a wall. `clusters` has the nodes of each cluster.
    /// The result has only the arcs from the clusters in `run`, and the results for consecutive runs can be [appended](Self::append).
    pub fn contracted(
        &self,
        parents: &[NodeId],
        clusters: &Rows<NodeId>,
        run: Range<usize>,
        meter: &Meter,
    ) -> Result<Self, Stop> {
        const UNSEEN: u32 = u32::MAX;
        let count = clusters.len();
        // The first run has room for the later ones.
        let room = if run.start == 0 { count } else { run.len() };
        let mut arcs = Self::with_capacity(
            room,
            room * (2 * self.steps.len() / clusters.items().len() + 1).max(5),
            true,
        );
        // The neighbours of the current cluster, with the weights of the arcs to them so far. Entry 0 takes the arcs that stay
        // inside the cluster or lead to a wall, and is thrown away.
        let mut row = vec![(0, 0); count + 1];
        // For each cluster, its index in `row`, the current cluster's list of neighbours, or `UNSEEN` if it is not in that list.
        let mut slots = meter.filled(UNSEEN, count)?;
        for node in NodeId::range(run) {
            let mut len = 1;
            slots[node] = 0;
            for &member in &clusters[node] {
                // A neighbouring cluster that is new has the index `UNSEEN`, so `min` gives it the next free index without a
                // branch.
                for (other, weight) in self.edges(member) {
                    let other = if parents[other] == NodeId::NONE { node } else { parents[other] };
                    let slot = slots[other].min(len);
                    slots[other] = slot;
                    len += u32::from(slot == len);
                    row[slot as usize] = (other.0, row[slot as usize].1 + weight);
                }
                meter.spend(cost::edges(self.degree(member)))?;
            }
            for (other, weight) in &mut row[1..len as usize] {
                arcs.steps.push(other.wrapping_sub(node.0));
                arcs.weights.push(std::mem::take(weight));
                slots[*other as usize] = UNSEEN;
            }
            row[0].1 = 0;
            slots[node] = UNSEEN;
            arcs.end_node();
        }
        Ok(arcs)
    }

    /// Adds the nodes of `later` after these. Both have weights.
    pub fn append(&mut self, later: &Self) {
        let earlier = self.steps.len() as u32;
        self.starts.extend(later.starts[1..].iter().map(|start| earlier + start));
        self.steps.extend_from_slice(&later.steps);
        self.weights.extend_from_slice(&later.weights);
    }

    /// The index of a node's first arc, and for each of its arcs what to add to the node's number to get the neighbour's.
    #[inline]
    fn of(&self, node: NodeId) -> (usize, &[u32]) {
        match self.starts.get(node.index()..node.index() + 2) {
            Some(&[start, end]) => (start as usize, &self.steps[start as usize..end as usize]),
            _ => (node.index() * self.steps.len(), &self.steps),
        }
    }

    #[inline]
    pub fn degree(&self, node: NodeId) -> usize {
        self.of(node).1.len()
    }

    /// The nodes next to a node. On a lattice some may be walls, which spares a test in inner loops.
    #[inline]
    pub fn around(&self, node: NodeId) -> impl ExactSizeIterator<Item = NodeId> + Clone + '_ {
        self.of(node).1.iter().map(move |&step| NodeId(node.0.wrapping_add(step)))
    }

    /// The node at this index in [`around`](Self::around).
    #[inline]
    pub fn nth(&self, node: NodeId, index: usize) -> NodeId {
        NodeId(node.0.wrapping_add(self.of(node).1[index]))
    }

    /// The nodes next to a node, each with the weight of the arc to it.
    #[inline]
    pub fn edges(&self, node: NodeId) -> impl Iterator<Item = (NodeId, i64)> + Clone + '_ {
        let (first, steps) = self.of(node);
        let weights = &self.weights[if self.is_weighted { first } else { 0 }..];
        steps.iter().zip(weights).map(move |(&step, &weight)| (NodeId(node.0.wrapping_add(step)), weight))
    }
}
