//! A labelling in which every group is connected and holds its pins, with its borders kept at hand.

use super::energy::{Energy, Weights};
use super::goals::Goals;
use super::terrain::{Terrain, WALL};
use crate::partition::graph::MultiBfs;
use crate::partition::model::NONE;
use crate::partition::runtime::{Meter, Work};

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
    pub multi_bfs: MultiBfs,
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
            multi_bfs: MultiBfs::new(labels.len()),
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

    /// By group, in lengths of border, which mean the same on every level and at every temperature.
    pub fn prices(&self) -> Vec<(f64, f64)> {
        let prices = self.energy.accounts.iter().map(|account| account.prices);
        prices.map(|(size, sum)| (size / self.tension.0, sum / self.tension.0)).collect()
    }

    pub fn set_prices(&mut self, prices: &[(f64, f64)]) {
        for (account, (size, sum)) in self.energy.accounts.iter_mut().zip(prices) {
            account.prices = (size * self.tension.0, sum * self.tension.0);
        }
    }

    /// Changes the weights, and keeps what the prices are worth against the border.
    pub fn retemper(&mut self, weights: &Weights, meter: &Meter) {
        let prices = self.prices();
        self.set_weights(weights, meter);
        self.set_prices(&prices);
    }

    /// Moves every group's prices against its errors, at these rates for size and sum.
    pub async fn reprice(&mut self, rates: (f64, f64), meter: &Meter) {
        for group in 0..self.goals.len() {
            self.energy.reprice(group, rates);
        }
        meter.spend(30 * self.goals.len() as Work).await;
    }

    /// The length of all borders.
    pub async fn border_len(&self, meter: &Meter) -> u64 {
        let mut twice = 0;
        for (group, border) in self.borders.iter().enumerate() {
            for &node in border {
                let edges = self.terrain.edges(node as usize);
                let foreign = edges.filter(|&(other, _)| ![group as u32, WALL].contains(&self.labels[other]));
                twice += foreign.map(|(_, length)| length as u64).sum::<u64>();
                meter.spend(5).await;
            }
        }
        twice / 2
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
