//! Makes each layer of states from the one before, on several threads and within the memory limit.
//!
//! A worker takes the next signature of the new layer, gathers its states from the signatures that lead to it, adds up the ways to
//! equal keys, and appends the result to its own pages. No two workers write the same signature, so the result does not depend on
//! the threads.
//!
//! ```text
//! page 0                               page 1
//! | signature 0 | signature 1 | sig... | ...nature 2 | signature 5 |       |
//!   a segment     a segment     two segments of one signature
//! ```
//!
//! A plain count writes the new layer into the pages of the old one, as soon as no signature is left that reads them. With an
//! allocation for each signature instead, threads spent a tenth of their time in the kernel, and held a third more memory.

use std::cmp::Reverse;
use std::hint::black_box;
use std::mem::take;
use std::ops::Range;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Mutex, OnceLock, PoisonError, RwLock, RwLockReadGuard};

use super::keys::{KeySpan, PackedKey, Packing, Transfer};
use super::plan::SweepPlan;
use crate::partition::count::path_count::{PathCount, Purpose};
use crate::runtime::{
    Budget, Footprint, Meter, OutOfMemory, Settings, Stop, Work, bytes_of, cost, in_parallel,
};

/// Threads share the making of a layer only if the layer before fills this many pages of memory. A smaller one is done before
/// another thread has started.
const SHARED_FROM: usize = 4;

struct FrontierSweep<'a, K, W> {
    plan: &'a SweepPlan<K>,
    /// Whether every layer is kept and sorted, for a sampler.
    keeps_all: bool,
    budget: &'a Budget,
    /// A worker for each thread. The first runs on the caller's thread.
    workers: Vec<Mutex<Worker<K, W>>>,
    /// Blocks of memory whose states are no longer needed, and which the next layer can use again.
    spare: Vec<StatePage<K, W>>,
    meter: &'a Meter,
}

/// Makes the layers of the frontier count. For a plain count it gives the last alone. For sampling it gives all, sorted for
/// lookup.
pub fn layers<K: PackedKey, W: PathCount>(
    plan: &SweepPlan<K>,
    purpose: Purpose,
    settings: Settings,
    meter: &Meter,
) -> Result<Vec<StateLayer<K, W>>, Failure> {
    let keeps_all = purpose == Purpose::Sample;
    let workers = (0..settings.threads).map(|_| Mutex::default()).collect();
    let budget = &Budget::new(settings.memory);
    let mut sweep = FrontierSweep { plan, keeps_all, budget, workers, spare: Vec::new(), meter };
    let mut layers = Vec::new();
    let mut layer = StateLayer::first();
    sweep.budget.take(plan.bytes + layer.index_bytes() + page_bytes(&layer.page(0)))?;
    let signatures_before = signatures_before(plan, meter)?;
    let signatures = signatures_before[plan.spans.len() - 1];
    for (index, ends) in signatures_before.windows(2).enumerate() {
        let report =
            |share: f64| meter.control().set_fraction((ends[0] + share * (ends[1] - ends[0])) / signatures);
        let job = sweep.job(index, layer)?;
        layer = sweep.run(&job, &report)?;
        let LayerJob { before, pool, .. } = job;
        let PagePool { spare, in_use } = pool.into_inner().unwrap_or_else(PoisonError::into_inner);
        sweep.spare = spare;
        for page in in_use {
            sweep.spare.push(before.take_page(page.number as usize));
        }
        if keeps_all {
            layers.push(before);
        } else {
            sweep.budget.give_back(before.index_bytes());
        }
    }
    layers.push(layer);
    Ok(layers)
}

/// For each layer, how many signatures (patterns of groups on the frontier) may have states in the layers up to it. Progress is
/// estimated from this.
fn signatures_before<K: PackedKey>(plan: &SweepPlan<K>, meter: &Meter) -> Result<Vec<f64>, Stop> {
    let mut before = vec![0.0];
    let mut total = 0.0;
    for spans in &plan.spans[1..] {
        total += spans.iter().filter(|span| !span.is_empty()).count() as f64;
        before.push(total);
        meter.spend(cost::TOUCH + cost::times(spans.len(), cost::SCAN))?;
    }
    Ok(before)
}

impl<'a, K: PackedKey, W: PathCount> FrontierSweep<'a, K, W> {
    fn job(&mut self, index: usize, before: StateLayer<K, W>) -> Result<LayerJob<'a, K, W>, Stop> {
        let step = self.plan.layer_step(index);
        let mut in_use = Vec::new();
        if !self.keeps_all {
            in_use.extend((0..before.page_count() as u32).map(|number| ReadPage { number, last_use: 0 }));
            self.meter.for_each(&before.segments, cost::SCAN, |segment| {
                let page = &mut in_use[segment.page as usize];
                page.last_use = page.last_use.max(step.inlets.last_uses[segment.signature as usize]);
            })?;
            in_use.sort_by_cached_key(|page| Reverse(i64::from(page.last_use)));
        }
        self.meter.spend(5 * cost::ALLOCATION + 2 * step.steps.cost)?;
        let lanes = if before.page_count() < SHARED_FROM { 1 } else { self.workers.len() };
        Ok(LayerJob {
            plan: self.plan,
            before,
            index,
            sorts: self.keeps_all,
            budget: self.budget,
            next_signature: AtomicUsize::new(0),
            positions: (0..lanes).map(|_| AtomicUsize::new(0)).collect(),
            pool: PagePool { spare: take(&mut self.spare), in_use }.into(),
        })
    }

    /// Lets the threads make the states of one layer, and joins their results into that layer.
    fn run(&mut self, job: &LayerJob<'_, K, W>, report: &dyn Fn(f64)) -> Result<StateLayer<K, W>, Failure> {
        let lanes = job.positions.len();
        let first_failure = OnceLock::new();
        let work = |lane: usize, report: &dyn Fn(f64), meter: &Meter| {
            let mut worker = self.workers[lane].lock().unwrap_or_else(PoisonError::into_inner);
            if let Err(failure) = worker.run(job, lane, report, meter) {
                _ = first_failure.set(failure);
            }
        };
        if lanes == 1 {
            work(0, report, self.meter);
        } else {
            in_parallel(lanes, &|lane, meter| work(lane, &|_| (), meter), &mut |others| {
                work(0, report, self.meter);
                if first_failure.get().is_some() { Ok(()) } else { others.wait(self.meter) }
            })?;
        }
        if let Some(failure) = first_failure.into_inner() {
            return Err(failure);
        }
        let mut after = StateLayer::default();
        for worker in &mut self.workers[..lanes] {
            let worker = worker.get_mut().unwrap_or_else(PoisonError::into_inner);
            self.meter.spend(cost::times(worker.segments.len(), 2 * cost::TOUCH))?;
            after.append(take(&mut worker.pages), take(&mut worker.segments));
        }
        self.budget.take(after.index_bytes())?;
        Ok(after)
    }
}

/// The measured work of starting to read one run of stored states, and of reading, merging and storing one state.
const SEGMENT_WORK: Work = 80;
const GATHER_WORK: Work = 5;
const MERGE_WORK: Work = 10;
const STORE_WORK: Work = 3;

/// For a sampler, states are sorted in chunks of at most this many. Longer sorts would delay a stop.
const SORTED_PART: usize = 1 << 16;

/// What the workers share while they make one layer.
struct LayerJob<'a, K, W> {
    plan: &'a SweepPlan<K>,
    /// The layer that the new one is made from.
    before: StateLayer<K, W>,
    /// The number of the layer `before`.
    index: usize,
    /// Whether the new layer's states must be sorted, so that a sampler can look them up.
    sorts: bool,
    budget: &'a Budget,
    /// The index of the next signature (pattern of groups on the frontier) whose states no thread has begun to make.
    next_signature: AtomicUsize,
    /// For each thread, the index of the signature (pattern of groups on the frontier) whose states it is making now.
    positions: Vec<AtomicUsize>,
    pool: Mutex<PagePool<K, W>>,
}

/// A block of memory of the old layer, and the last signature (pattern of groups on the frontier) of the new layer that is made
/// from it. After that the block can be used again.
#[derive(Clone, Copy)]
struct ReadPage {
    number: u32,
    last_use: u32,
}

/// Blocks of memory (pages) for the new layer's states: the spare ones, and those of the old layer once no thread reads them.
struct PagePool<K, W> {
    spare: Vec<StatePage<K, W>>,
    /// The old layer's blocks of memory that the new layer has not reused yet. The one that can be reused first is last.
    in_use: Vec<ReadPage>,
}

impl<K: PackedKey, W: PathCount> LayerJob<'_, K, W> {
    /// An empty block of memory for states. It is one that is no longer read, or else a new one with nothing allocated.
    fn blank_page(&self) -> StatePage<K, W> {
        let finished = self.positions.iter().map(|position| position.load(SeqCst)).min().unwrap_or(0);
        let mut pool = self.pool.lock().unwrap_or_else(PoisonError::into_inner);
        let used_up = pool.in_use.pop_if(|page| (page.last_use as usize) < finished);
        let mut page = used_up
            .map(|page| self.before.take_page(page.number as usize))
            .or_else(|| pool.spare.pop())
            .unwrap_or_default();
        self.budget.give_back(page_bytes(&page));
        page.clear();
        page
    }
}

/// One thread's share of making a layer. It makes the states of one signature (pattern of groups on the frontier) at a time.
#[derive(Default)]
struct Worker<K, W> {
    merger: Merger<K, W>,
    /// The bytes that this thread has taken from the budget for merging equal states.
    claimed: usize,
    /// The blocks of states that this thread has made for the new layer. The last is charged to the budget only once it is
    /// finished.
    pages: Vec<StatePage<K, W>>,
    segments: Vec<Segment<K>>,
}

impl<K: PackedKey, W: PathCount> Worker<K, W> {
    /// Makes states of the new layer until none is left to make, and tells `report` the share of the layer that has been begun.
    fn run(
        &mut self,
        job: &LayerJob<'_, K, W>,
        lane: usize,
        report: &dyn Fn(f64),
        meter: &Meter,
    ) -> Result<(), Failure> {
        let step = job.plan.layer_step(job.index);
        let spans = &job.plan.spans[job.index + 1];
        let mut sources = Vec::new();
        loop {
            let signature = job.next_signature.fetch_add(1, SeqCst);
            job.positions[lane].store(signature, SeqCst);
            let Some(&span) = spans.get(signature) else { break };
            meter.spend(2 * cost::TOUCH)?;
            if span.is_empty() {
                continue;
            }
            // `for_each` runs the nested iterators as plain loops, where `extend` would resume them for each item.
            step.sources(signature, span).for_each(|source| sources.push(source));
            let is_one_to_one = matches!(sources[..], [(_, span, transfer)] if transfer.is_one_to_one(span));
            for (source, span, transfer) in sources.drain(..) {
                for segment in job.before.segments_of(source) {
                    self.merger.gather(
                        &job.before.page(segment.page)[segment.range()],
                        span,
                        &transfer,
                        &job.plan.packing,
                    );
                    self.reserve_for_merger(job.budget)?;
                    meter.spend(SEGMENT_WORK + GATHER_WORK * Work::from(segment.len))?;
                }
            }
            if !is_one_to_one && self.merger.add_up(meter)? {
                return Err(Failure::Overflow);
            }
            self.store(job, signature, meter)?;
            meter.charge(step.steps.cost);
            report(signature as f64 / spans.len() as f64);
        }
        Ok(job.budget.take(self.pages.last().map_or(0, page_bytes))?)
    }

    #[inline]
    fn reserve_for_merger(&mut self, budget: &Budget) -> Result<(), Failure> {
        if self.merger.len >= (u32::MAX / 2) as usize {
            return Err(Stop::MemoryLimit.into());
        }
        let bytes = self.merger.bytes();
        if bytes > self.claimed {
            budget.take(bytes - self.claimed)?;
            self.claimed = bytes;
        }
        Ok(())
    }

    /// Moves the merged states of one signature (pattern of groups on the frontier) into the new layer's memory.
    fn store(&mut self, job: &LayerJob<'_, K, W>, signature: usize, meter: &Meter) -> Result<(), Failure> {
        for mut rest in self.merger.finish().chunks_mut(SORTED_PART) {
            if job.sorts {
                #[expect(clippy::disallowed_methods, reason = "no two states have one key")]
                rest.sort_unstable_by_key(|state| state.0);
                meter.charge(cost::sort(rest.len()));
            }
            while !rest.is_empty() {
                if self.pages.last().is_none_or(|page| page.len() == PAGE) {
                    job.budget.take(self.pages.last().map_or(0, page_bytes))?;
                    self.pages.push(job.blank_page());
                }
                let number = self.pages.len() - 1;
                let page = &mut self.pages[number];
                let start = page.len();
                let len = rest.len().min(PAGE - page.len());
                let (states, later) = rest.split_at_mut(len);
                rest = later;
                let first_key = states[0].0;
                let last_key = states[len - 1].0;
                // A thread's first block of memory grows by doubling, so that a layer with few states takes little. Later blocks
                // get their full size at once.
                let capacity = if number == 0 { (start + len).next_power_of_two() } else { PAGE };
                page.reserve_exact(capacity - start);
                page.extend(states.iter_mut().map(take));
                self.segments.push(Segment {
                    signature: signature as u32,
                    page: number as u32,
                    start: start as u16,
                    len: len as u16,
                    first_key,
                    last_key,
                });
                meter.spend(cost::VISIT + cost::times(len, STORE_WORK))?;
            }
        }
        Ok(())
    }
}

/// A hash table with more entries than this misses the cache, so its entries are prefetched and it is kept denser.
const CACHED_PLACES: usize = 1 << 17;

/// The hash table entries of this many states are prefetched together, so that their cache misses overlap.
const BATCH: usize = 256;

/// Collects the new states of one signature (pattern of groups on the frontier), and merges equal states by adding up their
/// counts. It has its own hash table, which prefetches. With `hashbrown`, counting 8×8 takes 10 to 15% longer.
#[derive(Default)]
struct Merger<K, W> {
    /// The first `len` entries are the states collected so far, each with its count. Later entries are stale, and are kept so
    /// that the vector need not grow again.
    states: Vec<(K, W)>,
    len: usize,
    /// A hash table with open addressing. An entry is 0 if it is empty, and otherwise one more than an index into `states`.
    table: Vec<u32>,
    /// Scratch space for the indices of those old states that lead to a state of the new layer.
    passed: Vec<u32>,
}

impl<K: PackedKey, W: PathCount> Merger<K, W> {
    /// The length of the hash table for the collected states. A small table is kept sparse, because a collision costs a wrongly
    /// predicted branch.
    fn table_len(&self) -> usize {
        (self.len + self.len / 2 + self.len.min(CACHED_PLACES) * 3 / 2).next_power_of_two().max(2)
    }

    /// The bytes needed to hold the collected states and to merge the equal ones.
    fn bytes(&self) -> usize {
        let heap_bytes = self.states[..self.len].last().map_or(0, |(_, ways)| ways.heap_bytes());
        bytes_of(&self.states) + self.len * heap_bytes + 4 * self.table_len().max(self.table.len())
    }

    /// Collects those old states of `segment` whose packed amounts lie in `span`, each as `transfer` changes it for the next
    /// cell.
    fn gather(&mut self, segment: &[(K, W)], span: KeySpan<K>, transfer: &Transfer<K>, packing: &Packing<K>) {
        self.passed.resize(PAGE, 0);
        let passed = &mut self.passed[..PAGE];
        let mut count = 0;
        // Each index is written, and kept only if its state lies in `span`. A branch would be mispredicted half of the time.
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

    /// Merges equal states by adding up their counts, and returns whether any sum overflowed.
    fn add_up(&mut self, meter: &Meter) -> Result<bool, Stop> {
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
            meter.spend(cost::times(end - start, MERGE_WORK))?;
        }
        Ok(has_overflowed)
    }

    /// Merges `states[start..end]` into the first `len` states, and returns whether a sum overflowed.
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

    /// The collected states, for the caller to move away. The next collection then starts empty.
    fn finish(&mut self) -> &mut [(K, W)] {
        &mut self.states[..take(&mut self.len)]
    }
}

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

/// The most states in a page, the block of memory in which layers are stored. Larger pages need a smaller index, and can be
/// reused less soon.
const PAGE: usize = 1 << 12;

/// The bytes of the index to a layer's states: a fixed part, a part for each block of states, and a part for each signature
/// (pattern of groups on the frontier).
const INDEX_BYTES: usize = 72;
const PAGE_ENTRY_BYTES: usize = 40;
const EXTENT_BYTES: usize = 12;

/// A block of states. Each is the packed amounts of its groups, and the number of partial partitions that lead to it.
pub type StatePage<K, W> = Vec<(K, W)>;

fn page_bytes<K: PackedKey, W: PathCount>(page: &StatePage<K, W>) -> usize {
    page.capacity() * <(K, W)>::BYTES + page.iter().map(|(_, ways)| ways.heap_bytes()).sum::<usize>()
}

/// A run of states that have one signature (pattern of groups on the frontier), and lie side by side in one block of memory.
#[derive(Clone, Copy)]
pub struct Segment<K> {
    pub signature: u32,
    pub page: u32,
    pub start: u16,
    pub len: u16,
    /// The packed amounts of the first and the last state of this run. If the layer is sorted, all others lie between them.
    pub first_key: K,
    pub last_key: K,
}

impl<K: Footprint> Footprint for Segment<K> {
    const BYTES: usize = 16 + 2 * K::BYTES;
}

impl<K> Segment<K> {
    pub fn range(&self) -> Range<usize> {
        self.start.into()..usize::from(self.start) + usize::from(self.len)
    }
}

/// The states after one cell.
#[derive(Default)]
pub struct StateLayer<K, W> {
    pages: Vec<RwLock<StatePage<K, W>>>,
    pub segments: Vec<Segment<K>>,
    /// For each signature (pattern of groups on the frontier), the range of `segments` that says where its states are stored.
    extents: Vec<Range<u32>>,
}

impl<K: PackedKey, W: PathCount> StateLayer<K, W> {
    /// The layer before the first cell.
    fn first() -> Self {
        let mut layer = Self::default();
        let segment =
            Segment { signature: 0, page: 0, start: 0, len: 1, first_key: K::ZERO, last_key: K::ZERO };
        layer.append(vec![vec![(K::ZERO, W::from(1))]], vec![segment]);
        layer
    }

    /// Adds the blocks of states that one thread has made, and the `segments` that index them.
    fn append(&mut self, pages: Vec<StatePage<K, W>>, segments: Vec<Segment<K>>) {
        self.segments.reserve_exact(segments.len());
        self.pages.reserve_exact(pages.len());
        for segment in segments {
            let signature = segment.signature as usize;
            let next = self.segments.len() as u32;
            self.extents.resize(self.extents.len().max(signature + 1), 0..0);
            let extent = &mut self.extents[signature];
            if extent.end == 0 {
                extent.start = next;
            }
            extent.end = next + 1;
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
    pub fn page(&self, page: u32) -> RwLockReadGuard<'_, StatePage<K, W>> {
        self.pages[page as usize].read().unwrap_or_else(PoisonError::into_inner)
    }

    /// Takes a block of states out of the layer so that its memory can be reused, and leaves an empty block.
    fn take_page(&self, page: usize) -> StatePage<K, W> {
        std::mem::take(&mut self.pages[page].write().unwrap_or_else(PoisonError::into_inner))
    }

    /// The bytes of the layer's index, which is all but the states themselves.
    fn index_bytes(&self) -> usize {
        INDEX_BYTES
            + PAGE_ENTRY_BYTES * self.pages.len()
            + bytes_of(&self.segments)
            + EXTENT_BYTES * self.extents.len()
    }
}
