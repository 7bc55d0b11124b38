//! Places a graph in the plane, so that methods that go by geometry work on it too.
//!
//! Each axis is the difference between the distances to two nodes that lie far apart, as in Faloutsos and Lin's method
//! (1995).

use super::{Bfs, CellGraph, Node};
use crate::runtime::{Meter, Stop, Work};

/// Distances are whole numbers, so many nodes would share a place. Each pass moves a node towards its neighbours.
const SMOOTHING_PASSES: usize = 3;

/// By node. An island covers about as much area as it has nodes.
pub fn positions(graph: &CellGraph, meter: &Meter) -> Result<Vec<(f32, f32)>, Stop> {
    let len = graph.len();
    let around = |node| graph.around(node);
    let mut islands = Bfs::new(len);
    let mut bfs = Bfs::new(len);
    let mut positions = meter.filled((0.0, 0.0), len)?;
    // By node: its distance to each of the four ends.
    let mut distances = meter.filled([0.0_f32; 4], len)?;
    for first in Node::range(0..len) {
        let nodes = islands.flood(first, around, meter)?;
        let Some(&(mut end)) = nodes.last() else { continue };
        let mut spans = [0.0; 4];
        for turn in 0..4 {
            bfs.clear();
            bfs.start(end);
            while let Some(node) = bfs.expand(around) {
                distances[node][turn] = bfs.depth() as f32;
                spans[turn] = bfs.depth() as f32;
                end = node;
                meter.spend(10 + 2 * around(node).len() as Work)?;
            }
            if turn == 1 {
                let off_axis = |node: Node| distances[node][0].min(distances[node][1]);
                meter.for_each(nodes, 3, |&node| {
                    end = if off_axis(node) > off_axis(end) { node } else { end }
                })?;
            }
        }
        let scale = (nodes.len() as f32 / ((spans[1] + 1.0) * (spans[3] + 1.0))).sqrt().max(1.0) / 2.0;
        let place = |&node: &Node| {
            let [left, right, top, bottom] = distances[node];
            positions[node] = (scale * (top - bottom + spans[3]), scale * (left - right + spans[1]));
        };
        meter.for_each(nodes, 4, place)?;
    }
    for node in (0..SMOOTHING_PASSES).flat_map(|_| Node::range(0..len)) {
        let (y, x) = around(node)
            .fold(positions[node], |(y, x), other| (y + positions[other].0, x + positions[other].1));
        let count = around(node).len() + 1;
        positions[node] = (y / count as f32, x / count as f32);
        meter.spend(5 + 2 * count as Work)?;
    }
    Ok(positions)
}
