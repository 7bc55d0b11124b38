//! A listing from its first result to its last.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Duration;

use super::lister::Lister;
use crate::Error;
use crate::partition::model::{Numbering, Problem, Solution};
use crate::partition::ops::find;
use crate::partition::result::Partition;
use crate::partition::rules::CheckedRules;
use crate::partition::runtime::{Control, Meter, Settings, Stop};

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
    /// Made when the second result is asked for.
    lister: Option<Lister>,
    first: First,
}

/// The first result, which the lister comes across once more.
#[derive(Debug, Clone, Default)]
struct First {
    /// Empty once that has happened.
    labels: Vec<u32>,
    /// Where the last result differed from it. The next one most likely differs there too.
    difference: usize,
}

impl Listing {
    pub fn new(rules: CheckedRules, settings: Settings) -> Self {
        Self { rules, settings, state: ListingStage::Fresh }
    }

    /// The next partition. After a stop there are no more.
    #[inline]
    pub fn next(&mut self, control: &mut Control) -> Result<Option<&Partition>, Error> {
        let meter = &Meter::default();
        let has_next = match &mut self.state {
            ListingStage::Fresh => {
                control.run(meter, self.start(meter)).unwrap_or_else(|stop| Err(stop.into()))
            }
            // One group can take all cells in only one way.
            ListingStage::Running(running) if running.problem.k == 1 => Ok(false),
            ListingStage::Running(running) => {
                running.advance(self.settings, control, meter).map_err(Error::from)
            }
            ListingStage::Ended => Ok(false),
        };
        if !matches!(has_next, Ok(true)) {
            self.state = ListingStage::Ended;
        }
        has_next?;
        Ok(if let ListingStage::Running(running) = &self.state {
            Some(&running.numbering.partition)
        } else {
            None
        })
    }

    /// Calls `visit` with each partition until it returns `Break`.
    #[inline]
    pub fn for_each(
        mut self,
        control: &mut Control,
        mut visit: impl FnMut(&Partition) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        let (mut burst, mut before) = (0, control.elapsed());
        while let Some(partition) = self.next(control)? {
            if visit(partition).is_break() {
                break;
            }
            if let ListingStage::Running(running) = &mut self.state
                && running.stream(burst, &mut visit).is_break()
            {
                break;
            }
            let now = control.elapsed();
            burst = if now.saturating_sub(before) < LONGEST_BURST { (2 * burst + 1).min(BURST) } else { 0 };
            before = now;
        }
        Ok(())
    }

    async fn start(&mut self, meter: &Meter) -> Result<bool, Error> {
        let Ok((problem, solution)) = find::solve(&self.rules, self.settings, meter).await else {
            return Ok(false);
        };
        self.start_with(problem, &solution, meter).await.map(|()| true)
    }

    pub async fn start_with(
        &mut self,
        problem: Arc<Problem>,
        first: &Solution,
        meter: &Meter,
    ) -> Result<(), Error> {
        let numbering = find::verified(&self.rules, &problem, first, meter).await?;
        self.state = ListingStage::Running(Box::new(Running {
            problem,
            numbering,
            lister: None,
            first: First::default(),
        }));
        Ok(())
    }
}

impl Running {
    #[inline]
    fn advance(&mut self, settings: Settings, control: &mut Control, meter: &Meter) -> Result<bool, Stop> {
        let lister = if let Some(lister) = &mut self.lister {
            lister
        } else {
            self.first.labels = self.numbering.partition.raw_labels().to_vec();
            let grid = self.numbering.partition.grid();
            self.lister.insert(control.run(meter, Lister::new(grid, &self.problem, settings, meter))?)
        };
        loop {
            if !control.run(meter, lister.next(&self.problem, &mut self.numbering, meter))? {
                return Ok(false);
            }
            if self.first.differs_from(self.numbering.partition.raw_labels()) {
                return Ok(true);
            }
        }
    }

    /// Visits up to `most` partitions that take no more than a slice of work together.
    #[inline]
    fn stream(
        &mut self,
        mut most: usize,
        visit: &mut impl FnMut(&Partition) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let mut flow = ControlFlow::Continue(());
        if let Some(lister) = self.lister.as_mut().filter(|_| most > 0) {
            // A lister that is exhausted says so again when it is next asked.
            lister.stream(&mut self.numbering.partition, &Meter::default(), |partition| {
                if self.first.differs_from(partition.raw_labels()) {
                    flow = visit(partition);
                }
                most -= 1;
                most > 0 && flow.is_continue()
            });
        }
        flow
    }
}

impl First {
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
