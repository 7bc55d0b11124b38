//! What each group should hold of each quantity.

use crate::partition::graph::{ClassId, GroupId};
use crate::partition::model::Problem;
use crate::partition::rules::Measure;
use crate::runtime::{Meter, Stop, cost};

/// What one group may hold of one quantity.
#[derive(Clone, Copy, Default)]
pub struct Target {
    /// The lower end of the group's window, and the width of that window.
    pub least: i64,
    pub room: i64,
    /// The amount to aim for, chosen so that the aims of all groups add up to the map.
    pub aim: f64,
}

/// The targets of all groups. Groups are numbered class by class, so those without pins come first. Quantity 0 is the size.
#[derive(Clone, Default)]
pub struct Targets {
    pub class_of: Vec<ClassId>,
    /// The number of groups without pins.
    pub unpinned: usize,
    pub quantities: usize,
    /// The *leading* quantity, whose windows leave the least slack. Methods that balance only one quantity balance this one.
    pub lead: usize,
    /// The other quantities whose rules can rule a group out.
    pub others: Vec<usize>,
    /// For each quantity, its *drift*: what an average cell holds of it. A group that is a cell short is expected to be
    /// that much short too, so only the rest counts as an error in this quantity. It is 0 unless the size leads.
    pub drifts: Vec<f64>,
    /// What the whole map holds of each quantity.
    pub totals: Vec<i64>,
    /// The greatest value of any cell in the first quantity after the size, which is usually the sum.
    pub heaviest: u32,
    /// Whether each quantity after the size counts the cells of one value.
    pub counts_values: bool,
    /// The target of each group in each quantity, with one group's entries side by side.
    pub all: Vec<Target>,
}

impl Targets {
    pub fn new(problem: &Problem, meter: &Meter) -> Result<Self, Stop> {
        let quantities = problem.quantity_count();
        let mut targets = Self {
            class_of: Vec::with_capacity(problem.k),
            unpinned: problem.unpinned_groups(),
            quantities,
            totals: problem.totals().map(u64::cast_signed).collect(),
            heaviest: problem.heaviest,
            all: Vec::with_capacity(problem.k * quantities),
            ..Self::default()
        };
        for class in ClassId::range(0..problem.classes.len()) {
            for _ in &problem.classes[class].numbers {
                targets.class_of.push(class);
                for window in problem.windows(class) {
                    let least = window.min as i64;
                    targets.all.push(Target { least, room: window.max as i64 - least, aim: 0.0 });
                }
                meter.spend(cost::times(quantities, cost::VISIT))?;
            }
        }
        let slacks: Vec<f64> =
            (0..quantities).map(|quantity| targets.set_aims(quantity, meter)).collect::<Result<_, _>>()?;
        let share = |quantity: usize| slacks[quantity] / targets.totals[quantity] as f64;
        let are_sizes_tight = problem.binds(Measure::Size) && 2.0 * slacks[0] <= problem.k as f64;
        let sizes_lead = !problem.binds(Measure::Sum) || are_sizes_tight || share(0) <= share(1);
        targets.lead = usize::from(!sizes_lead);
        let first_bound = usize::from(!problem.binds(Measure::Size));
        targets.others = (first_bound..quantities).filter(|&quantity| quantity != targets.lead).collect();
        targets.drifts = vec![0.0; quantities];
        if sizes_lead {
            for quantity in 1..quantities {
                targets.drifts[quantity] = targets.totals[quantity] as f64 / problem.total.size as f64;
            }
        }
        Ok(targets)
    }

    /// Aims every group equally far through its window for a quantity. Gives its *slack*: how far the total is from the least or
    /// the most that all groups may hold, whichever is nearer.
    fn set_aims(&mut self, quantity: usize, meter: &Meter) -> Result<f64, Stop> {
        let mut least = 0.0;
        let mut room = 0.0;
        meter.for_each(self.all[quantity..].iter().step_by(self.quantities), cost::SCAN, |target| {
            least += target.least as f64;
            room += target.room as f64;
        })?;
        let share = (self.totals[quantity] as f64 - least) / f64::max(room, 1.0);
        meter.for_each(self.all[quantity..].iter_mut().step_by(self.quantities), cost::SCAN, |target| {
            target.aim = target.least as f64 + target.room as f64 * share;
        })?;
        Ok(room * share.min(1.0 - share))
    }

    pub fn groups(&self) -> impl Iterator<Item = GroupId> + Clone + use<> {
        GroupId::range(0..self.len())
    }

    /// The number of groups.
    pub fn len(&self) -> usize {
        self.class_of.len()
    }

    /// A group's target in each quantity.
    #[inline]
    pub fn of(&self, group: GroupId) -> &[Target] {
        &self.all[group.index() * self.quantities..][..self.quantities]
    }

    /// A group's aim in the leading quantity, which is the one with the narrowest windows.
    #[inline]
    pub fn aim(&self, group: GroupId) -> f64 {
        self.of(group)[self.lead].aim
    }

    /// The number of cells in an average group.
    pub fn mean_size(&self) -> usize {
        self.totals[0] as usize / self.len()
    }

    /// The index of the first quantity after the size, if there is one and the size has the narrowest windows.
    pub fn second(&self) -> Option<usize> {
        (self.lead == 0 && self.quantities > 1).then_some(1)
    }

    /// Whether some of the groups without pins have other windows than the rest.
    pub fn has_classes(&self) -> bool {
        self.class_of[..self.unpinned].last().is_some_and(|&last| last != ClassId(0))
    }
}
