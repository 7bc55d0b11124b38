//! The search itself.
//!
//! It grows the group of the first free cell in every possible way, each once: a cell's neighbours are
//! *offered* when it joins, and an offer that was passed over stays *declined* for this group. A group
//! takes its class as it closes. Depth can reach the number of cells, so the search keeps its own stacks,
//! and undoes its steps rather than copy its state.
//!
//! This enumerates subsets as [`Subsets`](crate::partition::model::subsets::Subsets) does, but at any size and
//! nested one group inside the next. `Subsets` only serves small groups, and lists those far faster.

mod prune;

use std::ops::Range;
use std::sync::Arc;

use super::free::{Extent, FreeCells};
use super::side_rules::SideTally;
use crate::partition::exact::{GroupSearch, Move};
use crate::partition::graph::{ClassId, Node};
use crate::partition::model::{Problem, Remaining};
use crate::partition::rules::{Amount, Windows};
use crate::runtime::{Meter, Stop, Work};

/// In `offer_at`, `NONE` is a free cell not yet offered, and `BLOCKED` a wall or a cell of a closed group.
const NONE: u32 = u32::MAX;
const BLOCKED: u32 = NONE - 1;

/// Later cells change the share that is done by too little to show.
const PICKS_IN_FRACTION: usize = 32;

#[derive(Clone)]
pub struct Backtracker {
    problem: Arc<Problem>,
    free: FreeCells,
    remaining: Remaining,
    /// The nodes offered to each group in turn.
    offers: Vec<Node>,
    /// By node: its place in `offers` if it was offered to the growing group, `BLOCKED` or `NONE`.
    offer_at: Vec<u32>,
    /// The offers that were taken.
    picks: Vec<Pick>,
    /// The next offer to consider.
    cursor: usize,
    growing: OpenGroup,
    closed: Vec<OpenGroup>,
    /// The growing group's windows, narrowed by what is left.
    windows: Windows,
    /// The class of each closed group, and then that of the group that completes a partition.
    class_of: Vec<ClassId>,
    side: Option<Box<SideTally>>,
    next: Phase,
}

#[derive(Debug, Clone, Copy)]
struct Pick {
    offer: u32,
    /// The length of `offers` before this cell's neighbours were added.
    offers_before: u32,
}

#[derive(Debug, Clone, Copy, Default)]
struct OpenGroup {
    first_offer: u32,
    amount: Amount,
    /// How many of its cells are pinned, all to `pinned_class`.
    pins: u32,
    pinned_class: ClassId,
    /// The last node that any earlier group has taken.
    last_taken: Node,
}

#[derive(Debug, Clone, Copy)]
enum Phase {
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
        class: ClassId,
    },
}

/// The offers to hide or show in one step.
const OFFERS_AT_ONCE: usize = 1 << 12;

impl Backtracker {
    /// `free` has no cells yet.
    pub fn new(problem: &Arc<Problem>, mut free: FreeCells, meter: &Meter) -> Result<Box<Self>, Stop> {
        let mut offer_at = meter.filled(BLOCKED, problem.graph.len())?;
        for node in problem.graph.cells() {
            free.toggle(node);
            offer_at[node] = NONE;
            meter.spend(2)?;
        }
        let mut search = Box::new(Self {
            problem: Arc::clone(problem),
            free,
            remaining: Remaining::new(problem),
            offers: Vec::new(),
            class_of: Vec::new(),
            offer_at,
            picks: Vec::new(),
            cursor: 0,
            growing: OpenGroup::default(),
            closed: Vec::new(),
            windows: problem.hull,
            side: problem.has_side_rules().then(|| Box::new(SideTally::new(problem))),
            next: Phase::Grow,
        });
        search.open(Node(0));
        Ok(search)
    }

    /// Starts the growing group at the first free cell, which is not before `from`.
    fn open(&mut self, from: Node) {
        let anchor = self.free.first(from);
        self.cursor = self.offers.len();
        self.offer_at[anchor] = self.offers.len() as u32;
        self.offers.push(anchor);
        self.narrow_windows();
        let is_dead = self.remaining.code().is_some_and(|groups| self.free.is_nogood(self.extent(), groups));
        self.next = if is_dead { Phase::Reopen } else { Phase::Grow };
    }

    fn narrow_windows(&mut self) {
        let hull = self.problem.hull;
        let rest = self.remaining.rest;
        let others = self.remaining.groups as u64 - 1;
        self.windows = hull.zip(rest, |window, rest| window.leaving_room(rest, others));
    }

    fn anchor(&self) -> Node {
        self.offers[self.growing.first_offer as usize]
    }

    /// Where the free cells lie, while the growing group is empty.
    fn extent(&self) -> Extent {
        Extent { first: self.anchor(), last_taken: self.growing.last_taken }
    }

    fn grow(&mut self, meter: &Meter) {
        if self.cursor >= self.offers.len() || self.growing.amount.size >= self.windows.size.max {
            if self.growing.amount.size > 0 {
                self.unpick();
                return;
            }
            if let Some(groups) = self.remaining.code() {
                self.free.add_nogood(self.extent(), groups);
            }
            self.next = Phase::Reopen;
        } else if self.may_join(self.offers[self.cursor]) {
            meter.charge(self.problem.graph.around(self.offers[self.cursor]).len() as Work / 16 * 32);
            self.pick();
            if self.windows.contains(self.growing.amount) {
                self.next = Phase::Close { from_class: 0 };
            } else if !self.leaves_room(meter) {
                self.unpick();
            }
        } else {
            self.decline();
        }
    }

    #[inline]
    fn pick(&mut self) {
        let node = self.offers[self.cursor];
        self.picks.push(Pick { offer: self.cursor as u32, offers_before: self.offers.len() as u32 });
        self.cursor += 1;
        self.free.toggle(node);
        self.growing.amount += self.problem.amount(node);
        if let Some(side) = &mut self.side {
            side.take(&self.problem, self.closed.len(), node);
        }
        if let Some(class) = self.problem.pin(node) {
            self.growing.pins += 1;
            self.growing.pinned_class = class;
        }
        for other in self.problem.graph.around(node) {
            if self.offer_at[other] == NONE {
                self.offer_at[other] = self.offers.len() as u32;
                self.offers.push(other);
            }
        }
    }

    /// Takes the growing group's last cell back, and declines it.
    #[inline]
    fn unpick(&mut self) {
        let Some(Pick { offer, offers_before }) = self.picks.pop() else { return };
        for other in self.offers.drain(offers_before as usize..) {
            self.offer_at[other] = NONE;
        }
        let node = self.offers[offer as usize];
        self.free.toggle(node);
        self.growing.amount -= self.problem.amount(node);
        if let Some(side) = &mut self.side {
            side.give_back(&self.problem, self.closed.len(), node);
        }
        self.growing.pins -= u32::from(self.problem.pin(node).is_some());
        self.cursor = offer as usize;
        self.decline();
    }

    #[inline]
    fn decline(&mut self) {
        // The last group must take every cell.
        let needs = |side: &SideTally| side.needs(&self.problem, self.closed.len(), self.offers[self.cursor]);
        let is_needed = self.remaining.groups == 1 || self.side.as_deref().is_some_and(needs);
        self.cursor = if is_needed { self.offers.len() } else { self.cursor + 1 };
    }

    /// Closes the growing group if it can, and returns whether that completes a partition.
    fn close(&mut self, from_class: usize, meter: &Meter) -> bool {
        self.next = Phase::Grow;
        let problem = &*self.problem;
        let amount = self.growing.amount;
        let classes = self.possible_classes();
        meter.charge(classes.len() as Work);
        let mut classes = ClassId::range(classes.start.max(from_class)..classes.end);
        let depth = self.closed.len();
        let others = self.remaining.groups as u64 - 1;
        let meets_side_rules =
            |class| self.side.as_ref().is_none_or(|side| side.may_close(problem, depth, class, others));
        let Some(class) =
            classes.find(|&class| self.remaining.allows(problem, class, amount) && meets_side_rules(class))
        else {
            return false;
        };
        // A group that comes back for a later class has passed before.
        if from_class == 0 && problem.own.is_some() && !self.is_admitted(meter) {
            return false;
        }
        self.class_of.truncate(self.closed.len());
        self.class_of.push(class);
        if self.remaining.groups == 1 {
            return true;
        }
        if self.rest_can_be_filled(meter) {
            self.remaining.place(&self.problem, class, amount);
            self.closed.push(self.growing);
            self.hide_offers(self.growing.first_offer as usize, meter);
        }
        false
    }

    #[cold]
    fn is_admitted(&self, meter: &Meter) -> bool {
        let picks = &self.picks[self.picks.len() - self.growing.amount.size as usize..];
        meter.charge(150 + 20 * picks.len() as Work);
        self.problem
            .admits(&picks.iter().map(|pick| self.offers[pick.offer as usize]).collect::<Vec<_>>(), meter)
    }

    fn possible_classes(&self) -> Range<usize> {
        let class = self.growing.pinned_class;
        match self.growing.pins as usize {
            0 => 0..self.problem.unpinned_classes,
            pins if pins == self.problem.classes[class].pins.len() => class.index()..class.index() + 1,
            _ => 0..0,
        }
    }

    /// Withdraws the offers that the group just closed did not take, and then opens the next group.
    fn hide_offers(&mut self, from: usize, meter: &Meter) {
        let to = self.offers.len().min(from + OFFERS_AT_ONCE);
        for &node in &self.offers[from..to] {
            let is_taken = !self.free.contains(node);
            self.offer_at[node] = if is_taken { BLOCKED } else { NONE };
            self.growing.last_taken = self.growing.last_taken.max(if is_taken { node } else { Node(0) });
        }
        meter.charge(3 * (to - from) as Work);
        self.next = Phase::Hide { from: to };
        if to == self.offers.len() {
            let previous_anchor = self.anchor();
            self.growing = OpenGroup {
                first_offer: to as u32,
                last_taken: self.growing.last_taken,
                ..OpenGroup::default()
            };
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
        let class = self.class_of[self.closed.len()];
        self.remaining.unplace(&self.problem, class, previous.amount);
        self.narrow_windows();
        self.cursor = self.picks.last().map_or(0, |pick| pick.offer as usize + 1);
        self.next = Phase::Show { from: previous.first_offer as usize, class };
    }

    /// Undoes [`hide_offers`](Self::hide_offers), and then tries the classes after `class`.
    fn show_offers(&mut self, from: usize, class: ClassId, meter: &Meter) {
        let to = self.offers.len().min(from + OFFERS_AT_ONCE);
        for index in from..to {
            self.offer_at[self.offers[index]] = index as u32;
        }
        meter.charge(2 * (to - from) as Work);
        let is_done = to == self.offers.len();
        self.next = if is_done {
            Phase::Close { from_class: class.index() + 1 }
        } else {
            Phase::Show { from: to, class }
        };
    }
}

impl GroupSearch for Backtracker {
    fn is_in_reading_order(&self) -> bool {
        self.problem.graph.is_in_reading_order()
    }

    fn skip(&mut self) {
        self.next = Phase::Reopen;
    }

    fn write_region(&self, key: &mut Vec<u32>) {
        self.remaining.write_to(key);
        self.free.write_to(self.extent(), key);
    }

    fn next_move(&mut self, meter: &Meter) -> Move {
        while !meter.is_due() {
            meter.charge(if self.side.is_some() { 50 } else { 15 });
            let was_closing = matches!(self.next, Phase::Close { .. } | Phase::Hide { .. });
            match self.next {
                Phase::Grow => self.grow(meter),
                Phase::Close { from_class } => {
                    if self.close(from_class, meter) {
                        return Move::Complete;
                    }
                }
                Phase::Reopen => self.reopen(),
                Phase::Hide { from } => self.hide_offers(from, meter),
                Phase::Show { from, class } => self.show_offers(from, class, meter),
            }
            match self.next {
                // A region that is a known nogood is neither entered nor left.
                Phase::Reopen if was_closing => {}
                Phase::Reopen => return Move::Leave,
                Phase::Grow if was_closing && self.growing.amount.size == 0 => return Move::Enter,
                _ => {}
            }
        }
        Move::Pause
    }

    fn write_group(&self, depth: usize, words: &mut Vec<u32>) {
        let group = self.closed.get(depth).unwrap_or(&self.growing);
        let first = self.picks.partition_point(|pick| pick.offer < group.first_offer);
        let picks = &self.picks[first..][..group.amount.size as usize];
        words.push(self.class_of[depth].0);
        words.extend(picks.iter().map(|pick| self.offers[pick.offer as usize].0));
    }

    /// Supposes that taking an offer to the first group and declining it are equal halves of the work.
    fn fraction(&self) -> f64 {
        let size = self.closed.first().unwrap_or(&self.growing).amount.size as usize;
        let picks = &self.picks[..size.min(PICKS_IN_FRACTION)];
        // The anchor, at offer 0, is no choice.
        let share = |offer: u32| libm::pow(0.5, offer.into());
        let declined = picks.windows(2).map(|pair| share(pair[0].offer) - share(pair[1].offer - 1));
        declined.sum()
    }
}
