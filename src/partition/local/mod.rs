//! For large groups: start with connected groups, and move their borders until they balance.
//!
//! Every state is connected and keeps its pins, so the first that is within all windows is an answer.
//! The engine can never show that there is none.

mod coarse;
mod energy;
mod goals;
mod levels;
mod moves;
mod peel;
mod polish;
mod recipe;
mod shape;
pub mod snake;
mod start;
mod state;
mod terrain;

use crate::Adjacency;
use crate::partition::model::{Problem, Solution};
use crate::partition::runtime::{Meter, Random};
use coarse::Coarse;
use goals::Goals;
use levels::{Coarsening, Draft};
use recipe::{Ending, Recipe};
use state::State;
use terrain::{Cells, Terrain};

/// With more groups, the work that is done for all of them between batches swamps the rest.
const MOST_GROUPS: usize = 1 << 17;
const MOST_PEELED_GROUPS: usize = 400;

/// How an attempt goes from nearly balanced to valid.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Method {
    Polish,
    Peel,
}

pub fn applies(problem: &Problem, method: Method) -> bool {
    problem.k <= if method == Method::Peel { MOST_PEELED_GROUPS } else { MOST_GROUPS }
}

/// Tries until it finds a partition.
pub async fn find(problem: &Problem, method: Method, seed: u64, meter: &Meter) -> Solution {
    let goals = Goals::new(problem, meter).await;
    let slot_of = match problem.adjacency {
        Adjacency::Four => Annealer::new(&Cells::<4>::new(problem), &goals, seed, meter).find(method).await,
        Adjacency::Eight => Annealer::new(&Cells::<8>::new(problem), &goals, seed, meter).find(method).await,
    };
    Solution { slot_of, class_of: goals.class_of }
}

/// Shortens the borders of a valid solution, which stays valid whenever this is suspended.
pub async fn compact(problem: &Problem, solution: &mut Solution, seed: u64, meter: &Meter) {
    if problem.k == 1 || problem.hull.size.max == 1 || !applies(problem, Method::Polish) {
        return;
    }
    let goals = Goals::new(problem, meter).await;
    *solution = goals.restate(solution, meter).await;
    let (best, random) = (&mut solution.slot_of, Random::new(seed));
    match problem.adjacency {
        Adjacency::Four => shape::improve(&Cells::<4>::new(problem), &goals, best, random, meter).await,
        Adjacency::Eight => shape::improve(&Cells::<8>::new(problem), &goals, best, random, meter).await,
    }
}

struct Annealer<'a, T> {
    cells: &'a T,
    goals: &'a Goals<'a>,
    /// Ever coarser.
    levels: Vec<Coarse>,
    random: Random,
    meter: &'a Meter,
}

impl<'a, T: Terrain> Annealer<'a, T> {
    fn new(cells: &'a T, goals: &'a Goals<'a>, seed: u64, meter: &'a Meter) -> Self {
        Self { cells, goals, levels: Vec::new(), random: Random::new(seed), meter }
    }

    async fn find(mut self, method: Method) -> Vec<u32> {
        let mut coarsening =
            Coarsening { nodes_per_group: recipe::COARSEST_NODES, offset: (0.0, 0.0), labels: None };
        self.levels = coarsening.levels(self.cells, self.goals, self.meter).await;
        let mut attempt = 0;
        loop {
            let recipe = Recipe::for_attempt(self.goals, method, attempt);
            if let Some(labels) = self.attempt(&recipe).await {
                return labels;
            }
            attempt += 1;
            self.meter.spend(1000).await;
        }
    }

    /// One descent, from a start on a coarse level to valid cells.
    async fn attempt(&mut self, recipe: &Recipe) -> Option<Vec<u32>> {
        let (goals, meter, random) = (self.goals, self.meter, &mut self.random);
        let depth = self.levels.len().saturating_sub(recipe.levels_skipped);
        let mut draft = Draft::default();
        for (below_top, level) in self.levels[..depth].iter().rev().enumerate() {
            let state = settled(level, goals, draft, (recipe, below_top), random, meter).await?;
            draft = Draft::below(&state, meter).await;
        }
        let mut state = settled(self.cells, goals, draft, (recipe, depth), random, meter).await?;
        let is_valid = match recipe.ending(&state) {
            Ending::Polish(plan) => state.polish(&plan, random, meter).await,
            Ending::Peel { setbacks } => state.peel(setbacks, random, meter).await,
        };
        is_valid.then_some(state.labels)
    }
}

/// Brings one level near balance. Gives `None` if the start failed, or the groups are jammed.
async fn settled<'a, T: Terrain>(
    terrain: &'a T,
    goals: &'a Goals<'a>,
    draft: Draft,
    (recipe, below_top): (&Recipe, usize),
    random: &mut Random,
    meter: &Meter,
) -> Option<State<'a, T>> {
    let Draft { mut labels, prices } = draft;
    if labels.is_empty() {
        labels = recipe.start.labels(terrain, goals, random, meter).await?;
    }
    let mut state = State::new(terrain, goals, labels, meter).await;
    let plan = recipe.settling(&state, below_top);
    state.set_weights(&plan.weights, meter);
    state.set_prices(&prices);
    let mut error = 2.0 * plan.settled_error;
    let (mut to_beat, mut last_progress) = (f64::INFINITY, 0);
    for sweep in 0..*plan.sweeps.end() {
        state.propose(4 * state.active_border(), plan.mix, T::IS_FINEST, random, meter).await;
        state.reprice((plan.price_rate * plan.weights.size, plan.price_rate * plan.weights.sum), meter).await;
        error = 0.7 * error + 0.3 * state.energy.mean_error();
        if T::IS_FINEST && state.is_valid() || sweep >= *plan.sweeps.start() && error < plan.settled_error {
            return Some(state);
        }
        if sweep >= *plan.sweeps.start() && error < to_beat {
            (to_beat, last_progress) = (0.9 * error, sweep);
        } else if sweep > last_progress + plan.patience {
            break;
        }
    }
    (error < plan.jammed_error).then_some(state)
}
