//! Makes the states of one shape from those of the shapes before it, a little at a time.

use std::mem::take;

use super::packing::{Key, Packing, Span};
use super::transfer::Transfer;
use crate::partition::census::weight::Weight;

/// The states that are read in one go.
pub const RUN: usize = 1 << 12;

/// A bucket is sorted in parts of this length, if at all. Longer ones would delay a stop.
pub const SORTED_PART: usize = 1 << 17;

/// The states of one shape: each key, with the number of ways to reach it.
pub type Bucket<K, W> = Box<[(K, W)]>;

pub fn bytes_of<K, W: Weight>(bucket: &[(K, W)]) -> usize {
    // The allocator keeps a record of each.
    let record = if bucket.is_empty() { 0 } else { 16 };
    record + size_of_val(bucket) + bucket.iter().map(|(_, ways)| ways.heap_bytes()).sum::<usize>()
}

/// Gathers states from several buckets, and then adds up the ways to equal keys.
#[derive(Default)]
pub struct Merger<K, W> {
    /// Only the first `gathered` count. Of those, `sifted` have been looked at, which left `distinct`.
    states: Vec<(K, W)>,
    gathered: usize,
    sifted: usize,
    distinct: usize,
    /// Open addressing. Each is one more than an index into `states`, or 0.
    table: Vec<u32>,
    /// The places in one run of the states that go through.
    passed: Vec<u32>,
    finished: Vec<(K, W)>,
    pub has_overflowed: bool,
}

impl<K: Key, W: Weight> Merger<K, W> {
    /// The table is sparse, because a collision costs a wrongly predicted branch.
    fn table_len(states: usize) -> usize {
        (3 * states).next_power_of_two().max(2)
    }

    /// The most bytes that merging this many states takes, if each weight has this many on the heap.
    pub fn bytes_for(states: usize, heap_bytes: usize) -> usize {
        if states >= u32::MAX as usize {
            return usize::MAX;
        }
        4 * Self::table_len(states) + states * (2 * size_of::<(K, W)>() + heap_bytes)
    }

    /// Takes in those states of a run whose keys are in `span`.
    pub fn gather(&mut self, run: &[(K, W)], span: Span<K>, transfer: &Transfer<K>, packing: &Packing<K>) {
        self.passed.resize(RUN, 0);
        let (passed, mut count) = (&mut self.passed[..RUN], 0);
        // No branch, because which states pass is as good as random.
        for (index, &(key, _)) in run.iter().enumerate() {
            passed[count % RUN] = index as u32;
            count += usize::from(packing.contains(span, key));
        }
        if self.states.len() < self.gathered + count {
            self.states.resize(self.gathered + count, Default::default());
        }
        for (state, &index) in self.states[self.gathered..].iter_mut().zip(&passed[..count]) {
            let (key, ways) = &run[index as usize];
            state.0 = transfer.apply(*key);
            state.1.clone_from(ways);
        }
        self.gathered += count;
    }

    /// Says that no two of the gathered keys are equal.
    pub fn skip_sifting(&mut self) {
        (self.sifted, self.distinct) = (self.gathered, self.gathered);
    }

    /// Does a bounded part of what is left after gathering. Gives the states that it touched, and the
    /// bucket once it is done.
    pub fn finish(&mut self, sorts: bool) -> (usize, Option<Bucket<K, W>>) {
        if self.sifted < self.gathered {
            return (self.sift(), None);
        }
        let done = self.finished.len();
        self.finished.reserve_exact(self.distinct - done);
        self.finished.extend(self.states[done..self.distinct.min(done + SORTED_PART)].iter_mut().map(take));
        if sorts {
            self.finished[done..].sort_unstable_by_key(|state| state.0);
        }
        let touched = (self.finished.len() - done) * if sorts { 8 } else { 1 };
        if self.finished.len() < self.distinct {
            return (touched, None);
        }
        (self.gathered, self.sifted, self.distinct) = (0, 0, 0);
        (touched, Some(take(&mut self.finished).into()))
    }

    fn sift(&mut self) -> usize {
        if self.sifted == 0 {
            self.clear_table();
        }
        let (table, states) = (&mut self.table[..], &mut self.states[..self.gathered]);
        let (shift, mask, mut distinct) = (64 - table.len().ilog2(), table.len() - 1, self.distinct);
        let run = self.sifted..states.len().min(self.sifted + RUN);
        self.sifted = run.end;
        for index in run.clone() {
            let key = states[index].0;
            let mut place = (key.scrambled() >> shift) as usize;
            loop {
                let Some(known) = (table[place & mask] as usize).checked_sub(1) else {
                    states.swap(distinct, index);
                    distinct += 1;
                    table[place & mask] = distinct as u32;
                    break;
                };
                if states[known].0 == key {
                    let ways = take(&mut states[index].1);
                    self.has_overflowed |= states[known].1.add_overflows(&ways);
                    break;
                }
                place += 1;
            }
        }
        self.distinct = distinct;
        run.len()
    }

    fn clear_table(&mut self) {
        let len = Self::table_len(self.gathered);
        if len > 1 << 22 {
            // Fresh pages are cleared only as they are touched, so a stop need not wait for this.
            self.table = vec![0; len];
        } else {
            self.table.clear();
            self.table.resize(len, 0);
        }
    }
}
