//! The iterator over a chain: first the partition that `find` gives, and then exact draws if those are cheap, or else the states
//! of a Markov chain. Rivals from further runs of `find` tell whether that is stuck.

use std::fmt;
use std::iter::FusedIterator;
use std::marker::PhantomData;
use std::sync::Arc;

use super::find;
use crate::error::Advice;
use crate::partition::bounds;
use crate::partition::chain::watch::{Finding, Watch};
use crate::partition::chain::{MakeSampler, Walker, Weighting, exact_sampler};
use crate::partition::count::{ExactSampler, frontier};
use crate::partition::graph::{CellGraph, Map, Neighbourhood};
use crate::partition::model::{Numbering, Problem, Solution};
use crate::partition::result::{Ended, Labelling, Partition};
use crate::partition::rules::CheckedRules;
use crate::runtime::{Control, MILLISECOND, Meter, Random, Settings, Stop, Work, cost, report};
use crate::{Error, Grid};

/// The iterator of [`Search::chain`](crate::Search::chain). It is empty if there is no partition. Otherwise it ends only after one
/// `Err`: at a limit, at a cancel, or when it is [stuck](Stop::Stuck).
///
/// ```
/// use equipart::{Grid, Search, Weighting};
///
/// let search = Search::new(&Grid::filled(5, 5, 1)?, 5).seed(7);
/// for layout in search.chain(Weighting::Uniform)?.take(3) {
///     search.verify(&layout?)?;
/// }
/// # Ok::<(), equipart::Error>(())
/// ```
///
/// `skip`, `step_by` and `nth` never pass over the `Err`, so leaving out the first items can't hide a stop. It may then come
/// twice.
#[derive(Clone)]
#[must_use = "iterators are lazy"]
pub struct Chain<M = Grid> {
    /// `None` if there is no partition to start from, or the chain has ended.
    run: Option<ChainRun>,
    /// An error that `nth` has given, and that is still to be given again.
    repeated: Option<Error>,
    neighbourhood: Arc<Neighbourhood>,
    kind: PhantomData<M>,
}

/// The state of a chain, apart from its map.
#[derive(Clone)]
struct ChainRun {
    target: Target,
    stage: Stage,
    /// The first partition, or the latest exact draw.
    solution: Solution,
    numbering: Numbering,
    control: Control,
}

#[derive(Clone)]
enum Stage {
    Fresh,
    /// The first item has been given. The method is chosen for the second, so that the first comes as soon as `find` does.
    Begun,
    Drawing(Arc<dyn ExactSampler>, Random),
    Walking(Box<Walk>),
}

/// What a chain draws from.
#[derive(Clone)]
struct Target {
    rules: CheckedRules,
    problem: Arc<Problem>,
    weighting: Weighting,
    make_sampler: MakeSampler,
    settings: Settings,
    /// The work that the first partition took.
    finding_work: Work,
}

/// The work that may go into the tables for exact draws before a Markov chain is run instead. It is lost if they are not
/// finished, so most maps get only `GLANCE_WORK`. A map gets all of it if it has up to `SMALL_MAP` cells, or up to `SMALL_GROUP`
/// to a group, or under the uniform weighting a frontier of up to `NARROW_FRONTIER` cells.
const EXACT_WORK: Work = 300 * MILLISECOND;
const GLANCE_WORK: Work = 5 * MILLISECOND;
const SMALL_MAP: u64 = 100;
const SMALL_GROUP: u64 = 8;
const NARROW_FRONTIER: usize = 7;

/// Before a stuck chain gives up, it tries for exact draws again with this many times the work.
const LAST_RESORT: Work = 6;

/// The work of an exact draw, for each cell.
const DRAW_WORK: Work = 30;

impl ChainRun {
    /// Gives `None` if there is no partition.
    fn new(
        mut rules: CheckedRules,
        plan: Option<&Labelling>,
        weighting: Weighting,
        make_sampler: MakeSampler,
        settings: Settings,
        meter: Meter,
    ) -> Result<Option<Self>, Error> {
        if weighting == Weighting::WeightedTrees
            && let Some(walled) = rules.neighbourhood.without_free_borders(&meter)?
        {
            // A group has a spanning tree of positive weight only if it is connected without the edges of weight 0, so those
            // become walls.
            rules.neighbourhood = Arc::new(walled);
        }
        let find = || find::answer(rules.clone(), plan, settings, &meter);
        // Shortening borders would use up any limit, and leave nothing for the chain.
        let answer = if settings.compact { meter.sparing(find) } else { find() }?;
        let Ok(first) = answer else { return Ok(None) };
        let finding_work = meter.total();
        let prepared = if weighting == Weighting::Uniform {
            bounds::prepare(&rules, settings.memory, &meter)
        } else {
            // The trees are those of the user's own graph, so cells that must be together are not merged.
            bounds::prepare_on(CellGraph::new(&rules.neighbourhood, &meter)?, &rules, settings.memory, &meter)
        };
        let Ok(problem) = Ended::split(prepared)?.map(Arc::new) else { return Ok(None) };
        let mut numbering = Numbering::new(&rules, &problem, &meter)?;
        let solution = Solution::of(&first, &problem, &meter)?;
        numbering.write(&problem, &solution, &meter)?;
        let target = Target { rules, problem, weighting, make_sampler, settings, finding_work };
        let mut control = meter.into_control();
        control.make_endless();
        control.pause();
        Ok(Some(Self { target, stage: Stage::Fresh, solution, numbering, control }))
    }

    /// The next item. The time between two calls is not on the clock.
    fn next(&mut self) -> Result<Labelling, Error> {
        // The first item can't fail. `step_by` may throw it away unseen, and the chain would then look empty.
        if matches!(self.stage, Stage::Fresh) {
            self.stage = Stage::Begun;
            return Ok(self.numbering.labelling.clone());
        }
        self.control.resume();
        let meter = Meter::new(std::mem::take(&mut self.control));
        meter.check()?;
        self.advance(&meter)?;
        let solution = match &self.stage {
            Stage::Walking(walk) => &walk.walker.solution,
            _ => &self.solution,
        };
        self.numbering.write(&self.target.problem, solution, &meter)?;
        self.control = meter.into_control();
        self.control.pause();
        Ok(self.numbering.labelling.clone())
    }

    fn advance(&mut self, meter: &Meter) -> Result<(), Error> {
        let target = &self.target;
        loop {
            self.stage = match &mut self.stage {
                Stage::Fresh | Stage::Begun => match target.exact_draws(1, meter)? {
                    Some(drawing) => drawing,
                    None => Stage::Walking(Box::new(Walk::new(target, self.solution.clone(), meter)?)),
                },
                Stage::Drawing(sampler, random) => {
                    sampler.draw(random, &mut self.solution);
                    return Ok(meter.spend(DRAW_WORK * target.problem.total.size)?);
                }
                Stage::Walking(walk) => {
                    if walk.advance(target, meter)? != Finding::Stuck {
                        return Ok(());
                    }
                    let stuck = Error::Stopped { why: Stop::Stuck, advice: target.advice() };
                    target.exact_draws(LAST_RESORT, meter)?.ok_or(stuck)?
                }
            };
        }
    }
}

impl Target {
    /// Tries to build the tables for exact draws, with `effort` times the usual work. Gives `None` if they need more work or memory.
    fn exact_draws(&self, effort: Work, meter: &Meter) -> Result<Option<Stage>, Stop> {
        let Self { problem, weighting, make_sampler, settings, .. } = self;
        let is_small = problem.total.size <= SMALL_MAP.max(SMALL_GROUP * problem.k as u64);
        let is_promising = is_small
            || *weighting == Weighting::Uniform
                && frontier::order(problem, meter)?.is_some_and(|order| order.places <= NARROW_FRONTIER);
        let work = if is_promising { EXACT_WORK } else { GLANCE_WORK };
        let sampler = make_sampler(problem, *weighting, effort * work, settings.memory, meter)?;
        let outcome = if sampler.is_some() { "has" } else { "has no" };
        report!(info, "the chain {outcome} tables for exact draws after {} units of work", meter.total());
        Ok(sampler.map(|sampler| Stage::Drawing(sampler, Random::new(!settings.seed))))
    }

    /// A chain from what `find` gives with this seed, unless that takes more than `patience`.
    fn rival(&self, seed: u64, patience: Work, meter: &Meter) -> Result<Option<Walker>, Error> {
        // With more threads, the result would depend on timing.
        let settings = Settings { seed, threads: 1, compact: false, ..self.settings };
        let answer = meter.within(patience, || find::answer(self.rules.clone(), None, settings, meter))?;
        let Some(Ok(start)) = answer else { return Ok(None) };
        let solution = Solution::of(&start, &self.problem, meter)?;
        Ok(Some(self.walker(solution, settings, meter)?))
    }

    fn walker(&self, start: Solution, settings: Settings, meter: &Meter) -> Result<Walker, Stop> {
        Walker::new(Arc::clone(&self.problem), start, self.weighting, self.make_sampler, settings, meter)
    }

    /// The advice in the error for a stuck chain: the change to the question that is likeliest to help.
    fn advice(&self) -> Advice {
        let rules = &self.rules;
        let is_exact = rules.quantities.iter().any(|quantity| quantity.is_exact && quantity.can_bind());
        Advice(if !rules.together.is_empty() {
            "; keep fewer places together, or make the edges between them heavy and use `Weighting::WeightedTrees`"
        } else if rules.own.is_some() {
            "; let your own rules allow more groups, or drop them and filter the items"
        } else if is_exact {
            "; give the exact rules a tolerance"
        } else if self.weighting == Weighting::WeightedTrees {
            "; make the heavy edges lighter, or widen the tolerances"
        } else if self.weighting == Weighting::Uniform {
            "; widen the tolerances, or use `Weighting::SpanningTrees`, which moves large groups far sooner"
        } else {
            "; widen the tolerances, use fewer pins and places that must be apart, or link any islands"
        })
    }
}

/// At first, `find` is run up to this many times for a rival, since it may give the chain's own start again.
const FIRST_SEARCHES: usize = 4;

/// A search for a rival may take twice the work of the first partition and `SEARCH_WORK`, or one part in `SEARCH_SHARE` of all work
/// so far. The next is due once that work has grown `SEARCH_SPACING` times. So a long run meets several rivals, but spends little
/// of its time on them.
const SEARCH_WORK: Work = 100 * MILLISECOND;
const SEARCH_SHARE: Work = 8;
const SEARCH_SPACING: Work = 4;

/// A Markov chain, and the rival that it is now compared with.
#[derive(Clone)]
struct Walk {
    walker: Walker,
    watch: Option<Watch>,
    /// The total work at which to search for the next rival. It is `None` before the first round.
    next_search: Option<Work>,
    seeds: Random,
}

impl Walk {
    fn new(target: &Target, start: Solution, meter: &Meter) -> Result<Self, Stop> {
        let walker = target.walker(start, target.settings, meter)?;
        Ok(Self { walker, watch: None, next_search: None, seeds: Random::new(target.settings.seed) })
    }

    /// Takes one round. The first call takes more, until the first rival agrees or it can tell whether the chain is stuck, so
    /// that a short run is checked too. Later calls can't, because a number of rounds that depended on the states would change
    /// the distribution.
    fn advance(&mut self, target: &Target, meter: &Meter) -> Result<Finding, Error> {
        let is_first = self.next_search.is_none();
        let is_due = self.watch.is_none() && self.next_search.is_none_or(|due| meter.total() >= due);
        if is_due {
            self.seek_rival(if is_first { FIRST_SEARCHES } else { 1 }, target, meter)?;
        }
        let mut finding = Finding::Agreed;
        if let Some(watch) = &mut self.watch {
            finding = watch.advance(&mut self.walker, meter)?;
            while is_first && finding == Finding::TooEarly {
                finding = watch.advance(&mut self.walker, meter)?;
            }
        } else {
            self.walker.advance(meter)?;
        }
        let has_agreed = finding == Finding::Agreed && self.watch.take().is_some();
        if is_due || has_agreed {
            self.next_search = Some(meter.total().saturating_mul(SEARCH_SPACING));
        }
        Ok(finding)
    }

    fn seek_rival(&mut self, searches: usize, target: &Target, meter: &Meter) -> Result<(), Error> {
        for _ in 0..searches {
            let patience = (2 * target.finding_work + SEARCH_WORK).max(meter.total() / SEARCH_SHARE);
            if let Some(rival) = target.rival(self.seeds.bits(), patience, meter)? {
                self.watch = Watch::new(&mut self.walker, rival, meter)?;
            }
            if self.watch.is_some() {
                break;
            }
            meter.spend(cost::ATTEMPT)?;
        }
        Ok(())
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
        let neighbourhood = Arc::clone(&rules.neighbourhood);
        let run = ChainRun::new(rules, plan, weighting, exact_sampler, settings, meter)?;
        Ok(Self { run, repeated: None, neighbourhood, kind: PhantomData })
    }
}

impl<M: Map> Iterator for Chain<M> {
    type Item = Result<Partition<M>, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        let Some(run) = &mut self.run else { return self.repeated.take().map(Err) };
        let item = run.next();
        if item.is_err() {
            self.run = None;
        }
        Some(item.map(|labelling| Partition::new(&self.neighbourhood, labelling)))
    }

    /// Passes over partitions only. An `Err` is given in place of the item that was asked for, and once more by the next call,
    /// since `skip` may throw the result of this one away.
    fn nth(&mut self, n: usize) -> Option<Self::Item> {
        let was_running = self.run.is_some();
        let mut item = self.next()?;
        for _ in 0..n {
            if item.is_err() {
                break;
            }
            item = self.next()?;
        }
        if was_running {
            self.repeated = item.as_ref().err().cloned();
        }
        Some(item)
    }
}

impl<M: Map> FusedIterator for Chain<M> {}

impl<M> fmt::Debug for Chain<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Chain").field("has_ended", &self.run.is_none()).finish_non_exhaustive()
    }
}
