//! Index types for nodes, groups and classes. Each indexes a vector or a slice directly.

use std::ops::{Index, IndexMut, Range};

use crate::rows::Rows;

macro_rules! index_type {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub u32);

        impl $name {
            /// Stands for none in a table, where an `Option` would double its size.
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
    /// A vertex of a graph: a cell, a wall of the lattice, or a set of cells on a coarse level.
    Node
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
