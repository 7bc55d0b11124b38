//! Counting all partitions, and drawing from them uniformly, without listing them.

mod frontier;
mod path_count;
pub mod regions;
mod sampler;

use std::sync::Arc;

use crate::partition::model::Problem;
use crate::partition::runtime::{Meter, OutOfMemory, Settings};
pub use sampler::{Counted, UniformSampler};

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

    pub async fn run(
        self,
        problem: &Arc<Problem>,
        wants_sampler: bool,
        settings: Settings,
        meter: &Meter,
    ) -> Result<Counted, OutOfMemory> {
        match self {
            Self::Frontier => Box::pin(frontier::count(problem, wants_sampler, settings, meter)).await,
            Self::Regions => Box::pin(regions::count(problem, wants_sampler, settings, meter)).await,
        }
    }
}

/// Counts by the method that suits the problem, and by the other if the first runs out of memory.
pub async fn count(
    problem: &Arc<Problem>,
    wants_sampler: bool,
    settings: Settings,
    meter: &Meter,
) -> Result<Counted, OutOfMemory> {
    use CountMethod::{Frontier, Regions};
    let (first, second) = if !Frontier.accepts(problem) {
        (Regions, None)
    } else if problem.heaviest > 0 && regions::is_promising(problem) {
        // Sums multiply the frontier's states, but leave few groups to place.
        (Regions, Some(Frontier))
    } else {
        (Frontier, (problem.hull.size.max <= TINY_GROUPS).then_some(Regions))
    };
    match (first.run(problem, wants_sampler, settings, meter).await, second) {
        (Err(OutOfMemory), Some(second)) => {
            meter.start_over();
            second.run(problem, wants_sampler, settings, meter).await
        }
        (result, _) => result,
    }
}
