//! Finding one partition: refutations, then the engines, then the verifier.

use std::sync::Arc;

use crate::Error;
use crate::partition::model::{Numbering, Problem, Solution};
use crate::partition::result::{Cause, Outcome, Reason, Violations, violations};
use crate::partition::rules::CheckedRules;
use crate::partition::runtime::{Control, Meter, Settings};
use crate::partition::{bounds, local, portfolio};

pub fn outcome(rules: &CheckedRules, settings: Settings, control: &mut Control) -> Result<Outcome, Error> {
    let meter = &Meter::default();
    let (problem, mut solution) = match control.run(meter, solve(rules, settings, meter))? {
        Ok(found) => found,
        Err(cause) => return Ok(Outcome::Impossible(Reason::new(cause, rules))),
    };
    if settings.compact {
        // There is an answer by now, so a stop only ends its improvement.
        control.run(meter, local::compact(&problem, &mut solution, settings.seed, meter)).ok();
        control.ignore_limits();
    }
    Ok(Outcome::Found(control.run(meter, verified(rules, &problem, &solution, meter))??.partition))
}

pub async fn solve(
    rules: &CheckedRules,
    settings: Settings,
    meter: &Meter,
) -> Result<(Arc<Problem>, Solution), Cause> {
    let problem = Arc::new(bounds::prepare(rules, meter).await?);
    let solution = portfolio::decide(&problem, settings, meter).await?;
    Ok((problem, solution))
}

/// Numbers the groups, and checks them. Only a fault in an engine can fail here, and an error is better
/// than a wrong answer.
pub async fn verified(
    rules: &CheckedRules,
    problem: &Problem,
    solution: &Solution,
    meter: &Meter,
) -> Result<Numbering, Violations> {
    let mut numbering = Numbering::new(&rules.grid, problem, meter).await;
    numbering.write(problem, solution, meter).await;
    let broken = violations(rules, &numbering.partition, meter).await;
    if broken.is_empty() { Ok(numbering) } else { Err(Violations(broken)) }
}
