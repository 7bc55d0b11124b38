//! A listing from its first result to its last.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Duration;

use super::finder::Finder;
use super::lister::Lister;
use crate::Error;
use crate::partition::exact::Step;
use crate::partition::model::{Costs, Numbering, Problem, Solution};
use crate::partition::ops::find::{self, Solved};
use crate::partition::result::Labelling;
use crate::partition::rules::CheckedRules;
use crate::runtime::{Meter, Settings, Work};

/// The results that may pass between two looks at the clock, which cost as much as a result each.
const BURST: usize = 64;

/// A visitor that takes longer than this between two looks gets one result at a time.
const LONGEST_BURST: Duration = Duration::from_millis(1);

/// A listing that lends out each partition in turn.
///
/// Its first result comes from the engines of `find`, which reach one partition, or show that there
/// is none, far sooner than a search that must be able to reach them all.
#[derive(Debug, Clone)]
pub struct Listing {
    rules: CheckedRules,
    settings: Settings,
    state: ListingStage,
}

#[derive(Debug, Clone)]
enum ListingStage {
    Fresh,
    Running(Box<Running>),
    Ended,
}

#[derive(Debug, Clone)]
struct Running {
    problem: Arc<Problem>,
    numbering: Numbering,
    first: Solution,
    first_work: Work,
    /// Each is made when it is first needed.
    lister: Option<Lister>,
    finder: Option<Finder>,
}

/// Who has the latest result.
#[derive(Clone, Copy)]
enum Source {
    Lister,
    Finder,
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
            (Some(Source::Lister), ListingStage::Running(running)) => Some(&mut running.numbering.labelling),
            (_, ListingStage::Running(running)) => {
                running.finder.as_mut().and_then(|finder| finder.latest.as_mut())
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
            // Bursts follow the clock, which would keep a work limit from stopping at the same result.
            burst = if !meter.control().has_work_limit() && now.saturating_sub(before) < LONGEST_BURST {
                (2 * burst + 1).min(BURST)
            } else {
                0
            };
            before = now;
        }
        Ok(())
    }

    fn start(&mut self, meter: &Meter) -> Result<Option<Source>, Error> {
        meter.check()?;
        let Ok(solved) = Solved::new(self.rules.clone(), None, None, self.settings, meter)? else {
            return Ok(None);
        };
        self.start_with(solved.problem, &solved.solution, meter).map(|()| Some(Source::Lister))
    }

    pub fn start_with(
        &mut self,
        problem: Arc<Problem>,
        first: &Solution,
        meter: &Meter,
    ) -> Result<(), Error> {
        let numbering = find::verified(&self.rules, &problem, first, &Costs::NONE, meter)?;
        let running = Running {
            problem,
            numbering,
            first: first.clone(),
            first_work: meter.total(),
            lister: None,
            finder: None,
        };
        self.state = ListingStage::Running(Box::new(running));
        Ok(())
    }
}

impl Running {
    fn advance(
        &mut self,
        rules: &CheckedRules,
        settings: Settings,
        meter: &Meter,
    ) -> Result<Option<Source>, Error> {
        let Self { problem, numbering, first, first_work, .. } = self;
        let finder = self.finder.get_or_insert_with(|| {
            Finder::new(&numbering.labelling, *first_work, Lister::set_up(problem), settings)
        });
        loop {
            // The caller may have spent any time on the last result.
            meter.check()?;
            if finder.is_due() {
                if finder.attempt(rules, problem, settings, meter)? {
                    return Ok(Some(Source::Finder));
                }
                continue;
            }
            let lister = match &mut self.lister {
                Some(lister) => lister,
                None => {
                    self.lister.insert(Lister::new(rules.place_count(), problem, first, settings, meter)?)
                }
            };
            match lister.next(problem, numbering, finder.lister_turn(), meter)? {
                Step::Exhausted => return Ok(None),
                Step::Paused => finder.note_idle_turn(),
                Step::Found if finder.lets_pass(&numbering.labelling.labels) => {
                    return Ok(Some(Source::Lister));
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
        // Bursts follow the clock, which must not decide when the finder has a turn.
        if let (Some(lister), Some(finder), 1..) = (&mut self.lister, &mut self.finder, most)
            && !finder.is_active
        {
            // A lister that is exhausted says so again when it is next asked.
            lister.stream(&mut self.numbering.labelling, meter, |partition| {
                if finder.lets_pass(&partition.labels) {
                    flow = visit(partition);
                }
                most -= 1;
                most > 0 && flow.is_continue()
            });
        }
        flow
    }
}
