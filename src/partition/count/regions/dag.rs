//! The DAG of live regions. An edge is a group, and each path to [`EMPTY`] is one partition.

use std::fmt::Debug;
use std::hint::black_box;
use std::ops::Range;

use super::key_table::{Entry, KeyTable};
use super::memo::{EMPTY, MemoSearch, RegionId};
use crate::runtime::{Budget, Footprint, Meter, OutOfMemory, Work};

/// Gives groups a form that is short enough for an edge.
pub trait GroupStore {
    type Group: Debug + Copy + Footprint;

    /// The `group` is its class and then its nodes.
    fn keep(&mut self, group: &[u32], budget: &Budget, meter: &Meter) -> Result<Self::Group, OutOfMemory>;
}

impl GroupStore for KeyTable {
    type Group = Entry;

    fn keep(&mut self, group: &[u32], budget: &Budget, meter: &Meter) -> Result<Entry, OutOfMemory> {
        self.entry(group, 0, budget, meter)
    }
}

#[derive(Debug, Clone, Copy)]
pub struct DagEdge<G> {
    pub group: G,
    /// The region that the group leaves. It has a lower number.
    pub rest: RegionId,
}

impl<G: Footprint> Footprint for DagEdge<G> {
    const BYTES: usize = G::BYTES + if G::BYTES <= 4 { 4 } else { G::BYTES };
}

#[derive(Debug, Clone)]
pub struct RegionDag<G> {
    edges: Vec<DagEdge<G>>,
    /// By region: where its edges end, and those of the next begin.
    ends: Vec<u32>,
    /// The edges so far of the regions that are being searched, and where those of each begin.
    pending: Vec<DagEdge<G>>,
    open: Vec<usize>,
    words: Vec<u32>,
}

impl<G: Copy + Footprint> RegionDag<G> {
    pub fn new() -> Self {
        Self { edges: Vec::new(), ends: vec![0], pending: Vec::new(), open: Vec::new(), words: Vec::new() }
    }

    /// Begins a region for the region that the search has entered.
    #[inline]
    pub fn open(&mut self, budget: &Budget) -> Result<(), OutOfMemory> {
        budget.push(&mut self.open, self.pending.len())
    }

    /// Adds the group that the search has cut off to the open region, if there is one.
    #[inline]
    pub fn link(
        &mut self,
        rest: RegionId,
        groups: &mut impl GroupStore<Group = G>,
        memo: &mut MemoSearch,
        meter: &Meter,
    ) -> Result<(), OutOfMemory> {
        if self.open.is_empty() {
            return Ok(());
        }
        let words = memo.group(memo.depth(), &mut self.words);
        let group = groups.keep(words, &memo.budget, meter)?;
        memo.budget.push(&mut self.pending, DagEdge { group, rest })
    }

    /// Settles the region that the search leaves, and links it to the region around it if it is live.
    /// After an error the search has moved on, but must forget what it knows.
    #[inline]
    pub fn close(
        &mut self,
        groups: &mut impl GroupStore<Group = G>,
        memo: &mut MemoSearch,
        meter: &Meter,
    ) -> Result<(), OutOfMemory> {
        let region = self.store(&memo.budget, meter);
        memo.settle(region.unwrap_or(None));
        region?.map_or(Ok(()), |region| self.link(region, groups, memo, meter))
    }

    /// Ends the open region, and gives it if it has any edges.
    #[inline]
    pub fn store(&mut self, budget: &Budget, meter: &Meter) -> Result<Option<RegionId>, OutOfMemory> {
        let Some(first) = self.open.pop().filter(|&first| first < self.pending.len()) else {
            return Ok(None);
        };
        meter.charge(10 + 2 * (self.pending.len() - first) as Work);
        budget.reserve(&mut self.edges, self.pending.len() - first)?;
        self.edges.extend(self.pending.drain(first..));
        budget.push(&mut self.ends, self.edges.len() as u32)?;
        Ok(Some(self.ends.len() as RegionId - 1))
    }

    /// The places of the edges of a region other than [`EMPTY`]. It has at least one.
    #[inline]
    pub fn edges_of(&self, region: RegionId) -> Range<usize> {
        debug_assert_ne!(region, EMPTY);
        self.ends[region as usize - 1] as usize..self.ends[region as usize] as usize
    }

    #[inline]
    pub fn edge(&self, place: usize) -> DagEdge<G> {
        self.edges[place]
    }

    /// Reads the first edge of each region that `region` leads to, none of which is [`EMPTY`]. A walk
    /// would wait for these cache misses one by one, and here they overlap.
    #[inline]
    pub fn prefetch_after(&self, region: RegionId) {
        let firsts = self.edges[self.edges_of(region)].iter().map(|edge| self.ends[edge.rest as usize - 1]);
        black_box(firsts.fold(0, |bits, first| bits | self.edges[first as usize].rest));
    }
}
