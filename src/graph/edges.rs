//! Undirected edges as sorted adjacency lists.

use crate::runtime::{Meter, Stop, Work};

/// An edge between two nodes, with its weight.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Edge {
    pub ends: [u32; 2],
    pub weight: u32,
}

/// Each edge is in the lists of both its ends, once. No list holds its own node.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Edges {
    /// By node, and one more. Empty if there are no edges.
    starts: Vec<u32>,
    others: Vec<u32>,
    /// Beside `others`. Empty if all are 1.
    weights: Vec<u32>,
}

impl Edges {
    /// Drops loops and repeats. All ends are below `nodes`. Of an edge with several weights it keeps the lightest, and
    /// returns the first such pair.
    pub fn new(nodes: usize, edges: &[Edge], meter: &Meter) -> Result<(Self, Option<[Edge; 2]>), Stop> {
        let proper = || edges.iter().filter(|edge| edge.ends[0] != edge.ends[1]);
        if proper().next().is_none() {
            return Ok((Self::default(), None));
        }
        let mut starts = meter.filled(0_u32, nodes + 1)?;
        meter.for_each(proper().flat_map(|edge| edge.ends), 5, |end| starts[end as usize] += 1)?;
        meter.for_each(1..starts.len(), 1, |node| starts[node] += starts[node - 1])?;
        let mut arcs = meter.filled((0, 0), starts[nodes] as usize)?;
        for &Edge { ends: [one, other], weight } in proper() {
            // Filling each list from its end leaves `starts` at the beginnings.
            for (from, to) in [(one as usize, other), (other as usize, one)] {
                starts[from] -= 1;
                arcs[starts[from] as usize] = (to, weight);
            }
            meter.spend(20)?;
        }
        let is_weighted = proper().any(|edge| edge.weight != 1);
        let mut others = Vec::with_capacity(arcs.len());
        let mut weights = Vec::new();
        let mut conflict = None;
        for node in 0..nodes {
            let list = &mut arcs[starts[node] as usize..starts[node + 1] as usize];
            list.sort_unstable();
            starts[node] = others.len() as u32;
            for repeats in list.chunk_by(|one, other| one.0 == other.0) {
                let (other, lightest) = repeats[0];
                let (_, heaviest) = repeats[repeats.len() - 1];
                if lightest != heaviest && conflict.is_none() {
                    conflict =
                        Some([lightest, heaviest].map(|weight| Edge { ends: [node as u32, other], weight }));
                }
                others.push(other);
                if is_weighted {
                    weights.push(lightest);
                }
            }
            meter.spend(2 + 10 * list.len() as Work)?;
        }
        starts[nodes] = others.len() as u32;
        others.shrink_to_fit();
        Ok((Self { starts, others, weights }, conflict))
    }

    /// From lists that are already ascending and symmetric, without loops or repeats. `weights` may be empty.
    #[cfg(feature = "files")]
    pub fn from_lists(starts: Vec<u32>, mut others: Vec<u32>, mut weights: Vec<u32>) -> Self {
        if others.is_empty() {
            return Self::default();
        } else if weights.iter().all(|&weight| weight == 1) {
            weights.clear();
        }
        others.shrink_to_fit();
        weights.shrink_to_fit();
        Self { starts, others, weights }
    }

    pub fn is_empty(&self) -> bool {
        self.others.is_empty()
    }

    pub fn len(&self) -> usize {
        self.others.len() / 2
    }

    pub fn is_weighted(&self) -> bool {
        !self.weights.is_empty()
    }

    /// The neighbours of a node, ascending.
    #[inline]
    pub fn of(&self, node: usize) -> &[u32] {
        self.starts.get(node..node + 2).map_or(&[], |ends| &self.others[ends[0] as usize..ends[1] as usize])
    }

    /// The weight of the edge at this index in [`of`](Self::of).
    #[inline]
    pub fn nth_weight(&self, node: usize, index: usize) -> u32 {
        self.weights.get(self.starts[node] as usize + index).copied().unwrap_or(1)
    }

    /// The weight of an edge, if there is one.
    #[inline]
    pub fn weight(&self, node: usize, other: u32) -> Option<u32> {
        self.of(node).binary_search(&other).ok().map(|index| self.nth_weight(node, index))
    }

    /// Each edge once, lower end first, in ascending order.
    pub fn iter(&self) -> impl Iterator<Item = Edge> + Clone + '_ {
        (0..self.starts.len()).flat_map(move |node| {
            let later = self.of(node).iter().enumerate().filter(move |&(_, &other)| other as usize > node);
            later.map(move |(index, &other)| Edge {
                ends: [node as u32, other],
                weight: self.nth_weight(node, index),
            })
        })
    }
}
