//! Finding one partition: refutations, then the engines, then the verifier.

use std::sync::Arc;

use super::control::{Control, Meter};
use super::engines::anneal;
use super::problem::Numbering;
use super::reason::Reason;
use super::rules::Rules;
use super::search::Outcome;
use super::violation::Violations;
use super::{refute, schedule, verify};
use crate::Error;

/// What steers a search, without changing which partitions are valid.
#[derive(Debug, Clone, Copy)]
pub(super) struct Settings {
    pub seed: u64,
    pub memory: usize,
    /// At least 1.
    pub threads: usize,
    /// Whether `find` also shortens the borders.
    pub compact: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self { seed: 0, memory: 1 << 30, threads: 1, compact: false }
    }
}

pub(super) fn outcome(rules: &Rules, settings: Settings, control: &mut Control) -> Result<Outcome, Error> {
    let meter = &Meter::default();
    let decided = control.run(meter, async {
        let problem = Arc::new(refute::prepare(rules, meter).await?);
        Ok((schedule::decide(&problem, settings, meter).await?, problem))
    })?;
    let (mut solution, problem) = match decided {
        Ok(found) => found,
        Err(cause) => return Ok(Outcome::Impossible(Reason::new(cause, rules))),
    };
    if settings.compact {
        // There is an answer by now, so a stop only ends its improvement.
        control.run(meter, anneal::compact(&problem, &mut solution, settings.seed, meter)).ok();
        control.see_through();
    }
    let partition = control.run(meter, async {
        let mut numbering = Numbering::new(&rules.grid, &problem, meter).await;
        numbering.write(&problem, &solution, meter).await;
        numbering.partition
    })?;
    // Only a fault in an engine can fail here, and an error is better than a wrong answer.
    let broken = control.run(meter, verify::violations(rules, &partition, meter))?;
    if broken.is_empty() { Ok(Outcome::Found(partition)) } else { Err(Violations(broken).into()) }
}
