//! How valid groups get shorter borders.

use std::ops::RangeInclusive;

use super::refiners::{MoveMix, Weights};
use crate::partition::local::level::Level;
use crate::partition::local::targets::Targets;
use crate::runtime::{MILLISECOND, Random, Work};

pub struct Improving {
    /// The work for a map. Tiny ones get less, by the square of their cells, and large ones more.
    pub work: Work,
    pub work_per_squared_cell: Work,
    pub work_per_cell: Work,
    /// The same for a graph, where large ones go by their arcs, and by the square of the levels of bisection.
    pub graph_work: Work,
    pub work_per_arc: Work,
    pub work_per_arc_and_level: Work,
    /// The work where windows are far narrower than a node is heavy, so that most tries are spoilt by their balancing.
    pub narrow_work: Work,
    /// A round's methods get this part of that work. Many quick tries do better than a few long ones.
    pub rounds: Work,
    pub least_round_work_per_cell: Work,
    /// The most groups that are usually solved again together.
    pub most_groups: usize,
    /// From this many cells, clusters are sized for the threads, and a try is given up after this part of its cells' work.
    pub large_from: u64,
    pub longest_try: Work,
    /// With fewer jobs than this for each thread, all jobs of a round use one method.
    pub few_jobs: usize,
    /// Unless it may restart, it ends early if this share of its work saves less than a thousandth of the border.
    pub patience: f64,
    /// With few enough groups for one cluster, this many idle rounds, times Luby's sequence, lead to a restart. A new
    /// layout takes some rounds to show its worth, so it would never be accepted at once.
    pub idle_rounds: u64,
    /// The work of a sweep on every level, for each cut edge, and the range of sweeps.
    pub sweep_work: f64,
    pub sweeps: RangeInclusive<f64>,
    /// The most sweeps for one start on the coarsest level, and the share of a method's work for such starts.
    pub start_sweeps: f64,
    pub starts_share: f64,
    /// Restoring the balance seldom shortens a border by more than this factor.
    pub hope: f64,
    /// New groups are combined with the old if their border is at most this many times as long, and lead if at most so many.
    pub worst_partner: f64,
    pub worst_leader: f64,
    /// How often a grid with holes or hexagons is treated as a graph. Straight cuts know nothing of doors and necks.
    pub share_by_edges: f32,
}

pub const IMPROVING: Improving = Improving {
    work: 400 * MILLISECOND,
    work_per_squared_cell: 3000,
    work_per_cell: 2500,
    graph_work: 200 * MILLISECOND,
    work_per_arc: 400,
    work_per_arc_and_level: 25,
    narrow_work: 900 * MILLISECOND,
    rounds: 70,
    least_round_work_per_cell: 150,
    most_groups: 24,
    large_from: 1 << 16,
    longest_try: 2,
    few_jobs: 4,
    patience: 0.5,
    idle_rounds: 4,
    sweep_work: 300.0,
    sweeps: 6.0..=1000.0,
    start_sweeps: 40.0,
    starts_share: 0.6,
    hope: 1.03,
    worst_partner: 1.2,
    worst_leader: 1.05,
    share_by_edges: 0.25,
};

/// The plan of one cooling.
#[derive(Clone, Copy)]
pub struct Cooling {
    pub first: Weights,
    pub cold: Weights,
    pub frozen: Weights,
    /// Where it begins again if the groups end far from their windows.
    pub again: Option<Weights>,
    /// On the finest level, and at most on any.
    pub sweeps: f64,
    pub most_sweeps: f64,
}

pub struct AnyCooling {
    pub mix: MoveMix,
    /// How fast prices follow errors, in place of the weights of errors.
    pub rates: Weights,
    /// The last sweeps, in which hardly a move that lengthens the border is made.
    pub frozen_sweeps: usize,
    /// Each coarser level has shorter borders, so it gets this many times more sweeps.
    pub coarser_effort: f64,
    /// The mean error, in nodes, above which a level is cooled again.
    pub settled_error: f64,
}

pub const COOLING: AnyCooling = AnyCooling {
    mix: MoveMix { flood: 256, long_shot: 12, swap: 0 },
    rates: weights(0.0, 0.025, 0.012),
    frozen_sweeps: 2,
    coarser_effort: 1.15,
    settled_error: 2.0,
};

/// The weights that coolings go between.
#[derive(Clone, Copy)]
pub struct Heats {
    /// Where one begins for groups that were grown from seeds, and otherwise.
    pub grown: Weights,
    pub hot: Weights,
    /// Too cool to bend a straight border.
    pub warm: Weights,
    cold: Weights,
    frozen: Weights,
    /// The fewest nodes for each group that coarsening aims at.
    pub coarsest: usize,
}

const fn weights(border: f64, size: f64, sum: f64) -> Weights {
    Weights { border, corner: 0.15, size, sum, flat: 0.0 }
}

const ONE_QUANTITY: Heats = Heats {
    grown: weights(1.2, 0.004, 0.004),
    hot: weights(2.2, 0.036, 0.036),
    warm: weights(4.0, 0.03, 0.03),
    cold: weights(5.0, 0.6, 0.6),
    frozen: weights(8.0, 1.4, 1.4),
    coarsest: 10,
};

/// Groups that have lost their share of a hill don't win it back, so they are held from the start.
const TWO_QUANTITIES: Heats = Heats {
    grown: weights(1.1, 0.19, 0.1),
    hot: weights(1.1, 0.19, 0.1),
    warm: weights(2.0, 0.19, 0.1),
    cold: weights(2.5, 1.4, 0.7),
    frozen: weights(5.0, 3.2, 1.6),
    coarsest: 100,
};

/// Off the lattice it is not known how much heat a border can take, so up to this many times more is drawn.
const MOST_HEAT: f64 = 4.0;

impl Heats {
    pub fn draw(cells: &Level, targets: &Targets, random: &mut Random) -> Self {
        let mut heats = if targets.second().is_some() { TWO_QUANTITIES } else { ONE_QUANTITY };
        if cells.ring.is_none() {
            let heat = libm::pow(MOST_HEAT, random.unit().into());
            for first in [&mut heats.grown, &mut heats.hot, &mut heats.warm] {
                first.border /= heat;
            }
        }
        heats
    }

    pub fn cooling(&self, first: Weights, sweeps: f64) -> Cooling {
        Cooling {
            first,
            cold: self.cold,
            frozen: self.frozen,
            again: Some(self.hot),
            sweeps,
            most_sweeps: f64::MAX,
        }
    }
}
