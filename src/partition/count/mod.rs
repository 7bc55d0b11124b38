//! Counting all partitions, and drawing from them uniformly, without listing them.

mod frontier;
pub mod regions;
mod weight;

use std::sync::Arc;

use num_bigint::BigUint;

use crate::partition::model::{Problem, Solution};
use crate::partition::runtime::{Meter, OutOfMemory, Random, Settings};

/// With larger groups, regions would only take far longer than the frontier to run out of memory too.
const TINY_GROUPS: u64 = 4;

/// All partitions of a problem, of which there is at least one.
pub trait Urn: Send + Sync {
    /// Overwrites `solution` with a partition, each with exactly the same chance. Its `slot_of` has a
    /// place for every site.
    fn draw(&self, random: &mut Random, solution: &mut Solution);
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Method {
    Frontier,
    Regions,
}

impl Method {
    pub fn applies(self, problem: &Problem) -> bool {
        self == Self::Regions || frontier::applies(problem)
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
    pub async fn urn(
        self,
        problem: &Arc<Problem>,
        settings: Settings,
        meter: &Meter,
    ) -> Result<Option<Arc<dyn Urn>>, OutOfMemory> {
        match self {
            Self::Frontier => Box::pin(frontier::urn(problem, settings, meter)).await,
            Self::Regions => Box::pin(regions::urn(problem, settings, meter)).await,
        }
    }

    /// The method to try, and the one to try if that runs out of memory.
    fn choose(problem: &Problem) -> (Self, Option<Self>) {
        if !Self::Frontier.applies(problem) {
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
    work: impl AsyncFn(Method) -> Result<T, OutOfMemory>,
) -> Result<T, OutOfMemory> {
    let (first, second) = Method::choose(problem);
    match (work(first).await, second) {
        (Err(OutOfMemory), Some(second)) => {
            meter.start_over();
            work(second).await
        }
        (result, _) => result,
    }
}
