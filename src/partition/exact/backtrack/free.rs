//! The cells that no group has taken yet, and the sets of them that are known to be dead ends.

use crate::partition::exact::nogood_cache::NogoodCache;
use crate::partition::graph::{BitLayout, CellGraph, Lattice, MultiBfs, Node, Word};
use crate::partition::model::Problem;
use crate::runtime::{Budget, Meter, Work};

/// The words of an [`ArrayMask`] that a nogood can hold. More would remember wider grids, in fewer entries.
const KEY_WORDS: usize = 6;

/// A flood of an [`ArrayMask`] gives up after this many cells, which only loses pruning.
const FLOOD_LIMIT: usize = 1 << 14;

/// Says whether a piece of the free cells is acceptable.
type PieceTest<'a> = dyn FnMut(&mut dyn Iterator<Item = Node>) -> bool + 'a;

/// An enum and not a trait, so that the search is compiled once. Only floods are compiled for each width of word.
#[derive(Clone)]
pub enum FreeCells {
    Word(WordMask),
    Array(ArrayMask),
}

/// Where the free cells lie: all before `first` are taken, and none after `last_taken`.
#[derive(Clone, Copy)]
pub struct Extent {
    pub first: Node,
    pub last_taken: Node,
}

impl FreeCells {
    /// No cells yet. They come in the order of their nodes. The budget is for the nogoods.
    pub fn new(problem: &Problem, budget: &Budget) -> Self {
        let graph = &problem.graph;
        let lattice = problem.graph.lattice();
        if let Some(layout) = BitLayout::of::<u128>(lattice) {
            Self::Word(WordMask::of_lattice(graph, layout, budget))
        } else if lattice.is_none() && problem.total.size <= u64::from(u128::BITS) {
            Self::in_order(graph, graph.cells().collect(), budget)
        } else {
            Self::Array(ArrayMask {
                words: vec![0; graph.len() / 64 + KEY_WORDS],
                multi_bfs: MultiBfs::new(graph.len()),
                nogoods: NogoodCache::new(budget),
            })
        }
    }

    /// The same for a graph of up to 128 cells, which come in the given order.
    pub fn in_order(graph: &CellGraph, order: Vec<Node>, budget: &Budget) -> Self {
        let mut mask = WordMask::new(graph, order, None, budget);
        for &node in &mask.nodes {
            mask.neighbours.push(graph.around(node).fold(0, |all, other| all | mask.bit_of[other]));
        }
        Self::Word(mask)
    }

    #[inline]
    pub fn toggle(&mut self, node: Node) {
        match self {
            Self::Word(mask) => mask.bits ^= mask.bit_of[node],
            Self::Array(mask) => mask.words[node.index() / 64] ^= 1 << (node.0 % 64),
        }
    }

    #[inline]
    pub fn contains(&self, node: Node) -> bool {
        match self {
            Self::Word(mask) => mask.bits & mask.bit_of[node] != 0,
            Self::Array(mask) => has_bit(&mask.words, node),
        }
    }

    /// The first free node. There is one, and none before `from`.
    #[inline]
    pub fn first(&self, from: Node) -> Node {
        match self {
            Self::Word(mask) => mask.nodes.get(mask.bits.first()).copied().unwrap_or(from),
            Self::Array(ArrayMask { words, .. }) => {
                let word = (from.index() / 64..words.len()).find(|&word| words[word] != 0);
                word.map_or(from, |word| Node::new(word * 64 + words[word].first()))
            }
        }
    }

    /// Whether these cells are known to have no partition into the groups that have this code.
    #[inline]
    pub fn is_nogood(&self, extent: Extent, groups: u64) -> bool {
        match self {
            Self::Word(mask) => mask.nogoods.contains(&mask.key(groups)),
            Self::Array(mask) => mask.key(extent, groups).is_some_and(|key| mask.nogoods.contains(&key)),
        }
    }

    /// Remembers that they have none, if their key is short enough.
    pub fn add_nogood(&mut self, extent: Extent, groups: u64) {
        match self {
            Self::Word(mask) => mask.nogoods.insert(mask.key(groups)),
            Self::Array(mask) => {
                if let Some(key) = mask.key(extent, groups) {
                    mask.nogoods.insert(key);
                }
            }
        }
    }

    /// Appends what tells this set from every other.
    pub fn write_to(&self, Extent { first, last_taken }: Extent, key: &mut Vec<u32>) {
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

    /// Calls `accept` with whole pieces of the set, until it refuses one, and returns whether it
    /// took them all. One piece is always left out, and so may be any that holds none of the `seeds`.
    #[inline]
    pub fn all_pieces(
        &mut self,
        problem: &Problem,
        seeds: &[Node],
        meter: &Meter,
        accept: &mut PieceTest<'_>,
    ) -> bool {
        match self {
            Self::Word(mask) if mask.is_narrow() => mask.all_but_largest(|bits| bits as u64, meter, accept),
            Self::Word(mask) => mask.all_but_largest(|bits| bits, meter, accept),
            Self::Array(mask) => mask.all_pieces(problem, seeds, meter, accept),
        }
    }
}

/// A graph whose cells fit one word.
#[derive(Clone)]
pub struct WordMask {
    bits: u128,
    /// By node.
    bit_of: Vec<u128>,
    /// By bit.
    nodes: Vec<Node>,
    /// A lattice is flooded by shifts, and any other graph by the `neighbours` of each bit.
    layout: Option<BitLayout>,
    neighbours: Vec<u128>,
    nogoods: NogoodCache<[u64; 3]>,
}

impl WordMask {
    fn new(graph: &CellGraph, nodes: Vec<Node>, layout: Option<BitLayout>, budget: &Budget) -> Self {
        let mut bit_of = vec![0; graph.len()];
        for (bit, &node) in nodes.iter().enumerate() {
            bit_of[node] = 1 << bit;
        }
        Self { bits: 0, bit_of, nodes, layout, neighbours: Vec::new(), nogoods: NogoodCache::new(budget) }
    }

    fn of_lattice(graph: &CellGraph, layout: BitLayout, budget: &Budget) -> Self {
        let span = graph.lattice().map_or(0..0, Lattice::span);
        Self::new(graph, Node::range(span).collect(), Some(layout), budget)
    }

    /// Whether the upper half of the word is unused.
    #[inline]
    fn is_narrow(&self) -> bool {
        self.nodes.len() <= u64::BITS as usize
    }

    #[inline]
    fn key(&self, groups: u64) -> [u64; 3] {
        [self.bits as u64, (self.bits >> 64) as u64, groups]
    }

    /// Whether `accept` takes every piece but a largest one. It floods in the type of word that `narrowed` gives.
    #[inline]
    fn all_but_largest<W: Word>(
        &self,
        narrowed: impl Fn(u128) -> W,
        meter: &Meter,
        accept: &mut PieceTest<'_>,
    ) -> bool {
        let cells = narrowed(self.bits);
        meter.charge(if self.layout.is_some() {
            W::BITS as Work / 2
        } else {
            2 * Work::from(cells.count_ones())
        });
        let mut largest = self.first_piece(cells, &narrowed);
        let mut rest = cells ^ largest;
        while rest != W::ZERO {
            let mut piece = self.first_piece(rest, &narrowed);
            rest = rest ^ piece;
            if piece.count_ones() > largest.count_ones() {
                (piece, largest) = (largest, piece);
            }
            if !accept(&mut piece.ones().map(|bit| self.nodes[bit])) {
                return false;
            }
        }
        true
    }

    /// The piece of `region` that holds its first cell.
    #[inline]
    fn first_piece<W: Word>(&self, region: W, narrowed: &impl Fn(u128) -> W) -> W {
        if let Some(layout) = self.layout {
            return layout.first_piece(region);
        }
        let mut waiting = region.lowest();
        let mut unreached = region ^ region.lowest();
        while waiting != W::ZERO && unreached != W::ZERO {
            let new = narrowed(self.neighbours[waiting.first()]) & unreached;
            waiting = waiting ^ waiting.lowest() | new;
            unreached = unreached ^ new;
        }
        region ^ unreached
    }
}

/// A graph of any size, with a bit for each node. It is changed in place and flooded only near the
/// change, so a step costs the same however large the grid.
#[derive(Clone)]
pub struct ArrayMask {
    words: Vec<u64>,
    multi_bfs: MultiBfs,
    nogoods: NogoodCache<ArrayKey>,
}

/// The index of the first word that has a free cell, the words from there on, and the code of the groups that are left.
type ArrayKey = [u64; KEY_WORDS + 2];

impl ArrayMask {
    fn key(&self, Extent { first, last_taken }: Extent, groups: u64) -> Option<ArrayKey> {
        let start = first.index() / 64;
        let mut key = [start as u64; KEY_WORDS + 2];
        key[1..=KEY_WORDS].copy_from_slice(self.words.get(start..start + KEY_WORDS)?);
        key[KEY_WORDS + 1] = groups;
        (last_taken.index() / 64 < start + KEY_WORDS).then_some(key)
    }

    fn all_pieces(
        &mut self,
        problem: &Problem,
        seeds: &[Node],
        meter: &Meter,
        accept: &mut PieceTest<'_>,
    ) -> bool {
        if seeds.len() > FLOOD_LIMIT {
            return true;
        }
        let is_free = |node: &Node| has_bit(&self.words, *node);
        let free_seeds = seeds.iter().copied().filter(is_free);
        self.multi_bfs.spread(free_seeds, FLOOD_LIMIT, |node| problem.graph.around(node).filter(is_free));
        meter.charge((seeds.len() + 15 * self.multi_bfs.reached()) as Work);
        self.multi_bfs.pieces().all(|mut piece| accept(&mut piece))
    }
}

#[inline]
fn has_bit(words: &[u64], node: Node) -> bool {
    words[node.index() / 64] >> (node.0 % 64) & 1 == 1
}
