//! One connected component of the graph, and the groups that must lie on it.

use crate::Cell;
use crate::partition::result::IslandCause;
use crate::partition::rules::{Amount, Capacities, Windows};

#[derive(Clone, Copy, Default)]
pub struct Island {
    pub cell: Cell,
    pub amount: Amount,
    /// The groups that are pinned on it, and what they hold together.
    pub pinned: u64,
    pub taken: Capacities,
}

impl Island {
    pub fn pin(&mut self, group: Windows) {
        self.pinned += 1;
        self.taken += group.times(1);
    }

    pub fn is_overfull(&self) -> bool {
        !self.taken.zip(self.amount, |taken, amount| taken.least <= amount.into()).all()
    }

    /// What the pinned groups can leave to others.
    pub fn rest(&self) -> Windows {
        self.taken.leftover(self.amount)
    }

    /// Two islands, as if they were joined.
    pub fn merged(self, other: Self) -> Self {
        Self {
            amount: self.amount + other.amount,
            pinned: self.pinned + other.pinned,
            taken: self.taken + other.taken,
            ..self
        }
    }

    pub fn unfillable(&self) -> IslandCause {
        IslandCause::Unfillable { cell: self.cell, amount: self.amount, pinned: self.pinned }
    }
}
