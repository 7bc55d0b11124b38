//! The composition with the lowest score: a bounded knapsack, by dynamic programming over size and sum, in whole numbers.

use smallvec::{SmallVec, smallvec};

use crate::partition::rules::{Window, Windows};
use crate::runtime::{Budget, Footprint, Meter, Stop, Work, cost};

/// One number for each distinct value, from the lowest value to the highest.
pub type PerValue = SmallVec<[i64; 10]>;

/// The score of some cells, given how many there are of each value.
pub fn score_of(counts: &[i64], scores: &[i64]) -> i64 {
    counts.iter().zip(scores).map(|(count, score)| count * score).sum()
}

/// The most entries in all tables together. More would serve larger groups, but filling them once takes about 20 ms already.
pub const MOST_ENTRIES: u64 = 1 << 23;

/// No set of cells in a table scores further from 0 than this.
const SCORE_LIMIT: i32 = 1 << 28;

/// Marks a size and sum that no set of cells has. Scores get added to it as to any other entry, so every entry above half of it
/// also counts as unreached.
const UNREACHED: i32 = 4 * SCORE_LIMIT;

/// How many entries of a row are compared in one unit of work, as measured.
const ENTRIES_PER_WORK: usize = 2;

/// Finds the lowest score that cells of a given size and sum can have.
pub struct Knapsack {
    /// The distinct values, ascending.
    pub values: PerValue,
    /// How many cells have each value.
    pub counts: PerValue,
    /// The sizes and sums of interest. If sizes are ignored, the only size is 0.
    hull: Windows,
    /// What a cell adds to the size: 1, or 0 if sizes are ignored.
    cell_size: usize,
    /// Table j has the lowest score of cells with the j lowest values, in a row for each size and a column for each sum. An
    /// entry that can't lead to a size and sum within the hull may be too high.
    tables: Vec<i32>,
}

impl Knapsack {
    /// The entries of one table. `hull` has the size 0 if sizes are ignored.
    pub fn table_len(hull: Windows) -> u64 {
        (hull.size.max + 1).saturating_mul(hull.sum.max + 1)
    }

    /// Gives `None` if the tables would be too large. `hull` has the size 0 if sizes are ignored.
    pub fn new(
        values: PerValue,
        counts: PerValue,
        hull: Windows,
        budget: &Budget,
        meter: &Meter,
    ) -> Result<Option<Self>, Stop> {
        let entries = Self::table_len(hull).saturating_mul(values.len() as u64 + 1);
        if entries > MOST_ENTRIES || !budget.has(entries * u32::BYTES as u64) {
            return Ok(None);
        }
        // Only the first table is written here, because writing all would keep the other engines waiting.
        let mut tables = Vec::with_capacity(entries as usize);
        meter.grow(&mut tables, UNREACHED, Self::table_len(hull) as usize)?;
        tables[0] = 0;
        Ok(Some(Self { values, counts, hull, cell_size: usize::from(hull.size != Window::ZERO), tables }))
    }

    /// How far from 0 the score of a value may be.
    pub fn highest_score(&self) -> i64 {
        let cells = if self.cell_size == 0 { self.counts.iter().sum() } else { self.hull.size.max as i64 };
        i64::from(SCORE_LIMIT) / cells
    }

    fn width(&self) -> usize {
        self.hull.sum.max as usize + 1
    }

    /// Where the row for a size begins in a table.
    fn row(&self, table: usize, size: usize) -> usize {
        (table * (self.hull.size.max as usize + 1) + size) * self.width()
    }

    /// The most cells of the value at `index` that there are, and that fit a size and a sum.
    fn most_cells(&self, index: usize, size: u64, sum: u64) -> usize {
        let by_size = size.checked_div(self.cell_size as u64).unwrap_or(u64::MAX);
        let by_sum = sum.checked_div(self.values[index] as u64).unwrap_or(u64::MAX);
        (self.counts[index] as u64).min(by_size).min(by_sum) as usize
    }

    /// Fills the tables for these scores, of which none is further from 0 than [`highest_score`](Self::highest_score).
    pub async fn fill(&mut self, scores: &[i64], meter: &Meter) -> Result<(), Stop> {
        debug_assert!(scores.iter().all(|score| score.abs() <= self.highest_score()));
        self.tables.truncate(self.row(1, 0));
        for (index, &score) in scores.iter().enumerate() {
            let previous = self.row(index, 0)..self.row(index + 1, 0);
            meter.spend(cost::VISIT + previous.len() as Work)?;
            self.tables.extend_from_within(previous);
            // The cells of one value are added in batches of 1, 2, 4, … and the rest, since some of those add up to any count.
            let mut left = self.most_cells(index, self.hull.size.max, self.hull.sum.max);
            let mut bundle = 1;
            while left > 0 {
                meter.charge(self.offer(index, bundle, (bundle as i64 * score) as i32));
                meter.pause().await?;
                left -= bundle;
                bundle = left.min(2 * bundle);
            }
        }
        Ok(())
    }

    /// One knapsack step. Each entry is the lowest score for a size and sum. Lowers it where adding `cells` cells of
    /// `values[index]`, which together score `score`, does better. Returns the work.
    fn offer(&mut self, index: usize, cells: usize, score: i32) -> Work {
        let Windows { size, sum } = self.hull;
        let value = self.values[index] as u64;
        let heaviest = self.values[self.values.len() - 1] as u64;
        let added_size = cells * self.cell_size;
        let added_sum = cells * value as usize;
        let shift = added_size * self.width() + added_sum;
        if self.cell_size == 0 {
            let row = self.row(index + 1, 0);
            for from in (row..row + self.width() - shift).rev() {
                self.tables[from + shift] = self.tables[from + shift].min(self.tables[from] + score);
            }
            return cost::times(self.width(), cost::SCAN);
        }
        let mut work = 0;
        for held in (0..=size.max - added_size as u64).rev() {
            // Values are added in ascending order, so the `held` cells are each at most `value`, and the cells still to come at
            // least `value`. That bounds the sums that are worth updating.
            let to_come = size.min.saturating_sub(held).max(cells as u64);
            let first = sum.min.saturating_sub((size.max - held) * heaviest);
            let end = (held * value + 1).min((sum.max + 1).saturating_sub(to_come * value));
            work += cost::SCAN;
            if first < end {
                let from = self.row(index + 1, held as usize) + first as usize;
                let len = (end - first) as usize;
                let (sources, targets) = self.tables[from..].split_at_mut(shift);
                for (target, source) in targets[..len].iter_mut().zip(&sources[..len]) {
                    *target = (*target).min(source + score);
                }
                work += cost::TOUCH + (len / ENTRIES_PER_WORK) as Work;
            }
        }
        work
    }

    /// A composition with the lowest score within windows that lie in the hull, or `None` if they hold no composition. `scores`
    /// are those that the tables were filled for.
    pub fn cheapest(
        &self,
        windows: Windows,
        scores: &[i64],
        meter: &Meter,
    ) -> Result<Option<PerValue>, Stop> {
        let mut best = (UNREACHED / 2, 0, 0);
        for size in windows.size.min as usize..=windows.size.max as usize {
            let row = self.row(self.values.len(), size);
            let sums = windows.sum.min as usize..windows.sum.max as usize + 1;
            meter.spend(cost::TOUCH + cost::times(sums.len(), cost::SCAN))?;
            best = sums.map(|sum| (self.tables[row + sum], size, sum)).fold(best, Ord::min);
        }
        let (mut score, mut size, mut sum) = best;
        if score == UNREACHED / 2 {
            return Ok(None);
        }
        let mut composition: PerValue = smallvec![0; self.values.len()];
        for index in (0..self.values.len()).rev() {
            let value = self.values[index] as usize;
            let without =
                |cells| self.tables[self.row(index, size - cells * self.cell_size) + sum - cells * value];
            let cells = (0..=self.most_cells(index, size as u64, sum as u64))
                .find(|&cells| i64::from(without(cells)) + cells as i64 * scores[index] == i64::from(score))
                .expect("every entry comes from one in the table before");
            meter.spend(cost::times(cells + 2, cost::TOUCH))?;
            composition[index] = cells as i64;
            score = without(cells);
            size -= cells * self.cell_size;
            sum -= cells * value;
        }
        Ok(Some(composition))
    }
}
