//! Multilevel coarsening (Hendrickson and Leland, 1995): the stack of ever coarser levels.
//!
//! Every cluster is connected, so a group that is connected on one level is connected on every finer one.

mod clusters;
mod edges;
mod squares;

use super::level::{Level, WALL};
use super::parts::Parts;
use super::targets::Targets;
use crate::partition::graph::{GroupId, Node};
use crate::runtime::{Meter, Random, Stop, Work};
use clusters::Limits;

/// A level that keeps more than this share of the nodes is not worth having.
const LEAST_SHRINKING: f64 = 0.9;

/// A cluster may hold this many times what the nodes of the coarsest level hold on average. A heavier one would be too coarse
/// a step for its group.
const HEAVIEST_CLUSTER: i64 = 12;
const HEAVIEST_BY_EDGES: i64 = 4;

/// From this many times the nodes of the coarsest level, `Squares` begins with 4×4. A level of 2×2 would cost more than it gains.
const VAST: u64 = 16;

/// How far to coarsen, and along which lines.
#[derive(Clone, Copy)]
pub struct Coarsening {
    /// Levels are added until a group has fewer nodes than this, or they stop shrinking.
    pub nodes_per_group: usize,
    pub clustering: Clustering,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Clustering {
    /// Like the next, it gives way to `Edges` on a graph.
    Squares,
    /// They begin at a random place.
    ShiftedSquares,
    Edges,
}

pub struct Hierarchy<'a> {
    cells: &'a Level,
    /// Ever coarser, each with its node for every node of the level below.
    coarser: Vec<(Level, Vec<Node>)>,
}

impl<'a> Hierarchy<'a> {
    /// No cluster straddles two groups of any of the `labellings`, which become those of the coarsest level.
    pub fn new(
        cells: &'a Level,
        targets: &Targets,
        plan: Coarsening,
        labellings: &mut [Vec<GroupId>],
        random: &mut Random,
        meter: &Meter,
    ) -> Result<Self, Stop> {
        let mut hierarchy = Self { cells, coarser: Vec::new() };
        let enough = plan.nodes_per_group as u64 * targets.len() as u64;
        let times = if plan.clustering == Clustering::Edges { HEAVIEST_BY_EDGES } else { HEAVIEST_CLUSTER };
        let heaviest: Vec<i64> = targets.totals.iter().map(|&total| times * total / enough as i64).collect();
        let offset = [0; 2].map(|_| {
            if plan.clustering == Clustering::ShiftedSquares { random.below(256) as f32 } else { 0.0 }
        });
        let by_squares = plan.clustering != Clustering::Edges && cells.is_grid();
        let is_vast = plan.clustering == Clustering::Squares && cells.node_count as u64 >= VAST * enough;
        let first_side: u64 = if is_vast { 4 } else { 2 };
        while hierarchy.top().node_count as u64 >= enough {
            let fine = hierarchy.top();
            let limits = Limits { heaviest: &heaviest, labellings };
            let clusters = if by_squares {
                squares::cluster(fine, limits, (first_side << fine.height) as f32, offset, meter)?
            } else {
                edges::cluster(fine, limits, random, meter)?
            };
            if clusters.len() as f64 > LEAST_SHRINKING * fine.node_count as f64 {
                break;
            }
            // A start made on a coarse level could not heed the sets, so they are kept only where labels are given.
            let mut level = clusters.contract(fine, !labellings.is_empty(), meter)?;
            if by_squares {
                level.positions = clusters.middles(fine, meter)?;
            }
            for labels in &mut *labellings {
                *labels = clusters.firsts().map(|first| labels[first]).collect();
                meter.spend(2 * labels.len() as Work)?;
            }
            hierarchy.coarser.push((level, clusters.parents));
        }
        Ok(hierarchy)
    }

    pub fn top(&self) -> &Level {
        self.level(self.coarser.len())
    }

    /// The cells have height 0.
    pub fn level(&self, height: usize) -> &Level {
        height.checked_sub(1).map_or(self.cells, |index| &self.coarser[index].0)
    }

    /// The groups of a coarse level, on the level below it.
    pub fn project<'p>(&'p self, coarse: &Parts<'p>, meter: &Meter) -> Result<Parts<'p>, Stop> {
        let level = self.level(coarse.level.height - 1);
        let parents = &self.coarser[coarse.level.height - 1].1;
        let mut labels = Vec::with_capacity(parents.len());
        let mut is_inner = Vec::with_capacity(parents.len());
        for chunk in parents.chunks(1 << 13) {
            labels.extend(chunk.iter().map(|&node| coarse.labels.get(node.index()).copied().unwrap_or(WALL)));
            is_inner.extend(chunk.iter().map(|&node| node == Node::NONE || !coarse.is_on_border(node)));
            meter.spend(3 * chunk.len() as Work)?;
        }
        let mut finer = Parts::knowing(level, coarse.targets, labels, &is_inner, meter)?;
        for (tally, coarse) in finer.tallies.iter_mut().zip(&coarse.tallies) {
            tally.price = coarse.price;
        }
        Ok(finer)
    }
}
