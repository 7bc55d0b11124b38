//! Splitting a grid or a graph into connected groups.
//!
//! [`partition`] and [`partitions`] ask the plain question. [`Search`] adds rules and limits.

// Each layer imports only from those before it: graph, rules, result, model, bounds, exact,
// local, count, chain, portfolio, ops, search. `docs/design.md` is the map.
mod bounds;
mod chain;
mod count;
mod exact;
pub(crate) mod graph;
mod local;
mod model;
mod ops;
mod portfolio;
pub(crate) mod result;
mod rules;
mod search;
#[cfg(test)]
mod tests;

pub use crate::runtime::{Progress, Stop};
pub use chain::Weighting;
pub use graph::{IntoPlace, Map, Wrap};
pub use ops::chain::Chain;
pub use ops::count::Sampler;
pub use ops::list::{Iter, Partitions};
pub use result::{Best, Group, Outcome, Partition, Reason, ReasonKind, Violation, Violations};
pub use rules::{Balance, Measure, Objective};
pub use search::Search;

use crate::{Error, Grid};

/// Splits a grid into `k` connected groups of equal size and equal sum.
///
/// `None` is a proof that there is no such partition. The problem is NP-hard and this function
/// never gives up, so use [`Search`] to set a time limit, or to learn why there is none.
///
/// ```
/// use equipart::{Grid, partition};
///
/// let grid = Grid::from_rows([[1, 5, 6], [7, 9, 0], [8, 0, 9]])?;
/// let found = partition(&grid, 3)?.expect("this grid has a partition");
/// assert_eq!(found.to_string(), "1a 5a 6b\n7c 9a 0b\n8c 0c 9b");
/// assert_eq!(partition(&grid, 2)?, None);
/// # Ok::<(), equipart::Error>(())
/// ```
///
/// # Errors
///
/// [`Error::NoGroups`] if `k` is 0.
pub fn partition(grid: &Grid, k: usize) -> Result<Option<Partition>, Error> {
    Search::new(grid, k).find_partition()
}

/// Lists, lazily, every way to split a grid into `k` connected groups of equal size and equal sum.
///
/// Renaming the groups does not make a new partition.
///
/// ```
/// use equipart::{Grid, partitions};
///
/// assert_eq!(partitions(&Grid::filled(4, 4, 1)?, 4)?.count(), 117);
/// # Ok::<(), equipart::Error>(())
/// ```
///
/// # Errors
///
/// [`Error::NoGroups`] if `k` is 0.
pub fn partitions(grid: &Grid, k: usize) -> Result<Partitions, Error> {
    Search::new(grid, k).iter().map(Partitions)
}
