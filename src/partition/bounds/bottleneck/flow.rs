//! A maximum flow from nodes with a surplus to nodes with a need.

use crate::partition::model::NONE;
use crate::partition::runtime::{Meter, Work};

/// More than any grid holds, with room to add that to it.
pub const UNLIMITED: u64 = 1 << 62;

/// Stands for the arc by which a root of the search was reached.
const ROOT: u32 = NONE - 1;

/// A larger network falls out of the cache, and each step takes about twice as long.
const CACHED_LINKS: usize = 1 << 16;

/// Arcs come in pairs: `arc ^ 1` is the way back.
#[derive(Clone, Copy)]
struct Arc {
    to: u32,
    /// The next arc from the same node.
    next: u32,
    room: u64,
}

#[derive(Clone, Copy)]
struct Node {
    first: u32,
    /// The arc by which the last search reached it.
    via: u32,
    /// A surplus, or below 0 a need.
    balance: i64,
    /// What its subtree can use.
    wanted: u64,
}

pub struct Network {
    nodes: Vec<Node>,
    arcs: Vec<Arc>,
    /// The nodes that the last search reached, in that order.
    reached: Vec<u32>,
    /// The work of following one arc.
    step: Work,
}

impl Network {
    pub fn bytes(nodes: u64, links: u64) -> u64 {
        nodes * (size_of::<Node>() as u64 + 4) + links * 2 * size_of::<Arc>() as u64
    }

    pub async fn new(nodes: usize, links: usize, meter: &Meter) -> Self {
        Self {
            nodes: meter.filled(Node { first: NONE, via: NONE, balance: 0, wanted: 0 }, nodes).await,
            arcs: Vec::with_capacity(2 * links),
            reached: Vec::with_capacity(nodes),
            step: if links <= CACHED_LINKS { 10 } else { 20 },
        }
    }

    pub fn link(&mut self, from: usize, to: usize, room: u64) {
        for (from, to, room) in [(from, to, room), (to, from, 0)] {
            let next = std::mem::replace(&mut self.nodes[from].first, self.arcs.len() as u32);
            self.arcs.push(Arc { to: to as u32, next, room });
        }
    }

    pub fn balance(&self, node: usize) -> i64 {
        self.nodes[node].balance
    }

    pub fn add(&mut self, node: usize, amount: i64) {
        self.nodes[node].balance += amount;
    }

    /// Sends all that can be sent from `sources`. Nearly every node has a need, so a round augments
    /// along a whole tree of shortest paths, not along one. Narrow arcs wait until the wide ones are used
    /// up, since as shortcuts they would throttle every round.
    pub async fn saturate(&mut self, sources: std::ops::Range<usize>, meter: &Meter) {
        let mut least_room = UNLIMITED;
        loop {
            self.forget(meter).await;
            let mut largest = 1;
            for source in sources.clone() {
                if self.nodes[source].balance > 0 {
                    largest = largest.max(self.nodes[source].balance as u64);
                    self.reach(source, ROOT);
                }
                meter.spend(3).await;
            }
            let roots = self.reached.len();
            least_room = least_room.min(largest.div_ceil(4));
            self.spread(0, least_room, meter).await;
            if self.augment(roots, meter).await < least_room {
                if least_room == 1 {
                    return;
                }
                least_room = least_room.div_ceil(4);
            }
        }
    }

    /// One side of a minimum cut: the nodes to which `node` could still send its surplus, or else those
    /// that could still send to it.
    pub async fn side_of(&mut self, node: usize, meter: &Meter) {
        self.forget(meter).await;
        self.reach(node, ROOT);
        self.spread(usize::from(self.nodes[node].balance < 0), 1, meter).await;
    }

    /// Whether the last [`side_of`](Self::side_of) has this node.
    pub fn is_on_side(&self, node: usize) -> bool {
        self.nodes[node].via != NONE
    }

    async fn forget(&mut self, meter: &Meter) {
        while let Some(node) = self.reached.pop() {
            self.nodes[node as usize].via = NONE;
            meter.spend(2).await;
        }
    }

    #[inline]
    fn reach(&mut self, index: usize, via: u32) {
        let node = &mut self.nodes[index];
        (node.via, node.wanted) = (via, node.balance.min(0).unsigned_abs());
        self.reached.push(index as u32);
    }

    /// A breadth-first search along the arcs with this much room, or against them if `flip` is 1.
    async fn spread(&mut self, flip: usize, least_room: u64, meter: &Meter) {
        let mut done = 0;
        while let Some(&node) = self.reached.get(done) {
            done += 1;
            let mut arc = self.nodes[node as usize].first;
            while arc != NONE {
                let Arc { to, next, .. } = self.arcs[arc as usize];
                if self.arcs[arc as usize ^ flip].room >= least_room && self.nodes[to as usize].via == NONE {
                    self.reach(to as usize, arc);
                }
                arc = next;
                meter.spend(self.step).await;
            }
        }
    }

    /// Adds up needs towards the roots, then hands out what they have. Gives how much that is.
    async fn augment(&mut self, roots: usize, meter: &Meter) -> u64 {
        for &node in self.reached[roots..].iter().rev() {
            let node = &mut self.nodes[node as usize];
            let arc = node.via as usize;
            node.wanted = node.wanted.min(self.arcs[arc].room);
            let wanted = node.wanted;
            self.nodes[self.arcs[arc ^ 1].to as usize].wanted += wanted;
            meter.spend(self.step).await;
        }
        let mut handed_out = 0;
        for &node in &self.reached[roots..] {
            let Node { via, wanted, .. } = self.nodes[node as usize];
            let (arc, back) = (via as usize, via as usize ^ 1);
            let parent = &mut self.nodes[self.arcs[back].to as usize];
            let is_from_root = parent.via == ROOT;
            let sent = wanted.min(parent.balance.max(0) as u64);
            parent.balance -= sent as i64;
            self.nodes[node as usize].balance += sent as i64;
            self.arcs[arc].room -= sent;
            self.arcs[back].room += sent;
            handed_out += if is_from_root { sent } else { 0 };
            meter.spend(self.step).await;
        }
        handed_out
    }
}
