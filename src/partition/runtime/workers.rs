//! The other threads of a search.

use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::task::Poll;
use std::thread::{Builder, JoinHandle};
use std::time::Duration;

use super::{MILLISECOND, Meter, run_slice};

/// Threads that each run one task. Dropping the workers stops them, and waits for that.
pub struct Workers<T> {
    halt: Arc<AtomicBool>,
    /// `None` once the caller waits for results, so that the channel closes with the last thread.
    sender: Option<Sender<T>>,
    results: Receiver<T>,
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
            let meter = Meter::default();
            let mut task = pin!(task(&meter));
            while !halt.load(Ordering::Relaxed) {
                if let Poll::Ready(result) = run_slice(&meter, task.as_mut()) {
                    // Nobody listens if the caller has what it needs.
                    sender.map(|sender| sender.send(result));
                    return;
                }
            }
        });
        self.threads.extend(spawned.ok());
    }

    /// A result that is there already.
    pub fn ready_result(&self) -> Option<T> {
        self.results.try_recv().ok()
    }

    /// Waits for a result, unless every task has given its own.
    pub async fn next_result(&mut self, meter: &Meter) -> Option<T> {
        self.sender = None;
        loop {
            match self.results.recv_timeout(Duration::from_millis(1)) {
                Err(RecvTimeoutError::Timeout) => meter.spend(MILLISECOND).await,
                received => return received.ok(),
            }
        }
    }
}

impl<T> Drop for Workers<T> {
    fn drop(&mut self) {
        self.halt.store(true, Ordering::Relaxed);
        for thread in self.threads.drain(..) {
            thread.join().ok();
        }
    }
}
