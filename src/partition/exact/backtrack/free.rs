//! The cells that no group has taken yet, as a bitmask of any width.

use std::fmt::Debug;
use std::hash::Hash;

use crate::partition::graph::{Geometry, MultiBfs, Word};
use crate::partition::model::Problem;
use crate::partition::runtime::{Meter, Work};

/// The words of a [`Wide`] mask that its key can hold. More would remember wider grids, in fewer entries.
const KEY_WORDS: usize = 6;

/// A flood of a [`Wide`] mask gives up after this many cells, which only loses pruning.
const FLOOD_BUDGET: usize = 1 << 14;

pub trait Free: Debug + Clone {
    type Key: Debug + Copy + Eq + Hash;

    /// No cells.
    fn empty(problem: &Problem) -> Self;

    fn toggle(&mut self, site: usize);

    /// Whether the cell at `site` is free.
    fn contains(&self, site: usize) -> bool;

    /// The first free site. There is one, and none before `from`.
    fn first(&self, from: usize) -> usize;

    /// Something that tells this set from every other, if that can be short. All cells before
    /// `first` are taken, and none after `last_taken`.
    fn key(&self, first: usize, last_taken: usize) -> Option<Self::Key>;

    /// Like [`key`](Self::key), at whatever length it takes.
    fn write_to(&self, first: usize, last_taken: usize, key: &mut Vec<u32>);

    /// Calls `accept` with whole pieces of the set, until it refuses one, and returns whether it
    /// took them all. One piece is always left out, and so may be any that holds none of the `seeds`.
    fn all_pieces(
        &mut self,
        problem: &Problem,
        seeds: &[u32],
        meter: &Meter,
        accept: impl FnMut(&mut dyn Iterator<Item = usize>) -> bool,
    ) -> bool;
}

/// A grid that fits one word.
#[derive(Debug, Clone)]
pub struct Narrow<W> {
    bits: W,
    geometry: Geometry,
}

impl<W: Word> Free for Narrow<W> {
    type Key = W;

    fn empty(problem: &Problem) -> Self {
        Self { bits: W::ZERO, geometry: Geometry::new(problem.layout, problem.adjacency) }
    }

    #[inline]
    fn toggle(&mut self, site: usize) {
        self.bits = self.bits ^ self.geometry.bit(site);
    }

    #[inline]
    fn contains(&self, site: usize) -> bool {
        self.bits & self.geometry.bit(site) != W::ZERO
    }

    #[inline]
    fn first(&self, from: usize) -> usize {
        self.geometry.sites(self.bits).next().unwrap_or(from)
    }

    #[inline]
    fn key(&self, _: usize, _: usize) -> Option<W> {
        Some(self.bits)
    }

    fn write_to(&self, _: usize, _: usize, key: &mut Vec<u32>) {
        self.bits.write_to(key);
    }

    #[inline]
    fn all_pieces(
        &mut self,
        _: &Problem,
        _: &[u32],
        meter: &Meter,
        mut accept: impl FnMut(&mut dyn Iterator<Item = usize>) -> bool,
    ) -> bool {
        meter.charge(W::BITS as Work / 2);
        let mut largest = self.geometry.first_piece(self.bits);
        let mut rest = self.bits ^ largest;
        while rest != W::ZERO {
            let mut piece = self.geometry.first_piece(rest);
            rest = rest ^ piece;
            if piece.count() > largest.count() {
                (piece, largest) = (largest, piece);
            }
            if !accept(&mut self.geometry.sites(piece)) {
                return false;
            }
        }
        true
    }
}

/// A grid of any size, with a bit for each site. It is changed in place and flooded only near the
/// change, so a step costs the same however large the grid.
#[derive(Debug, Clone)]
pub struct Wide {
    words: Vec<u64>,
    multi_bfs: MultiBfs,
}

impl Free for Wide {
    type Key = (usize, [u64; KEY_WORDS]);

    fn empty(problem: &Problem) -> Self {
        let sites = problem.layout.site_count();
        Self { words: vec![0; sites / 64 + KEY_WORDS], multi_bfs: MultiBfs::new(sites) }
    }

    #[inline]
    fn toggle(&mut self, site: usize) {
        self.words[site / 64] ^= 1 << (site % 64);
    }

    #[inline]
    fn contains(&self, site: usize) -> bool {
        has_bit(&self.words, site)
    }

    fn first(&self, from: usize) -> usize {
        let word = (from / 64..self.words.len()).find(|&word| self.words[word] != 0);
        word.map_or(from, |word| word * 64 + self.words[word].first())
    }

    fn key(&self, first: usize, last_taken: usize) -> Option<Self::Key> {
        let start = first / 64;
        let words = self.words[start..].first_chunk()?;
        (last_taken / 64 < start + KEY_WORDS).then_some((start, *words))
    }

    fn write_to(&self, first: usize, last_taken: usize, key: &mut Vec<u32>) {
        key.push(first as u32);
        for word in &self.words[first / 64..=last_taken.max(first) / 64] {
            word.write_to(key);
        }
    }

    fn all_pieces(
        &mut self,
        problem: &Problem,
        seeds: &[u32],
        meter: &Meter,
        mut accept: impl FnMut(&mut dyn Iterator<Item = usize>) -> bool,
    ) -> bool {
        if seeds.len() > FLOOD_BUDGET {
            return true;
        }
        let is_free = |site: &usize| has_bit(&self.words, *site);
        let free_seeds = seeds.iter().map(|&site| site as usize).filter(is_free);
        self.multi_bfs.spread(free_seeds, FLOOD_BUDGET, |site| problem.around(site).filter(is_free));
        meter.charge((seeds.len() + 15 * self.multi_bfs.reached()) as Work);
        self.multi_bfs.pieces().all(|mut piece| accept(&mut piece))
    }
}

#[inline]
fn has_bit(words: &[u64], site: usize) -> bool {
    words[site / 64] >> (site % 64) & 1 == 1
}
