//! Refutations from the numbers alone, wherever they lie.

use crate::partition::model::{Problem, gcd};
use crate::partition::result::Cause;
use crate::partition::rules::{Capacity, Measure, Rules, Window};
use crate::partition::runtime::Meter;

/// The cells, and the total value, must be enough and not too much for k groups.
pub fn totals(rules: &Rules) -> Result<(), Cause> {
    let (cells, k) = (rules.total(Measure::Size), rules.k);
    if cells < k as u64 {
        return Err(Cause::TooFewCells { cells, k });
    }
    for measure in Measure::BOTH {
        let (quotas, total) = (rules.quotas(measure), rules.total(measure));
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
            capacity.add(window, groups_each);
        }
        if !capacity.holds(total) {
            let bound = if capacity.least > total.into() { capacity.least } else { capacity.most };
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
    for site in problem.sites() {
        if problem.values[site] == value {
            return Err(Cause::Extreme { cell: problem.layout.cell_of(site), value, reach, allowed });
        }
        meter.spend(1).await;
    }
    Ok(())
}

/// Each group's size must suit its own sum. This is how a list for one rule meets `equal` for the other.
pub async fn conflicts(problem: &Problem, meter: &Meter) -> Result<(), Cause> {
    for class in &problem.classes {
        let (group, size, sum) = (class.groups[0] as usize, class.bounds.size, class.bounds.sum);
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

/// If all values leave one remainder, a group's size fixes the remainder of its sum.
pub fn remainders(problem: &Problem) -> Result<(), Cause> {
    for class in &problem.classes {
        let (size, sum) = (class.bounds.size, class.bounds.sum);
        let modulus = match problem.value_step {
            step if size.is_exact() && step > 0 => step,
            step => gcd(step, problem.lightest),
        };
        let Some(remainder) = problem.lightest.checked_rem(modulus) else { continue };
        let wanted = size.min * u64::from(remainder) % u64::from(modulus);
        let first_sum =
            sum.min + (wanted + u64::from(modulus) - sum.min % u64::from(modulus)) % u64::from(modulus);
        if first_sum > sum.max {
            return Err(Cause::Remainder { modulus, remainder, size, sum });
        }
    }
    Ok(())
}
