//! Counted work, time limits, progress and cancelling.
//!
//! Long computations are `async` functions, used purely as coroutines: they charge their work to a
//! [`Meter`], which suspends them at the end of each slice. [`Control`] resumes them, and is the only
//! place that reads the clock. Stopping a computation is dropping it, so no engine can mistake a
//! stop for the end of its search.

use std::cell::Cell;
use std::fmt;
use std::future::{Future, poll_fn};
use std::ops::ControlFlow;
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::task::{Context, Poll, Waker};
use std::time::{Duration, Instant};

/// An amount of counted work. One unit takes very roughly a nanosecond.
pub(super) type Work = u64;

pub(super) const MILLISECOND: Work = 1_000_000;

/// The work between two looks at the clock: short enough to switch engines on easy grids, long
/// enough that switching costs nothing.
const SLICE: Work = 50_000;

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
    /// A count or a sampler needs larger tables than [`Search::memory_limit`](crate::Search::memory_limit) allows.
    MemoryLimit,
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::TimeLimit => "its time limit passed",
            Self::Cancelled => "it was cancelled",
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
}

impl Progress {
    /// The time that this call has run.
    #[must_use]
    pub fn elapsed(&self) -> Duration {
        self.elapsed
    }

    /// The share of the work that is done, from 0 to 1, if that can be told.
    #[must_use]
    pub fn fraction(&self) -> Option<f64> {
        self.fraction
    }
}

type Callback = dyn Fn(&Progress) -> ControlFlow<()> + Send + Sync;

/// What may stop a search.
#[derive(Clone)]
pub(super) struct Limits {
    pub time: Option<Duration>,
    pub on_progress: Option<Arc<Callback>>,
    pub report_every: Duration,
}

impl Default for Limits {
    fn default() -> Self {
        Self { time: None, on_progress: None, report_every: Duration::from_millis(25) }
    }
}

impl fmt::Debug for Limits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Limits").field("time", &self.time).finish_non_exhaustive()
    }
}

/// Counts the work of the current slice.
#[derive(Default)]
pub(super) struct Meter {
    spent: Cell<Work>,
    earlier: Cell<Work>,
    fraction: Cell<Option<f64>>,
    /// The fraction at which the work last began again.
    wasted: Cell<f64>,
}

impl Meter {
    /// Counts work in code that can't suspend.
    #[inline]
    pub fn charge(&self, work: Work) {
        self.spent.set(self.spent.get() + work);
    }

    /// Whether the slice is over.
    #[inline]
    pub fn is_due(&self) -> bool {
        self.spent.get() >= SLICE
    }

    /// The work of this slice so far.
    pub fn spent(&self) -> Work {
        self.spent.get()
    }

    /// Counts work, and suspends the caller if that ends the slice.
    #[inline]
    pub fn spend(&self, work: Work) -> impl Future<Output = ()> {
        self.charge(work);
        poll_fn(|_| if self.is_due() { Poll::Pending } else { Poll::Ready(()) })
    }

    /// Runs `task` until it ends or has done about this much work.
    pub async fn within<T>(&self, budget: Work, task: impl Future<Output = T>) -> Option<T> {
        let (mut task, end) = (pin!(task), self.total() + budget);
        poll_fn(|context| {
            let poll = task.as_mut().poll(context).map(Some);
            if poll.is_pending() && self.total() >= end { Poll::Ready(None) } else { poll }
        })
        .await
    }

    /// Says what share of the work is done, for the progress callback. What it reports never falls.
    pub fn set_fraction(&self, fraction: f64) {
        let fraction = self.wasted.get() + (1.0 - self.wasted.get()) * fraction;
        self.fraction.set(Some(fraction.max(self.fraction.get().unwrap_or(0.0)).min(1.0)));
    }

    /// Says that the work begins again in another way. Its progress fills what is left of the whole.
    pub fn start_over(&self) {
        self.wasted.set(self.fraction.get().unwrap_or(0.0));
    }

    /// The work of all slices so far.
    pub fn total(&self) -> Work {
        self.earlier.get() + self.spent()
    }

    /// Like `vec![value; len]`, which on the largest grids takes too long to do in one go.
    pub async fn filled<T: Clone>(&self, value: T, len: usize) -> Vec<T> {
        let mut items = Vec::with_capacity(len);
        while items.len() < len {
            let more = (len - items.len()).min(1 << 14);
            items.resize(items.len() + more, value.clone());
            self.spend((more * size_of::<T>() / 4) as Work).await;
        }
        items
    }
}

/// The clock of one call.
#[derive(Debug, Clone)]
pub(super) struct Control {
    limits: Limits,
    /// Time on the clock before `resumed`.
    banked: Duration,
    /// `None` if nothing watches the clock.
    resumed: Option<Instant>,
    next_report: Duration,
    may_stop: bool,
}

impl Control {
    pub fn start(limits: &Limits) -> Self {
        let watched = limits.time.is_some() || limits.on_progress.is_some();
        Self {
            limits: limits.clone(),
            banked: Duration::ZERO,
            resumed: watched.then(Instant::now),
            next_report: Duration::ZERO,
            may_stop: true,
        }
    }

    /// From now on progress is still reported, but nothing stops the call.
    pub fn see_through(&mut self) {
        self.may_stop = false;
    }

    /// Takes the time until [`resume`](Self::resume) off the clock.
    pub fn pause(&mut self) {
        self.banked = self.elapsed();
    }

    /// The time on the clock, which stands still if nothing watches it.
    #[inline]
    pub fn elapsed(&self) -> Duration {
        self.banked + self.resumed.map_or(Duration::ZERO, |resumed| resumed.elapsed())
    }

    pub fn resume(&mut self) {
        self.resumed = self.resumed.map(|_| Instant::now());
    }

    /// Runs `task`, which charges `meter`, to its end or until a limit stops it.
    #[inline]
    pub fn run<T>(&mut self, meter: &Meter, task: impl Future<Output = T>) -> Result<T, Stop> {
        let mut task = pin!(task);
        loop {
            self.check(meter.fraction.get())?;
            if let Poll::Ready(result) = run_slice(meter, task.as_mut()) {
                return Ok(result);
            }
        }
    }

    #[inline]
    fn check(&mut self, fraction: Option<f64>) -> Result<(), Stop> {
        if self.resumed.is_none() {
            return Ok(());
        }
        let elapsed = self.elapsed();
        if self.may_stop && self.limits.time.is_some_and(|limit| elapsed >= limit) {
            return Err(Stop::TimeLimit);
        }
        if let Some(report) = &self.limits.on_progress
            && elapsed >= self.next_report
        {
            if report(&Progress { elapsed, fraction }).is_break() && self.may_stop {
                return Err(Stop::Cancelled);
            }
            // Measured after the callback, so that a slow one can't starve the search.
            self.next_report = self.elapsed() + self.limits.report_every;
        }
        Ok(())
    }
}

/// Runs `task`, which charges `meter`, to its end.
pub(super) fn run_to_end<T>(meter: &Meter, task: impl Future<Output = T>) -> T {
    let mut task = pin!(task);
    loop {
        if let Poll::Ready(result) = run_slice(meter, task.as_mut()) {
            return result;
        }
    }
}

/// Gives `task` one fresh slice.
#[inline]
pub(super) fn run_slice<F: Future + ?Sized>(meter: &Meter, task: Pin<&mut F>) -> Poll<F::Output> {
    meter.earlier.set(meter.earlier.get() + meter.spent.take());
    task.poll(&mut Context::from_waker(Waker::noop()))
}
