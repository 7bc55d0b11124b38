//! Chooses the cell to cover next by dom/wdeg: the fewest candidates, divided by a weight that grows with
//! the cell's failures (Boussemart, Hemery, Lecoutre and Sais, "Boosting systematic search by weighting
//! constraints", 2004).

use crate::partition::graph::Node;
use crate::runtime::{Meter, Work};

/// What one dead end adds to a cell's weight, which starts near 1. More chases the latest failure,
/// less trusts the counts.
const FAILURE_WEIGHT: f32 = 0.1;

/// The part of its failures that a cell forgets at a restart. More escapes a bad start sooner, and
/// less keeps a refutation on its track.
const DECAY: f32 = 0.3;

/// The nodes are cut into about √n blocks, and only blocks with a change are looked at again.
#[derive(Debug, Clone)]
pub struct DomWdeg {
    /// By node. One with a weight of 0 need not be covered.
    weights: Vec<f32>,
    block_bits: u32,
    /// By block: its best score and node.
    best: Vec<(f32, Node)>,
    is_stale: Vec<bool>,
}

impl DomWdeg {
    pub fn new(weights: Vec<f32>) -> Self {
        let block_bits = weights.len().ilog2().div_ceil(2);
        let blocks = (weights.len() >> block_bits) + 1;
        Self { weights, block_bits, best: vec![(0.0, Node::NONE); blocks], is_stale: vec![true; blocks] }
    }

    /// Notes that a node's count has changed.
    #[inline]
    pub fn touch(&mut self, node: Node) {
        self.is_stale[node.index() >> self.block_bits] = true;
    }

    /// Forgets a part of the failures so far.
    pub fn decay(&mut self, meter: &Meter) {
        for weight in self.weights.iter_mut().filter(|weight| **weight > 1.0) {
            *weight -= DECAY * (*weight - 1.0);
        }
        self.is_stale.fill(true);
        meter.charge(self.weights.len() as Work);
    }

    pub fn note_failure(&mut self, node: Node) {
        self.weights[node] += FAILURE_WEIGHT;
        self.touch(node);
    }

    /// The best of the nodes that `count` gives a count for.
    pub fn next(&mut self, count: impl Fn(Node) -> Option<u32>, meter: &Meter) -> Option<Node> {
        let mut best = (f32::INFINITY, Node::NONE);
        for block in 0..self.best.len() {
            if std::mem::take(&mut self.is_stale[block]) {
                self.best[block] = (f32::INFINITY, Node::NONE);
                let end = self.weights.len().min((block + 1) << self.block_bits);
                for node in Node::range(block << self.block_bits..end) {
                    let score = match count(node).filter(|_| self.weights[node] > 0.0) {
                        None => continue,
                        // Dead ends come first, and then forced moves.
                        Some(count @ 0..=1) => count as f32 - 2.0,
                        Some(count) => count as f32 / self.weights[node],
                    };
                    if score < self.best[block].0 {
                        self.best[block] = (score, node);
                    }
                }
                meter.charge(2 << self.block_bits);
            }
            if self.best[block].0 < best.0 {
                best = self.best[block];
            }
        }
        meter.charge(self.best.len() as Work);
        best.0.is_finite().then_some(best.1)
    }
}
