//! Where only sizes count on a full rectangle, cutting one winding path is an answer.

use crate::partition::model::{Problem, Solution};
use crate::partition::runtime::Meter;

pub fn applies(problem: &Problem) -> bool {
    problem.is_full() && problem.heaviest == 0 && !problem.has_pins()
}

pub async fn cut(problem: &Problem, meter: &Meter) -> Solution {
    let layout = problem.layout;
    let mut path = (0..layout.height).flat_map(|y| {
        (0..layout.width)
            .map(move |step| layout.site(y, if y % 2 == 0 { step } else { layout.width - 1 - step }))
    });
    let mut solution =
        Solution { slot_of: vec![0; layout.site_count()], class_of: Vec::with_capacity(problem.k) };
    let (mut others, _) = problem.capacities();
    let mut rest = problem.total.size;
    for (index, class) in problem.classes.iter().enumerate() {
        for _ in &class.groups {
            let slot = solution.class_of.len();
            others = others.without(class.bounds.size);
            let possible = class.bounds.size.intersection(others.leftover(rest));
            let size = (rest / (problem.k - slot) as u64).clamp(possible.min, possible.max);
            rest -= size;
            solution.class_of.push(index as u32);
            for site in path.by_ref().take(size as usize) {
                solution.slot_of[site] = slot as u32;
                meter.spend(2).await;
            }
            meter.charge(20);
        }
    }
    solution
}
