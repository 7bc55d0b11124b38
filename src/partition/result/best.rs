//! The best partition that was found, and how good any can be.

use super::{Outcome, Partition};
use crate::Grid;
use crate::partition::graph::Map;
use crate::runtime::Stop;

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
    pub(crate) outcome: Outcome<M>,
    pub(crate) value_and_bound: Option<(u64, u64)>,
    pub(crate) stop: Option<Stop>,
}

impl<M: Map> Best<M> {
    pub(crate) fn on<N: Map>(self, map: &N) -> Best<N> {
        Best { outcome: self.outcome.on(map), value_and_bound: self.value_and_bound, stop: self.stop }
    }

    /// The best partition that was found, or why the rules can't be met.
    pub fn outcome(&self) -> &Outcome<M> {
        &self.outcome
    }

    /// The same, without a copy.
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

    /// It is proved that no valid partition has a lower value than this.
    #[must_use]
    pub fn bound(&self) -> Option<u64> {
        self.value_and_bound.map(|(_, bound)| bound)
    }

    /// Whether there is a partition, and its value is the bound. If not, it may still be the best there is.
    #[must_use]
    pub fn is_optimal(&self) -> bool {
        self.value_and_bound.is_some_and(|(value, bound)| value == bound)
    }

    /// The limit that ended the search, if one did. With `compact`, the value gets three quarters of a limit, and the
    /// borders may need less than the rest.
    #[must_use]
    pub fn stop(&self) -> Option<Stop> {
        self.stop
    }
}
