//! The candidates that still fit, and how many of them cover each cell.

use std::sync::Arc;

use super::conflict_set::ConflictSet;
use crate::partition::graph::Node;
use crate::partition::model::{Batch, Matrix};
use crate::runtime::{Meter, Stop, Work};

#[derive(Debug, Clone)]
pub struct LiveCandidates {
    pub matrix: Arc<Matrix>,
    /// A bit for each candidate.
    words: Vec<u64>,
    /// By node.
    pub counts: Vec<u32>,
    removed: Vec<Batch>,
    losses: Vec<Loss>,
    /// By node: its latest entry in `losses`.
    last_loss: Vec<u32>,
    /// While a group is being placed: the bits that go, by word, and a list of those words.
    gone: Vec<u64>,
    hit_words: Vec<u32>,
    /// Likewise the candidates lost, by node, and a list of those nodes.
    lost: Vec<u32>,
    touched_nodes: Vec<Node>,
}

/// One level took candidates from one cell.
#[derive(Debug, Clone, Copy)]
struct Loss {
    node: Node,
    level: u32,
    count: u32,
    /// The cell's entry before this one.
    previous: u32,
}

/// A state to go back to.
#[derive(Debug, Clone, Copy)]
pub struct Checkpoint {
    removed: usize,
    losses: usize,
}

impl LiveCandidates {
    pub fn new(matrix: Arc<Matrix>, meter: &Meter) -> Result<Self, Stop> {
        let nodes = matrix.counts.len();
        let words = matrix.candidates.len().div_ceil(64);
        Ok(Self {
            words: vec![u64::MAX; words],
            counts: matrix.counts.clone(),
            removed: Vec::new(),
            losses: Vec::new(),
            last_loss: meter.filled(u32::MAX, nodes)?,
            gone: vec![0; words],
            hit_words: vec![0; words + 1],
            lost: vec![0; nodes],
            touched_nodes: vec![Node::NONE; nodes + 1],
            matrix,
        })
    }

    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint { removed: self.removed.len(), losses: self.losses.len() }
    }

    /// The live candidates that cover `node`.
    pub fn covering(&self, node: Node) -> impl Iterator<Item = usize> {
        self.matrix.covering(node, &self.words)
    }

    /// Removes every candidate that overlaps `chosen`, and itself.
    pub fn remove_overlaps(&mut self, chosen: usize, level: usize, meter: &Meter) {
        let matrix = &*self.matrix;
        let mut work = 0;
        // Lists are written either way and kept only if there is news, which spares unpredictable branches.
        let mut hit_count = 0;
        for &node in matrix.candidates.get(chosen) {
            let column = matrix.column(node);
            work += 2 * column.len();
            for &Batch { word, bits } in column {
                let bits = bits & self.words[word as usize];
                let gone = &mut self.gone[word as usize];
                self.hit_words[hit_count] = word;
                hit_count += usize::from((*gone == 0) & (bits != 0));
                *gone |= bits;
            }
        }
        let mut touched_count = 0;
        let mut lose = |node: Node, count: u32| {
            let lost = &mut self.lost[node];
            self.touched_nodes[touched_count] = node;
            touched_count += usize::from((*lost == 0) & (count != 0));
            *lost += count;
        };
        for &word in &self.hit_words[..hit_count] {
            let batch = Batch { word, bits: std::mem::take(&mut self.gone[word as usize]) };
            self.words[word as usize] ^= batch.bits;
            self.removed.push(batch);
            // Many candidates are counted a cell at a time, and few a candidate at a time.
            let row = matrix.row(word as usize);
            let entries = batch.bits.count_ones() as usize * matrix.candidates.size;
            work += 15 + 2 * entries.min(2 * row.len());
            if entries > 2 * row.len() {
                for &(node, bits) in row {
                    lose(node, (bits & batch.bits).count_ones());
                }
            } else {
                for candidate in batch.candidates() {
                    for &node in matrix.candidates.get(candidate) {
                        lose(node, 1);
                    }
                }
            }
        }
        for &node in &self.touched_nodes[..touched_count] {
            let count = std::mem::take(&mut self.lost[node]);
            let previous = std::mem::replace(&mut self.last_loss[node], self.losses.len() as u32);
            self.losses.push(Loss { node, level: level as u32, count, previous });
            self.counts[node] -= count;
        }
        meter.charge((work + 12 * touched_count) as Work);
    }

    /// The nodes that have lost candidates since `checkpoint`.
    pub fn touched(&self, checkpoint: Checkpoint) -> impl Iterator<Item = Node> {
        self.losses[checkpoint.losses..].iter().map(|loss| loss.node)
    }

    pub fn restore(&mut self, checkpoint: Checkpoint) {
        for Batch { word, bits } in self.removed.drain(checkpoint.removed..) {
            self.words[word as usize] |= bits;
        }
        for loss in self.losses.drain(checkpoint.losses..).rev() {
            self.counts[loss.node] += loss.count;
            self.last_loss[loss.node] = loss.previous;
        }
    }

    /// Adds the levels that took candidates from `node`.
    pub fn add_conflicts(&self, node: Node, conflicts: &mut ConflictSet) {
        let mut entry = self.last_loss[node];
        while let Some(loss) = self.losses.get(entry as usize) {
            conflicts.add(loss.level);
            entry = loss.previous;
        }
    }
}
