//! Minimizes the border or a cost, such as the moves. Local search and, on small grids, branch and bound take turns.

use std::sync::Arc;

use super::incumbent::{Goal, Incumbent};
use crate::Error;
use crate::partition::bounds::objective::{moves, transport};
use crate::partition::exact::Step;
use crate::partition::exact::branch_and_bound::BranchAndBound;
use crate::partition::local::{Improver, Repair, usual_work};
use crate::partition::model::Costs;
use crate::runtime::{Budget, Meter, Random, Settings, Work, square};

/// The work of branch and bound for each unit of local search. Its share falls with the cells beyond `PROVES_UP_TO`,
/// as its chance to finish does.
const PROOF_SHARE: f64 = 2.0;
const PROVES_UP_TO: f64 = 40.0;

/// The same for new repairs. Polishing can't undo a poor choice of the pieces that groups keep.
const REPAIR_SHARE: f64 = 0.3;

/// Ends when the value is proved.
pub fn minimize(best: &mut Incumbent<'_>, settings: Settings, meter: &Meter) -> Result<(), Error> {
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
    let mut repair_credit = 1.0;
    let mut improver = Improver::new(problem, &best.solved.solution, costs, settings, meter)?;
    best.raise_bound(if costs.is_empty() { improver.least_border } else { 0 }, meter);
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
            repair_credit -= (meter.total() - began + 1000) as f64;
        }
        let began = meter.total();
        if improver.round(meter)? {
            best.offer(&improver.best, meter)?;
        }
        let round = (meter.total() - began) as f64;
        repair_credit += REPAIR_SHARE * round;
        let end = meter.total() + (share * round) as Work;
        while let Some(proof) = proof.as_mut().filter(|_| meter.total() < end && !best.is_optimal()) {
            match proof.advance(best.value, meter) {
                Step::Found => best.offer(&proof.solution(meter)?, meter)?,
                Step::Exhausted => best.raise_bound(best.value, meter),
                Step::Paused => meter.spend(0)?,
            }
        }
        meter.spend(100)?;
    }
    Ok(())
}
