//! Split a grid of numbers into connected groups of equal size and equal sum, or prove that it
//! can't be done.
//!
//! ```
//! use equipart::{Grid, partition};
//!
//! let grid: Grid = "156790809".parse()?;
//! let found = partition(&grid, 3)?.expect("this grid has a partition");
//! assert_eq!(found.to_string(), "1a 5a 6b\n7c 9a 0b\n8c 0c 9b");
//! # Ok::<(), equipart::Error>(())
//! ```
//!
//! [`partition()`] finds one partition and [`partitions`] lists them all. [`Search`] does the same
//! under a time limit, and says why when there is none. It also takes pins, and a [`Balance`] in place
//! of "equal": as even as possible, within 1%, 70/20/10. [`grouping`] deals any items, with no grid,
//! into groups in every way.

#![forbid(unsafe_code)]

pub mod connectivity;
mod count;
mod error;
pub mod grid;
pub mod grouping;
pub mod partition;
#[cfg(feature = "serde")]
mod serde;
mod text;
pub mod tictactoe;

pub use connectivity::Adjacency;
pub use count::Count;
pub use error::Error;
pub use grid::{Cell, Grid};
pub use partition::{Balance, Outcome, Partition, Search, partition, partitions};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

#[cfg(doctest)]
#[doc = include_str!("../docs/guide.md")]
struct Guide;
