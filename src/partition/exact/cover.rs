//! Exact cover: the complete search for small groups (Algorithm X: Knuth, "Dancing links", 2000), here on bitsets.
//!
//! # Idea
//!
//! First list every valid group once (`candidates.rs`). A partition is then a choice of these *candidates* that covers each cell
//! exactly once, and no shape or sum has to be looked at again. A candidate is *live* while it overlaps no chosen one.
//!
//! The search picks the uncovered cell that is hardest to cover, which is mostly the one with the fewest live candidates, and tries
//! each of those in turn. Each such decision is a *level*. A cell with one live candidate is a forced move, and a cell with none is a
//! *dead end*. So the search notices trouble anywhere on the map at once, where backtracking finds it only when it gets there.
//!
//! # Example
//!
//! Three groups, each of three cells with a sum of 15. Only four connected sets have that size and sum:
//!
//! ```text
//!                                 a b c d e f g h i
//! a b c     1 5 6       a b e     x x . . x . . . .
//! d e f     7 9 0       c e f     . . x . x x . . .
//! g h i     8 0 9       c f i     . . x . . x . . x
//!                       d g h     . . . x . . x x .
//!                       live      1 1 2 1 2 2 1 1 1
//! ```
//!
//! Cell a has one candidate, so level 0 takes a b e. That removes c e f, which shares e. Now c has one candidate too, so level 1
//! takes c f i, and level 2 takes d g h.
//!
//! # Learning from dead ends
//!
//! - **Backjumping** (Prosser, 1993). A dead end has a *conflict set*: the levels whose groups removed the cell's candidates. If at
//!   level 9 those are 2 and 5, no other choice at levels 6 to 8 can help, so the search jumps straight back to level 5. That level
//!   notes the 2. Once it has no option left, it is a dead end itself, and the levels that it noted join its own conflict set.
//! - **Weights.** A cell that fails often is picked earlier, even if it has more candidates.
//! - **Nogoods.** Different groups often cover the same cells, so a set of covered cells that has failed is remembered.
//! - **Restarts.** After some dead ends the search begins again with what it has learnt, in case its first choices were bad.
//! - **The LP bound** (`lp_bound.rs`) takes turns with the search. It either refutes the problem, or shows which cells are hard.
//!
//! # Invariant
//!
//! The groups of the levels are disjoint, and each cell's count is the number of live candidates through it. No partition has all the
//! groups of a conflict set, apart from those already reported. So an empty conflict set proves that there are no more. Each restart
//! allows more dead ends than the last, so one of them runs to its end.
//!
//! # Cost
//!
//! The number of candidates is linear in the cells and exponential in the size of a group, which is why groups must be small. Placing a
//! group takes time in proportion to the candidates that overlap it, 64 to a word. The search is exponential at worst.

use std::ops::Range;
use std::sync::Arc;

use smallvec::SmallVec;

use super::candidates::{Checkpoint, DomWdeg, LiveCandidates, assign};
pub use super::candidates::{listing_cost, matrix, search_bytes};
use super::lp_bound::LpBound;
use super::{NogoodCache, Step};
use crate::partition::graph::{ClassId, GroupId, NodeId};
use crate::partition::model::{Candidates, Matrix, Problem, Remaining, Solution};
use crate::partition::result::{Ended, Proof};
use crate::runtime::{Budget, Footprint, Meter, Random, Stop, Work, cost};

/// The first restart comes after this many dead ends, and one more for every two groups. Fewer escape a bad start sooner, and
/// interrupt a refutation more often.
const FIRST_PATIENCE: usize = 75;

/// Each restart allows this many times more dead ends than the last, so that the search stays complete.
const RESTART_GROWTH: f64 = 1.04;

/// The linear programming (LP) bound gets at most this many turns. After that the exact cover search has all the time.
const MOST_LP_ROUNDS: usize = 16;

/// Finds a partition or proves that there is none. The budget is the memory for remembering sets of covered cells that have
/// failed.
pub async fn decide(
    problem: &Arc<Problem>,
    matrix: Arc<Matrix>,
    budget: &Budget,
    seed: u64,
    meter: &Meter,
) -> Result<Solution, Ended> {
    let mut search = CoverSearch::new(problem, Arc::clone(&matrix), seed, meter)?;
    search.keep_nogoods(budget);
    let mut patience = (FIRST_PATIENCE + problem.k / 2) as f64;
    let mut lp = None;
    let mut lp_rounds = 0;
    let lp_round_work = LpBound::round_cost(&matrix);
    let mut work_since_lp = 0;
    loop {
        let before = meter.total();
        let step = search.advance(meter);
        work_since_lp += meter.total() - before;
        match step {
            Step::Found => return Ok(search.solution().clone()),
            Step::Exhausted => return Err(Proof::Exhausted.into()),
            Step::Paused => meter.pause().await?,
        }
        // The search goes first and gets twice the work of the LP bound, because most grids don't need the bound.
        let is_lp_turn =
            lp_rounds < MOST_LP_ROUNDS && search.dead_ends > 0 && work_since_lp >= 2 * lp_round_work;
        if is_lp_turn {
            let lp = match &mut lp {
                Some(lp) => lp,
                None => lp.insert(LpBound::new(problem, &matrix, meter)?),
            };
            if lp.improve(meter)? {
                return Err(Proof::NoFractionalCover.into());
            }
            search.guide(&lp.logs, &lp.difficulties(meter)?);
            work_since_lp = 0;
            lp_rounds = if lp.has_converged { MOST_LP_ROUNDS } else { lp_rounds + 1 };
        }
        let has_first_guidance = is_lp_turn && lp_rounds == 1;
        if has_first_guidance || search.dead_ends as f64 > patience {
            patience *= RESTART_GROWTH;
            search.restart(meter);
        }
    }
}

/// The depth-first search. It keeps its own stack of levels, so that it can pause after any step and go on after a partition.
#[derive(Debug, Clone)]
pub struct CoverSearch {
    problem: Arc<Problem>,
    live: LiveCandidates,
    /// Picks the cell to cover next.
    dom_wdeg: DomWdeg,
    levels: Vec<CoverLevel>,
    /// The candidates that each level may try, best first, with the lists of the levels one after another.
    options: Vec<RankedCandidate>,
    /// The groups that are placed. A group's id is its level, and other nodes have [`FREE`] or [`WALL`].
    solution: Solution,
    /// The groups that are still to be placed. Uniform groups need no such record, because any cover has the right number of each class.
    remaining: Option<Remaining>,
    /// The cells of the latest dead ends, latest first.
    last_conflicts: [NodeId; LAST_CONFLICTS],
    /// Sets of covered cells that can't be completed, if the search keeps them.
    nogoods: Option<NogoodCache<Covered>>,
    /// For each node, how much the linear programming bound favours the candidates that cover it.
    rewards: Vec<f32>,
    /// For each node, the candidate that last covered it without failing at once.
    last_choice: Vec<u32>,
    /// How much a candidate is favoured if it is the one that last covered its cells.
    last_choice_bonus: f32,
    random: Random,
    next: CoverStep,
    /// The number of dead ends since the last restart.
    dead_ends: u64,
}

/// In the search's solution, the group of a wall, and of a cell that no group covers yet.
const WALL: GroupId = GroupId::NONE;
const FREE: GroupId = GroupId(u32::MAX - 1);

/// A set of covered cells, with a bit for each node. On a grid too large for it, the search does not remember failed sets.
type Covered = [u64; 12];

/// The choice of a group for one cell.
#[derive(Debug, Clone)]
struct CoverLevel {
    /// The cell that this level must cover.
    node: NodeId,
    /// The indices in `options` of the candidates that are still to be tried.
    untried: Range<usize>,
    /// The candidate that this level has placed now.
    placed: Option<usize>,
    /// A candidate may suit several classes. The first untried one has already been placed as each class below this.
    next_class: ClassId,
    /// Marks the time before this level placed a group, so that the candidates removed since can be brought back.
    checkpoint: Checkpoint,
    /// The earlier levels whose groups helped to make this level's tried candidates fail.
    conflicts: ConflictSet,
}

/// What the search does next.
#[derive(Debug, Clone)]
enum CoverStep {
    /// Pick a cell, and open a level for it.
    Branch,
    /// Place the deepest level's next untried candidate.
    TryNext,
    /// Go back to the deepest of these levels, whose groups together caused a dead end.
    Jump(ConflictSet),
    /// Undo levels until this many are left. A step undoes only one, because there may be very many.
    Unwind {
        keep: usize,
    },
    Finished,
}

/// The measured work of one step of the exact cover search, besides the candidates that it handles.
const STEP_WORK: Work = 40;

/// The measured work of ranking a candidate, and of testing whether one overlaps a placed group.
const RANK_WORK: Work = 30;
const BLOCK_TEST_WORK: Work = 10;

/// The cells of this many recent dead ends are checked first after each move. More catch more dead ends early, and slow every step.
const LAST_CONFLICTS: usize = 6;

impl CoverSearch {
    pub fn new(problem: &Arc<Problem>, matrix: Arc<Matrix>, seed: u64, meter: &Meter) -> Result<Self, Stop> {
        let nodes = problem.graph.len();
        let mut group_of = meter.filled(WALL, nodes)?;
        meter.for_each(problem.graph.cells(), cost::SCAN, |node| group_of[node] = FREE)?;
        Ok(Self {
            problem: Arc::clone(problem),
            live: LiveCandidates::new(matrix, meter)?,
            dom_wdeg: DomWdeg::new(meter.filled(1.0, nodes)?),
            levels: Vec::new(),
            options: Vec::new(),
            solution: Solution { group_of, class_of: Vec::new() },
            remaining: if problem.has_uniform_groups() { None } else { Some(Remaining::new(problem)) },
            last_conflicts: [NodeId(0); LAST_CONFLICTS],
            nogoods: None,
            rewards: vec![0.0; nodes],
            last_choice: meter.filled(u32::MAX, nodes)?,
            last_choice_bonus: PHASE_SAVING,
            random: Random::new(seed),
            next: CoverStep::Branch,
            dead_ends: 0,
        })
    }

    /// The partition, after [`Step::Found`].
    pub fn solution(&self) -> &Solution {
        &self.solution
    }

    /// Searches on until the next partition, or the end of the slice.
    pub fn advance(&mut self, meter: &Meter) -> Step {
        while !meter.is_due() {
            meter.charge(STEP_WORK);
            match std::mem::replace(&mut self.next, CoverStep::Finished) {
                CoverStep::Branch => {
                    let group_of = &self.solution.group_of;
                    let is_free = |node: NodeId| group_of[node] == FREE;
                    let Some(node) = self.dom_wdeg.pick(&self.live.counts, is_free, meter) else {
                        // Every cell is covered. If asked for more partitions, the search goes back one level at a time and skips
                        // none.
                        self.next = CoverStep::Jump(ConflictSet::all_below(self.levels.len()));
                        return Step::Found;
                    };
                    self.branch(node, meter);
                }
                CoverStep::TryNext => self.try_next(meter),
                CoverStep::Jump(conflicts) => self.jump(conflicts),
                CoverStep::Unwind { keep } => self.unwind(keep, meter),
                CoverStep::Finished => return Step::Exhausted,
            }
        }
        if matches!(self.next, CoverStep::Finished) { Step::Exhausted } else { Step::Paused }
    }

    /// Opens a level that will try each candidate which covers `node` and overlaps no placed group.
    fn branch(&mut self, node: NodeId, meter: &Meter) {
        let start = self.options.len();
        self.options.extend(self.live.covering(node).map(RankedCandidate::unranked));
        let untried = start..self.options.len();
        debug_assert_eq!(untried.len(), self.live.counts[node] as usize);
        if untried.len() > 1 {
            for index in untried.clone() {
                let candidate = self.options[index].candidate();
                self.options[index] = RankedCandidate::new(self.penalty(candidate), candidate);
            }
            self.options[start..].sort_unstable();
            let work = RANK_WORK + cost::times(self.live.matrix.candidates.size, cost::TOUCH);
            meter.charge(cost::times(untried.len(), work));
        }
        meter.charge(self.live.covering_cost(node));
        self.levels.push(CoverLevel {
            node,
            untried,
            placed: None,
            next_class: ClassId(0),
            checkpoint: self.live.checkpoint(),
            conflicts: ConflictSet::default(),
        });
        self.next = CoverStep::TryNext;
    }

    /// Places the deepest level's next untried candidate. If none is left, that level's cell can't be covered.
    fn try_next(&mut self, meter: &Meter) {
        let depth = self.levels.len() - 1;
        let Some(option) = self.levels[depth].untried.clone().next() else {
            self.give_up(depth);
            return;
        };
        let candidate = self.options[option].candidate();
        let Some(class) = self.take_class(depth, candidate, meter) else {
            self.next = CoverStep::TryNext;
            return;
        };
        self.levels[depth].placed = Some(candidate);
        assign(&mut self.solution.group_of, self.live.matrix.candidates.get(candidate), GroupId::new(depth));
        self.solution.class_of.truncate(depth);
        self.solution.class_of.push(class);
        // Testing for a recent or remembered failure is far cheaper than removing the overlapping candidates, so it comes first.
        if let Some(conflicts) = self.repeated_conflict(depth, meter).or_else(|| self.known_nogood(meter)) {
            self.next = CoverStep::Jump(conflicts);
            return;
        }
        assign(&mut self.last_choice, self.live.matrix.candidates.get(candidate), candidate as u32);
        self.live.remove_overlaps(candidate, depth, meter);
        self.live.touched(self.levels[depth].checkpoint).for_each(|node| self.dom_wdeg.touch(node));
        self.next = CoverStep::Branch;
    }

    /// Takes the next class that `candidate`, the first untried option of a level, can be placed as. Once the candidate has no
    /// further class, it counts as tried.
    #[inline]
    fn take_class(&mut self, depth: usize, candidate: usize, meter: &Meter) -> Option<ClassId> {
        let problem = &*self.problem;
        let level = &mut self.levels[depth];
        let group = self.live.matrix.candidates.get(candidate);
        let Some(remaining) = &mut self.remaining else {
            // With uniform groups, a candidate suits just one class: that of its pins, or the unpinned one.
            level.untried.start += 1;
            return Some(group.iter().find_map(|&node| problem.pin(node)).unwrap_or_default());
        };
        let amount = problem.amount_of(group.iter().copied());
        meter.charge(
            cost::ALLOCATION
                + cost::times(group.len(), cost::VISIT)
                + cost::times(problem.unpinned_classes, cost::SCAN),
        );
        let first_class = level.next_class;
        for class in problem.classes_of(group, amount, meter).filter(|&class| class >= first_class) {
            if remaining.allows(problem, class, amount) {
                remaining.place(problem, class, amount);
                level.next_class = ClassId(class.0 + 1);
                return Some(class);
            }
            // Which groups are left depends on every choice so far, so all earlier levels share the blame.
            level.conflicts = ConflictSet::all_below(depth);
        }
        level.untried.start += 1;
        level.next_class = ClassId(0);
        None
    }

    /// Handles a level that has tried all its candidates. To blame are the levels that made those fail, and the levels that
    /// removed the other candidates of its cell.
    fn give_up(&mut self, depth: usize) {
        let mut conflicts = std::mem::take(&mut self.levels[depth].conflicts);
        self.note_dead_end(self.levels[depth].node, &mut conflicts);
        if let Some(nogoods) = &mut self.nogoods {
            let blamed = conflicts.levels().map(|level| &self.levels[level]);
            nogoods.insert(covered_by(blamed, &self.live.matrix.candidates));
        }
        self.next = CoverStep::Jump(conflicts);
    }

    /// Goes back to the deepest of the levels that are to blame for a dead end, which will try its next candidate. If no level is
    /// to blame, the search is over.
    fn jump(&mut self, mut conflicts: ConflictSet) {
        self.next = match conflicts.pop_deepest() {
            Some(level) => {
                self.levels[level].conflicts.merge(&conflicts);
                CoverStep::Unwind { keep: level + 1 }
            }
            None => CoverStep::Finished,
        };
    }

    /// Lifts the deepest level's group, and drops the level if it is not among the first `keep`.
    fn unwind(&mut self, keep: usize, meter: &Meter) {
        let depth = self.levels.len();
        let Some(level) = self.levels.last_mut() else {
            self.next = CoverStep::Branch;
            return;
        };
        if let Some(candidate) = level.placed.take() {
            let group = self.live.matrix.candidates.get(candidate);
            assign(&mut self.solution.group_of, group, FREE);
            if let Some(remaining) = &mut self.remaining {
                let amount = self.problem.amount_of(group.iter().copied());
                remaining.unplace(&self.problem, self.solution.class_of[depth - 1], amount);
            }
            self.live.touched(level.checkpoint).for_each(|node| self.dom_wdeg.touch(node));
            meter.charge(cost::times(group.len(), cost::VISIT + cost::TOUCH));
            self.live.restore(level.checkpoint);
        }
        if depth > keep {
            self.levels.pop();
            self.options.truncate(self.levels.last().map_or(0, |level| level.untried.end));
            self.next = CoverStep::Unwind { keep };
        } else {
            self.next = CoverStep::TryNext;
        }
    }
}

// Learning from dead ends.
impl CoverSearch {
    /// Records that `node` can't be covered, and adds the levels that removed its candidates to `conflicts`.
    fn note_dead_end(&mut self, node: NodeId, conflicts: &mut ConflictSet) {
        self.live.levels_that_hit(node).for_each(|level| conflicts.add(level));
        self.dom_wdeg.note_failure(node);
        self.dead_ends += 1;
        let place = self.last_conflicts.iter().position(|&known| known == node).unwrap_or(LAST_CONFLICTS - 1);
        self.last_conflicts[..=place].rotate_right(1);
        self.last_conflicts[0] = node;
    }

    /// The levels to blame, if the group at `depth` leaves the cell of a recent dead end without candidates again. Most dead ends
    /// repeat a recent one (Lecoutre and others, "Reasoning from last conflicts", 2009), and this finds those without updating
    /// any count.
    fn repeated_conflict(&mut self, depth: usize, meter: &Meter) -> Option<ConflictSet> {
        let live = &self.live;
        let group_of = &self.solution.group_of;
        let is_blocked = |candidate: usize| {
            meter.charge(BLOCK_TEST_WORK);
            live.matrix.candidates.get(candidate).iter().any(|&node| group_of[node] != FREE)
        };
        let &node = self.last_conflicts.iter().find(|&&node| {
            meter.charge(cost::TOUCH + live.covering_cost(node) / 2);
            group_of[node] == FREE && live.covering(node).all(is_blocked)
        })?;
        let mut conflicts = ConflictSet::default();
        conflicts.add(depth as u32);
        self.note_dead_end(node, &mut conflicts);
        Some(conflicts)
    }

    /// Makes the search remember sets of covered cells that have failed, if the groups are uniform and the grid is small. This is
    /// only for a search that ends at its first partition, because a listing also gives up levels that have led to partitions.
    fn keep_nogoods(&mut self, budget: &Budget) {
        if self.remaining.is_none() && self.problem.graph.len() <= 8 * Covered::BYTES {
            self.nogoods = Some(NogoodCache::new(budget));
        }
    }

    /// If the cells covered so far are known to lead to no partition, gives all levels as the ones to blame.
    fn known_nogood(&self, meter: &Meter) -> Option<ConflictSet> {
        let nogoods = self.nogoods.as_ref()?;
        let candidates = &self.live.matrix.candidates;
        meter.charge(2 * cost::VISIT + (self.levels.len() * candidates.size) as Work);
        let is_nogood = nogoods.contains(&covered_by(self.levels.iter(), candidates));
        is_nogood.then(|| ConflictSet::all_below(self.levels.len()))
    }

    /// Takes back every group, and keeps what the search has learnt. A listing must not restart, because it would repeat results.
    fn restart(&mut self, meter: &Meter) {
        self.dead_ends = 0;
        self.dom_wdeg.decay(meter);
        self.next = CoverStep::Unwind { keep: 0 };
    }
}

/// The cells of the groups that these levels have placed.
fn covered_by<'a>(levels: impl Iterator<Item = &'a CoverLevel>, candidates: &Candidates) -> Covered {
    let mut covered = Covered::default();
    for candidate in levels.filter_map(|level| level.placed) {
        for &node in candidates.get(candidate) {
            covered[node.index() / 64] |= 1 << (node.0 % 64);
        }
    }
    covered
}

/// The most that chance adds to the penalty by which candidates are ranked, so that each restart tries other groups. For scale,
/// each side of a candidate that faces a free cell adds 1.
const NOISE: f32 = 3.0;

/// This is taken off the ranking penalty of the candidate that last covered its cells, so that a restart keeps what worked.
const PHASE_SAVING: f32 = 3.0;

/// The weight of the linear programming bound's advice in choosing cells and candidates. With a higher one, compact shapes and
/// past dead ends count for less.
const GUIDANCE: f32 = 1.5;

/// Where sizes may vary, a candidate's penalty grows by this much if its size misses the mean size of the remaining groups by the
/// square root of that mean. More keeps the last groups from being too large or too small.
const SIZE_PULL: f32 = 6.0;

// The order in which a level tries its candidates. It changes how soon an answer comes, and never whether one does.
impl CoverSearch {
    /// Candidates with a low penalty are tried first. The main part is the number of sides that the group would have towards free
    /// cells, since a group that nestles against the others leaves a rest that is easier to cover.
    #[inline]
    fn penalty(&mut self, candidate: usize) -> f32 {
        let group = self.live.matrix.candidates.get(candidate);
        let group_of = &mut self.solution.group_of;
        let mut penalty = NOISE * self.random.unit();
        if group.iter().all(|&node| self.last_choice[node] == candidate as u32) {
            penalty -= self.last_choice_bonus;
        }
        // The candidate's cells are marked as walls during the count of free sides, so that sides between two of them are left
        // out.
        assign(group_of, group, WALL);
        for &node in group {
            let free_sides = self.problem.graph.sides(node).filter(|&side| group_of[side] == FREE).count();
            penalty += free_sides as f32 - self.rewards[node];
        }
        assign(group_of, group, FREE);
        if let Some(remaining) = &self.remaining {
            // An outline grows with the square root of the size, so scaling by that compares shapes and not sizes.
            let size = group.len() as f32;
            let mean = remaining.rest.size as f32 / remaining.groups as f32;
            penalty = penalty * (mean / size).sqrt() + SIZE_PULL * (size - mean).abs() / mean.sqrt();
        }
        penalty
    }

    /// Lets the linear programming bound steer the search. For each node, `rewards` says how much to favour the candidates
    /// through it, and `difficulties` how early to cover it.
    fn guide(&mut self, rewards: &[f32], difficulties: &[f32]) {
        self.rewards = rewards.iter().map(|reward| GUIDANCE * reward).collect();
        self.dom_wdeg =
            DomWdeg::new(difficulties.iter().map(|difficulty| 1.0 + GUIDANCE * difficulty).collect());
    }

    /// Makes a search that has not begun try the groups of `solution` first. Partitions that differ little from it then come soon.
    pub fn start_at(&mut self, solution: &Solution, meter: &Meter) -> Result<(), Stop> {
        let candidates = &self.live.matrix.candidates;
        let mut sizes = meter.filled(0, self.problem.k)?;
        meter.for_each(self.problem.graph.cells(), cost::SCAN, |node| sizes[solution.group_of[node]] += 1)?;
        meter.for_each(0..candidates.len(), cost::TOUCH, |candidate| {
            let nodes = candidates.get(candidate);
            let group = solution.group_of[nodes[0]];
            if nodes.len() == sizes[group] && nodes.iter().all(|&node| solution.group_of[node] == group) {
                assign(&mut self.last_choice, nodes, candidate as u32);
            }
        })?;
        self.last_choice_bonus = f32::from(u16::MAX);
        Ok(())
    }
}

/// A candidate and its penalty in one word, so that the options of a level sort as plain integers. The high 32 bits are the
/// penalty, and the low 32 bits are the candidate's index.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct RankedCandidate(u64);

impl RankedCandidate {
    #[inline]
    fn new(penalty: f32, candidate: usize) -> Self {
        // The bits of floats sort as the floats do, once negative ones are inverted and the others get the sign bit.
        let bits = if penalty.is_sign_negative() { !penalty.to_bits() } else { penalty.to_bits() | 1 << 31 };
        Self(u64::from(bits) << 32 | candidate as u64)
    }

    #[inline]
    fn unranked(candidate: usize) -> Self {
        Self(candidate as u64)
    }

    #[inline]
    fn candidate(self) -> usize {
        self.0 as u32 as usize
    }
}

/// A set of levels that together cause a dead end. It holds every level below `prefix`, and those in `levels`.
#[derive(Debug, Clone, Default)]
struct ConflictSet {
    prefix: u32,
    /// The set's levels from `prefix` upwards, in ascending order. All levels below `prefix` are in the set without being listed.
    levels: SmallVec<[u32; 16]>,
}

/// A set of levels to blame for a dead end lists at most this many singly. Beyond that it blames every level up to its lowest
/// listed one, which bounds the memory and only makes the search jump back less far.
const MOST_SINGLE_LEVELS: usize = 128;

impl ConflictSet {
    fn all_below(level: usize) -> Self {
        Self { prefix: level as u32, levels: SmallVec::new() }
    }

    #[inline]
    fn add(&mut self, level: u32) {
        if level >= self.prefix
            && let Err(place) = self.levels.binary_search(&level)
        {
            self.levels.insert(place, level);
            if self.levels.len() > MOST_SINGLE_LEVELS {
                self.prefix = self.levels.remove(0) + 1;
            }
        }
    }

    fn merge(&mut self, other: &Self) {
        if other.prefix > self.prefix {
            self.prefix = other.prefix;
            self.levels.retain(|level| *level >= other.prefix);
        }
        other.levels.iter().for_each(|&level| self.add(level));
    }

    fn levels(&self) -> impl Iterator<Item = usize> {
        (0..self.prefix).chain(self.levels.iter().copied()).map(|level| level as usize)
    }

    fn pop_deepest(&mut self) -> Option<usize> {
        if let Some(level) = self.levels.pop() {
            return Some(level as usize);
        }
        self.prefix = self.prefix.checked_sub(1)?;
        Some(self.prefix as usize)
    }
}

/// Whether some of the `groups` cover all of `cells` without overlap.
pub async fn can_cover(
    problem: &Arc<Problem>,
    cells: &[NodeId],
    groups: &Candidates,
    meter: &Meter,
) -> Result<bool, Stop> {
    let candidates = groups.selected(0..groups.len(), meter)?;
    let matrix = Matrix::new(problem.graph.len(), Arc::new(candidates), meter)?;
    let mut search = CoverSearch::new(problem, Arc::new(matrix), 0, meter)?;
    let mut weights = vec![0.0; problem.graph.len()];
    assign(&mut weights, cells, 1.0);
    search.dom_wdeg = DomWdeg::new(weights);
    // Only these cells may count as dead ends, since no other has to be covered.
    search.last_conflicts = [cells[0]; LAST_CONFLICTS];
    loop {
        meter.pause().await?;
        match search.advance(meter) {
            Step::Paused => {}
            step => return Ok(step == Step::Found),
        }
    }
}
