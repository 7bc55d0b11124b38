//! Shortens the borders of a valid solution, or lessens its moves from a start, a few neighbouring groups at a time
//! (POPMUSIC; Taillard and Voß, 2002).
//!
//! Each round deals the groups into *clusters*. A cluster is a small problem of its own, which one of a few
//! [methods](method) solves again, and an answer that is no worse replaces the old. So the solution is valid at all
//! times, time and memory follow the cells at any k, and threads can take different clusters.

mod batch;
mod cluster;
mod cooling;
mod cost;
mod method;
mod yields;

use std::sync::Arc;

use super::blocks;
use super::targets::Targets;
use crate::partition::bounds::border::least_border;
use crate::partition::graph::GroupId;
use crate::partition::model::{Problem, Solution, Start};
use crate::partition::runtime::{MILLISECOND, Meter, Random, Settings, Work, luby};
use batch::Batch;
use cost::Cost;
use method::Method;
use yields::Yields;

/// The work for a map. Tiny grids get less, by the square of their cells, and large ones more.
const WORK: Work = 400 * MILLISECOND;
const WORK_PER_SQUARED_CELL: Work = 3000;
const WORK_PER_CELL: Work = 2500;

/// A round's methods get this part of the work for a map. Many quick tries do better than a few long ones.
const ROUNDS: Work = 70;
const LEAST_ROUND_WORK_PER_CELL: Work = 150;

/// What a round takes to allocate and fill its clusters' tables, beyond what their loops count.
const COPY_WORK_PER_CELL: Work = 40;

/// Unless it may restart, it ends early if this share of its work saves less than a thousandth of the border.
const PATIENCE: f64 = 0.5;

/// With few enough groups for one cluster, this many idle rounds, times Luby's sequence, lead to a restart. A new
/// layout takes some rounds to show its worth, so it would never be accepted at once.
const IDLE_ROUNDS: u64 = 4;

/// The most work that it takes, on all threads together.
pub fn usual_work(problem: &Problem) -> Work {
    let cells = problem.total.size;
    (cells * cells * WORK_PER_SQUARED_CELL).min(WORK).max(cells * WORK_PER_CELL)
}

pub struct Improver {
    problem: Arc<Problem>,
    pub best: Solution,
    least: Cost,
    /// Valid between rounds. It is worse than the best only after a restart.
    solution: Solution,
    /// By node: the group that has its number in the start. Empty if there is none.
    homes: Vec<GroupId>,
    cost: Cost,
    /// No solution has a shorter border.
    pub least_border: u64,
    /// On all threads.
    spent: Work,
    /// The cost and the work when it last fell well.
    milestone: (Cost, Work),
    rounds: usize,
    restarts: u64,
    /// The rounds since the cost last fell.
    idle_rounds: u64,
    yields: Yields,
    threads: usize,
    random: Random,
}

impl Improver {
    /// With a start, no round adds to the moves from it.
    pub async fn new(
        problem: &Arc<Problem>,
        solution: &Solution,
        start: Option<&Start>,
        settings: Settings,
        meter: &Meter,
    ) -> Self {
        let solution = Targets::new(problem, meter).await.restate(solution, meter).await;
        let mut homes = Vec::new();
        if let Some(start) = start {
            homes = start.homes(start.numbers(problem, &solution, meter).await.into_iter(), meter).await;
        }
        let cost = Cost::of(problem, &solution.group_of, &homes, meter).await;
        // If every cell is at home, any change would be a move.
        let is_forced = problem.k == 1 || problem.hull.size.max == 1 || homes == solution.group_of;
        Self {
            problem: Arc::clone(problem),
            best: solution.clone(),
            least: cost,
            solution,
            homes,
            cost,
            least_border: if is_forced { cost.border as u64 } else { least_border(problem, meter).await },
            spent: 0,
            milestone: (cost, 0),
            rounds: 0,
            restarts: 0,
            idle_rounds: 0,
            yields: Yields::new(problem, start.is_some()),
            threads: settings.threads,
            random: Random::new(!settings.seed),
        }
    }

    /// Whether further rounds are not worth the wait, to a caller who set no limit.
    pub fn is_done(&self) -> bool {
        let work = usual_work(&self.problem);
        self.least <= Cost { moves: 0, border: self.least_border as i64 }
            || self.spent >= work
            || !self.may_restart() && (self.spent - self.milestone.1) as f64 >= PATIENCE * work as f64
    }

    fn may_restart(&self) -> bool {
        self.problem.k <= cluster::MOST_GROUPS && self.homes.is_empty()
    }

    /// Returns whether the best solution is now better.
    pub async fn round(&mut self, meter: &Meter) -> bool {
        let before = self.cost;
        let restarts = self.may_restart() && self.idle_rounds >= IDLE_ROUNDS * luby(self.restarts + 1);
        if self.rounds == 0 {
            self.try_blocks(meter).await;
        } else {
            self.solve_clusters(restarts, meter).await;
        }
        (self.rounds, self.restarts) = (self.rounds + 1, self.restarts + u64::from(restarts));
        self.idle_rounds = if restarts || self.cost.is_well_below(before) { 0 } else { self.idle_rounds + 1 };
        if self.cost.is_well_below(self.milestone.0) {
            self.milestone = (self.cost, self.spent);
        }
        let is_better = self.cost < self.least;
        if is_better {
            meter
                .for_each(self.best.group_of.iter_mut().zip(&self.solution.group_of), 1, |(best, &own)| {
                    *best = own;
                })
                .await;
            self.least = self.cost;
        }
        is_better
    }

    async fn try_blocks(&mut self, meter: &Meter) {
        if self.homes.is_empty()
            && blocks::accepts(&self.problem)
            && let Some(cut) = blocks::cut(&self.problem, self.random.bits(), meter).await
        {
            let cost = Cost::of(&self.problem, &cut.group_of, &[], meter).await;
            if cost < self.cost {
                (self.solution, self.cost) = (cut, cost);
            }
        }
    }

    async fn solve_clusters(&mut self, restarts: bool, meter: &Meter) {
        let Self { problem, solution, homes, yields, random, threads, .. } = self;
        let (start, cells) = (meter.total(), problem.total.size);
        // Early rounds are quick, so that a time limit finds decent shapes.
        let work_per_cell = (usual_work(problem) / ROUNDS / cells).max(LEAST_ROUND_WORK_PER_CELL)
            >> 3_usize.saturating_sub(self.rounds);
        let most_groups = if restarts { problem.k } else { cluster::draw_size(random) };
        let clusters = cluster::deal(problem, solution, homes, most_groups, *threads, random, meter).await;
        let jobs = clusters.into_iter().map(|cluster| {
            let method = if restarts { Method::Restart } else { yields.draw(random) };
            cluster.job(method, work_per_cell, random.bits())
        });
        let mut batch = Batch::start(jobs.collect(), *threads);
        let mut gains = meter.filled(None, problem.k).await;
        self.spent += meter.total() - start + 1000 + COPY_WORK_PER_CELL * cells;
        yields.fade();
        while let Some(outcomes) = batch.next(meter).await {
            for (index, work, improvement) in outcomes {
                let job = &batch.jobs[index];
                self.spent += work;
                yields.record(
                    job.method,
                    improvement.as_ref().map_or(0, |found| found.gain.border.max(0) as u64),
                    work,
                );
                if let Some(improvement) = improvement {
                    self.cost = self.cost - job.apply(&improvement, solution, &mut gains, meter).await;
                }
            }
        }
        meter.spend(1000).await;
    }
}
