//! A hash table from keys of any length to numbers.
//!
//! Each shard keeps its records back to back, and finds them by linear probing:
//!
//! ```text
//! record  value, length, the key's words ...
//! slot    32 bits of the hash, the offset of the key (0 in an empty slot)
//! Entry   26 bits of offset, 6 bits of shard
//! ```

use std::hash::BuildHasher;
use std::num::NonZeroU32;

use rustc_hash::FxBuildHasher;

use crate::partition::runtime::{Budget, Meter, OutOfMemory, Work};

/// Shards grow one at a time, so that growing needs little spare memory and makes no long pause.
const SHARD_BITS: u32 = 6;
const SHARDS: usize = 1 << SHARD_BITS;
const HEADER: usize = 2;
const FIRST_SLOTS: usize = 8;

/// Where a key is. It never moves.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Entry(NonZeroU32);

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
    slots: Vec<(u32, u32)>,
    len: usize,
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
        // Masks differ in few bits, so the hash is stirred once more.
        let hash = FxBuildHasher.hash_one(key);
        let hash = (hash ^ hash >> 32).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let (index, tag) = ((hash >> (64 - SHARD_BITS)) as u32, (hash >> (32 - SHARD_BITS)) as u32);
        let shard = &mut self.shards[index as usize];
        if 3 * shard.len >= 2 * shard.slots.len() {
            shard.grow(budget, meter)?;
        }
        let offset = shard.offset_of(key, tag, fresh, budget)?;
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
    fn offset_of(&mut self, key: &[u32], tag: u32, fresh: u32, budget: &Budget) -> Result<u32, OutOfMemory> {
        let mut place = tag as usize & (self.slots.len() - 1);
        while let (other_tag, offset @ 1..) = self.slots[place] {
            if other_tag == tag && self.key(offset as usize) == key {
                return Ok(offset);
            }
            place = (place + 1) & (self.slots.len() - 1);
        }
        budget.reserve(&mut self.records, HEADER + key.len())?;
        self.records.extend([fresh, key.len() as u32]);
        let offset = self.records.len() as u32;
        self.records.extend_from_slice(key);
        self.slots[place] = (tag, offset);
        self.len += 1;
        Ok(offset)
    }

    #[cold]
    fn grow(&mut self, budget: &Budget, meter: &Meter) -> Result<(), OutOfMemory> {
        let len = (2 * self.slots.len()).max(FIRST_SLOTS);
        let mut slots = Vec::new();
        budget.reserve(&mut slots, len)?;
        slots.resize(len, (0, 0));
        for &slot in self.slots.iter().filter(|slot| slot.1 != 0) {
            let mut place = slot.0 as usize & (len - 1);
            while slots[place].1 != 0 {
                place = (place + 1) & (len - 1);
            }
            slots[place] = slot;
        }
        budget.give_back(self.slots.capacity() * size_of::<(u32, u32)>());
        self.slots = slots;
        meter.charge(6 * len as Work);
        Ok(())
    }
}
