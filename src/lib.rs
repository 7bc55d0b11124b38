//! Divide a grid, a map or a graph into connected groups of equal size and equal sum, or prove that it can't be done.
//!
//! Use it to draw districts and sales territories, to share a floor among robots, to make game maps and puzzles, or to
//! count tilings.
//!
//! ```
//! use equipart::{Grid, partition};
//!
//! let grid: Grid = "156/790/809".parse()?; // `/` ends a row
//! let found = partition(&grid, 3)?.expect("this grid has a partition");
//! assert_eq!(found.to_string(), "1a 5a 6b\n7c 9a 0b\n8c 0c 9b"); // a letter for each group
//! # Ok::<(), equipart::Error>(())
//! ```
//!
//! <svg xmlns="http://www.w3.org/2000/svg" width="148" height="148" viewBox="-2 -2 148 148" role="img">
//! <title>The nine cells in three connected groups, each with the sum 15</title>
//! <g stroke="#1d2330" stroke-width="3" stroke-linejoin="round">
//! <path fill="#77aadd" d="M0 0h96v96h-48v-48h-48z"></path>
//! <path fill="#ee8866" d="M96 0h48v144h-48z"></path>
//! <path fill="#eedd88" d="M0 48h48v48h48v48h-96z"></path>
//! </g>
//! <g fill="#1d2330" font-family="sans-serif" font-size="20" text-anchor="middle">
//! <text x="24 72 120" y="31">156</text>
//! <text x="24 72 120" y="79">790</text>
//! <text x="24 72 120" y="127">809</text>
//! </g>
//! </svg>
//!
//! `None` is a proof that there is no partition, never a search that gave up. [`partitions`] lists them all.
//!
//! This page is a tour, and the **[guide]** has a recipe for each job.
//!
//! # Divide a map
//!
//! [`Search`] asks the same question under your rules. A [`Balance`] says what each group's size, or its sum, must be.
//! Both are `equal` until set, so set the one that does not matter to `any`.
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
//! | you want to | use |
//! |---|---|
//! | get one [`Partition`], or a [`Reason`](partition::Reason) why there is none | [`find`](Search::find) |
//! | get tidy shapes with short borders | [`compact`](Search::compact) |
//! | get the most even split when there is no exact one | [`minimize`](Search::minimize) |
//! | make several quantities fair at once | [`layer`](Search::layer), [`Objective::Imbalance`] |
//! | keep cells near their depots | [`costs`](Search::costs), [`Objective::Cost`] |
//! | update a plan with few changes | [`start_from`](Search::start_from), [`Objective::Moves`], [`Objective::MovesAndBorder`] |
//! | fix a cell in a group | [`pin`](Search::pin) |
//! | keep cells in one group, or in different ones | [`together`](Search::together), [`apart`](Search::apart) |
//! | add a rule of your own, such as a shape | [`allow`](Search::allow), [`choose_from`](Search::choose_from) |
//! | divide hexagons, or a world that wraps | [`adjacency`](Search::adjacency), [`wrap`](Search::wrap) |
//! | divide islands or rooms | [`links`](Search::links), [`walls`](Search::walls) |
//! | learn which rules a plan breaks | [`verify`](Search::verify) |
//!
//! # Divide a graph
//!
//! A [`Graph`] has a value on each node and a weight on each edge. [`Search::on_graph`] takes the same rules, with a node's
//! number where a grid has a cell. [`graph::Reader`] reads METIS files, edge lists and networkx JSON.
//!
//! ```
//! use equipart::{Graph, Objective, Search};
//!
//! let ring = Graph::from_weighted_edges([1; 4], [(0, 1, 9), (1, 2, 2), (2, 3, 9), (3, 0, 3)])?;
//! let halves = Search::on_graph(&ring, 2).minimize(Objective::Border)?.into_partition().expect("two nodes each");
//! assert!(halves.node_labels().eq([0, 0, 1, 1]));
//! # Ok::<(), equipart::Error>(())
//! ```
//!
//! # Make puzzles and random layouts
//!
//! Under the same rules, [`iter`](Search::iter) lists every partition, and [`count`](Search::count) gives their exact
//! number: 1 for a puzzle with a unique answer. A [`sampler`](Search::sampler) draws random partitions, each exactly as
//! likely as any other. On maps too large for that, a [`chain`](Search::chain) draws them from a known distribution.
//!
//! ```
//! use equipart::{Grid, Search};
//!
//! let jigsaw = Search::new(&Grid::filled(6, 6, 1)?, 6);
//! assert_eq!(jigsaw.count()?, 451_206);
//! let layout = jigsaw.seed(7).sampler()?.next().expect("there are 451,206");
//! assert!(layout.groups().all(|piece| piece.len() == 6));
//! # Ok::<(), equipart::Error>(())
//! ```
//!
//! # Get data in and out
//!
//! A [`Grid`] comes from text, from [rows](Grid::from_rows), from a [function](Grid::from_fn), or from a spreadsheet,
//! raster or map file by [`grid::Reader`]. Any of its cells may be a hole. A file that could be read in two ways is
//! refused, and the message names the option that settles it.
//!
//! A partition goes out as [group numbers](Partition::labels), as a [picture](Partition::to_svg), or as a
//! [raster](Partition::to_raster) for a GIS. With the `serde` feature, [`Grid`], [`Graph`], [`Partition`],
//! [`Balance`], [`Count`] and [`tictactoe::Board`] can be stored, and are checked when they are read.
//!
//! Everything also works in a browser: on `wasm32-unknown-unknown`, through wasm-bindgen, on one thread.
//!
//! # Limits
//!
//! The problem is NP-hard. Most grids are decided in milliseconds, and a million cells in a few large groups in well
//! under a second. But a search has no [time limit](Search::time_limit) until you set one, and these can take any time:
//!
//! - grids on the edge between having a partition and not, with groups of about 8 to 20 cells;
//! - proving that there is none when groups are large, unless arithmetic, the counts of the values, a slope, stripes or a
//!   bottleneck shows it;
//! - exact sums of very large values. A small tolerance usually makes them easy.
//!
//! Counting and sampling grow exponentially with the grid's shorter side, and reach about 9×9 and 8×8. A grid has at
//! most [2²⁴ cells](Grid::MAX_CELLS), and values are `u32`.
//!
//! A time or [work limit](Search::work_limit), a [cancel](Search::on_progress) or the
//! [memory limit](Search::memory_limit) gives [`Error::Stopped`], unless `compact` or `minimize` already has a
//! partition to return. With one [thread](Search::threads), the default, the same input, seed and release give the same
//! result and count the same work on every platform.
//!
//! # The small modules
//!
//! - [`connectivity`] tells whether any set of cells is in one piece.
//! - [`grouping`] deals any items, with no grid, into groups of given sizes, or of sizes in a range: in every way, or
//!   at random.
//! - [`tictactoe`] tells whether a game can reach a board, of any size, and plays on from it.

#![forbid(unsafe_code)]
#![cfg_attr(docsrs, feature(doc_cfg))]
// These lints ban what could make results differ between platforms. `.clippy.toml` lists the banned methods.
#![cfg_attr(not(test), warn(clippy::disallowed_methods, clippy::iter_over_hash_type))]

pub mod connectivity;
mod count;
mod error;
pub mod graph;
pub mod grid;
pub mod grouping;
#[cfg(feature = "files")]
mod input;
pub mod partition;
mod render;
mod rows;
mod runtime;
#[cfg(feature = "serde")]
mod serde;
mod text;
pub mod tictactoe;

pub use connectivity::Adjacency;
pub use count::Count;
pub use error::Error;
pub use graph::Graph;
pub use grid::{Cell, Grid};
pub use partition::{
    Balance, Best, Objective, Outcome, Partition, Search, Weighting, Wrap, partition, partitions,
};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

// The guide's own links point at Markdown files. The first definition of a link wins, so these redirect them to rustdoc pages.
/// [File formats]: crate::file_formats
/// [Graph files]: crate::graph_files
/// [Performance]: crate::performance
///
#[cfg(all(any(doc, doctest), feature = "files", feature = "svg"))]
#[doc = include_str!("../docs/guide.md")]
pub mod guide {}

#[cfg(all(any(doc, doctest), feature = "files"))]
#[doc = include_str!("../docs/formats.md")]
pub mod file_formats {}

#[cfg(all(any(doc, doctest), feature = "files"))]
#[doc = include_str!("../docs/graph-files.md")]
pub mod graph_files {}

#[cfg(doc)]
#[doc = include_str!("../docs/performance.md")]
pub mod performance {}
