//! How far each group is from its windows, and what that costs.
//!
//! This is an augmented Lagrangian (Hestenes, 1969), in units of the temperature. A group has a penalty for
//! the squares of its errors, and a flat one for having any. It also has a price for each quantity.
//! Prices integrate the errors, so they settle wherever they hold a group against the pull of its border.

use crate::partition::graph::{GroupId, Node};
use crate::partition::local::params::{ENERGY, Weights};
use crate::partition::local::parts::Parts;
use crate::runtime::{Meter, Stop, Work, square};

/// The nodes that a level's typical loads are taken from.
const SAMPLE: usize = 4096;

/// One group's part of one quantity's energy.
#[derive(Clone, Copy, Default)]
struct Term {
    /// The load of a typical node that the group may give or take, less its drift. Errors are counted in these.
    unit: f64,
    weight: f64,
    drift: f64,
}

pub struct Energy {
    /// By group, and then by quantity.
    terms: Vec<Term>,
    /// By quantity: the unit over the whole level.
    pub units: Vec<f64>,
    /// By group: added to the flat penalty for that group alone.
    pub extra_penalties: Vec<f64>,
    /// By group: the penalty for its errors as they stand.
    penalties: Vec<f64>,
    flat: f64,
    grain: f64,
    /// The energy of a unit of border, of a corner, and of a unit of cost.
    pub border: f64,
    pub corner: f64,
    pub cost: f64,
}

impl Energy {
    /// If it `fits_borders`, each group's units are those of its own border: a town's group moves far heavier nodes than a
    /// rural group does.
    pub fn new(parts: &Parts, fits_borders: bool, meter: &Meter) -> Result<Self, Stop> {
        let level = parts.level;
        let targets = parts.targets;
        let sample: Vec<Node> = Node::range(0..level.span)
            .step_by(level.node_count / SAMPLE + 1)
            .filter(|&node| level.is_node(node))
            .collect();
        let units: Vec<f64> =
            (0..targets.quantities).map(|quantity| unit(parts, &sample, quantity)).collect();
        let mut terms = Vec::with_capacity(targets.all.len());
        for border in &parts.borders {
            for (quantity, (&usual, &drift)) in units.iter().zip(&targets.drifts).enumerate() {
                let unit = if fits_borders {
                    unit(parts, border, quantity).max(ENERGY.least_unit * usual)
                } else {
                    usual
                };
                terms.push(Term { unit, weight: 0.0, drift });
            }
            meter.spend(10 + 3 * (border.len() * units.len()) as Work)?;
        }
        meter.spend(300 + 3 * (sample.len() * units.len()) as Work)?;
        let extra_penalties = vec![0.0; targets.len()];
        let penalties = vec![0.0; targets.len()];
        Ok(Self {
            terms,
            units,
            extra_penalties,
            penalties,
            flat: 0.0,
            grain: parts.grain(),
            border: 0.0,
            corner: 0.0,
            cost: 0.0,
        })
    }

    /// Also brings the penalties up to date with the extra penalties.
    pub fn set_weights(&mut self, parts: &Parts, weights: &Weights, meter: &Meter) {
        self.border =
            weights.border / self.grain / if parts.costs.is_empty() { 1.0 } else { ENERGY.move_length };
        self.corner = self.border * self.grain * weights.corner;
        self.cost = weights.border;
        self.flat = weights.flat;
        for (group, own) in parts.targets.groups().zip(self.terms.chunks_mut(self.units.len())) {
            for (quantity, term) in own.iter_mut().enumerate() {
                term.weight = weights.of(quantity, self.units.len()) / square(term.unit);
            }
            self.penalties[group] =
                penalty(parts, own, group, |_| 0, self.flat + self.extra_penalties[group]);
        }
        meter.charge(6 * self.terms.len() as Work);
    }

    #[expect(clippy::inline_always, reason = "the innermost loop; the compiler leaves it out of line")]
    #[inline(always)]
    fn penalty_with(
        &self,
        parts: &Parts,
        group: GroupId,
        quantities: usize,
        added: impl Fn(usize) -> i64,
    ) -> f64 {
        let terms = &self.terms[group.index() * quantities..][..quantities];
        penalty(parts, terms, group, added, self.flat + self.extra_penalties[group])
    }

    /// The change in energy, borders aside, if `load` moved.
    #[inline]
    pub fn change(&self, parts: &Parts, from: GroupId, to: GroupId, load: &[i64]) -> f64 {
        // With the number of quantities known, the compiler unrolls the loops.
        match *load {
            [size] => self.change_by(parts, from, to, &[size]),
            [size, sum] => self.change_by(parts, from, to, &[size, sum]),
            _ => self.change_by(parts, from, to, load),
        }
    }

    #[expect(clippy::inline_always, reason = "the innermost loop; the compiler leaves it out of line")]
    #[inline(always)]
    fn change_by(&self, parts: &Parts, from: GroupId, to: GroupId, load: &[i64]) -> f64 {
        let count = load.len();
        let [giver, taker] = [from, to].map(|group| &parts.tallies[group.index() * count..][..count]);
        let paid: f64 = (0..count)
            .map(|quantity| load[quantity] as f64 * (taker[quantity].price - giver[quantity].price))
            .sum();
        self.penalty_with(parts, from, count, |quantity| -load[quantity]) - self.penalties[from]
            + self.penalty_with(parts, to, count, |quantity| load[quantity])
            - self.penalties[to]
            + self.border * paid
    }

    /// The most that any moves could save on a group's errors.
    pub fn penalty_of(&self, group: GroupId) -> f64 {
        self.penalties[group]
    }

    /// Must follow every move between two groups.
    #[inline]
    pub fn refresh(&mut self, parts: &Parts, groups: [GroupId; 2]) {
        for group in groups {
            self.penalties[group] = self.penalty_with(parts, group, self.units.len(), |_| 0);
        }
    }

    /// Moves a group's prices against its errors. The rates are those of `rates`, times `speed`.
    pub fn update_prices(&self, parts: &mut Parts, group: GroupId, rates: &Weights, speed: f64) {
        let first = group.index() * self.units.len();
        for quantity in 0..self.units.len() {
            let error = self.error(parts, group, quantity).clamp(-ENERGY.most_response, ENERGY.most_response);
            let Term { unit, drift, .. } = self.terms[first + quantity];
            let step = speed * rates.rate_of(quantity, self.units.len()) * error / (unit * self.border);
            parts.tallies[first + quantity].price += step;
            // Only what a node holds beyond the drift is to cost more.
            parts.tallies[first].price -= step * drift;
        }
    }

    /// How far a group is above its window, in typical nodes.
    fn error(&self, parts: &Parts, group: GroupId, quantity: usize) -> f64 {
        let tallies = parts.tallies_of(group);
        let term = self.terms[group.index() * self.units.len() + quantity];
        let excess = tallies[quantity].excess as f64 - term.drift * tallies[0].error_with(0) as f64;
        outside(excess, tallies[quantity].room as f64) / term.unit
    }

    /// The mean over the groups, in typical nodes.
    pub fn mean_error(&self, parts: &Parts) -> f64 {
        let of_group = |group| {
            (0..self.units.len()).map(|quantity| self.error(parts, group, quantity).abs()).sum::<f64>()
        };
        parts.targets.groups().map(of_group).sum::<f64>() / parts.targets.len() as f64
    }

    /// The steps that a group's amount moves in, for the width of its window. The greater, the rarer are valid states.
    pub fn coarseness(&self, parts: &Parts, group: GroupId) -> f64 {
        let terms =
            self.terms[group.index() * self.units.len()..].iter().zip(parts.tallies_of(group)).skip(1);
        terms.map(|(term, tally)| term.unit / (tally.room + 1) as f64).fold(0.33, f64::max)
    }
}

/// A group's penalty if it held `added` more of each quantity.
#[expect(clippy::inline_always, reason = "the innermost loop; the compiler leaves it out of line")]
#[inline(always)]
fn penalty(parts: &Parts, terms: &[Term], group: GroupId, added: impl Fn(usize) -> i64, flat: f64) -> f64 {
    let tallies = &parts.tallies[group.index() * terms.len()..][..terms.len()];
    let size_error = tallies[0].error_with(added(0));
    let mut squares = terms[0].weight * square(size_error as f64);
    let mut is_valid = size_error == 0;
    for quantity in 1..terms.len() {
        let excess = tallies[quantity].excess + added(quantity);
        let room = tallies[quantity].room;
        let term = terms[quantity];
        is_valid &= excess as u64 <= room as u64;
        squares += term.weight * square(outside(excess as f64 - term.drift * size_error as f64, room as f64));
    }
    squares + f64::from(u8::from(!is_valid)) * flat
}

/// How far `excess` is beyond 0 to `room`. These are plain comparisons, because `clamp` pays for handling NaN.
#[inline]
fn outside(excess: f64, room: f64) -> f64 {
    let capped = if excess < room { excess } else { room };
    excess - if capped > 0.0 { capped } else { 0.0 }
}

/// The typical load of these nodes. Their mean deviation, unlike the standard one, is not swamped by a few huge values.
fn unit(parts: &Parts, nodes: &[Node], quantity: usize) -> f64 {
    let deviation =
        |load: &[i64]| (load[quantity] as f64 - parts.targets.drifts[quantity] * load[0] as f64).abs();
    let mean =
        nodes.iter().map(|&node| deviation(parts.level.load(node))).sum::<f64>() / nodes.len().max(1) as f64;
    if quantity == 0 { mean.max(1.0) } else { (1.2 * mean).max(0.33) }
}

/// The mean error of a group, in typical nodes.
pub fn mean_error(parts: &Parts, meter: &Meter) -> Result<f64, Stop> {
    Ok(Energy::new(parts, false, meter)?.mean_error(parts))
}

/// The border, plus what it is likely to grow by when the groups are made valid.
pub fn badness(parts: &Parts, meter: &Meter) -> Result<f64, Stop> {
    let misplaced = Energy::new(parts, true, meter)?.mean_error(parts) * parts.targets.len() as f64;
    Ok(parts.score.border as f64 + ENERGY.misplaced_node * parts.grain() * misplaced)
}
