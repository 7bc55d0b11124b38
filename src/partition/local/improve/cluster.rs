//! A few neighbouring groups, as a problem of their own.

use std::collections::VecDeque;
use std::sync::Arc;

use super::method::{Attempt, Method};
use crate::partition::bounds::objective::least_border;
use crate::partition::exact::Step;
use crate::partition::exact::branch_and_bound::BranchAndBound;
use crate::partition::graph::{ClassId, GroupId, Node};
use crate::partition::local::error::{Attempted, GaveUp};
use crate::partition::local::level::{Level, WALL};
use crate::partition::local::objective::Score;
use crate::partition::local::targets::Targets;
use crate::partition::model::{Costs, Problem, Solution, cheapest_numbers};
use crate::runtime::{Budget, Meter, Random, Stop, Work};

/// What branch and bound may remember of one cluster.
const REGIONS_BYTES: usize = 1 << 20;

/// The groups of a solution, dealt into clusters.
pub struct Deal<'a> {
    problem: &'a Problem,
    solution: &'a Solution,
    costs: &'a Costs,
    pub clusters: Vec<Cluster>,
    /// By group: its cluster, and its place among that one's groups.
    places: Vec<(u32, GroupId)>,
    /// By node: its place among its cluster's cells.
    ranks: Vec<u32>,
}

#[derive(Default)]
pub struct Cluster {
    /// Ascending, and so in the order of their classes.
    pub groups: Vec<GroupId>,
    pub cells: Vec<Node>,
}

/// One try at a cluster.
#[derive(Clone, Copy)]
pub struct Job {
    pub cluster: usize,
    /// Without one, it chooses among the candidates. Moving a border seldom leads from one of those to another.
    pub method: Option<Method>,
    /// The work to aim at, and that at which it is given up.
    pub work: Work,
    pub limit: Work,
    pub seed: u64,
}

/// New groups for a cluster's cells, and what they save.
pub struct Improvement {
    pub labels: Vec<GroupId>,
    pub gain: Score,
}

impl<'a> Deal<'a> {
    pub fn new(
        problem: &'a Problem,
        solution: &'a Solution,
        costs: &'a Costs,
        most_groups: usize,
        random: &mut Random,
        meter: &Meter,
    ) -> Result<Self, Stop> {
        let places = meter.filled((0, GroupId::NONE), problem.k)?;
        let ranks = meter.filled(0, problem.graph.len())?;
        let mut deal = Self { problem, solution, costs, clusters: Vec::new(), places, ranks };
        // A small rest would make a poor cluster.
        if problem.k <= most_groups * 3 / 2 {
            deal.clusters.push(Cluster::default());
        } else {
            deal.gather(&neighbours(problem, solution, meter)?, most_groups, random, meter)?;
        }
        for (group, (cluster, place)) in GroupId::range(0..problem.k).zip(&mut deal.places) {
            let groups = &mut deal.clusters[*cluster as usize].groups;
            *place = GroupId::new(groups.len());
            groups.push(group);
            meter.spend(10)?;
        }
        for node in problem.graph.cells() {
            let cells = &mut deal.clusters[deal.places[solution.group_of[node]].0 as usize].cells;
            deal.ranks[node] = cells.len() as u32;
            cells.push(node);
            meter.spend(5)?;
        }
        Ok(deal)
    }

    /// Grows clusters breadth first, each next to the earlier ones so that few gaps remain.
    fn gather(
        &mut self,
        neighbours: &[Vec<GroupId>],
        most_groups: usize,
        random: &mut Random,
        meter: &Meter,
    ) -> Result<(), Stop> {
        let mut seeds = VecDeque::from([GroupId::new(random.below(neighbours.len()))]);
        let mut others = GroupId::range(0..neighbours.len());
        while let Some(seed) = seeds.pop_front().or_else(|| others.next()) {
            let mut count = 0;
            let mut queue = VecDeque::from([seed]);
            while count < most_groups
                && let Some(group) = queue.pop_front()
            {
                if self.places[group].1 == GroupId::NONE {
                    self.places[group] = (self.clusters.len() as u32, GroupId(0));
                    count += 1;
                    let (before, after) = neighbours[group].split_at(random.below(neighbours[group].len()));
                    queue.extend(
                        after.iter().chain(before).filter(|&&other| self.places[other].1 == GroupId::NONE),
                    );
                }
                meter.spend(40)?;
            }
            seeds.append(&mut queue);
            self.clusters.extend((count > 0).then(Cluster::default));
        }
        Ok(())
    }

    /// Gives up unless it finds groups that are no worse.
    pub fn solve(&self, job: Job, meter: &Meter) -> Attempted<Improvement> {
        let Cluster { groups, cells } = &self.clusters[job.cluster];
        let classes: Vec<ClassId> = groups.iter().map(|&group| self.solution.class_of[group]).collect();
        meter.spend(3000)?;
        let part = (groups.len() < self.problem.k || job.method.is_none())
            .then(|| self.problem.restricted(cells, &self.ranks, &classes, meter))
            .transpose()?;
        let (problem, nodes) =
            part.as_ref().map_or((self.problem, cells), |(problem, nodes)| (problem, nodes));
        let inner = |group: GroupId| {
            self.places
                .get(group.index())
                .filter(|place| place.0 as usize == job.cluster)
                .map(|place| place.1)
        };
        let mut given = meter.filled(WALL, problem.graph.len())?;
        let mut outers = meter.filled(Node::NONE, problem.graph.len())?;
        meter.for_each(cells.iter().zip(nodes), 3, |(&outer, &node)| {
            given[node] = self.places[self.solution.group_of[outer]].1;
            outers[node] = outer;
        })?;
        let costs = &self.costs.restricted(&outers, groups, &inner, meter)?;
        let before = Score::of(problem, &given, costs, meter)?;
        // Without tiles, the bound on the border is too weak to be worth its time.
        let least = if problem.graph.tile().is_some() { least_border(problem, meter)? } else { 0 };
        if costs.force(problem, &given, meter)? || before <= (Score { cost: 0, border: least as i64 }) {
            return Err(GaveUp);
        }
        let (after, found) = if let Some(method) = job.method {
            let targets = &Targets::new(problem, meter)?;
            let level = &Level::of_cells(problem, targets, meter)?;
            Attempt::new(level, targets, costs, before, job.work, job.seed, meter).run(method, given)?
        } else {
            among_candidates(problem, costs, before, job.work, meter)?
        };
        problem.admits_all(&found, meter)?.then_some(()).ok_or(GaveUp)?;
        let mut labels = Vec::with_capacity(nodes.len());
        meter.for_each(nodes, 2, |&node| labels.push(groups[found[node]]))?;
        Ok(Improvement { labels, gain: before - after })
    }
}

/// The best labels that branch and bound reaches with this much work, if they score no worse.
fn among_candidates(
    problem: &Problem,
    costs: &Costs,
    before: Score,
    work: Work,
    meter: &Meter,
) -> Attempted<(Score, Vec<GroupId>)> {
    let problem = &Arc::new(problem.clone());
    let end = meter.total() + work;
    let mut best = (before, None);
    let mut search = BranchAndBound::new(problem, costs, Budget::new(REGIONS_BYTES), meter)?.ok_or(GaveUp)?;
    while meter.total() < end {
        // Among equal costs, a shorter border is still better.
        match search.advance(if costs.is_empty() { best.0.border } else { best.0.cost + 1 } as u64, meter) {
            Step::Exhausted => break,
            Step::Paused => meter.spend(0)?,
            Step::Found => {
                let solution = search.solution(meter)?;
                let numbers = cheapest_numbers(problem, &solution, costs, meter)?;
                let label =
                    |group: &GroupId| numbers.get(group.index()).map_or(WALL, |&number| GroupId(number));
                let labels: Vec<GroupId> = solution.group_of.iter().map(label).collect();
                let score = Score::of(problem, &labels, costs, meter)?;
                if score <= best.0 {
                    best = (score, Some(labels));
                }
            }
        }
    }
    Ok((best.0, best.1.ok_or(GaveUp)?))
}

/// By group: the groups that it touches.
fn neighbours(problem: &Problem, solution: &Solution, meter: &Meter) -> Result<Vec<Vec<GroupId>>, Stop> {
    let mut neighbours: Vec<Vec<GroupId>> = meter.filled(Vec::new(), problem.k)?;
    for node in problem.graph.cells() {
        let group = solution.group_of[node];
        for other in problem.graph.around(node).map(|other| solution.group_of[other]) {
            // Only the latest few are looked at, so a repeat may remain.
            if other != group
                && other != WALL
                && !neighbours[group].iter().rev().take(8).any(|&known| known == other)
            {
                neighbours[group].push(other);
            }
        }
        meter.spend(2 + problem.graph.arcs.degree(node) as Work)?;
    }
    Ok(neighbours)
}
