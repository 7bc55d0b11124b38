//! Lowers the score of a valid solution, a few neighbouring groups at a time (POPMUSIC; Taillard and Voß, 2002).
//!
//! Each round deals the groups into *clusters*. A cluster is a small problem of its own, which one of a few
//! [methods](method) solves again, and an answer that is no worse replaces the old. So the solution is valid at all
//! times, time and memory follow the cells at any k, and threads can take different clusters.

mod cluster;
mod method;

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use super::find;
use super::level::WALL;
use super::objective::Score;
use super::params::{BALANCE, IMPROVING};
use crate::partition::bounds::objective::least_border;
use crate::partition::exact::branch_and_bound::MOST_CELLS;
use crate::partition::graph::GroupId;
use crate::partition::model::{Costs, Problem, Solution, cheapest_numbers};
use crate::partition::rules::Measure;
use crate::runtime::{Meter, Random, Settings, Stop, Work, in_parallel, luby};
use cluster::{Deal, Improvement, Job};
use method::Method;

/// What a round takes to allocate and fill its clusters' tables, beyond what their loops count.
const COPY_WORK_PER_CELL: Work = 40;

/// The most work that it takes, on all threads together.
pub fn usual_work(problem: &Problem) -> Work {
    let cells = problem.total.size;
    let levels = Work::from(problem.k.ilog2());
    let (usual, of_large) = if problem.graph.is_grid() {
        (IMPROVING.work, cells * IMPROVING.work_per_cell)
    } else {
        let per_arc = IMPROVING.work_per_arc + IMPROVING.work_per_arc_and_level * levels * levels;
        (IMPROVING.graph_work, problem.graph.edge_ends() as Work * per_arc)
    };
    let sums = problem.hull.sum;
    let is_narrow = (sums.max - sums.min + 1) * BALANCE.narrow_from as u64 <= problem.total.sum / cells;
    let usual = if is_narrow && !problem.binds(Measure::Size) { IMPROVING.narrow_work } else { usual };
    (cells * cells * IMPROVING.work_per_squared_cell).min(usual).max(of_large)
}

pub struct Improver {
    problem: Arc<Problem>,
    costs: Costs,
    pub best: Solution,
    least: Score,
    /// Valid between rounds. It is worse than the best only after a restart.
    solution: Solution,
    score: Score,
    /// No solution has a shorter border.
    pub least_border: u64,
    /// On all threads.
    spent: Work,
    /// The score when it last fell well, and the work then.
    milestone: (Score, Work),
    rounds: usize,
    may_start_afresh: bool,
    restarts: u64,
    /// The rounds since the score last fell.
    idle_rounds: u64,
    threads: usize,
    random: Random,
}

impl Improver {
    /// No round adds to the costs. `settings` are those that the solution was found with.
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
            least: score,
            solution,
            score,
            least_border: if is_forced { score.border as u64 } else { least_border(problem, meter)? },
            spent: 0,
            milestone: (score, 0),
            rounds: 0,
            may_start_afresh: if problem.graph.is_grid() { !problem.has_pins() } else { !settings.compact },
            restarts: 0,
            idle_rounds: 0,
            threads: settings.threads,
            random: Random::new(!settings.seed),
        })
    }

    /// How much it has done, from 0 to 1, of what is worth the wait to a caller who set no limit.
    pub fn fraction(&self) -> f64 {
        let work = usual_work(&self.problem) as f64;
        let idle = (self.spent - self.milestone.1) as f64;
        if self.least <= (Score { cost: 0, border: self.least_border as i64 }) {
            return 1.0;
        }
        (self.spent as f64).max(if self.may_restart() { 0.0 } else { idle / IMPROVING.patience }).min(work)
            / work
    }

    pub fn border(&self) -> u64 {
        self.least.border as u64
    }

    fn may_restart(&self) -> bool {
        self.problem.k <= IMPROVING.most_groups && self.costs.is_empty() && self.problem.own.is_none()
    }

    /// Returns whether the best solution is now better.
    pub fn round(&mut self, meter: &Meter) -> Result<bool, Stop> {
        let before = self.score;
        let restarts =
            self.may_restart() && self.idle_rounds >= IMPROVING.idle_rounds * luby(self.restarts + 1);
        if self.rounds == 0 {
            self.try_afresh(meter)?;
        } else {
            self.solve_clusters(restarts, meter)?;
        }
        self.rounds += 1;
        self.restarts += u64::from(restarts);
        self.idle_rounds =
            if restarts || self.score.is_well_below(before) { 0 } else { self.idle_rounds + 1 };
        if self.score.is_well_below(self.milestone.0) {
            self.milestone = (self.score, self.spent);
        }
        let is_better = self.score < self.least;
        if is_better {
            self.best.group_of.copy_from_slice(&self.solution.group_of);
            self.least = self.score;
        }
        meter.spend(1000 + self.best.group_of.len() as Work / 2).map(|()| is_better)
    }

    /// The first solution may have come from an engine that cares nothing for borders.
    fn try_afresh(&mut self, meter: &Meter) -> Result<(), Stop> {
        if self.costs.is_empty()
            && self.may_start_afresh
            && let Some(fresh) =
                meter.finish(find::short_borders(&self.problem, self.random.bits(), meter))?
        {
            let score = Score::of(&self.problem, &fresh.group_of, &self.costs, meter)?;
            if score < self.score {
                self.solution = fresh;
                self.score = score;
            }
        }
        Ok(())
    }

    fn solve_clusters(&mut self, restarts: bool, meter: &Meter) -> Result<(), Stop> {
        let problem = &*self.problem;
        let start = meter.total();
        let cells = self.problem.total.size;
        // Small clusters improve more often, and large ones can change the layout.
        let drawn = 2.0 * libm::pow(IMPROVING.most_groups as f64 / 2.0, self.random.unit().into());
        let most_groups = if restarts { problem.k } else { evened(drawn as usize, problem, self.threads) };
        let deal = Deal::new(problem, &self.solution, &self.costs, most_groups, &mut self.random, meter)?;
        // Early rounds are quick, so that a time limit finds decent shapes.
        let work_per_cell = (usual_work(problem) / IMPROVING.rounds / cells)
            .max(IMPROVING.least_round_work_per_cell)
            >> 3_usize.saturating_sub(self.rounds);
        // One try at a large map can take as long as all others together, where balancing meets a hub.
        let limit_per_cell = if cells < IMPROVING.large_from {
            Work::from(u32::MAX)
        } else {
            (usual_work(problem) / IMPROVING.longest_try / cells) << self.idle_rounds.min(10)
        };
        let mut open: Vec<usize> =
            (0..deal.clusters.len()).filter(|&cluster| deal.clusters[cluster].groups.len() > 1).collect();
        // With the largest first, the threads end at about the same time.
        open.sort_by_key(|&cluster| std::cmp::Reverse(deal.clusters[cluster].cells.len()));
        let mut jobs = Vec::new();
        // Methods differ in length, so with few jobs for each thread one of them would wait.
        let common = (self.threads > 1 && open.len() < IMPROVING.few_jobs * self.threads)
            .then(|| draw_method(problem, &self.costs, &mut self.random));
        // If the clusters are fewer than the threads, each is tried several times.
        for &cluster in open.iter().cycle().take(open.len() * self.threads.div_ceil(open.len().max(1))) {
            let method = if restarts { Some(Method::Restart) } else { common };
            let method = method.unwrap_or_else(|| draw_method(problem, &self.costs, &mut self.random));
            jobs.push(Job {
                cluster,
                method: Some(method).filter(|_| {
                    problem.candidates.is_none() || deal.clusters[cluster].cells.len() as u64 > MOST_CELLS
                }),
                work: work_per_cell * deal.clusters[cluster].cells.len() as Work,
                limit: limit_per_cell * deal.clusters[cluster].cells.len() as Work,
                seed: self.random.bits(),
            });
        }
        self.spent += meter.total() - start + 1000 + COPY_WORK_PER_CELL * cells;
        let (improvements, work) = run(&deal, &jobs, self.threads, meter)?;
        // By cluster: the most that was saved on it.
        let clusters = deal.clusters;
        let mut gains = vec![None; problem.k];
        for (job, Improvement { labels, gain }) in
            jobs.iter().zip(improvements).filter_map(|(job, found)| Some((job, found.into_inner()?)))
        {
            if gains[job.cluster] <= Some(gain) {
                self.score = self.score - (gain - gains[job.cluster].replace(gain).unwrap_or_default());
                meter.for_each(clusters[job.cluster].cells.iter().zip(labels), 2, |(&node, group)| {
                    self.solution.group_of[node] = group;
                })?;
            }
        }
        self.spent += work;
        Ok(())
    }
}

/// About `groups`, but such that each thread gets as many clusters. A small map has rounds enough to even that out, and
/// gains from those that take it whole.
fn evened(groups: usize, problem: &Problem, threads: usize) -> usize {
    if threads == 1 || problem.k < 2 * threads || problem.total.size < IMPROVING.large_from {
        return groups;
    }
    problem.k.div_ceil((problem.k / groups / threads).max(1) * threads)
}

fn draw_method(problem: &Problem, costs: &Costs, random: &mut Random) -> Method {
    use Method::{Combine, Cuts, Multilevel, Polish, Tighten, VCycle};
    let graph = &problem.graph;
    let methods: &[Method] = if !costs.is_empty() {
        &[Polish]
    } else if !graph.is_grid() || !graph.is_full_rectangle() && random.unit() < IMPROVING.share_by_edges {
        &[Tighten, Combine, Combine, Combine, Polish]
    } else if problem.unpinned_groups() > 1 {
        &[Cuts, Cuts, Cuts, Polish, Polish, Polish, VCycle, Multilevel, Multilevel, Multilevel]
    } else {
        &[Polish, Polish, VCycle, Multilevel, Multilevel]
    };
    methods[random.below(methods.len())]
}

/// Threads take the jobs one by one. Gives what came of each, and the work of all.
fn run(
    deal: &Deal,
    jobs: &[Job],
    threads: usize,
    meter: &Meter,
) -> Result<(Vec<OnceLock<Improvement>>, Work), Stop> {
    let found: Vec<_> = jobs.iter().map(|_| OnceLock::new()).collect();
    let taken = AtomicUsize::new(0);
    let spent = AtomicU64::new(0);
    let work = |meter: &Meter| loop {
        let index = taken.fetch_add(1, Ordering::Relaxed);
        let start = meter.total();
        let Some(&job) = jobs.get(index) else { return Ok(()) };
        if let Ok(Some(improvement)) = meter.within(job.limit, || deal.solve(job, meter)) {
            found[index].get_or_init(|| improvement);
        }
        spent.fetch_add(meter.total() - start, Ordering::Relaxed);
        meter.spend(0)?;
    };
    in_parallel(threads.min(jobs.len()), &|_, meter| _ = work(meter), &mut |workers| {
        work(meter).and_then(|()| workers.wait(meter))
    })?;
    Ok((found, spent.into_inner()))
}

/// The same solution with its groups in the order of their classes, and its walls marked.
fn by_class(problem: &Problem, solution: &Solution, meter: &Meter) -> Result<Solution, Stop> {
    let mut order: Vec<usize> = (0..problem.k).collect();
    order.sort_by_key(|&group| solution.class_of[group]);
    let mut renamed = vec![WALL; problem.k];
    for (new, &old) in GroupId::range(0..problem.k).zip(&order) {
        renamed[old] = new;
    }
    let mut group_of = meter.filled(WALL, problem.graph.len())?;
    meter.for_each(problem.graph.cells(), 2, |node| group_of[node] = renamed[solution.group_of[node]])?;
    Ok(Solution { group_of, class_of: order.iter().map(|&old| solution.class_of[old]).collect() })
}
