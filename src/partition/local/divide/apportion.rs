//! Shares a part's groups between the two sides of a cut, and says how good the cut is.
//!
//! Pinned groups go with their pins. The others stand in a row, and one side takes the first few.

use std::ops::Add;

use crate::partition::graph::{ClassId, GroupId, Node};
use crate::partition::local::targets::Targets;
use crate::partition::model::Problem;
use crate::partition::rules::{Amount, Capacities, Capacity, Measure, Pair, Window, Windows};
use crate::runtime::{Meter, Random, Stop, square};

/// What a cut with all groups but one on one side costs, against one that uses up all the slack.
const LOPSIDED_COST: f64 = 0.5;

/// What one side of a cut holds.
#[derive(Debug, Clone, Copy, Default)]
pub struct Side {
    amount: Amount,
    /// The groups whose first pin is here, and what they hold together.
    pinned: usize,
    taken: Capacities,
    /// The pins of each group have tags that add up to 0, so this is 0 if the cut parts none of them.
    tags: u64,
}

impl Side {
    pub fn merge(&mut self, other: &Self) {
        self.amount += other.amount;
        self.pinned += other.pinned;
        self.taken += other.taken;
        self.tags = self.tags.wrapping_add(other.tags);
    }
}

/// What one side holds of a further quantity, and what its pinned groups may hold.
#[derive(Debug, Clone, Copy, Default)]
pub struct Held {
    amount: u64,
    taken: Capacity,
}

impl Held {
    pub fn merge(&mut self, other: Self) {
        *self = Self { amount: self.amount + other.amount, taken: self.taken + other.taken };
    }
}

/// A [`Capacity`] in floats, which are quicker, and good enough to choose by.
#[derive(Clone, Copy, Default)]
struct Spread {
    least: f64,
    room: f64,
}

impl Spread {
    #[inline]
    fn of(capacity: Capacity) -> Self {
        Self { least: capacity.least as f64, room: (capacity.most - capacity.least) as f64 }
    }

    #[inline]
    fn plus(self, other: Self) -> Self {
        Self { least: self.least + other.least, room: self.room + other.room }
    }

    #[inline]
    fn at(self, share: f64) -> f64 {
        self.least + share * self.room
    }
}

pub struct Apportion<'a> {
    problem: &'a Problem,
    targets: &'a Targets,
    /// The one of the size and the sum that is held more tightly.
    lead: Measure,
    whole: Side,
    whole_further: Vec<Held>,
    /// The mean of the part's values, with each value as its own weight.
    typical_value: f64,
    groups: usize,
    /// What all its groups hold together, and how far through their windows they must be on average.
    capacities: Capacities,
    spreads: Pair<Spread>,
    fill: Pair<f64>,
    /// For each number of unpinned groups: what the first so many hold together.
    prefixes: Vec<(Pair<Spread>, Capacities)>,
    /// The same, and then by further quantity.
    further_prefixes: Vec<Capacity>,
    /// The unpinned groups for each unit of the leading quantity.
    density: f64,
}

impl<'a> Apportion<'a> {
    pub fn new(problem: &'a Problem, targets: &'a Targets) -> Self {
        let (whole, capacities, spreads, fill) = Default::default();
        Self {
            problem,
            targets,
            lead: Measure::PAIR[targets.lead],
            whole,
            whole_further: Vec::new(),
            further_prefixes: Vec::new(),
            typical_value: 0.0,
            groups: 0,
            capacities,
            spreads,
            fill,
            prefixes: Vec::new(),
            density: 0.0,
        }
    }

    pub fn sizes_lead(&self) -> bool {
        self.lead == Measure::Size
    }

    fn windows(&self, group: GroupId) -> Windows {
        self.problem.classes[self.targets.class_of[group]].windows
    }

    /// The group whose first pin is `node`.
    #[inline]
    pub fn group_rooted_at(&self, node: Node) -> Option<GroupId> {
        let class = self.problem.pin(node).filter(|&class| self.problem.classes[class].pins[0] == node)?;
        Some(GroupId::new(self.problem.k - (self.problem.classes.len() - class.index())))
    }

    /// Begins with a part, and puts its unpinned groups first.
    pub fn load(&mut self, cells: &[Node], groups: &mut [GroupId], meter: &Meter) -> Result<(), Stop> {
        let problem = self.problem;
        let mut whole = Side::default();
        let mut squares = 0.0;
        let mut further = vec![Held::default(); problem.further().len()];
        for &node in cells {
            self.add(&mut whole, &mut further, node);
            squares += square(problem.values()[node].into());
            meter.spend(2)?;
        }
        if whole.pinned > 0 {
            groups.sort_unstable();
        }
        self.whole = whole;
        self.groups = groups.len();
        self.typical_value = squares / whole.amount.sum.max(1) as f64;
        self.whole_further = further;
        self.prefixes.clear();
        meter.spend(300)?;
        Ok(())
    }

    /// About how many sweeps it takes to hit a group's sum.
    pub fn rarity(&self) -> f64 {
        let sum = self.problem.hull.sum;
        // Where sizes lead, a sweep can't stop at just any cell, and a sum spreads over a whole group.
        let cells = if self.sizes_lead() { self.whole.amount.size as f64 / self.groups as f64 } else { 1.0 };
        self.typical_value * cells.sqrt() / (sum.max - sum.min + 1) as f64
    }

    /// Whether sums are hard to hit, in a part without pins.
    pub fn has_rare_sums(&self) -> bool {
        self.whole.pinned == 0 && self.rarity() >= 1.0
    }

    /// Good amounts for the first `count` groups together: valid ones that leave the others some slack.
    pub fn windows_of_first(&self, count: usize) -> Windows {
        let (spreads, own) = self.prefixes[count];
        Pair::from_fn(|measure| {
            let total = self.whole.amount[measure];
            let fill = self.fill[measure];
            let leftover = (self.capacities[measure] - own[measure]).leftover(total);
            let own = Window::new(own[measure].least as u64, own[measure].most.min(total.into()) as u64);
            let valid = own.intersection(leftover);
            let aim = (spreads[measure].at(fill) as u64).min(valid.max).max(valid.min);
            let narrowed = |window: Window, groups: usize| {
                let halfway = Window::new(window.min.midpoint(aim), window.max.midpoint(aim));
                if groups > 1 && self.problem.binds(measure) { halfway } else { window }
            };
            narrowed(own, count).intersection(narrowed(leftover, self.groups - count))
        })
    }

    /// If a sweep should aim for a sum: a good one for the side that takes the last groups of the row.
    pub fn aim_for_sum(&self, random: &mut Random) -> Option<Window> {
        let count = (self.groups / 4 + random.below(self.groups / 2 + 1)).clamp(1, self.groups - 1);
        let others =
            (self.has_rare_sums() && !self.sizes_lead()).then(|| self.windows_of_first(count).sum)?;
        Some(Window::new(self.whole.amount.sum - others.max, self.whole.amount.sum - others.min))
    }

    /// Lines up the unpinned groups for a sweep, in a new order if they differ.
    pub fn deal(&mut self, groups: &mut [GroupId], random: &mut Random, meter: &Meter) -> Result<(), Stop> {
        let unpinned = &mut groups[..self.groups - self.whole.pinned];
        if self.problem.unpinned_classes > 1 {
            random.shuffle(unpinned);
        } else if !self.prefixes.is_empty() {
            return Ok(());
        }
        let (mut spreads, mut held) = Default::default();
        self.prefixes.clear();
        self.prefixes.push((spreads, held));
        self.further_prefixes = vec![Capacity::default(); self.problem.further().len()];
        for &group in &*unpinned {
            for further in self.problem.further() {
                let before =
                    self.further_prefixes[self.further_prefixes.len() - self.problem.further().len()];
                self.further_prefixes
                    .push(before + Capacity::of(further.windows[self.targets.class_of[group]], 1));
            }
            let windows = self.windows(group);
            let own = windows
                .map(|window| Spread { least: window.min as f64, room: (window.max - window.min) as f64 });
            spreads = own.zip(spreads, Spread::plus);
            held += windows.times(1);
            self.prefixes.push((spreads, held));
            meter.spend(15)?;
        }
        self.capacities = held + self.whole.taken;
        self.spreads = self.capacities.map(Spread::of);
        self.fill =
            self.spreads.zip(self.whole.amount, |all, total| (total as f64 - all.least) / all.room.max(1.0));
        self.density = unpinned.len() as f64 / self.aim(unpinned.len()).max(1.0);
        Ok(())
    }

    #[inline]
    pub fn add(&self, side: &mut Side, further: &mut [Held], node: Node) {
        side.amount += self.problem.amount(node);
        for (held, quantity) in further.iter_mut().zip(self.problem.further()) {
            held.amount += u64::from(quantity.values[node]);
            if let Some(group) = self.group_rooted_at(node) {
                held.taken = held.taken + Capacity::of(quantity.windows[self.targets.class_of[group]], 1);
            }
        }
        if let Some(class) = self.problem.pin(node) {
            self.add_pin(side, node, class);
        }
    }

    #[cold]
    fn add_pin(&self, side: &mut Side, node: Node, id: ClassId) {
        let problem = self.problem;
        let class = &problem.classes[id];
        let tag = Random::new(id.0.into()).bits() | 1;
        side.tags = side.tags.wrapping_add(tag);
        if class.pins[0] == node {
            side.tags = side.tags.wrapping_sub(tag.wrapping_mul(class.pins.len() as u64));
            side.pinned += 1;
            side.taken += class.windows.times(1);
        }
    }

    /// If a cut with this side is valid and costs less than `most_cost`: its cost, and the unpinned groups
    /// that the side takes.
    #[inline]
    pub fn judge(&self, side: &Side, further: &[Held], mut most_cost: f64) -> Option<(f64, usize)> {
        let lead = self.lead;
        let unpinned = self.prefixes.len() - 1;
        let pinned = if side.pinned > 0 { side.taken.map(Spread::of) } else { Pair::default() };
        let wanted = side.amount[lead] as i64 as f64 - pinned[lead].at(self.fill[lead]);
        let mut below = ((wanted * self.density) as usize).min(unpinned);
        if self.problem.unpinned_classes > 1 {
            below = self
                .prefixes
                .partition_point(|prefix| prefix.0[lead].at(self.fill[lead]) <= wanted)
                .saturating_sub(1);
        }
        // Each side needs a group, and a cell for each of its groups.
        let cells = (side.amount.size as usize, (self.whole.amount.size - side.amount.size) as usize);
        let fewest = self.groups.saturating_sub(cells.1).max(1).max(side.pinned);
        let most = (self.groups - 1).min(cells.0).min(side.pinned + unpinned);
        let mut best = None;
        for groups in [below, below + 1].map(|count| (side.pinned + count).min(most).max(fewest)) {
            let Some((spreads, capacities)) = self.prefixes.get(groups - side.pinned) else { continue };
            let spreads = spreads.zip(pinned, Spread::plus);
            let beyond_least = side.amount[lead] as i64 as f64 - spreads[lead].least;
            if beyond_least < 0.0 || beyond_least > spreads[lead].room || groups > most || side.tags != 0 {
                continue;
            }
            let lopsided = (2 * groups).abs_diff(self.groups).saturating_sub(1) as f64 / self.groups as f64;
            let mut cost = LOPSIDED_COST * lopsided * lopsided;
            if cost < most_cost {
                let used = self.slack_used(side.amount, spreads, groups);
                cost += square(if further.is_empty() {
                    used
                } else {
                    used.max(self.further_slack_used(further, side.pinned, groups))
                });
                let own = *capacities + side.taken;
                if cost < most_cost
                    && own.holds(side.amount)
                    && (self.capacities - own).holds(self.whole.amount - side.amount)
                {
                    most_cost = cost;
                    best = Some((cost, groups - side.pinned));
                }
            }
        }
        best
    }

    /// The largest share of its way to the end of its windows that a side with several groups has gone.
    fn slack_used(&self, amount: Amount, spreads: Pair<Spread>, groups: usize) -> f64 {
        let used = |measure: Measure| {
            let all = self.spreads[measure];
            let fill = self.fill[measure];
            if self.problem.binds(measure) {
                self.share_used(amount[measure], spreads[measure], all, fill, groups)
            } else {
                0.0
            }
        };
        Pair::from_fn(used).reduce(f64::max)
    }

    /// The same for the further quantities. It is infinite if the groups of a side can't hold one of them.
    #[cold]
    fn further_slack_used(&self, further: &[Held], pinned: usize, groups: usize) -> f64 {
        let count = further.len();
        let mut most = 0.0;
        for (index, (side, whole)) in further.iter().zip(&self.whole_further).enumerate() {
            let own = self.further_prefixes[(groups - pinned) * count + index] + side.taken;
            let all = self.further_prefixes[self.further_prefixes.len() - count + index] + whole.taken;
            if !own.holds(side.amount) || !(all - own).holds(whole.amount - side.amount) {
                return f64::INFINITY;
            }
            let all = Spread::of(all);
            let fill = (whole.amount as f64 - all.least) / all.room.max(1.0);
            most = self.share_used(side.amount, Spread::of(own), all, fill, groups).max(most);
        }
        most
    }

    #[inline]
    fn share_used(&self, amount: u64, own: Spread, all: Spread, fill: f64, groups: usize) -> f64 {
        let excess = amount as f64 - own.at(fill);
        let (rising, falling) = if excess > 0.0 { (1.0 - fill, fill) } else { (fill, 1.0 - fill) };
        let sides = [(groups, own.room * rising), (self.groups - groups, (all.room - own.room) * falling)];
        let slack =
            sides.into_iter().filter(|side| side.0 > 1).fold(f64::INFINITY, |least, side| least.min(side.1));
        // Whole numbers can't come nearer than 1.
        if excess.abs() > 1.0 { ((excess.abs() - 1.0) / slack).min(1.0) } else { 0.0 }
    }

    /// Whether these groups can add up to these cells.
    pub fn can_hold(&self, groups: &[GroupId], cells: &[Node]) -> bool {
        let classes = groups.iter().map(|&group| self.targets.class_of[group]);
        let pair =
            groups.iter().fold(Capacities::default(), |all, &group| all + self.windows(group).times(1));
        pair.holds(self.problem.amount_of(cells.iter().copied()))
            && self.problem.further().iter().all(|further| {
                let each = classes.clone().map(|class| Capacity::of(further.windows[class], 1));
                each.fold(Capacity::default(), Capacity::add).holds(further.sum_of(cells))
            })
    }

    /// Takes out the groups of the side with these cells and this many unpinned groups.
    pub fn split_off(
        &self,
        groups: &mut Vec<GroupId>,
        unpinned: usize,
        cells: &[Node],
        meter: &Meter,
    ) -> Result<Vec<GroupId>, Stop> {
        let mut taken: Vec<GroupId> = groups.drain(..unpinned).collect();
        if self.whole.pinned > 0 {
            let mut pinned = Vec::new();
            meter.for_each(cells, 2, |&node| pinned.extend(self.group_rooted_at(node)))?;
            pinned.sort_unstable();
            taken.append(&mut pinned);
            groups.retain(|group| taken[unpinned..].binary_search(group).is_err());
        }
        Ok(taken)
    }

    fn aim(&self, unpinned: usize) -> f64 {
        let lead = self.lead;
        self.prefixes[unpinned].0[lead].at(self.fill[lead])
    }
}
