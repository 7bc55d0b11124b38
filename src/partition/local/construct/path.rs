//! Where only sizes count on a full rectangle, a boustrophedon path, cut into runs, is an answer.

use crate::partition::graph::ClassId;
use crate::partition::model::{Problem, Solution};
use crate::partition::rules::Capacity;
use crate::partition::runtime::Meter;

pub fn accepts(problem: &Problem) -> bool {
    problem.graph.is_full_rectangle() && problem.heaviest == 0 && !problem.has_pins()
}

pub async fn cut(problem: &Problem, meter: &Meter) -> Option<Solution> {
    let lattice = problem.graph.lattice()?;
    let mut path = (0..lattice.height).flat_map(|y| {
        (0..lattice.width)
            .map(move |step| lattice.node(y, if y % 2 == 0 { step } else { lattice.width - 1 - step }))
    });
    let mut solution = Solution::blank(problem, meter).await;
    let (mut others, mut rest) = (problem.capacities().size, problem.total.size);
    for (index, class) in problem.classes.iter().enumerate() {
        for _ in &class.numbers {
            let group = solution.add_group(ClassId::new(index));
            others = others - Capacity::of(class.windows.size, 1);
            let possible = class.windows.size.intersection(others.leftover(rest));
            let size = (rest / (problem.k - group.index()) as u64).clamp(possible.min, possible.max);
            rest -= size;
            meter
                .for_each(path.by_ref().take(size as usize), 2, |node| solution.group_of[node] = group)
                .await;
            meter.charge(20);
        }
    }
    Some(solution)
}
