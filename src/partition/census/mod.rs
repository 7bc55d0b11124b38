//! Counting all partitions, and drawing from them uniformly, without listing them.

mod frontier;
pub(super) mod regions;
mod sampler;
mod weight;

use std::sync::Arc;

use num_bigint::BigUint;

use super::control::{Control, MILLISECOND, Meter, Stop, Work};
use super::find::Settings;
use super::problem::{Numbering, Problem, Solution};
use super::random::Random;
use super::rules::Rules;
use super::{refute, schedule};
pub use sampler::Sampler;

/// How long the engines of `find` may look for a proof that there is nothing to count. They refute
/// grids that are far too large for a count.
const REFUTING_PER_CELL: Work = MILLISECOND / 20;

/// With larger groups, regions would only take far longer than the frontier to run out of memory too.
const TINY_GROUPS: u64 = 4;

/// The tables did not fit the memory limit.
#[derive(Debug, Clone, Copy)]
pub(super) struct OutOfMemory;

/// All partitions of a problem, of which there is at least one.
pub(super) trait Urn: Send + Sync {
    /// Overwrites `solution` with a partition, each with exactly the same chance. Its `slot_of` has a
    /// place for every site.
    fn draw(&self, random: &mut Random, solution: &mut Solution);
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Method {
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

async fn by_best_method<T>(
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

/// The problem, unless a quick look shows that it has no partition.
async fn unrefuted(rules: &Rules, settings: Settings, meter: &Meter) -> Option<Arc<Problem>> {
    let problem = Arc::new(refute::prepare(rules, meter).await.ok()?);
    let search = schedule::decide(&problem, Settings { threads: 1, ..settings }, meter);
    let is_refuted =
        matches!(meter.within(REFUTING_PER_CELL * problem.total.size, search).await, Some(Err(_)));
    (!is_refuted).then_some(problem)
}

pub(super) fn count(rules: &Rules, settings: Settings, control: &mut Control) -> Result<BigUint, Stop> {
    let meter = &Meter::default();
    let Some(problem) = control.run(meter, unrefuted(rules, settings, meter))? else {
        return Ok(BigUint::ZERO);
    };
    Ok(control.run(
        meter,
        by_best_method(&problem, meter, async |method| method.count(&problem, settings, meter).await),
    )??)
}

pub(super) fn sampler(rules: &Rules, settings: Settings, control: &mut Control) -> Result<Sampler, Stop> {
    let meter = &Meter::default();
    let Some(problem) = control.run(meter, unrefuted(rules, settings, meter))? else {
        return Ok(Sampler::empty());
    };
    let urn = by_best_method(&problem, meter, async |method| method.urn(&problem, settings, meter).await);
    let Some(urn) = control.run(meter, urn)?? else { return Ok(Sampler::empty()) };
    let numbering = control.run(meter, Numbering::new(&rules.grid, &problem, meter))?;
    Ok(Sampler::new(problem, urn, numbering, settings.seed))
}

impl From<OutOfMemory> for Stop {
    fn from(OutOfMemory: OutOfMemory) -> Self {
        Self::MemoryLimit
    }
}
