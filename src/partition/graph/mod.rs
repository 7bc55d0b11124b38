//! Cells and their neighbours.

mod lattice;
mod mask;
mod multi_bfs;

pub use lattice::Layout;
pub use mask::{Geometry, Word};
pub use multi_bfs::MultiBfs;
