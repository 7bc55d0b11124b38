//! What each group should hold.

use crate::partition::graph::{ClassId, GroupId};
use crate::partition::model::Problem;
use crate::partition::rules::Measure;
use crate::runtime::{Meter, Stop, Work};

/// What one group may hold of one quantity.
#[derive(Clone, Copy, Default)]
pub struct Target {
    pub least: i64,
    /// The width of its window.
    pub room: i64,
    /// The amount to aim for, such that all groups add up to the map.
    pub aim: f64,
}

/// Local search has the groups of each class in turn, so those without pins come first. Quantity 0 is the size.
#[derive(Clone, Default)]
pub struct Targets {
    pub class_of: Vec<ClassId>,
    /// The number of groups without pins.
    pub unpinned: usize,
    pub quantities: usize,
    /// The quantity that is held most tightly.
    pub lead: usize,
    /// By quantity: what a group gains, on average, with a cell that it lacks. Taking this off an error keeps it
    /// independent of the error in size. It is 0 if groups may fix their other amounts by their sizes.
    pub drifts: Vec<f64>,
    pub totals: Vec<i64>,
    /// By group, and then by quantity.
    pub all: Vec<Target>,
}

impl Targets {
    pub fn new(problem: &Problem, meter: &Meter) -> Result<Self, Stop> {
        let quantities = problem.quantity_count();
        let totals = problem.totals().map(u64::cast_signed).collect();
        let class_of = Vec::with_capacity(problem.k);
        let all = Vec::with_capacity(problem.k * quantities);
        let mut targets = Self {
            class_of,
            unpinned: problem.unpinned_groups(),
            quantities,
            totals,
            all,
            ..Self::default()
        };
        for class in ClassId::range(0..problem.classes.len()) {
            for _ in &problem.classes[class].numbers {
                targets.class_of.push(class);
                for window in problem.windows(class) {
                    targets.all.push(Target {
                        least: window.min as i64,
                        room: window.max as i64 - window.min as i64,
                        aim: 0.0,
                    });
                }
                meter.spend(10 * quantities as Work)?;
            }
        }
        let mut rooms = Vec::new();
        for quantity in 0..quantities {
            rooms.push(targets.set_aims(quantity, meter)?);
        }
        let share = |quantity: usize| rooms[quantity] / targets.totals[quantity] as f64;
        let sizes_lead = !problem.binds(Measure::Sum) || rooms[0] <= problem.k as f64 || share(0) <= share(1);
        let drift = |&total: &i64| if sizes_lead { total as f64 / problem.total.size as f64 } else { 0.0 };
        targets.drifts = std::iter::once(0.0).chain(targets.totals[1..].iter().map(drift)).collect();
        Ok(Self { lead: usize::from(!sizes_lead), ..targets })
    }

    /// Aims every group equally far through its window. Gives the width of all windows together.
    fn set_aims(&mut self, quantity: usize, meter: &Meter) -> Result<f64, Stop> {
        let mut least = 0.0;
        let mut room = 0.0;
        meter.for_each(self.all[quantity..].iter().step_by(self.quantities), 2, |target| {
            least += target.least as f64;
            room += target.room as f64;
        })?;
        let share = (self.totals[quantity] as f64 - least) / f64::max(room, 1.0);
        let aim = |target: &mut Target| target.aim = target.least as f64 + target.room as f64 * share;
        meter.for_each(self.all[quantity..].iter_mut().step_by(self.quantities), 2, aim)?;
        Ok(room)
    }

    pub fn groups(&self) -> impl Iterator<Item = GroupId> + Clone + use<> {
        GroupId::range(0..self.len())
    }

    pub fn len(&self) -> usize {
        self.class_of.len()
    }

    /// By quantity.
    #[inline]
    pub fn of(&self, group: GroupId) -> &[Target] {
        &self.all[group.index() * self.quantities..][..self.quantities]
    }

    /// The group's aim in the leading quantity.
    #[inline]
    pub fn aim(&self, group: GroupId) -> f64 {
        self.of(group)[self.lead].aim
    }

    /// A second quantity that groups must get with little say in their sizes, if there is one.
    pub fn second(&self) -> Option<usize> {
        (self.lead == 0 && self.quantities > 1).then_some(1)
    }

    /// Whether the groups without pins differ.
    pub fn has_classes(&self) -> bool {
        self.class_of[..self.unpinned].last().is_some_and(|&last| last != ClassId(0))
    }
}
