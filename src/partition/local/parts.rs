//! The state of local search: a group for each node, with each group's amounts and border kept up to date.
//!
//! Between moves, every group is connected and holds its pins. Amounts may be outside their windows, and sets that must
//! be together or apart may be broken. So a state with neither of those faults is an answer.

use std::ops::Sub;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::level::{Level, WALL};
use super::simple::NearbySearch;
use super::targets::Targets;
use crate::connectivity::Pieces;
use crate::partition::graph::{GroupId, MultiBfs, NodeId};
use crate::partition::model::{Costs, Problem, Sets, Solution};
use crate::runtime::{Meter, Stop, cost};

/// A node with more neighbours than this, and with several times the mean, is a *hub*. Hubs stay where they are, because
/// weighing their moves would take longer than all others together.
const HUB_DEGREE: usize = 256;

/// Up to this many moves that are made together are first checked for connectivity one by one. Unlike a flood, that is quick
/// even next to a node with very many neighbours.
const MOST_SINGLE_CHECKS: usize = 24;

/// The nodes that a flood may expand for each move in a patch, to show that the groups are still connected.
const FLOOD_PER_FLIP: usize = 60;

const OFF_BORDER: u32 = u32::MAX;

pub static NO_COSTS: Costs = Costs::NONE;

/// What a valid labelling is judged by: first what its nodes cost in their groups, and then its border.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Score {
    pub cost: i64,
    pub border: i64,
}

impl Score {
    pub fn of(problem: &Problem, labels: &[GroupId], costs: &Costs, meter: &Meter) -> Result<Self, Stop> {
        let cost = costs.total(problem, labels, meter)?;
        Ok(Self { cost, border: problem.border_cost(labels, meter)? as i64 }.under(costs))
    }

    /// Counts the border into the cost, if the objective is their sum. The running score of [`Parts`] keeps the two apart.
    pub fn under(self, costs: &Costs) -> Self {
        if costs.adds_border { Self { cost: self.cost + self.border, ..self } } else { self }
    }

    /// Whether the cost is lower, or the border is shorter by more than a thousandth.
    pub fn is_well_below(self, other: Self) -> bool {
        self.cost < other.cost || (self.border as f64) < 0.999 * other.border as f64
    }
}

impl Sub for Score {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { cost: self.cost - other.cost, border: self.border - other.border }
    }
}

/// The move of one node to another group.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Flip {
    pub node: NodeId,
    pub from: GroupId,
    pub to: GroupId,
}

impl Flip {
    #[inline]
    pub fn reversed(self) -> Self {
        Self { from: self.to, to: self.from, ..self }
    }
}

/// One group's amount of one quantity.
#[derive(Clone, Copy)]
pub struct Tally {
    /// What the group holds above the lower end of its window, and the width of that window.
    pub excess: i64,
    pub room: i64,
    /// What a unit of the quantity costs the group, as a length of border. Annealing raises it while the group holds too
    /// much, and lowers it while the group holds too little.
    pub price: f64,
}

impl Tally {
    /// How far above its window the group would be with `added` more, or below it if negative.
    #[inline]
    pub fn error_with(&self, added: i64) -> i64 {
        let excess = self.excess + added;
        excess - excess.min(self.room).max(0)
    }

    #[inline]
    fn is_outside(&self) -> bool {
        // A negative excess becomes a huge one, so one comparison tests both ends.
        self.excess as u64 > self.room as u64
    }
}

/// How many members each group holds of each set that must be together or apart.
#[derive(Default)]
pub struct SetTally {
    held: FxHashMap<(u32, GroupId), u32>,
    /// How badly all groups together break the rules that cells be together or apart. It is 0 if they break none.
    pub faults: i64,
}

impl SetTally {
    pub fn held(&self, set: u32, group: GroupId) -> u32 {
        self.held.get(&(set, group)).copied().unwrap_or(0)
    }

    /// Adds a node to a group, or with a `sign` of −1 takes it out. Gives the change in how badly that group breaks the rules
    /// that cells be together or apart.
    fn add(&mut self, sets: &Sets, node: NodeId, group: GroupId, sign: i32) -> i32 {
        let mut change = 0;
        for &set in sets.of(node) {
            let before = self.held.remove(&(set, group)).unwrap_or(0);
            let after = before.wrapping_add_signed(sign);
            if after > 0 {
                self.held.insert((set, group), after);
            }
            change += sets.faults(set, after) as i32 - sets.faults(set, before) as i32;
        }
        self.faults += i64::from(change);
        change
    }

    fn flip(&mut self, sets: &Sets, flip: Flip) {
        self.add(sets, flip.node, flip.from, -1);
        self.add(sets, flip.node, flip.to, 1);
    }
}

/// Whether a node is on its group's border, and where it is in that group's list of border nodes.
#[derive(Clone, Copy)]
struct BorderEntry {
    /// The number of the node's neighbours that are in other groups.
    foreign: u32,
    /// The node's index in its group's list of border nodes, or [`OFF_BORDER`].
    index: u32,
}

pub struct Parts<'a> {
    pub level: &'a Level,
    pub targets: &'a Targets,
    pub costs: &'a Costs,
    /// The group of each node, or [`WALL`].
    pub labels: Vec<GroupId>,
    pub score: Score,
    /// Each group's amount, window and price in each quantity, with one group's entries side by side.
    pub tallies: Vec<Tally>,
    pub sets: SetTally,
    /// For each group, the number of its amounts that are outside their windows, plus how badly it breaks the rules that cells
    /// be together or apart.
    faults: Vec<i32>,
    /// The number of groups that are outside a window, or break a rule that cells be together or apart.
    invalid: usize,
    /// For each group, its nodes that touch another group, in no order.
    pub borders: Vec<Vec<NodeId>>,
    border_entries: Vec<BorderEntry>,
    hub_degree: usize,
    /// The number of coarser levels on which these groups were refined before.
    pub levels_passed: usize,
    /// The nodes that [`gather_move`](Self::gather_move) found to belong to one move.
    pub moving: Vec<NodeId>,
    floods: MultiBfs,
    nearby: NearbySearch,
}

impl<'a> Parts<'a> {
    /// The groups of `labels` must be connected, and hold their pins.
    pub fn new(
        level: &'a Level,
        targets: &'a Targets,
        labels: Vec<GroupId>,
        meter: &Meter,
    ) -> Result<Self, Stop> {
        let mut tallies = Vec::with_capacity(targets.all.len());
        meter.for_each(&targets.all, cost::SCAN, |target| {
            tallies.push(Tally { excess: -target.least, room: target.room, price: 0.0 });
        })?;
        meter.for_each(level.nodes(), cost::SCAN + 1, |node| {
            let own = &mut tallies[labels[node].index() * level.quantities..];
            own.iter_mut().zip(level.load(node)).for_each(|(tally, load)| tally.excess += load);
        })?;
        Self::with_tallies(level, targets, labels, tallies, level.nodes(), meter)
    }

    /// Like [`new`](Self::new), but quicker: the amounts are known, and so are the only nodes that may touch another group.
    pub fn with_tallies(
        level: &'a Level,
        targets: &'a Targets,
        labels: Vec<GroupId>,
        tallies: Vec<Tally>,
        near_borders: impl Iterator<Item = NodeId>,
        meter: &Meter,
    ) -> Result<Self, Stop> {
        let mut parts = Self {
            level,
            targets,
            costs: &NO_COSTS,
            score: Score::default(),
            tallies,
            sets: SetTally::default(),
            faults: vec![0; targets.len()],
            invalid: 0,
            borders: meter.filled(Vec::new(), targets.len())?,
            border_entries: meter.filled(BorderEntry { foreign: 0, index: OFF_BORDER }, labels.len())?,
            hub_degree: HUB_DEGREE.max(8 * level.mean_degree()),
            levels_passed: 0,
            moving: Vec::new(),
            floods: MultiBfs::new(labels.len()),
            nearby: NearbySearch::new(if level.ring.is_some() { 0 } else { labels.len() }),
            labels,
        };
        for node in near_borders {
            parts.count_border(node);
            meter.spend(cost::edges(level.arcs.degree(node)) / 2)?;
        }
        if !level.sets.members.is_empty() {
            meter.for_each(level.nodes(), cost::TOUCH, |node| {
                let group = parts.labels[node];
                parts.faults[group] += parts.sets.add(&level.sets, node, group, 1);
            })?;
        }
        for group in targets.groups() {
            parts.faults[group] +=
                parts.tallies_of(group).iter().filter(|tally| tally.is_outside()).count() as i32;
            parts.invalid += usize::from(parts.faults[group] > 0);
            meter.spend(cost::TOUCH)?;
        }
        // Each cut edge was counted from both of its ends.
        parts.score.border /= 2;
        Ok(parts)
    }

    #[inline]
    fn count_border(&mut self, node: NodeId) {
        let group = self.labels[node];
        let mut foreign = 0;
        let mut cut = 0;
        for (other, weight) in self.level.arcs.edges(node) {
            let is_foreign = (self.labels[other] != group) & (self.labels[other] != WALL);
            foreign += u32::from(is_foreign);
            cut += i64::from(is_foreign) * weight;
        }
        if foreign > 0 {
            self.border_entries[node].foreign = foreign;
            self.score.border += cut;
            self.join_border(node);
        }
    }

    pub fn into_solution(self) -> Solution {
        Solution { group_of: self.labels, class_of: self.targets.class_of.clone() }
    }

    /// Makes the score include what each cell costs in its group. Costs are known only for cells, so this is for the finest
    /// level.
    pub fn set_costs(&mut self, costs: &'a Costs, meter: &Meter) -> Result<(), Stop> {
        self.costs = costs;
        if costs.is_empty() {
            return Ok(());
        }
        meter.for_each(self.level.nodes(), cost::SCAN, |node| {
            self.score.cost += costs.of(node, self.labels[node]);
        })
    }

    /// A group's amount, window and price in each quantity.
    #[inline]
    pub fn tallies_of(&self, group: GroupId) -> &[Tally] {
        &self.tallies[group.index() * self.level.quantities..][..self.level.quantities]
    }

    /// What a group holds of the leading quantity, which is the one with the narrowest windows.
    pub fn leading_amount(&self, group: GroupId) -> i64 {
        let lead = self.targets.lead;
        self.targets.of(group)[lead].least + self.tallies_of(group)[lead].excess
    }

    /// How far the average group is from its windows, in shares of an average group's amounts, added up over the quantities.
    pub fn missed_share(&self, meter: &Meter) -> Result<f64, Stop> {
        let mut missed = 0.0;
        meter.for_each(
            self.tallies.iter().zip(self.targets.totals.iter().cycle()),
            cost::SCAN,
            |(tally, &total)| {
                missed += tally.error_with(0).abs() as f64 / total.max(1) as f64;
            },
        )?;
        Ok(missed)
    }

    /// Whether every amount is within its window, and every rule that cells be together or apart holds.
    #[inline]
    pub fn is_valid(&self) -> bool {
        self.invalid == 0
    }

    #[inline]
    pub fn is_valid_group(&self, group: GroupId) -> bool {
        self.faults[group] == 0
    }

    #[inline]
    pub fn is_hub(&self, node: NodeId) -> bool {
        self.level.ring.is_none() && self.level.arcs.degree(node) > self.hub_degree
    }

    #[inline]
    pub fn is_on_border(&self, node: NodeId) -> bool {
        self.border_entries[node].foreign > 0
    }

    #[inline]
    pub fn is_movable(&self, node: NodeId) -> bool {
        self.level.pin(node).is_none() && !self.is_hub(node)
    }

    /// The number of nodes on the borders of all groups.
    pub fn border_nodes(&self) -> usize {
        self.borders.iter().map(Vec::len).sum()
    }

    /// The mean weight of the edges between groups, and at least 1. It is the scale of what one move gains or loses.
    pub fn typical_cut_edge(&self) -> f64 {
        if !self.level.arcs.is_weighted {
            return 1.0;
        }
        let ends: u64 =
            self.borders.iter().flatten().map(|&node| u64::from(self.border_entries[node].foreign)).sum();
        (2.0 * self.score.border as f64 / ends.max(1) as f64).max(1.0)
    }

    /// The groups next to a group, once for each edge that leads there.
    pub fn neighbours_of(&self, group: GroupId) -> impl Iterator<Item = GroupId> {
        let border = self.borders[group].iter().filter(|&&node| !self.is_hub(node));
        let labels = border.flat_map(|&node| self.level.around(node)).map(|other| self.labels[other]);
        labels.filter(move |&other| other != group && other != WALL)
    }

    #[inline]
    pub fn touches(&self, node: NodeId, group: GroupId) -> bool {
        self.level.around(node).fold(false, |touches, other| touches | (self.labels[other] == group))
    }

    /// What a move would add to the border.
    #[inline]
    pub fn added_border(&self, Flip { node, from, to }: Flip) -> i64 {
        let sign = |group: GroupId| i64::from(group == from) - i64::from(group == to);
        self.level.arcs.edges(node).map(|(other, weight)| sign(self.labels[other]) * weight).sum()
    }

    /// How much worse these moves together would break the rules that cells be together or apart. It is negative if they mend
    /// some.
    pub fn added_set_faults(&mut self, flips: impl DoubleEndedIterator<Item = Flip> + Clone) -> i64 {
        let sets = &self.level.sets;
        if sets.members.is_empty() {
            return 0;
        }
        let before = self.sets.faults;
        flips.clone().for_each(|flip| self.sets.flip(sets, flip));
        let added = self.sets.faults - before;
        flips.rev().for_each(|flip| self.sets.flip(sets, flip.reversed()));
        added
    }

    /// How much worse the rules that cells be together or apart would be broken if the nodes in `moving` went to the group
    /// `to`.
    pub fn added_set_faults_of_moving(&mut self, to: GroupId) -> i64 {
        let from = self.labels[self.moving[0]];
        let moving = std::mem::take(&mut self.moving);
        let added = self.added_set_faults(moving.iter().map(|&node| Flip { node, from, to }));
        self.moving = moving;
        added
    }

    /// Moves a node. The caller sees to it that the groups end up connected.
    pub fn flip(&mut self, node: NodeId, to: GroupId) {
        let level = self.level;
        let from = self.labels[node];
        debug_assert!(from != to && level.pin(node).is_none());
        self.add_load(node, from, -1);
        self.add_load(node, to, 1);
        self.leave_border(node);
        self.labels[node] = to;
        self.score.cost += self.costs.added(node, from, to);
        let mut foreign = self.border_entries[node].foreign;
        for (other, weight) in level.arcs.edges(node) {
            if self.labels[other] == from {
                foreign += 1;
                self.score.border += weight;
                self.border_entries[other].foreign += 1;
                if self.border_entries[other].foreign == 1 {
                    self.join_border(other);
                }
            } else if self.labels[other] == to {
                foreign -= 1;
                self.score.border -= weight;
                self.border_entries[other].foreign -= 1;
                if self.border_entries[other].foreign == 0 {
                    self.leave_border(other);
                }
            }
        }
        self.border_entries[node].foreign = foreign;
        if foreign > 0 {
            self.join_border(node);
        }
    }

    /// Moves the nodes that were gathered in `moving` to the group `to`.
    pub fn flip_moving(&mut self, to: GroupId, meter: &Meter) {
        meter.charge(cost::times(self.moving.len(), 3 * cost::VISIT));
        for index in 0..self.moving.len() {
            self.flip(self.moving[index], to);
        }
    }

    /// Changes only a node's label and the amounts, to see what would come of a move. It must be taken back before any
    /// [`flip`](Self::flip).
    #[inline]
    pub fn sketch(&mut self, Flip { node, from, to }: Flip) {
        self.labels[node] = to;
        for (quantity, load) in self.level.load(node).iter().enumerate() {
            self.tallies[from.index() * self.level.quantities + quantity].excess -= load;
            self.tallies[to.index() * self.level.quantities + quantity].excess += load;
        }
    }

    /// Makes all of these moves and returns true, unless that would leave a group empty or in pieces, or break a rule that
    /// cells be together or apart.
    pub fn try_flips(&mut self, flips: &[Flip], meter: &Meter) -> bool {
        let set_faults = self.sets.faults;
        let mut is_each_safe = flips.len() <= MOST_SINGLE_CHECKS;
        for flip in flips {
            is_each_safe =
                is_each_safe && self.touches(flip.node, flip.to) && self.is_simple(flip.node, meter);
            self.flip(flip.node, flip.to);
            meter.charge(cost::VISIT + 2 * cost::edges(self.level.arcs.degree(flip.node)));
        }
        let is_kept =
            self.sets.faults <= set_faults && (is_each_safe || self.are_connected_after(flips, meter));
        if !is_kept {
            flips.iter().rev().for_each(|flip| self.flip(flip.node, flip.from));
        }
        is_kept
    }

    /// Whether short floods show that the groups which these moves have changed are connected.
    ///
    /// The moved nodes form connected *patches*. A path through a patch can go round it if the group's nodes in and beside that patch are
    /// still joined. So each patch is checked alone, and no flood has to cover the distance between two.
    fn are_connected_after(&mut self, flips: &[Flip], meter: &Meter) -> bool {
        let level = self.level;
        let mut unseen: FxHashMap<NodeId, Flip> = flips.iter().map(|&flip| (flip.node, flip)).collect();
        let mut patch = Vec::new();
        flips.iter().all(|first| {
            patch.clear();
            patch.extend(unseen.remove(&first.node));
            let mut next = 0;
            while let Some(&Flip { node, .. }) = patch.get(next) {
                patch.extend(level.around(node).filter_map(|other| unseen.remove(&other)));
                meter.charge(cost::HASH + 2 * cost::edges(level.arcs.degree(node)));
                next += 1;
            }
            self.is_joined_around(&mut patch, meter)
        })
    }

    /// Whether, for each group that a patch has changed, its nodes in and beside the patch are joined.
    fn is_joined_around(&mut self, patch: &mut [Flip], meter: &Meter) -> bool {
        let level = self.level;
        let labels = &self.labels;
        patch.sort_by_cached_key(|flip| flip.node.index());
        let has_stayed = |node: NodeId| patch.binary_search_by_key(&node, |flip| flip.node).is_err();
        let mut groups: SmallVec<[GroupId; 16]> =
            patch.iter().flat_map(|flip| [flip.from, flip.to]).collect();
        groups.sort_unstable();
        groups.dedup();
        groups.into_iter().all(|group| {
            let members = |near: NodeId| {
                meter.charge(cost::edges(level.arcs.degree(near)));
                level.around(near).filter(move |&other| labels[other] == group)
            };
            let own_flips = patch.iter().filter(|flip| flip.from == group || flip.to == group);
            let seeds = own_flips.flat_map(|flip| members(flip.node).chain([flip.node]));
            let seeds = seeds.filter(|&node| labels[node] == group);
            // If the group has no unmoved node in or beside the patch, its new nodes there are cut off from the rest of it. A
            // minimum cut can cause that.
            seeds.clone().any(has_stayed) && {
                self.floods.spread(seeds, FLOOD_PER_FLIP * (patch.len() + 4), members);
                self.floods.is_whole()
            }
        })
    }

    #[inline]
    fn add_load(&mut self, node: NodeId, group: GroupId, sign: i64) {
        let level = self.level;
        let before = self.faults[group];
        let mut faults = before;
        for (tally, load) in self.tallies[group.index() * level.quantities..].iter_mut().zip(level.load(node))
        {
            faults -= i32::from(tally.is_outside());
            tally.excess += sign * load;
            faults += i32::from(tally.is_outside());
        }
        if !level.sets.of(node).is_empty() {
            faults += self.sets.add(&level.sets, node, group, sign as i32);
        }
        self.faults[group] = faults;
        self.invalid = self.invalid + usize::from(faults > 0) - usize::from(before > 0);
    }

    #[inline]
    fn join_border(&mut self, node: NodeId) {
        let border = &mut self.borders[self.labels[node]];
        self.border_entries[node].index = border.len() as u32;
        border.push(node);
    }

    #[inline]
    fn leave_border(&mut self, node: NodeId) {
        let index = std::mem::replace(&mut self.border_entries[node].index, OFF_BORDER);
        if index != OFF_BORDER {
            let border = &mut self.borders[self.labels[node]];
            border.swap_remove(index as usize);
            if let Some(&moved) = border.get(index as usize) {
                self.border_entries[moved].index = index;
            }
        }
    }

    /// Whether a look around a node shows that its group would be in one piece without it, and not empty.
    #[inline]
    pub fn is_simple(&mut self, node: NodeId, meter: &Meter) -> bool {
        match self.level.ring {
            Some(ring) => ring.contact(&self.labels, node, self.labels[node]).is_simple,
            None => self.nearby.is_simple(&self.level.arcs, &self.labels, node, meter),
        }
    }

    /// Fills `moving` with all that must leave a group if this node does, and returns whether the group can spare that.
    pub fn gather_move(&mut self, node: NodeId, flood_limit: usize, meter: &Meter) -> bool {
        self.moving.clear();
        self.moving.push(node);
        self.is_simple(node, meter) || self.gather_dangling(node, flood_limit, meter)
    }

    /// Fills `moving` with a node and the pieces of its group that are attached only through it. Returns whether a flood of
    /// `limit` nodes could tell, and the group would keep a connected rest with all its pins.
    pub fn gather_dangling(&mut self, node: NodeId, limit: usize, meter: &Meter) -> bool {
        let level = self.level;
        let labels = &self.labels;
        let group = labels[node];
        let members = |near: NodeId| {
            meter.charge(cost::edges(level.arcs.degree(near)));
            level.around(near).filter(move |&other| labels[other] == group && other != node)
        };
        let is_pinned = |member: NodeId| level.pin(member).is_some();
        if !self.floods.spread(members(node), limit, members) || self.floods.reached() == 0 {
            return false;
        }
        // The flood has walked all pieces but the largest, which usually stays. If a smaller one has the pins, that one
        // stays instead, and the largest must be walked too.
        let keeps_small_piece =
            !level.pins.is_empty() && self.floods.pieces().any(|mut piece| piece.any(is_pinned));
        if keeps_small_piece && !self.floods.finish(limit, members) {
            return false;
        }
        self.moving.clear();
        self.moving.push(node);
        let mut pinned_pieces = 0;
        for piece in self.floods.pieces() {
            if keeps_small_piece && piece.clone().any(is_pinned) {
                pinned_pieces += 1;
            } else {
                self.moving.extend(piece);
            }
        }
        pinned_pieces <= 1
    }

    /// Whether all that is kept up to date agrees with a recount, and every group is in one piece and on its pins. It is
    /// for assertions, and counts no work.
    pub fn is_consistent(&self) -> bool {
        let level = self.level;
        let mut recount =
            Meter::unlimited(|meter| Parts::new(level, self.targets, self.labels.clone(), meter));
        Meter::unlimited(|meter| recount.set_costs(self.costs, meter));
        let is_listed = |node: NodeId| match self.border_entries[node].index {
            OFF_BORDER => !self.is_on_border(node),
            index => self.borders[self.labels[node]][index as usize] == node,
        };
        let is_right = |node: NodeId| {
            self.border_entries[node].foreign == recount.border_entries[node].foreign
                && is_listed(node)
                && level.pin(node).is_none_or(|group| group == self.labels[node])
        };
        let mut pieces = Pieces::apart(level.span);
        let mut piece_count = level.node_count;
        for node in level.nodes() {
            for other in level.around(node).filter(|&other| self.labels[other] == self.labels[node]) {
                piece_count -= usize::from(pieces.join(node.index(), other.index()));
            }
        }
        let is_filled =
            |group: GroupId| self.targets.of(group)[0].least + self.tallies_of(group)[0].excess > 0;
        self.score == recount.score
            && self.faults == recount.faults
            && self.invalid == recount.invalid
            && self.border_nodes() == recount.border_nodes()
            && self.tallies.iter().zip(&recount.tallies).all(|(own, counted)| own.excess == counted.excess)
            && level.nodes().all(is_right)
            && self.targets.groups().all(is_filled)
            && piece_count == self.targets.len()
    }
}

#[cfg(test)]
pub mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::partition::graph::{Arcs, ClassId};
    use crate::partition::local::targets::Target;
    use crate::runtime::Random;

    /// A square mesh with random weights from 0 to `heaviest`, and targets for `k` groups of equal size.
    pub fn mesh(side: usize, k: usize, heaviest: usize, random: &mut Random) -> (Level, Targets) {
        let count = side * side;
        let weights: Vec<i64> = (0..2 * count).map(|_| random.below(heaviest + 1) as i64).collect();
        let mut arcs = Arcs::with_capacity(count, 4 * count, true);
        for node in 0..count {
            for other in (0..count).filter(|other| {
                (node / side).abs_diff(other / side) + (node % side).abs_diff(other % side) == 1
            }) {
                arcs.push(
                    NodeId::new(other),
                    weights[2 * node.min(other) + usize::from(node.abs_diff(other) == 1)],
                );
            }
            arcs.end_node();
        }
        let level = Level {
            arcs: Arc::new(arcs),
            span: count,
            node_count: count,
            quantities: 1,
            loads: vec![1; count],
            ..Level::default()
        };
        let share = (count / k) as i64;
        let targets = Targets {
            class_of: vec![ClassId(0); k],
            unpinned: k,
            quantities: 1,
            drifts: vec![0.0],
            totals: vec![count as i64],
            all: vec![Target { least: share - 2, room: 4, aim: share as f64 }; k],
            ..Targets::default()
        };
        (level, targets)
    }

    /// Bands of whole rows.
    pub fn bands(level: &Level, k: usize) -> Vec<GroupId> {
        (0..level.span).map(|node| GroupId::new(node * k / level.span)).collect()
    }

    #[test]
    fn moves_keep_the_tallies_and_the_groups_whole() {
        let meter = &Meter::default();
        let random = &mut Random::new(1);
        let (level, targets) = mesh(6, 3, 3, random);
        let mut parts = Parts::new(&level, &targets, bands(&level, 3), meter).unwrap();
        let mut made = 0;
        for _ in 0..3000 {
            let node = NodeId::new(random.below(level.span));
            let flip = Flip { node, from: parts.labels[node], to: GroupId::new(random.below(3)) };
            if flip.from != flip.to && parts.touches(node, flip.to) && parts.gather_move(node, 100, meter) {
                let expected = parts.score.border + parts.added_border(flip);
                parts.flip_moving(flip.to, meter);
                assert!(parts.moving.len() > 1 || parts.score.border == expected);
                assert!(parts.is_consistent());
                made += 1;
            }
        }
        assert!(made > 200, "{made}");
    }

    #[test]
    fn a_batch_is_made_just_if_it_leaves_every_group_whole() {
        let meter = &Meter::default();
        let random = &mut Random::new(2);
        let (level, targets) = mesh(4, 2, 1, random);
        let mut outcomes = [0; 2];
        for _ in 0..2000 {
            let mut parts = Parts::new(&level, &targets, bands(&level, 2), meter).unwrap();
            let mut labels = parts.labels.clone();
            let mut flips = Vec::new();
            for node in level.nodes().filter(|_| random.below(6) == 0) {
                labels[node] = GroupId(1 - labels[node].0);
                flips.push(Flip { node, from: parts.labels[node], to: labels[node] });
            }
            let is_whole = Parts::new(&level, &targets, labels, meter).unwrap().is_consistent();
            assert_eq!(parts.try_flips(&flips, meter), is_whole, "{flips:?}");
            assert!(parts.is_consistent());
            outcomes[usize::from(is_whole)] += 1;
        }
        assert!(outcomes.iter().all(|&count| count > 200), "{outcomes:?}");
    }
}
