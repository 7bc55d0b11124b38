//! Makes an old plan valid with few changes. It takes these steps, and ends as soon as all groups are valid:
//!
//! 1. Put every cell in its cheapest group, which for an old plan is its old group. If the user's costs leave the groups in
//!    shreds, [blur](cheapest_nearby) them first.
//! 2. [Join](join_stray_pieces) the stray pieces of a group to its largest piece, where that moves few cells.
//! 3. [Seed](seed_new_groups) the groups that have no cell.
//! 4. Give the other stray pieces, and the cells without a group, to their neighbours. Every group is now connected.
//! 5. Mend the sets, and shift borders along paths of groups until the amounts are right. Before that, mend the bars among the
//!    user's costs, or round the groups off if the border counts.
//! 6. Anneal around the groups that are still invalid.
//! 7. Divide each invalid group afresh, together with a few neighbours.
//!
//! With three groups of three cells, where `.` is a new cell:
//!
//! ```text
//! old plan     connected    balanced
//! A A A        A A A        A A A
//! B B .        B B A        B B B
//! C C A        C C C        C C C
//! ```
//!
//! Steps 1 to 4 take about linear time, and the caller limits the work of the others.

use std::collections::BinaryHeap;

use super::dijkstra::{CorridorLimits, NodeAccess, corridor};
use super::divide;
use super::initial::{FREE, grown_from_largest_pieces, largest_pieces, pieces};
use super::level::{Level, WALL};
use super::parts::Parts;
use super::refine::{Cooling, Effort, Refiner, mean_error, refine, refine_now};
use super::targets::Targets;
use super::{Attempted, GaveUp, unless_stopped};
use crate::partition::graph::{GroupId, NodeId};
use crate::partition::model::{Costs, Problem, Solution};
use crate::rows::Rows;
use crate::runtime::{Meter, Random, Stop, Work, cost};

/// The search for a path that joins a stray piece to the rest of its group looks at up to this many other nodes for each node
/// of the piece.
const REACH_PER_NODE: usize = 8;
/// The search for a path that joins a pinned stray piece to the rest of its group looks at as many nodes as this many groups
/// have. A longer way would cut through so many groups that it is better to grow the group again from the pin.
const REACH_IN_GROUPS: usize = 4;

/// If putting each cell in its cheapest group leaves more than this many pieces for each group, the costs are first averaged over
/// each cell's surroundings. A lower figure would do that for costs that have no need of it.
const SHREDS_FROM: usize = 4;

/// Costs are averaged over neighbouring cells in up to 2 to the power of this many passes. More passes smooth out sparser noise,
/// and lose finer shapes.
const MOST_BLUR_DOUBLINGS: usize = 4;

/// Where the border counts, a repair shortens it by annealing. It makes one pass for each `SWEEP_WORK` of work that balancing may
/// take per border node, up to `MOST_SWEEPS`. More passes tell good layouts from bad ones better, and leave time for fewer.
const SWEEP_WORK: f64 = 240.0;
const MOST_SWEEPS: f64 = 60.0;

/// A new group starts inside the group with the most to spare. Where the border counts, that amount is raised at random by up to
/// this share of each group's aim. More tries more places for the new groups, and more poor ones.
const SPARE_NOISE: f64 = 0.3;

/// The settings of one try at turning the user's start into a valid partition. A valid start comes back unchanged, unless the
/// border counts.
#[derive(Clone, Copy)]
pub struct Repair {
    /// Whether keeping cells in the groups that they start in matters more than a short border.
    pub stays_close: bool,
    /// The most work for moving borders.
    pub balancing: Work,
    /// The most work for dividing invalid groups afresh. With 0, that step is left out.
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
        let numbers: Vec<u32> = problem.classes.iter().flat_map(|class| &class.numbers).copied().collect();
        let mut costs = costs.in_order(&numbers, meter)?;
        costs.draw_grain(random);
        let labels = connected_groups(cells, targets, &costs, self.balancing, random, meter)?;
        let mut parts = Parts::new(cells, targets, labels, meter)?;
        if self.stays_close {
            parts.set_costs(&costs, meter)?;
            meter.within(self.balancing, || self.lower_costs(&mut parts, random, meter))?;
        }
        let leave_as_is: &[Refiner] = &[];
        let shift_borders = &[Refiner::MendSets, Refiner::Rebalance];
        let anneal = self.annealing(problem);
        // A step that fails may pile small errors up into large ones. So dividing invalid groups afresh starts from the labels
        // after the last step that halved the mean error.
        let mut kept = Vec::new();
        let mut kept_error = f64::INFINITY;
        let end = meter.total() + self.balancing;
        for step in [leave_as_is, shift_borders, anneal] {
            let work_left = end.saturating_sub(meter.total());
            let has_ended =
                meter.within(work_left, || refine_now(&mut parts, step, random, meter))?.is_some();
            if parts.is_valid() && problem.admits_all(&parts.labels, meter)? {
                return Ok(parts.labels);
            }
            if self.redrawing > 0 {
                let error = mean_error(&parts, meter)?;
                if error <= kept_error / 2.0 {
                    kept.clone_from(&parts.labels);
                    kept_error = error;
                }
            }
            if !has_ended {
                break;
            }
        }
        if self.redrawing == 0 {
            return Err(GaveUp);
        }
        meter
            .within(self.redrawing, || divide::mend(problem, cells, targets, kept, self.seed, meter))?
            .ok_or(GaveUp)
    }

    /// Lowers the user's costs, or the border if it counts, which the other steps of a repair take no care of.
    fn lower_costs(self, parts: &mut Parts, random: &mut Random, meter: &Meter) -> Attempted<()> {
        let refiners: &[Refiner] = if parts.costs.adds_border {
            &[Refiner::MendSets, Refiner::Rebalance, Refiner::Cool(Cooling::Hot)]
        } else {
            &[Refiner::MendBars]
        };
        let sweeps = self.balancing as f64 / (SWEEP_WORK * parts.border_nodes().max(1) as f64);
        let effort = Effort { sweeps: sweeps.min(MOST_SWEEPS), ..Effort::USUAL };
        meter.finish(refine(parts, refiners, effort, random, meter))
    }

    /// The refiners that anneal a repair. `TautFocus` keeps borders short and so moves few cells, but seldom reaches narrow
    /// windows in several quantities.
    fn annealing(self, problem: &Problem) -> &'static [Refiner] {
        if self.stays_close || problem.further().is_empty() {
            &[Refiner::TautFocus]
        } else {
            &[Refiner::Settle, Refiner::Focus]
        }
    }
}

/// A labelling near the one that puts each cell in its cheapest group, but in which every group is connected and on its pins.
/// Averaging the costs over neighbouring cells may take about `blur_work`.
fn connected_groups(
    cells: &Level,
    targets: &Targets,
    costs: &Costs,
    blur_work: Work,
    random: &mut Random,
    meter: &Meter,
) -> Attempted<Vec<GroupId>> {
    let mut labels = meter.filled(WALL, cells.span)?;
    for node in cells.nodes() {
        labels[node] = cells.pin(node).or_else(|| costs.favourite(node, cells.load(node))).unwrap_or(FREE);
        meter.spend(cost::SCAN + cost::times(costs.savings(node).len(), cost::TOUCH))?;
    }
    let mut pieces = pieces_of(cells, &labels, meter)?;
    if costs.is_dense && pieces.len() > SHREDS_FROM * targets.len() {
        let pass = cost::times(cells.node_count, cost::edges(cells.mean_degree())) * targets.len() as Work;
        // The number of passes that average the costs is a random power of two, or now and then 0.
        let passes = (1 << random.below(MOST_BLUR_DOUBLINGS + 2) >> 1).min(blur_work / pass + 1);
        labels = cheapest_nearby(cells, targets, costs, passes, meter)?;
        pieces = pieces_of(cells, &labels, meter)?;
    }
    // A free piece that touches no group is a whole island.
    let is_free = |node: NodeId| [FREE, WALL].contains(&labels[node]);
    let mut new_islands = Vec::new();
    for piece in pieces.iter().filter(|piece| is_free(piece[0])) {
        meter.spend(cost::times(piece.len(), cost::TOUCH))?;
        if piece.iter().flat_map(|&node| cells.around(node)).all(is_free) {
            new_islands.push(piece[0]);
        }
    }
    join_stray_pieces(cells, targets, &pieces, &mut labels, random, meter)?;
    let noise = costs.adds_border.then_some(SPARE_NOISE);
    seed_new_groups(cells, targets, new_islands, noise, &mut labels, random, meter)?;
    grown_from_largest_pieces(cells, targets, labels, meter)
}

fn pieces_of(cells: &Level, labels: &[GroupId], meter: &Meter) -> Result<Rows<NodeId>, Stop> {
    pieces(cells, |node| labels[node], meter)
}

/// For each node, the group in which the nodes around it cost least, prices included. Each of the `passes` averages over one
/// more step. A connected group can't take a node without some of those around it, so scattered bars rule out a whole area.
fn cheapest_nearby(
    cells: &Level,
    targets: &Targets,
    costs: &Costs,
    passes: u64,
    meter: &Meter,
) -> Result<Vec<GroupId>, Stop> {
    let mut labels = meter.filled(WALL, cells.span)?;
    let mut least = meter.filled(f64::INFINITY, cells.span)?;
    let mut blurred = meter.filled(0.0, cells.span)?;
    let mut next = meter.filled(0.0, cells.span)?;
    for group in targets.groups() {
        meter.for_each(cells.nodes(), cost::VISIT, |node| {
            blurred[node] = costs.of(node, group) as f64 + costs.paid(group, cells.load(node));
        })?;
        for _ in 0..passes {
            for node in cells.nodes() {
                let mut total = blurred[node];
                let mut count = 1.0;
                for other in cells.around(node).filter(|&other| cells.is_node(other)) {
                    total += blurred[other];
                    count += 1.0;
                }
                next[node] = total / count;
                meter.spend(cost::edges(cells.arcs.degree(node)))?;
            }
            std::mem::swap(&mut blurred, &mut next);
        }
        meter.for_each(cells.nodes(), cost::TOUCH, |node| {
            if blurred[node] < least[node] {
                least[node] = blurred[node];
                labels[node] = cells.pin(node).unwrap_or(group);
            }
        })?;
    }
    Ok(labels)
}

/// Joins some stray `pieces` to the largest piece of their group, by a path of cells: those with a pin, and those whose path
/// takes fewer cells than a random share of their size.
fn join_stray_pieces(
    cells: &Level,
    targets: &Targets,
    pieces: &Rows<NodeId>,
    labels: &mut [GroupId],
    random: &mut Random,
    meter: &Meter,
) -> Result<(), Stop> {
    let largest = largest_pieces(pieces, labels, targets, meter)?;
    let mut strays: Vec<(GroupId, &[NodeId])> = Vec::new();
    meter.for_each(pieces.iter(), cost::TOUCH, |piece| {
        let group = labels[piece[0]];
        if group != FREE && piece[0] != largest[group][0] {
            strays.push((group, piece));
        }
    })?;
    if strays.is_empty() {
        return Ok(());
    }
    // For each node in the largest piece of a group, that group, as it was before any stray piece was joined.
    let mut core_of = meter.filled(FREE, labels.len())?;
    meter.for_each(largest.into_iter().flatten(), cost::SCAN, |&node| core_of[node] = labels[node])?;
    random.shuffle(&mut strays);
    for (group, piece) in strays {
        let pin = piece.iter().find(|&&node| cells.pin(node).is_some());
        let limits = if pin.is_some() {
            let group_size = cells.node_count / targets.len() + 1;
            CorridorLimits { cost: i64::MAX, nodes: piece.len() + REACH_IN_GROUPS * group_size }
        } else {
            let cost = (piece.len() as f32 * random.unit()) as i64;
            CorridorLimits { cost, nodes: piece.len() + REACH_PER_NODE * piece.len() }
        };
        let access = |node: NodeId| {
            if core_of[node] == group && labels[node] == group {
                NodeAccess::Goal
            } else if cells.pin(node).is_some_and(|owner| owner != group) {
                NodeAccess::Closed
            } else {
                NodeAccess::Costs(i64::from(labels[node] != group))
            }
        };
        for node in corridor(cells, *pin.unwrap_or(&piece[0]), limits, access, meter)?.unwrap_or_default() {
            labels[node] = group;
        }
    }
    Ok(())
}

/// Gives one cell to each group that has none. The first come from `new_islands`, which has the lowest cell of each island
/// without a group, ascending. The rest are random cells of the group with the most to spare, or free cells. `noise`
/// blurs which group that is, by a share of each group's aim.
fn seed_new_groups(
    cells: &Level,
    targets: &Targets,
    mut new_islands: Vec<NodeId>,
    noise: Option<f64>,
    labels: &mut [GroupId],
    random: &mut Random,
    meter: &Meter,
) -> Attempted<()> {
    // `members` and `spare` have an entry for each group, and a last one, at index `nobody`, for the free cells.
    let nobody = targets.len();
    let mut members: Vec<Vec<NodeId>> = meter.filled(Vec::new(), nobody + 1)?;
    let mut spare: Vec<i64> = targets.groups().map(|group| -targets.aim(group) as i64).chain([0]).collect();
    meter.for_each(cells.nodes(), cost::TOUCH, |node| {
        let owner = labels[node].index().min(nobody);
        spare[owner] += cells.load(node)[targets.lead];
        members[owner].push(node);
    })?;
    if let Some(noise) = noise {
        for group in targets.groups() {
            spare[group] += (noise * f64::from(random.unit()) * targets.aim(group)) as i64;
        }
    }
    members[nobody].retain(|node| new_islands.binary_search(node).is_err());
    let mut richest: BinaryHeap<(i64, usize)> = spare.into_iter().zip(0..).collect();
    for group in targets.groups() {
        while members[group].is_empty() {
            meter.spend(cost::HEAP + cost::HASH)?;
            let seed = if let Some(seed) = new_islands.pop() {
                seed
            } else {
                let (spare, owner) = richest.pop().ok_or(GaveUp)?;
                let own = &mut members[owner];
                if own.len() <= usize::from(owner != nobody) {
                    continue;
                }
                richest.push((spare - targets.aim(group) as i64, owner));
                own.swap_remove(random.below(own.len()))
            };
            if cells.pin(seed).is_none() {
                labels[seed] = group;
                members[group].push(seed);
            }
        }
    }
    Ok(())
}
