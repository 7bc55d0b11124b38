//! First labellings: every group connected and on its pins, and roughly balanced.

mod bisection;
mod growing;
pub(super) mod islands;
pub mod path;
mod pins;

use crate::partition::graph::GroupId;
use crate::partition::local::level::Level;
use crate::partition::local::targets::Targets;
use crate::partition::runtime::{Meter, Random};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Construction {
    /// Straight cuts. They can't honour pins.
    Bisection,
    Growing,
}

impl Construction {
    /// Gives `None` if this draw did not work out. Another draw, or a finer level, may.
    pub async fn labels(
        self,
        level: &impl Level,
        targets: &Targets<'_>,
        random: &mut Random,
        meter: &Meter,
    ) -> Option<Vec<GroupId>> {
        let islands = islands::allot(level, targets, random, meter).await?;
        if self == Self::Bisection && !targets.problem.has_pins() {
            bisection::by_bisection(level, targets, &islands, random, meter).await
        } else {
            growing::by_growth(level, targets, &islands, random, meter).await
        }
    }
}
