//! Listing every partition.

mod iter;
mod lister;

use std::sync::Arc;

use super::control::{Control, Meter, Stop};
use super::find::Settings;
use super::labelling::Partition;
use super::problem::{Numbering, Problem};
use super::rules::Rules;
use super::{refute, schedule};
pub use iter::{Iter, Partitions};
pub(super) use lister::Lister;

/// A listing that lends out each partition in turn.
///
/// Its first result comes from the engines of `find`, which reach one partition, or show that there
/// is none, far sooner than a search that must be able to reach them all.
#[derive(Debug, Clone)]
pub(super) struct Listing {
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
    /// The labels of the first result, until the lister has come across it too.
    first: Option<Vec<u32>>,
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
            State::Running(running) => running.advance(self.settings, control, meter),
            State::Ended => Ok(false),
        };
        if has_next != Ok(true) {
            self.state = State::Ended;
        }
        has_next?;
        Ok(if let State::Running(running) = &self.state { Some(&running.numbering.partition) } else { None })
    }

    async fn start(&mut self, meter: &Meter) -> bool {
        let Ok(problem) = refute::prepare(&self.rules, meter).await.map(Arc::new) else { return false };
        let Ok(solution) = schedule::decide(&problem, self.settings, meter).await else { return false };
        let mut numbering = Numbering::new(&self.rules.grid, &problem, meter).await;
        numbering.write(&problem, &solution, meter).await;
        self.state = State::Running(Box::new(Running { problem, numbering, lister: None, first: None }));
        true
    }
}

impl Running {
    #[inline]
    fn advance(&mut self, settings: Settings, control: &mut Control, meter: &Meter) -> Result<bool, Stop> {
        let lister = if let Some(lister) = &mut self.lister {
            lister
        } else {
            self.first = Some(self.numbering.partition.raw_labels().to_vec());
            self.lister.insert(control.run(meter, Lister::new(&self.problem, settings, meter))?)
        };
        loop {
            if !control.run(meter, lister.next(&self.problem, &mut self.numbering, meter))? {
                return Ok(false);
            }
            if self.first.take_if(|first| first == self.numbering.partition.raw_labels()).is_none() {
                return Ok(true);
            }
        }
    }
}
