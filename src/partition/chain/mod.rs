//! Markov chains over the valid partitions, with an exact stationary distribution.
//!
//! A step draws a *cut edge*, which is an edge between two groups. It proposes a new split of those two groups, and accepts that
//! by the Metropolis-Hastings rule, in whole numbers. Here the edge is between `a` and `b`, and `c` stays as it is:
//!
//! ```text
//! a a a      a a b
//! b b b  ->  a b b
//! c c c      c c c
//! ```
//!
//! Every state is a valid partition, and a step takes time that depends on the two groups, not on the map. A proposal may give up,
//! but only after an amount of work that depends on the pair's cells and classes alone. The same pair comes up in the reverse
//! step, so the chance of giving up cancels.
//!
//! Each weighting has its own proposal: `forest.rs` and `uniform.rs`.

mod forest;
mod pair;
mod uniform;

use std::sync::Arc;

use crate::partition::graph::{CellGraph, GroupId, NodeId};
use crate::partition::model::{Problem, Solution};
use crate::runtime::{Meter, Random, Stop, cost};
use forest::SpanningForest;
use pair::{GroupPair, PairSide};

/// How often a [chain](crate::Search::chain) visits each valid partition in the long run. See [`Chain`](crate::partition::Chain)
/// for an example.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Weighting {
    /// In proportion to the product of its groups' numbers of spanning trees, whatever the edges weigh. This favours compact
    /// groups, and is the usual baseline for districts.
    SpanningTrees,
    /// All equally. Most partitions have long, winding groups.
    Uniform,
}

/// The state of a chain.
#[derive(Clone)]
pub struct Walker {
    pub problem: Arc<Problem>,
    pub solution: Solution,
    /// The cells of each group.
    members: Vec<Vec<NodeId>>,
    cut_edges: u64,
    /// A spanning tree of each group, if the weighting is by spanning trees.
    forest: Option<SpanningForest>,
    /// With the uniform weighting, all splits of two groups are listed if they have at most this many cells together. Tests lower
    /// it, to force the random walk that larger groups use.
    pub most_listed: usize,
    /// Scratch space in which each [`GroupPair`] numbers its cells.
    ranks: Vec<u32>,
    random: Random,
}

/// A proposed new split of two groups. Its chance of acceptance has the factor `new_weight / old_weight`.
struct Proposal {
    sides: Vec<PairSide>,
    /// Each node's parent in the spanning trees of the two new groups. It is empty with the uniform weighting.
    parents: Vec<NodeId>,
    new_weight: u64,
    old_weight: u64,
}

impl Walker {
    pub fn new(
        problem: Arc<Problem>,
        solution: Solution,
        weighting: Weighting,
        seed: u64,
        meter: &Meter,
    ) -> Result<Self, Stop> {
        let graph = &problem.graph;
        let labels = &solution.group_of;
        let mut members = meter.filled(Vec::new(), problem.k)?;
        let mut cut_arcs = 0;
        meter.for_each(graph.cells(), cost::VISIT, |node| {
            members[labels[node]].push(node);
            cut_arcs += cut_edges_at(graph, labels, node);
        })?;
        let forest = match weighting {
            Weighting::SpanningTrees => Some(SpanningForest::new(graph, labels, meter)?),
            Weighting::Uniform => None,
        };
        let ranks = meter.filled(0, graph.len())?;
        let random = Random::new(!seed);
        let most_listed = uniform::MOST_LISTED;
        Ok(Self { problem, solution, members, cut_edges: cut_arcs / 2, forest, most_listed, ranks, random })
    }

    /// Takes as many steps as there are groups.
    pub fn advance(&mut self, meter: &Meter) -> Result<(), Stop> {
        for _ in 0..self.problem.k {
            if self.cut_edges > 0 {
                self.step(meter)?;
            }
        }
        let graph = &self.problem.graph;
        debug_assert_eq!(
            2 * self.cut_edges,
            graph.cells().map(|node| cut_edges_at(graph, &self.solution.group_of, node)).sum::<u64>()
        );
        Ok(())
    }

    fn step(&mut self, meter: &Meter) -> Result<(), Stop> {
        let edge = self.draw_cut_edge(meter)?;
        let groups = edge.map(|node| self.solution.group_of[node]);
        let pair =
            &GroupPair::new(&self.problem, &self.solution, groups, &self.members, &mut self.ranks, meter)?;
        let old_inside = pair.cut_edges(&pair.sides);
        let proposal = if let Some(forest) = &self.forest {
            forest.propose(pair, edge, &mut self.random, meter)?.map(|split| Proposal {
                sides: split.sides,
                parents: split.parents,
                new_weight: split.new_cuts,
                old_weight: split.old_cuts,
            })
        } else {
            // Any edge between the two groups would have picked them, so a split's weight is its number of such edges.
            uniform::propose(pair, self.most_listed, &mut self.random, meter)?.map(|sides| Proposal {
                new_weight: pair.cut_edges(&sides),
                old_weight: old_inside,
                sides,
                parents: Vec::new(),
            })
        };
        let Some(Proposal { sides, parents, new_weight, old_weight }) = proposal else { return Ok(()) };
        let cut_edges = self.cut_edges - old_inside + pair.cut_edges(&sides);
        // The Metropolis-Hastings test. This step picked one of the old edges between groups, and the reverse step would pick one
        // of the new, so both numbers enter the ratio.
        if self.random.exactly_below(old_weight * cut_edges) < new_weight * self.cut_edges {
            self.cut_edges = cut_edges;
            for (group, cells) in groups.into_iter().zip(pair.groups(&sides)) {
                for &node in &cells {
                    self.solution.group_of[node] = group;
                }
                self.members[group] = cells;
            }
            if let Some(forest) = &mut self.forest {
                forest.replace(pair, &parents);
            }
        }
        meter.spend(cost::ALLOCATION + cost::sort(sides.len()))
    }

    /// Draws edges uniformly until one joins cells of two different groups.
    fn draw_cut_edge(&mut self, meter: &Meter) -> Result<[NodeId; 2], Stop> {
        let graph = &self.problem.graph;
        let labels = &self.solution.group_of;
        loop {
            let [one, other] = graph.arcs.ends(self.random.exactly_below(graph.arcs.count(graph.len())));
            if graph.is_cell(one) && graph.is_cell(other) && labels[one] != labels[other] {
                return Ok([one, other]);
            }
            meter.spend(2 * cost::VISIT)?;
        }
    }
}

fn cut_edges_at(graph: &CellGraph, labels: &[GroupId], node: NodeId) -> u64 {
    graph.neighbours(node).filter(|&other| labels[other] != labels[node]).count() as u64
}
