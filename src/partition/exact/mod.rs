//! Complete searches: each finds a partition or proves that there is none.

pub mod backtrack;
pub mod branch_and_bound;
pub mod cover;
pub mod matching;
mod nogood_cache;
pub mod tree;

use std::fmt;

use dyn_clone::DynClone;

use crate::runtime::Meter;

/// How far a complete search got in one slice.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Step {
    /// It stands at a partition that it has not reported before.
    Found,
    /// There are no more.
    Exhausted,
    /// The slice is over.
    Paused,
}

/// A move of a [`GroupSearch`]. The cells that are still free are called the *region*.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Move {
    /// It has cut off a group, and stands at the start of the region that is left.
    Enter,
    /// It has cut off the last group.
    Complete,
    /// It has tried every group in this region, and will go on in the one before.
    Leave,
    /// The slice is over.
    Pause,
}

// As a supertrait, `Debug` would put the code to print a whole problem into every program.
impl fmt::Debug for dyn GroupSearch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("GroupSearch")
    }
}

/// A complete search that cuts one whole group after another off the free cells.
pub trait GroupSearch: DynClone + Send + Sync {
    fn next_move(&mut self, meter: &Meter) -> Move;

    /// Gives up the region that it has just entered.
    fn skip(&mut self);

    /// Appends what tells the region that it has just entered, with the groups left for it, from every other.
    fn write_region(&self, key: &mut Vec<u32>);

    /// Appends the class and then the nodes of the group that it cut off at this depth.
    fn write_group(&self, depth: usize, words: &mut Vec<u32>);

    /// Whether the groups come in the reading order of their first cells.
    fn is_in_reading_order(&self) -> bool;

    /// A guess at the share of the search that is done. It may fall back a little.
    fn fraction(&self) -> f64;
}
dyn_clone::clone_trait_object!(GroupSearch);
