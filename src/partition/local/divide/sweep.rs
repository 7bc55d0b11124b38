//! Finds, in linear time, as many ways to cut a part into two connected sides as it has cells.
//!
//! The cells are ordered along a direction, such that each touches an earlier one. Adding them to a
//! union-find forest from the last to the first gives the component tree (Najman and Couprie, 2006). Each
//! component is connected, and so is all that lies outside it. On a tree these cuts are its edges, and on an
//! open floor they are lines across it.

use std::f32::consts::TAU;

use super::apportion::{Apportion, Held, Side};
use crate::partition::graph::{CellGraph, Node, embedding};
use crate::partition::model::Problem;
use crate::partition::rules::Window;
use crate::runtime::{Meter, Random, Stop};

/// In `rank`: a node outside the part, one whose turn has not come, and one that touched no earlier cell at
/// its turn.
const OUTSIDE: u32 = u32::MAX;
const WAITING: u32 = u32::MAX - 1;
const OVERDUE: u32 = u32::MAX - 2;

/// A cut this cheap ends the sweep.
const GOOD_COST: f64 = 0.02;

/// The box around a part.
#[derive(Clone, Copy)]
pub struct Extent {
    middle: (f32, f32),
    pub height: f32,
    pub width: f32,
}

/// The order of a sweep: along a unit vector, with a wavy front and some noise.
#[derive(Clone, Copy)]
pub struct Direction {
    extent: Extent,
    along: (f32, f32),
    /// The height of the waves and of the noise, in cells, and how many waves there are to a cell.
    wave: f32,
    frequency: f32,
    phase: f32,
    noise: f32,
}

impl Direction {
    /// The first sweep of a part goes roughly along its longer side. Later ones are ever more ragged.
    pub fn draw(extent: Extent, sweep: usize, random: &mut Random) -> Self {
        let side = extent.height.max(extent.width);
        let mut quarter = random.below(4);
        if sweep % 4 == 3 {
            return Self::straight(extent, quarter, random.below(2) == 0);
        } else if sweep == 0 {
            quarter = (quarter & 2)
                + usize::from(extent.height * (1.0 + random.unit()) > extent.width * (1.0 + random.unit()));
        }
        let along = libm::sincosf(TAU / 4.0 * (quarter as f32 + random.unit() - 0.5));
        let noise = 1.0 + side * random.unit() * (sweep as f32 / 8.0).min(2.0);
        let across = extent.height * along.1.abs() + extent.width * along.0.abs();
        let wave = 0.5 * across * random.unit();
        let frequency = (0.5 + 1.5 * random.unit()) / across;
        Self { extent, along, wave, frequency, phase: 2.0 + random.unit(), noise }
    }

    /// Right, down, left or up, one whole line after another, each from one of its ends.
    pub fn straight(extent: Extent, quarter: usize, is_mirrored: bool) -> Self {
        let (y, x) = [(0.0, 1.0), (1.0, 0.0), (0.0, -1.0), (-1.0, 0.0)][quarter];
        let tilt = if is_mirrored { -1.0 } else { 1.0 }
            / if quarter.is_multiple_of(2) { extent.height } else { extent.width };
        Self {
            extent,
            along: (y + tilt * x, x - tilt * y),
            wave: 0.0,
            frequency: 0.0,
            phase: 0.0,
            noise: 0.0,
        }
    }

    /// The most that [`depth`](Self::depth) is from 0.
    fn reach(self) -> f32 {
        let Extent { height, width, .. } = self.extent;
        let (y, x) = self.along;
        (height * y.abs() + width * x.abs() + self.wave + self.noise) / 2.0
    }

    #[inline]
    fn depth(self, (y, x): (f32, f32), random: &mut Random) -> f32 {
        let y = y - self.extent.middle.0;
        let x = x - self.extent.middle.1;
        let turns = (y * self.along.1 - x * self.along.0) * self.frequency + self.phase;
        let zigzag = (2.0 * (turns - turns as i32 as f32) - 1.0).abs();
        let wave = zigzag * zigzag * (3.0 - 2.0 * zigzag) - 0.5;
        y * self.along.0 + x * self.along.1 + self.wave * wave + self.noise * (random.unit() - 0.5)
    }
}

/// Reusable space for the sweeps of one part after another.
pub struct Sweep<'a> {
    graph: &'a CellGraph,
    values: &'a [u32],
    /// By node, for a graph: made-up ones.
    positions: Vec<(f32, f32)>,
    /// By node: its place in `order`. Between parts, others may borrow it if they put it back as it was.
    pub rank: Vec<u32>,
    order: Vec<Node>,
    too_heavy: Vec<Node>,
    /// For the counting sort: each cell's bucket, where each bucket starts, and the result.
    buckets: Vec<u32>,
    starts: Vec<u32>,
    sorted: Vec<Node>,
    /// By rank: the component that the cell joined.
    joined: Vec<u32>,
    /// Each with its parent in the forest.
    components: Vec<(u32, Side)>,
    /// By component, and then by further quantity.
    further: Vec<Held>,
    further_count: usize,
}

impl<'a> Sweep<'a> {
    pub fn new(problem: &'a Problem, meter: &Meter) -> Result<Self, Stop> {
        let graph = &*problem.graph;
        let values = problem.values();
        let mut positions = Vec::new();
        if !graph.is_grid() {
            positions = embedding::positions(graph, meter)?;
        }
        let rank = meter.filled(OUTSIDE, graph.len())?;
        let (order, too_heavy, sorted, components) = Default::default();
        Ok(Self {
            graph,
            values,
            positions,
            rank,
            order,
            too_heavy,
            buckets: Vec::new(),
            starts: Vec::new(),
            sorted,
            joined: Vec::new(),
            components,
            further: Vec::new(),
            further_count: problem.further().len(),
        })
    }

    #[inline]
    pub fn position(&self, node: Node) -> (f32, f32) {
        self.positions.get(node.index()).copied().unwrap_or_else(|| self.graph.position(node))
    }

    /// Begins with a part, which must end with [`split_off`](Self::split_off).
    pub fn load(&mut self, cells: &[Node], meter: &Meter) -> Result<Extent, Stop> {
        let mut first = (f32::MAX, f32::MAX);
        let mut last = (0.0, 0.0);
        for &node in cells {
            let (y, x) = self.position(node);
            first = (if y < first.0 { y } else { first.0 }, if x < first.1 { x } else { first.1 });
            last = (if y > last.0 { y } else { last.0 }, if x > last.1 { x } else { last.1 });
            meter.spend(3)?;
        }
        let middle = (f32::midpoint(first.0, last.0), f32::midpoint(first.1, last.1));
        Ok(Extent { middle, height: last.0 - first.0 + 1.0, width: last.1 - first.1 + 1.0 })
    }

    /// Orders the cells. One that touches no earlier cell waits until it does. So does one that would take the
    /// sum of the order so far past `aim`, until lighter ones have brought it within that window.
    pub fn order(
        &mut self,
        cells: &[Node],
        direction: Direction,
        mut aim: Option<Window>,
        random: &mut Random,
        meter: &Meter,
    ) -> Result<(), Stop> {
        self.sort(cells, direction, random, meter)?;
        let Self { graph, values, rank, order, sorted, too_heavy, .. } = self;
        // The neighbours of the cells before `expanded`, and the first `passed` of that one's, are not overdue.
        let mut overdue = 0;
        let mut sum = 0;
        let mut expanded = 0;
        let mut passed = 0;
        let mut turns = sorted[..cells.len()].iter();
        order.clear();
        loop {
            meter.spend(6)?;
            let is_late = |&other: &Node| rank[other] == OVERDUE;
            let node = if aim.is_none()
                && let Some(node) = too_heavy.pop()
            {
                node
            } else if overdue > 0 && expanded < order.len() {
                let rest = (passed..graph.around(order[expanded]).len())
                    .map(|index| graph.arcs.nth(order[expanded], index));
                let Some((late, index)) = rest.zip(passed..).find(|(other, _)| is_late(other)) else {
                    expanded += 1;
                    passed = 0;
                    continue;
                };
                overdue -= 1;
                passed = index + 1;
                late
            } else if let Some(&node) = turns.next() {
                expanded = order.len();
                passed = 0;
                if !order.is_empty() && !graph.around(node).any(|other| rank[other] < OVERDUE) {
                    rank[node] = OVERDUE;
                    overdue += 1;
                    continue;
                }
                node
            } else if aim.take().is_some() {
                continue;
            } else {
                return Ok(());
            };
            if let Some(window) = aim {
                if sum + u64::from(values[node]) > window.max && !order.is_empty() {
                    rank[node] = WAITING;
                    too_heavy.push(node);
                    continue;
                }
                sum += u64::from(values[node]);
                aim = aim.filter(|_| sum < window.min);
            }
            rank[node] = order.len() as u32;
            order.push(node);
        }
    }

    fn sort(
        &mut self,
        cells: &[Node],
        direction: Direction,
        random: &mut Random,
        meter: &Meter,
    ) -> Result<(), Stop> {
        // A straight sweep gets a bucket for each place of the box, unless that is mostly empty.
        let count = ((direction.extent.height * direction.extent.width) as usize + 2).min(3 * cells.len());
        let reach = direction.reach();
        let scale = count as f32 / (2.0 * direction.reach());
        self.buckets.clear();
        self.starts.clear();
        meter.grow(&mut self.starts, 0, count + 1)?;
        meter.grow(&mut self.sorted, Node::NONE, cells.len())?;
        for &node in cells {
            let bucket = (((direction.depth(self.position(node), random) + reach) * scale) as u32 as usize)
                .min(count - 1);
            self.buckets.push(bucket as u32);
            self.starts[bucket + 1] += 1;
            self.rank[node] = WAITING;
            meter.spend(8)?;
        }
        meter.for_each(1..count, 1, |bucket| self.starts[bucket] += self.starts[bucket - 1])?;
        for (&node, &bucket) in cells.iter().zip(&self.buckets) {
            self.sorted[self.starts[bucket as usize] as usize] = node;
            self.starts[bucket as usize] += 1;
            meter.spend(4)?;
        }
        Ok(())
    }

    /// The cheapest cut under `most_cost`: the first cell of one side, and how many unpinned groups that gets.
    pub fn best_cut(
        &mut self,
        apportion: &Apportion<'_>,
        mut most_cost: f64,
        meter: &Meter,
    ) -> Result<Option<(Node, usize)>, Stop> {
        meter.grow(&mut self.joined, 0, self.order.len())?;
        let Self { graph, rank, order, joined, components, further, .. } = self;
        let mut best = None;
        let count = self.further_count;
        components.clear();
        further.clear();
        for (place, &node) in order.iter().enumerate().skip(1).rev() {
            let mut own = None;
            for other in graph
                .around(node)
                .map(|other| rank[other] as usize)
                .filter(|&other| other > place && other < order.len())
            {
                let root = root_of(components, joined[other]);
                let own = *own.get_or_insert(root);
                if root != own {
                    let merged = components[root as usize].1;
                    components[root as usize].0 = own;
                    components[own as usize].1.merge(&merged);
                    for index in 0..count {
                        let merged = further[root as usize * count + index];
                        further[own as usize * count + index].merge(merged);
                    }
                }
            }
            joined[place] = own.unwrap_or_else(|| {
                components.push((components.len() as u32, Side::default()));
                further.resize(components.len() * count, Held::default());
                components.len() as u32 - 1
            });
            let side = &mut components[joined[place] as usize].1;
            let held = &mut further[joined[place] as usize * count..][..count];
            apportion.add(side, held, node);
            if let Some((cost, groups)) = apportion.judge(side, held, most_cost) {
                most_cost = cost;
                best = Some((node, groups));
                if cost < GOOD_COST {
                    break;
                }
            }
            meter.spend(20 + 6 * count as u64)?;
        }
        Ok(best)
    }

    /// Ends the part. If there is a cut, this takes out the side that begins at that cell.
    pub fn split_off(
        &mut self,
        cells: &mut Vec<Node>,
        cut: Option<Node>,
        meter: &Meter,
    ) -> Result<Vec<Node>, Stop> {
        let graph = self.graph;
        let rank = &mut self.rank;
        let mut side = Vec::from_iter(cut);
        let later = cut.map_or(0..0, |first| std::mem::replace(&mut rank[first], OUTSIDE)..OVERDUE);
        let mut next = 0;
        while let Some(&node) = side.get(next) {
            for other in graph.around(node) {
                if later.contains(&rank[other]) {
                    rank[other] = OUTSIDE;
                    side.push(other);
                }
            }
            next += 1;
            meter.spend(10)?;
        }
        // Both sides keep the part's order, which is kinder to the cache than that of the flood.
        side.clear();
        let mut kept = 0;
        for place in 0..cells.len() {
            let node = cells[place];
            if std::mem::replace(&mut rank[node], OUTSIDE) == OUTSIDE {
                side.push(node);
            } else {
                cells[kept] = node;
                kept += 1;
            }
            meter.spend(3)?;
        }
        cells.truncate(kept);
        Ok(side)
    }
}

#[inline]
fn root_of(components: &mut [(u32, Side)], mut component: u32) -> u32 {
    loop {
        let parent = components[component as usize].0;
        if parent == component {
            return component;
        }
        components[component as usize].0 = components[parent as usize].0;
        component = parent;
    }
}
