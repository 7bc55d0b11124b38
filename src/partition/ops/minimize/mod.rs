//! An anytime search for the best partition: local search brings the value down, and bounds and complete searches
//! bring the bound up.

mod cost;
mod deviation;
mod incumbent;

use super::find::Solved;
use crate::Error;
use crate::partition::local::improve::usual_work;
use crate::partition::result::{Best, Outcome, Partition};
use crate::partition::rules::{CheckedRules, Measure, Objective};
use crate::partition::runtime::{Control, MILLISECOND, Meter, Settings, Stop, Work};
use incumbent::Incumbent;

/// Without a limit, even the smallest grid gets this much work for a proof.
const LEAST_WORK: Work = 400 * MILLISECOND;

pub fn best(
    rules: &CheckedRules,
    plan: Option<&Partition>,
    objective: Objective,
    settings: Settings,
    control: &mut Control,
) -> Result<Best, Error> {
    let measure = match objective {
        Objective::SizeDeviation => Some(Measure::Size),
        Objective::SumDeviation => Some(Measure::Sum),
        Objective::Moves if plan.is_none() => return Err(Error::NoStart),
        Objective::Border | Objective::Moves => None,
    };
    let meter = &Meter::default();
    let hard = measure.map_or_else(|| rules.clone(), |measure| deviation::within(rules, measure, u64::MAX));
    let first_settings = Settings { compact: settings.compact || objective == Objective::Border, ..settings };
    let solved = match control.run(meter, Solved::new(hard, plan, first_settings, meter))? {
        Ok(solved) => solved,
        Err(reason) => {
            return Ok(Best { outcome: Outcome::Impossible(reason), value_and_bound: None, stop: None });
        }
    };
    let mut best = control.run(meter, Incumbent::new(&solved, plan, objective, meter))??;
    let work = if control.has_limit() { Work::MAX / 2 } else { usual_work(&solved.problem).max(LEAST_WORK) };
    let search = meter.within(work, async {
        match measure {
            Some(measure) => deviation::minimize(&mut best, rules, measure, settings, meter).await,
            None => cost::minimize(&mut best, &solved, settings, meter).await,
        }
    });
    let shortens = settings.compact && objective != Objective::Border;
    let ended = if shortens { control.run_sparing(meter, search) } else { control.run(meter, search) };
    let mut stop = ended.as_ref().err().copied();
    ended.ok().flatten().transpose()?;
    if shortens && stop != Some(Stop::Cancelled) {
        let reached =
            measure.map_or_else(|| rules.clone(), |measure| deviation::within(rules, measure, best.value));
        match control.run(meter, best.shorten(reached, settings, meter)) {
            Ok(result) => result?,
            Err(why) => stop = Some(why),
        }
    }
    Ok(Best {
        value_and_bound: Some((best.value, best.bound)),
        outcome: Outcome::Found(best.partition),
        stop,
    })
}
