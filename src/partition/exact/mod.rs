//! Complete searches: each finds a partition or proves that there is none.

pub mod backtrack;
pub mod cover;
pub mod matching;
mod nogood_cache;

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

/// A move of a search that cuts one whole group after another off the *region* of free cells.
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
