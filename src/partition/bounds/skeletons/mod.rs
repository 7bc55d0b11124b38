//! Refutes a small map that has a few marks on a plain ground, by a complete search over the groups' skeletons.
//!
//! # Idea
//!
//! Sizes are exact, so a group's sum depends only on its marks. A *skeleton* is a set of marks with the right sum, and just enough
//! cells of the ground to join them. Every group holds a skeleton, and there are far fewer skeletons than groups. So there is no
//! partition unless some skeletons cover all marks, don't meet, and leave each other room to grow.
//!
//! The search first covers the marks with sets, and keeps a *domain* of the skeletons that each chosen set may still have. A skeleton
//! leaves its domain if it meets every skeleton in another: that is maintaining arc consistency (Sabin and Freuder, 1994). Once all
//! marks are covered, the search halves the domains by whether a skeleton has a given cell.
//!
//! # Example
//!
//! ```text
//! . 1 . .      Two groups of 6 cells, each with a sum of 5. The only sets are 1 + 4 and 2 + 3.
//! 2 . . 3      Every path from the 1 to the 4 meets every path from the 2 to the 3,
//! . 4 . .      so there is no partition.
//! ```
//!
//! # Invariant
//!
//! If a partition has the chosen sets, then each of its groups for those holds a skeleton that is still in the set's domain.
//!
//! # Cost
//!
//! The skeletons of groups of s cells are about 2.4ˢ for each mark, against 4ˢ groups, and the bound gives up if they are too many. The
//! search is exponential at worst.

mod listing;

use std::rc::Rc;

use crate::partition::graph::{NodeId, Word};
use crate::partition::model::Problem;
use crate::partition::result::{Ended, Proof};
use crate::runtime::{Budget, Meter, Stop, cost};
use listing::{MOST_NODES, MOST_SKELETONS, MarkedMap, NodeSet};

/// The most cells in a group. With more, there are always too many skeletons to list.
const LARGEST: u64 = 18;

/// The most groups, so that a set of them fits a word.
const MOST_GROUPS: usize = 64;

/// The bound gives up if more different sets of marks than this have a skeleton. Its table of pairs of sets takes the square of
/// this in bytes.
const MOST_SETS: usize = 3000;

/// The bytes for each skeleton, with the copies that the search makes as it filters its lists of skeletons.
const BYTES_PER_SKELETON: usize = 160;

/// The search covers first the marks (cells with a rare value) that fail most. A mark's weight starts at 1 and gains this much
/// for each dead end that it is blamed for.
const FAILURE_WEIGHT: f32 = 0.1;

/// Whether the rules and the size of the map suit this bound. [`check`] looks at the values.
pub fn accepts(problem: &Problem, budget: &Budget) -> bool {
    problem.has_only_exact_shares()
        && problem.graph.len() <= MOST_NODES
        && problem.k <= MOST_GROUPS
        && problem.hull.size.max <= LARGEST
        && budget.has((MOST_SETS * MOST_SETS + MOST_SKELETONS * BYTES_PER_SKELETON) as u64)
}

/// Ends with a proof if no choice of skeletons covers all marks without overlap, and leaves each group room to grow.
pub async fn check(problem: &Problem, meter: &Meter) -> Result<(), Ended> {
    let Some(mut map) = MarkedMap::new(problem, meter)? else { return Ok(()) };
    let Some(skeletons) = listing::by_marks(&mut map, meter).await? else { return Ok(()) };
    if skeletons.len() > MOST_SETS {
        return Ok(());
    }
    let sets: Vec<Rc<Domain>> = skeletons.into_iter().filter_map(Domain::new).collect();
    let all: Vec<usize> = (0..sets.len()).collect();
    let mut search = SkeletonSearch {
        map,
        groups: problem.k,
        can_coexist: vec![Vec::new(); sets.len()],
        sets,
        weights: vec![1.0; problem.graph.len()],
        meter,
    };
    if search.can_cover(&all, &[]).await? { Ok(()) } else { Err(Proof::Exhausted.into()) }
}

/// The skeletons that one group may still have. All have the same marks, and there is at least one.
struct Domain {
    skeletons: Vec<NodeSet>,
    /// The cells that are in some of the skeletons, and those that are in all.
    possible: NodeSet,
    certain: NodeSet,
}

impl Domain {
    fn new(skeletons: Vec<NodeSet>) -> Option<Rc<Self>> {
        let possible = skeletons.iter().copied().reduce(NodeSet::union)?;
        let certain = skeletons.iter().copied().reduce(NodeSet::intersection)?;
        Some(Rc::new(Self { skeletons, possible, certain }))
    }

    /// The skeletons of this list that share no cell with at least one skeleton of `other`.
    fn supported_by<'a>(&'a self, other: &'a Self, meter: &'a Meter) -> impl Iterator<Item = NodeSet> {
        // Skeletons that are listed together are alike, so each search of `other` for a disjoint skeleton starts where the last
        // one ended.
        let mut support = 0;
        self.skeletons.iter().copied().filter(move |skeleton| {
            // After a stop every skeleton passes, which proves nothing, and lets the caller see the stop at once.
            if meter.spend(cost::TOUCH).is_err() {
                return true;
            } else if skeleton.meets(&other.certain) {
                return false;
            }
            for _ in 0..other.skeletons.len() {
                if !skeleton.meets(&other.skeletons[support]) {
                    return true;
                }
                meter.charge(cost::SCAN);
                support = if support + 1 == other.skeletons.len() { 0 } else { support + 1 };
            }
            false
        })
    }

    /// The cell that is nearest to being in half of the skeletons.
    fn dividing_cell(&self, meter: &Meter) -> Option<NodeId> {
        let count = self.skeletons.len();
        self.possible.nodes().min_by_key(|&node| {
            meter.charge(cost::times(count, 1));
            count.abs_diff(2 * self.skeletons.iter().filter(|skeleton| skeleton.contains(node)).count())
        })
    }
}

struct SkeletonSearch<'a> {
    map: MarkedMap<'a>,
    groups: usize,
    /// For each set of marks, all its skeletons.
    sets: Vec<Rc<Domain>>,
    /// For two sets of marks, whether they have skeletons that share no cell, if that is known yet. A row is empty until it is
    /// needed.
    can_coexist: Vec<Vec<Option<bool>>>,
    /// For each mark, a weight that grows with the dead ends that it is blamed for. The search covers marks of high weight first.
    weights: Vec<f32>,
    meter: &'a Meter,
}

impl SkeletonSearch<'_> {
    /// Whether the marks outside the `chosen` groups can be covered, so that all groups get disjoint skeletons. `live` has the
    /// sets of marks that may still be chosen.
    async fn can_cover(&mut self, live: &[usize], chosen: &[Rc<Domain>]) -> Result<bool, Stop> {
        let Some(mark) = self.hardest_mark(live, chosen) else { return self.can_route(chosen).await };
        // All k groups are chosen, and a mark is left over. That can happen only if a group's sum equals that of ground cells
        // alone.
        if chosen.len() == self.groups {
            return Ok(false);
        }
        for &set in live {
            if !self.sets[set].certain.contains(mark) {
                continue;
            }
            self.meter.pause().await?;
            let rest = self.coexisting_with(set, live)?;
            let mut domains = chosen.to_vec();
            domains.push(Rc::clone(&self.sets[set]));
            if self.reach_every_mark(&rest, &domains)
                && self.narrow(&mut domains, chosen.len())?
                && Box::pin(self.can_cover(&rest, &domains)).await?
            {
                return Ok(true);
            }
        }
        self.weights[mark] += FAILURE_WEIGHT;
        Ok(false)
    }

    /// Whether every mark is in a `chosen` group, or in one of the `live` sets of marks, which may still be chosen.
    fn reach_every_mark(&mut self, live: &[usize], chosen: &[Rc<Domain>]) -> bool {
        let domains = live.iter().map(|&set| &self.sets[set]).chain(chosen);
        let reached = domains.fold(NodeSet::default(), |all, domain| all.union(domain.certain));
        let missed = self.map.marks.nodes().find(|&mark| !reached.contains(mark));
        if let Some(mark) = missed {
            self.weights[mark] += FAILURE_WEIGHT;
        }
        missed.is_none()
    }

    /// The mark to cover next: the uncovered one that is in the fewest `live` sets of marks, divided by its weight from past
    /// failures.
    fn hardest_mark(&self, live: &[usize], chosen: &[Rc<Domain>]) -> Option<NodeId> {
        let mut counts = [0_u16; MOST_NODES];
        for &set in live {
            for mark in self.marks_of(&self.sets[set]) {
                counts[mark.index()] += 1;
            }
        }
        self.meter.charge(2 * cost::ALLOCATION + cost::times(live.len(), 2 * cost::VISIT));
        let covered = chosen.iter().fold(NodeSet::default(), |all, domain| all.union(domain.certain));
        let score = |mark: &NodeId| f32::from(counts[mark.index()]) / self.weights[*mark];
        let uncovered = self.map.marks.nodes().filter(|&mark| !covered.contains(mark));
        uncovered.min_by(|one, other| score(one).total_cmp(&score(other)))
    }

    fn marks_of(&self, domain: &Domain) -> impl Iterator<Item = NodeId> + use<> {
        domain.certain.intersection(self.map.marks).nodes()
    }

    /// Those of the `live` sets of marks that have a skeleton which shares no cell with some skeleton of `set`.
    fn coexisting_with(&mut self, set: usize, live: &[usize]) -> Result<Vec<usize>, Stop> {
        let Self { sets, can_coexist, meter, .. } = self;
        can_coexist[set].resize(sets.len(), None);
        let mut rest = Vec::new();
        for &other in live.iter().filter(|&&other| !sets[set].certain.meets(&sets[other].certain)) {
            let look = || sets[other].supported_by(&sets[set], meter).next().is_some();
            if *can_coexist[set][other].get_or_insert_with(look) {
                rest.push(other);
            }
            meter.spend(cost::VISIT)?;
        }
        Ok(rest)
    }

    /// Whether each group can be given one skeleton from its list in `domains`, so that none overlap and all have room to grow.
    /// It branches by splitting the list that is shortest relative to its marks' weights from past failures.
    async fn can_route(&mut self, domains: &[Rc<Domain>]) -> Result<bool, Stop> {
        self.meter.pause().await?;
        let score = |&group: &usize| {
            let weights = self.marks_of(&domains[group]).map(|mark| self.weights[mark]);
            (domains[group].skeletons.len() as f32).sqrt() / weights.fold(f32::MAX, f32::min)
        };
        let open = (0..domains.len()).filter(|&group| domains[group].skeletons.len() > 1);
        let Some(group) = open.min_by(|one, other| score(one).total_cmp(&score(other))) else {
            return Ok(true);
        };
        let Some(cell) = domains[group].dividing_cell(self.meter) else { return Ok(true) };
        let (with, without) = domains[group].skeletons.iter().partition(|skeleton| skeleton.contains(cell));
        for half in [without, with].into_iter().filter_map(Domain::new) {
            let mut domains = domains.to_vec();
            domains[group] = half;
            if self.narrow(&mut domains, group)? && Box::pin(self.can_route(&domains)).await? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// After the list of skeletons at `changed` was added or split, drops each skeleton that overlaps all those of another group
    /// (arc consistency). Returns false at a dead end.
    fn narrow(&mut self, domains: &mut [Rc<Domain>], changed: usize) -> Result<bool, Stop> {
        for other in (0..domains.len()).filter(|&other| other != changed) {
            if self.revise(domains, changed, other)?.is_none() {
                return Ok(false);
            }
        }
        let mut pending = 1_u64 << changed;
        // The group with the fewest skeletons goes first: it is the likeliest to rule out those of others, and the quickest to
        // check against.
        while let Some(source) = pending.ones().min_by_key(|&group| domains[group].skeletons.len()) {
            pending ^= 1 << source;
            for group in (0..domains.len()).filter(|&group| group != source) {
                let Some(has_shrunk) = self.revise(domains, group, source)? else { return Ok(false) };
                pending |= u64::from(has_shrunk) << group;
            }
        }
        self.have_room(domains)
    }

    /// Drops the skeletons of `group` that overlap all those of `other`. Gives whether it dropped any, or `None` if it dropped
    /// all.
    fn revise(
        &mut self,
        domains: &mut [Rc<Domain>],
        group: usize,
        other: usize,
    ) -> Result<Option<bool>, Stop> {
        if !domains[group].possible.meets(&domains[other].possible) {
            return Ok(Some(false));
        }
        let mut kept = Vec::new();
        let supported = domains[group].supported_by(&domains[other], self.meter);
        self.meter.for_each(supported, cost::TOUCH, |skeleton| kept.push(skeleton))?;
        self.meter.spend(cost::ALLOCATION)?;
        if kept.len() == domains[group].skeletons.len() {
            return Ok(Some(false));
        }
        let Some(narrowed) = Domain::new(kept) else {
            self.blame(domains[group].certain.union(domains[other].certain));
            return Ok(None);
        };
        domains[group] = narrowed;
        Ok(Some(true))
    }

    /// Whether every group has room to reach its size, given the cells that are in all of each group's skeletons. If not, it
    /// raises the weights of the marks of a few groups that are the cause.
    fn have_room(&mut self, domains: &[Rc<Domain>]) -> Result<bool, Stop> {
        let mut culprits: Vec<NodeSet> = domains.iter().map(|domain| domain.certain).collect();
        if self.map.leave_room(&culprits, self.meter)? {
            return Ok(true);
        }
        for index in (0..culprits.len()).rev() {
            let removed = culprits.swap_remove(index);
            if self.map.leave_room(&culprits, self.meter)? {
                culprits.push(removed);
            }
        }
        self.blame(culprits.into_iter().fold(NodeSet::default(), NodeSet::union));
        Ok(false)
    }

    fn blame(&mut self, cells: NodeSet) {
        for node in cells.intersection(self.map.marks).nodes() {
            self.weights[node] += FAILURE_WEIGHT;
        }
    }
}
