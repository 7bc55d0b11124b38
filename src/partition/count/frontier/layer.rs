//! The states after one cell, in pages that the next layer takes over once it has read them.
//!
//! With an allocation for each signature, threads spent a tenth of their time in the kernel, and held a
//! third more memory than they used.

use std::ops::Range;
use std::sync::{PoisonError, RwLock, RwLockReadGuard};

use super::packing::PackedKey;
use crate::partition::count::path_count::PathCount;
use crate::runtime::{Footprint, OutOfMemory, Stop, bytes_of};

/// Why a layer could not be made.
#[derive(Debug, Clone, Copy)]
pub enum Failure {
    /// A count needs a wider type.
    Overflow,
    Stopped(Stop),
}

impl From<Stop> for Failure {
    fn from(stop: Stop) -> Self {
        Self::Stopped(stop)
    }
}

impl From<OutOfMemory> for Failure {
    fn from(OutOfMemory: OutOfMemory) -> Self {
        Self::Stopped(Stop::MemoryLimit)
    }
}

/// The most states in a page.
pub const PAGE: usize = 1 << 12;

/// Bytes for a layer's index: whatever it holds, for each page, and for each signature with room to grow.
const INDEX_BYTES: usize = 72;
const PAGE_ENTRY_BYTES: usize = 40;
const EXTENT_BYTES: usize = 12;

/// Each key, with the number of ways to reach it.
pub type Page<K, W> = Vec<(K, W)>;

pub fn page_bytes<K: PackedKey, W: PathCount>(page: &Page<K, W>) -> usize {
    page.capacity() * <(K, W)>::BYTES + page.iter().map(|(_, ways)| ways.heap_bytes()).sum::<usize>()
}

/// Some states of one signature, side by side in one page.
#[derive(Clone, Copy)]
pub struct Segment<K> {
    pub signature: u32,
    pub page: u32,
    pub start: u16,
    pub len: u16,
    /// Its first and last key, which bound the others if the layer is sorted.
    pub ends: (K, K),
}

impl<K: Footprint> Footprint for Segment<K> {
    const BYTES: usize = 16 + 2 * K::BYTES;
}

impl<K> Segment<K> {
    pub fn range(&self) -> Range<usize> {
        self.start.into()..usize::from(self.start) + usize::from(self.len)
    }
}

#[derive(Default)]
pub struct Layer<K, W> {
    pages: Vec<RwLock<Page<K, W>>>,
    pub segments: Vec<Segment<K>>,
    /// By signature: its segments.
    extents: Vec<Range<u32>>,
}

impl<K: PackedKey, W: PathCount> Layer<K, W> {
    /// The layer before the first cell.
    pub fn first() -> Self {
        let mut layer = Self::default();
        let segment = Segment { signature: 0, page: 0, start: 0, len: 1, ends: (K::ZERO, K::ZERO) };
        layer.append(vec![vec![(K::ZERO, W::from(1))]], vec![segment]);
        layer
    }

    /// Adds pages, and their segments, in which those of a signature are together.
    pub fn append(&mut self, pages: Vec<Page<K, W>>, segments: Vec<Segment<K>>) {
        self.segments.reserve_exact(segments.len());
        self.pages.reserve_exact(pages.len());
        for segment in segments {
            let signature = segment.signature as usize;
            let next = self.segments.len() as u32;
            self.extents.resize(self.extents.len().max(signature + 1), 0..0);
            let extent = &mut self.extents[signature];
            *extent = if extent.end == 0 { next } else { extent.start }..next + 1;
            self.segments.push(Segment { page: segment.page + self.pages.len() as u32, ..segment });
        }
        self.pages.extend(pages.into_iter().map(RwLock::new));
    }

    #[inline]
    pub fn segments_of(&self, signature: usize) -> &[Segment<K>] {
        self.extents
            .get(signature)
            .map_or(&[], |extent| &self.segments[extent.start as usize..extent.end as usize])
    }

    pub fn page_count(&self) -> usize {
        self.pages.len()
    }

    #[inline]
    pub fn page(&self, page: u32) -> RwLockReadGuard<'_, Page<K, W>> {
        self.pages[page as usize].read().unwrap_or_else(PoisonError::into_inner)
    }

    /// Leaves an empty page in its place.
    pub fn take_page(&self, page: usize) -> Page<K, W> {
        std::mem::take(&mut self.pages[page].write().unwrap_or_else(PoisonError::into_inner))
    }

    /// The bytes that it takes besides its pages.
    pub fn index_bytes(&self) -> usize {
        INDEX_BYTES
            + PAGE_ENTRY_BYTES * self.pages.len()
            + bytes_of(&self.segments)
            + EXTENT_BYTES * self.extents.len()
    }
}
