//! Gathers the states of one signature from the signatures before it, and adds up the ways to equal keys.

use std::hint::black_box;
use std::mem::take;

use super::layer::PAGE;
use super::packing::{PackedKey, Packing, Span};
use super::transfer::Transfer;
use crate::partition::count::path_count::PathCount;
use crate::runtime::{Meter, Stop, Work, bytes_of};

/// A table with more places than this misses the cache.
const CACHED_PLACES: usize = 1 << 17;

/// The states whose places in the table are fetched together, so that the misses overlap.
const BATCH: usize = 256;

/// It has a hash table of its own, which is refilled for each signature and fetches places ahead. With
/// `hashbrown`, counting 8×8 takes 10 to 15% longer.
#[derive(Default)]
pub struct Merger<K, W> {
    /// Only the first `len` count.
    states: Vec<(K, W)>,
    len: usize,
    /// Open addressing. Each is one more than an index into `states`, or 0.
    table: Vec<u32>,
    /// The places in one segment of the states that go through.
    passed: Vec<u32>,
}

impl<K: PackedKey, W: PathCount> Merger<K, W> {
    /// A small table is sparse, because a collision costs a wrongly predicted branch.
    fn table_len(&self) -> usize {
        (self.len + self.len / 2 + self.len.min(CACHED_PLACES) * 3 / 2).next_power_of_two().max(2)
    }

    /// The bytes that it needs to merge what it has gathered.
    pub fn bytes(&self) -> usize {
        let heap_bytes = self.states[..self.len].last().map_or(0, |(_, ways)| ways.heap_bytes());
        bytes_of(&self.states) + self.len * heap_bytes + 4 * self.table_len().max(self.table.len())
    }

    /// Takes in those states of a segment whose keys are in `span`.
    pub fn gather(
        &mut self,
        segment: &[(K, W)],
        span: Span<K>,
        transfer: &Transfer<K>,
        packing: &Packing<K>,
    ) {
        self.passed.resize(PAGE, 0);
        let passed = &mut self.passed[..PAGE];
        let mut count = 0;
        // No branch, because which states pass is as good as random.
        for (index, &(key, _)) in segment.iter().enumerate() {
            passed[count % PAGE] = index as u32;
            count += usize::from(packing.contains(span, key));
        }
        if self.states.len() < self.len + count {
            self.states.resize(self.len + count, Default::default());
        }
        for (state, &index) in self.states[self.len..].iter_mut().zip(&passed[..count]) {
            let (key, ways) = &segment[index as usize];
            *state = (transfer.apply(*key), ways.clone());
        }
        self.len += count;
    }

    /// Leaves one state for each key, and returns whether the sum of its ways overflowed for any.
    pub fn add_up(&mut self, meter: &Meter) -> Result<bool, Stop> {
        let table_len = self.table_len();
        self.table.clear();
        self.table.reserve_exact(table_len);
        while self.table.len() < table_len {
            self.table.resize(table_len.min(self.table.len() + CACHED_PLACES), 0);
            meter.spend(table_len.min(CACHED_PLACES) as Work / 4)?;
        }
        let gathered = take(&mut self.len);
        let mut has_overflowed = false;
        for start in (0..gathered).step_by(BATCH) {
            let end = gathered.min(start + BATCH);
            has_overflowed |= self.add_batch(start, end);
            meter.spend(10 * (end - start) as Work)?;
        }
        Ok(has_overflowed)
    }

    fn add_batch(&mut self, start: usize, end: usize) -> bool {
        let table = &mut self.table[..];
        let states = &mut self.states[..end];
        let shift = 64 - table.len().ilog2();
        let mask = table.len() - 1;
        let home = |key: K| (key.scrambled() >> shift) as usize;
        if table.len() > CACHED_PLACES {
            black_box(states[start..].iter().fold(0, |all, state| all | table[home(state.0) & mask]));
        }
        let mut len = self.len;
        let mut has_overflowed = false;
        for index in start..end {
            let key = states[index].0;
            let mut place = home(key);
            loop {
                let Some(known) = (table[place & mask] as usize).checked_sub(1) else {
                    states.swap(len, index);
                    len += 1;
                    table[place & mask] = len as u32;
                    break;
                };
                if states[known].0 == key {
                    let ways = take(&mut states[index].1);
                    has_overflowed |= states[known].1.add_overflows(&ways);
                    break;
                }
                place += 1;
            }
        }
        self.len = len;
        has_overflowed
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// The states, for the caller to move away. The merger is then ready for the next signature.
    pub fn finish(&mut self) -> &mut [(K, W)] {
        &mut self.states[..take(&mut self.len)]
    }
}
