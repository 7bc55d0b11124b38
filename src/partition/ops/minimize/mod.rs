//! An anytime search for the best partition: local search brings the value down, and bounds and complete searches
//! bring the bound up.

mod deviation;
mod incumbent;

use std::sync::Arc;

use super::find::{Solved, stop_of};
use crate::Error;
use crate::partition::bounds::objective::{moves, transport};
use crate::partition::exact::Step;
use crate::partition::exact::branch_and_bound::BranchAndBound;
use crate::partition::graph::Place;
use crate::partition::local::{Improver, Repair, usual_work};
use crate::partition::model::Costs;
use crate::partition::result::{Labelling, Minimum};
use crate::partition::rules::{CheckedRules, Measure, Objective};
use crate::runtime::{Budget, MILLISECOND, Meter, Random, Settings, Stop, Work, cost, square};
use incumbent::{Evenness, Goal, Hold, Incumbent};

/// If the user has set no limit, the search ends after the usual work for the map, or after this much if that is more.
const LEAST_WORK: Work = 400 * MILLISECOND;

/// Finds a first partition, and improves it. `costs` gives the cost of a place in a group.
pub fn best(
    rules: &CheckedRules,
    plan: Option<&Labelling>,
    costs: Option<&dyn Fn(Place, usize) -> u32>,
    objective: Objective,
    settings: Settings,
    meter: &Meter,
) -> Result<Minimum, Error> {
    let even = |measures, is_relative| Goal::Evenness(Evenness::new(rules, measures, is_relative));
    let exact = rules.quantities.iter().filter(|quantity| quantity.is_exact).map(|quantity| quantity.measure);
    let (ref goal, place_costs) = match objective {
        Objective::SizeDeviation => (even(vec![Measure::Size], false), None),
        Objective::SumDeviation => (even(vec![Measure::Sum], false), None),
        Objective::Imbalance => (even(exact.collect(), true), None),
        Objective::Border => (Goal::Border, None),
        Objective::Moves | Objective::MovesAndBorder if plan.is_none() => return Err(Error::NoStart),
        Objective::Moves | Objective::MovesAndBorder => (Goal::Costs, None),
        Objective::Cost => (Goal::Costs, Some(costs.ok_or(Error::NoCosts)?)),
    };
    let hard = if let Goal::Evenness(evenness) = goal {
        evenness.rules(u64::MAX, &[], Hold::Distance)
    } else {
        rules.clone()
    };
    let first_settings = Settings { compact: settings.compact || objective == Objective::Border, ..settings };
    let mut solved = match Solved::new(hard, plan, place_costs, first_settings, meter)? {
        Ok(solved) => solved,
        Err(reason) => {
            return Ok(Minimum { answer: Err(reason), value_and_bound: None, stop: None });
        }
    };
    solved.costs.adds_border = objective == Objective::MovesAndBorder;
    let work =
        if meter.control().has_limit() { Work::MAX } else { usual_work(&solved.problem).max(LEAST_WORK) };
    let mut best = Incumbent::new(solved, goal, meter)?;
    let mut search = || {
        let ended = if let Goal::Evenness(evenness) = goal {
            deviation::minimize(&mut best, evenness, work, settings, meter)
        } else {
            let settings = Settings { compact: first_settings.compact && plan.is_none(), ..settings };
            meter.within(work, || minimize_cost(&mut best, settings, meter)).map(drop)
        };
        stop_of(ended)
    };
    let shortens = settings.compact && objective != Objective::Border;
    let mut stop = if shortens { meter.sparing(search) } else { search() }?;
    if shortens && stop != Some(Stop::Cancelled) {
        stop = stop_of(best.shorten(plan, settings, meter))?.or(stop);
    }
    Ok(Minimum { value_and_bound: Some((best.value, best.bound)), answer: Ok(best.partition), stop })
}

/// Branch and bound gets this much work for each unit of local search. On a map of more than `PROVES_UP_TO` cells its share falls
/// with the square of the cells, as it gets less likely to finish.
const PROOF_SHARE: f64 = 2.0;
const PROVES_UP_TO: f64 = 40.0;

/// For each unit of local search, this much work goes to repairing the user's starting partition anew. Local search can't undo a
/// repair's poor choice of which pieces the groups keep.
const REPAIR_SHARE: f64 = 0.3;

/// If the objective is moves plus border, this share of the usual work first goes to repairing the user's start in different
/// ways. More finds better places for new groups, and delays local search.
const FIRST_REPAIRS_SHARE: f64 = 0.2;

/// Minimizes the border, a cost such as the moves, or their sum, until the value is proved. Local search and, on small maps, branch and bound
/// take turns.
fn minimize_cost(best: &mut Incumbent<'_>, settings: Settings, meter: &Meter) -> Result<(), Error> {
    let problem = &Arc::clone(&best.solved.problem);
    let mut costs = Costs::NONE;
    if matches!(best.goal, Goal::Costs) {
        best.raise_bound(moves::least_cost(problem, &best.solved.costs, meter)?, meter);
        if best.is_optimal() {
            return Ok(());
        }
        let work = usual_work(problem) / if best.solved.costs.is_dense { 2 } else { 16 };
        let bound = transport::least_cost(problem, &mut best.solved.costs, work, meter)?;
        best.raise_bound(bound, meter);
        costs.clone_from(&best.solved.costs);
    }
    let costs = &costs;
    let mut random = Random::new(settings.seed);
    let mut repair_credit =
        if costs.adds_border { FIRST_REPAIRS_SHARE * usual_work(problem) as f64 } else { 1.0 };
    let mut improver = Improver::new(problem, &best.solved.solution, costs, settings, meter)?;
    if costs.is_empty() || costs.adds_border {
        // The lower bound so far is on the costs alone, so the lower bound on the border can be added to it.
        best.raise_bound(best.bound + improver.least_border, meter);
    }
    let mut proof = BranchAndBound::new(problem, costs, Budget::new(settings.memory / 8), meter)?;
    let share = PROOF_SHARE * square((PROVES_UP_TO / problem.total.size as f64).min(1.0));
    while !best.is_optimal() {
        while !costs.is_empty() && repair_credit > 0.0 && !best.is_optimal() {
            let began = meter.total();
            let value = best.value;
            let work = usual_work(problem) / 4;
            let repair = Repair { stays_close: true, balancing: work, redrawing: 0, seed: random.bits() };
            if let Some(solution) = repair.run(problem, costs, meter)? {
                best.offer(&solution, meter)?;
                if best.value < value {
                    improver = Improver::new(problem, &solution, costs, settings, meter)?;
                }
            }
            repair_credit -= (meter.total() - began + cost::ATTEMPT) as f64;
        }
        let began = meter.total();
        if improver.round(meter)? {
            best.offer(&improver.best, meter)?;
        }
        let round = (meter.total() - began) as f64;
        repair_credit += REPAIR_SHARE * round;
        let end = meter.total() + (share * round) as Work;
        while meter.total() < end
            && !best.is_optimal()
            && let Some(proof) = &mut proof
        {
            match proof.advance(best.value, meter) {
                Step::Found => best.offer(&proof.solution(meter)?, meter)?,
                Step::Exhausted => best.raise_bound(best.value, meter),
                Step::Paused => meter.spend(0)?,
            }
        }
        meter.spend(cost::ALLOCATION)?;
    }
    Ok(())
}
