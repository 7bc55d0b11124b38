//! Multilevel coarsening (Hendrickson and Leland, 1995): the stack of ever coarser levels.

use super::coarse::{Blocks, CoarseLevel};
use super::level::{Level, WALL};
use super::targets::Targets;
use crate::partition::graph::{GroupId, Node};
use crate::partition::runtime::Meter;

/// How far to coarsen, and along which lines.
pub struct Coarsening {
    /// Levels are added until a group has fewer nodes than this, or they stop shrinking.
    pub nodes_per_group: usize,
    /// Where the blocks begin.
    pub offset: (f32, f32),
    /// Groups that no node may straddle.
    pub labels: Option<Vec<GroupId>>,
}

impl Coarsening {
    /// The levels, finest first. `labels` becomes those of the coarsest.
    pub async fn levels(
        &mut self,
        cells: &impl Level,
        targets: &Targets<'_>,
        meter: &Meter,
    ) -> Vec<CoarseLevel> {
        let problem = targets.problem;
        let mut pinned: Vec<Node> = problem.classes.iter().flat_map(|class| &class.pins).copied().collect();
        let enough = self.nodes_per_group * problem.k;
        let heaviest = (4 * problem.total.sum / enough as u64 * 3) as i64;
        let (mut levels, mut nodes, mut side) = (Vec::new(), cells.node_count(), 2.0);
        while nodes >= enough {
            let blocks = Blocks { side, offset: self.offset, heaviest, labels: self.labels.as_deref() };
            let level = match levels.last() {
                None => CoarseLevel::new(cells, blocks, &pinned, problem.layers.len(), meter).await,
                Some(finer) => CoarseLevel::new(finer, blocks, &pinned, problem.layers.len(), meter).await,
            };
            if level.node_count() * 10 > nodes * 9 {
                break;
            }
            (nodes, side) = (level.node_count(), 2.0 * side);
            for node in &mut pinned {
                *node = level.parent[*node];
            }
            if let Some(labels) = &mut self.labels {
                let mut coarser = vec![WALL; nodes];
                for (&parent, &label) in
                    level.parent.iter().zip(&*labels).filter(|pair| *pair.0 != Node::NONE)
                {
                    coarser[parent] = label;
                    meter.spend(2).await;
                }
                *labels = coarser;
            }
            levels.push(level);
        }
        levels
    }
}
