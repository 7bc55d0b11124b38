//! Gives turns to the engines that apply, by counted work and never by the clock.

mod plan;

use std::future::{Future, poll_fn};
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use super::control::{MILLISECOND, Meter, Work};
use super::crew::Crew;
use super::engines::anneal::{self, Method};
use super::engines::{Verdict, backtrack, bottleneck, cover, matching, reach, snake};
use super::find::Settings;
use super::problem::Problem;
use super::reason::Cause;
use plan::Entry;

/// The work after which other threads are started. Easy grids are done sooner than a thread is made.
const CREW_AFTER: Work = MILLISECOND / 2;

/// Runs the engines until one has the answer.
pub(super) async fn decide(problem: &Arc<Problem>, settings: Settings, meter: &Meter) -> Verdict {
    let mut schedule = Schedule::new(problem, settings, 0, meter);
    let (mut crew, mut work) = (None, 0);
    poll_fn(|context| {
        if let Some(verdict) = crew.as_ref().and_then(Crew::ready_result).flatten() {
            return Poll::Ready(verdict);
        }
        let verdict = Pin::new(&mut schedule).poll(context);
        work += meter.spent();
        if verdict.is_pending() && settings.threads > 1 && work >= CREW_AFTER && crew.is_none() {
            crew = Some(other_lanes(problem, settings));
        }
        verdict
    })
    .await
}

/// Starts every lane but the first, which is the caller's and is complete by itself.
fn other_lanes(problem: &Arc<Problem>, settings: Settings) -> Crew<Option<Verdict>> {
    let mut crew = Crew::default();
    for lane in 1..settings.threads {
        let problem = Arc::clone(problem);
        crew.spawn(async move |meter| {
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
    crew
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Engine {
    Snake,
    Matching,
    Cover,
    Anneal,
    Peel,
    Reach,
    Bottleneck,
    Backtrack,
}

impl Engine {
    /// Whether the engine can honour every rule of the problem.
    pub fn applies(self, problem: &Problem, memory: usize) -> bool {
        match self {
            Self::Snake => snake::applies(problem),
            Self::Matching => matching::applies(problem),
            Self::Cover => cover::listing_cost(problem).is_some(),
            Self::Anneal => anneal::applies(problem, Method::Polish),
            Self::Peel => anneal::applies(problem, Method::Peel),
            Self::Reach => reach::applies(problem, self.part_of(memory)),
            Self::Bottleneck => bottleneck::applies(problem, self.part_of(memory)),
            Self::Backtrack => true,
        }
    }

    fn part_of(self, memory: usize) -> usize {
        if self == Self::Cover { memory / 4 * 3 } else { memory / 8 }
    }

    /// The verdict, or `None` if the engine has nothing more to try.
    pub async fn run(
        self,
        problem: &Arc<Problem>,
        seed: u64,
        memory: usize,
        meter: &Meter,
    ) -> Option<Verdict> {
        let memory = self.part_of(memory);
        // Each is boxed, so that a search pays only for the state of the engines that it starts.
        match self {
            Self::Snake => Some(Ok(Box::pin(snake::cut(problem, meter)).await)),
            Self::Matching => Some(Box::pin(matching::decide(problem, meter)).await),
            Self::Cover => Box::pin(cover::decide(problem, memory, seed, meter)).await,
            Self::Anneal => Some(Ok(Box::pin(anneal::find(problem, Method::Polish, seed, meter)).await)),
            Self::Peel => Some(Ok(Box::pin(anneal::find(problem, Method::Peel, !seed, meter)).await)),
            Self::Reach => Box::pin(reach::refute(problem, meter)).await.map(Err),
            Self::Bottleneck => {
                Box::pin(bottleneck::refute(problem, memory, meter)).await.map(Cause::Blocked).map(Err)
            }
            Self::Backtrack => Some(Box::pin(backtrack::decide(problem, memory, meter)).await),
        }
    }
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
