//! What a user gets back, and the verifier that checks it.

mod csv;
mod partition;
mod proof;
mod reason;
mod sentence;
mod tally;
mod verify;

use std::sync::Arc;

use crate::Grid;
use crate::partition::graph::{Map, Neighbourhood};
use crate::runtime::Stop;
pub use partition::{Group, Labelling, Letters, Partition};
pub use proof::{Ended, Lack, Proof, ReasonKind};
pub use reason::Reason;
pub use tally::ValueTally;
pub use verify::{Violation, Violations, amounts, violations};

/// An [`Outcome`] without its map, as the operations give it.
pub type Answer = Result<Labelling, Reason>;

/// A [`Best`] without its map, as minimizing gives it.
pub struct Minimum {
    pub answer: Answer,
    pub value_and_bound: Option<(u64, u64)>,
    pub stop: Option<Stop>,
}

/// The answer of [`Search::find`](crate::Search::find).
///
/// ```
/// use equipart::{Outcome, Search};
///
/// match Search::new(&"156790808".parse()?, 3).find()? {
///     Outcome::Found(partition) => println!("{partition}"),
///     Outcome::Impossible(reason) => println!("none: {reason}"),
/// }
/// # Ok::<(), equipart::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[must_use]
pub enum Outcome<M: Map = Grid> {
    /// A partition that meets every rule.
    Found(Partition<M>),
    /// A proof that there is no partition. If sizes or sums are the trouble,
    /// [`Search::minimize`](crate::Search::minimize) finds the most even split instead.
    Impossible(Reason),
}

impl<M: Map> Outcome<M> {
    pub(crate) fn new(neighbourhood: &Arc<Neighbourhood>, answer: Answer) -> Self {
        match answer {
            Ok(labelling) => Self::Found(Partition::new(neighbourhood, labelling)),
            Err(reason) => Self::Impossible(reason),
        }
    }

    /// The partition, if there is one.
    #[must_use]
    pub fn into_partition(self) -> Option<Partition<M>> {
        match self {
            Self::Found(partition) => Some(partition),
            Self::Impossible(_) => None,
        }
    }
}

/// The answer of [`Search::minimize`](crate::Search::minimize).
///
/// ```
/// use equipart::{Objective, Search};
///
/// let best = Search::new(&"8 1 7 / 2 9 1 / 6 3 8".parse()?, 3).minimize(Objective::SumDeviation)?;
/// assert_eq!((best.value(), best.bound(), best.stop()), (Some(2), Some(2), None));
/// assert_eq!(best.into_partition(), Some("8a 1b 7c / 2a 9b 1c / 6a 3b 8c".parse()?));
/// # Ok::<(), equipart::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[must_use]
pub struct Best<M: Map = Grid> {
    outcome: Outcome<M>,
    value_and_bound: Option<(u64, u64)>,
    stop: Option<Stop>,
}

impl<M: Map> Best<M> {
    pub(crate) fn new(neighbourhood: &Arc<Neighbourhood>, minimum: Minimum) -> Self {
        let Minimum { answer, value_and_bound, stop } = minimum;
        Self { outcome: Outcome::new(neighbourhood, answer), value_and_bound, stop }
    }

    /// The best partition that was found, or why the rules can't be met.
    pub fn outcome(&self) -> &Outcome<M> {
        &self.outcome
    }

    /// The best partition that was found, or why the rules can't be met, as an owned value.
    pub fn into_outcome(self) -> Outcome<M> {
        self.outcome
    }

    /// The best partition that was found, unless the rules can't be met.
    #[must_use]
    pub fn into_partition(self) -> Option<Partition<M>> {
        self.outcome.into_partition()
    }

    /// The objective's value for the partition, if there is one.
    #[must_use]
    pub fn value(&self) -> Option<u64> {
        self.value_and_bound.map(|(value, _)| value)
    }

    /// A proved lower bound: no valid partition has a lower value than this.
    #[must_use]
    pub fn bound(&self) -> Option<u64> {
        self.value_and_bound.map(|(_, bound)| bound)
    }

    /// Whether there is a partition, and its value is the bound. If not, it may still be the best there is.
    #[must_use]
    pub fn is_optimal(&self) -> bool {
        self.value_and_bound.is_some_and(|(value, bound)| value == bound)
    }

    /// The limit that ended the search, if one did. With `compact`, lowering the objective stops at three quarters of a limit,
    /// and shortening borders gets the rest. So this may name a limit that the call as a whole did not use up.
    #[must_use]
    pub fn stop(&self) -> Option<Stop> {
        self.stop
    }
}
