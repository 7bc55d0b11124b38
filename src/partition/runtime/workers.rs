//! The other threads of a search.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::task::Poll;
use std::thread::{self, Builder, JoinHandle};
use std::time::Duration;

use super::{MILLISECOND, Meter, run_slice};

/// Threads that each run one task. Dropping them stops them, and waits for that. A panic in a task
/// reaches the caller with the next result that it asks for, or when it drops them.
pub struct Workers<T> {
    halt: Arc<AtomicBool>,
    /// `None` once the caller waits for results, so that the channel closes with the last thread.
    sender: Option<Sender<thread::Result<T>>>,
    results: Receiver<thread::Result<T>>,
    threads: Vec<JoinHandle<()>>,
}

impl<T> Default for Workers<T> {
    fn default() -> Self {
        let (sender, results) = channel();
        Self { halt: Arc::default(), sender: Some(sender), results, threads: Vec::new() }
    }
}

impl<T: Send + 'static> Workers<T> {
    /// If the system refuses a thread, the task is dropped. The caller must be able to do without it.
    pub fn spawn(&mut self, task: impl AsyncFnOnce(&Meter) -> T + Send + 'static) {
        let (halt, sender) = (Arc::clone(&self.halt), self.sender.clone());
        let spawned = Builder::new().spawn(move || {
            let run = || {
                let meter = Meter::default();
                let mut task = pin!(task(&meter));
                while !halt.load(Ordering::Relaxed) {
                    if let Poll::Ready(result) = run_slice(&meter, task.as_mut()) {
                        return Some(result);
                    }
                }
                None
            };
            if let Some((sender, result)) = sender.zip(catch_unwind(AssertUnwindSafe(run)).transpose()) {
                // The receiver lives until this thread is joined.
                sender.send(result).ok();
            }
        });
        self.threads.extend(spawned.ok());
    }

    /// A result that is there already.
    pub fn ready_result(&self) -> Option<T> {
        self.results.try_recv().ok().map(or_panic)
    }

    /// Waits for a result, unless every task has given its own.
    pub async fn next_result(&mut self, meter: &Meter) -> Option<T> {
        self.sender = None;
        // Where there are no threads, as in a browser, waiting on a channel panics.
        while !self.threads.is_empty() {
            match self.results.recv_timeout(Duration::from_millis(1)) {
                Err(RecvTimeoutError::Timeout) => meter.spend(MILLISECOND).await,
                received => return received.ok().map(or_panic),
            }
        }
        None
    }
}

impl<T> Drop for Workers<T> {
    fn drop(&mut self) {
        self.halt.store(true, Ordering::Relaxed);
        for thread in self.threads.drain(..) {
            thread.join().ok();
        }
        if !thread::panicking() {
            while self.results.try_recv().map(or_panic).is_ok() {}
        }
    }
}

fn or_panic<T>(result: thread::Result<T>) -> T {
    result.unwrap_or_else(|panic| resume_unwind(panic))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::partition::runtime::run_to_end;

    #[test]
    #[should_panic = "a fault in a task"]
    fn a_panic_reaches_a_caller_that_waits() {
        let (mut workers, meter) = (Workers::<()>::default(), &Meter::default());
        workers.spawn(async |_| panic!("a fault in a task"));
        run_to_end(meter, workers.next_result(meter));
        std::mem::forget(workers);
    }

    #[test]
    #[should_panic = "a fault in a task"]
    fn a_panic_reaches_a_caller_that_has_its_answer() {
        let (mut workers, (started, start)) = (Workers::<()>::default(), channel());
        workers.spawn(async move |_| {
            started.send(()).unwrap();
            panic!("a fault in a task");
        });
        start.recv().unwrap();
    }
}
