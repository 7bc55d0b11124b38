//! The searches. `docs/design.md` says what each is for, and why it is sound.

pub mod backtrack;
pub mod cover;
mod fronts;
mod shapes;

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
