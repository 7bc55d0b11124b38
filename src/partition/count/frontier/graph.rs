//! The shapes of each column and the edges between them, made on demand and shared by all rows.

use std::collections::hash_map::Entry;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::joins::{self, Planarity};
use super::packing::{Key, Packing};
use super::shape::{Frontier, Shape, Turn};
use super::transfer::Shuffle;
use crate::partition::model::{NONE, Problem};
use crate::partition::rules::Amount;
use crate::partition::runtime::Meter;

/// Bytes for each, with room for the containers to grow.
const SHAPE_BYTES: usize = 160;
const EDGE_BYTES: usize = 40;
const SHUFFLE_BYTES: usize = 500;

#[derive(Clone, Copy, Default)]
pub struct Edge {
    pub from: u32,
    pub to: u32,
    pub shuffle: u32,
}

/// The shapes before the cells of one column.
#[derive(Default)]
pub struct Column<K> {
    numbers: FxHashMap<Shape, u32>,
    shapes: Vec<Shape>,
    /// By shape: the most that its groups may hold, given the cells that they still need.
    pub ceilings: Vec<K>,
}

/// The edges from one column to the next, for a cell or for a hole.
#[derive(Default)]
pub struct Stage {
    pub edges: Vec<Edge>,
    /// By shape, once it has been reached: its edges.
    outgoing: Vec<Option<Range<u32>>>,
}

impl Stage {
    /// The places in `edges` of those from a shape.
    #[inline]
    pub fn edges_from(&self, shape: usize) -> Range<usize> {
        self.outgoing[shape].as_ref().map_or(0..0, |range| range.start as usize..range.end as usize)
    }
}

pub struct Graph<K> {
    frontier: Frontier,
    pub packing: Packing<K>,
    /// What a group may hold at most.
    largest: Amount,
    most_tag: usize,
    pub columns: Vec<Column<K>>,
    /// Two for each column: see [`stage`](Self::stage).
    pub stages: Vec<Stage>,
    pub shuffles: Vec<Shuffle<K>>,
    shuffle_numbers: FxHashMap<Turn, u32>,
    planarity: Planarity,
    bytes: usize,
}

impl<K: Key> Graph<K> {
    /// Shape 0 of the first column is the blank one.
    pub fn new(problem: &Problem, frontier: Frontier, packing: Packing<K>) -> Self {
        let mut graph = Self {
            frontier,
            packing,
            largest: Amount { size: problem.hull.size.max, sum: problem.hull.sum.max },
            most_tag: problem.classes.len() - problem.free_classes(),
            columns: (0..frontier.width).map(|_| Column::default()).collect(),
            stages: (0..2 * frontier.width).map(|_| Stage::default()).collect(),
            shuffles: Vec::new(),
            shuffle_numbers: FxHashMap::default(),
            planarity: Planarity::default(),
            bytes: 0,
        };
        graph.number(Shape::default(), 0);
        graph
    }

    pub fn bytes(&self) -> usize {
        self.bytes + self.planarity.bytes()
    }

    pub fn stage(x: usize, is_cell: bool) -> usize {
        2 * x + usize::from(is_cell)
    }

    /// Makes the edges from a shape, if they are not there yet.
    #[inline]
    pub fn expand(&mut self, x: usize, is_cell: bool, from: usize, meter: &Meter) {
        let stage = Self::stage(x, is_cell);
        if self.stages[stage].outgoing.get(from).is_some_and(Option::is_some) {
            return;
        }
        let start = self.stages[stage].edges.len() as u32;
        self.frontier.successors(self.columns[x].shapes[from], x, is_cell, |shape, turn| {
            meter.charge(150);
            let to = self.number(shape, (x + 1) % self.frontier.width);
            if to == NONE {
                return;
            }
            let shuffle = *self.shuffle_numbers.entry(turn).or_insert_with(|| {
                self.shuffles.push(Shuffle::new(turn, &self.packing));
                self.bytes += SHUFFLE_BYTES;
                self.shuffles.len() as u32 - 1
            });
            self.stages[stage].edges.push(Edge { from: from as u32, to, shuffle });
            self.bytes += EDGE_BYTES;
        });
        let Stage { edges, outgoing } = &mut self.stages[stage];
        outgoing.resize(outgoing.len().max(from + 1), None);
        outgoing[from] = Some(start..edges.len() as u32);
    }

    /// A shape's number in a column, or `NONE` if one of its groups could never be closed.
    fn number(&mut self, shape: Shape, x: usize) -> u32 {
        let column = &mut self.columns[x];
        let vacancy = match column.numbers.entry(shape) {
            Entry::Occupied(known) => return *known.get(),
            Entry::Vacant(vacancy) => vacancy,
        };
        let (groups, pieces) = shape.counts();
        let has_gaps = pieces > groups && !self.frontier.diagonal;
        let bridges = if has_gaps { joins::bridges(shape, x) } else { [0; 16] };
        let mut ceiling = self.packing.last;
        for (slot, &bridge) in bridges[1..=groups].iter().enumerate() {
            // The group has a cell, and needs a last one.
            let size = self.largest.size.saturating_sub(1 + u64::from(bridge));
            if size == 0 {
                return NONE;
            }
            let most = self.packing.fields(Amount { size, ..self.largest }, self.most_tag);
            ceiling = ceiling | most << self.packing.start(slot);
        }
        // It takes two groups in pieces to make a crossing.
        if has_gaps && pieces > groups + 1 && !self.planarity.allows(shape) {
            return NONE;
        }
        column.shapes.push(shape);
        column.ceilings.push(ceiling);
        self.bytes += SHAPE_BYTES;
        *vacancy.insert(column.shapes.len() as u32 - 1)
    }
}
