//! The engine `Path`: where only sizes count on a full rectangle, one path through all cells, cut into runs, is an answer.
//!
//! The path goes through bands of rows, down and up each band as it moves along. Bands about as high as a group is wide make
//! the runs into blocks. With one band and three groups of five cells:
//!
//! ```text
//! 0 5 6 11 12      A B B C C
//! 1 4 7 10 13      A A B C C
//! 2 3 8  9 14      A A B B C
//! ```
//!
//! Each step of the path goes to a neighbour, so every run is connected. The time is linear in the cells, for any number of groups.

use crate::partition::graph::{ClassId, GroupId};
use crate::partition::model::{Problem, Solution};
use crate::partition::rules::{Capacity, Measure};
use crate::runtime::{Meter, Random, Stop, cost};

pub fn accepts(problem: &Problem) -> bool {
    problem.graph.is_full_rectangle()
        && !problem.binds(Measure::Sum)
        && !problem.has_pins()
        && !problem.has_side_rules()
}

pub fn cut(problem: &Problem, seed: u64, meter: &Meter) -> Result<Option<Solution>, Stop> {
    let Some(lattice) = problem.graph.lattice() else { return Ok(None) };
    let mut random = Random::new(seed);
    let mut solution = Solution::blank(problem, meter)?;
    let mut lacking = add_groups(problem, &mut solution, meter)?;
    let mut group = GroupId(0);
    let group_width = (problem.total.size as usize / problem.k).isqrt();
    let mut top = 0;
    let mut is_leftwards = random.below(2) == 0;
    while top < lattice.height {
        // The path must leave a band at its far bottom corner, which takes an odd height. Only the last band may be even.
        let height = ((group_width / 2 + random.below(group_width + 2)) | 1).min(lattice.height - top);
        let mut visit = |down: usize, along: usize| {
            group.0 += u32::from(lacking[group] == 0);
            lacking[group] -= 1;
            let x = if is_leftwards { lattice.width - 1 - along } else { along };
            solution.group_of[lattice.node(top + down, x)] = group;
        };
        // The path ends at the bottom of a band of rows only after an odd number of columns. If their number is even, it
        // zigzags down the first two as if they were one.
        let is_first_double = lattice.width % 2 == 0 && height % 2 == 1;
        let first = if is_first_double { 2 } else { 0 };
        meter.for_each(0..first * height, cost::SCAN, |step| visit(step / 2, step.div_ceil(2) % 2))?;
        for along in first..lattice.width {
            let is_downwards = (along % 2 == 0) != is_first_double;
            meter.for_each(0..height, cost::SCAN, |step| {
                visit(if is_downwards { step } else { height - 1 - step }, along);
            })?;
        }
        top += height;
        is_leftwards = !is_leftwards;
    }
    Ok(Some(solution))
}

/// Adds all groups to the solution, and gives a size for each. The sizes are as even as the windows allow, and add up to the cells.
fn add_groups(problem: &Problem, solution: &mut Solution, meter: &Meter) -> Result<Vec<u32>, Stop> {
    let mut others = problem.capacities().size;
    let mut rest = problem.total.size;
    let mut sizes = Vec::new();
    for (index, class) in problem.classes.iter().enumerate() {
        meter.for_each(&class.numbers, cost::VISIT, |_| {
            others = others - Capacity::of(class.windows.size, 1);
            let possible = class.windows.size.intersection(others.leftover(rest));
            let size = (rest / (problem.k - sizes.len()) as u64).clamp(possible.min, possible.max);
            rest -= size;
            sizes.push(size as u32);
            solution.add_group(ClassId::new(index));
        })?;
    }
    Ok(sizes)
}
