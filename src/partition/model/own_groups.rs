//! Lists the groups that meet the user's own rules and all others, so that engines choose among those *candidates* alone.
//!
//! The groups come from the user's own list, or from trying the user's test on every small connected set. A filter by arc
//! consistency then drops each candidate that would leave some other cell without any. The clues of a puzzle rule out most
//! candidates that way, which a search would find out again at every turn.
//!
//! ```text
//! x a .     Groups are pairs. The corner x can pair only with an a.
//! a . .     If a rule leaves it just the upper a, every other pair with that a is in no partition.
//! ```
//!
//! The filter never drops a candidate that some partition uses. A pass takes about the time of intersecting, for each cell, the
//! lists of overlaps of the candidates that cover it.

use std::mem::take;
use std::ops::Range;
use std::sync::Arc;

use super::subsets::{self, Subsets};
use super::{Batch, Candidates, Matrix, Problem};
use crate::partition::graph::{Bfs, NodeId, Place};
use crate::partition::result::{Ended, Proof};
use crate::partition::rules::{CheckedRules, GroupList, OwnRules};
use crate::runtime::{MILLISECOND, Meter, Stop, Work, cost};

/// The most work for trying the user's `allow` tests on every connected group in advance. If that is too little, engines call the
/// tests on each group as they form it.
const LISTING: Work = 2000 * MILLISECOND;

/// The factor by which [`subsets::estimate`] overstates the work of trying the user's test on every connected group. It assumes
/// that each group is stored, but few pass the test.
const ESTIMATE_EXCESS: Work = 2;

/// What one call of the user's test is taken to cost.
const TEST_WORK: Work = 150;

/// The bytes that each node of a listed group takes in all tables.
const BYTES_PER_ENTRY: usize = 48;

/// If the user has rules of their own, adds them to the problem, and lists all valid groups in `problem.candidates` if it can.
pub fn list(problem: &mut Problem, rules: &CheckedRules, memory: usize, meter: &Meter) -> Result<(), Ended> {
    let Some(own) = &rules.own else { return Ok(()) };
    // The groups that pass the user's rules are listed only once. A call such as `minimize` may build several problems, but the
    // first has the loosest windows, so its list serves them all.
    if own.passed.get().is_none() {
        let passed = match &own.offered {
            Some(offered) => Some(offered_and_allowed(problem, own, offered, meter)?),
            None => meter.within(LISTING, || all_allowed(problem, own, memory, meter))?.flatten(),
        };
        own.passed.get_or_init(|| passed);
    }
    problem.own = Some(Arc::clone(own));
    let Some(Some(passed)) = own.passed.get() else { return Ok(()) };
    let mut candidates = Candidates::default();
    let mut is_held = vec![false; problem.graph.len()];
    let mut group = Vec::new();
    for places in passed.iter() {
        nodes_at(places, problem, &mut group);
        if is_valid(problem, &group, meter) {
            group.sort_unstable();
            candidates.push(&group);
            for &node in &group {
                is_held[node] = true;
            }
        }
        meter.spend(cost::ALLOCATION + cost::sort(group.len()))?;
    }
    if let Some(node) = problem.graph.cells().find(|&node| !is_held[node]) {
        return Err(Proof::Uncoverable { at: problem.graph.place(node) }.into());
    }
    let mut candidates = Arc::new(candidates.by_roots(meter)?);
    if candidates.nodes().len() <= memory / FILTER_BYTES_PER_ENTRY {
        candidates = Arc::new(narrowed(candidates, problem, meter)?);
    }
    problem.candidates = Some(candidates);
    Ok(())
}

fn nodes_at(places: &[Place], problem: &Problem, nodes: &mut Vec<NodeId>) {
    nodes.clear();
    nodes.extend(places.iter().map(|&place| problem.graph.node_of(place)));
}

fn is_valid(problem: &Problem, group: &[NodeId], meter: &Meter) -> bool {
    problem.classes_of(group, problem.amount_of(group.iter().copied()), meter).next().is_some()
}

/// The groups of the user's list that are connected, meet the other rules, and pass the user's tests.
fn offered_and_allowed(
    problem: &Problem,
    own: &OwnRules,
    offered: &GroupList,
    meter: &Meter,
) -> Result<GroupList, Stop> {
    let mut passed = GroupList::with_capacity(offered.len());
    let mut group = Vec::new();
    let mut bfs = Bfs::new(problem.graph.len());
    let mut last_set = meter.filled(usize::MAX, problem.graph.len())?;
    for (set, places) in offered.iter().enumerate() {
        nodes_at(places, problem, &mut group);
        meter.for_each(&group, cost::VISIT, |&node| last_set[node] = set)?;
        bfs.clear();
        let members = |node| problem.graph.around(node).filter(|&other| last_set[other] == set);
        if is_valid(problem, &group, meter)
            && bfs.flood(group[0], members, meter)?.len() == group.len()
            && own.is_allowed(places, meter)
        {
            passed.insert(places);
        }
        meter.spend(TEST_WORK)?;
    }
    Ok(passed)
}

/// All valid groups that pass the user's tests. Gives `None` if the groups are too many to try, or those that pass too many to keep.
fn all_allowed(
    problem: &Problem,
    own: &OwnRules,
    memory: usize,
    meter: &Meter,
) -> Result<Option<GroupList>, Stop> {
    let mut bounded = problem.clone();
    let largest_by_sum = problem.hull.sum.max.checked_div(problem.lightest.into()).unwrap_or(u64::MAX);
    bounded.hull.size.max = problem.hull.size.max.min(largest_by_sum).max(1);
    if subsets::estimate(&bounded).is_none_or(|all| all.cost > ESTIMATE_EXCESS * LISTING) {
        return Ok(None);
    }
    let mut subsets = Subsets::new(&bounded, meter)?;
    let mut passed = Candidates::default();
    for root in problem.graph.cells() {
        subsets.start(root, meter);
        let mut is_done = false;
        while !is_done {
            is_done = subsets.resume(meter, |group, _| {
                meter.charge(TEST_WORK);
                if !meter.is_stopped()
                    && is_valid(problem, group, meter)
                    && own.is_allowed(&problem.places_of(group), meter)
                {
                    passed.push(group);
                }
            });
            meter.spend(0)?;
            if passed.nodes().len() > memory.min(1 << 31) / BYTES_PER_ENTRY {
                return Ok(None);
            }
        }
    }
    let mut list = GroupList::with_capacity(passed.len());
    meter.for_each(0..passed.len(), cost::HASH + cost::VISIT, |group| {
        list.insert(&problem.places_of(passed.get(group)));
    })?;
    Ok(Some(list))
}

/// The candidates that cover a cell are its *supports*. A cell with more than this many is seldom blocked by one other
/// candidate, and is passed over.
const MOST_SUPPORTS: usize = 64;

/// Passes that drop unusable candidates are repeated until one drops less than one candidate in this many.
const LEAST_GAIN: usize = 64;

/// The bytes that the arc consistency filter, which drops unusable candidates, takes for each node of each candidate.
const FILTER_BYTES_PER_ENTRY: usize = 96;

/// Drops each candidate that, if chosen, would leave some other cell with no candidate to cover it.
fn narrowed(all: Arc<Candidates>, problem: &Problem, meter: &Meter) -> Result<Candidates, Ended> {
    let matrix = &Matrix::new(problem.graph.len(), all, meter)?;
    let all = &matrix.candidates;
    let words = all.len().div_ceil(64);
    let mut filter = ArcConsistency {
        matrix,
        live: meter.filled(u64::MAX, words)?,
        scratch: meter.filled(0, words)?,
        overlaps: Vec::new(),
        known: meter.filled(0..0, all.len())?,
        suspects: Vec::new(),
    };
    // How many candidates covered each node in the pass before. A node that has lost none since then can't rule out any more.
    let mut counts = meter.filled(0, problem.graph.len())?;
    let mut supports = Vec::new();
    let mut left = all.len();
    loop {
        let before = left;
        for node in problem.graph.cells() {
            supports.clear();
            supports.extend(matrix.covering(node, &filter.live).take(MOST_SUPPORTS + 1));
            meter.spend(cost::TOUCH + cost::times(supports.len() + matrix.column(node).len(), cost::SCAN))?;
            if supports.is_empty() {
                return Err(Proof::Exhausted.into());
            } else if supports.len() != counts[node] && supports.len() <= MOST_SUPPORTS {
                left -= filter.remove_blockers(node, &supports, meter);
            }
            counts[node] = supports.len();
        }
        if before - left <= left / LEAST_GAIN {
            break;
        }
    }
    let is_live = |candidate: &usize| filter.live[candidate / 64] >> (candidate % 64) & 1 == 1;
    Ok(all.selected((0..all.len()).filter(is_live), meter)?)
}

struct ArcConsistency<'a> {
    matrix: &'a Matrix,
    /// A bit for each candidate, which is set until the candidate is removed.
    live: Vec<u64>,
    /// Working space with a bit for each candidate, for intersections and unions of sets of candidates. It is all 0 between uses.
    scratch: Vec<u64>,
    /// A cache of lists, back to back. Each list has the candidates that overlap one candidate.
    overlaps: Vec<Batch>,
    /// Where each candidate's list lies in `overlaps`. The range is empty if the list is not there.
    known: Vec<Range<u32>>,
    /// While one node is examined: the candidates that don't cover it, but overlap each of its covering candidates seen so far.
    suspects: Vec<Batch>,
}

impl ArcConsistency<'_> {
    /// Removes each candidate that does not cover `node` but overlaps all `supports`, the candidates that do. Returns how many it
    /// removed.
    fn remove_blockers(&mut self, node: NodeId, supports: &[usize], meter: &Meter) -> usize {
        let first = self.overlaps_of(supports[0], meter);
        let Self { matrix, live, scratch, overlaps, suspects, .. } = self;
        suspects.clear();
        suspects.extend_from_slice(&overlaps[first]);
        narrow_to(suspects, matrix.column(node), scratch, |word, covering| live[word] & !covering);
        // Of the candidates that cover the node, the last has least in common with the first, so going backwards empties
        // `suspects` soonest.
        for &support in supports[1..].iter().rev() {
            if self.suspects.is_empty() {
                break;
            }
            let list = self.overlaps_of(support, meter);
            meter.charge(cost::edges(list.len()));
            narrow_to(&mut self.suspects, &self.overlaps[list], &mut self.scratch, |_, overlapping| {
                overlapping
            });
        }
        self.suspects.iter().for_each(|batch| self.live[batch.word as usize] ^= batch.bits);
        self.suspects.iter().map(|batch| batch.bits.count_ones() as usize).sum()
    }

    /// Where `overlaps` has the list of the candidates that share a cell with this one. A full cache is emptied first.
    fn overlaps_of(&mut self, candidate: usize, meter: &Meter) -> Range<usize> {
        let Self { matrix, scratch, overlaps, known, .. } = self;
        if known[candidate].is_empty() {
            if overlaps.len() > matrix.candidates.nodes().len() {
                meter.charge(known.len() as Work);
                known.fill(0..0);
                overlaps.clear();
            }
            let start = overlaps.len();
            for column in matrix.candidates.get(candidate).iter().map(|&node| matrix.column(node)) {
                for &Batch { word, bits } in column {
                    if scratch[word as usize] == 0 {
                        overlaps.push(Batch { word, bits: 0 });
                    }
                    scratch[word as usize] |= bits;
                }
                meter.charge(cost::times(2 + column.len(), cost::SCAN));
            }
            overlaps[start..]
                .iter_mut()
                .for_each(|batch| batch.bits = take(&mut scratch[batch.word as usize]));
            known[candidate] = start as u32..overlaps.len() as u32;
        }
        known[candidate].start as usize..known[candidate].end as usize
    }
}

/// Filters a sparse bit set of candidates by another. Each word of `suspects` keeps only the bits of `mask(word, bits)`, where `bits` is
/// the same word of `other`. Words that become 0 are dropped.
#[inline]
fn narrow_to(
    suspects: &mut Vec<Batch>,
    other: &[Batch],
    scratch: &mut [u64],
    mask: impl Fn(usize, u64) -> u64,
) {
    for batch in other {
        scratch[batch.word as usize] = batch.bits;
    }
    suspects.retain_mut(|batch| {
        batch.bits &= mask(batch.word as usize, scratch[batch.word as usize]);
        batch.bits != 0
    });
    for batch in other {
        scratch[batch.word as usize] = 0;
    }
}
