//! Local search: start with connected groups, and move their borders. It finds and improves partitions, and can never
//! show that there is none.
//!
//! [`parts`] is the state that is searched, and [`refine`] has the ways to change it. [`multilevel`] runs those on ever
//! finer graphs, as one of the [`recipes`] says. [`find`] and [`improve`] choose among the recipes. [`divide`] and [`path`]
//! construct partitions in other ways. [`deal`] and [`marks`] settle which values each group gets before they settle its shape.

mod coarsen;
pub mod deal;
mod dijkstra;
pub mod divide;
mod error;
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

pub use improve::{Improver, usual_work};
pub use repair::Repair;
