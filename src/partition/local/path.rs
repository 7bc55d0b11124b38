//! Where only sizes count on a full rectangle, one path through all cells, cut into runs, is an answer.
//!
//! The path goes through bands of rows, across each band and back as it moves along. Bands about as high as a
//! group is wide make the runs blocks.

use crate::partition::graph::{ClassId, GroupId};
use crate::partition::model::{Problem, Solution};
use crate::partition::rules::{Capacity, Measure};
use crate::runtime::{Meter, Random, Stop};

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
    let mut others = problem.capacities().size;
    let mut rest = problem.total.size;
    let mut sizes = Vec::new();
    for (index, class) in problem.classes.iter().enumerate() {
        for _ in &class.numbers {
            others = others - Capacity::of(class.windows.size, 1);
            let possible = class.windows.size.intersection(others.leftover(rest));
            let size = (rest / (problem.k - sizes.len()) as u64).clamp(possible.min, possible.max);
            rest -= size;
            sizes.push(size as u32);
            solution.add_group(ClassId::new(index));
            meter.spend(20)?;
        }
    }
    let mut group = GroupId(0);
    let side = (problem.total.size as usize / problem.k).isqrt();
    let mut top = 0;
    let mut is_leftwards = random.below(2) == 0;
    while top < lattice.height {
        // With an odd height, the path can leave a band at its far bottom corner.
        let height = ((side / 2 + random.below(side + 2)) | 1).min(lattice.height - top);
        let mut visit = |down: usize, along: usize| {
            group.0 += u32::from(sizes[group] == 0);
            sizes[group] -= 1;
            let x = if is_leftwards { lattice.width - 1 - along } else { along };
            solution.group_of[lattice.node(top + down, x)] = group;
        };
        // That takes an odd number of columns too. Otherwise the first two are walked as one.
        let is_first_double = lattice.width % 2 == 0 && height % 2 == 1;
        let first = if is_first_double { 2 } else { 0 };
        meter.for_each(0..first * height, 2, |step| visit(step / 2, step.div_ceil(2) % 2))?;
        for along in first..lattice.width {
            let is_downwards = (along % 2 == 0) != is_first_double;
            meter.for_each(0..height, 2, |step| {
                visit(if is_downwards { step } else { height - 1 - step }, along);
            })?;
        }
        top += height;
        is_leftwards = !is_leftwards;
    }
    Ok(Some(solution))
}
