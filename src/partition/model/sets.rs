//! The sets of cells that must be together, or apart.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::connectivity::Pieces;
use crate::partition::graph::{CellGraph, NodeId};
use crate::partition::rules::CheckedRules;
use crate::runtime::{Meter, Stop, cost};

/// A problem's sets of cells that must be together or apart. `together` sets that overlap are joined, so a node is in one at
/// most.
#[derive(Debug, Clone, Default)]
pub struct Sets {
    /// The nodes of each set. The sets that must be together come first.
    pub members: Vec<Vec<NodeId>>,
    /// The number of sets that must be together.
    pub together: usize,
    /// For each node, the index in `lists` of the list of sets that it is in. The table is empty if there are no sets.
    entries: Vec<u32>,
    /// Lists of the `together` and `apart` sets that a node is in, found through `entries`. Nodes in no set share the empty list
    /// 0.
    lists: Vec<SmallVec<[u32; 4]>>,
}

impl Sets {
    pub fn new(rules: &CheckedRules, graph: &CellGraph, meter: &Meter) -> Result<Self, Stop> {
        let mut sets = Self::default();
        if !rules.together.is_empty() {
            let mut merged = Pieces::apart(graph.len());
            let mut indices = FxHashMap::default();
            let cells = || rules.together.iter().flat_map(|set| set.iter().map(|&cell| (cell, set[0])));
            let node = |cell| graph.node_of(cell).index();
            meter.for_each(cells(), cost::HASH, |(cell, first)| _ = merged.join(node(cell), node(first)))?;
            for node in cells().map(|(cell, _)| graph.node_of(cell)) {
                let set = *indices.entry(merged.first_of(node.index())).or_insert(sets.members.len());
                if sets.of(node).is_empty() {
                    sets.add(set, node, graph.len());
                }
                meter.spend(2 * cost::HASH)?;
            }
        }
        sets.together = sets.members.len();
        for (cells, set) in rules.apart.iter().zip(sets.together..) {
            meter.for_each(cells.iter(), cost::HASH + cost::VISIT, |&cell| {
                sets.add(set, graph.node_of(cell), graph.len());
            })?;
        }
        Ok(sets)
    }

    /// The sets on a smaller graph with `len` nodes. `nodes` pairs each node that is kept with its node there. A set that must be
    /// together is kept whole or not at all.
    pub fn restricted(
        &self,
        nodes: &(impl Iterator<Item = (NodeId, NodeId)> + Clone),
        len: usize,
        meter: &Meter,
    ) -> Result<Self, Stop> {
        let mut sets = Self::default();
        if self.members.is_empty() {
            return Ok(sets);
        }
        let mut indices = FxHashMap::default();
        for are_together in [true, false] {
            sets.together = sets.members.len();
            for (outer, inner) in nodes.clone() {
                for set in self.of(outer).iter().filter(|&&set| self.is_together(set) == are_together) {
                    sets.add(*indices.entry(*set as usize).or_insert(sets.members.len()), inner, len);
                    meter.charge(cost::HASH + cost::VISIT);
                }
                meter.spend(cost::SCAN)?;
            }
        }
        Ok(sets)
    }

    /// Adds a node of a graph with `len` nodes to a set. If `set` is the number of sets so far, that begins a new one.
    fn add(&mut self, set: usize, node: NodeId, len: usize) {
        if self.entries.is_empty() {
            self.entries = vec![0; len];
            self.lists = vec![SmallVec::new()];
        }
        if self.entries[node] == 0 {
            self.entries[node] = self.lists.len() as u32;
            self.lists.push(SmallVec::new());
        }
        self.lists[self.entries[node] as usize].push(set as u32);
        self.members.resize(self.members.len().max(set + 1), Vec::new());
        self.members[set].push(node);
    }

    /// The indices of the `together` and `apart` sets that a node is in. Its `together` set, if it has one, comes first.
    #[inline]
    pub fn of(&self, node: NodeId) -> &[u32] {
        self.entries.get(node.index()).map_or(&[], |&entry| &self.lists[entry as usize])
    }

    #[inline]
    pub fn is_together(&self, set: u32) -> bool {
        (set as usize) < self.together
    }

    /// How badly a group breaks a set's rule by holding this many of its cells: 0 if it does not.
    #[inline]
    pub fn faults(&self, set: u32, held: u32) -> u32 {
        if self.is_together(set) {
            u32::from(held > 0 && (held as usize) < self.members[set as usize].len())
        } else {
            held.saturating_sub(1)
        }
    }

    /// Whether a finished group of these cells meets every `together` and `apart` rule.
    pub fn allow(&self, group: &[NodeId]) -> bool {
        let mut held = SmallVec::<[u32; 32]>::new();
        for &node in group {
            held.extend_from_slice(self.of(node));
        }
        held.sort_unstable();
        held.chunk_by(u32::eq).all(|same| self.faults(same[0], same.len() as u32) == 0)
    }
}
