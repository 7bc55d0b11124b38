//! Positions for a graph that has none. An edge gets a length of about 1.
//!
//! Distances in the picture should match the steps between nodes. To keep the time linear, only the steps to a few
//! *pivots* are measured:
//!
//! ```text
//! a - b - c     steps to pivot a:  0 1 2     steps to pivot f:  3 2 1
//! |   |   |                        1 2 3                        2 1 0
//! d - e - f
//! ```
//!
//! Each island starts from the two axes along which those steps vary most (pivot MDS: Brandes and Pich, 2006). Rounds of
//! stress majorization then move each node to where its neighbours and the pivots would have it. Last, the islands are
//! packed in rows.

use super::page::{Rect, Spot};
use crate::graph::Edges;
use crate::partition::graph::{Bfs, NodeId};
use crate::runtime::square;

/// The budget of distances to store between all nodes and the pivots, the few nodes that distances are measured
/// from. More give a truer layout, and take longer.
const DISTANCES: usize = 250_000;
/// The fewest pivots (the nodes that distances are measured from), even if their distances exceed the budget `DISTANCES`.
const MIN_PIVOTS: usize = 8;
/// The most pivots. More hardly change a layout, and each takes time in every round of smoothing.
const MAX_PIVOTS: usize = 64;
/// How many moves of a node all rounds of smoothing may make together. More give a truer layout, and take longer.
const VISITS: usize = 80_000;
/// The fewest and the most rounds of smoothing, whatever `VISITS` allows.
const MIN_ROUNDS: usize = 4;
const MAX_ROUNDS: usize = 150;
/// The iterations of the power method that find each axis of the first layout. Later smoothing makes up for the
/// error that they leave.
const POWER_STEPS: usize = 20;
/// The space between islands, in lengths of an edge.
const GAP: f64 = 1.0;

/// A position for each of `len` nodes.
pub(super) fn layout(len: usize, edges: &Edges) -> Vec<Spot> {
    let mut seen = Bfs::new(len);
    let mut bfs = Bfs::new(len);
    let mut spots = vec![Spot::default(); len];
    let mut steps = vec![0.0; len];
    let mut islands = Vec::new();
    for first in NodeId::range(0..len) {
        let start = seen.reached().len();
        if seen.start(first) {
            while seen.expand(|node| around(edges, node)).is_some() {}
            let island = PivotTable::new(&seen.reached()[start..], edges, &mut bfs, &mut steps);
            island.scale_classically(&mut spots);
            for _ in 0..(VISITS / len).clamp(MIN_ROUNDS, MAX_ROUNDS) {
                island.smooth(edges, &mut spots);
            }
            islands.push(start..seen.reached().len());
        }
    }
    pack(islands.into_iter().map(|island| &seen.reached()[island]), &mut spots);
    spots
}

fn around(edges: &Edges, node: NodeId) -> impl Iterator<Item = NodeId> {
    edges.of(node.index()).iter().map(|&other| NodeId::new(other as usize))
}

/// The nodes of one island, and their distances in edges from its pivots, a few nodes that are spread far apart.
struct PivotTable<'a> {
    nodes: &'a [NodeId],
    pivots: Vec<NodeId>,
    /// For each of `nodes`, a row with its distance in edges to each of `pivots`.
    distances: Vec<f32>,
}

impl<'a> PivotTable<'a> {
    /// Picks the pivots that distances are measured from, each as far as can be from the earlier ones, and measures
    /// those distances. `bfs` and `steps` are scratch space for the whole graph.
    fn new(nodes: &'a [NodeId], edges: &Edges, bfs: &mut Bfs, steps: &mut [f32]) -> Self {
        let count = (DISTANCES / steps.len()).clamp(MIN_PIVOTS, MAX_PIVOTS).min(nodes.len());
        let mut pivots = Vec::new();
        let mut distances = vec![0.0; count * nodes.len()];
        let mut nearest = vec![f32::MAX; nodes.len()];
        let mut farthest = nodes.len() - 1;
        for pivot in 0..count {
            pivots.push(nodes[farthest]);
            bfs.clear();
            bfs.start(nodes[farthest]);
            while let Some(node) = bfs.expand(|node| around(edges, node)) {
                steps[node] = bfs.depth() as f32;
            }
            farthest = 0;
            for (row, &node) in nodes.iter().enumerate() {
                distances[row * count + pivot] = steps[node];
                nearest[row] = nearest[row].min(steps[node]);
                farthest = if nearest[row] > nearest[farthest] { row } else { farthest };
            }
        }
        Self { nodes, pivots, distances }
    }

    fn rows(&self) -> impl Iterator<Item = &[f32]> {
        self.distances.chunks(self.pivots.len())
    }

    /// Gives the nodes their first positions. The axes are the first two singular vectors of the squared distances,
    /// centred by rows and by columns.
    fn scale_classically(&self, spots: &mut [Spot]) {
        let (across, first) = self.axis(&[]);
        let (down, _) = self.axis(&first);
        let mut wanted = 0.0;
        let mut drawn = f64::MIN_POSITIVE;
        let last = self.nodes.len() - 1;
        for (row, distances) in self.rows().enumerate() {
            wanted += square(distances[0].into());
            drawn += square(across[row] - across[last]) + square(down[row] - down[last]);
        }
        let scale = wanted.sqrt() / drawn.sqrt();
        for (row, &node) in self.nodes.iter().enumerate() {
            // Shift each node a little at random. Otherwise nodes with equal distances to all pivots would
            // coincide, and never move apart.
            let jitter = Spot::new(scatter(2 * row), scatter(2 * row + 1)) * 0.1;
            spots[node] = Spot::new(across[row], down[row]) * scale + jitter;
        }
    }

    /// One axis of the first layout, by the power method: a coordinate for each node, and the weight of each pivot
    /// in it. The weights are orthogonal to `earlier`, those of the previous axis.
    fn axis(&self, earlier: &[f64]) -> (Vec<f64>, Vec<f64>) {
        let mut weights: Vec<f64> =
            (0..self.pivots.len()).map(|pivot| scatter(pivot + earlier.len())).collect();
        let mut axis = vec![0.0; self.nodes.len()];
        for step in 0..=POWER_STEPS {
            centre(&mut weights);
            let shared = dot(&weights, earlier);
            weights.iter_mut().zip(earlier).for_each(|(weight, other)| *weight -= shared * other);
            let length = dot(&weights, &weights).sqrt().max(1e-9);
            for weight in &mut weights {
                *weight /= length;
            }
            for (at, row) in axis.iter_mut().zip(self.rows()) {
                *at = row.iter().zip(&weights).map(|(&steps, weight)| square(steps.into()) * weight).sum();
            }
            centre(&mut axis);
            if step < POWER_STEPS {
                weights.fill(0.0);
                for (at, row) in axis.iter().zip(self.rows()) {
                    weights
                        .iter_mut()
                        .zip(row)
                        .for_each(|(weight, &steps)| *weight += square(steps.into()) * at);
                }
            }
        }
        // The length of `axis` is a singular value of the squared distances. Dividing by its root makes the coordinates
        // grow like distances, and not like their squares.
        let root = dot(&axis, &axis).sqrt().sqrt().max(1e-9);
        (axis.iter().map(|at| at / root).collect(), weights)
    }

    /// One round of stress majorization: moves each node towards where its drawn distances to its neighbours and to
    /// `pivots` match those in the graph.
    fn smooth(&self, edges: &Edges, spots: &mut [Spot]) {
        let nodes_per_pivot = self.nodes.len() as f64 / self.pivots.len() as f64;
        for (&node, row) in self.nodes.iter().zip(self.rows()) {
            let own = spots[node];
            let mut sum = Spot::default();
            let mut total = 0.0;
            let mut pull = |other: NodeId, steps: f64, count: f64| {
                let from = spots[other];
                let weight = count / square(steps);
                let share = steps / (own - from).length().max(1e-9);
                sum = sum + (from + (own - from) * share) * weight;
                total += weight;
            };
            for other in around(edges, node) {
                pull(other, 1.0, 1.0);
            }
            for (&pivot, &steps) in self.pivots.iter().zip(row).filter(|&(_, &steps)| steps > 1.0) {
                // Only distances to pivots are known, so a far pivot counts several times, in place of the nodes round it.
                pull(pivot, steps.into(), nodes_per_pivot.min(square(f64::from(steps) / 2.0)));
            }
            if total > 0.0 {
                spots[node] = Spot::new(sum.x / total, sum.y / total);
            }
        }
    }
}

/// Puts the islands in rows, the tallest first, so that all of them make a box a little wider than high.
fn pack<'a>(islands: impl Iterator<Item = &'a [NodeId]>, spots: &mut [Spot]) {
    let mut islands: Vec<_> =
        islands.map(|nodes| (nodes, Rect::around(nodes.iter().map(|&node| spots[node])))).collect();
    let with_gap = |rect: &Rect| rect.size() + Spot::new(GAP, GAP);
    let area: f64 = islands.iter().map(|(_, rect)| with_gap(rect).x * with_gap(rect).y).sum();
    let width = 1.5 * area.sqrt();
    islands.sort_by(|(_, one), (_, other)| with_gap(other).y.total_cmp(&with_gap(one).y));
    let mut corner = Spot::default();
    let mut bottom = 0.0_f64;
    for (nodes, rect) in islands {
        let size = with_gap(&rect);
        if corner.x + size.x > width {
            corner = Spot::new(0.0, bottom);
        }
        for &node in nodes {
            spots[node] = spots[node] - rect.top_left + corner;
        }
        corner.x += size.x;
        bottom = bottom.max(corner.y + size.y);
    }
}

fn dot(one: &[f64], other: &[f64]) -> f64 {
    one.iter().zip(other).map(|(one, other)| one * other).sum()
}

/// Subtracts the numbers' mean from each of them.
fn centre(numbers: &mut [f64]) {
    let mean = numbers.iter().sum::<f64>() / numbers.len() as f64;
    for number in numbers {
        *number -= mean;
    }
}

/// A number from 0 to 1 that looks random.
fn scatter(index: usize) -> f64 {
    let bits = (index as u32 + 1).wrapping_mul(0x9e37_79b1);
    f64::from((bits ^ bits >> 15).wrapping_mul(0x9e37_79b1)) / f64::from(u32::MAX)
}
