//! Refutes a map whose groups are too many to list everywhere, by listing only those of its hardest part.
//!
//! # Idea
//!
//! - **A peak or a lowland.** The sum bound picks a few cells where the values are lowest, or highest, and lists the groups through
//!   those alone. If these can't even cover the few cells, there is no partition.
//! - **A rich group.** Some group holds at least an even share of the cells with a given value. Where there are few different
//!   values, the sum may then force it to hold far more, and the map may have only a few places for such a group. Each is tried in
//!   turn, and the rest of the map is refuted in the same two ways.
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
//! Each listing has a limit on its groups and its work. The search for a cover of the few cells is exponential at worst.

use std::collections::BTreeMap;
use std::sync::Arc;

use num_integer::gcd;

use super::candidates::assign;
use super::cover::can_cover;
use crate::partition::bounds::sum_bound::{BoundedSubsets, Limit, MOST_GROUPS, Scarcity};
use crate::partition::graph::Node;
use crate::partition::model::Problem;
use crate::partition::result::{Ended, Proof};
use crate::partition::rules::{Measure, Window};
use crate::runtime::{MILLISECOND, Meter, Stop, cost};

/// Gives a proof that there is no partition, or `Ok` if it finds none.
pub async fn check(problem: &Arc<Problem>, meter: &Meter) -> Result<(), Ended> {
    let mut rest = Rest { problem, is_taken: vec![false; problem.graph.len()], groups_taken: 0, meter };
    rest.refute().await?.map_or(Ok(()), |proof| Err(proof.into()))
}

/// What is left of the map once some rich groups are taken out.
struct Rest<'a> {
    problem: &'a Arc<Problem>,
    is_taken: Vec<bool>,
    groups_taken: usize,
    meter: &'a Meter,
}

/// The most cells of a peak or a lowland that are to be covered at once.
const SPOT_CELLS: usize = 28;

/// The limit for the hardest cell alone, beyond which the map has no hard spot, and the limit for all cells of the spot together.
const HARDEST_CELL_LIMIT: Limit = Limit { groups: 3000, work: 500 * MILLISECOND };
const SPOT_LIMIT: Limit = Limit { groups: MOST_GROUPS, work: 1000 * MILLISECOND };

/// Rich groups are looked for among up to this many different values. With more, a sum seldom rules out a count of one value.
const FEW_VALUES: usize = 4;

/// A group is rich if it holds at least this many even shares of the cells with one value. Poorer groups fit in too many places.
const RICH_SHARES: u64 = 2;

/// The limit for the places of a rich group, and the most rich groups that are taken out at once.
const RICH_LIMIT: Limit = Limit { groups: 16, work: 20 * MILLISECOND };
const MOST_TAKEN: usize = 3;

impl Rest<'_> {
    async fn refute(&mut self) -> Result<Option<Proof>, Stop> {
        if self.groups_taken == self.problem.k {
            return Ok(None);
        }
        for (value, count) in self.rich_groups()? {
            if let Some(proof) = self.refute_by_rich_group(value, count).await? {
                return Ok(Some(proof));
            }
        }
        self.refute_by_slope().await
    }

    fn cells(&self) -> impl Iterator<Item = Node> {
        self.problem.graph.cells().filter(|&node| !self.is_taken[node])
    }

    async fn refute_by_slope(&self) -> Result<Option<Proof>, Stop> {
        let Self { problem, meter, .. } = *self;
        let mut spots = Vec::new();
        for scarcity in [Scarcity::HighSum, Scarcity::LowSum] {
            let subsets = BoundedSubsets::new(problem, &self.is_taken, scarcity, meter).await?;
            let hardest = subsets.hardest_cells(SPOT_CELLS, meter)?;
            if let Some(&(..0, node)) = hardest.first() {
                return Ok(Some(Proof::Uncoverable { at: problem.graph.place(node) }));
            }
            spots.push((hardest, subsets));
        }
        // The spot with less slack goes first.
        spots.sort_by(|one, other| one.0.cmp(&other.0));
        for (hardest, mut subsets) in spots {
            let roots: Vec<Node> = hardest.iter().map(|&(_, node)| node).collect();
            for (count, &root) in (1..).zip(&roots) {
                let limit = if count == 1 { HARDEST_CELL_LIMIT } else { SPOT_LIMIT };
                if !subsets.list(root, limit, meter).await? {
                    break;
                }
                let at = problem.graph.place(roots[0]);
                if !subsets.has_valid_group {
                    return Ok(Some(Proof::Uncoverable { at }));
                }
                if !can_cover(problem, &roots[..count], &subsets.found, meter).await? {
                    return Ok(Some(Proof::CrowdedRegion { at, cells: count }));
                }
            }
        }
        Ok(None)
    }

    /// Pairs of a value and a count, such that some group must be rich and hold at least that many cells with the value.
    fn rich_groups(&self) -> Result<Vec<(u32, u64)>, Stop> {
        let problem = self.problem;
        if problem.measure != Measure::Sum || self.groups_taken == MOST_TAKEN {
            return Ok(Vec::new());
        }
        let mut counts = BTreeMap::<u32, u64>::new();
        for node in self.cells() {
            *counts.entry(problem.values()[node]).or_default() += 1;
            self.meter.spend(cost::VISIT)?;
            if counts.len() > FEW_VALUES {
                return Ok(Vec::new());
            }
        }
        let size = problem.hull.size.max;
        let rich_group = |(&value, &cells): (&u32, &u64)| {
            let share = cells.div_ceil((problem.k - self.groups_taken) as u64);
            let others: Vec<u32> = counts.keys().copied().filter(|&other| other != value).collect();
            let can_hold =
                |&count: &u64| can_reach(problem.hull.sum, count * u64::from(value), size - count, &others);
            let count = (share..size).find(can_hold).unwrap_or(size);
            (count >= RICH_SHARES * share).then_some((value, count))
        };
        Ok(counts.iter().filter_map(rich_group).collect())
    }

    /// Tries every place for a group that holds at least `count` cells with `value`, if there are only a few.
    async fn refute_by_rich_group(&mut self, value: u32, count: u64) -> Result<Option<Proof>, Stop> {
        let Self { problem, meter, .. } = *self;
        let roots: Vec<Node> = self.cells().filter(|&node| problem.values()[node] == value).collect();
        let scarcity = Scarcity::Cells { value, count };
        let mut subsets = BoundedSubsets::new(problem, &self.is_taken, scarcity, meter).await?;
        for &root in &roots {
            if !subsets.list(root, RICH_LIMIT, meter).await? {
                return Ok(None);
            }
        }
        let places = std::mem::take(&mut subsets.found);
        drop(subsets);
        for group in (0..places.len()).map(|place| places.get(place)) {
            assign(&mut self.is_taken, group, true);
            self.groups_taken += 1;
            let proof = Box::pin(self.refute()).await?;
            self.groups_taken -= 1;
            assign(&mut self.is_taken, group, false);
            if proof.is_none() {
                return Ok(None);
            }
        }
        Ok(Some(Proof::NoPlaceForRichGroup { like: problem.graph.place(roots[0]), count }))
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
