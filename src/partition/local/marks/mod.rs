//! Covers the marks first, and then fills in the ground. It is for maps on which most cells have one value.
//!
//! The cells with the common value are the *ground*, and the others are *marks*. Since sizes are exact, a group's sum depends
//! only on which marks it has. Annealing cells is slow to find those: to exchange two marks, two groups must each grow an arm
//! across ground that gives no hint of the way. So the marks are shared out first, and the shapes come afterwards:
//!
//! ```text
//! the map      skeletons    filled
//! 1 . . 1      a . . b      a a b b      Two groups of 6 cells,
//! . . . .      a . . b      a a b b      each with a sum of 3.
//! 2 . . 2      a . . b      a a b b
//! ```
//!
//! 1. [`skeletons`] gives each group marks with the right sum, and a tree of cells that joins them and meets no other tree.
//! 2. The trees grow over the ground, and annealing with the marks pinned evens out the sizes.
//! 3. A group that stays too small is walled in by the others. Its tree must be larger from then on, and step 1 goes on.
//!
//! The ground may also be the values that leave one remainder, such as the even ones among a few odd ones. The marks then settle
//! only the remainder of each sum, and step 2 does the rest. For m marks on n cells, the tables take m × n steps and entries.

mod routing;
mod skeletons;

use super::initial::{FREE, grown_from_largest_pieces};
use super::level::{Level, WALL};
use super::parts::Parts;
use super::refine::{Effort, Refiner, refine};
use super::targets::Targets;
use super::{Attempted, GaveUp, unless_stopped};
use crate::partition::graph::{GroupId, NodeId};
use crate::partition::model::{Problem, Solution, ground_and_marks};
use crate::runtime::{Budget, Meter, Random, Stop, cost};

use routing::Router;
use skeletons::Skeletons;

/// The most cells, so that the length of any path fits 16 bits.
const MOST_CELLS: u64 = u16::MAX as u64;

/// The method declines more groups than this. Among more, some sum nearly always stays wrong, or some trees overlap.
const MOST_GROUPS: usize = 100;

/// Growing the skeletons into valid groups succeeds soon or not at all, so it anneals for only this share of the usual time.
const FILLING: Effort = Effort { persistence: 0.1, ..Effort::USUAL };

/// Whether the rules and the size of the map suit this method. [`find`] looks at the values.
pub fn accepts(problem: &Problem) -> bool {
    problem.has_only_exact_shares()
        && !problem.has_pins()
        && problem.total.size <= MOST_CELLS
        && problem.k <= MOST_GROUPS
}

/// Searches until it finds a partition. Gives `None` unless the map is one island with a few marks on a plain ground.
pub async fn find(
    problem: &Problem,
    budget: &Budget,
    seed: u64,
    meter: &Meter,
) -> Result<Option<Solution>, Stop> {
    let Some((ground, marks)) = ground_and_marks(problem, meter)? else { return Ok(None) };
    // Each mark has its distance to each node in two bytes, and a list of the other marks in up to eight bytes each.
    if !budget.has(marks.len() as u64 * (2 * problem.graph.len() + 8 * marks.len()) as u64) {
        return Ok(None);
    }
    let Some(router) = Router::new(problem, &marks, meter).await? else { return Ok(None) };
    let random = &mut Random::new(seed);
    let mut skeletons = Skeletons::new(problem, ground, router, random, meter)?;
    let targets = &Targets::new(problem, meter)?;
    let mut level = Level::of_cells(problem, targets, meter)?;
    level.pins = meter.filled(GroupId::NONE, level.span)?;
    loop {
        skeletons.anneal(random, meter).await?;
        for (group, skeleton) in targets.groups().zip(&skeletons.groups) {
            for &mark in &skeleton.marks {
                level.pins[marks[mark]] = group;
            }
        }
        let filled = fill(&level, targets, &skeletons, random, meter).await;
        let Some(parts) = unless_stopped(filled, meter)? else { continue };
        if parts.is_valid() {
            return Ok(Some(parts.into_solution()));
        }
        for group in targets.groups() {
            let lack = (-parts.tallies_of(group)[0].excess).max(0);
            skeletons.reserve_room(group.index(), lack as usize, random, meter);
        }
    }
}

/// Grows the skeletons into groups, and tries to make those valid. The marks are the pins of `level`.
async fn fill<'a>(
    level: &'a Level,
    targets: &'a Targets,
    skeletons: &Skeletons<'_>,
    random: &mut Random,
    meter: &Meter,
) -> Attempted<Parts<'a>> {
    let mut labels = meter.filled(WALL, level.span)?;
    meter.for_each(level.nodes(), cost::VISIT, |node| labels[node] = FREE)?;
    for (group, skeleton) in targets.groups().zip(&skeletons.groups) {
        for &node in &skeleton.tree {
            labels[node] = group;
        }
    }
    // A group without marks starts from any free cell.
    let mut free: Vec<NodeId> = level.nodes().filter(|&node| labels[node] == FREE).collect();
    random.shuffle(&mut free);
    for group in targets.groups().filter(|&group| skeletons.groups[group].tree.is_empty()) {
        labels[free.pop().ok_or(GaveUp)?] = group;
    }
    let labels = grown_from_largest_pieces(level, targets, labels, meter)?;
    let mut parts = Parts::new(level, targets, labels, meter)?;
    refine(&mut parts, &[Refiner::Focus], FILLING, random, meter).await?;
    Ok(parts)
}
