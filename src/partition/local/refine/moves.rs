//! The moves of annealing: flip a node to a neighbouring group, take along what dangles from it, or swap two.

use super::energy::Energy;
use crate::partition::graph::GroupId;
use crate::partition::local::level::WALL;
use crate::partition::local::params::{ENERGY, MOVES, MoveMix};
use crate::partition::local::parts::{Flip, Parts};
use crate::runtime::{Meter, Random, Stop, Work};

/// The turns that each group has in a sweep.
const SWEEP_ROUNDS: usize = 8;

/// Makes moves by the Metropolis rule.
pub struct Annealer<'s, 'a> {
    pub parts: &'s mut Parts<'a>,
    pub energy: Energy,
    pub mix: MoveMix,
    /// The groups whose borders get proposals. One may stand here several times.
    pub active: Vec<GroupId>,
    pub random: &'s mut Random,
    pub meter: &'s Meter,
    /// By quantity: what the move under consideration carries.
    load: Vec<i64>,
    /// What it takes to weigh a move.
    weighing: Work,
}

/// What a flip does to the border.
#[derive(Clone, Copy)]
struct Glance {
    /// The change in the energy of the border, and of costs.
    change: f64,
    /// Whether the group stays connected, if the ring test tells.
    is_simple: Option<bool>,
}

impl<'s, 'a> Annealer<'s, 'a> {
    pub fn new(
        parts: &'s mut Parts<'a>,
        energy: Energy,
        mix: MoveMix,
        random: &'s mut Random,
        meter: &'s Meter,
    ) -> Self {
        let level = parts.level;
        let active = parts.targets.groups().collect();
        let beyond_lattice = if level.ring.is_some() { 0 } else { 2 * level.mean_degree() };
        let weighing =
            (3 + 6 * level.quantities + beyond_lattice + 30 * usize::from(!level.sets.members.is_empty()))
                as Work;
        Self { parts, energy, mix, active, random, meter, load: vec![0; level.quantities], weighing }
    }

    /// The nodes on the borders of the active groups.
    pub fn active_border(&self) -> usize {
        self.active.iter().map(|&group| self.parts.borders[group].len()).sum()
    }

    /// Makes `count` proposals to the active groups, or fewer if `until_valid` and every group becomes so.
    pub fn propose(&mut self, count: usize, until_valid: bool) -> Result<(), Stop> {
        for _ in 0..count {
            if until_valid && self.parts.is_valid() {
                break;
            }
            if let Some(flip) = self.draw() {
                self.consider(flip);
            }
            self.meter.spend(10)?;
        }
        Ok(())
    }

    /// Proposes about one move for each node on a border.
    pub fn sweep(&mut self) -> Result<(), Stop> {
        // Every group has a few proposals in turn, so that none gives much away before it can take.
        for round in 0..SWEEP_ROUNDS {
            for group in self.parts.targets.groups() {
                for _ in 0..(self.parts.borders[group].len() + round) / SWEEP_ROUNDS {
                    if let Some(flip) = self.draw_from(group) {
                        self.consider(flip);
                    }
                    self.meter.spend(15)?;
                }
            }
        }
        Ok(())
    }

    /// A node of this group, and a group that it touches.
    #[inline]
    fn draw_from(&mut self, from: GroupId) -> Option<Flip> {
        let parts = &*self.parts;
        let bits = self.random.bits();
        let node = *parts.borders[from]
            .get(among(parts.borders[from].len(), bits))
            .filter(|&&node| parts.is_movable(node))?;
        let foreign =
            parts.level.around(node).map(|other| parts.labels[other]).filter(|&to| to != from && to != WALL);
        let to = foreign.max_by_key(|to| (to.0 + 1).wrapping_mul((bits >> 32) as u32 | 1))?;
        Some(Flip { node, from, to })
    }

    /// An edge at the border of an active group, which both gives and takes.
    #[inline]
    fn draw(&mut self) -> Option<Flip> {
        let parts = &*self.parts;
        let bits = self.random.bits();
        let border = &parts.borders[self.active[among(self.active.len(), bits)]];
        let arcs = &parts.level.arcs;
        let inside = *border.get(among(border.len(), bits >> 24))?;
        let outside = arcs.nth(inside, among(arcs.degree(inside), bits >> 48 << 9));
        if parts.labels[outside] == parts.labels[inside] || parts.labels[outside] == WALL {
            return None;
        }
        let (node, other) = if bits >> 63 == 0 { (inside, outside) } else { (outside, inside) };
        parts.is_movable(node).then(|| Flip { node, from: parts.labels[node], to: parts.labels[other] })
    }

    fn consider(&mut self, flip: Flip) {
        let Flip { node, from, to } = flip;
        let dice = self.random.bits() as u32;
        let mix = self.mix;
        let roll = dice & 0xff;
        let glance = self.glance(flip);
        self.meter.charge(10);
        if glance.is_simple == Some(false) && roll >= mix.flood {
            return;
        }
        // The most energy that the move may cost.
        let allowance = self.random.exponential();
        let change = glance.change
            + self.set_change(&[flip])
            + self.energy.change(self.parts, from, to, self.parts.level.load(node));
        let is_worth_it = change < allowance;
        self.meter.charge(self.weighing);
        if !is_worth_it && roll >= mix.swap.max(mix.long_shot) {
            return;
        }
        let is_simple = glance.is_simple.unwrap_or_else(|| self.parts.is_simple(node, self.meter));
        if is_simple && is_worth_it {
            self.meter.charge(25 + 2 * self.weighing);
            self.parts.flip(node, to);
            self.energy.refresh(self.parts, [from, to]);
        } else if is_simple && roll < mix.swap {
            self.swap(flip, allowance - glance.change, dice >> 8);
        } else if !is_simple && roll < if is_worth_it { mix.flood } else { mix.long_shot } {
            let limit = MOVES.flood_limit << (dice >> 8).trailing_zeros().min(MOVES.flood_doublings);
            if self.parts.gather_dangling(node, limit, self.meter) {
                self.move_together(flip, allowance);
            }
        }
    }

    #[expect(clippy::inline_always, reason = "the innermost loop; the compiler leaves it out of line")]
    #[inline(always)]
    fn glance(&self, flip: Flip) -> Glance {
        let parts = &*self.parts;
        let energy = &self.energy;
        let costs = if parts.costs.is_empty() {
            0.0
        } else {
            energy.cost * parts.costs.reduced(flip.node, parts.level.load(flip.node), flip.from, flip.to)
        };
        let Some(ring) = parts.level.ring else {
            return Glance {
                change: costs + energy.border * parts.added_border(flip) as f64,
                is_simple: None,
            };
        };
        let old = ring.contact(&parts.labels, flip.node, flip.from);
        let new = ring.contact(&parts.labels, flip.node, flip.to);
        let border = if parts.level.arcs.is_weighted {
            parts.added_border(flip) as f64
        } else {
            f64::from(old.sides - new.sides)
        };
        Glance {
            change: costs + energy.border * border + energy.corner * f64::from(old.corners - new.corners),
            is_simple: Some(old.is_simple),
        }
    }

    /// A move that leaves more sets broken is never made, and one that leaves fewer always is. A group often reaches a cell
    /// by a thin arm, which would draw back for good at the first slip.
    #[inline]
    fn set_change(&mut self, flips: &[Flip]) -> f64 {
        if self.parts.level.sets.members.is_empty() {
            0.0
        } else {
            ENERGY.broken_set * self.parts.added_set_faults(flips.iter().copied()) as f64
        }
    }

    /// Moves the nodes in `moving`, if that costs less than `allowance`.
    fn move_together(&mut self, Flip { from, to, .. }: Flip, allowance: f64) {
        let mut change = ENERGY.broken_set * self.parts.added_set_faults_of_moving(to) as f64;
        self.load.fill(0);
        for index in 0..self.parts.moving.len() {
            let node = self.parts.moving[index];
            self.load.iter_mut().zip(self.parts.level.load(node)).for_each(|(all, load)| *all += load);
            change += self.glance(Flip { node, from, to }).change;
            self.parts.labels[node] = to;
        }
        for &node in &self.parts.moving {
            self.parts.labels[node] = from;
        }
        self.meter.charge((5 + self.weighing) * self.parts.moving.len() as Work);
        if change + self.energy.change(self.parts, from, to, &self.load) < allowance {
            self.parts.flip_moving(to, self.meter);
            self.energy.refresh(self.parts, [from, to]);
        }
    }

    /// Looks along the other group's border for a node to take in exchange, for less than `allowance`.
    fn swap(&mut self, given: Flip, allowance: f64, dice: u32) {
        let Flip { node, from, to } = given;
        let len = self.parts.borders[to].len();
        let mut place = among(len, dice.into());
        let mut partner = None;
        self.parts.labels[node] = to;
        for _ in 0..len.min(MOVES.swap_scan) {
            let taken = Flip { node: self.parts.borders[to][place], from: to, to: from };
            place = if place + 1 == len { 0 } else { place + 1 };
            self.meter.charge(5);
            if self.parts.is_movable(taken.node)
                && self.parts.touches(taken.node, from)
                && self.is_partner(given, taken, allowance)
            {
                partner = Some(taken.node);
                break;
            }
        }
        self.parts.labels[node] = from;
        if let Some(partner) = partner {
            self.meter.charge(100);
            self.parts.flip(node, to);
            self.parts.flip(partner, from);
            self.energy.refresh(self.parts, [from, to]);
        }
    }

    #[inline]
    fn is_partner(&mut self, given: Flip, taken: Flip, allowance: f64) -> bool {
        let level = self.parts.level;
        for ((net, given), taken) in
            self.load.iter_mut().zip(level.load(given.node)).zip(level.load(taken.node))
        {
            *net = given - taken;
        }
        self.meter.charge(self.weighing);
        let change = self.energy.change(self.parts, given.from, given.to, &self.load);
        // On a lattice, the border seldom gains more than this.
        if level.ring.is_some()
            && !level.arcs.is_weighted
            && change - 2.0 * (self.energy.border + self.energy.corner) >= allowance
        {
            return false;
        }
        self.meter.charge(15);
        let glance = self.glance(taken);
        change + glance.change + self.set_change(&[given, taken]) < allowance
            && glance.is_simple.unwrap_or_else(|| self.parts.is_simple(taken.node, self.meter))
    }
}

/// The place below `len` that the low 24 of some random bits choose.
#[inline]
fn among(len: usize, bits: u64) -> usize {
    (((bits & 0xff_ffff) * len as u64) >> 24) as usize
}
