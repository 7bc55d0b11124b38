//! What a valid labelling is judged by: first the cost of each node in its group, and then the border.

use std::ops::Sub;

use crate::partition::graph::GroupId;
use crate::partition::model::{Costs, Problem};
use crate::runtime::{Meter, Stop};

/// As a difference, either part may be negative.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Score {
    pub cost: i64,
    pub border: i64,
}

impl Score {
    pub fn of(problem: &Problem, labels: &[GroupId], costs: &Costs, meter: &Meter) -> Result<Self, Stop> {
        let cost = costs.total(problem, labels, meter)?;
        Ok(Self { cost, border: problem.border_cost(labels, meter)? as i64 })
    }

    /// In cost, or by a thousandth of the border.
    pub fn is_well_below(self, other: Self) -> bool {
        self.cost < other.cost || (self.border as f64) < 0.999 * other.border as f64
    }
}

impl Sub for Score {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self { cost: self.cost - other.cost, border: self.border - other.border }
    }
}
