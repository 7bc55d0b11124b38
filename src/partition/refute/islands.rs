//! Refutations from the pieces that holes cut a grid into.

use std::collections::VecDeque;

use crate::Adjacency;
use crate::partition::amount::{Amount, Measure, Window};
use crate::partition::control::Meter;
use crate::partition::problem::Problem;
use crate::partition::reason::Cause;

#[derive(Default)]
struct Island {
    amount: Amount,
    /// The cells of the same chessboard colour as the frame's first site.
    dark: u64,
}

/// Each island must hold whole groups, and all of them together k.
pub async fn check(problem: &Problem, meter: &Meter) -> Result<(), Cause> {
    // A full rectangle is one island, and a snake through it balances the colours.
    if problem.is_full() {
        return Ok(());
    }
    let mut seen = vec![false; problem.layout.site_count()];
    let mut queue = VecDeque::new();
    let (mut islands, mut held) = (0, Window::new(0, 0));
    for start in problem.layout.span() {
        meter.spend(1).await;
        if seen[start] || !problem.is_cell[start] {
            continue;
        }
        let mut island = Island::default();
        seen[start] = true;
        queue.push_back(start as u32);
        while let Some(site) = queue.pop_front() {
            let site = site as usize;
            let (y, x) = problem.layout.position(site);
            island.amount += problem.amount(site);
            island.dark += u64::from((y + x) % 2 == 0);
            for other in problem.neighbours(site) {
                if !std::mem::replace(&mut seen[other], true) {
                    queue.push_back(other as u32);
                }
            }
            meter.spend(15).await;
        }
        let groups = groups_on(problem, &island, start)?;
        held = Window::new(held.min + groups.min, held.max + groups.max);
        islands += 1;
    }
    let k = problem.k;
    if held.contains(k as u64) {
        return Ok(());
    }
    Err(Cause::IslandCount { islands, groups: (k as u64).clamp(held.min, held.max), k })
}

/// How many groups the island that begins at `start` can hold.
fn groups_on(problem: &Problem, island: &Island, start: usize) -> Result<Window, Cause> {
    let (cell, amount, hull) = (problem.layout.cell_of(start), island.amount, problem.hull);
    let groups = hull.groups_in(amount);
    if groups.is_empty() {
        let measure = if hull.size.parts_of(amount.size).is_empty() {
            Some(Measure::Size)
        } else {
            hull.sum.parts_of(amount.sum).intersection(Window::POSITIVE).is_empty().then_some(Measure::Sum)
        };
        return Err(Cause::Island { cell, amount, measure });
    }
    if problem.adjacency == Adjacency::Four {
        let fewer = island.dark.min(amount.size - island.dark);
        let more = amount.size - fewer;
        // The excess does not grow steadily with the size, but it does in steps of two.
        let largest = [hull.size.max, (hull.size.max - 1).max(hull.size.min)];
        let excess = largest.into_iter().map(colour_excess).max().unwrap_or(0);
        if more - fewer > excess * (amount.size / hull.size.min).min(problem.k as u64) {
            return Err(Cause::Colouring { more, fewer, cell });
        }
    }
    Ok(groups)
}

/// The most by which one colour can outnumber the other in a connected group. A spanning tree has
/// `size - 1` edges, each with one end in the rarer colour, and a cell has at most four.
fn colour_excess(size: u64) -> u64 {
    size - 2 * (size - 1).div_ceil(4)
}
