//! The other threads of a search.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, channel};
use std::task::Poll;
use std::thread::{Builder, JoinHandle};

use super::Schedule;
use crate::partition::control::{Meter, run_slice};
use crate::partition::engines::Verdict;
use crate::partition::find::Settings;
use crate::partition::problem::Problem;

/// Threads that each run a schedule of their own. Dropping the crew stops them, and waits for that.
pub struct Crew {
    halt: Arc<AtomicBool>,
    verdicts: Receiver<Verdict>,
    threads: Vec<JoinHandle<()>>,
}

impl Crew {
    /// Starts every lane but the first, which is the caller's.
    pub fn start(problem: &Arc<Problem>, settings: Settings) -> Self {
        let halt = Arc::new(AtomicBool::new(false));
        let (sender, verdicts) = channel();
        let spawned = (1..settings.threads).map(|lane| {
            let (problem, halt, sender) = (Arc::clone(problem), Arc::clone(&halt), sender.clone());
            Builder::new().spawn(move || {
                let meter = Meter::default();
                let mut schedule = Schedule::new(&problem, settings, lane, &meter);
                while !halt.load(Ordering::Relaxed) && !schedule.is_idle() {
                    if let Poll::Ready(verdict) = run_slice(&meter, std::pin::Pin::new(&mut schedule)) {
                        // Nobody listens if another lane was first.
                        sender.send(verdict).ok();
                        return;
                    }
                }
            })
        });
        // The caller's lane is complete, so threads that the system refuses only cost speed.
        let threads = spawned.map_while(Result::ok).collect();
        Self { halt, verdicts, threads }
    }

    pub fn verdict(&self) -> Option<Verdict> {
        self.verdicts.try_recv().ok()
    }
}

impl Drop for Crew {
    fn drop(&mut self) {
        self.halt.store(true, Ordering::Relaxed);
        for thread in self.threads.drain(..) {
            thread.join().ok();
        }
    }
}
