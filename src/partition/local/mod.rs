//! Local search: start with connected groups, and move their borders. It finds and improves partitions, and can never
//! show that there is none.
//!
//! [`parts`] is the state that is searched, and [`refine`] has the ways to change it. [`multilevel`] runs those on ever
//! finer graphs, as one of the [`recipes`] says. [`find`] and [`improve`] choose among the recipes. [`divide`], [`path`] and [`beam`]
//! construct partitions in other ways. [`deal`] and [`marks`] settle which values each group gets before they settle its shape.

pub mod beam;
mod coarsen;
pub mod deal;
mod dijkstra;
pub mod divide;
pub mod find;
mod improve;
mod initial;
mod level;
pub mod marks;
mod multilevel;
mod parts;
pub mod path;
mod recipes;
mod refine;
mod repair;
mod simple;
mod targets;

use crate::runtime::{Meter, Stop};

pub use improve::{Improver, usual_work};
pub use repair::Repair;

/// An attempt came to nothing, or was stopped. Local search proves nothing, so it need not tell the two apart: after a stop,
/// the meter refuses all further work too.
#[derive(Debug, Clone, Copy)]
pub struct GaveUp;

impl From<Stop> for GaveUp {
    fn from(_: Stop) -> Self {
        Self
    }
}

pub type Attempted<T> = Result<T, GaveUp>;

/// Tells why an attempt gave up: a limit that has passed is an error, and an attempt that came to nothing is `None`.
pub fn unless_stopped<T>(attempt: Attempted<T>, meter: &Meter) -> Result<Option<T>, Stop> {
    match attempt {
        Ok(result) => Ok(Some(result)),
        Err(GaveUp) => meter.spend(0).map(|()| None),
    }
}
