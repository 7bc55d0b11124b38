//! What every search runs on: counted work, limits, memory, threads, random numbers, and a hash that is the same on
//! every platform. It knows nothing of grids.

mod control;
pub mod cost;
mod fingerprint;
mod memory;
mod meter;
mod random;
mod workers;

pub use control::{Control, Limits, MILLISECOND, Progress, Settings, Stop, Work};
pub use fingerprint::Fingerprint;
pub use memory::{Budget, Footprint, OutOfMemory, bytes_of};
pub use meter::{Coroutine, Meter};
pub use random::{Random, luby};
pub use workers::{OnDrop, in_parallel, share_jobs};

/// The square of `x`. Unlike `powi`, this gives the same bits on every platform.
#[inline]
pub fn square(x: f64) -> f64 {
    x * x
}

/// Loads these words only to bring them into the cache, for which safe Rust has no instruction.
#[inline]
pub fn prefetch(words: impl Iterator<Item = u32>) {
    std::hint::black_box(words.fold(0, |all, word| all ^ word));
}

/// Sends a message to the `log` crate, at the level `info` or `debug`, if the feature `logging` is on. The arguments are evaluated
/// only if somebody listens, so they must change nothing.
macro_rules! report {
    ($level:ident, $($message:tt)+) => {{
        #[cfg(feature = "logging")]
        ::log::$level!(target: "equipart", $($message)+);
        #[cfg(not(feature = "logging"))]
        let _ = || _ = format_args!($($message)+);
    }};
}

pub(crate) use report;
