//! Calls under random limits. Each checks that a stop had a cause, and that a cancel was obeyed.

use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use equipart::partition::{Iter, Stop};
use equipart::{Count, Error, Outcome, Partition, Search};

use super::HANG;
use crate::common::generate::Random;
use crate::common::oracle::Case;
use crate::common::search_of;

pub type Labels = Vec<Option<usize>>;

/// What a listing gave before it ended, was stopped or was cut short.
#[derive(Default, Clone)]
pub struct Listed {
    pub seen: BTreeSet<Labels>,
    pub is_whole: bool,
}

impl Listed {
    fn add(&mut self, partition: &Partition) {
        assert!(self.seen.insert(partition.labels().collect()), "{partition:?} is listed twice");
    }
}

/// Everything about a search that must not change its answer.
#[derive(Debug)]
pub struct Settings {
    pub seed: u64,
    threads: usize,
    pub compact: bool,
    memory: Option<usize>,
    time: Duration,
    /// The report that cancels, counted from 1.
    cancel_at: Option<usize>,
    /// The results that an iterator gives before it is cloned.
    clone_after: usize,
}

impl Settings {
    pub fn random(random: &mut Random, longest: Duration) -> Self {
        let mut up_to_bits = |bits: u64| {
            let top = 1 << random.up_to(bits);
            random.up_to(top)
        };
        let bytes = up_to_bits(23);
        let micros = up_to_bits(14);
        let clone_after = up_to_bits(8);
        Self {
            seed: random.up_to(u64::MAX - 1),
            threads: random.pick(&[1, 1, 1, 1, 1, 1, 1, 0, 2, 5]),
            compact: random.one_in(20),
            memory: random.pick(&[None, None, None, Some(0), Some(bytes as usize), Some(bytes as usize)]),
            time: if random.one_in(5) { Duration::from_micros(micros) } else { longest },
            cancel_at: random.one_in(8).then(|| 1 + random.below(3)),
            clone_after: clone_after as usize,
        }
    }

    /// `None` here and below stands for a stop.
    #[expect(clippy::option_option, reason = "a stop and a refutation differ")]
    pub fn find(&self, case: &Case) -> Option<Option<Labels>> {
        let call = Call { may_finish: self.compact, ..self.call(case) };
        Some(match call.answer(call.search.find())? {
            Outcome::Found(partition) => Some(partition.labels().collect()),
            Outcome::Impossible(reason) => {
                assert!(!reason.to_string().is_empty());
                None
            }
        })
    }

    pub fn count(&self, case: &Case) -> Option<Count> {
        let call = Call { needs_memory: true, ..self.call(case) };
        call.answer(call.search.count())
    }

    pub fn draws(&self, case: &Case) -> Option<BTreeSet<Labels>> {
        let call = Call { needs_memory: true, ..self.call(case) };
        let sampler = call.answer(call.search.sampler())?;
        Some(sampler.take(8).map(|drawn| drawn.labels().collect()).collect())
    }

    /// Up to `most` results each from `for_each`, an iterator, and a clone of that from midway.
    pub fn listings(&self, case: &Case, most: usize) -> Vec<Listed> {
        let call = self.call(case);
        let mut visited = Listed::default();
        let result = call.search.for_each(|partition| {
            assert!(visited.seen.len() < most, "a visit after a `Break`");
            visited.add(partition);
            if visited.seen.len() < most { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        visited.is_whole = call.answer(result).is_some() && visited.seen.len() < most;

        let call = self.call(case);
        let mut listed = Listed::default();
        let mut results = call.search.iter().unwrap();
        if !call.read(&mut results, &mut listed, self.clone_after.min(most)) {
            return vec![visited, listed];
        }
        let mut twin = results.clone();
        let mut twin_listed = listed.clone();
        let reports = call.reports.load(Ordering::Relaxed);
        call.read(&mut results, &mut listed, most);
        drop(results);
        // The clone shares the callback, and must not inherit the other's cancel.
        call.reports.store(reports, Ordering::Relaxed);
        call.read(&mut twin, &mut twin_listed, most);
        vec![visited, listed, twin_listed]
    }

    fn call(&self, case: &Case) -> Call<'_> {
        let mut search =
            search_of(case).seed(self.seed).threads(self.threads).compact(self.compact).time_limit(self.time);
        if let Some(bytes) = self.memory {
            search = search.memory_limit(bytes);
        }
        let reports = Arc::new(AtomicUsize::new(0));
        if let Some(last) = self.cancel_at {
            let reports = Arc::clone(&reports);
            search = search.on_progress(move |progress| {
                assert!(progress.fraction().is_none_or(|done| (0.0..=1.0).contains(&done)), "{progress:?}");
                let is_last = reports.fetch_add(1, Ordering::Relaxed) + 1 == last;
                if is_last { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            });
        }
        Call {
            settings: self,
            search,
            reports,
            start: Instant::now(),
            may_finish: false,
            needs_memory: false,
        }
    }
}

struct Call<'a> {
    settings: &'a Settings,
    search: Search,
    reports: Arc<AtomicUsize>,
    start: Instant,
    /// Whether a cancel may still give an answer.
    may_finish: bool,
    /// Whether the memory limit may stop it.
    needs_memory: bool,
}

impl Call<'_> {
    fn answer<T>(&self, result: Result<T, Error>) -> Option<T> {
        let Settings { time, memory, cancel_at, .. } = *self.settings;
        let is_cancelled = cancel_at.is_some_and(|last| self.reports.load(Ordering::Relaxed) >= last);
        let has_cause = match &result {
            Ok(_) => !time.is_zero() && (!is_cancelled || self.may_finish),
            Err(Error::Stopped { why: Stop::Cancelled, .. }) => is_cancelled,
            Err(Error::Stopped { why: Stop::TimeLimit, .. }) => time < HANG && self.start.elapsed() >= time,
            Err(Error::Stopped { why: Stop::MemoryLimit, .. }) => self.needs_memory && memory.is_some(),
            Err(_) => false,
        };
        assert!(has_cause, "the limits don't explain {:?}", result.map(drop));
        result.ok()
    }

    /// Reads until `listed` has `most` results, and returns whether more may follow.
    fn read(&self, results: &mut Iter, listed: &mut Listed, most: usize) -> bool {
        while listed.seen.len() < most {
            let next = self.answer(results.next().transpose());
            let Some(Some(partition)) = next else {
                listed.is_whole = next.is_some();
                assert_eq!(results.next(), None, "a result after the end");
                return false;
            };
            listed.add(&partition);
        }
        true
    }
}
