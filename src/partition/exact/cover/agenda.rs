//! Chooses the cell to cover next: the one with the fewest candidates for its record of failures.

use crate::partition::runtime::{Meter, Work};

/// What one dead end adds to a cell's weight, which starts near 1. More chases the latest failure,
/// less trusts the counts.
const FAILURE_WEIGHT: f32 = 0.1;

/// The part of its failures that a cell forgets at a restart. More escapes a bad start sooner, and
/// less keeps a refutation on its track.
const FADING: f32 = 0.3;

/// The sites are cut into about √n blocks, and only blocks with a change are looked at again.
#[derive(Debug, Clone)]
pub struct Agenda {
    /// By site. One with a weight of 0 need not be covered.
    weights: Vec<f32>,
    block_bits: u32,
    /// By block: its best score and site.
    best: Vec<(f32, u32)>,
    is_stale: Vec<bool>,
}

impl Agenda {
    pub fn new(weights: Vec<f32>) -> Self {
        let block_bits = weights.len().ilog2().div_ceil(2);
        let blocks = (weights.len() >> block_bits) + 1;
        Self { weights, block_bits, best: vec![(0.0, 0); blocks], is_stale: vec![true; blocks] }
    }

    /// Notes that a site's count has changed.
    #[inline]
    pub fn touch(&mut self, site: usize) {
        self.is_stale[site >> self.block_bits] = true;
    }

    /// Forgets a part of the failures so far.
    pub fn fade(&mut self, meter: &Meter) {
        for weight in self.weights.iter_mut().filter(|weight| **weight > 1.0) {
            *weight -= FADING * (*weight - 1.0);
        }
        self.is_stale.fill(true);
        meter.charge(self.weights.len() as Work);
    }

    pub fn note_failure(&mut self, site: usize) {
        self.weights[site] += FAILURE_WEIGHT;
        self.touch(site);
    }

    /// The best of the sites that `count` gives a count for.
    pub fn next(&mut self, count: impl Fn(usize) -> Option<u32>, meter: &Meter) -> Option<usize> {
        let mut best = (f32::INFINITY, 0);
        for block in 0..self.best.len() {
            if std::mem::take(&mut self.is_stale[block]) {
                self.best[block] = (f32::INFINITY, 0);
                for site in block << self.block_bits..self.weights.len().min((block + 1) << self.block_bits) {
                    let score = match count(site).filter(|_| self.weights[site] > 0.0) {
                        None => continue,
                        // Dead ends come first, and then forced moves.
                        Some(count @ 0..=1) => count as f32 - 2.0,
                        Some(count) => count as f32 / self.weights[site],
                    };
                    if score < self.best[block].0 {
                        self.best[block] = (score, site as u32);
                    }
                }
                meter.charge(2 << self.block_bits);
            }
            if self.best[block].0 < best.0 {
                best = self.best[block];
            }
        }
        meter.charge(self.best.len() as Work);
        best.0.is_finite().then_some(best.1 as usize)
    }
}
