//! Finding one partition: refutations, then the engines, then the verifier.

use std::sync::Arc;

use crate::Error;
use crate::error::Advice;
use crate::graph::Edges;
use crate::partition::graph::{AnyMap, Place};
use crate::partition::local::{Improver, Repair, usual_work};
use crate::partition::model::{Costs, Numbering, Problem, Solution, cheapest_numbers};
use crate::partition::result::{Answer, Ended, Labelling, Reason, Violations, amounts, violations};
use crate::partition::rules::CheckedRules;
use crate::partition::{bounds, portfolio};
use crate::runtime::{MILLISECOND, Meter, Settings, Stop, Work, cost};

/// This is added to the message of a time or work limit if some rule is exact, since minimizing loosens only exact rules.
const ADVICE: &str = "; `minimize(Objective::Imbalance)` gives the most even split that it can find in time";

/// One verified partition, or the reason why there is none. `plan` is the user's start.
pub fn answer(
    rules: CheckedRules,
    plan: Option<&Labelling>,
    settings: Settings,
    meter: &Meter,
) -> Result<Answer, Error> {
    let has_exact_rule = rules.quantities.iter().any(|quantity| quantity.is_exact && quantity.can_bind());
    let stopped = |why| match why {
        Stop::TimeLimit | Stop::WorkLimit if has_exact_rule => Error::Stopped { why, advice: Advice(ADVICE) },
        _ => why.into(),
    };
    let solved = match solved_with_floors(rules, plan, settings, meter).map_err(stopped)? {
        Ok(solved) => solved,
        Err(reason) => return Ok(Err(reason)),
    };
    let mut best = solved.labelling(&solved.solution, meter)?;
    if settings.compact {
        stop_of(solved.shorten(settings, meter, &mut |solution| {
            best = solved.labelling(solution, meter)?;
            Ok(())
        }))?;
    }
    Ok(Ok(best))
}

/// The search under floors, which keep groups from being tiny, may take `FLOORS_WORK`, plus `FLOORS_WORK_PER_PLACE` for each
/// place, and `FLOORS_WORK_PER_EDGE` for each edge of a graph.
const FLOORS_WORK: Work = 50 * MILLISECOND;
const FLOORS_WORK_PER_PLACE: Work = 3000;
const FLOORS_WORK_PER_EDGE: Work = 1000;

/// Solves the question, and keeps every group at half an even share or more if it can. A user who sets only a cap seldom wants a
/// group of one cell.
fn solved_with_floors(
    rules: CheckedRules,
    plan: Option<&Labelling>,
    settings: Settings,
    meter: &Meter,
) -> Result<Result<Solved, Reason>, Stop> {
    if let Some(floored) = rules.with_floors()
        && !plan.map_or(Ok(false), |plan| has_small_groups(plan, &rules, &floored, meter))?
    {
        // The groups that pass the user's own rules are listed once for all problems, so the loosest must come first.
        if rules.own.is_some() {
            _ = Ended::split(bounds::prepare(&rules, settings.memory, meter))?;
        }
        let edges = rules.neighbourhood.borders().map_or(0, Edges::len);
        let work = FLOORS_WORK
            + FLOORS_WORK_PER_PLACE * rules.cell_count()
            + cost::times(edges, FLOORS_WORK_PER_EDGE);
        let unexplained = Settings { explains: false, ..settings };
        if let Some(Ok(solved)) =
            meter.within(work, || Solved::new(floored, plan, None, unexplained, meter))?
        {
            return Ok(Ok(solved));
        }
    }
    Solved::new(rules, plan, None, settings, meter)
}

/// Whether a group of the user's start is below a floor that the rules themselves don't have. The user then means it to be small.
fn has_small_groups(
    plan: &Labelling,
    rules: &CheckedRules,
    floored: &CheckedRules,
    meter: &Meter,
) -> Result<bool, Stop> {
    for (quantity, with_floor) in rules.quantities.iter().zip(&floored.quantities) {
        for (group, amount) in amounts(quantity, plan, meter)?.into_iter().enumerate().take(rules.k) {
            if (quantity.of(group).window.min..with_floor.of(group).window.min).contains(&amount) {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

/// The stop that ended an improvement, if one did. A stop is no error there, because there is an answer already.
pub fn stop_of(result: Result<(), Error>) -> Result<Option<Stop>, Error> {
    match result {
        Err(Error::Stopped { why, .. }) => Ok(Some(why)),
        result => result.map(|()| None),
    }
}

/// A problem together with one of its solutions.
pub struct Solved {
    pub rules: CheckedRules,
    pub problem: Arc<Problem>,
    pub solution: Solution,
    /// What each node costs in each group. Groups get the numbers that cost least, and shortening borders never adds to the cost.
    pub costs: Costs,
}

impl Solved {
    /// Finds a solution: by repairing `plan`, the user's starting partition, or failing that with the engines. Its costs are
    /// `place_costs` if those are given, and otherwise count the cells that leave their group in the plan.
    pub fn new(
        rules: CheckedRules,
        plan: Option<&Labelling>,
        place_costs: Option<&dyn Fn(Place, usize) -> u32>,
        settings: Settings,
        meter: &Meter,
    ) -> Result<Result<Self, Reason>, Stop> {
        let solve = || {
            let problem = Arc::new(bounds::prepare(&rules, settings.memory, meter)?);
            let of_places = |cost| Costs::of_places(&problem, cost, settings.memory, meter);
            let own_costs = place_costs.map(of_places).transpose()?;
            let mut moves = Costs::NONE;
            let mut solution = None;
            if let Some(plan) = plan {
                moves = Costs::of_moves(&problem, plan, meter)?;
                solution = repaired(&problem, &moves, settings.seed, meter)?;
            }
            let solution = match solution {
                Some(solution) => solution,
                None => portfolio::decide(&problem, settings, meter)?,
            };
            Ok((problem, solution, own_costs.unwrap_or(moves)))
        };
        Ok(match Ended::split(solve())? {
            Ok((problem, solution, costs)) => Ok(Self { rules, problem, solution, costs }),
            Err(proof) => Err(Reason::new(&proof, &rules)),
        })
    }

    /// Numbers the groups of any solution of this problem, and verifies it.
    pub fn labelling(&self, solution: &Solution, meter: &Meter) -> Result<Labelling, Error> {
        Ok(verified(&self.rules, &self.problem, solution, &self.costs, meter)?.labelling)
    }

    /// Shortens the borders, and hands the best solution to `keep`. If the call can be stopped, `keep` gets each better
    /// solution as it is found, so that nothing is left to do after a stop.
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
            if is_better && can_stop {
                // The work of `keep` is not counted, so that setting a limit which is never reached does not change the result.
                meter.uncounted(|| keep(&improver.best))?;
                is_better = false;
            }
        }
        if is_better { keep(&improver.best) } else { Ok(()) }
    }
}

/// How many times to try repairing the user's starting partition before searching from scratch. More tries save more starts, and
/// waste time on a hopeless one.
const REPAIRS: u64 = 4;

fn repaired(problem: &Problem, costs: &Costs, seed: u64, meter: &Meter) -> Result<Option<Solution>, Stop> {
    let work = usual_work(problem) / 4;
    for turn in 0..REPAIRS {
        // Redrawing whole groups moves many cells from the user's start, so only the last repair may do it.
        let redrawing = if turn + 1 == REPAIRS { work } else { 0 };
        let repair = Repair { stays_close: true, balancing: work, redrawing, seed: seed ^ turn << 48 };
        if let Some(solution) = repair.run(problem, costs, meter)? {
            return Ok(Some(solution));
        }
    }
    Ok(None)
}

/// Numbers the groups of a solution, and has the verifier check them. Only a fault in an engine, or a test of the user's that
/// changes its mind, can fail that check. An error is then better than a wrong answer.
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
    let broken = violations(rules, &numbering.labelling, meter)?;
    match &rules.neighbourhood.map {
        _ if broken.is_empty() => Ok(numbering),
        AnyMap::Grid(grid) => Err(Violations::named(broken, grid).into()),
        AnyMap::Graph(graph) => Err(Violations::named(broken, graph).into()),
    }
}
