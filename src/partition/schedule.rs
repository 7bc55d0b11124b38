//! Gives turns to the engines that apply, by counted work and never by the clock.

use std::future::{Future, poll_fn};
use std::pin::Pin;
use std::sync::Arc;
use std::task::Poll;

use super::control::{MILLISECOND, Meter, Work};
use super::engines::{Verdict, backtrack, cover};
use super::find::Settings;
use super::problem::Problem;

/// An engine at work. It gives `None` if it has nothing more to try.
type Task<'a> = Pin<Box<dyn Future<Output = Option<Verdict>> + 'a>>;

struct Turn<'a> {
    task: Task<'a>,
    /// How fast the engine may work, against the others.
    share: f64,
    /// Its work so far over its share, plus its head start. The engine with the least runs next.
    clock: f64,
}

/// Runs the engines until one has the answer.
pub(super) async fn decide(problem: &Arc<Problem>, settings: &Settings, meter: &Meter) -> Verdict {
    let mut turns = Vec::new();
    let cover_cost = cover::listing_cost(problem);
    if cover_cost.is_some() {
        let task = Box::pin(cover::decide(problem, settings.memory / 4 * 3, settings.seed, meter));
        turns.push(Turn { task, share: 1.0, clock: 0.0 });
    }
    // Backtracking never gives up, so every search ends.
    let task = Box::pin(async { Some(backtrack::decide(problem, settings.memory / 4, meter).await) });
    let is_second = cover_cost.is_some_and(|cost: Work| cost < 100 * MILLISECOND);
    turns.push(Turn { task, share: if is_second { 0.1 } else { 1.0 }, clock: 0.0 });
    poll_fn(|context| {
        let Some(next) =
            (0..turns.len()).min_by(|&one, &other| turns[one].clock.total_cmp(&turns[other].clock))
        else {
            return Poll::Pending;
        };
        let turn = &mut turns[next];
        match turn.task.as_mut().poll(context) {
            Poll::Ready(Some(verdict)) => return Poll::Ready(verdict),
            Poll::Ready(None) => drop(turns.remove(next)),
            Poll::Pending => turn.clock += meter.spent() as f64 / turn.share,
        }
        Poll::Pending
    })
    .await
}
