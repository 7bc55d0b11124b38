//! The heaviest cells as a bin packing problem, wherever they lie (Martello and Toth, "Knapsack Problems", 1990).
//!
//! The other cells count as value that can be shared out in any way. If even so the heavy ones can't be dealt
//! out to the groups, there is no partition.

use crate::partition::graph::Node;
use crate::partition::model::Problem;
use crate::partition::result::{Cause, Ended, cause};
use crate::partition::rules::{Measure, Window, Windows};
use crate::runtime::{Meter, Work};
use crate::text::counted;

/// A cell is heavy if this many such would fill a group.
const HEAVY_FROM: u64 = 16;

/// Sorting more heavy cells would make a stop late.
const MOST_HEAVY: usize = 1 << 18;

/// The search deals out this many cells at most, and recurses once for each.
const MOST_DEALT: usize = 32;

/// The groups that it looks at in all. More would settle longer lists, and make stops later.
const MOST_STEPS: u64 = 4_000_000;

/// A reason lists the values of up to this many cells.
const MOST_LISTED: usize = 12;

/// Any problem with heavy cells. Its reasons need sums that can be put back into the user's units.
pub fn accepts(problem: &Problem) -> bool {
    let Windows { size, sum } = problem.hull;
    problem.binds(Measure::Sum)
        && HEAVY_FROM * u64::from(problem.heaviest) > sum.min
        && (size.is_exact() || problem.unscaled(0, 1) == 0)
}

/// An error is a proof that there is no partition.
pub async fn check(problem: &Problem, meter: &Meter) -> Result<(), Ended> {
    // Each is a value above its inverted node, so that of equal cells the first counts as the heaviest.
    let mut heavy = Vec::new();
    for node in problem.graph.nodes() {
        let value = u64::from(problem.values()[node]);
        if HEAVY_FROM * value > problem.hull.sum.min && heavy.len() < MOST_HEAVY {
            heavy.push(value << 32 | u64::from(!node.0));
        }
        meter.spend(2)?;
    }
    heavy.sort_unstable();
    meter.spend(30 * heavy.len() as Work)?;
    let values: Vec<u64> = heavy.iter().rev().map(|cell| cell >> 32).collect();
    let placed = |cause: Cause| {
        let heaviest = Node(!heavy[heavy.len() - 1] as u32);
        cause.at(problem.graph.site(heaviest)).on(Measure::Sum).given_sizes(problem.unscaled(0, 1) > 0)
    };
    pigeonholes(problem, &values).and_then(|()| waste(problem, &values)).map_err(placed)?;
    deal(problem, &values, meter).await.map_err(|ended| ended.map_cause(placed))
}

/// Of j·k + 1 cells, some group holds j + 1.
fn pigeonholes(problem: &Problem, values: &[u64]) -> Result<(), Cause> {
    let k = problem.k;
    let Windows { size, sum } = problem.hull;
    for (each, cells) in (2..=HEAVY_FROM as usize).zip((k + 1..=values.len()).step_by(k)) {
        let least: u64 = values[cells - each..cells].iter().sum();
        if least > sum.max {
            let value = problem.unscaled(values[cells - 1], 1);
            let least = problem.unscaled(least, size.min);
            let most = problem.unscaled(sum.max, size.min);
            return Err(cause!(
                Packing,
                "{cells} cells hold {value} or more, so one of the {k} groups has {each} of them and sums to at \
                 least {least}, but must sum to at most {most}"
            ));
        }
    }
    Ok(())
}

/// A cell that is more than a group needs leaves that much less for the others.
fn waste(problem: &Problem, values: &[u64]) -> Result<(), Cause> {
    let Some(needed) = problem.classes.iter().map(|class| class.windows.sum.min).min() else { return Ok(()) };
    let ample = &values[..values.partition_point(|&value| value > needed).min(problem.k)];
    let rest = problem.total.sum - ample.iter().sum::<u64>();
    let groups = (problem.k - ample.len()) as u64;
    if rest >= groups * needed || problem.unscaled(0, 1) > 0 {
        return Ok(());
    }
    let cells = counted(ample.len() as u64, "heaviest cell");
    let groups = counted(groups, "group");
    let rest = problem.unscaled(rest, 0);
    let needed = problem.unscaled(needed, 0);
    Err(cause!(
        Packing,
        "without the {cells}, {rest} is left for at least {groups}, but each must sum to at least {needed}"
    ))
}

/// Tries every way with ever more of the heaviest cells, so that a reason names few.
async fn deal(problem: &Problem, values: &[u64], meter: &Meter) -> Result<(), Ended> {
    if problem.classes.len() > MOST_DEALT {
        return Ok(());
    }
    // More groups of one class than there are cells would stay empty.
    let mut bins = Bins { bins: Vec::new(), steps: 0 };
    for class in &problem.classes {
        bins.bins.resize(bins.bins.len() + class.numbers.len().min(MOST_DEALT), (class.windows.sum, 0));
    }
    let spare = problem.total.sum - problem.capacities().sum.least as u64;
    for count in 2..=values.len().min(MOST_DEALT) {
        let before = bins.steps;
        let is_possible = bins.may_take(&values[..count], spare);
        meter.charge(3 * (bins.steps - before));
        meter.pause().await?;
        if !is_possible {
            let listed: Vec<String> =
                values[..count].iter().map(|&value| problem.unscaled(value, 1).to_string()).collect();
            let listed = if count <= MOST_LISTED {
                listed.join(", ")
            } else {
                format!("{} down to {}", listed[0], listed[count - 1])
            };
            let rest = problem.unscaled(
                problem.total.sum - values[..count].iter().sum::<u64>(),
                problem.total.size - count as u64,
            );
            return Err(cause!(
                Packing,
                "however the {count} heaviest cells ({listed}) are dealt out, some group gets more than its \
                 rule allows, or the {rest} in the other cells can't make up what the groups lack"
            )
            .into());
        }
    }
    Ok(())
}

struct Bins {
    /// Each group's window, and what it has.
    bins: Vec<(Window, u64)>,
    steps: u64,
}

impl Bins {
    /// Whether the values may fit, with no more than `spare` beyond the groups' least sums. It says yes if it
    /// runs out of steps.
    fn may_take(&mut self, values: &[u64], spare: u64) -> bool {
        let Some((&value, rest)) = values.split_first().filter(|_| self.steps < MOST_STEPS) else {
            return true;
        };
        self.steps += self.bins.len() as u64;
        (0..self.bins.len()).any(|index| {
            let (window, load) = self.bins[index];
            let beyond = (load + value).saturating_sub(window.min.max(load));
            if load + value > window.max
                || beyond > spare
                || index > 0 && self.bins[index - 1] == (window, load)
            {
                return false;
            }
            self.bins[index].1 += value;
            let is_possible = self.may_take(rest, spare - beyond);
            self.bins[index].1 = load;
            is_possible
        })
    }
}
