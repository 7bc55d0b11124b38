//! Recursive bisection along component trees, repaired by merging and dividing again.
//!
//! A *part* is a connected set of cells, with groups whose windows can add up to it. A part is cut into two
//! such parts until each has one group. One that can't be cut is merged with a few of its neighbours, and
//! that is divided afresh while all others stand still. No part is ever out of balance, so no error has to
//! travel across the map, and the time grows like n log k.

mod apportion;
mod carve;
mod sweep;

use std::f32::consts::TAU;

use super::error::{Attempted, GaveUp};
use super::initial::islands;
use super::level::Level;
use super::parts::Parts;
use super::refine::{RESTORE_BALANCE, refine};
use super::targets::Targets;
use crate::partition::graph::{GroupId, Node};
use crate::partition::model::{Problem, Solution};
use crate::runtime::{Meter, Random, Stop, Work, luby};

use apportion::Apportion;
use carve::Carver;
use sweep::{Direction, Sweep};

/// The sweeps of a part before it counts as stuck. It gets more, up to a limit, if it must hit a size and a sum
/// at once. Merging it with its neighbours soon does more good than further tries.
const FEWEST_SWEEPS: f64 = 8.0;
const MOST_SWEEPS: f64 = 300.0;

/// The same for carving: the roots, and the steps from each, for each unit of rarity and at least and at most.
const CARVINGS: usize = 2;
const CARVING_STEPS: f64 = 10.0;
const CARVING_STEPS_RANGE: (f64, f64) = (500.0, 1e5);

/// The highest cost that a first sweep's cut may have, and what each further sweep adds. Lower ones give
/// better balanced parts, for more sweeps.
const FIRST_COST: f64 = 0.3;
const COST_STEP: f64 = 0.2;

/// What each repair adds to the weights of the stuck cells, which start at 1. More drives trouble away from a
/// hard spot sooner, and undoes more that was settled around it.
const WEIGHT_STEP: f32 = 0.1;

/// The share by which a repair may typically make things worse, to get out of a dead end.
const TEMPERATURE: f64 = 0.2;

/// Before a restart, repairs may take this many times the work of the first division, times Luby's sequence.
const REPAIR_EFFORT: Work = 100;

#[derive(Debug, Clone, Default)]
struct Part {
    cells: Vec<Node>,
    groups: Vec<GroupId>,
    /// The repairs here that did not help.
    failures: usize,
    /// Whether it is one group, which the user's own rules refuse.
    is_refused: bool,
}

impl Part {
    /// The cuts that it lacks. A group that is refused counts as one.
    fn faults(&self) -> usize {
        self.groups.len().saturating_sub(1) + usize::from(self.is_refused)
    }
}

/// About the work that it needs for an easy problem.
pub fn usual_work(problem: &Problem) -> Work {
    100 * problem.total.size * Work::from(problem.k.ilog2() + 2)
}

/// Tries until it finds a partition. It accepts every problem.
pub async fn find(problem: &Problem, seed: u64, meter: &Meter) -> Result<Solution, Stop> {
    let targets = &Targets::new(problem, meter)?;
    let cells = &Level::of_cells(problem, targets, meter)?;
    let mut search = Divider::new(problem, targets, seed, meter)?;
    let mut attempt = 1;
    while search.attempt(cells, REPAIR_EFFORT * luby(attempt)).await.is_err() {
        attempt += 1;
        meter.charge(1000);
        meter.pause().await?;
    }
    Ok(Solution { group_of: search.part_of, class_of: targets.class_of.clone() })
}

/// Makes connected groups valid, by dividing those that are not afresh together with a few neighbours. The groups are in
/// the order of `targets`, and hold their pins. Gives up if those of an island can't add up to it.
pub fn mend(
    problem: &Problem,
    cells: &Level,
    targets: &Targets,
    labels: Vec<GroupId>,
    seed: u64,
    meter: &Meter,
) -> Attempted<Vec<GroupId>> {
    let mut search = Divider { part_of: labels, ..Divider::new(problem, targets, seed, meter)? };
    meter.for_each(targets.groups(), 20, |group| search.parts[group].groups.push(group))?;
    meter.for_each(cells.nodes(), 4, |node| search.parts[search.part_of[node]].cells.push(node))?;
    for group in targets.groups() {
        meter.finish(search.merge_until_balanced(group))?;
    }
    while !search.stuck.is_empty() {
        meter.finish(search.repair_one())?;
    }
    meter.finish(search.mend_sets(cells))?;
    Ok(search.part_of)
}

struct Divider<'a> {
    problem: &'a Problem,
    targets: &'a Targets,
    /// By node: the first group of its part.
    part_of: Vec<GroupId>,
    /// By its first group.
    parts: Vec<Part>,
    /// The parts with faults, among others that had them once.
    stuck: Vec<GroupId>,
    sweep: Sweep<'a>,
    apportion: Apportion<'a>,
    carver: Carver,
    /// By node: grows while the cell is stuck, as in the breakout method (Morris, 1993).
    weights: Vec<f32>,
    random: Random,
    meter: &'a Meter,
}

impl<'a> Divider<'a> {
    fn new(problem: &'a Problem, targets: &'a Targets, seed: u64, meter: &'a Meter) -> Result<Self, Stop> {
        Ok(Self {
            problem,
            targets,
            part_of: meter.filled(GroupId::NONE, problem.graph.len())?,
            parts: meter.filled(Part::default(), targets.len())?,
            stuck: Vec::new(),
            sweep: Sweep::new(problem, meter)?,
            apportion: Apportion::new(problem, targets),
            carver: Carver::default(),
            weights: meter.filled(1.0, problem.graph.len())?,
            random: Random::new(seed),
            meter,
        })
    }

    /// Divides each island as far as it goes, and then repairs for `effort` times as long.
    async fn attempt(&mut self, level: &Level, effort: Work) -> Attempted<()> {
        let meter = self.meter;
        let start = self.meter.total();
        let mut waiting = self.islands(level)?;
        self.stuck.clear();
        while let Some(mut part) = waiting.pop() {
            match self.bisect(&mut part).await? {
                Some(other) => waiting.extend([other, part]),
                None => self.keep(vec![part])?,
            }
            meter.pause().await?;
        }
        let end = meter.total() + effort * (meter.total() - start);
        while !self.stuck.is_empty() {
            (meter.total() < end).then_some(()).ok_or(GaveUp)?;
            self.repair_one().await?;
            meter.pause().await?;
        }
        Box::pin(self.mend_sets(level)).await
    }

    /// Cuts know nothing of the sets, so borders are moved afterwards until those hold too.
    async fn mend_sets(&mut self, level: &Level) -> Attempted<()> {
        let meter = self.meter;
        if level.sets.members.is_empty() {
            return Ok(());
        }
        let mut parts = Parts::new(level, self.targets, self.part_of.clone(), meter)?;
        refine(&mut parts, RESTORE_BALANCE, &mut self.random, meter).await?;
        (parts.is_valid() && self.problem.admits_all(&parts.labels, meter)?)
            .then(|| self.part_of = parts.labels)
            .ok_or(GaveUp)
    }

    fn islands(&mut self, level: &Level) -> Attempted<Vec<Part>> {
        let islands = islands::allot(level, self.targets, &mut self.random, self.meter)?;
        let mut parts = Vec::new();
        for island in islands.list {
            let cells = islands.nodes[island.nodes].to_vec();
            let mut groups = island.unpinned_groups;
            self.meter.for_each(&cells, 2, |&node| groups.extend(self.apportion.group_rooted_at(node)))?;
            parts.push(Part { cells, groups, ..Part::default() });
        }
        Ok(parts)
    }

    /// Tries once to get rid of one stuck part.
    async fn repair_one(&mut self) -> Result<(), Stop> {
        let place = self.random.below(self.stuck.len());
        let centre = self.stuck[place];
        if self.parts[centre].faults() == 0 {
            self.stuck.swap_remove(place);
            return Ok(());
        }
        self.parts[centre].failures += 1;
        self.meter.for_each(&self.parts[centre].cells, 4, |&node| self.weights[node] += WEIGHT_STEP)?;
        // Usually few neighbours join it, and ever more if those don't help.
        let mut members = vec![centre];
        let mut union = self.parts[centre].clone();
        for _ in 0..=self.random.below(2 + luby(union.failures as u64 / 4 + 1) as usize) {
            self.add_neighbour(&mut members, &mut union)?;
        }
        let before: f64 = members.iter().map(|&member| self.penalty(&self.parts[member])).sum();
        let most_penalty = before * (1.0 + TEMPERATURE * self.random.exponential());
        if self.replace(members, union, most_penalty).await? {
            self.stuck.swap_remove(place);
        }
        Ok(())
    }

    /// The cuts that a part lacks, times the mean weight of its cells, in which heavy cells count for more.
    fn penalty(&self, part: &Part) -> f64 {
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
        self.meter.charge(3 * part.cells.len() as Work);
        part.faults() as f64 * weighted / total
    }

    /// Merges one more part into the `union` of the `members`. Returns whether there was one next to it.
    fn add_neighbour(&mut self, members: &mut Vec<GroupId>, union: &mut Part) -> Result<bool, Stop> {
        let (before, after) = union.cells.split_at(self.random.below(union.cells.len()));
        let mut next = None;
        for &node in after.iter().chain(before) {
            next = self
                .problem
                .graph
                .neighbours(node)
                .map(|other| self.part_of[other])
                .find(|part| !members.contains(part));
            self.meter.spend(4 + 4 * members.len() as Work)?;
            if next.is_some() {
                break;
            }
        }
        let Some(next) = next else { return Ok(false) };
        members.push(next);
        union.cells.extend(&self.parts[next].cells);
        union.groups.extend(&self.parts[next].groups);
        self.meter.spend(100 + 3 * union.cells.len() as Work).map(|()| true)
    }

    /// Merges neighbours into a part until its groups can add up to it, and then divides it as far as it goes.
    async fn merge_until_balanced(&mut self, first: GroupId) -> Attempted<()> {
        let mut members = vec![first];
        let mut union = self.parts[first].clone();
        if union.groups.is_empty() {
            return Ok(());
        }
        self.meter.spend(50 + 2 * union.cells.len() as Work)?;
        while !self.apportion.can_hold(&union.groups, &union.cells) {
            self.add_neighbour(&mut members, &mut union)?.then_some(()).ok_or(GaveUp)?;
        }
        if members.len() > 1 || union.faults() == 0 && !self.problem.admits(&union.cells, self.meter) {
            self.replace(members, union, f64::INFINITY).await?;
        }
        Ok(())
    }

    /// Cuts the `union` of the `members` as far as it goes. Returns whether the pieces take their place, which they do
    /// unless what is stuck has more than `most_penalty`.
    async fn replace(&mut self, members: Vec<GroupId>, union: Part, most_penalty: f64) -> Result<bool, Stop> {
        let mut waiting = vec![union];
        let mut done = Vec::new();
        let mut penalty = 0.0;
        while let Some(mut part) = waiting.pop() {
            if let Some(other) = self.bisect(&mut part).await? {
                waiting.extend([other, part]);
                continue;
            }
            penalty += self.penalty(&part);
            if penalty > most_penalty {
                return Ok(false);
            }
            done.push(part);
        }
        for member in members {
            self.parts[member] = Part::default();
        }
        self.keep(done).map(|()| true)
    }

    /// Cuts a second part off, if it has several groups and finds a way.
    async fn bisect(&mut self, part: &mut Part) -> Result<Option<Part>, Stop> {
        part.is_refused = part.groups.len() == 1 && !self.problem.admits(&part.cells, self.meter);
        if part.groups.len() < 2 {
            return Ok(None);
        }
        self.apportion.load(&part.cells, &mut part.groups, self.meter)?;
        let may_carve = self.apportion.has_rare_sums()
            && part.cells.len() <= carve::MOST_CELLS
            && self.problem.further().is_empty();
        let further = if self.apportion.sizes_lead() && !may_carve { self.apportion.rarity() } else { 0.0 };
        let cut = match self.cut_by_sweeps(part, (FEWEST_SWEEPS + further).min(MOST_SWEEPS) as usize).await? {
            None if may_carve => self.carve(part)?.map(|cells| (cells, 1)),
            cut => cut,
        };
        let Some((cells, unpinned)) = cut else { return Ok(None) };
        let groups = self.apportion.split_off(&mut part.groups, unpinned, &cells, self.meter)?;
        Ok(Some(Part { cells, groups, failures: part.failures, is_refused: false }))
    }

    /// Takes out the cells of one side, and gives them with the number of its unpinned groups.
    async fn cut_by_sweeps(
        &mut self,
        part: &mut Part,
        sweeps: usize,
    ) -> Result<Option<(Vec<Node>, usize)>, Stop> {
        let Self { sweep, apportion, random, meter, .. } = self;
        let extent = sweep.load(&part.cells, meter)?;
        let mut cut = None;
        for turn in 0..sweeps {
            apportion.deal(&mut part.groups, random, meter)?;
            sweep.order(
                &part.cells,
                Direction::draw(extent, turn, random),
                apportion.aim_for_sum(random),
                random,
                meter,
            )?;
            cut = sweep.best_cut(apportion, FIRST_COST + COST_STEP * turn as f64, meter)?;
            if cut.is_some() {
                break;
            }
            // Hundreds of sweeps of a large part would starve the other engines.
            meter.pause().await?;
        }
        let cells = sweep.split_off(&mut part.cells, cut.map(|cut| cut.0), meter)?;
        Ok(cut.map(|cut| (cells, cut.1)))
    }

    /// Takes out the cells of one group: around the heaviest cell, which is the hardest to place, or from a
    /// corner, which leaves a compact rest.
    fn carve(&mut self, part: &mut Part) -> Result<Option<Vec<Node>>, Stop> {
        let Self { sweep, apportion, carver, random, meter, problem, .. } = self;
        let problem = *problem;
        for turn in 0..CARVINGS {
            let (sin, cos) = libm::sincosf(TAU * random.unit());
            let score = |&&node: &&Node| match sweep.position(node) {
                _ if turn % 2 == 0 && !apportion.sizes_lead() => problem.values()[node].into(),
                (y, x) => (16.0 * (y * sin + x * cos)) as i64,
            };
            let Some(&root) = part.cells.iter().max_by_key(score) else { break };
            apportion.deal(&mut part.groups, random, meter)?;
            carver.load(problem, &part.cells, root, &mut sweep.rank, random);
            let steps = (CARVING_STEPS * apportion.rarity())
                .clamp(CARVING_STEPS_RANGE.0, CARVING_STEPS_RANGE.1) as Work;
            let found = carver.search(apportion.windows_of_first(1), steps, meter);
            meter.spend(0)?;
            match found {
                Ok(group) => {
                    part.cells.retain(|node| !group.contains(node));
                    return Ok(Some(group));
                }
                Err(is_complete) if is_complete && problem.unpinned_classes == 1 => break,
                Err(_) => {}
            }
        }
        Ok(None)
    }

    fn keep(&mut self, parts: Vec<Part>) -> Result<(), Stop> {
        for mut part in parts {
            let first = part.groups[0];
            self.meter.for_each(&part.cells, 2, |&node| self.part_of[node] = first)?;
            if part.faults() > 0 {
                self.stuck.push(first);
            }
            // Otherwise every part would keep the room of the one that it was cut from.
            part.cells.shrink_to_fit();
            part.groups.shrink_to_fit();
            self.parts[first] = part;
            self.meter.spend(100)?;
        }
        Ok(())
    }
}
