//! The iterator over a Markov chain.

use std::fmt;
use std::iter::FusedIterator;
use std::sync::Arc;

use super::find;
use crate::partition::bounds;
use crate::partition::chain::{Walker, Weighting};
use crate::partition::graph::{CellGraph, Map};
use crate::partition::model::{Numbering, Solution};
use crate::partition::result::{Ended, Partition};
use crate::partition::rules::CheckedRules;
use crate::runtime::{Control, Meter, Settings, Stop};
use crate::{Error, Grid};

/// The iterator of [`Search::chain`](crate::Search::chain). It is empty if there is no partition. Otherwise it ends only at a limit
/// or a cancel, and [`stop`](Self::stop) then says which.
///
/// ```
/// use equipart::{Grid, Search, Weighting};
///
/// let search = Search::new(&Grid::filled(9, 9, 1)?, 9).seed(7);
/// let mut chain = search.chain(Weighting::Uniform)?;
/// for layout in chain.by_ref().step_by(50).take(3) {
///     search.verify(&layout)?;
/// }
/// assert_eq!(chain.stop(), None);
/// # Ok::<(), equipart::Error>(())
/// ```
#[derive(Clone)]
#[must_use = "iterators are lazy"]
pub struct Chain<M = Grid> {
    pub(crate) walk: Option<Walk>,
    pub(crate) map: M,
}

#[derive(Clone)]
pub struct Walk {
    walker: Walker,
    numbering: Numbering,
    control: Control,
    has_begun: bool,
    stop: Option<Stop>,
}

impl Walk {
    /// Gives `None` if there is no partition.
    pub fn new(
        rules: &CheckedRules,
        plan: Option<&Partition>,
        weighting: Weighting,
        settings: Settings,
        meter: Meter,
    ) -> Result<Option<Self>, Error> {
        let find = || find::outcome(rules.clone(), plan, settings, &meter);
        // Shortening could take all of a limit.
        let outcome = if settings.compact { meter.sparing(find) } else { find() }?;
        let Some(first) = outcome.into_partition() else { return Ok(None) };
        let prepared = match weighting {
            Weighting::Uniform => bounds::prepare(rules, settings.memory, &meter),
            // Merged cells would have other numbers of trees.
            Weighting::SpanningTrees => bounds::prepare_on(
                CellGraph::new(&rules.grid, &rules.neighbourhood, &meter)?,
                rules,
                settings.memory,
                &meter,
            ),
        };
        let Ok(problem) = Ended::split(prepared)?.map(Arc::new) else { return Ok(None) };
        let numbering = Numbering::new(rules, &problem, &meter)?;
        let solution = Solution::of(&first, &problem, &meter)?;
        let walker = Walker::new(problem, solution, weighting, settings.seed, &meter)?;
        let mut control = meter.into_control();
        control.forget_progress();
        control.pause();
        Ok(Some(Self { walker, numbering, control, has_begun: false, stop: None }))
    }

    /// The time between two calls is not on the clock.
    fn next(&mut self) -> Option<Partition> {
        if self.stop.is_none() {
            self.control.resume();
            let meter = Meter::new(std::mem::take(&mut self.control));
            self.stop = self.advance(&meter).err();
            self.control = meter.into_control();
            self.control.pause();
        }
        self.stop.is_none().then(|| self.numbering.partition.clone())
    }

    fn advance(&mut self, meter: &Meter) -> Result<(), Stop> {
        meter.check()?;
        if std::mem::replace(&mut self.has_begun, true) {
            self.walker.advance(meter)?;
        }
        self.numbering.write(&self.walker.problem, &self.walker.solution, meter)
    }
}

impl<M> Chain<M> {
    /// What has ended it, if anything has.
    #[must_use]
    pub fn stop(&self) -> Option<Stop> {
        self.walk.as_ref()?.stop
    }
}

impl<M: Map> Iterator for Chain<M> {
    type Item = Partition<M>;

    fn next(&mut self) -> Option<Partition<M>> {
        Some(self.walk.as_mut()?.next()?.on(&self.map))
    }
}

impl<M: Map> FusedIterator for Chain<M> {}

impl<M> fmt::Debug for Chain<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Chain")
            .field("is_empty", &self.walk.is_none())
            .field("stop", &self.stop())
            .finish_non_exhaustive()
    }
}
