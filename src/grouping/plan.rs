//! Which groupings a listing holds, apart from what the items are.

use num_bigint::BigUint;

use super::deal::{Deal, LastTwo};
use super::fixed_sizes::FixedSizes;
use super::free_sizes::FreeSizes;
use super::multiset::Bin;
use crate::runtime::Random;

#[derive(Clone)]
pub(super) enum Plan {
    Fixed(FixedSizes),
    Free(FreeSizes),
}

impl Plan {
    pub fn unlabelled(self) -> Self {
        match self {
            Self::Fixed(plan) => Self::Fixed(plan.unlabelled()),
            Self::Free(plan) => Self::Free(plan.unlabelled()),
        }
    }

    pub fn total(&self) -> BigUint {
        match self {
            Self::Fixed(plan) => plan.total(),
            Self::Free(plan) => plan.total(),
        }
    }

    /// The smaller of the total and `limit`, at a cost that follows the limit.
    pub fn total_up_to(&self, limit: BigUint) -> BigUint {
        let (_, ways) = match self {
            Self::Fixed(plan) => plan.tail(&limit),
            Self::Free(plan) => plan.tail(&limit),
        };
        ways.min(limit)
    }

    pub fn at(&self, index: BigUint) -> Option<Deal> {
        match self {
            Self::Fixed(plan) => plan.at(index),
            Self::Free(plan) => plan.at(index),
        }
    }

    pub fn last(&self) -> Option<Deal> {
        match self {
            Self::Fixed(plan) => plan.at(plan.total() - 1_u8),
            Self::Free(plan) => plan.last(),
        }
    }

    pub fn random(&self, random: &mut Random) -> Option<Deal> {
        match self {
            Self::Fixed(plan) => Some(plan.random(random)),
            Self::Free(plan) => plan.random(random),
        }
    }

    /// What each group may hold, or `None` if there is no grouping.
    pub fn bins(&self) -> Option<Vec<Bin>> {
        match self {
            Self::Fixed(plan) => Some(plan.bins()),
            Self::Free(plan) => plan.bins(),
        }
    }

    pub fn last_two(&self, deal: &Deal) -> LastTwo {
        match self {
            Self::Fixed(plan) => plan.last_two(deal),
            Self::Free(plan) => plan.last_two(deal),
        }
    }

    /// Moves to the next grouping, and returns the first slot changed. After `None`, the deal is spoilt.
    pub fn step(&self, deal: &mut Deal) -> Option<usize> {
        match self {
            Self::Fixed(plan) => plan.step(deal),
            Self::Free(plan) => plan.step(deal),
        }
    }
}
