//! Gives the nodes of a graph positions in the plane, so that methods that go by geometry work on it too.
//!
//! Each axis is the difference between a node's distances to two nodes that lie far apart, as in the method of Faloutsos and Lin
//! (1995). The second pair of ends starts from the node that is furthest from both ends of the first.
//!
//! ```text
//! L - a - b - R      distance to L less distance to R:  -3 -1 1 3
//! ```
//!
//! The cost is six breadth-first searches of each island, and a few passes over the edges.

use super::{Arcs, Bfs, NodeId};
use crate::runtime::{Meter, Stop, cost};

/// Positions come from counts of steps, so many nodes would share one. Each of this many passes moves every node to the mean of
/// itself and its neighbours. More passes separate the nodes better, but shrink the layout.
const SMOOTHING_PASSES: usize = 3;

/// The position of each node. An island covers about as much area as it has nodes, and different islands overlap.
/// The search for the ends begins at the node `origin`, so another origin may give another layout.
pub fn positions(arcs: &Arcs, origin: NodeId, meter: &Meter) -> Result<Vec<(f32, f32)>, Stop> {
    let len = arcs.starts.len() - 1;
    let around = |node| arcs.around(node);
    let mut islands = Bfs::new(len);
    let mut bfs = Bfs::new(len);
    let mut positions = meter.filled((0.0, 0.0), len)?;
    // For each node, its distances to the left, right, top and bottom ends of its island.
    let mut distances = meter.filled([0.0_f32; 4], len)?;
    let mut measure = |end: NodeId, side: usize, distances: &mut [[f32; 4]]| {
        bfs.clear();
        bfs.start(end);
        while let Some(node) = bfs.expand(around) {
            distances[node][side] = bfs.depth() as f32;
            meter.spend(cost::edges(around(node).len()))?;
        }
        Ok::<_, Stop>(bfs.depth() as f32)
    };
    for first in [origin].into_iter().chain(NodeId::range(0..len)) {
        let nodes = islands.flood(first, around, meter)?;
        let Some(&left) = nodes.last() else { continue };
        let best_by = |distances: &[[f32; 4]], merit: fn([f32; 4]) -> f32| {
            meter.charge(cost::times(nodes.len(), cost::TOUCH));
            nodes.iter().copied().max_by_key(|&node| merit(distances[node]) as u32).unwrap_or(left)
        };
        measure(left, 0, &mut distances)?;
        let width = measure(best_by(&distances, |[left, ..]| left), 1, &mut distances)?;
        // Many nodes may be equally far from the two ends of the first axis, such as the whole diagonal of a square. One more
        // search leads to the rim.
        measure(best_by(&distances, |[left, right, ..]| left.min(right)), 3, &mut distances)?;
        measure(best_by(&distances, |[left, right, _, last]| left.min(right) + last), 2, &mut distances)?;
        let height = measure(best_by(&distances, |[_, _, top, _]| top), 3, &mut distances)?;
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
