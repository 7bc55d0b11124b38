//! The signatures of each column and the edges between them, made on demand and shared by all layers.

use std::collections::hash_map::Entry;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::order::SweepOrder;
use super::packing::{PackedKey, Packing};
use super::planarity::{self, Planarity};
use super::signature::{Frontier, Signature, Transition};
use super::transfer::Permutation;
use crate::partition::model::Problem;
use crate::partition::rules::Amount;
use crate::runtime::{Footprint, Meter};

/// The number of a signature that no partition passes through.
const NONE: u32 = u32::MAX;

/// Bytes for each, with room for the containers to grow.
const SIGNATURE_BYTES: usize = 160;
const EDGE_BYTES: usize = 40;
const PERMUTATION_BYTES: usize = 500;

#[derive(Clone, Copy, Default)]
pub struct Edge {
    pub from: u32,
    pub to: u32,
    pub permutation: u32,
}

impl Footprint for Edge {
    const BYTES: usize = 12;
}

/// The signatures before the cells of one column.
#[derive(Default)]
pub struct Column<K> {
    numbers: FxHashMap<Signature, u32>,
    signatures: Vec<Signature>,
    /// By signature: the most that its groups may hold, given the cells that they still need.
    pub ceilings: Vec<K>,
}

/// The edges of one advance.
#[derive(Default)]
pub struct Stage {
    pub edges: Vec<Edge>,
    /// By signature, once it has been reached: its edges.
    outgoing: Vec<Option<Range<u32>>>,
}

impl Stage {
    /// The places in `edges` of those from a signature.
    #[inline]
    pub fn edges_from(&self, signature: usize) -> Range<usize> {
        self.outgoing[signature].as_ref().map_or(0..0, |range| range.start as usize..range.end as usize)
    }
}

pub struct Automaton<'a, K> {
    pub order: &'a SweepOrder,
    frontier: Frontier,
    pub packing: Packing<K>,
    /// What a group may hold at most.
    largest: Amount,
    most_tag: usize,
    pub columns: Vec<Column<K>>,
    /// By advance.
    pub stages: Vec<Stage>,
    pub permutations: Vec<Permutation<K>>,
    permutation_numbers: FxHashMap<Transition, u32>,
    planarity: Planarity,
    bytes: usize,
}

impl<'a, K: PackedKey> Automaton<'a, K> {
    /// Signature 0 of every column is the blank one.
    pub fn new(problem: &Problem, order: &'a SweepOrder, packing: Packing<K>) -> Self {
        let mut automaton = Self {
            order,
            frontier: Frontier {
                places: order.places,
                k: problem.k,
                width: order.lattice.map_or(0, |lattice| lattice.width),
            },
            packing,
            largest: problem.hull.map(|window| window.max),
            most_tag: problem.classes.len() - problem.unpinned_classes,
            columns: (0..order.columns).map(|_| Column::default()).collect(),
            stages: order.advances.iter().map(|_| Stage::default()).collect(),
            permutations: Vec::new(),
            permutation_numbers: FxHashMap::default(),
            planarity: Planarity::default(),
            bytes: 0,
        };
        for column in 0..order.columns {
            automaton.number(Signature::default(), column);
        }
        automaton
    }

    pub fn bytes(&self) -> usize {
        self.bytes + self.planarity.bytes()
    }

    /// Makes the edges from a signature, if they are not there yet.
    #[inline]
    pub fn expand(&mut self, stage: usize, from: usize, meter: &Meter) {
        let advance = self.order.advances[stage];
        if self.stages[stage].outgoing.get(from).is_some_and(Option::is_some) {
            return;
        }
        let start = self.stages[stage].edges.len() as u32;
        self.frontier.successors(
            self.columns[advance.from].signatures[from],
            advance,
            |signature, transition| {
                meter.charge(150);
                let to = self.number(signature, advance.to);
                if to == NONE {
                    return;
                }
                let permutation = *self.permutation_numbers.entry(transition).or_insert_with(|| {
                    self.permutations.push(Permutation::new(transition, &self.packing));
                    self.bytes += PERMUTATION_BYTES;
                    self.permutations.len() as u32 - 1
                });
                self.stages[stage].edges.push(Edge { from: from as u32, to, permutation });
                self.bytes += EDGE_BYTES;
            },
        );
        let Stage { edges, outgoing } = &mut self.stages[stage];
        outgoing.resize(outgoing.len().max(from + 1), None);
        outgoing[from] = Some(start..edges.len() as u32);
    }

    /// A signature's number in a column, or `NONE` if one of its groups could never be closed.
    fn number(&mut self, signature: Signature, x: usize) -> u32 {
        let column = &mut self.columns[x];
        let vacancy = match column.numbers.entry(signature) {
            Entry::Occupied(known) => return *known.get(),
            Entry::Vacant(vacancy) => vacancy,
        };
        let (groups, pieces) = signature.counts();
        let has_gaps = pieces > groups && self.order.lattice.is_some_and(|lattice| !lattice.diagonal);
        let bridges = if has_gaps { planarity::bridges(signature, x) } else { [0; 16] };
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
        if has_gaps && pieces > groups + 1 && !self.planarity.allows(signature) {
            return NONE;
        }
        column.signatures.push(signature);
        column.ceilings.push(ceiling);
        self.bytes += SIGNATURE_BYTES;
        *vacancy.insert(column.signatures.len() as u32 - 1)
    }
}
