//! Deals the values out first, and then anneals towards that deal.
//!
//! A group's *composition* is how many cells of each value it has, and a *deal* gives each group a valid composition so that
//! all cells are used. With few different values the valid compositions lie far apart, and the error in a sum misleads:
//!
//! ```text
//! zeros  fives  nines    sum     Groups have 16 cells and a sum of 74. The group in the last
//!   6      4      6       74     line is off by just 1, but three cells must change to mend it.
//!   2     13      1       74     An error of 9 may take one.
//!   5      6      5       75
//! ```
//!
//! So each value becomes a quantity of its own, whose window is the group's count in the deal. Every cell that a group gains or
//! loses is then a step towards the answer or away from it. Groups that meet a deal meet the rules for sizes and sums.
//!
//! Listing the compositions and dealing them take work in proportion to the number of groups, and the rest is annealing.

use super::find::{effort_of, starts_by_cuts};
use super::level::Level;
use super::multilevel::Descent;
use super::parts::Parts;
use super::recipes::{ROUGH_FROM_CUTS, ROUGH_FROM_SEEDS};
use super::refine::{Refiner, refine};
use super::targets::{Target, Targets};
use super::{Attempted, GaveUp, unless_stopped};
use crate::partition::graph::GroupId;
use crate::partition::model::{Problem, Solution, count_values};
use crate::runtime::{Meter, Random, Stop, cost};

/// The method declines a map with more different values, or more valid compositions, than these. There, the error in a sum guides
/// plain annealing well enough.
const MOST_VALUES: usize = 5;
const MOST_COMPOSITIONS: usize = 64;

/// The most groups, which bounds the work of dealing.
const MOST_GROUPS: usize = 1000;

/// The listing of compositions is given up after this many steps.
const MOST_LISTING_STEPS: usize = 100_000;

/// The search for a deal tries this many changes for each group. While it has no deal, one change in `BLIND_EVERY` is made even if
/// it is for the worse.
const DEALING_STEPS: usize = 400;
const BLIND_EVERY: usize = 50;

/// How many deals are tried from one set of starting groups. Each new deal is chosen near what the groups then hold.
const DEALS_PER_START: usize = 4;

/// How many cells of each value, in ascending order of the values.
type Composition = [i64; MOST_VALUES];

/// Whether the rules suit this method. [`find`] looks at the values.
pub fn accepts(problem: &Problem) -> bool {
    problem.has_only_exact_shares() && problem.k <= MOST_GROUPS
}

/// Searches until it finds a partition. Gives `None` unless the map has few values and few valid compositions.
pub async fn find(problem: &Problem, seed: u64, meter: &Meter) -> Result<Option<Solution>, Stop> {
    let Some(dealer) = Dealer::new(problem, meter)? else { return Ok(None) };
    let targets = &Targets::new(problem, meter)?;
    let cells = &Level::of_cells(problem, targets, meter)?;
    let counted = &dealer.counted(problem, cells, meter)?;
    let random = &mut Random::new(seed);
    let mut descent = Descent::new(cells, targets);
    let mut attempt = 0;
    loop {
        descent.effort = effort_of(attempt);
        let by_cuts = starts_by_cuts(targets, attempt);
        let found = dealer.attempt(&descent, by_cuts, counted, random, meter).await;
        if let Some(group_of) = unless_stopped(found, meter)? {
            return Ok(Some(Solution { group_of, class_of: targets.class_of.clone() }));
        }
        attempt += 1;
        meter.charge(cost::ATTEMPT);
        meter.pause().await?;
    }
}

/// The values of a map, and the valid compositions of a group.
struct Dealer {
    values: Vec<u32>,
    /// How many cells of each value the whole map has.
    stock: Composition,
    compositions: Vec<Composition>,
}

impl Dealer {
    fn new(problem: &Problem, meter: &Meter) -> Result<Option<Self>, Stop> {
        let counts = count_values(problem, problem.graph.cells(), MOST_VALUES, meter)?.unwrap_or_default();
        // With two values, the size and the sum already fix the count of each.
        if counts.len() < 3 {
            return Ok(None);
        }
        let mut dealer = Self {
            values: counts.iter().map(|count| count.value).collect(),
            stock: std::array::from_fn(|rank| counts.get(rank).map_or(0, |count| count.cells as i64)),
            compositions: Vec::new(),
        };
        let mut steps = 0;
        let size = problem.hull.size.min as i64;
        let sum = problem.hull.sum.min as i64;
        dealer.list(dealer.values.len() - 1, Composition::default(), size, sum, &mut steps);
        meter.spend(cost::times(steps, cost::TOUCH))?;
        let is_few =
            steps < MOST_LISTING_STEPS && (1..=MOST_COMPOSITIONS).contains(&dealer.compositions.len());
        Ok(is_few.then_some(dealer))
    }

    fn rank_of(&self, value: u32) -> usize {
        self.values.partition_point(|&other| other < value)
    }

    /// A copy of the level `cells` with other quantities: the size, and for each value but the lowest, the count of cells with
    /// it.
    fn counted(&self, problem: &Problem, cells: &Level, meter: &Meter) -> Result<Level, Stop> {
        let quantities = self.values.len();
        let mut loads = meter.filled(0, cells.span * quantities)?;
        meter.for_each(cells.nodes(), cost::VISIT, |node| {
            let load = &mut loads[node.index() * quantities..];
            load[0] = 1;
            load[self.rank_of(problem.values()[node])] = 1;
        })?;
        Ok(Level { quantities, loads, ..cells.clone() })
    }

    /// Lists the ways to complete a composition with `size` more cells that add up to `sum`, using the values up to `rank`.
    fn list(&mut self, rank: usize, mut composition: Composition, size: i64, sum: i64, steps: &mut usize) {
        let value = i64::from(self.values[rank]);
        if rank == 0 {
            if size <= self.stock[0] && sum == size * value {
                composition[0] = size;
                self.compositions.push(composition);
            }
            return;
        }
        for count in 0..=size.min(self.stock[rank]).min(sum / value) {
            if *steps >= MOST_LISTING_STEPS {
                return;
            }
            *steps += 1;
            composition[rank] = count;
            self.list(rank - 1, composition, size - count, sum - count * value, steps);
        }
    }

    /// Makes roughly balanced groups, and anneals them towards a deal that is near what they hold, on the level `counted`.
    async fn attempt(
        &self,
        descent: &Descent<'_>,
        by_cuts: bool,
        counted: &Level,
        random: &mut Random,
        meter: &Meter,
    ) -> Attempted<Vec<GroupId>> {
        let recipe = if by_cuts { &ROUGH_FROM_CUTS } else { &ROUGH_FROM_SEEDS };
        let mut labels = descent.run(recipe, random, meter).await?.labels;
        for _ in 0..DEALS_PER_START {
            let mut held = vec![Composition::default(); descent.targets.len()];
            meter.for_each(counted.nodes(), cost::TOUCH, |node| {
                let rank = counted.load(node).iter().rposition(|&load| load > 0).unwrap_or(0);
                held[labels[node]][rank] += 1;
            })?;
            let targets = self.targets_of(&self.deal_near(&held, random, meter)?, descent.targets);
            let mut parts = Parts::new(counted, &targets, labels, meter)?;
            refine(&mut parts, &[Refiner::Settle, Refiner::Focus], descent.effort, random, meter).await?;
            if parts.is_valid() {
                return Ok(parts.labels);
            }
            labels = parts.labels;
        }
        Err(GaveUp)
    }

    /// Looks for a deal whose compositions are near the `held` ones. It starts from the nearest composition for each group, and
    /// changes one at a time until the cells that are dealt are those of the map. Two groups swap theirs if that brings both nearer.
    fn deal_near(
        &self,
        held: &[Composition],
        random: &mut Random,
        meter: &Meter,
    ) -> Attempted<Vec<Composition>> {
        let nearest =
            |held: &Composition| self.compositions.iter().copied().min_by_key(|it| distance(it, held));
        let mut deal: Vec<Composition> = held.iter().map(nearest).collect::<Option<_>>().ok_or(GaveUp)?;
        meter.spend(cost::times(held.len() * self.compositions.len(), cost::TOUCH))?;
        let mut dealt: Composition = std::array::from_fn(|rank| deal.iter().map(|it| it[rank]).sum());
        for _ in 0..DEALING_STEPS * held.len() {
            let group = random.below(held.len());
            let other = random.below(held.len());
            let as_is = distance(&deal[group], &held[group]) + distance(&deal[other], &held[other]);
            if distance(&deal[group], &held[other]) + distance(&deal[other], &held[group]) < as_is {
                deal.swap(group, other);
            }
            let old = deal[group];
            let new = self.compositions[random.below(self.compositions.len())];
            let changed = std::array::from_fn(|rank| dealt[rank] + new[rank] - old[rank]);
            let gain = distance(&dealt, &self.stock) - distance(&changed, &self.stock);
            let is_blind = dealt != self.stock && random.below(BLIND_EVERY) == 0;
            if gain > 0 || is_blind {
                deal[group] = new;
                dealt = changed;
            }
            meter.spend(3 * cost::VISIT)?;
        }
        if dealt == self.stock { Ok(deal) } else { Err(GaveUp) }
    }

    /// The targets under which each group must have its composition in the deal.
    fn targets_of(&self, deal: &[Composition], plain: &Targets) -> Targets {
        let quantities = self.values.len();
        let as_amounts = |composition: &Composition| {
            let mut amounts = composition[..quantities].to_vec();
            amounts[0] = composition.iter().sum();
            amounts
        };
        let totals = as_amounts(&self.stock);
        let mut drifts: Vec<f64> = totals.iter().map(|&total| total as f64 / totals[0] as f64).collect();
        drifts[0] = 0.0;
        let exactly = |least| Target { least, room: 0, aim: least as f64 };
        let all = deal.iter().flat_map(as_amounts).map(exactly).collect();
        Targets {
            quantities,
            lead: 0,
            drifts,
            totals,
            heaviest: 1,
            counts_values: true,
            all,
            ..plain.clone()
        }
    }
}

/// The square of the distance between two compositions.
fn distance(one: &Composition, other: &Composition) -> i64 {
    one.iter().zip(other).map(|(one, other)| (one - other).pow(2)).sum()
}
