//! Pinned groups as a flow.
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

use super::flow::{Network, UNLIMITED};
use crate::partition::model::Problem;
use crate::partition::result::{Blockage, Shortfall};
use crate::partition::rules::{Measure, Window};
use crate::partition::runtime::Meter;

/// In place of what a cell can pass on, if no pinned group gets there.
const UNREACHED: u64 = u64::MAX;

pub fn bytes(problem: &Problem) -> u64 {
    let (sites, links) = (problem.layout.site_count() as u64, links(problem));
    // The heap is smaller than the network, and gone before that is made.
    8 * sites + Network::bytes(2 * sites + problem.classes.len() as u64, links)
}

/// A pin has a link from its group, and none from its neighbours.
fn links(problem: &Problem) -> u64 {
    problem.total.size * (problem.steps.len() as u64 + 2)
}

pub async fn check(problem: &Problem, measure: Measure, meter: &Meter) -> Result<(), Blockage> {
    let supply = Supply { problem, measure, meter };
    let is_all_pinned = problem.free_classes() == 0;
    let onward = supply.onward().await;
    if is_all_pinned {
        for site in problem.layout.span() {
            if problem.is_cell[site] && onward[site] == UNREACHED {
                return Err(Blockage::OutOfReach { cell: problem.layout.cell_of(site) });
            }
            meter.spend(2).await;
        }
    }
    let mut network = supply.network(&onward).await;
    supply.send(&mut network, |window| window.min).await;
    supply.check_groups(&mut network).await?;
    if is_all_pinned {
        supply.send(&mut network, |window| window.max - window.min).await;
        supply.check_cells(&mut network).await?;
    }
    Ok(())
}

fn inlet(site: usize) -> usize {
    2 * site
}

fn outlet(site: usize) -> usize {
    2 * site + 1
}

struct Supply<'a> {
    problem: &'a Problem,
    measure: Measure,
    meter: &'a Meter,
}

impl Supply<'_> {
    fn weight(&self, site: usize) -> u64 {
        self.problem.amount(site).of(self.measure)
    }

    fn window(&self, class: usize) -> Window {
        self.problem.classes[class].bounds.of(self.measure)
    }

    fn pinned(&self) -> Range<usize> {
        self.problem.free_classes()..self.problem.classes.len()
    }

    fn source(&self, class: usize) -> usize {
        2 * self.problem.layout.site_count() + class
    }

    fn in_cells(&self, needed: u64, most: u64) -> Option<Shortfall> {
        (self.measure == Measure::Size).then_some(Shortfall { needed, most })
    }

    /// By site: the most that any pinned group can still hold once it has got there.
    async fn onward(&self) -> Vec<u64> {
        let Self { problem, meter, .. } = *self;
        let mut onward = meter.filled(UNREACHED, problem.layout.site_count()).await;
        let mut heap = BinaryHeap::with_capacity(problem.total.size as usize);
        for class in self.pinned() {
            let (pins, mut room) = (&problem.classes[class].pins, self.window(class).max);
            for &pin in pins {
                room = room.saturating_sub(self.weight(pin as usize));
                meter.spend(3).await;
            }
            for &pin in pins {
                onward[pin as usize] = room;
                heap.push((room, pin));
                meter.spend(20).await;
            }
        }
        // The roomiest path comes first, so a cell's first visit is its best.
        while let Some((room, site)) = heap.pop() {
            for other in problem.neighbours(site as usize) {
                if onward[other] == UNREACHED
                    && let Some(room) = room.checked_sub(self.weight(other))
                {
                    onward[other] = room;
                    heap.push((room, other as u32));
                }
            }
            meter.spend(80).await;
        }
        onward
    }

    async fn network(&self, onward: &[u64]) -> Network {
        let Self { problem, meter, .. } = *self;
        let mut network = Network::new(self.source(self.pinned().end), links(problem) as usize, meter).await;
        for site in problem.layout.span() {
            meter.spend(1).await;
            if onward[site] == UNREACHED {
                continue;
            }
            network.add(inlet(site), -(self.weight(site) as i64));
            network.link(inlet(site), outlet(site), onward[site]);
            if let Some(class) = problem.pin(site) {
                network.link(self.source(class), inlet(site), UNLIMITED);
            }
            for other in problem.neighbours(site).filter(|&other| problem.pin(other).is_none()) {
                network.link(outlet(site), inlet(other), UNLIMITED);
            }
            meter.spend(100).await;
        }
        network
    }

    /// Gives each pinned group this much more, and sends on all that can be.
    async fn send(&self, network: &mut Network, more: impl Fn(Window) -> u64) {
        let pinned = self.pinned();
        for class in pinned.clone() {
            network.add(self.source(class), more(self.window(class)) as i64);
            self.meter.spend(5).await;
        }
        network.saturate(self.source(pinned.start)..self.source(pinned.end), self.meter).await;
    }

    /// The first of these nodes whose balance has this sign.
    async fn first(&self, network: &Network, nodes: Range<usize>, sign: i64) -> Option<usize> {
        for node in nodes {
            if network.balance(node).signum() == sign {
                return Some(node);
            }
            self.meter.spend(2).await;
        }
        None
    }

    /// Every group must have got rid of its least amount.
    async fn check_groups(&self, network: &mut Network) -> Result<(), Blockage> {
        let pinned = self.pinned();
        let sources = self.source(pinned.start)..self.source(pinned.end);
        let Some(stuck) = self.first(network, sources, 1).await else { return Ok(()) };
        network.side_of(stuck, self.meter).await;
        let (mut groups, mut needed, mut unsent) = (0, 0, 0);
        for class in pinned {
            if network.is_on_side(self.source(class)) {
                groups += 1;
                needed += self.window(class).min;
                unsent += network.balance(self.source(class)) as u64;
            }
            self.meter.spend(5).await;
        }
        let class = &self.problem.classes[stuck - self.source(0)];
        Err(Blockage::Cramped {
            cell: self.problem.layout.cell_of(class.pins[0] as usize),
            group: class.groups[0] as usize,
            others: groups - 1,
            cells: self.in_cells(needed, needed - unsent),
        })
    }

    /// Every cell must have been served.
    async fn check_cells(&self, network: &mut Network) -> Result<(), Blockage> {
        let Self { problem, meter, .. } = *self;
        let Some(unserved) = self.first(network, 0..self.source(0), -1).await else { return Ok(()) };
        network.side_of(unserved, meter).await;
        let (mut region, mut lacking, mut entrances, mut pinned) = (0, 0, 0, 0);
        for site in problem.layout.span() {
            if network.is_on_side(inlet(site)) {
                region += 1;
                lacking += network.balance(inlet(site)).unsigned_abs();
            } else {
                entrances += u64::from(network.is_on_side(outlet(site)));
            }
            meter.spend(4).await;
        }
        for class in self.pinned() {
            pinned += u64::from(network.is_on_side(self.source(class)));
            meter.spend(2).await;
        }
        let cells = self.in_cells(region, region.saturating_sub(lacking));
        Err(Blockage::Underserved {
            cell: problem.layout.cell_of(unserved / 2),
            region,
            pinned,
            entrances,
            cells,
        })
    }
}
