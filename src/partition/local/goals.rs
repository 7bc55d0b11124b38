//! What each of the annealer's groups should hold.

use super::terrain::{Load, WALL};
use crate::partition::model::{Problem, Solution};
use crate::partition::rules::{Bounds, Window};
use crate::partition::runtime::Meter;

/// The annealer's groups are the slots of a `Solution`: those of each class in turn, so the groups
/// without pins come first.
pub struct Goals<'a> {
    pub problem: &'a Problem,
    pub class_of: Vec<u32>,
    /// Whether the sizes are held at least as tightly as the sums.
    pub sizes_lead: bool,
    /// Whether the sums can rule anything out.
    pub sums_matter: bool,
    /// The value that a group gains, on average, with a cell that it lacks. Taking this off the sum's
    /// error keeps the two errors independent. It is 0 if groups may fix their sums by their sizes.
    pub drift: f64,
    /// By class: the size and sum to aim for, such that all groups add up to the grid.
    aims: Vec<(f64, f64)>,
}

impl<'a> Goals<'a> {
    pub async fn new(problem: &'a Problem, meter: &Meter) -> Self {
        let mut class_of = Vec::with_capacity(problem.k);
        for (index, class) in problem.classes.iter().enumerate() {
            class_of.resize(class_of.len() + class.groups.len(), index as u32);
            meter.spend(class.groups.len() as u64).await;
        }
        let (total, (sizes, sums)) = (problem.total, problem.capacities());
        let (size_room, sum_room) = ((sizes.most - sizes.least) as f64, (sums.most - sums.least) as f64);
        let sums_matter = total.sum > 0;
        let sizes_lead = !sums_matter
            || size_room <= problem.k as f64
            || size_room / total.size as f64 <= sum_room / total.sum as f64;
        let aim = |window: Window, spare: u128, room: f64| {
            window.min as f64 + (window.max - window.min) as f64 * spare as f64 / room.max(1.0)
        };
        let aims = problem.classes.iter().map(|class| {
            let size = aim(class.bounds.size, u128::from(total.size) - sizes.least, size_room);
            (size, aim(class.bounds.sum, u128::from(total.sum) - sums.least, sum_room))
        });
        let drift = if sizes_lead { total.sum as f64 / total.size as f64 } else { 0.0 };
        Self { problem, class_of, sizes_lead, sums_matter, drift, aims: aims.collect() }
    }

    /// The same solution in the annealer's slots, with walls marked.
    pub async fn restate(&self, solution: &Solution, meter: &Meter) -> Solution {
        let mut slots: Vec<usize> = (0..self.len()).collect();
        slots.sort_by_key(|&slot| solution.class_of[slot]);
        let mut group_of_slot = vec![0; self.len()];
        for (group, slot) in slots.into_iter().enumerate() {
            group_of_slot[slot] = group as u32;
        }
        let mut slot_of = meter.filled(WALL, self.problem.layout.site_count()).await;
        for site in self.problem.sites() {
            slot_of[site] = group_of_slot[solution.slot_of[site] as usize];
            meter.spend(2).await;
        }
        Solution { slot_of, class_of: self.class_of.clone() }
    }

    pub fn len(&self) -> usize {
        self.class_of.len()
    }

    /// The one group of a class with pins.
    pub fn group_of_pinned(&self, class: usize) -> usize {
        self.len() - (self.problem.classes.len() - class)
    }

    /// Whether groups must get their sums with little say in their sizes.
    pub fn both_matter(&self) -> bool {
        self.sizes_lead && self.sums_matter
    }

    pub fn bounds(&self, group: usize) -> Bounds {
        self.problem.classes[self.class_of[group] as usize].bounds
    }

    /// The group's aim in the tighter measure, and in the other.
    pub fn aim(&self, group: usize) -> (f64, f64) {
        let (size, sum) = self.aims[self.class_of[group] as usize];
        if self.sizes_lead { (size, sum) } else { (sum, size) }
    }

    /// A load in the tighter measure, and in the other.
    #[inline]
    pub fn measures(&self, load: Load) -> (f64, f64) {
        let (size, sum) = (load.size as f64, load.sum as f64);
        if self.sizes_lead { (size, sum) } else { (sum, size) }
    }
}
