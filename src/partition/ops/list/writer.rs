//! Keeps the labels of a partition in step with a stack of groups, by writing only the labels that change.
//!
//! Successive results of a listing mostly differ in their last few groups. [`MaskWriter`] is the quick writer for small grids, and
//! [`ListWriter`] serves all others.

use std::ops::Range;
use std::sync::Arc;

use crate::partition::count::regions::{GroupStore, KeyId, KeyTable};
use crate::partition::graph::{CellGraph, ClassId, NodeId, Word};
use crate::partition::model::Problem;
use crate::runtime::{Budget, Meter, OutOfMemory, Stop, Work, cost};

/// Turns a stack of groups into a label for each cell. Each method must get the labels as the last call left them, and they show
/// the partition only after [`finish`](Self::finish).
pub trait LabelWriter: GroupStore {
    /// Puts a group, given as its class and then its nodes, on the stack in place of the groups from `depth` on.
    fn put_nodes(&mut self, depth: usize, group: &[u32], labels: &mut [u32], meter: &Meter);

    /// Puts a group, given in the short form from [`GroupStore::keep`], on the stack in place of the groups from `depth` on.
    fn put(&mut self, depth: usize, group: Self::Group, labels: &mut [u32], meter: &Meter);

    /// Puts the last two groups of a partition on the stack. A writer that can tell the last group from the cells that are left
    /// need not call `last`.
    #[inline]
    fn put_last_two(
        &mut self,
        depth: usize,
        group: Self::Group,
        last: impl FnOnce() -> Self::Group,
        labels: &mut [u32],
        meter: &Meter,
    ) {
        self.put(depth, group, labels, meter);
        self.put(depth + 1, last(), labels, meter);
    }

    /// Brings the labels up to date, once the groups on the stack cover every cell.
    #[inline]
    fn finish(&mut self, _labels: &mut [u32], _meter: &Meter) {}

    /// Frees the groups that [`GroupStore::keep`] has stored.
    fn forget(&mut self) {}
}

/// For each node, the index of its label. A node that is merged from several cells has that of the first in reading order.
fn indices(graph: &CellGraph, meter: &Meter) -> Result<Vec<u32>, Stop> {
    let mut index_of = vec![u32::MAX; graph.len()];
    graph.in_reading_order(meter, |place, node| index_of[node] = index_of[node].min(place.0))?;
    Ok(index_of)
}

/// The measured work of writing the labels of one group that is a bitmask, or of a partition's last two.
const PUT_WORK: Work = 30;

/// The writer for one class of groups that come in reading order, so that a group's number is its depth. The grid fits a word, in
/// which bit i stands for label i. Only the cells in `group & !shown` need a new label:
///
/// ```text
/// shown      group      written
/// 1 1 0      1 0 0      0 0 0
/// 1 0 0      1 1 0      0 1 0
/// ```
#[derive(Debug, Clone)]
pub struct MaskWriter<W> {
    /// The index of each node's label.
    index_of: Vec<u32>,
    /// Entry g has two bitmasks: the cells in none of the groups before g, and the cells labelled g. There is one more entry than
    /// there are groups, so that the last group needs no special case.
    levels: Vec<DepthMasks<W>>,
}

#[derive(Debug, Clone, Copy)]
struct DepthMasks<W> {
    /// The cells that are in no group with a lower number than this one.
    free: W,
    /// The cells that had this group's number as their label in the last partition.
    shown: W,
}

impl<W: Word> MaskWriter<W> {
    pub fn accepts(places: usize, problem: &Problem) -> bool {
        places <= W::BITS && problem.classes.len() == 1
    }

    pub fn new(problem: &Problem, meter: &Meter) -> Result<Self, Stop> {
        let index_of = indices(&problem.graph, meter)?;
        let free = mask_of(&index_of, problem.graph.cells());
        Ok(Self { index_of, levels: vec![DepthMasks { free, shown: W::ZERO }; problem.k + 1] })
    }

    fn mask(&self, group: &[u32], meter: &Meter) -> W {
        meter.charge(cost::times(group.len(), cost::SCAN));
        mask_of(&self.index_of, group[1..].iter().map(|&node| NodeId(node)))
    }
}

fn mask_of<W: Word>(index_of: &[u32], nodes: impl Iterator<Item = NodeId>) -> W {
    nodes.fold(W::ZERO, |mask, node| mask | W::ONE << index_of[node] as usize)
}

impl<W: Word> GroupStore for MaskWriter<W> {
    type Group = W;

    fn keep(&mut self, group: &[u32], _: &Budget, meter: &Meter) -> Result<W, OutOfMemory> {
        Ok(self.mask(group, meter))
    }
}

impl<W: Word> LabelWriter for MaskWriter<W> {
    fn put_nodes(&mut self, depth: usize, group: &[u32], labels: &mut [u32], meter: &Meter) {
        self.put(depth, self.mask(group, meter), labels, meter);
    }

    #[inline]
    fn put(&mut self, depth: usize, group: W, labels: &mut [u32], meter: &Meter) {
        meter.charge(PUT_WORK);
        let DepthMasks { free, shown } = self.levels[depth];
        for index in (group & !shown).ones() {
            labels[index] = depth as u32;
        }
        self.levels[depth].shown = group;
        self.levels[depth + 1].free = free ^ group;
    }

    #[inline]
    fn put_last_two(
        &mut self,
        depth: usize,
        group: W,
        _: impl FnOnce() -> W,
        labels: &mut [u32],
        meter: &Meter,
    ) {
        meter.charge(PUT_WORK);
        let [this, next] = &mut self.levels[depth..depth + 2] else { return };
        let last = this.free ^ group;
        // One loop writes both groups, because the end of each such loop is a branch that the processor fails to predict.
        for index in (group & !this.shown | last & !next.shown).ones() {
            labels[index] = depth as u32 + u32::from(last >> index & W::ONE != W::ZERO);
        }
        this.shown = group;
        next.shown = last;
    }
}

/// The writer for any grid and any classes. It keeps groups as lists of cells, and numbers them once a partition is complete.
#[derive(Debug, Clone)]
pub struct ListWriter {
    problem: Arc<Problem>,
    /// The cells of each group that the graph of searched regions refers to by id.
    kept: KeyTable,
    stack: GroupStack,
    /// Scratch space while the groups are numbered: how many groups of each class have their number.
    used_of_class: Vec<u32>,
    copies: Vec<LabelCopy>,
}

/// Cells that must be together are merged into one node. This copies the label of its first cell, at index `from`, to another, at
/// index `to`.
#[derive(Debug, Clone, Copy)]
struct LabelCopy {
    from: u32,
    to: u32,
}

#[derive(Debug, Clone)]
struct GroupStack {
    /// The index of each node's label.
    index_of: Vec<u32>,
    groups: Vec<StackedGroup>,
    /// The indices of the labels of each group, one group after another.
    indices: Vec<u32>,
    /// A bit for each label, which is set at each group's first cell. Going through the bits gives the groups in reading order.
    firsts: Vec<u64>,
    /// At the index of each group's first cell, the depth of that group.
    depth_at: Vec<u32>,
}

#[derive(Debug, Clone)]
struct StackedGroup {
    class: ClassId,
    /// Where the group's cells are in the stack's `indices`.
    cells: Range<usize>,
    /// The index of the group's first cell in reading order.
    first: usize,
    /// The number that the group's cells have as their label, once they have been written.
    number: Option<u32>,
}

impl ListWriter {
    pub fn new(places: usize, problem: &Arc<Problem>, meter: &Meter) -> Result<Self, Stop> {
        let stack = GroupStack {
            index_of: indices(&problem.graph, meter)?,
            groups: Vec::new(),
            indices: Vec::new(),
            firsts: vec![0; places.div_ceil(64)],
            depth_at: meter.filled(0, places)?,
        };
        let used_of_class = vec![0; problem.classes.len()];
        let mut copies = Vec::new();
        problem.graph.in_reading_order(meter, |place, node| {
            let copy = LabelCopy { from: stack.index_of[node], to: place.0 };
            if copy.from != copy.to {
                copies.push(copy);
            }
        })?;
        Ok(Self { problem: Arc::clone(problem), kept: KeyTable::new(), stack, used_of_class, copies })
    }
}

impl GroupStack {
    #[inline]
    fn put(&mut self, depth: usize, group: &[u32], meter: &Meter) {
        meter.charge(cost::VISIT + cost::TOUCH + cost::times(group.len(), cost::SCAN));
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
        self.groups.push(StackedGroup {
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
        let GroupStack { groups, indices, firsts, depth_at, .. } = &mut self.stack;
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
        for copy in &self.copies {
            labels[copy.to as usize] = labels[copy.from as usize];
        }
        meter.charge((work + self.copies.len()) as Work);
    }

    fn forget(&mut self) {
        self.kept = KeyTable::new();
    }
}
