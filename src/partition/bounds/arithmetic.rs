//! Refutations from the values and windows alone, without regard to where the cells lie.

use num_integer::gcd;

use crate::partition::model::Problem;
use crate::partition::result::{Cause, Ended, cause, least_or_most};
use crate::partition::rules::{Capacity, CheckedRules, Measure, Quantity, Window, Windows};
use crate::runtime::Meter;
use crate::text::counted;

/// The total of every quantity must be enough and not too much for k groups.
pub fn totals(rules: &CheckedRules) -> Result<(), Cause> {
    let cells = rules.cell_count();
    let k = rules.k;
    if cells < k as u64 {
        return Err(cause!(Totals, "{} can't make {}", counted(cells, "cell"), counted(k as u64, "group"))
            .under_any_balance());
    }
    for quantity in &rules.quantities {
        total_of(quantity, k).map_err(|cause| match quantity.measure {
            Measure::Size => cause.on(Measure::Size),
            valued => cause.on(Measure::Sum).about(valued),
        })?;
    }
    Ok(())
}

fn total_of(quantity: &Quantity, k: usize) -> Result<(), Cause> {
    let measure = quantity.measure;
    let total = quantity.total;
    let noun = quantity.measure.noun();
    let (entries, groups_each) = if quantity.is_shared() { (1, k) } else { (k, 1) };
    let mut capacity = Capacity::default();
    for group in 0..entries {
        let mut window = quantity.of(group).window;
        if window.is_empty() {
            return Err(match (quantity.is_equal, measure) {
                (true, Measure::Size) => {
                    cause!(Totals, "the number of cells, {total}, does not divide by {k}")
                }
                (true, _) => cause!(Totals, "the total {total} does not divide by {k}"),
                _ => cause!(
                    Totals,
                    "no whole {noun} is near enough to the target of group {group}: round the rule (`rounded`, \
                     or `~` after its text), or widen it"
                ),
            });
        }
        if measure == Measure::Size {
            window = window.intersection(Window::POSITIVE);
            if window.is_empty() {
                return Err(cause!(
                    Totals,
                    "the rule for sizes gives group {group} no cells, but groups are never empty"
                ));
            }
        }
        capacity = capacity + Capacity::of(window, groups_each);
    }
    let Some(held) = capacity.exceeded_by(total) else { return Ok(()) };
    let side = least_or_most(held > u128::from(total));
    Err(cause!(Totals, "the rule for {noun}s adds up to {side} {held}, but the grid has {total}"))
}

/// The heaviest cell must fit a group of otherwise light ones, and the other way round.
pub fn extremes(problem: &Problem, meter: &Meter) -> Result<(), Ended> {
    let Windows { size, sum } = problem.hull;
    let lightest = u64::from(problem.lightest);
    let heaviest = u64::from(problem.heaviest);
    let (value, reach, allowed) =
        match (heaviest + (size.min - 1) * lightest, lightest + (size.max - 1) * heaviest) {
            (least, _) if least > sum.max => (heaviest, least, sum.max),
            (_, most) if most < sum.min => (lightest, most, sum.min),
            _ => return Ok(()),
        };
    for node in problem.graph.cells() {
        if problem.amount(node).sum == value {
            let cell = problem.graph.site(node);
            let side = least_or_most(reach > allowed);
            let other_side = least_or_most(reach < allowed);
            let cause = cause!(
                ExtremeCell,
                "the cell at {cell} holds {value}, so its group sums to {side} {reach}, but must sum to \
                 {other_side} {allowed} for all groups to meet the rule"
            );
            return Err(cause.at(cell).on(Measure::Sum).given_sizes(value <= allowed).into());
        }
        meter.spend(1)?;
    }
    Ok(())
}

/// Each group's size must suit its own sum. They can clash if one rule is a list and the other `equal`.
pub fn conflicts(problem: &Problem, meter: &Meter) -> Result<(), Ended> {
    for class in &problem.classes {
        meter.spend(5)?;
        let group = class.numbers[0];
        let Windows { size, sum } = class.windows;
        let (cells, reach, allowed) =
            match (size.min * u64::from(problem.lightest), size.max * u64::from(problem.heaviest)) {
                (least, _) if least > sum.max => (size.min, least, sum.max),
                (_, most) if most < sum.min => (size.max, most, sum.min),
                _ => continue,
            };
        let cells = counted(cells, "cell");
        let side = least_or_most(reach > allowed);
        let other_side = least_or_most(reach < allowed);
        return Err(cause!(
            Totals,
            "group {group} has {side} {cells}, so it sums to {side} {reach}, but must sum to {other_side} \
             {allowed}"
        )
        .into());
    }
    Ok(())
}

/// If all values leave one remainder, a group's size fixes the remainder of its sum. Each window must
/// hold such a sum, and those sums must be able to add up to the total.
pub fn remainders(problem: &Problem, meter: &Meter) -> Result<(), Ended> {
    let lightest = problem.lightest;
    let heaviest = problem.heaviest;
    let step = problem.value_step;
    let mut capacity = Capacity::default();
    for class in &problem.classes {
        let Windows { size, sum } = class.windows;
        let modulus = if size.is_exact() && step > 0 { step } else { gcd(step, lightest).max(1) };
        let remainder = lightest % modulus;
        let unit = u64::from(modulus);
        let wanted = size.min * u64::from(remainder) % unit;
        let first = sum.min + (wanted + unit - sum.min % unit) % unit;
        if first > sum.max {
            let cause = match remainder {
                0 => {
                    cause!(Remainder, "every value is a multiple of {modulus}, so no group can sum to {sum}")
                }
                _ => cause!(
                    Remainder,
                    "every value is {remainder} more than a multiple of {modulus}, so no group of size {size} \
                     can sum to {sum}"
                ),
            };
            return Err(cause.on(Measure::Sum).given_sizes(remainder > 0).into());
        }
        let by_remainder = Window::new(first, sum.max - (sum.max - first) % unit);
        let by_size = Window::new(size.min * u64::from(lightest), size.max * u64::from(heaviest));
        capacity = capacity + Capacity::of(by_remainder.intersection(by_size), class.numbers.len());
        meter.spend(30)?;
    }
    let total = problem.total.sum;
    let Some(held) = capacity.exceeded_by(total) else { return Ok(()) };
    let side = least_or_most(held > u128::from(total));
    let end =
        format!("so groups that meet the rules sum to {side} {held} together, but the grid has {total}");
    let cause = match step {
        0 => cause!(Remainder, "every value is {lightest}, {end}"),
        1 => cause!(Totals, "the values run from {lightest} to {heaviest}, {end}"),
        _ => cause!(Remainder, "the values run from {lightest} to {heaviest} in steps of {step}, {end}"),
    };
    Err(cause.into())
}
