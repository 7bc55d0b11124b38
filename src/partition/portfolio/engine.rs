//! The engines that the portfolio can run.

use std::sync::Arc;

use crate::partition::bounds::bottleneck;
use crate::partition::exact::{Verdict, backtrack, cover, matching, sum_bound};
use crate::partition::local::{self, Method, snake};
use crate::partition::model::Problem;
use crate::partition::result::Cause;
use crate::partition::runtime::Meter;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Engine {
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
            Self::Anneal => local::applies(problem, Method::Polish),
            Self::Peel => local::applies(problem, Method::Peel),
            Self::Reach => sum_bound::applies(problem, self.part_of(memory)),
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
            Self::Anneal => Some(Ok(Box::pin(local::find(problem, Method::Polish, seed, meter)).await)),
            Self::Peel => Some(Ok(Box::pin(local::find(problem, Method::Peel, !seed, meter)).await)),
            Self::Reach => Box::pin(sum_bound::refute(problem, meter)).await.map(Err),
            Self::Bottleneck => {
                Box::pin(bottleneck::refute(problem, memory, meter)).await.map(Cause::Blocked).map(Err)
            }
            Self::Backtrack => Some(Box::pin(backtrack::decide(problem, memory, meter)).await),
        }
    }
}
