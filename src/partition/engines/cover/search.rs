//! Depth-first search for an exact cover, with backjumping.
//!
//! Every dead end records the levels that it rests on, and the search returns straight to the
//! deepest of them. So trouble in one corner never retries the choices made in another.

use std::ops::Range;
use std::sync::Arc;

use super::agenda::Agenda;
use super::blame::Blame;
use super::candidates::{assign, class_of};
use super::live::{Live, Mark};
use super::table::Table;
use crate::partition::amount::Amount;
use crate::partition::control::{Meter, Work};
use crate::partition::engines::Step;
use crate::partition::engines::fronts::Fronts;
use crate::partition::problem::{NONE, Problem, Solution};
use crate::partition::random::Random;

/// The `slot_of` a wall, and of a cell that no group covers yet.
const WALL: u32 = NONE;
const FREE: u32 = NONE - 1;

/// A flood for cut-off pieces gives up after this many groups' worth of cells.
const FLOOD_GROUPS: usize = 16;

/// The most that chance adds to a candidate's cost, in units of one exposed side.
const NOISE: f32 = 2.0;

#[derive(Debug, Clone)]
pub struct Cover {
    problem: Arc<Problem>,
    live: Live,
    agenda: Agenda,
    /// By site: what a candidate gains by covering it.
    rewards: Vec<f32>,
    /// A group's slot is its level.
    solution: Solution,
    levels: Vec<Level>,
    /// The candidates that each level has yet to try, with their costs.
    options: Vec<(f32, u32)>,
    fronts: Fronts,
    random: Random,
    next: Action,
    pub dead_ends: u64,
}

/// The choice of a group for one cell.
#[derive(Debug, Clone)]
struct Level {
    site: usize,
    untried: Range<usize>,
    placed: Option<usize>,
    mark: Mark,
    /// Why the options tried so far failed.
    blame: Blame,
}

#[derive(Debug, Clone)]
enum Action {
    Branch,
    TryNext,
    /// Go back to the deepest of these levels.
    Jump(Blame),
    /// Undo levels until this many are left, one at a time because there may be very many.
    Unwind {
        keep: usize,
    },
    Finished,
}

impl Cover {
    pub async fn new(problem: &Arc<Problem>, table: Table, seed: u64, meter: &Meter) -> Self {
        let sites = problem.layout.site_count();
        let mut slot_of = meter.filled(WALL, sites).await;
        for site in problem.sites() {
            slot_of[site] = FREE;
            meter.spend(2).await;
        }
        Self {
            problem: Arc::clone(problem),
            live: Live::new(Arc::new(table), meter).await,
            agenda: Agenda::new(meter.filled(1.0, sites).await),
            rewards: vec![0.0; sites],
            solution: Solution { slot_of, class_of: Vec::new() },
            levels: Vec::new(),
            options: Vec::new(),
            fronts: Fronts::new(sites),
            random: Random::new(seed),
            next: Action::Branch,
            dead_ends: 0,
        }
    }

    /// The partition, after [`Step::Found`].
    pub fn solution(&self) -> &Solution {
        &self.solution
    }

    /// Starts again from the top, keeping the weights. A listing would repeat itself after this.
    pub fn restart(&mut self) {
        self.next = Action::Unwind { keep: 0 };
    }

    /// Searches on until the next partition, or the end of the slice.
    pub fn advance(&mut self, meter: &Meter) -> Step {
        while !meter.is_due() {
            meter.charge(40);
            match std::mem::replace(&mut self.next, Action::Finished) {
                Action::Branch => {
                    let (slot_of, counts) = (&self.solution.slot_of, &self.live.counts);
                    let count = |site: usize| (slot_of[site] == FREE).then(|| counts[site]);
                    let Some(site) = self.agenda.next(count, meter) else {
                        self.next = Action::Jump(Blame::all_below(self.levels.len()));
                        return Step::Found;
                    };
                    self.branch(site, meter);
                }
                Action::TryNext => self.try_next(meter),
                Action::Jump(mut blame) => {
                    if let Some(level) = blame.pop() {
                        self.levels[level].blame.merge(&blame);
                        self.next = Action::Unwind { keep: level + 1 };
                    }
                }
                Action::Unwind { keep } => self.unwind(keep, meter),
                Action::Finished => return Step::Exhausted,
            }
        }
        if matches!(self.next, Action::Finished) { Step::Exhausted } else { Step::Paused }
    }

    /// Opens a level for `site`, with snug and well-rewarded candidates first.
    fn branch(&mut self, site: usize, meter: &Meter) {
        let start = self.options.len();
        self.options.extend(self.live.covering(site).map(|candidate| (0.0, candidate as u32)));
        let options = &mut self.options[start..];
        if options.len() > 1 {
            let (slot_of, stride) = (&mut self.solution.slot_of, self.problem.layout.stride());
            for (cost, candidate) in options.iter_mut() {
                let group = self.live.table.candidates.get(*candidate as usize);
                assign(slot_of, group, WALL);
                *cost = NOISE * self.random.unit();
                for &site in group {
                    let site = site as usize;
                    let sides = [site - stride, site - 1, site + 1, site + stride];
                    *cost += sides.iter().filter(|&&side| slot_of[side] == FREE).count() as f32
                        - self.rewards[site];
                }
                assign(slot_of, group, FREE);
            }
            options.sort_unstable_by(|one, other| one.0.total_cmp(&other.0));
            meter.charge((options.len() * (30 + 5 * self.live.table.candidates.size)) as Work);
        }
        meter.charge(self.live.table.column(site).len() as Work);
        let (untried, mark) = (start..self.options.len(), self.live.mark());
        self.levels.push(Level { site, untried, placed: None, mark, blame: Blame::default() });
        self.next = Action::TryNext;
    }

    /// Places the deepest level's next option, or gives the level up.
    fn try_next(&mut self, meter: &Meter) {
        let depth = self.levels.len() - 1;
        let level = &mut self.levels[depth];
        let Some(option) = level.untried.next() else {
            let mut blame = std::mem::take(&mut level.blame);
            self.live.blame_losses(level.site, &mut blame);
            self.agenda.note_failure(level.site);
            self.dead_ends += 1;
            self.next = Action::Jump(blame);
            return;
        };
        let candidate = self.options[option].1 as usize;
        level.placed = Some(candidate);
        let group = self.live.table.candidates.get(candidate);
        assign(&mut self.solution.slot_of, group, depth as u32);
        self.solution.class_of.truncate(depth);
        self.solution.class_of.extend(class_of(&self.problem, group).map(|class| class as u32));
        if let Some(blame) = self.unfillable_piece(candidate, meter) {
            self.next = Action::Jump(blame);
            return;
        }
        self.live.remove_overlaps(candidate, depth, meter);
        self.live.touched(self.levels[depth].mark).for_each(|site| self.agenda.touch(site));
        self.next = Action::Branch;
    }

    /// The levels around a piece that `candidate` has just cut off, if no groups can fill that piece.
    fn unfillable_piece(&mut self, candidate: usize, meter: &Meter) -> Option<Blame> {
        let (problem, slot_of) = (&*self.problem, &self.solution.slot_of);
        let group = self.live.table.candidates.get(candidate);
        let free_around = |site: usize| problem.around(site).filter(|&other| slot_of[other] == FREE);
        let seeds = group.iter().flat_map(|&site| free_around(site as usize));
        self.fronts.spread(seeds, FLOOD_GROUPS * group.len(), free_around);
        meter.charge(20 * (group.len() + self.fronts.reached()) as Work);
        let piece = self.fronts.pieces().find(|piece| {
            let amount = piece.clone().fold(Amount::default(), |amount, site| amount + problem.amount(site));
            problem.hull.groups_in(amount).is_empty()
        })?;
        let mut blame = Blame::default();
        let slots = piece.flat_map(|site| problem.around(site)).map(|site| slot_of[site]);
        slots.filter(|&slot| slot < FREE).for_each(|slot| blame.add(slot));
        Some(blame)
    }

    /// Lifts the deepest level's group, and drops the level if it is not among the first `keep`.
    fn unwind(&mut self, keep: usize, meter: &Meter) {
        let depth = self.levels.len();
        let Some(level) = self.levels.last_mut() else {
            self.next = Action::Branch;
            return;
        };
        if let Some(candidate) = level.placed.take() {
            let group = self.live.table.candidates.get(candidate);
            assign(&mut self.solution.slot_of, group, FREE);
            self.live.touched(level.mark).for_each(|site| self.agenda.touch(site));
            meter.charge(20 * group.len() as Work);
            self.live.restore(level.mark);
        }
        if depth > keep {
            self.levels.pop();
            self.options.truncate(self.levels.last().map_or(0, |level| level.untried.end));
            self.next = Action::Unwind { keep };
        } else {
            self.next = Action::TryNext;
        }
    }
}
