//! The complete search that a listing runs.

use std::sync::Arc;

use super::painter::{Lists, Masks};
use super::tour::Tour;
use crate::Grid;
use crate::partition::count::regions::{Cutter, Order};
use crate::partition::exact::Step;
use crate::partition::exact::backtrack::Width;
use crate::partition::exact::cover::{self, Cover};
use crate::partition::model::{Numbering, Problem};
use crate::partition::result::Partition;
use crate::partition::runtime::{MILLISECOND, Meter, Settings, Work};

/// The most set-up that a listing accepts before its second result.
const LONGEST_SET_UP: Work = 2000 * MILLISECOND;

/// With fewer groups, each candidate is used too seldom to be worth storing.
const FEWEST_COVER_GROUPS: usize = 4;

/// A larger graph would pause the listing noticeably when it is freed.
const LARGEST_GRAPH: usize = 1 << 28;

#[derive(Debug, Clone)]
pub enum Lister {
    Tour64(Box<Tour<Masks<u64>>>),
    Tour128(Box<Tour<Masks<u128>>>),
    Tour(Box<Tour<Lists>>),
    Cover(Box<Cover>),
}

impl Lister {
    pub async fn new(grid: &Grid, problem: &Arc<Problem>, settings: Settings, meter: &Meter) -> Self {
        // Where sums rule nothing out, the first free cell is as good a choice as the scarcest. On a
        // small grid, remembering regions gains more than that choice does.
        if problem.heaviest > 0
            && Width::of(problem) == Width::Words
            && problem.k >= FEWEST_COVER_GROUPS
            && cover::listing_cost(problem).is_some_and(|cost| cost <= LONGEST_SET_UP)
            && let Ok(Some(cover)) = cover::prepare(problem, settings.memory, settings.seed, meter).await
        {
            return Self::Cover(Box::new(cover));
        }
        let (order, mut memory) = (order(grid, problem), settings.memory);
        let cutter = Cutter::new(problem, order, LONGEST_SET_UP, &mut memory, meter).await;
        Self::tour(grid, problem, cutter, memory, meter).await
    }

    pub async fn tour(
        grid: &Grid,
        problem: &Arc<Problem>,
        cutter: Cutter,
        memory: usize,
        meter: &Meter,
    ) -> Self {
        let (k, memory) = (problem.k, memory.min(LARGEST_GRAPH));
        let is_in_order = cutter.is_in_reading_order(problem);
        if is_in_order && Masks::<u64>::applies(grid, problem) {
            Self::Tour64(Box::new(Tour::new(cutter, Masks::new(grid, problem, meter).await, k, memory)))
        } else if is_in_order && Masks::<u128>::applies(grid, problem) {
            Self::Tour128(Box::new(Tour::new(cutter, Masks::new(grid, problem, meter).await, k, memory)))
        } else {
            Self::Tour(Box::new(Tour::new(cutter, Lists::new(grid, problem, meter).await, k, memory)))
        }
    }

    /// Writes the next partition, and returns whether there was one.
    pub async fn next(&mut self, problem: &Problem, numbering: &mut Numbering, meter: &Meter) -> bool {
        loop {
            let step = if let Self::Cover(cover) = self {
                let step = cover.advance(meter);
                if step == Step::Found {
                    numbering.write(problem, cover.solution(), meter).await;
                }
                step
            } else {
                self.stream(&mut numbering.partition, meter, |_| false)
            };
            if step != Step::Paused {
                return step == Step::Found;
            }
            meter.spend(0).await;
        }
    }

    /// Like [`Tour::advance`]. Exact cover can't write a partition without suspending, so it only pauses.
    #[inline]
    pub fn stream(
        &mut self,
        partition: &mut Partition,
        meter: &Meter,
        wants_more: impl FnMut(&Partition) -> bool,
    ) -> Step {
        match self {
            Self::Tour64(tour) => tour.advance(partition, meter, wants_more),
            Self::Tour128(tour) => tour.advance(partition, meter, wants_more),
            Self::Tour(tour) => tour.advance(partition, meter, wants_more),
            Self::Cover(_) => Step::Paused,
        }
    }
}

/// Reading order makes more regions, and far more along long rows. It pays where results stream, and
/// numbering them would cost more than finding them.
fn order(grid: &Grid, problem: &Problem) -> Order {
    let layout = problem.layout;
    let has_short_rows = !layout.transposed || 2 * layout.height <= 3 * layout.width;
    let streams = problem.heaviest == 0 && Masks::<u128>::applies(grid, problem);
    if streams && has_short_rows { Order::Reading } else { Order::Corner }
}
