//! Measures how unevenly the high and low values lie among the free cells, as an electric potential.
//!
//! A cell's *charge* is how far its value is above the mean. Each group must end with no charge, so the charge of a rich area has to
//! be carried to a poor one, by groups that reach into both. The further it must go, the thinner and the rarer such groups are.
//! The energy of the current that would even the charges out is a measure of that, and its potential solves Poisson's equation:
//!
//! ```text
//! values       9   9   5   1   1
//! charges      4   4   0  -4  -4
//! potential   12   8   0  -8 -12      Each difference is the charge that must cross that edge.
//! ```
//!
//! Taking a high value where the potential is high lowers the energy, and so does taking a low one where it is low. The equation
//! is solved roughly, by a few sweeps of successive over-relaxation from the last solution.

use crate::partition::graph::{CellGraph, NodeId};
use crate::partition::model::Problem;
use crate::rows::Rows;
use crate::runtime::{Meter, cost};

/// The number of sweeps for each update, and the factor by which each overshoots.
const SWEEPS: usize = 11;
const OVER_RELAXATION: f32 = 1.7;

/// How well an edge at a covered cell conducts, where one between free cells has 1. Were it 0, a piece that is cut off would have
/// no solution.
const LEAK: f32 = 0.05;

/// The weight of the energy in a state's score, times the size of a group.
const ENERGY_WEIGHT: f32 = 3.0;

/// What a group has yet to take counts this many times as much in the energy as what it has taken.
const SLOPE_BOOST: f32 = 1.3;

pub struct Potential<'a> {
    graph: &'a CellGraph,
    cells: Vec<NodeId>,
    /// Each node's value less the mean, in standard deviations.
    charges: Vec<f32>,
    deviation: f32,
    weight: f32,
    potentials: Vec<f32>,
    slopes: Vec<f32>,
}

impl<'a> Potential<'a> {
    pub fn new(problem: &'a Problem) -> Self {
        let graph = &*problem.graph;
        let cells: Vec<NodeId> = graph.cells().collect();
        let mean = problem.total.sum as f32 / cells.len() as f32;
        let excess = |node: NodeId| problem.values()[node] as f32 - mean;
        let variance =
            cells.iter().map(|&node| excess(node) * excess(node)).sum::<f32>() / cells.len() as f32;
        let deviation = variance.sqrt().max(f32::EPSILON);
        Self {
            graph,
            cells,
            charges: graph.nodes().map(|node| excess(node) / deviation).collect(),
            deviation,
            weight: ENERGY_WEIGHT / problem.hull.size.max as f32,
            potentials: vec![0.0; graph.len()],
            slopes: vec![0.0; graph.len()],
        }
    }

    /// Solves for the cells that are left. Each node counts as much as its entry in `free_shares`.
    pub fn update(&mut self, free_shares: &[f32], meter: &Meter) {
        let graph = self.graph;
        // A cell's potential is its source plus a weighted mean of its neighbours' potentials.
        let mut sources = Vec::with_capacity(self.cells.len());
        let mut weights = Rows::with_capacity(self.cells.len(), graph.edge_ends());
        for &node in &self.cells {
            let conductance = |other: NodeId| LEAK + free_shares[node].min(free_shares[other]);
            let total = graph.neighbours(node).map(conductance).sum::<f32>().max(LEAK);
            sources.push(self.charges[node] * free_shares[node] / total);
            weights.push_row(graph.neighbours(node).map(|other| (other, conductance(other) / total)));
        }
        for _ in 0..SWEEPS {
            for (index, &node) in self.cells.iter().enumerate() {
                let around: f32 =
                    weights[index].iter().map(|&(other, weight)| weight * self.potentials[other]).sum();
                self.potentials[node] += OVER_RELAXATION * (sources[index] + around - self.potentials[node]);
            }
        }
        // Only differences of the potential matter, so its mean over the free cells is made 0.
        let weighted = self.cells.iter().map(|&node| free_shares[node] * self.potentials[node]);
        let mean = weighted.sum::<f32>() / free_shares.iter().sum::<f32>();
        for &node in &self.cells {
            self.potentials[node] -= mean;
            self.slopes[node] = SLOPE_BOOST * self.weight * self.potentials[node] / self.deviation;
        }
        meter.charge(cost::times(graph.edge_ends(), 3 * SWEEPS as u64));
    }

    /// How much the weighted energy falls if a cell is covered: its charge goes, but so do the edges that carried current past it.
    pub fn relief(&self, node: NodeId) -> f32 {
        let potential = self.potentials[node];
        let currents = self.graph.neighbours(node).map(|other| potential - self.potentials[other]);
        let dissipated: f32 = currents.map(|current| current * current).sum();
        self.weight * (self.charges[node] * potential - dissipated / 4.0)
    }

    /// How much the weighted energy falls for each unit of value that a group takes near this cell.
    #[inline]
    pub fn slope(&self, node: NodeId) -> f32 {
        self.slopes[node]
    }
}
