//! For maps: proofs from narrow places and pins. This engine never finds a partition.

mod cuts;
mod flow;
mod pieces;
mod pins;
mod supply;

use crate::partition::model::Problem;
use crate::partition::result::Blockage;
use crate::partition::rules::Measure;
use crate::partition::runtime::Meter;

/// One argument. Each is sound on its own.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Argument {
    Pins,
    OneCut,
    Supply(Measure),
    TwoCuts,
}

/// The cheap ones come first, and their reasons are also the easiest to check.
pub const ARGUMENTS: [Argument; 5] = [
    Argument::Pins,
    Argument::OneCut,
    Argument::Supply(Measure::Size),
    Argument::Supply(Measure::Sum),
    Argument::TwoCuts,
];

/// Pairs of cut cells take quadratic time, which beyond this many cells would only slow the others.
const TWO_CUTS_UP_TO: u64 = 1 << 16;

impl Argument {
    fn applies(self, problem: &Problem, memory: usize) -> bool {
        let is_narrow = !problem.is_full() || problem.layout.width <= 2;
        match self {
            Self::Pins => problem.has_pins() && pins::bytes(problem) <= memory as u64,
            Self::OneCut => is_narrow && cuts::bytes(problem) <= memory as u64,
            Self::Supply(measure) => {
                problem.has_pins() && problem.total.of(measure) > 0 && supply::bytes(problem) <= memory as u64
            }
            Self::TwoCuts => Self::OneCut.applies(problem, memory) && problem.total.size <= TWO_CUTS_UP_TO,
        }
    }

    pub async fn check(self, problem: &Problem, memory: usize, meter: &Meter) -> Result<(), Blockage> {
        match self {
            _ if !self.applies(problem, memory) => Ok(()),
            Self::Pins => pins::check(problem, meter).await,
            Self::OneCut => cuts::check_cells(problem, meter).await,
            Self::Supply(measure) => supply::check(problem, measure, meter).await,
            Self::TwoCuts => cuts::check_pairs(problem, meter).await,
        }
    }
}

pub fn applies(problem: &Problem, memory: usize) -> bool {
    ARGUMENTS.iter().any(|argument| argument.applies(problem, memory))
}

/// A proof that there is no partition, if this engine can find one.
pub async fn refute(problem: &Problem, memory: usize, meter: &Meter) -> Option<Blockage> {
    for argument in ARGUMENTS {
        if let Err(blockage) = argument.check(problem, memory, meter).await {
            return Some(blockage);
        }
    }
    None
}
