//! The heaviest cells as a bin packing problem, wherever they lie (Martello and Toth, "Knapsack Problems", 1990).
//!
//! The other cells count as value that can be shared out in any way. If even so the heavy ones can't be dealt out to the
//! groups, there is no partition.
//!
//! ```text
//! 6 0 6     Two groups with a sum of 10 each: one of them
//! 0 2 0     gets two of the three sixes, and so sums to 12.
//! 6 0 0
//! ```
//!
//! Two counting arguments take one sort of the heavy cells. A search over the ways to deal them out has a fixed number of steps.

use std::cmp::Reverse;

use crate::partition::graph::{NodeId, Place};
use crate::partition::model::Problem;
use crate::partition::result::{Ended, Proof};
use crate::partition::rules::{Amount, Measure, Window, Windows};
use crate::runtime::{Meter, Work, cost};

/// A cell counts as heavy if its value, times this, is more than the least sum that a group may have.
const HEAVY_FROM: u64 = 16;

/// The most cells of high value that the bound looks at. Sorting more would delay the next look at the time limit.
const MOST_HEAVY: usize = 1 << 18;

/// The bin packing search assigns at most this many of the heaviest cells to groups, and recurses once for each.
const MOST_DEALT: usize = 32;

/// How often the search may try a cell in a group, in all. More would decide problems with more heavy cells, and delay a stop.
const MOST_STEPS: u64 = 4_000_000;

/// Whether the bin packing bound applies: some cell's value is a large share of a group's sum, and a proof could convert the
/// rescaled sums back into the user's units.
pub fn accepts(problem: &Problem) -> bool {
    let Windows { size, sum } = problem.hull;
    problem.binds(Measure::Sum)
        && HEAVY_FROM * u64::from(problem.heaviest) > sum.min
        && (size.is_exact() || problem.unscaled(0, 1) == 0)
}

/// Ends with a proof if the cells of highest value can't be assigned to groups within the windows for sums, wherever they lie.
pub async fn check(problem: &Problem, meter: &Meter) -> Result<(), Ended> {
    let mut values = Vec::new();
    let mut heaviest = (0, Reverse(NodeId::NONE));
    meter.for_each(problem.graph.nodes(), cost::SCAN, |node| {
        let value = u64::from(problem.values()[node]);
        if HEAVY_FROM * value > problem.hull.sum.min && values.len() < MOST_HEAVY {
            values.push(value);
            heaviest = heaviest.max((value, Reverse(node)));
        }
    })?;
    values.sort_unstable();
    values.reverse();
    meter.spend(cost::sort(values.len()))?;
    let (_, Reverse(node)) = heaviest;
    let heavy =
        HeavyCells { problem, values, at: problem.graph.place(node), uses_sizes: problem.unscaled(0, 1) > 0 };
    heavy.check_pigeonholes()?;
    heavy.check_waste()?;
    heavy.check_deals(meter).await
}

struct HeavyCells<'a> {
    problem: &'a Problem,
    /// The values of the heavy cells, descending.
    values: Vec<u64>,
    /// The place of the heaviest cell.
    at: Place,
    /// Whether the proof rests on the rule for sizes too. It does if the problem was simplified by subtracting a constant from
    /// every value, which is sound only for exact sizes.
    uses_sizes: bool,
}

impl HeavyCells<'_> {
    /// Of the j·k + 1 heaviest cells, some group must hold j + 1. Refutes the problem if even the lightest j + 1 overfill a
    /// group.
    fn check_pigeonholes(&self) -> Result<(), Proof> {
        let Self { problem, ref values, at, uses_sizes } = *self;
        let k = problem.k;
        let Windows { size, sum } = problem.hull;
        for (each, cells) in (2..=HEAVY_FROM as usize).zip((k + 1..=values.len()).step_by(k)) {
            let least: u64 = values[cells - each..cells].iter().sum();
            if least > sum.max {
                let value = problem.unscaled(values[cells - 1], 1);
                let least = problem.unscaled(least, size.min);
                let most = problem.unscaled(sum.max, size.min);
                return Err(Proof::Pigeonholes { at, cells, value, each, least, most, uses_sizes });
            }
        }
        Ok(())
    }

    /// Refutes the problem if the cells whose value alone exceeds a group's least sum leave too little value for the other
    /// groups.
    fn check_waste(&self) -> Result<(), Proof> {
        let Self { problem, ref values, at, uses_sizes } = *self;
        let needed = problem.hull.sum.min;
        let ample = &values[..values.partition_point(|&value| value > needed).min(problem.k)];
        let rest = problem.total.sum - ample.iter().sum::<u64>();
        let groups = (problem.k - ample.len()) as u64;
        if rest >= groups * needed || uses_sizes {
            return Ok(());
        }
        let [rest, needed] = [rest, needed].map(|sum| problem.unscaled(sum, 0));
        Err(Proof::HeavyCellsWaste { at, cells: ample.len() as u64, rest, groups, needed })
    }

    /// Tries every way to assign the 2 heaviest cells to groups, then the 3 heaviest, and so on, so that a proof names few cells.
    async fn check_deals(&self, meter: &Meter) -> Result<(), Ended> {
        let Self { problem, ref values, at, uses_sizes } = *self;
        if problem.classes.len() > MOST_DEALT {
            return Ok(());
        }
        // Each group is a bin. A class needs at most `MOST_DEALT` bins, since no more cells than that are assigned.
        let mut bins = Bins { bins: Vec::new(), steps: 0 };
        for class in &problem.classes {
            bins.bins.resize(bins.bins.len() + class.numbers.len().min(MOST_DEALT), (class.windows.sum, 0));
        }
        let spare = problem.total.sum - problem.capacities().sum.least as u64;
        for count in 2..=values.len().min(MOST_DEALT) {
            let dealt = &values[..count];
            let before = bins.steps;
            let is_possible = bins.may_take(dealt, spare);
            meter.charge(STEP_WORK * (bins.steps - before));
            meter.pause().await?;
            if !is_possible {
                let rest = problem.total - Amount { size: count as u64, sum: dealt.iter().sum() };
                let rest = problem.unscaled(rest.sum, rest.size);
                let values = dealt.iter().map(|&value| problem.unscaled(value, 1)).collect();
                return Err(Proof::HeavyCellsUndealable { at, values, rest, uses_sizes }.into());
            }
        }
        Ok(())
    }
}

/// The measured work of trying one cell in one group.
const STEP_WORK: Work = 3;

struct Bins {
    /// For each group, its window for sums, and the sum of the values assigned to it so far.
    bins: Vec<(Window, u64)>,
    steps: u64,
}

impl Bins {
    /// Whether the values can be assigned to the groups so that none is overfilled, and the groups exceed their least sums by at
    /// most `spare` in all. A search that runs out of steps says yes.
    fn may_take(&mut self, values: &[u64], spare: u64) -> bool {
        let Some((&value, rest)) = values.split_first() else { return true };
        if self.steps >= MOST_STEPS {
            return true;
        }
        self.steps += self.bins.len() as u64;
        (0..self.bins.len()).any(|index| {
            let (window, load) = self.bins[index];
            let beyond = (load + value).saturating_sub(window.min.max(load));
            let is_like_previous = index > 0 && self.bins[index - 1] == (window, load);
            if load + value > window.max || beyond > spare || is_like_previous {
                return false;
            }
            self.bins[index].1 += value;
            let is_possible = self.may_take(rest, spare - beyond);
            self.bins[index].1 = load;
            is_possible
        })
    }
}
