//! The checked question, in the form that the engines work on.

mod assignment;
mod candidates;
mod costs;
mod merge;
pub mod own_groups;
mod problem;
mod sets;
mod solution;
pub mod subsets;
mod values;

pub use assignment::cheapest_numbers;
pub use candidates::{Batch, Candidates, Matrix};
pub use costs::Costs;
pub use merge::merged;
pub use problem::{NodeQuantity, Problem};
pub use sets::Sets;
pub use solution::{Numbering, Remaining, Solution, Verdict};
pub use values::{Completions, Ground, ValueCount, count_values, ground_and_marks};
