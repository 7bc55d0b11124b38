//! Random partitions with an exact distribution: independent draws where that is cheap, and otherwise a Markov chain.
//!
//! A *pair step* draws a *cut edge*, which is an edge between two groups. It proposes a new split of those two groups, and accepts
//! that by the Metropolis-Hastings rule, in whole numbers. Here the edge is between `a` and `b`, and `c` stays as it is:
//!
//! ```text
//! a a a      a a b
//! b b b  ->  a b b
//! c c c      c c c
//! ```
//!
//! Under exact rules two groups often have no other split. So where groups are small, a *cluster step* now and then draws three or
//! more of them anew, from all partitions of their cells.
//!
//! Every state is a valid partition, and a step takes time that depends on its groups, not on the map. A step may give up, but only
//! after an amount of work that depends on the groups' cells and classes alone. The same cells come up in the reverse step, so the
//! chance of giving up cancels.
//!
//! The proposals for a pair are in `forest.rs` and `uniform.rs`, and `watch.rs` tells whether a chain is stuck.

mod forest;
mod pair;
mod trees;
mod uniform;
pub mod watch;

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::partition::count::{self, ExactSampler, Purpose, regions};
use crate::partition::graph::{GroupId, NodeId};
use crate::partition::model::{Problem, Solution};
use crate::runtime::{MILLISECOND, Meter, Random, Settings, Stop, Work, cost};
use forest::SpanningForest;
use pair::{GroupPair, PairSide, induced_arcs};
use trees::TreeGraph;

/// How often a [chain](crate::Search::chain) visits each valid partition in the long run. See [`Chain`](crate::partition::Chain)
/// for an example.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Weighting {
    /// In proportion to the product of its groups' numbers of spanning trees, whatever the edges weigh. This favours compact
    /// groups, and is the usual baseline for districts.
    SpanningTrees,
    /// All equally. Most partitions have long, winding groups.
    Uniform,
    /// Like `SpanningTrees`, but a tree counts as the product of its edges' weights, so borders avoid heavy edges. With heavy
    /// edges inside counties, few counties are split. On a grid the weights are the
    /// [`border_costs`](crate::Search::border_costs).
    ///
    /// An edge of weight 0 is in no tree, and neither is a step across a corner. A partition with a group that needs one to be
    /// connected never comes up.
    WeightedTrees,
}

/// The type of [`exact_sampler`]. A chain is handed that function by `Chain::new`, so that the frontier count, which it calls, is
/// compiled only for programs that use it.
pub type MakeSampler =
    fn(&Arc<Problem>, Weighting, Work, usize, &Meter) -> Result<Option<Arc<dyn ExactSampler>>, Stop>;

/// Independent draws from all partitions of a problem that has some, or `None` if the tables for that need more than this much
/// work or memory. The outcome depends on nothing but these arguments.
#[inline]
pub fn exact_sampler(
    problem: &Arc<Problem>,
    weighting: Weighting,
    work: Work,
    memory: usize,
    meter: &Meter,
) -> Result<Option<Arc<dyn ExactSampler>>, Stop> {
    // A budget of work is checked only when a slice ends. Beginning a new slice here makes the outcome independent of earlier
    // work.
    meter.check()?;
    let make_tables = || {
        if weighting == Weighting::Uniform {
            let settings = Settings { memory, ..Settings::default() };
            return Ok(count::count(problem, Purpose::Sample, settings, meter)?.sampler);
        }
        let mut ranks = meter.filled(0, problem.graph.len())?;
        let mut log_weight = |cells: &[NodeId], memory| {
            let arcs = induced_arcs(&problem.graph, cells, &mut ranks, meter)?;
            meter.spend(cost::ATTEMPT)?;
            TreeGraph::new(&arcs, weighting == Weighting::WeightedTrees, memory).log_weight(meter)
        };
        regions::weighted_sampler(problem, &mut log_weight, work / 2, memory, meter)
    };
    match meter.within(work, make_tables) {
        Err(Stop::MemoryLimit) => Ok(None),
        built => built.map(Option::flatten),
    }
}

/// The bytes that one step may take under any memory limit.
const STEP_MEMORY: usize = 4 << 20;

/// A cluster has from three to `MOST_CLUSTER_GROUPS` groups, with up to `MOST_CLUSTER_CELLS` cells, and counting its partitions is
/// given up after `CLUSTER_WORK`. Larger clusters connect more partitions, and take exponentially longer.
const FEWEST_CLUSTER_GROUPS: usize = 3;
const MOST_CLUSTER_GROUPS: usize = 12;
const MOST_CLUSTER_CELLS: usize = 64;
const CLUSTER_WORK: Work = 2 * MILLISECOND;

/// The search for a cluster gives up after this many cells. It bounds the time that a step spends among large groups.
const MOST_SEARCHED_CELLS: usize = 16 * MOST_CLUSTER_CELLS;

/// The measured work of making a cluster's problem and the tables of its count, however small they are.
const CLUSTER_SET_UP_WORK: Work = 20_000;

/// The state of a Markov chain.
#[derive(Clone)]
pub struct Walker {
    pub problem: Arc<Problem>,
    pub solution: Solution,
    weighting: Weighting,
    make_sampler: MakeSampler,
    /// The cells of each group, ascending.
    members: Vec<Vec<NodeId>>,
    borders: Borders,
    /// A spanning tree of each group, if the weighting is by trees.
    forest: Option<SpanningForest>,
    /// With the uniform weighting, all splits of two groups are listed if they have at most this many cells together. Tests lower
    /// it, to force the random walk that larger groups use.
    pub most_listed: usize,
    /// The most groups of a cluster step. With fewer than three there are no such steps.
    pub most_cluster_groups: usize,
    /// How many pair steps each group has been in since the latest [`Watch`](watch::Watch) began.
    tries: Vec<u64>,
    pace: ClusterPace,
    /// Scratch space in which a step numbers its cells.
    ranks: Vec<u32>,
    random: Random,
}

/// A proposed new split of two groups. Its chance of acceptance has the factor `new_weight / old_weight`.
struct Proposal {
    sides: Vec<PairSide>,
    /// Each node's parent in the spanning trees of the two new groups. It is empty with the uniform weighting.
    parents: Vec<NodeId>,
    new_weight: u64,
    old_weight: u64,
}

impl Walker {
    /// With [`Weighting::WeightedTrees`], the problem has no edge of weight 0.
    pub fn new(
        problem: Arc<Problem>,
        solution: Solution,
        weighting: Weighting,
        make_sampler: MakeSampler,
        settings: Settings,
        meter: &Meter,
    ) -> Result<Self, Stop> {
        let graph = &problem.graph;
        let k = problem.k;
        let mut members = meter.filled(Vec::new(), k)?;
        meter.for_each(graph.cells(), cost::VISIT, |node| members[solution.group_of[node]].push(node))?;
        let mut forest = None;
        if weighting != Weighting::Uniform {
            let memory = (settings.memory / 8).max(STEP_MEMORY);
            forest = Some(SpanningForest::new(graph, weighting == Weighting::WeightedTrees, memory, meter)?);
        }
        let fitting_groups = (MOST_CLUSTER_CELLS as u64 * k as u64 / problem.total.size) as usize;
        let mut walker = Self {
            solution,
            weighting,
            make_sampler,
            members,
            borders: Borders { sums: meter.filled(0, 2 * k)? },
            forest,
            most_listed: uniform::MOST_LISTED,
            most_cluster_groups: fitting_groups.min(MOST_CLUSTER_GROUPS).min(k),
            tries: meter.filled(0, k)?,
            pace: ClusterPace { odds: TRIAL_ODDS, ..ClusterPace::default() },
            ranks: meter.filled(0, graph.len())?,
            random: Random::new(!settings.seed),
            problem,
        };
        for group in GroupId::range(0..k) {
            walker.renew(group, meter)?;
        }
        Ok(walker)
    }

    /// Takes a *round*: as many pair steps as there are groups, and a cluster step after some.
    pub fn advance(&mut self, meter: &Meter) -> Result<(), Stop> {
        for _ in 0..self.problem.k {
            let began = meter.total();
            let has_changed = self.borders.total() > 0 && self.pair_step(meter)?;
            meter.spend(cost::TOUCH)?;
            self.pace.note_pair_step(has_changed, meter.total() - began);
            if self.most_cluster_groups >= FEWEST_CLUSTER_GROUPS
                && self.random.exactly_below(self.pace.odds) == 0
            {
                let began = meter.total();
                let choices = self.most_cluster_groups - FEWEST_CLUSTER_GROUPS + 1;
                let count = FEWEST_CLUSTER_GROUPS + self.random.below(choices);
                self.cluster_step(count, meter)?;
                self.pace.note_cluster_step(meter.total() - began);
            }
        }
        debug_assert!(GroupId::range(0..self.problem.k).all(|group| {
            self.border_of(&self.members[group], &Meter::default()) == Ok(self.borders.of(group))
        }));
        Ok(())
    }

    /// Takes one pair step, and returns whether it changed the two groups.
    fn pair_step(&mut self, meter: &Meter) -> Result<bool, Stop> {
        let edge = self.draw_cut_edge(meter)?;
        let groups = edge.map(|node| self.solution.group_of[node]);
        for group in groups {
            self.tries[group] += 1;
        }
        let pair =
            GroupPair::new(&self.problem, &self.solution, groups, &self.members, &mut self.ranks, meter)?;
        let proposal = propose(&pair, edge, self.forest.as_ref(), self.most_listed, &mut self.random, meter)?;
        let Some(Proposal { sides, parents, new_weight, old_weight }) = proposal else { return Ok(false) };
        let mut members = pair.groups(&sides);
        let cells = pair.cells;
        let has_changed = groups.iter().all(|&group| self.members[group] != members[0]);
        meter.spend(cost::ALLOCATION + cost::times(cells.len(), cost::VISIT))?;

        let old_total = self.borders.total();
        let old_borders = groups.map(|group| self.borders.of(group));
        self.exchange(groups, &mut members);
        for group in groups {
            self.borders.set(group, self.border_of(&self.members[group], meter)?);
        }
        // The Metropolis-Hastings test: keep the new split with a chance of (new_weight * old_total) / (old_weight * new_total). The
        // border totals enter because this step picked an edge of the old borders, and its reverse would pick one of the new. The
        // denominator may pass 64 bits, so a random number below it is drawn in two parts.
        let new_total = self.borders.total();
        let high = u128::from(self.random.exactly_below(old_weight)) * u128::from(new_total);
        let drawn = high + u128::from(self.random.exactly_below(new_total));
        if drawn >= u128::from(new_weight) * u128::from(old_total) {
            self.exchange(groups, &mut members);
            for (group, border) in groups.into_iter().zip(old_borders) {
                self.borders.set(group, border);
            }
            return Ok(false);
        }
        if let Some(forest) = &mut self.forest {
            forest.replace(&cells, &parents);
        }
        Ok(has_changed)
    }

    /// Gives two groups the cells in `members`, and leaves their former cells there.
    fn exchange(&mut self, groups: [GroupId; 2], members: &mut [Vec<NodeId>; 2]) {
        for (group, cells) in groups.into_iter().zip(members) {
            for &cell in &*cells {
                self.solution.group_of[cell] = group;
            }
            std::mem::swap(&mut self.members[group], cells);
        }
    }

    /// Draws a cut edge in proportion to its weight. The partition must have a cut edge.
    fn draw_cut_edge(&mut self, meter: &Meter) -> Result<[NodeId; 2], Stop> {
        let (group, mut left) = self.borders.locate(self.random.exactly_below(self.borders.total()));
        for &cell in &self.members[group] {
            for (other, weight) in self.cut_weights(cell) {
                if left < weight {
                    return Ok([cell, other]);
                }
                left -= weight;
            }
            meter.spend(cost::edges(self.problem.graph.arcs.degree(cell)))?;
        }
        unreachable!("a group's border is the weight of its cut edges")
    }

    /// The nodes next to a cell, each with the weight of the edge to it if that is a cut edge, and otherwise with 0.
    #[inline]
    fn cut_weights(&self, cell: NodeId) -> impl Iterator<Item = (NodeId, u64)> {
        let graph = &*self.problem.graph;
        let labels = &self.solution.group_of[..];
        let uses_weights = self.weighting == Weighting::WeightedTrees;
        graph.arcs.edges(cell).map(move |(other, weight)| {
            let is_cut = graph.is_cell(other) & (labels[other] != labels[cell]);
            (other, u64::from(is_cut) * if uses_weights { weight as u64 } else { 1 })
        })
    }

    /// The weight of the cut edges at these cells.
    fn border_of(&self, cells: &[NodeId], meter: &Meter) -> Result<u64, Stop> {
        let mut border = 0;
        for &cell in cells {
            border += self.cut_weights(cell).map(|(_, weight)| weight).sum::<u64>();
            meter.spend(cost::edges(self.problem.graph.arcs.degree(cell)))?;
        }
        Ok(border)
    }

    /// Works out the border of a group that has new cells, and draws its tree.
    fn renew(&mut self, group: GroupId, meter: &Meter) -> Result<(), Stop> {
        let cells = &self.members[group];
        self.borders.set(group, self.border_of(cells, meter)?);
        let Some(forest) = &mut self.forest else { return Ok(()) };
        forest.plant(cells, &self.problem.graph, &mut self.ranks, &mut self.random, meter)
    }

    /// Draws `count` groups anew, from the exact distribution of all partitions of their cells. Any of those would have led to
    /// the same cluster, so the draw needs no test of acceptance (it is a step of Gibbs sampling).
    pub fn cluster_step(&mut self, count: usize, meter: &Meter) -> Result<(), Stop> {
        let Some(mut groups) = self.draw_cluster(count, meter)? else { return Ok(()) };
        let mut cells: Vec<NodeId> = groups.iter().flat_map(|&group| &self.members[group]).copied().collect();
        if cells.len() > MOST_CLUSTER_CELLS {
            return Ok(());
        }
        // Sorted, the cells reveal nothing of their present groups, so the draw can't depend on those.
        cells.sort_unstable();
        groups.sort_by_cached_key(|&group| self.solution.class_of[group].index() as i64);
        for (&cell, rank) in cells.iter().zip(0..) {
            self.ranks[cell] = rank;
        }
        let classes: Vec<_> = groups.iter().map(|&group| self.solution.class_of[group]).collect();
        let (inner, nodes) = self.problem.restricted(&cells, &self.ranks, &classes, meter)?;
        let inner = Arc::new(inner);
        meter.spend(CLUSTER_SET_UP_WORK)?;
        let Some(sampler) = (self.make_sampler)(&inner, self.weighting, CLUSTER_WORK, STEP_MEMORY, meter)?
        else {
            return Ok(());
        };
        let mut drawn = Solution::blank(&inner, meter)?;
        sampler.draw(&mut self.random, &mut drawn);

        // The numbers of the smaller problem's classes are indices into `groups`.
        let mut unused: Vec<_> = inner.classes.iter().map(|class| class.numbers.iter()).collect();
        let numbers = drawn.class_of.iter().filter_map(|&class| unused[class].next());
        let takers: Vec<GroupId> = numbers.map(|&number| groups[number as usize]).collect();
        for &group in &groups {
            self.members[group].clear();
        }
        for (&cell, &node) in cells.iter().zip(&nodes) {
            let group = takers[drawn.group_of[node]];
            self.solution.group_of[cell] = group;
            self.members[group].push(cell);
        }
        groups.into_iter().try_for_each(|group| self.renew(group, meter))
    }

    /// Picks the groups of a cluster step. It grows a patch of cells from a random cell, without a look at the groups, until
    /// `count` groups lie wholly in it. Any other division of those groups' cells would lead to the same pick.
    fn draw_cluster(&mut self, count: usize, meter: &Meter) -> Result<Option<Vec<GroupId>>, Stop> {
        let graph = &self.problem.graph;
        let mut groups = Vec::new();
        let mut cells_inside = FxHashMap::default();
        let mut offered = FxHashSet::default();
        let mut offers = Vec::new();
        for _ in 0..MOST_SEARCHED_CELLS {
            // A patch that fills its island goes on in another, so that groups can move between islands.
            while offers.is_empty() {
                let node = NodeId::new(self.random.below(graph.len()));
                if graph.is_cell(node) && offered.insert(node) {
                    offers.push(node);
                }
                meter.spend(cost::HASH)?;
            }
            let cell = offers.swap_remove(self.random.below(offers.len()));
            let group = self.solution.group_of[cell];
            let inside = cells_inside.entry(group.0).or_insert(0);
            *inside += 1;
            if *inside == self.members[group].len() {
                groups.push(group);
                if groups.len() == count {
                    return Ok(Some(groups));
                }
            }
            offers.extend(graph.neighbours(cell).filter(|&other| offered.insert(other)));
            meter.spend(cost::times(1 + graph.arcs.degree(cell), cost::VISIT))?;
        }
        Ok(None)
    }
}

/// Proposes a new split of the groups at the ends of `edge`: by trees if there is a forest, and otherwise uniformly.
fn propose(
    pair: &GroupPair,
    edge: [NodeId; 2],
    forest: Option<&SpanningForest>,
    most_listed: usize,
    random: &mut Random,
    meter: &Meter,
) -> Result<Option<Proposal>, Stop> {
    if let Some(forest) = forest {
        return Ok(forest.propose(pair, edge, random, meter)?.map(|split| Proposal {
            sides: split.sides,
            parents: split.parents,
            new_weight: split.new_cuts,
            old_weight: split.old_cuts,
        }));
    }
    // Any edge between the two groups would have picked them for this step, so a split's weight is the number of edges between
    // them.
    Ok(uniform::propose(pair, most_listed, random, meter)?.map(|sides| Proposal {
        new_weight: pair.cut_edges(&sides),
        old_weight: pair.cut_edges(&pair.sides),
        sides,
        parents: Vec::new(),
    }))
}

/// During the first `TRIAL_STEPS` pair steps, a cluster step follows one in `TRIAL_ODDS`.
const TRIAL_STEPS: u64 = 400;
const TRIAL_ODDS: u64 = 32;

/// If fewer than one pair step in `SLUGGISH` changes anything, a cluster step follows one in `SHORTEST_ODDS`. Otherwise cluster
/// steps, which are far slower and seldom needed, get one part in `CLUSTER_SHARE` of the work of pair steps, and at least
/// `LEAST_CLUSTER_WORK` for each of those.
const SLUGGISH: u64 = 10;
const SHORTEST_ODDS: u64 = 4;
const CLUSTER_SHARE: u64 = 8;
const LEAST_CLUSTER_WORK: Work = 2000;

/// How often a chain takes a cluster step. That is settled once, after a trial, because a rate that followed the state would change
/// the distribution.
#[derive(Clone, Default)]
struct ClusterPace {
    /// A cluster step follows one pair step in this many.
    odds: u64,
    pair_steps: u64,
    changes: u64,
    pair_work: Work,
    cluster_steps: u64,
    cluster_work: Work,
}

impl ClusterPace {
    fn note_pair_step(&mut self, has_changed: bool, work: Work) {
        self.pair_steps += 1;
        self.changes += u64::from(has_changed);
        self.pair_work += work;
        if self.pair_steps == TRIAL_STEPS {
            let allowance = (self.pair_work / TRIAL_STEPS / CLUSTER_SHARE).max(LEAST_CLUSTER_WORK);
            let of_cluster = self.cluster_work.checked_div(self.cluster_steps).unwrap_or(CLUSTER_WORK);
            let is_sluggish = self.changes * SLUGGISH < TRIAL_STEPS;
            self.odds = if is_sluggish { SHORTEST_ODDS } else { SHORTEST_ODDS.max(of_cluster / allowance) };
        }
    }

    fn note_cluster_step(&mut self, work: Work) {
        self.cluster_steps += 1;
        self.cluster_work += work;
    }
}

/// The weight of each group's cut edges, in a binary tree of sums, so that a group can be drawn by it.
#[derive(Clone)]
struct Borders {
    /// The second half has the groups. Before it, entry i is the sum of the entries 2i and 2i + 1, and entry 0 is unused.
    sums: Vec<u64>,
}

impl Borders {
    /// Twice the weight of all cut edges.
    fn total(&self) -> u64 {
        self.sums[1]
    }

    fn of(&self, group: GroupId) -> u64 {
        self.sums[self.sums.len() / 2 + group.index()]
    }

    fn set(&mut self, group: GroupId, border: u64) {
        let mut entry = self.sums.len() / 2 + group.index();
        self.sums[entry] = border;
        while entry > 1 {
            entry /= 2;
            self.sums[entry] = self.sums[2 * entry] + self.sums[2 * entry + 1];
        }
    }

    /// With all borders laid end to end, the group whose border has this point, and how far into that border it lies.
    fn locate(&self, mut point: u64) -> (GroupId, u64) {
        let groups = self.sums.len() / 2;
        let mut entry = 1;
        while entry < groups {
            entry *= 2;
            if point >= self.sums[entry] {
                point -= self.sums[entry];
                entry += 1;
            }
        }
        (GroupId::new(entry - groups), point)
    }
}
