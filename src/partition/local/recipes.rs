//! Every way in which the multilevel method is run, in one table. Recursive bisection has two more of its own.
//!
//! `docs/design.md` says what each recipe wins.

use super::coarsen::Coarsening;
use super::initial::{bisected, blocks, grown, slanted_blocks, varied_blocks};
use super::multilevel::{Opening, Recipe, Start};
use super::refine::Refiner::{
    Cool, Flows, Fm, Focus, MendBars, MendSets, Rebalance, Settle, SubsetSum, TautFocus,
};
use super::refine::{Cooling, FmPlan, RESTORE_BALANCE, Refiner};

const FOR_ANNEALING: Coarsening = Coarsening::Squares { nodes_per_group: 180 };
const BY_EDGES: Coarsening = Coarsening::Edges { nodes_per_group: 60 };

const SETTLE: &[Refiner] = &[MendSets, Settle];
const QUICK_CUTS: &[Refiner] = &[Fm(&FmPlan::QUICK)];
const THOROUGH_CUTS: &[Refiner] = &[Fm(&FmPlan::THOROUGH), Flows];
const FINISH_CUTS: &[Refiner] = &[MendSets, Fm(&FmPlan::STIFF), Rebalance, TautFocus, Fm(&FmPlan::STRICT)];

/// Finds any valid groups by annealing, from groups that are grown from seeds.
pub const ANNEAL_FROM_SEEDS: Recipe = Recipe {
    coarsening: FOR_ANNEALING,
    start: Start::New(&[Opening { construction: grown, refiners: SETTLE }]),
    refiners: SETTLE,
    finish: &[Focus],
};

/// Finds any valid groups by annealing, from straight cuts that are turned to give each group its share of high and low values.
pub const ANNEAL_FROM_CUTS: Recipe = Recipe {
    start: Start::New(&[Opening { construction: slanted_blocks, refiners: SETTLE }]),
    ..ANNEAL_FROM_SEEDS
};

/// This recipe and the next make groups that are only roughly balanced, as a start for annealing towards a deal.
pub const ROUGH_FROM_SEEDS: Recipe = Recipe { finish: &[], ..ANNEAL_FROM_SEEDS };
pub const ROUGH_FROM_CUTS: Recipe = Recipe { finish: &[], ..ANNEAL_FROM_CUTS };

/// Finds valid groups where values are so widely spread that annealing seldom hits a sum.
pub const MEET_IN_THE_MIDDLE: Recipe = Recipe { finish: &[SubsetSum], ..ANNEAL_FROM_CUTS };

/// Finds valid groups with short borders on a grid.
pub const STRAIGHT_CUTS: Recipe = Recipe {
    coarsening: Coarsening::None,
    start: Start::New(&[Opening { construction: blocks, refiners: &[] }]),
    refiners: &[],
    finish: RESTORE_BALANCE,
};

/// Finds valid groups with a short cut on a graph.
pub const QUICK_CUT: Recipe = Recipe {
    coarsening: Coarsening::ForBisection { nodes_per_group: 40 },
    start: Start::New(&[Opening { construction: bisected, refiners: QUICK_CUTS }]),
    refiners: QUICK_CUTS,
    finish: FINISH_CUTS,
};

/// Finds valid groups with a short cut where several quantities lie so unevenly that groups must be long and thin. No coarse
/// level has room for those.
pub const TURNED_CUTS: Recipe = Recipe {
    coarsening: Coarsening::None,
    start: Start::New(&[Opening { construction: slanted_blocks, refiners: QUICK_CUTS }]),
    ..QUICK_CUT
};

/// Improves groups by other straight cuts. Annealing does not find those: on a lattice a staircase is no longer than the
/// two sides of a corner, so nothing pulls it straight.
pub const VARIED_CUTS: Recipe =
    Recipe { start: Start::New(&[Opening { construction: varied_blocks, refiners: &[] }]), ..STRAIGHT_CUTS };

/// Improves groups by gentle annealing of the cells. Only this recipe and [`REHEAT`] lower costs.
pub const POLISH: Recipe = Recipe {
    coarsening: Coarsening::None,
    start: Start::Given,
    refiners: &[MendBars, Cool(Cooling::Gentle)],
    finish: RESTORE_BALANCE,
};

/// Like [`POLISH`], but hot enough to move whole borders, for a sum of moves and border.
pub const REHEAT: Recipe = Recipe { refiners: &[Cool(Cooling::Hot)], ..POLISH };

/// Improves groups by annealing on coarse levels, made of squares at a random offset, which moves whole stretches of border.
pub const V_CYCLE: Recipe =
    Recipe { coarsening: Coarsening::ShiftedSquares, refiners: &[Cool(Cooling::Hot)], ..POLISH };

const COOLED_SEEDS: Opening = Opening { construction: grown, refiners: &[Cool(Cooling::AfterGrowing)] };
const COOLED_CUTS: Opening =
    Opening { construction: slanted_blocks, refiners: &[Cool(Cooling::AfterCutting)] };

/// Improves groups by annealing from the best of several new starts, which can change their layout.
pub const REDRAW: Recipe = Recipe {
    start: Start::New(&[COOLED_SEEDS, COOLED_SEEDS, COOLED_CUTS, COOLED_CUTS, COOLED_CUTS]),
    ..V_CYCLE
};

/// Like [`REDRAW`], for groups with pins, which straight cuts would miss.
pub const REGROW: Recipe = Recipe { start: Start::New(&[COOLED_SEEDS]), ..V_CYCLE };

/// Improves groups by coarsening within them, and refining on each level by Fiduccia–Mattheyses moves and minimum cuts.
pub const TIGHTEN: Recipe =
    Recipe { coarsening: BY_EDGES, start: Start::Given, refiners: THOROUGH_CUTS, finish: FINISH_CUTS };

/// Improves groups by making new ones too, and taking the best stretches of both borders.
pub const COMBINE: Recipe = Recipe { start: Start::Crossed(&QUICK_CUT), ..TIGHTEN };

/// Makes new groups for a graph by recursive bisection, and refines them by Fiduccia–Mattheyses moves and minimum cuts.
pub const RECUT: Recipe =
    Recipe { start: Start::New(&[Opening { construction: bisected, refiners: THOROUGH_CUTS }]), ..TIGHTEN };
