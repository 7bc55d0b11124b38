//! Deals groups of different classes out to a few islands, by their amounts alone.
//!
//! This is bin packing, so the search is bounded, and one that runs out proves nothing.

use std::cmp::Reverse;

use super::Island;
use crate::partition::model::Problem;
use crate::partition::result::Misfit;
use crate::partition::rules::{Bounds, Capacity, Measure};
use crate::partition::runtime::{Meter, Work};

/// With more islands, or unpinned groups, the search would seldom finish. It recurses once for each group.
pub const MOST_ISLANDS: usize = 64;
const MOST_GROUPS: usize = 64;

/// The islands that one search may look at. More would settle longer lists, and make stops later.
const BUDGET: usize = 50_000;

/// `islands` are all that the grid has.
pub async fn check(problem: &Problem, islands: &[Island], meter: &Meter) -> Result<(), Misfit> {
    let classes = &problem.classes[..problem.free_classes()];
    let groups = classes.iter().flat_map(|class| class.groups.iter().map(|_| class.bounds));
    let mut groups: Vec<Bounds> = groups.take(MOST_GROUPS + 1).collect();
    // For a single class, counting groups has already said it all.
    if classes.len() < 2 || islands.len() < 2 || groups.len() > MOST_GROUPS {
        return Ok(());
    }
    // Large groups have the fewest places to go.
    groups.sort_by_key(|bounds| Reverse((bounds.size.min, bounds.sum.min)));
    let whole = Dealer::run(&groups, islands.to_vec(), meter).await;
    if whole == Deal::Possible {
        return Ok(());
    }
    // One island against all the others is a smaller search, and names the place.
    for (index, island) in islands.iter().enumerate() {
        let others = islands[..index].iter().chain(&islands[index + 1..]);
        let bins = [*island].into_iter().chain(others.copied().reduce(Island::merged)).collect();
        if Dealer::run(&groups, bins, meter).await == Deal::Impossible {
            return Err(island.unfillable());
        }
    }
    if whole == Deal::Unknown {
        return Ok(());
    }
    Err(Misfit::NoDeal { cell: islands[0].cell, islands: islands.len() as u64 })
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Deal {
    Possible,
    Impossible,
    Unknown,
}

struct Dealer<'a> {
    groups: &'a [Bounds],
    /// A group that is dealt to an island counts as pinned there.
    islands: Vec<Island>,
    steps: usize,
}

impl<'a> Dealer<'a> {
    async fn run(groups: &'a [Bounds], islands: Vec<Island>, meter: &Meter) -> Deal {
        let mut dealer = Self { groups, islands, steps: 0 };
        let deal = dealer.deal(0, 0);
        meter.spend(20 * dealer.steps as Work).await;
        deal
    }

    /// Deals the groups from `next` on, that one to an island from `first_island` on.
    fn deal(&mut self, next: usize, first_island: usize) -> Deal {
        self.steps += self.islands.len() + self.groups.len() - next;
        if !self.can_be_filled_by(&self.groups[next..]) {
            return Deal::Impossible;
        }
        let Some(&bounds) = self.groups.get(next) else { return Deal::Possible };
        if self.steps > BUDGET {
            return Deal::Unknown;
        }
        // The order of like groups does not matter, so they take the islands in order.
        let next_is_alike = self.groups.get(next + 1) == Some(&bounds);
        for index in first_island..self.islands.len() {
            let before = self.islands[index];
            self.islands[index].hold(bounds);
            if !self.islands[index].is_overfull() {
                let deal = self.deal(next + 1, if next_is_alike { index } else { 0 });
                if deal != Deal::Impossible {
                    return deal;
                }
            }
            self.islands[index] = before;
        }
        Deal::Impossible
    }

    /// Whether these groups together can make up what the islands still lack.
    fn can_be_filled_by(&self, groups: &[Bounds]) -> bool {
        Measure::BOTH.into_iter().all(|measure| {
            let mut supply = Capacity::default();
            for bounds in groups {
                supply.add(bounds.of(measure), 1);
            }
            self.islands.iter().map(|island| u128::from(island.rest(measure).min)).sum::<u128>()
                <= supply.most
        })
    }
}
