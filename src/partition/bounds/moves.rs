//! A lower bound on the cells that must leave their old group.
//!
//! Each move takes a cell out of one group and into one other. So count what the groups that hold too much must lose,
//! heaviest cells first, or else what those that hold too little must gain.

use std::collections::BinaryHeap;

use crate::partition::model::{Problem, Start};
use crate::partition::result::HOLE;
use crate::partition::rules::Amount;
use crate::partition::runtime::Meter;

pub async fn least_moves(problem: &Problem, start: &Start, meter: &Meter) -> u64 {
    // By old group: the values of the cells that may stay.
    let mut kept: Vec<BinaryHeap<u32>> = meter.filled(BinaryHeap::new(), problem.k).await;
    let mut held = meter.filled(Amount::default(), problem.k).await;
    let mut lost = 0;
    for node in problem.graph.cells().filter(|&node| start.old[node] != HOLE) {
        let old = start.old[node];
        if old as usize >= problem.k || problem.pin(node).is_some_and(|class| !start.can_stay(node, class)) {
            lost += 1;
        } else {
            kept[old as usize].push(problem.values[node]);
            held[old as usize] += problem.amount(node);
        }
        meter.spend(15).await;
    }
    let mut gained = 0;
    for ((mut values, mut amount), &class) in kept.into_iter().zip(held).zip(&start.class_of_number) {
        let windows = problem.classes[class].windows;
        let lacking = windows.zip(amount, |window, amount| window.min.saturating_sub(amount));
        gained += lacking.size.max(lacking.sum.div_ceil(problem.heaviest.max(1).into()));
        while (amount.size > windows.size.max || amount.sum > windows.sum.max)
            && let Some(value) = values.pop()
        {
            (amount, lost) = (amount - Amount { size: 1, sum: value.into() }, lost + 1);
            meter.spend(30).await;
        }
        meter.spend(10).await;
    }
    lost.max(u64::saturating_sub(gained, start.new_cells))
}
