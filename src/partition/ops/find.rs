//! Finding one partition: refutations, then the engines, then the verifier.

use std::sync::Arc;

use crate::Error;
use crate::error::Advice;
use crate::partition::local::{Improver, Repair, usual_work};
use crate::partition::model::{Costs, Numbering, Problem, Solution, cheapest_numbers};
use crate::partition::result::{Ended, Outcome, Partition, Reason, Violations, violations};
use crate::partition::rules::CheckedRules;
use crate::partition::{bounds, portfolio};
use crate::runtime::{Meter, Settings, Stop};

/// The repairs of a start that are tried before the engines begin afresh.
const REPAIRS: u64 = 4;

const ADVICE: &str = "; `minimize(Objective::Imbalance)` gives the most even split that it can find in time";

/// A problem that has a solution, with one of them.
pub struct Solved {
    pub rules: CheckedRules,
    pub problem: Arc<Problem>,
    pub solution: Solution,
    /// They decide the numbers of the groups, and shortening does not add to them.
    pub costs: Costs,
}

pub fn outcome(
    rules: CheckedRules,
    plan: Option<&Partition>,
    settings: Settings,
    meter: &Meter,
) -> Result<Outcome, Error> {
    // Minimizing loosens only the exact rules.
    let has_exact_rule = rules.quantities.iter().any(|quantity| quantity.is_exact && quantity.can_bind());
    let stopped = |why| match why {
        Stop::TimeLimit | Stop::WorkLimit if has_exact_rule => Error::Stopped { why, advice: Advice(ADVICE) },
        _ => why.into(),
    };
    let solved = match Solved::new(rules, plan, None, settings, meter).map_err(stopped)? {
        Ok(solved) => solved,
        Err(reason) => return Ok(Outcome::Impossible(reason)),
    };
    let mut best = solved.partition(&solved.solution, meter)?;
    if settings.compact {
        stop_of(solved.shorten(settings, meter, &mut |solution| {
            best = solved.partition(solution, meter)?;
            Ok(())
        }))?;
    }
    Ok(Outcome::Found(best))
}

/// The stop that ended an improvement, if one did. That is no error, because there is an answer already.
pub fn stop_of(result: Result<(), Error>) -> Result<Option<Stop>, Error> {
    match result {
        Err(Error::Stopped { why, .. }) => Ok(Some(why)),
        result => result.map(|()| None),
    }
}

impl Solved {
    /// Its costs are the `place_costs` if there are any, and otherwise the moves from the plan.
    pub fn new(
        rules: CheckedRules,
        plan: Option<&Partition>,
        place_costs: Option<&dyn Fn(usize, usize) -> u32>,
        settings: Settings,
        meter: &Meter,
    ) -> Result<Result<Self, Reason>, Stop> {
        let solve = || {
            let problem = Arc::new(bounds::prepare(&rules, settings.memory, meter)?);
            let of_places = |cost| Costs::of_places(&problem, cost, settings.memory, meter);
            let own_costs = place_costs.map(of_places).transpose()?;
            let costs = plan.map_or(Ok(Costs::NONE), |plan| Costs::of_moves(&problem, plan, meter))?;
            let repaired = plan.map(|_| repaired(&problem, &costs, settings.seed, meter)).transpose()?;
            let solution =
                repaired.flatten().map_or_else(|| portfolio::decide(&problem, settings, meter), Ok)?;
            Ok((problem, solution, own_costs.unwrap_or(costs)))
        };
        Ok(match Ended::split(solve())? {
            Ok((problem, solution, costs)) => Ok(Self { rules, problem, solution, costs }),
            Err(proof) => Err(Reason::new(&proof, &rules)),
        })
    }

    /// Any solution of this problem, numbered and verified.
    pub fn partition(&self, solution: &Solution, meter: &Meter) -> Result<Partition, Error> {
        Ok(verified(&self.rules, &self.problem, solution, &self.costs, meter)?.partition)
    }

    /// Hands the best solution to `keep`. If a stop may come, it does so with each better one, so as to end at once.
    pub fn shorten(
        &self,
        settings: Settings,
        meter: &Meter,
        keep: &mut dyn FnMut(&Solution) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut improver = Improver::new(&self.problem, &self.solution, &self.costs, settings, meter)?;
        let is_minimizing = meter.control().value_and_bound.is_some();
        let can_stop = meter.control().can_stop();
        let mut is_better = false;
        while improver.fraction() < 1.0 {
            if !is_minimizing {
                meter.control().value_and_bound = Some((improver.border(), improver.least_border));
                meter.control().set_fraction(improver.fraction());
            }
            is_better |= improver.round(meter)?;
            // It is not counted, so that a limit which is never reached changes nothing.
            if meter
                .uncounted(|| (is_better && can_stop).then(|| keep(&improver.best)))
                .transpose()?
                .is_some()
            {
                is_better = false;
            }
        }
        if is_better { keep(&improver.best) } else { Ok(()) }
    }
}

fn repaired(problem: &Problem, costs: &Costs, seed: u64, meter: &Meter) -> Result<Option<Solution>, Stop> {
    let work = usual_work(problem) / 4;
    for turn in 0..REPAIRS {
        // Drawing groups again moves many cells, so it is the last resort.
        let redrawing = if turn + 1 == REPAIRS { work } else { 0 };
        let repair = Repair { stays_close: true, balancing: work, redrawing, seed: seed ^ turn << 48 };
        if let Some(solution) = repair.run(problem, costs, meter)? {
            return Ok(Some(solution));
        }
    }
    Ok(None)
}

/// Numbers the groups, and checks them. Only a fault in an engine can fail that check, and an error is better
/// than a wrong answer.
pub fn verified(
    rules: &CheckedRules,
    problem: &Problem,
    solution: &Solution,
    costs: &Costs,
    meter: &Meter,
) -> Result<Numbering, Error> {
    let mut numbering = Numbering::new(rules, problem, meter)?;
    if costs.is_empty() {
        numbering.write(problem, solution, meter)?;
    } else {
        numbering.write_as(&cheapest_numbers(problem, solution, costs, meter)?, problem, solution, meter)?;
    }
    let broken = violations(rules, &numbering.partition, meter)?;
    if broken.is_empty() { Ok(numbering) } else { Err(Violations(broken).into()) }
}
