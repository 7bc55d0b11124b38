//! The searches. `docs/design.md` says what each is for, and why it is sound.

pub mod anneal;
pub mod backtrack;
pub mod bottleneck;
pub mod cover;
mod dead;
mod fronts;
pub mod matching;
pub mod reach;
pub mod shapes;
pub mod snake;

use super::problem::Solution;
use super::reason::Cause;

/// An engine's answer.
pub type Verdict = Result<Solution, Cause>;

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
