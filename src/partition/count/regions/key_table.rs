//! A hash table from keys of any length to numbers, which never moves a key.
//!
//! Each shard keeps its records back to back, and an index of them:
//!
//! ```text
//! record  value, length, the key's words ...
//! index   32 bits of the hash, the offset of the key
//! Entry   26 bits of offset, 6 bits of shard
//! ```

use std::num::NonZeroU32;

use hashbrown::HashTable;

use crate::runtime::{Budget, Fingerprint, Footprint, Meter, OutOfMemory, Work};

/// Shards grow one at a time, so that growing needs little spare memory and makes no long pause.
const SHARD_BITS: u32 = 6;
const SHARDS: usize = 1 << SHARD_BITS;
const HEADER: usize = 2;

/// An entry of the index, and its control byte.
const PLACE_BYTES: usize = 9;

/// Where a key is. It never moves.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Entry(NonZeroU32);

impl Footprint for Entry {
    const BYTES: usize = 4;
}

impl Entry {
    #[inline]
    fn place(self) -> (usize, usize) {
        (self.0.get() as usize % SHARDS, self.0.get() as usize >> SHARD_BITS)
    }
}

#[derive(Debug, Clone)]
pub struct KeyTable {
    shards: Box<[Shard; SHARDS]>,
}

#[derive(Debug, Clone, Default)]
struct Shard {
    records: Vec<u32>,
    index: HashTable<(u32, u32)>,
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
    ) -> Result<Entry, OutOfMemory> {
        meter.charge(50 + 2 * key.len() as Work);
        let hash = key.fingerprint();
        let index = (hash >> (64 - SHARD_BITS)) as u32;
        let tag = (hash >> (32 - SHARD_BITS)) as u32;
        let shard = &mut self.shards[index as usize];
        let found = shard
            .index
            .find(stretched(tag), |&(other, offset)| other == tag && shard.key(offset as usize) == key);
        let offset = match found {
            Some(&(_, offset)) => offset,
            None => shard.insert(key, tag, fresh, budget, meter)?,
        };
        offset
            .checked_mul(SHARDS as u32)
            .and_then(|high| NonZeroU32::new(high | index))
            .map(Entry)
            .ok_or(OutOfMemory)
    }

    #[inline]
    pub fn key(&self, entry: Entry) -> &[u32] {
        let (shard, offset) = entry.place();
        self.shards[shard].key(offset)
    }

    #[inline]
    pub fn value(&mut self, entry: Entry) -> &mut u32 {
        let (shard, offset) = entry.place();
        &mut self.shards[shard].records[offset - HEADER]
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
        // The index doubles when seven eighths of its places are taken. Its own figures differ between platforms.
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
        self.index.insert_unique(stretched(tag), (tag, offset), |&(tag, _)| stretched(tag));
        Ok(offset)
    }
}

/// The index reads both ends of a 64-bit hash.
#[inline]
fn stretched(tag: u32) -> u64 {
    u64::from(tag) << 32 | u64::from(tag)
}
