//! The part of a search's rules that a picture of one grid can show.

use std::hash::Hash;

use rustc_hash::FxHashSet;

use crate::partition::graph::Topology;
use crate::{Adjacency, Cell, Grid, Wrap};

/// Every cell in it is a cell of the grid. Nothing is there twice, and a pair has its earlier cell first.
#[derive(Default)]
pub(super) struct Scene {
    pub topology: Topology,
    pub pins: Vec<(Cell, usize)>,
}

impl Scene {
    pub fn new(grid: &Grid, topology: &Topology, pins: &[(Cell, usize)]) -> Self {
        let has = |cell| grid.get(cell).is_some();
        let pairs = |pairs: &[(Cell, Cell)]| {
            let valid = pairs.iter().filter(|&&(one, other)| one != other && has(one) && has(other));
            distinct(valid.map(|&(one, other)| (one.min(other), one.max(other))))
        };
        let (adjacency, wrap) = (topology.adjacency, fitting_wrap(grid, topology));
        Self {
            topology: Topology {
                adjacency,
                wrap,
                links: pairs(&topology.links),
                walls: pairs(&topology.walls),
            },
            pins: distinct(pins.iter().copied().filter(|&(cell, _)| has(cell))),
        }
    }
}

fn distinct<T: Copy + Eq + Hash>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut seen = FxHashSet::default();
    items.filter(|&item| seen.insert(item)).collect()
}

/// Staggered hexagons don't meet round an odd length: a cell would not neighbour its neighbours.
fn fitting_wrap(grid: &Grid, topology: &Topology) -> Option<Wrap> {
    let (mut rows, mut cols) = topology.wraps();
    match topology.adjacency {
        Adjacency::HexOddRows | Adjacency::HexEvenRows => rows &= grid.rows().is_multiple_of(2),
        Adjacency::HexOddColumns | Adjacency::HexEvenColumns => cols &= grid.cols().is_multiple_of(2),
        Adjacency::LinksOnly => return None,
        _ => {}
    }
    match (rows, cols) {
        (true, true) => Some(Wrap::Both),
        (true, false) => Some(Wrap::Vertical),
        (false, true) => Some(Wrap::Horizontal),
        (false, false) => None,
    }
}
