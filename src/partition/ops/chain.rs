//! The iterator over a Markov chain.

use std::fmt;
use std::iter::FusedIterator;
use std::marker::PhantomData;
use std::sync::Arc;

use super::find;
use crate::partition::bounds;
use crate::partition::chain::{Walker, Weighting};
use crate::partition::graph::{CellGraph, Map, Neighbourhood};
use crate::partition::model::{Numbering, Solution};
use crate::partition::result::{Ended, Labelling, Partition};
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
    /// `None` if there is no partition to start from.
    walk: Option<ChainRun>,
    neighbourhood: Arc<Neighbourhood>,
    kind: PhantomData<M>,
}

/// The state of a chain, apart from its map.
#[derive(Clone)]
struct ChainRun {
    walker: Walker,
    numbering: Numbering,
    control: Control,
    has_begun: bool,
    stop: Option<Stop>,
}

impl ChainRun {
    /// Gives `None` if there is no partition.
    fn new(
        rules: &CheckedRules,
        plan: Option<&Labelling>,
        weighting: Weighting,
        settings: Settings,
        meter: Meter,
    ) -> Result<Option<Self>, Error> {
        let find = || find::answer(rules.clone(), plan, settings, &meter);
        // Shortening borders would use up any limit, and leave nothing for the chain.
        let answer = if settings.compact { meter.sparing(find) } else { find() }?;
        let Ok(first) = answer else { return Ok(None) };
        let prepared = match weighting {
            Weighting::Uniform => bounds::prepare(rules, settings.memory, &meter),
            // This weighting counts the trees of the user's own graph, so cells that must be together are not merged.
            Weighting::SpanningTrees => bounds::prepare_on(
                CellGraph::new(&rules.neighbourhood, &meter)?,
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

    /// The next item, or `None` after a stop. The time between two calls is not on the clock.
    fn next(&mut self) -> Option<Labelling> {
        if self.stop.is_none() {
            self.control.resume();
            let meter = Meter::new(std::mem::take(&mut self.control));
            self.stop = self.advance(&meter).err();
            self.control = meter.into_control();
            self.control.pause();
        }
        if self.stop.is_none() { Some(self.numbering.labelling.clone()) } else { None }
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
    pub(crate) fn new(
        rules: CheckedRules,
        plan: Option<&Labelling>,
        weighting: Weighting,
        settings: Settings,
        meter: Meter,
    ) -> Result<Self, Error> {
        let walk = ChainRun::new(&rules, plan, weighting, settings, meter)?;
        Ok(Self { walk, neighbourhood: rules.neighbourhood, kind: PhantomData })
    }

    /// What has ended the chain, if anything has.
    #[must_use]
    pub fn stop(&self) -> Option<Stop> {
        self.walk.as_ref()?.stop
    }
}

impl<M: Map> Iterator for Chain<M> {
    type Item = Partition<M>;

    fn next(&mut self) -> Option<Partition<M>> {
        Some(Partition::new(&self.neighbourhood, self.walk.as_mut()?.next()?))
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
