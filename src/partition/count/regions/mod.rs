//! Counting by a memoized search over regions (as in Nishino and others, "Dancing with decision diagrams", 2017). It accepts
//! every problem.
//!
//! A *region* is the set of cells that no group has taken yet. The search cuts the group of one free cell off a region in every
//! valid way, and adds up the counts of the regions that are left. Different groups often leave the same region, which is then
//! searched only once. With groups of two cells, both of these starts leave the same region:
//!
//! ```text
//! a a . .      a b . .
//! b b . .      a b . .
//! . . . .      . . . .
//! ```
//!
//! A region is looked up under a key that holds all its cells and the groups that are left for it, so no two are ever confused.
//! Time and memory grow with the number of different regions, which is small if the groups are small or sums rule most of them out.

mod catalogue;
mod memo;

use std::ops::Range;
use std::sync::Arc;

use num_bigint::BigUint;

use super::path_count::{Counted, ExactSampler, PathCount, Purpose};
use crate::partition::exact::{GroupSearch, backtrack};
use crate::partition::graph::NodeId;
use crate::partition::model::{Problem, Solution, subsets};
use crate::runtime::{Budget, MILLISECOND, Meter, Random, Settings, Stop, Work, cost};
pub use catalogue::{CellOrder, search_in_catalogue};
pub use memo::{EMPTY, GroupStore, KeyId, KeyTable, MemoEvent, MemoSearch, RegionDag, RegionId};

/// The most work that a count spends on listing the valid groups.
const LONGEST_SET_UP: Work = 60_000 * MILLISECOND;

/// With fewer groups in a partition, each valid group is used too seldom to be worth listing them all in advance.
const FEWEST_GROUPS: usize = 4;

/// With more valid groups than this, scanning a list of them takes longer than growing them cell by cell.
const LONGEST_CATALOGUE: f64 = 6e6;

pub fn count(
    problem: &Arc<Problem>,
    purpose: Purpose,
    settings: Settings,
    meter: &Meter,
) -> Result<Counted, Stop> {
    let budget = Budget::new(settings.memory);
    let search = group_search(problem, CellOrder::Corner, LONGEST_SET_UP, &budget, meter)?;
    let memo = MemoSearch::new(search, budget.left());
    match purpose {
        Purpose::Count => Ok(Counted { count: tally(memo, meter)?, sampler: None }),
        Purpose::Sample => build_sampler(memo, meter),
    }
}

/// Whether the valid groups are likely few enough to list.
pub fn is_promising(problem: &Problem) -> bool {
    has_few_groups(problem, LONGEST_SET_UP)
}

/// Whether the valid groups are likely few enough to list with `patience` units of work.
fn has_few_groups(problem: &Problem, patience: Work) -> bool {
    subsets::estimate(problem).is_some_and(|all| all.groups < LONGEST_CATALOGUE && all.cost <= patience)
}

/// The search that cuts groups off a region. It picks them from a list of all valid groups if that pays, fits the budget, and
/// takes at most about `patience` to make. Otherwise it grows them by backtracking.
pub fn group_search(
    problem: &Arc<Problem>,
    order: CellOrder,
    patience: Work,
    budget: &Budget,
    meter: &Meter,
) -> Result<Box<dyn GroupSearch>, Stop> {
    if problem.k >= FEWEST_GROUPS
        && problem.candidates.is_none()
        && has_few_groups(problem, patience)
        && let Some(search) = search_in_catalogue(problem, order, budget, meter)?
    {
        return Ok(search);
    }
    backtrack::search(problem, meter)
}

/// Counts the partitions, and keeps only one number for each region that has any.
pub fn tally(mut memo: MemoSearch, meter: &Meter) -> Result<BigUint, Stop> {
    // The count of each region, by its id. The empty region has one partition, into no groups.
    let mut counts = vec![BigUint::from(1_u8)];
    // The partitions found so far of the current region, and of the regions that it was cut from.
    let mut sum = BigUint::ZERO;
    let mut outer_sums = Vec::new();
    loop {
        match memo.advance(meter)? {
            MemoEvent::Enter => memo.budget.push(&mut outer_sums, std::mem::take(&mut sum))?,
            MemoEvent::Reach(region) => sum += &counts[region as usize],
            MemoEvent::Leave => {
                let Some(outer) = outer_sums.pop() else { return Ok(sum) };
                let count = std::mem::replace(&mut sum, outer);
                sum += &count;
                let is_kept = count != BigUint::ZERO && memo.remembers();
                let region = if is_kept { Some(keep(count, &mut counts, &memo.budget)?) } else { None };
                memo.settle(region);
            }
            MemoEvent::Pause => memo.pause(meter)?,
        }
        meter.charge(addition_work(&sum));
    }
}

/// Stores the number of partitions of the next live region, and gives that region's id.
fn keep(count: BigUint, counts: &mut Vec<BigUint>, budget: &Budget) -> Result<RegionId, Stop> {
    budget.take(count.heap_bytes())?;
    budget.push(counts, count)?;
    Ok(counts.len() as RegionId - 1)
}

/// The work of an addition that gives this sum.
fn addition_work(sum: &BigUint) -> Work {
    cost::VISIT + sum.bits() / 32
}

/// The DAG of live regions. Each path from the root to the empty region is one partition.
struct LiveRegions {
    dag: RegionDag<KeyId>,
    /// The groups that the edges of the DAG stand for.
    groups: KeyTable,
    /// The region of all cells, which has the highest id.
    root: RegionId,
}

impl LiveRegions {
    /// Runs a search to its end. Gives `None` if there is no partition.
    fn of(memo: &mut MemoSearch, meter: &Meter) -> Result<Option<Self>, Stop> {
        let mut dag = RegionDag::new();
        let mut groups = KeyTable::new();
        dag.open(&memo.budget)?;
        let root = loop {
            match memo.advance(meter)? {
                MemoEvent::Enter => dag.open(&memo.budget)?,
                MemoEvent::Reach(region) => dag.link(region, &mut groups, memo, meter)?,
                MemoEvent::Leave if memo.depth() == 0 => break dag.store(&memo.budget, meter)?,
                MemoEvent::Leave => dag.close(&mut groups, memo, meter)?,
                MemoEvent::Pause => memo.pause(meter)?,
            }
        };
        Ok(root.map(|root| Self { dag, groups, root }))
    }

    /// Writes the partition of the path on which `choose` picks one of each region's edges.
    fn write_path(&self, solution: &mut Solution, mut choose: impl FnMut(Range<usize>) -> usize) {
        let mut region = self.root;
        solution.class_of.clear();
        while region != EMPTY {
            let edge = self.dag.edge(choose(self.dag.edges_of(region)));
            solution.add_written_group(self.groups.key(edge.group));
            region = edge.rest;
        }
    }
}

/// Gives every partition the same chance.
struct DagSampler {
    regions: LiveRegions,
    /// The number of partitions of each region.
    counts: Vec<BigUint>,
}

/// Builds the DAG of live regions, and counts the paths from each of them.
pub fn build_sampler(mut memo: MemoSearch, meter: &Meter) -> Result<Counted, Stop> {
    let Some(regions) = LiveRegions::of(&mut memo, meter)? else { return Ok(Counted::default()) };
    let mut counts = vec![BigUint::from(1_u8)];
    for region in 1..=regions.root {
        let mut count = BigUint::ZERO;
        for place in regions.dag.edges_of(region) {
            count += &counts[regions.dag.edge(place).rest as usize];
            meter.spend(addition_work(&count))?;
        }
        keep(count, &mut counts, &memo.budget)?;
    }
    let count = counts[regions.root as usize].clone();
    Ok(Counted { count, sampler: Some(Arc::new(DagSampler { regions, counts })) })
}

impl ExactSampler for DagSampler {
    /// Draws a number below the count, and writes the partition with that index. Each group that can be cut off a region takes a
    /// range of indices, as long as the number of partitions of the rest.
    fn draw(&self, random: &mut Random, solution: &mut Solution) {
        let mut index = self.counts[self.regions.root as usize].draw_below(random);
        self.regions.write_path(solution, |edges| {
            let mut place = edges.start;
            while index.take_off(&self.counts[self.regions.dag.edge(place).rest as usize]) {
                place += 1;
            }
            place
        });
    }
}

/// Gives each partition a chance in proportion to the product of its groups' weights.
struct WeightedSampler {
    regions: LiveRegions,
    /// For each edge, the weight of the paths through it and through the earlier edges of its region. Each region has its own unit.
    running_weights: Vec<f64>,
}

/// Gives the logarithm of the weight of the group of these cells, and may take this many bytes for it. The weights themselves
/// would overflow a float.
pub type LogWeight<'a> = dyn FnMut(&[NodeId], usize) -> Result<f64, Stop> + 'a;

/// A sampler by weight, or `None` if there is no partition. It spends up to about `patience` on listing the valid groups first.
pub fn weighted_sampler(
    problem: &Arc<Problem>,
    log_weight: &mut LogWeight,
    patience: Work,
    memory: usize,
    meter: &Meter,
) -> Result<Option<Arc<dyn ExactSampler>>, Stop> {
    let budget = Budget::new(memory);
    let search = group_search(problem, CellOrder::Corner, patience, &budget, meter)?;
    let mut memo = MemoSearch::new(search, budget.left());
    let Some(mut regions) = LiveRegions::of(&mut memo, meter)? else { return Ok(None) };
    let budget = &memo.budget;
    // The logarithm of each group's weight. The table of groups stores a group's index in this list, or 0 until it is weighed.
    let mut group_logs = vec![0.0];
    let mut region_logs = vec![0.0];
    let mut running_weights = Vec::new();
    for region in 1..=regions.root {
        let edges = regions.dag.edges_of(region);
        for place in edges.clone() {
            let edge = regions.dag.edge(place);
            if *regions.groups.value(edge.group) == 0 {
                let cells: Vec<NodeId> =
                    regions.groups.key(edge.group)[1..].iter().copied().map(NodeId).collect();
                *regions.groups.value(edge.group) = group_logs.len() as u32;
                budget.push(&mut group_logs, log_weight(&cells, budget.left())?)?;
            }
            let log =
                group_logs[*regions.groups.value(edge.group) as usize] + region_logs[edge.rest as usize];
            budget.push(&mut running_weights, log)?;
            meter.spend(cost::VISIT)?;
        }
        budget.push(&mut region_logs, accumulate(&mut running_weights[edges], meter)?)?;
    }
    Ok(Some(Arc::new(WeightedSampler { regions, running_weights })))
}

/// Turns logarithms of weights into running sums, in units of the greatest weight. Gives the logarithm of their total.
fn accumulate(logs: &mut [f64], meter: &Meter) -> Result<f64, Stop> {
    let greatest = logs.iter().copied().fold(f64::MIN, f64::max);
    let mut sum = 0.0;
    meter.for_each(logs, cost::VISIT, |entry| {
        sum += libm::exp(*entry - greatest);
        *entry = sum;
    })?;
    Ok(greatest + libm::log(sum))
}

impl ExactSampler for WeightedSampler {
    fn draw(&self, random: &mut Random, solution: &mut Solution) {
        self.regions.write_path(solution, |edges| {
            let last = edges.end - 1;
            let drawn = self.running_weights[last] * random.fraction();
            edges.start + self.running_weights[edges.start..last].partition_point(|&weight| weight <= drawn)
        });
    }
}
