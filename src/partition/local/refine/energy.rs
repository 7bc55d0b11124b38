//! The *energy* that refiners lower: the border, plus what it costs that groups are outside their windows.
//!
//! A group's *error* in a quantity is how far its amount is outside its window, counted in typical nodes. The energy is an
//! augmented Lagrangian (Hestenes, 1969), in units of the temperature:
//!
//! ```text
//! weight × border  +  Σ over the groups of (weight × error²  +  a flat penalty if it has any error  +  price × amount)
//! ```
//!
//! The squares pull a group towards its window, but too weakly to hold it there against the pull of its border. So a group's
//! price rises while it holds too much and falls while it holds too little, until the two pulls cancel.

use crate::partition::graph::{GroupId, NodeId};
use crate::partition::local::parts::Parts;
use crate::runtime::{Meter, Stop, cost, square};

/// A level's typical loads are taken from about this many nodes.
const SAMPLE: usize = 1024;

/// One update of a group's price for a quantity counts an error of at most this many typical nodes, so that it does not
/// overshoot.
const MOST_RESPONSE: f64 = 3.0;

/// The unit in which a group's errors are counted is at least this share of the whole level's unit, so that a group with only
/// light nodes on its border can still take a heavy one.
const LEAST_UNIT: f64 = 0.1;

/// Where cells have a cost in each group, a typical difference between those costs counts as this many cut edges, which is more
/// than any one move can save.
const EDGES_PER_COST: f64 = 5.0;

/// When new starting groups are compared, missing a window by one typical node counts as this many cut edges.
const EDGES_PER_MISPLACED_NODE: f64 = 0.3;

/// The weights of the energy's terms. Raising all of them is the same as lowering the temperature.
#[derive(Debug, Clone, Copy)]
pub struct Weights {
    /// The energy of a typical cut edge.
    pub border: f64,
    /// The energy of two cells of different groups that meet at a corner of a lattice, as a share of a side's. Corners
    /// are no border, but counting them smooths the way from one shape to another.
    pub corner: f64,
    /// The energy of an error of one typical node, in the size and in any other quantity.
    pub size: f64,
    pub sum: f64,
    /// The energy of a group that is outside its windows at all.
    pub flat: f64,
}

impl Weights {
    /// Weights under which an error of one typical node costs this many cut edges.
    pub const fn of_errors(weight: f64) -> Self {
        Self { border: 1.0, corner: 0.0, size: weight, sum: weight, flat: 0.0 }
    }

    /// The weights that lie a share of the way from these to `last`.
    pub fn towards(&self, last: &Self, share: f64) -> Self {
        let geometric = |from: f64, to: f64| from * libm::pow(to / from, share);
        Self {
            border: geometric(self.border, last.border),
            corner: self.corner,
            size: geometric(self.size, last.size),
            sum: geometric(self.sum, last.sum),
            flat: self.flat + (last.flat - self.flat) * share,
        }
    }

    /// The weight of the error in `quantity`. With several quantities beside the size their weight is halved: a move seldom
    /// suits all, and high penalties would keep the borders from moving.
    fn of(&self, quantity: usize, quantities: usize) -> f64 {
        if quantity == 0 { self.size } else { self.sum * if quantities > 2 { 0.5 } else { 1.0 } }
    }

    /// How fast a group's price for `quantity` follows its error. With several quantities beside the size their rate is
    /// doubled, to make up for their halved penalties.
    fn rate_of(&self, quantity: usize, quantities: usize) -> f64 {
        if quantity == 0 { self.size } else { self.sum * if quantities > 2 { 2.0 } else { 1.0 } }
    }
}

/// How one group's error in one quantity is measured and weighed.
#[derive(Clone, Copy, Default)]
struct Term {
    /// The unit in which errors are counted: how far a typical node's amount is from `drift` times its size.
    unit: f64,
    weight: f64,
    /// What an average cell holds. See [`Targets::drifts`](crate::partition::local::targets::Targets::drifts).
    drift: f64,
}

pub struct Energy {
    /// The term of each group in each quantity, with one group's entries side by side.
    terms: Vec<Term>,
    /// For each quantity, the unit of error on the whole level: how far a typical node's amount is from the drift times its
    /// size.
    pub units: Vec<f64>,
    /// For each group, what is added to the fixed penalty that it pays for being outside its windows at all.
    pub extra_penalties: Vec<f64>,
    /// For each group, the penalty for its errors as they stand.
    penalties: Vec<f64>,
    flat: f64,
    typical_cut_edge: f64,
    /// The energy of a unit of border, of two groups' cells that meet at a corner, and of a typical difference in a cell's cost
    /// between groups.
    pub border: f64,
    pub corner: f64,
    pub cost: f64,
}

impl Energy {
    /// An energy that counts all groups' errors in typical nodes of the whole level.
    pub fn by_level(parts: &Parts, meter: &Meter) -> Result<Self, Stop> {
        let level = parts.level;
        let targets = parts.targets;
        let sample = NodeId::range(0..level.span).step_by(level.node_count / SAMPLE + 1);
        let sample: Vec<NodeId> = sample.filter(|&node| level.is_node(node)).collect();
        let units: Vec<f64> =
            (0..targets.quantities).map(|quantity| unit(parts, &sample, quantity)).collect();
        let own_terms =
            units.iter().zip(&targets.drifts).map(|(&unit, &drift)| Term { unit, weight: 0.0, drift });
        let terms = own_terms.cycle().take(targets.all.len()).collect();
        meter.spend(3 * cost::ALLOCATION + cost::times(sample.len() * units.len(), cost::SCAN + 1))?;
        meter.spend(cost::times(targets.len(), cost::VISIT))?;
        Ok(Self {
            terms,
            units,
            extra_penalties: vec![0.0; targets.len()],
            penalties: vec![0.0; targets.len()],
            flat: 0.0,
            typical_cut_edge: parts.typical_cut_edge(),
            border: 0.0,
            corner: 0.0,
            cost: 0.0,
        })
    }

    /// An energy that measures each group's errors in units of a typical node on that group's own border. This suits uneven maps:
    /// the nodes around a group in a town are far heavier than those around a rural one.
    pub fn by_borders(parts: &Parts, meter: &Meter) -> Result<Self, Stop> {
        let mut energy = Self::by_level(parts, meter)?;
        for (border, terms) in parts.borders.iter().zip(energy.terms.chunks_mut(energy.units.len())) {
            for (quantity, term) in terms.iter_mut().enumerate() {
                term.unit = unit(parts, border, quantity).max(LEAST_UNIT * term.unit);
            }
            meter.spend(cost::times(border.len() * terms.len(), cost::SCAN + 1))?;
        }
        Ok(energy)
    }

    /// The energy for a search for any valid groups. It is [`by_level`](Self::by_level), unless side rules may make groups reach
    /// into areas with much heavier or lighter nodes: then it is [`by_borders`](Self::by_borders).
    pub fn for_finding(parts: &Parts, meter: &Meter) -> Result<Self, Stop> {
        let has_side_rules = parts.level.quantities > 2 || !parts.level.sets.members.is_empty();
        if has_side_rules { Self::by_borders(parts, meter) } else { Self::by_level(parts, meter) }
    }

    /// Sets the weights, and works out every group's penalty again, with the present `extra_penalties`.
    pub fn set_weights(&mut self, parts: &Parts, weights: &Weights, meter: &Meter) {
        let costs_lead = !parts.costs.is_empty() && !parts.costs.adds_border;
        let edge = if costs_lead { weights.border / EDGES_PER_COST } else { weights.border };
        self.border = edge / self.typical_cut_edge;
        self.corner = edge * weights.corner;
        self.cost = if costs_lead { weights.border } else { self.border };
        self.flat = weights.flat;
        for (group, own) in parts.targets.groups().zip(self.terms.chunks_mut(self.units.len())) {
            for (quantity, term) in own.iter_mut().enumerate() {
                term.weight = weights.of(quantity, self.units.len()) / square(term.unit);
            }
            self.penalties[group] =
                penalty(parts, own, group, |_| 0, self.flat + self.extra_penalties[group]);
        }
        meter.charge(cost::times(self.terms.len(), cost::TOUCH));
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

    /// What it would add to the energy, the border aside, if `load` went from one group to another.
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

    /// The penalty for a group's errors, which is the most that any moves could save on them.
    pub fn penalty_of(&self, group: GroupId) -> f64 {
        self.penalties[group]
    }

    /// Brings the penalties of two groups up to date. It must follow every move between them.
    #[inline]
    pub fn refresh(&mut self, parts: &Parts, groups: [GroupId; 2]) {
        for group in groups {
            self.penalties[group] = self.penalty_with(parts, group, self.units.len(), |_| 0);
        }
    }

    /// Raises a group's prices where it holds too much, and lowers them where it holds too little. They move by the weights
    /// of errors in `rates`, times `speed`.
    pub fn update_prices(&self, parts: &mut Parts, group: GroupId, rates: &Weights, speed: f64) {
        let first = group.index() * self.units.len();
        for quantity in 0..self.units.len() {
            let error = self.error(parts, group, quantity).clamp(-MOST_RESPONSE, MOST_RESPONSE);
            let Term { unit, drift, .. } = self.terms[first + quantity];
            let step = speed * rates.rate_of(quantity, self.units.len()) * error / (unit * self.border);
            parts.tallies[first + quantity].price += step;
            // The price of the size moves the other way, so that taking an average cell costs the group as much as before.
            parts.tallies[first].price -= step * drift;
        }
    }

    /// How far a group is above its window in typical nodes, or below it if negative.
    fn error(&self, parts: &Parts, group: GroupId, quantity: usize) -> f64 {
        let tallies = parts.tallies_of(group);
        let term = self.terms[group.index() * self.units.len() + quantity];
        let excess = tallies[quantity].excess as f64 - term.drift * tallies[0].error_with(0) as f64;
        outside(excess, tallies[quantity].room as f64) / term.unit
    }

    /// How far the average group is from its windows, in typical nodes.
    pub fn mean_error(&self, parts: &Parts) -> f64 {
        let of_group = |group| {
            (0..self.units.len()).map(|quantity| self.error(parts, group, quantity).abs()).sum::<f64>()
        };
        parts.targets.groups().map(of_group).sum::<f64>() / parts.targets.len() as f64
    }

    /// What a typical move changes in a group's amount, divided by the width of its window, at worst over the quantities after
    /// the size. If moves change a sum by about 100 and its window holds 5 sums, this is 20, and the group is seldom valid.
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

/// How far `excess` lies outside the range from 0 to `room`. It uses plain comparisons, because `clamp` pays for handling NaN.
#[inline]
fn outside(excess: f64, room: f64) -> f64 {
    let capped = if excess < room { excess } else { room };
    excess - if capped > 0.0 { capped } else { 0.0 }
}

/// The unit for errors in `quantity`: about the mean distance of a node's amount from the drift times the node's size. Unlike a
/// standard deviation, that mean is not swamped by a few huge values.
fn unit(parts: &Parts, nodes: &[NodeId], quantity: usize) -> f64 {
    let deviation =
        |load: &[i64]| (load[quantity] as f64 - parts.targets.drifts[quantity] * load[0] as f64).abs();
    let mean =
        nodes.iter().map(|&node| deviation(parts.level.load(node))).sum::<f64>() / nodes.len().max(1) as f64;
    if quantity == 0 { mean.max(1.0) } else { (1.2 * mean).max(0.33) }
}

/// How far the average group is from its windows, in typical nodes of the level.
pub fn mean_error(parts: &Parts, meter: &Meter) -> Result<f64, Stop> {
    Ok(Energy::by_level(parts, meter)?.mean_error(parts))
}

/// The border, plus what it is likely to grow by when the groups are made valid.
pub fn badness(parts: &Parts, meter: &Meter) -> Result<f64, Stop> {
    let misplaced = Energy::by_borders(parts, meter)?.mean_error(parts) * parts.targets.len() as f64;
    Ok(parts.score.border as f64 + EDGES_PER_MISPLACED_NODE * parts.typical_cut_edge() * misplaced)
}
