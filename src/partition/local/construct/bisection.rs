//! Recursive coordinate bisection (Berger and Bokhari, 1987): straight cuts, each turned so that it balances
//! size and sum together.
//!
//! Groups grown from seeds jam on a hill, where every group needs a share of the top.

use std::f32::consts::PI;
use std::ops::Range;

use super::growing::Growth;
use super::islands::Islands;
use crate::partition::graph::{GroupId, Node};
use crate::partition::local::level::{Level, WALL};
use crate::partition::local::targets::Targets;
use crate::partition::runtime::{Meter, Random, Work};

/// The directions tried for each cut.
const ANGLES: usize = 24;
const MOST_BANDS: usize = 256;

/// What a long cut, and a lopsided one, cost against an imbalance of one whole group.
const LENGTH_COST: f64 = 0.02;
const LOPSIDED_COST: f64 = 0.02;

#[derive(Clone, Copy)]
struct Point {
    node: Node,
    position: (f32, f32),
    /// In the tighter measure, and in the other.
    weights: (f64, f64),
    /// Along the direction last tried.
    depth: f32,
}

#[derive(Clone, Copy)]
struct Bisection {
    cost: f64,
    angle: f32,
    /// The place of the first group beyond the cut.
    group: usize,
}

struct Bisector<'a> {
    targets: &'a Targets<'a>,
    /// The sums of the aims of all groups before each. Groups go by their place in the islands' lists.
    aims_before: Vec<(f64, f64)>,
    bands: Vec<(f64, f64)>,
}

/// A labelling that ignores pins, or `None` if some group got nothing.
pub async fn by_bisection(
    level: &impl Level,
    targets: &Targets<'_>,
    islands: &Islands,
    random: &mut Random,
    meter: &Meter,
) -> Option<Vec<GroupId>> {
    let mut points = Vec::with_capacity(level.node_count());
    for node in islands.nodes.iter().copied() {
        let weights = targets.measures(level.load(node));
        points.push(Point { node, position: level.position(node), weights, depth: 0.0 });
        meter.spend(8).await;
    }
    let mut bisector = Bisector { targets, aims_before: vec![(0.0, 0.0)], bands: Vec::new() };
    let (mut order, mut waiting, mut rest) = (Vec::new(), Vec::new(), &mut points[..]);
    for island in &islands.list {
        let first = order.len();
        for &group in &island.unpinned_groups {
            let (before, aim) = (bisector.aims_before[order.len()], targets.aim(group));
            bisector.aims_before.push((before.0 + aim.0, before.1 + aim.1));
            order.push(group);
        }
        waiting.push((rest.split_off_mut(..island.nodes.len())?, first..order.len()));
    }
    let mut labels = meter.filled(WALL, level.span()).await;
    while let Some((points, groups)) = waiting.pop() {
        if points.len() < groups.len() {
            return None;
        } else if groups.len() == 1 {
            for point in points {
                labels[point.node] = order[groups.start];
            }
            continue;
        }
        let mut best = Bisection { cost: f64::INFINITY, angle: 0.0, group: groups.start + groups.len() / 2 };
        // The axes suit a grid best, and other directions vary the starts.
        let turn = if random.below(2) == 0 { 0.0 } else { random.unit() };
        let flip = PI * random.below(2) as f32;
        for angle in (0..ANGLES).map(|step| flip + (step as f32 + turn) * PI / ANGLES as f32) {
            bisector.try_angle(points, &groups, angle, &mut best);
            meter.spend((100 + 10 * points.len() + 10 * groups.len()) as Work).await;
        }
        let (near, far) = bisector.split(points, &groups, best);
        meter.spend(30 * (near.len() + far.len()) as Work).await;
        waiting.extend([(near, groups.start..best.group), (far, best.group..groups.end)]);
    }
    Growth::from_largest_pieces(level, targets, &labels, meter).await?.fill(meter).await
}

impl Bisector<'_> {
    /// The share of the groups before `group` in both measures.
    fn share(&self, groups: &Range<usize>, group: usize) -> (f64, f64) {
        let [first, middle, last] = [groups.start, group, groups.end].map(|group| self.aims_before[group]);
        (
            (middle.0 - first.0) / (last.0 - first.0).max(1e-9),
            (middle.1 - first.1) / (last.1 - first.1).max(1e-9),
        )
    }

    fn try_angle(&mut self, points: &mut [Point], groups: &Range<usize>, angle: f32, best: &mut Bisection) {
        let (near, far) = project(points, angle);
        let bands = points.len().min(MOST_BANDS);
        let scale = (bands - 1) as f32 / (far - near + 1e-3);
        self.bands.clear();
        self.bands.resize(bands, (0.0, 0.0));
        let mut total = (0.0, 0.0);
        for point in &*points {
            let band = &mut self.bands[(((point.depth - near) * scale) as usize).min(bands - 1)];
            *band = (band.0 + point.weights.0, band.1 + point.weights.1);
            total = (total.0 + point.weights.0, total.1 + point.weights.1);
        }
        let cells = if self.targets.sizes_lead { total.0 } else { total.1 };
        let length_cost = LENGTH_COST * cells.sqrt() / f64::from(far - near + 1e-3);
        let both_matter = self.targets.both_matter();
        let (mut passed, mut group) = ((0.0, 0.0), groups.start + 1);
        for &band in self.bands.iter().filter(|band| band.0 > 0.0) {
            while group < groups.end {
                let share = self.share(groups, group);
                let lacking = share.0 * total.0 - passed.0;
                if lacking > band.0 {
                    break;
                }
                let evenness = (group - groups.start).min(groups.end - group) as f64 / groups.len() as f64;
                let imbalance = ((passed.1 + band.1 * lacking / band.0) / total.1.max(1e-9) - share.1).abs();
                let balance_cost = if both_matter { imbalance / evenness } else { 0.0 };
                let cost = balance_cost + length_cost + LOPSIDED_COST / evenness.sqrt();
                if cost < best.cost {
                    *best = Bisection { cost, angle, group };
                }
                group += 1;
            }
            passed = (passed.0 + band.0, passed.1 + band.1);
        }
    }

    fn split<'p>(
        &self,
        points: &'p mut [Point],
        groups: &Range<usize>,
        cut: Bisection,
    ) -> (&'p mut [Point], &'p mut [Point]) {
        // The slight turn makes a cut along an axis fill its last line from one end.
        project(points, cut.angle + 1e-4);
        points.sort_unstable_by(|one, other| one.depth.total_cmp(&other.depth));
        let mut lacking =
            self.share(groups, cut.group).0 * points.iter().map(|point| point.weights.0).sum::<f64>();
        let near = points.iter().take_while(|point| {
            lacking -= point.weights.0;
            lacking + point.weights.0 / 2.0 > 0.0
        });
        let near = near.count().clamp(cut.group - groups.start, points.len() - (groups.end - cut.group));
        points.split_at_mut(near)
    }
}

/// Sets the depths along a direction, and returns the least and the greatest.
fn project(points: &mut [Point], angle: f32) -> (f32, f32) {
    let (sin, cos) = angle.sin_cos();
    points.iter_mut().fold((f32::INFINITY, f32::NEG_INFINITY), |(near, far), point| {
        point.depth = point.position.0 * sin + point.position.1 * cos;
        (near.min(point.depth), far.max(point.depth))
    })
}
