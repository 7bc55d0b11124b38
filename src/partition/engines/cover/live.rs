//! The candidates that still fit, and how many of them cover each cell.

use std::sync::Arc;

use super::blame::Blame;
use super::table::{Batch, Table};
use crate::partition::control::{Meter, Work};
use crate::partition::problem::NONE;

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
    /// By site, while a group is being placed.
    lost: Vec<u32>,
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
        let sites = table.counts.len();
        Self {
            words: vec![u64::MAX; table.candidates.len().div_ceil(64)],
            counts: table.counts.clone(),
            removed: Vec::new(),
            losses: Vec::new(),
            last_loss: meter.filled(NONE, sites).await,
            lost: vec![0; sites],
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
        let (table, start) = (&*self.table, self.mark());
        let mut work = 0;
        for &site in table.candidates.get(chosen) {
            let column = table.column(site as usize);
            work += column.len();
            for &Batch { word, bits } in column {
                let bits = bits & self.words[word as usize];
                if bits != 0 {
                    self.words[word as usize] ^= bits;
                    self.removed.push(Batch { word, bits });
                }
            }
        }
        for candidate in self.removed[start.removed..].iter().flat_map(|batch| batch.candidates()) {
            work += 5 + 2 * table.candidates.size;
            for &site in table.candidates.get(candidate) {
                if self.lost[site as usize] == 0 {
                    self.losses.push(Loss { site, level: level as u32, count: 0, previous: NONE });
                }
                self.lost[site as usize] += 1;
            }
        }
        for (index, loss) in self.losses.iter_mut().enumerate().skip(start.losses) {
            let site = loss.site as usize;
            loss.count = std::mem::take(&mut self.lost[site]);
            loss.previous = std::mem::replace(&mut self.last_loss[site], index as u32);
            self.counts[site] -= loss.count;
            work += 12;
        }
        meter.charge(work as Work);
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
