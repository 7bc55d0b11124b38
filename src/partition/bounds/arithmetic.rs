//! Refutations from the numbers alone, wherever they lie.

use num_integer::gcd;

use crate::partition::model::Problem;
use crate::partition::result::Cause;
use crate::partition::rules::{Capacity, CheckedRules, Measure, Window, Windows};
use crate::partition::runtime::Meter;

/// The cells, and the total value, must be enough and not too much for k groups.
pub fn totals(rules: &CheckedRules) -> Result<(), Cause> {
    let (cells, k) = (rules.total.size, rules.k);
    if cells < k as u64 {
        return Err(Cause::TooFewCells { cells, k });
    }
    for measure in Measure::ALL {
        let (quotas, total) = (&rules.quotas[measure], rules.total[measure]);
        let (entries, groups_each) = if quotas.is_shared() { (1, k) } else { (k, 1) };
        let mut capacity = Capacity::default();
        for group in 0..entries {
            let mut window = quotas.of(group).window;
            if window.is_empty() {
                return Err(if quotas.is_equal {
                    Cause::Indivisible { measure, total, k }
                } else {
                    Cause::NoWholeAmount { measure, group }
                });
            }
            if measure == Measure::Size {
                window = window.intersection(Window::POSITIVE);
                if window.is_empty() {
                    return Err(Cause::EmptyGroup { group });
                }
            }
            capacity = capacity + Capacity::of(window, groups_each);
        }
        if let Some(bound) = capacity.exceeded_by(total) {
            return Err(Cause::Capacity { measure, total, bound });
        }
    }
    Ok(())
}

/// The heaviest cell must fit a group of otherwise light ones, and the other way round.
pub async fn extremes(problem: &Problem, meter: &Meter) -> Result<(), Cause> {
    let (size, sum) = (problem.hull.size, problem.hull.sum);
    let (lightest, heaviest) = (u64::from(problem.lightest), u64::from(problem.heaviest));
    let (value, reach, allowed) =
        match (heaviest + (size.min - 1) * lightest, lightest + (size.max - 1) * heaviest) {
            (least, _) if least > sum.max => (problem.heaviest, least, sum.max),
            (_, most) if most < sum.min => (problem.lightest, most, sum.min),
            _ => return Ok(()),
        };
    for node in problem.graph.cells() {
        if problem.values[node] == value {
            return Err(Cause::Extreme { cell: problem.graph.cell_of(node), value, reach, allowed });
        }
        meter.spend(1).await;
    }
    Ok(())
}

/// Each group's size must suit its own sum. This is how a list for one rule meets `equal` for the other.
pub async fn conflicts(problem: &Problem, meter: &Meter) -> Result<(), Cause> {
    for class in &problem.classes {
        let (group, size, sum) = (class.numbers[0] as usize, class.windows.size, class.windows.sum);
        let (least, most) = (size.min * u64::from(problem.lightest), size.max * u64::from(problem.heaviest));
        if least > sum.max {
            return Err(Cause::Conflict { group, size: size.min, reach: least, allowed: sum.max });
        }
        if most < sum.min {
            return Err(Cause::Conflict { group, size: size.max, reach: most, allowed: sum.min });
        }
        meter.spend(5).await;
    }
    Ok(())
}

/// If all values leave one remainder, a group's size fixes the remainder of its sum. Each window must
/// hold such a sum, and those sums must be able to add up to the total.
pub async fn remainders(problem: &Problem, meter: &Meter) -> Result<(), Cause> {
    let (lightest, heaviest, step) = (problem.lightest, problem.heaviest, problem.value_step);
    let mut capacity = Capacity::default();
    for class in &problem.classes {
        let Windows { size, sum } = class.windows;
        let modulus = if size.is_exact() && step > 0 { step } else { gcd(step, lightest).max(1) };
        let (remainder, unit) = (lightest % modulus, u64::from(modulus));
        let wanted = size.min * u64::from(remainder) % unit;
        let first = sum.min + (wanted + unit - sum.min % unit) % unit;
        if first > sum.max {
            return Err(Cause::Remainder { modulus, remainder, size, sum });
        }
        let by_remainder = Window::new(first, sum.max - (sum.max - first) % unit);
        let by_size = Window::new(size.min * u64::from(lightest), size.max * u64::from(heaviest));
        capacity = capacity + Capacity::of(by_remainder.intersection(by_size), class.numbers.len());
        meter.spend(30).await;
    }
    let total = problem.total.sum;
    capacity
        .exceeded_by(total)
        .map_or(Ok(()), |bound| Err(Cause::PossibleSums { lightest, heaviest, step, total, bound }))
}
