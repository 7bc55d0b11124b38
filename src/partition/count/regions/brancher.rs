//! Chooses the search under the memo: one that picks groups from a catalogue, or one that grows them.

use std::sync::Arc;

use super::catalogue::{Catalogue, Order};
use super::catalogue_search::CatalogueSearch;
use crate::partition::exact::{GroupSearch, backtrack};
use crate::partition::graph::BitLayout;
use crate::partition::model::{Problem, subsets};
use crate::runtime::{Budget, Meter, Stop, Work};

/// With fewer groups, each is used too seldom to be worth a place in a catalogue.
const FEWEST_GROUPS: usize = 4;

/// A longer catalogue takes longer to scan than the groups take to grow.
const LONGEST_CATALOGUE: f64 = 6e6;

pub type Brancher = Box<dyn GroupSearch>;

/// Picks from a catalogue if that pays and takes about `patience` at most to make. The catalogue counts
/// against the budget.
pub fn choose(
    problem: &Arc<Problem>,
    order: Order,
    patience: Work,
    budget: &Budget,
    meter: &Meter,
) -> Result<Brancher, Stop> {
    if problem.k >= FEWEST_GROUPS
        && problem.candidates.is_none()
        && has_few_groups(problem, patience)
        && let Some(brancher) = from_catalogue(problem, order, budget, meter)?
    {
        return Ok(brancher);
    }
    backtrack::search(problem, meter)
}

/// Gives `None` if the graph fits no word, or the catalogue needs more than half of the budget.
pub fn from_catalogue(
    problem: &Arc<Problem>,
    order: Order,
    budget: &Budget,
    meter: &Meter,
) -> Result<Option<Brancher>, Stop> {
    let Some(lattice) = problem.graph.lattice() else { return Ok(None) };
    let half = budget.left() / 2;
    let own = &Budget::new(half);
    let brancher = if let Some(layout) = BitLayout::of::<u64>(Some(lattice)) {
        Catalogue::<u64>::new(problem, lattice, layout, order, own, meter).map(CatalogueSearch::boxed)
    } else if let Some(layout) = BitLayout::of::<u128>(Some(lattice)) {
        Catalogue::<u128>::new(problem, lattice, layout, order, own, meter).map(CatalogueSearch::boxed)
    } else {
        return Ok(None);
    };
    match brancher {
        Ok(brancher) => Ok(budget.take(half - own.left()).ok().map(|()| brancher)),
        Err(Stop::MemoryLimit) => Ok(None),
        Err(stop) => Err(stop),
    }
}

/// Whether the valid groups are likely few enough to list, with this much work.
pub fn has_few_groups(problem: &Problem, patience: Work) -> bool {
    subsets::estimate(problem).is_some_and(|all| all.groups < LONGEST_CATALOGUE && all.cost <= patience)
}
