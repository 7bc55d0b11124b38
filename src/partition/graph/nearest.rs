//! Joins the islands of a graph by their nearest nodes: Borůvka's algorithm, with a k-d tree (Bentley and Friedman, 1978).

use super::Neighbourhood;
use crate::connectivity::Pieces;

const MIXED: usize = usize::MAX;

/// The pairs of nodes to link. Islands stay apart only if walls rule out every link.
pub fn join(
    positions: &[[f64; 2]],
    neighbourhood: &Neighbourhood,
    islands: &mut Pieces,
) -> Vec<(usize, usize)> {
    // Distances are squared, and must not overflow.
    let reach = positions.iter().flatten().fold(f64::MIN_POSITIVE, |reach, axis| reach.max(axis.abs()));
    let mut points: Vec<Point> = (0..positions.len())
        .map(|node| Point { node, at: positions[node].map(|axis| axis / reach), ..Point::default() })
        .collect();
    arrange(&mut points, 0);
    let mut links = Vec::new();
    loop {
        mark(&mut points, islands);
        let mut shortest = vec![Link::NONE; points.len()];
        for point in &points {
            search(&points, point, neighbourhood, &mut shortest[point.island]);
        }
        shortest.retain(|link| link.ends != Link::NONE.ends);
        shortest.sort_by(|one, other| one.square.total_cmp(&other.square).then(one.ends.cmp(&other.ends)));
        let known = links.len();
        links.extend(shortest.iter().map(|link| link.ends).filter(|&(one, other)| islands.join(one, other)));
        if links.len() == known {
            return links;
        }
    }
}

/// In a slice of points, the middle one is the root, and those before and after it are its subtrees.
#[derive(Clone, Copy, Default)]
struct Point {
    node: usize,
    at: [f64; 2],
    island: usize,
    /// The corners of the box around its subtree, and the island of all of that, or `MIXED`.
    low: [f64; 2],
    high: [f64; 2],
    shared_island: usize,
}

#[derive(Clone, Copy)]
struct Link {
    square: f64,
    ends: (usize, usize),
}

impl Link {
    const NONE: Self = Self { square: f64::INFINITY, ends: (0, 0) };
}

/// Like the next two, it recurses once for each halving of the points.
fn arrange(points: &mut [Point], axis: usize) {
    if points.is_empty() {
        return;
    }
    points.sort_by(|one, other| one.at[axis].total_cmp(&other.at[axis]));
    let corner = |pick: fn(f64, f64) -> f64| {
        [0, 1].map(|axis| points.iter().map(|point| point.at[axis]).reduce(pick).unwrap_or(0.0))
    };
    let low = corner(f64::min);
    let high = corner(f64::max);
    let middle = points.len() / 2;
    points[middle].low = low;
    points[middle].high = high;
    arrange(&mut points[..middle], 1 - axis);
    arrange(&mut points[middle + 1..], 1 - axis);
}

/// Notes each point's island. Gives the one that all of them are on, or `MIXED`.
fn mark(points: &mut [Point], islands: &mut Pieces) -> Option<usize> {
    let middle = points.len() / 2;
    let island = islands.first_of(points.get(middle)?.node);
    let below = [mark(&mut points[..middle], islands), mark(&mut points[middle + 1..], islands)];
    let shared = if below.iter().flatten().all(|&other| other == island) { island } else { MIXED };
    points[middle].island = island;
    points[middle].shared_island = shared;
    Some(shared)
}

/// Shortens `best` by a link from `from` to one of these points on another island.
fn search(points: &[Point], from: &Point, neighbourhood: &Neighbourhood, best: &mut Link) {
    let middle = points.len() / 2;
    let Some(root) = points.get(middle).filter(|root| root.shared_island != from.island) else { return };
    let square_to = |at: [f64; 2]| {
        (0..2).map(|axis| (at[axis] - from.at[axis]) * (at[axis] - from.at[axis])).sum::<f64>()
    };
    let square_to_box =
        |root: &Point| square_to([0, 1].map(|axis| from.at[axis].clamp(root.low[axis], root.high[axis])));
    if square_to_box(root) >= best.square {
        return;
    }
    if root.island != from.island
        && square_to(root.at) < best.square
        && !neighbourhood.has_wall(from.node, root.node)
    {
        *best =
            Link { square: square_to(root.at), ends: (from.node.min(root.node), from.node.max(root.node)) };
    }
    let mut halves = [&points[..middle], &points[middle + 1..]];
    let [first, second] = halves.map(|half| half.get(half.len() / 2).map_or(f64::INFINITY, square_to_box));
    halves.rotate_left(usize::from(second < first));
    for half in halves {
        search(half, from, neighbourhood, best);
    }
}
