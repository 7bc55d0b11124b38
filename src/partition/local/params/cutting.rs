//! How FM and flows shorten borders.

use super::refiners::Weights;
use crate::partition::local::coarsen::{Clustering, Coarsening};
use crate::runtime::Work;

/// Losses are in typical cut edges.
#[derive(Clone, Copy)]
pub struct Fm {
    pub weights: Weights,
    /// A round after the first starts only near what has changed.
    pub rounds: usize,
    /// The nodes that one search starts from, and the most that moving one of them may lose.
    pub seeds: usize,
    pub seed_loss: f64,
    /// The most that any move may lose.
    pub most_loss: f64,
    /// The moves that a search makes after its best state. Between these it ends when the square of its loss is
    /// `patience` times that of a typical step.
    pub least_steps: usize,
    pub most_steps: usize,
    pub patience: f64,
    /// It ends after this much for each edge of a border node.
    pub work_per_arc: Work,
}

const fn errors(weight: f64) -> Weights {
    Weights { border: 1.0, corner: 0.0, size: weight, sum: weight, flat: 0.0 }
}

pub const QUICK_FM: Fm = Fm {
    weights: errors(0.3),
    rounds: 2,
    seeds: 4,
    seed_loss: 0.5,
    most_loss: 1e3,
    least_steps: 3,
    most_steps: 30,
    patience: 3.0,
    work_per_arc: 300,
};

pub const THOROUGH_FM: Fm = Fm {
    weights: errors(0.2),
    rounds: 4,
    seed_loss: 1.5,
    least_steps: 6,
    most_steps: 100,
    patience: 8.0,
    work_per_arc: 1000,
    ..QUICK_FM
};

/// One search from the whole border, as in plain FM.
const BISECTING: Fm = Fm {
    seeds: usize::MAX,
    seed_loss: f64::INFINITY,
    weights: errors(1.0),
    least_steps: 5,
    patience: 6.0,
    ..QUICK_FM
};

/// These come after the last level. In the second, no gain in border is worth leaving a window.
pub const STIFF_FM: Fm = Fm { weights: errors(2.0), rounds: 1, ..QUICK_FM };
pub const STRICT_FM: Fm = Fm { weights: Weights { flat: 1e6, ..errors(1.0) }, rounds: 1, ..QUICK_FM };

pub const BY_EDGES: Coarsening = Coarsening { nodes_per_group: 60, clustering: Clustering::Edges };

/// For a start by bisection. On a large graph it stops sooner, because the best of a few cuts is then a better guide.
pub fn for_bisection(nodes: usize, groups: usize) -> Coarsening {
    let affordable = nodes / (12 * groups * (groups.ilog2() as usize + 1));
    Coarsening { nodes_per_group: BY_EDGES.nodes_per_group.max(affordable), ..BY_EDGES }
}

pub struct Bisection {
    pub coarsening: Coarsening,
    pub fm: Fm,
    /// The descents for one cut, and the work for further starts in each, for each arc of the part.
    pub tries: usize,
    pub start_work_per_arc: Work,
    /// With more groups than this, only the first few cuts have several descents.
    pub many_groups: usize,
    /// An error of one whole group makes a cut count as this many times its own length longer.
    pub error_cost: f64,
}

pub const BISECTION: Bisection = Bisection {
    coarsening: Coarsening { nodes_per_group: 24, ..BY_EDGES },
    fm: BISECTING,
    tries: 3,
    start_work_per_arc: 15,
    many_groups: 128,
    error_cost: 2.0,
};
