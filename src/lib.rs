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
//! `None` is a proof that there is no partition, never a search that gave up. [`partitions`] lists
//! them all. A [`Grid`] comes from text, from [rows](Grid::from_rows), from a [function](Grid::from_fn), or
//! from a spreadsheet, raster or map file by [`grid::Reader`]. Any of its cells may be a hole.
//!
//! # Rules and limits: `Search`
//!
//! [`Search`] asks the same question with other rules. A [`Balance`] says what each group's size, or its
//! sum, must be. Both are `equal` until set, so set the one that does not matter to `any`.
//!
//! ```
//! use std::time::Duration;
//! use equipart::{Balance, Grid, Outcome, Search};
//!
//! let people: Grid = "310 95 120 / 180 290 205 / 90 410 300".parse()?;
//! let search = Search::new(&people, 2)
//!     .sums(Balance::equal().within_percent(1.0))
//!     .sizes(Balance::any())
//!     .pin((0, 0), 1) // row 0, column 0 is in group 1
//!     .compact(true) // shorten the borders
//!     .time_limit(Duration::from_secs(5));
//!
//! match search.find()? {
//!     Outcome::Found(plan) => plan.groups().for_each(|district| println!("{}", district.sum())),
//!     Outcome::Impossible(reason) => println!("there is none: {reason}"),
//! }
//! # Ok::<(), equipart::Error>(())
//! ```
//!
//! Every rule holds in each of these:
//!
//! | method | gives |
//! |---|---|
//! | [`find`](Search::find) | one [`Partition`], or a [`Reason`](partition::Reason) why there is none |
//! | [`minimize`](Search::minimize) | the most even split, the shortest border or the fewest changes to an old plan, with a bound |
//! | [`iter`](Search::iter), [`for_each`](Search::for_each) | every partition, lazily |
//! | [`count`](Search::count) | their exact number, as a [`Count`] |
//! | [`sampler`](Search::sampler) | random partitions, each exactly as likely as any other |
//! | [`verify`](Search::verify) | every rule that a given partition breaks |
//!
//! ```
//! use equipart::{Grid, Search};
//!
//! let jigsaw = Search::new(&Grid::filled(6, 6, 1)?, 6);
//! assert_eq!(jigsaw.count()?, 451_206);
//! let layout = jigsaw.seed(7).sampler()?.next().expect("there are 451,206");
//! assert!(layout.to_svg().contains("<svg"));
//! # Ok::<(), equipart::Error>(())
//! ```
//!
//! # The other modules
//!
//! - [`connectivity`] tells whether any set of cells is in one piece.
//! - [`grouping`] deals any items, with no grid, into groups in every way.
//! - [`tictactoe`] tells whether a game can reach a board, of any size.
//!
//! With the `serde` feature, [`Grid`], [`Partition`], [`Balance`], [`Count`] and [`tictactoe::Board`] are
//! stored as their text, and checked when they are read.
//!
//! # What can be slow
//!
//! The problem is NP-hard. Most grids are decided in milliseconds, and a million cells in a few large
//! groups in well under a second. But a search has no time limit until you set one, and these can take
//! any time:
//!
//! - grids on the edge between having a partition and not, with groups of about 8 to 20 cells;
//! - proving that there is none when groups are large, unless arithmetic, a slope or a bottleneck shows it;
//! - exact sums of very large values. A small tolerance usually makes them easy.
//!
//! Counting and sampling grow exponentially with the grid's shorter side, and reach about 9×9 and 8×8.
//!
//! A grid has at most [2²⁴ cells](Grid::MAX_CELLS), and values are `u32`. A time limit, a
//! [cancel](Search::on_progress) or a count's [memory limit](Search::memory_limit) gives [`Error::Stopped`].
//! With one [thread](Search::threads), the default, the same input and seed give the same result.

#![forbid(unsafe_code)]

pub mod connectivity;
mod count;
mod error;
pub mod grid;
pub mod grouping;
pub mod partition;
mod render;
#[cfg(feature = "serde")]
mod serde;
mod text;
pub mod tictactoe;

pub use connectivity::Adjacency;
pub use count::Count;
pub use error::Error;
pub use grid::{Cell, Grid};
pub use partition::{Balance, Best, Objective, Outcome, Partition, Search, Wrap, partition, partitions};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

#[cfg(doctest)]
#[doc = include_str!("../docs/guide.md")]
struct Guide;

#[cfg(doctest)]
#[doc = include_str!("../docs/formats.md")]
struct Formats;
