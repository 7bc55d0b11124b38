//! A lower bound on the length of all borders.
//!
//! A set of s squares has a perimeter of at least 2⌈2√s⌉ (Harary and Harborth, "Extremal animals", 1976). The
//! groups' perimeters add up to the map's own, plus twice the border.

use crate::partition::model::Problem;
use crate::partition::runtime::Meter;

pub async fn least_border(problem: &Problem, meter: &Meter) -> u64 {
    let (graph, mut outline) = (&problem.graph, 0);
    let count = |node| outline += 4 - graph.sides(node).filter(|&other| graph.is_cell(other)).count() as u64;
    meter.for_each(graph.cells(), 3, count).await;
    let perimeters = problem.classes.iter().map(|class| {
        let size = class.windows.size.min.max(class.windows.sum.min.div_ceil(problem.heaviest.max(1).into()));
        class.numbers.len() as u64 * 2 * ((4 * size - 1).isqrt() + 1)
    });
    perimeters.sum::<u64>().saturating_sub(outline).div_ceil(2)
}
