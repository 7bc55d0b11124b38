//! The graph of live regions. An edge is a group, and each path to [`EMPTY`] is one partition.

use std::ops::Range;

use super::budget::Budget;
use super::survey::{EMPTY, Node, Survey};
use super::table::{Entry, Table};
use crate::partition::census::OutOfMemory;
use crate::partition::control::{Meter, Work};

#[derive(Debug, Clone, Copy)]
pub struct Edge {
    group: Entry,
    /// The region that the group leaves. It has a lower number.
    pub rest: Node,
}

#[derive(Debug, Clone)]
pub struct Graph {
    groups: Table,
    edges: Vec<Edge>,
    /// By node: where its edges end, and those of the next begin.
    ends: Vec<u32>,
    /// The edges so far of the regions that are being surveyed, and where those of each begin.
    pending: Vec<Edge>,
    open: Vec<usize>,
    words: Vec<u32>,
}

impl Graph {
    pub fn new() -> Self {
        Self {
            groups: Table::new(),
            edges: Vec::new(),
            ends: vec![0],
            pending: Vec::new(),
            open: Vec::new(),
            words: Vec::new(),
        }
    }

    /// Begins a node for the region that the survey has entered.
    #[inline]
    pub fn open(&mut self, budget: &mut Budget) -> Result<(), OutOfMemory> {
        budget.push(&mut self.open, self.pending.len())
    }

    /// Adds the group that the survey has cut off to the open node, if there is one.
    #[inline]
    pub fn link(&mut self, rest: Node, survey: &mut Survey, meter: &Meter) -> Result<(), OutOfMemory> {
        if self.open.is_empty() {
            return Ok(());
        }
        let words = survey.cutter.group(survey.depth(), &mut self.words);
        let group = self.groups.entry(words, 0, &mut survey.budget, meter)?;
        survey.budget.push(&mut self.pending, Edge { group, rest })
    }

    /// Ends the open node, and gives it if it has any edges.
    #[inline]
    pub fn close(&mut self, budget: &mut Budget, meter: &Meter) -> Result<Option<Node>, OutOfMemory> {
        let Some(first) = self.open.pop().filter(|&first| first < self.pending.len()) else {
            return Ok(None);
        };
        meter.charge(10 + 2 * (self.pending.len() - first) as Work);
        budget.reserve(&mut self.edges, self.pending.len() - first)?;
        self.edges.extend(self.pending.drain(first..));
        budget.push(&mut self.ends, self.edges.len() as u32)?;
        Ok(Some(self.ends.len() as Node - 1))
    }

    /// The places of the edges of a node other than [`EMPTY`].
    #[inline]
    pub fn edges_of(&self, node: Node) -> Range<usize> {
        debug_assert_ne!(node, EMPTY);
        self.ends[node as usize - 1] as usize..self.ends[node as usize] as usize
    }

    #[inline]
    pub fn edge(&self, place: usize) -> Edge {
        self.edges[place]
    }

    /// The class and then the sites of an edge's group.
    #[inline]
    pub fn group(&self, edge: Edge) -> &[u32] {
        self.groups.key(edge.group)
    }
}
