//! The tuning of annealing when it looks for any valid groups, by the shape of the problem.
//!
//! The figures come from searches over the families of the benchmarks, and most can be off by half without much harm.

use super::energy::Weights;
use crate::partition::local::targets::Targets;

/// From this many cells, a group counts as large.
pub const LARGE_GROUP: usize = 50;

/// With more groups than this, one group's surplus takes so long to meet another's shortage that starting again seldom pays.
const MANY: usize = 30;

/// If some cell's value is above this, values count as widely spread, and annealing is tuned for hitting exact sums.
const WIDE: u32 = 900;

/// How often annealing tries its costlier moves, out of 256 times.
#[derive(Debug, Clone, Copy)]
pub struct MoveMix {
    /// The chance, out of 256, to move a node together with all that it would cut off from its group, when moving the node
    /// alone passes the test on energy.
    pub flood: u32,
    /// The chance, out of 256, to try moving a node together with all that it would cut off, although moving the node alone
    /// fails the test on energy.
    pub long_shot: u32,
    /// The chance, out of 256, to look for a node to take in exchange when moving one node alone is refused.
    pub swap: u32,
}

/// How groups are brought near their windows, at one temperature.
#[derive(Clone, Copy)]
pub struct Settling {
    /// The weight of the border on coarse levels.
    pub coarse_border: f64,
    /// Annealing on a level ends when the average group misses its windows by less than this many typical nodes.
    pub settled_error: f64,
    /// How fast a group's price for a quantity rises while it holds too much, and falls while it holds too little.
    pub price_speed: f64,
}

/// How the last stage of annealing, which works only around invalid groups, drives their surpluses and shortages together.
#[derive(Clone, Copy)]
pub struct Steering {
    /// How fast a group's price for a quantity rises while it holds too much, and falls while it holds too little.
    pub price_speed: f64,
    /// The most invalid groups that are worked on at once.
    pub groups_at_once: usize,
    /// An invalid group's penalty grows by `sink_slope` for each group's width that it lies farther from the point where errors
    /// are made to gather. This raises or lowers the penalty by at most `most_sink_bias`.
    pub sink_slope: f64,
    pub most_sink_bias: f64,
}

pub struct AnnealingSchedule {
    /// The weights of the energy while groups are brought near their windows, and at the end of the search that removes the
    /// last errors.
    pub first: Weights,
    pub last: Weights,
    /// What is added to the final penalty for an invalid group, for each factor of e in the spread of the values. A wider
    /// spread makes valid states that much rarer.
    pub flat_per_spread: f64,
    pub mix: MoveMix,
    pub settling: Settling,
    pub steering: Steering,
    /// The search that removes the last errors goes from the weights `first` to `last` in this many proposed moves for each
    /// group.
    pub ramp: f64,
    /// The search that removes the last errors ends after this many proposed moves for each node on a border, but not before
    /// `fewest_proposals`.
    pub hold: f64,
    pub fewest_proposals: f64,
}

impl AnnealingSchedule {
    pub fn of(targets: &Targets) -> &'static Self {
        match targets.mean_size() {
            LARGE_GROUP.. if targets.quantities > 2 => &LARGE_GROUPS_WITH_LAYERS,
            LARGE_GROUP.. => &LARGE_GROUPS,
            _ if targets.counts_values => &COUNTED_VALUES,
            _ if targets.len() > MANY => &MANY_GROUPS,
            _ if targets.heaviest > WIDE => &WIDE_VALUES,
            _ => &SMALL_GROUPS,
        }
    }
}

/// Ragged borders give small groups the most ways to hit their sums, so the border weighs little.
const SMALL_GROUPS: AnnealingSchedule = AnnealingSchedule {
    first: Weights { border: 0.11, corner: 0.2, size: 0.26, sum: 0.08, flat: 0.0 },
    last: Weights { border: 0.11, corner: 0.2, size: 1.3, sum: 0.85, flat: 1.9 },
    flat_per_spread: 0.85,
    mix: MoveMix { flood: 32, long_shot: 8, swap: 180 },
    settling: Settling { coarse_border: 2.7, settled_error: 4.0, price_speed: 0.02 },
    steering: Steering { price_speed: 0.05, groups_at_once: 3, sink_slope: 2.6, most_sink_bias: 10.0 },
    ramp: 250.0,
    hold: 3000.0,
    fewest_proposals: 70_000.0,
};

/// Where each group needs an exact count of each value, errors in those counts are a true guide, so they weigh more from the start.
const COUNTED_VALUES: AnnealingSchedule = AnnealingSchedule {
    first: Weights { sum: 0.16, ..SMALL_GROUPS.first },
    last: Weights { sum: 1.1, flat: 1.6, ..SMALL_GROUPS.last },
    mix: MoveMix { flood: 40, swap: 100, ..SMALL_GROUPS.mix },
    steering: Steering { price_speed: 0.065, groups_at_once: 5, sink_slope: 5.0, ..SMALL_GROUPS.steering },
    ramp: 500.0,
    hold: 4000.0,
    ..SMALL_GROUPS
};

/// Among many groups, errors have far to travel. So the search goes on for long, and valid groups are held more firmly.
const MANY_GROUPS: AnnealingSchedule = AnnealingSchedule {
    first: Weights { border: 0.25, corner: 0.22, size: 0.26, sum: 0.08, flat: 0.0 },
    last: Weights { border: 0.25, corner: 0.22, size: 0.7, sum: 1.0, flat: 3.3 },
    flat_per_spread: 1.0,
    mix: MoveMix { flood: 32, long_shot: 2, swap: 90 },
    steering: Steering { price_speed: 0.1, groups_at_once: 2, sink_slope: 4.0, most_sink_bias: 4.8 },
    ramp: 1000.0,
    hold: 40_000.0,
    ..SMALL_GROUPS
};

/// Widely spread values hit a sum only by luck, so the search tries many shapes of many groups at once.
const WIDE_VALUES: AnnealingSchedule = AnnealingSchedule {
    first: Weights { border: 0.1, corner: 0.4, size: 0.5, sum: 0.075, flat: 0.0 },
    last: Weights { border: 0.1, corner: 0.4, size: 0.3, sum: 0.7, flat: 1.8 },
    flat_per_spread: 0.65,
    mix: MoveMix { flood: 80, long_shot: 2, swap: 80 },
    steering: Steering { price_speed: 0.35, groups_at_once: 10, sink_slope: 0.65, most_sink_bias: 3.0 },
    ramp: 2000.0,
    hold: 4000.0,
    fewest_proposals: 2_000_000.0,
    ..SMALL_GROUPS
};

/// Large groups have ways enough to hit their sums, and ragged borders would only slow them down.
const LARGE_GROUPS: AnnealingSchedule = AnnealingSchedule {
    first: Weights { border: 0.8, corner: 0.35, size: 0.35, sum: 0.17, flat: 0.0 },
    last: Weights { border: 0.8, corner: 0.35, size: 1.8, sum: 1.5, flat: 4.2 },
    flat_per_spread: 1.0,
    mix: MoveMix { flood: 12, long_shot: 2, swap: 110 },
    settling: Settling { settled_error: 8.0, ..SMALL_GROUPS.settling },
    steering: Steering { price_speed: 0.055, groups_at_once: 7, sink_slope: 3.0, most_sink_bias: 8.0 },
    ramp: 1250.0,
    hold: 1200.0,
    fewest_proposals: 200_000.0,
};

/// With several quantities, each large group needs some of the cells that are high in each. So the border weighs less and prices
/// move faster, which lets a group grow arms out to them. Swaps are tried less often, since one seldom suits all quantities.
const LARGE_GROUPS_WITH_LAYERS: AnnealingSchedule = AnnealingSchedule {
    first: Weights { border: 0.6, sum: 0.14, ..LARGE_GROUPS.first },
    last: Weights { border: 0.6, sum: 1.2, ..LARGE_GROUPS.last },
    mix: MoveMix { swap: 30, ..LARGE_GROUPS.mix },
    settling: Settling { coarse_border: 1.35, price_speed: 0.11, ..LARGE_GROUPS.settling },
    steering: Steering { price_speed: 0.3, ..LARGE_GROUPS.steering },
    ramp: 6000.0,
    hold: 3600.0,
    ..LARGE_GROUPS
};
