//! Recursive bisection, repaired by recombination (after DeFord, Duchin and Solomon, "Recombination: a
//! family of Markov chains for redistricting", 2021).
//!
//! A *part* is a connected set of cells, with groups whose windows can add up to it. A part is cut into two
//! such parts until each has one group. One that can't be cut is merged with a few of its neighbours, and
//! that is divided afresh while all others stand still. No part is ever out of balance, so no error has to
//! travel across the map, and the time grows like n log k.

mod apportion;
mod sweep;

use super::construct::islands;
use super::level::GraphLevel;
use super::targets::Targets;
use crate::partition::graph::{GroupId, Node};
use crate::partition::model::{Problem, Solution};
use crate::partition::runtime::{Meter, Random, Work, luby};
use apportion::Apportion;
use sweep::{Direction, Sweep};

/// The sweeps of a part before it counts as stuck, if its sums are easy to hit, and at most.
const FEWEST_SWEEPS: f64 = 6.0;
const MOST_SWEEPS: f64 = 300.0;

/// The highest cost that a first sweep's cut may have, and what each further sweep adds. Lower ones give
/// better balanced parts, for more sweeps.
const FIRST_COST: f64 = 0.3;
const COST_STEP: f64 = 0.2;

/// One repair in this many is kept although more groups are stuck after it, to get out of a dead end.
const RISK: usize = 24;

/// Before a restart, repairs may take this many times the work of the first division, times Luby's sequence.
const REPAIR_EFFORT: Work = 100;

#[derive(Debug, Clone, Default)]
struct Part {
    cells: Vec<Node>,
    groups: Vec<GroupId>,
    /// The repairs here that did not help.
    failures: usize,
}

/// About the work that it needs for an easy problem.
pub fn usual_work(problem: &Problem) -> Work {
    100 * problem.total.size * Work::from(problem.k.ilog2() + 2)
}

/// Tries until it finds a partition. It accepts every problem.
pub async fn find(problem: &Problem, seed: u64, meter: &Meter) -> Solution {
    let targets = Targets::new(problem, meter).await;
    let mut search = Recombination::new(&targets, seed, meter).await;
    for attempt in 1.. {
        let start = meter.total();
        if search.start().await.is_some() {
            let effort = REPAIR_EFFORT * luby(attempt) * (meter.total() - start);
            if meter.within(effort, search.repair()).await.is_some() {
                break;
            }
            search.sweep = Sweep::new(&problem.graph, meter).await;
        }
        meter.spend(1000).await;
    }
    Solution { group_of: search.part_of, class_of: targets.class_of.clone() }
}

struct Recombination<'a> {
    targets: &'a Targets<'a>,
    /// By node: the first group of its part.
    part_of: Vec<GroupId>,
    /// By its first group.
    parts: Vec<Part>,
    /// The parts with several groups, among others that had them once.
    stuck: Vec<GroupId>,
    sweep: Sweep<'a>,
    apportion: Apportion<'a>,
    random: Random,
    meter: &'a Meter,
}

impl<'a> Recombination<'a> {
    async fn new(targets: &'a Targets<'a>, seed: u64, meter: &'a Meter) -> Self {
        let graph = &targets.problem.graph;
        Self {
            targets,
            part_of: meter.filled(GroupId::NONE, graph.len()).await,
            parts: meter.filled(Part::default(), targets.len()).await,
            stuck: Vec::new(),
            sweep: Sweep::new(graph, meter).await,
            apportion: Apportion::new(targets),
            random: Random::new(seed),
            meter,
        }
    }

    /// Divides each island as far as it goes. Gives `None` if the groups were not allotted to islands.
    async fn start(&mut self) -> Option<()> {
        let (targets, meter) = (self.targets, self.meter);
        let islands = islands::allot(&GraphLevel(targets.problem), targets, &mut self.random, meter).await?;
        self.stuck.clear();
        for island in &islands.list {
            let (cells, mut groups) =
                (islands.nodes[island.nodes.clone()].to_vec(), island.unpinned_groups.clone());
            meter.for_each(&cells, 2, |&node| groups.extend(targets.group_rooted_at(node))).await;
            let parts = self.divide(Part { cells, groups, failures: 0 }, usize::MAX).await?;
            self.keep(parts).await;
        }
        Some(())
    }

    /// Ends when no part is stuck.
    async fn repair(&mut self) {
        while !self.stuck.is_empty() {
            let place = self.random.below(self.stuck.len());
            let centre = self.stuck[place];
            if self.parts[centre].groups.len() < 2 {
                self.stuck.swap_remove(place);
                continue;
            }
            self.parts[centre].failures += 1;
            let (members, union) = self.merged_around(centre).await;
            let cuts_lacking = union.groups.len() - members.len() + usize::from(self.random.below(RISK) == 0);
            if let Some(parts) = self.divide(union, cuts_lacking).await {
                self.stuck.swap_remove(place);
                members.into_iter().for_each(|member| self.parts[member] = Part::default());
                self.keep(parts).await;
            }
        }
    }

    /// A stuck part and some near it: usually few, and ever more if those don't help.
    async fn merged_around(&mut self, centre: GroupId) -> (Vec<GroupId>, Part) {
        let (mut members, mut union) = (vec![centre], self.parts[centre].clone());
        let count = 1 + self.random.below(2 + luby(union.failures as u64 / 4 + 1) as usize);
        for _ in 0..count {
            let (before, after) = union.cells.split_at(self.random.below(union.cells.len()));
            let around =
                after.iter().chain(before).flat_map(|&node| self.targets.problem.graph.neighbours(node));
            let Some(next) = around.map(|node| self.part_of[node]).find(|part| !members.contains(part))
            else {
                break;
            };
            members.push(next);
            union.cells.extend(&self.parts[next].cells);
            union.groups.extend(&self.parts[next].groups);
            self.meter.spend(100 + 3 * union.cells.len() as Work).await;
        }
        (members, union)
    }

    /// Cuts a part as far as it goes. Gives `None` if it ends more than `most_lacking` cuts short.
    async fn divide(&mut self, part: Part, most_lacking: usize) -> Option<Vec<Part>> {
        let (mut waiting, mut done, mut lacking) = (vec![part], Vec::new(), 0);
        while let Some(mut part) = waiting.pop() {
            if part.groups.len() > 1
                && let Some(other) = self.bisect(&mut part).await
            {
                waiting.extend([other, part]);
                continue;
            }
            lacking += part.groups.len() - 1;
            if lacking > most_lacking {
                return None;
            }
            done.push(part);
        }
        Some(done)
    }

    /// Cuts a second part off, if some sweep finds a way.
    async fn bisect(&mut self, part: &mut Part) -> Option<Part> {
        let meter = self.meter;
        let extent = self.sweep.load(&part.cells, meter).await;
        self.apportion.load(&part.cells, &mut part.groups, meter).await;
        // A tiny part has few cuts to try.
        let sweeps = (FEWEST_SWEEPS + 3.0 * self.apportion.rarity())
            .min(MOST_SWEEPS)
            .min((part.cells.len() as f64).powi(2));
        let mut cut = None;
        for sweep in 0..sweeps as usize {
            self.apportion.deal(&mut part.groups, &mut self.random, meter).await;
            self.sweep
                .order(&part.cells, Direction::draw(extent, sweep, &mut self.random), &mut self.random, meter)
                .await;
            cut = self.sweep.best_cut(&self.apportion, FIRST_COST + COST_STEP * sweep as f64, meter).await;
            if cut.is_some() {
                break;
            }
        }
        let cells = self.sweep.split_off(&mut part.cells, cut.map(|cut| cut.0), meter).await;
        let groups = self.apportion.split_off(&mut part.groups, cut?.1, &cells, meter).await;
        Some(Part { cells, groups, failures: part.failures })
    }

    async fn keep(&mut self, parts: Vec<Part>) {
        for mut part in parts {
            let first = part.groups[0];
            self.meter.for_each(&part.cells, 2, |&node| self.part_of[node] = first).await;
            if part.groups.len() > 1 {
                self.stuck.push(first);
            }
            // Otherwise every part would keep the room of the one that it was cut from.
            part.cells.shrink_to_fit();
            part.groups.shrink_to_fit();
            self.parts[first] = part;
            self.meter.spend(100).await;
        }
    }
}
