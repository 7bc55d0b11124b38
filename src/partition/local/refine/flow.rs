//! Redraws the border between two groups as a minimum cut through a corridor around it (Sanders and Schulz, 2011).
//!
//! If that cut upsets the balance, the side that is short takes a further node and the cut is found again, as in
//! Hamann and Strasser, "Graph bisection with Pareto optimization", 2018.

use std::collections::BinaryHeap;

use super::energy::Energy;
use super::network::{Network, SIGNS};
use crate::partition::graph::{GroupId, Node};
use crate::partition::local::level::WALL;
use crate::partition::local::params::Flows;
use crate::partition::local::parts::{Flip, Parts};
use crate::runtime::{Meter, Random, Stop, Work};

const OUTSIDE: u32 = u32::MAX;

/// The two groups. The first is on the side of the source.
type Pair = [GroupId; 2];

struct Cutter<'s, 'a> {
    parts: &'s mut Parts<'a>,
    energy: Energy,
    plan: &'s Flows,
    network: Network,
    /// The nodes that may change sides: those of the first group, nearest to the border first, and from `split` the other's.
    corridor: Vec<Node>,
    split: usize,
    /// By node: its index in the corridor.
    places: Vec<u32>,
    meter: &'s Meter,
}

/// The cut around what one side reaches.
#[derive(Default)]
struct Front {
    /// How many of the reached nodes are accounted for.
    counted: usize,
    /// By quantity: what this cut would bring the side's group.
    load: Vec<i64>,
    /// The nodes just beyond it, by how deep they lie in that group.
    beyond: BinaryHeap<(i64, u32)>,
}

pub fn refine(parts: &mut Parts, plan: &Flows, random: &mut Random, meter: &Meter) -> Result<(), Stop> {
    let mut energy = Energy::new(parts, true, meter)?;
    energy.set_weights(parts, &plan.weights, meter);
    let places = meter.filled(OUTSIDE, parts.labels.len())?;
    let mut groups = parts.targets.groups().collect::<Vec<_>>();
    let end = meter.total()
        + plan.work_per_arc * ((parts.level.mean_degree() + 2) * parts.level.node_count) as Work;
    let mut cutter = Cutter {
        parts,
        energy,
        plan,
        network: Network::default(),
        corridor: Vec::new(),
        split: 0,
        places,
        meter,
    };
    random.shuffle(&mut groups);
    for group in groups {
        for contact in cutter.contacts(group)?.chunk_by(|one, other| one >> 32 == other >> 32) {
            if meter.total() < end {
                cutter.recut([group, GroupId((contact[0] >> 32) as u32)], contact)?;
            }
        }
    }
    Ok(())
}

impl Cutter<'_, '_> {
    /// Each later group that this one touches, above a node that touches it, ascending.
    fn contacts(&self, group: GroupId) -> Result<Vec<u64>, Stop> {
        let parts = &*self.parts;
        let mut contacts = Vec::new();
        for &node in parts.borders[group].iter().filter(|&&node| !parts.is_hub(node)) {
            for other in parts.level.around(node).map(|other| parts.labels[other]) {
                let contact = u64::from(other.0) << 32 | u64::from(node.0);
                if other > group && other != WALL && contacts.last() != Some(&contact) {
                    contacts.push(contact);
                }
            }
            self.meter.spend(15 + 2 * parts.level.arcs.degree(node) as Work)?;
        }
        contacts.sort_unstable();
        Ok(contacts)
    }

    fn recut(&mut self, pair: Pair, contact: &[u64]) -> Result<(), Stop> {
        let level = self.parts.level;
        let nodes = contact.iter().map(|&word| Node(word as u32));
        self.widen(pair[0], &mut nodes.clone())?;
        self.split = self.corridor.len();
        self.widen(pair[1], &mut nodes.flat_map(|node| level.around(node)))?;
        let border = self.build(pair)?;
        let flips = self.best_cut(pair, border)?;
        self.corridor.drain(..).for_each(|node| self.places[node] = OUTSIDE);
        if !flips.is_empty() {
            self.parts.try_flips(&flips, self.meter);
            self.energy.refresh(self.parts, pair);
        }
        Ok(())
    }

    /// Adds a group's part of the corridor, breadth first.
    fn widen(&mut self, group: GroupId, seeds: &mut dyn Iterator<Item = Node>) -> Result<(), Stop> {
        let Self { parts, corridor, places, plan, meter, .. } = self;
        let level = parts.level;
        let lead = parts.targets.lead;
        let mut next = corridor.len();
        let held = parts.targets.of(group)[lead].least + parts.tallies_of(group)[lead].excess;
        let mut room = (plan.share * held as f64) as i64;
        let mut add = |node: Node, corridor: &mut Vec<Node>| {
            let is_free =
                parts.labels[node] == group && places[node] == OUTSIDE && level.load(node)[lead] <= room;
            if is_free && parts.is_movable(node) && level.sets.of(node).is_empty() {
                places[node] = corridor.len() as u32;
                room -= level.load(node)[lead];
                corridor.push(node);
            }
            room > 0
        };
        let mut has_room = true;
        seeds.for_each(|seed| has_room = add(seed, corridor));
        for _ in 1..plan.depth {
            for index in std::mem::replace(&mut next, corridor.len())..corridor.len() {
                let node = corridor[index];
                has_room = has_room && level.around(node).all(|other| add(other, corridor));
                meter.spend(6 + 3 * level.arcs.degree(node) as Work)?;
            }
        }
        Ok(())
    }

    /// Makes the network, and gives the weight of the present cut through it.
    fn build(&mut self, pair: Pair) -> Result<i64, Stop> {
        let labels = &self.parts.labels;
        let arcs = &self.parts.level.arcs;
        let mut border = 0;
        self.network.reset(&mut self.corridor.iter().map(|&node| arcs.degree(node)));
        for (place, &node) in (0..).zip(&self.corridor) {
            for (other, weight) in arcs.edges(node) {
                let other_place = self.places[other];
                let group = labels[other];
                if other_place < place {
                    self.network.add_edge(place, other_place, weight);
                } else if other_place == OUTSIDE && pair.contains(&group) {
                    self.network.tie(place, usize::from(group == pair[1]), weight);
                } else {
                    continue;
                }
                border += i64::from(group != labels[node]) * weight;
            }
            self.meter.spend(10 + 6 * arcs.degree(node) as Work)?;
        }
        Ok(border)
    }

    /// The moves to the cut of least energy that it finds.
    fn best_cut(&mut self, pair: Pair, border: i64) -> Result<Vec<Flip>, Stop> {
        let lead = self.parts.targets.lead;
        let mut fronts = [Front::default(), Front::default()];
        let mut flips = Vec::new();
        let mut best_gain = -1e-9;
        let relief = self.energy.penalty_of(pair[0]) + self.energy.penalty_of(pair[1]);
        let wanted = self.fair_load(pair);
        for _ in 0..=self.plan.piercings {
            let most = border + ((relief - best_gain) / self.energy.border).min(border as f64).floor() as i64;
            if !self.network.maximize(most, self.meter)? {
                break;
            }
            let saved = self.energy.border * (border - self.network.flow) as f64;
            let mut best = None;
            let mut grown = 0..2;
            grown.clone().for_each(|side| self.restart(side, &mut fronts[side]));
            let (side, pierced) = loop {
                for side in grown {
                    self.count(side, &mut fronts[side])?;
                    let gain = saved
                        - self.energy.change(self.parts, pair[1 - side], pair[side], &fronts[side].load);
                    if gain > best_gain {
                        best_gain = gain + 1e-12;
                        best = Some((side, fronts[side].counted));
                    }
                }
                let lacks = [0, 1].map(|side| SIGNS[side] as f64 * wanted - fronts[side].load[lead] as f64);
                let side = usize::from(lacks[1] > lacks[0]);
                match self.next_beyond(side, &mut fronts[side]).filter(|_| lacks[side] > 0.0) {
                    Some(node) if !self.network.has_reached(1 - side, node) => {
                        self.network.extend(side, node, self.meter)?;
                    }
                    pierced => break (side, pierced),
                }
                grown = side..side + 1;
            };
            if let Some((side, count)) = best {
                flips = self.flips(pair, side, count);
            }
            let Some(pierced) = pierced.filter(|_| saved + relief > best_gain + 1e-9) else { break };
            for index in 0..self.network.reached[side].len() {
                self.network.fix(self.network.reached[side][index], side);
            }
            if !self.network.fix(pierced, side) {
                break;
            }
        }
        Ok(flips)
    }

    /// What the first group should get from the second, for both to be as far from their aims.
    fn fair_load(&self, pair: Pair) -> f64 {
        let parts = &*self.parts;
        let lead = self.parts.targets.lead;
        let above = |group| {
            (parts.targets.of(group)[lead].least + parts.tallies_of(group)[lead].excess) as f64
                - parts.targets.aim(group)
        };
        (above(pair[1]) - above(pair[0])) / 2.0
    }

    /// Makes it the cut that gives the whole corridor to the other side.
    fn restart(&self, side: usize, front: &mut Front) {
        front.counted = 0;
        front.beyond.clear();
        front.load.clear();
        front.load.resize(self.parts.level.quantities, 0);
        let own = if side == 0 { 0..self.split } else { self.split..self.corridor.len() };
        for &node in &self.corridor[own] {
            front.load.iter_mut().zip(self.parts.level.load(node)).for_each(|(held, load)| *held -= load);
        }
    }

    /// Takes in the nodes that a side has newly reached.
    fn count(&self, side: usize, front: &mut Front) -> Result<(), Stop> {
        for &place in &self.network.reached[side][front.counted..] {
            let load = self.parts.level.load(self.corridor[place as usize]);
            front.load.iter_mut().zip(load).for_each(|(held, load)| *held += load);
            for other in self.network.around(place).filter(|&other| !self.network.has_reached(side, other)) {
                front.beyond.push((self.priority(side, other), other));
            }
            self.meter.spend(25)?;
        }
        front.counted = self.network.reached[side].len();
        Ok(())
    }

    /// A node that the other side does not reach comes first, since taking it leaves the cut as short.
    fn priority(&self, side: usize, place: u32) -> i64 {
        let depth = if (place as usize) < self.split {
            i64::from(place)
        } else {
            self.split as i64 - 1 - i64::from(place)
        };
        SIGNS[side] * depth - (i64::from(self.network.has_reached(1 - side, place)) << 32)
    }

    fn next_beyond(&self, side: usize, front: &mut Front) -> Option<u32> {
        while let Some((priority, place)) = front.beyond.pop() {
            if self.network.has_reached(side, place) {
                continue;
            }
            if priority == self.priority(side, place) {
                return Some(place);
            }
            front.beyond.push((self.priority(side, place), place));
        }
        // The side may reach no node at all.
        let own = if side == 0 { 0..self.split } else { self.split..self.corridor.len() };
        self.meter.charge(own.len() as Work / 4);
        own.rev().map(|place| place as u32).find(|&place| !self.network.has_reached(side, place))
    }

    /// The moves that give a side the first `count` nodes that it reached, and the other side the rest.
    fn flips(&self, pair: Pair, side: usize, count: usize) -> Vec<Flip> {
        let mut groups = vec![pair[1 - side]; self.corridor.len()];
        self.network.reached[side][..count].iter().for_each(|&place| groups[place as usize] = pair[side]);
        self.meter.charge(4 * groups.len() as Work);
        let flips = self.corridor.iter().zip(groups).map(|(&node, to)| Flip {
            node,
            from: self.parts.labels[node],
            to,
        });
        flips.filter(|flip| flip.from != flip.to).collect()
    }
}
