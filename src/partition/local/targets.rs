//! What each group should hold.

use super::level::{Load, WALL};
use crate::partition::graph::{ClassId, GroupId, Node};
use crate::partition::model::{Problem, Solution};
use crate::partition::rules::{Measure, PerMeasure, Window, Windows};
use crate::partition::runtime::Meter;

/// Local search has the groups of each class in turn, so those without pins come first.
pub struct Targets<'a> {
    pub problem: &'a Problem,
    pub class_of: Vec<ClassId>,
    /// Whether the sizes are held at least as tightly as the sums.
    pub sizes_lead: bool,
    /// Whether the sums can rule anything out.
    pub sums_matter: bool,
    /// The value that a group gains, on average, with a cell that it lacks. Taking this off the sum's
    /// error keeps the two errors independent. It is 0 if groups may fix their sums by their sizes.
    pub drift: f64,
    /// By class: the size and sum to aim for, such that all groups add up to the grid.
    aims: Vec<PerMeasure<f64>>,
}

impl<'a> Targets<'a> {
    pub async fn new(problem: &'a Problem, meter: &Meter) -> Self {
        let mut class_of = Vec::with_capacity(problem.k);
        for (index, class) in problem.classes.iter().enumerate() {
            class_of.resize(class_of.len() + class.numbers.len(), ClassId::new(index));
            meter.spend(class.numbers.len() as u64).await;
        }
        let (total, capacities) = (problem.total, problem.capacities());
        let room = capacities.map(|capacity| (capacity.most - capacity.least) as f64);
        let sums_matter = total.sum > 0;
        let sizes_lead = !sums_matter
            || room.size <= problem.k as f64
            || room.size / total.size as f64 <= room.sum / total.sum as f64;
        // How far through its window each group must be, if all are equally far.
        let share = PerMeasure::from_fn(|measure| {
            (u128::from(total[measure]) - capacities[measure].least) as f64 / room[measure].max(1.0)
        });
        let aim = |window: Window, share: f64| window.min as f64 + (window.max - window.min) as f64 * share;
        let aims = problem.classes.iter().map(|class| class.windows.zip(share, aim));
        let drift = if sizes_lead { total.sum as f64 / total.size as f64 } else { 0.0 };
        Self { problem, class_of, sizes_lead, sums_matter, drift, aims: aims.collect() }
    }

    /// The same solution with its groups in this order, and walls marked.
    pub async fn restate(&self, solution: &Solution, meter: &Meter) -> Solution {
        let mut order: Vec<GroupId> = self.groups().collect();
        order.sort_by_key(|&old| solution.class_of[old]);
        let mut renamed = vec![WALL; self.len()];
        for (new, old) in self.groups().zip(order) {
            renamed[old] = new;
        }
        let mut group_of = meter.filled(WALL, self.problem.graph.len()).await;
        meter
            .for_each(self.problem.graph.cells(), 2, |node| group_of[node] = renamed[solution.group_of[node]])
            .await;
        Solution { group_of, class_of: self.class_of.clone() }
    }

    pub fn groups(&self) -> impl Iterator<Item = GroupId> + Clone + use<> {
        GroupId::range(0..self.len())
    }

    pub fn len(&self) -> usize {
        self.class_of.len()
    }

    /// The one group of a class with pins.
    pub fn group_of_pinned(&self, class: ClassId) -> GroupId {
        GroupId::new(self.len() - (self.problem.classes.len() - class.index()))
    }

    /// The group whose first pin is `node`.
    #[inline]
    pub fn group_rooted_at(&self, node: Node) -> Option<GroupId> {
        let class = self.problem.pin(node).filter(|&class| self.problem.classes[class].pins[0] == node)?;
        Some(self.group_of_pinned(class))
    }

    #[inline]
    pub fn tighter(&self) -> Measure {
        if self.sizes_lead { Measure::Size } else { Measure::Sum }
    }

    /// Whether groups must get their sums with little say in their sizes.
    pub fn both_matter(&self) -> bool {
        self.sizes_lead && self.sums_matter
    }

    pub fn windows(&self, group: GroupId) -> Windows {
        self.problem.classes[self.class_of[group]].windows
    }

    /// The group's aim in the tighter measure, and in the other.
    pub fn aim(&self, group: GroupId) -> (f64, f64) {
        let PerMeasure { size, sum } = self.aims[self.class_of[group]];
        if self.sizes_lead { (size, sum) } else { (sum, size) }
    }

    /// A load in the tighter measure, and in the other.
    #[inline]
    pub fn measures(&self, load: Load) -> (f64, f64) {
        let (size, sum) = (load.size as f64, load.sum as f64);
        if self.sizes_lead { (size, sum) } else { (sum, size) }
    }
}
