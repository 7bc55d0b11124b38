//! Makes an old plan valid with few changes: mends its groups into one piece each, and restores the balance.

use std::collections::BinaryHeap;

use super::dijkstra::Dijkstra;
use super::divide;
use super::error::{Attempted, GaveUp, unless_stopped};
use super::initial::growing::{FREE, Growth};
use super::level::{Level, WALL};
use super::params::Effort;
use super::parts::Parts;
use super::refine::{Refiner, mean_error, refine_now};
use super::targets::Targets;
use crate::partition::graph::{Bfs, GroupId, Node};
use crate::partition::model::{Costs, Problem, Solution};
use crate::runtime::{Meter, Random, Stop, Work};

/// One try at a repair, which begins with every node in its cheapest group. A valid plan comes back as it is.
#[derive(Clone, Copy)]
pub struct Repair {
    /// Whether few moves count for more than a short border.
    pub stays_close: bool,
    /// The work for moving borders, and then for drawing the groups that are still invalid again with their neighbours.
    pub balancing: Work,
    pub redrawing: Work,
    pub seed: u64,
}

impl Repair {
    pub fn run(self, problem: &Problem, costs: &Costs, meter: &Meter) -> Result<Option<Solution>, Stop> {
        let targets = Targets::new(problem, meter)?;
        let labels = unless_stopped(self.labels(problem, &targets, costs, meter), meter)?;
        Ok(labels.map(|group_of| Solution { group_of, class_of: targets.class_of }))
    }

    fn labels(
        self,
        problem: &Problem,
        targets: &Targets,
        costs: &Costs,
        meter: &Meter,
    ) -> Attempted<Vec<GroupId>> {
        let cells = &Level::of_cells(problem, targets, meter)?;
        let random = &mut Random::new(self.seed);
        let mut numbers = Vec::with_capacity(problem.k);
        for class in &problem.classes {
            numbers.extend_from_slice(&class.numbers);
        }
        let costs = costs.in_order(&numbers, meter)?;
        let mut labels = meter.filled(WALL, cells.span)?;
        for node in cells.nodes() {
            labels[node] =
                cells.pin(node).or_else(|| costs.favourite(node, cells.load(node))).unwrap_or(FREE);
            meter.spend(3 + 4 * costs.savings(node).len() as Work)?;
        }
        rejoin(cells, targets, &mut labels, random, meter)?;
        seed_new_groups(cells, targets, &mut labels, random, meter)?;
        let mut parts =
            Parts::new(cells, targets, Growth::from_largest_pieces(cells, targets, labels, meter)?, meter)?;
        if self.stays_close {
            parts.set_costs(&costs, meter)?;
        }
        // A step that fails may have piled small errors up into large ones, and is then undone before redrawing.
        let may_redraw = self.redrawing > 0;
        let mut kept = Vec::new();
        let mut kept_error = f64::INFINITY;
        let end = meter.total() + self.balancing;
        // Taut borders seldom reach narrow windows in several quantities.
        let effort = Effort::of_attempt(problem, 0, 0);
        let is_free = !self.stays_close && !problem.further().is_empty();
        let last: &[Refiner] =
            if is_free { &[Refiner::Settle(effort), Refiner::Focus(effort)] } else { &[Refiner::TautFocus] };
        for step in [&[][..], &[Refiner::MendSets, Refiner::Balance], last] {
            let has_ended = meter
                .within(end.saturating_sub(meter.total()), || refine_now(&mut parts, step, random, meter))?
                .is_some();
            if parts.is_valid() && problem.admits_all(&parts.labels, meter)? {
                return Ok(parts.labels);
            }
            let error = if may_redraw { mean_error(&parts, meter)? } else { f64::NAN };
            if error <= kept_error / 2.0 {
                kept = parts.labels.clone();
                kept_error = error;
            }
            if !has_ended {
                break;
            }
        }
        may_redraw.then_some(()).ok_or(GaveUp)?;
        meter
            .within(self.redrawing, || divide::mend(problem, cells, targets, kept, self.seed, meter))?
            .ok_or(GaveUp)
    }
}

/// Joins the stray pieces of each group to its largest by shortest paths: those with a pin, and those whose path is shorter than a
/// random share of their size.
fn rejoin(
    cells: &Level,
    targets: &Targets,
    labels: &mut [GroupId],
    random: &mut Random,
    meter: &Meter,
) -> Result<(), Stop> {
    // Each piece is a group and a range of the search's nodes.
    let mut bfs = Bfs::new(labels.len());
    let mut pieces = Vec::new();
    let mut largest = meter.filled(0..0, targets.len())?;
    for first in cells.nodes().filter(|&node| labels[node] != FREE) {
        let group = labels[first];
        let start = bfs.reached().len();
        let len =
            bfs.flood(first, |node| cells.around(node).filter(|&other| labels[other] == group), meter)?.len();
        pieces.extend((len > 0).then_some((group, start..start + len)));
        if len > largest[group].len() {
            largest[group] = start..start + len;
        }
    }
    pieces.retain(|(group, piece)| *piece != largest[*group]);
    let mut is_in_largest = vec![false; labels.len()];
    for piece in largest.into_iter().filter(|_| !pieces.is_empty()) {
        meter.for_each(&bfs.reached()[piece], 2, |&node| is_in_largest[node] = true)?;
    }
    let old = labels.to_vec();
    random.shuffle(&mut pieces);
    for (group, piece) in pieces {
        let piece = &bfs.reached()[piece];
        let mut longest = i64::MAX;
        // A way that is too far round would cut through so many groups that it is better to begin again from the pin.
        let pin = piece.iter().find(|&&node| cells.pin(node).is_some());
        let mut widest = 4 * (cells.node_count / targets.len() + 1);
        if pin.is_none() {
            longest = (piece.len() as f32 * random.unit()) as i64;
            widest = 8 * piece.len();
        }
        let mut search = Dijkstra::new(*pin.unwrap_or(&piece[0]));
        while search.settled() < piece.len() + widest
            && let Some(node) = search.next()
            && search.cost() <= longest
        {
            if is_in_largest[node] && old[node] == group && labels[node] == group {
                search.path_back(node).into_iter().for_each(|node| labels[node] = group);
                break;
            }
            let is_open =
                |&other: &Node| cells.is_node(other) && cells.pin(other).is_none_or(|owner| owner == group);
            cells
                .around(node)
                .filter(is_open)
                .for_each(|other| search.offer(other, (labels[other] != group).into()));
            meter.spend(120 + 20 * cells.arcs.degree(node) as Work)?;
        }
    }
    Ok(())
}

/// Gives each group without a cell one of a new island, of the free cells, or of the group that has the most to spare.
fn seed_new_groups(
    cells: &Level,
    targets: &Targets,
    labels: &mut [GroupId],
    random: &mut Random,
    meter: &Meter,
) -> Attempted<()> {
    let mut bfs = Bfs::new(labels.len());
    let mut new_islands = Vec::new();
    for first in cells.nodes().filter(|&node| labels[node] == FREE) {
        let island =
            bfs.flood(first, |node| cells.around(node).filter(|&other| cells.is_node(other)), meter)?;
        new_islands
            .extend(island.first().filter(|_| island.iter().all(|&node| labels[node] == FREE)).copied());
    }
    // By group, and then for the free cells.
    let mut members: Vec<Vec<Node>> = meter.filled(Vec::new(), targets.len() + 1)?;
    let mut spare: Vec<i64> = targets.groups().map(|group| -targets.aim(group) as i64).chain([0]).collect();
    for node in cells.nodes() {
        let owner = labels[node].index().min(targets.len());
        spare[owner] += cells.load(node)[targets.lead];
        members[owner].push(node);
        meter.spend(6)?;
    }
    let mut richest: BinaryHeap<(i64, u32)> = spare.into_iter().zip(0..).collect();
    members[targets.len()].retain(|node| new_islands.binary_search(node).is_err());
    for group in targets.groups() {
        while members[group].is_empty() {
            let mut seed = new_islands.pop();
            if seed.is_none() {
                let (spare, owner) = richest.pop().ok_or(GaveUp)?;
                let own = &mut members[owner as usize];
                if own.len() > usize::from((owner as usize) < targets.len()) {
                    seed = Some(own.swap_remove(random.below(own.len())))
                        .filter(|&seed| cells.pin(seed).is_none());
                    richest.push((spare - targets.aim(group) as i64, owner));
                }
            }
            if let Some(seed) = seed {
                labels[seed] = group;
                members[group].push(seed);
            }
            meter.spend(100)?;
        }
    }
    Ok(())
}
