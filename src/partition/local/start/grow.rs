//! Starts by growing groups from seeds, the neediest first.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use super::islands::Islands;
use crate::partition::local::goals::Goals;
use crate::partition::local::terrain::{Terrain, WALL};
use crate::partition::runtime::{Meter, Random, Work};

/// The label of a node that no group has yet.
pub const FREE: u32 = WALL - 1;

/// A seed is the farthest from the other seeds of this many draws.
const SEED_DRAWS: usize = 4;

/// Connected groups that don't cover everything yet.
pub struct Growth<'a, T> {
    pub terrain: &'a T,
    pub goals: &'a Goals<'a>,
    pub labels: Vec<u32>,
    /// By group: nodes next to it, nearest first.
    fringes: Vec<VecDeque<u32>>,
    /// By group, in the tighter measure.
    held: Vec<f64>,
}

/// A labelling grown from the pins, and from seeds that are spread over the islands.
pub async fn by_growth(
    terrain: &impl Terrain,
    goals: &Goals<'_>,
    islands: &Islands,
    random: &mut Random,
    meter: &Meter,
) -> Option<Vec<u32>> {
    let mut growth = Growth::new(terrain, goals, meter).await;
    let mut distances = meter.filled(u32::MAX, terrain.span()).await;
    if goals.problem.has_pins() {
        growth.plant_pins(&mut distances, random, meter).await?;
    }
    let mut queue = VecDeque::new();
    for island in islands.list.iter().filter(|island| !island.free_groups.is_empty()) {
        let nodes = &islands.nodes[island.nodes.clone()];
        let mut weight_before = vec![0.0];
        for (index, &node) in nodes.iter().enumerate() {
            weight_before.push(weight_before[index] + goals.measures(terrain.load(node as usize)).0 + 1e-3);
            meter.spend(4).await;
        }
        for &group in &island.free_groups {
            let draws = (0..SEED_DRAWS).map(|_| {
                let weight = f64::from(random.unit()) * weight_before[nodes.len()];
                weight_before.partition_point(|&before| before <= weight) - 1
            });
            let farthest = draws.max_by_key(|&index| distances[nodes[index] as usize])?;
            let mut seeds = nodes[farthest..].iter().chain(nodes).map(|&node| node as usize);
            let seed = seeds.find(|&node| {
                meter.charge(2);
                growth.labels[node] == FREE
            })?;
            growth.take(seed, group as usize);
            distances[seed] = 0;
            queue.push_back(seed);
            growth.lower_distances(&mut queue, &mut distances, meter).await;
        }
    }
    growth.fill(meter).await
}

impl<'a, T: Terrain> Growth<'a, T> {
    async fn new(terrain: &'a T, goals: &'a Goals<'a>, meter: &Meter) -> Self {
        let mut labels = meter.filled(WALL, terrain.span()).await;
        for node in terrain.nodes() {
            labels[node] = FREE;
            meter.spend(1).await;
        }
        let fringes = meter.filled(VecDeque::new(), goals.len()).await;
        Self { terrain, goals, labels, fringes, held: vec![0.0; goals.len()] }
    }

    /// Keeps only the largest piece of each group. Gives `None` if a group has no node.
    pub async fn from_largest_pieces(
        terrain: &'a T,
        goals: &'a Goals<'a>,
        labels: &[u32],
        meter: &Meter,
    ) -> Option<Self> {
        let mut seen = vec![false; terrain.span()];
        let mut largest = vec![0..0; goals.len()];
        let mut pieces = Vec::with_capacity(terrain.node_count());
        for first in terrain.nodes() {
            if std::mem::replace(&mut seen[first], true) {
                continue;
            }
            let (start, group) = (pieces.len(), labels[first]);
            pieces.push(first);
            let mut next = start;
            while let Some(&node) = pieces.get(next) {
                next += 1;
                let members = terrain.around(node).filter(|&other| labels[other] == group);
                pieces.extend(members.filter(|&other| !std::mem::replace(&mut seen[other], true)));
                meter.spend(15).await;
            }
            if next - start > largest[group as usize].len() {
                largest[group as usize] = start..next;
            }
        }
        let mut growth = Self::new(terrain, goals, meter).await;
        for (group, piece) in largest.into_iter().enumerate() {
            if piece.is_empty() {
                return None;
            }
            for &node in &pieces[piece] {
                growth.take(node, group);
                meter.spend(15).await;
            }
        }
        Some(growth)
    }

    /// Spreads the distances of the nodes in `queue` to wherever they are shorter.
    pub async fn lower_distances(&self, queue: &mut VecDeque<usize>, distances: &mut [u32], meter: &Meter) {
        while let Some(node) = queue.pop_front() {
            for other in self.terrain.around(node) {
                if self.terrain.is_node(other) && distances[other] > distances[node] + 1 {
                    distances[other] = distances[node] + 1;
                    queue.push_back(other);
                }
            }
            meter.spend(15).await;
        }
    }

    /// The share of its aim that a group holds.
    pub fn fullness(&self, group: usize) -> f64 {
        self.held[group] / self.goals.aim(group).0.max(1e-9)
    }

    pub fn take(&mut self, node: usize, group: usize) {
        self.labels[node] = group as u32;
        self.held[group] += self.goals.measures(self.terrain.load(node)).0 + 1e-3;
        let free = self.terrain.around(node).filter(|&other| self.labels[other] == FREE);
        self.fringes[group].extend(free.map(|other| other as u32));
    }

    /// Grows the groups until no node is free. Gives `None` if an island has no group.
    pub async fn fill(mut self, meter: &Meter) -> Option<Vec<u32>> {
        // Non-negative floats are ordered like their bits.
        let rank = |growth: &Self, group: usize| (Reverse(growth.fullness(group).to_bits()), group);
        let mut neediest: BinaryHeap<_> = (0..self.goals.len()).map(|group| rank(&self, group)).collect();
        while let Some((_, group)) = neediest.pop() {
            while let Some(node) = self.fringes[group].pop_front() {
                meter.spend(3).await;
                if self.labels[node as usize] == FREE {
                    self.take(node as usize, group);
                    neediest.push(rank(&self, group));
                    meter.charge(60);
                    break;
                }
            }
        }
        meter.spend(self.labels.len() as Work / 4).await;
        (!self.labels.contains(&FREE)).then_some(self.labels)
    }
}
