//! For large groups: start with connected groups, and move their borders until they balance.
//!
//! Every state is connected and keeps its pins, so the first that is within all windows is an answer.
//! The engine can never show that there is none.

mod coarse;
mod energy;
mod goals;
mod moves;
mod peel;
mod polish;
mod recipe;
mod start;
mod state;
mod terrain;

use crate::Adjacency;
use crate::partition::control::Meter;
use crate::partition::problem::{Problem, Solution};
use crate::partition::random::Random;
use coarse::{Blocks, Coarse};
use goals::Goals;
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

struct Annealer<'a, T> {
    cells: &'a T,
    goals: &'a Goals<'a>,
    /// Ever coarser.
    levels: Vec<Coarse>,
    random: Random,
    meter: &'a Meter,
}

/// What one level hands to the next.
#[derive(Default)]
struct Draft {
    /// Empty before the first level.
    labels: Vec<u32>,
    /// By group, in lengths of border.
    prices: Vec<(f64, f64)>,
}

impl<'a, T: Terrain> Annealer<'a, T> {
    fn new(cells: &'a T, goals: &'a Goals<'a>, seed: u64, meter: &'a Meter) -> Self {
        Self { cells, goals, levels: Vec::new(), random: Random::new(seed), meter }
    }

    async fn find(mut self, method: Method) -> Vec<u32> {
        self.coarsen(recipe::COARSEST_NODES).await;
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

    /// Adds levels until one has fewer than `nodes_per_group`, or they stop shrinking.
    async fn coarsen(&mut self, nodes_per_group: usize) {
        let (problem, meter) = (self.goals.problem, self.meter);
        let mut pinned: Vec<usize> =
            problem.classes.iter().flat_map(|class| &class.pins).map(|&site| site as usize).collect();
        let heaviest = (4 * problem.total.sum / (problem.k * nodes_per_group) as u64 * 3) as i64;
        let mut blocks = Blocks { side: 2.0, offset: (0.0, 0.0), heaviest, labels: None };
        let mut nodes = self.cells.node_count();
        while nodes >= nodes_per_group * problem.k {
            let level = match self.levels.last() {
                None => Coarse::new(self.cells, blocks, &pinned, meter).await,
                Some(finer) => Coarse::new(finer, blocks, &pinned, meter).await,
            };
            if level.node_count() * 10 > nodes * 9 {
                break;
            }
            nodes = level.node_count();
            for node in &mut pinned {
                *node = level.parent[*node] as usize;
            }
            blocks.side *= 2.0;
            self.levels.push(level);
        }
    }

    /// One descent, from a start on a coarse level to valid cells.
    async fn attempt(&mut self, recipe: &Recipe) -> Option<Vec<u32>> {
        let (goals, meter, random) = (self.goals, self.meter, &mut self.random);
        let depth = self.levels.len().saturating_sub(recipe.levels_skipped);
        let mut draft = Draft::default();
        for (below_top, level) in self.levels[..depth].iter().rev().enumerate() {
            let state = settled(level, goals, draft, (recipe, below_top), random, meter).await?;
            let prices = state.energy.accounts.iter().map(|account| account.prices);
            draft = Draft {
                prices: prices.map(|(size, sum)| (size / state.tension.0, sum / state.tension.0)).collect(),
                labels: level.refine(&state.labels, meter).await,
            };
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
    let labels = if !draft.labels.is_empty() {
        draft.labels
    } else if recipe.starts_by_cuts {
        start::by_cuts(terrain, goals, random, meter).await?
    } else {
        start::by_growth(terrain, goals, random, meter).await?
    };
    let mut state = State::new(terrain, goals, labels, meter).await;
    let plan = recipe.settling(&state, below_top);
    state.set_weights(&plan.weights, meter);
    for (account, prices) in state.energy.accounts.iter_mut().zip(draft.prices) {
        account.prices = (prices.0 * state.tension.0, prices.1 * state.tension.0);
    }
    let mut error = 2.0 * plan.settled_error;
    let (mut to_beat, mut last_progress) = (f64::INFINITY, 0);
    for sweep in 0..*plan.sweeps.end() {
        state.propose(4 * state.active_border(), plan.mix, T::IS_FINEST, random, meter).await;
        for group in 0..goals.len() {
            state
                .energy
                .reprice(group, (plan.price_rate * plan.weights.size, plan.price_rate * plan.weights.sum));
        }
        meter.spend(30 * goals.len() as u64).await;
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
