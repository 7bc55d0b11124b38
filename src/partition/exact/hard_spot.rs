//! Refutes a map whose groups are too many to list everywhere, by listing only those of its hardest part.
//!
//! # Idea
//!
//! - **A peak or a lowland.** The sum bound picks a few cells where the values are lowest, or highest, and lists the groups through
//!   those alone. If these can't even cover the few cells, there is no partition.
//! - **A rich group.** Some group holds at least an even share of the cells with a given value. Where there are few different
//!   values, the sum may then force it to hold far more, and the map may have only a few places for such a group.
//!
//! Either way may give a short list of *options*, of which every partition has one: the groups through one hard cell, or the places
//! for a rich group. Each option is then taken out in turn, and the rest of the map is refuted in the same ways.
//!
//! # Example
//!
//! A 12×12 grid of 0, 5 and 9 has 42 fives, and goes into twelve groups that each sum to 55. Some group has at least four fives.
//! But 55 is 2 × 5 + 5 × 9 or 11 × 5, so that group has eleven. If no twelve connected cells have so many, there is no partition.
//!
//! # Invariant
//!
//! Every partition has one of the groups that a finished listing gives. A listing that gave up proves nothing.
//!
//! # Cost
//!
//! Each listing has a limit on its groups and its work, and only so many options are tried. The search for a cover of the few cells
//! is exponential at worst.

use std::sync::Arc;

use num_integer::gcd;

use super::candidates::assign;
use super::cover::can_cover;
use crate::partition::bounds::sum_bound::{BoundedSubsets, Limit, MOST_GROUPS, Scarcity};
use crate::partition::graph::NodeId;
use crate::partition::model::{Candidates, Problem, ValueCount, count_values};
use crate::partition::result::{Ended, Proof};
use crate::partition::rules::{Measure, Window};
use crate::runtime::{MILLISECOND, Meter, Stop, Work};

/// Gives a proof that there is no partition, or `Ok` if it finds none.
pub async fn check(problem: &Arc<Problem>, meter: &Meter) -> Result<(), Ended> {
    let is_taken = vec![false; problem.graph.len()];
    let mut rest = Rest { problem, is_taken, groups_taken: 0, tries_left: MOST_TRIES, meter };
    rest.refute().await?.map_or(Ok(()), |proof| Err(proof.into()))
}

/// What is left of the map once some groups are taken out.
struct Rest<'a> {
    problem: &'a Arc<Problem>,
    is_taken: Vec<bool>,
    groups_taken: usize,
    /// How many more groups the whole search may try taking out of the map.
    tries_left: usize,
    meter: &'a Meter,
}

/// What came of listing the groups through the hardest cells.
enum SpotVerdict {
    Refuted(Proof),
    /// The hardest cells can be covered. `options` are the valid groups through `cell`, which has the fewest of them.
    Covered {
        cell: NodeId,
        options: Candidates,
    },
    /// Even the hardest cell has too many groups to list.
    Missing,
}

/// The search takes each group of a list out of the map in turn, and tries to refute the rest. These are the longest such list,
/// the most groups that it tries in all, and the most that are out at once.
const MOST_OPTIONS: usize = 128;
const MOST_TRIES: usize = 2000;
const MOST_TAKEN: usize = 8;

/// The most cells, in an area of high or low values, that the search tries to cover at once.
const SPOT_CELLS: usize = 28;

/// The usual limit for listing the groups through the hardest cells, and the limit for one last try before any group is taken
/// out.
const SPOT_LIMIT: Limit = Limit { groups: 3000, work: 300 * MILLISECOND };
const LAST_LIMIT: Limit = Limit { groups: MOST_GROUPS, work: 1000 * MILLISECOND };

/// Rich groups are looked for only on maps with up to this many different values. With more, a sum seldom rules out a count of
/// one value.
const FEW_VALUES: usize = 4;

/// A group is rich if it holds at least this many times 1/k of the cells with one value. Groups with fewer fit in too many
/// places.
const RICH_SHARES: u64 = 2;

/// The limit for listing all the rich groups that the map allows.
const RICH_LIMIT: Limit = Limit { groups: MOST_OPTIONS, work: 20 * MILLISECOND };

impl Rest<'_> {
    async fn refute(&mut self) -> Result<Option<Proof>, Stop> {
        let graph = &self.problem.graph;
        for (like, count) in self.rich_groups()? {
            if let Some(options) = self.places_of_rich_group(like, count).await?
                && self.refutes_each(&options).await?
            {
                return Ok(Some(Proof::NoPlaceForRichGroup { like: graph.place(like), count }));
            }
        }
        let (cell, options) = match self.hard_spot(SPOT_LIMIT).await? {
            SpotVerdict::Refuted(proof) => return Ok(Some(proof)),
            SpotVerdict::Covered { cell, options } => (cell, options),
            SpotVerdict::Missing => return Ok(None),
        };
        if self.refutes_each(&options).await? {
            return Ok(Some(Proof::CrowdedRegion { at: graph.place(cell), cells: 1 }));
        }
        if self.groups_taken == 0
            && let SpotVerdict::Refuted(proof) = self.hard_spot(LAST_LIMIT).await?
        {
            return Ok(Some(proof));
        }
        Ok(None)
    }

    /// Whether taking out any one of the groups in `options` is proved to leave a map without a partition.
    async fn refutes_each(&mut self, options: &Candidates) -> Result<bool, Stop> {
        let can_go_deeper = self.groups_taken < MOST_TAKEN.min(self.problem.k - 1);
        for group in (0..options.len()).map(|option| options.get(option)) {
            if !can_go_deeper || options.len() > MOST_OPTIONS || self.tries_left == 0 {
                return Ok(false);
            }
            self.tries_left -= 1;
            assign(&mut self.is_taken, group, true);
            self.groups_taken += 1;
            let proof = Box::pin(self.refute()).await?;
            self.groups_taken -= 1;
            assign(&mut self.is_taken, group, false);
            if proof.is_none() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn cells(&self) -> impl Iterator<Item = NodeId> {
        self.problem.graph.cells().filter(|&node| !self.is_taken[node])
    }

    /// Lists the groups through the hardest cells in areas of low and of high values, and tries to cover those cells.
    async fn hard_spot(&self, limit: Limit) -> Result<SpotVerdict, Stop> {
        let Self { problem, meter, .. } = *self;
        let mut spots = Vec::new();
        for scarcity in [Scarcity::HighSum, Scarcity::LowSum] {
            let subsets = BoundedSubsets::new(problem, &self.is_taken, scarcity, meter).await?;
            let hardest = subsets.hardest_cells(SPOT_CELLS, meter)?;
            if let Some(&(..0, node)) = hardest.first() {
                return Ok(SpotVerdict::Refuted(Proof::Uncoverable { at: problem.graph.place(node) }));
            }
            spots.push((hardest, subsets));
        }
        // Of the areas of low and of high values, the one where a valid sum is harder to reach goes first.
        if spots[1].0 < spots[0].0 {
            spots.swap(0, 1);
        }
        let mut best = SpotVerdict::Missing;
        for (hardest, mut subsets) in spots {
            let roots: Vec<NodeId> = hardest.iter().map(|&(_, node)| node).collect();
            for (count, &root) in (1..).zip(&roots) {
                if !subsets.list(root, limit, meter).await? {
                    break;
                }
                let at = problem.graph.place(roots[0]);
                let found = &subsets.found;
                if !subsets.has_valid_group {
                    return Ok(SpotVerdict::Refuted(Proof::Uncoverable { at }));
                }
                if !can_cover(problem, &roots[..count], found, meter).await? {
                    return Ok(SpotVerdict::Refuted(Proof::CrowdedRegion { at, cells: count }));
                }
                let through_root = (0..found.len()).filter(|&group| found.get(group).contains(&root));
                let through_root = found.selected(through_root, meter)?;
                meter.spend(found.nodes().len() as Work)?;
                if !matches!(&best, SpotVerdict::Covered { options, .. } if options.len() <= through_root.len())
                {
                    best = SpotVerdict::Covered { cell: root, options: through_root };
                }
            }
        }
        Ok(best)
    }

    /// Pairs of a cell and a count, such that some group must be rich and hold at least that many cells with that cell's value.
    fn rich_groups(&self) -> Result<Vec<(NodeId, u64)>, Stop> {
        let problem = self.problem;
        if problem.measure != Measure::Sum {
            return Ok(Vec::new());
        }
        let counts = count_values(problem, self.cells(), FEW_VALUES, self.meter)?.unwrap_or_default();
        let size = problem.hull.size.max;
        let rich_group = |&ValueCount { value, cells, first }: &ValueCount| {
            let share = cells.div_ceil((problem.k - self.groups_taken) as u64);
            let others: Vec<u32> =
                counts.iter().map(|count| count.value).filter(|&other| other != value).collect();
            let can_hold =
                |&count: &u64| can_reach(problem.hull.sum, count * u64::from(value), size - count, &others);
            let count = (share..size).find(can_hold).unwrap_or(size);
            (count >= RICH_SHARES * share).then_some((first, count))
        };
        Ok(counts.iter().filter_map(rich_group).collect())
    }

    /// The groups that hold at least `count` cells with the value of `like`, if there are only a few.
    async fn places_of_rich_group(&self, like: NodeId, count: u64) -> Result<Option<Candidates>, Stop> {
        let Self { problem, meter, .. } = *self;
        let value = problem.values()[like];
        let scarcity = Scarcity::Cells { value, count };
        let mut subsets = BoundedSubsets::new(problem, &self.is_taken, scarcity, meter).await?;
        for root in self.cells().filter(|&node| problem.values()[node] == value) {
            if !subsets.list(root, RICH_LIMIT, meter).await? {
                return Ok(None);
            }
        }
        Ok(Some(subsets.found))
    }
}

/// Whether `sum` might come into `window` by adding this many `cells`, each with one of the ascending `values`. It goes by the
/// range of such sums and the step between them, so a no is certain.
fn can_reach(window: Window, sum: u64, cells: u64, values: &[u32]) -> bool {
    let (Some(&lightest), Some(&heaviest)) = (values.first(), values.last()) else { return false };
    let step = values.iter().fold(0, |step, &value| gcd(step, value - lightest)).max(1);
    let least = sum + cells * u64::from(lightest);
    let most = sum + cells * u64::from(heaviest);
    least + window.min.saturating_sub(least).next_multiple_of(step.into()) <= most.min(window.max)
}
