//! Gives turns to the engines that apply, by counted work and never by the clock.

mod engine;
mod plan;

use std::future::{Future, poll_fn};
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use crate::partition::exact::Verdict;
use crate::partition::model::Problem;
use crate::partition::runtime::{MILLISECOND, Meter, Settings, Work, Workers};
pub use engine::Engine;
use plan::Entry;

/// The work after which other threads are started. Easy grids are done sooner than a thread is made.
const WORKERS_AFTER: Work = MILLISECOND / 2;

/// Runs the engines until one has the answer.
pub async fn decide(problem: &Arc<Problem>, settings: Settings, meter: &Meter) -> Verdict {
    let mut schedule = Schedule::new(problem, settings, 0, meter);
    let (mut workers, mut work) = (None, 0);
    poll_fn(|context| {
        if let Some(verdict) = workers.as_ref().and_then(Workers::ready_result).flatten() {
            return Poll::Ready(verdict);
        }
        let verdict = Pin::new(&mut schedule).poll(context);
        work += meter.spent();
        if verdict.is_pending() && settings.threads > 1 && work >= WORKERS_AFTER && workers.is_none() {
            workers = Some(other_lanes(problem, settings));
        }
        verdict
    })
    .await
}

/// Starts every lane but the first, which is the caller's and is complete by itself.
fn other_lanes(problem: &Arc<Problem>, settings: Settings) -> Workers<Option<Verdict>> {
    let mut workers = Workers::default();
    for lane in 1..settings.threads {
        let problem = Arc::clone(problem);
        workers.spawn(async move |meter| {
            let mut schedule = Schedule::new(&problem, settings, lane, meter);
            poll_fn(|context| {
                if schedule.is_idle() {
                    Poll::Ready(None)
                } else {
                    Pin::new(&mut schedule).poll(context).map(Some)
                }
            })
            .await
        });
    }
    workers
}

/// The engines of one thread. Each poll gives one slice to one of them.
struct Schedule<'a> {
    turns: Vec<Turn<'a>>,
    meter: &'a Meter,
}

struct Turn<'a> {
    task: Pin<Box<dyn Future<Output = Option<Verdict>> + 'a>>,
    share: f64,
    /// Its delay, plus its work over its share. The engine with the least runs next.
    clock: f64,
}

impl<'a> Schedule<'a> {
    fn new(problem: &'a Arc<Problem>, settings: Settings, lane: usize, meter: &'a Meter) -> Self {
        let settings = Settings { memory: settings.memory / settings.threads, ..settings };
        // Far apart, so that the lanes of one seed are not the first lanes of the next seeds.
        let seed = settings.seed.wrapping_add((lane as u64) << 48);
        let start = |Entry { engine, share, delay }: Entry| Turn {
            task: Box::pin(async move {
                match engine.run(problem, seed, settings.memory, meter).await {
                    // The candidates did not fit, and backtracking alone would seldom get anywhere.
                    None if engine == Engine::Cover && Engine::Anneal.applies(problem, settings.memory) => {
                        Engine::Anneal.run(problem, !seed, settings.memory, meter).await
                    }
                    verdict => verdict,
                }
            }),
            share,
            clock: delay as f64,
        };
        Self { turns: plan::plan(problem, settings, lane).into_iter().map(start).collect(), meter }
    }

    fn is_idle(&self) -> bool {
        self.turns.is_empty()
    }
}

impl Future for Schedule<'_> {
    type Output = Verdict;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Verdict> {
        let Self { turns, meter } = self.get_mut();
        if let Some(next) =
            (0..turns.len()).min_by(|&one, &other| turns[one].clock.total_cmp(&turns[other].clock))
        {
            let turn = &mut turns[next];
            match turn.task.as_mut().poll(context) {
                Poll::Ready(Some(verdict)) => return Poll::Ready(verdict),
                Poll::Ready(None) => drop(turns.remove(next)),
                Poll::Pending => turn.clock += meter.spent() as f64 / turn.share,
            }
        }
        Poll::Pending
    }
}
