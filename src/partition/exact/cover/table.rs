//! The candidates, indexed by the cells that they cover.

use super::candidates::Candidates;
use crate::partition::graph::Word;
use crate::partition::model::Problem;
use crate::partition::runtime::{Meter, Work};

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
pub struct Table {
    pub candidates: Candidates,
    /// By site: how many candidates cover it.
    pub counts: Vec<u32>,
    starts: Vec<u32>,
    batches: Vec<Batch>,
    /// The same batches in the order of their words, each with its site.
    row_starts: Vec<u32>,
    rows: Vec<(u32, u64)>,
}

impl Table {
    pub async fn new(problem: &Problem, candidates: Candidates, meter: &Meter) -> Self {
        let sites = problem.layout.site_count();
        let (mut counts, mut starts, mut bits) = (vec![0; sites], vec![0; sites + 1], vec![0_u64; sites]);
        let (mut row_starts, mut rows) = (vec![0], Vec::new());
        for block in candidates.sites.chunks(64 * candidates.size) {
            let first_entry = rows.len();
            for (bit, group) in block.chunks_exact(candidates.size).enumerate() {
                for &site in group {
                    if bits[site as usize] == 0 {
                        rows.push((site, 0));
                    }
                    bits[site as usize] |= 1 << bit;
                }
            }
            for (site, covering) in &mut rows[first_entry..] {
                *covering = std::mem::take(&mut bits[*site as usize]);
                counts[*site as usize] += covering.count_ones();
                starts[*site as usize] += 1;
            }
            row_starts.push(rows.len() as u32);
            meter.spend(3 * block.len() as Work).await;
        }
        for site in 0..sites {
            starts[site + 1] += starts[site];
            meter.spend(2).await;
        }
        // Filling each column from its end leaves `starts` at the beginnings.
        let mut batches = meter.filled(Batch::default(), rows.len()).await;
        for (word, ends) in row_starts.windows(2).enumerate().rev() {
            for &(site, bits) in &rows[ends[0] as usize..ends[1] as usize] {
                starts[site as usize] -= 1;
                batches[starts[site as usize] as usize] = Batch { word: word as u32, bits };
                meter.spend(5).await;
            }
        }
        Self { candidates, counts, starts, batches, row_starts, rows }
    }

    /// The sites that one word's candidates cover, each with the bits of those that do.
    #[inline]
    pub fn row(&self, word: usize) -> &[(u32, u64)] {
        &self.rows[self.row_starts[word] as usize..self.row_starts[word + 1] as usize]
    }

    /// The candidates that cover `site`.
    #[inline]
    pub fn column(&self, site: usize) -> &[Batch] {
        &self.batches[self.starts[site] as usize..self.starts[site + 1] as usize]
    }
}
