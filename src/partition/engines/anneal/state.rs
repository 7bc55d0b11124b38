//! A labelling in which every group is connected and holds its pins, with its borders kept at hand.

use super::energy::{Energy, Weights};
use super::goals::Goals;
use super::terrain::{Terrain, WALL};
use crate::partition::control::{Meter, Work};
use crate::partition::engines::fronts::Fronts;
use crate::partition::problem::NONE;

pub struct State<'a, T> {
    pub terrain: &'a T,
    pub goals: &'a Goals<'a>,
    pub labels: Vec<u32>,
    pub energy: Energy,
    /// By group: its nodes that touch another group.
    pub borders: Vec<Vec<u32>>,
    /// By node: its place in its group's border, or `NONE`.
    place: Vec<u32>,
    /// The groups whose borders get proposals. One may stand here several times.
    pub active: Vec<u32>,
    /// The energy of a side and of a corner.
    pub tension: (f64, f64),
    pub fronts: Fronts,
    /// The nodes of the move under consideration.
    pub moving: Vec<u32>,
}

impl<'a, T: Terrain> State<'a, T> {
    pub async fn new(terrain: &'a T, goals: &'a Goals<'a>, labels: Vec<u32>, meter: &Meter) -> Self {
        let mut state = Self {
            terrain,
            goals,
            energy: Energy::new(terrain, goals, &labels, meter).await,
            borders: meter.filled(Vec::new(), goals.len()).await,
            place: meter.filled(NONE, labels.len()).await,
            active: (0..goals.len() as u32).collect(),
            tension: (0.0, 0.0),
            fronts: Fronts::new(labels.len()),
            moving: Vec::new(),
            labels,
        };
        for node in terrain.nodes() {
            state.update_border(node);
            meter.spend(5).await;
        }
        state
    }

    pub fn set_weights(&mut self, weights: &Weights, meter: &Meter) {
        let side = weights.border / self.terrain.grain();
        self.tension = (side, side * weights.corner);
        self.energy.set_weights(weights);
        meter.charge(8 * self.goals.len() as Work);
    }

    pub fn is_valid(&self) -> bool {
        self.energy.invalid == 0
    }

    /// The nodes on the borders of the active groups.
    pub fn active_border(&self) -> usize {
        self.active.iter().map(|&group| self.borders[group as usize].len()).sum()
    }

    /// The groups next to a group, with repeats.
    pub fn neighbours_of(&self, group: u32) -> impl Iterator<Item = u32> {
        let around = self.borders[group as usize].iter().flat_map(|&node| self.terrain.around(node as usize));
        around.map(|other| self.labels[other]).filter(move |&other| other != group && other != WALL)
    }

    /// Moves a node. The caller sees to it that groups end up connected.
    #[inline]
    pub fn flip(&mut self, node: usize, to: u32) {
        self.energy.transfer(self.labels[node], to, self.terrain.load(node));
        self.leave_border(node);
        self.labels[node] = to;
        self.update_border(node);
        for other in self.terrain.around(node) {
            if self.labels[other] != WALL {
                self.update_border(other);
            }
        }
    }

    #[inline]
    fn update_border(&mut self, node: usize) {
        let own = self.labels[node];
        let is_foreign = |other: usize| (self.labels[other] != own) & (self.labels[other] != WALL);
        if !self.terrain.around(node).fold(false, |found, other| found | is_foreign(other)) {
            self.leave_border(node);
        } else if self.place[node] == NONE {
            let border = &mut self.borders[own as usize];
            self.place[node] = border.len() as u32;
            border.push(node as u32);
        }
    }

    #[inline]
    fn leave_border(&mut self, node: usize) {
        let place = std::mem::replace(&mut self.place[node], NONE) as usize;
        if place != NONE as usize {
            let border = &mut self.borders[self.labels[node] as usize];
            border.swap_remove(place);
            if let Some(&moved) = border.get(place) {
                self.place[moved as usize] = place as u32;
            }
        }
    }
}
