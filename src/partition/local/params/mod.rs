//! The tuning of local search.
//!
//! The figures come from searches over the benchmarks' families, and most can be off by half without much harm.

mod cutting;
mod finding;
mod improving;
mod refiners;

pub use cutting::{BISECTION, BY_EDGES, Fm, QUICK_FM, STIFF_FM, STRICT_FM, THOROUGH_FM, for_bisection};
pub use finding::{COARSEST_NODES, Effort, Focus, Settling, focus, settling, taut_focus};
pub use improving::{COOLING, Cooling, Heats, IMPROVING};
pub use refiners::{BALANCE, BREAKOUT, ENERGY, MOVES, MoveMix, SUBSET_SUM, Weights};
