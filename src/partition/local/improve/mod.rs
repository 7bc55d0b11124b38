//! Lowers the score of a valid solution, a few neighbouring groups at a time (POPMUSIC; Taillard and Voß, 2002).
//!
//! Each round deals the groups into *clusters*. A cluster is a small problem of its own, which a recipe that is drawn at random
//! solves again. An answer that is no worse replaces the old one.
//!
//! ```text
//! a a b │ c c d       a a a │ c d d       The next round deals the groups in another
//! a b b │ c d d   →   b b b │ c c d       way, and so can move the border between these two clusters.
//! ```
//!
//! The solution is valid after every round. A round takes time in proportion to the cells at any number of groups, and
//! threads can take different clusters.

mod cluster;

use std::cmp::Reverse;
use std::sync::Arc;

use super::find;
use super::level::WALL;
use super::multilevel::Recipe;
use super::parts::Score;
use super::recipes::{COMBINE, POLISH, RECUT, REDRAW, REGROW, REHEAT, TIGHTEN, V_CYCLE, VARIED_CUTS};
use super::refine::NARROW_FROM;
use crate::partition::bounds::objective::least_border;
use crate::partition::exact::branch_and_bound::MOST_CELLS;
use crate::partition::graph::GroupId;
use crate::partition::model::{Costs, Problem, Solution, cheapest_numbers};
use crate::partition::rules::Measure;
use crate::runtime::{MILLISECOND, Meter, Random, Settings, Stop, Work, cost, luby, share_jobs};
use cluster::{ClusterDeal, Improvement, Job, Method};

/// The work that is spent on improving a solution if the caller set no limit, on a grid and on a graph of middling size.
const GRID_WORK: Work = 400 * MILLISECOND;
const GRAPH_WORK: Work = 200 * MILLISECOND;

/// On a graph of middling size, the work for improving a solution is at most this much times (1 + log₂ k), since few groups need
/// less.
const GRAPH_WORK_PER_ROUND: Work = 21 * MILLISECOND;

/// The work for improving a solution where the sums' windows are far narrower than a cell's mean value. It is greater, since
/// restoring the balance then spoils most tries.
const NARROW_WORK: Work = 900 * MILLISECOND;

/// The work for improving a tiny map's solution is at most this much, times the square of its number of cells.
const WORK_PER_SQUARED_CELL: Work = 3000;

/// The work for improving a large grid's solution is at least this much for each cell.
const WORK_PER_CELL: Work = 2500;

/// Improving a large graph's solution gets `WORK_PER_ARC + WORK_PER_ARC_AND_SQUARED_ROUND` × (log₂ k)² work for each arc.
const WORK_PER_ARC: Work = 350;
const WORK_PER_ARC_AND_SQUARED_ROUND: Work = 23;

/// The work for improving a solution is spread over about this many rounds. Many quick tries do better than a few long ones.
const ROUNDS: Work = 70;
const LEAST_ROUND_WORK_PER_CELL: Work = 150;

/// The work for each cell of allocating and filling the clusters' tables in one round, which the meter does not count.
const COPY_WORK_PER_CELL: Work = 40;

/// The most groups in a cluster. Small clusters improve more often, and large ones can change the layout.
const MOST_GROUPS: usize = 24;

/// On a map with this many cells or more, clusters are sized so that each thread gets equally many. A try at one cluster is
/// then given up after half of the work that its cells get in all rounds together. That limit doubles with each idle round.
const LARGE_FROM: u64 = 1 << 16;

/// With fewer clusters than this for each thread, a round solves all of them by one recipe. Recipes differ in length, so one
/// thread would otherwise wait for another.
const FEW_JOBS: usize = 4;

/// A search that can't restart ends early if this share of its work saves less than a thousandth of the border.
const PATIENCE: f64 = 0.5;

/// Where all groups fit one cluster, this many rounds without a gain, times a term of Luby's sequence, lead to a restart from
/// new groups. A new layout takes some rounds to show its worth, so it would never be accepted otherwise.
const IDLE_ROUNDS: u64 = 4;

/// The share of tries in which a grid with holes or hexagons is improved by the recipes for graphs. Straight cuts take no
/// notice of doors and narrow passages.
const SHARE_AS_GRAPH: f32 = 0.25;

/// The recipes for improving a cluster, by the kind of map. One is drawn at random, so one that is listed twice is twice as
/// likely.
const FOR_GRAPHS: &[&Recipe] = &[&TIGHTEN, &COMBINE, &COMBINE, &COMBINE, &POLISH];
const FOR_GRIDS: &[&Recipe] = &[
    &VARIED_CUTS,
    &VARIED_CUTS,
    &VARIED_CUTS,
    &POLISH,
    &POLISH,
    &POLISH,
    &V_CYCLE,
    &REDRAW,
    &REDRAW,
    &REDRAW,
];
const FOR_PINNED_GRIDS: &[&Recipe] = &[&POLISH, &POLISH, &V_CYCLE, &REGROW, &REGROW];

/// The methods for improving a cluster if the objective is moves plus border. One is drawn at random. `None` stands for
/// [`Method::BorderFirst`] with one of the recipes above.
const FOR_MOVES_AND_BORDER: &[Option<Method>] = &[
    Some(Method::Recipe(&POLISH)),
    Some(Method::Recipe(&POLISH)),
    Some(Method::Recipe(&REHEAT)),
    Some(Method::Repair),
    None,
];

/// The work that improving takes if the caller has set no limit, on all threads together.
pub fn usual_work(problem: &Problem) -> Work {
    let cells = problem.total.size;
    let (mut middling, large) = if problem.graph.is_grid() {
        (GRID_WORK, cells * WORK_PER_CELL)
    } else {
        let per_arc = WORK_PER_ARC + WORK_PER_ARC_AND_SQUARED_ROUND * Work::from(problem.k.ilog2()).pow(2);
        (
            GRAPH_WORK.min(GRAPH_WORK_PER_ROUND * Work::from(problem.k.ilog2() + 1)),
            cost::times(problem.graph.edge_ends(), per_arc),
        )
    };
    let sums = problem.hull.sum;
    let is_narrow = (sums.max - sums.min + 1) * NARROW_FROM as u64 <= problem.total.sum / cells;
    if is_narrow && !problem.binds(Measure::Size) {
        middling = NARROW_WORK;
    }
    (cells * cells * WORK_PER_SQUARED_CELL).min(middling).max(large)
}

pub struct Improver {
    problem: Arc<Problem>,
    costs: Costs,
    pub best: Solution,
    best_score: Score,
    /// The solution that the rounds work on. It is worse than the best only after a restart.
    solution: Solution,
    score: Score,
    /// It is proved that no solution has a shorter border than this.
    pub least_border: u64,
    /// The work so far, on all threads together.
    spent: Work,
    /// The score after its last notable fall (see [`Score::is_well_below`]), and the work that had been spent then.
    milestone: Score,
    spent_at_milestone: Work,
    rounds: usize,
    /// Whether the first round looks for a new solution with short borders, because the given one may not have them.
    may_start_afresh: bool,
    restarts: u64,
    /// The rounds since the score last fell.
    idle_rounds: u64,
    threads: usize,
    random: Random,
}

impl Improver {
    /// Prepares to improve `solution`, whose total in `costs` will never rise. `settings` are those that it was found with.
    pub fn new(
        problem: &Arc<Problem>,
        solution: &Solution,
        costs: &Costs,
        settings: Settings,
        meter: &Meter,
    ) -> Result<Self, Stop> {
        let solution = by_class(problem, solution, meter)?;
        let costs = if costs.is_empty() {
            Costs::NONE
        } else {
            costs.in_order(&cheapest_numbers(problem, &solution, costs, meter)?, meter)?
        };
        let score = Score::of(problem, &solution.group_of, &costs, meter)?;
        let is_forced = problem.k == 1
            || problem.hull.size.max == 1
            || costs.force(problem, &solution.group_of, meter)?;
        Ok(Self {
            problem: Arc::clone(problem),
            costs,
            best: solution.clone(),
            best_score: score,
            solution,
            score,
            least_border: if is_forced { score.border as u64 } else { least_border(problem, meter)? },
            spent: 0,
            milestone: score,
            spent_at_milestone: 0,
            rounds: 0,
            may_start_afresh: if problem.graph.is_grid() { !problem.has_pins() } else { !settings.compact },
            restarts: 0,
            idle_rounds: 0,
            threads: settings.threads,
            random: Random::new(!settings.seed),
        })
    }

    /// The progress from 0 to 1, measured against the work that [`usual_work`] allows. It is 1 once the best solution is proved
    /// optimal.
    pub fn fraction(&self) -> f64 {
        if self.best_score <= (Score { cost: 0, border: self.least_border as i64 }) {
            return 1.0;
        }
        let work = usual_work(&self.problem) as f64;
        let idle = if self.may_restart() { 0 } else { self.spent - self.spent_at_milestone };
        (self.spent as f64).max(idle as f64 / PATIENCE).min(work) / work
    }

    /// The border of the best solution.
    pub fn border(&self) -> u64 {
        self.best_score.border as u64
    }

    fn may_restart(&self) -> bool {
        self.problem.k <= MOST_GROUPS && self.costs.is_empty() && self.problem.own.is_none()
    }

    /// Makes one round, and returns whether the best solution is now better.
    pub fn round(&mut self, meter: &Meter) -> Result<bool, Stop> {
        let before = self.score;
        let is_restart = self.may_restart() && self.idle_rounds >= IDLE_ROUNDS * luby(self.restarts + 1);
        if self.rounds == 0 {
            self.try_afresh(meter)?;
        } else {
            self.solve_clusters(is_restart, meter)?;
        }
        debug_assert_eq!(
            Ok(self.score),
            Score::of(&self.problem, &self.solution.group_of, &self.costs, &Meter::default())
        );
        self.rounds += 1;
        self.restarts += u64::from(is_restart);
        self.idle_rounds =
            if is_restart || self.score.is_well_below(before) { 0 } else { self.idle_rounds + 1 };
        if self.score.is_well_below(self.milestone) {
            self.milestone = self.score;
            self.spent_at_milestone = self.spent;
        }
        let is_better = self.score < self.best_score;
        if is_better {
            self.best.group_of.copy_from_slice(&self.solution.group_of);
            self.best_score = self.score;
        }
        meter.spend(cost::ATTEMPT + self.best.group_of.len() as Work / 2)?;
        Ok(is_better)
    }

    fn try_afresh(&mut self, meter: &Meter) -> Result<(), Stop> {
        if self.costs.is_empty()
            && self.may_start_afresh
            && let Some(fresh) = meter.finish(find::short_borders(
                &self.problem,
                false,
                self.threads,
                self.random.bits(),
                meter,
            ))?
        {
            let score = Score::of(&self.problem, &fresh.group_of, &self.costs, meter)?;
            if score < self.score {
                self.solution = fresh;
                self.score = score;
            }
        }
        Ok(())
    }

    fn solve_clusters(&mut self, is_restart: bool, meter: &Meter) -> Result<(), Stop> {
        let start = meter.total();
        let mut random = Random::new(self.random.bits());
        let most_groups = if is_restart { self.problem.k } else { self.draw_cluster_size(&mut random) };
        let deal =
            ClusterDeal::new(&self.problem, &self.solution, &self.costs, most_groups, &mut random, meter)?;
        let jobs = self.jobs(&deal, is_restart, &mut random);
        self.spent += meter.total() - start + cost::ATTEMPT + COPY_WORK_PER_CELL * self.problem.total.size;
        let solve = |number: usize, meter: &Meter| {
            let began = meter.total();
            let solved = meter.within(jobs[number].limit, || deal.solve(jobs[number], meter));
            meter.spend(0)?;
            Ok((solved.ok().flatten(), meter.total() - began))
        };
        let outcomes = share_jobs(jobs.len(), self.threads, &solve, meter)?;
        let clusters = deal.clusters;
        // A cluster may have been tried several times, and the greatest gain counts.
        let mut gains: Vec<Option<Score>> = vec![None; clusters.len()];
        for (job, (improvement, work)) in jobs.iter().zip(outcomes) {
            self.spent += work;
            if let Some(Improvement { labels, gain }) = improvement
                && gains[job.cluster] <= Some(gain)
            {
                let earlier_gain = gains[job.cluster].replace(gain).unwrap_or_default();
                self.score = self.score - (gain - earlier_gain);
                meter.for_each(
                    clusters[job.cluster].cells.iter().zip(labels),
                    cost::SCAN,
                    |(&node, group)| {
                        self.solution.group_of[node] = group;
                    },
                )?;
            }
        }
        Ok(())
    }

    /// Draws the most groups in a cluster for one round. On a large map it is chosen so that all threads get equally many
    /// clusters. A small map has rounds enough to even out the threads, and gains from rounds that take it as one cluster.
    fn draw_cluster_size(&self, random: &mut Random) -> usize {
        let Self { problem, threads, .. } = self;
        let drawn = (2.0 * libm::pow(MOST_GROUPS as f64 / 2.0, random.unit().into())) as usize;
        if *threads == 1 || problem.k < 2 * threads || problem.total.size < LARGE_FROM {
            return drawn;
        }
        let clusters_per_thread = (problem.k / drawn / threads).max(1);
        problem.k.div_ceil(clusters_per_thread * threads)
    }

    /// One job for each cluster of several groups, or more if the clusters are fewer than the threads.
    fn jobs(&self, deal: &ClusterDeal, is_restart: bool, random: &mut Random) -> Vec<Job> {
        let problem = &*self.problem;
        let cells = problem.total.size;
        // The first rounds are quicker, so that a short time limit still finds decent shapes.
        let halvings = 3_usize.saturating_sub(self.rounds);
        let work_per_cell = (usual_work(problem) / ROUNDS / cells).max(LEAST_ROUND_WORK_PER_CELL) >> halvings;
        // A try at a large map gets a limit, because balancing around a node with very many neighbours could take as long as
        // all other tries together.
        let limit_per_cell = if cells < LARGE_FROM {
            u32::MAX.into()
        } else {
            (usual_work(problem) / 2 / cells) << self.idle_rounds.min(10)
        };
        let mut open: Vec<usize> =
            (0..deal.clusters.len()).filter(|&cluster| deal.clusters[cluster].groups.len() > 1).collect();
        // With the largest first, the threads end at about the same time.
        open.sort_by_cached_key(|&cluster| Reverse(deal.clusters[cluster].cells.len() as i64));
        let common_method = if is_restart {
            Some(Method::Recipe(if !problem.graph.is_grid() {
                &RECUT
            } else if problem.has_pins() {
                &REGROW
            } else {
                &REDRAW
            }))
        } else if self.threads > 1 && open.len() < FEW_JOBS * self.threads {
            Some(self.draw_method(random))
        } else {
            None
        };
        let job = |&cluster: &usize| {
            let size = deal.clusters[cluster].cells.len() as Work;
            let has_candidates = problem.candidates.is_some() && size <= MOST_CELLS;
            let method = if has_candidates {
                Method::Candidates
            } else {
                common_method.unwrap_or_else(|| self.draw_method(random))
            };
            Job {
                cluster,
                method,
                is_restart,
                work: work_per_cell * size,
                limit: limit_per_cell * size,
                seed: random.bits(),
            }
        };
        let tries = self.threads.div_ceil(open.len().max(1));
        open.iter().cycle().take(tries * open.len()).map(job).collect()
    }

    fn draw_method(&self, random: &mut Random) -> Method {
        if self.costs.adds_border {
            let drawn = FOR_MOVES_AND_BORDER[random.below(FOR_MOVES_AND_BORDER.len())];
            drawn.unwrap_or_else(|| Method::BorderFirst(self.draw_recipe(random)))
        } else if self.costs.is_empty() {
            Method::Recipe(self.draw_recipe(random))
        } else {
            Method::Recipe(&POLISH)
        }
    }

    /// Draws a recipe that shortens borders.
    fn draw_recipe(&self, random: &mut Random) -> &'static Recipe {
        let graph = &self.problem.graph;
        let recipes = if !graph.is_grid() || !graph.is_full_rectangle() && random.unit() < SHARE_AS_GRAPH {
            FOR_GRAPHS
        } else if self.problem.unpinned_groups() > 1 {
            FOR_GRIDS
        } else {
            FOR_PINNED_GRIDS
        };
        recipes[random.below(recipes.len())]
    }
}

/// A copy of a solution in the form that local search takes: its groups in the order of their classes, and its walls marked.
fn by_class(problem: &Problem, solution: &Solution, meter: &Meter) -> Result<Solution, Stop> {
    let mut order: Vec<GroupId> = GroupId::range(0..problem.k).collect();
    order.sort_by_cached_key(|&group| solution.class_of[group].index() as i64);
    let mut renamed = vec![WALL; problem.k];
    for (new, &old) in GroupId::range(0..problem.k).zip(&order) {
        renamed[old] = new;
    }
    let mut group_of = meter.filled(WALL, problem.graph.len())?;
    meter.for_each(problem.graph.cells(), cost::SCAN, |node| {
        group_of[node] = renamed[solution.group_of[node]];
    })?;
    Ok(Solution { group_of, class_of: order.iter().map(|&old| solution.class_of[old]).collect() })
}
