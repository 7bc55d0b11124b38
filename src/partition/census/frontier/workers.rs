//! Shares the shapes of one layer among threads.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::thread;

use super::Failure;
use super::merge::{Bucket, Merger, RUN, bytes_of};
use super::packing::{Key, Span};
use super::plan::{Crossing, Plan};
use super::transfer::Transfer;
use crate::partition::census::weight::Weight;
use crate::partition::control::{MILLISECOND, Work};

/// Threads are started anew for each round, because the caller has to be able to suspend between two.
const ROUND: Work = 4 * MILLISECOND;
const WORK_PER_STATE: Work = 4;
const WORK_PER_SOURCE: Work = 60;

/// What the workers share between two suspensions.
pub struct Round<'a, 'c, K, W> {
    pub plan: &'a Plan<K>,
    pub crossing: &'c Crossing<'c, K>,
    pub before: &'a [Bucket<K, W>],
    /// By shape after the crossing.
    pub spans: &'a [Span<K>],
    pub next_shape: &'a AtomicUsize,
    /// The bytes that no worker has claimed.
    pub room: AtomicUsize,
    pub keeps_all: bool,
}

impl<'c, K: Key, W: Weight> Round<'_, 'c, K, W> {
    fn claim(&self, bytes: usize) -> Result<(), Failure> {
        let fits =
            bytes == 0 || self.room.fetch_update(Relaxed, Relaxed, |room| room.checked_sub(bytes)).is_ok();
        if fits { Ok(()) } else { Err(Failure::OutOfMemory) }
    }

    /// Runs until one worker has done a round's work, or none is left, and returns about how much that was.
    pub fn run(&self, workers: &mut [Worker<'c, K, W>]) -> Work {
        let is_over = &AtomicBool::new(false);
        let work_on = |worker: &mut Worker<'c, K, W>| {
            let mut work = 0;
            while work < ROUND && !is_over.load(Relaxed) {
                let Some(more) = worker.step(self) else { return work };
                work += more;
            }
            is_over.store(true, Relaxed);
            work
        };
        let Some((first, others)) = workers.split_first_mut() else { return 0 };
        if others.is_empty() {
            return work_on(first);
        }
        let refused = thread::scope(|scope| {
            let spawned = others
                .iter_mut()
                .map(|worker| thread::Builder::new().spawn_scoped(scope, || work_on(worker)));
            let refused = spawned.filter(Result::is_err).count();
            work_on(first);
            refused
        });
        // Every worker may hold half a bucket, so each has to go on even without a thread of its own.
        if refused > 0 {
            for worker in &mut *others {
                worker.step(self);
            }
        }
        ROUND
    }
}

/// Takes one shape after another, and can pause within one.
pub struct Worker<'c, K, W> {
    pub merger: Merger<K, W>,
    pub shape: Option<usize>,
    /// The shapes before it that are still to be read, with the first unread state of the last.
    sources: Vec<(usize, Span<K>, Transfer<'c, K>)>,
    offset: usize,
    is_one_to_one: bool,
    /// The bytes claimed for the merger.
    pub reserved: usize,
    pub made: Vec<(usize, Bucket<K, W>)>,
    pub failure: Option<Failure>,
}

impl<'c, K: Key, W: Weight> Worker<'c, K, W> {
    pub fn new(merger: Merger<K, W>) -> Self {
        Self {
            merger,
            shape: None,
            sources: Vec::new(),
            offset: 0,
            is_one_to_one: false,
            reserved: 0,
            made: Vec::new(),
            failure: None,
        }
    }

    /// Does a bounded amount of work and says how much, or gives `None` if there is none left.
    #[inline]
    fn step(&mut self, round: &Round<'_, 'c, K, W>) -> Option<Work> {
        let Some(shape) = self.shape else { return self.begin(round) };
        if let Some((source, span, transfer)) = self.sources.last() {
            let rest = &round.before[*source][self.offset..];
            let run = &rest[..rest.len().min(RUN)];
            self.merger.gather(run, *span, transfer, &round.plan.packing);
            self.offset += RUN;
            if run.len() == rest.len() {
                self.sources.pop();
                self.offset = 0;
                if self.sources.is_empty() && self.is_one_to_one {
                    self.merger.skip_sifting();
                }
            }
            return Some(
                WORK_PER_SOURCE
                    + (WORK_PER_STATE + run.first().map_or(0, |state| state.1.heap_bytes()) as Work)
                        * run.len() as Work,
            );
        }
        let (touched, bucket) = self.merger.finish(round.keeps_all);
        if let Some(bucket) = bucket {
            self.failure = if self.merger.has_overflowed {
                Some(Failure::Overflow)
            } else {
                round.claim(bytes_of(&bucket)).err()
            };
            self.made.push((shape, bucket));
            self.shape = None;
        }
        Some(WORK_PER_SOURCE + WORK_PER_STATE * touched as Work)
    }

    fn begin(&mut self, round: &Round<'_, 'c, K, W>) -> Option<Work> {
        if self.failure.is_some() {
            return None;
        }
        let shape = round.next_shape.fetch_add(1, Relaxed);
        let span = *round.spans.get(shape)?;
        if span.is_empty() {
            return Some(5);
        }
        round.crossing.sources(shape, span).for_each(|source| self.sources.push(source));
        let states = self.sources.iter().map(|source| round.before[source.0].len()).sum();
        let firsts = self.sources.iter().filter_map(|source| round.before[source.0].first());
        let heap_bytes = firsts.map(|state| state.1.heap_bytes()).max().unwrap_or(0);
        let more = Merger::<K, W>::bytes_for(states, heap_bytes).saturating_sub(self.reserved);
        if let Err(failure) = round.claim(more) {
            self.failure = Some(failure);
            return None;
        }
        self.reserved += more;
        self.is_one_to_one =
            matches!(self.sources[..], [(_, span, transfer)] if transfer.is_one_to_one(span));
        self.shape = Some(shape);
        Some(WORK_PER_SOURCE + round.crossing.steps.cost)
    }
}
