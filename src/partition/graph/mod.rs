//! Places, nodes and their neighbours.
//!
//! The user's side is a [`Map`], whose [`Place`]s have the neighbours that a [`Neighbourhood`] defines. The engines' side is a
//! [`CellGraph`] of [`NodeId`]s, which may offer a [`Lattice`] as a faster path. Each index type here indexes a vector, a
//! slice or [`Rows`] directly.

mod arcs;
mod bfs;
mod cell_graph;
pub mod embedding;
pub mod flow;
mod lattice;
mod map;
mod mask;
mod neighbourhood;

use std::ops::{Index, IndexMut, Range};

use crate::rows::Rows;
pub use arcs::Arcs;
pub use bfs::{Bfs, MultiBfs};
pub use cell_graph::{CellGraph, Tile};
pub use lattice::Lattice;
pub use map::{AnyMap, Closure, GivenPlace, HOLE, IntoPlace, Map, Named, Site};
pub use mask::{BitLayout, Growth, MaskGraph, Word};
pub use neighbourhood::{Neighbourhood, Topology, Wrap};

macro_rules! index_type {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub u32);

        impl $name {
            /// Marks a missing entry of a table, where an `Option` would double its size.
            pub const NONE: Self = Self(u32::MAX);

            #[inline]
            pub const fn new(index: usize) -> Self {
                Self(index as u32)
            }

            #[inline]
            pub const fn index(self) -> usize {
                self.0 as usize
            }

            #[inline]
            pub fn range(range: Range<usize>) -> impl DoubleEndedIterator<Item = Self> + Clone {
                range.map(Self::new)
            }
        }

        index_type!(@index $name, [T]);
        index_type!(@index $name, Vec<T>);

        impl<T> Index<$name> for Rows<T> {
            type Output = [T];

            #[inline]
            fn index(&self, id: $name) -> &[T] {
                &self[id.index()]
            }
        }
    };
    (@index $name:ident, $table:ty) => {
        impl<T> Index<$name> for $table {
            type Output = T;
            #[inline]
            fn index(&self, id: $name) -> &T {
                &self[id.index()]
            }
        }

        impl<T> IndexMut<$name> for $table {
            #[inline]
            fn index_mut(&mut self, id: $name) -> &mut T {
                &mut self[id.index()]
            }
        }
    };
}

index_type! {
    /// A vertex of a graph that engines work on: a cell, a wall of the lattice, or a set of cells on a coarse level.
    NodeId
}

index_type! {
    /// A place of the user's map: a cell's index in reading order, or the number of a graph's node.
    Place
}

index_type! {
    /// A group, in the order that an engine happened to make them. Users see other numbers.
    GroupId
}

index_type! {
    /// A class of interchangeable groups.
    ClassId
}
