//! Lower bounds on the length of all borders.
//!
//! In the plane, s squares have a perimeter of at least 2⌈2√s⌉, and s hexagons 2⌈√(12s − 3)⌉ (Harary and Harborth,
//! "Extremal animals", 1976). A wall only adds to that. The
//! groups' perimeters add up to the map's own, plus twice the border. Also, each cut side adds at most
//! one group. A side that costs nothing counts as a wall in both arguments.

pub mod moves;
pub mod transport;

use crate::partition::graph::{Bfs, CellGraph, ClassId, Tile};
use crate::partition::model::Problem;
use crate::runtime::{Meter, Stop};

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

/// The least perimeters of all groups, less that of the map.
pub fn least_twice_border(problem: &Problem, meter: &Meter) -> Result<i64, Stop> {
    let graph = &problem.graph;
    let mut twice = 0_i64;
    let count = |node| {
        twice -=
            sides_of_a_cell(graph) - graph.sides(node).filter(|&other| graph.is_cell(other)).count() as i64;
    };
    meter.for_each(graph.cells(), 3, count)?;
    let add = |class: ClassId| {
        twice += problem.classes[class].numbers.len() as i64 * least_perimeter(problem, class);
    };
    meter.for_each(ClassId::range(0..problem.classes.len()), 20, add)?;
    Ok(twice)
}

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
