//! The quick writer, for one class of groups that come in reading order, so that a group's number
//! is its depth. The grid fits a word, whose bit i stands for label i.

use super::label_writer::{LabelWriter, indices};
use crate::partition::count::regions::GroupStore;
use crate::partition::graph::{Node, Word};
use crate::partition::model::Problem;
use crate::runtime::{Budget, Meter, OutOfMemory, Stop, Work};

#[derive(Debug, Clone)]
pub struct MaskWriter<W> {
    index_of: Vec<u32>,
    /// By depth, with one to spare at the end.
    levels: Vec<DepthMasks<W>>,
}

#[derive(Debug, Clone, Copy)]
struct DepthMasks<W> {
    /// The cells that the groups before have left.
    free: W,
    /// The cells that showed this number in the last partition.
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
        meter.charge(3 * group.len() as Work);
        mask_of(&self.index_of, group[1..].iter().map(|&node| Node(node)))
    }
}

fn mask_of<W: Word>(index_of: &[u32], nodes: impl Iterator<Item = Node>) -> W {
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
        meter.charge(30);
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
        meter.charge(30);
        let [this, next] = &mut self.levels[depth..depth + 2] else { return };
        let last = this.free ^ group;
        // One loop for both, because its length is what the processor fails to predict.
        for index in (group & !this.shown | last & !next.shown).ones() {
            labels[index] = depth as u32 + u32::from(last >> index & W::ONE != W::ZERO);
        }
        this.shown = group;
        next.shown = last;
    }
}
