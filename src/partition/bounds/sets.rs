//! Contradictions among the cells that must be together or apart, and between those and the other rules.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::partition::graph::{Bfs, Node};
use crate::partition::model::Problem;
use crate::partition::result::{Cause, Ended, cause};
use crate::partition::rules::{CheckedRules, Measure, Quantity};
use crate::runtime::{MILLISECOND, Meter, Work};
use crate::text::counted;

/// The searches for distances and for cliques give up after this much work, and so much more for each cell.
const WORK: Work = 20 * MILLISECOND;
const WORK_PER_CELL: Work = 100;

pub fn check(problem: &Problem, rules: &CheckedRules, meter: &Meter) -> Result<(), Ended> {
    let roots = roots(problem, meter)?;
    let unit = |node: Node| {
        let joined = problem.sets.of(node).first().and_then(|&set| roots.get(set as usize).copied());
        joined.or_else(|| problem.pin(node).map(|class| problem.classes[class].pins[0])).unwrap_or(node)
    };
    let most_of =
        |quantity: &Quantity| (0..rules.k).map(|group| quantity.of(group).window.max).max().unwrap_or(0);
    let limits: Vec<u64> = rules.valued().iter().map(most_of).collect();
    for set in &problem.sets.members[..problem.sets.together] {
        fits_a_group(problem, rules, &limits, set)?;
        meter.spend(20 + set.len() as Work * 20 * limits.len() as Work)?;
    }
    let apart = &problem.sets.members[problem.sets.together..];
    for set in apart {
        let mut firsts = FxHashMap::default();
        if let Some((one, other)) =
            set.iter().find_map(|&node| Some((Node(firsts.insert(unit(node).0, node.0)?), node)))
        {
            let one = problem.graph.site(one);
            let other = problem.graph.site(other);
            let cause = cause!(
                Apart,
                "the cells at {one} and at {other} must be apart, but `together` or pins put them in one group"
            );
            return Err(cause.at(one).under_any_balance().into());
        }
        if set.len() > problem.k {
            return Err(too_many_apart(problem, set[0], set.len()).into());
        }
        meter.spend(50 * set.len() as Work)?;
    }
    let work = WORK + WORK_PER_CELL * problem.total.size;
    meter.within(work, || distances(problem, meter))?;
    meter.within(work, || cliques(problem, &unit, meter))?;
    Ok(())
}

/// For each set that must be together: a node that stands for all that must share its group.
fn roots(problem: &Problem, meter: &Meter) -> Result<Vec<Node>, Ended> {
    let mut roots = Vec::new();
    for set in &problem.sets.members[..problem.sets.together] {
        let mut pinned = set.iter().filter_map(|&node| Some((node, problem.pin(node)?)));
        let first = pinned.next();
        if let Some((one, class)) = first
            && let Some((other, _)) = pinned.find(|pin| pin.1 != class)
        {
            let one = problem.graph.site(one);
            let other = problem.graph.site(other);
            let cause = cause!(
                Together,
                "the cells at {one} and at {other} must be together, but are pinned to different groups"
            );
            return Err(cause.at(one).under_any_balance().into());
        }
        roots.push(first.map_or(set[0], |(_, class)| problem.classes[class].pins[0]));
        meter.spend(3 * set.len() as Work)?;
    }
    Ok(roots)
}

/// `limits` has the most that any group may hold of each quantity with values.
fn fits_a_group(problem: &Problem, rules: &CheckedRules, limits: &[u64], set: &[Node]) -> Result<(), Cause> {
    let count = set.len();
    let amount = problem.amount_of(set.iter().copied());
    let too_much = |measure: Measure, held: u64, most: u64| {
        let cell = (held > most).then(|| problem.graph.site(set[0]))?;
        let noun = measure.noun();
        let cause = cause!(
            Together,
            "{count} cells must be together, the one at {cell} among them, which gives their group a {noun} of at least \
             {held}, but it may have no more than {most}"
        );
        Some(cause.at(cell).on(measure))
    };
    let further = rules.valued().iter().zip(limits).filter_map(|(quantity, &most)| {
        let values = quantity.values.as_ref().filter(|_| quantity.measure != problem.measure)?;
        let held =
            set.iter().filter_map(|&node| values.get(problem.graph.cell_of(node))).map(u64::from).sum();
        Some(too_much(Measure::Sum, held, most)?.about(quantity.measure))
    });
    let windows = set
        .iter()
        .find_map(|&node| problem.pin(node))
        .map_or(problem.hull, |class| problem.classes[class].windows);
    let own = Measure::PAIR
        .into_iter()
        .filter_map(|measure| too_much(measure, amount[measure], windows[measure].max));
    own.map(|cause| cause.about(problem.measure)).chain(further).next().map_or(Ok(()), Err)
}

/// A group that holds two cells also holds a path between them.
fn distances(problem: &Problem, meter: &Meter) -> Result<(), Ended> {
    let graph = &problem.graph;
    let mut bfs = Bfs::new(problem.graph.len());
    for (set, members) in (0..).zip(&problem.sets.members[..problem.sets.together]) {
        let mut lacking = members.iter().copied().collect::<FxHashSet<_>>();
        let most = problem.hull.size.max;
        bfs.clear();
        bfs.start(members[0]);
        let mut is_too_far = false;
        while !lacking.is_empty()
            && !is_too_far
            && let Some(node) = bfs.expand(|node| graph.neighbours(node))
        {
            is_too_far = bfs.depth() as u64 >= most;
            if !is_too_far && problem.sets.of(node).first() == Some(&set) {
                lacking.remove(&node);
            }
            meter.spend(15)?;
        }
        if let Some(&far) = members.iter().find(|node| lacking.contains(node)) {
            let one = graph.site(members[0]);
            let other = graph.site(far);
            let start = format!("the cells at {one} and at {other} must be together, but");
            let cause = if is_too_far {
                let most = counted(most, "cell");
                cause!(Together, "{start} no path of {most} or fewer joins them, and no group is larger")
                    .on(Measure::Size)
            } else {
                cause!(Together, "{start} lie on different islands").under_any_balance()
            };
            return Err(cause.at(one).into());
        }
    }
    Ok(())
}

/// Grows a clique greedily from each cell, in the graph of those that must be apart.
fn cliques(problem: &Problem, unit: &dyn Fn(Node) -> Node, meter: &Meter) -> Result<(), Ended> {
    let mut rivals = FxHashMap::<Node, Vec<Node>>::default();
    let mut pairs = FxHashSet::default();
    let apart = &problem.sets.members[problem.sets.together..];
    for set in apart {
        for (one, other) in set.iter().flat_map(|&one| set.iter().map(move |&other| (one, other))) {
            if one != other && pairs.insert((unit(one), unit(other))) {
                rivals.entry(unit(one)).or_default().push(unit(other));
            }
            meter.spend(100)?;
        }
    }
    for &first in apart.iter().flatten() {
        let mut candidates =
            rivals.remove(&unit(first)).filter(|rivals| rivals.len() >= problem.k).unwrap_or_default();
        let mut size = 1;
        while let Some(next) = candidates.pop() {
            candidates.retain(|&other| pairs.contains(&(next, other)));
            size += 1;
            meter.spend(20 * candidates.len() as Work)?;
        }
        if size > problem.k {
            return Err(too_many_apart(problem, first, size).into());
        }
        meter.spend(20)?;
    }
    Ok(())
}

fn too_many_apart(problem: &Problem, one: Node, count: usize) -> Cause {
    let cell = problem.graph.site(one);
    let groups = counted(problem.k as u64, "group");
    cause!(Apart, "{count} cells, the one at {cell} among them, must all be apart, which {groups} can't do")
        .at(cell)
        .under_any_balance()
}
