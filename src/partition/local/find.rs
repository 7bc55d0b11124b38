//! The engines that look for a first solution by the multilevel method: `Anneal`, `SubsetSum`, `Recut` and `Blocks`.
//!
//! Each makes connected groups that may have the wrong amounts, moves their borders until the amounts are right, and starts
//! again if that fails. A [`Recipe`] says how one such attempt goes. `refine/anneal.rs` has the idea of annealing, with an example,
//! its invariant and its cost, and is best read first.

use std::iter;

use super::level::Level;
use super::multilevel::{Descent, Recipe};
use super::parts::Parts;
use super::recipes::{
    ANNEAL_FROM_CUTS, ANNEAL_FROM_SEEDS, MEET_IN_THE_MIDDLE, QUICK_CUT, STRAIGHT_CUTS, TURNED_CUTS,
};
use super::refine::{Effort, LARGE_GROUP};
use super::targets::Targets;
use super::{Attempted, GaveUp, unless_stopped};
use crate::partition::model::{Problem, Solution};
use crate::runtime::{MILLISECOND, Meter, Random, Stop, Work, cost};

/// The most groups that annealing accepts. With more, its upkeep of every group between batches of moves outweighs the moves.
const MOST_GROUPS: usize = 1 << 17;

/// The most groups that the engine `SubsetSum` accepts. It makes one group valid at a time, and anneals all the rest each time.
const MOST_SUBSET_SUM_GROUPS: usize = 400;

/// Each attempt at annealing may work this many times longer than the last, up to a bound that only avoids overflow.
const GROWTH: f64 = 1.15;
const MOST_PERSISTENCE: f64 = 1e4;

/// Straight cuts are given up after about (`CELL_WORK` + `ROUND_WORK` × log₂ k) work for each cell, plus `GROUP_WORK` for each
/// group.
const CELL_WORK: Work = 200;
const ROUND_WORK: Work = 30;
const GROUP_WORK: Work = 20_000;

/// A grid with holes and up to this many cells is divided both by straight cuts and as a graph. On a larger one, ignoring the
/// holes adds little to the border.
const RAGGED_UP_TO: u64 = 1 << 15;

/// On a small map one cut as a graph is often unlucky. So it is cut up to `MOST_GRAPH_CUTS` times, as long as all of those together
/// go over no more than `RETRIED_CELLS`.
const MOST_GRAPH_CUTS: u64 = 3;
const RETRIED_CELLS: u64 = 1 << 12;

/// The quick search for groups with short borders on a graph is given up after this many runs of the multilevel method.
const DESCENTS: usize = 4;

/// With several quantities, the quick search for short borders gives up a run whose groups miss their windows by more than this
/// share of their amounts. Mending them would take ten times as long as another start.
const NEARLY_VALID: f64 = 0.03;

/// Annealing that only tests how even a new layout can get runs for this share of the usual time.
const LAYOUT_PERSISTENCE: f64 = 0.05;

/// How an attempt at annealing goes from nearly balanced to valid.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Finish {
    Focus,
    SubsetSum,
    /// By the recipes of [`short_borders`], which here also mend groups that are far from their windows.
    Taut,
}

/// Whether [`anneal`] can take a problem.
pub fn accepts(problem: &Problem, finish: Finish) -> bool {
    match finish {
        Finish::Focus => problem.k <= MOST_GROUPS,
        Finish::Taut => {
            problem.k <= MOST_GROUPS && !problem.graph.is_grid() && problem.binding_quantities().count() > 1
        }
        Finish::SubsetSum => problem.k <= MOST_SUBSET_SUM_GROUPS && !problem.has_side_rules(),
    }
}

/// Anneals until it finds a partition, and so never ends if there is none. Each attempt starts anew and tries for longer.
pub async fn anneal(problem: &Problem, finish: Finish, seed: u64, meter: &Meter) -> Result<Solution, Stop> {
    let targets = &Targets::new(problem, meter)?;
    let cells = &Level::of_cells(problem, targets, meter)?;
    let random = &mut Random::new(seed);
    let mut descent = Descent::new(cells, targets);
    let mut attempt = 0;
    loop {
        // With several unevenly spread quantities, valid groups may have to be thinner than the nodes of any coarse level.
        let is_thin = attempt % 3 == 1 && !targets.others.is_empty() && starts_by_cuts(targets, attempt);
        descent.skipped_levels = if is_thin { usize::MAX } else { (attempt + 1) / 3 };
        let recipe = match finish {
            Finish::SubsetSum => &MEET_IN_THE_MIDDLE,
            Finish::Taut => {
                descent.skipped_levels = 0;
                cutting_recipe(targets, attempt)
            }
            Finish::Focus => {
                descent.effort = effort_of(attempt);
                if starts_by_cuts(targets, attempt) { &ANNEAL_FROM_CUTS } else { &ANNEAL_FROM_SEEDS }
            }
        };
        if let Some(parts) = unless_stopped(solve(problem, &descent, recipe, random, meter).await, meter)? {
            return Ok(parts.into_solution());
        }
        attempt += 1;
        meter.charge(cost::ATTEMPT);
        meter.pause().await?;
    }
}

/// The effort of an attempt at annealing, which grows with the number of attempts before it.
pub(super) fn effort_of(attempt: usize) -> Effort {
    Effort { persistence: libm::pow(GROWTH, attempt as f64).min(MOST_PERSISTENCE), ..Effort::USUAL }
}

/// Whether this attempt starts from straight cuts, and not by growing groups from seeds. Large groups mostly do, since
/// annealing can't move them far, and the smallest never do.
pub(super) fn starts_by_cuts(targets: &Targets, attempt: usize) -> bool {
    match targets.mean_size() {
        LARGE_GROUP.. => attempt % 4 != 2,
        16.. => attempt % 2 == 1,
        _ => false,
    }
}

/// Makes a few quick tries for a solution with short borders. Its groups are in the order of [`Targets`].
/// If `is_last_word`, nothing will shorten the borders afterwards.
pub async fn short_borders(
    problem: &Problem,
    is_last_word: bool,
    threads: usize,
    seed: u64,
    meter: &Meter,
) -> Result<Option<Solution>, Stop> {
    let targets = &Targets::new(problem, meter)?;
    let cells = &Level::of_cells(problem, targets, meter)?;
    let random = &mut Random::new(seed);
    let descent = &Descent { threads, ..Descent::new(cells, targets) };
    if cells.is_grid() {
        let cell_work = CELL_WORK + ROUND_WORK * Work::from(problem.k.ilog2());
        let work = cell_work * problem.total.size + GROUP_WORK * problem.k as Work + 5 * MILLISECOND;
        // Straight cuts take no notice of bays and narrow passages, so a small map with holes is also cut as a graph.
        let is_ragged = !problem.graph.is_full_rectangle() && problem.total.size <= RAGGED_UP_TO;
        let graph_cuts = if is_ragged && is_last_word {
            (RETRIED_CELLS / problem.total.size).clamp(1, MOST_GRAPH_CUTS)
        } else {
            0
        };
        let recipes = iter::once(&STRAIGHT_CUTS).chain(iter::repeat_n(&QUICK_CUT, graph_cuts as usize));
        let mut found = Vec::new();
        for recipe in recipes {
            let attempt = meter.within(work, || meter.finish(solve(problem, descent, recipe, random, meter)));
            found.extend(unless_stopped(attempt, meter)?.flatten());
        }
        return Ok(found.into_iter().min_by_key(|parts| parts.score.border).map(Parts::into_solution));
    }
    let descent = &Descent { most_missed: NEARLY_VALID, ..*descent };
    // Groups that are connected without some edges are connected with them.
    if let Some(graph) = problem.graph.without_hub_edges(meter)? {
        let descent = &Descent { cells: &cells.on(graph), ..*descent };
        if let Ok(parts) = solve(problem, descent, &QUICK_CUT, random, meter).await {
            return Ok(Some(parts.into_solution()));
        }
    }
    for attempt in 0..DESCENTS {
        // A failure suggests that the coarse nodes were too heavy for the windows.
        let descent = &Descent { skipped_levels: attempt, ..*descent };
        if let Ok(parts) = solve(problem, descent, cutting_recipe(targets, attempt), random, meter).await {
            return Ok(Some(parts.into_solution()));
        }
        meter.spend(cost::ATTEMPT)?;
    }
    Ok(None)
}

/// The recipe for this attempt at short borders on a graph.
fn cutting_recipe(targets: &Targets, attempt: usize) -> &'static Recipe {
    if attempt % 2 == 1 && !targets.others.is_empty() { &TURNED_CUTS } else { &QUICK_CUT }
}

/// Makes connected groups that are as near to valid as one attempt gets them. Successive attempts go about it in different ways.
pub fn any_layout(
    problem: &Problem,
    attempt: usize,
    seed: u64,
    meter: &Meter,
) -> Result<Option<Solution>, Stop> {
    let targets = &Targets::new(problem, meter)?;
    let cells = &Level::of_cells(problem, targets, meter)?;
    let recipes = [&TURNED_CUTS, &QUICK_CUT, &ANNEAL_FROM_CUTS];
    let effort = Effort { persistence: LAYOUT_PERSISTENCE, ..Effort::USUAL };
    let descent =
        Descent { effort, skipped_levels: attempt / recipes.len() % 3, ..Descent::new(cells, targets) };
    let parts = meter.finish(descent.run(recipes[attempt % recipes.len()], &mut Random::new(seed), meter));
    Ok(unless_stopped(parts, meter)?.map(Parts::into_solution))
}

/// Runs a recipe once, and gives up unless that meets every rule.
async fn solve<'a>(
    problem: &Problem,
    descent: &Descent<'a>,
    recipe: &Recipe,
    random: &mut Random,
    meter: &Meter,
) -> Attempted<Parts<'a>> {
    let parts = descent.run(recipe, random, meter).await?;
    if !parts.is_valid() || !problem.admits_all(&parts.labels, meter)? {
        return Err(GaveUp);
    }
    Ok(parts)
}
