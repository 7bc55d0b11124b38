//! Localized k-way FM (Fiduccia and Mattheyses, 1982; Sanders and Schulz, 2011).
//!
//! A search spreads from a few nodes on a border. It always makes the move with the greatest *gain*, which is the fall in
//! [`Energy`], even if that is a loss, and it moves no node twice. Then it goes back to the best state that it passed. So it
//! finds improvements that begin with a loss:
//!
//! ```text
//! a a a a a a      No single b of the bump can leave without lengthening the border or leaving
//! a b b b b a      it as it is, but all four together shorten it by 2.
//! b b b b b b
//! ```
//!
//! Most searches gain nothing. So their moves change only labels and amounts, and connectivity is checked just for the
//! moves that are kept. The energy never rises. A round takes time in proportion to the borders. FM knows nothing of costs.

use std::collections::BinaryHeap;

use super::energy::{Energy, Weights};
use crate::partition::graph::{GroupId, NodeId};
use crate::partition::local::level::WALL;
use crate::partition::local::parts::{Flip, Parts};
use crate::runtime::{Meter, Random, Stop, Work, cost};

/// Gains are counted in this many parts of a typical cut edge, so that the queue can go by whole numbers.
const RESOLUTION: f64 = 64.0;

/// A smaller gain may be an error of rounding.
const LEAST_GAIN: f64 = 0.01;

/// No move is made that loses more than this many typical cut edges.
const MOST_LOSS: f64 = 1e3;

/// FM's work limit grows with a level's arcs, but counts at least this many. A lower limit would save too little time to matter.
const FEWEST_ARCS: usize = 40_000;

/// The measured work of pushing a node to the queue, of popping it, and of weighing its move to one group.
const PUSH_WORK: Work = 12;
const POP_WORK: Work = 20;
const WEIGH_WORK: Work = 12;

/// How hard FM tries.
pub struct FmPlan {
    pub weights: Weights,
    /// The number of rounds of searches. The first starts from every node on a border, and each further one only near what has
    /// changed.
    pub rounds: usize,
    /// One search starts from up to `seeds` nodes. In a valid group it skips a node whose move would lose more than
    /// `seed_loss` typical cut edges.
    pub seeds: usize,
    pub seed_loss: f64,
    /// A search does not spread to a node whose move would lose more than this many typical cut edges.
    pub follow_loss: f64,
    /// The least and the most moves that a search makes beyond its best state.
    pub least_steps: usize,
    pub most_steps: usize,
    /// Between `least_steps` and `most_steps` moves past its best state, a search ends when the square of its loss is this many
    /// times the mean square of those moves' gains.
    pub patience: f64,
    /// FM ends after this much work for each arc of the level. With small groups on a dense graph, every node is on a border.
    pub work_per_arc: Work,
    /// Whether the plan is only for bringing groups into their windows, and so is skipped if they are there.
    pub only_mends: bool,
}

impl FmPlan {
    pub const QUICK: Self = Self {
        weights: Weights::of_errors(0.22),
        rounds: 2,
        seeds: 10,
        seed_loss: 1.1,
        follow_loss: 3.0,
        least_steps: 4,
        most_steps: 45,
        patience: 8.0,
        work_per_arc: 14,
        only_mends: false,
    };

    pub const THOROUGH: Self = Self {
        weights: Weights::of_errors(0.2),
        rounds: 4,
        seeds: 4,
        seed_loss: 1.5,
        least_steps: 6,
        most_steps: 100,
        work_per_arc: 100,
        ..Self::QUICK
    };

    /// One search from the whole border, as in plain FM, which suits two small groups.
    pub const BISECTING: Self = Self {
        weights: Weights::of_errors(1.0),
        seeds: usize::MAX,
        seed_loss: f64::INFINITY,
        follow_loss: f64::INFINITY,
        most_steps: 30,
        patience: 6.0,
        work_per_arc: 300,
        ..Self::QUICK
    };

    /// A plan in which being outside a window weighs much, so that it takes most groups into their windows at little cost in
    /// border.
    pub const STIFF: Self = Self {
        weights: Weights::of_errors(2.0),
        rounds: 1,
        work_per_arc: 8,
        only_mends: true,
        ..Self::QUICK
    };

    /// No gain in border is worth leaving a window, so valid groups stay valid.
    pub const STRICT: Self = Self {
        weights: Weights { flat: 1e6, ..Weights::of_errors(1.0) },
        seed_loss: 0.5,
        only_mends: false,
        ..Self::STIFF
    };
}

pub fn refine(parts: &mut Parts, plan: &FmPlan, random: &mut Random, meter: &Meter) -> Result<(), Stop> {
    let mut seeds: Vec<NodeId> = parts.borders.concat();
    let arcs = ((parts.level.mean_degree() + 2) * parts.level.node_count).max(FEWEST_ARCS);
    let mut search = FmSearch::new(parts, plan, meter)?;
    // With several quantities FM gets more work, because no later refiner could mend the errors in balance that it leaves.
    let effort = if search.parts.targets.others.is_empty() { 1 } else { 3 };
    let end = meter.total() + cost::times(arcs, effort * plan.work_per_arc);
    for _ in 0..plan.rounds {
        random.shuffle(&mut seeds);
        seeds = search.round(&seeds, end)?;
    }
    debug_assert!(search.has_right_pulls());
    Ok(())
}

/// What FM knows of one node.
#[derive(Clone, Copy, Default)]
struct Mark {
    /// The weight of the node's edges to other groups, less that of its edges within its own. No move of it saves more border.
    pull: i64,
    /// The number of the last search that moved the node. It is 0 until the field `pull` has been worked out, and at least 1
    /// from then on.
    moved_in: u32,
    /// The serial number of the node's newest entry in the queue of moves. Its older entries are out of date, and are skipped.
    turn: u32,
}

/// A node in the queue of possible moves. Of equal gains the newest comes first, which keeps a search in one area.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct QueueEntry {
    /// An estimate of what moving the node gains. The exact gain is worked out only when the entry reaches the top of the queue.
    gain: i64,
    turn: u32,
    node: NodeId,
}

/// When a search makes sure that groups stay connected.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Checking {
    AtTheEnd,
    EachMove,
}

struct FmSearch<'s, 'a> {
    parts: &'s mut Parts<'a>,
    energy: Energy,
    plan: &'s FmPlan,
    marks: Vec<Mark>,
    queue: BinaryHeap<QueueEntry>,
    /// The number of entries that were ever queued, and the number of the present search.
    turn: u32,
    search: u32,
    /// The moves of the present search.
    log: Vec<Flip>,
    /// Each other group that the node under consideration touches, with the weight of its edges to that group.
    ties: Vec<(GroupId, i64)>,
    /// The factors that turn a saving of energy, and a saving of border, into the units in which gains are counted.
    per_energy: f64,
    per_border: f64,
    meter: &'s Meter,
}

impl<'s, 'a> FmSearch<'s, 'a> {
    fn new(parts: &'s mut Parts<'a>, plan: &'s FmPlan, meter: &'s Meter) -> Result<Self, Stop> {
        let mut energy = Energy::by_borders(parts, meter)?;
        energy.set_weights(parts, &plan.weights, meter);
        let per_energy = RESOLUTION / plan.weights.border;
        Ok(Self {
            marks: meter.filled(Mark::default(), parts.labels.len())?,
            parts,
            per_energy,
            per_border: per_energy * energy.border,
            energy,
            plan,
            queue: BinaryHeap::new(),
            turn: 0,
            search: 1,
            log: Vec::new(),
            ties: Vec::new(),
            meter,
        })
    }

    /// Runs searches from the nodes in `seeds`, except those that this round has already moved. Gives the nodes near what has
    /// changed.
    fn round(&mut self, seeds: &[NodeId], end: Work) -> Result<Vec<NodeId>, Stop> {
        let earlier_searches = self.search;
        let mut seeds = seeds.iter();
        let mut batch = Vec::new();
        let mut changed = Vec::new();
        while seeds.len() > 0 && self.meter.total() < end {
            batch.clear();
            while batch.len() < self.plan.seeds
                && let Some(&seed) = seeds.next()
            {
                if self.marks[seed].moved_in <= earlier_searches && self.is_promising(seed) {
                    batch.push(seed);
                }
                self.meter.spend(cost::TOUCH + cost::SCAN)?;
            }
            if !self.search_from(&batch, Checking::AtTheEnd)? {
                self.search_from(&batch, Checking::EachMove)?;
            }
            for flip in &self.log {
                changed.extend(
                    self.parts.level.around(flip.node).filter(|&near| self.parts.labels[near] != WALL),
                );
            }
        }
        changed.sort_unstable();
        changed.dedup();
        self.meter.spend(cost::sort(changed.len()))?;
        Ok(changed)
    }

    fn is_promising(&mut self, node: NodeId) -> bool {
        if !self.parts.is_on_border(node) || !self.parts.is_movable(node) {
            return false;
        }
        self.learn_pull(node);
        self.per_border * self.marks[node].pull as f64 >= -RESOLUTION * self.plan.seed_loss
            || !self.parts.is_valid_group(self.parts.labels[node])
    }

    /// Makes one search, and leaves the moves that it kept in the log. Returns false if it had to give them up, because they
    /// would have cut a group.
    fn search_from(&mut self, seeds: &[NodeId], checking: Checking) -> Result<bool, Stop> {
        self.search += 1;
        self.log.clear();
        self.queue.clear();
        for &seed in seeds {
            self.enqueue(seed, self.border_gain_bound(seed));
        }
        let mut gain = 0.0;
        let mut best_gain = 0.0;
        let mut kept = 0;
        let mut squared_steps = 0.0;
        while let Some((flip, step)) = self.best_move(checking) {
            self.advance(flip);
            gain += step;
            squared_steps += step * step;
            if gain > best_gain + LEAST_GAIN {
                best_gain = gain;
                kept = self.log.len();
                squared_steps = 0.0;
            }
            // Taken as a random walk, the running gain is unlikely to recover once it has fallen this far, so the search ends
            // (Osipov and Sanders, 2010).
            let steps = self.log.len() - kept;
            let loss = best_gain - gain;
            let is_hopeless = steps > self.plan.least_steps
                && loss * loss > self.plan.patience * squared_steps / steps as f64;
            if is_hopeless || steps > self.plan.most_steps || self.meter.spend(0).is_err() {
                break;
            }
        }
        self.rewind(kept);
        let is_kept = kept == 0 || self.commit();
        self.meter.spend(2 * cost::VISIT)?;
        Ok(is_kept)
    }

    /// Turns the trial moves in the log into real ones, or takes them back if they would cut a group.
    fn commit(&mut self) -> bool {
        for flip in self.log.iter().rev() {
            self.parts.sketch(flip.reversed());
        }
        let is_kept = self.parts.try_flips(&self.log, self.meter);
        if !is_kept {
            self.log.iter().for_each(|&flip| self.parts.sketch(flip));
            self.rewind(0);
        }
        is_kept
    }

    /// The move with the greatest gain, and that gain.
    fn best_move(&mut self, checking: Checking) -> Option<(Flip, f64)> {
        loop {
            let QueueEntry { node, turn, .. } = self.queue.pop()?;
            self.meter.charge(POP_WORK);
            if self.marks[node].turn != turn || self.marks[node].moved_in == self.search {
                continue;
            }
            let is_bisecting = self.parts.targets.len() == 2 && checking == Checking::AtTheEnd;
            let best = if is_bisecting { Some(self.only_move_of(node)) } else { self.best_move_of(node) };
            let Some((flip, gain)) = best else { continue };
            if self.queue.peek().is_some_and(|next| next.gain > gain as i64) {
                self.enqueue(node, gain as i64);
            } else if (checking == Checking::AtTheEnd || self.parts.is_simple(node, self.meter))
                && self.parts.added_set_faults([flip].into_iter()) <= 0
            {
                return Some((flip, gain));
            }
        }
    }

    /// The one move that a node has if there are just two groups, and its gain. This does not look at the node's edges, so the
    /// node may no longer touch the other group.
    fn only_move_of(&self, node: NodeId) -> (Flip, f64) {
        let from = self.parts.labels[node];
        let to = GroupId(1 - from.0);
        let change = self.energy.change(self.parts, from, to, self.parts.level.load(node));
        self.meter.charge(WEIGH_WORK);
        (Flip { node, from, to }, self.per_border * self.marks[node].pull as f64 - self.per_energy * change)
    }

    /// The best move of one node, and its gain.
    fn best_move_of(&mut self, node: NodeId) -> Option<(Flip, f64)> {
        let parts = &*self.parts;
        let from = parts.labels[node];
        let mut inside = 0;
        self.ties.clear();
        for (other, weight) in parts.level.arcs.edges(node) {
            let group = parts.labels[other];
            if group == from {
                inside += weight;
            } else if let Some((_, tie)) = self.ties.iter_mut().find(|(known, _)| *known == group) {
                *tie += weight;
            } else if group != WALL {
                self.ties.push((group, weight));
            }
        }
        self.meter
            .charge(cost::edges(parts.level.arcs.degree(node)) + cost::times(self.ties.len(), WEIGH_WORK));
        let mut best = None;
        let mut best_gain = -RESOLUTION * MOST_LOSS;
        for &(to, tie) in &self.ties {
            let change = self.energy.change(parts, from, to, parts.level.load(node));
            let gain = self.per_border * (tie - inside) as f64 - self.per_energy * change;
            if gain > best_gain {
                best_gain = gain;
                best = Some(Flip { node, from, to });
            }
        }
        Some((best?, best_gain))
    }

    /// The most that a move of this node can gain by shortening the border.
    fn border_gain_bound(&self, node: NodeId) -> i64 {
        (self.per_border * self.marks[node].pull as f64) as i64
    }

    fn enqueue(&mut self, node: NodeId, gain: i64) {
        self.turn = self.turn.wrapping_add(1);
        self.marks[node].turn = self.turn;
        self.queue.push(QueueEntry { gain, turn: self.turn, node });
    }

    #[inline]
    fn learn_pull(&mut self, node: NodeId) {
        if self.marks[node].moved_in == 0 {
            self.marks[node].pull = self.counted_pull(node);
            self.marks[node].moved_in = 1;
            self.meter.charge(cost::TOUCH + cost::times(self.parts.level.arcs.degree(node), cost::SCAN));
        }
    }

    #[inline]
    fn counted_pull(&self, node: NodeId) -> i64 {
        let labels = &self.parts.labels;
        let sign = |group: GroupId| i64::from(group != WALL) - 2 * i64::from(group == labels[node]);
        self.parts.level.arcs.edges(node).map(|(other, weight)| sign(labels[other]) * weight).sum()
    }

    /// Makes a trial move, and logs it so that it can be undone. Queues the node's neighbours that are outside its new group.
    #[inline]
    fn advance(&mut self, flip: Flip) {
        self.log.push(flip);
        self.marks[flip.node].moved_in = self.search;
        self.sketch(flip, |search, other, group| {
            let is_left_behind = group != flip.to && group != WALL;
            if is_left_behind
                && search.marks[other].moved_in != search.search
                && search.parts.is_movable(other)
            {
                search.learn_pull(other);
                let bound = search.border_gain_bound(other);
                if bound as f64 >= -RESOLUTION * search.plan.follow_loss {
                    search.enqueue(other, bound);
                    search.meter.charge(PUSH_WORK);
                }
            }
        });
    }

    /// Takes trial moves back, the latest first, until the log has this length.
    fn rewind(&mut self, len: usize) {
        while self.log.len() > len
            && let Some(flip) = self.log.pop()
        {
            self.sketch(flip.reversed(), |_, _, _| {});
        }
    }

    /// Moves a node on trial, without a check that its group stays connected. Updates the amounts, their energy and each
    /// [`Mark::pull`], and calls `visit` with each neighbour and its group.
    #[inline]
    fn sketch(&mut self, flip: Flip, mut visit: impl FnMut(&mut Self, NodeId, GroupId)) {
        let Flip { node, from, to } = flip;
        let arcs = &self.parts.level.arcs;
        self.parts.sketch(flip);
        self.energy.refresh(self.parts, [from, to]);
        for (other, weight) in arcs.edges(node) {
            let group = self.parts.labels[other];
            let change = 2 * weight * (i64::from(group == from) - i64::from(group == to));
            self.marks[node].pull += change;
            self.marks[other].pull += change;
            visit(self, other, group);
        }
        self.meter.charge(cost::VISIT + cost::edges(arcs.degree(node)));
    }

    /// Whether each [`Mark::pull`], the bound on the border that a node's move can save, agrees with a recount where it is
    /// known.
    fn has_right_pulls(&self) -> bool {
        let mut known = self.parts.level.nodes().filter(|&node| self.marks[node].moved_in > 0);
        known.all(|node| self.marks[node].pull == self.counted_pull(node))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::partition::local::parts::tests::{bands, mesh};

    /// The energy in the units of gains, from the labels alone. All nodes weigh 1.
    fn recounted_energy(search: &FmSearch) -> f64 {
        let Parts { level, targets, ref labels, .. } = *search.parts;
        let parts = Parts::new(level, targets, labels.clone(), &Meter::default()).unwrap();
        let squares: i64 = parts.tallies.iter().map(|tally| tally.error_with(0).pow(2)).sum();
        search.per_border * parts.score.border as f64
            + search.per_energy * search.plan.weights.size * squares as f64
    }

    #[test]
    fn each_gain_is_the_fall_in_energy() {
        let meter = &Meter::default();
        for seed in 0..20 {
            let (level, targets) = mesh(8, 4, 5, &mut Random::new(seed));
            let mut parts = Parts::new(&level, &targets, bands(&level, 4), meter).unwrap();
            let seeds = parts.borders.concat();
            let mut search = FmSearch::new(&mut parts, &FmPlan::QUICK, meter).unwrap();
            search.search += 1;
            for node in seeds {
                search.learn_pull(node);
                search.enqueue(node, search.border_gain_bound(node));
            }
            while let Some((flip, gain)) = search.best_move(Checking::AtTheEnd) {
                let before = recounted_energy(&search);
                search.advance(flip);
                assert!((before - recounted_energy(&search) - gain).abs() < 1e-6, "{flip:?}");
                assert!(search.has_right_pulls());
            }
            assert!(search.log.len() > 20);
            search.rewind(0);
            assert!(parts.labels == bands(&level, 4) && parts.is_consistent());
        }
    }

    #[test]
    fn refining_shortens_the_border_and_keeps_valid_groups_valid() {
        let meter = &Meter::default();
        for seed in 0..20 {
            let random = &mut Random::new(seed);
            let (level, targets) = mesh(8, 4, 5, random);
            let mut parts = Parts::new(&level, &targets, bands(&level, 4), meter).unwrap();
            let before = parts.score.border;
            refine(&mut parts, &FmPlan::STRICT, random, meter).unwrap();
            assert!(parts.score.border < before && parts.is_valid() && parts.is_consistent(), "seed {seed}");
        }
    }
}
