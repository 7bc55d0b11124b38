//! The graph of live regions. An edge is a group, and each path to [`EMPTY`] is one partition.

use std::fmt::Debug;
use std::hint::black_box;
use std::ops::Range;

use super::survey::{EMPTY, Node, Survey};
use super::table::{Entry, Table};
use crate::partition::runtime::{Budget, Meter, OutOfMemory, Work};

/// Gives groups a form that is short enough for an edge.
pub trait Groups {
    type Group: Debug + Copy;

    /// The `group` is its class and then its sites.
    fn keep(&mut self, group: &[u32], budget: &mut Budget, meter: &Meter)
    -> Result<Self::Group, OutOfMemory>;
}

impl Groups for Table {
    type Group = Entry;

    fn keep(&mut self, group: &[u32], budget: &mut Budget, meter: &Meter) -> Result<Entry, OutOfMemory> {
        self.entry(group, 0, budget, meter)
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Edge<G> {
    pub group: G,
    /// The region that the group leaves. It has a lower number.
    pub rest: Node,
}

#[derive(Debug, Clone)]
pub struct Graph<G> {
    edges: Vec<Edge<G>>,
    /// By node: where its edges end, and those of the next begin.
    ends: Vec<u32>,
    /// The edges so far of the regions that are being surveyed, and where those of each begin.
    pending: Vec<Edge<G>>,
    open: Vec<usize>,
    words: Vec<u32>,
}

impl<G: Copy> Graph<G> {
    pub fn new() -> Self {
        Self { edges: Vec::new(), ends: vec![0], pending: Vec::new(), open: Vec::new(), words: Vec::new() }
    }

    /// Begins a node for the region that the survey has entered.
    #[inline]
    pub fn open(&mut self, budget: &mut Budget) -> Result<(), OutOfMemory> {
        budget.push(&mut self.open, self.pending.len())
    }

    /// Adds the group that the survey has cut off to the open node, if there is one.
    #[inline]
    pub fn link(
        &mut self,
        rest: Node,
        groups: &mut impl Groups<Group = G>,
        survey: &mut Survey,
        meter: &Meter,
    ) -> Result<(), OutOfMemory> {
        if self.open.is_empty() {
            return Ok(());
        }
        let words = survey.cutter.group(survey.depth(), &mut self.words);
        let group = groups.keep(words, &mut survey.budget, meter)?;
        survey.budget.push(&mut self.pending, Edge { group, rest })
    }

    /// Settles the region that the survey leaves, and links it to the node around it if it is live.
    /// After an error the survey has moved on, but must forget what it knows.
    #[inline]
    pub fn close(
        &mut self,
        groups: &mut impl Groups<Group = G>,
        survey: &mut Survey,
        meter: &Meter,
    ) -> Result<(), OutOfMemory> {
        let node = self.store(&mut survey.budget, meter);
        survey.settle(node.unwrap_or(None));
        node?.map_or(Ok(()), |node| self.link(node, groups, survey, meter))
    }

    /// Ends the open node, and gives it if it has any edges.
    #[inline]
    pub fn store(&mut self, budget: &mut Budget, meter: &Meter) -> Result<Option<Node>, OutOfMemory> {
        let Some(first) = self.open.pop().filter(|&first| first < self.pending.len()) else {
            return Ok(None);
        };
        meter.charge(10 + 2 * (self.pending.len() - first) as Work);
        budget.reserve(&mut self.edges, self.pending.len() - first)?;
        self.edges.extend(self.pending.drain(first..));
        budget.push(&mut self.ends, self.edges.len() as u32)?;
        Ok(Some(self.ends.len() as Node - 1))
    }

    /// The places of the edges of a node other than [`EMPTY`]. It has at least one.
    #[inline]
    pub fn edges_of(&self, node: Node) -> Range<usize> {
        debug_assert_ne!(node, EMPTY);
        self.ends[node as usize - 1] as usize..self.ends[node as usize] as usize
    }

    #[inline]
    pub fn edge(&self, place: usize) -> Edge<G> {
        self.edges[place]
    }

    /// Reads the first edge of each node that `node` leads to, none of which is [`EMPTY`]. A walk
    /// would wait for these cache misses one by one, and here they overlap.
    #[inline]
    pub fn prefetch_after(&self, node: Node) {
        let firsts = self.edges[self.edges_of(node)].iter().map(|edge| self.ends[edge.rest as usize - 1]);
        black_box(firsts.fold(0, |bits, first| bits | self.edges[first as usize].rest));
    }
}
