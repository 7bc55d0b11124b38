//! The searches. `docs/design.md` says what each is for, and why it is sound.

pub mod anneal;
pub mod backtrack;
pub mod bottleneck;
pub mod cover;
mod dead;
mod fronts;
pub mod matching;
pub mod reach;
mod shapes;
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
