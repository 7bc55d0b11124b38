//! The energy of the side rules.
//!
//! A layer is one more term of the augmented Lagrangian. A move that leaves more sets broken is never made, and one that
//! leaves fewer always is: a group often reaches a cell by a thin arm, which would draw back for good at the first slip.

use rustc_hash::FxHashMap;

use super::energy::{MOST_RESPONSE, Weights};
use crate::partition::graph::{GroupId, Node};
use crate::partition::local::level::Level;
use crate::partition::local::targets::Targets;
use crate::partition::model::Sets;
use crate::partition::runtime::{Meter, Work};

/// The energy of a broken set: beyond that of any move.
const SET_PENALTY: f64 = 1e7;

/// A layer's penalty and the rate of its multipliers, against those for sums. With several layers a move seldom suits all,
/// so stiff penalties would jam the borders, and the multipliers have to steer.
const LAYER_WEIGHT: f64 = 0.3;
const LAYER_RATE: f64 = 3.0;

/// One group's part of one layer's energy.
#[derive(Clone, Copy)]
struct Term {
    /// What it holds above its window's lower end, and the window's width.
    excess: i64,
    room: i64,
    /// The value of a typical node.
    unit: f64,
    /// For each unit of value, in lengths of border.
    multiplier: f64,
}

impl Term {
    #[inline]
    fn error(&self) -> f64 {
        (self.excess - self.excess.min(self.room).max(0)) as f64 / self.unit
    }
}

pub struct SideEnergy<'a> {
    /// Coarse levels ignore them.
    sets: Option<&'a Sets>,
    layers: usize,
    /// By group, and then by layer.
    terms: Vec<Term>,
    /// By set and group, if it is not 0.
    held: FxHashMap<(u32, GroupId), u32>,
    /// By group: its layers outside their windows, and its faults in sets.
    faults: Vec<u32>,
    pub all_faults: u64,
    pub set_faults: i64,
    weights: Weights,
    /// The energy of a length of border.
    border: f64,
}

impl<'a> SideEnergy<'a> {
    pub async fn new<T: Level>(level: &T, targets: &Targets<'a>, labels: &[GroupId], meter: &Meter) -> Self {
        let (problem, layers) = (targets.problem, targets.problem.layers.len());
        let mut terms = Vec::with_capacity(targets.len() * layers);
        for (layer, &class) in
            targets.class_of.iter().flat_map(|class| problem.layers.iter().map(move |layer| (layer, class)))
        {
            let (least, most) = (layer.windows[class].min as i64, layer.windows[class].max as i64);
            let unit = (layer.total as f64 / level.node_count() as f64).max(0.5);
            terms.push(Term { excess: -least, room: most - least, unit, multiplier: 0.0 });
            meter.spend(10).await;
        }
        let faults =
            terms.chunks(layers.max(1)).map(|own| own.iter().filter(|term| term.excess < 0).count() as u32);
        let mut faults: Vec<u32> = faults.collect();
        faults.resize(targets.len(), 0);
        let all_faults = faults.iter().copied().map(u64::from).sum();
        let (sets, held, weights) =
            (T::IS_FINEST.then_some(&problem.sets), FxHashMap::default(), Weights::default());
        let mut energy =
            Self { sets, layers, terms, held, faults, all_faults, set_faults: 0, weights, border: 1.0 };
        for node in level.nodes() {
            energy.add(level, node, labels[node], 1);
            meter.spend(5 + 8 * layers as Work).await;
        }
        energy
    }

    pub fn is_valid(&self, group: GroupId) -> bool {
        self.faults[group] == 0
    }

    /// The cells of a set that a group holds.
    #[inline]
    pub fn held(&self, set: u32, group: GroupId) -> u32 {
        self.held.get(&(set, group)).copied().unwrap_or(0)
    }

    pub fn set_weights(&mut self, weights: &Weights, border: f64) {
        (self.weights, self.border) = (*weights, border);
    }

    /// Raises a group's units to those of these nodes, so that a group in a town can move at all.
    pub fn fit_units(&mut self, level: &impl Level, group: GroupId, nodes: &[Node]) {
        for (layer, term) in self.terms[group.index() * self.layers..][..self.layers].iter_mut().enumerate() {
            let sum: i64 = nodes.iter().map(|&node| level.layer_load(node, layer)).sum();
            term.unit = term.unit.max(sum as f64 / nodes.len().max(1) as f64);
        }
    }

    pub fn multipliers(&self) -> Vec<f64> {
        self.terms.iter().map(|term| term.multiplier).collect()
    }

    pub fn set_multipliers(&mut self, multipliers: &[f64]) {
        self.terms.iter_mut().zip(multipliers).for_each(|(term, &multiplier)| term.multiplier = multiplier);
    }

    pub fn update_multipliers(&mut self, group: GroupId, rate: f64) {
        for term in &mut self.terms[group.index() * self.layers..][..self.layers] {
            term.multiplier += LAYER_RATE * rate * term.error().clamp(-MOST_RESPONSE, MOST_RESPONSE)
                / (term.unit * self.border);
        }
    }

    /// The mean over groups and layers, in typical nodes.
    pub fn mean_error(&self) -> f64 {
        self.terms.iter().map(|term| term.error().abs()).sum::<f64>() / self.terms.len().max(1) as f64
    }

    /// The change in energy if each of these nodes went from its first group to its second.
    pub fn change(
        &mut self,
        level: &impl Level,
        moves: impl Iterator<Item = (Node, GroupId, GroupId)> + Clone,
    ) -> f64 {
        let change = moves.clone().map(|(node, from, to)| self.transfer(level, node, from, to)).sum();
        moves.for_each(|(node, from, to)| _ = self.transfer(level, node, to, from));
        change
    }

    pub fn would_break_a_set(
        &mut self,
        level: &impl Level,
        nodes: &[Node],
        from: GroupId,
        to: GroupId,
    ) -> bool {
        let Some(sets) = self.sets.filter(|sets| nodes.iter().any(|&node| !sets.of(node).is_empty())) else {
            return false;
        };
        let members = nodes.iter().filter(|&&node| !sets.of(node).is_empty()).map(|&node| (node, from, to));
        let before = self.set_faults;
        members.clone().for_each(|(node, from, to)| _ = self.transfer(level, node, from, to));
        let after = self.set_faults;
        members.for_each(|(node, from, to)| _ = self.transfer(level, node, to, from));
        after > before
    }

    /// Moves a node, and returns the change in energy.
    #[inline]
    pub fn transfer(&mut self, level: &impl Level, node: Node, from: GroupId, to: GroupId) -> f64 {
        self.add(level, node, from, -1) + self.add(level, node, to, 1)
    }

    #[inline]
    fn add(&mut self, level: &impl Level, node: Node, group: GroupId, sign: i32) -> f64 {
        let (mut change, mut faults) = (0.0, 0);
        for (layer, term) in self.terms[group.index() * self.layers..][..self.layers].iter_mut().enumerate() {
            let (load, before) = (i64::from(sign) * level.layer_load(node, layer), term.error());
            term.excess += load;
            let after = term.error();
            let broken = i32::from(after != 0.0) - i32::from(before != 0.0);
            faults += broken;
            change += LAYER_WEIGHT * self.weights.errors.sum * (after * after - before * before)
                + self.weights.flat * f64::from(broken)
                + self.border * term.multiplier * load as f64;
        }
        if let Some(sets) = self.sets {
            for &set in sets.of(node) {
                let before = self.held.remove(&(set, group)).unwrap_or(0);
                let after = before.wrapping_add_signed(sign);
                self.held.extend((after > 0).then_some(((set, group), after)));
                let broken = sets.faults(set, after) as i32 - sets.faults(set, before) as i32;
                (faults, change) = (faults + broken, change + SET_PENALTY * f64::from(broken));
                self.set_faults += i64::from(broken);
            }
        }
        self.faults[group] = self.faults[group].wrapping_add_signed(faults);
        self.all_faults = self.all_faults.wrapping_add_signed(faults.into());
        change
    }
}
