//! Makes an old plan valid with few changes: mends its groups into one piece each, and restores the balance.

use std::collections::{BinaryHeap, VecDeque};

use rustc_hash::FxHashMap;

use super::anneal::state::AnnealState;
use super::construct::growing::{FREE, Growth};
use super::level::{Level, WALL, with_finest_level};
use super::recombination;
use super::targets::Targets;
use crate::partition::graph::{Bfs, GroupId, Node};
use crate::partition::model::{Problem, Solution, Start};
use crate::partition::runtime::{Meter, Random, Work};

/// A valid plan comes back as it is. If `stays_close`, few moves count for more than a short border. `work` is for moving
/// borders, and then for drawing the groups that are still invalid again with their neighbours.
pub async fn repair(
    problem: &Problem,
    start: &Start,
    stays_close: bool,
    work: (Work, Work),
    seed: u64,
    meter: &Meter,
) -> Option<Solution> {
    let (targets, random) = (Targets::new(problem, meter).await, &mut Random::new(seed));
    let homes =
        start.homes(problem.classes.iter().flat_map(|class| class.numbers.iter().copied()), meter).await;
    let mut labels = meter.filled(WALL, homes.len()).await;
    let label = |node: Node| {
        let home = if homes[node] == GroupId::NONE { FREE } else { homes[node] };
        labels[node] = problem.pin(node).map_or(home, |class| targets.group_of_pinned(class));
    };
    meter.for_each(problem.graph.cells(), 3, label).await;
    lead_to_pins(&targets, &homes, &mut labels, meter).await;
    seed_new_groups(&targets, &mut labels, random, meter).await?;
    let (is_valid, mut group_of) = with_finest_level!(problem, cells => {
        let labels = Growth::from_largest_pieces(cells, &targets, labels, meter).await?;
        let mut state = AnnealState::new(cells, &targets, labels, meter).await;
        state.homes = if stays_close { &homes } else { &[] };
        // A step that fails may have piled small errors up into large ones, and is then undone before redrawing.
        let (mut kept, start) = ((work.1 > 0).then(|| Checkpoint::of(&state)), meter.total());
        if meter.within(work.0, state.balance_by_paths(random, meter)).await == Some(true) && !state.is_valid() {
            kept = kept.map(|kept| if kept.is_beaten_by(&state) { Checkpoint::of(&state) } else { kept });
            let left = work.0.saturating_sub(meter.total() - start);
            meter.within(left, state.balance_by_focus(random, meter)).await;
        }
        match kept.filter(|kept| !kept.is_beaten_by(&state)) {
            Some(kept) => (false, kept.labels),
            None => (state.is_valid(), state.labels),
        }
    });
    if !is_valid && (work.1 == 0 || problem.has_side_rules()) {
        return None;
    } else if !is_valid {
        group_of =
            meter.within(work.1, Box::pin(recombination::mend(&targets, group_of, seed, meter))).await??;
    }
    Some(Solution { group_of, class_of: targets.class_of })
}

/// The labels to go back to.
struct Checkpoint {
    labels: Vec<GroupId>,
    error: f64,
}

impl Checkpoint {
    fn of(state: &AnnealState<'_, impl Level>) -> Self {
        Self { labels: state.labels.clone(), error: state.energy.mean_error() }
    }

    fn is_beaten_by(&self, state: &AnnealState<'_, impl Level>) -> bool {
        state.is_valid() || state.energy.mean_error() <= self.error / 2.0
    }
}

/// Joins each pin that lies apart from its old group to that group, by a shortest path.
async fn lead_to_pins(targets: &Targets<'_>, homes: &[GroupId], labels: &mut [GroupId], meter: &Meter) {
    let (problem, mut piece) = (targets.problem, Bfs::new(labels.len()));
    for class in problem.pinned_classes() {
        let group = targets.group_of_pinned(class);
        let pins = &problem.classes[class].pins;
        // The piece to join: that of the first pin that is at home, or else all that is left of the group.
        piece.clear();
        if let Some(&first) = pins.iter().find(|&&pin| homes[pin] == group).filter(|_| pins.len() > 1) {
            piece
                .flood(
                    first,
                    |node| problem.graph.around(node).filter(|&other| labels[other] == group),
                    meter,
                )
                .await;
        }
        let is_joined = |node: Node| {
            if piece.reached().is_empty() { homes[node] == group } else { piece.has_reached(node) }
        };
        for &pin in pins.iter().filter(|&&pin| !is_joined(pin)) {
            let (mut previous, mut queue) = (FxHashMap::from_iter([(pin, pin)]), VecDeque::from([pin]));
            // A longer way would cut through so many groups that it is better to begin again from the pin.
            while previous.len() < 4 * (problem.total.size as usize / problem.k + 1)
                && let Some(mut node) = queue.pop_front()
            {
                if is_joined(node) && labels[node] == group {
                    while node != pin {
                        (labels[node], node) = (group, previous[&node]);
                    }
                    break;
                }
                let is_open = |&other: &Node| problem.pin(other).is_none_or(|owner| owner == class);
                for other in problem.graph.neighbours(node).filter(is_open) {
                    previous.entry(other).or_insert_with(|| {
                        queue.push_back(other);
                        node
                    });
                }
                meter.spend(80).await;
            }
        }
    }
}

/// Gives each group without a cell one of a new island, of the free cells, or of the group that has the most to spare.
async fn seed_new_groups(
    targets: &Targets<'_>,
    labels: &mut [GroupId],
    random: &mut Random,
    meter: &Meter,
) -> Option<()> {
    let problem = targets.problem;
    let (mut bfs, mut new_islands) = (Bfs::new(labels.len()), Vec::new());
    for first in problem.graph.cells().filter(|&node| labels[node] == FREE) {
        let island = bfs.flood(first, |node| problem.graph.neighbours(node), meter).await;
        new_islands
            .extend(island.first().filter(|_| island.iter().all(|&node| labels[node] == FREE)).copied());
    }
    // By group, and then for the free cells.
    let mut members: Vec<Vec<Node>> = meter.filled(Vec::new(), targets.len() + 1).await;
    let mut spare = meter.filled(0.0, targets.len() + 1).await;
    for node in problem.graph.cells() {
        let owner = labels[node].index().min(targets.len());
        spare[owner] += targets.measures(problem.amount(node).map(u64::cast_signed)).0;
        members[owner].push(node);
        meter.spend(6).await;
    }
    meter.for_each(targets.groups(), 3, |group| spare[group] -= targets.aim(group).0).await;
    let mut richest: BinaryHeap<(i64, usize)> = spare.iter().map(|&spare| spare as i64).zip(0..).collect();
    members[targets.len()].retain(|node| new_islands.binary_search(node).is_err());
    for group in targets.groups() {
        if members[group].is_empty()
            && let Some(seed) = new_islands.pop()
        {
            labels[seed] = group;
            members[group].push(seed);
        }
        while members[group].is_empty() {
            let (spare, owner) = richest.pop()?;
            if members[owner].len() > usize::from(owner < targets.len()) {
                let place = random.below(members[owner].len());
                let seed = members[owner].swap_remove(place);
                if problem.pin(seed).is_none() {
                    labels[seed] = group;
                    members[group].push(seed);
                }
                richest.push((spare - targets.aim(group).0 as i64, owner));
            }
            meter.spend(100).await;
        }
    }
    Some(())
}
