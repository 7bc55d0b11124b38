//! How annealing looks for valid groups, by the shape of the problem.

use std::ops::RangeInclusive;

use super::refiners::{MoveMix, Weights};
use crate::partition::local::parts::Parts;
use crate::partition::model::Problem;

/// Levels are added until a group has fewer nodes than this.
pub const COARSEST_NODES: usize = 180;

/// From this many cells, a group counts as large.
const LARGE: usize = 50;
/// Beyond this many groups, errors take so long to meet that starting again seldom pays.
const MANY: usize = 30;
/// From this heaviest value, hitting a sum is the hard part.
const WIDE: u32 = 900;

/// Each attempt may work this many times longer than the last, up to a bound that only avoids overflow.
const GROWTH: f64 = 1.15;
const MOST_EFFORT: f64 = 1e4;

/// On a coarse level, nodes differ too much to swap. More floods would take half the time on a slope.
const COARSE_MIX: MoveMix = MoveMix { flood: 32, long_shot: 8, swap: 0 };

#[derive(Debug)]
struct Style {
    /// The weights while settling, and at the end of the focused search.
    first: Weights,
    last: Weights,
    /// The border's weight on coarse levels.
    coarse_border: f64,
    /// Added to the last flat penalty for each e-fold of the values' spread: valid states are that much rarer.
    flat_per_spread: f64,
    mix: MoveMix,
    /// The mean error, in nodes, at which a level is settled.
    settled_error: f64,
    /// How fast prices follow errors until then.
    settling_speed: f64,
    /// The proposals for each group while the weights rise, and for each border node in all.
    ramp: f64,
    hold: f64,
    fewest_proposals: f64,
    /// These are as in [`Focus`].
    price_speed: f64,
    groups_at_once: usize,
    sink_slope: f64,
    most_sink_bias: f64,
}

/// Ragged borders give small groups the most ways to hit their sums.
const SMALL_GROUPS: Style = Style {
    first: Weights { border: 0.11, corner: 0.2, size: 0.26, sum: 0.08, flat: 0.0 },
    last: Weights { border: 0.11, corner: 0.2, size: 1.3, sum: 0.85, flat: 1.9 },
    coarse_border: 2.7,
    flat_per_spread: 0.85,
    mix: MoveMix { flood: 32, long_shot: 8, swap: 180 },
    settled_error: 4.0,
    settling_speed: 0.02,
    ramp: 250.0,
    hold: 3000.0,
    fewest_proposals: 70_000.0,
    price_speed: 0.05,
    groups_at_once: 3,
    sink_slope: 2.6,
    most_sink_bias: 10.0,
};

const MANY_GROUPS: Style = Style {
    first: Weights { border: 0.25, corner: 0.22, size: 0.26, sum: 0.08, flat: 0.0 },
    last: Weights { border: 0.25, corner: 0.22, size: 0.7, sum: 1.0, flat: 3.3 },
    flat_per_spread: 1.0,
    mix: MoveMix { flood: 32, long_shot: 2, swap: 90 },
    ramp: 1000.0,
    hold: 40_000.0,
    price_speed: 0.1,
    groups_at_once: 2,
    sink_slope: 4.0,
    most_sink_bias: 4.8,
    ..SMALL_GROUPS
};

const WIDE_VALUES: Style = Style {
    first: Weights { border: 0.1, corner: 0.4, size: 0.5, sum: 0.075, flat: 0.0 },
    last: Weights { border: 0.1, corner: 0.4, size: 0.3, sum: 0.7, flat: 1.8 },
    flat_per_spread: 0.65,
    mix: MoveMix { flood: 80, long_shot: 2, swap: 80 },
    ramp: 2000.0,
    hold: 4000.0,
    fewest_proposals: 2_000_000.0,
    price_speed: 0.35,
    groups_at_once: 10,
    sink_slope: 0.65,
    most_sink_bias: 3.0,
    ..SMALL_GROUPS
};

const LARGE_GROUPS: Style = Style {
    first: Weights { border: 0.8, corner: 0.35, size: 0.35, sum: 0.17, flat: 0.0 },
    last: Weights { border: 0.8, corner: 0.35, size: 1.8, sum: 1.5, flat: 4.2 },
    flat_per_spread: 1.0,
    mix: MoveMix { flood: 12, long_shot: 2, swap: 110 },
    settled_error: 8.0,
    ramp: 1250.0,
    hold: 1200.0,
    fewest_proposals: 200_000.0,
    price_speed: 0.055,
    groups_at_once: 7,
    sink_slope: 3.0,
    most_sink_bias: 8.0,
    ..SMALL_GROUPS
};

/// Each group needs a share of every quantity's peaks. It takes slack borders and quick prices to draw arms out to them, and a swap
/// seldom suits all quantities.
const LARGE_GROUPS_WITH_LAYERS: Style = Style {
    first: Weights { border: 0.6, sum: 0.14, ..LARGE_GROUPS.first },
    last: Weights { border: 0.6, sum: 1.2, ..LARGE_GROUPS.last },
    coarse_border: 1.35,
    mix: MoveMix { swap: 30, ..LARGE_GROUPS.mix },
    settling_speed: 0.11,
    ramp: 6000.0,
    hold: 3600.0,
    price_speed: 0.3,
    ..LARGE_GROUPS
};

/// How hard one attempt tries, and in which way.
#[derive(Debug, Clone, Copy)]
pub struct Effort {
    style: &'static Style,
    factor: f64,
    /// The level that it starts on.
    pub top: usize,
    pub starts_by_cuts: bool,
}

impl Effort {
    /// `height` is that of the coarsest level. Later attempts start on finer ones, which have more room to untangle.
    pub fn of_attempt(problem: &Problem, attempt: usize, height: usize) -> Self {
        let size = problem.total.size as usize / problem.k;
        let style = match size {
            LARGE.. if !problem.further().is_empty() => &LARGE_GROUPS_WITH_LAYERS,
            LARGE.. => &LARGE_GROUPS,
            _ if problem.k > MANY => &MANY_GROUPS,
            _ if problem.heaviest > WIDE => &WIDE_VALUES,
            _ => &SMALL_GROUPS,
        };
        let starts_by_cuts = if size >= LARGE { attempt % 4 != 2 } else { size >= 16 && attempt % 2 == 1 };
        let factor = libm::pow(GROWTH, attempt as f64).min(MOST_EFFORT);
        Self { style, factor, top: height.saturating_sub((attempt + 1) / 3), starts_by_cuts }
    }

    /// For an attempt that ends by meeting in the middle, which needs only a rough balance.
    pub fn brief(self) -> Self {
        Self { factor: 1.0, starts_by_cuts: true, ..self }
    }
}

/// How to bring one level near balance.
pub struct Settling {
    pub weights: Weights,
    pub mix: MoveMix,
    pub price_speed: f64,
    pub sweeps: RangeInclusive<usize>,
    /// The sweeps in which the error fails to fall by a tenth, after which the level is left as it is.
    pub patience: usize,
    pub settled_error: f64,
    /// The mean error beyond which it is better to start again.
    pub jammed_error: f64,
}

pub fn settling(parts: &Parts, &Effort { style, factor, top, .. }: &Effort) -> Settling {
    let most = (1000.0 * factor) as usize;
    let below_top = top - parts.level.height;
    let is_finest = parts.level.height == 0;
    let is_large = parts.targets.totals[0] as usize >= LARGE * parts.targets.len();
    Settling {
        weights: Weights {
            border: if is_finest { style.first.border } else { style.coarse_border },
            ..style.first
        },
        mix: if is_finest { MoveMix { swap: 0, ..style.mix } } else { COARSE_MIX },
        price_speed: style.settling_speed,
        // Each level down has longer sweeps, and less left to do.
        sweeps: if below_top == 0 { 8..=most } else { 3..=(most >> (2 * below_top + 1).min(6)) },
        patience: (60.0 * factor) as usize,
        settled_error: style.settled_error,
        jammed_error: if is_large { 2.0 * style.settled_error } else { f64::INFINITY },
    }
}

/// The plan of a focused search.
#[derive(Debug, Clone, Copy)]
pub struct Focus {
    pub first: Weights,
    pub last: Weights,
    pub mix: MoveMix,
    /// The proposals over which the weights go from first to last, and in all.
    pub ramp: u64,
    pub proposals: u64,
    /// How fast prices follow errors, for each unit of weight.
    pub price_speed: f64,
    /// The most invalid groups that are worked on at once.
    pub groups_at_once: usize,
    /// The extra penalty for each group's width of distance from the sink, and its limit.
    pub sink_slope: f64,
    pub most_sink_bias: f64,
}

/// `spread` is how far a typical value is from the drift.
pub fn focus(parts: &Parts, &Effort { style, factor, .. }: &Effort, spread: f64) -> Focus {
    let border: usize = parts.borders.iter().map(Vec::len).sum();
    Focus {
        first: style.first,
        last: Weights {
            flat: style.last.flat + style.flat_per_spread * libm::log(spread.max(1.0)),
            ..style.last
        },
        mix: style.mix,
        ramp: (factor * style.ramp * parts.targets.len() as f64) as u64,
        proposals: (factor * style.hold * border as f64).max(style.fewest_proposals) as u64,
        price_speed: style.price_speed,
        groups_at_once: style.groups_at_once,
        sink_slope: style.sink_slope,
        most_sink_bias: style.most_sink_bias,
    }
}

/// The proposals over which a taut border slackens, for each node on the border of an invalid group.
const TAUT_RAMP: f64 = 200.0;

/// `coarseness` is the step that an amount moves in, for the width of its window.
pub fn taut_focus(parts: &Parts, coarseness: f64) -> Focus {
    let rarity = libm::log(1.0 + coarseness);
    let groups = parts.targets.groups();
    let border = parts.borders.iter().map(Vec::len).sum::<usize>() as f64 / parts.targets.len() as f64;
    let ramp = TAUT_RAMP
        * (1.0 + rarity)
        * border
        * (groups.filter(|&group| !parts.is_valid_group(group)).count() + 2) as f64;
    let weights = |border, error, flat| Weights { border, corner: 0.15, size: error, sum: error, flat };
    Focus {
        first: weights(4.0, 1.0, 2.0),
        last: weights(1.4 / (1.0 + 0.3 * rarity), 2.0, 4.0 + 1.5 * rarity),
        mix: MoveMix { flood: 64, long_shot: 4, swap: 110 },
        ramp: ramp as u64,
        proposals: (2.0 * ramp) as u64,
        price_speed: 0.055,
        groups_at_once: 7,
        sink_slope: 1.5,
        most_sink_bias: 6.0,
    }
}
