//! Shortens the borders of a valid labelling by iterated V-cycles (Walshaw, 2004).
//!
//! A *cycle* cools from coarse blocks down to cells under a taut border, and then presses the groups
//! into their windows. It begins either afresh, which may find a better layout, or from the best answer
//! so far, coarsened along new lines, which moves whole stretches of its border.

use super::anneal::energy::Weights;
use super::anneal::moves::MoveMix;
use super::anneal::state::{AnnealState, Projection};
use super::anneal::{self, Finish};
use super::coarsening::Coarsening;
use super::construct::Construction;
use super::level::{Level, with_finest_level};
use super::targets::Targets;
use crate::partition::graph::GroupId;
use crate::partition::model::{Problem, Solution};
use crate::partition::rules::PerMeasure;
use crate::partition::runtime::{MILLISECOND, Meter, Random, Work};

/// The work for a map. Tiny grids get less, by the square of their cells, and huge ones more.
const WORK: Work = 620 * MILLISECOND;
const WORK_PER_SQUARED_CELL: Work = 3000;
const LEAST_WORK_PER_CELL: Work = 2000;

/// The sweeps on each level at first. They grow until a cycle takes a sixteenth of the work.
const FIRST_SWEEPS: f64 = 15.0;
const GROWTH: f64 = 1.25;
const FULL_CYCLES: Work = 16;
/// The coarsest level settles the layout, and its sweeps are cheap, so it gets this many times more.
const TOP_EFFORT: f64 = 6.0;
const PRESS_EFFORT: f64 = 3.0;

/// The mean error, in nodes, above which a level is cooled again.
const SETTLED_ERROR: f64 = 2.0;
/// Pressing seldom shortens a border by more than this factor.
const HOPE: f64 = 1.03;

/// How fast multipliers follow errors in size and in sum, while cooling and at full pressure.
const COOLING_RATES: PerMeasure<f64> = PerMeasure { size: 0.025, sum: 0.012 };
const PRESSING_RATES: PerMeasure<f64> = PerMeasure { size: 0.13, sum: 0.065 };

const COOLING_MIX: MoveMix = MoveMix { flood: 256, long_shot: 12, swap: 0 };
const PRESSING_MIX: MoveMix = MoveMix { flood: 128, long_shot: 12, swap: 64 };

struct Cooling {
    /// Where cooling begins after a fresh start, where it begins otherwise, and where it ends.
    fresh: Weights,
    hot: Weights,
    cold: Weights,
    /// At full pressure.
    pressed: Weights,
    /// The fewest nodes for each group that coarsening aims at.
    coarsest: usize,
    /// The share of fresh starts that are straight cuts.
    cuts: f32,
}

const fn weights(border: f64, size: f64, sum: f64, flat: f64) -> Weights {
    Weights { border, corner: 0.15, errors: PerMeasure { size, sum }, flat }
}

const ONE_MEASURE: Cooling = Cooling {
    fresh: weights(1.2, 0.004, 0.004, 0.0),
    hot: weights(1.6, 0.036, 0.036, 0.0),
    cold: weights(3.5, 0.6, 0.6, 0.0),
    pressed: weights(1.4, 1.6, 1.6, 2.0),
    coarsest: 10,
    cuts: 0.3,
};

/// Groups that have lost their share of a hill don't win it back, so they are held from the start.
const BOTH_MEASURES: Cooling = Cooling {
    fresh: weights(1.1, 0.19, 0.1, 0.0),
    hot: weights(1.1, 0.19, 0.1, 0.0),
    cold: weights(2.5, 1.4, 0.7, 0.0),
    pressed: weights(1.0, 2.8, 1.5, 3.0),
    coarsest: 100,
    cuts: 0.8,
};

struct VCycles<'a, T> {
    cells: &'a T,
    targets: &'a Targets<'a>,
    cooling: Cooling,
    /// The valid labels with the shortest border so far.
    best: &'a mut Vec<GroupId>,
    shortest: u64,
    /// The multipliers that went with them.
    multipliers: Vec<PerMeasure<f64>>,
    sweeps: f64,
    random: Random,
    meter: &'a Meter,
}

/// Shortens the borders of a valid solution, and gives each better one to `keep`.
pub async fn compact(
    problem: &Problem,
    solution: &Solution,
    seed: u64,
    mut keep: impl AsyncFnMut(&Solution),
    meter: &Meter,
) {
    if problem.k == 1 || problem.hull.size.max == 1 || !anneal::accepts(problem, Finish::Focus) {
        return;
    }
    let targets = Targets::new(problem, meter).await;
    let mut solution = targets.restate(solution, meter).await;
    let keep = async |labels: &[GroupId]| {
        keep(&Solution { group_of: labels.to_vec(), class_of: targets.class_of.clone() }).await
    };
    with_finest_level!(problem, cells => improve(cells, &targets, &mut solution.group_of, Random::new(seed), keep, meter).await);
}

/// Replaces `best` with ever shorter labellings, for an amount of work that depends on the grid.
async fn improve(
    cells: &impl Level,
    targets: &Targets<'_>,
    best: &mut Vec<GroupId>,
    random: Random,
    mut keep: impl AsyncFnMut(&[GroupId]),
    meter: &Meter,
) {
    let count = targets.problem.total.size;
    let budget = (count * count * WORK_PER_SQUARED_CELL).min(WORK).max(count * LEAST_WORK_PER_CELL);
    let shortest = AnnealState::new(cells, targets, best.clone(), meter).await.border_len(meter).await;
    let cooling = if targets.both_matter() { BOTH_MEASURES } else { ONE_MEASURE };
    let mut cycler = VCycles {
        cells,
        targets,
        cooling,
        best,
        shortest,
        multipliers: Vec::new(),
        sweeps: FIRST_SWEEPS,
        random,
        meter,
    };
    let last_quarter = meter.total() + budget / 4 * 3;
    let cycles = async {
        for from_best in [true, false].into_iter().cycle() {
            let start = meter.total();
            let before = cycler.shortest;
            cycler.cycle(from_best || start > last_quarter).await;
            if cycler.shortest < before {
                keep(cycler.best).await;
            }
            if meter.total() - start < budget / FULL_CYCLES {
                cycler.sweeps *= GROWTH;
            }
            meter.spend(1000).await;
        }
    };
    meter.within(budget, cycles).await;
}

impl<'a, T: Level> VCycles<'a, T> {
    async fn cycle(&mut self, from_best: bool) {
        let meter = self.meter;
        let mut coarsening = Coarsening {
            nodes_per_group: self.cooling.coarsest << self.random.below(4),
            offset: (self.random.below(256) as f32, self.random.below(256) as f32),
            labels: from_best.then(|| self.best.clone()),
        };
        let levels = coarsening.levels(self.cells, self.targets, meter).await;
        let mut projection = coarsening.labels.map_or_else(Projection::default, |labels| Projection {
            labels,
            multipliers: self.multipliers.clone(),
        });
        let mut effort = TOP_EFFORT;
        for level in levels.iter().rev() {
            let Some(state) = self.cooled(level, projection, effort).await else { return };
            (projection, effort) = (Projection::below(&state, meter).await, 1.0);
        }
        let Some(mut state) = self.cooled(self.cells, projection, effort).await else { return };
        let (before, multipliers) = (self.shortest, state.multipliers());
        if (state.border_len(meter).await as f64) < HOPE * before as f64 {
            self.press(&mut state).await;
        }
        if self.shortest < before {
            self.multipliers = multipliers;
        }
    }

    /// Gives `None` if a start was needed and failed.
    async fn cooled<'t, U: Level>(
        &mut self,
        level: &'t U,
        projection: Projection,
        effort: f64,
    ) -> Option<AnnealState<'t, U>>
    where
        'a: 't,
    {
        let Projection { mut labels, multipliers } = projection;
        let hot = if labels.is_empty() { self.cooling.fresh } else { self.cooling.hot };
        if labels.is_empty() {
            let start = if self.random.unit() < self.cooling.cuts {
                Construction::Bisection
            } else {
                Construction::Growing
            };
            labels = start.labels(level, self.targets, &mut self.random, self.meter).await?;
        }
        let mut state = AnnealState::new(level, self.targets, labels, self.meter).await;
        state.set_weights(&hot, self.meter);
        state.set_multipliers(&multipliers);
        self.cool(&mut state, hot, effort).await;
        let mut to_beat = f64::INFINITY;
        while (SETTLED_ERROR..to_beat).contains(&state.energy.mean_error()) {
            to_beat = 0.9 * state.energy.mean_error();
            self.cool(&mut state, self.cooling.hot, 2.0).await;
        }
        Some(state)
    }

    async fn cool<U: Level>(&mut self, state: &mut AnnealState<'_, U>, hot: Weights, effort: f64) {
        let sweeps = (effort * self.sweeps) as usize;
        for sweep in 0..sweeps {
            state.reweight(&hot.towards(&self.cooling.cold, sweep as f64 / sweeps as f64), self.meter);
            state.propose(4 * state.active_border(), COOLING_MIX, false, &mut self.random, self.meter).await;
            state.update_multipliers(COOLING_RATES, self.meter).await;
        }
    }

    /// Raises the pressure until the state is valid, eases it, and so on.
    async fn press(&mut self, state: &mut AnnealState<'_, T>) {
        let (meter, cold, mut pressed) = (self.meter, self.cooling.cold, self.cooling.pressed);
        // The narrower a window is against the steps that cells make, the rarer are valid states.
        let room = state.energy.groups.iter().map(|energy| energy.room.sum).min().unwrap_or(0);
        let rarity = (state.energy.units.sum / (room + 1) as f64).ln_1p();
        pressed.flat += if self.targets.sums_matter { 1.0 + 1.5 * rarity } else { 0.0 };
        pressed.border /= 1.0 + 0.3 * rarity;
        let sweeps = (PRESS_EFFORT * (1.0 + rarity) * self.sweeps) as usize;
        let step = (8.0 / sweeps as f64).max(0.002);
        let (mut pressure, mut to_beat, mut last_progress) = (0.0_f64, f64::INFINITY, 0);
        for sweep in 0..4 * sweeps {
            // The border slackens late, only if the other terms were not enough.
            let border = cold.towards(&pressed, pressure * pressure).border;
            state.reweight(&Weights { border, ..cold.towards(&pressed, pressure) }, meter);
            state.favour_invalid();
            for until_valid in [false, true] {
                state
                    .propose(2 * state.active_border(), PRESSING_MIX, until_valid, &mut self.random, meter)
                    .await;
            }
            let haste = 0.25 + 0.75 * pressure;
            state.update_multipliers(PRESSING_RATES.map(|rate| haste * rate), meter).await;
            let error = state.energy.mean_error();
            if error < to_beat {
                (to_beat, last_progress) = (0.9 * error, sweep);
            }
            if state.is_valid() {
                self.offer(state).await;
            }
            pressure = (pressure + if state.is_valid() { -4.0 * step } else { step }).clamp(0.0, 1.0);
            if state.is_valid() && sweep >= sweeps || sweep > last_progress + sweeps {
                break;
            }
        }
    }

    async fn offer(&mut self, state: &AnnealState<'_, T>) {
        let border = state.border_len(self.meter).await;
        if border < self.shortest {
            self.shortest = border;
            self.best.clone_from(&state.labels);
            self.meter.spend(state.labels.len() as Work / 4).await;
        }
    }
}

impl<T: Level> AnnealState<'_, T> {
    /// Activates every group, and gives the invalid ones up to a third of the proposals more.
    fn favour_invalid(&mut self) {
        let groups = self.targets.len();
        let repeats = groups / self.energy.invalid.max(1) / 2;
        self.active.truncate(groups);
        for group in self.targets.groups().filter(|&group| !self.energy.groups[group].is_valid()) {
            self.active.extend(std::iter::repeat_n(group, repeats));
        }
    }
}
