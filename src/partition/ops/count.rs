//! Counting all partitions, and drawing from them at random with the tables of a count.

use std::fmt;
use std::iter::FusedIterator;
use std::marker::PhantomData;
use std::sync::Arc;

use num_bigint::BigUint;

use crate::Grid;
use crate::partition::count::ExactSampler;
use crate::partition::graph::{Map, Neighbourhood};
use crate::partition::model::{Numbering, Problem, Solution};
use crate::partition::result::{Ended, Labelling, Partition};
use crate::partition::rules::CheckedRules;
use crate::partition::{bounds, count, portfolio};
use crate::runtime::{MILLISECOND, Meter, Random, Settings, Stop, Work};

/// The work for each cell that the engines of `find` may spend on proving that there is nothing to count. They refute grids
/// that are far too large for a count, but on any other grid this work is lost.
const REFUTING_PER_CELL: Work = MILLISECOND / 20;

/// The problem, unless a quick look shows that it has no partition.
fn unrefuted(rules: &CheckedRules, settings: Settings, meter: &Meter) -> Result<Option<Arc<Problem>>, Stop> {
    let Ok(problem) = Ended::split(bounds::prepare(rules, settings.memory, meter))?.map(Arc::new) else {
        return Ok(None);
    };
    let search = || Ended::split(portfolio::decide(&problem, Settings { threads: 1, ..settings }, meter));
    match meter.within(REFUTING_PER_CELL * problem.total.size, search)? {
        Some(Err(_)) => Ok(None),
        _ => Ok(Some(problem)),
    }
}

#[inline]
pub fn count(rules: &CheckedRules, settings: Settings, meter: &Meter) -> Result<BigUint, Stop> {
    let Some(problem) = unrefuted(rules, settings, meter)? else { return Ok(BigUint::ZERO) };
    Ok(count::count(&problem, count::Purpose::Count, settings, meter)?.count)
}

/// The iterator of [`Search::sampler`](crate::Search::sampler): independent draws, in which every
/// partition has exactly the same chance. It never ends, unless there is no partition at all.
///
/// A clone shares the tables, and repeats the draws that the original has still to make.
///
/// ```
/// use equipart::{Grid, Search};
///
/// let search = Search::new(&Grid::filled(6, 6, 1)?, 6).seed(7);
/// for layout in search.sampler()?.take(3) {
///     search.verify(&layout)?;
/// }
/// # Ok::<(), equipart::Error>(())
/// ```
#[derive(Clone)]
#[must_use = "iterators are lazy"]
pub struct Sampler<M = Grid> {
    /// `None` if there is no partition to draw.
    draws: Option<Draws>,
    neighbourhood: Arc<Neighbourhood>,
    kind: PhantomData<M>,
}

#[derive(Clone)]
struct Draws {
    problem: Arc<Problem>,
    sampler: Arc<dyn ExactSampler>,
    numbering: Numbering,
    solution: Solution,
    random: Random,
}

impl Draws {
    /// Gives `None` if there is no partition.
    #[inline]
    fn new(rules: &CheckedRules, settings: Settings, meter: &Meter) -> Result<Option<Self>, Stop> {
        let Some(problem) = unrefuted(rules, settings, meter)? else { return Ok(None) };
        let Some(sampler) = count::count(&problem, count::Purpose::Sample, settings, meter)?.sampler else {
            return Ok(None);
        };
        let numbering = Numbering::new(rules, &problem, meter)?;
        let solution = Solution::blank(&problem, meter)?;
        Ok(Some(Self { problem, sampler, numbering, solution, random: Random::new(settings.seed) }))
    }

    fn next(&mut self) -> Labelling {
        let Self { problem, sampler, numbering, solution, random } = self;
        sampler.draw(random, solution);
        Meter::unlimited(|meter| numbering.write(problem, solution, meter));
        numbering.labelling.clone()
    }
}

impl<M: Map> Sampler<M> {
    pub(crate) fn new(rules: CheckedRules, settings: Settings, meter: &Meter) -> Result<Self, Stop> {
        let draws = Draws::new(&rules, settings, meter)?;
        Ok(Self { draws, neighbourhood: rules.neighbourhood, kind: PhantomData })
    }
}

impl<M: Map> Iterator for Sampler<M> {
    type Item = Partition<M>;

    fn next(&mut self) -> Option<Partition<M>> {
        Some(Partition::new(&self.neighbourhood, self.draws.as_mut()?.next()))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        if self.draws.is_some() { (usize::MAX, None) } else { (0, Some(0)) }
    }
}

impl<M: Map> FusedIterator for Sampler<M> {}

impl<M> fmt::Debug for Sampler<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sampler").field("is_empty", &self.draws.is_none()).finish_non_exhaustive()
    }
}
