//! Breadth-first search from one source at a time ([`Bfs`]), and from several at once to find small pieces ([`MultiBfs`]).

use super::NodeId;
use crate::runtime::{Meter, Stop, cost};

/// Reusable space for a breadth-first search. The caller says which nodes are neighbours, so it also serves to search one
/// group, or the cells that are still free.
#[derive(Debug, Clone)]
pub struct Bfs {
    is_reached: Vec<bool>,
    /// The nodes in the order in which they were reached.
    queue: Vec<NodeId>,
    /// The index in `queue` of the next node to expand.
    next: usize,
    depth: usize,
    /// The index in `queue` at which the nodes that are further away than `depth` begin.
    depth_end: usize,
}

impl Bfs {
    /// Makes space for a graph with `len` nodes.
    pub fn new(len: usize) -> Self {
        Self { is_reached: vec![false; len], queue: Vec::new(), next: 0, depth: 0, depth_end: 0 }
    }

    /// Forgets every node, in time proportional to the number reached.
    #[inline]
    pub fn clear(&mut self) {
        for node in self.queue.drain(..) {
            self.is_reached[node] = false;
        }
        self.next = 0;
    }

    /// Adds a source at depth 0, and returns whether it is new. Earlier searches must have ended.
    #[inline]
    pub fn start(&mut self, source: NodeId) -> bool {
        let is_new = self.reach(source);
        self.depth = 0;
        self.depth_end = self.queue.len();
        is_new
    }

    /// Takes the next node off the queue, and adds its unreached neighbours. Gives `None` once the queue is empty.
    #[inline]
    pub fn expand<I: Iterator<Item = NodeId>>(
        &mut self,
        neighbours: impl FnOnce(NodeId) -> I,
    ) -> Option<NodeId> {
        let node = *self.queue.get(self.next)?;
        if self.next == self.depth_end {
            self.depth += 1;
            self.depth_end = self.queue.len();
        }
        self.next += 1;
        for other in neighbours(node) {
            self.reach(other);
        }
        Some(node)
    }

    /// Searches from `source` to the end, and gives the newly reached nodes, with `source` first. There are none if an earlier
    /// search has reached `source`.
    pub fn flood<I: Iterator<Item = NodeId>>(
        &mut self,
        source: NodeId,
        neighbours: impl Fn(NodeId) -> I,
        meter: &Meter,
    ) -> Result<&[NodeId], Stop> {
        let first = self.queue.len();
        self.start(source);
        while self.expand(&neighbours).is_some() {
            meter.spend(cost::VISIT)?;
        }
        Ok(&self.queue[first..])
    }

    /// The steps from a source to the node that was expanded last.
    #[inline]
    pub fn depth(&self) -> usize {
        self.depth
    }

    #[inline]
    pub fn has_reached(&self, node: NodeId) -> bool {
        self.is_reached[node]
    }

    /// All nodes since the last [`clear`](Self::clear), in the order in which they were reached.
    #[inline]
    pub fn reached(&self) -> &[NodeId] {
        &self.queue
    }

    #[inline]
    fn reach(&mut self, node: NodeId) -> bool {
        let is_new = !std::mem::replace(&mut self.is_reached[node], true);
        if is_new {
            self.queue.push(node);
        }
        is_new
    }
}

/// Finds the pieces that were cut off from a region, without walking all of the region (after Even and Shiloach, "An on-line
/// edge-deletion problem", 1981).
///
/// A search starts from every seed at once, and the wavefront of each is called a *front*. Fronts that meet merge, and a
/// front that dies out has found a whole piece. Once a single front is left, it is in the rest of the region, however large.
///
/// ```text
/// a x b .     The cells x were taken out, and their neighbours a, b and c are the seeds.
/// x x c .     The front of a dies out at once, and those of b and c merge. So a is a piece of its own,
/// # # . .     and the dotted cells need not all be visited.
/// ```
///
/// Every reached node belongs to exactly one front. The cost is about the size of the small pieces times the number of seeds.
#[derive(Debug, Clone)]
pub struct MultiBfs {
    /// For each node, `base` plus the number of the search that reached it; each start node begins one search. An entry below
    /// `base` means that none has, so raising `base` clears the whole table.
    reached_by: Vec<u32>,
    base: u32,
    queue: Vec<NodeId>,
    /// A union-find forest over the searches, one for each start node. Searches that have met share a root, and go on as one.
    parent: Vec<u32>,
    /// For each of the simultaneous searches, how many of the nodes that it has reached are still to be expanded.
    waiting: Vec<u32>,
    /// How many nodes at the start of `queue` have been expanded.
    expanded: usize,
    /// How many of the simultaneous searches still have nodes to expand. Searches that have met count as one.
    live: usize,
    /// How many of the simultaneous searches have run out of nodes, and so have each found a whole piece.
    closed: usize,
    /// The nodes of the pieces that were explored completely, as pairs of the piece's number and a node, sorted by piece.
    sorted: Vec<(u32, NodeId)>,
}

impl MultiBfs {
    pub fn new(nodes: usize) -> Self {
        Self {
            reached_by: vec![0; nodes],
            base: 1,
            queue: Vec::new(),
            parent: Vec::new(),
            waiting: Vec::new(),
            expanded: 0,
            live: 0,
            closed: 0,
            sorted: Vec::new(),
        }
    }

    /// Searches from all `seeds` at once, merging searches that meet, until only one is still running or `limit` nodes are
    /// expanded. Returns whether the limit was enough. Even if not, each piece that [`pieces`](Self::pieces) then gives is
    /// complete.
    #[inline]
    pub fn spread<Neighbours: Iterator<Item = NodeId>>(
        &mut self,
        seeds: impl Iterator<Item = NodeId>,
        limit: usize,
        neighbours: impl Fn(NodeId) -> Neighbours,
    ) -> bool {
        self.reset();
        for seed in seeds {
            if self.reached_by[seed] < self.base {
                let front = self.parent.len() as u32;
                self.parent.push(front);
                self.waiting.push(0);
                self.reach(seed, front);
            }
        }
        self.live = self.parent.len();
        self.flood(1, limit, neighbours)
    }

    /// Goes on after `spread` until the last piece is explored completely too, and returns whether `limit` expanded nodes were
    /// enough.
    pub fn finish<Neighbours: Iterator<Item = NodeId>>(
        &mut self,
        limit: usize,
        neighbours: impl Fn(NodeId) -> Neighbours,
    ) -> bool {
        self.flood(0, limit, neighbours)
    }

    #[inline]
    fn flood<Neighbours: Iterator<Item = NodeId>>(
        &mut self,
        fronts_left: usize,
        limit: usize,
        neighbours: impl Fn(NodeId) -> Neighbours,
    ) -> bool {
        while self.live > fronts_left && self.expanded < limit {
            let node = self.queue[self.expanded];
            self.expanded += 1;
            let front = self.front_of(node);
            for other in neighbours(node) {
                if self.reached_by[other] < self.base {
                    self.reach(other, front);
                    continue;
                }
                let met = self.front_of(other);
                if met != front {
                    self.parent[met as usize] = front;
                    self.waiting[front as usize] += self.waiting[met as usize];
                    self.live -= 1;
                }
            }
            self.waiting[front as usize] -= 1;
            if self.waiting[front as usize] == 0 {
                self.closed += 1;
                self.live -= 1;
            }
        }
        self.live <= fronts_left
    }

    /// Whether the last `spread` had start nodes, and found them all to be in one piece.
    pub fn is_whole(&self) -> bool {
        self.live + self.closed == 1
    }

    /// The number of nodes that the searches have reached since the last `spread` began, which is a measure of their work.
    pub fn reached(&self) -> usize {
        self.queue.len()
    }

    /// The nodes of each piece that the last `spread` or `finish` explored completely.
    pub fn pieces(&mut self) -> impl Iterator<Item = impl Iterator<Item = NodeId> + Clone> {
        self.sorted.clear();
        if self.closed > 0 {
            for index in 0..self.queue.len() {
                let node = self.queue[index];
                let front = self.front_of(node);
                if self.waiting[front as usize] == 0 {
                    self.sorted.push((front, node));
                }
            }
            if self.closed > 1 {
                self.sorted.sort_unstable();
            }
        }
        let pieces = self.sorted.chunk_by(|one, other| one.0 == other.0);
        pieces.map(|piece| piece.iter().map(|&(_, node)| node))
    }

    fn reset(&mut self) {
        self.base += self.parent.len() as u32;
        if self.base > u32::MAX / 2 {
            self.reached_by.fill(0);
            self.base = 1;
        }
        self.queue.clear();
        self.parent.clear();
        self.waiting.clear();
        self.expanded = 0;
        self.closed = 0;
    }

    #[inline]
    fn reach(&mut self, node: NodeId, front: u32) {
        self.reached_by[node] = self.base + front;
        self.waiting[front as usize] += 1;
        self.queue.push(node);
    }

    #[inline]
    fn front_of(&mut self, node: NodeId) -> u32 {
        let mut front = (self.reached_by[node] - self.base) as usize;
        while self.parent[front] as usize != front {
            self.parent[front] = self.parent[self.parent[front] as usize];
            front = self.parent[front] as usize;
        }
        front as u32
    }
}
