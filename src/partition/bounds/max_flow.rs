//! A maximum flow from vertices with a surplus to vertices with a need, by shortest augmenting paths
//! (Edmonds and Karp, 1972), with capacity scaling.

use crate::runtime::{Meter, Stop, Work};

/// More than any grid's total, and small enough that adding such a total can't overflow.
pub const UNLIMITED: u64 = 1 << 62;

const NONE: u32 = u32::MAX;

/// Stands for the arc by which a root of the search was reached.
const ROOT: u32 = NONE - 1;

/// A larger network falls out of the cache, and each step takes about twice as long.
const CACHED_LINKS: usize = 1 << 16;

/// Bytes for a [`Vertex`] with its place in a search, and for a pair of arcs.
const VERTEX_BYTES: u64 = 28;
const LINK_BYTES: u64 = 32;

/// Arcs come in pairs: `arc ^ 1` is the way back.
#[derive(Clone, Copy)]
struct FlowArc {
    to: u32,
    /// The next arc from the same vertex.
    next: u32,
    room: u64,
}

#[derive(Clone, Copy)]
struct Vertex {
    first: u32,
    /// The arc by which the last search reached it.
    via: u32,
    /// A surplus, or below 0 a need.
    balance: i64,
    /// What its subtree can use.
    wanted: u64,
}

pub struct Network {
    vertices: Vec<Vertex>,
    arcs: Vec<FlowArc>,
    /// The vertices that the last search reached, in that order.
    reached: Vec<u32>,
    /// The work of following one arc.
    step: Work,
}

impl Network {
    pub fn bytes(vertices: usize, links: usize) -> u64 {
        vertices as u64 * VERTEX_BYTES + links as u64 * LINK_BYTES
    }

    pub fn new(vertices: usize, links: usize, meter: &Meter) -> Result<Self, Stop> {
        Ok(Self {
            vertices: meter.filled(Vertex { first: NONE, via: NONE, balance: 0, wanted: 0 }, vertices)?,
            arcs: Vec::with_capacity(2 * links),
            reached: Vec::with_capacity(vertices),
            step: if links <= CACHED_LINKS { 10 } else { 20 },
        })
    }

    pub fn link(&mut self, from: usize, to: usize, room: u64) {
        for (from, to, room) in [(from, to, room), (to, from, 0)] {
            let next = std::mem::replace(&mut self.vertices[from].first, self.arcs.len() as u32);
            self.arcs.push(FlowArc { to: to as u32, next, room });
        }
    }

    pub fn balance(&self, vertex: usize) -> i64 {
        self.vertices[vertex].balance
    }

    pub fn add(&mut self, vertex: usize, amount: i64) {
        self.vertices[vertex].balance += amount;
    }

    /// Sends all that can be sent from `sources`. Nearly every vertex has a need, so a round augments
    /// along a whole tree of shortest paths, not along one. Narrow arcs wait until the wide ones are used
    /// up, since as shortcuts they would throttle every round.
    pub async fn saturate(&mut self, sources: std::ops::Range<usize>, meter: &Meter) -> Result<(), Stop> {
        let mut least_room = UNLIMITED;
        loop {
            meter.pause().await?;
            self.forget(meter)?;
            let mut largest = 1;
            for source in sources.clone() {
                if self.vertices[source].balance > 0 {
                    largest = largest.max(self.vertices[source].balance as u64);
                    self.reach(source, ROOT);
                }
                meter.spend(3)?;
            }
            let roots = self.reached.len();
            least_room = least_room.min(largest.div_ceil(4));
            self.spread(0, least_room, meter)?;
            if self.augment(roots, meter)? < least_room {
                if least_room == 1 {
                    return Ok(());
                }
                least_room = least_room.div_ceil(4);
            }
        }
    }

    /// One side of a minimum cut: the vertices to which `vertex` could still send its surplus, or else those
    /// that could still send to it.
    pub fn side_of(&mut self, vertex: usize, meter: &Meter) -> Result<(), Stop> {
        self.forget(meter)?;
        self.reach(vertex, ROOT);
        self.spread(usize::from(self.vertices[vertex].balance < 0), 1, meter)?;
        Ok(())
    }

    /// Whether the last [`side_of`](Self::side_of) has this vertex.
    pub fn is_on_side(&self, vertex: usize) -> bool {
        self.vertices[vertex].via != NONE
    }

    fn forget(&mut self, meter: &Meter) -> Result<(), Stop> {
        while let Some(vertex) = self.reached.pop() {
            self.vertices[vertex as usize].via = NONE;
            meter.spend(2)?;
        }
        Ok(())
    }

    #[inline]
    fn reach(&mut self, index: usize, via: u32) {
        let vertex = &mut self.vertices[index];
        vertex.via = via;
        vertex.wanted = vertex.balance.min(0).unsigned_abs();
        self.reached.push(index as u32);
    }

    /// A breadth-first search along the arcs with this much room, or against them if `flip` is 1. It runs
    /// on arcs and records them, which the search on cells does not.
    fn spread(&mut self, flip: usize, least_room: u64, meter: &Meter) -> Result<(), Stop> {
        let mut done = 0;
        while let Some(&vertex) = self.reached.get(done) {
            done += 1;
            let mut arc = self.vertices[vertex as usize].first;
            while arc != NONE {
                let FlowArc { to, next, .. } = self.arcs[arc as usize];
                if self.arcs[arc as usize ^ flip].room >= least_room && self.vertices[to as usize].via == NONE
                {
                    self.reach(to as usize, arc);
                }
                arc = next;
                meter.spend(self.step)?;
            }
        }
        Ok(())
    }

    /// Adds up needs towards the roots, then hands out what they have. Gives how much that is.
    fn augment(&mut self, roots: usize, meter: &Meter) -> Result<u64, Stop> {
        for &vertex in self.reached[roots..].iter().rev() {
            let vertex = &mut self.vertices[vertex as usize];
            let arc = vertex.via as usize;
            vertex.wanted = vertex.wanted.min(self.arcs[arc].room);
            let wanted = vertex.wanted;
            self.vertices[self.arcs[arc ^ 1].to as usize].wanted += wanted;
            meter.spend(self.step)?;
        }
        let mut handed_out = 0;
        for &vertex in &self.reached[roots..] {
            let Vertex { via, wanted, .. } = self.vertices[vertex as usize];
            let arc = via as usize;
            let back = via as usize ^ 1;
            let parent = &mut self.vertices[self.arcs[back].to as usize];
            let is_from_root = parent.via == ROOT;
            let sent = wanted.min(parent.balance.max(0) as u64);
            parent.balance -= sent as i64;
            self.vertices[vertex as usize].balance += sent as i64;
            self.arcs[arc].room -= sent;
            self.arcs[back].room += sent;
            handed_out += if is_from_root { sent } else { 0 };
            meter.spend(self.step)?;
        }
        Ok(handed_out)
    }
}
