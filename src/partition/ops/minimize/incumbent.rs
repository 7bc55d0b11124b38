//! The *incumbent*, which is the best verified partition so far, and how partitions are judged against it.

use std::sync::Arc;

use crate::Error;
use crate::partition::bounds;
use crate::partition::model::{Costs, Numbering, Problem, Solution};
use crate::partition::ops::find::Solved;
use crate::partition::result::{Ended, Labelling, amounts, violations};
use crate::partition::rules::{CheckedRules, Measure, Window};
use crate::runtime::{Meter, Settings, Stop, cost, report};

/// What is minimized.
pub enum Goal<'a> {
    Evenness(Evenness<'a>),
    Border,
    /// The total cost of the cells in their groups: the user's costs, or the moves from a starting partition. The border
    /// is added if the costs say so.
    Costs,
}

pub struct Incumbent<'a> {
    pub goal: &'a Goal<'a>,
    /// The problem with only the rules that are not being minimized. Every partition is numbered and verified against it.
    pub solved: Solved,
    pub partition: Labelling,
    /// The distances of the best partition's groups from their targets, worst first. It is empty unless those are minimized.
    pub deviations: Vec<Deviation>,
    /// The objective's value for the partition.
    pub value: u64,
    /// No partition has a lower value than this.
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

    /// Raises the lower bound to `bound` if that is higher, and passes the best value and the lower bound to the progress
    /// callback.
    pub fn raise_bound(&mut self, bound: u64, meter: &Meter) {
        self.bound = self.bound.max(bound);
        let state = Some((self.value, self.bound));
        if std::mem::replace(&mut meter.control().value_and_bound, state) != state {
            report!(
                debug,
                "the value is {} and the bound {}, after {} units of work",
                self.value,
                self.bound,
                meter.total()
            );
        }
    }

    /// Makes a solution the best partition so far, if it is no worse than the present one.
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

    /// Makes a solution of a problem with narrower rules the best partition so far, if it is no worse than the present one.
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

    /// Like [`offer_of`](Self::offer_of), for connected groups that may break any rule.
    pub fn offer_if_valid(
        &mut self,
        rules: &CheckedRules,
        problem: &Problem,
        groups: &Solution,
        meter: &Meter,
    ) -> Result<(), Error> {
        let mut numbering = Numbering::new(rules, problem, meter)?;
        numbering.write(problem, groups, meter)?;
        if !violations(&self.solved.rules, &numbering.labelling, meter)?.is_empty() {
            return Ok(());
        }
        self.offer(&Solution::of(&numbering.labelling, &self.solved.problem, meter)?, meter)
    }

    /// Shortens the borders, and lets no deviation or cost grow. If the goal is evenness, the moves from a `plan` may not
    /// grow either.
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
            rules = evenness.rules(0, &self.deviations, Hold::Distance);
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

    /// The objective's value for a partition, and its groups' distances from their targets if those are minimized.
    fn judge(&self, partition: &Labelling, meter: &Meter) -> Result<(u64, Vec<Deviation>), Stop> {
        let Solved { problem, costs, .. } = &self.solved;
        let labels = || Solution::of(partition, problem, meter).map(|solution| solution.group_of);
        Ok(match self.goal {
            Goal::Evenness(evenness) => {
                let deviations = evenness.deviations(partition, meter)?;
                (deviations.first().map_or(0, |worst| worst.value), deviations)
            }
            Goal::Border => (problem.border_cost(&labels()?, meter)?, Vec::new()),
            Goal::Costs => {
                let labels = labels()?;
                let border = if costs.adds_border { problem.border_cost(&labels, meter)? } else { 0 };
                (costs.total(problem, &labels, meter)? as u64 + border, Vec::new())
            }
        })
    }
}

const MILLION: u128 = 1_000_000;

/// An objective that is the worst *deviation*: the distance of one group from its target in one quantity.
pub struct Evenness<'a> {
    rules: &'a CheckedRules,
    /// The quantities whose deviations count.
    measures: Vec<Measure>,
    /// Whether deviations count in millionths of their targets.
    is_relative: bool,
}

/// The deviation of one group in one quantity.
#[derive(Clone, Copy)]
pub struct Deviation {
    pub value: u64,
    /// What the group holds of the quantity.
    pub amount: u64,
    /// Which group and quantity this is, as `i * k + group` for the i-th of the quantities that are evened out.
    index: usize,
}

/// How a group with a large deviation is constrained while smaller deviations are lowered.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Hold {
    /// The group gets no further from its target, on either side.
    Distance,
    /// The group keeps exactly its amount.
    Amount,
}

impl<'a> Evenness<'a> {
    pub fn new(rules: &'a CheckedRules, measures: Vec<Measure>, is_relative: bool) -> Self {
        Self { rules, measures, is_relative }
    }

    /// Converts a distance from `target` to a deviation: the distance itself, or millionths of the target if deviations are
    /// relative.
    fn value(&self, distance: u64, target: Window) -> u64 {
        let relative = || (MILLION * u128::from(distance)).div_ceil(target.max.max(1).into());
        if self.is_relative { relative().try_into().unwrap_or(u64::MAX) } else { distance }
    }

    /// The greatest distance from `target` whose deviation, which may be relative to the target, is at most `most`.
    fn reach(&self, most: u64, target: Window) -> u64 {
        let relative = || u128::from(most) * u128::from(target.max.max(1)) / MILLION;
        if self.is_relative && most < u64::MAX { relative().try_into().unwrap_or(u64::MAX) } else { most }
    }

    /// The deviation of a group that is off by `share` times its target, taking the target to be total / k in the first quantity.
    pub fn of_targets(&self, share: f64) -> u64 {
        let total = self.measures.first().map_or(0, |&measure| self.rules.quantity(measure).total);
        let whole = if self.is_relative { MILLION as u64 } else { total / self.rules.k as u64 };
        (share * whole as f64) as u64
    }

    /// The least value above this one that a deviation can have.
    pub fn above(&self, value: u64) -> u64 {
        let targets = self.measures.iter().flat_map(|&measure| {
            (0..self.rules.k).map(move |group| self.rules.quantity(measure).of(group).target)
        });
        targets
            .map(|target| self.value(self.reach(value, target).saturating_add(1), target))
            .min()
            .unwrap_or(0)
            .max(value + 1)
    }

    /// All of a partition's deviations, the worst first.
    pub fn deviations(&self, partition: &Labelling, meter: &Meter) -> Result<Vec<Deviation>, Stop> {
        let mut all = Vec::new();
        for quantity in self.measures.iter().map(|&measure| self.rules.quantity(measure)) {
            meter.for_each(
                amounts(quantity, partition, meter)?.into_iter().enumerate(),
                cost::VISIT,
                |(group, amount)| {
                    let target = quantity.of(group).target;
                    all.push(Deviation {
                        value: self.value(target.distance_to(amount), target),
                        amount,
                        index: all.len(),
                    });
                },
            )?;
        }
        meter.spend(cost::sort(all.len()))?;
        all.sort_by_key(|deviation| std::cmp::Reverse(deviation.value));
        Ok(all)
    }

    /// Rules that allow no deviation above `most`. The deviations in `held` are exempt, and are constrained as `kept` says.
    pub fn rules(&self, most: u64, held: &[Deviation], kept: Hold) -> CheckedRules {
        let mut rules = self.rules.clone();
        let k = self.rules.k;
        let mut by_index = vec![None; if held.is_empty() { 0 } else { self.measures.len() * k }];
        for deviation in held {
            by_index[deviation.index] = Some(deviation);
        }
        for (index, &measure) in self.measures.iter().enumerate() {
            let near = |group: usize, target: Window| match by_index.get(index * k + group).copied().flatten()
            {
                Some(own) if kept == Hold::Amount => Window::new(own.amount, own.amount),
                own => target.widened(self.reach(own.map_or(most, |own| own.value), target)),
            };
            rules.quantity_mut(measure).aim_at(if held.is_empty() { 1 } else { k }, &near);
        }
        rules
    }
}
