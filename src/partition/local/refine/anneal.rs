//! Simulated annealing (Kirkpatrick, Gelatt and Vecchi, 1983) of the borders between groups.
//!
//! A step proposes to move a random node on a border to the group beyond it. If that lowers the [`Energy`], the move is
//! made. If it raises the energy by d, the move is made with a chance of e⁻ᵈ, which is the Metropolis rule. These uphill
//! moves let the groups get out of states that no single move improves.
//!
//! Here each group should have a size of 3 and a sum of 15:
//!
//! ```text
//! 1a 5a 6b          1a 5a 6b       Group a has 2 cells and a sum of 6, and b has 4 cells
//! 7c 9b 0b    →     7c 9a 0b       and a sum of 24. Moving the 9 in the centre mends all four errors.
//! 8c 0c 9b          8c 0c 9b
//! ```
//!
//! There are three kinds of move, and none cuts a group in two, empties it or takes a pin from it:
//!
//! - a *flip* moves one node that its group can spare;
//! - a *swap* flips one node each way, which keeps both sizes as they are;
//! - a node that holds its group together moves with all that hangs from it.
//!
//! So under the plain rules only the amounts can be wrong, and the first state with all of them in their windows is an answer.
//! Annealing can never prove that there is none. A proposal takes about 20 ns on a lattice, on average.
//!
//! [`settle`] anneals at one temperature to get near the windows, and [`focus`](super::focus) then removes the last errors.
//! [`cool`] lowers the temperature to shorten the borders.

use super::energy::{Energy, Weights};
use super::schedule::{AnnealingSchedule, LARGE_GROUP, MoveMix};
use crate::partition::graph::GroupId;
use crate::partition::local::level::WALL;
use crate::partition::local::parts::{Flip, Parts};
use crate::partition::local::{Attempted, GaveUp};
use crate::runtime::{Meter, Random, Stop, Work, cost};

/// The most moves that annealing proposes before it lets another engine have a turn.
pub const BATCH: usize = 5000;

/// One pass of annealing over all borders is split into this many turns for each group, so that none gives many nodes away
/// before it can take any.
const SWEEP_ROUNDS: usize = 8;

/// To swap a node with another group, at most this many nodes of that group's border are tried as the one to take in exchange.
const SWAP_SCAN: usize = 12;

/// The nodes that a flood may expand to find the pieces that a node's move would cut off from its group. That limit is doubled
/// with a chance of a half, again and again up to `FLOOD_DOUBLINGS` times, to find long arms and loops.
const FLOOD_LIMIT: usize = 32;
const FLOOD_DOUBLINGS: u32 = 10;

/// The energy of breaking a rule that cells be together or apart, which no gain of a move can outweigh. A group often reaches
/// such a cell by a thin arm, which would draw back for good if it could ever let go.
const BROKEN_SET: f64 = 1e7;

/// The measured work of drawing a move, of finding its change in border, and of making it beyond finding its change in energy.
const DRAW_WORK: Work = 10;
const GLANCE_WORK: Work = 10;
const FLIP_WORK: Work = 25;

/// Makes moves by the Metropolis rule.
pub struct Annealer<'s, 'a> {
    pub parts: &'s mut Parts<'a>,
    pub energy: Energy,
    mix: MoveMix,
    /// The groups at whose borders moves are proposed. One that is listed twice gets twice as many.
    pub active: Vec<GroupId>,
    pub random: &'s mut Random,
    pub meter: &'s Meter,
    /// What the move under consideration carries of each quantity.
    load: Vec<i64>,
    /// The work of finding one move's change in energy.
    weighing: Work,
}

/// What a node's neighbours alone tell of moving it to another group.
#[derive(Clone, Copy)]
struct Glance {
    /// The change in the energy of the border and of the costs.
    change: f64,
    /// Whether the node's group stays connected. Only a lattice tells that at no extra cost.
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
        let mut weighing = cost::SCAN + cost::times(level.quantities, cost::TOUCH + 1);
        if level.ring.is_none() {
            weighing += cost::times(level.mean_degree(), cost::SCAN);
        }
        if !level.sets.members.is_empty() {
            weighing += cost::HASH;
        }
        Self { parts, energy, mix, active, random, meter, load: vec![0; level.quantities], weighing }
    }

    /// The number of nodes on the borders of the active groups.
    pub fn active_border(&self) -> usize {
        self.active.iter().map(|&group| self.parts.borders[group].len()).sum()
    }

    pub fn set_weights(&mut self, weights: &Weights) {
        self.energy.set_weights(self.parts, weights, self.meter);
    }

    /// Proposes `count` moves at the borders of the groups in `active`. On the cells it stops as soon as every group is valid.
    pub fn propose(&mut self, count: usize) -> Result<(), Stop> {
        let is_finest = self.parts.level.height == 0;
        for _ in 0..count {
            if is_finest && self.parts.is_valid() {
                break;
            }
            if let Some(flip) = self.draw_at_active_border() {
                self.consider(flip);
            }
            self.meter.spend(DRAW_WORK)?;
        }
        Ok(())
    }

    /// Proposes about one move for each node on any border.
    fn sweep(&mut self) -> Result<(), Stop> {
        for round in 0..SWEEP_ROUNDS {
            for group in self.parts.targets.groups() {
                for _ in 0..(self.parts.borders[group].len() + round) / SWEEP_ROUNDS {
                    if let Some(flip) = self.draw_from(group) {
                        self.consider(flip);
                    }
                    self.meter.spend(DRAW_WORK + cost::TOUCH)?;
                }
            }
        }
        Ok(())
    }

    /// Draws a node on a group's border, and one of the other groups that it touches.
    #[inline]
    fn draw_from(&mut self, from: GroupId) -> Option<Flip> {
        let parts = &*self.parts;
        let bits = self.random.bits();
        let border = &parts.borders[from];
        let node = *border.get(among(border.len(), bits)).filter(|&&node| parts.is_movable(node))?;
        let labels = parts.level.around(node).map(|other| parts.labels[other]);
        // Multiplying by a random odd number puts the groups in a random order.
        let shuffled = |to: &GroupId| (to.0 + 1).wrapping_mul((bits >> 32) as u32 | 1);
        let to = labels.filter(|&to| to != from && to != WALL).max_by_key(shuffled)?;
        Some(Flip { node, from, to })
    }

    /// Draws an edge across the border of an active group, and proposes to move one end to the other end's group. Different bits
    /// of one random word choose the group, the border node, the edge, and the end that moves.
    #[inline]
    fn draw_at_active_border(&mut self) -> Option<Flip> {
        let parts = &*self.parts;
        let arcs = &parts.level.arcs;
        let bits = self.random.bits();
        let border = &parts.borders[self.active[among(self.active.len(), bits)]];
        let inside = *border.get(among(border.len(), bits >> 24))?;
        let outside = arcs.nth(inside, among(arcs.degree(inside), bits >> 48 << 9));
        if parts.labels[outside] == parts.labels[inside] || parts.labels[outside] == WALL {
            return None;
        }
        let (node, other) = if bits >> 63 == 0 { (inside, outside) } else { (outside, inside) };
        parts.is_movable(node).then(|| Flip { node, from: parts.labels[node], to: parts.labels[other] })
    }

    /// Moves one node if the Metropolis rule allows it. Now and then it tries a swap instead, or takes along what the move
    /// would cut off.
    fn consider(&mut self, flip: Flip) {
        let Flip { node, from, to } = flip;
        let mix = self.mix;
        let bits = self.random.bits() as u32;
        let roll = bits & 0xff;
        let spare_bits = bits >> 8;
        let glance = self.glance(flip);
        self.meter.charge(GLANCE_WORK);
        if glance.is_simple == Some(false) && roll >= mix.flood {
            return;
        }
        // The Metropolis rule accepts a rise in energy of d with a chance of e⁻ᵈ. That is the same as accepting any rise below an
        // exponentially distributed random number.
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
            self.meter.charge(FLIP_WORK + 2 * self.weighing);
            self.parts.flip(node, to);
            self.energy.refresh(self.parts, [from, to]);
        } else if is_simple && roll < mix.swap {
            self.swap(flip, allowance - glance.change, spare_bits);
        } else if !is_simple && roll < if is_worth_it { mix.flood } else { mix.long_shot } {
            let limit = FLOOD_LIMIT << spare_bits.trailing_zeros().min(FLOOD_DOUBLINGS);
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

    /// What some moves add to the energy by breaking or mending the rules that cells be together or apart.
    #[inline]
    fn set_change(&mut self, flips: &[Flip]) -> f64 {
        if self.parts.level.sets.members.is_empty() {
            0.0
        } else {
            BROKEN_SET * self.parts.added_set_faults(flips.iter().copied()) as f64
        }
    }

    /// Moves the nodes in `parts.moving`, which are one node and all that its move cuts off, if that adds less energy than
    /// `allowance`.
    fn move_together(&mut self, Flip { from, to, .. }: Flip, allowance: f64) {
        let mut change = BROKEN_SET * self.parts.added_set_faults_of_moving(to) as f64;
        self.load.fill(0);
        // Each node is looked at with the earlier ones already relabelled, so that their changes add up.
        for index in 0..self.parts.moving.len() {
            let node = self.parts.moving[index];
            self.load.iter_mut().zip(self.parts.level.load(node)).for_each(|(all, load)| *all += load);
            change += self.glance(Flip { node, from, to }).change;
            self.parts.labels[node] = to;
        }
        for &node in &self.parts.moving {
            self.parts.labels[node] = from;
        }
        self.meter.charge(cost::times(self.parts.moving.len(), cost::TOUCH + self.weighing));
        if change + self.energy.change(self.parts, from, to, &self.load) < allowance {
            self.parts.flip_moving(to, self.meter);
            self.energy.refresh(self.parts, [from, to]);
        }
    }

    /// Looks along the other group's border for a node to take in exchange, and swaps if that costs less than `allowance`.
    fn swap(&mut self, given: Flip, allowance: f64, bits: u32) {
        let Flip { node, from, to } = given;
        let len = self.parts.borders[to].len();
        let mut index = among(len, bits.into());
        let mut partner = None;
        self.parts.labels[node] = to;
        for _ in 0..len.min(SWAP_SCAN) {
            let taken = Flip { node: self.parts.borders[to][index], from: to, to: from };
            index = if index + 1 == len { 0 } else { index + 1 };
            self.meter.charge(cost::TOUCH);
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
            self.meter.charge(4 * FLIP_WORK);
            self.parts.flip(node, to);
            self.parts.flip(partner, from);
            self.energy.refresh(self.parts, [from, to]);
        }
    }

    /// Whether a swap of these two costs less than `allowance`, and keeps the second node's group connected.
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
        // On a lattice without weights, moving a cell seldom saves more border than two sides and two corners. That rules most
        // swaps out before their border is worked out.
        let is_plain_lattice = level.ring.is_some() && !level.arcs.is_weighted;
        if is_plain_lattice && change - 2.0 * (self.energy.border + self.energy.corner) >= allowance {
            return false;
        }
        self.meter.charge(cost::VISIT);
        let glance = self.glance(taken);
        change + glance.change + self.set_change(&[given, taken]) < allowance
            && glance.is_simple.unwrap_or_else(|| self.parts.is_simple(taken.node, self.meter))
    }

    fn update_prices(&mut self, rates: &Weights, speed: f64) -> Result<(), Stop> {
        for group in self.parts.targets.groups() {
            self.energy.update_prices(self.parts, group, rates, speed);
            self.meter.spend(cost::times(self.parts.level.quantities, cost::VISIT))?;
        }
        Ok(())
    }
}

/// The index below `len` that the low 24 of some random bits choose.
#[inline]
fn among(len: usize, bits: u64) -> usize {
    (((bits & 0xff_ffff) * len as u64) >> 24) as usize
}

/// [`settle`] makes at most this many passes over the borders on the coarsest level. It ends sooner if the groups' distance
/// from their windows has not fallen by a tenth in `SETTLING_PATIENCE` passes.
const SETTLING_SWEEPS: f64 = 1000.0;
const SETTLING_PATIENCE: f64 = 60.0;

/// The chances of the costlier moves on a coarse level, where nodes differ too much to swap. Floods are kept rare, since they
/// would otherwise take half the time on a map whose values rise from one side to the other.
const COARSE_MIX: MoveMix = MoveMix { flood: 32, long_shot: 8, swap: 0 };

/// Brings the groups near their windows, at one temperature. It gives up if large groups stay far off, since they are then
/// in each other's way, and a new start is quicker.
pub async fn settle(
    parts: &mut Parts<'_>,
    persistence: f64,
    random: &mut Random,
    meter: &Meter,
) -> Attempted<()> {
    let schedule = AnnealingSchedule::of(parts.targets);
    let settling = schedule.settling;
    let is_finest = parts.level.height == 0;
    let mut weights = schedule.first;
    let mut mix = MoveMix { swap: 0, ..schedule.mix };
    if !is_finest {
        weights.border = settling.coarse_border;
        mix = COARSE_MIX;
    }
    // On each finer level a pass over the borders takes longer and has less left to do, so fewer passes are made.
    let (fewest_sweeps, halvings) = match parts.levels_passed {
        0 => (8, 0),
        passed => (3, (2 * passed + 1).min(6)),
    };
    let most_sweeps = (SETTLING_SWEEPS * persistence) as usize >> halvings;
    let patience = (SETTLING_PATIENCE * persistence) as usize;
    let energy = Energy::for_finding(parts, meter)?;
    let mut annealer = Annealer::new(parts, energy, mix, random, meter);
    annealer.set_weights(&weights);
    // The groups' distance from their windows is averaged over the last few passes, since it swings from one to the next.
    let mut error = 2.0 * settling.settled_error;
    let mut error_to_beat = f64::INFINITY;
    let mut last_progress = 0;
    for sweep in 0..most_sweeps {
        let proposals = 4 * annealer.active_border();
        for made in (0..proposals).step_by(BATCH) {
            annealer.propose(BATCH.min(proposals - made))?;
            meter.pause().await?;
        }
        annealer.update_prices(&weights, settling.price_speed)?;
        error = 0.7 * error + 0.3 * annealer.energy.mean_error(annealer.parts);
        if is_finest && annealer.parts.is_valid() || sweep >= fewest_sweeps && error < settling.settled_error
        {
            return Ok(());
        }
        if sweep >= fewest_sweeps && error < error_to_beat {
            error_to_beat = 0.9 * error;
            last_progress = sweep;
        } else if sweep > last_progress + patience {
            break;
        }
    }
    let is_jammed = parts.targets.mean_size() >= LARGE_GROUP && error >= 2.0 * settling.settled_error;
    if is_jammed { Err(GaveUp) } else { Ok(()) }
}

/// How hot the annealing that shortens borders begins, and how long it lasts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cooling {
    /// Too cool to bend a straight border, so it only smooths steps and corners.
    Gentle,
    /// Hot enough to move whole borders.
    Hot,
    /// A brief cooling of groups that were just made by straight cuts, so that several such starts can be compared.
    AfterCutting,
    /// A brief cooling for groups that were grown from seeds. They are far from balance, so errors weigh little at first.
    AfterGrowing,
}

/// The weights of the energy at each stage of the annealing that shortens borders. Higher weights are a lower temperature.
struct Temperatures {
    after_growing: Weights,
    hot: Weights,
    gentle: Weights,
    cold: Weights,
    /// The weights for the last passes of annealing, in which hardly a move that lengthens the border is made.
    frozen: Weights,
}

const fn weights(border: f64, size: f64, sum: f64) -> Weights {
    Weights { border, corner: 0.15, size, sum, flat: 0.0 }
}

const ONE_QUANTITY: Temperatures = Temperatures {
    after_growing: weights(1.2, 0.004, 0.004),
    hot: weights(2.2, 0.036, 0.036),
    gentle: weights(4.0, 0.03, 0.03),
    cold: weights(5.0, 0.6, 0.6),
    frozen: weights(8.0, 1.4, 1.4),
};

/// The weights for groups that balance a size and a sum at once. A group that has lost its share of the high values doesn't win
/// it back, so errors weigh more from the start.
const TWO_QUANTITIES: Temperatures = Temperatures {
    after_growing: weights(1.1, 0.19, 0.1),
    hot: weights(1.1, 0.19, 0.1),
    gentle: weights(2.0, 0.19, 0.1),
    cold: weights(2.5, 1.4, 0.7),
    frozen: weights(5.0, 3.2, 1.6),
};

const COOLING_MIX: MoveMix = MoveMix { flood: 256, long_shot: 12, swap: 0 };

/// How fast a group's price for a quantity rises while it holds too much, or falls while it holds too little, during [`cool`].
const COOLING_RATES: Weights = weights(0.0, 0.025, 0.012);

/// Annealing that shortens borders ends with this many passes at its lowest temperature.
const FROZEN_SWEEPS: usize = 2;

/// Annealing that only shows how good a new start is makes at most this many passes over the borders.
const BRIEF_SWEEPS: f64 = 40.0;

/// Each coarser level has fewer nodes on its borders, so annealing makes this many times more passes over them.
const COARSER_SWEEPS: f64 = 1.15;

/// A level is annealed again while the average group misses its windows by more than this many typical nodes.
const COOLED_ERROR: f64 = 2.0;

/// Shortens the borders by cooling. Unless the cooling is gentle, it is repeated for as long as that brings large errors down.
pub fn cool(
    parts: &mut Parts,
    cooling: Cooling,
    sweeps: f64,
    heat: f64,
    random: &mut Random,
    meter: &Meter,
) -> Result<(), Stop> {
    let temperatures = if parts.targets.second().is_some() { &TWO_QUANTITIES } else { &ONE_QUANTITY };
    let sweeps = sweeps * libm::pow(COARSER_SWEEPS, parts.level.height as f64);
    let (first, sweeps) = match cooling {
        Cooling::Gentle => (temperatures.gentle, sweeps),
        Cooling::Hot => (temperatures.hot, sweeps),
        Cooling::AfterCutting => (temperatures.hot, sweeps.min(BRIEF_SWEEPS)),
        Cooling::AfterGrowing => (temperatures.after_growing, sweeps.min(BRIEF_SWEEPS)),
    };
    let heated = |weights: Weights| Weights { border: weights.border / heat, ..weights };
    let energy = Energy::by_borders(parts, meter)?;
    let annealer = &mut Annealer::new(parts, energy, COOLING_MIX, random, meter);
    cool_once(annealer, &heated(first), temperatures, sweeps as usize)?;
    let mut error_to_beat = f64::INFINITY;
    while cooling != Cooling::Gentle
        && let error = annealer.energy.mean_error(annealer.parts)
        && (COOLED_ERROR..error_to_beat).contains(&error)
    {
        error_to_beat = 0.9 * error;
        cool_once(annealer, &heated(temperatures.hot), temperatures, 2 * sweeps as usize)?;
    }
    Ok(())
}

fn cool_once(
    annealer: &mut Annealer,
    first: &Weights,
    temperatures: &Temperatures,
    sweeps: usize,
) -> Result<(), Stop> {
    for sweep in 1..=sweeps + FROZEN_SWEEPS {
        let weights = if sweep <= sweeps {
            first.towards(&temperatures.cold, sweep as f64 / sweeps as f64)
        } else {
            temperatures.frozen
        };
        annealer.set_weights(&weights);
        annealer.sweep()?;
        annealer.update_prices(&COOLING_RATES, 1.0)?;
        annealer.meter.spend(3 * cost::ALLOCATION)?;
    }
    Ok(())
}
