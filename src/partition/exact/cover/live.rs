//! The candidates that still fit, and how many of them cover each cell.

use std::sync::Arc;

use super::blame::Blame;
use super::table::{Batch, Table};
use crate::partition::graph::Word;
use crate::partition::model::NONE;
use crate::partition::runtime::{Meter, Work};

#[derive(Debug, Clone)]
pub struct Live {
    pub table: Arc<Table>,
    /// A bit for each candidate.
    words: Vec<u64>,
    /// By site.
    pub counts: Vec<u32>,
    removed: Vec<Batch>,
    losses: Vec<Loss>,
    /// By site: its latest entry in `losses`.
    last_loss: Vec<u32>,
    /// While a group is being placed: the bits that go, by word, and a list of those words.
    gone: Vec<u64>,
    hit_words: Vec<u32>,
    /// Likewise the candidates lost, by site, and a list of those sites.
    lost: Vec<u32>,
    touched_sites: Vec<u32>,
}

/// One level took candidates from one cell.
#[derive(Debug, Clone, Copy)]
struct Loss {
    site: u32,
    level: u32,
    count: u32,
    /// The cell's entry before this one.
    previous: u32,
}

/// A state to go back to.
#[derive(Debug, Clone, Copy)]
pub struct Mark {
    removed: usize,
    losses: usize,
}

impl Live {
    pub async fn new(table: Arc<Table>, meter: &Meter) -> Self {
        let (sites, words) = (table.counts.len(), table.candidates.len().div_ceil(64));
        Self {
            words: vec![u64::MAX; words],
            counts: table.counts.clone(),
            removed: Vec::new(),
            losses: Vec::new(),
            last_loss: meter.filled(NONE, sites).await,
            gone: vec![0; words],
            hit_words: vec![0; words + 1],
            lost: vec![0; sites],
            touched_sites: vec![0; sites + 1],
            table,
        }
    }

    pub fn mark(&self) -> Mark {
        Mark { removed: self.removed.len(), losses: self.losses.len() }
    }

    /// The live candidates that cover `site`.
    pub fn covering(&self, site: usize) -> impl Iterator<Item = usize> {
        let column = self.table.column(site).iter();
        column.flat_map(|&Batch { word, bits }| {
            Batch { word, bits: bits & self.words[word as usize] }.candidates()
        })
    }

    /// Removes every candidate that overlaps `chosen`, and itself.
    pub fn remove_overlaps(&mut self, chosen: usize, level: usize, meter: &Meter) {
        let table = &*self.table;
        let mut work = 0;
        // Lists are written either way and kept only if there is news, which spares unpredictable branches.
        let mut hit_count = 0;
        for &site in table.candidates.get(chosen) {
            let column = table.column(site as usize);
            work += 2 * column.len();
            for &Batch { word, bits } in column {
                let (bits, gone) = (bits & self.words[word as usize], &mut self.gone[word as usize]);
                self.hit_words[hit_count] = word;
                hit_count += usize::from((*gone == 0) & (bits != 0));
                *gone |= bits;
            }
        }
        let mut touched_count = 0;
        let mut lose = |site: u32, count: u32| {
            let lost = &mut self.lost[site as usize];
            self.touched_sites[touched_count] = site;
            touched_count += usize::from((*lost == 0) & (count != 0));
            *lost += count;
        };
        for &word in &self.hit_words[..hit_count] {
            let batch = Batch { word, bits: std::mem::take(&mut self.gone[word as usize]) };
            self.words[word as usize] ^= batch.bits;
            self.removed.push(batch);
            // Many candidates are counted a cell at a time, and few a candidate at a time.
            let (row, entries) = (table.row(word as usize), batch.bits.count() * table.candidates.size);
            work += 15 + 2 * entries.min(2 * row.len());
            if entries > 2 * row.len() {
                for &(site, bits) in row {
                    lose(site, (bits & batch.bits).count_ones());
                }
            } else {
                for candidate in batch.candidates() {
                    for &site in table.candidates.get(candidate) {
                        lose(site, 1);
                    }
                }
            }
        }
        for &site in &self.touched_sites[..touched_count] {
            let count = std::mem::take(&mut self.lost[site as usize]);
            let previous = std::mem::replace(&mut self.last_loss[site as usize], self.losses.len() as u32);
            self.losses.push(Loss { site, level: level as u32, count, previous });
            self.counts[site as usize] -= count;
        }
        meter.charge((work + 12 * touched_count) as Work);
    }

    /// The sites that have lost candidates since `mark`.
    pub fn touched(&self, mark: Mark) -> impl Iterator<Item = usize> {
        self.losses[mark.losses..].iter().map(|loss| loss.site as usize)
    }

    pub fn restore(&mut self, mark: Mark) {
        for Batch { word, bits } in self.removed.drain(mark.removed..) {
            self.words[word as usize] |= bits;
        }
        for loss in self.losses.drain(mark.losses..).rev() {
            self.counts[loss.site as usize] += loss.count;
            self.last_loss[loss.site as usize] = loss.previous;
        }
    }

    /// Adds the levels that took candidates from `site`.
    pub fn blame_losses(&self, site: usize, blame: &mut Blame) {
        let mut entry = self.last_loss[site];
        while let Some(loss) = self.losses.get(entry as usize) {
            blame.add(loss.level);
            entry = loss.previous;
        }
    }
}
