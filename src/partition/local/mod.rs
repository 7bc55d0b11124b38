//! Local search: start with connected groups, and move their borders. It can never show that there is no
//! partition.

pub mod anneal;
mod coarse;
mod coarsening;
pub mod construct;
mod level;
pub mod recombination;
mod targets;
mod v_cycle;

pub use v_cycle::compact;
