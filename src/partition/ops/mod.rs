//! The operations of a search, each from checked rules to what the user gets.

pub mod chain;
pub mod count;
pub mod find;
pub mod list;
pub mod minimize;
