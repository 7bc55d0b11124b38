//! Keeping the labels of a partition in step with a stack of groups, by writing only those that change.

mod lists;
mod masks;

use crate::Grid;
use crate::partition::count::regions::Groups;
use crate::partition::graph::Layout;
use crate::partition::model::NONE;
use crate::partition::runtime::{Meter, Work};
pub use lists::Lists;
pub use masks::Masks;

/// Its methods get the labels as it last left them. These are right after [`finish`](Self::finish).
pub trait Painter: Groups {
    /// Puts a group, given as its class and then its sites, in place of those from `depth` on.
    fn put_sites(&mut self, depth: usize, group: &[u32], labels: &mut [u32], meter: &Meter);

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

/// By site: the cell's place in the grid's reading order.
async fn indices(grid: &Grid, layout: Layout, meter: &Meter) -> Vec<u32> {
    let mut index_of = meter.filled(NONE, layout.site_count()).await;
    for y in 0..layout.height {
        for (x, site) in layout.row(y).enumerate() {
            let cell = layout.cell_at(y, x);
            index_of[site] = (cell.row * grid.cols() + cell.col) as u32;
        }
        meter.spend(2 * layout.width as Work).await;
    }
    index_of
}
