//! An anytime search for the best partition: local search brings the value down, and bounds and complete searches
//! bring the bound up.

mod cost;
mod deviation;
mod evenness;
mod incumbent;

use super::find::{Solved, stop_of};
use crate::Error;
use crate::partition::graph::Place;
use crate::partition::local::usual_work;
use crate::partition::result::{Labelling, Minimum};
use crate::partition::rules::{CheckedRules, Measure, Objective};
use crate::runtime::{MILLISECOND, Meter, Settings, Stop, Work};
use evenness::Evenness;
use incumbent::{Goal, Incumbent};

/// Without a limit, even the smallest grid gets this much work for a proof.
const LEAST_WORK: Work = 400 * MILLISECOND;

/// `costs` go by place and group.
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
        Objective::Moves => plan.map(|_| (Goal::Costs, None)).ok_or(Error::NoStart)?,
        Objective::Cost => (Goal::Costs, Some(costs.ok_or(Error::NoCosts)?)),
    };
    let hard = if let Goal::Evenness(evenness) = goal {
        evenness.rules(u64::MAX, &[], false)
    } else {
        rules.clone()
    };
    let first_settings = Settings { compact: settings.compact || objective == Objective::Border, ..settings };
    let solved = match Solved::new(hard, plan, place_costs, first_settings, meter)? {
        Ok(solved) => solved,
        Err(reason) => {
            return Ok(Minimum { answer: Err(reason), value_and_bound: None, stop: None });
        }
    };
    let work =
        if meter.control().has_limit() { Work::MAX } else { usual_work(&solved.problem).max(LEAST_WORK) };
    let mut best = Incumbent::new(solved, goal, meter)?;
    let mut search = || {
        let ended = if let Goal::Evenness(evenness) = goal {
            deviation::minimize(&mut best, evenness, work, settings, meter)
        } else {
            let settings = Settings { compact: first_settings.compact && plan.is_none(), ..settings };
            meter.within(work, || cost::minimize(&mut best, settings, meter)).map(drop)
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
