//! The stack of ever coarser levels, and what one level hands to the next.

use super::coarse::{Blocks, Coarse};
use super::goals::Goals;
use super::state::State;
use super::terrain::{Terrain, WALL};
use crate::partition::runtime::Meter;

/// How far to coarsen, and along which lines.
pub struct Coarsening {
    /// Levels are added until a group has fewer nodes than this, or they stop shrinking.
    pub nodes_per_group: usize,
    /// Where the blocks begin.
    pub offset: (f32, f32),
    /// Groups that no node may straddle.
    pub labels: Option<Vec<u32>>,
}

impl Coarsening {
    /// The levels, finest first. `labels` becomes those of the coarsest.
    pub async fn levels(&mut self, cells: &impl Terrain, goals: &Goals<'_>, meter: &Meter) -> Vec<Coarse> {
        let problem = goals.problem;
        let mut pinned: Vec<usize> =
            problem.classes.iter().flat_map(|class| &class.pins).map(|&site| site as usize).collect();
        let enough = self.nodes_per_group * problem.k;
        let heaviest = (4 * problem.total.sum / enough as u64 * 3) as i64;
        let (mut levels, mut nodes, mut side) = (Vec::new(), cells.node_count(), 2.0);
        while nodes >= enough {
            let blocks = Blocks { side, offset: self.offset, heaviest, labels: self.labels.as_deref() };
            let level = match levels.last() {
                None => Coarse::new(cells, blocks, &pinned, meter).await,
                Some(finer) => Coarse::new(finer, blocks, &pinned, meter).await,
            };
            if level.node_count() * 10 > nodes * 9 {
                break;
            }
            (nodes, side) = (level.node_count(), 2.0 * side);
            for node in &mut pinned {
                *node = level.parent[*node] as usize;
            }
            if let Some(labels) = &mut self.labels {
                let mut coarser = vec![WALL; nodes];
                for (&parent, &label) in level.parent.iter().zip(&*labels).filter(|pair| *pair.0 != WALL) {
                    coarser[parent as usize] = label;
                    meter.spend(2).await;
                }
                *labels = coarser;
            }
            levels.push(level);
        }
        levels
    }
}

/// What one level hands to the next.
#[derive(Default)]
pub struct Draft {
    /// Empty if the level has to make a start.
    pub labels: Vec<u32>,
    /// By group, in lengths of border.
    pub prices: Vec<(f64, f64)>,
}

impl Draft {
    pub async fn below(state: &State<'_, Coarse>, meter: &Meter) -> Self {
        Self { labels: state.terrain.refine(&state.labels, meter).await, prices: state.prices() }
    }
}
