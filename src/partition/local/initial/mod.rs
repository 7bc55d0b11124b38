//! First labellings: every group connected and on its pins, and roughly balanced.
//!
//! Each function here is a [`Construction`](super::multilevel::Construction). All give way to [`grown`] if there are pins.

mod bisection;
mod cuts;
pub mod growing;
pub mod islands;
mod pins;

use super::error::Attempted;
use super::level::Level;
use super::targets::Targets;
use crate::partition::graph::GroupId;
use crate::runtime::{Meter, Random};
use cuts::Style;
pub use growing::grown;

type Labels = Attempted<Vec<GroupId>>;

const MOST_NOISE: f64 = 0.8;

/// Recursive multilevel bisection, which goes by the edges alone.
pub fn bisected(level: &Level, targets: &Targets, random: &mut Random, meter: &Meter) -> Labels {
    let construction = if level.pins.is_empty() { bisection::by_halves } else { grown };
    construction(level, targets, random, meter)
}

/// The straight cuts that promise the shortest border, balanced in the leading quantity. It needs positions.
pub fn blocks(level: &Level, targets: &Targets, random: &mut Random, meter: &Meter) -> Labels {
    straight(level, targets, Style { noise: 0.0, is_slanted: false }, random, meter)
}

/// The same, with some chance in the choice of cuts.
pub fn varied_blocks(level: &Level, targets: &Targets, random: &mut Random, meter: &Meter) -> Labels {
    straight(level, targets, Style { noise: MOST_NOISE, is_slanted: false }, random, meter)
}

/// The same, but cuts turn to balance a second quantity too, if there is one.
pub fn slanted_blocks(level: &Level, targets: &Targets, random: &mut Random, meter: &Meter) -> Labels {
    straight(
        level,
        targets,
        Style { noise: MOST_NOISE, is_slanted: targets.second().is_some() },
        random,
        meter,
    )
}

/// It draws a noise up to that of the style.
fn straight(
    level: &Level,
    targets: &Targets,
    mut style: Style,
    random: &mut Random,
    meter: &Meter,
) -> Labels {
    if !level.pins.is_empty() || !level.is_grid() {
        return grown(level, targets, random, meter);
    }
    let islands = islands::allot(level, targets, random, meter)?;
    if style.noise > 0.0 {
        style.noise *= f64::from(random.unit());
    }
    cuts::by_straight_cuts(level, targets, &islands, style, random, meter)
}
