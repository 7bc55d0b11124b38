//! Recursive coordinate bisection (Berger and Bokhari, 1987): straight cuts across the map.
//!
//! A cut is chosen by its length, plus the border that each side will need if it is cut into bands of blocks. On
//! a rectangle that gives the best such bands. Where size and sum both matter, cuts also turn to balance the
//! two together, since every group then needs a share of each hill.

use std::f32::consts::PI;
use std::ops::{Add, Range, Sub};

use super::growing::Growth;
use super::islands::Islands;
use crate::partition::graph::{GroupId, Node};
use crate::partition::local::error::{Attempted, GaveUp};
use crate::partition::local::level::{Level, WALL};
use crate::partition::local::targets::Targets;
use crate::runtime::{Meter, Random, Stop, Work, square};

/// The directions tried for a cut that must balance two quantities.
const ANGLES: usize = 24;

/// What a long cut, and a lopsided one, then cost against an imbalance of one whole group.
const LENGTH_COST: f64 = 0.02;
const LOPSIDED_COST: f64 = 0.02;

/// The most slices that points are counted into along a slanted direction.
const MOST_SLANTED_SLICES: usize = 256;

/// A cut leaves each side at least this share of the groups, which bounds the depth.
const LEAST_SHARE: f64 = 0.24;

#[derive(Clone, Copy)]
pub struct Style {
    /// How much longer than the best a chosen cut may be, in widths of a group.
    pub noise: f64,
    /// Whether cuts turn to balance both quantities.
    pub is_slanted: bool,
}

#[derive(Clone, Copy)]
struct Point {
    node: Node,
    position: (f32, f32),
    /// In the leading quantity, and in the second.
    weights: (f32, f32),
    cells: f32,
}

/// What some points hold.
#[derive(Clone, Copy, Default)]
struct Mass {
    weights: (f64, f64),
    cells: f64,
    /// The sum over its cells of the length of their slice.
    widths: f64,
}

/// Parallel slices across a direction.
#[derive(Clone, Copy, Default)]
struct Slicing {
    along: (f32, f32),
    near: f32,
    scale: f32,
    count: usize,
}

#[derive(Clone, Copy, Default)]
struct Cut {
    cost: f64,
    slicing: Slicing,
    /// The slice that it runs through, and the weight that the near side takes of that.
    slice: usize,
    lacking: f64,
    /// The place of the first group beyond the cut.
    group: usize,
}

struct Bisector<'a> {
    /// The sums of the aims of all groups before each. Groups go by their place in the islands' lists.
    aims_before: Vec<(f64, f64)>,
    slices: Vec<Mass>,
    /// The side of a typical node.
    grain: f32,
    style: Style,
    random: &'a mut Random,
    meter: &'a Meter,
}

/// It ignores pins, and gives up if some group gets nothing.
pub fn by_straight_cuts(
    level: &Level,
    targets: &Targets,
    islands: &Islands,
    style: Style,
    random: &mut Random,
    meter: &Meter,
) -> Attempted<Vec<GroupId>> {
    let leading = targets.lead;
    let second = targets.second().unwrap_or(0);
    let mut points = Vec::with_capacity(level.node_count);
    for &node in &islands.nodes {
        let load = level.load(node);
        let position = level.position(node);
        points.push(Point {
            node,
            position,
            weights: (load[leading] as f32, load[second] as f32),
            cells: load[0] as f32,
        });
        meter.spend(8)?;
    }
    let aims_before = vec![(0.0, 0.0)];
    let grain = (targets.totals[0] as f32 / level.node_count as f32).sqrt();
    let mut bisector = Bisector { aims_before, slices: Vec::new(), grain, style, random, meter };
    let mut order = Vec::new();
    let mut waiting = Vec::new();
    let mut rest = &mut points[..];
    for island in &islands.list {
        let first = order.len();
        for &group in &island.unpinned_groups {
            let before = bisector.aims_before[order.len()];
            let aim = targets.of(group);
            bisector.aims_before.push((before.0 + aim[leading].aim, before.1 + aim[second].aim));
            order.push(group);
            meter.spend(5)?;
        }
        waiting.push((rest.split_off_mut(..island.nodes.len()).ok_or(GaveUp)?, first..order.len()));
    }
    let mut labels = meter.filled(WALL, level.span)?;
    while let Some((points, groups)) = waiting.pop() {
        if points.len() < groups.len() {
            return Err(GaveUp);
        } else if groups.len() == 1 {
            meter.for_each(&*points, 2, |point| labels[point.node] = order[groups.start])?;
            continue;
        }
        let cut = bisector.best_cut(points, &groups)?.ok_or(GaveUp)?;
        let near = cut.put_near_side_first(points, meter)?;
        let near = near.clamp(cut.group - groups.start, points.len() - (groups.end - cut.group));
        let (near, far) = points.split_at_mut(near);
        waiting.extend([(near, groups.start..cut.group), (far, cut.group..groups.end)]);
    }
    Growth::from_largest_pieces(level, targets, labels, meter)
}

impl Bisector<'_> {
    /// The share of the groups before `group` in both quantities.
    fn share(&self, groups: &Range<usize>, group: usize) -> (f64, f64) {
        let [first, middle, last] = [groups.start, group, groups.end].map(|group| self.aims_before[group]);
        (
            (middle.0 - first.0) / (last.0 - first.0).max(1e-9),
            (middle.1 - first.1) / (last.1 - first.1).max(1e-9),
        )
    }

    fn best_cut(&mut self, points: &[Point], groups: &Range<usize>) -> Result<Option<Cut>, Stop> {
        let Style { noise, is_slanted } = self.style;
        // The axes suit a grid best, and other directions vary the starts.
        let turn = if is_slanted && self.random.below(2) == 0 { self.random.unit() } else { 0.0 };
        let flip = if (is_slanted || noise > 0.0) && self.random.below(2) == 0 { -1.0 } else { 1.0 };
        let mut best = None;
        for step in 0..if is_slanted { ANGLES } else { 2 } {
            let (y, x) = if is_slanted {
                libm::sincosf((step as f32 + turn) * PI / ANGLES as f32)
            } else {
                [(1.0, 0.0), (0.0, 1.0)][step]
            };
            let slicing = self.slice(points, (flip * y, flip * x))?;
            self.try_slices(slicing, groups, &mut best)?;
        }
        Ok(best)
    }

    fn slice(&mut self, points: &[Point], along: (f32, f32)) -> Result<Slicing, Stop> {
        let mut slicing = Slicing { along, ..Slicing::default() };
        let mut near = f32::MAX;
        let mut far = f32::MIN;
        for chunk in points.chunks(1 << 12) {
            for depth in chunk.iter().map(|point| slicing.depth(point)) {
                near = if depth < near { depth } else { near };
                far = if depth > far { depth } else { far };
            }
            self.meter.spend(20 + chunk.len() as Work)?;
        }
        let most = if self.style.is_slanted { MOST_SLANTED_SLICES } else { usize::MAX };
        let count = (((far - near) / self.grain + 1.5) as usize).min(points.len()).min(most);
        let thickness = (far - near + self.grain) / count as f32;
        slicing = Slicing { along, near: near - self.grain / 2.0, scale: 1.0 / thickness, count };
        self.slices.clear();
        self.meter.grow(&mut self.slices, Mass::default(), count)?;
        for chunk in points.chunks(1 << 12) {
            for point in chunk {
                let Mass { weights, cells, .. } = &mut self.slices[slicing.of(point)];
                *weights = (weights.0 + f64::from(point.weights.0), weights.1 + f64::from(point.weights.1));
                *cells += f64::from(point.cells);
            }
            self.meter.spend(20 + 3 * chunk.len() as Work)?;
        }
        let measure = |slice: &mut Mass| slice.widths = square(slice.cells) * f64::from(slicing.scale);
        self.meter.for_each(&mut self.slices, 2, measure)?;
        Ok(slicing)
    }

    /// Tries the cut after each number of groups.
    fn try_slices(
        &mut self,
        slicing: Slicing,
        groups: &Range<usize>,
        best: &mut Option<Cut>,
    ) -> Result<(), Stop> {
        let mut total = Mass::default();
        self.meter.for_each(&self.slices, 3, |&slice| total = total + slice)?;
        let noise = self.style.noise * (total.cells / groups.len() as f64).sqrt();
        let mut passed = Mass::default();
        let mut slice = 0;
        for group in groups.start + 1..groups.end {
            let share = self.share(groups, group);
            let wanted = share.0 * total.weights.0;
            while slice + 1 < slicing.count && passed.weights.0 + self.slices[slice].weights.0 <= wanted - 0.5
            {
                passed = passed + self.slices[slice];
                slice += 1;
            }
            let crossed = self.slices[slice];
            let lacking = wanted - passed.weights.0;
            let part = (lacking / crossed.weights.0.max(1e-9)).clamp(0.0, 1.0);
            let near = passed + crossed.times(part);
            let counts = (group - groups.start, groups.end - group);
            let evenness = counts.0.min(counts.1) as f64 / groups.len() as f64;
            let cost = if self.style.is_slanted {
                let imbalance = (near.weights.1 / total.weights.1.max(1e-9) - share.1).abs();
                let length = total.cells.sqrt() * f64::from(slicing.scale) / slicing.count as f64;
                imbalance / evenness + LENGTH_COST * length + LOPSIDED_COST / evenness.sqrt()
            } else if evenness >= LEAST_SHARE {
                // A cut that ends within a line of cells has a step.
                let step = f64::from(crossed.weights.0 - lacking >= 0.5);
                let length = crossed.cells * f64::from(slicing.scale) + step;
                let inside = near.border_for(counts.0) + (total - near).border_for(counts.1);
                length + inside + noise * f64::from(self.random.unit())
            } else {
                self.meter.spend(20)?;
                continue;
            };
            if best.is_none_or(|best| cost < best.cost) {
                *best = Some(Cut { cost, slicing, slice, lacking, group });
            }
            self.meter.spend(100)?;
        }
        Ok(())
    }
}

impl Slicing {
    #[inline]
    fn depth(self, point: &Point) -> f32 {
        point.position.0 * self.along.0 + point.position.1 * self.along.1
    }

    #[inline]
    fn of(self, point: &Point) -> usize {
        (((self.depth(point) - self.near) * self.scale) as i32 as usize).min(self.count - 1)
    }
}

impl Cut {
    /// Returns the number of points on that side.
    fn put_near_side_first(self, points: &mut [Point], meter: &Meter) -> Result<usize, Stop> {
        let mut near = 0;
        let mut crossed = 0;
        for place in 0..points.len() {
            let slice = self.slicing.of(&points[place]);
            if slice <= self.slice {
                points.swap(place, crossed);
                if slice < self.slice {
                    points.swap(crossed, near);
                    near += 1;
                }
                crossed += 1;
            }
            meter.spend(4)?;
        }
        // The slight turn makes a cut along an axis fill its last line from one end.
        let (y, x) = self.slicing.along;
        let turned = |point: &Point| {
            let across = point.position.0 * x - point.position.1 * y;
            f64::from(self.slicing.depth(point)) + 1e-4 * f64::from(across)
        };
        let crossing = points[near..crossed].to_vec();
        let mut ranked: Vec<(i64, u64)> =
            crossing.iter().zip(0..).map(|(point, index)| ((1e6 * turned(point)) as i64, index)).collect();
        ranked.sort_unstable();
        for (point, (_, index)) in points[near..crossed].iter_mut().zip(ranked) {
            *point = crossing[index as usize];
        }
        meter.spend(30 * (crossed - near) as Work)?;
        let mut lacking = self.lacking;
        let taken = points[near..crossed].iter().take_while(|point| {
            lacking -= f64::from(point.weights.0);
            lacking + f64::from(point.weights.0) / 2.0 > 0.0
        });
        Ok(near + taken.count())
    }
}

impl Mass {
    fn times(self, share: f64) -> Self {
        let Self { weights, cells, widths } = self;
        Self { weights: (weights.0 * share, weights.1 * share), cells: cells * share, widths: widths * share }
    }

    /// The border within a rectangle of this area and mean width, in the best bands of this many blocks.
    fn border_for(self, groups: usize) -> f64 {
        let width = (self.widths / self.cells.max(1.0)).max(1e-3);
        let height = self.cells / width;
        let count = groups as f64;
        let in_bands = |width: f64, height: f64| {
            let ideal = (count * height / width).sqrt().min(count) as usize;
            let lengths = [ideal, ideal + 1].map(|bands| {
                let bands = bands.clamp(1, groups) as u64;
                let groups = groups as u64;
                // A band of c blocks is c / `count` of the height, and is cut c − 1 times.
                let each = groups / bands;
                let fuller = groups % bands;
                let cuts = bands * each * (each - 1) + 2 * fuller * each;
                (bands - 1) as f64 * width + cuts as f64 * height / count
            });
            lengths[0].min(lengths[1])
        };
        in_bands(width, height).min(in_bands(height, width))
    }
}

impl Add for Mass {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self {
            weights: (self.weights.0 + other.weights.0, self.weights.1 + other.weights.1),
            cells: self.cells + other.cells,
            widths: self.widths + other.widths,
        }
    }
}

impl Sub for Mass {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        self + other.times(-1.0)
    }
}
