//! The settings of a call, its time and work limits, progress and cancelling. This is the only place that reads the clock.

use std::fmt;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

// This is the standard library's `Instant`, except in browsers, where that one panics.
use web_time::Instant;

use crate::runtime::OutOfMemory;

/// An amount of counted work. One unit takes very roughly a nanosecond.
pub type Work = u64;

pub const MILLISECOND: Work = 1_000_000;

/// What stopped a search. See [`Error::Stopped`](crate::Error::Stopped).
///
/// ```
/// use std::ops::ControlFlow;
/// use equipart::{Error, Grid, Search, partition::Stop};
///
/// let search = Search::new(&Grid::filled(4, 4, 1)?, 2).on_progress(|_| ControlFlow::Break(()));
/// assert!(matches!(search.find(), Err(Error::Stopped { why: Stop::Cancelled, .. })));
/// # Ok::<(), Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Stop {
    /// The time limit passed.
    TimeLimit,
    /// The progress callback returned `Break`.
    Cancelled,
    /// A count, a sampler or [`costs`](crate::Search::costs) need larger tables than [`Search::memory_limit`](crate::Search::memory_limit) allows.
    MemoryLimit,
    /// The [work limit](crate::Search::work_limit) was spent.
    WorkLimit,
    /// A [chain](crate::Search::chain) has found a valid partition that it does not reach, so its items don't follow its
    /// weighting. Discard those that it has given. The error's message says what to loosen.
    Stuck,
}

impl From<OutOfMemory> for Stop {
    fn from(OutOfMemory: OutOfMemory) -> Self {
        Self::MemoryLimit
    }
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::TimeLimit => "its time limit passed",
            Self::WorkLimit => "its work limit was spent",
            Self::Cancelled => "it was cancelled",
            Self::Stuck => "the chain is stuck, since there is a valid partition that it does not reach",
            Self::MemoryLimit => {
                "it needs more memory than its limit allows; raise that with `Search::memory_limit`"
            }
        })
    }
}

/// How a search is getting on. See [`Search::on_progress`](crate::Search::on_progress) for an example.
#[derive(Debug, Clone)]
pub struct Progress {
    elapsed: Duration,
    fraction: Option<f64>,
    work: Work,
    value_and_bound: Option<(u64, u64)>,
}

impl Progress {
    /// The time that this call has run.
    #[must_use]
    pub fn elapsed(&self) -> Duration {
        self.elapsed
    }

    /// The work that this call has spent, in the units of [`Search::work_limit`](crate::Search::work_limit).
    #[must_use]
    pub fn work(&self) -> u64 {
        self.work
    }

    /// The share of the work that is done, from 0 to 1, if that can be told.
    #[must_use]
    pub fn fraction(&self) -> Option<f64> {
        self.fraction
    }

    /// The value of the best partition that [`Search::minimize`](crate::Search::minimize) has so far. In a
    /// [`compact`](crate::Search::compact) search it is the cost of the border.
    #[must_use]
    pub fn value(&self) -> Option<u64> {
        self.value_and_bound.map(|(value, _)| value)
    }

    /// The value that no partition can beat, as far as that is proved. It comes with [`value`](Self::value).
    #[must_use]
    pub fn bound(&self) -> Option<u64> {
        self.value_and_bound.map(|(_, bound)| bound)
    }
}

type Callback = dyn Fn(&Progress) -> ControlFlow<()> + Send + Sync;

/// What may stop a search.
#[derive(Clone)]
pub struct Limits {
    pub time: Option<Duration>,
    pub work: Option<Work>,
    pub on_progress: Option<Arc<Callback>>,
    pub report_every: Duration,
}

impl Default for Limits {
    fn default() -> Self {
        Self { time: None, work: None, on_progress: None, report_every: Duration::from_millis(25) }
    }
}

impl Limits {
    pub(super) fn three_quarters(&self) -> Self {
        Self {
            time: self.time.map(|time| time / 4 * 3),
            work: self.work.map(|work| work / 4 * 3),
            ..self.clone()
        }
    }
}

impl fmt::Debug for Limits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Limits").field("time", &self.time).field("work", &self.work).finish_non_exhaustive()
    }
}

/// The clock of one call, and what it reports.
#[derive(Debug, Clone, Default)]
pub struct Control {
    pub(super) limits: Limits,
    /// The time that the call had run when its clock was last paused.
    pub(super) banked: Duration,
    /// When the clock was started or last resumed. It is `None` if there is no time limit or progress callback that needs the
    /// clock.
    pub(super) resumed: Option<Instant>,
    pub(super) next_report: Duration,
    /// The time on the clock when it was last held against the limits.
    pub(super) last_look: Duration,
    /// The work that this call has counted on earlier [`Meter`](super::Meter)s, from which the next one goes on.
    pub(super) work: Work,
    /// On a worker thread, the flag that the calling thread sets to stop it.
    pub(super) halt: Option<Arc<AtomicBool>>,
    pub(super) fraction: Option<f64>,
    /// The share of the progress that had been reported when the work last began again by another method.
    pub(super) wasted: f64,
    /// Whether the call has no end, and so no share of it is ever done.
    pub(super) is_endless: bool,
    /// The value and the bound that a minimization has reached.
    pub value_and_bound: Option<(u64, u64)>,
}

impl Control {
    pub fn start(limits: &Limits) -> Self {
        let is_watched = limits.time.is_some() || limits.on_progress.is_some();
        Self { limits: limits.clone(), resumed: is_watched.then(Instant::now), ..Self::default() }
    }

    pub fn has_work_limit(&self) -> bool {
        self.limits.work.is_some()
    }

    pub fn has_limit(&self) -> bool {
        self.has_work_limit() || self.limits.time.is_some()
    }

    pub fn can_stop(&self) -> bool {
        self.has_limit() || self.limits.on_progress.is_some()
    }

    /// Stops the clock, so that the time until [`resume`](Self::resume) does not count towards the time limit.
    pub fn pause(&mut self) {
        self.banked = self.elapsed();
    }

    /// The time that the call has run, without pauses. It stays 0 if there is no time limit and no progress callback.
    #[inline]
    pub fn elapsed(&self) -> Duration {
        self.banked + self.resumed.map_or(Duration::ZERO, |resumed| resumed.elapsed())
    }

    pub fn resume(&mut self) {
        self.resumed = self.resumed.map(|_| Instant::now());
    }

    /// Says what share of the work is done. What the progress callback sees never falls.
    pub fn set_fraction(&mut self, fraction: f64) {
        if self.is_endless {
            return;
        }
        let fraction = self.wasted + (1.0 - self.wasted) * fraction;
        self.fraction = Some(fraction.max(self.fraction.unwrap_or(0.0)).min(1.0));
    }

    /// Forgets the progress so far, and reports none from now on.
    pub fn make_endless(&mut self) {
        self.is_endless = true;
        self.fraction = None;
        self.value_and_bound = None;
    }

    /// Says that the work begins again by another method. Its progress is scaled into what is left: after a restart at 40%, half
    /// done is reported as 70%.
    pub fn start_over(&mut self) {
        self.wasted = self.fraction.unwrap_or(0.0);
    }

    pub(super) fn check(&mut self, work: Work) -> Result<(), Stop> {
        if self.limits.work.is_some_and(|limit| work >= limit) {
            return Err(Stop::WorkLimit);
        }
        self.check_clock(work)
    }

    /// Looks at every limit but that on work, and reports progress if that is due.
    pub(super) fn check_clock(&mut self, work: Work) -> Result<(), Stop> {
        if self.halt.as_ref().is_some_and(|halt| halt.load(Ordering::Relaxed)) {
            return Err(Stop::Cancelled);
        } else if self.resumed.is_none() {
            return Ok(());
        }
        let elapsed = self.elapsed();
        self.last_look = elapsed;
        if self.limits.time.is_some_and(|limit| elapsed >= limit) {
            return Err(Stop::TimeLimit);
        }
        if let Some(report) = &self.limits.on_progress
            && elapsed >= self.next_report
        {
            let Self { fraction, value_and_bound, .. } = *self;
            if report(&Progress { elapsed, fraction, work, value_and_bound }).is_break() {
                return Err(Stop::Cancelled);
            }
            // The wait for the next report begins after the callback returns, so that a slow callback can't starve the search.
            self.next_report = self.elapsed() + self.limits.report_every;
        }
        Ok(())
    }
}

/// What steers a search, without changing which partitions are valid.
#[derive(Debug, Clone, Copy)]
pub struct Settings {
    pub seed: u64,
    pub memory: usize,
    /// The number of threads that the search may use, which is at least 1.
    pub threads: usize,
    /// Whether `find` also shortens the borders.
    pub compact: bool,
    /// Whether the search may spend some time on finding irregular shapes that vary with the seed, although regular ones could
    /// be had at once.
    pub natural_shapes: bool,
    /// Whether a search that has proved that there is no partition goes on to look for a reason that is easier to check.
    pub explains: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self { seed: 0, memory: 1 << 30, threads: 1, compact: false, natural_shapes: true, explains: false }
    }
}
