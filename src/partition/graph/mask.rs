//! Sets of nodes as the bits of one machine word, on a lattice ([`BitLayout`]) or on any small graph ([`MaskGraph`]).

use std::fmt::Debug;
use std::iter;

use num_traits::{ConstOne, ConstZero, PrimInt, WrappingNeg};

use super::{Lattice, NodeId};
use crate::runtime::{Fingerprint, Footprint};

/// A machine word that holds a set of cells, one in each bit: `u64` or `u128`.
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

    /// The word with only the lowest set bit left.
    #[inline]
    fn lowest(self) -> Self {
        self & self.wrapping_neg()
    }

    /// Appends the word to the key of a table, 32 bits at a time.
    #[inline]
    fn write_to(self, key: &mut Vec<u32>) {
        key.extend((0..Self::BITS / 32).map(|part| (self.into() >> (32 * part)) as u32));
    }

    /// The indices of the set bits, ascending.
    #[inline]
    fn ones(mut self) -> impl Iterator<Item = usize> {
        iter::from_fn(move || {
            if self == Self::ZERO {
                return None;
            }
            let bit = self.first();
            self = self ^ self.lowest();
            Some(bit)
        })
    }
}

impl Word for u64 {}
impl Word for u128 {}

/// Converts between the nodes of a lattice and the bits of a [`Word`], and floods a whole set of cells at a time.
///
/// Bit 0 is the first node that can be a cell. The wall between two rows keeps its bit, which is always 0, so that a shift
/// can't carry a cell from one edge to the other. A 3×3 grid has these bits, with the walls in parentheses:
///
/// ```text
/// 0 1 2 (3)
/// 4 5 6 (7)
/// 8 9 10
/// ```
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
    pub fn bit<W: Word>(self, node: NodeId) -> W {
        W::ONE << (node.index() - self.first_node)
    }

    #[inline]
    pub fn nodes<W: Word>(self, cells: W) -> impl Iterator<Item = NodeId> {
        cells.ones().map(move |bit| NodeId::new(bit + self.first_node))
    }

    /// The bits of every neighbour of the cells. Some bits of walls may be set too.
    #[inline]
    pub fn around<W: Word>(self, cells: W) -> W {
        // A lattice's rows are its short side, so a row and its wall always take fewer than 64 bits. The `& 63` tells the
        // compiler so, which makes the shifts of a `u128` cheaper.
        let stride = self.stride & 63;
        let beside = cells << 1 | cells >> 1;
        let sliding = if self.diagonal { cells | beside } else { cells };
        beside | sliding << stride | sliding >> stride
    }

    /// The connected piece of `region` that holds its lowest bit. Each round adds a whole wavefront in a few instructions,
    /// which is what makes the searches on masks fast.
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

/// A graph whose nodes fit one word. Node i is bit i, so a set of nodes is a mask.
#[derive(Debug, Clone)]
pub struct MaskGraph<W> {
    /// For each node, the set of its neighbours.
    neighbours: Vec<W>,
}

/// What [`MaskGraph::grow_subsets`] does after it has shown a set to its visitor.
pub enum Growth<S, T> {
    /// Go on to the larger sets that grow from this one, and pass this state to the visits of those with one more node.
    Extend(S),
    /// Leave out the larger sets that grow from this one.
    Prune,
    /// End the enumeration with this result.
    Finish(T),
}

impl<W: Word> MaskGraph<W> {
    /// Takes the set of neighbours of each node. There is at least one node, and at most one for each bit of `W`.
    pub fn new(neighbours: impl IntoIterator<Item = W>) -> Self {
        Self { neighbours: neighbours.into_iter().collect() }
    }

    /// The set of all nodes.
    #[inline]
    pub fn nodes(&self) -> W {
        !W::ZERO >> (W::BITS - self.neighbours.len())
    }

    /// The connected piece of `region` that holds its lowest node.
    #[inline]
    pub fn first_piece(&self, region: W) -> W {
        let mut waiting = region.lowest();
        let mut unreached = region ^ waiting;
        while waiting != W::ZERO && unreached != W::ZERO {
            let new = self.neighbours[waiting.first()] & unreached;
            waiting = (waiting ^ waiting.lowest()) | new;
            unreached = unreached ^ new;
        }
        region ^ unreached
    }

    /// Whether `region` is in one piece. The empty set counts as connected.
    #[inline]
    pub fn is_connected(&self, region: W) -> bool {
        self.first_piece(region) == region
    }

    /// Visits each connected set that holds node 0 exactly once, by adding one node at a time (Redelmeier, 1981).
    ///
    /// `visit` gets the set, the node that was added last, and the state that it gave for the set without that node. For the
    /// set of node 0 alone, that state is `empty`. The result is `None` if `visit` never asks to finish.
    pub fn grow_subsets<S: Copy, T>(
        &self,
        empty: S,
        mut visit: impl FnMut(W, usize, S) -> Growth<S, T>,
    ) -> Option<T> {
        self.grow(W::ZERO, W::ONE, W::ONE, empty, &mut visit)
    }

    /// Adds each of the `offers` to `set` in turn. A node in `seen` has been offered before and is not offered again, so a node
    /// that this loop has passed stays out of all later sets. That is why no set comes twice.
    fn grow<S: Copy, T>(
        &self,
        set: W,
        mut offers: W,
        seen: W,
        state: S,
        visit: &mut impl FnMut(W, usize, S) -> Growth<S, T>,
    ) -> Option<T> {
        while offers != W::ZERO {
            let node = offers.first();
            let grown = set | offers.lowest();
            offers = offers ^ offers.lowest();
            match visit(grown, node, state) {
                Growth::Extend(state) => {
                    let new = self.neighbours[node] & !seen;
                    if let Some(result) = self.grow(grown, offers | new, seen | new, state, visit) {
                        return Some(result);
                    }
                }
                Growth::Prune => {}
                Growth::Finish(result) => return Some(result),
            }
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_connected_set_through_the_first_node_is_visited_once() {
        // A grid of two rows of three.
        let graph = MaskGraph::new([0b001_010_u64, 0b010_101, 0b100_010, 0b010_001, 0b101_010, 0b010_100]);
        let mut sets = Vec::new();
        graph.grow_subsets(0, |set, node, before| {
            assert_eq!(set, before | 1 << node);
            sets.push(set);
            Growth::<u64, ()>::Extend(set)
        });
        sets.sort_unstable();
        let expected: Vec<u64> = (1..64).step_by(2).filter(|&set| graph.is_connected(set)).collect();
        assert_eq!(sets, expected);
        assert_eq!(sets.len(), 19);
    }
}
