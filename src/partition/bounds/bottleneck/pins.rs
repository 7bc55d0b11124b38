//! Each pinned group on its own, with the pins of the others as walls.

use crate::partition::graph::{Bfs, ClassId, Node};
use crate::partition::model::Problem;
use crate::partition::result::{Bottleneck, Shortfall};
use crate::partition::rules::Amount;
use crate::partition::runtime::Meter;

/// A group must be able to join its pins, and to grow to its least size and sum.
pub async fn check(problem: &Problem, meter: &Meter) -> Result<(), Bottleneck> {
    let mut bfs = Bfs::new(problem.graph.len());
    for id in problem.pinned_classes() {
        let class = &problem.classes[id];
        let pins = Shortfall { needed: class.pins.len() as u64, most: class.windows.size.max };
        if pins.needed > pins.most {
            let (cell, group) = (problem.graph.cell_of(class.pins[0]), class.numbers[0] as usize);
            return Err(Bottleneck::TooManyPins { cell, group, pins });
        }
        let furthest = spread(problem, id, class.pins[0], &mut bfs, meter).await?;
        // The first pin may lie between two that are too far from each other.
        if class.pins.len() > 2 {
            spread(problem, id, furthest, &mut bfs, meter).await?;
        }
    }
    Ok(())
}

/// Spreads from one pin of a class until the group has all that it needs. Gives the furthest pin.
async fn spread(
    problem: &Problem,
    id: ClassId,
    start: Node,
    bfs: &mut Bfs,
    meter: &Meter,
) -> Result<Node, Bottleneck> {
    let (graph, class) = (&problem.graph, &problem.classes[id]);
    let (cell, group, windows) = (graph.cell_of(start), class.numbers[0] as usize, class.windows);
    let open_neighbours =
        |node| graph.neighbours(node).filter(|&other| problem.pin(other).is_none_or(|owner| owner == id));
    let (mut reached, mut pins, mut furthest) = (Amount::default(), 0, start);
    bfs.clear();
    bfs.start(start);
    while let Some(node) = bfs.expand(open_neighbours) {
        reached += problem.amount(node);
        if problem.pin(node).is_some() {
            (pins, furthest) = (pins + 1, node);
            let path = Shortfall { needed: bfs.depth() as u64 + 1, most: windows.size.max };
            if path.needed > path.most {
                return Err(Bottleneck::TooFarApart { cell, other: graph.cell_of(node), group, path });
            }
        }
        if pins == class.pins.len() && reached.zip(windows, |reached, window| reached >= window.min).all() {
            return Ok(furthest);
        }
        meter.spend(20).await;
    }
    if let Some(&lost) = class.pins.iter().find(|&&pin| !bfs.has_reached(pin)) {
        return Err(Bottleneck::Parted { cell, other: graph.cell_of(lost), group });
    }
    let cells = Shortfall { needed: windows.size.min, most: reached.size };
    Err(Bottleneck::WalledIn { cell, group, cells: (cells.needed > cells.most).then_some(cells) })
}
