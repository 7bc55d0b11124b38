//! The search under the dynamic program: it cuts one group after another off the free cells.

use std::sync::Arc;

use super::catalogue::{Catalogue, Order};
use super::catalogue_search::CatalogueSearch;
use crate::partition::exact::Move;
use crate::partition::exact::backtrack::Backtrack;
use crate::partition::graph::BitLayout;
use crate::partition::model::{Problem, subsets};
use crate::partition::runtime::{Budget, Meter, Work};

/// With fewer groups, each is used too seldom to be worth a place in a catalogue.
const FEWEST_GROUPS: usize = 4;

/// A longer catalogue takes longer to scan than the groups take to grow.
const LONGEST_CATALOGUE: f64 = 6e6;

#[derive(Debug, Clone)]
pub enum Brancher {
    /// Grows the groups of each region anew, in the order of the nodes. It serves every problem.
    Growing(Backtrack),
    Catalogue64(CatalogueSearch<u64>),
    Catalogue128(CatalogueSearch<u128>),
}

macro_rules! either_way {
    ($brancher:expr, $search:ident => $call:expr) => {
        match $brancher {
            Brancher::Growing($search) => $call,
            Brancher::Catalogue64($search) => $call,
            Brancher::Catalogue128($search) => $call,
        }
    };
}

impl Brancher {
    /// Picks from a catalogue if that pays and takes about `patience` at most to make. The catalogue
    /// counts against the budget.
    pub async fn new(
        problem: &Arc<Problem>,
        order: Order,
        patience: Work,
        budget: &Budget,
        meter: &Meter,
    ) -> Self {
        if problem.k >= FEWEST_GROUPS
            && has_few_groups(problem, patience)
            && let Some(brancher) = Self::from_catalogue(problem, order, budget, meter).await
        {
            return brancher;
        }
        Self::growing(problem, meter).await
    }

    pub async fn growing(problem: &Arc<Problem>, meter: &Meter) -> Self {
        Self::Growing(Backtrack::new(problem, &Budget::new(0), meter).await)
    }

    /// Gives `None` if the graph fits no word, or the catalogue needs more than half of the budget.
    pub async fn from_catalogue(
        problem: &Arc<Problem>,
        order: Order,
        budget: &Budget,
        meter: &Meter,
    ) -> Option<Self> {
        let half = budget.left() / 2;
        let own = Budget::new(half);
        let brancher = if BitLayout::of::<u64>(problem.graph.lattice()).is_some() {
            Self::Catalogue64(CatalogueSearch::new(Catalogue::new(problem, order, &own, meter).await?))
        } else {
            Self::Catalogue128(CatalogueSearch::new(Catalogue::new(problem, order, &own, meter).await?))
        };
        budget.take(half - own.left()).ok().map(|()| brancher)
    }

    /// Whether the groups come in the reading order of their first cells.
    pub fn is_in_reading_order(&self, problem: &Problem) -> bool {
        match self {
            Self::Growing(_) => problem.graph.is_in_reading_order(),
            Self::Catalogue64(search) => search.order() == Order::Reading,
            Self::Catalogue128(search) => search.order() == Order::Reading,
        }
    }

    #[inline]
    pub fn next_move(&mut self, meter: &Meter) -> Move {
        either_way!(self, search => search.next_move(meter))
    }

    /// Gives up the region that it has just entered.
    #[inline]
    pub fn skip(&mut self) {
        either_way!(self, search => search.skip());
    }

    /// What tells the region that it has just entered, with the groups left for it, from every other.
    #[inline]
    pub fn region<'a>(&self, key: &'a mut Vec<u32>) -> &'a [u32] {
        key.clear();
        either_way!(self, search => search.write_region(key));
        key
    }

    /// The class and then the nodes of the group that it cut off at this depth.
    #[inline]
    pub fn group<'a>(&self, depth: usize, words: &'a mut Vec<u32>) -> &'a [u32] {
        words.clear();
        either_way!(self, search => search.write_group(depth, words));
        words
    }

    /// A guess at the share of the search that is done. It may fall back a little.
    pub fn fraction(&self) -> f64 {
        either_way!(self, search => search.fraction())
    }
}

/// Whether the valid groups are likely few enough to list, with this much work.
pub fn has_few_groups(problem: &Problem, patience: Work) -> bool {
    subsets::estimate(problem).is_some_and(|all| all.groups < LONGEST_CATALOGUE && all.cost <= patience)
}
