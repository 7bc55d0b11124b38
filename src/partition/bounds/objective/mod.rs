//! Lower bounds on objectives: on the border here, and on costs in [`moves`] and [`transport`].
//!
//! In the plane, s squares have a perimeter of at least 2⌈2√s⌉, and s hexagons 2⌈√(12s − 3)⌉ (Harary and Harborth, "Extremal
//! animals", 1976). The groups' perimeters add up to the map's own, plus twice the border.
//!
//! ```text
//! a a a     Three groups of three squares have perimeters of at least 3 × 8.
//! b b b     The map's own is 12, so the border is at least (24 − 12) / 2 = 6.
//! c c c
//! ```
//!
//! On any map, cutting one edge makes at most one more piece, so k groups need k − p cut edges in a map of p pieces. In both
//! arguments an edge that costs nothing counts as a wall. They take one pass over the map each.

pub mod moves;
pub mod transport;

use crate::partition::graph::{Bfs, CellGraph, ClassId, Tile};
use crate::partition::model::Problem;
use crate::runtime::{Meter, Stop, cost};

/// No partition has a border that costs less than this.
pub fn least_border(problem: &Problem, meter: &Meter) -> Result<u64, Stop> {
    let graph = &problem.graph;
    let mut bound = 0;
    if graph.tile().is_some() {
        bound = least_twice_border(problem, meter)?.max(0).unsigned_abs().div_ceil(2);
    }
    if bound + 1 < problem.k as u64 {
        let mut bfs = Bfs::new(graph.len());
        let mut pieces = 0;
        for first in graph.cells() {
            let sides = |node| graph.sides(node).filter(|&other| graph.is_cell(other));
            pieces += u64::from(!bfs.flood(first, sides, meter)?.is_empty());
        }
        bound = bound.max((problem.k as u64).saturating_sub(pieces));
    }
    Ok(bound * graph.least_weight())
}

/// A lower bound on twice the length of the border between groups: their least perimeters added up, minus the map's perimeter.
pub fn least_twice_border(problem: &Problem, meter: &Meter) -> Result<i64, Stop> {
    let graph = &problem.graph;
    let mut twice = 0_i64;
    let count = |node| {
        twice -=
            sides_of_a_cell(graph) - graph.sides(node).filter(|&other| graph.is_cell(other)).count() as i64;
    };
    meter.for_each(graph.cells(), cost::TOUCH, count)?;
    let add = |class: ClassId| {
        twice += problem.classes[class].numbers.len() as i64 * least_perimeter(problem, class);
    };
    meter.for_each(ClassId::range(0..problem.classes.len()), cost::VISIT, add)?;
    Ok(twice)
}

/// The least perimeter of a group of this class, or 0 if the cells are not tiles in the plane.
pub fn least_perimeter(problem: &Problem, class: ClassId) -> i64 {
    let windows = problem.classes[class].windows;
    let size = windows.size.min.max(windows.sum.min.div_ceil(problem.heaviest.max(1).into()));
    match problem.graph.tile() {
        Some(Tile::Square) => 2 * ((4 * size - 1).isqrt() + 1) as i64,
        Some(Tile::Hexagon) => 2 * ((12 * size - 4).isqrt() + 1) as i64,
        None => 0,
    }
}

pub fn sides_of_a_cell(graph: &CellGraph) -> i64 {
    match graph.tile() {
        Some(Tile::Square) => 4,
        Some(Tile::Hexagon) => 6,
        None => graph.max_degree() as i64,
    }
}
