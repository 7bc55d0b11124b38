//! For maps: proofs from narrow places and pins. This engine never finds a partition.
//!
//! Its reasons give figures only for sizes, because engines know sums in other units than the user's.

mod articulation;
mod flow_bound;
mod max_flow;
mod pieces;
mod pins;

use crate::partition::model::Problem;
use crate::partition::result::Ended;
use crate::partition::rules::Measure;
use crate::runtime::{Budget, Meter};

/// One argument. Each is sound on its own.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Argument {
    Pins,
    Articulation,
    Flow(Measure),
}

impl Argument {
    /// The cheap ones come first, and their reasons are also the easiest to check.
    pub fn all() -> impl Iterator<Item = Self> {
        [Self::Pins, Self::Articulation].into_iter().chain(Measure::PAIR.map(Self::Flow))
    }

    fn accepts(self, problem: &Problem, budget: &Budget) -> bool {
        let graph = &problem.graph;
        match self {
            Self::Pins => problem.has_pins(),
            Self::Articulation => !graph.is_open() && budget.has(articulation::bytes(problem)),
            Self::Flow(measure) => {
                problem.has_pins() && problem.total[measure] > 0 && budget.has(flow_bound::bytes(problem))
            }
        }
    }

    pub async fn check(self, problem: &Problem, budget: &Budget, meter: &Meter) -> Result<(), Ended> {
        match self {
            _ if !self.accepts(problem, budget) => Ok(()),
            Self::Pins => pins::check(problem, meter).await,
            Self::Articulation => articulation::check(problem, meter),
            Self::Flow(measure) => flow_bound::check(problem, measure, meter).await,
        }
    }
}

/// Any problem with pins or narrow places.
pub fn accepts(problem: &Problem, budget: &Budget) -> bool {
    Argument::all().any(|argument| argument.accepts(problem, budget))
}

/// An error is a proof that there is no partition.
pub async fn check(problem: &Problem, budget: &Budget, meter: &Meter) -> Result<(), Ended> {
    for argument in Argument::all() {
        argument.check(problem, budget, meter).await?;
        meter.pause().await?;
    }
    Ok(())
}
