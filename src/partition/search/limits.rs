//! How a search runs: its seed, limits, threads and progress.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Duration;

use super::Search;
use crate::runtime::Progress;

/// Each thread needs working memory of its own, so an absurd count must not be taken at its word.
const MOST_THREADS: usize = 64;

impl<M> Search<M> {
    /// Sets the seed of the random choices. The default is 0.
    ///
    /// Where many partitions exist, each seed finds another, also on a blank grid. There, seed 0 gives plain
    /// blocks in the least time, and any other gives irregular shapes, up to about 250,000 cells.
    ///
    /// With one thread, the same input, seed and release give the same result on every platform, unless
    /// a time limit or a cancel stops the run, or the machine has less memory than the limit. Another release may find another partition.
    pub fn seed(mut self, seed: u64) -> Self {
        self.settings.seed = seed;
        self
    }

    /// Ends each call with [`Error::Stopped`](crate::Error::Stopped) once it has run this long, within about 50 ms. After
    /// many millions of cells or a large count, giving the memory back can take as long again.
    pub fn time_limit(mut self, limit: Duration) -> Self {
        self.limits.time = Some(limit);
        self
    }

    /// Ends each call with [`Error::Stopped`](crate::Error::Stopped) once it has spent this many units of work. With one thread,
    /// that is at the same point on every run and every platform, whatever the machine's load.
    ///
    /// About a billion units take a second, and the limit is looked at every 50,000 or so. Another release
    /// may count differently. Only the calling thread's work counts.
    ///
    /// ```
    /// use equipart::{Error, Grid, Search, partition::Stop};
    ///
    /// let search = Search::new(&Grid::filled(9, 9, 1)?, 9).work_limit(10_000_000);
    /// assert!(search.find().is_ok());
    /// assert!(matches!(search.count(), Err(Error::Stopped { why: Stop::WorkLimit, .. })));
    /// # Ok::<(), Error>(())
    /// ```
    pub fn work_limit(mut self, units: u64) -> Self {
        self.limits.work = Some(units);
        self
    }

    /// Limits the search's tables and caches to about this many bytes. The default is 1 GiB.
    ///
    /// Finding and listing go on with smaller caches, more slowly. Counting and sampling can't, and end
    /// with [`Error::Stopped`](crate::Error::Stopped). Whatever the limit, a search
    /// also needs working memory in proportion to the grid.
    pub fn memory_limit(mut self, bytes: usize) -> Self {
        self.settings.memory = bytes;
        self
    }

    /// Uses this many threads, the caller's among them, or one for each core if `count` is 0. The
    /// default is 1, and more than 64 count as 64.
    ///
    /// Engines and seeds run side by side and the first answer stops the rest, so with several threads
    /// [`find`](Self::find) may give a different partition each time. They share the memory limit.
    ///
    /// They also speed up [`count`](Self::count) and building a [`sampler`](Self::sampler), without changing
    /// the result, unless sums leave so few valid groups that those are listed instead, or the map is over
    /// 15 cells across. [`compact`](Self::compact) and [`minimize`](Self::minimize) use them too, and a listing does for
    /// results that are hard to find.
    pub fn threads(mut self, count: usize) -> Self {
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        self.settings.threads = if count == 0 { cores() } else { count }.min(MOST_THREADS);
        self
    }

    /// Calls `report` as each call starts, and then about every 25 ms, on the calling thread.
    /// Returning `Break` cancels the call, which gives [`Error::Stopped`](crate::Error::Stopped).
    ///
    /// ```
    /// use std::ops::ControlFlow;
    /// use std::sync::Arc;
    /// use std::sync::atomic::{AtomicBool, Ordering};
    /// use equipart::{Grid, Search};
    ///
    /// let cancel = Arc::new(AtomicBool::new(false));
    /// let pressed = Arc::clone(&cancel);
    /// let search = Search::new(&Grid::filled(6, 6, 1)?, 4).on_progress(move |progress| {
    ///     eprintln!("{:?} so far", progress.elapsed());
    ///     if pressed.load(Ordering::Relaxed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    /// });
    /// assert!(search.find().is_ok());
    /// cancel.store(true, Ordering::Relaxed);
    /// assert!(search.find().is_err());
    /// # Ok::<(), equipart::Error>(())
    /// ```
    pub fn on_progress(
        mut self,
        report: impl Fn(&Progress) -> ControlFlow<()> + Send + Sync + 'static,
    ) -> Self {
        self.limits.on_progress = Some(Arc::new(report));
        self
    }
}
