//! Where a wall stands. Lengths are in pixels.

use super::curve::Curve;
use super::frame::{Frame, Spot};
use crate::partition::graph::Topology;
use crate::{Cell, Grid};

/// The strokes of a wall between cells that the adjacency joins: on each side that they share, or else across
/// the corner. Where the grid wraps, the wall shows at both edges.
pub(super) fn between(
    grid: &Grid,
    topology: &Topology,
    frame: Frame,
    (one, other): (Cell, Cell),
) -> Vec<[Spot; 2]> {
    let wraps = topology.wraps();
    let mut strokes = Vec::new();
    let moved = |from: usize, step: isize, len: usize, wraps: bool| {
        let to = from as isize + step;
        (if wraps { to.rem_euclid(len as isize) } else { to }) as usize
    };
    for (from, to) in [(one, other), (other, one)] {
        for &(down, right) in topology.adjacency.steps(from) {
            let reached = Cell::new(
                moved(from.row, down, grid.rows(), wraps.0),
                moved(from.col, right, grid.cols(), wraps.1),
            );
            let is_direct =
                (from.row.wrapping_add_signed(down), from.col.wrapping_add_signed(right)) == (to.row, to.col);
            if reached != to || (is_direct && from == other) {
                continue;
            }
            if let Some(side) = frame.tiling.steps(from).iter().position(|&step| step == (down, right)) {
                let end = |corner| frame.pixels(frame.corner(from, corner));
                strokes.push([end(side), end(side + 1)]);
            } else {
                let (x, y) = frame.centre(from);
                let way = (right as f64 * frame.cell_width(), down as f64 * frame.cell_height());
                strokes.push(bar(frame, (x + way.0 / 2.0, y + way.1 / 2.0), way));
            }
        }
    }
    strokes
}

/// The stroke of a wall that cuts a link.
pub(super) fn across(frame: Frame, link: &Curve) -> [Spot; 2] {
    bar(frame, link.at(0.5), (link.to.0 - link.from.0, link.to.1 - link.from.1))
}

/// A short stroke at right angles to `way`.
fn bar(frame: Frame, middle: Spot, way: Spot) -> [Spot; 2] {
    let share = (0.2 * frame.cell_side()).clamp(3.0, 10.0) / (way.0 * way.0 + way.1 * way.1).sqrt();
    let end = |share: f64| (middle.0 - share * way.1, middle.1 + share * way.0);
    [end(share), end(-share)]
}
