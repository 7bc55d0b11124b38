//! Cells and their neighbours.
//!
//! Engines see a [`CellGraph`], and may ask it for a [`Lattice`] to take a faster path.

mod arcs;
mod bfs;
mod build;
mod cell_graph;
pub mod embedding;
pub mod flow;
mod index;
pub mod islands;
mod lattice;
mod map;
mod mask;
mod multi_bfs;
mod nearest;
mod neighbourhood;

pub use arcs::Arcs;
pub use bfs::Bfs;
pub use cell_graph::{CellGraph, Tile};
pub use index::{ClassId, GroupId, Node, Place};
pub use lattice::Lattice;
pub use map::{IntoPlace, Map, Named, Site, in_graph_words, on_graph};
pub use mask::{BitLayout, Growth, MaskGraph, Word};
pub use multi_bfs::MultiBfs;
pub use neighbourhood::{BorderCosts, Neighbourhood, Topology, Wrap};
