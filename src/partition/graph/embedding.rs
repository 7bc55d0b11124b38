//! Gives the nodes of a graph positions in the plane, so that methods that go by geometry work on it too.
//!
//! Each axis is the difference between a node's distances to two nodes that lie far apart, as in the method of Faloutsos and Lin
//! (1995). The second pair of ends starts from the node that is furthest from both ends of the first.
//!
//! ```text
//! L - a - b - R      distance to L less distance to R:  -3 -1 1 3
//! ```
//!
//! The cost is five breadth-first searches of each island, and a few passes over the edges.

use super::{Bfs, CellGraph, NodeId};
use crate::runtime::{Meter, Stop, cost};

/// Positions come from counts of steps, so many nodes would share one. Each of this many passes moves every node to the mean of
/// itself and its neighbours. More passes separate the nodes better, but shrink the layout.
const SMOOTHING_PASSES: usize = 3;

/// The position of each node. An island covers about as much area as it has nodes, and different islands overlap.
pub fn positions(graph: &CellGraph, meter: &Meter) -> Result<Vec<(f32, f32)>, Stop> {
    let len = graph.len();
    let around = |node| graph.around(node);
    let mut islands = Bfs::new(len);
    let mut bfs = Bfs::new(len);
    let mut positions = meter.filled((0.0, 0.0), len)?;
    // For each node, its distances to the left, right, top and bottom ends of its island.
    let mut distances = meter.filled([0.0_f32; 4], len)?;
    for first in NodeId::range(0..len) {
        let nodes = islands.flood(first, around, meter)?;
        let Some(&(mut end)) = nodes.last() else { continue };
        // For each of the island's four extreme nodes (left, right, top, bottom), the distance to the node that is furthest from
        // it.
        let mut spans = [0.0; 4];
        for turn in 0..4 {
            bfs.clear();
            bfs.start(end);
            while let Some(node) = bfs.expand(around) {
                distances[node][turn] = bfs.depth() as f32;
                spans[turn] = bfs.depth() as f32;
                end = node;
                meter.spend(cost::edges(around(node).len()))?;
            }
            if turn == 1 {
                let off_axis = |node: NodeId| distances[node][0].min(distances[node][1]);
                meter.for_each(nodes, cost::SCAN, |&node| {
                    if off_axis(node) > off_axis(end) {
                        end = node;
                    }
                })?;
            }
        }
        let [_, width, _, height] = spans;
        let scale = (nodes.len() as f32 / ((width + 1.0) * (height + 1.0))).sqrt().max(1.0) / 2.0;
        meter.for_each(nodes, cost::TOUCH, |&node| {
            let [left, right, top, bottom] = distances[node];
            positions[node] = (scale * (top - bottom + height), scale * (left - right + width));
        })?;
    }
    for node in (0..SMOOTHING_PASSES).flat_map(|_| NodeId::range(0..len)) {
        let (y, x) = around(node)
            .fold(positions[node], |(y, x), other| (y + positions[other].0, x + positions[other].1));
        let count = around(node).len() + 1;
        positions[node] = (y / count as f32, x / count as f32);
        meter.spend(cost::edges(count - 1))?;
    }
    Ok(positions)
}
