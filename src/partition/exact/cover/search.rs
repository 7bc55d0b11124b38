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
use crate::partition::exact::Step;
use crate::partition::exact::nogood_cache::NogoodCache;
use crate::partition::graph::MultiBfs;
use crate::partition::model::{NONE, Problem, Solution};
use crate::partition::rules::Amount;
use crate::partition::runtime::{Meter, Random, Work};

/// The `slot_of` a wall, and of a cell that no group covers yet.
const WALL: u32 = NONE;
const FREE: u32 = NONE - 1;

/// A flood for cut-off pieces gives up after this many groups' worth of cells.
const FLOOD_GROUPS: usize = 16;

/// More suspects catch more dead ends early, and slow every other step.
const SUSPECTS: usize = 6;

/// The most that chance adds to a candidate's cost, in units of one exposed side.
const NOISE: f32 = 3.0;

/// What a candidate gains by having been the last on its cells, so that a restart keeps what worked.
const FAMILIARITY: f32 = 3.0;

/// How far the fractional cover is trusted, against snug shapes and the record of failures.
const GUIDANCE: f32 = 1.5;

/// A bit for each site. Larger grids do without remembering.
type Covered = [u64; 12];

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
    /// The sites of the latest dead ends, latest first. Site 0 is a wall.
    suspects: [usize; SUSPECTS],
    /// Sets of covered cells that can't be completed, if the search keeps them.
    dead: Option<NogoodCache<Covered>>,
    /// By site: the candidate that last covered it without failing at once.
    last_choice: Vec<u32>,
    multi_bfs: MultiBfs,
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
            suspects: [0; SUSPECTS],
            dead: None,
            last_choice: meter.filled(NONE, sites).await,
            multi_bfs: MultiBfs::new(sites),
            random: Random::new(seed),
            next: Action::Branch,
            dead_ends: 0,
        }
    }

    /// The partition, after [`Step::Found`].
    pub fn solution(&self) -> &Solution {
        &self.solution
    }

    pub fn table(&self) -> Arc<Table> {
        Arc::clone(&self.live.table)
    }

    /// Lets the search, which has not begun, leave all other sites uncovered.
    pub fn require_only(&mut self, sites: &[usize]) {
        let mut weights = vec![0.0; self.rewards.len()];
        for &site in sites {
            weights[site] = 1.0;
        }
        self.agenda = Agenda::new(weights);
    }

    /// Remembers dead ends by the cells that were covered, since different groups often cover the same.
    /// This is only for a search that ends at its first partition.
    pub fn remember(&mut self, memory: usize) {
        self.dead = (self.rewards.len() <= 8 * size_of::<Covered>()).then(|| NogoodCache::new(memory));
    }

    /// The cells of the groups at these levels.
    fn covered(&self, levels: impl Iterator<Item = usize>) -> Covered {
        let mut covered = Covered::default();
        for candidate in levels.filter_map(|level| self.levels[level].placed) {
            for &site in self.live.table.candidates.get(candidate) {
                covered[site as usize / 64] |= 1 << (site % 64);
            }
        }
        covered
    }

    fn known_dead_end(&self, meter: &Meter) -> Option<Blame> {
        let (dead, depth) = (self.dead.as_ref()?, self.levels.len());
        meter.charge((30 + depth * self.live.table.candidates.size) as Work);
        dead.contains(&self.covered(0..depth)).then(|| Blame::all_below(depth))
    }

    /// Takes, by site, what covering it is worth and how early to do so.
    pub fn guide(&mut self, rewards: &[f32], tensions: &[f32]) {
        self.rewards = rewards.iter().map(|reward| GUIDANCE * reward).collect();
        self.agenda = Agenda::new(tensions.iter().map(|tension| 1.0 + GUIDANCE * tension).collect());
    }

    /// Starts again from the top, keeping what it has learnt. A listing would repeat itself after this.
    pub fn restart(&mut self, meter: &Meter) {
        self.agenda.fade(meter);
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
                let is_familiar = group.iter().all(|&site| self.last_choice[site as usize] == *candidate);
                *cost = NOISE * self.random.unit() - if is_familiar { FAMILIARITY } else { 0.0 };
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
            let (site, mut blame) = (level.site, std::mem::take(&mut level.blame));
            self.note_failure(site, &mut blame);
            let covered = self.dead.is_some().then(|| self.covered(blame.levels()));
            if let Some((dead, covered)) = self.dead.as_mut().zip(covered) {
                dead.insert(covered);
            }
            self.next = Action::Jump(blame);
            return;
        };
        let candidate = self.options[option].1 as usize;
        level.placed = Some(candidate);
        let group = self.live.table.candidates.get(candidate);
        assign(&mut self.solution.slot_of, group, depth as u32);
        self.solution.class_of.truncate(depth);
        self.solution.class_of.extend(class_of(&self.problem, group).map(|class| class as u32));
        if let Some(blame) = self
            .starved_suspect(depth, meter)
            .or_else(|| self.known_dead_end(meter))
            .or_else(|| self.unfillable_piece(candidate, meter))
        {
            self.next = Action::Jump(blame);
            return;
        }
        assign(&mut self.last_choice, self.live.table.candidates.get(candidate), candidate as u32);
        self.live.remove_overlaps(candidate, depth, meter);
        self.live.touched(self.levels[depth].mark).for_each(|site| self.agenda.touch(site));
        self.next = Action::Branch;
    }

    /// The levels that left a suspect without candidates, if the group at `depth` has just done so.
    /// Most dead ends repeat a recent one, and this finds them without updating any counts.
    fn starved_suspect(&mut self, depth: usize, meter: &Meter) -> Option<Blame> {
        let (live, slot_of) = (&self.live, &self.solution.slot_of);
        let is_blocked = |candidate: usize| {
            meter.charge(10);
            live.table.candidates.get(candidate).iter().any(|&site| slot_of[site as usize] != FREE)
        };
        let &site = self.suspects.iter().find(|&&site| {
            meter.charge(5 + live.table.column(site).len() as Work / 2);
            slot_of[site] == FREE && live.covering(site).all(is_blocked)
        })?;
        let mut blame = Blame::default();
        blame.add(depth as u32);
        self.note_failure(site, &mut blame);
        Some(blame)
    }

    /// Records that `site` can't be covered, and adds the levels that took its candidates.
    fn note_failure(&mut self, site: usize, blame: &mut Blame) {
        self.live.blame_losses(site, blame);
        self.agenda.note_failure(site);
        self.dead_ends += 1;
        let place = self.suspects.iter().position(|&suspect| suspect == site).unwrap_or(SUSPECTS - 1);
        self.suspects[..=place].rotate_right(1);
        self.suspects[0] = site;
    }

    /// The levels around a piece that `candidate` has just cut off, if no groups can fill that piece.
    fn unfillable_piece(&mut self, candidate: usize, meter: &Meter) -> Option<Blame> {
        let (problem, slot_of) = (&*self.problem, &self.solution.slot_of);
        let group = self.live.table.candidates.get(candidate);
        let free_around = |site: usize| problem.around(site).filter(|&other| slot_of[other] == FREE);
        let seeds = group.iter().flat_map(|&site| free_around(site as usize));
        self.multi_bfs.spread(seeds, FLOOD_GROUPS * group.len(), free_around);
        meter.charge(20 * (group.len() + self.multi_bfs.reached()) as Work);
        let piece = self.multi_bfs.pieces().find(|piece| {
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
