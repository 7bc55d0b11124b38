//! Positions for a graph that has none. An edge gets a length of about 1.
//!
//! Each island starts from pivot MDS (Brandes and Pich, 2006), and is smoothed by stress majorization against the same
//! pivots.

use std::ops::Range;

use crate::graph::Edges;
use crate::partition::graph::{Bfs, Node};
use crate::render::svg::frame::Spot;
use crate::runtime::square;

/// How many distances from a pivot to a node are kept. More give a truer layout, and take longer.
const DISTANCES: usize = 250_000;
/// Large graphs keep this many for each node even so.
const MIN_PIVOTS: usize = 8;
/// Rounds of smoothing, likewise: as many as this number of visits to nodes allows, within the limits below.
const VISITS: usize = 80_000;
const MIN_ROUNDS: usize = 4;
const MAX_ROUNDS: usize = 150;
/// The steps of the power method for each axis. Smoothing makes up for what they leave.
const POWER_STEPS: usize = 20;
/// The space between islands.
const GAP: f64 = 1.0;

/// By node.
pub(super) fn layout(len: usize, edges: &Edges) -> Vec<Spot> {
    let mut seen = Bfs::new(len);
    let mut bfs = Bfs::new(len);
    let mut spots = vec![(0.0, 0.0); len];
    let mut steps = vec![0.0; len];
    let mut islands = Vec::new();
    for first in Node::range(0..len) {
        let start = seen.reached().len();
        if seen.start(first) {
            while seen.expand(|node| around(edges, node)).is_some() {}
            let island = Island::new(&seen.reached()[start..], edges, &mut bfs, &mut steps);
            island.scale_classically(&mut spots);
            for _ in 0..(VISITS / len).clamp(MIN_ROUNDS, MAX_ROUNDS) {
                island.smooth(edges, &mut spots);
            }
            islands.push(start..seen.reached().len());
        }
    }
    pack(seen.reached(), &islands, &mut spots);
    spots
}

fn around(edges: &Edges, node: Node) -> impl Iterator<Item = Node> {
    edges.of(node.index()).iter().map(|&other| Node::new(other as usize))
}

struct Island<'a> {
    nodes: &'a [Node],
    pivots: Vec<Node>,
    /// For each of `nodes`, a row with the steps to each pivot.
    distances: Vec<f32>,
}

impl<'a> Island<'a> {
    /// Each pivot is the node farthest from those before. `bfs` and `steps` are space for the whole graph.
    fn new(nodes: &'a [Node], edges: &Edges, bfs: &mut Bfs, steps: &mut [f32]) -> Self {
        let count = (DISTANCES / steps.len()).max(MIN_PIVOTS).min(nodes.len());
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

    /// The axes are the first two singular vectors of the squared distances, centred by rows and by columns.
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
            // Nodes with the same distances must start apart, or smoothing could not part them.
            let x = 0.1 * scatter(2 * row);
            let y = 0.1 * scatter(2 * row + 1);
            spots[node] = (scale * across[row] + x, scale * down[row] + y);
        }
    }

    /// A coordinate for each node, and the weights of the pivots that give it, at right angles to `earlier`.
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
        // A coordinate grows with the root of the singular value.
        let root = dot(&axis, &axis).sqrt().sqrt().max(1e-9);
        (axis.iter().map(|at| at / root).collect(), weights)
    }

    /// Moves each node to the weighted mean of where its neighbours and the pivots would have it.
    fn smooth(&self, edges: &Edges, spots: &mut [Spot]) {
        let nodes_per_pivot = self.nodes.len() as f64 / self.pivots.len() as f64;
        for (&node, row) in self.nodes.iter().zip(self.rows()) {
            let own = spots[node];
            let mut sum = (0.0, 0.0);
            let mut total = 0.0;
            let mut pull = |other: Node, steps: f64, count: f64| {
                let from = spots[other];
                let weight = count / square(steps);
                let share = steps / distance(own, from).max(1e-9);
                sum.0 += weight * (from.0 + share * (own.0 - from.0));
                sum.1 += weight * (from.1 + share * (own.1 - from.1));
                total += weight;
            };
            for other in around(edges, node) {
                pull(other, 1.0, 1.0);
            }
            for (&pivot, &steps) in self.pivots.iter().zip(row).filter(|&(_, &steps)| steps > 1.0) {
                // A far pivot stands for the nodes round it.
                pull(pivot, steps.into(), nodes_per_pivot.min(square(f64::from(steps) / 2.0)));
            }
            if total > 0.0 {
                spots[node] = (sum.0 / total, sum.1 / total);
            }
        }
    }
}

/// Puts the islands in rows, the tallest first, so that all of them make a box a little wider than high.
/// Each island is a range of `all_nodes`.
fn pack(all_nodes: &[Node], islands: &[Range<usize>], spots: &mut [Spot]) {
    let mut boxes = Vec::new();
    let mut area = 0.0;
    for island in islands {
        let nodes = &all_nodes[island.clone()];
        let (near, far) = bounds(&mut nodes.iter().map(|&node| spots[node]));
        let size = (far.0 - near.0 + GAP, far.1 - near.1 + GAP);
        area += size.0 * size.1;
        boxes.push((nodes, near, size));
    }
    let mut tallest_first: Vec<usize> = (0..boxes.len()).collect();
    tallest_first.sort_by_key(|&at| {
        let (_, _, (_, height)) = boxes[at];
        !height.to_bits()
    });
    let width = 1.5 * f64::sqrt(area);
    let mut left = 0.0;
    let mut top = 0.0;
    let mut bottom = 0.0_f64;
    for at in tallest_first {
        let (nodes, near, size) = boxes[at];
        if left + size.0 > width {
            left = 0.0;
            top = bottom;
        }
        for &node in nodes {
            spots[node] = (spots[node].0 - near.0 + left, spots[node].1 - near.1 + top);
        }
        left += size.0;
        bottom = bottom.max(top + size.1);
    }
}

/// The top left and bottom right of a box round some spots.
pub(super) fn bounds(spots: &mut dyn Iterator<Item = Spot>) -> (Spot, Spot) {
    spots.fold(((f64::MAX, f64::MAX), (f64::MIN, f64::MIN)), |(near, far), (x, y)| {
        ((near.0.min(x), near.1.min(y)), (far.0.max(x), far.1.max(y)))
    })
}

pub(super) fn distance(one: Spot, other: Spot) -> f64 {
    (square(one.0 - other.0) + square(one.1 - other.1)).sqrt()
}

fn dot(one: &[f64], other: &[f64]) -> f64 {
    one.iter().zip(other).map(|(one, other)| one * other).sum()
}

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
