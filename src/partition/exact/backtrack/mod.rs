//! The complete search that serves every grid and every rule.
//!
//! It grows the group of the first free cell in every possible way, each once (Redelmeier's method):
//! a cell's neighbours are *offered* when it joins, and an offer that was passed over stays
//! *declined* for this group. A group takes its class as it closes. Depth can reach the number of
//! cells, so the search keeps its own stacks, and undoes its steps rather than copy its state.

mod free;
mod moves;
mod prune;

use std::ops::Range;
use std::sync::Arc;

use super::nogood_cache::NogoodCache;
use super::{Move, Verdict};
use crate::partition::graph::Word;
use crate::partition::model::{NONE, Problem, Remaining, Solution};
use crate::partition::result::Cause;
use crate::partition::rules::{Amount, Bounds};
use crate::partition::runtime::{Meter, Work};
use free::{Free, Narrow, Wide};

/// The `offer_at` of walls and of the cells of closed groups.
const BLOCKED: u32 = NONE - 1;

/// Finds a partition, or proves that there is none.
pub async fn decide(problem: &Arc<Problem>, memory: usize, meter: &Meter) -> Verdict {
    Backtrack::new(problem, Width::of(problem), memory, meter).await.decide(meter).await
}

/// The type of the masks.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Width {
    U64,
    U128,
    Words,
}

impl Width {
    /// The narrowest that holds the grid.
    pub fn of(problem: &Problem) -> Self {
        match (u64::fits(problem.layout), u128::fits(problem.layout)) {
            (true, _) => Self::U64,
            (_, true) => Self::U128,
            _ => Self::Words,
        }
    }
}

/// The search, over masks of any width.
#[derive(Debug, Clone)]
pub struct Backtrack(AnyWidth);

#[derive(Debug, Clone)]
enum AnyWidth {
    U64(Box<Grower<Narrow<u64>>>),
    U128(Box<Grower<Narrow<u128>>>),
    Words(Box<Grower<Wide>>),
}

impl Backtrack {
    /// With any `memory`, it takes each region that it leaves for a dead end, so it is right only up
    /// to its first partition.
    pub async fn new(problem: &Arc<Problem>, width: Width, memory: usize, meter: &Meter) -> Self {
        Self(match width {
            Width::U64 => AnyWidth::U64(Grower::new(problem, memory, meter).await),
            Width::U128 => AnyWidth::U128(Grower::new(problem, memory, meter).await),
            Width::Words => AnyWidth::Words(Grower::new(problem, memory, meter).await),
        })
    }

    pub async fn decide(mut self, meter: &Meter) -> Verdict {
        loop {
            match self.next_move(meter) {
                Move::Complete => return Ok(self.into_solution()),
                Move::Leave if self.is_at_top() => return Err(Cause::Exhausted),
                Move::Enter | Move::Leave => {}
                Move::Pause => meter.spend(0).await,
            }
        }
    }

    fn into_solution(self) -> Solution {
        match self.0 {
            AnyWidth::U64(grower) => grower.solution,
            AnyWidth::U128(grower) => grower.solution,
            AnyWidth::Words(grower) => grower.solution,
        }
    }
}

#[derive(Debug, Clone)]
struct Grower<F: Free> {
    problem: Arc<Problem>,
    free: F,
    remaining: Remaining,
    dead: NogoodCache<(F::Key, u64)>,
    /// The sites offered to each group in turn.
    offers: Vec<u32>,
    /// By site: its place in `offers` if it was offered to the growing group, `BLOCKED` or `NONE`.
    offer_at: Vec<u32>,
    /// The offers that were taken.
    picks: Vec<Pick>,
    /// The next offer to consider.
    cursor: usize,
    growing: Group,
    closed: Vec<Group>,
    /// The growing group's bounds, narrowed by what is left.
    bounds: Bounds,
    solution: Solution,
    next: Action,
}

#[derive(Debug, Clone, Copy)]
struct Pick {
    offer: u32,
    /// The length of `offers` before this cell's neighbours were added.
    offers_before: u32,
}

#[derive(Debug, Clone, Copy, Default)]
struct Group {
    first_offer: u32,
    amount: Amount,
    /// How many of its cells are pinned, all to `pinned_class`.
    pins: u32,
    pinned_class: u32,
    /// The last site that any earlier group has taken.
    last_taken: u32,
}

#[derive(Debug, Clone, Copy)]
enum Action {
    /// Add a cell, or take the last one back.
    Grow,
    /// Close the group as one of this class or a later one.
    Close {
        from_class: usize,
    },
    /// Go back to the group before.
    Reopen,
    /// A long list of offers takes more than a slice to hide or show, so these keep their place.
    Hide {
        from: usize,
    },
    Show {
        from: usize,
        class: usize,
    },
}

/// The offers to hide or show in one step.
const OFFERS_AT_ONCE: usize = 1 << 12;

impl<F: Free> Grower<F> {
    async fn new(problem: &Arc<Problem>, memory: usize, meter: &Meter) -> Box<Self> {
        let mut free = F::empty(problem);
        let mut offer_at = meter.filled(BLOCKED, problem.layout.site_count()).await;
        for site in problem.sites() {
            free.toggle(site);
            offer_at[site] = NONE;
            meter.spend(2).await;
        }
        let mut grower = Box::new(Self {
            problem: Arc::clone(problem),
            free,
            remaining: Remaining::new(problem),
            dead: NogoodCache::new(memory),
            offers: Vec::new(),
            solution: Solution { slot_of: vec![0; offer_at.len()], class_of: Vec::new() },
            offer_at,
            picks: Vec::new(),
            cursor: 0,
            growing: Group::default(),
            closed: Vec::new(),
            bounds: problem.hull,
            next: Action::Grow,
        });
        grower.open(0);
        grower
    }

    /// Starts the growing group at the first free cell, which is not before `from`.
    fn open(&mut self, from: usize) {
        let anchor = self.free.first(from);
        self.cursor = self.offers.len();
        self.offer(anchor);
        self.narrow_bounds();
        let is_dead = self.remainder().is_some_and(|key| self.dead.contains(&key));
        self.next = if is_dead { Action::Reopen } else { Action::Grow };
    }

    fn narrow_bounds(&mut self) {
        let (hull, rest, others) =
            (self.problem.hull, self.remaining.rest, self.remaining.groups_left as u64 - 1);
        self.bounds = Bounds {
            size: hull.size.leaving_room(rest.size, others),
            sum: hull.sum.leaving_room(rest.sum, others),
        };
    }

    fn anchor(&self) -> usize {
        self.offers[self.growing.first_offer as usize] as usize
    }

    /// Identifies what is left to do, while the growing group is empty.
    fn remainder(&self) -> Option<(F::Key, u64)> {
        self.free.key(self.anchor(), self.growing.last_taken as usize).zip(self.remaining.code())
    }

    #[inline]
    fn offer(&mut self, site: usize) {
        self.offer_at[site] = self.offers.len() as u32;
        self.offers.push(site as u32);
    }

    fn grow(&mut self, meter: &Meter) {
        if self.cursor >= self.offers.len() || self.growing.amount.size >= self.bounds.size.max {
            if self.growing.amount.size > 0 {
                self.unpick();
                return;
            }
            if let Some(key) = self.remainder() {
                self.dead.insert(key);
            }
            self.next = Action::Reopen;
        } else if self.may_join(self.offers[self.cursor] as usize) {
            self.pick();
            if self.bounds.contains(self.growing.amount) {
                self.next = Action::Close { from_class: 0 };
            } else if !self.leaves_room(meter) {
                self.unpick();
            }
        } else {
            self.decline();
        }
    }

    #[inline]
    fn pick(&mut self) {
        let site = self.offers[self.cursor] as usize;
        self.picks.push(Pick { offer: self.cursor as u32, offers_before: self.offers.len() as u32 });
        self.cursor += 1;
        self.free.toggle(site);
        self.solution.slot_of[site] = self.closed.len() as u32;
        self.growing.amount += self.problem.amount(site);
        if let Some(class) = self.problem.pin(site) {
            self.growing.pins += 1;
            self.growing.pinned_class = class as u32;
        }
        for direction in 0..self.problem.steps.len() {
            let other = site.wrapping_add(self.problem.steps[direction]);
            if self.offer_at[other] == NONE {
                self.offer(other);
            }
        }
    }

    /// Takes the growing group's last cell back, and declines it.
    #[inline]
    fn unpick(&mut self) {
        let Some(Pick { offer, offers_before }) = self.picks.pop() else { return };
        for other in self.offers.drain(offers_before as usize..) {
            self.offer_at[other as usize] = NONE;
        }
        let site = self.offers[offer as usize] as usize;
        self.free.toggle(site);
        self.growing.amount -= self.problem.amount(site);
        self.growing.pins -= u32::from(self.problem.pin(site).is_some());
        self.cursor = offer as usize;
        self.decline();
    }

    #[inline]
    fn decline(&mut self) {
        // The last group must take every cell.
        self.cursor = if self.remaining.groups_left == 1 { self.offers.len() } else { self.cursor + 1 };
    }

    /// Closes the growing group if it can, and returns whether that completes a partition.
    fn close(&mut self, from_class: usize, meter: &Meter) -> bool {
        self.next = Action::Grow;
        let (problem, amount) = (&*self.problem, self.growing.amount);
        let classes = self.possible_classes();
        meter.charge(classes.len() as Work);
        let mut classes = classes.start.max(from_class)..classes.end;
        let Some(class) = classes.find(|&class| self.remaining.allows(problem, class, amount)) else {
            return false;
        };
        self.solution.class_of.truncate(self.closed.len());
        self.solution.class_of.push(class as u32);
        if self.remaining.groups_left == 1 {
            return true;
        }
        if self.rest_can_be_filled(meter) {
            self.remaining.place(&self.problem, class, amount);
            self.closed.push(self.growing);
            self.hide_offers(self.growing.first_offer as usize, meter);
        }
        false
    }

    fn possible_classes(&self) -> Range<usize> {
        let class = self.growing.pinned_class as usize;
        match self.growing.pins as usize {
            0 => 0..self.problem.free_classes(),
            pins if pins == self.problem.classes[class].pins.len() => class..class + 1,
            _ => 0..0,
        }
    }

    /// Frees the cells that the group just closed did not take, and then opens the next group.
    fn hide_offers(&mut self, from: usize, meter: &Meter) {
        let to = self.offers.len().min(from + OFFERS_AT_ONCE);
        for &site in &self.offers[from..to] {
            let is_taken = !self.free.contains(site as usize);
            self.offer_at[site as usize] = if is_taken { BLOCKED } else { NONE };
            self.growing.last_taken = self.growing.last_taken.max(if is_taken { site } else { 0 });
        }
        meter.charge(3 * (to - from) as Work);
        self.next = Action::Hide { from: to };
        if to == self.offers.len() {
            let previous_anchor = self.anchor();
            self.growing =
                Group { first_offer: to as u32, last_taken: self.growing.last_taken, ..Group::default() };
            self.open(previous_anchor);
        }
    }

    /// Drops the growing group, which is empty.
    fn reopen(&mut self) {
        let Some(previous) = self.closed.pop() else { return };
        let anchor = self.anchor();
        self.offer_at[anchor] = NONE;
        self.offers.pop();
        self.growing = previous;
        let class = self.solution.class_of[self.closed.len()] as usize;
        self.remaining.lift(&self.problem, class, previous.amount);
        self.narrow_bounds();
        self.cursor = self.picks.last().map_or(0, |pick| pick.offer as usize + 1);
        self.next = Action::Show { from: previous.first_offer as usize, class };
    }

    /// Undoes [`hide_offers`](Self::hide_offers), and then tries the classes after `class`.
    fn show_offers(&mut self, from: usize, class: usize, meter: &Meter) {
        let to = self.offers.len().min(from + OFFERS_AT_ONCE);
        for index in from..to {
            self.offer_at[self.offers[index] as usize] = index as u32;
        }
        meter.charge(2 * (to - from) as Work);
        let is_done = to == self.offers.len();
        self.next =
            if is_done { Action::Close { from_class: class + 1 } } else { Action::Show { from: to, class } };
    }
}
