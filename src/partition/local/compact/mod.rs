//! Shortens the borders of a valid solution, a few neighbouring groups at a time (POPMUSIC; Taillard and Voß,
//! 2002).
//!
//! Each round deals the groups into *clusters*. A cluster is a small problem of its own, which one of a few
//! [methods](method) solves again, and an answer that is no longer replaces the old. So the solution is valid at all
//! times, time and memory follow the cells at any k, and threads can take different clusters.

mod batch;
mod cluster;
mod cooling;
mod method;
mod yields;

use std::sync::Arc;

use super::blocks;
use super::targets::Targets;
use crate::partition::bounds::border::least_border;
use crate::partition::model::{Problem, Solution};
use crate::partition::runtime::{MILLISECOND, Meter, Random, Settings, Work};
use batch::Batch;
use yields::Yields;

/// The work for a map. Tiny grids get less, by the square of their cells, and large ones more.
const WORK: Work = 400 * MILLISECOND;
const WORK_PER_SQUARED_CELL: Work = 3000;
const WORK_PER_CELL: Work = 2500;

/// A round's methods get this part of the work for a map. Many quick tries do better than a few long ones.
const ROUNDS: Work = 70;
const LEAST_ROUND_WORK_PER_CELL: Work = 150;

/// Shortening ends early if this share of its work saves less than a thousandth of the border.
const PATIENCE: f64 = 0.4;

/// The most work that shortening takes, on all threads together.
pub fn usual_work(problem: &Problem) -> Work {
    let cells = problem.total.size;
    (cells * cells * WORK_PER_SQUARED_CELL).min(WORK).max(cells * WORK_PER_CELL)
}

pub struct Shortener {
    problem: Arc<Problem>,
    /// Valid between rounds.
    pub solution: Solution,
    pub border: u64,
    /// No solution has a shorter border.
    pub bound: u64,
    /// On all threads.
    spent: Work,
    /// The border and the work when it last fell by a thousandth.
    milestone: (u64, Work),
    rounds: usize,
    yields: Yields,
    threads: usize,
    random: Random,
}

impl Shortener {
    pub async fn new(problem: &Arc<Problem>, solution: &Solution, settings: Settings, meter: &Meter) -> Self {
        let solution = Targets::new(problem, meter).await.restate(solution, meter).await;
        let border = problem.border_len(&solution.group_of, meter).await;
        let is_forced = problem.k == 1 || problem.hull.size.max == 1;
        Self {
            problem: Arc::clone(problem),
            solution,
            border,
            bound: if is_forced { border } else { least_border(problem, meter).await },
            spent: 0,
            milestone: (border, 0),
            rounds: 0,
            yields: Yields::new(problem),
            threads: settings.threads,
            random: Random::new(!settings.seed),
        }
    }

    /// Whether further rounds are not worth the wait, to a caller who set no limit.
    pub fn is_done(&self) -> bool {
        let work = usual_work(&self.problem);
        self.border <= self.bound
            || self.spent >= work
            || (self.spent - self.milestone.1) as f64 >= PATIENCE * work as f64
    }

    /// Returns whether the border is now shorter.
    pub async fn round(&mut self, meter: &Meter) -> bool {
        let before = self.border;
        if self.rounds == 0 {
            self.try_blocks(meter).await;
        } else {
            self.solve_clusters(meter).await;
        }
        self.rounds += 1;
        if self.border * 1000 < self.milestone.0 * 999 {
            self.milestone = (self.border, self.spent);
        }
        self.border < before
    }

    async fn try_blocks(&mut self, meter: &Meter) {
        if blocks::accepts(&self.problem)
            && let Some(cut) = blocks::cut(&self.problem, self.random.bits(), meter).await
        {
            let border = self.problem.border_len(&cut.group_of, meter).await;
            if border < self.border {
                (self.solution, self.border) = (cut, border);
            }
        }
    }

    async fn solve_clusters(&mut self, meter: &Meter) {
        let Self { problem, solution, yields, random, threads, .. } = self;
        let (start, cells) = (meter.total(), problem.total.size);
        // Early rounds are quick, so that a time limit finds decent shapes.
        let work_per_cell = (usual_work(problem) / ROUNDS / cells).max(LEAST_ROUND_WORK_PER_CELL)
            >> 3_usize.saturating_sub(self.rounds);
        let clusters = cluster::deal(problem, solution, *threads, random, meter).await;
        let jobs = clusters
            .into_iter()
            .map(|cluster| cluster.job(yields.draw(random), work_per_cell, random.bits()));
        let mut batch = Batch::start(jobs.collect(), *threads);
        let mut gains = meter.filled(0, problem.k).await;
        self.spent += meter.total() - start + 1000;
        yields.fade();
        while let Some(outcomes) = batch.next(meter).await {
            for (index, work, improvement) in outcomes {
                let job = &batch.jobs[index];
                self.spent += work;
                yields.record(job.method, improvement.as_ref().map_or(0, |found| found.gain), work);
                if let Some(improvement) = improvement {
                    self.border -= job.apply(&improvement, solution, &mut gains, meter).await;
                }
            }
        }
        meter.spend(1000).await;
    }
}
