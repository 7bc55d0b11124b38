//! Counting with a number for each live region, and no edges.

use num_bigint::BigUint;

use super::memo::{MemoEvent, MemoSearch, RegionId};
use crate::partition::count::path_count::PathCount;
use crate::runtime::{Budget, Meter, Stop, Work};

pub fn tally(mut memo: MemoSearch, meter: &Meter) -> Result<BigUint, Stop> {
    let mut weights = vec![BigUint::from(1_u8)];
    // The partitions so far of the current region, and of those around it.
    let mut sum = BigUint::ZERO;
    let mut outer_sums = Vec::new();
    loop {
        match memo.advance(meter)? {
            MemoEvent::Enter => memo.budget.push(&mut outer_sums, std::mem::take(&mut sum))?,
            MemoEvent::Reach(region) => sum += &weights[region as usize],
            MemoEvent::Leave => {
                let Some(outer) = outer_sums.pop() else { return Ok(sum) };
                let weight = std::mem::replace(&mut sum, outer);
                sum += &weight;
                let is_kept = weight != BigUint::ZERO && memo.remembers();
                let region = is_kept.then(|| keep(weight, &mut weights, &memo.budget)).transpose()?;
                memo.settle(region);
            }
            MemoEvent::Pause => memo.pause(meter)?,
        }
        meter.charge(work_of(&sum));
    }
}

/// Stores the number of partitions of the next live region, and gives its id.
pub fn keep(weight: BigUint, weights: &mut Vec<BigUint>, budget: &Budget) -> Result<RegionId, Stop> {
    budget.take(weight.heap_bytes())?;
    budget.push(weights, weight)?;
    Ok(weights.len() as RegionId - 1)
}

/// The cost of an addition that gives this sum.
pub fn work_of(sum: &BigUint) -> Work {
    15 + sum.bits() / 32
}
