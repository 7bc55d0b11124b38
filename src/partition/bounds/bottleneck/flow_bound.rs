//! A flow relaxation for pinned groups, after the single-commodity flow of Shirabe ("A model of contiguity
//! for spatial unit allocation", 2005).
//!
//! Join each cell of a group to one of its pins by a tree, and send it its weight (1, or its value)
//! along that tree. A cell then passes on no more than its group can still hold after the path to it.
//! The flow forgets which group is which, so if even it can't give each pinned group its least amount,
//! or serve every cell where all groups are pinned, no partition can.
//!
//! ```text
//! group ──► inlet of a pin ──(limited)──► outlet ──► inlets of the unpinned neighbours
//! ```

use std::collections::BinaryHeap;
use std::ops::Range;

use super::max_flow::{Network, UNLIMITED};
use crate::partition::graph::{ClassId, Node};
use crate::partition::model::Problem;
use crate::partition::result::{Ended, cause};
use crate::partition::rules::{Measure, Window};
use crate::runtime::{Meter, Stop};
use crate::text::counted;

/// In place of what a cell can pass on, if no pinned group gets there.
const UNREACHED: u64 = u64::MAX;

pub fn bytes(problem: &Problem) -> u64 {
    let nodes = problem.graph.len();
    let links = links(problem);
    // The heap is smaller than the network, and gone before that is made.
    8 * nodes as u64 + Network::bytes(2 * nodes + problem.classes.len(), links)
}

/// A pin has a link from its group, and none from its neighbours.
fn links(problem: &Problem) -> usize {
    problem.graph.edge_ends() + 2 * problem.total.size as usize
}

pub async fn check(problem: &Problem, measure: Measure, meter: &Meter) -> Result<(), Ended> {
    let relaxation = Relaxation { problem, measure, meter };
    let is_all_pinned = problem.unpinned_classes == 0;
    let onward = relaxation.onward()?;
    if is_all_pinned {
        for node in problem.graph.nodes() {
            if problem.graph.is_cell(node) && onward[node] == UNREACHED {
                let cell = problem.graph.site(node);
                return Err(cause!(
                    Pins,
                    "every group is pinned, and none can get from its pins to the cell at {cell} and stay \
                     within its limits"
                )
                .at(cell)
                .into());
            }
            meter.spend(2)?;
        }
    }
    let mut network = relaxation.network(&onward)?;
    relaxation.supply(&mut network, |window| window.min)?;
    network.saturate(relaxation.sources(), meter).await?;
    relaxation.check_groups(&mut network)?;
    if is_all_pinned {
        relaxation.supply(&mut network, |window| window.max - window.min)?;
        network.saturate(relaxation.sources(), meter).await?;
        relaxation.check_cells(&mut network)?;
    }
    Ok(())
}

fn inlet(node: Node) -> usize {
    2 * node.index()
}

fn outlet(node: Node) -> usize {
    2 * node.index() + 1
}

struct Relaxation<'a> {
    problem: &'a Problem,
    measure: Measure,
    meter: &'a Meter,
}

impl Relaxation<'_> {
    fn weight(&self, node: Node) -> u64 {
        self.problem.amount(node)[self.measure]
    }

    fn window(&self, class: ClassId) -> Window {
        self.problem.classes[class].windows[self.measure]
    }

    /// The vertices of the pinned groups, which come last.
    fn sources(&self) -> Range<usize> {
        let cells_end = 2 * self.problem.graph.len();
        cells_end..cells_end + self.problem.classes.len() - self.problem.unpinned_classes
    }

    fn source(&self, class: ClassId) -> usize {
        self.sources().start + class.index() - self.problem.unpinned_classes
    }

    /// By node: the most that any pinned group can still hold once it has got there.
    fn onward(&self) -> Result<Vec<u64>, Stop> {
        let Self { problem, meter, .. } = *self;
        let mut onward = meter.filled(UNREACHED, problem.graph.len())?;
        let mut heap = BinaryHeap::with_capacity(problem.total.size as usize);
        for class in self.problem.pinned_classes() {
            let pins = &problem.classes[class].pins;
            let mut room = self.window(class).max;
            for &pin in pins {
                room = room.saturating_sub(self.weight(pin));
                meter.spend(3)?;
            }
            for &pin in pins {
                onward[pin] = room;
                heap.push((room, pin));
                meter.spend(20)?;
            }
        }
        // The roomiest path comes first, so a cell's first visit is its best.
        while let Some((room, node)) = heap.pop() {
            for other in problem.graph.neighbours(node) {
                if onward[other] == UNREACHED
                    && let Some(room) = room.checked_sub(self.weight(other))
                {
                    onward[other] = room;
                    heap.push((room, other));
                }
            }
            meter.spend(80)?;
        }
        Ok(onward)
    }

    fn network(&self, onward: &[u64]) -> Result<Network, Stop> {
        let Self { problem, meter, .. } = *self;
        let mut network = Network::new(self.sources().end, links(problem), meter)?;
        for node in problem.graph.nodes() {
            meter.spend(1)?;
            if onward[node] == UNREACHED {
                continue;
            }
            network.add(inlet(node), -(self.weight(node) as i64));
            network.link(inlet(node), outlet(node), onward[node]);
            if let Some(class) = problem.pin(node) {
                network.link(self.source(class), inlet(node), UNLIMITED);
            }
            for other in problem.graph.neighbours(node).filter(|&other| problem.pin(other).is_none()) {
                network.link(outlet(node), inlet(other), UNLIMITED);
            }
            meter.spend(100)?;
        }
        Ok(network)
    }

    /// Gives each pinned group this much more to send.
    fn supply(&self, network: &mut Network, more: fn(Window) -> u64) -> Result<(), Stop> {
        for class in self.problem.pinned_classes() {
            network.add(self.source(class), more(self.window(class)) as i64);
            self.meter.spend(5)?;
        }
        Ok(())
    }

    /// The first of these vertices whose balance has this sign.
    fn first(&self, network: &Network, vertices: Range<usize>, sign: i64) -> Result<Option<usize>, Stop> {
        for vertex in vertices {
            if network.balance(vertex).signum() == sign {
                return Ok(Some(vertex));
            }
            self.meter.spend(2)?;
        }
        Ok(None)
    }

    /// Every group must have got rid of its least amount.
    fn check_groups(&self, network: &mut Network) -> Result<(), Ended> {
        let Some(stuck) = self.first(network, self.sources(), 1)? else { return Ok(()) };
        network.side_of(stuck, self.meter)?;
        let mut groups = 0;
        let mut needed = 0;
        let mut unsent = 0;
        for class in self.problem.pinned_classes() {
            if network.is_on_side(self.source(class)) {
                groups += 1;
                needed += self.window(class).min;
                unsent += network.balance(self.source(class)) as u64;
            }
            self.meter.spend(5)?;
        }
        let class = &self.problem.classes[self.problem.unpinned_classes + stuck - self.sources().start];
        let cell = self.problem.graph.site(class.pins[0]);
        let group = class.numbers[0];
        let others = if groups > 1 {
            format!("and {} near it ", counted(groups - 1, "other pinned group"))
        } else {
            String::new()
        };
        let lack = match self.measure {
            Measure::Size => {
                format!("must cover at least {needed} cells, but can get to only {}", needed - unsent)
            }
            _ => {
                format!("can't get to as much value as the rule for {} asks", self.problem.measure.subject())
            }
        };
        let cause = cause!(
            Bottleneck,
            "group {group}, pinned at {cell}, {others}{lack} through the gaps between holes and pins or walls"
        );
        Err(cause.at(cell).into())
    }

    /// Every cell must have been served.
    fn check_cells(&self, network: &mut Network) -> Result<(), Ended> {
        let Self { problem, meter, .. } = *self;
        let Some(unserved) = self.first(network, 0..self.sources().start, -1)? else { return Ok(()) };
        network.side_of(unserved, meter)?;
        let mut region = 0;
        let mut lacking = 0;
        let mut entrances = 0;
        let mut pinned = 0;
        for node in problem.graph.nodes() {
            if network.is_on_side(inlet(node)) {
                region += 1;
                lacking += network.balance(inlet(node)).unsigned_abs();
            } else {
                entrances += u64::from(network.is_on_side(outlet(node)));
            }
            meter.spend(4)?;
        }
        for class in self.problem.pinned_classes() {
            pinned += u64::from(network.is_on_side(self.source(class)));
            meter.spend(2)?;
        }
        let lack = match self.measure {
            Measure::Size => {
                format!("can cover at most {} of its cells", u64::saturating_sub(region, lacking))
            }
            _ => "can't take all of its value".to_owned(),
        };
        let cell = problem.graph.site(Node::new(unserved / 2));
        let region = counted(region, "cell");
        let pinned = counted(pinned, "group");
        let entrances = counted(entrances, "entrance");
        Err(cause!(
            Bottleneck,
            "every group is pinned, but a region of {region} around {cell} has the pins of {pinned} and \
             {entrances}, and the groups that can get there {lack}"
        )
        .at(cell)
        .into())
    }
}
