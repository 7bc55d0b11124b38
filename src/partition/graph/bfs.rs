//! Breadth-first search: the flood fill that every engine uses.

use super::Node;
use crate::runtime::{Meter, Stop};

/// Reusable space for a search. The caller says who neighbours whom, so it also serves for one group, or
/// for the cells that are still free.
#[derive(Debug, Clone)]
pub struct Bfs {
    is_reached: Vec<bool>,
    /// The reached nodes in order. Those before `next` are expanded.
    queue: Vec<Node>,
    next: usize,
    depth: usize,
    /// Where the nodes at `depth` end in the queue.
    depth_end: usize,
}

impl Bfs {
    /// For nodes below `len`.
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
    pub fn start(&mut self, source: Node) -> bool {
        let is_new = self.reach(source);
        self.depth = 0;
        self.depth_end = self.queue.len();
        is_new
    }

    /// Gives the next node, and reaches its neighbours.
    #[inline]
    pub fn expand<I: Iterator<Item = Node>>(&mut self, neighbours: impl FnOnce(Node) -> I) -> Option<Node> {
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

    /// The nodes that `source` newly reaches, itself first. There are none if it was reached before.
    pub fn flood<I: Iterator<Item = Node>>(
        &mut self,
        source: Node,
        neighbours: impl Fn(Node) -> I,
        meter: &Meter,
    ) -> Result<&[Node], Stop> {
        let first = self.queue.len();
        self.start(source);
        while self.expand(&neighbours).is_some() {
            meter.spend(12)?;
        }
        Ok(&self.queue[first..])
    }

    /// The steps from a source to the node that was expanded last.
    #[inline]
    pub fn depth(&self) -> usize {
        self.depth
    }

    #[inline]
    pub fn has_reached(&self, node: Node) -> bool {
        self.is_reached[node]
    }

    /// In the order in which they were reached.
    #[inline]
    pub fn reached(&self) -> &[Node] {
        &self.queue
    }

    #[inline]
    fn reach(&mut self, node: Node) -> bool {
        let is_new = !std::mem::replace(&mut self.is_reached[node], true);
        if is_new {
            self.queue.push(node);
        }
        is_new
    }
}
