//! Shares a part's groups between the two sides of a cut, and rates the cut.
//!
//! A pinned group goes to the side that has its pins. The unpinned groups stand in a row, and the side that is cut off takes
//! the first few. So one table of prefix sums for each quantity tells in constant time which numbers of groups fit a side.
//!
//! Take a part of 9 cells, with three groups of 2 to 4 cells each:
//!
//! ```text
//! s s .     groups that the side takes    1       2
//! s s .     cells that those may hold     2 to 4  4 to 8
//! s . .     cells that the others may     4 to 8  2 to 4
//! ```
//!
//! The side `s` has 5 cells and leaves 4, so the cut is valid if `s` takes two groups.
//!
//! Among valid cuts, a good one splits the groups evenly and leaves both sides near the middle of what they may hold,
//! because later cuts need that slack.

use std::ops::Add;

use smallvec::{SmallVec, smallvec};

use crate::partition::graph::{GroupId, NodeId};
use crate::partition::local::initial::move_to_front;
use crate::partition::local::level::Level;
use crate::partition::local::targets::{Target, Targets};
use crate::partition::model::Problem;
use crate::partition::rules::{Capacity, Measure, Window};
use crate::runtime::{Meter, Random, Stop, cost, square};

/// The indices of the size and the sum in the list of quantities. `SUM` is used only where sums are hard to hit, and the list
/// then has the sum.
pub const SIZE: usize = 0;
pub const SUM: usize = 1;

/// What is added to the rating of a cut that puts all groups but one on one side. For scale, a cut that leaves a side no slack
/// in its windows costs 1.
const LOPSIDED_COST: f64 = 0.5;

/// What some groups may hold together of one quantity.
#[derive(Clone, Copy, Default)]
struct Allowance {
    exact: Capacity,
    /// The least that the groups may hold together, and how much more they may hold, as floats. Floats are quicker than
    /// `exact`, and good enough for rating a cut.
    least: f64,
    room: f64,
}

impl Allowance {
    fn of(Target { least, room, .. }: Target) -> Self {
        let window = Window::new(least as u64, (least + room) as u64);
        Self { exact: Capacity::of(window, 1), least: least as f64, room: room as f64 }
    }

    /// The amount that lies the share `fill` of the way from the least that the groups may hold together to the most.
    #[inline]
    fn at(self, fill: f64) -> f64 {
        self.least + fill * self.room
    }
}

impl Add for Allowance {
    type Output = Self;
    #[inline]
    fn add(self, other: Self) -> Self {
        Self {
            exact: self.exact + other.exact,
            least: self.least + other.least,
            room: self.room + other.room,
        }
    }
}

/// What a set of cells holds of one quantity.
#[derive(Clone, Copy, Default)]
pub struct Holding {
    amount: u64,
    /// What the groups whose first pin is among the cells may hold together.
    pinned: Allowance,
}

impl Holding {
    #[inline]
    pub fn merge(&mut self, other: Self) {
        self.amount += other.amount;
        self.pinned = self.pinned + other.pinned;
    }
}

/// A summary of the pins in a set of cells.
#[derive(Clone, Copy, Default)]
pub struct PinSummary {
    /// The number of groups whose first pin is among the cells.
    groups: usize,
    /// The wrapping sum of a random tag for each pin. The tags of one group's pins add up to 0, so this is 0 if the cells
    /// have all or none of each group's pins.
    tags: u64,
}

impl PinSummary {
    #[inline]
    pub fn merge(&mut self, other: Self) {
        self.groups += other.groups;
        self.tags = self.tags.wrapping_add(other.tags);
    }
}

/// How a valid cut shares the groups, and how good it is.
#[derive(Clone, Copy)]
pub struct Rating {
    pub cost: f64,
    /// The number of unpinned groups that go to the side which is cut off.
    pub unpinned: usize,
}

/// For one quantity: what the part that is being cut holds, and what its groups may hold.
#[derive(Clone, Default)]
struct Ledger {
    whole: Holding,
    /// Entry i is what the first i of the part's unpinned groups may hold together.
    prefixes: Vec<Allowance>,
    /// What all groups of the part may hold together.
    all: Allowance,
    /// Where the part's amount lies between the least (0) and the most (1) that all its groups may hold together.
    fill: f64,
    /// Whether this quantity's windows rule any group out. If they don't, a cut need not leave slack in them.
    binds: bool,
}

impl Ledger {
    /// Whether both sides' groups can add up to their cells, if `side` takes this many unpinned groups.
    #[inline]
    fn fits(&self, side: &Holding, unpinned: usize) -> bool {
        let own = self.prefixes[unpinned].exact + side.pinned.exact;
        own.holds(side.amount) && (self.all.exact - own).holds(self.whole.amount - side.amount)
    }

    /// The share of the slack in the windows, from 0 to 1, that a cut uses up by giving one side more than its proportional
    /// amount. `groups` has the numbers of groups of `side` and of the rest. A side with one group is not cut again, so it
    /// needs no slack.
    #[inline]
    fn slack_used(&self, side: &Holding, unpinned: usize, groups: [usize; 2]) -> f64 {
        let own = self.prefixes[unpinned] + side.pinned;
        let excess = side.amount as f64 - own.at(self.fill);
        // A side's proportional amount is seldom a whole number, so missing it by up to 1 costs nothing.
        if !self.binds || excess.abs() <= 1.0 {
            return 0.0;
        }
        let own_way = if excess > 0.0 { 1.0 - self.fill } else { self.fill };
        let own_slack = if groups[0] > 1 { own.room * own_way } else { f64::INFINITY };
        let other_slack =
            if groups[1] > 1 { (self.all.room - own.room) * (1.0 - own_way) } else { f64::INFINITY };
        ((excess.abs() - 1.0) / own_slack.min(other_slack)).min(1.0)
    }
}

/// Rates the cuts of one part after another.
pub struct Apportion<'a> {
    problem: &'a Problem,
    cells: &'a Level,
    targets: &'a Targets,
    /// For each quantity, what the part holds and what its groups may hold.
    ledgers: Vec<Ledger>,
    /// The numbers of the part's groups with and without pins.
    pinned: usize,
    unpinned: usize,
    /// The mean of the part's values, with each value as its own weight.
    typical_value: f64,
    /// The number of unpinned groups for each unit of the leading quantity, which is the one with the narrowest windows.
    density: f64,
}

impl<'a> Apportion<'a> {
    pub fn new(problem: &'a Problem, cells: &'a Level, targets: &'a Targets) -> Self {
        let mut ledgers = vec![Ledger { binds: true, ..Ledger::default() }; targets.quantities];
        ledgers[SIZE].binds = problem.binds(Measure::Size);
        Self { problem, cells, targets, ledgers, pinned: 0, unpinned: 0, typical_value: 0.0, density: 0.0 }
    }

    /// Adds up what the `cells` of the next part to be cut hold, and sorts its `groups` so that the unpinned ones come first.
    pub fn load(&mut self, cells: &[NodeId], groups: &mut [GroupId], meter: &Meter) -> Result<(), Stop> {
        let mut pins = PinSummary::default();
        let mut holdings: SmallVec<[Holding; 2]> = smallvec![Holding::default(); self.ledgers.len()];
        let holdings = &mut holdings[..];
        let mut sum = 0;
        let mut squares = 0.0;
        meter.for_each(cells, cost::SCAN, |&node| {
            self.add(&mut pins, holdings, node);
            let value = self.problem.values()[node];
            sum += u64::from(value);
            squares += square(value.into());
        })?;
        if pins.groups > 0 {
            groups.sort_unstable();
        }
        self.pinned = pins.groups;
        self.unpinned = groups.len() - pins.groups;
        self.typical_value = squares / sum.max(1) as f64;
        for (ledger, &whole) in self.ledgers.iter_mut().zip(&*holdings) {
            ledger.whole = whole;
            ledger.prefixes.clear();
        }
        meter.spend(3 * cost::ALLOCATION)
    }

    /// Prepares a try at a cut: shuffles the unpinned groups if their windows differ, and tabulates what the first 1, 2, 3...
    /// of them may hold together.
    pub fn line_up(
        &mut self,
        groups: &mut [GroupId],
        random: &mut Random,
        meter: &Meter,
    ) -> Result<(), Stop> {
        let row = &mut groups[..self.unpinned];
        if self.problem.unpinned_classes > 1 {
            random.shuffle(row);
        } else if !self.ledgers[SIZE].prefixes.is_empty() {
            return Ok(());
        }
        for (quantity, ledger) in self.ledgers.iter_mut().enumerate() {
            let mut prefix = Allowance::default();
            ledger.prefixes.clear();
            ledger.prefixes.push(prefix);
            meter.for_each(&*row, cost::TOUCH + cost::SCAN, |&group| {
                prefix = prefix + Allowance::of(self.targets.of(group)[quantity]);
                ledger.prefixes.push(prefix);
            })?;
            ledger.all = prefix + ledger.whole.pinned;
            ledger.fill = (ledger.whole.amount as f64 - ledger.all.least) / ledger.all.room.max(1.0);
        }
        let lead = &self.ledgers[self.targets.lead];
        self.density = row.len() as f64 / lead.prefixes[row.len()].at(lead.fill).max(1.0);
        Ok(())
    }

    /// Adds a cell to one side of a cut. `pins` sums up that side's pins, and `holdings` has what it holds of each quantity.
    #[inline]
    pub fn add(&self, pins: &mut PinSummary, holdings: &mut [Holding], node: NodeId) {
        for (holding, &load) in holdings.iter_mut().zip(self.cells.load(node)) {
            holding.amount += load as u64;
        }
        if let Some(group) = self.cells.pin(node) {
            self.add_pin(pins, holdings, node, group);
        }
    }

    #[cold]
    fn add_pin(&self, summary: &mut PinSummary, holdings: &mut [Holding], node: NodeId, group: GroupId) {
        let pins = self.pins_of(group);
        let tag = Random::new(group.0.into()).bits() | 1;
        summary.tags = summary.tags.wrapping_add(tag);
        if pins[0] == node {
            summary.tags = summary.tags.wrapping_sub(tag.wrapping_mul(pins.len() as u64));
            summary.groups += 1;
            for (holding, &target) in holdings.iter_mut().zip(self.targets.of(group)) {
                holding.pinned = holding.pinned + Allowance::of(target);
            }
        }
    }

    fn pins_of(&self, group: GroupId) -> &[NodeId] {
        &self.problem.classes[self.targets.class_of[group]].pins
    }

    /// Rates the cut between a side and the rest of the part. Gives `None` unless it is valid and costs less than `most_cost`.
    #[inline]
    pub fn rate(&self, pins: PinSummary, side: &[Holding], mut most_cost: f64) -> Option<Rating> {
        if pins.tags != 0 {
            return None;
        }
        let lead = &self.ledgers[self.targets.lead];
        let Holding { amount, pinned } = &side[self.targets.lead];
        // A signed number becomes a float in one instruction, and an unsigned one does not.
        let amount = *amount as i64 as f64;
        let ideal = pins.groups + self.unpinned_groups_within(amount - pinned.at(lead.fill));
        // Each side needs a group, and a cell for each of its groups.
        let all = self.pinned + self.unpinned;
        let other_cells = (self.ledgers[SIZE].whole.amount - side[SIZE].amount) as usize;
        let fewest = all.saturating_sub(other_cells).max(1).max(pins.groups);
        let most = (all - 1).min(side[SIZE].amount as usize).min(pins.groups + self.unpinned);
        if fewest > most {
            return None;
        }
        let mut best = None;
        for groups in [ideal, ideal + 1].map(|groups| groups.min(most).max(fewest)) {
            let unpinned = groups - pins.groups;
            // Most cuts miss the windows of the most tightly held quantity, or share the groups too unevenly, so those two
            // tests come before any loop.
            let own = lead.prefixes[unpinned] + *pinned;
            if amount < own.least || amount - own.least > own.room {
                continue;
            }
            let lopsided = (2 * groups).abs_diff(all).saturating_sub(1) as f64 / all as f64;
            let mut cost = LOPSIDED_COST * square(lopsided);
            if cost >= most_cost {
                continue;
            }
            let mut quantities = self.ledgers.iter().zip(side);
            let used = quantities
                .clone()
                .map(|(ledger, held)| ledger.slack_used(held, unpinned, [groups, all - groups]));
            cost += square(used.fold(0.0, f64::max));
            if cost < most_cost && quantities.all(|(ledger, held)| ledger.fits(held, unpinned)) {
                most_cost = cost;
                best = Some(Rating { cost, unpinned });
            }
        }
        best
    }

    /// How many of the first unpinned groups can get their proportional share out of `amount`, in the most tightly held
    /// quantity.
    #[inline]
    fn unpinned_groups_within(&self, amount: f64) -> usize {
        if self.problem.unpinned_classes > 1 {
            let lead = &self.ledgers[self.targets.lead];
            lead.prefixes.partition_point(|prefix| prefix.at(lead.fill) <= amount).saturating_sub(1)
        } else {
            ((amount * self.density) as usize).min(self.unpinned)
        }
    }

    /// Reorders `groups` so that those of one side of a cut come first: the first `unpinned` groups, and those pinned in the
    /// cells `side`. Gives their number.
    pub fn put_first(
        &self,
        groups: &mut [GroupId],
        unpinned: usize,
        side: &[NodeId],
        meter: &Meter,
    ) -> Result<usize, Stop> {
        if self.pinned == 0 {
            return Ok(unpinned);
        }
        let mut pinned = self.pinned_groups_in(side, meter)?;
        pinned.sort_unstable();
        let is_taken = |group| pinned.binary_search(&group).is_ok();
        Ok(unpinned + move_to_front(&mut groups[unpinned..], is_taken, meter)?)
    }

    /// The groups whose first pin is among the `cells`.
    pub fn pinned_groups_in(&self, cells: &[NodeId], meter: &Meter) -> Result<Vec<GroupId>, Stop> {
        let mut groups = Vec::new();
        meter.for_each(cells, cost::SCAN, |&node| {
            groups.extend(self.cells.pin(node).filter(|&group| self.pins_of(group)[0] == node));
        })?;
        Ok(groups)
    }

    /// Whether the windows of these groups can add up to these cells in every quantity.
    pub fn can_hold(&self, groups: &[GroupId], cells: &[NodeId]) -> bool {
        (0..self.ledgers.len()).all(|quantity| {
            let each = groups.iter().map(|&group| Allowance::of(self.targets.of(group)[quantity]).exact);
            let amount = cells.iter().map(|&node| self.cells.load(node)[quantity] as u64).sum();
            each.fold(Capacity::default(), Capacity::add).holds(amount)
        })
    }

    /// Whether sizes are held more tightly than sums.
    pub fn sizes_lead(&self) -> bool {
        self.targets.lead == SIZE
    }

    /// How hard a group's sum is to hit: about how many sweeps, each of which tries the cuts along one order of the part's
    /// cells, it takes to find a cut with a valid sum.
    pub fn rarity(&self) -> f64 {
        let sum = self.problem.hull.sum;
        let group_size = self.ledgers[SIZE].whole.amount as f64 / (self.pinned + self.unpinned) as f64;
        // Where sizes are held more tightly than sums, only a cut of the right size will do, and its sum varies as that of a
        // whole group does.
        let cells = if self.sizes_lead() { group_size } else { 1.0 };
        self.typical_value * cells.sqrt() / (sum.max - sum.min + 1) as f64
    }

    /// Whether the part has no pins, and the cuts along one order of its cells are unlikely to include one with a valid sum.
    pub fn has_rare_sums(&self) -> bool {
        self.pinned == 0 && self.rarity() >= 1.0
    }

    /// The amounts of a quantity that the first `count` groups should hold together, in a part without pins. Each makes a valid
    /// cut, and leaves a side that has several groups half of the slack in its windows.
    pub fn good_window(&self, quantity: usize, count: usize) -> Window {
        let Ledger { whole, prefixes, all, fill, binds } = &self.ledgers[quantity];
        let capacity = prefixes[count].exact;
        let own = Window::new(capacity.least as u64, capacity.most.min(whole.amount.into()) as u64);
        let leftover = (all.exact - capacity).leftover(whole.amount);
        let valid = own.intersection(leftover);
        let aim = (prefixes[count].at(*fill) as u64).min(valid.max).max(valid.min);
        let narrowed = |window: Window, groups: usize| {
            let halfway = Window::new(window.min.midpoint(aim), window.max.midpoint(aim));
            if groups > 1 && *binds { halfway } else { window }
        };
        narrowed(own, count).intersection(narrowed(leftover, self.unpinned - count))
    }

    /// A window for the sum of the first cells in a sweep's order, such that a cut after them is valid and about halves the
    /// groups. It is `None` unless sums are hard to hit, and held more tightly than sizes.
    pub fn aim_for_sum(&self, random: &mut Random) -> Option<Window> {
        if !self.has_rare_sums() || self.sizes_lead() {
            return None;
        }
        let count = (self.unpinned / 4 + random.below(self.unpinned / 2 + 1)).clamp(1, self.unpinned - 1);
        let others = self.good_window(SUM, count);
        let total = self.ledgers[SUM].whole.amount;
        Some(Window::new(total - others.max, total - others.min))
    }
}
