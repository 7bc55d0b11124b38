//! What a user asks for, and its translation into windows of whole numbers.

mod balance;
mod measure;
mod objective;
mod question;
mod window;

pub use balance::Balance;
pub use measure::{Amount, Measure, PerMeasure};
pub use objective::Objective;
pub use question::{CheckedRules, Question, Quotas};
pub use window::{Capacities, Capacity, Window, Windows};
