//! Redraws the border between two groups as a minimum cut through a corridor around it (Sanders and Schulz, 2011).
//!
//! The *corridor* is the nodes of both groups that lie near their border. The rest of one group is the source of a flow,
//! and the rest of the other its sink, so a minimum cut is the shortest border that stays within the corridor.
//!
//! ```text
//! a [a a b] b       a a b b b
//! a [a b b] b   →   a a b b b       The border falls from 5 edges to 3.
//! a [a a b] b       a a b b b
//! ```
//!
//! That cut may upset the balance. Then the side that is short *pierces* it: it takes one further node for good, and the
//! cut is found again (Hamann and Strasser, 2018). Of all these cuts the one of least [`Energy`] is taken, unless it
//! would leave a group in pieces. Unlike FM, this moves a long stretch of border at once. It takes a few flows for each
//! two groups that touch.

use std::collections::BinaryHeap;
use std::ops::Range;

use super::energy::{Energy, Weights};
use crate::partition::graph::flow::{FlowNetwork, Terminal};
use crate::partition::graph::{GroupId, NodeId};
use crate::partition::local::level::WALL;
use crate::partition::local::parts::{Flip, Parts};
use crate::runtime::{Meter, Random, Stop, Work, cost};

/// What a group's distance from its windows weighs against the border when cuts are compared. Later refiners mend small errors
/// cheaply.
const WEIGHTS: Weights = Weights::of_errors(0.2);

/// The corridor, the strip within which a border is redrawn, reaches this many edges into a group, and takes at most `SHARE` of
/// it. A wider one finds shorter cuts, but more of them are out of balance.
const DEPTH: usize = 3;
const SHARE: f64 = 0.3;

/// How often an unbalanced minimum cut is found again, each time with one more node fixed to the side that holds too little.
const PIERCINGS: usize = 4;

/// No further pair of groups is begun after this much work for each arc of the level.
const WORK_PER_ARC: Work = 500;

/// Gains below this may be errors of rounding.
const ROUNDING: f64 = 1e-9;

/// Stands in place of a vertex number for a node that is not in the flow network.
const OUTSIDE: u32 = u32::MAX;

pub fn refine(parts: &mut Parts, random: &mut Random, meter: &Meter) -> Result<(), Stop> {
    let mut energy = Energy::by_borders(parts, meter)?;
    energy.set_weights(parts, &WEIGHTS, meter);
    let level = parts.level;
    let end = meter.total() + cost::times((level.mean_degree() + 2) * level.node_count, WORK_PER_ARC);
    let mut groups: Vec<GroupId> = parts.targets.groups().collect();
    random.shuffle(&mut groups);
    let mut corridor = Corridor {
        vertices: meter.filled(OUTSIDE, parts.labels.len())?,
        parts,
        energy,
        groups: [WALL; 2],
        nodes: Vec::new(),
        source_count: 0,
        network: FlowNetwork::default(),
        meter,
    };
    for group in groups {
        let contacts = contacts(corridor.parts, group, meter)?;
        for border in contacts.chunk_by(|one, next| one.other == next.other) {
            if meter.total() < end {
                corridor.redraw(group, border)?;
            }
        }
    }
    Ok(())
}

/// A node of one group that touches another group.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct BorderNode {
    other: GroupId,
    node: NodeId,
}

/// The border nodes of a group, each with a group of a higher number that it touches, so that each pair of groups comes up
/// once. They are sorted.
fn contacts(parts: &Parts, group: GroupId, meter: &Meter) -> Result<Vec<BorderNode>, Stop> {
    let mut contacts = Vec::new();
    for &node in parts.borders[group].iter().filter(|&&node| !parts.is_hub(node)) {
        for other in parts.level.around(node).map(|other| parts.labels[other]) {
            let contact = BorderNode { other, node };
            if other > group && other != WALL && contacts.last() != Some(&contact) {
                contacts.push(contact);
            }
        }
        meter.spend(cost::edges(parts.level.arcs.degree(node)))?;
    }
    contacts.sort_unstable();
    Ok(contacts)
}

struct Corridor<'s, 'a> {
    parts: &'s mut Parts<'a>,
    energy: Energy,
    /// The two groups whose border is redrawn: the one at the source of the flow, and the one at its sink.
    groups: [GroupId; 2],
    /// The node of each vertex of the network. The first `source_count` are in the source's group. In each group, those
    /// nearest to the border come first.
    nodes: Vec<NodeId>,
    source_count: usize,
    /// The vertex of each node of the level, or [`OUTSIDE`].
    vertices: Vec<u32>,
    network: FlowNetwork,
    meter: &'s Meter,
}

/// The cut around the vertices that one terminal of the flow, the source or the sink, reaches by edges with capacity left.
#[derive(Default)]
struct Cut {
    /// How many of the vertices on the terminal's side of the cut have been added to `load` so far.
    counted: usize,
    /// What the group on this side of the cut would gain of each quantity, if the cut became the border.
    load: Vec<i64>,
    /// The vertices just beyond the cut, each after its priority for being taken to this side next.
    beyond: BinaryHeap<(i64, u32)>,
}

/// The best cut so far, as the moves that make it.
struct BestCut {
    gain: f64,
    flips: Vec<Flip>,
}

impl Corridor<'_, '_> {
    /// Redraws the border between `group` and one neighbour, if that lowers the energy. `border` has the nodes of `group` that
    /// lie on it.
    fn redraw(&mut self, group: GroupId, border: &[BorderNode]) -> Result<(), Stop> {
        let level = self.parts.level;
        let near_side = border.iter().map(|contact| contact.node);
        self.groups = [group, border[0].other];
        self.add_nodes(group, near_side.clone())?;
        self.source_count = self.nodes.len();
        self.add_nodes(border[0].other, near_side.flat_map(|node| level.around(node)))?;
        let old_border = self.build_network()?;
        let flips = self.best_cut(old_border)?;
        for node in self.nodes.drain(..) {
            self.vertices[node] = OUTSIDE;
        }
        if !flips.is_empty() {
            self.parts.try_flips(&flips, self.meter);
            self.energy.refresh(self.parts, self.groups);
        }
        Ok(())
    }

    /// Adds a group's nodes near the border to those that may change sides, breadth first from the `seeds` that are in the
    /// group.
    fn add_nodes(&mut self, group: GroupId, seeds: impl Iterator<Item = NodeId>) -> Result<(), Stop> {
        let level = self.parts.level;
        let mut next = self.nodes.len();
        let mut room = (SHARE * self.parts.leading_amount(group) as f64) as i64;
        for seed in seeds {
            self.try_add(seed, group, &mut room);
        }
        for _ in 1..DEPTH {
            let end = self.nodes.len();
            while next < end && room > 0 {
                let node = self.nodes[next];
                for other in level.around(node) {
                    self.try_add(other, group, &mut room);
                }
                next += 1;
                self.meter.spend(cost::edges(level.arcs.degree(node)))?;
            }
        }
        Ok(())
    }

    #[inline]
    fn try_add(&mut self, node: NodeId, group: GroupId, room: &mut i64) {
        let parts = &*self.parts;
        if parts.labels[node] != group || self.vertices[node] != OUTSIDE {
            return;
        }
        let load = parts.level.load(node)[parts.targets.lead];
        if load <= *room && parts.is_movable(node) && parts.level.sets.of(node).is_empty() {
            self.vertices[node] = self.nodes.len() as u32;
            self.nodes.push(node);
            *room -= load;
        }
    }

    /// Makes the flow network of the nodes that may change sides, and gives the weight of the present border through it.
    fn build_network(&mut self) -> Result<i64, Stop> {
        let labels = &self.parts.labels;
        let arcs = &self.parts.level.arcs;
        let mut border = 0;
        self.network.reset(self.nodes.iter().map(|&node| arcs.degree(node)), self.meter)?;
        for (vertex, &node) in (0..).zip(&self.nodes) {
            for (other, weight) in arcs.edges(node) {
                let group = labels[other];
                if self.vertices[other] < vertex {
                    self.network.join(vertex, self.vertices[other], weight, weight);
                } else if self.vertices[other] == OUTSIDE && self.groups.contains(&group) {
                    let terminal = if group == self.groups[0] { Terminal::Source } else { Terminal::Sink };
                    self.network.tie(vertex, terminal, weight);
                } else {
                    continue;
                }
                border += i64::from(group != labels[node]) * weight;
            }
            self.meter.spend(cost::edges(2 * arcs.degree(node)))?;
        }
        Ok(border)
    }

    /// Tries several minimum cuts, and gives the moves that make the one of least energy the border. A cut as good as the old
    /// border is taken too, since it may lead to a better one.
    fn best_cut(&mut self, old_border: i64) -> Result<Vec<Flip>, Stop> {
        let mut cuts = [Cut::default(), Cut::default()];
        let mut best = BestCut { gain: -ROUNDING, flips: Vec::new() };
        // The two groups' present penalties for missing their windows. A new cut can save at most this much by better balance.
        let relief: f64 = self.groups.iter().map(|&group| self.energy.penalty_of(group)).sum();
        for _ in 0..=PIERCINGS {
            let affordable = ((relief - best.gain) / self.energy.border).min(old_border as f64).floor();
            if !self.network.maximize(old_border + affordable as i64, self.meter)? {
                break;
            }
            let saved = self.energy.border * (old_border - self.network.flow()) as f64;
            let Some((terminal, pierced)) = self.try_minimum_cuts(&mut cuts, saved, &mut best)? else {
                break;
            };
            if saved + relief <= best.gain + ROUNDING {
                break;
            }
            for index in 0..self.network.reached(terminal).len() {
                self.network.fix(self.network.reached(terminal)[index], terminal);
            }
            if !self.network.fix(pierced, terminal) {
                break;
            }
        }
        Ok(best.flips)
    }

    /// Goes through the minimum cuts of the present flow, which all save the same border, towards the best balance. If more
    /// balance takes a longer cut, it gives the side that holds too little, and the vertex to fix to that side.
    fn try_minimum_cuts(
        &mut self,
        cuts: &mut [Cut; 2],
        saved: f64,
        best: &mut BestCut,
    ) -> Result<Option<(Terminal, u32)>, Stop> {
        let lead = self.parts.targets.lead;
        let fair_load = self.fair_load();
        let mut winner = None;
        let mut grown = &Terminal::BOTH[..];
        for terminal in Terminal::BOTH {
            self.empty_side(terminal, &mut cuts[terminal.index()]);
        }
        let piercing = loop {
            for &terminal in grown {
                let cut = &mut cuts[terminal.index()];
                self.count_reached(terminal, cut)?;
                let giver = self.groups[terminal.opposite().index()];
                let gain =
                    saved - self.energy.change(self.parts, giver, self.groups[terminal.index()], &cut.load);
                if gain > best.gain {
                    best.gain = gain + ROUNDING / 1000.0;
                    winner = Some((terminal, cut.counted));
                }
            }
            let lack = |terminal: Terminal| {
                terminal.sign() as f64 * fair_load - cuts[terminal.index()].load[lead] as f64
            };
            let short =
                if lack(Terminal::Sink) > lack(Terminal::Source) { Terminal::Sink } else { Terminal::Source };
            if lack(short) <= 0.0 {
                break None;
            }
            let Some(vertex) = self.next_beyond(short, &mut cuts[short.index()]) else { break None };
            if self.network.has_reached(short.opposite(), vertex) {
                break Some((short, vertex));
            }
            self.network.extend(short, vertex, self.meter)?;
            grown = &Terminal::BOTH[short.index()..=short.index()];
        };
        if let Some((terminal, count)) = winner {
            best.flips = self.flips(terminal, count);
        }
        Ok(piercing)
    }

    /// What the first of the two groups should get from the second, for both to be equally far from their aims.
    fn fair_load(&self) -> f64 {
        let [source, sink] =
            self.groups.map(|group| self.parts.leading_amount(group) as f64 - self.parts.targets.aim(group));
        (sink - source) / 2.0
    }

    /// The vertices that are now in the group at one end of the flow, the source or the sink.
    fn own_vertices(&self, terminal: Terminal) -> Range<usize> {
        match terminal {
            Terminal::Source => 0..self.source_count,
            Terminal::Sink => self.source_count..self.nodes.len(),
        }
    }

    /// Resets `cut`, so that the group at `terminal` gives up all of its nodes that are in the flow network.
    fn empty_side(&self, terminal: Terminal, cut: &mut Cut) {
        cut.counted = 0;
        cut.beyond.clear();
        cut.load.clear();
        cut.load.resize(self.parts.level.quantities, 0);
        for &node in &self.nodes[self.own_vertices(terminal)] {
            cut.load.iter_mut().zip(self.parts.level.load(node)).for_each(|(held, load)| *held -= load);
        }
    }

    /// Adds to `cut` the vertices that the search from `terminal`, the flow's source or sink, has reached since the last call.
    fn count_reached(&self, terminal: Terminal, cut: &mut Cut) -> Result<(), Stop> {
        let reached = self.network.reached(terminal);
        for &vertex in &reached[cut.counted..] {
            let load = self.parts.level.load(self.nodes[vertex as usize]);
            cut.load.iter_mut().zip(load).for_each(|(held, load)| *held += load);
            for other in
                self.network.around(vertex).filter(|&other| !self.network.has_reached(terminal, other))
            {
                cut.beyond.push((self.priority(terminal, other), other));
            }
            self.meter.spend(2 * cost::VISIT)?;
        }
        cut.counted = reached.len();
        Ok(())
    }

    /// How soon the side of `terminal` should take a vertex. One that the other side does not reach comes first, since taking
    /// it leaves the cut as short. Then come those that lie deepest in the side's own group.
    fn priority(&self, terminal: Terminal, vertex: u32) -> i64 {
        let split = self.source_count as i64;
        let depth_in_source =
            if i64::from(vertex) < split { i64::from(vertex) } else { split - 1 - i64::from(vertex) };
        let lengthens_cut = self.network.has_reached(terminal.opposite(), vertex);
        terminal.sign() * depth_in_source - if lengthens_cut { i64::from(u32::MAX) } else { 0 }
    }

    /// The vertex that the side of `terminal`, the flow's source or sink, should take next to grow past its cut.
    fn next_beyond(&self, terminal: Terminal, cut: &mut Cut) -> Option<u32> {
        while let Some((priority, vertex)) = cut.beyond.pop() {
            if self.network.has_reached(terminal, vertex) {
                continue;
            }
            if priority == self.priority(terminal, vertex) {
                return Some(vertex);
            }
            cut.beyond.push((self.priority(terminal, vertex), vertex));
        }
        // No vertex is queued beyond the cut, as when this side has none yet. So take one from deep in its own group.
        let own = self.own_vertices(terminal);
        self.meter.charge(own.len() as Work / 4);
        own.rev().map(|vertex| vertex as u32).find(|&vertex| !self.network.has_reached(terminal, vertex))
    }

    /// The moves that give a terminal's group the first `count` vertices that it reached, and the other group the rest.
    fn flips(&self, terminal: Terminal, count: usize) -> Vec<Flip> {
        let mut labels = vec![self.groups[terminal.opposite().index()]; self.nodes.len()];
        for &vertex in &self.network.reached(terminal)[..count] {
            labels[vertex as usize] = self.groups[terminal.index()];
        }
        self.meter.charge(cost::times(labels.len(), cost::TOUCH));
        let flips =
            self.nodes.iter().zip(labels).map(|(&node, to)| Flip { node, from: self.parts.labels[node], to });
        flips.filter(|flip| flip.from != flip.to).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::partition::local::parts::tests::{bands, mesh};

    #[test]
    fn a_minimum_cut_takes_off_a_bump_and_fills_a_dent() {
        let meter = &Meter::default();
        let random = &mut Random::new(1);
        let (mut level, targets) = mesh(12, 2, 0, random);
        std::sync::Arc::make_mut(&mut level.arcs).weights.fill(1);
        let mut labels = bands(&level, 2);
        labels[5 * 12 + 1..][..4].fill(GroupId(1));
        labels[6 * 12 + 7..][..4].fill(GroupId(0));
        let mut parts = Parts::new(&level, &targets, labels, meter).unwrap();
        assert_eq!(parts.score.border, 16);
        refine(&mut parts, random, meter).unwrap();
        assert_eq!(parts.labels, bands(&level, 2));
    }

    #[test]
    fn groups_stay_whole_where_edges_are_free() {
        let meter = &Meter::default();
        let mut saved = 0;
        for seed in 0..100 {
            let random = &mut Random::new(seed);
            let (level, targets) = mesh(9, 3, 1, random);
            let mut parts = Parts::new(&level, &targets, bands(&level, 3), meter).unwrap();
            saved += parts.score.border;
            refine(&mut parts, random, meter).unwrap();
            saved -= parts.score.border;
            assert!(parts.is_consistent(), "seed {seed}");
        }
        assert!(saved > 0);
    }
}
