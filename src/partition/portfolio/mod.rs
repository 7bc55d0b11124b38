//! An algorithm portfolio (Gomes and Selman, 2001): the engines that accept a problem take turns until one
//! has the answer. Turns go by counted work, and never by the clock.

mod engine;
mod plan;

use std::pin::Pin;
use std::sync::{Arc, OnceLock};
use std::task::Poll;

use crate::partition::model::{Problem, Solution, Verdict};
use crate::partition::result::{Ended, Proof};
use crate::runtime::{MILLISECOND, Meter, OnDrop, Settings, Stop, Work, in_parallel};

#[cfg(test)]
pub use engine::Engine;
pub use engine::Lane;
pub use plan::plan;

/// The work after which other threads are started. Easy grids are done sooner than a thread is made.
const WORKERS_AFTER: Work = MILLISECOND / 2;

/// Runs the engines until one has the answer.
pub fn decide(problem: &Arc<Problem>, settings: Settings, meter: &Meter) -> Result<Solution, Ended> {
    let lane = &Lane::first(problem, settings);
    let verdict = OnceLock::new();
    let mut schedule = Schedule::new(lane, meter);
    let alone_until = if settings.threads > 1 { meter.total() + WORKERS_AFTER } else { Work::MAX };
    schedule.run(&verdict, alone_until)?;
    if verdict.get().is_none() {
        let other = |index: usize, meter: &Meter| {
            _ = Schedule::new(&lane.other(index), meter).run(&verdict, Work::MAX);
        };
        in_parallel(settings.threads, &other, &mut |_| {
            let _release = OnDrop(|| lane.release_others());
            schedule.run(&verdict, Work::MAX)
        })?;
    }
    let verdict = verdict.into_inner().expect("the first lane has an engine that is sure to answer");
    let verdict = verdict.map_err(|proof| proof.on_sums_of(problem.measure));
    Ok(if problem.graph.is_merged() { verdict.map_err(Proof::on_merged_cells) } else { verdict }?)
}

/// The engines of one thread, under stride scheduling.
struct Schedule<'a> {
    tasks: Vec<Task<'a>>,
    meter: &'a Meter,
}

struct Task<'a> {
    engine: Pin<Box<dyn Future<Output = Result<Option<Solution>, Ended>> + 'a>>,
    share: f64,
    /// Its delay, plus its work over its share. The engine with the least runs next.
    clock: f64,
}

impl<'a> Schedule<'a> {
    fn new(lane: &'a Lane, meter: &'a Meter) -> Self {
        let tasks = plan(lane).into_iter().map(|allotment| Task {
            engine: Box::pin(allotment.engine.run(lane, meter)),
            share: allotment.share,
            clock: allotment.delay as f64,
        });
        Self { tasks: tasks.collect(), meter }
    }

    /// Gives turns until some thread has a verdict, no engine has anything more to try, or the work reaches `end`.
    fn run(&mut self, verdict: &OnceLock<Verdict>, end: Work) -> Result<(), Stop> {
        let Self { tasks, meter } = self;
        while verdict.get().is_none()
            && meter.total() < end
            && let Some(next) =
                (0..tasks.len()).min_by(|&one, &other| tasks[one].clock.total_cmp(&tasks[other].clock))
        {
            let start = meter.total();
            match meter.resume(tasks[next].engine.as_mut()) {
                Poll::Pending => tasks[next].clock += (meter.total() - start) as f64 / tasks[next].share,
                Poll::Ready(ended) => match Ended::split(ended)?.transpose() {
                    Some(own) => _ = verdict.set(own),
                    None => drop(tasks.remove(next)),
                },
            }
        }
        Ok(())
    }
}
