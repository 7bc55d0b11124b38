//! Finding one partition: refutations, then the engines, then the verifier.

use std::sync::Arc;

use super::control::{Control, Meter};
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
    let found = control.run(meter, async {
        let problem = Arc::new(refute::prepare(rules, meter).await?);
        let solution = schedule::decide(&problem, settings, meter).await?;
        let mut numbering = Numbering::new(&rules.grid, &problem, meter).await;
        numbering.write(&problem, &solution, meter).await;
        Ok(numbering.partition)
    })?;
    let partition = match found {
        Ok(partition) => partition,
        Err(cause) => return Ok(Outcome::Impossible(Reason::new(cause, rules))),
    };
    // Only a fault in an engine can fail here, and an error is better than a wrong answer.
    let broken = control.run(meter, verify::violations(rules, &partition, meter))?;
    if broken.is_empty() { Ok(Outcome::Found(partition)) } else { Err(Violations(broken).into()) }
}
