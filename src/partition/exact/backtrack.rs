//! Backtracking on bitmasks: the complete search that accepts every problem. `examples/tiny_solver.rs` is the same search for equal
//! size and sum alone, and the easier one to read first.
//!
//! # Idea
//!
//! A cell is *free* until a group takes it. The first free cell must be in some group, so the search makes it the *anchor* of a new
//! group, and grows that group in every possible way. Whenever the group is valid, the search *closes* it and divides the remaining
//! free cells in the same way. When that fails, it reopens the group and grows it differently.
//!
//! A group grows by Redelmeier's method ("Counting polyominoes: yet another attack", 1981). When a cell joins, its free neighbours
//! are *offered*: they go to the end of a list, unless they are on it already. The search goes along the list. It first *takes* an
//! offer and tries all that can follow, and then gives the cell back and *declines* it. A declined cell stays on the list, so it is
//! not offered to this group again, and no set of cells is grown twice. A later group may still take it.
//!
//! # Example
//!
//! Three groups, each of three cells with a sum of 15. In the list of offers, `[x]` is taken, `-x` is declined, and `^` marks the next.
//!
//! ```text
//! a b c     1 5 6        ^a                   a is the anchor
//! d e f     7 9 0        [a] ^b d             taking a offers b and d
//! g h i     8 0 9        [a] [b] ^d c e       taking b offers c and e
//!                        [a] [b] -d ^c e      with d the sum would be 13
//!                        [a] [b] -d -c ^e     with c it would be 12
//!                        [a] [b] -d -c [e]    15, so the group closes
//! ```
//!
//! Then c is the first free cell and grows into c f i, and d grows into d g h, which completes a partition. To look for more, the
//! search comes back to `[a] -b ^d`, where it tries a d e and a d g, but not a d b again.
//!
//! # Pruning
//!
//! Each test refuses only what can't lead to a partition.
//!
//! - [`may_join`](Backtracker::may_join): a cell is declined at once if the group's sum could no longer be reached with it.
//! - [`leaves_room`](Backtracker::leaves_room) and [`rest_can_be_filled`](Backtracker::rest_can_be_filled): the free cells may fall
//!   into several connected *pieces*, and no group can span two. So each piece must hold a whole number of groups. The free cells
//!   are a bitmask (`free_cells.rs`), on which finding the pieces takes a few shifts.
//! - A set of free cells that has failed is remembered as a *nogood*, since different groups often leave the same cells.
//! - Further quantities, and cells that must be together or apart, are checked by `side_rules.rs`.
//!
//! # Invariant
//!
//! The closed groups are valid and disjoint, and the growing group is connected. Each group's anchor is the first cell that the
//! groups before it left free. So a partition can be built in only one order of its groups, and the search reaches it exactly once.
//!
//! # Cost
//!
//! Time is exponential in the number of cells at worst. Taking or declining a cell costs as much as looking at its neighbours, plus a
//! flood where there is one. The depth can reach the number of cells, so the search keeps its own stacks in place of recursion, and
//! undoes its steps in place of copying its state. That also lets it pause after any step.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::Arc;

use super::free_cells::{FreeCells, FreeExtent, FreePiece};
use super::side_rules::{CandidateSearch, SideTally};
use super::{GroupSearch, Move};
use crate::partition::graph::{ClassId, NodeId};
use crate::partition::model::{Problem, Remaining, Solution};
use crate::partition::result::{Ended, Proof};
use crate::partition::rules::{Amount, Measure, Window, Windows};
use crate::runtime::{Budget, Meter, Stop, Work, cost};

/// Finds a partition, or proves that there is none. The budget is the memory for remembering regions that have failed.
pub async fn decide(problem: &Arc<Problem>, budget: &Budget, meter: &Meter) -> Result<Solution, Ended> {
    let mut search: Box<dyn GroupSearch> = if let Some(candidates) = &problem.candidates {
        Box::new(CandidateSearch::new(problem, candidates, meter)?)
    } else if suits_heavy_roots(problem) {
        let mut order: Vec<NodeId> = problem.graph.cells().collect();
        order.sort_by_cached_key(|&node| Reverse(i64::from(problem.values()[node])));
        Box::new(Backtracker::new(problem, FreeCells::in_order(&problem.graph, order, budget), meter)?)
    } else {
        Box::new(Backtracker::new(problem, FreeCells::new(problem, budget, meter)?, meter)?)
    };
    let mut closed_groups = 0;
    loop {
        match search.next_move(meter) {
            Move::Enter => closed_groups += 1,
            Move::Leave if closed_groups == 0 => return Err(Proof::Exhausted.into()),
            Move::Leave => closed_groups -= 1,
            Move::Pause => meter.pause().await?,
            Move::Complete => break,
        }
    }
    let mut solution = Solution::blank(problem, meter)?;
    let mut words = Vec::new();
    for depth in 0..problem.k {
        words.clear();
        search.write_group(depth, &mut words);
        solution.add_written_group(&words);
        meter.spend(cost::VISIT + cost::times(words.len(), cost::SCAN))?;
    }
    Ok(solution)
}

/// Whether the heaviest free cell should count as the first, and so anchor each group. Such a group has the fewest ways to reach its
/// sum, so the search fails early (as in Validi and Buchanan, "Political districting to minimize cut edges", 2022).
pub fn suits_heavy_roots(problem: &Problem) -> bool {
    problem.total.size <= u64::from(u128::BITS)
        && !problem.binds(Measure::Size)
        && 3 * u64::from(problem.heaviest) > problem.hull.sum.max
}

/// The search for callers that go on past the first partition. It does not remember failed regions, because it would take every
/// finished region for a failed one, even one that led to a partition.
pub fn search(problem: &Arc<Problem>, meter: &Meter) -> Result<Box<dyn GroupSearch>, Stop> {
    if let Some(candidates) = &problem.candidates {
        return Ok(Box::new(CandidateSearch::new(problem, candidates, meter)?));
    }
    let free = FreeCells::new(problem, &Budget::new(0), meter)?;
    Ok(Box::new(Backtracker::new(problem, free, meter)?))
}

#[derive(Clone)]
struct Backtracker {
    problem: Arc<Problem>,
    /// The cells that are in no finished group, and not in the growing group either.
    free: FreeCells,
    /// The groups that are not finished, and the amount that is left for them. Both include the growing group.
    remaining: Remaining,
    /// The lists of offers of the finished groups, one after another, and then that of the growing group.
    offers: Vec<NodeId>,
    /// For each node, its index in `offers` if it is on the growing group's list, and otherwise [`NOT_OFFERED`] or [`BLOCKED`].
    offer_index: Vec<u32>,
    /// The index of the next offer to consider. Each earlier offer to the growing group is taken or declined.
    cursor: usize,
    /// The offers that are taken, by all groups, in the order in which they were taken.
    taken: Vec<TakenOffer>,
    growing: GrownGroup,
    closed: Vec<GrownGroup>,
    /// The sizes and sums that the growing group may end with, and still leave the later groups what they need.
    windows: Windows,
    /// The class of each finished group, in the order in which the groups were grown.
    class_of: Vec<ClassId>,
    /// What each group holds under the side rules, if the problem has any.
    side: Option<Box<SideTally>>,
    next: BacktrackStep,
}

/// In `offer_index`, marks a free cell that has not been offered to the growing group.
const NOT_OFFERED: u32 = u32::MAX;

/// In `offer_index`, marks a node that can't be offered: a wall, or a cell of a finished group.
const BLOCKED: u32 = u32::MAX - 1;

/// A cell that a group has taken, with what the search needs to undo that.
#[derive(Debug, Clone, Copy)]
struct TakenOffer {
    /// Where the taken cell is in the search's list `offers`.
    index: u32,
    /// The length of the search's list `offers` before the taken cell's neighbours were added to it.
    offers_before: u32,
}

/// A finished group, or the growing one. Its cells are in the search's list `taken`.
#[derive(Debug, Clone, Copy, Default)]
struct GrownGroup {
    /// Where the group's list of offers begins in the search's `offers`. That entry is the group's first cell.
    first_offer: u32,
    /// The group's size and sum.
    amount: Amount,
    /// How many of the group's cells are pinned. If any are, all those are pinned to `pinned_class`.
    pins: u32,
    pinned_class: ClassId,
    /// The highest node that any earlier group has taken.
    last_taken: NodeId,
}

/// What the search does next. The steps follow each other like this:
///
/// ```text
/// Grow ── the group is valid ──> Close ──> Hide ──> Grow, with a new group
/// Grow ── nothing is left to try ──> Reopen ──> Show ──> Close, as a later class ──> Grow, with the group before
/// ```
#[derive(Debug, Clone, Copy)]
enum BacktrackStep {
    /// Take or decline the next offer, or give the last cell back.
    Grow,
    /// Try to finish the growing group as one of the class `from_class`, or of a later class.
    Close { from_class: usize },
    /// Withdraw the offers to the group that was just finished, from the index `from` on, so that the next group can begin.
    Hide { from: usize },
    /// Drop the growing group, which is empty, and go back to the group before.
    Reopen,
    /// After going back to an earlier group, restore its offers from the index `from` on. It had been finished as one of `class`.
    Show { from: usize, class: ClassId },
}

/// The measured work of one step of backtracking, without and with side rules.
const STEP_WORK: Work = 15;
const STEP_WORK_WITH_SIDE_RULES: Work = 50;

/// One step withdraws or restores at most this many of a group's offers, so that a huge group does not delay a stop.
const OFFERS_AT_ONCE: usize = 1 << 12;

/// The estimate of progress looks at this many cells of the first group. Later cells change it by too little to show.
const CELLS_IN_FRACTION: usize = 32;

impl GroupSearch for Backtracker {
    fn next_move(&mut self, meter: &Meter) -> Move {
        while !meter.is_due() {
            meter.charge(if self.side.is_some() { STEP_WORK_WITH_SIDE_RULES } else { STEP_WORK });
            // Most steps neither finish a group nor go back to an earlier one, and so have nothing to report to the caller.
            let report = match self.next {
                BacktrackStep::Grow => self.grow(meter),
                BacktrackStep::Close { from_class } => self.close(from_class, meter),
                BacktrackStep::Hide { from } => self.hide_offers(from, meter),
                BacktrackStep::Reopen => self.reopen(),
                BacktrackStep::Show { from, class } => {
                    self.show_offers(from, class, meter);
                    None
                }
            };
            if let Some(report) = report {
                return report;
            }
        }
        Move::Pause
    }

    fn skip(&mut self) {
        self.next = BacktrackStep::Reopen;
    }

    fn write_region(&self, key: &mut Vec<u32>) {
        self.remaining.write_to(key);
        self.free.write_to(self.extent(), key);
    }

    fn write_group(&self, depth: usize, words: &mut Vec<u32>) {
        let group = self.closed.get(depth).unwrap_or(&self.growing);
        words.push(self.class_of[depth].0);
        words.extend(self.cells_of(group).map(|node| node.0));
    }

    fn is_in_reading_order(&self) -> bool {
        self.problem.graph.is_in_reading_order()
    }

    /// Estimates the share of the search that is done. Taking and declining an offer to the first group count as equal halves of
    /// the work, so this adds up 2⁻ⁱ for each index i of a declined offer that lies between two taken ones.
    fn fraction(&self) -> f64 {
        let size = self.closed.first().unwrap_or(&self.growing).amount.size as usize;
        let taken = &self.taken[..size.min(CELLS_IN_FRACTION)];
        let share = |index: u32| libm::pow(0.5, index.into());
        taken.windows(2).map(|pair| share(pair[0].index) - share(pair[1].index - 1)).sum()
    }
}

// Growing one group.
impl Backtracker {
    /// Begins a search in which no group has a cell. `free` must hold all cells.
    fn new(problem: &Arc<Problem>, free: FreeCells, meter: &Meter) -> Result<Self, Stop> {
        let mut offer_index = meter.filled(BLOCKED, problem.graph.len())?;
        meter.for_each(problem.graph.cells(), cost::SCAN, |node| offer_index[node] = NOT_OFFERED)?;
        let mut search = Self {
            problem: Arc::clone(problem),
            free,
            remaining: Remaining::new(problem),
            offers: Vec::new(),
            offer_index,
            cursor: 0,
            taken: Vec::new(),
            growing: GrownGroup::default(),
            closed: Vec::new(),
            windows: problem.hull,
            class_of: Vec::new(),
            side: problem.has_side_rules().then(|| Box::new(SideTally::new(problem))),
            next: BacktrackStep::Grow,
        };
        search.offer_anchor(NodeId(0));
        Ok(search)
    }

    /// Starts a new group by offering it the first free cell. No cell before `from` is free.
    fn offer_anchor(&mut self, from: NodeId) {
        let anchor = self.free.first(from);
        self.cursor = self.offers.len();
        self.offer_index[anchor] = self.offers.len() as u32;
        self.offers.push(anchor);
        self.narrow_windows();
    }

    fn grow(&mut self, meter: &Meter) -> Option<Move> {
        let can_grow = self.cursor < self.offers.len() && self.growing.amount.size < self.windows.size.max;
        if can_grow {
            self.consider_offer(meter);
        } else if self.growing.amount.size > 0 {
            self.give_back();
        } else {
            // The group has given back even its first cell, so every group through that cell has been tried.
            if let Some(groups) = self.remaining.code() {
                self.free.add_nogood(self.extent(), groups);
            }
            self.next = BacktrackStep::Reopen;
            return Some(Move::Leave);
        }
        None
    }

    /// Adds the next offered cell to the growing group, unless a pruning test refuses it.
    #[inline]
    fn consider_offer(&mut self, meter: &Meter) {
        let node = self.offers[self.cursor];
        if !self.may_join(node) {
            self.decline();
            return;
        }
        // A step's fixed charge of work covers up to 15 neighbours. Only a node with more neighbours is charged extra.
        meter.charge(cost::times(self.problem.graph.around(node).len() / 16 * 16, cost::SCAN));
        self.take(node);
        if self.windows.contains(self.growing.amount) {
            self.next = BacktrackStep::Close { from_class: 0 };
        } else if !self.leaves_room(meter) {
            self.give_back();
        }
    }

    /// Adds `node`, which is the next offered cell, to the growing group, and offers the group its neighbours.
    #[inline]
    fn take(&mut self, node: NodeId) {
        self.taken.push(TakenOffer { index: self.cursor as u32, offers_before: self.offers.len() as u32 });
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
            if self.offer_index[other] == NOT_OFFERED {
                self.offer_index[other] = self.offers.len() as u32;
                self.offers.push(other);
            }
        }
    }

    /// Removes the growing group's latest cell, and goes on to the groups that lack that cell.
    #[inline]
    fn give_back(&mut self) {
        let Some(TakenOffer { index, offers_before }) = self.taken.pop() else { return };
        for other in self.offers.drain(offers_before as usize..) {
            self.offer_index[other] = NOT_OFFERED;
        }
        let node = self.offers[index as usize];
        self.free.toggle(node);
        self.growing.amount -= self.problem.amount(node);
        if let Some(side) = &mut self.side {
            side.give_back(&self.problem, self.closed.len(), node);
        }
        self.growing.pins -= u32::from(self.problem.pin(node).is_some());
        self.cursor = index as usize;
        self.decline();
    }

    /// Passes over the next offer. If the group can't do without that cell, this passes over all later offers too. The last group
    /// needs every cell, and any group needs the cells that must be together with its own.
    #[inline]
    fn decline(&mut self) {
        let needs = |side: &SideTally| side.needs(&self.problem, self.closed.len(), self.offers[self.cursor]);
        let is_needed = self.later_groups() == 0 || self.side.as_deref().is_some_and(needs);
        self.cursor = if is_needed { self.offers.len() } else { self.cursor + 1 };
    }

    /// The number of groups that must follow the growing one.
    #[inline]
    fn later_groups(&self) -> u64 {
        self.remaining.groups as u64 - 1
    }

    fn narrow_windows(&mut self) {
        let later = self.later_groups();
        self.windows =
            self.problem.hull.zip(self.remaining.rest, |window, rest| window.leaving_room(rest, later));
    }

    fn anchor(&self) -> NodeId {
        self.offers[self.growing.first_offer as usize]
    }

    /// The first free cell and the highest taken one. The growing group must be empty.
    fn extent(&self) -> FreeExtent {
        FreeExtent { first: self.anchor(), last_taken: self.growing.last_taken }
    }

    fn cells_of(&self, group: &GrownGroup) -> impl Iterator<Item = NodeId> {
        let first = self.taken.partition_point(|taken| taken.index < group.first_offer);
        self.taken[first..][..group.amount.size as usize]
            .iter()
            .map(|taken| self.offers[taken.index as usize])
    }
}

// Going on to the next group, and back.
impl Backtracker {
    /// Finishes the growing group, whose size and sum are within the windows, if it suits a class and the free cells can hold the
    /// later groups. Otherwise the group grows on, since a larger one may be valid too.
    fn close(&mut self, from_class: usize, meter: &Meter) -> Option<Move> {
        self.next = BacktrackStep::Grow;
        let class = self.next_class(from_class, meter)?;
        // If `from_class` is above 0, these cells have been tried as an earlier class, and passed the user's own rules then.
        if from_class == 0 && self.problem.own.is_some() && !self.meets_own_rules(meter) {
            return None;
        }
        self.class_of.truncate(self.closed.len());
        self.class_of.push(class);
        if self.later_groups() == 0 {
            debug_assert_eq!(self.growing.amount, self.remaining.rest);
            return Some(Move::Complete);
        }
        if !self.rest_can_be_filled(meter) {
            return None;
        }
        debug_assert_eq!(self.growing.amount, self.problem.amount_of(self.cells_of(&self.growing)));
        self.remaining.place(&self.problem, class, self.growing.amount);
        self.closed.push(self.growing);
        self.hide_offers(self.growing.first_offer as usize, meter)
    }

    /// The first class from `from_class` on that still lacks a group, and that the growing group suits.
    #[inline]
    fn next_class(&self, from_class: usize, meter: &Meter) -> Option<ClassId> {
        let problem = &*self.problem;
        let classes = self.classes_by_pins();
        meter.charge(classes.len() as Work);
        ClassId::range(classes.start.max(from_class)..classes.end).find(|&class| {
            let meets_side_rules =
                |side: &SideTally| side.may_close(problem, self.closed.len(), class, self.later_groups());
            self.remaining.allows(problem, class, self.growing.amount)
                && self.side.as_deref().is_none_or(meets_side_rules)
        })
    }

    /// A group without pins can be of any unpinned class. One with pins is of their class, once it has all of them.
    fn classes_by_pins(&self) -> Range<usize> {
        let class = self.growing.pinned_class;
        match self.growing.pins as usize {
            0 => 0..self.problem.unpinned_classes,
            pins if pins == self.problem.classes[class].pins.len() => class.index()..class.index() + 1,
            _ => 0..0,
        }
    }

    #[cold]
    fn meets_own_rules(&self, meter: &Meter) -> bool {
        let cells: Vec<NodeId> = self.cells_of(&self.growing).collect();
        meter.charge(cost::ALLOCATION + cost::HASH + cost::times(cells.len(), cost::VISIT + cost::TOUCH));
        self.problem.admits(&cells, meter)
    }

    /// Marks the cells of the group that was just finished as taken, and lets its other offers be offered to the next group. When
    /// that is done, it begins the next group.
    fn hide_offers(&mut self, from: usize, meter: &Meter) -> Option<Move> {
        let to = self.offers.len().min(from + OFFERS_AT_ONCE);
        for &node in &self.offers[from..to] {
            // The next lines select values without branching, because the processor could not predict which cells are taken.
            let is_taken = !self.free.contains(node);
            self.offer_index[node] = if is_taken { BLOCKED } else { NOT_OFFERED };
            self.growing.last_taken = self.growing.last_taken.max(if is_taken { node } else { NodeId(0) });
        }
        meter.charge(3 * (to - from) as Work);
        if to < self.offers.len() {
            self.next = BacktrackStep::Hide { from: to };
            return None;
        }
        self.open_next_group()
    }

    /// Begins an empty group after the one that was just finished. If the free cells are known to have no partition, the search
    /// turns back at once, and reports no move.
    fn open_next_group(&mut self) -> Option<Move> {
        let previous_anchor = self.anchor();
        let first_offer = self.offers.len() as u32;
        self.growing =
            GrownGroup { first_offer, last_taken: self.growing.last_taken, ..GrownGroup::default() };
        self.offer_anchor(previous_anchor);
        if self.remaining.code().is_some_and(|groups| self.free.is_nogood(self.extent(), groups)) {
            self.next = BacktrackStep::Reopen;
            return None;
        }
        self.next = BacktrackStep::Grow;
        Some(Move::Enter)
    }

    /// Drops the growing group, which is empty, and makes the last finished group the growing one again. If there is none the
    /// search is over, and says `Leave` whenever it is asked.
    fn reopen(&mut self) -> Option<Move> {
        let Some(previous) = self.closed.pop() else { return Some(Move::Leave) };
        let anchor = self.anchor();
        self.offer_index[anchor] = NOT_OFFERED;
        self.offers.pop();
        self.growing = previous;
        let class = self.class_of[self.closed.len()];
        self.remaining.unplace(&self.problem, class, previous.amount);
        self.narrow_windows();
        self.cursor = self.taken.last().map_or(0, |taken| taken.index as usize + 1);
        self.next = BacktrackStep::Show { from: previous.first_offer as usize, class };
        None
    }

    /// Restores the offers of the group that the search has come back to. Its cells are then tried as a group of the classes
    /// after `class`.
    fn show_offers(&mut self, from: usize, class: ClassId, meter: &Meter) {
        let to = self.offers.len().min(from + OFFERS_AT_ONCE);
        for index in from..to {
            self.offer_index[self.offers[index]] = index as u32;
        }
        meter.charge(cost::times(to - from, cost::SCAN));
        self.next = if to < self.offers.len() {
            BacktrackStep::Show { from: to, class }
        } else {
            BacktrackStep::Close { from_class: class.index() + 1 }
        };
    }
}

/// If a group's greatest size is in this range, the pieces of the free cells are checked after each cell that it takes. Smaller
/// groups are finished soon anyway, and for larger ones the checks would take quadratic time.
const FLOOD_WHILE_GROWING: Window = Window::new(8, 256);

// Pruning.
impl Backtracker {
    /// Whether the growing group, with this cell, can still reach its sum and keep to its pins and the side rules.
    #[inline]
    fn may_join(&self, node: NodeId) -> bool {
        let problem = &*self.problem;
        let group = &self.growing;
        let windows = self.windows;
        let Amount { size, sum } = group.amount + problem.amount(node);
        // The group ends lightest with as few more cells as it may have, all of the least value, and heaviest the other way round.
        let least = sum + windows.size.min.saturating_sub(size) * u64::from(problem.lightest);
        let most = sum + (windows.size.max - size) * u64::from(problem.heaviest);
        let keeps_pins = group.pins == 0 || problem.pin(node).is_none_or(|class| class == group.pinned_class);
        let room = windows.size.max - group.amount.size;
        let keeps_side_rules =
            |side: &SideTally| side.may_take(problem, self.closed.len(), node, room, self.later_groups());
        least <= windows.sum.max
            && most >= windows.sum.min
            && keeps_pins
            && self.side.as_deref().is_none_or(keeps_side_rules)
    }

    /// Whether the pieces of the free cells can hold the later groups, while the growing group is not complete.
    ///
    /// The growing group may yet swallow a small piece, unless it has declined one of its cells. So a piece with a declined cell
    /// needs a later group of its own, and must be large and heavy enough for one. And all pieces together must have room for
    /// all later groups.
    #[inline]
    fn leaves_room(&mut self, meter: &Meter) -> bool {
        let later = self.later_groups();
        if later == 0 || !FLOOD_WHILE_GROWING.contains(self.windows.size.max) {
            return true;
        }
        let least = self.problem.hull.map(|window| window.min);
        let mut groups_needed = 0;
        let mut room = 0;
        let mut fits = |piece: FreePiece| {
            let by_sum = piece.amount.sum.checked_div(least.sum).unwrap_or(u64::MAX);
            let most_groups = by_sum.min(piece.amount.size / least.size);
            groups_needed += u64::from(piece.declined > 0);
            room += most_groups;
            piece.declined == 0 || most_groups > 0
        };
        // `all_pieces` skips at least one piece of the free cells. What it skips is found by subtraction, and is tested as one
        // piece.
        let first_offer = self.growing.first_offer as usize;
        let mut rest = FreePiece {
            amount: self.remaining.rest - self.growing.amount,
            declined: (self.cursor - first_offer) as u64 - self.growing.amount.size,
        };
        let is_declined = |node: NodeId| (self.offer_index[node] as usize) < self.cursor;
        let all_fit =
            self.free.all_pieces(&self.problem, &self.offers[first_offer..], is_declined, meter, |piece| {
                rest.amount -= piece.amount;
                rest.declined -= piece.declined;
                fits(piece)
            });
        all_fit && fits(rest) && groups_needed <= later && room >= later
    }

    /// Whether the pieces of the free cells can hold the later groups, if the growing group closes now. Each piece must have the size
    /// and sum of some whole number of groups, and those numbers must be able to add up to the number of later groups.
    fn rest_can_be_filled(&mut self, meter: &Meter) -> bool {
        let problem = &*self.problem;
        let mut groups_in_all = Window::ZERO;
        let mut holds_groups = |piece: Amount| {
            let groups = problem.hull.groups_in(piece);
            groups_in_all = groups_in_all + groups;
            !groups.is_empty()
        };
        // `rest` ends as the amount of those pieces of the free cells that `all_pieces` skips.
        let mut rest = self.remaining.rest - self.growing.amount;
        let offers = &self.offers[self.growing.first_offer as usize..];
        let all_fit = self.free.all_pieces(
            problem,
            offers,
            |_| false,
            meter,
            |piece| {
                rest -= piece.amount;
                holds_groups(piece.amount)
            },
        );
        all_fit && holds_groups(rest) && groups_in_all.contains(self.later_groups())
    }
}
