//! Each pinned group on its own, with the pins of the others as walls.

use crate::partition::graph::{Bfs, ClassId, Node};
use crate::partition::model::Problem;
use crate::partition::result::{Ended, cause};
use crate::partition::rules::Amount;
use crate::runtime::{Meter, Work};
use crate::text::counted;

/// A group must be able to join its pins, and to grow to its least size and sum.
pub async fn check(problem: &Problem, meter: &Meter) -> Result<(), Ended> {
    let mut bfs = Bfs::new(problem.graph.len());
    for id in problem.pinned_classes() {
        meter.charge(30 + 2 * bfs.reached().len() as Work);
        meter.pause().await?;
        let class = &problem.classes[id];
        let pins = class.pins.len() as u64;
        let most = class.windows.size.max;
        if pins > most {
            let group = class.numbers[0];
            let most = counted(most, "cell");
            let cell = problem.graph.site(class.pins[0]);
            return Err(cause!(
                Pins,
                "group {group} has {pins} pins, one of them at {cell}, but at most {most}"
            )
            .at(cell)
            .into());
        }
        let furthest = spread(problem, id, class.pins[0], &mut bfs, meter)?;
        // The first pin may lie between two that are too far from each other.
        if class.pins.len() > 2 {
            spread(problem, id, furthest, &mut bfs, meter)?;
        }
    }
    Ok(())
}

/// Spreads from one pin of a class until the group has all that it needs. Gives the furthest pin.
fn spread(problem: &Problem, id: ClassId, start: Node, bfs: &mut Bfs, meter: &Meter) -> Result<Node, Ended> {
    let graph = &problem.graph;
    let class = &problem.classes[id];
    let group = class.numbers[0] as usize;
    let windows = class.windows;
    let open_neighbours =
        |node| graph.neighbours(node).filter(|&other| problem.pin(other).is_none_or(|owner| owner == id));
    let mut reached = Amount::default();
    let mut pins = 0;
    let mut furthest = start;
    bfs.clear();
    bfs.start(start);
    while let Some(node) = bfs.expand(open_neighbours) {
        reached += problem.amount(node);
        if problem.pin(node).is_some() {
            pins += 1;
            furthest = node;
            let path = bfs.depth() as u64 + 1;
            let most = windows.size.max;
            if path > most {
                let cell = graph.site(start);
                let other = graph.site(node);
                return Err(cause!(
                    Pins,
                    "the shortest path between the pins of group {group} at {cell} and at {other} has {path} \
                     cells, but the group has at most {most}"
                )
                .at(cell)
                .into());
            }
        }
        if pins == class.pins.len() && reached.zip(windows, |reached, window| reached >= window.min).all() {
            return Ok(furthest);
        }
        meter.spend(20)?;
    }
    let cell = graph.site(start);
    if let Some(&lost) = class.pins.iter().find(|&&pin| !bfs.has_reached(pin)) {
        let other = graph.site(lost);
        let cause = cause!(
            Pins,
            "walls, holes or other pins cut every path between the pins of group {group} at {cell} and at {other}"
        );
        return Err(cause.at(cell).under_any_balance().into());
    }
    let room = if reached.size < windows.size.min {
        format!("{} where it needs {}", counted(reached.size, "cell"), windows.size.min)
    } else {
        format!("less value than the rule for {} asks", problem.measure.subject())
    };
    Err(cause!(
        Pins,
        "the pin of group {group} at {cell} is walled in by walls, holes, edges or other pins, with {room}"
    )
    .at(cell)
    .into())
}
