//! Which engines run, and how much each may work.

use super::engine::{Engine, Lane};
use crate::partition::exact::{backtrack, cover};
use crate::partition::local::divide;
use crate::partition::model::Problem;
use crate::partition::rules::{Measure, Windows};
use crate::runtime::{MILLISECOND, Settings, Work};

/// From this many cells in a group, annealing finds answers often enough to get turns beside exact
/// cover, and from `ANNEAL_LEADS_FROM` it goes first.
const ANNEAL_FROM: u64 = 9;
const ANNEAL_LEADS_FROM: u64 = 10;

/// With more groups than this, exact cover seldom finishes where annealing leads.
const COVER_FINISHES_UP_TO: usize = 30;

/// Meeting in the middle needs values this widely spread, and borders as long as groups of this size
/// have. From the two `MATCHES` limits on, it matches plain annealing.
const SUBSET_SUM_VALUES_FROM: u32 = 40;
const SUBSET_SUM_FROM: u64 = 14;
const SUBSET_SUM_MATCHES_VALUES_FROM: u32 = 1000;
const SUBSET_SUM_MATCHES_FROM: u64 = 20;

/// It then beats annealing at exact sums of a few groups, even if values are only this many times a group's size.
const SUBSET_SUM_LEADS_VALUES_PER_CELL: u64 = 4;
const SUBSET_SUM_LEADS_UP_TO: usize = 30;

/// Below this many nodes, a short cut is quick to find on any graph.
const LARGE_GRAPH: usize = 1000;

/// The most that `Blocks` usually takes for each arc, over its share.
const WAIT_PER_ARC: Work = 20;

/// The share of each bound, and so the most by which it slows a question that has an answer.
const BOUNDS: f64 = 0.25;

/// The cells up to which a seed asks for natural shapes, and the work that those may take.
const VARIED_UP_TO: u64 = 1 << 18;
const VARIED_FOR: Work = 150 * MILLISECOND;
const VARIED_PER_SQUARED_CELL: Work = 5000;

/// The share of an engine that ends soon, and has the best answer if it has one.
const FIRST_CHOICE: f64 = 30.0;

/// The share of dividing or annealing where the other suits better.
const SECOND_CHOICE: f64 = 0.3;

/// The share of an engine that runs only in case the others fail.
const FALLBACK: f64 = 0.03;

/// An engine's place in the schedule.
#[derive(Debug, Clone, Copy)]
pub struct Allotment {
    pub engine: Engine,
    /// How fast it may work, against an engine with a share of 1.
    pub share: f64,
    /// The work that an engine with a share of 1 does before this one starts.
    pub delay: Work,
}

/// The engines of one thread. The first lane always has one that is sure to answer, and the others only those that
/// depend on the seed.
pub fn plan(lane: &Lane) -> Vec<Allotment> {
    let problem = &*lane.problem;
    let mut plan = Vec::new();
    let mut add = |engine: Engine, share, delay| {
        if (lane.index == 0 || engine.is_randomized()) && engine.accepts(lane) {
            plan.push(Allotment { engine, share, delay });
        }
    };
    if let Some(direct) = [Engine::Path, Engine::Matching].into_iter().find(|engine| engine.accepts(lane)) {
        // Their shapes are regular, so with a seed a more varied engine has the first try.
        let Settings { seed, natural_shapes, compact, .. } = lane.settings;
        let is_varied = seed != 0 && natural_shapes && !compact && problem.total.size <= VARIED_UP_TO;
        add(
            direct,
            1.0,
            if is_varied { VARIED_FOR.min(VARIED_PER_SQUARED_CELL * problem.total.size.pow(2)) } else { 0 },
        );
        if is_varied {
            add(Engine::Divide, 1.0, 0);
        }
        return plan;
    }
    if problem.hull.size.max == 1 {
        add(Engine::Backtrack, 1.0, 0);
        return plan;
    }
    if problem.candidates.is_some() {
        add(Engine::Cover, 1.0, 0);
        add(Engine::Bottleneck, BOUNDS, 0);
        add(Engine::Backtrack, FALLBACK, MILLISECOND);
        // Where most groups pass and are large, so do many that it draws.
        add(Engine::Divide, FALLBACK, MILLISECOND);
        return plan;
    }
    let is_wanted = lane.settings.compact || problem.own.is_some();
    let is_graph = !problem.graph.is_grid();
    let blocks_lead = (is_wanted || is_graph && one_is_loose(problem)) && !is_starlike(problem);
    let blocks = if blocks_lead { FIRST_CHOICE } else { SECOND_CHOICE };
    // On a large graph, the first step of some other engines takes a good part of what `Blocks` needs in all.
    let wait = if blocks_lead && is_graph && problem.graph.len() >= LARGE_GRAPH {
        WAIT_PER_ARC * problem.graph.edge_ends() as Work
    } else {
        0
    };
    if is_wanted {
        add(Engine::Blocks, blocks, 0);
    }
    // It has the first turn, so that a small map gets a reason that names the place.
    add(Engine::Bottleneck, BOUNDS, wait);
    if is_graph && !is_wanted {
        add(Engine::Blocks, blocks, 0);
    }
    add(Engine::Tree, 1.0, 0);
    add(Engine::BinPacking, BOUNDS, MILLISECOND / 5);
    add(Engine::Misfit, BOUNDS, MILLISECOND / 2);
    let (share, delay, head_start) = dividing_turn(problem);
    add(Engine::Divide, share, delay + wait);
    let size = problem.total.size / problem.k as u64;
    let listing = cover::listing_cost(problem);
    let mut annealing = match size {
        _ if problem.has_side_rules() => 1.0,
        _ if head_start > 0 => SECOND_CHOICE,
        _ if listing.is_none() => 1.0,
        ..ANNEAL_FROM => 0.0,
        ANNEAL_FROM..ANNEAL_LEADS_FROM => 0.15,
        _ => 1.0,
    };
    match listing {
        Some(_) if size < ANNEAL_LEADS_FROM => add(Engine::Cover, 1.0, 0),
        Some(cost) if lane.index == 0 => {
            let is_promising = problem.k <= COVER_FINISHES_UP_TO;
            // Other threads anneal, so this one need not wait for that.
            let has_thread = is_promising && lane.settings.threads > 1;
            add(Engine::Cover, if is_promising { 4.0 } else { 0.1 }, if has_thread { 0 } else { cost / 10 });
            annealing = if has_thread { 0.3 } else { annealing };
        }
        _ => {}
    }
    if annealing > 0.0 {
        add(Engine::Anneal, annealing, head_start);
        if problem.heaviest >= SUBSET_SUM_VALUES_FROM && size >= SUBSET_SUM_FROM {
            add(Engine::SubsetSum, annealing * subset_sum_share(problem, size), head_start);
        }
    }
    if size >= ANNEAL_FROM {
        add(Engine::SumBound, 0.3, MILLISECOND);
    }
    let share = if backtrack::suits_heavy_roots(problem) {
        1.0
    } else if problem.has_side_rules() && problem.total.size <= 128 {
        SECOND_CHOICE
    } else {
        FALLBACK
    };
    add(Engine::Backtrack, share, MILLISECOND + head_start + 2000 * problem.total.size);
    plan
}

/// Against the share of annealing.
fn subset_sum_share(problem: &Problem, size: u64) -> f64 {
    let leads = problem.hull.sum.is_exact()
        && problem.k <= SUBSET_SUM_LEADS_UP_TO
        && u64::from(problem.heaviest) >= SUBSET_SUM_LEADS_VALUES_PER_CELL * size;
    match size {
        SUBSET_SUM_MATCHES_FROM.. if leads => 2.0,
        SUBSET_SUM_MATCHES_FROM.. if problem.heaviest >= SUBSET_SUM_MATCHES_VALUES_FROM => 1.0,
        _ => 0.15,
    }
}

/// Whether sizes are free, or the window for sums is as wide as any cell is heavy.
fn one_is_loose(problem: &Problem) -> bool {
    !problem.binds(Measure::Size)
        || problem.hull.sum.max - problem.hull.sum.min >= u64::from(problem.heaviest)
}

/// The share and the delay of dividing, and the work that it does before annealing starts.
fn dividing_turn(problem: &Problem) -> (f64, Work, Work) {
    let Windows { size, sum } = problem.hull;
    let one_is_loose = one_is_loose(problem);
    if !problem.further().is_empty() {
        // A sweep seldom meets several windows at once, but where loops are few, annealing can hardly move.
        (if has_few_loops(problem) { 2.0 * SECOND_CHOICE } else { 3.0 * FALLBACK }, 0, 0)
    } else if one_is_loose && problem.pinned_classes().count() < 2 {
        (1.0, 0, divide::usual_work(problem))
    } else if !one_is_loose && size.is_exact() && sum.is_exact() {
        // It seldom hits two exact amounts at once.
        (2.0 * FALLBACK, MILLISECOND + 300 * problem.total.size, 0)
    } else {
        (SECOND_CHOICE, 0, 0)
    }
}

/// Whether the cells of a sample have fewer than three neighbours on average.
fn has_few_loops(problem: &Problem) -> bool {
    let graph = &problem.graph;
    let sample = graph.nodes().step_by(graph.len() / 1000 + 1).filter(|&node| graph.is_cell(node));
    sample.map(|node| graph.neighbours(node).take(8).count() as i64 - 3).sum::<i64>() < 0
}

/// Whether one node touches most others. No cut is then short, and looking for one only upsets the balance.
fn is_starlike(problem: &Problem) -> bool {
    let graph = &problem.graph;
    !graph.is_grid() && graph.nodes().any(|node| 2 * graph.arcs.degree(node) > graph.len().max(LARGE_GRAPH))
}
