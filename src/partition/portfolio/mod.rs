//! An algorithm portfolio (Gomes and Selman, 2001): the engines that accept a problem take turns until one
//! has the answer. Turns go by counted work, and never by the clock.

mod engine;
mod plan;

use std::future::poll_fn;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use crate::partition::model::{Problem, Verdict};
use crate::partition::runtime::{MILLISECOND, Meter, Settings, Work, Workers};

#[cfg(test)]
pub use engine::Engine;
pub use engine::Lane;
pub use plan::plan;

/// The work after which other threads are started. Easy grids are done sooner than a thread is made.
const WORKERS_AFTER: Work = MILLISECOND / 2;

/// Runs the engines until one has the answer.
pub async fn decide(problem: &Arc<Problem>, settings: Settings, meter: &Meter) -> Verdict {
    let lane = Lane::first(problem, settings);
    let mut schedule = Schedule::new(&lane, meter);
    let (mut workers, start) = (None, meter.total());
    poll_fn(|context| {
        if let Some(verdict) = workers.as_ref().and_then(Workers::ready_result).flatten() {
            return Poll::Ready(verdict);
        }
        if settings.threads > 1 && meter.total() - start >= WORKERS_AFTER && workers.is_none() {
            workers = Some(other_lanes(&lane));
        }
        schedule
            .poll(context)
            .map(|verdict| verdict.expect("the first lane has an engine that is sure to answer"))
    })
    .await
}

fn other_lanes(first: &Lane) -> Workers<Option<Verdict>> {
    let mut workers = Workers::default();
    for lane in (1..first.settings.threads).map(|index| first.other(index)) {
        workers.spawn(async move |meter| {
            let mut schedule = Schedule::new(&lane, meter);
            poll_fn(|context| schedule.poll(context)).await
        });
    }
    workers
}

/// The engines of one thread, under stride scheduling.
struct Schedule<'a> {
    tasks: Vec<Task<'a>>,
    meter: &'a Meter,
}

struct Task<'a> {
    future: Pin<Box<dyn Future<Output = Option<Verdict>> + 'a>>,
    share: f64,
    /// Its delay, plus its work over its share. The engine with the least runs next.
    clock: f64,
}

impl<'a> Schedule<'a> {
    fn new(lane: &'a Lane, meter: &'a Meter) -> Self {
        let tasks = plan(lane).into_iter().map(|allotment| Task {
            future: Box::pin(allotment.engine.run(lane, meter)),
            share: allotment.share,
            clock: allotment.delay as f64,
        });
        Self { tasks: tasks.collect(), meter }
    }

    /// Gives one slice to one engine. It ends with `None` if no engine has anything more to try.
    fn poll(&mut self, context: &mut Context<'_>) -> Poll<Option<Verdict>> {
        let Self { tasks, meter } = self;
        let Some(next) =
            (0..tasks.len()).min_by(|&one, &other| tasks[one].clock.total_cmp(&tasks[other].clock))
        else {
            return Poll::Ready(None);
        };
        match tasks[next].future.as_mut().poll(context) {
            Poll::Ready(None) => drop(tasks.remove(next)),
            Poll::Pending => tasks[next].clock += meter.spent() as f64 / tasks[next].share,
            verdict @ Poll::Ready(_) => return verdict,
        }
        Poll::Pending
    }
}
