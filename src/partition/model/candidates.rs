//! *Candidates* are valid groups that a partition could use. [`Matrix`] finds the candidates that cover a cell.
//!
//! ```text
//! nodes    candidates    bits of the candidates that cover each node
//!  0 1     0: {0, 1}     node 0: 011
//!  2 #     1: {0, 2}     node 1: 001
//!          2: {2}        node 2: 110
//! ```

use std::sync::Arc;

use crate::partition::graph::{NodeId, Word};
use crate::rows::Rows;
use crate::runtime::{Meter, Stop, cost};

/// A list of groups. Each begins with its *root*, which is its lowest node.
#[derive(Debug, Default)]
pub struct Candidates {
    groups: Rows<NodeId>,
    /// The number of nodes in the largest group.
    pub size: usize,
}

impl Candidates {
    #[inline]
    pub fn push(&mut self, group: &[NodeId]) {
        self.groups.push_row(group.iter().copied());
        self.size = self.size.max(group.len());
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.groups.len()
    }

    /// The nodes of all groups, one group after another.
    #[inline]
    pub fn nodes(&self) -> &[NodeId] {
        self.groups.items()
    }

    #[inline]
    pub fn get(&self, candidate: usize) -> &[NodeId] {
        &self.groups[candidate]
    }

    /// The candidates with these indices, in that order.
    pub fn selected(&self, candidates: impl Iterator<Item = usize>, meter: &Meter) -> Result<Self, Stop> {
        let mut selected = Self::default();
        for group in candidates.map(|candidate| self.get(candidate)) {
            selected.push(group);
            meter.spend(cost::times(group.len(), cost::SCAN))?;
        }
        Ok(selected)
    }

    /// The index of the first candidate whose lowest node is not below `node`. The candidates must be sorted by their lowest
    /// nodes.
    pub fn first_from(&self, node: NodeId) -> usize {
        self.groups.starts()[..self.len()].partition_point(|&start| self.nodes()[start as usize] < node)
    }

    /// A copy of the candidates, sorted by the first node of each.
    pub fn by_roots(&self, meter: &Meter) -> Result<Self, Stop> {
        let entries = (0..self.len()).map(|candidate| (self.get(candidate)[0].index(), candidate as u32));
        let mut roots = 0;
        meter.for_each(entries.clone(), cost::SCAN, |(root, _)| roots = roots.max(root + 1))?;
        let rooted_at = Rows::grouped(roots, entries, meter)?;
        self.selected(rooted_at.items().iter().map(|&candidate| candidate as usize), meter)
    }
}

/// A set of up to 64 candidates. Bit i of `bits` stands for the candidate `64 * word + i`.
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

/// The exact cover matrix: which candidates cover which nodes. Candidates with nearby indices share most of their cells, so those
/// that cover a node are stored as a few 64-bit masks.
#[derive(Debug)]
pub struct Matrix {
    pub candidates: Arc<Candidates>,
    /// How many candidates cover each node.
    pub counts: Vec<u32>,
    /// For each node, the candidates that cover it, as masks of 64 candidates each.
    columns: Rows<Batch>,
    /// For each word of 64 candidates, the nodes that they cover, each with the bits of the candidates that do.
    rows: Rows<(NodeId, u64)>,
}

impl Matrix {
    /// The matrix for a graph with this many nodes.
    pub fn new(nodes: usize, candidates: Arc<Candidates>, meter: &Meter) -> Result<Self, Stop> {
        let mut counts = vec![0; nodes];
        let mut rows = Rows::default();
        // For the current block of 64 candidates: the nodes that they cover, and for each node a mask of the candidates that
        // cover it.
        let mut covered = Vec::new();
        let mut bits = vec![0_u64; nodes];
        for first in (0..candidates.len()).step_by(64) {
            for candidate in first..candidates.len().min(first + 64) {
                let group = candidates.get(candidate);
                for &node in group {
                    if bits[node] == 0 {
                        covered.push(node);
                    }
                    bits[node] |= 1 << (candidate - first);
                }
                meter.spend(cost::times(group.len(), cost::SCAN))?;
            }
            for node in covered.drain(..) {
                counts[node] += bits[node].count_ones();
                rows.push((node, std::mem::take(&mut bits[node])));
            }
            rows.end_row();
        }
        let batches = rows.iter().zip(0..).flat_map(|(row, word)| {
            row.iter().map(move |&(node, bits)| (node.index(), Batch { word, bits }))
        });
        let columns = Rows::grouped(nodes, batches, meter)?;
        Ok(Self { candidates, counts, columns, rows })
    }

    /// The nodes that the 64 candidates from `64 * word` on cover, each with a mask of the candidates that cover it.
    #[inline]
    pub fn row(&self, word: usize) -> &[(NodeId, u64)] {
        &self.rows[word]
    }

    /// The candidates that cover `node`.
    #[inline]
    pub fn column(&self, node: NodeId) -> &[Batch] {
        &self.columns[node.index()]
    }

    /// The number of `Batch`es (masks of up to 64 candidates) in all columns together.
    pub fn entries(&self) -> usize {
        self.columns.items().len()
    }

    /// The candidates that cover `node` and have their bit set in `live`.
    #[inline]
    pub fn covering(&self, node: NodeId, live: &[u64]) -> impl Iterator<Item = usize> {
        let column = self.column(node).iter();
        column.flat_map(|&Batch { word, bits }| Batch { word, bits: bits & live[word as usize] }.candidates())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::runtime::{Control, Limits};

    #[test]
    fn sorting_and_selecting_from_a_long_list_look_at_the_limits() {
        let mut many = Candidates::default();
        NodeId::range(0..100_000).rev().for_each(|node| many.push(&[node]));
        let limited = || Meter::new(Control::start(&Limits { work: Some(1), ..Limits::default() }));
        assert_eq!(many.by_roots(&limited()).err(), Some(Stop::WorkLimit));
        assert_eq!(many.selected(0..many.len(), &limited()).err(), Some(Stop::WorkLimit));
        assert_eq!(many.by_roots(&Meter::default()).unwrap().get(7), [NodeId(7)]);
    }
}
