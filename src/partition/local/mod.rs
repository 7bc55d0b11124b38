//! Local search: start with connected groups, and move their borders. It can never show that there is no
//! partition.

pub mod anneal;
pub mod blocks;
mod coarse;
mod coarsening;
pub mod construct;
pub mod improve;
mod level;
pub mod recombination;
pub mod repair;
mod targets;
