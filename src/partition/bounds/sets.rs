//! Contradictions among the cells that must be together or apart, and between those and the other rules.
//!
//! A set that must be together must fit into one group, by its amounts and by the distances between its cells. Cells that must
//! be apart from each other each need a group of their own.
//!
//! ```text
//! a . .     With groups of three cells, the two a's can't be together:
//! . . .     the shortest path between them has five cells.
//! . . a
//! ```
//!
//! The checks of amounts and pins take linear time. The searches for distances and cliques have a budget.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::partition::graph::{Bfs, NodeId};
use crate::partition::model::Problem;
use crate::partition::result::{Ended, Proof};
use crate::partition::rules::{CheckedRules, Measure, Quantity};
use crate::runtime::{MILLISECOND, Meter, Work, cost};

/// The checks that `together` cells are near enough, and that `apart` cells need at most k groups, each give up after this much
/// work, plus `WORK_PER_CELL` a cell. More would find more contradictions, and delay the questions that have none.
const WORK: Work = 20 * MILLISECOND;
const WORK_PER_CELL: Work = 100;

pub fn check(problem: &Problem, rules: &CheckedRules, meter: &Meter) -> Result<(), Ended> {
    let (together, apart) = problem.sets.members.split_at(problem.sets.together);
    let leaders = leaders(problem, together, meter)?;
    // A cell's leader is one node that stands for all the cells that `together` or pins force into a group with it.
    let leader = |node: NodeId| {
        let by_set = problem.sets.of(node).first().and_then(|&set| leaders.get(set as usize).copied());
        by_set.or_else(|| problem.pin(node).map(|class| problem.classes[class].pins[0])).unwrap_or(node)
    };
    let most_of =
        |quantity: &Quantity| (0..rules.k).map(|group| quantity.of(group).window.max).max().unwrap_or(0);
    let limits: Vec<u64> = rules.valued().iter().map(most_of).collect();
    for set in together {
        check_amounts(problem, rules, &limits, set)?;
        meter.spend(cost::times(1 + set.len() * limits.len(), cost::VISIT))?;
    }
    for set in apart {
        check_apart(problem, set, leader)?;
        meter.spend(cost::times(set.len(), cost::HASH))?;
    }
    let work = WORK + WORK_PER_CELL * problem.total.size;
    meter.within(work, || check_distances(problem, together, meter))?;
    meter.within(work, || check_cliques(problem, apart, leader, meter))?;
    Ok(())
}

/// For each set of cells that must be together, picks a node to stand for its group: the first pin of the group that the set is
/// pinned to, or else the set's first cell.
fn leaders(problem: &Problem, together: &[Vec<NodeId>], meter: &Meter) -> Result<Vec<NodeId>, Ended> {
    let graph = &problem.graph;
    let mut leaders = Vec::new();
    for set in together {
        let mut pinned = set.iter().filter_map(|&node| Some((node, problem.pin(node)?)));
        let first = pinned.next();
        if let Some((one, class)) = first
            && let Some((other, _)) = pinned.find(|&(_, other_class)| other_class != class)
        {
            return Err(Proof::TogetherButPinned { at: graph.place(one), other: graph.place(other) }.into());
        }
        leaders.push(first.map_or(set[0], |(_, class)| problem.classes[class].pins[0]));
        meter.spend(cost::times(set.len(), cost::SCAN))?;
    }
    Ok(leaders)
}

/// A set that must be together may hold no more than its group. `limits` has the most that any group may hold of each quantity
/// with values.
fn check_amounts(
    problem: &Problem,
    rules: &CheckedRules,
    limits: &[u64],
    set: &[NodeId],
) -> Result<(), Proof> {
    let graph = &problem.graph;
    let too_much = |measure, held, most| Proof::TogetherTooMuch {
        at: graph.place(set[0]),
        cells: set.len(),
        measure,
        held,
        most,
    };
    let amount = problem.amount_of(set.iter().copied());
    let pinned_to = set.iter().find_map(|&node| problem.pin(node));
    let windows = pinned_to.map_or(problem.hull, |class| problem.classes[class].windows);
    if let Some(measure) = Measure::PAIR.into_iter().find(|&measure| amount[measure] > windows[measure].max) {
        return Err(too_much(measure, amount[measure], windows[measure].max).about(problem.measure));
    }
    for (quantity, &most) in rules.valued().iter().zip(limits) {
        let held = set.iter().map(|&node| u64::from(quantity.at(graph.place(node)))).sum();
        if held > most {
            return Err(too_much(Measure::Sum, held, most).about(quantity.measure));
        }
    }
    Ok(())
}

/// Refutes a set of cells that must be apart if it has more than k cells, or if two have the same `leader`, which means that
/// other rules force them into one group.
fn check_apart(problem: &Problem, set: &[NodeId], leader: impl Fn(NodeId) -> NodeId) -> Result<(), Proof> {
    let graph = &problem.graph;
    let mut cell_of_leader = FxHashMap::default();
    for &node in set {
        if let Some(earlier) = cell_of_leader.insert(leader(node), node) {
            return Err(Proof::ApartButJoined { at: graph.place(earlier), other: graph.place(node) });
        }
    }
    if set.len() > problem.k {
        return Err(Proof::TooManyApart { at: graph.place(set[0]), cells: set.len() });
    }
    Ok(())
}

/// Refutes the problem if two cells that must be together are joined by no path short enough to fit into a group.
fn check_distances(problem: &Problem, together: &[Vec<NodeId>], meter: &Meter) -> Result<(), Ended> {
    let graph = &problem.graph;
    let largest = problem.hull.size.max;
    let mut bfs = Bfs::new(graph.len());
    for (set, members) in (0..).zip(together) {
        let mut lacking = members.iter().copied().collect::<FxHashSet<_>>();
        bfs.clear();
        bfs.start(members[0]);
        let mut is_too_far = false;
        while !lacking.is_empty()
            && !is_too_far
            && let Some(node) = bfs.expand(|node| graph.neighbours(node))
        {
            is_too_far = bfs.depth() as u64 >= largest;
            if !is_too_far && problem.sets.of(node).first() == Some(&set) {
                lacking.remove(&node);
            }
            meter.spend(cost::VISIT)?;
        }
        if let Some(&far) = members.iter().find(|node| lacking.contains(node)) {
            let at = graph.place(members[0]);
            let other = graph.place(far);
            if is_too_far {
                return Err(Proof::TogetherTooFar { at, other, largest }.into());
            }
            return Err(Proof::TogetherOnIslands { at, other }.into());
        }
    }
    Ok(())
}

/// Looks greedily for more than k cells that must all be apart from each other, which refutes the problem. Cells that other rules
/// force into one group have the same `leader`, and count as one.
fn check_cliques(
    problem: &Problem,
    apart: &[Vec<NodeId>],
    leader: impl Fn(NodeId) -> NodeId,
    meter: &Meter,
) -> Result<(), Ended> {
    let mut rivals = FxHashMap::<NodeId, Vec<NodeId>>::default();
    let mut edges = FxHashSet::default();
    for set in apart {
        for (one, other) in set.iter().flat_map(|&one| set.iter().map(move |&other| (one, other))) {
            if one != other && edges.insert((leader(one), leader(other))) {
                rivals.entry(leader(one)).or_default().push(leader(other));
            }
            meter.spend(2 * cost::HASH + cost::VISIT)?;
        }
    }
    for &first in apart.iter().flatten() {
        meter.spend(cost::VISIT)?;
        let Some(mut joiners) = rivals.remove(&leader(first)).filter(|own| own.len() >= problem.k) else {
            continue;
        };
        let mut cells = 1;
        while let Some(next) = joiners.pop() {
            joiners.retain(|&other| edges.contains(&(next, other)));
            cells += 1;
            meter.spend(cost::times(joiners.len(), cost::VISIT))?;
        }
        if cells > problem.k {
            return Err(Proof::TooManyApart { at: problem.graph.place(first), cells }.into());
        }
    }
    Ok(())
}
