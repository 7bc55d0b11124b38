//! An engine's answer, and how it becomes a numbered [`Partition`].

use super::{NONE, Problem};
use crate::partition::result::{HOLE, Partition};
use crate::partition::runtime::Meter;
use crate::{Cell, Grid};

/// Groups in the order that an engine happened to make them. A place in that order is a *slot*.
#[derive(Debug, Clone, Default)]
pub struct Solution {
    /// By site. Anything may stand at a wall.
    pub slot_of: Vec<u32>,
    /// By slot.
    pub class_of: Vec<u32>,
}

/// Gives each class's numbers to its groups in the reading order of their first cells.
#[derive(Debug, Clone)]
pub struct Numbering {
    pub partition: Partition,
    number_of_slot: Vec<u32>,
    used_of_class: Vec<u32>,
}

impl Numbering {
    pub async fn new(grid: &Grid, problem: &Problem, meter: &Meter) -> Self {
        Self {
            partition: Partition::from_parts(grid, meter.filled(HOLE, grid.area()).await, problem.k),
            number_of_slot: meter.filled(NONE, problem.k).await,
            used_of_class: vec![0; problem.classes.len()],
        }
    }

    /// Makes `self.partition` show `solution`.
    pub async fn write(&mut self, problem: &Problem, solution: &Solution, meter: &Meter) {
        self.number_of_slot.fill(NONE);
        self.used_of_class.fill(0);
        let grid_cols = self.partition.grid().cols();
        let labels = self.partition.raw_labels_mut();
        let (rows, cols) = problem.layout.crop();
        for row in rows {
            for col in cols.clone() {
                let site = problem.layout.site_of(Cell::new(row, col));
                if problem.is_cell[site] {
                    let slot = solution.slot_of[site] as usize;
                    if self.number_of_slot[slot] == NONE {
                        let class = solution.class_of[slot] as usize;
                        self.number_of_slot[slot] =
                            problem.classes[class].groups[self.used_of_class[class] as usize];
                        self.used_of_class[class] += 1;
                    }
                    labels[row * grid_cols + col] = self.number_of_slot[slot];
                }
                meter.spend(2).await;
            }
        }
    }
}
