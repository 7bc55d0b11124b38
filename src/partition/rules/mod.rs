//! What a user asks for, and its translation into windows of whole numbers.

mod amount;
mod balance;
mod question;

pub use amount::{Amount, Bounds, Capacity, Measure, Window};
pub use balance::Balance;
pub use question::{Question, Rules};
