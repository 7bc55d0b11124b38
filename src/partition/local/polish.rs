//! The last stage: from nearly balanced to every group within its windows.
//!
//! The fine for being invalid rises until valid groups mostly stay so, and the errors wander from
//! group to group until they cancel. Work goes to the few invalid groups. Validity is worth more far
//! from a *sink*, which herds the errors there, so that they meet sooner than by chance.

use super::energy::Weights;
use super::moves::Mix;
use super::state::State;
use super::terrain::Terrain;
use crate::partition::runtime::{Meter, Random, Work};

/// The most proposals between two changes of focus.
const BATCH: usize = 5000;

/// What a batch adds to the surcharge of an invalid group, and the part of that which the next keeps.
const GRUDGE: f64 = 0.012;
const GRUDGE_MEMORY: f64 = 0.998;

/// How to polish.
#[derive(Debug, Clone, Copy)]
pub struct Polish {
    pub first: Weights,
    pub last: Weights,
    pub mix: Mix,
    /// The proposals over which the weights go from first to last, and in all.
    pub ramp: usize,
    pub proposals: usize,
    /// How fast prices follow errors, for each unit of weight.
    pub price_rate: f64,
    /// The most invalid groups that are worked on at once.
    pub focus: usize,
    /// The surcharge for each group's width of distance from the sink, and its limit.
    pub herding: (f64, f64),
}

impl Weights {
    /// A share of the way to `last`.
    pub fn towards(&self, last: &Self, share: f64) -> Self {
        let geometric = |from: f64, to: f64| from * (to / from).powf(share);
        Self {
            border: geometric(self.border, last.border),
            corner: self.corner,
            size: geometric(self.size, last.size),
            sum: geometric(self.sum, last.sum),
            fine: self.fine + (last.fine - self.fine) * share,
        }
    }
}

impl<T: Terrain> State<'_, T> {
    /// Returns whether every group is valid.
    pub async fn polish(&mut self, plan: &Polish, random: &mut Random, meter: &Meter) -> bool {
        let layout = self.goals.problem.layout;
        let mut inside = |side: usize| side as f32 * (0.3 + 0.4 * random.unit());
        let sink = (inside(layout.height), inside(layout.width));
        let mut distances: Vec<f64> = (0..self.goals.len()).map(|group| self.distance(group, sink)).collect();
        let mut grudges = vec![0.0; self.goals.len()];
        let mut made = 0;
        while made < plan.proposals && !self.is_valid() {
            let weights = plan.first.towards(&plan.last, (made as f64 / plan.ramp as f64).min(1.0));
            self.focus(plan, &distances, meter);
            self.hold_grudges(&mut grudges);
            self.set_weights(&weights, meter);
            let batch = (4 * self.active_border()).clamp(1, BATCH.max(8 * self.goals.len()));
            self.propose(batch, plan.mix, true, random, meter).await;
            made += batch;
            for &group in &self.active {
                distances[group as usize] = self.distance(group as usize, sink);
                self.energy
                    .reprice(group as usize, (plan.price_rate * weights.size, plan.price_rate * weights.sum));
            }
        }
        self.is_valid()
    }

    /// Activates the invalid groups farthest from the sink, twice over, and their neighbours.
    fn focus(&mut self, plan: &Polish, distances: &[f64], meter: &Meter) {
        let groups = 0..self.goals.len();
        let invalid = groups.filter(|&group| !self.energy.accounts[group].is_valid());
        let mut chosen: Vec<(f64, u32)> = invalid.map(|group| (distances[group], group as u32)).collect();
        meter.charge((100 + 2 * self.goals.len() + 40 * chosen.len()) as Work);
        if chosen.len() > plan.focus {
            chosen.select_nth_unstable_by(plan.focus, |one, other| other.0.total_cmp(&one.0));
            chosen.truncate(plan.focus);
        }
        let middle = chosen.iter().map(|&(distance, _)| distance).sum::<f64>() / chosen.len() as f64;
        let mut active = std::mem::take(&mut self.active);
        active.clear();
        let mut is_near = vec![false; self.goals.len()];
        for &(_, group) in &chosen {
            active.push(group);
            for near in self.neighbours_of(group).chain([group]) {
                if !std::mem::replace(&mut is_near[near as usize], true) {
                    active.push(near);
                }
            }
            meter.charge(10 * self.borders[group as usize].len() as Work);
        }
        self.active = active;
        let (slope, limit) = plan.herding;
        for (account, distance) in self.energy.accounts.iter_mut().zip(distances) {
            account.surcharge = (slope * (distance - middle)).clamp(-limit, limit);
        }
        meter.charge((3 * self.goals.len() + 30 * self.active.len()) as Work);
    }

    /// Raises the surcharge of groups that stay invalid, so that a hard spot gets rid of its error.
    fn hold_grudges(&mut self, grudges: &mut [f64]) {
        for (account, grudge) in self.energy.accounts.iter_mut().zip(grudges) {
            // Groups well inside the herd are invalid only because their turn has not come.
            let is_stuck = !account.is_valid() && account.surcharge >= -1.0;
            *grudge = *grudge * GRUDGE_MEMORY + if is_stuck { GRUDGE } else { 0.0 };
            account.surcharge += *grudge;
        }
    }

    /// From a few nodes of a group's border to `sink`, in widths of a group.
    fn distance(&self, group: usize, sink: (f32, f32)) -> f64 {
        let border = &self.borders[group];
        let (mut y, mut x, mut count) = (0.0, 0.0, 0.0);
        for &node in border.iter().step_by(border.len() / 5 + 1) {
            let position = self.terrain.position(node as usize);
            (y, x, count) = (y + position.0 - sink.0, x + position.1 - sink.1, count + 1.0);
        }
        let area = self.goals.problem.total.size as f32 / self.goals.len() as f32;
        f64::from(((y * y + x * x) / area).sqrt() / f32::max(count, 1.0))
    }
}
