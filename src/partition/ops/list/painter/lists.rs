//! The painter for any grid and any classes. It keeps groups as lists of cells.

use std::ops::Range;
use std::sync::Arc;

use super::{Painter, indices};
use crate::Grid;
use crate::partition::count::regions::{Entry, Groups, Table};
use crate::partition::graph::Word;
use crate::partition::model::{NONE, Problem};
use crate::partition::runtime::{Budget, Meter, OutOfMemory, Work};

#[derive(Debug, Clone)]
pub struct Lists {
    problem: Arc<Problem>,
    kept: Table,
    stack: Stack,
    used_of_class: Vec<u32>,
}

#[derive(Debug, Clone)]
struct Stack {
    index_of: Vec<u32>,
    groups: Vec<Stacked>,
    /// The cells of each group in turn.
    indices: Vec<u32>,
    /// By index: a bit at each group's first cell, and there its depth.
    firsts: Vec<u64>,
    depth_at: Vec<u32>,
}

#[derive(Debug, Clone)]
struct Stacked {
    class: u32,
    cells: Range<usize>,
    first: usize,
    /// What its cells show, or `NONE`.
    number: u32,
}

impl Lists {
    pub async fn new(grid: &Grid, problem: &Arc<Problem>, meter: &Meter) -> Self {
        let stack = Stack {
            index_of: indices(grid, problem.layout, meter).await,
            groups: Vec::new(),
            indices: Vec::new(),
            firsts: vec![0; grid.area().div_ceil(64)],
            depth_at: meter.filled(0, grid.area()).await,
        };
        let used_of_class = vec![0; problem.classes.len()];
        Self { problem: Arc::clone(problem), kept: Table::new(), stack, used_of_class }
    }
}

impl Stack {
    #[inline]
    fn put(&mut self, depth: usize, group: &[u32], meter: &Meter) {
        meter.charge(20 + 2 * group.len() as Work);
        for gone in self.groups.drain(depth..) {
            self.firsts[gone.first / 64] ^= 1 << (gone.first % 64);
        }
        let (start, mut first) = (self.groups.last().map_or(0, |below| below.cells.end), usize::MAX);
        let indices = group[1..].iter().map(|&site| self.index_of[site as usize]);
        self.indices.truncate(start);
        self.indices.extend(indices.inspect(|&index| first = first.min(index as usize)));
        self.firsts[first / 64] ^= 1 << (first % 64);
        self.depth_at[first] = depth as u32;
        self.groups.push(Stacked { class: group[0], cells: start..self.indices.len(), first, number: NONE });
    }
}

impl Groups for Lists {
    type Group = Entry;

    fn keep(&mut self, group: &[u32], budget: &mut Budget, meter: &Meter) -> Result<Entry, OutOfMemory> {
        self.kept.keep(group, budget, meter)
    }
}

impl Painter for Lists {
    fn put_sites(&mut self, depth: usize, group: &[u32], _: &mut [u32], meter: &Meter) {
        self.stack.put(depth, group, meter);
    }

    #[inline]
    fn put(&mut self, depth: usize, group: Entry, _: &mut [u32], meter: &Meter) {
        self.stack.put(depth, self.kept.key(group), meter);
    }

    /// Gives each class's numbers to its groups in the reading order of their first cells.
    fn finish(&mut self, labels: &mut [u32], meter: &Meter) {
        let Stack { groups, indices, firsts, depth_at, .. } = &mut self.stack;
        self.used_of_class.fill(0);
        let mut work = firsts.len() + 4 * groups.len();
        for (word, bits) in firsts.iter().enumerate() {
            for bit in bits.ones() {
                let group = &mut groups[depth_at[64 * word + bit] as usize];
                let used = &mut self.used_of_class[group.class as usize];
                let number = self.problem.classes[group.class as usize].groups[*used as usize];
                *used += 1;
                if number != group.number {
                    group.number = number;
                    work += group.cells.len();
                    for &index in &indices[group.cells.clone()] {
                        labels[index as usize] = number;
                    }
                }
            }
        }
        meter.charge(work as Work);
    }

    fn forget(&mut self) {
        self.kept = Table::new();
    }
}
