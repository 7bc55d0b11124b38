//! Divides the groups of a solution into clusters of neighbours, and solves one cluster again as a problem of its own.

use std::collections::VecDeque;
use std::ops::RangeInclusive;
use std::sync::Arc;

use crate::partition::bounds::objective::least_border;
use crate::partition::exact::Step;
use crate::partition::exact::branch_and_bound::BranchAndBound;
use crate::partition::graph::{ClassId, GroupId, NodeId};
use crate::partition::local::level::{Level, WALL};
use crate::partition::local::multilevel::{Descent, Given, Recipe};
use crate::partition::local::parts::{NO_COSTS, Parts, Score};
use crate::partition::local::recipes::POLISH;
use crate::partition::local::refine::Effort;
use crate::partition::local::repair::Repair;
use crate::partition::local::targets::Targets;
use crate::partition::local::{Attempted, GaveUp};
use crate::partition::model::{Costs, Problem, Solution, cheapest_numbers};
use crate::runtime::{Budget, Meter, Random, Stop, Work, cost};

/// The bytes that branch and bound may take to remember the regions that it has searched, in one cluster.
const REGIONS_BYTES: usize = 1 << 20;

/// `SWEEP_WORK` is about the work, for each cut edge, of one annealing pass over the borders on every level. `SWEEPS` bounds the
/// number of passes that a cluster gets.
const SWEEP_WORK: f64 = 300.0;
const SWEEPS: RangeInclusive<f64> = 6.0..=1000.0;

/// The share of the work for one cluster that goes to trying new starting groups, of which the best is refined.
const STARTS_SHARE: f64 = 0.6;

/// Off the lattice the best temperature for annealing a border is not known, so it begins up to this many times hotter than
/// usual.
const MOST_HEAT: f64 = 4.0;

/// Repairing the old plan within a cluster may take this many times the work that is planned for one try. With less, more repairs
/// end unfinished.
const REPAIR_OVERRUN: Work = 4;

/// The groups of a solution, divided into clusters of neighbours that can each be solved again alone.
pub struct ClusterDeal<'a> {
    problem: &'a Problem,
    solution: &'a Solution,
    costs: &'a Costs,
    pub clusters: Vec<Cluster>,
    /// For each group, its cluster and its number within that cluster.
    seats: Vec<Seat>,
    /// The index of each node among the cells of its cluster.
    ranks: Vec<u32>,
}

#[derive(Default)]
pub struct Cluster {
    /// The groups are ascending, and so in the order of their classes.
    pub groups: Vec<GroupId>,
    pub cells: Vec<NodeId>,
}

/// A group's cluster, and the number that the group has within it.
#[derive(Clone, Copy)]
struct Seat {
    cluster: usize,
    number: GroupId,
}

/// How a cluster is solved again.
#[derive(Clone, Copy)]
pub enum Method {
    /// The multilevel method, run by this recipe.
    Recipe(&'static Recipe),
    /// For a sum of moves and border: a recipe that knows only the border draws groups, which then get their cheapest numbers and
    /// are polished. Coarse levels have no costs, so this is how whole stretches of border move.
    BorderFirst(&'static Recipe),
    /// For a sum of moves and border: the old plan is repaired anew within the cluster, which can put a new group elsewhere.
    Repair,
    /// Branch and bound chooses among the groups that the user's own rules allow, since moving a border seldom leads from one
    /// such group to another.
    Candidates,
}

/// One try at finding better groups for the cells of a cluster.
#[derive(Clone, Copy)]
pub struct Job {
    pub cluster: usize,
    pub method: Method,
    /// Whether the result is taken even if its border is up to twice as long.
    pub is_restart: bool,
    /// The work to aim at, and the work at which the try is given up.
    pub work: Work,
    pub limit: Work,
    pub seed: u64,
}

/// New groups for a cluster's cells, and what they save.
pub struct Improvement {
    pub labels: Vec<GroupId>,
    pub gain: Score,
}

impl<'a> ClusterDeal<'a> {
    pub fn new(
        problem: &'a Problem,
        solution: &'a Solution,
        costs: &'a Costs,
        most_groups: usize,
        random: &mut Random,
        meter: &Meter,
    ) -> Result<Self, Stop> {
        // With only a few groups more than one cluster takes, the leftover ones would make a poor cluster, so all go into one.
        let cluster_of = if problem.k <= most_groups * 3 / 2 {
            vec![0; problem.k]
        } else {
            grow_clusters(&neighbours(problem, solution, meter)?, most_groups, random, meter)?
        };
        let mut clusters: Vec<Cluster> = Vec::new();
        let mut seats = Vec::with_capacity(problem.k);
        for (group, cluster) in GroupId::range(0..problem.k).zip(cluster_of) {
            clusters.resize_with(clusters.len().max(cluster + 1), Cluster::default);
            seats.push(Seat { cluster, number: GroupId::new(clusters[cluster].groups.len()) });
            clusters[cluster].groups.push(group);
            meter.spend(cost::VISIT)?;
        }
        let mut ranks = meter.filled(0, problem.graph.len())?;
        for node in problem.graph.cells() {
            let cells = &mut clusters[seats[solution.group_of[node]].cluster].cells;
            ranks[node] = cells.len() as u32;
            cells.push(node);
            meter.spend(cost::TOUCH)?;
        }
        Ok(Self { problem, solution, costs, clusters, seats, ranks })
    }

    /// Solves one cluster again, and gives up unless that finds groups that are no worse.
    pub fn solve(&self, job: Job, meter: &Meter) -> Attempted<Improvement> {
        let Cluster { groups, cells } = &self.clusters[job.cluster];
        meter.spend(3 * cost::ATTEMPT)?;
        // A recipe on a cluster of all groups can use the whole problem. The other methods need the groups of each class numbered
        // consecutively, as they are in a restricted problem.
        let restricted = if groups.len() < self.problem.k || !matches!(job.method, Method::Recipe(_)) {
            let classes: Vec<ClassId> = groups.iter().map(|&group| self.solution.class_of[group]).collect();
            Some(self.problem.restricted(cells, &self.ranks, &classes, meter)?)
        } else {
            None
        };
        let (problem, nodes) =
            restricted.as_ref().map_or((self.problem, cells), |(problem, nodes)| (problem, nodes));
        let mut given = meter.filled(WALL, problem.graph.len())?;
        let mut outer_nodes = meter.filled(NodeId::NONE, problem.graph.len())?;
        meter.for_each(cells.iter().zip(nodes), cost::SCAN + 1, |(&outer, &node)| {
            given[node] = self.seats[self.solution.group_of[outer]].number;
            outer_nodes[node] = outer;
        })?;
        let number_within = |group: GroupId| {
            self.seats.get(group.index()).filter(|seat| seat.cluster == job.cluster).map(|seat| seat.number)
        };
        let costs = &mut self.costs.restricted(&outer_nodes, groups, &number_within, meter)?;
        costs.draw_grain(&mut Random::new(!job.seed));
        let before = Score::of(problem, &given, costs, meter)?;
        // Unless the cells are plain squares or hexagons, the lower bound on the border is too weak to be worth its time.
        let bound = if problem.graph.tile().is_some() { least_border(problem, meter)? } else { 0 };
        if costs.force(problem, &given, meter)? || before <= (Score { cost: 0, border: bound as i64 }) {
            return Err(GaveUp);
        }
        let to_match = if job.is_restart { Score { border: 2 * before.border, ..before } } else { before };
        let (after, found) = match job.method {
            Method::Recipe(recipe) => by_recipe(recipe, problem, costs, &given, before.border, job, meter)?,
            Method::BorderFirst(recipe) => {
                border_first(recipe, problem, costs, &given, before.border, job, meter)?
            }
            Method::Repair => by_repair(problem, costs, job, meter)?,
            Method::Candidates => among_candidates(problem, costs, before, job.work, meter)?,
        };
        // Equally good labels are worth having, since they lead on to others.
        if after > to_match || !problem.admits_all(&found, meter)? {
            return Err(GaveUp);
        }
        let mut labels = Vec::with_capacity(nodes.len());
        meter.for_each(nodes, cost::SCAN, |&node| labels.push(groups[found[node]]))?;
        Ok(Improvement { labels, gain: before - after })
    }
}

/// The cluster of each group. Clusters grow breadth first, each next to the earlier ones so that few gaps remain.
fn grow_clusters(
    neighbours: &[Vec<GroupId>],
    most_groups: usize,
    random: &mut Random,
    meter: &Meter,
) -> Result<Vec<usize>, Stop> {
    const UNDEALT: usize = usize::MAX;
    let mut cluster_of = meter.filled(UNDEALT, neighbours.len())?;
    let mut clusters = 0;
    let mut seeds = VecDeque::from([GroupId::new(random.below(neighbours.len()))]);
    let mut on_other_islands = GroupId::range(0..neighbours.len());
    while let Some(seed) = seeds.pop_front().or_else(|| on_other_islands.next()) {
        let mut count = 0;
        let mut queue = VecDeque::from([seed]);
        while count < most_groups
            && let Some(group) = queue.pop_front()
        {
            if cluster_of[group] == UNDEALT {
                cluster_of[group] = clusters;
                count += 1;
                let (before, after) = neighbours[group].split_at(random.below(neighbours[group].len()));
                queue.extend(after.iter().chain(before).filter(|&&other| cluster_of[other] == UNDEALT));
            }
            meter.spend(3 * cost::VISIT)?;
        }
        seeds.append(&mut queue);
        clusters += usize::from(count > 0);
    }
    Ok(cluster_of)
}

/// The groups that each group touches. A new entry is checked only against the last few in its list, so a list may have
/// repeats.
fn neighbours(problem: &Problem, solution: &Solution, meter: &Meter) -> Result<Vec<Vec<GroupId>>, Stop> {
    let mut neighbours: Vec<Vec<GroupId>> = meter.filled(Vec::new(), problem.k)?;
    for node in problem.graph.cells() {
        let group = solution.group_of[node];
        for other in problem.graph.around(node).map(|other| solution.group_of[other]) {
            if other != group
                && other != WALL
                && !neighbours[group].iter().rev().take(8).any(|&known| known == other)
            {
                neighbours[group].push(other);
            }
        }
        meter.spend(cost::SCAN + cost::times(problem.graph.arcs.degree(node), 1))?;
    }
    Ok(neighbours)
}

/// Runs a recipe on `labels`, which have a border of this cost, and gives the new labels if they are valid.
fn by_recipe(
    recipe: &Recipe,
    problem: &Problem,
    costs: &Costs,
    labels: &[GroupId],
    border: i64,
    job: Job,
    meter: &Meter,
) -> Attempted<(Score, Vec<GroupId>)> {
    let targets = &Targets::new(problem, meter)?;
    let cells = &Level::of_cells(problem, targets, meter)?;
    let random = &mut Random::new(job.seed);
    let mut cut_edges = border.max(1) as f64;
    if cells.arcs.is_weighted {
        cut_edges /= Parts::new(cells, targets, labels.to_vec(), meter)?.typical_cut_edge();
    }
    let descent = Descent {
        costs,
        given: Some(Given { labels, border: if job.is_restart { 2 * border } else { border } }),
        effort: Effort {
            sweeps: (job.work as f64 / (SWEEP_WORK * cut_edges)).clamp(*SWEEPS.start(), *SWEEPS.end()),
            heat: if cells.ring.is_some() { 1.0 } else { libm::pow(MOST_HEAT, random.unit().into()) },
            ..Effort::USUAL
        },
        start_work: if cells.is_grid() { (STARTS_SHARE * job.work as f64) as Work } else { 0 },
        ..Descent::new(cells, targets)
    };
    let parts = meter.finish(descent.run(recipe, random, meter))?;
    if parts.is_valid() { Ok((parts.score.under(costs), parts.labels)) } else { Err(GaveUp) }
}

/// Draws groups by a recipe that knows only the border, renumbers them and polishes them: see [`Method::BorderFirst`].
fn border_first(
    recipe: &Recipe,
    problem: &Problem,
    costs: &Costs,
    labels: &[GroupId],
    border: i64,
    job: Job,
    meter: &Meter,
) -> Attempted<(Score, Vec<GroupId>)> {
    let (drawn, group_of) = by_recipe(recipe, problem, &NO_COSTS, labels, border, job, meter)?;
    let solution = Solution { group_of, class_of: problem.class_of_numbers(meter)? };
    let labels = cheapest_labels(problem, &solution, costs, meter)?;
    by_recipe(&POLISH, problem, costs, &labels, drawn.border, job, meter)
}

/// Repairs the user's old plan anew within one cluster: see [`Method::Repair`].
fn by_repair(problem: &Problem, costs: &Costs, job: Job, meter: &Meter) -> Attempted<(Score, Vec<GroupId>)> {
    let repair =
        Repair { stays_close: true, balancing: REPAIR_OVERRUN * job.work, redrawing: 0, seed: job.seed };
    let solution = repair.run(problem, costs, meter)?.ok_or(GaveUp)?;
    let labels = cheapest_labels(problem, &solution, costs, meter)?;
    Ok((Score::of(problem, &labels, costs, meter)?, labels))
}

/// The labels of a solution whose groups have the numbers that cost least.
fn cheapest_labels(
    problem: &Problem,
    solution: &Solution,
    costs: &Costs,
    meter: &Meter,
) -> Result<Vec<GroupId>, Stop> {
    let numbers = cheapest_numbers(problem, solution, costs, meter)?;
    let label = |group: &GroupId| numbers.get(group.index()).map_or(WALL, |&number| GroupId(number));
    Ok(solution.group_of.iter().map(label).collect())
}

/// The best labels that branch and bound reaches with this much work, if they score no worse than `before`.
fn among_candidates(
    problem: &Problem,
    costs: &Costs,
    before: Score,
    work: Work,
    meter: &Meter,
) -> Attempted<(Score, Vec<GroupId>)> {
    let problem = &Arc::new(problem.clone());
    let end = meter.total() + work;
    let mut search = BranchAndBound::new(problem, costs, Budget::new(REGIONS_BYTES), meter)?.ok_or(GaveUp)?;
    let mut least = before;
    let mut best = None;
    while meter.total() < end {
        // Of labels with equal costs, those with a shorter border are still better.
        let to_beat = if costs.is_empty() { least.border } else { least.cost + 1 };
        match search.advance(to_beat as u64, meter) {
            Step::Exhausted => break,
            Step::Paused => meter.spend(0)?,
            Step::Found => {
                let labels = cheapest_labels(problem, &search.solution(meter)?, costs, meter)?;
                let score = Score::of(problem, &labels, costs, meter)?;
                if score <= least {
                    least = score;
                    best = Some(labels);
                }
            }
        }
    }
    Ok((least, best.ok_or(GaveUp)?))
}
