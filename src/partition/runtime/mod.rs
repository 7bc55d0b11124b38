//! What every search runs on: counted work, limits, memory, threads and random numbers. It knows
//! nothing of grids.

mod control;
mod memory;
mod meter;
mod random;
mod settings;
mod workers;

pub use control::{Control, Limits, Progress, Stop};
pub use memory::{Budget, OutOfMemory};
pub use meter::{MILLISECOND, Meter, Work, run_slice, run_to_end};
pub use random::{Random, luby};
pub use settings::Settings;
pub use workers::Workers;
