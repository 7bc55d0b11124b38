//! The iterator over random partitions.

use std::fmt;
use std::iter::FusedIterator;
use std::sync::Arc;

use super::count::unrefuted;
use crate::Grid;
use crate::partition::count::{self, UniformSampler};
use crate::partition::graph::Map;
use crate::partition::model::{Numbering, Problem, Solution};
use crate::partition::result::Partition;
use crate::partition::rules::CheckedRules;
use crate::runtime::{Meter, Random, Settings, Stop};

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
    pub(crate) draws: Option<Draws>,
    pub(crate) map: M,
}

#[derive(Clone)]
pub struct Draws {
    problem: Arc<Problem>,
    sampler: Arc<dyn UniformSampler>,
    numbering: Numbering,
    solution: Solution,
    random: Random,
}

impl Draws {
    fn next(&mut self) -> Partition {
        let Self { problem, sampler, numbering, solution, random } = self;
        sampler.draw(random, solution);
        Meter::unlimited(|meter| numbering.write(problem, solution, meter));
        numbering.partition.clone()
    }
}

impl<M: Map> Iterator for Sampler<M> {
    type Item = Partition<M>;

    fn next(&mut self) -> Option<Partition<M>> {
        Some(self.draws.as_mut()?.next().on(&self.map))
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

/// Gives `None` if there is no partition.
#[inline]
pub fn draws(rules: &CheckedRules, settings: Settings, meter: &Meter) -> Result<Option<Draws>, Stop> {
    let Some(problem) = unrefuted(rules, settings, meter)? else { return Ok(None) };
    let Some(sampler) = count::count(&problem, count::Purpose::Sample, settings, meter)?.sampler else {
        return Ok(None);
    };
    let numbering = Numbering::new(rules, &problem, meter)?;
    let solution = Solution::blank(&problem, meter)?;
    Ok(Some(Draws { problem, sampler, numbering, solution, random: Random::new(settings.seed) }))
}
