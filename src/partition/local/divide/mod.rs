//! The engine `Divide`: recursive bisection that never loses the balance, and merges and cuts again where it gets stuck.
//!
//! A *part* is a connected set of cells, with groups whose windows can add up to it. A part is cut into two such parts until
//! each has one group. Cuts come from a [`sweep`], or in a small part whose sums are hard to hit from a [`Carver`]. A part
//! that can't be cut is *stuck*. It is merged with a few of its neighbours, and that union is divided afresh while all other
//! parts stand still.
//!
//! Below, three groups must each sum to 4. Cutting off `A` leaves the part `b`, the path 1 2 2 3, which has no valid cut:
//!
//! ```text
//! values     stuck      merged     divided again
//! 1 2 2      b b b      a a a      A B B
//! 3 1 3      A A b      a a a      A C C
//! ```
//!
//! No part is ever out of balance, so no error has to travel across the map. With n cells and k groups, a division that
//! seldom gets stuck takes time in proportion to n log k.

mod apportion;
mod sweep;

use std::f32::consts::TAU;

use super::initial::{self, Halves, bisect_recursively, move_to_front};
use super::level::Level;
use super::parts::Parts;
use super::refine::{Effort, RESTORE_BALANCE, refine};
use super::targets::Targets;
use super::{Attempted, GaveUp, unless_stopped};
use crate::partition::graph::{GroupId, Growth, MaskGraph, NodeId, Word};
use crate::partition::model::{Problem, Solution};
use crate::partition::rules::{Amount, Window, Windows};
use crate::runtime::{Meter, Random, Stop, Work, cost, luby};

use apportion::{Apportion, SIZE, SUM};
use sweep::{Front, Sweeper};

/// How many sweeps, or orders of its cells, are searched for a cut of a part before it is left uncut. A part that must hit a
/// size and a sum at once gets more, up to `MOST_SWEEPS`. Merging it with its neighbours soon does more good than further
/// tries.
const FEWEST_SWEEPS: f64 = 8.0;
const MOST_SWEEPS: f64 = 300.0;

/// The worst rating that a cut may have at the first try to cut a part, and what each further try adds to that limit. Lower
/// figures give better balanced parts, for more tries.
const FIRST_COST: f64 = 0.3;
const COST_STEP: f64 = 0.2;

/// The penalty for a part that can't be cut goes by the weights of its cells. They start at 1, and gain this much at each try to
/// repair the part. More drives trouble away from a hard spot sooner, and undoes more that was settled around it.
const WEIGHT_STEP: f32 = 0.1;

/// Dividing merged parts again may raise their penalty for uncut parts by a random share, whose mean is this. Accepting such
/// worse results leads out of dead ends.
const TEMPERATURE: f64 = 0.2;

/// Before a restart, repairs may take this many times the work of the first division, times Luby's sequence.
const REPAIR_EFFORT: Work = 100;

/// About the work that [`find`] needs for an easy problem.
pub fn usual_work(problem: &Problem) -> Work {
    100 * problem.total.size * Work::from(problem.k.ilog2() + 2)
}

/// Tries until it finds a partition. It accepts every problem.
pub async fn find(problem: &Problem, seed: u64, meter: &Meter) -> Result<Solution, Stop> {
    let targets = &Targets::new(problem, meter)?;
    let cells = &Level::of_cells(problem, targets, meter)?;
    let mut divider = Divider::new(problem, cells, targets, seed, meter)?;
    let mut attempt = 1;
    while divider.attempt(REPAIR_EFFORT * luby(attempt)).await.is_err() {
        attempt += 1;
        meter.charge(cost::ATTEMPT);
        meter.pause().await?;
    }
    Ok(Solution { group_of: divider.part_of, class_of: targets.class_of.clone() })
}

/// Makes a labelling valid, by dividing each invalid group afresh together with a few neighbours. The groups are connected,
/// hold their pins, and are in the order of `targets`. Gives up if the groups of an island can't add up to it.
pub fn mend(
    problem: &Problem,
    cells: &Level,
    targets: &Targets,
    labels: Vec<GroupId>,
    seed: u64,
    meter: &Meter,
) -> Attempted<Vec<GroupId>> {
    let mut divider = Divider { part_of: labels, ..Divider::new(problem, cells, targets, seed, meter)? };
    let Divider { parts, part_of, .. } = &mut divider;
    meter.for_each(targets.groups(), cost::VISIT, |group| parts[group].groups.push(group))?;
    meter.for_each(cells.nodes(), cost::TOUCH, |node| parts[part_of[node]].cells.push(node))?;
    for group in targets.groups() {
        meter.finish(divider.merge_until_balanced(group))?;
    }
    while !divider.stuck.is_empty() {
        meter.finish(divider.repair_one())?;
    }
    meter.finish(divider.mend_sets())?;
    Ok(divider.part_of)
}

/// A connected set of cells, with the groups that are to share it. A part is known by the first of its groups.
#[derive(Debug, Clone, Default)]
struct MapPart {
    cells: Vec<NodeId>,
    groups: Vec<GroupId>,
    /// How often this part, or one that it came from, was merged with its neighbours to be divided again.
    repairs: usize,
    /// Whether the part is one group, which the user's own rules refuse.
    is_refused: bool,
}

impl MapPart {
    /// The number of cuts that the part still lacks. A refused group counts as one.
    fn faults(&self) -> usize {
        self.groups.len().saturating_sub(1) + usize::from(self.is_refused)
    }
}

struct Divider<'a> {
    problem: &'a Problem,
    cells: &'a Level,
    targets: &'a Targets,
    /// For each node, the first group of its part. Once every part is one valid group, this is the answer.
    part_of: Vec<GroupId>,
    /// Each part, at the index of its first group.
    parts: Vec<MapPart>,
    /// The parts that could not be cut, or whose one group the user's rules refuse. Some entries are out of date, and are
    /// dropped when they are drawn.
    stuck: Vec<GroupId>,
    /// The weight of each cell in the penalty for a part that can't be cut. It grows while the cell is in such a part, as in
    /// the breakout method (Morris, 1993).
    weights: Vec<f32>,
    sweeper: Sweeper<'a>,
    apportion: Apportion<'a>,
    carver: Carver,
    random: Random,
    meter: &'a Meter,
}

impl<'a> Divider<'a> {
    fn new(
        problem: &'a Problem,
        cells: &'a Level,
        targets: &'a Targets,
        seed: u64,
        meter: &'a Meter,
    ) -> Result<Self, Stop> {
        Ok(Self {
            problem,
            cells,
            targets,
            part_of: meter.filled(GroupId::NONE, cells.span)?,
            parts: meter.filled(MapPart::default(), targets.len())?,
            stuck: Vec::new(),
            weights: meter.filled(1.0, cells.span)?,
            sweeper: Sweeper::new(problem, meter)?,
            apportion: Apportion::new(problem, cells, targets),
            carver: Carver::default(),
            random: Random::new(seed),
            meter,
        })
    }

    /// Divides each island as far as it goes. Then merges and divides the parts that could not be cut, for up to `effort` times
    /// as long.
    async fn attempt(&mut self, effort: Work) -> Attempted<()> {
        let meter = self.meter;
        let start = meter.total();
        self.stuck.clear();
        for island in initial::allot_islands(self.cells, self.targets, &mut self.random, meter)? {
            let mut groups = island.unpinned_groups;
            groups.extend(self.apportion.pinned_groups_in(&island.nodes, meter)?);
            self.divide(&[], MapPart { cells: island.nodes, groups, ..MapPart::default() }, f64::INFINITY)
                .await?;
        }
        let end = meter.total() + effort * (meter.total() - start);
        while !self.stuck.is_empty() {
            if meter.total() >= end {
                return Err(GaveUp);
            }
            self.repair_one().await?;
            meter.pause().await?;
        }
        Box::pin(self.mend_sets()).await
    }

    /// Cuts know nothing of the cells that must be together or apart, so borders are moved afterwards until those rules hold too.
    async fn mend_sets(&mut self) -> Attempted<()> {
        if self.cells.sets.members.is_empty() {
            return Ok(());
        }
        let mut parts = Parts::new(self.cells, self.targets, self.part_of.clone(), self.meter)?;
        refine(&mut parts, RESTORE_BALANCE, Effort::USUAL, &mut self.random, self.meter).await?;
        if !parts.is_valid() || !self.problem.admits_all(&parts.labels, self.meter)? {
            return Err(GaveUp);
        }
        self.part_of = parts.labels;
        Ok(())
    }

    /// Draws a part that could not be cut, merges it with a few neighbours, and tries once to divide that union.
    async fn repair_one(&mut self) -> Result<(), Stop> {
        let place = self.random.below(self.stuck.len());
        let centre = self.stuck[place];
        if self.parts[centre].faults() == 0 {
            self.stuck.swap_remove(place);
            return Ok(());
        }
        self.parts[centre].repairs += 1;
        self.meter
            .for_each(&self.parts[centre].cells, cost::TOUCH, |&node| self.weights[node] += WEIGHT_STEP)?;
        // Merge a random number of neighbours into the part that can't be cut. The limit follows Luby's sequence, so it is
        // usually small, but now and then large if repairs here keep failing.
        let mut members = vec![centre];
        let mut union = self.parts[centre].clone();
        for _ in 0..=self.random.below(2 + luby(union.repairs as u64 / 4 + 1) as usize) {
            self.add_neighbour(&mut members, &mut union)?;
        }
        let before: f64 = members.iter().map(|&member| self.penalty(&self.parts[member])).sum();
        let most_penalty = before * (1.0 + TEMPERATURE * self.random.exponential());
        if unless_stopped(self.divide(&members, union, most_penalty).await, self.meter)?.is_some() {
            self.stuck.swap_remove(place);
        }
        Ok(())
    }

    /// How bad it is to leave a part as it is: the cuts that it still lacks, times the mean weight of its cells. Cells with
    /// large values count for more in that mean.
    fn penalty(&self, part: &MapPart) -> f64 {
        if part.faults() == 0 {
            return 0.0;
        }
        let mut weighted = 0.0;
        let mut total = 0.0;
        for &node in &part.cells {
            let value = f64::from(self.problem.values()[node]) + 1.0;
            weighted += value * f64::from(self.weights[node]);
            total += value;
        }
        self.meter.charge(cost::times(part.cells.len(), cost::SCAN));
        part.faults() as f64 * weighted / total
    }

    /// Merges a random neighbouring part into the `union` of the parts `members`. Returns whether there was a neighbour.
    fn add_neighbour(&mut self, members: &mut Vec<GroupId>, union: &mut MapPart) -> Result<bool, Stop> {
        let (before, after) = union.cells.split_at(self.random.below(union.cells.len()));
        for &node in after.iter().chain(before) {
            self.meter.spend(cost::times(1 + members.len(), cost::TOUCH))?;
            let mut nearby = self.problem.graph.neighbours(node).map(|other| self.part_of[other]);
            if let Some(next) = nearby.find(|part| !members.contains(part)) {
                members.push(next);
                union.cells.extend(&self.parts[next].cells);
                union.groups.extend(&self.parts[next].groups);
                self.meter.spend(cost::ALLOCATION + cost::times(union.cells.len(), cost::SCAN))?;
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Merges neighbours into a part until its groups can add up to it, and then divides it as far as it goes.
    async fn merge_until_balanced(&mut self, first: GroupId) -> Attempted<()> {
        let mut members = vec![first];
        let mut union = self.parts[first].clone();
        if union.groups.is_empty() {
            return Ok(());
        }
        self.meter.spend(cost::ALLOCATION + cost::times(union.cells.len(), cost::SCAN))?;
        while !self.apportion.can_hold(&union.groups, &union.cells) {
            if !self.add_neighbour(&mut members, &mut union)? {
                return Err(GaveUp);
            }
        }
        if members.len() > 1 || union.faults() == 0 && !self.problem.admits(&union.cells, self.meter) {
            self.divide(&members, union, f64::INFINITY).await?;
        }
        Ok(())
    }

    /// Cuts the `union` of the parts `members` as far as it goes, and puts the new parts in their place. Gives up, and changes
    /// nothing, if the penalties of the new parts add up to more than `most_penalty`.
    async fn divide(&mut self, members: &[GroupId], mut union: MapPart, most_penalty: f64) -> Attempted<()> {
        let meter = self.meter;
        let mut new_parts = Vec::new();
        let mut penalty = 0.0;
        let cutter = async |cells: &mut [NodeId], groups: &mut [GroupId]| {
            meter.pause().await?;
            if groups.len() > 1
                && let Some(halves) = self.cut(cells, groups).await?
            {
                return Ok(Some(halves));
            }
            let is_refused = groups.len() == 1 && !self.problem.admits(cells, meter);
            let part = MapPart {
                cells: cells.to_vec(),
                groups: groups.to_vec(),
                repairs: union.repairs,
                is_refused,
            };
            penalty += self.penalty(&part);
            new_parts.push(part);
            if penalty > most_penalty { Err(GaveUp) } else { Ok(None) }
        };
        bisect_recursively(&mut union.cells, &mut union.groups, cutter).await?;
        for &member in members {
            self.parts[member] = MapPart::default();
        }
        for part in new_parts {
            let first = part.groups[0];
            meter.for_each(&part.cells, cost::SCAN, |&node| self.part_of[node] = first)?;
            if part.faults() > 0 {
                self.stuck.push(first);
            }
            self.parts[first] = part;
            meter.spend(cost::ALLOCATION)?;
        }
        Ok(())
    }

    /// Looks for a valid cut of a part with several groups, and puts the cells and groups of one side first.
    async fn cut(&mut self, cells: &mut [NodeId], groups: &mut [GroupId]) -> Result<Option<Halves>, Stop> {
        let Self { sweeper, apportion, random, meter, problem, .. } = self;
        apportion.load(cells, groups, meter)?;
        let may_carve =
            apportion.has_rare_sums() && cells.len() <= MOST_CARVED && problem.further().is_empty();
        let extra_sweeps = if apportion.sizes_lead() && !may_carve { apportion.rarity() } else { 0.0 };
        let area = sweeper.bounding_box(cells, meter)?;
        let mut cut = None;
        for sweep in 0..(FEWEST_SWEEPS + extra_sweeps).min(MOST_SWEEPS) as usize {
            apportion.line_up(groups, random, meter)?;
            sweeper.sort(cells, Front::draw(area, sweep, random), random, meter)?;
            sweeper.order(apportion.aim_for_sum(random), meter)?;
            cut = sweeper.best_cut(apportion, FIRST_COST + COST_STEP * sweep as f64, meter)?;
            if cut.is_some() {
                break;
            }
            // Hundreds of sweeps of a large part would starve the other engines.
            meter.pause().await?;
        }
        let side = sweeper.end_part(cells, cut, meter)?;
        match cut {
            Some(cut) => {
                let groups = apportion.put_first(groups, cut.unpinned, &cells[..side], meter)?;
                Ok(Some(Halves { cells: side, groups }))
            }
            None if may_carve => self.carve(cells, groups),
            None => Ok(None),
        }
    }

    /// Tries to cut one group off a small part. The group grows from the heaviest cell, which is the hardest to place, or from
    /// a corner, which leaves a compact rest.
    fn carve(&mut self, cells: &mut [NodeId], groups: &mut [GroupId]) -> Result<Option<Halves>, Stop> {
        let Self { sweeper, apportion, carver, random, meter, problem, .. } = self;
        for turn in 0..CARVINGS {
            let (sin, cos) = libm::sincosf(TAU * random.unit());
            let root = if turn == 0 && !apportion.sizes_lead() {
                cells.iter().max_by_key(|&&node| problem.values()[node])
            } else {
                cells.iter().max_by_key(|&&node| {
                    let (y, x) = sweeper.position(node);
                    (16.0 * (y * sin + x * cos)) as i64
                })
            };
            let Some(&root) = root else { break };
            apportion.line_up(groups, random, meter)?;
            let graph = carver.load(problem, cells, root, random, meter)?;
            let windows =
                Windows { size: apportion.good_window(SIZE, 1), sum: apportion.good_window(SUM, 1) };
            let steps = (STEPS_PER_RARITY * apportion.rarity()).clamp(FEWEST_STEPS, MOST_STEPS) as Work;
            match carver.search(problem, &graph, windows, steps, meter) {
                Carved::Group(group) => {
                    let side = move_to_front(cells, |node| group.contains(&node), meter)?;
                    return Ok(Some(Halves { cells: side, groups: 1 }));
                }
                // Some group must hold the starting cell. So if all groups are alike, no other starting cell can do better.
                Carved::Impossible if problem.unpinned_classes == 1 => break,
                Carved::Impossible | Carved::OutOfSteps => {}
            }
        }
        Ok(None)
    }
}

/// The most cells in a part from which a [`Carver`] may cut a group. They must fit one 128-bit mask.
const MOST_CARVED: usize = 128;

/// The number of starting cells from which a [`Carver`] tries to cut one group off a part, before the part is left uncut.
const CARVINGS: usize = 2;

/// A [`Carver`]'s search gets this many steps for each unit of [`Apportion::rarity`], which says how hard a sum is to hit,
/// within the two bounds below. More steps leave fewer parts uncut, and waste more time on those that have no cut.
const STEPS_PER_RARITY: f64 = 10.0;
const FEWEST_STEPS: f64 = 500.0;
const MOST_STEPS: f64 = 1e5;

/// What `Carver::bits` holds for a node that has no bit: one outside the part, one not reached yet, and one in the queue.
const NOT_IN_PART: u8 = u8::MAX;
const UNREACHED: u8 = u8::MAX - 1;
const QUEUED: u8 = u8::MAX - 2;

/// Cuts one group off a small part, by trying the connected sets of cells that hold a given cell, the *root*.
///
/// Cuts along one order of the cells give only one sum near the target. This search tries a new sum every few nanoseconds, so
/// it serves where sums are hard to hit.
#[derive(Default)]
struct Carver {
    /// The part's cells, outwards from the cell that the group grows from. Bit i of a mask stands for cell i.
    cells: Vec<NodeId>,
    /// For each node, the index of its bit in a mask, or else `NOT_IN_PART`, `UNREACHED` or `QUEUED`.
    bits: Vec<u8>,
}

enum Carved {
    Group(Vec<NodeId>),
    /// The search was complete, and no valid group that holds the starting cell can be cut off.
    Impossible,
    OutOfSteps,
}

impl Carver {
    /// Numbers the cells of a part from `root` outwards, with some chance in their order, so that groups come out round and
    /// varied. Gives the part's graph in that numbering.
    fn load(
        &mut self,
        problem: &Problem,
        part: &[NodeId],
        root: NodeId,
        random: &mut Random,
        meter: &Meter,
    ) -> Result<MaskGraph<u128>, Stop> {
        let Self { cells, bits } = self;
        meter.grow(bits, NOT_IN_PART, problem.graph.len())?;
        for &node in part {
            bits[node] = UNREACHED;
        }
        cells.clear();
        cells.push(root);
        for next in 0..part.len() {
            let drawn = next + random.below((cells.len() - next).min(4));
            cells.swap(next, drawn);
            bits[cells[next]] = next as u8;
            for other in problem.graph.around(cells[next]) {
                if bits[other] == UNREACHED {
                    bits[other] = QUEUED;
                    cells.push(other);
                }
            }
        }
        let mask = |node: NodeId| 1_u128.checked_shl(bits[node].into()).unwrap_or(0);
        let graph = MaskGraph::new(cells.iter().map(|&node| problem.graph.around(node).map(mask).sum()));
        for &node in part {
            bits[node] = NOT_IN_PART;
        }
        meter.spend(cost::times(part.len(), 2 * cost::edges(4)))?;
        Ok(graph)
    }

    /// Looks for a group through the root whose amount is within `windows`, and which leaves the rest in one piece.
    fn search(
        &self,
        problem: &Problem,
        graph: &MaskGraph<u128>,
        windows: Windows,
        most_steps: Work,
        meter: &Meter,
    ) -> Carved {
        let values: Vec<u64> = self.cells.iter().map(|&node| problem.values()[node].into()).collect();
        let lightest = values.iter().copied().fold(u64::MAX, u64::min);
        let heaviest = values.iter().copied().fold(0, u64::max);
        // The sums from which a set of this size can still grow into the windows.
        let hopeful = |size: u64| {
            let least = windows.sum.min.saturating_sub(windows.size.max.checked_sub(size)? * heaviest);
            let most = windows.sum.max.checked_sub(windows.size.min.saturating_sub(size) * lightest)?;
            Some(Window::new(least, most))
        };
        let hopeful: Vec<Window> = (1..=values.len() as u64).map_while(hopeful).collect();
        let mut steps = 0;
        let carved = graph.grow_subsets(Amount::default(), |group, added, before| {
            steps += 1;
            let amount = before + Amount { size: 1, sum: values[added] };
            if steps > most_steps {
                return Growth::Finish(Carved::OutOfSteps);
            } else if !hopeful.get(before.size as usize).is_some_and(|sums| sums.contains(amount.sum)) {
                return Growth::Prune;
            } else if windows.contains(amount) {
                let rest = graph.nodes() ^ group;
                let piece = graph.first_piece(rest);
                steps += Work::from(piece.count_ones());
                if piece == rest {
                    return Growth::Finish(Carved::Group(group.ones().map(|bit| self.cells[bit]).collect()));
                }
            }
            if amount.size < windows.size.max { Growth::Extend(amount) } else { Growth::Prune }
        });
        meter.charge(steps * cost::TOUCH);
        carved.unwrap_or(Carved::Impossible)
    }
}
