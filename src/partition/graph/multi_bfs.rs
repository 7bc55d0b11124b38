//! Multi-source breadth-first search, which finds the pieces that were cut off from a region without
//! walking all of it (after Even and Shiloach, "An on-line edge-deletion problem", 1981).
//!
//! A search starts from every seed at once. Each one's wavefront is called a *front*. Fronts that meet
//! merge, and a front that dies out has found a whole piece. Once a single front is left, it is in the
//! rest of the region, however large. So unlike a [`Bfs`](super::Bfs), it costs what the small pieces do.

use super::Node;

/// Reusable space for the floods.
#[derive(Debug, Clone)]
pub struct MultiBfs {
    /// By node: `base` plus the seed that reached it, or less than `base` if none has.
    reached_by: Vec<u32>,
    base: u32,
    queue: Vec<Node>,
    /// By seed: a union-find forest of merged fronts.
    parent: Vec<u32>,
    /// By root: the front's nodes that are still in the queue.
    waiting: Vec<u32>,
    /// The length of the part of the queue that is done.
    expanded: usize,
    /// The fronts that still spread, and those that died out.
    live: usize,
    closed: usize,
    /// The nodes of the fronts that died out, each with its front in the high half of the word.
    sorted: Vec<u64>,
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

    /// Floods from the seeds until one front is left, or `limit` nodes are expanded. Returns whether
    /// it finished. Either way, what [`pieces`](Self::pieces) then gives are whole pieces.
    #[inline]
    pub fn spread<Neighbours: Iterator<Item = Node>>(
        &mut self,
        seeds: impl Iterator<Item = Node>,
        limit: usize,
        neighbours: impl Fn(Node) -> Neighbours,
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

    /// Floods on until the last front dies out too, and returns whether the limit was enough.
    pub fn finish<Neighbours: Iterator<Item = Node>>(
        &mut self,
        limit: usize,
        neighbours: impl Fn(Node) -> Neighbours,
    ) -> bool {
        self.flood(0, limit, neighbours)
    }

    #[inline]
    fn flood<Neighbours: Iterator<Item = Node>>(
        &mut self,
        fronts_left: usize,
        limit: usize,
        neighbours: impl Fn(Node) -> Neighbours,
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

    /// Whether the last flood had seeds, and joined them all.
    pub fn is_whole(&self) -> bool {
        self.live + self.closed == 1
    }

    /// The nodes that the last flood reached: a measure of its work.
    pub fn reached(&self) -> usize {
        self.queue.len()
    }

    /// The nodes of each piece that the last flood closed.
    pub fn pieces(&mut self) -> impl Iterator<Item = impl Iterator<Item = Node> + Clone> {
        self.sorted.clear();
        if self.closed > 0 {
            for index in 0..self.queue.len() {
                let node = self.queue[index];
                let front = self.front_of(node);
                if self.waiting[front as usize] == 0 {
                    self.sorted.push(u64::from(front) << 32 | u64::from(node.0));
                }
            }
            if self.closed > 1 {
                self.sorted.sort_unstable();
            }
        }
        let pieces = self.sorted.chunk_by(|one, other| one >> 32 == other >> 32);
        pieces.map(|piece| piece.iter().map(|&word| Node(word as u32)))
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
    fn reach(&mut self, node: Node, front: u32) {
        self.reached_by[node] = self.base + front;
        self.waiting[front as usize] += 1;
        self.queue.push(node);
    }

    #[inline]
    fn front_of(&mut self, node: Node) -> u32 {
        let mut front = (self.reached_by[node] - self.base) as usize;
        while self.parent[front] as usize != front {
            self.parent[front] = self.parent[self.parent[front] as usize];
            front = self.parent[front] as usize;
        }
        front as u32
    }
}
