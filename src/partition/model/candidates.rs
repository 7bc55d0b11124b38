//! Groups that a partition could use.

use crate::partition::graph::Node;
use crate::runtime::{Meter, Stop, Work};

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
    pub fn filtered(&self, keep: &dyn Fn(usize) -> bool, meter: &Meter) -> Result<Self, Stop> {
        self.selected((0..self.len()).filter(|&candidate| keep(candidate)), meter)
    }

    fn selected(&self, candidates: impl Iterator<Item = usize>, meter: &Meter) -> Result<Self, Stop> {
        let mut selected = Self::of_any_size();
        for group in candidates.map(|candidate| self.get(candidate)) {
            selected.push(group);
            meter.spend(5 + group.len() as Work)?;
        }
        Ok(selected)
    }

    /// The first whose root is not below `node`, if they are in the order of their roots.
    pub fn first_from(&self, node: Node) -> usize {
        self.starts[..self.len()].partition_point(|&start| self.nodes[start as usize] < node)
    }

    /// The same groups, in the order of their roots. Each has its nodes ascending.
    pub fn by_roots(&self, meter: &Meter) -> Result<Self, Stop> {
        let mut rooted_at: Vec<Vec<u32>> = Vec::new();
        for candidate in 0..self.len() {
            let root = self.get(candidate)[0];
            meter.grow(&mut rooted_at, Vec::new(), root.index() + 1)?;
            rooted_at[root].push(candidate as u32);
            meter.spend(5)?;
        }
        self.selected(rooted_at.into_iter().flatten().map(|candidate| candidate as usize), meter)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::runtime::{Control, Limits};

    #[test]
    fn sorting_and_filtering_a_long_list_look_at_the_limits() {
        let mut many = Candidates::of_any_size();
        for root in Node::range(0..100_000).rev() {
            many.push(&[root]);
        }
        let limited = || Meter::new(Control::start(&Limits { work: Some(1), ..Limits::default() }));
        assert_eq!(many.by_roots(&limited()).err(), Some(Stop::WorkLimit));
        assert_eq!(many.filtered(&|_| true, &limited()).err(), Some(Stop::WorkLimit));
        assert_eq!(many.by_roots(&Meter::default()).unwrap().get(7), [Node(7)]);
    }
}
