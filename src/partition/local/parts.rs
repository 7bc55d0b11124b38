//! The state of local search: a labelling in which every group is connected and holds its pins, with its amounts and
//! its borders kept at hand.

use smallvec::SmallVec;

use super::level::{Level, WALL};
use super::nearby::Nearby;
use super::objective::Score;
use super::set_tally::SetTally;
use super::targets::Targets;
use crate::partition::graph::{GroupId, MultiBfs, Node};
use crate::partition::model::Costs;
use crate::runtime::{Meter, Stop, Work};

const OFF_BORDER: u32 = u32::MAX;

/// A node with this many neighbours, and with several times the mean, is a *hub*. Weighing its moves would take longer than
/// all others together.
const HUB_DEGREE: usize = 256;

/// Up to this many moves are checked one by one, which is quick also next to a hub. Else a flood may expand so many nodes for each.
const MOST_SINGLE_CHECKS: usize = 24;
const FLOOD_PER_FLIP: usize = 100;

static NO_COSTS: Costs = Costs::NONE;

/// One node's move.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Flip {
    pub node: Node,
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
    /// What it holds above its window's lower end, and the width of that window.
    pub excess: i64,
    pub room: i64,
    /// What a unit costs the group, as a length of border. Annealing learns it, and hands it on from level to level.
    pub price: f64,
}

impl Tally {
    /// How far above its window the group would be with `added` more, or below it if negative.
    #[inline]
    pub fn error_with(&self, added: i64) -> i64 {
        let excess = self.excess + added;
        excess - excess.min(self.room).max(0)
    }
}

#[derive(Clone, Copy)]
struct Rim {
    /// The node's neighbours in other groups.
    foreign: u32,
    /// Its place in its group's border, if it has such a neighbour.
    place: u32,
}

pub struct Parts<'a> {
    pub level: &'a Level,
    pub targets: &'a Targets,
    pub costs: &'a Costs,
    pub labels: Vec<GroupId>,
    pub score: Score,
    /// By group, and then by quantity.
    pub tallies: Vec<Tally>,
    pub sets: SetTally,
    /// By group: its amounts outside their windows, and its faults in sets.
    faults: Vec<i32>,
    invalid: usize,
    /// By group: its nodes that touch another group.
    pub borders: Vec<Vec<Node>>,
    rims: Vec<Rim>,
    hub_degree: usize,
    /// The nodes of the move under consideration.
    pub moving: Vec<Node>,
    floods: MultiBfs,
    nearby: Nearby,
}

impl<'a> Parts<'a> {
    pub fn new(
        level: &'a Level,
        targets: &'a Targets,
        labels: Vec<GroupId>,
        meter: &Meter,
    ) -> Result<Self, Stop> {
        Self::knowing(level, targets, labels, &[], meter)
    }

    /// `is_inner` marks nodes that are known to touch no other group, which spares a look at their edges.
    pub fn knowing(
        level: &'a Level,
        targets: &'a Targets,
        labels: Vec<GroupId>,
        is_inner: &[bool],
        meter: &Meter,
    ) -> Result<Self, Stop> {
        let mut tallies = Vec::with_capacity(targets.all.len());
        meter.for_each(&targets.all, 3, |target| {
            tallies.push(Tally { excess: -target.least, room: target.room, price: 0.0 });
        })?;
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
            rims: meter.filled(Rim { foreign: 0, place: OFF_BORDER }, labels.len())?,
            hub_degree: HUB_DEGREE.max(8 * level.mean_degree()),
            moving: Vec::new(),
            floods: MultiBfs::new(labels.len()),
            nearby: Nearby::new(if level.ring.is_some() { 0 } else { labels.len() }),
            labels,
        };
        for node in Node::range(0..level.span) {
            if parts.labels[node] != WALL {
                parts.count_load(node);
                if is_inner.get(node.index()) != Some(&true) {
                    parts.count_border(node);
                    meter.charge(level.arcs.degree(node) as Work);
                }
            }
            meter.spend(3)?;
        }
        for group in targets.groups() {
            parts.faults[group] +=
                parts.tallies_of(group).iter().filter(|tally| tally.error_with(0) != 0).count() as i32;
            parts.invalid += usize::from(parts.faults[group] > 0);
            meter.spend(5)?;
        }
        parts.score.border /= 2;
        Ok(parts)
    }

    #[inline]
    fn count_load(&mut self, node: Node) {
        let level = self.level;
        let group = self.labels[node];
        for (tally, load) in self.tallies[group.index() * level.quantities..].iter_mut().zip(level.load(node))
        {
            tally.excess += load;
        }
        if !level.sets.of(node).is_empty() {
            self.faults[group] += self.sets.add(&level.sets, node, group, 1);
        }
    }

    #[inline]
    fn count_border(&mut self, node: Node) {
        let group = self.labels[node];
        let mut foreign = 0;
        let mut cut = 0;
        for (other, weight) in self.level.arcs.edges(node) {
            let is_foreign = (self.labels[other] != group) & (self.labels[other] != WALL);
            foreign += u32::from(is_foreign);
            cut += i64::from(is_foreign) * weight;
        }
        if foreign > 0 {
            self.rims[node].foreign = foreign;
            self.score.border += cut;
            self.join_border(node);
        }
    }

    /// Costs are known only for cells, so this is for the finest level.
    pub fn set_costs(&mut self, costs: &'a Costs, meter: &Meter) -> Result<(), Stop> {
        self.costs = costs;
        let nodes = self.level.nodes().take_while(|_| !costs.is_empty());
        meter.for_each(nodes, 2, |node| self.score.cost += costs.of(node, self.labels[node]))
    }

    /// By quantity.
    #[inline]
    pub fn tallies_of(&self, group: GroupId) -> &[Tally] {
        &self.tallies[group.index() * self.level.quantities..][..self.level.quantities]
    }

    /// What a group holds of the leading quantity.
    pub fn leading_amount(&self, group: GroupId) -> i64 {
        let lead = self.targets.lead;
        self.targets.of(group)[lead].least + self.tallies_of(group)[lead].excess
    }

    #[inline]
    pub fn is_valid(&self) -> bool {
        self.invalid == 0
    }

    #[inline]
    pub fn is_valid_group(&self, group: GroupId) -> bool {
        self.faults[group] == 0
    }

    #[inline]
    pub fn is_hub(&self, node: Node) -> bool {
        self.level.ring.is_none() && self.level.arcs.degree(node) > self.hub_degree
    }

    #[inline]
    pub fn is_on_border(&self, node: Node) -> bool {
        self.rims[node].foreign > 0
    }

    #[inline]
    pub fn is_movable(&self, node: Node) -> bool {
        self.level.pin(node).is_none() && !self.is_hub(node)
    }

    /// The mean weight of the edges between groups, which is the scale of what a move gains or loses.
    pub fn grain(&self) -> f64 {
        if !self.level.arcs.is_weighted {
            return 1.0;
        }
        let ends: u64 = self.borders.iter().flatten().map(|&node| u64::from(self.rims[node].foreign)).sum();
        (2.0 * self.score.border as f64 / ends.max(1) as f64).max(1.0)
    }

    /// The groups next to a group, with repeats.
    pub fn neighbours_of(&self, group: GroupId) -> impl Iterator<Item = GroupId> {
        let around = self.borders[group]
            .iter()
            .filter(|&&node| !self.is_hub(node))
            .flat_map(|&node| self.level.around(node));
        around.map(|other| self.labels[other]).filter(move |&other| other != group && other != WALL)
    }

    #[inline]
    pub fn touches(&self, node: Node, group: GroupId) -> bool {
        self.level.around(node).fold(false, |touches, other| touches | (self.labels[other] == group))
    }

    /// What a move adds to the border.
    #[inline]
    pub fn added_border(&self, Flip { node, from, to }: Flip) -> i64 {
        let sign = |group: GroupId| i64::from(group == from) - i64::from(group == to);
        self.level.arcs.edges(node).map(|(other, weight)| sign(self.labels[other]) * weight).sum()
    }

    /// What these moves together add to the faults in sets.
    pub fn added_set_faults(&mut self, flips: impl DoubleEndedIterator<Item = Flip> + Clone) -> i64 {
        let sets = &self.level.sets;
        let before = self.sets.faults;
        if sets.members.is_empty() {
            return 0;
        }
        let mut shift = |node, from, to| {
            self.sets.add(sets, node, from, -1);
            self.sets.add(sets, node, to, 1);
            self.sets.faults
        };
        let after = flips.clone().fold(before, |_, flip| shift(flip.node, flip.from, flip.to));
        flips.rev().for_each(|flip| _ = shift(flip.node, flip.to, flip.from));
        after - before
    }

    /// The same if the nodes in `moving` went to this group.
    pub fn added_set_faults_of_moving(&mut self, to: GroupId) -> i64 {
        let from = self.labels[self.moving[0]];
        let moving = std::mem::take(&mut self.moving);
        let added = self.added_set_faults(moving.iter().map(|&node| Flip { node, from, to }));
        self.moving = moving;
        added
    }

    /// Moves a node. The caller sees to it that groups end up connected.
    pub fn flip(&mut self, node: Node, to: GroupId) {
        let level = self.level;
        let from = self.labels[node];
        self.add_load(node, from, -1);
        self.add_load(node, to, 1);
        self.leave_border(node);
        self.labels[node] = to;
        self.score.cost += self.costs.added(node, from, to);
        let mut foreign = self.rims[node].foreign;
        for (other, weight) in level.arcs.edges(node) {
            if self.labels[other] == from {
                foreign += 1;
                self.score.border += weight;
                self.rims[other].foreign += 1;
                if self.rims[other].foreign == 1 {
                    self.join_border(other);
                }
            } else if self.labels[other] == to {
                foreign -= 1;
                self.score.border -= weight;
                self.rims[other].foreign -= 1;
                if self.rims[other].foreign == 0 {
                    self.leave_border(other);
                }
            }
        }
        self.rims[node].foreign = foreign;
        if foreign > 0 {
            self.join_border(node);
        }
    }

    /// Changes only a node's label and the amounts, to see what would come of it. It must be taken back before any
    /// [`flip`](Self::flip).
    #[inline]
    pub fn sketch(&mut self, Flip { node, from, to }: Flip) {
        self.labels[node] = to;
        for (quantity, load) in self.level.load(node).iter().enumerate() {
            self.tallies[from.index() * self.level.quantities + quantity].excess -= load;
            self.tallies[to.index() * self.level.quantities + quantity].excess += load;
        }
    }

    /// Makes all of these moves, unless that would break a set or leave a group empty or in pieces.
    pub fn try_flips(&mut self, flips: &[Flip], meter: &Meter) -> bool {
        if !self.takers_touch(flips, meter) {
            return false;
        }
        let set_faults = self.sets.faults;
        let mut is_each_safe = flips.len() <= MOST_SINGLE_CHECKS;
        for flip in flips {
            is_each_safe =
                is_each_safe && self.touches(flip.node, flip.to) && self.is_simple(flip.node, meter);
            self.flip(flip.node, flip.to);
            meter.charge(30 + 5 * self.level.arcs.degree(flip.node) as Work);
        }
        let is_kept =
            self.sets.faults <= set_faults && (is_each_safe || self.are_connected_after(flips, meter));
        for flip in flips.iter().rev().take_while(|_| !is_kept) {
            self.flip(flip.node, flip.from);
        }
        is_kept
    }

    /// Whether each group that would take nodes touches one of them now. A minimum cut does not see to that, least of all
    /// across edges of weight 0, and a search from the moved nodes would never meet the rest of such a group.
    fn takers_touch(&self, flips: &[Flip], meter: &Meter) -> bool {
        let mut touching = SmallVec::<[GroupId; 8]>::new();
        for flip in flips {
            if !touching.contains(&flip.to) && self.touches(flip.node, flip.to) {
                touching.push(flip.to);
            }
        }
        meter.charge(4 * flips.len() as Work);
        flips.iter().all(|flip| touching.contains(&flip.to))
    }

    /// Each piece of a group that these moves have changed has a node at or next to one of them.
    fn are_connected_after(&mut self, flips: &[Flip], meter: &Meter) -> bool {
        let level = self.level;
        let labels = &self.labels;
        let mut groups = Vec::with_capacity(2 * flips.len());
        for flip in flips {
            groups.extend_from_slice(&[flip.from.0, flip.to.0]);
        }
        groups.sort_unstable();
        groups.dedup();
        groups.into_iter().map(GroupId).all(|group| {
            let members = |near: Node| {
                meter.charge(8 + 3 * level.arcs.degree(near) as Work);
                level.around(near).filter(move |&other| labels[other] == group)
            };
            let near = flips.iter().filter(|flip| flip.from == group || flip.to == group);
            let seeds = near
                .flat_map(|flip| members(flip.node).chain((labels[flip.node] == group).then_some(flip.node)));
            self.floods.spread(seeds, FLOOD_PER_FLIP * (flips.len() + 20), members);
            self.floods.is_whole()
        })
    }

    pub fn flip_moving(&mut self, to: GroupId, meter: &Meter) {
        meter.charge(50 * self.moving.len() as Work);
        for index in 0..self.moving.len() {
            self.flip(self.moving[index], to);
        }
    }

    #[inline]
    fn add_load(&mut self, node: Node, group: GroupId, sign: i64) {
        let level = self.level;
        let before = self.faults[group];
        let mut faults = before;
        for (tally, load) in self.tallies[group.index() * level.quantities..].iter_mut().zip(level.load(node))
        {
            faults -= i32::from(tally.excess as u64 > tally.room as u64);
            tally.excess += sign * load;
            faults += i32::from(tally.excess as u64 > tally.room as u64);
        }
        if !level.sets.of(node).is_empty() {
            faults += self.sets.add(&level.sets, node, group, sign as i32);
        }
        self.faults[group] = faults;
        self.invalid = self.invalid + usize::from(faults > 0) - usize::from(before > 0);
    }

    #[inline]
    fn join_border(&mut self, node: Node) {
        let border = &mut self.borders[self.labels[node]];
        self.rims[node].place = border.len() as u32;
        border.push(node);
    }

    #[inline]
    fn leave_border(&mut self, node: Node) {
        let place = std::mem::replace(&mut self.rims[node].place, OFF_BORDER);
        if place != OFF_BORDER {
            let border = &mut self.borders[self.labels[node]];
            border.swap_remove(place as usize);
            if let Some(&moved) = border.get(place as usize) {
                self.rims[moved].place = place;
            }
        }
    }

    /// Whether a look around shows that a node's group would be in one piece without it, and not empty.
    #[inline]
    pub fn is_simple(&mut self, node: Node, meter: &Meter) -> bool {
        match self.level.ring {
            Some(ring) => ring.contact(&self.labels, node, self.labels[node]).is_simple,
            None => self.nearby.joins_neighbours(self.level, &self.labels, node, meter),
        }
    }

    /// Fills `moving` with all that must go if the node does, and returns whether that may go.
    pub fn gather_move(&mut self, node: Node, flood_limit: usize, meter: &Meter) -> bool {
        self.moving.clear();
        self.moving.push(node);
        self.is_simple(node, meter) || self.gather_dangling(node, flood_limit, meter)
    }

    /// Fills `moving` with the node and the parts of its group that only hang on through it. Returns whether a flood of
    /// `limit` nodes could tell, and the group would keep a connected rest with all its pins.
    pub fn gather_dangling(&mut self, node: Node, limit: usize, meter: &Meter) -> bool {
        let level = self.level;
        let labels = &self.labels;
        let group = self.labels[node];
        let members = |near: Node| {
            meter.charge(8 + 2 * level.arcs.degree(near) as Work);
            level.around(near).filter(move |&other| labels[other] == group && other != node)
        };
        let is_pinned = |member: Node| level.pin(member).is_some();
        if !self.floods.spread(members(node), limit, members) || self.floods.reached() == 0 {
            return false;
        }
        // If a piece that was closed has the pins, that one stays, and the one that is still open has to go.
        let keeps_closed =
            !level.pins.is_empty() && self.floods.pieces().any(|mut piece| piece.any(is_pinned));
        if keeps_closed && !self.floods.finish(limit, members) {
            return false;
        }
        self.moving.clear();
        self.moving.push(node);
        let mut pinned_pieces = 0;
        for piece in self.floods.pieces() {
            if keeps_closed && piece.clone().any(is_pinned) {
                pinned_pieces += 1;
            } else {
                self.moving.extend(piece);
            }
        }
        pinned_pieces <= 1
    }
}
