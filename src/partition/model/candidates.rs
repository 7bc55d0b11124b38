//! Groups that a partition could use.

use crate::partition::graph::Node;

/// They stand back to back, and each begins with its root: its lowest node.
#[derive(Debug, Default)]
pub struct Candidates {
    pub nodes: Vec<Node>,
    /// By candidate, and one more: where it begins. Empty if all have one `size`.
    starts: Vec<u32>,
    /// That of the largest.
    pub size: usize,
}

impl Candidates {
    pub fn of_one_size(size: usize, nodes: Vec<Node>) -> Self {
        Self { nodes, starts: Vec::new(), size }
    }

    /// None yet, for groups of any size.
    pub fn of_any_size() -> Self {
        Self { nodes: Vec::new(), starts: vec![0], size: 1 }
    }

    /// For groups of any size.
    pub fn push(&mut self, group: &[Node]) {
        self.nodes.extend_from_slice(group);
        self.starts.push(self.nodes.len() as u32);
        self.size = self.size.max(group.len());
    }

    pub fn len(&self) -> usize {
        self.starts.len().checked_sub(1).unwrap_or_else(|| self.nodes.len() / self.size)
    }

    #[inline]
    pub fn get(&self, candidate: usize) -> &[Node] {
        match self.starts.get(candidate..candidate + 2) {
            Some(&[start, end]) => &self.nodes[start as usize..end as usize],
            _ => &self.nodes[candidate * self.size..][..self.size],
        }
    }

    /// Those that `keep` is true of, in the same order.
    pub fn filtered(&self, keep: &dyn Fn(usize) -> bool) -> Self {
        let mut kept = Self::of_any_size();
        (0..self.len())
            .filter(|&candidate| keep(candidate))
            .for_each(|candidate| kept.push(self.get(candidate)));
        kept
    }

    /// The first whose root is not below `node`, if they are in the order of their roots.
    pub fn first_from(&self, node: Node) -> usize {
        self.starts[..self.len()].partition_point(|&start| self.nodes[start as usize] < node)
    }

    /// The same groups, in the order of their roots. Each has its nodes ascending.
    pub fn by_roots(&self) -> Self {
        let mut order: Vec<u64> = (0..self.len())
            .map(|candidate| u64::from(self.get(candidate)[0].0) << 32 | candidate as u64)
            .collect();
        order.sort_unstable();
        let mut sorted = Self::of_any_size();
        for key in order {
            sorted.push(self.get(key as u32 as usize));
        }
        sorted
    }
}
