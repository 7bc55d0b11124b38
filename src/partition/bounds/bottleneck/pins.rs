//! Each pinned group on its own, with the pins of the others as walls.

use crate::partition::model::Problem;
use crate::partition::result::{Blockage, Shortfall};
use crate::partition::rules::Amount;
use crate::partition::runtime::Meter;

pub fn bytes(problem: &Problem) -> u64 {
    4 * (problem.layout.site_count() as u64 + problem.total.size)
}

/// A group must be able to join its pins, and to grow to its least size and sum.
pub async fn check(problem: &Problem, meter: &Meter) -> Result<(), Blockage> {
    let mut flood = Flood {
        problem,
        path: meter.filled(0, problem.layout.site_count()).await,
        queue: Vec::with_capacity(problem.total.size as usize),
    };
    for (index, class) in problem.classes.iter().enumerate().skip(problem.free_classes()) {
        let first = class.pins[0] as usize;
        let pins = Shortfall { needed: class.pins.len() as u64, most: class.bounds.size.max };
        if pins.needed > pins.most {
            let (cell, group) = (problem.layout.cell_of(first), class.groups[0] as usize);
            return Err(Blockage::TooManyPins { cell, group, pins });
        }
        let furthest = flood.spread(index, first, meter).await?;
        // The first pin may lie between two that are too far from each other.
        if class.pins.len() > 2 {
            flood.spread(index, furthest, meter).await?;
        }
    }
    Ok(())
}

struct Flood<'a> {
    problem: &'a Problem,
    /// By site: the cells on a shortest path from the start, or 0 if it has not been reached.
    path: Vec<u32>,
    queue: Vec<u32>,
}

impl Flood<'_> {
    /// Spreads from one pin of a class until the group has all that it needs. Gives the furthest pin.
    async fn spread(&mut self, index: usize, start: usize, meter: &Meter) -> Result<usize, Blockage> {
        let problem = self.problem;
        let class = &problem.classes[index];
        let (cell, group, bounds) = (problem.layout.cell_of(start), class.groups[0] as usize, class.bounds);
        while let Some(site) = self.queue.pop() {
            self.path[site as usize] = 0;
            meter.spend(2).await;
        }
        self.path[start] = 1;
        self.queue.push(start as u32);
        let (mut reached, mut pins, mut furthest) = (Amount::default(), 0, start);
        while let Some(&site) = self.queue.get(reached.size as usize) {
            let site = site as usize;
            reached += problem.amount(site);
            if problem.pin(site).is_some() {
                (pins, furthest) = (pins + 1, site);
                let path = Shortfall { needed: self.path[site].into(), most: bounds.size.max };
                if path.needed > path.most {
                    return Err(Blockage::TooFarApart {
                        cell,
                        other: problem.layout.cell_of(site),
                        group,
                        path,
                    });
                }
            }
            if pins == class.pins.len() && reached.size >= bounds.size.min && reached.sum >= bounds.sum.min {
                return Ok(furthest);
            }
            for other in problem.neighbours(site) {
                if self.path[other] == 0 && problem.pin(other).is_none_or(|owner| owner == index) {
                    self.path[other] = self.path[site] + 1;
                    self.queue.push(other as u32);
                }
            }
            meter.spend(20).await;
        }
        if let Some(&lost) = class.pins.iter().find(|&&pin| self.path[pin as usize] == 0) {
            return Err(Blockage::Parted { cell, other: problem.layout.cell_of(lost as usize), group });
        }
        let cells = Shortfall { needed: bounds.size.min, most: reached.size };
        Err(Blockage::WalledIn { cell, group, cells: (cells.needed > cells.most).then_some(cells) })
    }
}
