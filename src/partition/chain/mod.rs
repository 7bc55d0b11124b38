//! Markov chains over the valid partitions, with an exact stationary distribution.
//!
//! A step draws a cut edge, proposes a new split of the two groups at its ends, and accepts that by the Metropolis-Hastings
//! rule, in whole numbers. A proposal may give up, but only after an amount of work that depends on the pair's cells and classes
//! alone. The same pair comes up in the reverse step, so that chance cancels.

mod forest;
mod pair;
mod uniform;

use std::sync::Arc;

use crate::partition::graph::Node;
use crate::partition::model::{Problem, Solution};
use crate::runtime::{Meter, Random, Stop, Work};
use forest::Forest;
use pair::GroupPair;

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

#[derive(Clone)]
pub struct Walker {
    pub problem: Arc<Problem>,
    pub solution: Solution,
    /// By group.
    members: Vec<Vec<Node>>,
    cut_edges: u64,
    /// A spanning tree of each group, for that weighting.
    forest: Option<Forest>,
    /// The most cells of a pair whose splits are all listed, for the other.
    pub most_listed: usize,
    /// By node: its index in the last pair that it was in.
    ranks: Vec<u32>,
    random: Random,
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
        meter.for_each(graph.cells(), 15, |node| {
            members[labels[node]].push(node);
            cut_arcs += graph.neighbours(node).filter(|&other| labels[other] != labels[node]).count() as u64;
        })?;
        let forest =
            (weighting == Weighting::SpanningTrees).then(|| Forest::new(graph, labels, meter)).transpose()?;
        let ranks = meter.filled(0, graph.len())?;
        let random = Random::new(!seed);
        let most_listed = uniform::MOST_LISTED;
        Ok(Self { problem, solution, members, cut_edges: cut_arcs / 2, forest, most_listed, ranks, random })
    }

    /// Takes as many steps as there are groups.
    pub fn advance(&mut self, meter: &Meter) -> Result<(), Stop> {
        (0..self.problem.k).try_for_each(|_| if self.cut_edges > 0 { self.step(meter) } else { Ok(()) })
    }

    fn step(&mut self, meter: &Meter) -> Result<(), Stop> {
        let edge = self.draw_cut_edge(meter)?;
        let groups = edge.map(|node| self.solution.group_of[node]);
        let pair =
            &GroupPair::new(&self.problem, &self.solution, groups, &self.members, &mut self.ranks, meter)?;
        let old_inside = pair.cut_edges(&pair.sides);
        let (sides, tree, odds) = if let Some(forest) = &self.forest {
            let Some(redrawn) = forest.redraw(pair, edge, &self.ranks, &mut self.random, meter)? else {
                return Ok(());
            };
            (redrawn.sides, redrawn.parents, redrawn.odds)
        } else {
            let Some(sides) = uniform::redraw(pair, self.most_listed, &self.ranks, &mut self.random, meter)?
            else {
                return Ok(());
            };
            // Any edge between the two groups would have drawn them.
            let odds = [pair.cut_edges(&sides), old_inside];
            (sides, Vec::new(), odds)
        };
        let cut_edges = self.cut_edges - old_inside + pair.cut_edges(&sides);
        if self.random.exactly_below(odds[1] * cut_edges) < odds[0] * self.cut_edges {
            self.cut_edges = cut_edges;
            for (group, cells) in groups.into_iter().zip(pair.groups(&sides)) {
                for &node in &cells {
                    self.solution.group_of[node] = group;
                }
                self.members[group] = cells;
            }
            if let Some(forest) = &mut self.forest {
                forest.replace(pair, &tree);
            }
        }
        meter.spend(100 + 30 * sides.len() as Work)
    }

    fn draw_cut_edge(&mut self, meter: &Meter) -> Result<[Node; 2], Stop> {
        let graph = &self.problem.graph;
        let labels = &self.solution.group_of;
        loop {
            let [one, other] = graph.arcs.ends(self.random.exactly_below(graph.arcs.count(graph.len())));
            if graph.is_cell(one) && graph.is_cell(other) && labels[one] != labels[other] {
                return Ok([one, other]);
            }
            meter.spend(30)?;
        }
    }
}
