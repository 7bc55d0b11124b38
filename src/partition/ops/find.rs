//! Finding one partition: refutations, then the engines, then the verifier.

use std::sync::Arc;

use crate::Error;
use crate::partition::local::compact::Shortener;
use crate::partition::model::{Numbering, Problem, Solution};
use crate::partition::result::{Cause, Outcome, Reason, Violations, violations};
use crate::partition::rules::CheckedRules;
use crate::partition::runtime::{Control, Meter, Settings};
use crate::partition::{bounds, portfolio};

pub fn outcome(rules: &CheckedRules, settings: Settings, control: &mut Control) -> Result<Outcome, Error> {
    let meter = &Meter::default();
    let (problem, solution) = match control.run(meter, solve(rules, settings, meter))? {
        Ok(found) => found,
        Err(cause) => return Ok(Outcome::Impossible(Reason::new(cause, rules))),
    };
    let mut best = control.run(meter, verified(rules, &problem, &solution, meter))?;
    if settings.compact && best.is_ok() {
        // Each better answer is verified as it comes, so a stop only ends the improvement, and at once.
        let shorten = async {
            let mut shortener = Shortener::new(&problem, &solution, settings, meter).await;
            while !shortener.is_done() {
                if shortener.round(meter).await {
                    best = verified(rules, &problem, &shortener.solution, meter).await;
                }
            }
        };
        control.run(meter, shorten).ok();
    }
    Ok(Outcome::Found(best?.partition))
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
