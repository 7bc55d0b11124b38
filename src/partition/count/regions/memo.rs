//! The memory of the search over regions. A region is *live* if it has a partition, and *dead* otherwise.
//!
//! - [`MemoSearch`] wraps a [`GroupSearch`], and skips each region that it has seen before.
//! - [`RegionDag`] records which group leads from one live region to which other, for sampling and listing.
//! - [`KeyTable`] is the hash table in which regions and groups are looked up.

use std::fmt::Debug;
use std::hint::black_box;
use std::num::NonZeroU32;
use std::ops::Range;

use hashbrown::HashTable;

use crate::partition::exact::{GroupSearch, Move};
use crate::runtime::{Budget, Fingerprint, Footprint, Meter, OutOfMemory, Stop, Work, cost};

/// The number that the caller of a [`MemoSearch`] gave to a live region.
pub type RegionId = u32;

/// The region without cells.
pub const EMPTY: RegionId = 0;

/// In the table of regions, these stand in place of an id: the region is dead, or its search has not ended.
const DEAD: u32 = u32::MAX;
const UNKNOWN: u32 = u32::MAX - 1;

/// A region is remembered only once this many groups are cut off, because it takes two groups to leave the same cells in two
/// ways.
const FIRST_SHARED_DEPTH: usize = 2;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum MemoEvent {
    /// A group is cut off, and leaves a region that has not been searched yet.
    Enter,
    /// A group is cut off, and leaves a live region that has been searched before, or [`EMPTY`].
    Reach(RegionId),
    /// Every group of the current region has been tried. The caller must [`settle`](MemoSearch::settle) the region.
    Leave,
    /// The slice of work is over. The caller should call [`pause`](MemoSearch::pause).
    Pause,
}

/// A search that enters each region at most once.
#[derive(Debug, Clone)]
pub struct MemoSearch {
    search: Box<dyn GroupSearch>,
    /// The memory for the table of regions, and for the caller's tables too.
    pub budget: Budget,
    /// The id of each region that was entered, or `DEAD` or `UNKNOWN`.
    regions: KeyTable,
    /// The keys of the regions that are being searched, innermost last. The outermost regions may have no key.
    open: Vec<KeyId>,
    depth: usize,
    /// Scratch space for the key of a region.
    words: Vec<u32>,
    /// The greatest share of the search that has been reported as done.
    fraction: f64,
}

impl MemoSearch {
    /// The search begins in the region of all cells.
    pub fn new(search: Box<dyn GroupSearch>, memory: usize) -> Self {
        let budget = Budget::new(memory);
        let regions = KeyTable::new();
        Self { search, budget, regions, open: Vec::new(), depth: 0, words: Vec::new(), fraction: 0.0 }
    }

    /// The number of groups that were cut off before the current region.
    #[inline]
    pub fn depth(&self) -> usize {
        self.depth
    }

    /// The class and then the nodes of the group that was cut off at this depth.
    #[inline]
    pub fn group<'a>(&self, depth: usize, words: &'a mut Vec<u32>) -> &'a [u32] {
        words.clear();
        self.search.write_group(depth, words);
        words
    }

    /// Searches on to the next event. After an error the search has entered a region, as after [`MemoEvent::Enter`], but had no
    /// memory to record it.
    #[inline]
    pub fn advance(&mut self, meter: &Meter) -> Result<MemoEvent, OutOfMemory> {
        loop {
            match self.search.next_move(meter) {
                Move::Enter => self.depth += 1,
                Move::Complete => return Ok(MemoEvent::Reach(EMPTY)),
                Move::Leave => return Ok(MemoEvent::Leave),
                Move::Pause => return Ok(MemoEvent::Pause),
            }
            if self.depth < FIRST_SHARED_DEPTH {
                return Ok(MemoEvent::Enter);
            }
            self.words.clear();
            self.search.write_region(&mut self.words);
            let entry = self.regions.entry(&self.words, UNKNOWN, &self.budget, meter)?;
            let known = *self.regions.value(entry);
            if known == UNKNOWN {
                self.budget.push(&mut self.open, entry)?;
                return Ok(MemoEvent::Enter);
            }
            self.search.skip();
            self.depth -= 1;
            if known != DEAD {
                return Ok(MemoEvent::Reach(known));
            }
        }
    }

    /// Whether the result for the present set of free cells will be stored, for reuse when the same cells come up again.
    #[inline]
    pub fn remembers(&self) -> bool {
        !self.open.is_empty()
    }

    /// Records the id of the region that has just been left, or `None` if it is dead. This is not for the region of all cells.
    #[inline]
    pub fn settle(&mut self, region: Option<RegionId>) {
        if let Some(entry) = self.open.pop() {
            *self.regions.value(entry) = region.unwrap_or(DEAD);
        }
        self.depth -= 1;
    }

    /// Forgets every region, also those that are being searched, and goes on with a new budget.
    pub fn forget(&mut self, memory: usize) {
        self.regions = KeyTable::new();
        self.open = Vec::new();
        self.budget = Budget::new(memory);
    }

    /// Reports progress, and looks at the limits, after a [`MemoEvent::Pause`].
    pub fn pause(&mut self, meter: &Meter) -> Result<(), Stop> {
        self.fraction = self.fraction.max(self.search.fraction());
        meter.control().set_fraction(self.fraction);
        meter.spend(0)
    }
}

/// Gives each group a short form, which an edge of the graph of regions can store.
pub trait GroupStore {
    type Group: Debug + Copy + Footprint;

    /// Gives the short form of a group that is written as its class and then its nodes.
    fn keep(&mut self, group: &[u32], budget: &Budget, meter: &Meter) -> Result<Self::Group, OutOfMemory>;
}

impl GroupStore for KeyTable {
    type Group = KeyId;

    fn keep(&mut self, group: &[u32], budget: &Budget, meter: &Meter) -> Result<KeyId, OutOfMemory> {
        self.entry(group, 0, budget, meter)
    }
}

#[derive(Debug, Clone, Copy)]
pub struct DagEdge<G> {
    pub group: G,
    /// The region that is left without the group. Its id is lower than that of the region which has this edge.
    pub rest: RegionId,
}

impl<G: Footprint> Footprint for DagEdge<G> {
    const BYTES: usize = G::BYTES + if G::BYTES <= 4 { 4 } else { G::BYTES };
}

/// The directed acyclic graph of live regions. An edge is a group, and each path to [`EMPTY`] is one partition.
#[derive(Debug, Clone)]
pub struct RegionDag<G> {
    /// The edges of the finished regions, in the order of the regions' ids. Each vector grows within the budget.
    edges: Vec<DagEdge<G>>,
    /// For each region, where its edges end and those of the next region begin.
    ends: Vec<u32>,
    /// For the regions that are still being searched, the groups found so far that lead to a partition.
    pending: Vec<DagEdge<G>>,
    /// For each region that is still being searched, where its edges begin in `pending`.
    open: Vec<usize>,
    /// Scratch space for one group, as its class and then its nodes.
    words: Vec<u32>,
}

impl<G: Copy + Footprint> RegionDag<G> {
    pub fn new() -> Self {
        Self { edges: Vec::new(), ends: vec![0], pending: Vec::new(), open: Vec::new(), words: Vec::new() }
    }

    /// Begins to collect the groups that lead to a partition from the region that the search has entered.
    #[inline]
    pub fn open(&mut self, budget: &Budget) -> Result<(), OutOfMemory> {
        budget.push(&mut self.open, self.pending.len())
    }

    /// Records that the group which the search has just cut off leads from the region being searched to the region `rest`. Does
    /// nothing if no region is being recorded.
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

    /// Records whether the region that the search leaves is live, and if so adds an edge to it from the region that it was cut
    /// from. After an error the search has moved on, but must forget what it knows.
    #[inline]
    pub fn close(
        &mut self,
        groups: &mut impl GroupStore<Group = G>,
        memo: &mut MemoSearch,
        meter: &Meter,
    ) -> Result<(), OutOfMemory> {
        let region = self.store(&memo.budget, meter);
        memo.settle(region.unwrap_or(None));
        match region? {
            Some(region) => self.link(region, groups, memo, meter),
            None => Ok(()),
        }
    }

    /// Stores the edges of the region whose search has just ended. Gives its new id, or `None` if it has no partition.
    #[inline]
    pub fn store(&mut self, budget: &Budget, meter: &Meter) -> Result<Option<RegionId>, OutOfMemory> {
        let Some(first) = self.open.pop().filter(|&first| first < self.pending.len()) else {
            return Ok(None);
        };
        meter.charge(2 * cost::TOUCH + cost::times(self.pending.len() - first, cost::SCAN));
        budget.reserve(&mut self.edges, self.pending.len() - first)?;
        self.edges.extend(self.pending.drain(first..));
        budget.push(&mut self.ends, self.edges.len() as u32)?;
        Ok(Some(self.ends.len() as RegionId - 1))
    }

    /// The indices of the edges of a region other than [`EMPTY`]. Every such region has at least one edge.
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

/// The hash table is split into 2 to this power smaller tables (shards). They grow one at a time, so that growing needs little
/// spare memory and makes no long pause.
const SHARD_BITS: u32 = 6;
const SHARDS: usize = 1 << SHARD_BITS;

/// The number of words that the hash table stores before each key: the value, and the key's length.
const HEADER: usize = 2;

/// The bytes of one bucket of the hash index, with the control byte that `hashbrown` adds.
const PLACE_BYTES: usize = 9;

/// Where a key stands in a [`KeyTable`]. The high 26 bits are its offset in the shard's records, and the low 6 bits are the shard.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct KeyId(NonZeroU32);

impl Footprint for KeyId {
    const BYTES: usize = 4;
}

impl KeyId {
    #[inline]
    fn shard(self) -> usize {
        self.0.get() as usize % SHARDS
    }

    #[inline]
    fn offset(self) -> usize {
        self.0.get() as usize >> SHARD_BITS
    }
}

/// A hash table from keys of any length to numbers. A key keeps its [`KeyId`] for ever, because records are only appended.
#[derive(Debug, Clone)]
pub struct KeyTable {
    shards: Box<[Shard; SHARDS]>,
}

#[derive(Debug, Clone, Default)]
struct Shard {
    /// The records back to back. Each is a value, the length of its key, and the words of the key.
    records: Vec<u32>,
    index: HashTable<IndexSlot>,
}

#[derive(Debug, Clone, Copy)]
struct IndexSlot {
    /// 32 bits of the key's hash, so that the index can grow without reading any key.
    tag: u32,
    /// Where the key's words begin in the `records` of its part of the hash table.
    offset: u32,
}

impl KeyTable {
    pub fn new() -> Self {
        Self { shards: Box::new(std::array::from_fn(|_| Shard::default())) }
    }

    /// Finds `key`, or adds it with the value `fresh`.
    #[inline]
    pub fn entry(
        &mut self,
        key: &[u32],
        fresh: u32,
        budget: &Budget,
        meter: &Meter,
    ) -> Result<KeyId, OutOfMemory> {
        meter.charge(cost::HASH + cost::TOUCH + cost::times(key.len(), cost::SCAN));
        let hash = key.fingerprint();
        let index = (hash >> (64 - SHARD_BITS)) as u32;
        let tag = (hash >> (32 - SHARD_BITS)) as u32;
        let shard = &mut self.shards[index as usize];
        let found = shard
            .index
            .find(stretched(tag), |slot| slot.tag == tag && shard.key(slot.offset as usize) == key);
        let offset = match found {
            Some(slot) => slot.offset,
            None => shard.insert(key, tag, fresh, budget, meter)?,
        };
        offset
            .checked_mul(SHARDS as u32)
            .and_then(|high| NonZeroU32::new(high | index))
            .map(KeyId)
            .ok_or(OutOfMemory)
    }

    #[inline]
    pub fn key(&self, entry: KeyId) -> &[u32] {
        self.shards[entry.shard()].key(entry.offset())
    }

    #[inline]
    pub fn value(&mut self, entry: KeyId) -> &mut u32 {
        &mut self.shards[entry.shard()].records[entry.offset() - HEADER]
    }
}

impl Shard {
    #[inline]
    fn key(&self, offset: usize) -> &[u32] {
        &self.records[offset..offset + self.records[offset - 1] as usize]
    }

    #[inline]
    fn insert(
        &mut self,
        key: &[u32],
        tag: u32,
        value: u32,
        budget: &Budget,
        meter: &Meter,
    ) -> Result<u32, OutOfMemory> {
        // The hash index doubles when seven eighths of its buckets are full. This is worked out from the length, because
        // `capacity` would differ between platforms.
        let len = self.index.len();
        if len.is_multiple_of(7) && (len / 7).is_power_of_two() {
            // The old index lives on while one of twice its size fills.
            let old = len / 7 * 8 * PLACE_BYTES;
            budget.take(2 * old)?;
            budget.give_back(old);
            meter.charge(old as Work);
        }
        budget.reserve(&mut self.records, HEADER + key.len())?;
        self.records.extend([value, key.len() as u32]);
        let offset = self.records.len() as u32;
        self.records.extend_from_slice(key);
        self.index.insert_unique(stretched(tag), IndexSlot { tag, offset }, |slot| stretched(slot.tag));
        Ok(offset)
    }
}

/// Repeats 32 bits of a hash in both halves of a word, because `hashbrown` reads both the high and the low bits.
#[inline]
fn stretched(tag: u32) -> u64 {
    u64::from(tag) << 32 | u64::from(tag)
}
