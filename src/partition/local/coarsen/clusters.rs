//! Clusters of nodes, and the level that has one node for each.

use std::sync::Arc;

use crate::partition::graph::{GroupId, Node};
use crate::partition::local::level::Level;
use crate::runtime::{Meter, Stop, Work};

/// What no cluster may pass.
#[derive(Clone, Copy)]
pub struct Limits<'a> {
    /// By quantity.
    pub heaviest: &'a [i64],
    pub labellings: &'a [Vec<GroupId>],
}

impl Limits<'_> {
    #[inline]
    pub fn may_join(self, one: Node, other: Node) -> bool {
        self.labellings.iter().all(|labels| labels[one] == labels[other])
    }

    #[inline]
    pub fn may_add(self, held: &[i64], added: &[i64]) -> bool {
        self.heaviest.iter().zip(held).zip(added).all(|((heaviest, held), added)| held + added <= *heaviest)
    }
}

/// Connected sets of nodes. A pinned node is alone in its own.
pub struct Clusters {
    /// By node: its cluster, or none for a wall.
    pub parents: Vec<Node>,
    /// The nodes of each cluster in turn.
    pub members: Vec<Node>,
    /// By cluster, and one more: where its members begin.
    pub starts: Vec<u32>,
}

impl Clusters {
    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    /// One node of each.
    pub fn firsts(&self) -> impl Iterator<Item = Node> {
        self.starts[..self.len()].iter().map(|&start| self.members[start as usize])
    }

    pub fn middles(&self, fine: &Level, meter: &Meter) -> Result<Vec<(f32, f32)>, Stop> {
        let mut middles = Vec::with_capacity(self.len());
        let add =
            |ends: &[u32]| middles.push(middle(fine, &self.members[ends[0] as usize..ends[1] as usize]));
        meter.for_each(self.starts.windows(2), 10, add).map(|()| middles)
    }

    pub fn contract(&self, fine: &Level, keeps_sets: bool, meter: &Meter) -> Result<Level, Stop> {
        let count = self.len();
        let quantities = fine.quantities;
        let mut level = Level {
            height: fine.height + 1,
            span: count,
            node_count: count,
            quantities,
            is_open: fine.is_open,
            ..Level::default()
        };
        level.loads = meter.filled(0, count * quantities)?;
        for (held, ends) in level.loads.chunks_mut(quantities).zip(self.starts.windows(2)) {
            let members = &self.members[ends[0] as usize..ends[1] as usize];
            for &member in members {
                held.iter_mut().zip(fine.load(member)).for_each(|(held, load)| *held += load);
            }
            level.pins.extend(fine.pins.get(members[0].index()));
            meter.spend(2 * members.len() as Work)?;
        }
        let arcs = fine.arcs.contracted(&self.parents, &self.members, &self.starts, meter)?;
        if keeps_sets {
            level.sets =
                fine.sets.restricted(&fine.nodes().map(|node| (node, self.parents[node])), count, meter)?;
        }
        Ok(Level { arcs: Arc::new(arcs), ..level })
    }
}

fn middle(fine: &Level, members: &[Node]) -> (f32, f32) {
    // Relative to the first member, so that no precision is lost far from the corner.
    let origin = fine.position(members[0]);
    let mut moment = (0.0, 0.0);
    let mut size = fine.load(members[0])[0] as f32;
    for &member in &members[1..] {
        let (y, x) = fine.position(member);
        let cells = fine.load(member)[0] as f32;
        moment = (moment.0 + (y - origin.0) * cells, moment.1 + (x - origin.1) * cells);
        size += cells;
    }
    (origin.0 + moment.0 / size, origin.1 + moment.1 / size)
}
