//! The checked question, in the form that the engines work on.

mod assignment;
mod candidates;
mod consistency;
mod costs;
mod matrix;
mod merge;
pub mod own_groups;
mod problem;
mod remaining;
mod sets;
mod solution;
pub mod subsets;

pub use assignment::cheapest_numbers;
pub use candidates::Candidates;
pub use costs::Costs;
pub use matrix::{Batch, Matrix};
pub use merge::merged;
#[allow(unused_imports)]
pub use problem::{NodeQuantity, Problem};
pub use remaining::Remaining;
pub use sets::Sets;
pub use solution::{Numbering, Solution, Verdict};
