//! What the refiners share, whatever they are used for.

use std::ops::RangeInclusive;

/// The weights of the energy's terms.
#[derive(Debug, Clone, Copy)]
pub struct Weights {
    /// For a typical cut edge.
    pub border: f64,
    /// For a corner on a lattice, against a side. Corners smooth the way between shapes, but aren't border.
    pub corner: f64,
    /// For the square of an error of one typical node, in size and in the other quantities.
    pub size: f64,
    pub sum: f64,
    /// For a group that is outside its windows at all.
    pub flat: f64,
}

impl Weights {
    /// A share of the way to `last`.
    pub fn towards(&self, last: &Self, share: f64) -> Self {
        let geometric = |from: f64, to: f64| from * libm::pow(to / from, share);
        Self {
            border: geometric(self.border, last.border),
            corner: self.corner,
            size: geometric(self.size, last.size),
            sum: geometric(self.sum, last.sum),
            flat: self.flat + (last.flat - self.flat) * share,
        }
    }

    /// The weight of the error in one of so many quantities. With several beside size, a move seldom suits all, and stiff
    /// penalties would jam the borders.
    pub fn of(&self, quantity: usize, quantities: usize) -> f64 {
        if quantity == 0 { self.size } else { self.sum * if quantities > 2 { 0.5 } else { 1.0 } }
    }

    /// How fast its prices follow its errors. They have to steer where the penalties are soft.
    pub fn rate_of(&self, quantity: usize, quantities: usize) -> f64 {
        if quantity == 0 { self.size } else { self.sum * if quantities > 2 { 2.0 } else { 1.0 } }
    }
}

pub struct Energy {
    /// The most error, in nodes, that a price responds to at once.
    pub most_response: f64,
    /// A group's unit is at least this share of the level's, so that one with an empty border can still take a node.
    pub least_unit: f64,
    /// A cell away from home counts as this many cut edges: more than any one move can save.
    pub move_length: f64,
    /// The energy of a broken set: beyond that of any move.
    pub broken_set: f64,
    /// When two starts are compared, each misplaced node counts as this many cut edges.
    pub misplaced_node: f64,
}

pub const ENERGY: Energy =
    Energy { most_response: 3.0, least_unit: 0.1, move_length: 5.0, broken_set: 1e7, misplaced_node: 0.3 };

/// How often the costlier moves of annealing are tried, out of 256.
#[derive(Debug, Clone, Copy)]
pub struct MoveMix {
    /// A flood, when a flip is worth making but may cut its group.
    pub flood: u32,
    /// A flood, when the flip alone is not worth making.
    pub long_shot: u32,
    /// A swap, when a flip is refused.
    pub swap: u32,
}

pub struct Moves {
    /// How many nodes of the other border are tried for a swap.
    pub swap_scan: usize,
    /// The nodes that a flood usually may expand. Rarely that is doubled again and again, to find long loops and arms.
    pub flood_limit: usize,
    pub flood_doublings: u32,
}

pub const MOVES: Moves = Moves { swap_scan: 12, flood_limit: 32, flood_doublings: 10 };

pub struct Breakout {
    /// What a batch of proposals adds to the penalty of an invalid group, and the share of that which the next keeps.
    pub step: f64,
    pub kept: f64,
}

pub const BREAKOUT: Breakout = Breakout { step: 0.012, kept: 0.998 };

/// Costs are in typical cut edges.
pub struct Balance {
    /// What a step of a path costs beside the border that it adds, and the most that chance adds.
    pub step: f64,
    pub step_noise: f64,
    /// What a move costs if it may cut its group.
    pub risky_move: f64,
    /// What a node of the mean weight costs when it leaves home, and the range for heavier and lighter ones.
    pub move_length: f64,
    pub move_lengths: RangeInclusive<f64>,
    /// The nodes that a flood may expand to find what hangs from a node.
    pub flood_limit: usize,
    /// The flips that an exchange chooses from, and the most that it takes from each half. More hit narrower windows.
    pub exchange_flips: usize,
    pub exchange_half: u32,
    /// A window is narrow if a node of the mean weight is this many times as wide.
    pub narrow_from: i64,
    /// The paths that may bring no progress, for each invalid group, before it gives up.
    pub failures_per_group: usize,
}

pub const BALANCE: Balance = Balance {
    step: 0.67,
    step_noise: 0.4,
    risky_move: 6.0,
    move_length: 300.0,
    move_lengths: 5.0..=30_000.0,
    flood_limit: 256,
    exchange_flips: 32,
    exchange_half: 3,
    narrow_from: 8,
    failures_per_group: 4,
};

pub struct SubsetSum {
    /// Flips to combine beyond the bits of a typical value. They pay for the size, and for subsets that break a group.
    pub spare_flips: f64,
    pub most_flips: usize,
    /// The matching subsets to test before it gives up on these flips.
    pub most_tests: usize,
    /// The tries at one group before the one frozen last is thawed, and the thaws beyond one for each group.
    pub tries: usize,
    pub retreats: usize,
    /// How the borders are stirred between tries.
    pub stirring: Weights,
    pub mix: MoveMix,
}

pub const SUBSET_SUM: SubsetSum = SubsetSum {
    spare_flips: 12.0,
    most_flips: 36,
    most_tests: 300,
    tries: 20,
    retreats: 20,
    stirring: Weights { border: 0.2, corner: 0.3, size: 0.45, sum: 0.23, flat: 0.0 },
    mix: MoveMix { flood: 16, long_shot: 0, swap: 0 },
};
