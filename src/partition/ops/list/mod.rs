//! Listing every partition.

mod iter;
mod lister;
mod painter;
mod tour;

use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Duration;

use crate::partition::model::{Numbering, Problem};
use crate::partition::result::Partition;
use crate::partition::rules::Rules;
use crate::partition::runtime::{Control, Meter, Settings, Stop};
use crate::partition::{bounds, portfolio};
pub use iter::{Iter, Partitions};
pub use lister::Lister;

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
    rules: Rules,
    settings: Settings,
    state: State,
}

#[derive(Debug, Clone)]
enum State {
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
    pub fn new(rules: Rules, settings: Settings) -> Self {
        Self { rules, settings, state: State::Fresh }
    }

    /// The next partition. After a stop there are no more.
    #[inline]
    pub fn next(&mut self, control: &mut Control) -> Result<Option<&Partition>, Stop> {
        let meter = &Meter::default();
        let has_next = match &mut self.state {
            State::Fresh => control.run(meter, self.start(meter)),
            // One group can take all cells in only one way.
            State::Running(running) if running.problem.k == 1 => Ok(false),
            State::Running(running) => running.advance(self.settings, control, meter),
            State::Ended => Ok(false),
        };
        if has_next != Ok(true) {
            self.state = State::Ended;
        }
        has_next?;
        Ok(if let State::Running(running) = &self.state { Some(&running.numbering.partition) } else { None })
    }

    /// Calls `visit` with each partition until it returns `Break`.
    #[inline]
    pub fn for_each(
        mut self,
        control: &mut Control,
        mut visit: impl FnMut(&Partition) -> ControlFlow<()>,
    ) -> Result<(), Stop> {
        let (mut burst, mut before) = (0, control.elapsed());
        while let Some(partition) = self.next(control)? {
            if visit(partition).is_break() {
                break;
            }
            if let State::Running(running) = &mut self.state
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

    async fn start(&mut self, meter: &Meter) -> bool {
        let Ok(problem) = bounds::prepare(&self.rules, meter).await.map(Arc::new) else { return false };
        let Ok(solution) = portfolio::decide(&problem, self.settings, meter).await else { return false };
        let mut numbering = Numbering::new(&self.rules.grid, &problem, meter).await;
        numbering.write(&problem, &solution, meter).await;
        self.state =
            State::Running(Box::new(Running { problem, numbering, lister: None, first: First::default() }));
        true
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
