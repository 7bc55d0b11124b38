//! The annealer's tuning: what each attempt does, by the shape of the problem.
//!
//! The figures come from a stochastic search over the ladder's families, and most can be off by half
//! without much harm.

use std::ops::RangeInclusive;

use super::Method;
use super::energy::Weights;
use super::goals::Goals;
use super::moves::Mix;
use super::polish::Polish;
use super::start::Start;
use super::state::State;
use super::terrain::Terrain;

/// Levels are added until a group has fewer nodes than this.
pub const COARSEST_NODES: usize = 180;

/// From this many cells, a group counts as large.
const LARGE: usize = 50;
/// Beyond this many groups, errors take so long to meet that starting again seldom pays.
const MANY: usize = 30;
/// From this typical deviation of a value, hitting a sum is the hard part.
const WIDE: f64 = 300.0;

/// Each attempt may work this many times longer than the last, up to a bound that only avoids overflow.
const GROWTH: f64 = 1.15;
const MOST_EFFORT: f64 = 1e4;

/// On a coarse level no look around shows that a node may go, and none is alike enough to swap.
const COARSE_MIX: Mix = Mix { flood: 256, long_shot: 8, swap: 0 };

#[derive(Debug, Clone, Copy)]
struct Style {
    /// The weights while settling, and at the end of polishing.
    first: Weights,
    last: Weights,
    /// The border's weight on coarse levels.
    coarse_border: f64,
    /// Added to the last fine for each e-fold of the values' spread: valid states are that much rarer.
    fine_per_spread: f64,
    mix: Mix,
    /// The mean error, in nodes, at which a level is settled.
    settled_error: f64,
    /// The proposals for each group while the weights rise, and for each border node in all.
    ramp: f64,
    hold: f64,
    fewest_proposals: f64,
    price_rate: f64,
    focus: usize,
    herding: (f64, f64),
}

/// Ragged borders give small groups the most ways to hit their sums.
const SMALL_GROUPS: Style = Style {
    first: Weights { border: 0.11, corner: 0.2, size: 0.26, sum: 0.08, fine: 0.0 },
    last: Weights { border: 0.11, corner: 0.2, size: 1.3, sum: 0.85, fine: 1.9 },
    coarse_border: 2.7,
    fine_per_spread: 0.85,
    mix: Mix { flood: 32, long_shot: 8, swap: 180 },
    settled_error: 4.0,
    ramp: 250.0,
    hold: 3000.0,
    fewest_proposals: 70_000.0,
    price_rate: 0.05,
    focus: 3,
    herding: (2.6, 10.0),
};

const MANY_GROUPS: Style = Style {
    first: Weights { border: 0.25, corner: 0.22, size: 0.26, sum: 0.08, fine: 0.0 },
    last: Weights { border: 0.25, corner: 0.22, size: 0.7, sum: 1.0, fine: 3.3 },
    fine_per_spread: 1.0,
    mix: Mix { flood: 32, long_shot: 2, swap: 90 },
    ramp: 1000.0,
    hold: 40_000.0,
    price_rate: 0.1,
    focus: 2,
    herding: (4.0, 4.8),
    ..SMALL_GROUPS
};

const WIDE_VALUES: Style = Style {
    first: Weights { border: 0.1, corner: 0.4, size: 0.5, sum: 0.075, fine: 0.0 },
    last: Weights { border: 0.1, corner: 0.4, size: 0.3, sum: 0.7, fine: 1.8 },
    fine_per_spread: 0.65,
    mix: Mix { flood: 80, long_shot: 2, swap: 80 },
    ramp: 2000.0,
    hold: 4000.0,
    fewest_proposals: 2_000_000.0,
    price_rate: 0.35,
    focus: 10,
    herding: (0.65, 3.0),
    ..SMALL_GROUPS
};

const LARGE_GROUPS: Style = Style {
    first: Weights { border: 0.8, corner: 0.35, size: 0.35, sum: 0.17, fine: 0.0 },
    last: Weights { border: 0.8, corner: 0.35, size: 1.8, sum: 1.5, fine: 4.2 },
    fine_per_spread: 1.0,
    mix: Mix { flood: 12, long_shot: 2, swap: 110 },
    settled_error: 8.0,
    ramp: 1250.0,
    hold: 1200.0,
    fewest_proposals: 200_000.0,
    price_rate: 0.055,
    focus: 7,
    herding: (3.0, 8.0),
    ..SMALL_GROUPS
};

/// The plan of one attempt.
pub struct Recipe {
    method: Method,
    style: Style,
    effort: f64,
    pub start: Start,
    /// Later attempts start on finer levels, which have more room to untangle.
    pub levels_skipped: usize,
}

/// How to bring one level near balance.
pub struct Settling {
    pub weights: Weights,
    pub mix: Mix,
    pub price_rate: f64,
    pub sweeps: RangeInclusive<usize>,
    /// The sweeps without a tenth off the error, after which the level is left as it is.
    pub patience: usize,
    pub settled_error: f64,
    /// The mean error beyond which it is better to start again.
    pub jammed_error: f64,
}

pub enum Ending {
    Polish(Polish),
    Peel { setbacks: usize },
}

impl Recipe {
    pub fn for_attempt(goals: &Goals, method: Method, attempt: usize) -> Self {
        let size = goals.problem.total.size as usize / goals.len();
        let spread = f64::from(goals.problem.heaviest) / 3.0;
        let style = match size {
            LARGE.. => LARGE_GROUPS,
            _ if goals.len() > MANY => MANY_GROUPS,
            _ if spread > WIDE => WIDE_VALUES,
            _ => SMALL_GROUPS,
        };
        let starts_by_cuts = match size {
            _ if method == Method::Peel => true,
            LARGE.. => attempt % 4 != 2,
            16.. => attempt % 2 == 1,
            _ => false,
        };
        let effort = if method == Method::Peel { 1.0 } else { GROWTH.powf(attempt as f64).min(MOST_EFFORT) };
        let start = if starts_by_cuts { Start::Cuts } else { Start::Growth };
        Self { method, style, effort, start, levels_skipped: (attempt + 1) / 3 }
    }

    pub fn settling<T: Terrain>(&self, state: &State<T>, below_top: usize) -> Settling {
        let style = &self.style;
        let most = (1000.0 * self.effort) as usize;
        let is_large = state.goals.problem.total.size as usize >= LARGE * state.goals.len();
        Settling {
            weights: Weights {
                border: if T::IS_FINEST { style.first.border } else { style.coarse_border },
                ..style.first
            },
            mix: if T::IS_FINEST { Mix { swap: 0, ..style.mix } } else { COARSE_MIX },
            price_rate: 0.02,
            // Each level down has longer sweeps, and less left to do.
            sweeps: if below_top == 0 { 8..=most } else { 3..=(most >> (2 * below_top + 1).min(6)) },
            patience: (60.0 * self.effort) as usize,
            settled_error: style.settled_error,
            jammed_error: if is_large { 2.0 * style.settled_error } else { f64::INFINITY },
        }
    }

    pub fn ending<T: Terrain>(&self, state: &State<T>) -> Ending {
        let (style, groups) = (&self.style, state.goals.len());
        if self.method == Method::Peel {
            return Ending::Peel { setbacks: 20 + groups };
        }
        let fine = style.last.fine + style.fine_per_spread * state.energy.units.1.max(1.0).ln();
        Ending::Polish(Polish {
            first: style.first,
            last: Weights { fine, ..style.last },
            mix: style.mix,
            ramp: (self.effort * style.ramp * groups as f64) as usize,
            proposals: (self.effort * style.hold * state.active_border() as f64).max(style.fewest_proposals)
                as usize,
            price_rate: style.price_rate,
            focus: style.focus,
            herding: style.herding,
        })
    }
}
