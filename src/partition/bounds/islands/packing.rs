//! Packs groups of different classes into a few islands, by their amounts alone.
//!
//! This is bin packing, so the search is bounded, and one that runs out proves nothing.

use super::island::Island;
use crate::partition::model::Problem;
use crate::partition::result::{Ended, cause};
use crate::partition::rules::{Capacities, Windows};
use crate::runtime::{Meter, Stop, Work};

/// With more islands, or unpinned groups, the search would seldom finish. It recurses once for each group.
pub const MOST_ISLANDS: usize = 64;
const MOST_GROUPS: usize = 64;

/// The islands that one search may look at. More would settle longer lists, and make stops later.
const MOST_STEPS: usize = 50_000;

/// `islands` are all that the grid has.
pub fn check(problem: &Problem, islands: &[Island], meter: &Meter) -> Result<(), Ended> {
    let classes = &problem.classes[..problem.unpinned_classes];
    // For a single class, the count of groups on each island has already decided this.
    if classes.len() < 2 || islands.len() < 2 || problem.unpinned_groups() > MOST_GROUPS {
        return Ok(());
    }
    // Large groups have the fewest places to go, so they come first.
    let mut groups = Vec::<Windows>::new();
    let least = |windows: &Windows| (windows.size.min, windows.sum.min);
    for class in classes {
        let place = groups.partition_point(|other| least(other) >= least(&class.windows));
        for _ in &class.numbers {
            groups.insert(place, class.windows);
        }
    }
    let whole = Packer::run(&groups, islands.to_vec(), meter)?;
    if whole == Packed::Possible {
        return Ok(());
    }
    // One island against all the others is a smaller search, and names the place.
    for (index, island) in islands.iter().enumerate() {
        let others = islands[..index].iter().chain(&islands[index + 1..]);
        let bins = [*island].into_iter().chain(others.copied().reduce(Island::merged)).collect();
        if Packer::run(&groups, bins, meter)? == Packed::Impossible {
            return Err(island.unfillable(&problem.graph).into());
        }
    }
    if whole == Packed::Unknown {
        return Ok(());
    }
    let cell = problem.graph.site(islands[0].first);
    let count = islands.len();
    let cause = cause!(
        Island,
        "the groups can't be dealt out to fill all {count} islands at once, the one at {cell} among them"
    );
    Err(cause.at(cell).into())
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Packed {
    Possible,
    Impossible,
    Unknown,
}

struct Packer<'a> {
    groups: &'a [Windows],
    /// A group that is packed into an island counts as pinned there.
    islands: Vec<Island>,
    steps: usize,
}

impl<'a> Packer<'a> {
    fn run(groups: &'a [Windows], islands: Vec<Island>, meter: &Meter) -> Result<Packed, Stop> {
        let mut packer = Self { groups, islands, steps: 0 };
        let result = packer.pack(0, 0);
        meter.spend(20 * packer.steps as Work)?;
        Ok(result)
    }

    /// Packs the groups from `next` on, that one to an island from `first_island` on.
    fn pack(&mut self, next: usize, first_island: usize) -> Packed {
        self.steps += self.islands.len() + self.groups.len() - next;
        if !self.can_be_filled_by(&self.groups[next..]) {
            return Packed::Impossible;
        }
        let Some(&windows) = self.groups.get(next) else { return Packed::Possible };
        if self.steps > MOST_STEPS {
            return Packed::Unknown;
        }
        // The order of like groups does not matter, so they take the islands in order.
        let next_is_alike = self.groups.get(next + 1) == Some(&windows);
        for index in first_island..self.islands.len() {
            let before = self.islands[index];
            self.islands[index].pin(windows);
            if !self.islands[index].is_overfull() {
                let packed = self.pack(next + 1, if next_is_alike { index } else { 0 });
                if packed != Packed::Impossible {
                    return packed;
                }
            }
            self.islands[index] = before;
        }
        Packed::Impossible
    }

    /// Whether these groups together can make up what the islands still lack.
    fn can_be_filled_by(&self, groups: &[Windows]) -> bool {
        let supply = groups.iter().fold(Capacities::default(), |all, group| all + group.times(1));
        let lacking =
            self.islands.iter().fold(Capacities::default(), |all, island| all + island.rest().times(1));
        lacking.zip(supply, |lacking, supply| lacking.least <= supply.most).all()
    }
}
