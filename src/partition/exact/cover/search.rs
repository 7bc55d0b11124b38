//! Depth-first search for an exact cover, with conflict-directed backjumping (Prosser, 1993).
//!
//! Every dead end records the levels that it rests on, and the search returns straight to the
//! deepest of them. So trouble in one corner never retries the choices made in another.

use std::ops::Range;
use std::sync::Arc;

use super::candidates::assign;
use super::conflict_set::ConflictSet;
use super::dom_wdeg::DomWdeg;
use super::live::{Checkpoint, LiveCandidates};
use crate::partition::exact::Step;
use crate::partition::exact::nogood_cache::NogoodCache;
use crate::partition::graph::{ClassId, GroupId, Node};
use crate::partition::model::{Matrix, Problem, Remaining, Solution};
use crate::runtime::{Budget, Footprint, Meter, Random, Stop, Work};

/// The `group_of` a wall, and of a cell that no group covers yet.
const WALL: GroupId = GroupId::NONE;
const FREE: GroupId = GroupId(u32::MAX - 1);

/// The cells that failed last are checked first (Lecoutre and others, "Reasoning from last conflicts", 2009).
/// More of them catch more dead ends early, and slow every other step.
const LAST_CONFLICTS: usize = 6;

/// The most that chance adds to a candidate's cost, in units of one exposed side.
const NOISE: f32 = 3.0;

/// What a candidate gains by having been the last on its cells, so that a restart keeps what worked.
const PHASE_SAVING: f32 = 3.0;

/// How far the fractional cover is trusted, against compact shapes and the record of failures.
const GUIDANCE: f32 = 1.5;

/// What a candidate costs for being a typical side's length from the mean size that the groups still to come must have.
const SIZE_PULL: f32 = 6.0;

/// A bit for each node. Larger grids keep no nogoods.
type Covered = [u64; 12];

#[derive(Debug, Clone)]
pub struct CoverSearch {
    problem: Arc<Problem>,
    live: LiveCandidates,
    /// Unless groups are uniform, when any cover has the right groups.
    remaining: Option<Remaining>,
    dom_wdeg: DomWdeg,
    /// By node: what a candidate gains by covering it.
    rewards: Vec<f32>,
    /// A group's id is its level.
    solution: Solution,
    levels: Vec<Decision>,
    /// The candidates that each level has yet to try, each in the low half of its [`ranked`] word.
    options: Vec<u64>,
    /// The nodes of the latest dead ends, latest first.
    last_conflicts: [Node; LAST_CONFLICTS],
    /// Sets of covered cells that can't be completed, if the search keeps them.
    nogoods: Option<NogoodCache<Covered>>,
    /// By node: the candidate that last covered it without failing at once.
    last_choice: Vec<u32>,
    /// What a candidate gains by being that on all its cells.
    saving: f32,
    random: Random,
    next: CoverPhase,
    pub dead_ends: u64,
}

/// The choice of a group for one cell.
#[derive(Debug, Clone)]
struct Decision {
    node: Node,
    untried: Range<usize>,
    placed: Option<usize>,
    /// The classes below this have been tried for the first untried option.
    next_class: ClassId,
    checkpoint: Checkpoint,
    /// Why the options tried so far failed.
    conflicts: ConflictSet,
}

#[derive(Debug, Clone)]
enum CoverPhase {
    Branch,
    TryNext,
    /// Go back to the deepest of these levels.
    Jump(ConflictSet),
    /// Undo levels until this many are left, one at a time because there may be very many.
    Unwind {
        keep: usize,
    },
    Finished,
}

impl CoverSearch {
    pub fn new(problem: &Arc<Problem>, matrix: Arc<Matrix>, seed: u64, meter: &Meter) -> Result<Self, Stop> {
        let nodes = problem.graph.len();
        let mut group_of = meter.filled(WALL, nodes)?;
        meter.for_each(problem.graph.cells(), 2, |node| group_of[node] = FREE)?;
        Ok(Self {
            problem: Arc::clone(problem),
            live: LiveCandidates::new(matrix, meter)?,
            remaining: (!problem.has_uniform_groups()).then(|| Remaining::new(problem)),
            dom_wdeg: DomWdeg::new(meter.filled(1.0, nodes)?),
            rewards: vec![0.0; nodes],
            solution: Solution { group_of, class_of: Vec::new() },
            levels: Vec::new(),
            options: Vec::new(),
            last_conflicts: [Node(0); LAST_CONFLICTS],
            nogoods: None,
            last_choice: meter.filled(u32::MAX, nodes)?,
            saving: PHASE_SAVING,
            random: Random::new(seed),
            next: CoverPhase::Branch,
            dead_ends: 0,
        })
    }

    /// The partition, after [`Step::Found`].
    pub fn solution(&self) -> &Solution {
        &self.solution
    }

    /// Lets the search, which has not begun, leave all other nodes uncovered.
    pub fn require_only(&mut self, nodes: &[Node]) {
        let mut weights = vec![0.0; self.rewards.len()];
        for &node in nodes {
            weights[node] = 1.0;
        }
        self.dom_wdeg = DomWdeg::new(weights);
    }

    /// Lets the search, which has not begun, try the groups of `solution` first. Others that differ little come soon after it.
    pub fn start_at(&mut self, solution: &Solution, meter: &Meter) -> Result<(), Stop> {
        let matrix = &self.live.matrix;
        let mut sizes = meter.filled(0, self.problem.k)?;
        meter.for_each(self.problem.graph.cells(), 2, |node| sizes[solution.group_of[node]] += 1)?;
        meter.for_each(0..matrix.candidates.len(), 5, |candidate| {
            let nodes = matrix.candidates.get(candidate);
            let group = solution.group_of[nodes[0]];
            if nodes.len() == sizes[group] && nodes.iter().all(|&node| solution.group_of[node] == group) {
                assign(&mut self.last_choice, nodes, candidate as u32);
            }
        })?;
        self.saving = f32::from(u16::MAX);
        Ok(())
    }

    /// Remembers dead ends by the cells that were covered, since different groups often cover the same.
    /// This is only for a search that ends at its first partition.
    pub fn remember(&mut self, budget: &Budget) {
        self.nogoods = (self.remaining.is_none() && self.rewards.len() <= 8 * Covered::BYTES)
            .then(|| NogoodCache::new(budget));
    }

    /// The cells of the groups at these levels.
    fn covered(&self, levels: impl Iterator<Item = usize>) -> Covered {
        let mut covered = Covered::default();
        for candidate in levels.filter_map(|level| self.levels[level].placed) {
            for &node in self.live.matrix.candidates.get(candidate) {
                covered[node.index() / 64] |= 1 << (node.0 % 64);
            }
        }
        covered
    }

    fn known_dead_end(&self, meter: &Meter) -> Option<ConflictSet> {
        let nogoods = self.nogoods.as_ref()?;
        let depth = self.levels.len();
        meter.charge((30 + depth * self.live.matrix.candidates.size) as Work);
        nogoods.contains(&self.covered(0..depth)).then(|| ConflictSet::all_below(depth))
    }

    /// Takes, by node, what covering it is worth and how early to do so.
    pub fn guide(&mut self, rewards: &[f32], difficulties: &[f32]) {
        self.rewards = rewards.iter().map(|reward| GUIDANCE * reward).collect();
        self.dom_wdeg =
            DomWdeg::new(difficulties.iter().map(|difficulty| 1.0 + GUIDANCE * difficulty).collect());
    }

    /// Starts again from the top, keeping what it has learnt. A listing would repeat itself after this.
    pub fn restart(&mut self, meter: &Meter) {
        self.dom_wdeg.decay(meter);
        self.next = CoverPhase::Unwind { keep: 0 };
    }

    /// Searches on until the next partition, or the end of the slice.
    pub fn advance(&mut self, meter: &Meter) -> Step {
        while !meter.is_due() {
            meter.charge(40);
            match std::mem::replace(&mut self.next, CoverPhase::Finished) {
                CoverPhase::Branch => {
                    let group_of = &self.solution.group_of;
                    let counts = &self.live.counts;
                    let count = |node: Node| (group_of[node] == FREE).then(|| counts[node]);
                    let Some(node) = self.dom_wdeg.next(count, meter) else {
                        self.next = CoverPhase::Jump(ConflictSet::all_below(self.levels.len()));
                        return Step::Found;
                    };
                    self.branch(node, meter);
                }
                CoverPhase::TryNext => self.try_next(meter),
                CoverPhase::Jump(mut conflicts) => {
                    if let Some(level) = conflicts.pop() {
                        self.levels[level].conflicts.merge(&conflicts);
                        self.next = CoverPhase::Unwind { keep: level + 1 };
                    }
                }
                CoverPhase::Unwind { keep } => self.unwind(keep, meter),
                CoverPhase::Finished => return Step::Exhausted,
            }
        }
        if matches!(self.next, CoverPhase::Finished) { Step::Exhausted } else { Step::Paused }
    }

    /// Opens a level for `node`, with compact and well-rewarded candidates first.
    fn branch(&mut self, node: Node, meter: &Meter) {
        let start = self.options.len();
        self.options.extend(self.live.covering(node).map(|candidate| candidate as u64));
        let options = &mut self.options[start..];
        if options.len() > 1 {
            let group_of = &mut self.solution.group_of;
            let graph = &self.problem.graph;
            for option in options.iter_mut() {
                let candidate = *option as u32;
                let group = self.live.matrix.candidates.get(candidate as usize);
                assign(group_of, group, WALL);
                let is_saved = group.iter().all(|&node| self.last_choice[node] == candidate);
                let mut cost = NOISE * self.random.unit() - if is_saved { self.saving } else { 0.0 };
                for &node in group {
                    cost += graph.sides(node).filter(|&side| group_of[side] == FREE).count() as f32
                        - self.rewards[node];
                }
                if let Some(remaining) = &self.remaining {
                    let size = group.len() as f32;
                    let mean = remaining.rest.size as f32 / remaining.groups as f32;
                    cost = cost * (mean / size).sqrt() + SIZE_PULL * (size - mean).abs() / mean.sqrt();
                }
                assign(group_of, group, FREE);
                *option = ranked(cost, candidate);
            }
            options.sort_unstable();
            meter.charge((options.len() * (30 + 5 * self.live.matrix.candidates.size)) as Work);
        }
        meter.charge(self.live.matrix.column(node).len() as Work);
        let untried = start..self.options.len();
        let checkpoint = self.live.checkpoint();
        self.levels.push(Decision {
            node,
            untried,
            placed: None,
            next_class: ClassId(0),
            checkpoint,
            conflicts: ConflictSet::default(),
        });
        self.next = CoverPhase::TryNext;
    }

    /// Places the deepest level's next option, or gives the level up.
    fn try_next(&mut self, meter: &Meter) {
        let depth = self.levels.len() - 1;
        let level = &mut self.levels[depth];
        let Some(option) = level.untried.clone().next() else {
            let node = level.node;
            let mut conflicts = std::mem::take(&mut level.conflicts);
            self.note_failure(node, &mut conflicts);
            let covered = self.nogoods.is_some().then(|| self.covered(conflicts.levels()));
            if let Some((nogoods, covered)) = self.nogoods.as_mut().zip(covered) {
                nogoods.insert(covered);
            }
            self.next = CoverPhase::Jump(conflicts);
            return;
        };
        let candidate = self.options[option] as u32 as usize;
        let problem = &*self.problem;
        let group = self.live.matrix.candidates.get(candidate);
        let class = if let Some(remaining) = &mut self.remaining {
            let amount = problem.amount_of(group.iter().copied());
            meter.charge((100 + 15 * group.len() + 2 * problem.unpinned_classes) as Work);
            let mut classes =
                problem.classes_of(group, amount, meter).filter(|&class| class >= level.next_class);
            let allowed = classes.find(|&class| {
                let is_allowed = remaining.allows(problem, class, amount);
                if !is_allowed {
                    // Which groups are left rests on every choice so far.
                    level.conflicts = ConflictSet::all_below(depth);
                }
                is_allowed
            });
            let Some(class) = allowed else {
                level.untried.start = option + 1;
                level.next_class = ClassId(0);
                self.next = CoverPhase::TryNext;
                return;
            };
            remaining.place(problem, class, amount);
            level.next_class = ClassId(class.0 + 1);
            class
        } else {
            level.untried.start += 1;
            group.iter().find_map(|&node| problem.pin(node)).unwrap_or_default()
        };
        level.placed = Some(candidate);
        assign(&mut self.solution.group_of, group, GroupId::new(depth));
        self.solution.class_of.truncate(depth);
        self.solution.class_of.push(class);
        if let Some(conflicts) = self.repeated_conflict(depth, meter).or_else(|| self.known_dead_end(meter)) {
            self.next = CoverPhase::Jump(conflicts);
            return;
        }
        assign(&mut self.last_choice, self.live.matrix.candidates.get(candidate), candidate as u32);
        self.live.remove_overlaps(candidate, depth, meter);
        self.live.touched(self.levels[depth].checkpoint).for_each(|node| self.dom_wdeg.touch(node));
        self.next = CoverPhase::Branch;
    }

    /// The conflict set, if the group at `depth` has just left a recently failed cell without candidates.
    /// Most dead ends repeat a recent one, and this finds them without updating any counts.
    fn repeated_conflict(&mut self, depth: usize, meter: &Meter) -> Option<ConflictSet> {
        let live = &self.live;
        let group_of = &self.solution.group_of;
        let is_blocked = |candidate: usize| {
            meter.charge(10);
            live.matrix.candidates.get(candidate).iter().any(|&node| group_of[node] != FREE)
        };
        let &node = self.last_conflicts.iter().find(|&&node| {
            meter.charge(5 + live.matrix.column(node).len() as Work / 2);
            group_of[node] == FREE && live.covering(node).all(is_blocked)
        })?;
        let mut conflicts = ConflictSet::default();
        conflicts.add(depth as u32);
        self.note_failure(node, &mut conflicts);
        Some(conflicts)
    }

    /// Records that `node` can't be covered, and adds the levels that took its candidates.
    fn note_failure(&mut self, node: Node, conflicts: &mut ConflictSet) {
        self.live.add_conflicts(node, conflicts);
        self.dom_wdeg.note_failure(node);
        self.dead_ends += 1;
        let place = self.last_conflicts.iter().position(|&known| known == node).unwrap_or(LAST_CONFLICTS - 1);
        self.last_conflicts[..=place].rotate_right(1);
        self.last_conflicts[0] = node;
    }

    /// Lifts the deepest level's group, and drops the level if it is not among the first `keep`.
    fn unwind(&mut self, keep: usize, meter: &Meter) {
        let depth = self.levels.len();
        let Some(level) = self.levels.last_mut() else {
            self.next = CoverPhase::Branch;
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
            meter.charge(20 * group.len() as Work);
            self.live.restore(level.checkpoint);
        }
        if depth > keep {
            self.levels.pop();
            self.options.truncate(self.levels.last().map_or(0, |level| level.untried.end));
            self.next = CoverPhase::Unwind { keep };
        } else {
            self.next = CoverPhase::TryNext;
        }
    }
}

/// A candidate below its cost, in a word that sorts as the costs do.
#[inline]
fn ranked(cost: f32, candidate: u32) -> u64 {
    let bits = if cost.is_sign_negative() { !cost.to_bits() } else { cost.to_bits() | 1 << 31 };
    u64::from(bits) << 32 | u64::from(candidate)
}
