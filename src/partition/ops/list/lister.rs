//! The complete search that a listing runs.

use std::sync::Arc;

use super::dag_walk::DagWalk;
use super::writer::{ListWriter, MaskWriter};
use crate::partition::count::regions::{CellOrder, group_search};
use crate::partition::exact::cover::{self, CoverSearch};
use crate::partition::exact::{GroupSearch, Step};
use crate::partition::graph::BitLayout;
use crate::partition::model::{Numbering, Problem, Solution, subsets};
use crate::partition::result::{Ended, Labelling};
use crate::runtime::{Budget, MILLISECOND, Meter, Settings, Stop, Work};

/// The most set-up that a listing accepts before its second result.
const LONGEST_SET_UP: Work = 2000 * MILLISECOND;

/// With fewer groups, each candidate is used too seldom to be worth storing.
const FEWEST_COVER_GROUPS: usize = 4;

/// A larger DAG would pause the listing noticeably when it is freed.
const MOST_DAG_BYTES: usize = 1 << 28;

#[derive(Debug, Clone)]
pub enum Lister {
    Walk64(Box<DagWalk<MaskWriter<u64>>>),
    Walk128(Box<DagWalk<MaskWriter<u128>>>),
    Walk(Box<DagWalk<ListWriter>>),
    Cover(Box<CoverSearch>),
}

impl Lister {
    pub fn new(
        places: usize,
        problem: &Arc<Problem>,
        first: &Solution,
        settings: Settings,
        meter: &Meter,
    ) -> Result<Self, Stop> {
        // Where sums rule nothing out, the first free cell is as good a choice as the scarcest. On a
        // small grid, remembering regions gains more than that choice does.
        let budget = &Budget::new(settings.memory);
        if (problem.heaviest > 0 || problem.candidates.is_some())
            && BitLayout::of::<u128>(problem.graph.lattice()).is_none()
            && problem.k >= FEWEST_COVER_GROUPS
            && cover::listing_cost(problem).is_some_and(|cost| cost <= LONGEST_SET_UP)
            && let Ok(Some(matrix)) = Ended::split(meter.finish(cover::matrix(problem, budget, meter)))?
        {
            let mut cover = Box::new(CoverSearch::new(problem, matrix, settings.seed, meter)?);
            cover.start_at(first, meter)?;
            return Ok(Self::Cover(cover));
        }
        let brancher = group_search(problem, order(places, problem), LONGEST_SET_UP, budget, meter)?;
        Self::dag_walk(places, problem, brancher, budget.left(), meter)
    }

    pub fn dag_walk(
        places: usize,
        problem: &Arc<Problem>,
        brancher: Box<dyn GroupSearch>,
        memory: usize,
        meter: &Meter,
    ) -> Result<Self, Stop> {
        let k = problem.k;
        let memory = memory.min(MOST_DAG_BYTES);
        let is_in_order = brancher.is_in_reading_order();
        Ok(if is_in_order && MaskWriter::<u64>::accepts(places, problem) {
            Self::Walk64(Box::new(DagWalk::new(brancher, MaskWriter::new(problem, meter)?, k, memory)))
        } else if is_in_order && MaskWriter::<u128>::accepts(places, problem) {
            Self::Walk128(Box::new(DagWalk::new(brancher, MaskWriter::new(problem, meter)?, k, memory)))
        } else {
            Self::Walk(Box::new(DagWalk::new(brancher, ListWriter::new(places, problem, meter)?, k, memory)))
        })
    }

    /// About the most work that [`new`](Self::new) takes.
    pub fn set_up(problem: &Problem) -> Work {
        subsets::estimate(problem)
            .map(|estimate| estimate.cost)
            .filter(|&cost| cost <= LONGEST_SET_UP)
            .unwrap_or(0)
    }

    /// Writes the next partition, unless that takes more than about `patience`.
    pub fn next(
        &mut self,
        problem: &Problem,
        numbering: &mut Numbering,
        patience: Work,
        meter: &Meter,
    ) -> Result<Step, Stop> {
        let start = meter.total();
        loop {
            let step = if let Self::Cover(cover) = self {
                let step = cover.advance(meter);
                if step == Step::Found {
                    numbering.write(problem, cover.solution(), meter)?;
                }
                step
            } else {
                self.stream(&mut numbering.labelling, meter, |_| false)
            };
            if step != Step::Paused || meter.total() - start >= patience {
                return Ok(step);
            }
            meter.spend(0)?;
        }
    }

    /// Like [`DagWalk::advance`]. Exact cover's results are numbered by a pass that can be stopped, so it only pauses.
    #[inline]
    pub fn stream(
        &mut self,
        partition: &mut Labelling,
        meter: &Meter,
        wants_more: impl FnMut(&mut Labelling) -> bool,
    ) -> Step {
        match self {
            Self::Walk64(walk) => walk.advance(partition, meter, wants_more),
            Self::Walk128(walk) => walk.advance(partition, meter, wants_more),
            Self::Walk(walk) => walk.advance(partition, meter, wants_more),
            Self::Cover(_) => Step::Paused,
        }
    }
}

/// Reading order makes more regions, and far more along long rows. It pays where results stream, and
/// numbering them would cost more than finding them.
fn order(places: usize, problem: &Problem) -> CellOrder {
    let has_short_rows = problem
        .graph
        .lattice()
        .is_none_or(|lattice| !lattice.transposed || 2 * lattice.height <= 3 * lattice.width);
    let streams = problem.heaviest == 0 && MaskWriter::<u128>::accepts(places, problem);
    if streams && has_short_rows { CellOrder::Reading } else { CellOrder::Corner }
}
