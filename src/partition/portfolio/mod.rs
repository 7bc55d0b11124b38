//! An algorithm portfolio (Gomes and Selman, 2001): the engines that accept a problem take turns until one has the answer.
//!
//! No one engine is best, and which will answer is hard to foresee. So [`plan`] gives each a *share* and a *delay*. An engine's
//! *clock* is its delay plus its work divided by its share, and the engine with the lowest clock has the next turn. The clock of an engine
//! that tends to answer early or not at all runs ever faster.
//!
//! ```text
//! engine   share  delay     clock after each of its turns of 50
//! A         1        0      50, 100, 150, 200
//! B         0.25    60      260                                    The turns go A, A, B, A, A, A, A, B, …
//! ```
//!
//! Turns go by counted work and never by time, so a search on one thread can be repeated exactly. That thread always has an engine
//! that is sure to answer. An answer costs about the work of the engine that finds it, times the sum of all shares over its own.

mod engine;

use std::ops::Range;
use std::sync::{Arc, OnceLock};
use std::task::Poll;

use crate::partition::bounds::{compositions, sum_bound};
use crate::partition::exact::{backtrack, cover};
use crate::partition::local::divide;
use crate::partition::model::{Ground, NodeQuantity, Problem, Solution, Verdict};
use crate::partition::result::{Ended, Proof};
use crate::partition::rules::{Measure, Window, Windows};
use crate::runtime::{
    Budget, Coroutine, MILLISECOND, Meter, OnDrop, Settings, Stop, Work, cost, in_parallel, report,
};

pub use engine::{Engine, Lane};

/// The work after which other threads are started. Easy grids are done sooner than a thread is made.
const WORKERS_AFTER: Work = MILLISECOND / 2;

/// On a graph, the other threads are started this much work later for each arc, since `Blocks` shares its own first try among the
/// threads.
const WORKERS_WAIT_PER_ARC: Work = 100;

/// Runs the engines until one has a solution or a proof.
pub fn decide(problem: &Arc<Problem>, settings: Settings, meter: &Meter) -> Result<Solution, Ended> {
    let lane = &Lane::first(problem, settings);
    let verdict = OnceLock::new();
    let mut schedule = Schedule::new(lane, meter);
    let graph = &problem.graph;
    let wait = if graph.is_grid() { 0 } else { cost::times(graph.edge_ends(), WORKERS_WAIT_PER_ARC) };
    let alone_until = if settings.threads > 1 { meter.total() + WORKERS_AFTER + wait } else { Work::MAX };
    schedule.run(&verdict, alone_until)?;
    if verdict.get().is_none() {
        let other = |index: usize, meter: &Meter| {
            _ = Schedule::new(&lane.other(index), meter).run(&verdict, Work::MAX);
        };
        in_parallel(settings.threads, &other, &mut |_| {
            let _release = OnDrop(|| lane.release_others());
            schedule.run(&verdict, Work::MAX)
        })?;
    }
    let verdict = verdict.into_inner().expect("the first lane has an engine that is sure to answer");
    let proof = match verdict {
        Ok(solution) => return Ok(solution),
        Err(proof) if settings.explains => explained(proof, problem, settings.memory, meter)?,
        Err(proof) => proof,
    };
    let proof = proof.on_sums_of(problem.measure);
    Err(if problem.graph.is_merged() { proof.on_merged_cells() } else { proof }.into())
}

/// Looking for a plainer proof may take as much work as the search did, and this much more for each cell.
const EXPLAINING_PER_CELL: Work = 10_000;

/// A proof that no valid group holds some cell is plain enough if groups have up to this many cells, since a person can try them
/// all.
const LISTED_BY_HAND_UP_TO: u64 = 4;

/// Replaces a proof that only a search can check by one from the values alone, if that is quick to find.
fn explained(proof: Proof, problem: &Problem, memory: usize, meter: &Meter) -> Result<Proof, Stop> {
    let is_opaque = match proof {
        Proof::Exhausted | Proof::NoFractionalCover | Proof::CrowdedRegion { .. } => true,
        Proof::Uncoverable { .. } => problem.hull.size.min > LISTED_BY_HAND_UP_TO,
        _ => false,
    };
    if !is_opaque || !compositions::accepts(problem) {
        return Ok(proof);
    }
    let work = meter.total() + EXPLAINING_PER_CELL * problem.total.size;
    // The tables get at most one byte for each unit of work, since larger ones could not be filled often enough to find a proof.
    let budget = Budget::new(work.min(memory as u64 / 8) as usize);
    let check = || Ended::split(meter.finish(compositions::check(problem, &budget, meter)));
    Ok(meter.within(work, check)?.and_then(Result::err).unwrap_or(proof))
}

/// The running engines of one thread. The next turn goes to the one that is furthest behind its share of the work (stride
/// scheduling).
struct Schedule<'a> {
    tasks: Vec<Task<'a>>,
    /// The index of the thread's lane, for the log.
    lane: usize,
    meter: &'a Meter,
}

struct Task<'a> {
    allotment: Allotment,
    run: Coroutine<'a, Result<Option<Solution>, Ended>>,
    /// What the engine has done in all its turns.
    work: Work,
}

impl Task<'_> {
    fn clock(&self) -> f64 {
        let Allotment { share, delay, patience, .. } = self.allotment;
        let work = self.work as f64;
        delay as f64 + work / share * (1.0 + work / patience)
    }
}

impl<'a> Schedule<'a> {
    fn new(lane: &'a Lane, meter: &'a Meter) -> Self {
        let task =
            |allotment: Allotment| Task { allotment, run: Box::pin(allotment.run(lane, meter)), work: 0 };
        Self { tasks: plan(lane).into_iter().map(task).collect(), lane: lane.index, meter }
    }

    /// Gives turns until some thread has a verdict, no engine has anything more to try, or the work reaches `end`.
    fn run(&mut self, verdict: &OnceLock<Verdict>, end: Work) -> Result<(), Stop> {
        while verdict.get().is_none()
            && self.meter.total() < end
            && let Some(next) = (0..self.tasks.len())
                .min_by(|&one, &other| self.tasks[one].clock().total_cmp(&self.tasks[other].clock()))
        {
            if let Some(own) = self.give_turn(next)? {
                _ = verdict.set(own);
            }
        }
        Ok(())
    }

    /// Resumes one engine, and drops it if it ends.
    fn give_turn(&mut self, index: usize) -> Result<Option<Verdict>, Stop> {
        let Self { lane, meter, .. } = *self;
        let task = &mut self.tasks[index];
        let Allotment { engine, share, .. } = task.allotment;
        if task.work == 0 {
            report!(debug, "thread {lane}: {engine:?} starts, with a share of {share}");
        }
        let began = meter.total();
        let turn = meter.resume(task.run.as_mut());
        task.work += meter.total() - began;
        let Poll::Ready(ended) = turn else { return Ok(None) };
        let verdict = Ended::split(ended)?.transpose();
        let work = self.tasks.remove(index).work;
        match &verdict {
            Some(Ok(_)) => {
                report!(info, "thread {lane}: {engine:?} found a partition in {work} units of work");
            }
            Some(Err(proof)) => {
                report!(info, "thread {lane}: {engine:?} refuted it in {work} units of work: {proof:?}");
            }
            None => report!(debug, "thread {lane}: {engine:?} gave up after {work} units of work"),
        }
        Ok(verdict)
    }
}

impl Drop for Schedule<'_> {
    fn drop(&mut self) {
        for Task { allotment, work, .. } in self.tasks.iter().filter(|task| task.work > 0) {
            report!(
                debug,
                "thread {}: {:?} was cut off after {work} units of work",
                self.lane,
                allotment.engine
            );
        }
    }
}

/// An engine, with how much of a thread's work it gets and when it starts.
#[derive(Debug, Clone, Copy)]
pub struct Allotment {
    pub engine: Engine,
    /// How much work the engine gets for each unit that an engine with a share of 1 gets.
    pub share: f64,
    /// The work that an engine with a share of 1 does before this one starts.
    pub delay: Work,
    /// An engine that tends to answer early or not at all gets ever less of the work. After this much, it has had half of what its
    /// share alone would give it. For other engines it is infinite.
    pub patience: f64,
    /// If this is set, the engine works on a stricter problem, whose windows keep this share of their room. Only an engine that
    /// never refutes may do that.
    pub narrowing: Option<f64>,
}

impl Allotment {
    async fn run(self, lane: &Lane, meter: &Meter) -> Result<Option<Solution>, Ended> {
        let narrowed = self.narrowing.map(|share| lane.narrowed(share, meter)).transpose()?;
        self.engine.run(narrowed.as_ref().unwrap_or(lane), meter).await
    }
}

/// The share of the work, where 1 is usual, for an engine that ends soon and whose answer is the one that is preferred.
const FIRST_CHOICE: f64 = 30.0;

/// The share of the work, where 1 is usual, for an engine that suits the problem less well than another.
const SECOND_CHOICE: f64 = 0.3;

/// The share of the work, where 1 is usual, for each engine that can only refute. It limits how much one slows a solvable
/// question.
const BOUNDS: f64 = 0.25;

/// The share of the work, where 1 is usual, for an engine that runs only in case the others fail.
const FALLBACK: f64 = 0.03;

/// Chooses the engines of one thread, each with its share of the work and its delay. If two are equally due, the earlier goes
/// first.
pub fn plan(lane: &Lane) -> Vec<Allotment> {
    let problem = &*lane.problem;
    let mut planner = Planner { lane, problem, allotments: Vec::new() };
    if let Some(direct) = [Engine::Path, Engine::Matching].into_iter().find(|engine| engine.accepts(lane)) {
        planner.add_direct(direct);
    } else if problem.hull.size.max == 1 {
        planner.add(Engine::Backtrack, 1.0, 0);
    } else if problem.candidates.is_some() {
        planner.add_for_own_candidates();
    } else {
        planner.add_openers();
        let head_start = planner.add_dividing();
        planner.add_cover_and_annealing(head_start);
        planner.add_stricter_searches();
        planner.add_last_resorts(head_start);
        planner.hold_back_long_first_turns();
    }
    planner.allotments
}

/// With a nonzero seed and up to this many cells, `Divide` may try for irregular shapes before an engine that gives regular ones
/// starts. It gets `VARIED_FOR` work, or `VARIED_PER_SQUARED_CELL` times the square of the cell count if that is less.
const VARIED_UP_TO: u64 = 1 << 18;
const VARIED_FOR: Work = 150 * MILLISECOND;
const VARIED_PER_SQUARED_CELL: Work = 5000;

/// From this many cells in a group, annealing finds answers often enough to get turns beside exact cover. From
/// `ANNEAL_LEADS_FROM` cells, annealing goes first.
const ANNEAL_FROM: u64 = 9;
const ANNEAL_LEADS_FROM: u64 = 10;

/// With more groups than this, each of `ANNEAL_LEADS_FROM` cells or more, exact cover seldom finishes and gets little of the
/// work.
const COVER_FINISHES_UP_TO: usize = 30;

/// With exact sizes and sums, backtracking soon gets through all partitions of a map of up to this many cells.
const BACKTRACK_FINISHES_UP_TO: u64 = 42;

/// A graph counts as large from this many nodes. On any smaller one, a partition with short borders is quick to find.
const LARGE_GRAPH: usize = 1000;

/// While `Blocks` is the first choice on a large graph, engines with a long first turn are delayed by this much for each arc. It
/// is the most work that `Blocks` usually takes for an arc, divided by its share.
const WAIT_PER_ARC: Work = 20;

/// The share of the work, where 1 is usual, for `Compositions`. Its proofs take little work, and most maps have none.
const COMPOSITIONS: f64 = 0.08;

/// The work for each cell in which annealing finds a partition of most maps of digits.
const USUAL_WORK_PER_CELL: Work = 2000;

/// The narrowings that are tried. Each is the share of their room that the windows keep, and the work that it gets for each unit
/// that the problem itself gets. The first only makes each window reach equally far on both sides of an even share.
const NARROWINGS: [(f64, f64); 3] = [(1.0, 1.0), (0.125, 0.25), (0.0, 0.15)];

/// The least mean size of a group for which a plain search on a grid of up to `VARIED_UP_TO` cells begins with straight cuts.
const TIDY_FROM: u64 = 12;

/// Marks lie close together if this share of the cells don't have the most common value.
const DENSE_MARKS: Range<f64> = 0.12..0.3;

struct Planner<'a> {
    lane: &'a Lane,
    problem: &'a Problem,
    allotments: Vec<Allotment>,
}

impl Planner<'_> {
    /// Adds an engine if it accepts the problem. Further threads get only the engines that depend on the seed.
    fn add(&mut self, engine: Engine, share: f64, delay: Work) {
        if (self.lane.index == 0 || engine.is_randomized()) && engine.accepts(self.lane) {
            self.allotments.push(Allotment {
                engine,
                share,
                delay,
                patience: f64::INFINITY,
                narrowing: None,
            });
        }
    }

    fn mean_size(&self) -> u64 {
        self.problem.total.size / self.problem.k as u64
    }

    /// The work after which most easy maps are done. It is the delay of the engines for hard ones.
    fn usual_work(&self) -> Work {
        MILLISECOND + USUAL_WORK_PER_CELL * self.problem.total.size
    }

    /// Adds an engine that is sure to answer soon, but gives regular shapes. With a nonzero seed it may be delayed, so that
    /// `Divide` can first try for irregular ones.
    fn add_direct(&mut self, direct: Engine) {
        let Settings { seed, natural_shapes, compact, .. } = self.lane.settings;
        let cells = self.problem.total.size;
        if seed != 0 && natural_shapes && !compact && cells <= VARIED_UP_TO {
            self.add(direct, 1.0, VARIED_FOR.min(VARIED_PER_SQUARED_CELL * cells.pow(2)));
            self.add(Engine::Divide, 1.0, 0);
        } else {
            if self.wants_tidy_groups() {
                self.add(Engine::Blocks, FIRST_CHOICE, 0);
            }
            self.add(direct, 1.0, 0);
        }
    }

    /// Adds the engines for a problem whose valid groups are all listed.
    fn add_for_own_candidates(&mut self) {
        self.add(Engine::Cover, 1.0, 0);
        self.add(Engine::Bottleneck, BOUNDS, 0);
        self.add(Engine::Backtrack, FALLBACK, MILLISECOND);
        // If groups are large and most of them meet the user's rules, `Divide` may well hit on valid ones by chance.
        self.add(Engine::Divide, FALLBACK, MILLISECOND);
    }

    /// Whether the user asked for compact groups, or has rules of their own, which compact groups tend to meet, or they come at little cost.
    fn wants_compact_groups(&self) -> bool {
        self.lane.settings.compact || self.problem.own.is_some() || self.wants_tidy_groups()
    }

    /// Whether this is a plain search on a grid with one loose rule and no seed. People will look at its answer, so it should
    /// have groups without thin arms.
    fn wants_tidy_groups(&self) -> bool {
        let problem = self.problem;
        let Settings { seed, natural_shapes, compact, .. } = self.lane.settings;
        seed == 0
            && natural_shapes
            && !compact
            && problem.graph.is_grid()
            && problem.total.size <= VARIED_UP_TO
            && self.mean_size() >= TIDY_FROM
            && problem.binding_quantities().count() <= 1
            && problem.hull.sum.max - problem.hull.sum.min >= u64::from(problem.heaviest)
    }

    /// Whether `Blocks`, which finds short borders, is the first choice.
    fn blocks_lead(&self) -> bool {
        let problem = self.problem;
        let is_loose_graph = !problem.graph.is_grid() && has_a_loose_rule(problem);
        (self.wants_compact_groups() || is_loose_graph) && !is_starlike(problem)
    }

    /// Adds the engines that end soon, whether or not they have an answer.
    fn add_openers(&mut self) {
        // `Bottleneck` runs first, so that an impossible small map gets a reason that names a cell, not just "the search was
        // exhausted". With pins it refutes far more often, and gets more of the work.
        self.add(Engine::Bottleneck, if self.problem.has_pins() { 2.0 * BOUNDS } else { BOUNDS }, 0);
        if self.wants_compact_groups() || !self.problem.graph.is_grid() {
            self.add(Engine::Blocks, if self.blocks_lead() { FIRST_CHOICE } else { SECOND_CHOICE }, 0);
        }
        // Where compact groups are wanted, the first turn goes to `Blocks` instead.
        if self.wants_compact_groups() {
            self.allotments.reverse();
        }
        self.add(Engine::Tree, 1.0, 0);
        self.add(Engine::BinPacking, BOUNDS, MILLISECOND / 5);
        self.add(Engine::Misfit, BOUNDS, MILLISECOND / 2);
        self.add(Engine::Compositions, COMPOSITIONS, self.usual_work());
    }

    /// Adds `Divide`, and returns its *head start*: the work that it may do before annealing and backtracking begin.
    fn add_dividing(&mut self) -> Work {
        let problem = self.problem;
        let Windows { size, sum } = problem.hull;
        let is_loose = has_a_loose_rule(problem);
        if !problem.further().is_empty() {
            // `Divide` seldom meets the windows of several quantities at once. It gets more work on a map with few cycles, where
            // annealing can hardly move a cell without disconnecting a group.
            self.add(
                Engine::Divide,
                if has_few_loops(problem) { 2.0 * SECOND_CHOICE } else { 3.0 * FALLBACK },
                0,
            );
        } else if is_loose && problem.pinned_classes().count() < 2 {
            self.add(Engine::Divide, 1.0, 0);
            return divide::usual_work(problem);
        } else if !is_loose && size.is_exact() && sum.is_exact() {
            // `Divide` seldom hits an exact size and an exact sum at once, so it starts late and gets little of the work.
            self.add(Engine::Divide, 2.0 * FALLBACK, MILLISECOND + 300 * problem.total.size);
        } else {
            self.add(Engine::Divide, SECOND_CHOICE, 0);
        }
        0
    }

    /// Exact cover suits small groups, whose candidates are few, and annealing suits large ones.
    fn add_cover_and_annealing(&mut self, head_start: Work) {
        let problem = self.problem;
        let size = self.mean_size();
        let listing = cover::listing_cost(problem);
        let mut annealing = match size {
            _ if problem.has_side_rules() => 1.0,
            _ if head_start > 0 => SECOND_CHOICE,
            _ if listing.is_none() => 1.0,
            ..ANNEAL_FROM => 0.0,
            // The beam finds answers with groups of this size sooner.
            ANNEAL_FROM..ANNEAL_LEADS_FROM if Engine::Beam.accepts(self.lane) => FALLBACK,
            ANNEAL_FROM..ANNEAL_LEADS_FROM => 0.15,
            _ => 1.0,
        };
        match listing {
            Some(_) if size < ANNEAL_LEADS_FROM => self.add(Engine::Cover, 1.0, 0),
            Some(work) if self.lane.index == 0 => {
                if problem.k > COVER_FINISHES_UP_TO {
                    self.add(Engine::Cover, 0.1, work / 10);
                } else if self.lane.settings.threads <= 1 {
                    self.add(Engine::Cover, 4.0, work / 10);
                } else {
                    // The other threads run annealing, so this one starts listing exact cover's candidates without a delay.
                    self.add(Engine::Cover, 4.0, 0);
                    annealing = SECOND_CHOICE;
                }
            }
            _ => {}
        }
        let is_densely_marked = self.add_beam(listing.is_some());
        if annealing > 0.0 {
            self.add(Engine::Anneal, annealing, head_start);
            if self.blocks_lead() {
                self.add(Engine::Recut, 3.0, head_start + self.usual_work());
            }
            // `Deal`, `Marks` and `Skeletons` end at once unless the map's values suit them.
            self.add(Engine::Deal, 3.0 * annealing, self.usual_work());
            self.add(
                Engine::Marks,
                if is_densely_marked { 1.5 } else { 5.0 } * annealing,
                2 * self.usual_work(),
            );
            self.add(Engine::Skeletons, 16.0, 8 * self.usual_work());
            if problem.heaviest >= SUBSET_SUM_VALUES_FROM && size >= SUBSET_SUM_FROM {
                self.add(Engine::SubsetSum, annealing * subset_sum_share(problem, size), head_start);
            }
        }
    }

    /// Adds `Beam` where it suits the values, and returns whether the map is a plain ground with marks that lie close together.
    /// On such a map `Beam` leads. Marks that lie far apart are left to `Marks`, since `Beam` crosses plain ground blindly.
    fn add_beam(&mut self, can_list_groups: bool) -> bool {
        let problem = self.problem;
        if !Engine::Beam.accepts(self.lane) {
            return false;
        }
        let marked =
            Ground::by_majority(problem, 0).marks(problem).count() as f64 / problem.total.size as f64;
        let is_dense = DENSE_MARKS.contains(&marked);
        let (share, patience) = match self.mean_size() {
            // Exact cover finishes on these, and the beam would delay its proofs.
            ..ANNEAL_LEADS_FROM if problem.k <= COVER_FINISHES_UP_TO => (0.7, 10.0),
            ..ANNEAL_LEADS_FROM => (1.0, 300.0),
            _ if marked < DENSE_MARKS.start => return false,
            _ if is_dense => (7.0, f64::INFINITY),
            _ if problem.k <= COVER_FINISHES_UP_TO && can_list_groups => (3.0, 60.0),
            _ => (3.0, 150.0),
        };
        let patience = patience * MILLISECOND as f64;
        // Most maps are done sooner by the engine that leads. Exact cover needs longer than annealing, since it lists its groups first.
        let delay = self.usual_work() * if self.mean_size() < ANNEAL_LEADS_FROM { 20 } else { 4 };
        self.allotments.push(Allotment { engine: Engine::Beam, share, delay, patience, narrowing: None });
        is_dense
    }

    /// Loose windows can be harder for a heuristic than narrow ones: under a cap, some groups shrink until the others are all
    /// full. So `Divide` and annealing also try narrower windows, wherever that at least halves some window.
    fn add_stricter_searches(&mut self) {
        let problem = self.problem;
        let finders: Vec<Allotment> = self
            .allotments
            .iter()
            .copied()
            .filter(|it| matches!(it.engine, Engine::Divide | Engine::Anneal))
            .collect();
        let mut windows: Vec<Window> = problem.binding_quantities().map(|quantity| quantity.hull).collect();
        for (share, weight) in NARROWINGS {
            let narrower: Vec<Window> = problem
                .binding_quantities()
                .map(|quantity| narrowed_hull(problem, quantity, share))
                .collect();
            let width = |window: &Window| window.max - window.min + 1;
            if narrower.iter().zip(&windows).any(|(new, old)| 2 * width(new) <= width(old)) {
                windows = narrower;
                for finder in &finders {
                    let delay = finder.delay + divide::usual_work(problem);
                    self.allotments.push(Allotment {
                        share: weight * finder.share,
                        delay,
                        narrowing: Some(share),
                        ..*finder
                    });
                }
            }
        }
    }

    /// Adds `SumBound`, which refutes maps with an area of very low or very high values or with no place for a group that they
    /// need, `Straddle`, which refutes stripes, and `Backtrack`, which makes every search end.
    fn add_last_resorts(&mut self, head_start: Work) {
        let problem = self.problem;
        if self.mean_size() >= ANNEAL_FROM {
            // `SumBound` proves nothing until its tables are made, so it waits until the other engines have had as much work as
            // those take.
            let delay = MILLISECOND.max(sum_bound::setup_cost(problem));
            // Where exact cover leads on a small map, it soon has all the groups that `SumBound` would list.
            let is_covered = self.mean_size() < ANNEAL_LEADS_FROM
                && problem.k <= COVER_FINISHES_UP_TO
                && self.allotments.iter().any(|allotment| allotment.engine == Engine::Cover);
            self.add(Engine::SumBound, if is_covered { FALLBACK } else { SECOND_CHOICE }, delay);
        }
        if Engine::Straddle.accepts(self.lane) {
            // Both bounds refute a steep slope. `SumBound` goes first, because its proof names a cell.
            self.add(Engine::Straddle, BOUNDS, self.usual_work() + 10 * sum_bound::setup_cost(problem));
        }
        let share = if backtrack::suits_heavy_roots(problem) {
            1.0
        } else if problem.has_only_exact_shares() && problem.total.size <= BACKTRACK_FINISHES_UP_TO {
            4.0
        } else if problem.has_side_rules() && problem.total.size <= 128 {
            SECOND_CHOICE
        } else {
            FALLBACK
        };
        self.add(Engine::Backtrack, share, head_start + self.usual_work());
    }

    /// Where `Blocks` is the first choice on a large graph, delays the engines that pass over the whole map before they first
    /// pause, until `Blocks` has had its usual work. One such pass would add much to the time of the answer.
    fn hold_back_long_first_turns(&mut self) {
        let graph = &self.problem.graph;
        if !graph.is_grid() && graph.len() >= LARGE_GRAPH && self.blocks_lead() {
            for allotment in
                self.allotments.iter_mut().filter(|allotment| allotment.engine.has_long_first_turn())
            {
                allotment.delay += WAIT_PER_ARC * graph.edge_ends() as Work;
            }
        }
    }
}

/// An estimate of the hull of a quantity's windows in a [narrowed](Problem::narrowed) problem.
fn narrowed_hull(problem: &Problem, quantity: &NodeQuantity, share: f64) -> Window {
    let Window { min, max } = quantity.hull;
    let through = (quantity.total as f64 / problem.k as f64 - min as f64) / (max - min).max(1) as f64;
    quantity.hull.narrowed(through, share, quantity.total as f64 / problem.total.size as f64)
}

/// `SubsetSum` gets turns if the heaviest value and the size of a group reach these. It needs widely spread values and long borders.
const SUBSET_SUM_VALUES_FROM: u32 = 40;
const SUBSET_SUM_FROM: u64 = 14;

/// If the heaviest value and the size of a group reach these, `SubsetSum` does as well as plain annealing.
const SUBSET_SUM_MATCHES_VALUES_FROM: u32 = 1000;
const SUBSET_SUM_MATCHES_FROM: u64 = 20;

/// With exact sums and groups of `SUBSET_SUM_MATCHES_FROM` cells or more, `SubsetSum` beats annealing if the heaviest value is at
/// least this many times a group's size, and there are at most `SUBSET_SUM_LEADS_UP_TO` groups.
const SUBSET_SUM_LEADS_VALUES_PER_CELL: u64 = 4;
const SUBSET_SUM_LEADS_UP_TO: usize = 30;

/// The share of `SubsetSum`, as a multiple of the share of annealing.
fn subset_sum_share(problem: &Problem, size: u64) -> f64 {
    let leads = problem.hull.sum.is_exact()
        && problem.k <= SUBSET_SUM_LEADS_UP_TO
        && u64::from(problem.heaviest) >= SUBSET_SUM_LEADS_VALUES_PER_CELL * size;
    match size {
        SUBSET_SUM_MATCHES_FROM.. if leads => 2.0,
        SUBSET_SUM_MATCHES_FROM.. if problem.heaviest >= SUBSET_SUM_MATCHES_VALUES_FROM => 1.0,
        _ => 0.15,
    }
}

/// Whether one rule is easy to meet: any size is allowed, or the window for sums is at least as wide as the largest value of a
/// cell.
fn has_a_loose_rule(problem: &Problem) -> bool {
    !problem.binds(Measure::Size)
        || problem.hull.sum.max - problem.hull.sum.min >= u64::from(problem.heaviest)
}

/// Whether the map is nearly a tree, judged by whether a sample of its cells has fewer than three neighbours on average.
fn has_few_loops(problem: &Problem) -> bool {
    let graph = &problem.graph;
    let sample = graph.nodes().step_by(graph.len() / 1000 + 1).filter(|&node| graph.is_cell(node));
    sample.map(|node| graph.neighbours(node).take(8).count() as i64 - 3).sum::<i64>() < 0
}

/// Whether the map is a large graph in which one node neighbours most others. No border is then short, and looking for a short
/// one only upsets the balance.
fn is_starlike(problem: &Problem) -> bool {
    let graph = &problem.graph;
    !graph.is_grid() && 2 * graph.max_degree() > graph.len().max(LARGE_GRAPH)
}
