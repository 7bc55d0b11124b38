//! The bitmask of the backtracking search: the cells that no group has taken, their connected pieces, and the nogoods.
//!
//! A graph of up to 128 nodes is one word. On a lattice, one round of shifts grows a piece by all its neighbours at once:
//!
//! ```text
//! free       the first cell    grown once    grown twice, and no further
//! 1 1 0 1    1 0 0 0           1 1 0 0       1 1 0 0
//! 0 1 0 1    0 0 0 0           0 0 0 0       0 1 0 0
//! ```
//!
//! A larger graph is an array of words. That is flooded only near the growing group, so a step costs the same however large the grid.

use super::NogoodCache;
use crate::partition::graph::{BitLayout, CellGraph, MaskGraph, MultiBfs, NodeId, Word};
use crate::partition::model::Problem;
use crate::partition::rules::Amount;
use crate::runtime::{Budget, Meter, Stop, Work, cost};

/// The set of free cells. It is an enum and not a trait, so that the search is compiled once.
#[derive(Clone)]
pub enum FreeCells {
    Word(WordMask),
    Array(ArrayMask),
}

/// The range of nodes in which free and taken cells are mixed. Every cell before `first` is taken, and every cell after
/// `last_taken` is free.
#[derive(Clone, Copy)]
pub struct FreeExtent {
    pub first: NodeId,
    pub last_taken: NodeId,
}

/// What a connected piece of the free cells holds.
#[derive(Clone, Copy, Default)]
pub struct FreePiece {
    pub amount: Amount,
    /// How many of the piece's cells the growing group was offered and has declined.
    pub declined: u64,
}

impl FreePiece {
    #[inline]
    fn of(
        cells: impl Iterator<Item = NodeId>,
        problem: &Problem,
        is_declined: impl Fn(NodeId) -> bool,
    ) -> Self {
        let mut piece = Self::default();
        for node in cells {
            piece.amount += problem.amount(node);
            piece.declined += u64::from(is_declined(node));
        }
        piece
    }
}

impl FreeCells {
    /// The set of all cells, in the order of their nodes. The budget is the memory for remembering regions that have failed.
    pub fn new(problem: &Problem, budget: &Budget, meter: &Meter) -> Result<Self, Stop> {
        let graph = &problem.graph;
        let lattice = graph.lattice();
        if let Some((lattice, layout)) = lattice.zip(BitLayout::of::<u128>(lattice)) {
            let nodes = NodeId::range(lattice.span()).collect();
            return Ok(Self::Word(WordMask::new(graph, nodes, Some(layout), budget)));
        }
        if lattice.is_none() && problem.total.size <= u64::from(u128::BITS) {
            return Ok(Self::in_order(graph, graph.cells().collect(), budget));
        }
        let mut free = Self::Array(ArrayMask {
            words: vec![0; graph.len() / 64 + KEY_WORDS],
            floods: MultiBfs::new(graph.len()),
            nogoods: NogoodCache::new(budget),
        });
        meter.for_each(graph.cells(), cost::SCAN, |node| free.toggle(node))?;
        Ok(free)
    }

    /// The set of all cells of a graph that has up to 128. `order` decides which free cell is the [`first`](Self::first).
    pub fn in_order(graph: &CellGraph, order: Vec<NodeId>, budget: &Budget) -> Self {
        Self::Word(WordMask::new(graph, order, None, budget))
    }

    /// Takes a free cell, or frees a taken one.
    #[inline]
    pub fn toggle(&mut self, node: NodeId) {
        match self {
            Self::Word(mask) => mask.bits ^= mask.bit_of[node],
            Self::Array(mask) => mask.words[node.index() / 64] ^= 1 << (node.0 % 64),
        }
    }

    #[inline]
    pub fn contains(&self, node: NodeId) -> bool {
        match self {
            Self::Word(mask) => mask.bits & mask.bit_of[node] != 0,
            Self::Array(mask) => has_bit(&mask.words, node),
        }
    }

    /// The first free cell. The caller knows that there is one, and that none is before `from`.
    #[inline]
    pub fn first(&self, from: NodeId) -> NodeId {
        match self {
            Self::Word(mask) => mask.nodes.get(mask.bits.first()).copied().unwrap_or(from),
            Self::Array(ArrayMask { words, .. }) => {
                let word = (from.index() / 64..words.len()).find(|&word| words[word] != 0);
                word.map_or(from, |word| NodeId::new(word * 64 + words[word].first()))
            }
        }
    }

    /// Whether the free cells are known to have no partition into the remaining groups. `groups` is the code that
    /// [`Remaining`](crate::partition::model::Remaining) gives for those.
    #[inline]
    pub fn is_nogood(&self, extent: FreeExtent, groups: u64) -> bool {
        match self {
            Self::Word(mask) => mask.nogoods.contains(&mask.key(groups)),
            Self::Array(mask) => mask.key(extent, groups).is_some_and(|key| mask.nogoods.contains(&key)),
        }
    }

    /// Remembers that the free cells have no partition into the remaining groups, unless the set is too long to store.
    pub fn add_nogood(&mut self, extent: FreeExtent, groups: u64) {
        match self {
            Self::Word(mask) => mask.nogoods.insert(mask.key(groups)),
            Self::Array(mask) => {
                if let Some(key) = mask.key(extent, groups) {
                    mask.nogoods.insert(key);
                }
            }
        }
    }

    /// Appends words that tell this set of free cells from every other.
    pub fn write_to(&self, FreeExtent { first, last_taken }: FreeExtent, key: &mut Vec<u32>) {
        match self {
            Self::Word(mask) if mask.is_narrow() => (mask.bits as u64).write_to(key),
            Self::Word(mask) => mask.bits.write_to(key),
            Self::Array(mask) => {
                key.push(first.0);
                for word in &mask.words[first.index() / 64..=last_taken.max(first).index() / 64] {
                    word.write_to(key);
                }
            }
        }
    }

    /// Shows connected pieces of the free cells to `accept`, until it refuses one, and returns whether it took them all.
    ///
    /// One piece is always left out, since the caller can find its amount by subtraction. Pieces that hold none of the `offers` may be
    /// left out too: they don't touch the growing group, so they are as they were when it began.
    #[inline]
    pub fn all_pieces(
        &mut self,
        problem: &Problem,
        offers: &[NodeId],
        is_declined: impl Fn(NodeId) -> bool,
        meter: &Meter,
        mut accept: impl FnMut(FreePiece) -> bool,
    ) -> bool {
        match self {
            Self::Word(mask) => mask.all_but_largest(meter, |piece| {
                accept(FreePiece::of(piece.ones().map(|bit| mask.nodes[bit]), problem, &is_declined))
            }),
            Self::Array(_) if offers.len() > FLOOD_LIMIT => true,
            Self::Array(ArrayMask { words, floods, .. }) => {
                let is_free = |node: &NodeId| has_bit(words, *node);
                let seeds = offers.iter().copied().filter(is_free);
                floods.spread(seeds, FLOOD_LIMIT, |node| problem.graph.around(node).filter(is_free));
                meter.charge(offers.len() as Work + cost::times(floods.reached(), cost::VISIT));
                floods.pieces().all(|piece| accept(FreePiece::of(piece, problem, &is_declined)))
            }
        }
    }
}

/// The free cells of a graph that fits one word.
#[derive(Clone)]
pub struct WordMask {
    bits: u128,
    /// For each node, a word with its bit alone.
    bit_of: Vec<u128>,
    /// The node of each bit.
    nodes: Vec<NodeId>,
    flood: WordFlood,
    nogoods: NogoodCache<[u64; 3]>,
}

/// How the pieces of a word are found: by shifts on a lattice, and otherwise by each cell's mask of neighbours. Floods in 64 bits take
/// about half the time of those in 128.
#[derive(Clone)]
enum WordFlood {
    Shifts(BitLayout),
    Narrow(MaskGraph<u64>),
    Wide(MaskGraph<u128>),
}

impl WordMask {
    /// All cells, with bit i for `nodes[i]`. A `layout` must give the nodes those same bits.
    fn new(graph: &CellGraph, nodes: Vec<NodeId>, layout: Option<BitLayout>, budget: &Budget) -> Self {
        let mut bit_of = vec![0_u128; graph.len()];
        for (bit, &node) in nodes.iter().enumerate() {
            bit_of[node] = 1 << bit;
        }
        let neighbours =
            nodes.iter().map(|&node| graph.around(node).fold(0, |all, other| all | bit_of[other]));
        let flood = match layout {
            Some(layout) => WordFlood::Shifts(layout),
            None if nodes.len() <= 64 => {
                WordFlood::Narrow(MaskGraph::new(neighbours.map(|mask| mask as u64)))
            }
            None => WordFlood::Wide(MaskGraph::new(neighbours)),
        };
        let bits = graph.cells().fold(0, |all, node| all | bit_of[node]);
        Self { bits, bit_of, nodes, flood, nogoods: NogoodCache::new(budget) }
    }

    /// Whether the graph has at most 64 cells, so that its masks fit a `u64`.
    #[inline]
    fn is_narrow(&self) -> bool {
        self.nodes.len() <= 64
    }

    #[inline]
    fn key(&self, groups: u64) -> [u64; 3] {
        [self.bits as u64, (self.bits >> 64) as u64, groups]
    }

    /// Whether `accept` takes every piece but a largest one, whose cells would take longest to add up.
    #[inline]
    fn all_but_largest(&self, meter: &Meter, accept: impl FnMut(u128) -> bool) -> bool {
        meter.charge(match self.flood {
            WordFlood::Shifts(_) if self.is_narrow() => SHIFT_FLOOD_WORK,
            WordFlood::Shifts(_) => 2 * SHIFT_FLOOD_WORK,
            _ => cost::times(self.bits.count_ones() as usize, cost::SCAN),
        });
        let narrow = self.bits as u64;
        match &self.flood {
            WordFlood::Shifts(layout) if self.is_narrow() => {
                all_but_largest(narrow, |cells| layout.first_piece(cells), accept)
            }
            WordFlood::Shifts(layout) => {
                all_but_largest(self.bits, |cells| layout.first_piece(cells), accept)
            }
            WordFlood::Narrow(graph) => all_but_largest(narrow, |cells| graph.first_piece(cells), accept),
            WordFlood::Wide(graph) => all_but_largest(self.bits, |cells| graph.first_piece(cells), accept),
        }
    }
}

/// The measured work of finding the pieces of a lattice of 64 bits.
const SHIFT_FLOOD_WORK: Work = 32;

/// Takes one piece after another off `cells`. It holds back the largest so far, and shows each other piece to `accept`.
#[inline]
fn all_but_largest<W: Word>(
    cells: W,
    first_piece: impl Fn(W) -> W,
    mut accept: impl FnMut(u128) -> bool,
) -> bool {
    let mut largest = first_piece(cells);
    let mut rest = cells ^ largest;
    while rest != W::ZERO {
        let mut piece = first_piece(rest);
        rest = rest ^ piece;
        if piece.count_ones() > largest.count_ones() {
            std::mem::swap(&mut piece, &mut largest);
        }
        if !accept(piece.into()) {
            return false;
        }
    }
    true
}

/// The free cells of a graph of any size. Node n is bit `n % 64` of word `n / 64`.
#[derive(Clone)]
pub struct ArrayMask {
    words: Vec<u64>,
    floods: MultiBfs,
    nogoods: NogoodCache<ArrayKey>,
}

/// A flood of an [`ArrayMask`] gives up after this many cells. That keeps a step short, and only loses pruning.
const FLOOD_LIMIT: usize = 1 << 14;

/// A failed region of a large graph is remembered only if its free and taken cells mix within this many words of the bitmask.
/// More would serve wider grids, with fewer entries.
const KEY_WORDS: usize = 6;

/// A failed region of a large graph, as it is remembered: the index of the first word that has a free cell, [`KEY_WORDS`] words
/// from there on, and a code for the groups that are left.
type ArrayKey = [u64; KEY_WORDS + 2];

impl ArrayMask {
    /// The key under which the free cells are remembered as failed, or `None` if a taken cell lies beyond the words that a key
    /// holds.
    fn key(&self, FreeExtent { first, last_taken }: FreeExtent, groups: u64) -> Option<ArrayKey> {
        let start = first.index() / 64;
        if last_taken.index() / 64 >= start + KEY_WORDS {
            return None;
        }
        let mut key = [start as u64; KEY_WORDS + 2];
        key[1..=KEY_WORDS].copy_from_slice(self.words.get(start..start + KEY_WORDS)?);
        key[KEY_WORDS + 1] = groups;
        Some(key)
    }
}

#[inline]
fn has_bit(words: &[u64], node: NodeId) -> bool {
    words[node.index() / 64] >> (node.0 % 64) & 1 == 1
}
