//! The best verified partition so far, and the best bound.

use std::sync::Arc;

use super::evenness::{Deviation, Evenness};
use crate::Error;
use crate::partition::bounds;
use crate::partition::model::{Costs, Numbering, Problem, Solution};
use crate::partition::ops::find::Solved;
use crate::partition::result::{Ended, Labelling};
use crate::partition::rules::CheckedRules;
use crate::runtime::{Meter, Settings, Stop};

/// What is minimized.
pub enum Goal<'a> {
    Evenness(Evenness<'a>),
    Border,
    /// Those of the solved problem.
    Costs,
}

pub struct Incumbent<'a> {
    pub goal: &'a Goal<'a>,
    /// The question under its hard rules, which numbers and verifies every partition.
    pub solved: Solved,
    pub partition: Labelling,
    /// The worst first, if they are what is minimized.
    pub deviations: Vec<Deviation>,
    pub value: u64,
    pub bound: u64,
}

impl<'a> Incumbent<'a> {
    pub fn new(solved: Solved, goal: &'a Goal<'a>, meter: &Meter) -> Result<Self, Error> {
        let partition = solved.labelling(&solved.solution, meter)?;
        let mut first = Self { goal, solved, partition, deviations: Vec::new(), value: 0, bound: 0 };
        (first.value, first.deviations) = first.judge(&first.partition, meter)?;
        first.raise_bound(0, meter);
        Ok(first)
    }

    pub fn is_optimal(&self) -> bool {
        self.value <= self.bound
    }

    pub fn raise_bound(&mut self, bound: u64, meter: &Meter) {
        self.bound = self.bound.max(bound);
        meter.control().value_and_bound = Some((self.value, self.bound));
    }

    /// Keeps a solution if it is no worse.
    pub fn offer(&mut self, solution: &Solution, meter: &Meter) -> Result<(), Error> {
        let partition = self.solved.labelling(solution, meter)?;
        let (value, deviations) = self.judge(&partition, meter)?;
        let [new, old] =
            [&deviations, &self.deviations].map(|all| all.iter().map(|deviation| deviation.value));
        if value <= self.value && new.le(old) {
            self.partition = partition;
            self.value = value;
            self.deviations = deviations;
            self.raise_bound(0, meter);
        }
        Ok(())
    }

    /// The same for a solution under narrower rules.
    pub fn offer_of(
        &mut self,
        rules: &CheckedRules,
        problem: &Problem,
        solution: &Solution,
        meter: &Meter,
    ) -> Result<(), Error> {
        let mut numbering = Numbering::new(rules, problem, meter)?;
        numbering.write(problem, solution, meter)?;
        self.offer(&Solution::of(&numbering.labelling, &self.solved.problem, meter)?, meter)
    }

    /// Shortens the borders, and lets no deviation or cost grow. Beside deviations, the moves from a `plan` count as costs.
    pub fn shorten(
        &mut self,
        plan: Option<&Labelling>,
        settings: Settings,
        meter: &Meter,
    ) -> Result<(), Error> {
        let mut rules = self.solved.rules.clone();
        let mut problem = Arc::clone(&self.solved.problem);
        let mut costs = Costs::NONE;
        if let Goal::Evenness(evenness) = self.goal {
            rules = evenness.rules(0, &self.deviations, false);
            let Ok(narrower) = Ended::split(bounds::prepare(&rules, settings.memory, meter))? else {
                return Ok(());
            };
            problem = Arc::new(narrower);
            costs = plan.map_or(Ok(costs), |plan| Costs::of_moves(&problem, plan, meter))?;
        } else {
            costs.clone_from(&self.solved.costs);
        }
        let solved =
            Solved { solution: Solution::of(&self.partition, &problem, meter)?, rules, problem, costs };
        solved.shorten(Settings { compact: false, ..settings }, meter, &mut |solution| {
            self.offer_of(&solved.rules, &solved.problem, solution, meter)
        })
    }

    fn judge(&self, partition: &Labelling, meter: &Meter) -> Result<(u64, Vec<Deviation>), Stop> {
        let Solved { problem, costs, .. } = &self.solved;
        let labels = || Solution::of(partition, problem, meter).map(|solution| solution.group_of);
        Ok(match self.goal {
            Goal::Evenness(evenness) => {
                let deviations = evenness.deviations(partition, meter)?;
                (deviations.first().map_or(0, |worst| worst.value), deviations)
            }
            Goal::Border => (problem.border_cost(&labels()?, meter)?, Vec::new()),
            Goal::Costs => (costs.total(problem, &labels()?, meter)? as u64, Vec::new()),
        })
    }
}
