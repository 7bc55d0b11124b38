//! The search under the dynamic program: it cuts one group after another off the free cells.

use std::sync::Arc;

use super::catalogue::{Catalogue, Order};
use super::picker::Picker;
use crate::partition::exact::Move;
use crate::partition::exact::backtrack::{Backtrack, Width};
use crate::partition::graph::Word;
use crate::partition::model::{Problem, subsets};
use crate::partition::runtime::{Budget, Meter, Work};

/// With fewer groups, each is used too seldom to be worth a place in a catalogue.
const FEWEST_GROUPS: usize = 4;

/// A longer catalogue takes longer to scan than the groups take to grow.
const LONGEST_CATALOGUE: f64 = 6e6;

#[derive(Debug, Clone)]
pub enum Cutter {
    /// Grows the groups of each region anew, in the order of the sites. It serves every problem.
    Growing(Backtrack),
    Picking64(Picker<u64>),
    Picking128(Picker<u128>),
}

macro_rules! either_way {
    ($cutter:expr, $search:ident => $call:expr) => {
        match $cutter {
            Cutter::Growing($search) => $call,
            Cutter::Picking64($search) => $call,
            Cutter::Picking128($search) => $call,
        }
    };
}

impl Cutter {
    /// Picks from a catalogue if that pays and takes about `patience` at most to make. Takes its
    /// bytes off `memory`.
    pub async fn new(
        problem: &Arc<Problem>,
        order: Order,
        patience: Work,
        memory: &mut usize,
        meter: &Meter,
    ) -> Self {
        if problem.k >= FEWEST_GROUPS
            && has_few_groups(problem, patience)
            && let Some(cutter) = Self::picking(problem, order, memory, meter).await
        {
            return cutter;
        }
        Self::growing(problem, Width::of(problem), meter).await
    }

    pub async fn growing(problem: &Arc<Problem>, width: Width, meter: &Meter) -> Self {
        Self::Growing(Backtrack::new(problem, width, 0, meter).await)
    }

    /// Gives `None` if the grid is too large, or the catalogue needs more than half of `memory`.
    pub async fn picking(
        problem: &Arc<Problem>,
        order: Order,
        memory: &mut usize,
        meter: &Meter,
    ) -> Option<Self> {
        match Width::of(problem) {
            Width::U64 => picker(problem, order, memory, meter).await.map(Self::Picking64),
            Width::U128 => picker(problem, order, memory, meter).await.map(Self::Picking128),
            Width::Words => None,
        }
    }

    /// Whether the groups come in the reading order of their first cells.
    pub fn is_in_reading_order(&self, problem: &Problem) -> bool {
        match self {
            Self::Growing(_) => !problem.layout.transposed,
            Self::Picking64(picker) => picker.order() == Order::Reading,
            Self::Picking128(picker) => picker.order() == Order::Reading,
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

    /// The class and then the sites of the group that it cut off at this depth.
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

async fn picker<W: Word>(
    problem: &Arc<Problem>,
    order: Order,
    memory: &mut usize,
    meter: &Meter,
) -> Option<Picker<W>> {
    let mut budget = Budget::new(*memory / 2);
    let catalogue = Catalogue::new(problem, order, &mut budget, meter).await.ok()?;
    *memory -= *memory / 2 - budget.bytes();
    Some(Picker::new(catalogue))
}
