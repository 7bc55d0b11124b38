//! One connected component of the graph, and the groups that must lie on it.

use crate::partition::graph::{CellGraph, Node};
use crate::partition::result::{Cause, cause};
use crate::partition::rules::{Amount, Capacities, Windows};
use crate::text::counted;

#[derive(Clone, Copy, Default)]
pub struct Island {
    pub first: Node,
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
        !self.taken.zip(self.amount, |taken, amount| taken.least <= u128::from(amount)).all()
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

    /// No choice of groups fills this island and leaves the others a possible rest.
    pub fn unfillable(&self, graph: &CellGraph) -> Cause {
        let cells = counted(self.amount.size, "cell");
        let cell = graph.site(self.first);
        let sum = self.amount.sum;
        let given = if self.pinned > 0 {
            format!(", given the {} pinned on it", counted(self.pinned, "group"))
        } else {
            String::new()
        };
        cause!(
            Island,
            "no choice of groups fills the island at {cell}, with {cells} and a sum of {sum}{given}"
        )
        .at(cell)
    }
}
