//! Localized k-way FM (Fiduccia and Mattheyses, 1982; Sanders and Schulz, 2011). A search spreads from a few border nodes,
//! always makes the best move even if that loses, and then goes back to the best state that it passed.
//!
//! Most searches gain nothing. So their moves only touch labels and amounts, and connectivity is checked for those that
//! are kept. It is not used where there are costs.

use std::collections::BinaryHeap;

use super::energy::Energy;
use crate::partition::graph::{GroupId, Node};
use crate::partition::local::level::WALL;
use crate::partition::local::params::Fm;
use crate::partition::local::parts::{Flip, Parts};
use crate::runtime::{Meter, Random, Stop, Work};

/// Gains are in this many parts of a typical cut edge, so that the queue can go by whole numbers.
const RESOLUTION: f64 = 64.0;

/// Less may be an error of rounding.
const LEAST_GAIN: f64 = 0.01;

#[derive(Clone, Copy, Default)]
struct Mark {
    /// The weight of its edges to other groups, less that of those within its own. No move of it saves more border.
    pull: i64,
    /// The last search that moved it. It is 0 until `pull` is known, and then at least 1.
    moved_in: u32,
    /// The turn of its newest entry in the queue.
    turn: u32,
}

struct Searcher<'s, 'a> {
    parts: &'s mut Parts<'a>,
    energy: Energy,
    plan: &'s Fm,
    marks: Vec<Mark>,
    /// A bound on a node's gain, and then its turn above its number. Among equals the newest goes first.
    queue: BinaryHeap<(i64, u64)>,
    turn: u32,
    search: u32,
    log: Vec<Flip>,
    /// For the node under consideration: each group that it touches, and the weight of its edges there.
    ties: Vec<(GroupId, i64)>,
    /// A gain for each unit of energy, and for each unit of border.
    per_energy: f64,
    per_border: f64,
    meter: &'s Meter,
}

pub fn refine(parts: &mut Parts, plan: &Fm, random: &mut Random, meter: &Meter) -> Result<(), Stop> {
    let mut energy = Energy::new(parts, true, meter)?;
    energy.set_weights(parts, &plan.weights, meter);
    let marks = meter.filled(Mark::default(), parts.labels.len())?;
    let per_energy = RESOLUTION / plan.weights.border;
    let mut seeds: Vec<Node> = parts.borders.concat();
    let end = meter.total() + plan.work_per_arc * ((parts.level.mean_degree() + 2) * seeds.len()) as Work;
    let per_border = per_energy * energy.border;
    let queue = BinaryHeap::new();
    let log = Vec::new();
    let ties = Vec::new();
    let mut searcher = Searcher {
        parts,
        energy,
        plan,
        marks,
        queue,
        turn: 0,
        search: 1,
        log,
        ties,
        per_energy,
        per_border,
        meter,
    };
    for _ in 0..plan.rounds {
        random.shuffle(&mut seeds);
        seeds = searcher.round(&seeds, end)?;
    }
    Ok(())
}

impl Searcher<'_, '_> {
    /// Starts from each seed that no search of this round has moved. Gives the nodes near what has changed.
    fn round(&mut self, seeds: &[Node], end: Work) -> Result<Vec<Node>, Stop> {
        let before = self.search;
        let mut changed = Vec::new();
        let mut seeds = seeds.iter();
        let mut batch = Vec::new();
        while seeds.len() > 0 && self.meter.total() < end {
            batch.clear();
            while batch.len() < self.plan.seeds
                && let Some(&seed) = seeds.next()
            {
                if self.marks[seed].moved_in <= before && self.is_promising(seed) {
                    batch.push(seed);
                }
                self.meter.spend(8)?;
            }
            // A search whose moves would cut a group is made again, and then checks each move.
            if !self.search_from(&batch, false)? {
                self.search_from(&batch, true)?;
            }
            for flip in &self.log {
                changed.extend(
                    self.parts.level.around(flip.node).filter(|&near| self.parts.labels[near] != WALL),
                );
            }
        }
        changed.sort_unstable();
        changed.dedup();
        self.meter.spend(20 * changed.len() as Work)?;
        Ok(changed)
    }

    fn is_promising(&mut self, node: Node) -> bool {
        if !self.parts.is_on_border(node) || !self.parts.is_movable(node) {
            return false;
        }
        self.learn_pull(node);
        self.per_border * self.marks[node].pull as f64 >= -RESOLUTION * self.plan.seed_loss
            || !self.parts.is_valid_group(self.parts.labels[node])
    }

    /// Leaves the moves that it kept in the log. Returns false if it had to give them up.
    fn search_from(&mut self, seeds: &[Node], is_careful: bool) -> Result<bool, Stop> {
        self.search += 1;
        self.log.clear();
        self.queue.clear();
        for &seed in seeds {
            self.enqueue(seed, self.bound(seed));
        }
        let mut gain = 0.0;
        let mut best_gain = 0.0;
        let mut kept = 0;
        let mut squares = 0.0;
        while let Some((flip, step)) = self.best_move(is_careful) {
            self.shift(flip, true);
            self.log.push(flip);
            gain += step;
            squares += step * step;
            if gain > best_gain + LEAST_GAIN {
                best_gain = gain;
                kept = self.log.len();
                squares = 0.0;
            }
            // As a random walk, the gain has little chance to come back once it is this far down (Osipov and Sanders, 2010).
            let steps = self.log.len() - kept;
            let loss = best_gain - gain;
            let is_hopeless =
                steps > self.plan.least_steps && loss * loss > self.plan.patience * squares / steps as f64;
            if is_hopeless || steps > self.plan.most_steps || self.meter.spend(0).is_err() {
                break;
            }
        }
        for index in (0..self.log.len()).rev() {
            let flip = self.log[index].reversed();
            if index < kept { self.relabel(flip) } else { self.shift(flip, false) }
        }
        self.log.truncate(kept);
        let is_kept = kept == 0 || self.commit();
        self.meter.spend(30).map(|()| is_kept)
    }

    /// Makes the moves in the log for real. The pulls have them already.
    fn commit(&mut self) -> bool {
        let is_kept = self.parts.try_flips(&self.log, self.meter);
        for index in 0..self.log.len() {
            let Flip { from, to, .. } = self.log[index];
            if is_kept { self.energy.refresh(self.parts, [from, to]) } else { self.relabel(self.log[index]) }
        }
        while !is_kept && let Some(flip) = self.log.pop() {
            self.shift(flip.reversed(), false);
        }
        is_kept
    }

    /// The move with the greatest gain, and that gain.
    fn best_move(&mut self, is_careful: bool) -> Option<(Flip, f64)> {
        loop {
            let entry = self.queue.pop()?.1;
            let node = Node(entry as u32);
            self.meter.charge(20);
            if self.marks[node].turn != (entry >> 32) as u32 || self.marks[node].moved_in == self.search {
                continue;
            }
            let Some((flip, gain)) = self.best_move_of(node) else { continue };
            if self.queue.peek().is_some_and(|&(next, _)| next > gain as i64) {
                self.enqueue(node, gain as i64);
            } else if (!is_careful || self.parts.is_simple(node, self.meter))
                && self.parts.added_set_faults([flip].into_iter()) <= 0
            {
                return Some((flip, gain));
            }
        }
    }

    fn best_move_of(&mut self, node: Node) -> Option<(Flip, f64)> {
        let parts = &*self.parts;
        let from = self.parts.labels[node];
        let mut inside = 0;
        self.ties.clear();
        for (other, weight) in parts.level.arcs.edges(node) {
            let group = parts.labels[other];
            if group == from {
                inside += weight;
            } else if let Some(tie) = self.ties.iter_mut().find(|tie| tie.0 == group) {
                tie.1 += weight;
            } else if group != WALL {
                self.ties.push((group, weight));
            }
        }
        self.meter.charge((10 + 3 * parts.level.arcs.degree(node) + 12 * self.ties.len()) as Work);
        let mut best = (-RESOLUTION * self.plan.most_loss, WALL);
        for &(to, tie) in &self.ties {
            let change = self.energy.change(parts, from, to, parts.level.load(node));
            let gain = self.per_border * (tie - inside) as f64 - self.per_energy * change;
            if gain > best.0 {
                best = (gain, to);
            }
        }
        (best.1 != WALL).then_some((Flip { node, from, to: best.1 }, best.0))
    }

    fn bound(&self, node: Node) -> i64 {
        (self.per_border * self.marks[node].pull as f64) as i64
    }

    fn enqueue(&mut self, node: Node, gain: i64) {
        self.turn = self.turn.wrapping_add(1);
        self.marks[node].turn = self.turn;
        self.queue.push((gain, u64::from(self.turn) << 32 | u64::from(node.0)));
    }

    #[inline]
    fn learn_pull(&mut self, node: Node) {
        if self.marks[node].moved_in == 0 {
            let labels = &self.parts.labels;
            let arcs = &self.parts.level.arcs;
            let sign = |group: GroupId| i64::from(group != WALL) - 2 * i64::from(group == labels[node]);
            self.marks[node].pull =
                arcs.edges(node).map(|(other, weight)| sign(labels[other]) * weight).sum();
            self.marks[node].moved_in = 1;
            self.meter.charge(5 + 2 * arcs.degree(node) as Work);
        }
    }

    /// Changes only the label, the amounts and their energy.
    #[inline]
    fn relabel(&mut self, flip: Flip) {
        self.parts.sketch(flip);
        self.energy.refresh(self.parts, [flip.from, flip.to]);
    }

    /// Also brings the pulls up to date. If it `spreads`, the nodes that the move leaves behind join the queue.
    #[inline]
    fn shift(&mut self, flip: Flip, spreads: bool) {
        let level = self.parts.level;
        let Flip { node, from, to } = flip;
        self.relabel(flip);
        self.marks[node].moved_in = self.search;
        for (other, weight) in level.arcs.edges(node) {
            let group = self.parts.labels[other];
            let change = 2 * weight * (i64::from(group == from) - i64::from(group == to));
            self.marks[node].pull += change;
            self.marks[other].pull += change;
            if spreads
                && group != to
                && group != WALL
                && self.marks[other].moved_in != self.search
                && self.parts.is_movable(other)
            {
                self.learn_pull(other);
                self.enqueue(other, self.bound(other));
                self.meter.charge(12);
            }
        }
        self.meter.charge(20 + 4 * level.arcs.degree(node) as Work);
    }
}
