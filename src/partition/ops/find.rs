//! Finding one partition: refutations, then the engines, then the verifier.

use std::sync::Arc;

use crate::Error;
use crate::partition::model::Numbering;
use crate::partition::result::{Outcome, Reason, Violations, violations};
use crate::partition::rules::Rules;
use crate::partition::runtime::{Control, Meter, Settings};
use crate::partition::{bounds, local, portfolio};

pub fn outcome(rules: &Rules, settings: Settings, control: &mut Control) -> Result<Outcome, Error> {
    let meter = &Meter::default();
    let decided = control.run(meter, async {
        let problem = Arc::new(bounds::prepare(rules, meter).await?);
        Ok((portfolio::decide(&problem, settings, meter).await?, problem))
    })?;
    let (mut solution, problem) = match decided {
        Ok(found) => found,
        Err(cause) => return Ok(Outcome::Impossible(Reason::new(cause, rules))),
    };
    if settings.compact {
        // There is an answer by now, so a stop only ends its improvement.
        control.run(meter, local::compact(&problem, &mut solution, settings.seed, meter)).ok();
        control.ignore_limits();
    }
    let partition = control.run(meter, async {
        let mut numbering = Numbering::new(&rules.grid, &problem, meter).await;
        numbering.write(&problem, &solution, meter).await;
        numbering.partition
    })?;
    // Only a fault in an engine can fail here, and an error is better than a wrong answer.
    let broken = control.run(meter, violations(rules, &partition, meter))?;
    if broken.is_empty() { Ok(Outcome::Found(partition)) } else { Err(Violations(broken).into()) }
}
