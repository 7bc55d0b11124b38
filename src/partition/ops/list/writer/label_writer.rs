//! What a walk needs of either writer.

use crate::partition::count::regions::GroupStore;
use crate::partition::graph::CellGraph;
use crate::runtime::{Meter, Stop};

/// Its methods get the labels as it last left them. These are right after [`finish`](Self::finish).
pub trait LabelWriter: GroupStore {
    /// Puts a group, given as its class and then its nodes, in place of those from `depth` on.
    fn put_nodes(&mut self, depth: usize, group: &[u32], labels: &mut [u32], meter: &Meter);

    /// The same for a group that it has kept.
    fn put(&mut self, depth: usize, group: Self::Group, labels: &mut [u32], meter: &Meter);

    /// The same for a group and the `last` one after it, which it may know without asking.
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

    /// Follows the group that covers the last cell.
    #[inline]
    fn finish(&mut self, _labels: &mut [u32], _meter: &Meter) {}

    /// Frees the groups that it has kept.
    fn forget(&mut self) {}
}

/// By node: its first cell's place in the grid's reading order.
pub fn indices(graph: &CellGraph, meter: &Meter) -> Result<Vec<u32>, Stop> {
    let mut index_of = vec![u32::MAX; graph.len()];
    graph.in_reading_order(meter, |place, node| index_of[node] = index_of[node].min(place.0))?;
    Ok(index_of)
}
