//! Tells whether a chain is stuck, by running a *rival* chain from another valid partition (after Gelman and Rubin, 1992).
//!
//! A *dispute* is something that has held in every state of one chain, and in no state of the other. Here the top row is a group
//! on the left only, and its first two cells are together on the left only:
//!
//! ```text
//! a a a      a b c
//! b b b      a b c
//! c c c      a b c
//! ```
//!
//! Two chains that mix have the same distribution, so they settle every dispute, and then the rival is dropped. Disputes that have
//! ceased to be settled are the evidence that one chain does not reach the other's start. It is no proof: a chain that needs many
//! thousands of rounds looks the same. And agreement proves nothing about partitions that neither chain has seen.
//!
//! The rival has its own random numbers, so it never changes the chain that it watches. It doubles the cost of a round.

use super::Walker;
use crate::partition::graph::{Bfs, GroupId, NodeId};
use crate::runtime::{Fingerprint, MILLISECOND, Meter, Stop, Work, cost};

/// A chain is called stuck only after this much work on it and its rival. More would spare slower chains, and keep a stuck one
/// waiting.
const LEAST_WORK: Work = 500 * MILLISECOND;

/// A dispute counts as evidence after `LEAST_ROUNDS`. One about a group counts sooner, once `LEAST_TRIES` steps have failed to
/// change the group, since in a chain that mixes most steps succeed.
const LEAST_ROUNDS: u64 = 1000;
const LEAST_TRIES: u64 = 300;

/// Disputes count as no longer being settled if those still open outnumber, by more than this factor, those that were settled in
/// the last three quarters of the rounds.
const OPEN_PER_SETTLED: usize = 3;

/// The number of pairs of cells that are watched for sharing a group in one chain and never in the other: this many for each
/// cell, up to `MOST_PAIRS`. More notice smaller differences, and take longer to check.
const PAIRS_PER_CELL: usize = 4;
const MOST_PAIRS: usize = 2048;

/// What the rounds so far say about a chain.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Finding {
    /// There are disputes, but too little work has been done for a verdict.
    TooEarly,
    /// There are disputes, but they are being settled, or are not yet evidence.
    Disputed,
    Agreed,
    Stuck,
}

#[derive(Clone)]
pub struct Watch {
    rival: Walker,
    /// The disputes about whole groups are counted separately from those about pairs of cells, because a few groups that never
    /// change would be lost among the many pairs that are slowly settled.
    groups: Disputes,
    pairs: Disputes,
    /// The island of each cell. The table is empty if there is only one.
    islands: Vec<u32>,
    rounds: u64,
    work: Work,
}

/// What two chains are compared on: a cell's group, whether two cells share a group, or how the groups are spread over the islands.
#[derive(Clone, Copy)]
enum Feature {
    /// The cells and the class of this cell's group, as a hash.
    Group(NodeId),
    /// Whether two cells share a group.
    Pair(NodeId, NodeId),
    /// How many groups of each class lie on each island, as a hash. No pair step changes that.
    Islands,
}

/// A feature has had this value in every state of one chain, the *holder*, and in no state of the other.
#[derive(Clone, Copy)]
struct Dispute {
    feature: Feature,
    value: u64,
    /// 0 for the watched chain, and 1 for the rival.
    holder: usize,
}

#[derive(Clone, Default)]
struct Disputes {
    open: Vec<Dispute>,
    /// For each dispute that is no longer open, the round in which it was settled, ascending.
    settled_in: Vec<u64>,
}

/// The watched chain and its rival, as they are now.
struct Chains<'a> {
    walkers: [&'a Walker; 2],
    islands: &'a [u32],
    meter: &'a Meter,
}

impl Watch {
    /// Begins to compare a chain with its rival. Gives `None` if their present states differ in nothing that is watched.
    pub fn new(watched: &mut Walker, mut rival: Walker, meter: &Meter) -> Result<Option<Self>, Stop> {
        watched.tries.fill(0);
        let islands = islands(watched, meter)?;
        let mut random = rival.random.clone();
        let chains = Chains { walkers: [watched, &rival], islands: &islands, meter };
        let mut groups = Disputes::default();
        let mut pairs = Disputes::default();
        if !islands.is_empty() {
            groups.raise(Feature::Islands, 0, &chains)?;
        }
        for (holder, walker) in chains.walkers.into_iter().enumerate() {
            for cells in &walker.members {
                groups.raise(Feature::Group(cells[0]), holder, &chains)?;
            }
            for _ in 0..(PAIRS_PER_CELL * walker.problem.total.size as usize).min(MOST_PAIRS) {
                let cells = &walker.members[random.below(walker.members.len())];
                let [one, other] = [(); 2].map(|()| cells[random.below(cells.len())]);
                pairs.raise(Feature::Pair(one, other), holder, &chains)?;
            }
        }
        rival.random = random;
        Ok((!groups.open.is_empty()).then_some(Self { rival, groups, pairs, islands, rounds: 0, work: 0 }))
    }

    /// Takes a round of both chains.
    pub fn advance(&mut self, watched: &mut Walker, meter: &Meter) -> Result<Finding, Stop> {
        let began = meter.total();
        watched.advance(meter)?;
        self.rival.advance(meter)?;
        self.rounds += 1;
        meter.spend(cost::ATTEMPT)?;
        let chains = Chains { walkers: [watched, &self.rival], islands: &self.islands, meter };
        self.groups.settle(self.rounds, &chains)?;
        self.pairs.settle(self.rounds, &chains)?;
        self.work += meter.total() - began;
        Ok(if self.groups.open.is_empty() && self.pairs.open.is_empty() {
            Finding::Agreed
        } else if self.work < LEAST_WORK {
            Finding::TooEarly
        } else if [&self.groups, &self.pairs].iter().any(|kind| kind.have_stalled(self.rounds, &chains)) {
            Finding::Stuck
        } else {
            Finding::Disputed
        })
    }
}

impl Disputes {
    /// Opens a dispute about a feature, unless the chains agree on it.
    fn raise(&mut self, feature: Feature, holder: usize, chains: &Chains) -> Result<(), Stop> {
        let value = chains.value(feature, holder);
        if chains.value(feature, 1 - holder) != value {
            self.open.push(Dispute { feature, value, holder });
        }
        chains.meter.spend(cost::VISIT)
    }

    /// Closes each dispute on which the two chains have now agreed.
    fn settle(&mut self, round: u64, chains: &Chains) -> Result<(), Stop> {
        for index in (0..self.open.len()).rev() {
            let Dispute { feature, value, holder } = self.open[index];
            if chains.value(feature, holder) != value || chains.value(feature, 1 - holder) == value {
                self.open.swap_remove(index);
                self.settled_in.push(round);
            }
            chains.meter.spend(cost::TOUCH)?;
        }
        Ok(())
    }

    fn have_stalled(&self, rounds: u64, chains: &Chains) -> bool {
        let is_evidence = |dispute: &Dispute| {
            let holder = chains.walkers[dispute.holder];
            match dispute.feature {
                _ if rounds >= LEAST_ROUNDS => true,
                Feature::Group(cell) => holder.tries[holder.solution.group_of[cell]] >= LEAST_TRIES,
                Feature::Islands => rounds >= LEAST_TRIES,
                Feature::Pair(..) => false,
            }
        };
        let recent = self.settled_in.len() - self.settled_in.partition_point(|&round| round <= rounds / 4);
        recent * OPEN_PER_SETTLED < self.open.len() && self.open.iter().any(is_evidence)
    }
}

impl Chains<'_> {
    fn value(&self, feature: Feature, chain: usize) -> u64 {
        let Walker { solution, members, .. } = self.walkers[chain];
        let class = |group: GroupId| u64::from(solution.class_of[group].0);
        match feature {
            Feature::Pair(one, other) => u64::from(solution.group_of[one] == solution.group_of[other]),
            Feature::Group(cell) => {
                let group = solution.group_of[cell];
                self.meter.charge(cost::times(members[group].len(), cost::SCAN));
                members[group]
                    .iter()
                    .fold((class(group) + 1).stir(0), |hash, cell| u64::from(cell.0).stir(hash))
            }
            Feature::Islands => {
                self.meter.charge(cost::times(members.len(), cost::TOUCH));
                let hash = |group: GroupId| {
                    [u64::from(self.islands[members[group][0]]), class(group), 1].fingerprint()
                };
                GroupId::range(0..members.len()).map(hash).fold(0, u64::wrapping_add)
            }
        }
    }
}

/// For each cell, the number of the first cell of its island. The table is empty if the map is in one piece.
fn islands(walker: &Walker, meter: &Meter) -> Result<Vec<u32>, Stop> {
    let graph = &walker.problem.graph;
    let mut bfs = Bfs::new(graph.len());
    let mut islands = meter.filled(0, graph.len())?;
    for first in graph.cells() {
        let cells = bfs.flood(first, |node| graph.neighbours(node), meter)?;
        if cells.len() as u64 == walker.problem.total.size {
            return Ok(Vec::new());
        }
        meter.for_each(cells, cost::SCAN, |&cell| islands[cell] = first.0)?;
    }
    Ok(islands)
}
