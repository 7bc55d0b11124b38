//! Lists the groups that meet the user's own rules and all others, so that engines choose among those alone.

use std::sync::Arc;

use super::subsets::{self, Subsets};
use super::{Candidates, Problem};
use crate::partition::graph::{Bfs, Node, Place};
use crate::partition::result::{Ended, Proof};
use crate::partition::rules::{CheckedRules, GroupList, OwnRules};
use crate::runtime::{MILLISECOND, Meter, Stop, Work};

/// The most work for trying a test on every connected group. Beyond that, engines ask about the groups that they come to.
const LISTING: Work = 2000 * MILLISECOND;

/// The estimate of that work counts a place in exact cover for each group, which few of them get here.
const ESTIMATE_EXCESS: Work = 2;

/// What a test is taken to cost, and what a node of a listed group takes in all tables.
const TEST_WORK: Work = 150;
const BYTES_PER_ENTRY: usize = 48;

/// Gives the problem its candidates, if they can be listed.
pub fn list(problem: &mut Problem, rules: &CheckedRules, memory: usize, meter: &Meter) -> Result<(), Ended> {
    let Some(own) = &rules.own else { return Ok(()) };
    // The first problem of a call has the loosest rules, so its list serves the later ones.
    if own.passed.get().is_none() {
        let passed = match &own.offered {
            Some(offered) => Some(offered_and_allowed(problem, own, offered, meter)?),
            None => meter.within(LISTING, || all_allowed(problem, own, memory, meter))?.flatten(),
        };
        own.passed.get_or_init(|| passed);
    }
    problem.own = Some(Arc::clone(own));
    let Some(Some(passed)) = own.passed.get() else { return Ok(()) };
    let mut candidates = Candidates::of_any_size();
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
        meter.spend(100 + 25 * group.len() as Work)?;
    }
    if let Some(node) = problem.graph.cells().find(|&node| !is_held[node]) {
        return Err(Proof::Uncoverable { at: problem.graph.place(node) }.into());
    }
    problem.candidates = Some(Arc::new(candidates.by_roots(meter)?));
    super::consistency::narrow(problem, memory, meter)
}

fn nodes_at(places: &[Place], problem: &Problem, nodes: &mut Vec<Node>) {
    nodes.clear();
    nodes.extend(places.iter().map(|&place| problem.graph.node_of(place)));
}

fn is_valid(problem: &Problem, group: &[Node], meter: &Meter) -> bool {
    problem.classes_of(group, problem.amount_of(group.iter().copied()), meter).next().is_some()
}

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
        meter.for_each(&group, 15, |&node| last_set[node] = set)?;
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

/// Gives `None` if the groups are too many to try, or those that pass too many to keep.
fn all_allowed(
    problem: &Problem,
    own: &OwnRules,
    memory: usize,
    meter: &Meter,
) -> Result<Option<GroupList>, Stop> {
    let mut bounded = problem.clone();
    bounded.hull.size.max = problem
        .hull
        .size
        .max
        .min(problem.hull.sum.max.checked_div(problem.lightest.into()).unwrap_or(u64::MAX))
        .max(1);
    if subsets::estimate(&bounded).is_none_or(|all| all.cost > ESTIMATE_EXCESS * LISTING) {
        return Ok(None);
    }
    let mut subsets = Subsets::new(&bounded, meter)?;
    let mut passed = Candidates::of_any_size();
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
            if passed.nodes.len() > memory.min(1 << 31) / BYTES_PER_ENTRY {
                return Ok(None);
            }
        }
    }
    let mut list = GroupList::with_capacity(passed.len());
    meter.for_each(0..passed.len(), 60, |group| list.insert(&problem.places_of(passed.get(group))))?;
    Ok(Some(list))
}
