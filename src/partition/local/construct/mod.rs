//! First labellings: every group connected and on its pins, and roughly balanced.

mod bisection;
pub(super) mod growing;
pub(super) mod islands;
pub mod path;
mod pins;

use crate::partition::graph::GroupId;
use crate::partition::local::level::Level;
use crate::partition::local::targets::Targets;
use crate::partition::runtime::{Meter, Random};

use bisection::Style;

const MOST_NOISE: f64 = 0.8;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Construction {
    /// The straight cuts that promise the shortest border, balanced in the tighter measure. Like the next two, it
    /// gives way to `Growing` if there are pins.
    Blocks,
    /// The same, with some chance in the choice of cuts.
    VariedBlocks,
    /// The same, but cuts turn to balance the other measure too, if it matters.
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
        if self != Self::Growing && !targets.problem.has_pins() {
            let noise = if self == Self::Blocks { 0.0 } else { MOST_NOISE * f64::from(random.unit()) };
            let style = Style { noise, is_slanted: self == Self::Bisection && targets.both_matter() };
            bisection::by_bisection(level, targets, &islands, style, random, meter).await
        } else {
            growing::by_growth(level, targets, &islands, random, meter).await
        }
    }
}
