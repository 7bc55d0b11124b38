//! The exact cover matrix: the candidates, indexed by the cells that they cover.

use std::sync::Arc;

use super::{Candidates, Problem};
use crate::partition::graph::{Node, Word};
use crate::runtime::{Meter, Stop, Work};

/// Up to 64 candidates: those of the bits that are set, counted from `64 * word`.
#[derive(Debug, Clone, Copy, Default)]
pub struct Batch {
    pub word: u32,
    pub bits: u64,
}

impl Batch {
    #[inline]
    pub fn candidates(self) -> impl Iterator<Item = usize> {
        self.bits.ones().map(move |bit| self.word as usize * 64 + bit)
    }
}

/// Candidates that are listed together mostly share their cells, so a cell's column is a short list
/// of dense batches.
#[derive(Debug)]
pub struct Matrix {
    pub candidates: Arc<Candidates>,
    /// By node: how many candidates cover it.
    pub counts: Vec<u32>,
    starts: Vec<u32>,
    batches: Vec<Batch>,
    /// The same batches in the order of their words, each with its node.
    row_starts: Vec<u32>,
    rows: Vec<(Node, u64)>,
}

impl Matrix {
    pub fn new(problem: &Problem, candidates: Arc<Candidates>, meter: &Meter) -> Result<Self, Stop> {
        let nodes = problem.graph.len();
        let mut counts = vec![0; nodes];
        let mut starts = vec![0; nodes + 1];
        let mut bits = vec![0_u64; nodes];
        let mut row_starts = vec![0];
        let mut rows = Vec::new();
        for first in (0..candidates.len()).step_by(64) {
            let first_entry = rows.len();
            for (bit, group) in (first..candidates.len().min(first + 64))
                .map(|candidate| candidates.get(candidate))
                .enumerate()
            {
                meter.charge(3 * group.len() as Work);
                for &node in group {
                    if bits[node] == 0 {
                        rows.push((node, 0));
                    }
                    bits[node] |= 1 << bit;
                }
            }
            for (node, covering) in &mut rows[first_entry..] {
                *covering = std::mem::take(&mut bits[*node]);
                counts[*node] += covering.count_ones();
                starts[*node] += 1;
            }
            row_starts.push(rows.len() as u32);
            meter.spend(0)?;
        }
        for node in 0..nodes {
            starts[node + 1] += starts[node];
            meter.spend(2)?;
        }
        // Filling each column from its end leaves `starts` at the beginnings.
        let mut batches = meter.filled(Batch::default(), rows.len())?;
        for (word, ends) in row_starts.windows(2).enumerate().rev() {
            for &(node, bits) in &rows[ends[0] as usize..ends[1] as usize] {
                starts[node] -= 1;
                batches[starts[node] as usize] = Batch { word: word as u32, bits };
                meter.spend(5)?;
            }
        }
        Ok(Self { candidates, counts, starts, batches, row_starts, rows })
    }

    /// The nodes that one word's candidates cover, each with the bits of those that do.
    #[inline]
    pub fn row(&self, word: usize) -> &[(Node, u64)] {
        &self.rows[self.row_starts[word] as usize..self.row_starts[word + 1] as usize]
    }

    /// Those of the candidates that cover `node` whose bit is set in `live`.
    #[inline]
    pub fn covering(&self, node: Node, live: &[u64]) -> impl Iterator<Item = usize> {
        let column = self.column(node).iter();
        column.flat_map(|&Batch { word, bits }| Batch { word, bits: bits & live[word as usize] }.candidates())
    }

    /// The candidates that cover `node`.
    #[inline]
    pub fn column(&self, node: Node) -> &[Batch] {
        &self.batches[self.starts[node] as usize..self.starts[node.index() + 1] as usize]
    }
}
