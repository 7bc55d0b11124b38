//! The rules of a search, checked and turned into whole-number windows.

use super::amount::{Measure, Window};
use crate::{Adjacency, Cell, Error, Grid};

/// The rules as the user gave them.
#[derive(Debug, Clone)]
pub(super) struct Question {
    pub grid: Grid,
    pub k: usize,
    pub adjacency: Adjacency,
}

/// What one rule asks of one group.
#[derive(Debug, Clone, Copy)]
pub(super) struct Quota {
    pub window: Window,
    /// The group's entry in the rule's list. Groups whose entries differ are told apart, even if
    /// their windows are the same.
    pub entry: u64,
}

/// What one rule asks of every group.
#[derive(Debug, Clone)]
pub(super) struct Quotas {
    /// One for each group, or a single one for all.
    list: Vec<Quota>,
    pub is_default: bool,
}

impl Quotas {
    fn equal(total: u64, k: usize) -> Self {
        let window = Window::new(total.div_ceil(k as u64), total / k as u64);
        Self { list: vec![Quota { window, entry: 0 }], is_default: true }
    }

    pub fn is_shared(&self) -> bool {
        self.list.len() == 1
    }

    #[inline]
    pub fn of(&self, group: usize) -> Quota {
        self.list[if self.is_shared() { 0 } else { group }]
    }
}

/// A question that makes sense. The engines and the verifier both start from here.
#[derive(Debug, Clone)]
pub(super) struct Rules {
    pub grid: Grid,
    pub k: usize,
    pub adjacency: Adjacency,
    pub sizes: Quotas,
    pub sums: Quotas,
    /// Cells with their groups, in reading order and without repeats.
    pub pins: Vec<(Cell, usize)>,
}

impl Rules {
    pub fn new(question: &Question) -> Result<Self, Error> {
        let Question { grid, k, adjacency } = question.clone();
        if k == 0 {
            return Err(Error::NoGroups);
        }
        let sizes = Quotas::equal(grid.cell_count() as u64, k);
        let sums = Quotas::equal(grid.total(), k);
        Ok(Self { grid, k, adjacency, sizes, sums, pins: Vec::new() })
    }

    pub fn quotas(&self, measure: Measure) -> &Quotas {
        match measure {
            Measure::Size => &self.sizes,
            Measure::Sum => &self.sums,
        }
    }

    pub fn total(&self, measure: Measure) -> u64 {
        match measure {
            Measure::Size => self.grid.cell_count() as u64,
            Measure::Sum => self.grid.total(),
        }
    }
}
