//! Complete searches: each finds a partition or proves that there is none.
//!
//! Read [`backtrack`] first, which accepts every problem, and then [`cover`], which is far quicker where groups are small.
//! [`matching`] and [`tree`] decide two special cases in polynomial time, and [`branch_and_bound`] finds the best partition.
//! [`hard_spot`] searches only the hardest part of a map completely, so it can only refute.

use std::fmt;

use dyn_clone::DynClone;

use crate::runtime::{Budget, Fingerprint, Footprint, Meter};

pub mod backtrack;
pub mod branch_and_bound;
mod candidates;
pub mod cover;
mod free_cells;
pub mod hard_spot;
mod lp_bound;
pub mod matching;
mod side_rules;
pub mod tree;

/// How far a complete search got in one slice.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Step {
    /// The search stands at a partition that it has not reported before.
    Found,
    /// There are no more partitions.
    Exhausted,
    /// The slice of work is over, and the caller should look at the limits before it goes on.
    Paused,
}

/// A move of a [`GroupSearch`]. The cells that are still free are called the *region*.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Move {
    /// The search has cut off a group, and stands at the start of the region that is left.
    Enter,
    /// The search has cut off the last group, and so stands at a partition.
    Complete,
    /// The search has tried every group in this region, and will go on in the region that this one was cut from.
    Leave,
    /// The slice of work is over, and the caller should look at the limits before it goes on.
    Pause,
}

// As a supertrait, `Debug` would put the code to print a whole problem into every program.
impl fmt::Debug for dyn GroupSearch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("GroupSearch")
    }
}

/// A complete search that cuts one whole group after another off the free cells. It reports each such move, so that counting,
/// listing and minimizing can all drive the same search, and skip the regions that they have no use for.
pub trait GroupSearch: DynClone + Send + Sync {
    /// Searches on until there is a move to report.
    fn next_move(&mut self, meter: &Meter) -> Move;

    /// Gives up the region that the search has just entered. No [`Move::Leave`] is reported for it.
    fn skip(&mut self);

    /// Appends a key for the region that the search has just entered. Two keys are equal only if they have the same free cells and
    /// the same groups left to place.
    fn write_region(&self, key: &mut Vec<u32>);

    /// Appends the class and then the nodes of one of the groups that are cut off. The first group has depth 0.
    fn write_group(&self, depth: usize, words: &mut Vec<u32>);

    /// Whether the groups come in the reading order of their first cells.
    fn is_in_reading_order(&self) -> bool;

    /// A guess at the share of the search that is done. It may fall back a little.
    fn fraction(&self) -> f64;
}
dyn_clone::clone_trait_object!(GroupSearch);

/// The most failed subproblems that a cache holds. A larger one would pause the search noticeably while it grows.
const MOST_ENTRIES: usize = 1 << 19;

/// A cache of failed subproblems begins this small, so that easy problems don't pay for clearing a large one.
const FIRST_ENTRIES: usize = 1 << 6;

/// A bounded memory of *nogoods*: subproblems that have no partition (Dechter, 1990).
///
/// Each key has one place in the table, where it overwrites any older key. That keeps the cache within its memory, where a hash set
/// would grow. Keys are kept whole, so the cache may forget but is never wrong.
#[derive(Debug, Clone)]
struct NogoodCache<K> {
    entries: Vec<Option<K>>,
    inserted: usize,
    most_entries: usize,
}

impl<K: Copy + Eq + Fingerprint + Footprint> NogoodCache<K> {
    fn new(budget: &Budget) -> Self {
        // Only half the budget is used, because the old table lives on while a larger one fills. An `Option` adds up to 16 bytes
        // to a key.
        let most_entries = (budget.left() / 2 / (K::BYTES + 16)).min(MOST_ENTRIES);
        Self { entries: Vec::new(), inserted: 0, most_entries }
    }

    #[inline]
    fn contains(&self, key: &K) -> bool {
        self.entries.get(self.place(key)).is_some_and(|entry| entry.as_ref() == Some(key))
    }

    fn insert(&mut self, key: K) {
        self.inserted += 1;
        let grown = (self.entries.len() * 2).max(FIRST_ENTRIES);
        if self.inserted > self.entries.len() / 2 && grown <= self.most_entries {
            let old = std::mem::replace(&mut self.entries, vec![None; grown]);
            old.into_iter().flatten().for_each(|key| self.store(key));
        }
        self.store(key);
    }

    fn store(&mut self, key: K) {
        let place = self.place(&key);
        if let Some(entry) = self.entries.get_mut(place) {
            *entry = Some(key);
        }
    }

    #[inline]
    fn place(&self, key: &K) -> usize {
        (((key.fingerprint() >> 32) * self.entries.len() as u64) >> 32) as usize
    }
}
