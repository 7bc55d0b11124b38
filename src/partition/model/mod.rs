//! The checked question, in the form that the engines work on.

mod problem;
mod remaining;
mod sets;
mod solution;
mod start;
pub mod subsets;

pub use problem::Problem;
pub use remaining::Remaining;
pub use sets::Sets;
pub use solution::{Numbering, Solution, Verdict};
pub use start::Start;
