//! The part of a search's rules that a picture of one grid can show.

use crate::partition::graph::{Neighbourhood, Topology};
use crate::{Cell, Grid};

/// Every cell in it is a cell of the grid. Nothing is there twice, and a pair has its earlier cell first.
/// Links, walls and pins are sorted.
pub(super) struct Scene {
    pub topology: Topology,
    pub pins: Vec<(Cell, usize)>,
}

impl Scene {
    pub fn new(grid: &Grid, neighbourhood: &Neighbourhood, pins: &[(Cell, usize)]) -> Self {
        let mut pins = pins.to_vec();
        pins.sort_by_key(|&(_, group)| group);
        pins.retain(|&(cell, _)| grid.get(cell).is_some());
        pins.sort_by_key(|&(cell, _)| cell);
        pins.dedup();
        Self { topology: neighbourhood.topology(grid), pins }
    }
}
