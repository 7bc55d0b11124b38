//! The dynamic program over remaining regions: cut off the group of one free cell in every way, and
//! remember what came of the cells that are left.

mod catalogue;
mod cutter;
mod graph;
mod paths;
mod picker;
mod survey;
mod table;

use std::sync::Arc;

use num_bigint::BigUint;

use super::Urn;
use super::weight::Weight;
use crate::partition::model::Problem;
use crate::partition::runtime::{Budget, MILLISECOND, Meter, OutOfMemory, Settings, Work};
pub use catalogue::Order;
pub use cutter::Cutter;
pub use graph::{Graph, Groups};
pub use paths::Paths;
pub use survey::{EMPTY, Node, Survey, Visit};
pub use table::{Entry, Table};

/// The most that a count spends on listing the valid groups.
const LONGEST_SET_UP: Work = 60_000 * MILLISECOND;

/// Whether the valid groups are likely few enough to list.
pub fn is_promising(problem: &Problem) -> bool {
    cutter::has_few_groups(problem, LONGEST_SET_UP)
}

pub async fn count(
    problem: &Arc<Problem>,
    settings: Settings,
    meter: &Meter,
) -> Result<BigUint, OutOfMemory> {
    tally(survey(problem, settings.memory, meter).await, meter).await
}

/// Gives `None` if there is no partition.
pub async fn urn(
    problem: &Arc<Problem>,
    settings: Settings,
    meter: &Meter,
) -> Result<Option<Arc<dyn Urn>>, OutOfMemory> {
    let paths = Paths::new(survey(problem, settings.memory, meter).await, meter).await?;
    Ok(paths.map(|paths| Arc::new(paths) as _))
}

async fn survey(problem: &Arc<Problem>, mut memory: usize, meter: &Meter) -> Survey {
    let cutter = Cutter::new(problem, Order::Corner, LONGEST_SET_UP, &mut memory, meter).await;
    Survey::new(cutter, memory)
}

/// Counts the partitions. It keeps a number for each live region, and no edges.
pub async fn tally(mut survey: Survey, meter: &Meter) -> Result<BigUint, OutOfMemory> {
    let mut weights = vec![BigUint::from(1_u8)];
    // The partitions so far of the current region, and of those around it.
    let (mut sum, mut outer_sums) = (BigUint::ZERO, Vec::new());
    loop {
        match survey.advance(meter)? {
            Visit::Enter => survey.budget.push(&mut outer_sums, std::mem::take(&mut sum))?,
            Visit::Reach(node) => sum += &weights[node as usize],
            Visit::Leave => {
                let Some(outer) = outer_sums.pop() else { return Ok(sum) };
                let weight = std::mem::replace(&mut sum, outer);
                sum += &weight;
                let is_kept = weight != BigUint::ZERO && survey.remembers();
                let node = is_kept.then(|| keep(weight, &mut weights, &mut survey.budget)).transpose()?;
                survey.settle(node);
            }
            Visit::Pause => survey.pause(meter).await,
        }
        meter.charge(work_of(&sum));
    }
}

/// Stores the weight of the next node.
fn keep(weight: BigUint, weights: &mut Vec<BigUint>, budget: &mut Budget) -> Result<Node, OutOfMemory> {
    budget.take(weight.heap_bytes())?;
    budget.push(weights, weight)?;
    Ok(weights.len() as Node - 1)
}

/// The cost of an addition that gives this sum.
fn work_of(sum: &BigUint) -> Work {
    15 + sum.bits() / 32
}
