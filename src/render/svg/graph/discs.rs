//! Where the nodes are drawn, and how large. Lengths are in pixels.

use super::layout::{bounds, distance, layout};
use crate::Graph;
use crate::graph::Edges;
use crate::render::svg::frame::{MAX_SIDE, Spot};

/// Up to this many nodes, each is compared with all others, and has an element of its own.
const FEW_NODES: usize = 2000;
/// The mean distance from a node to the nearest, when there is room, unless long names need more.
const FULL_SPACING: f64 = 100.0;
const MAX_RADIUS: f64 = 22.0;
/// A disc's radius is at most this share of the way to the nearest node, which leaves some of an edge to see.
const RADIUS_SHARE: f64 = 0.34;
/// Discs overlap rather than get smaller than this, and half of it if there are many.
const MIN_RADIUS: f64 = 2.4;

pub(super) struct Discs {
    /// By node. The least x and y are 0.
    pub centres: Vec<Spot>,
    /// By node. They are `radius`, except in a crowd.
    pub radii: Vec<f64>,
    pub radius: f64,
    pub are_few: bool,
}

impl Discs {
    /// Nodes are `name_spacing` apart, if the page allows it.
    pub fn new(graph: &Graph, edges: &Edges, name_spacing: f64) -> Self {
        let len = graph.node_count();
        let are_few = graph.node_count() <= FEW_NODES;
        let given =
            graph.positions().and_then(|positions| fitted(positions.iter().map(|&[x, y]| (x, -y)).collect()));
        let spots = given.or_else(|| fitted(layout(len, edges))).unwrap_or_else(|| vec![(0.0, 0.0); len]);
        let room_at = |node: usize| {
            let nearer = |room: f64, other: usize| room.min(distance(spots[node], spots[other]));
            if are_few {
                (0..len).filter(|&other| other != node).fold(1.0, nearer)
            } else {
                let even_spacing = (len as f64).sqrt().recip();
                edges.of(node).iter().map(|&other| other as usize).fold(even_spacing, nearer)
            }
        };
        let rooms: Vec<f64> = (0..len).map(room_at).collect();
        let spacing = rooms.iter().sum::<f64>() / len as f64;
        let side = MAX_SIDE.min(FULL_SPACING.max(name_spacing) / spacing);
        let least = if are_few { MIN_RADIUS } else { MIN_RADIUS / 2.0 };
        let radius = (RADIUS_SHARE * side * spacing).clamp(least, MAX_RADIUS);
        Self {
            centres: spots.iter().map(|&(x, y)| (side * x, side * y)).collect(),
            // A disc may take nearly half of its room before it shrinks, so that most are alike.
            radii: rooms.iter().map(|room| (0.45 * side * room).clamp(least, radius)).collect(),
            radius,
            are_few,
        }
    }
}

/// Moved and scaled so that the longer side runs from 0 to 1. `None` if all spots are the same.
fn fitted(mut spots: Vec<Spot>) -> Option<Vec<Spot>> {
    let (near, far) = bounds(&mut spots.iter().copied());
    // The difference of two halves can't overflow.
    let offset = |(x, y): Spot| (x / 2.0 - near.0 / 2.0, y / 2.0 - near.1 / 2.0);
    let side = offset(far).0.max(offset(far).1);
    for spot in &mut spots {
        *spot = (offset(*spot).0 / side, offset(*spot).1 / side);
    }
    (side > 0.0).then_some(spots)
}
