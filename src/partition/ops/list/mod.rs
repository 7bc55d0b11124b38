//! Listing every partition, each exactly once.
//!
//! The first result comes from the engines of `find`, which reach one partition, or show that there is none, far sooner than a search
//! that must be able to reach them all. The others come from such a complete search, the [`Lister`]. While that is slow to give any,
//! a [`Scout`] runs `find` again with other seeds. Each side skips what the other has given.

mod lister;
mod writer;

use std::iter::FusedIterator;
use std::marker::PhantomData;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Duration;

use rustc_hash::FxHashSet;

use crate::partition::exact::Step;
use crate::partition::graph::{Map, Neighbourhood};
use crate::partition::model::{Costs, Numbering, Problem, Solution};
use crate::partition::ops::find::{self, Solved};
use crate::partition::portfolio;
use crate::partition::result::{Ended, Labelling, Partition};
use crate::partition::rules::CheckedRules;
use crate::runtime::{Budget, Control, MILLISECOND, Meter, Random, Settings, Work, bytes_of, luby};
use crate::{Error, Grid};

pub use lister::Lister;

/// At most this many results pass between two looks at the clock. A look costs about as much as a result.
const BURST: usize = 64;

/// If the user's callback takes longer than this for one batch of results, the clock is checked after every result.
const LONGEST_BURST: Duration = Duration::from_millis(1);

/// A listing that lends out each partition in turn.
#[derive(Debug, Clone)]
pub struct Listing {
    rules: CheckedRules,
    settings: Settings,
    state: ListingStage,
}

#[derive(Debug, Clone)]
enum ListingStage {
    Fresh,
    Running(Box<RunningListing>),
    Ended,
}

#[derive(Debug, Clone)]
struct RunningListing {
    problem: Arc<Problem>,
    numbering: Numbering,
    /// The listing's first result. Finding it took `first_work`.
    first: Solution,
    first_work: Work,
    /// The complete search, and the scout that reruns `find` with other seeds. Both are made when first needed, since many
    /// callers want only one result.
    lister: Option<Lister>,
    scout: Option<Scout>,
}

/// Which search holds the latest result: the complete search (the lister), or the reruns of `find` (the scout). The very first
/// result counts as the lister's.
#[derive(Clone, Copy)]
enum ResultSource {
    Lister,
    Scout,
}

impl Listing {
    pub fn new(rules: CheckedRules, settings: Settings) -> Self {
        Self { rules, settings: Settings { compact: false, ..settings }, state: ListingStage::Fresh }
    }

    /// The next partition. After a stop there are no more.
    pub fn next(&mut self, meter: &Meter) -> Result<Option<&mut Labelling>, Error> {
        let source = match &mut self.state {
            ListingStage::Fresh => self.start(meter),
            // One group can take all cells in only one way.
            ListingStage::Running(running) if running.problem.k > 1 => {
                running.advance(&self.rules, self.settings, meter)
            }
            _ => Ok(None),
        };
        if !matches!(source, Ok(Some(_))) {
            self.state = ListingStage::Ended;
        }
        Ok(match (source?, &mut self.state) {
            (Some(ResultSource::Lister), ListingStage::Running(running)) => {
                Some(&mut running.numbering.labelling)
            }
            (_, ListingStage::Running(running)) => {
                running.scout.as_mut().and_then(|scout| scout.latest.as_mut())
            }
            _ => None,
        })
    }

    /// Calls `visit` with each partition until it returns `Break`.
    #[inline]
    pub fn for_each(
        mut self,
        meter: &Meter,
        mut visit: impl FnMut(&mut Labelling) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        let mut burst = 0;
        let mut before = meter.control().elapsed();
        while let Some(partition) = self.next(meter)? {
            if visit(partition).is_break() {
                break;
            }
            if let ListingStage::Running(running) = &mut self.state
                && running.stream(burst, meter, &mut visit).is_break()
            {
                break;
            }
            let now = meter.control().elapsed();
            // `burst` is how many results are given without a check of the limits. It depends on timing, so under a work limit it
            // stays 0, and the listing always stops at the same result.
            burst = if !meter.control().has_work_limit() && now.saturating_sub(before) < LONGEST_BURST {
                (2 * burst + 1).min(BURST)
            } else {
                0
            };
            before = now;
        }
        Ok(())
    }

    fn start(&mut self, meter: &Meter) -> Result<Option<ResultSource>, Error> {
        meter.check()?;
        let Ok(solved) = Solved::new(self.rules.clone(), None, None, self.settings, meter)? else {
            return Ok(None);
        };
        self.start_with(solved.problem, &solved.solution, meter).map(|()| Some(ResultSource::Lister))
    }

    /// Verifies the first result, and begins the listing with it.
    pub fn start_with(
        &mut self,
        problem: Arc<Problem>,
        first: &Solution,
        meter: &Meter,
    ) -> Result<(), Error> {
        let numbering = find::verified(&self.rules, &problem, first, &Costs::NONE, meter)?;
        let running = RunningListing {
            problem,
            numbering,
            first: first.clone(),
            first_work: meter.total(),
            lister: None,
            scout: None,
        };
        self.state = ListingStage::Running(Box::new(running));
        Ok(())
    }
}

impl RunningListing {
    /// Lets the complete search and reruns of `find` take turns until one has a new partition. Gives `None` when there are no
    /// more.
    fn advance(
        &mut self,
        rules: &CheckedRules,
        settings: Settings,
        meter: &Meter,
    ) -> Result<Option<ResultSource>, Error> {
        let Self { problem, numbering, first, first_work, .. } = self;
        let scout = self.scout.get_or_insert_with(|| {
            Scout::new(&numbering.labelling, *first_work, Lister::set_up(problem), settings)
        });
        loop {
            // The caller may have spent any time on the last result.
            meter.check()?;
            if scout.is_due() {
                if scout.attempt(rules, problem, settings, meter)? {
                    return Ok(Some(ResultSource::Scout));
                }
                continue;
            }
            let lister = match &mut self.lister {
                Some(lister) => lister,
                None => {
                    self.lister.insert(Lister::new(rules.place_count(), problem, first, settings, meter)?)
                }
            };
            match lister.next(problem, numbering, scout.lister_turn(), meter)? {
                Step::Exhausted => return Ok(None),
                Step::Paused => scout.note_idle_turn(),
                Step::Found if scout.lets_pass(&numbering.labelling.labels) => {
                    return Ok(Some(ResultSource::Lister));
                }
                Step::Found => {}
            }
        }
    }

    /// Visits up to `most` partitions that take no more than a slice of work together.
    #[inline]
    fn stream(
        &mut self,
        mut most: usize,
        meter: &Meter,
        visit: &mut impl FnMut(&mut Labelling) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let mut flow = ControlFlow::Continue(());
        // Results come in batches only once the reruns of `find` have ended. A batch's size depends on timing, which must not
        // change the order of the results.
        if most > 0
            && let Some(lister) = &mut self.lister
            && let Some(scout) = &mut self.scout
            && !scout.is_active
        {
            // The returned step can be ignored, because a search that is exhausted says so again when it is next asked.
            lister.stream(&mut self.numbering.labelling, meter, |partition| {
                if scout.lets_pass(&partition.labels) {
                    flow = visit(partition);
                }
                most -= 1;
                most > 0 && flow.is_continue()
            });
        }
        flow
    }
}

/// The iterator of [`Search::iter`](crate::Search::iter). It ends after one `Err`.
///
/// ```
/// use equipart::{Grid, Partition, Search};
///
/// let listing = Search::new(&Grid::filled(2, 2, 1)?, 2).iter()?;
/// let all: Vec<Partition> = listing.collect::<Result<_, _>>()?;
/// assert_eq!(all.len(), 2);
/// # Ok::<(), equipart::Error>(())
/// ```
#[derive(Debug, Clone)]
#[must_use = "iterators are lazy"]
pub struct Iter<M = Grid> {
    listing: Listing,
    control: Control,
    neighbourhood: Arc<Neighbourhood>,
    kind: PhantomData<M>,
}

impl<M> Iter<M> {
    pub(crate) fn new(listing: Listing, control: Control, neighbourhood: &Arc<Neighbourhood>) -> Self {
        Self { listing, control, neighbourhood: Arc::clone(neighbourhood), kind: PhantomData }
    }
}

impl<M: Map> Iterator for Iter<M> {
    type Item = Result<Partition<M>, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        let next = next(&mut self.listing, &mut self.control);
        next.map(|next| next.map(|labelling| Partition::new(&self.neighbourhood, labelling.clone())))
    }
}

/// Takes the next result. Only the time spent in this function counts towards the time limit, and not the caller's time between results.
fn next<'a>(listing: &'a mut Listing, control: &mut Control) -> Option<Result<&'a mut Labelling, Error>> {
    control.resume();
    let meter = Meter::new(std::mem::take(control));
    let next = listing.next(&meter);
    *control = meter.into_control();
    control.pause();
    next.transpose()
}

impl<M: Map> FusedIterator for Iter<M> {}

/// The iterator of [`partitions`](crate::partitions). See there for an example.
#[derive(Debug, Clone)]
#[must_use = "iterators are lazy"]
pub struct Partitions(pub(crate) Iter);

impl Iterator for Partitions {
    type Item = Partition;

    fn next(&mut self) -> Option<Partition> {
        // This search has no limits, so only a fault can give an error. Returning `None` would wrongly claim that there are no
        // more partitions.
        self.0.next().map(|next| next.expect("the verifier accepts what the engines find"))
    }
}

impl FusedIterator for Partitions {}

/// Once the complete search has given this many results, `find` is no longer rerun for more. On a grid of up to `SMALL_GRID`
/// places that happens sooner, because the complete search does not get lost there, and recording its results would slow it.
const LISTED_ALONE_FROM: usize = 4096;
const LISTED_ALONE_ON_SMALL_GRID: usize = 16;
const SMALL_GRID: usize = 100;

/// The bytes that remembering one result of a rerun of `find` takes, besides its labels.
const FOUND_BYTES: usize = 96;

/// The complete search may work at least this long without a result before `find` is rerun with another seed.
const SHORTEST_TURN: Work = 4 * MILLISECOND;

/// While the complete search gives nothing, reruns of `find` get this many times its work if they find new partitions, and this
/// many times less if they don't.
const PREFERENCE: Work = 4;

/// Finds further results with the engines of `find`, for as long as the lister is slow to give any.
///
/// A search that must reach every partition can be lost for ever in its first dead end, while `find` with another seed is done at once.
#[derive(Debug, Clone)]
pub struct Scout {
    first: FirstResult,
    /// The labels of the partitions from reruns of `find` that the complete search has yet to meet, and must skip.
    found: FxHashSet<Vec<u32>>,
    /// The labels of the complete search's results, back to back, so that a rerun of `find` does not repeat one.
    listed: Vec<u32>,
    /// Whether `find` may still be rerun. That ends for good once the complete search has given enough results, or memory is
    /// full.
    is_active: bool,
    budget: Budget,
    /// The work that the first result took.
    usual_work: Work,
    /// The work that the complete search has done without a result, less a charge for each rerun of `find`. While it is positive,
    /// `find` is rerun.
    credit: i64,
    attempts: u64,
    /// The partition that the latest successful rerun of `find` gave.
    pub latest: Option<Labelling>,
}

/// The listing's first result, which came from `find`, and which the complete search must skip. It is kept apart from the results
/// of reruns of `find`, because most listings have none of those, and then need no hashing.
#[derive(Debug, Clone)]
struct FirstResult {
    /// The labels of the listing's first result. They are cleared once the complete search has met and skipped it.
    labels: Vec<u32>,
    /// A place whose label differed between the latest result and the first. The next result most likely differs there too, so it
    /// is compared first.
    difference: usize,
}

impl Scout {
    /// `usual_work` is what the `first` result took, and `set_up` is about the work that the complete search needs before it can
    /// start.
    pub fn new(first: &Labelling, usual_work: Work, set_up: Work, settings: Settings) -> Self {
        Self {
            first: FirstResult { labels: first.labels.clone(), difference: 0 },
            found: FxHashSet::default(),
            listed: Vec::new(),
            is_active: true,
            budget: Budget::new(settings.memory / 8),
            usual_work,
            credit: (set_up / PREFERENCE.pow(3)) as i64 - SHORTEST_TURN as i64 / 4,
            attempts: 0,
            latest: None,
        }
    }

    /// How much work the complete search may do without a result before `find` may be rerun.
    pub fn lister_turn(&self) -> Work {
        if self.is_active { SHORTEST_TURN.max(self.usual_work / PREFERENCE) } else { Work::MAX }
    }

    pub fn note_idle_turn(&mut self) {
        self.credit = self.credit.saturating_add_unsigned(self.lister_turn());
    }

    pub fn is_due(&self) -> bool {
        self.is_active && self.credit > 0
    }

    /// Reruns `find` with a new seed, and returns whether that put a new partition in `latest`.
    pub fn attempt(
        &mut self,
        rules: &CheckedRules,
        problem: &Arc<Problem>,
        settings: Settings,
        meter: &Meter,
    ) -> Result<bool, Error> {
        self.attempts += 1;
        let start = meter.total();
        let seed = Random::new(settings.seed ^ self.attempts << 32).bits();
        let patience =
            luby(self.attempts) * (4 * self.usual_work + SHORTEST_TURN + 1000 * problem.total.size);
        let verdict = meter.within(patience, || {
            Ended::split(portfolio::decide(problem, Settings { seed, ..settings }, meter))
        })?;
        let mut is_new = false;
        if let Some(Ok(solution)) = verdict {
            let partition = find::verified(rules, problem, &solution, &Costs::NONE, meter)?.labelling;
            is_new = self.keep(partition.labels.clone());
            self.latest = Some(partition);
            meter.charge(self.listed.len() as Work / 8);
        }
        let work = meter.total() - start;
        let charged = if is_new { work / PREFERENCE } else { work * PREFERENCE + SHORTEST_TURN };
        self.credit -= charged as i64;
        Ok(is_new)
    }

    /// Records a partition from a rerun of `find`, and returns whether it is new and could be recorded.
    fn keep(&mut self, labels: Vec<u32>) -> bool {
        if labels == self.first.labels
            || self.found.contains(&labels)
            || self.listed.chunks(labels.len()).any(|listed| listed == labels)
        {
            return false;
        }
        self.is_active = self.budget.take(bytes_of(&labels) + FOUND_BYTES).is_ok();
        self.is_active && self.found.insert(labels)
    }

    /// Whether a result of the complete search is new, and was not given before by `find`.
    #[inline]
    pub fn lets_pass(&mut self, labels: &[u32]) -> bool {
        if self.is_active {
            self.note_listed(labels);
        }
        self.first.differs_from(labels) && (self.found.is_empty() || !self.found.remove(labels))
    }

    fn note_listed(&mut self, labels: &[u32]) {
        let most = if labels.len() <= SMALL_GRID { LISTED_ALONE_ON_SMALL_GRID } else { LISTED_ALONE_FROM };
        self.is_active = self.listed.len() < most.saturating_mul(labels.len())
            && self.budget.reserve(&mut self.listed, labels.len()).is_ok();
        if self.is_active { self.listed.extend_from_slice(labels) } else { self.listed = Vec::new() }
    }
}

impl FirstResult {
    #[inline]
    fn differs_from(&mut self, labels: &[u32]) -> bool {
        if self.labels.get(self.difference).is_none_or(|&label| label != labels[self.difference]) {
            return true;
        }
        let difference = self.labels.iter().zip(labels).position(|(one, other)| one != other);
        match difference {
            Some(index) => self.difference = index,
            None => self.labels = Vec::new(),
        }
        difference.is_some()
    }
}
