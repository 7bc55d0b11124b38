//! Clusters for a grid: the connected parts of squares of 2×2, 4×4, ... cells. Borders between them are straight.

use rustc_hash::FxHashMap;

use super::clusters::{Clusters, Limits};
use crate::partition::graph::Node;
use crate::partition::local::level::Level;
use crate::runtime::{Meter, Stop, Work};

/// Bounds the squares that one crowd of pins keeps fine, and so the memory for them.
const MOST_REACH: u64 = 32;

#[derive(Clone, Copy)]
struct Squares {
    /// One over the side.
    scale: f32,
    offset: [f32; 2],
}

impl Squares {
    /// The row of the square in the upper half, and its column in the lower.
    #[inline]
    fn at(self, (y, x): (f32, f32)) -> u64 {
        u64::from(((y + self.offset[0]) * self.scale) as u32) << 32
            | u64::from(((x + self.offset[1]) * self.scale) as u32)
    }

    /// The squares that stay as they are, because groups must be able to squeeze past each other's pins.
    /// The more groups are pinned in a square, the more ways out it needs, and the farther that reaches.
    fn near_pins(self, fine: &Level, meter: &Meter) -> Result<FxHashMap<u64, u32>, Stop> {
        // By square: the group of its latest pin, and how often that has changed.
        let mut latest = FxHashMap::<u64, u32>::default();
        let mut crowds = FxHashMap::<u64, u32>::default();
        let mut near = FxHashMap::default();
        for node in Node::range(0..fine.pins.len()) {
            meter.spend(1)?;
            let Some(group) = fine.pin(node) else { continue };
            let square = self.at(fine.position(node));
            if latest.insert(square, group.0) == Some(group.0) {
                continue;
            }
            let crowd = crowds.get(&square).map_or(1, |crowd| crowd + 1);
            crowds.insert(square, crowd);
            let row = square >> 32;
            let col = square & 0xffff_ffff;
            let reach = 2 * u64::from(crowd) - 1;
            for row in (row.saturating_sub(reach)..=row + reach).filter(|_| reach <= MOST_REACH) {
                meter.for_each(col.saturating_sub(reach)..=col + reach, 15, |col| {
                    _ = near.insert(row << 32 | col, 0);
                })?;
            }
        }
        Ok(near)
    }
}

/// `side` is that of the squares. `offset` is where they begin, the same for every level.
pub fn cluster(
    fine: &Level,
    limits: Limits,
    side: f32,
    offset: [f32; 2],
    meter: &Meter,
) -> Result<Clusters, Stop> {
    let squares = Squares { scale: 1.0 / side, offset };
    let kept_fine = squares.near_pins(fine, meter)?;
    let mut parents = meter.filled(Node::NONE, fine.span)?;
    let mut members = Vec::with_capacity(fine.node_count);
    let mut starts = vec![0];
    let mut held = vec![0; fine.quantities];
    for first in fine.nodes() {
        if parents[first] != Node::NONE {
            continue;
        }
        let cluster = Node::new(starts.len() - 1);
        let square = squares.at(fine.position(first));
        let mut next = members.len();
        let may_grow = kept_fine.is_empty() || !kept_fine.contains_key(&square);
        parents[first] = cluster;
        members.push(first);
        held.iter_mut().zip(fine.load(first)).for_each(|(held, &load)| *held = load);
        while let Some(&member) = members.get(next).filter(|_| may_grow) {
            next += 1;
            for other in fine.around(member) {
                let is_free = parents[other] == Node::NONE && fine.is_node(other);
                if is_free
                    && squares.at(fine.position(other)) == square
                    && limits.may_add(&held, fine.load(other))
                    && limits.may_join(first, other)
                {
                    parents[other] = cluster;
                    members.push(other);
                    held.iter_mut().zip(fine.load(other)).for_each(|(held, load)| *held += load);
                }
            }
        }
        meter.spend(25 * (members.len() as Work - Work::from(starts[cluster])))?;
        starts.push(members.len() as u32);
    }
    Ok(Clusters { parents, members, starts })
}
