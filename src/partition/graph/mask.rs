//! Sets of cells in one machine word.
//!
//! Bit 0 is the first node of the [`Lattice`] that can be a cell. The wall between two rows keeps
//! its bit, always 0, so a shift can't carry a cell from one edge to the other:
//!
//! ```text
//! bit  0 1 2 (3)
//!      4 5 6 (7)
//!      8 9 10
//! ```

use std::fmt::Debug;
use std::iter;

use num_traits::{ConstOne, ConstZero, PrimInt, WrappingNeg};

use super::{Lattice, Node};
use crate::runtime::{Fingerprint, Footprint};

/// `u64` or `u128`.
pub trait Word:
    PrimInt
    + ConstZero
    + ConstOne
    + WrappingNeg
    + Into<u128>
    + Debug
    + Fingerprint
    + Footprint
    + Send
    + Sync
    + 'static
{
    const BITS: usize = 8 * Self::BYTES;

    /// The index of the lowest set bit.
    #[inline]
    fn first(self) -> usize {
        self.trailing_zeros() as usize
    }

    /// The lowest set bit alone.
    #[inline]
    fn lowest(self) -> Self {
        self & self.wrapping_neg()
    }

    /// Appends the bits to a key.
    #[inline]
    fn write_to(self, key: &mut Vec<u32>) {
        key.extend((0..Self::BITS / 32).map(|part| (self.into() >> (32 * part)) as u32));
    }

    /// The indices of the set bits, ascending.
    #[inline]
    fn ones(mut self) -> impl Iterator<Item = usize> {
        iter::from_fn(move || {
            let bit = (self != Self::ZERO).then(|| self.first())?;
            self = self ^ self.lowest();
            Some(bit)
        })
    }
}

impl Word for u64 {}
impl Word for u128 {}

/// Converts between nodes and bits, and floods a whole set at a time.
#[derive(Debug, Clone, Copy)]
pub struct BitLayout {
    first_node: usize,
    stride: usize,
    diagonal: bool,
}

impl BitLayout {
    /// The layout of a lattice in a `W`, if there is a lattice and it fits.
    pub fn of<W: Word>(lattice: Option<Lattice>) -> Option<Self> {
        let lattice = lattice.filter(|lattice| lattice.span().len() <= W::BITS)?;
        Some(Self { first_node: lattice.span().start, stride: lattice.stride(), diagonal: lattice.diagonal })
    }

    #[inline]
    pub fn bit<W: Word>(self, node: Node) -> W {
        W::ONE << (node.index() - self.first_node)
    }

    #[inline]
    pub fn nodes<W: Word>(self, cells: W) -> impl Iterator<Item = Node> {
        cells.ones().map(move |bit| Node::new(bit + self.first_node))
    }

    /// Every neighbour of the cells, and some walls.
    #[inline]
    pub fn around<W: Word>(self, cells: W) -> W {
        // Rows are the short side, so this changes nothing. It tells the compiler that a shift of a
        // `u128` stays within one half.
        let stride = self.stride & 63;
        let beside = cells << 1 | cells >> 1;
        let sliding = if self.diagonal { cells | beside } else { cells };
        beside | sliding << stride | sliding >> stride
    }

    /// The piece of `region` that holds its first cell. This flood takes a few instructions for a whole
    /// wavefront, which is what the searches on masks are built on.
    #[inline]
    pub fn first_piece<W: Word>(self, region: W) -> W {
        let mut piece = region.lowest();
        loop {
            let grown = (piece | self.around(piece)) & region;
            if grown == piece {
                return piece;
            }
            piece = grown;
        }
    }
}
