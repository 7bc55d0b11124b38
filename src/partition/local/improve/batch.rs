//! The jobs of one round, which threads take one by one.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::cluster::{Improvement, Job};
use crate::partition::runtime::{Meter, Work, Workers};

/// A job's place in its batch, the work that it took, and what came of it.
type Outcome = (usize, Work, Option<Improvement>);

pub struct Batch {
    pub jobs: Arc<Vec<Job>>,
    taken: Arc<AtomicUsize>,
    workers: Option<Workers<Vec<Outcome>>>,
}

impl Batch {
    pub fn start(jobs: Vec<Job>, threads: usize) -> Self {
        let mut batch = Self { jobs: Arc::new(jobs), taken: Arc::default(), workers: None };
        for _ in 1..threads.min(batch.jobs.len()) {
            let (jobs, taken) = (Arc::clone(&batch.jobs), Arc::clone(&batch.taken));
            batch.workers.get_or_insert_default().spawn(async move |meter| {
                let mut outcomes = Vec::new();
                while let Some(outcome) = do_next(&jobs, &taken, meter).await {
                    outcomes.push(outcome);
                }
                outcomes
            });
        }
        batch
    }

    /// The outcome of one more job, and when none is left, those of another thread.
    pub async fn next(&mut self, meter: &Meter) -> Option<Vec<Outcome>> {
        match do_next(&self.jobs, &self.taken, meter).await {
            Some(outcome) => Some(vec![outcome]),
            None => self.workers.as_mut()?.next_result(meter).await,
        }
    }
}

async fn do_next(jobs: &[Job], taken: &AtomicUsize, meter: &Meter) -> Option<Outcome> {
    let (index, start) = (taken.fetch_add(1, Ordering::Relaxed), meter.total());
    let improvement = jobs.get(index)?.run(meter).await;
    Some((index, meter.total() - start, improvement))
}
