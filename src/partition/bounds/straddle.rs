//! Refutes a striped grid by the groups that would have to straddle a straight line across it.
//!
//! # Idea
//!
//! The cells on the near side of a line belong to whole groups, except for those that straddling groups take. So those must take
//! a number of cells and a sum that leave just enough for whole groups. A straddling group has a cell in every column between the
//! line and its farthest cell, and the least and greatest values of the columns bound what it can take on each side.
//!
//! # Example
//!
//! ```text
//! 0 1 2 3 4 5 6 7 8 9 | 0 1 2 3 4 5 6 7 8 9      20 such rows, in 25 groups of 16 cells with a mean of 4.5
//! ```
//!
//! A straddling group has at most 8 cells on its smaller side. If that is the left, they reach no further than the 2, and with the 9 and
//! all between, their mean is above 4.5. If it is the right, their mean is below 4.5 likewise. Either way the group takes more
//! than the mean from the left, which has nothing to spare. So no group straddles, and 200 cells are not whole groups of 16.
//!
//! # Invariant
//!
//! Every range holds all amounts that real groups could take, and perhaps more. The bound ignores that groups compete for cells.
//!
//! # Cost
//!
//! For groups of s cells, a line takes s² steps for each straddling group that is tried. For most lines, one or two are enough.

use crate::partition::graph::NodeId;
use crate::partition::model::Problem;
use crate::partition::result::{Ended, Proof};
use crate::runtime::{Meter, cost};

/// The most cells in a group. The work is quadratic in it.
const LARGEST: u64 = 128;

/// The most rows or columns, which keeps their table small.
const MOST_STRIPES: usize = 1 << 12;

/// A line proves nothing if more groups than this may straddle it and no fewer will do. That bounds the work, and keeps sums within
/// 64 bits.
const MOST_STRADDLING: u64 = 256;

pub fn accepts(problem: &Problem) -> bool {
    problem.has_only_exact_shares()
        && problem.hull.size.max <= LARGEST
        && problem.graph.is_grid()
        && !problem.graph.is_merged()
}

/// Ends with a proof if it finds a line between two rows or two columns whose near side can't be made into whole groups.
pub async fn check(problem: &Problem, meter: &Meter) -> Result<(), Ended> {
    for is_row in [true, false] {
        let Some(stripes) = stripes(problem, is_row, meter).await? else { continue };
        let mut cells = 0;
        let mut sum = 0;
        for (last, stripe) in stripes.iter().enumerate().take(stripes.len() - 1) {
            cells += stripe.cells;
            sum += stripe.sum;
            let (near, far) = stripes.split_at(last + 1);
            if !can_leave_whole_groups(problem, near, far, cells, sum, meter) {
                return Err(Proof::StraddlersMiss { is_row, last, cells }.into());
            }
            meter.pause().await?;
        }
    }
    Ok(())
}

/// The amounts from `least` to `most`.
#[derive(Clone, Copy)]
struct Span {
    least: i64,
    most: i64,
}

impl Span {
    fn plus(self, other: Self) -> Self {
        Self { least: self.least + other.least, most: self.most + other.most }
    }

    fn hull(self, other: Option<Self>) -> Self {
        other.map_or(self, |other| Self {
            least: self.least.min(other.least),
            most: self.most.max(other.most),
        })
    }
}

/// A row or a column.
#[derive(Clone, Copy, Default)]
struct Stripe {
    cells: u64,
    sum: u64,
    /// The least and the greatest value, unless it has only holes.
    values: Option<Span>,
}

/// The rows or the columns. Gives `None` if they are too many, or if some neighbours lie further apart than one of them, as on a
/// torus.
async fn stripes(problem: &Problem, is_row: bool, meter: &Meter) -> Result<Option<Vec<Stripe>>, Ended> {
    let graph = &problem.graph;
    let index_of = |node: NodeId| if is_row { graph.cell_of(node).row } else { graph.cell_of(node).col };
    let mut stripes = Vec::new();
    for node in graph.cells() {
        let index = index_of(node);
        if index >= MOST_STRIPES || graph.neighbours(node).any(|other| index_of(other).abs_diff(index) > 1) {
            return Ok(None);
        }
        stripes.resize(stripes.len().max(index + 1), Stripe::default());
        let value = problem.values()[node];
        let stripe = &mut stripes[index];
        stripe.cells += 1;
        stripe.sum += u64::from(value);
        stripe.values = Some(Span { least: value.into(), most: value.into() }.hull(stripe.values));
        meter.charge(3 * cost::VISIT);
        if meter.is_due() {
            meter.pause().await?;
        }
    }
    Ok(Some(stripes))
}

/// For each number of cells below `size`, the sums that a straddling group can have on one side. The `stripes` of that side are in
/// order from the line.
fn sums_by_count<'a>(stripes: impl Iterator<Item = &'a Stripe>, size: usize) -> Vec<Option<Span>> {
    let mut sums = vec![None; size];
    // A part that reaches some depth has one cell in each stripe up to there, and its other cells in any of those.
    let mut path = Span { least: 0, most: 0 };
    let mut passed = None;
    for (depth, values) in (1..size).zip(stripes.map_while(|stripe| stripe.values)) {
        let any = values.hull(passed);
        passed = Some(any);
        path = path.plus(values);
        let mut part = path;
        for sum in &mut sums[depth..] {
            *sum = Some(part.hull(*sum));
            part = part.plus(any);
        }
    }
    sums
}

/// Whether some straddling groups might take so much of the `near` side, which has these `cells` and this `sum`, that whole groups
/// can have the rest.
fn can_leave_whole_groups(
    problem: &Problem,
    near: &[Stripe],
    far: &[Stripe],
    cells: u64,
    sum: u64,
    meter: &Meter,
) -> bool {
    let size = problem.hull.size.max as usize;
    let share = problem.hull.sum.max as i64;
    // The *excess* of some cells is how far their sum is above the mean for as many, times `size`. That of a whole group is 0.
    let excess = |cells: i128, sum: i128| size as i128 * sum - cells * i128::from(share);
    let near_sums = sums_by_count(near.iter().rev(), size);
    let far_sums = sums_by_count(far.iter(), size);
    let excess_with = |count: usize| {
        let own = near_sums[count]?;
        let rest = far_sums[size - count]?;
        let least = excess(count as i128, own.least.max(share - rest.most).into()) as i64;
        let most = excess(count as i128, own.most.min(share - rest.least).into()) as i64;
        (least <= most).then_some((count, Span { least, most }))
    };
    let parts: Vec<(usize, Span)> = (1..size).filter_map(excess_with).collect();
    let wanted = excess(cells.into(), sum.into());
    // For each remainder of their number of cells, this has the excess that up to so many straddling groups can take.
    let mut taken = vec![None; size];
    taken[0] = Some(Span { least: 0, most: 0 });
    let is_enough = |taken: &[Option<Span>]| {
        taken[(cells % size as u64) as usize]
            .is_some_and(|span| (i128::from(span.least)..=i128::from(span.most)).contains(&wanted))
    };
    // Each straddling group has a cell on each side of the line.
    let most_groups =
        near[near.len() - 1].cells.min(far[0].cells).min(problem.k as u64).min(MOST_STRADDLING + 1);
    meter.charge(cost::times(size * size, cost::SCAN));
    for groups in 0..most_groups {
        if is_enough(&taken) || groups == MOST_STRADDLING {
            return true;
        }
        for (remainder, before) in taken.clone().into_iter().enumerate() {
            let Some(before) = before else { continue };
            for &(count, span) in &parts {
                let after = &mut taken[(remainder + count) % size];
                *after = Some(before.plus(span).hull(*after));
            }
            meter.charge(cost::times(parts.len(), cost::TOUCH));
        }
    }
    is_enough(&taken)
}
