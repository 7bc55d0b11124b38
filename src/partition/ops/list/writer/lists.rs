//! The writer for any grid and any classes. It keeps groups as lists of cells.

use std::ops::Range;
use std::sync::Arc;

use super::label_writer::{LabelWriter, indices};
use crate::partition::count::regions::{GroupStore, KeyId, KeyTable};
use crate::partition::graph::{ClassId, Word};
use crate::partition::model::Problem;
use crate::runtime::{Budget, Meter, OutOfMemory, Stop, Work};

#[derive(Debug, Clone)]
pub struct ListWriter {
    problem: Arc<Problem>,
    kept: KeyTable,
    stack: Stack,
    used_of_class: Vec<u32>,
    /// The further cells of merged nodes, each with the first, whose label it takes.
    copies: Vec<(u32, u32)>,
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
    class: ClassId,
    cells: Range<usize>,
    first: usize,
    /// What its cells show.
    number: Option<u32>,
}

impl ListWriter {
    pub fn new(places: usize, problem: &Arc<Problem>, meter: &Meter) -> Result<Self, Stop> {
        let stack = Stack {
            index_of: indices(&problem.graph, meter)?,
            groups: Vec::new(),
            indices: Vec::new(),
            firsts: vec![0; places.div_ceil(64)],
            depth_at: meter.filled(0, places)?,
        };
        let used_of_class = vec![0; problem.classes.len()];
        let mut copies = Vec::new();
        problem.graph.in_reading_order(meter, |place, node| {
            copies.extend(Some((place.0, stack.index_of[node])).filter(|pair| pair.0 != pair.1));
        })?;
        Ok(Self { problem: Arc::clone(problem), kept: KeyTable::new(), stack, used_of_class, copies })
    }
}

impl Stack {
    #[inline]
    fn put(&mut self, depth: usize, group: &[u32], meter: &Meter) {
        meter.charge(20 + 2 * group.len() as Work);
        for gone in self.groups.drain(depth..) {
            self.firsts[gone.first / 64] ^= 1 << (gone.first % 64);
        }
        let start = self.groups.last().map_or(0, |below| below.cells.end);
        let mut first = usize::MAX;
        let indices = group[1..].iter().map(|&node| self.index_of[node as usize]);
        self.indices.truncate(start);
        self.indices.extend(indices.inspect(|&index| first = first.min(index as usize)));
        self.firsts[first / 64] ^= 1 << (first % 64);
        self.depth_at[first] = depth as u32;
        self.groups.push(Stacked {
            class: ClassId(group[0]),
            cells: start..self.indices.len(),
            first,
            number: None,
        });
    }
}

impl GroupStore for ListWriter {
    type Group = KeyId;

    fn keep(&mut self, group: &[u32], budget: &Budget, meter: &Meter) -> Result<KeyId, OutOfMemory> {
        self.kept.keep(group, budget, meter)
    }
}

impl LabelWriter for ListWriter {
    fn put_nodes(&mut self, depth: usize, group: &[u32], _: &mut [u32], meter: &Meter) {
        self.stack.put(depth, group, meter);
    }

    #[inline]
    fn put(&mut self, depth: usize, group: KeyId, _: &mut [u32], meter: &Meter) {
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
                let used = &mut self.used_of_class[group.class];
                let number = self.problem.classes[group.class].numbers[*used as usize];
                *used += 1;
                if group.number.replace(number) != Some(number) {
                    work += group.cells.len();
                    for &index in &indices[group.cells.clone()] {
                        labels[index as usize] = number;
                    }
                }
            }
        }
        for &(place, first) in &self.copies {
            labels[place as usize] = labels[first as usize];
        }
        meter.charge((work + self.copies.len()) as Work);
    }

    fn forget(&mut self) {
        self.kept = KeyTable::new();
    }
}
