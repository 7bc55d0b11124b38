//! Which groups touch, in the picture or by the rules.

use bitvec::vec::BitVec;

use crate::partition::graph::{Neighbourhood, Topology};
use crate::partition::result::Partition;
use crate::runtime::Meter;
use crate::{Adjacency, Cell};

/// For each group, the others that it touches.
pub(super) struct Contacts {
    starts: Vec<usize>,
    others: Vec<u32>,
}

impl Contacts {
    /// Sweeps the grid in reading order. Going group by group would need less memory, but would miss the
    /// cache at every cell of a scattered group.
    pub fn new(partition: &Partition, topology: &Topology) -> Self {
        let grid = partition.grid();
        let labels = partition.raw_labels();
        let neighbourhood = Meter::unlimited(|meter| Neighbourhood::new(&as_seen(topology), grid, meter));
        let mut near = Vec::new();
        let mut find_others = |index: usize, others: &mut Vec<u32>| {
            neighbourhood.neighbours(grid, Cell::at_index(index, grid.cols()), &mut near);
            others.clear();
            for &place in &near {
                let other = labels[place as usize];
                if other != labels[index] && others.last() != Some(&other) {
                    others.push(other);
                }
            }
        };

        let mut starts = vec![0; partition.groups().len() + 1];
        let mut found = Vec::new();
        let mut is_on_border: BitVec = BitVec::repeat(false, grid.area());
        for index in (0..grid.area()).filter(|&index| grid.at(index).is_some()) {
            find_others(index, &mut found);
            if !found.is_empty() {
                starts[labels[index] as usize] += found.len();
                is_on_border.set(index, true);
            }
        }
        for group in 1..starts.len() {
            starts[group] += starts[group - 1];
        }
        let mut others = vec![0; starts[starts.len() - 1]];
        // Filling each list from its end leaves `starts` at the beginnings.
        for index in is_on_border.iter_ones() {
            find_others(index, &mut found);
            let start = &mut starts[labels[index] as usize];
            *start -= found.len();
            others[*start..][..found.len()].copy_from_slice(&found);
        }
        Self { starts, others }.without_repeats()
    }

    fn without_repeats(mut self) -> Self {
        let mut last_seen_by = vec![u32::MAX; self.group_count()];
        let mut kept = 0;
        for group in 0..self.group_count() {
            let list = self.starts[group]..self.starts[group + 1];
            self.starts[group] = kept;
            for entry in list {
                let other = self.others[entry];
                self.others[kept] = other;
                kept += usize::from(last_seen_by[other as usize] != group as u32);
                last_seen_by[other as usize] = group as u32;
            }
        }
        self.starts[last_seen_by.len()] = kept;
        self
    }

    pub fn group_count(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn of(&self, group: u32) -> &[u32] {
        &self.others[self.starts[group as usize]..self.starts[group as usize + 1]]
    }
}

/// Corners count, or two groups could pass for one diagonal group. Walls don't, for the same reason.
fn as_seen(topology: &Topology) -> Topology {
    let adjacency = if topology.adjacency == Adjacency::Four { Adjacency::Eight } else { topology.adjacency };
    Topology { adjacency, walls: Vec::new(), ..topology.clone() }
}
