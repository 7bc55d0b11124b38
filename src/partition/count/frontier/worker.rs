//! Makes the states of one signature after another. Several workers can share a layer.

use std::mem::take;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Mutex, PoisonError};

use super::layer::{Failure, Layer, PAGE, Page, Segment, page_bytes};
use super::merge::Merger;
use super::packing::PackedKey;
use super::plan::SweepPlan;
use crate::partition::count::path_count::PathCount;
use crate::runtime::{Budget, Meter, Stop, Work};

/// A signature's states are sorted in parts of this length, if at all. Longer ones would delay a stop.
const SORTED_PART: usize = 1 << 16;

/// The making of one layer.
pub struct Job<'a, K, W> {
    pub plan: &'a SweepPlan<K>,
    /// The layer before, and its number.
    pub before: Layer<K, W>,
    pub index: usize,
    pub sorts: bool,
    pub budget: &'a Budget,
    pub next_signature: AtomicUsize,
    /// By worker: no signature that it has yet to finish is before this one.
    pub positions: Vec<AtomicUsize>,
    pub pool: Mutex<PagePool<K, W>>,
}

/// A page of the layer before, and the last signature that reads it.
#[derive(Clone, Copy)]
pub struct ReadPage {
    pub number: u32,
    pub last_use: u32,
}

/// Pages to write to.
#[derive(Default)]
pub struct PagePool<K, W> {
    pub spare: Vec<Page<K, W>>,
    /// Pages of the layer before. The one that is used up first is last.
    pub in_use: Vec<ReadPage>,
}

impl<K: PackedKey, W: PathCount> Job<'_, K, W> {
    /// An empty page. It has no capacity, unless one could be used again.
    fn blank_page(&self) -> Page<K, W> {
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

#[derive(Default)]
pub struct Worker<K, W> {
    merger: Merger<K, W>,
    /// The bytes claimed for the merger.
    claimed: usize,
    /// What it has made of the layer. The last page has no claim yet.
    pub pages: Vec<Page<K, W>>,
    pub segments: Vec<Segment<K>>,
}

impl<K: PackedKey, W: PathCount> Worker<K, W> {
    /// Works until no signature is left, and tells `report` the share of the signatures that are taken.
    pub fn run(
        &mut self,
        job: &Job<'_, K, W>,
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
            meter.spend(10)?;
            if span.is_empty() {
                continue;
            }
            step.sources(signature, span).for_each(|source| sources.push(source));
            let is_one_to_one = matches!(sources[..], [(_, span, transfer)] if transfer.is_one_to_one(span));
            for (source, span, transfer) in sources.drain(..) {
                for segment in job.before.segments_of(source) {
                    let range = segment.range();
                    self.merger.gather(
                        &job.before.page(segment.page)[range],
                        span,
                        &transfer,
                        &job.plan.packing,
                    );
                    self.reserve_for_merger(job.budget)?;
                    meter.spend(80 + 5 * Work::from(segment.len))?;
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
        if self.merger.len() >= (u32::MAX / 2) as usize {
            return Err(Stop::MemoryLimit.into());
        }
        let bytes = self.merger.bytes();
        if bytes > self.claimed {
            budget.take(bytes - self.claimed)?;
            self.claimed = bytes;
        }
        Ok(())
    }

    /// Moves the merger's states to the pages.
    fn store(&mut self, job: &Job<'_, K, W>, signature: usize, meter: &Meter) -> Result<(), Failure> {
        for mut rest in self.merger.finish().chunks_mut(SORTED_PART) {
            if job.sorts {
                #[expect(clippy::disallowed_methods, reason = "no two states have one key")]
                rest.sort_unstable_by_key(|state| state.0);
                meter.charge(30 * rest.len() as Work);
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
                let states;
                (states, rest) = rest.split_at_mut(len);
                let ends = (states[0].0, states[len - 1].0);
                // Only the first page starts small, for the sake of layers with few states.
                page.reserve_exact(
                    if number == 0 { (start + len).next_power_of_two() } else { PAGE } - start,
                );
                page.extend(states.iter_mut().map(take));
                self.segments.push(Segment {
                    signature: signature as u32,
                    page: number as u32,
                    start: start as u16,
                    len: len as u16,
                    ends,
                });
                meter.spend(20 + 3 * len as Work)?;
            }
        }
        Ok(())
    }
}
