//! The engines that look for a first solution by the multilevel method.

use super::coarsen::{Clustering, Coarsening, Hierarchy};
use super::error::{Attempted, GaveUp, unless_stopped};
use super::initial;
use super::level::Level;
use super::multilevel::{Preset, Top, descend};
use super::params::{COARSEST_NODES, Effort, for_bisection};
use super::parts::Parts;
use super::refine::{FINISH_CUTS, QUICK_CUTS, RESTORE_BALANCE, Refiner, refine, refine_now};
use super::targets::Targets;
use crate::partition::graph::GroupId;
use crate::partition::model::{Problem, Solution};
use crate::runtime::{MILLISECOND, Meter, Random, Stop, Work};

/// With more groups, the work that is done for all of them between batches swamps the rest.
const MOST_GROUPS: usize = 1 << 17;
const MOST_SUBSET_SUM_GROUPS: usize = 400;

/// On a grid, [`short_borders`] gives up after this much work for each cell, for each cell and level of cuts, and for each group.
const CELL_WORK: Work = 200;
const LEVEL_WORK: Work = 30;
const GROUP_WORK: Work = 20_000;
/// On a graph it gives up after this many descents.
const DESCENTS: usize = 4;

/// How an attempt goes from nearly balanced to valid.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Finish {
    Focus,
    SubsetSum,
}

/// Any problem, unless it has very many groups.
pub fn accepts(problem: &Problem, finish: Finish) -> bool {
    match finish {
        Finish::Focus => problem.k <= MOST_GROUPS,
        Finish::SubsetSum => problem.k <= MOST_SUBSET_SUM_GROUPS && !problem.has_side_rules(),
    }
}

/// Anneals until it finds a partition. Every state is connected and keeps its pins, so the first that is within all
/// windows is an answer.
pub async fn anneal(problem: &Problem, finish: Finish, seed: u64, meter: &Meter) -> Result<Solution, Stop> {
    let targets = &Targets::new(problem, meter)?;
    let random = &mut Random::new(seed);
    let cells = &Level::of_cells(problem, targets, meter)?;
    let coarsening = Coarsening { nodes_per_group: COARSEST_NODES, clustering: Clustering::Squares };
    let hierarchy = &Hierarchy::new(cells, targets, coarsening, &mut [], random, meter)?;
    let mut attempt = 0;
    loop {
        let mut effort = Effort::of_attempt(problem, attempt, hierarchy.top().height);
        let mut last = Refiner::Focus(effort);
        if finish == Finish::SubsetSum {
            effort = effort.brief();
            last = Refiner::SubsetSum;
        }
        let start = if effort.starts_by_cuts { initial::slanted_blocks } else { initial::grown };
        let preset = Preset::new(start, &[Refiner::MendSets, Refiner::Settle(effort)]);
        if let Ok(mut parts) =
            descend(hierarchy, Top { height: effort.top, labels: None }, targets, &preset, random, meter)
                .await
            && refine(&mut parts, &[last], random, meter).await.is_ok()
            && parts.is_valid()
            && problem.admits_all(&parts.labels, meter)?
        {
            return Ok(Solution { group_of: parts.labels, class_of: targets.class_of.clone() });
        }
        attempt += 1;
        meter.charge(1000);
        meter.pause().await?;
    }
}

/// A few quick tries for a solution with short borders. It has its groups in the order of [`Targets`], and its walls marked.
pub async fn short_borders(problem: &Problem, seed: u64, meter: &Meter) -> Result<Option<Solution>, Stop> {
    let targets = &Targets::new(problem, meter)?;
    let random = &mut Random::new(seed);
    let cells = &Level::of_cells(problem, targets, meter)?;
    let mut labels = None;
    if cells.is_grid() {
        let cell_work = CELL_WORK + LEVEL_WORK * Work::from(problem.k.ilog2());
        let work = cell_work * problem.total.size + GROUP_WORK * problem.k as Work + 5 * MILLISECOND;
        labels =
            unless_stopped(meter.within(work, || by_straight_cuts(cells, targets, random, meter)), meter)?
                .flatten();
    }
    for _ in 0..if cells.is_grid() { 0 } else { DESCENTS } {
        let preset = Preset::new(initial::bisected, QUICK_CUTS);
        let hierarchy = &Hierarchy::new(
            cells,
            targets,
            for_bisection(cells.node_count, problem.k),
            &mut [],
            random,
            meter,
        )?;
        meter.pause().await?;
        if let Ok(mut parts) = descend(hierarchy, Top::of(hierarchy), targets, &preset, random, meter).await
            && refine(&mut parts, FINISH_CUTS, random, meter).await.is_ok()
            && parts.is_valid()
        {
            labels = Some(parts.labels);
            break;
        }
        meter.spend(1000)?;
    }
    let Some(group_of) = labels else { return Ok(None) };
    Ok(problem
        .admits_all(&group_of, meter)?
        .then(|| Solution { group_of, class_of: targets.class_of.clone() }))
}

fn by_straight_cuts(
    cells: &Level,
    targets: &Targets,
    random: &mut Random,
    meter: &Meter,
) -> Attempted<Vec<GroupId>> {
    let mut parts = Parts::new(cells, targets, initial::blocks(cells, targets, random, meter)?, meter)?;
    refine_now(&mut parts, RESTORE_BALANCE, random, meter)?;
    if parts.is_valid() { Ok(parts.labels) } else { Err(GaveUp) }
}
