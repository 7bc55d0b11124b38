//! The engines that the portfolio can run.

use std::sync::{Arc, OnceLock};

use crate::partition::bounds::{
    bin_packing, bottleneck, compositions, misfit, skeletons, straddle, sum_bound,
};
use crate::partition::exact::{backtrack, cover, hard_spot, matching, tree};
use crate::partition::local::find::{self, Finish};
use crate::partition::local::{beam, deal, divide, marks, path};
use crate::partition::model::{Matrix, Problem, Solution};
use crate::partition::result::Ended;
use crate::runtime::{Budget, Meter, Settings, Stop};

/// A method of finding a partition or proving that there is none. `docs/design.md` has a table of what each accepts and is best
/// at.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Engine {
    Path,
    Blocks,
    Matching,
    Tree,
    Cover,
    Divide,
    Anneal,
    SubsetSum,
    Recut,
    Deal,
    Marks,
    Beam,
    BinPacking,
    Compositions,
    Misfit,
    Skeletons,
    Straddle,
    SumBound,
    Bottleneck,
    Backtrack,
}

/// What the engines of one thread work with.
#[derive(Clone)]
pub struct Lane {
    pub problem: Arc<Problem>,
    pub settings: Settings,
    /// The number of the lane's thread. The thread that called the search has 0.
    pub index: usize,
    /// Exact cover's candidates, or `None` if they don't fit. Lane 0 lists them for all.
    matrix: Arc<OnceLock<Option<Arc<Matrix>>>>,
}

impl Engine {
    /// Whether the engine can honour every rule of the problem. Each engine's own module says when.
    pub fn accepts(self, lane: &Lane) -> bool {
        let problem = &*lane.problem;
        match self {
            Self::Path => path::accepts(problem),
            Self::Blocks => !problem.has_pins() || !problem.graph.is_grid(),
            Self::Matching => matching::accepts(problem),
            Self::Cover => cover::listing_cost(problem).is_some(),
            Self::Anneal => find::accepts(problem, Finish::Focus),
            Self::SubsetSum => find::accepts(problem, Finish::SubsetSum),
            Self::Recut => find::accepts(problem, Finish::Taut),
            Self::SumBound => sum_bound::accepts(problem, &lane.budget()),
            Self::Bottleneck => bottleneck::accepts(problem, &lane.budget()),
            Self::Skeletons => skeletons::accepts(problem, &lane.budget()),
            Self::Straddle => straddle::accepts(problem),
            Self::Deal => deal::accepts(problem),
            Self::Marks => marks::accepts(problem),
            Self::Beam => beam::accepts(problem),
            Self::Tree => tree::accepts(problem),
            Self::BinPacking => bin_packing::accepts(problem),
            Self::Compositions => compositions::accepts(problem),
            Self::Misfit => misfit::accepts(problem),
            Self::Divide | Self::Backtrack => true,
        }
    }

    /// Whether another seed makes the engine try other things. Only then is it of use on a second thread.
    pub fn is_randomized(self) -> bool {
        matches!(
            self,
            Self::Blocks
                | Self::Cover
                | Self::Divide
                | Self::Anneal
                | Self::SubsetSum
                | Self::Recut
                | Self::Deal
                | Self::Marks
                | Self::Beam
        )
    }

    /// Whether the engine goes over the whole map, perhaps several times, before it first lets another engine run.
    pub fn has_long_first_turn(self) -> bool {
        matches!(self, Self::Bottleneck | Self::Divide)
    }

    /// Runs the engine as a coroutine. Gives `None` if it has nothing more to try.
    pub async fn run(self, lane: &Lane, meter: &Meter) -> Result<Option<Solution>, Ended> {
        let problem = &lane.problem;
        let seed = lane.seed();
        let budget = &lane.budget();
        // Each engine is boxed, so that a search pays only for the state of the engines that it starts.
        let anneal = |finish, seed| Box::pin(find::anneal(problem, finish, seed, meter));
        Ok(match self {
            Self::Path => path::cut(problem, seed, meter)?,
            Self::Blocks => {
                let threads = if lane.index == 0 { lane.settings.threads } else { 1 };
                Box::pin(find::short_borders(problem, !lane.settings.compact, threads, seed, meter)).await?
            }
            Self::Matching => Some(matching::decide(problem, seed, meter)?),
            Self::Cover => match Box::pin(lane.matrix(meter)).await? {
                Some(matrix) => Some(Box::pin(cover::decide(problem, matrix, budget, seed, meter)).await?),
                // Exact cover's candidates did not fit in memory. Annealing runs instead, since backtracking alone would seldom
                // finish.
                None if Self::Anneal.accepts(lane) => Some(anneal(Finish::Focus, !seed).await?),
                None => None,
            },
            Self::Anneal => Some(anneal(Finish::Focus, seed).await?),
            Self::SubsetSum => Some(anneal(Finish::SubsetSum, !seed).await?),
            Self::Recut => Some(anneal(Finish::Taut, seed.rotate_left(32) ^ 1).await?),
            Self::Deal => Box::pin(deal::find(problem, seed, meter)).await?,
            Self::Marks => Box::pin(marks::find(problem, budget, seed, meter)).await?,
            Self::Beam => Box::pin(beam::find(problem, budget, seed, meter)).await?,
            Self::Tree => Box::pin(tree::decide(problem, budget, seed, meter)).await?,
            Self::Divide => Some(Box::pin(divide::find(problem, seed, meter)).await?),
            Self::BinPacking => Box::pin(bin_packing::check(problem, meter)).await.map(|()| None)?,
            Self::Compositions => compositions::check(problem, budget, meter).await.map(|()| None)?,
            Self::Misfit => Box::pin(misfit::check(problem, meter)).await.map(|()| None)?,
            Self::Skeletons => Box::pin(skeletons::check(problem, meter)).await.map(|()| None)?,
            Self::Straddle => Box::pin(straddle::check(problem, meter)).await.map(|()| None)?,
            Self::SumBound => Box::pin(hard_spot::check(problem, meter)).await.map(|()| None)?,
            Self::Bottleneck => Box::pin(bottleneck::check(problem, budget, meter)).await.map(|()| None)?,
            Self::Backtrack => Some(Box::pin(backtrack::decide(problem, budget, meter)).await?),
        })
    }
}

impl Lane {
    pub fn first(problem: &Arc<Problem>, settings: Settings) -> Self {
        Self { problem: Arc::clone(problem), settings, index: 0, matrix: Arc::default() }
    }

    pub fn other(&self, index: usize) -> Self {
        Self { index, ..self.clone() }
    }

    /// This lane on a problem with narrower windows.
    pub fn narrowed(&self, share: f64, meter: &Meter) -> Result<Self, Stop> {
        let settings = Settings { seed: self.settings.seed ^ share.to_bits(), ..self.settings };
        Ok(Self { problem: Arc::new(self.problem.narrowed(share, meter)?), settings, ..self.clone() })
    }

    /// The lane's own seed. The seeds of the lanes lie far apart, so that none is the next seed that a user would try.
    fn seed(&self) -> u64 {
        self.settings.seed.wrapping_add((self.index as u64) << 48)
    }

    /// The memory that one engine may take, besides exact cover's candidates. On lane 0 it is an eighth of the limit with any
    /// number of threads, so that adding threads never switches an engine off. The other lanes share another eighth.
    fn budget(&self) -> Budget {
        let sharers = if self.index == 0 { 1 } else { self.settings.threads };
        Budget::new(self.settings.memory / 8 / sharers)
    }

    /// Wakes the other threads if they still wait for exact cover's candidates, and tells them that none will come.
    pub fn release_others(&self) {
        self.matrix.get_or_init(|| None);
    }

    /// Exact cover's candidates, if they fit. Lane 0 lists them, and the other lanes wait for that.
    async fn matrix(&self, meter: &Meter) -> Result<Option<Arc<Matrix>>, Ended> {
        if self.index > 0 {
            let fits = |matrix: &Arc<Matrix>| {
                self.budget().has(cover::search_bytes(&self.problem, matrix.candidates.len()))
            };
            return Ok(self.matrix.wait().clone().filter(fits));
        }
        let matrix = cover::matrix(&self.problem, &Budget::new(self.settings.memory / 8 * 5), meter).await?;
        Ok(self.matrix.get_or_init(|| matrix).clone())
    }
}
