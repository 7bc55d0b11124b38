//! The complete search that a listing runs.

use std::sync::Arc;

use crate::partition::control::{MILLISECOND, Meter, Work};
use crate::partition::engines::Step;
use crate::partition::engines::backtrack::{Backtrack, Width};
use crate::partition::engines::cover::{self, Cover};
use crate::partition::find::Settings;
use crate::partition::problem::{Numbering, Problem};

/// The most set-up that a listing accepts before its second result.
const LONGEST_SET_UP: Work = 2000 * MILLISECOND;

/// With fewer groups, each candidate is used too seldom to be worth storing.
const FEWEST_COVER_GROUPS: usize = 4;

#[derive(Debug, Clone)]
pub enum Lister {
    Backtrack(Backtrack),
    Cover(Box<Cover>),
}

impl Lister {
    pub async fn new(problem: &Arc<Problem>, settings: Settings, meter: &Meter) -> Self {
        // Where sums rule nothing out, the first free cell is as good a choice as the scarcest.
        if problem.heaviest > 0
            && problem.k >= FEWEST_COVER_GROUPS
            && cover::listing_cost(problem).is_some_and(|cost| cost <= LONGEST_SET_UP)
            && let Ok(Some(cover)) = cover::prepare(problem, settings.memory, settings.seed, meter).await
        {
            return Self::Cover(Box::new(cover));
        }
        Self::Backtrack(Backtrack::new(problem, Width::of(problem), settings.memory, meter).await)
    }

    /// Writes the next partition, and returns whether there was one.
    pub async fn next(&mut self, problem: &Problem, numbering: &mut Numbering, meter: &Meter) -> bool {
        loop {
            let (step, solution) = match self {
                Self::Backtrack(search) => (search.advance(meter), search.solution()),
                Self::Cover(search) => (search.advance(meter), search.solution()),
            };
            match step {
                Step::Found => {
                    numbering.write(problem, solution, meter).await;
                    return true;
                }
                Step::Exhausted => return false,
                Step::Paused => meter.spend(0).await,
            }
        }
    }
}
