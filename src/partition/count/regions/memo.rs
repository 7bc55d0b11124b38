//! Visits each region once, by remembering what came of it.

use super::brancher::Brancher;
use super::key_table::{Entry, KeyTable};
use crate::partition::exact::Move;
use crate::runtime::{Budget, Meter, OutOfMemory, Stop};

/// The number that a caller gave to a *live* region: one that has a partition.
pub type RegionId = u32;

/// The region without cells.
pub const EMPTY: RegionId = 0;
const DEAD: u32 = u32::MAX;
const UNKNOWN: u32 = u32::MAX - 1;

/// It takes two groups to leave the same cells in two ways.
const FIRST_SHARED_DEPTH: usize = 2;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum MemoEvent {
    /// A group is cut off, and leaves a region that is not known yet.
    Enter,
    /// A group is cut off, and leaves this one.
    Reach(RegionId),
    /// The region is done. The caller must [`settle`](MemoSearch::settle) it.
    Leave,
    Pause,
}

#[derive(Debug, Clone)]
pub struct MemoSearch {
    brancher: Brancher,
    /// For its own table and for those of the caller.
    pub budget: Budget,
    regions: KeyTable,
    /// The entries of the regions that it is in, less the outermost ones, which have none.
    open: Vec<Entry>,
    depth: usize,
    words: Vec<u32>,
    fraction: f64,
}

impl MemoSearch {
    /// It begins in the region of all cells.
    pub fn new(brancher: Brancher, memory: usize) -> Self {
        let budget = Budget::new(memory);
        let regions = KeyTable::new();
        Self { brancher, budget, regions, open: Vec::new(), depth: 0, words: Vec::new(), fraction: 0.0 }
    }

    /// The number of groups that were cut off before the current region.
    #[inline]
    pub fn depth(&self) -> usize {
        self.depth
    }

    /// The class and then the nodes of the group that was cut off at this depth.
    #[inline]
    pub fn group<'a>(&self, depth: usize, words: &'a mut Vec<u32>) -> &'a [u32] {
        words.clear();
        self.brancher.write_group(depth, words);
        words
    }

    /// An error is an [`Enter`](MemoEvent::Enter) into a region that could not be remembered.
    #[inline]
    pub fn advance(&mut self, meter: &Meter) -> Result<MemoEvent, OutOfMemory> {
        loop {
            match self.brancher.next_move(meter) {
                Move::Enter => self.depth += 1,
                Move::Complete => return Ok(MemoEvent::Reach(EMPTY)),
                Move::Leave => return Ok(MemoEvent::Leave),
                Move::Pause => return Ok(MemoEvent::Pause),
            }
            if self.depth < FIRST_SHARED_DEPTH {
                return Ok(MemoEvent::Enter);
            }
            self.words.clear();
            self.brancher.write_region(&mut self.words);
            let entry = self.regions.entry(&self.words, UNKNOWN, &self.budget, meter)?;
            let known = *self.regions.value(entry);
            if known == UNKNOWN {
                self.budget.push(&mut self.open, entry)?;
                return Ok(MemoEvent::Enter);
            }
            self.brancher.skip();
            self.depth -= 1;
            if known != DEAD {
                return Ok(MemoEvent::Reach(known));
            }
        }
    }

    /// Whether it will remember what came of the current region.
    #[inline]
    pub fn remembers(&self) -> bool {
        !self.open.is_empty()
    }

    /// Goes back from a region that is done, and is not the first. If it [`remembers`](Self::remembers)
    /// the region, `None` marks it as dead.
    #[inline]
    pub fn settle(&mut self, region: Option<RegionId>) {
        if let Some(entry) = self.open.pop() {
            *self.regions.value(entry) = region.unwrap_or(DEAD);
        }
        self.depth -= 1;
    }

    /// Forgets every region, also those that it is in, and goes on with a new budget.
    pub fn forget(&mut self, memory: usize) {
        self.regions = KeyTable::new();
        self.open = Vec::new();
        self.budget = Budget::new(memory);
    }

    /// Reports progress, and looks at the limits, after a [`MemoEvent::Pause`].
    pub fn pause(&mut self, meter: &Meter) -> Result<(), Stop> {
        self.fraction = self.fraction.max(self.brancher.fraction());
        meter.control().set_fraction(self.fraction);
        meter.spend(0)?;
        Ok(())
    }
}
