//! Counting all partitions, and drawing from them uniformly, without listing them.

mod frontier;
mod path_count;
pub mod regions;
mod sampler;

use std::sync::Arc;

use num_bigint::BigUint;

use crate::partition::model::Problem;
use crate::partition::runtime::{Meter, OutOfMemory, Settings};

pub use sampler::UniformSampler;

/// With larger groups, regions would only take far longer than the frontier to run out of memory too.
const TINY_GROUPS: u64 = 4;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CountMethod {
    Frontier,
    Regions,
}

impl CountMethod {
    pub fn accepts(self, problem: &Problem) -> bool {
        self == Self::Regions || frontier::accepts(problem)
    }

    pub async fn count(
        self,
        problem: &Arc<Problem>,
        settings: Settings,
        meter: &Meter,
    ) -> Result<BigUint, OutOfMemory> {
        match self {
            Self::Frontier => Box::pin(frontier::count(problem, settings, meter)).await,
            Self::Regions => Box::pin(regions::count(problem, settings, meter)).await,
        }
    }

    /// Gives `None` if there is no partition.
    pub async fn sampler(
        self,
        problem: &Arc<Problem>,
        settings: Settings,
        meter: &Meter,
    ) -> Result<Option<Arc<dyn UniformSampler>>, OutOfMemory> {
        match self {
            Self::Frontier => Box::pin(frontier::sampler(problem, settings, meter)).await,
            Self::Regions => Box::pin(regions::sampler(problem, settings, meter)).await,
        }
    }

    /// The method to try, and the one to try if that runs out of memory.
    fn choose(problem: &Problem) -> (Self, Option<Self>) {
        if !Self::Frontier.accepts(problem) {
            (Self::Regions, None)
        } else if problem.heaviest > 0 && regions::is_promising(problem) {
            // Sums multiply the frontier's states, but leave few groups to place.
            (Self::Regions, Some(Self::Frontier))
        } else {
            (Self::Frontier, (problem.hull.size.max <= TINY_GROUPS).then_some(Self::Regions))
        }
    }
}

pub async fn by_best_method<T>(
    problem: &Problem,
    meter: &Meter,
    work: impl AsyncFn(CountMethod) -> Result<T, OutOfMemory>,
) -> Result<T, OutOfMemory> {
    let (first, second) = CountMethod::choose(problem);
    match (work(first).await, second) {
        (Err(OutOfMemory), Some(second)) => {
            meter.start_over();
            work(second).await
        }
        (result, _) => result,
    }
}
