//! Focused Metropolis search (Seitz, Alava and Orponen, 2005): annealing that takes nearly balanced groups to valid ones.
//!
//! Proposals go only to a few invalid groups and their neighbours, and the flat penalty rises until valid groups mostly stay
//! so. An error then moves as a whole from one group to the next, until it meets an opposite error and both vanish:
//!
//! ```text
//! +1  0  0 -1    →    0 +1  0 -1    →    0  0 +1 -1    →    0  0  0  0
//! ```
//!
//! The penalty is higher far from one point, the *sink*, so errors gather there and meet sooner than by chance. A group
//! that stays invalid gets an ever higher penalty, as in the breakout method (Morris, 1993), so that it passes its error on.

use super::anneal::{Annealer, BATCH};
use super::energy::{Energy, Weights};
use super::schedule::{AnnealingSchedule, MoveMix, Steering};
use crate::partition::graph::{Bfs, GroupId, NodeId};
use crate::partition::local::parts::Parts;
use crate::runtime::{Meter, Random, Stop, cost};

/// What each batch of proposed moves adds to the penalty of a group that stays invalid, and the share of the added penalty that
/// is left after each batch.
const BREAKOUT_STEP: f64 = 0.012;
const BREAKOUT_KEPT: f64 = 0.998;

/// In [`tautly`], the weight of the border falls to its last value over at least this many proposed moves for each node on the
/// border of an invalid group.
const TAUT_RAMP: f64 = 200.0;
const TAUT_MIX: MoveMix = MoveMix { flood: 64, long_shot: 4, swap: 110 };
const TAUT_STEERING: Steering =
    Steering { price_speed: 0.055, groups_at_once: 7, sink_slope: 1.5, most_sink_bias: 6.0 };

/// The settings of one focused search, which anneals around the invalid groups.
struct FocusPlan {
    first: Weights,
    last: Weights,
    /// The number of proposed moves over which the weights change from `first` to `last`.
    ramp: f64,
    /// The number of proposed moves after which the search gives up.
    proposals: f64,
    mix: MoveMix,
    steering: Steering,
}

/// Looks for valid groups of any shape, until it has them or has proposed as many moves as its schedule allows.
pub async fn freely(
    parts: &mut Parts<'_>,
    persistence: f64,
    random: &mut Random,
    meter: &Meter,
) -> Result<(), Stop> {
    if parts.is_valid() {
        return Ok(());
    }
    let schedule = AnnealingSchedule::of(parts.targets);
    let energy = Energy::for_finding(parts, meter)?;
    let spread = energy.units.get(1).map_or(1.0, |unit| unit.max(1.0));
    let plan = FocusPlan {
        first: schedule.first,
        last: Weights {
            flat: schedule.last.flat + schedule.flat_per_spread * libm::log(spread),
            ..schedule.last
        },
        ramp: persistence * schedule.ramp * parts.targets.len() as f64,
        proposals: (persistence * schedule.hold * parts.border_nodes() as f64)
            .max(persistence.min(1.0) * schedule.fewest_proposals),
        mix: schedule.mix,
        steering: schedule.steering,
    };
    FocusedSearch::new(parts, energy, plan, random, meter)?.run().await
}

/// Looks for valid groups with short borders. The border weighs much at first, and less as the search goes on.
pub async fn tautly(parts: &mut Parts<'_>, random: &mut Random, meter: &Meter) -> Result<(), Stop> {
    if parts.is_valid() || parts.sets.faults > 0 {
        return Ok(());
    }
    let energy = Energy::by_borders(parts, meter)?;
    let invalid = parts.targets.groups().filter(|&group| !parts.is_valid_group(group));
    let rarity =
        libm::log(1.0 + invalid.clone().map(|group| energy.coarseness(parts, group)).fold(0.0, f64::max));
    let mean_border = parts.border_nodes() as f64 / parts.targets.len() as f64;
    let ramp = TAUT_RAMP * (1.0 + rarity) * mean_border * (invalid.count() + 2) as f64;
    let weights = |border, error, flat| Weights { border, corner: 0.15, size: error, sum: error, flat };
    let plan = FocusPlan {
        first: weights(4.0, 1.0, 2.0),
        last: weights(1.4 / (1.0 + 0.3 * rarity), 2.0, 4.0 + 1.5 * rarity),
        ramp,
        proposals: 2.0 * ramp,
        mix: TAUT_MIX,
        steering: TAUT_STEERING,
    };
    FocusedSearch::new(parts, energy, plan, random, meter)?.run().await
}

struct FocusedSearch<'s, 'a> {
    annealer: Annealer<'s, 'a>,
    plan: FocusPlan,
    sink: Sink,
    /// How far each group is from the sink, the point where errors are made to gather, in widths of a group.
    distances: Vec<f64>,
    /// What has been added to each group's penalty for staying invalid.
    breakouts: Vec<f64>,
}

impl<'s, 'a> FocusedSearch<'s, 'a> {
    fn new(
        parts: &'s mut Parts<'a>,
        energy: Energy,
        plan: FocusPlan,
        random: &'s mut Random,
        meter: &'s Meter,
    ) -> Result<Self, Stop> {
        let sink = Sink::draw(parts, random, meter)?;
        let distances = parts.targets.groups().map(|group| sink.distance(parts, group)).collect();
        let breakouts = vec![0.0; parts.targets.len()];
        Ok(Self {
            annealer: Annealer::new(parts, energy, plan.mix, random, meter),
            plan,
            sink,
            distances,
            breakouts,
        })
    }

    async fn run(mut self) -> Result<(), Stop> {
        let mut made = 0.0;
        while made < self.plan.proposals && !self.annealer.parts.is_valid() {
            let weights = self.plan.first.towards(&self.plan.last, (made / self.plan.ramp).min(1.0));
            made += self.batch(&weights)? as f64;
            self.annealer.meter.pause().await?;
        }
        Ok(())
    }

    /// Chooses the groups to work on, and proposes some moves at their borders. Gives the number of moves proposed.
    fn batch(&mut self, weights: &Weights) -> Result<usize, Stop> {
        let focus_distance = self.activate();
        self.set_extra_penalties(focus_distance);
        let annealer = &mut self.annealer;
        annealer.set_weights(weights);
        let proposals = (4 * annealer.active_border()).clamp(1, BATCH.max(8 * self.distances.len()));
        annealer.propose(proposals)?;
        for &group in &annealer.active {
            self.distances[group] = self.sink.distance(annealer.parts, group);
            annealer.energy.update_prices(annealer.parts, group, weights, self.plan.steering.price_speed);
        }
        annealer.meter.charge(cost::ALLOCATION + cost::times(self.distances.len(), cost::TOUCH));
        annealer.meter.spend(cost::times(annealer.active.len(), 2 * cost::VISIT))?;
        Ok(proposals)
    }

    /// Chooses the groups to work on: the invalid ones farthest from the point where errors are made to gather, each twice, and
    /// their neighbours. Gives the mean distance of those invalid groups from that point.
    fn activate(&mut self) -> f64 {
        let Annealer { parts, active, meter, .. } = &mut self.annealer;
        let mut farthest: Vec<GroupId> = Vec::new();
        for group in parts.targets.groups().filter(|&group| !parts.is_valid_group(group)) {
            let rank = farthest.partition_point(|&other| self.distances[other] >= self.distances[group]);
            farthest.insert(rank, group);
            farthest.truncate(self.plan.steering.groups_at_once);
            meter.charge(cost::VISIT);
        }
        active.clear();
        let mut is_near = vec![false; parts.targets.len()];
        for &group in &farthest {
            active.push(group);
            for near in parts.neighbours_of(group).chain([group]) {
                if !std::mem::replace(&mut is_near[near], true) {
                    active.push(near);
                }
            }
            meter.charge(cost::times(parts.borders[group].len(), 2 * cost::TOUCH));
        }
        farthest.iter().map(|&group| self.distances[group]).sum::<f64>() / farthest.len() as f64
    }

    /// Raises the penalty for being invalid of groups that stay so, and of groups farther than `focus_distance` from the sink,
    /// the point where errors are made to gather. Nearer groups get a lower one.
    fn set_extra_penalties(&mut self, focus_distance: f64) {
        let Annealer { parts, energy, .. } = &mut self.annealer;
        let Steering { sink_slope, most_sink_bias, .. } = self.plan.steering;
        for group in parts.targets.groups() {
            let bias = (sink_slope * (self.distances[group] - focus_distance))
                .clamp(-most_sink_bias, most_sink_bias);
            // Errors are driven towards the point where they gather (the sink), farthest first. So an invalid group that is
            // much nearer to it than those being worked on is only waiting, and is not stuck.
            let is_stuck = !parts.is_valid_group(group) && bias >= -1.0;
            self.breakouts[group] =
                self.breakouts[group] * BREAKOUT_KEPT + if is_stuck { BREAKOUT_STEP } else { 0.0 };
            energy.extra_penalties[group] = bias + self.breakouts[group];
        }
    }
}

/// The point towards which groups pass their errors, so that opposite errors meet there and cancel.
struct Sink {
    place: SinkPlace,
    /// About the width of a group, in the units in which `place` measures distances.
    group_width: f32,
}

enum SinkPlace {
    /// The row and column of the point where errors are made to gather, on a grid.
    Position(f32, f32),
    /// The number of steps to each node of a graph from the node where errors are made to gather.
    Steps(Vec<u32>),
}

impl Sink {
    /// Draws the point where errors are made to gather, somewhere near the middle of the map.
    fn draw(parts: &Parts, random: &mut Random, meter: &Meter) -> Result<Self, Stop> {
        let level = parts.level;
        let groups = parts.targets.len() as f32;
        if level.is_grid() {
            let mut low = (f32::MAX, f32::MAX);
            let mut high = (0.0_f32, 0.0_f32);
            for (y, x) in parts.borders.iter().flatten().map(|&node| level.position(node)) {
                low = (low.0.min(y), low.1.min(x));
                high = (high.0.max(y), high.1.max(x));
                meter.spend(cost::TOUCH)?;
            }
            let mut between = |low: f32, high: f32| low + (high - low) * (0.3 + 0.4 * random.unit());
            let place = SinkPlace::Position(between(low.0, high.0), between(low.1, high.1));
            return Ok(Self { place, group_width: (parts.targets.totals[0] as f32 / groups).sqrt() });
        }
        // Nodes are numbered breadth first, so a node with a number near the middle lies about halfway across the graph.
        let mut bfs = Bfs::new(level.span);
        let mut steps = meter.filled(0, level.span)?;
        bfs.start(NodeId::new((level.span as f32 * (0.4 + 0.2 * random.unit())) as usize));
        while let Some(node) = bfs.expand(|node| level.around(node)) {
            steps[node] = bfs.depth() as u32;
            meter.spend(cost::edges(level.arcs.degree(node)))?;
        }
        Ok(Self {
            place: SinkPlace::Steps(steps),
            group_width: (bfs.depth() as f32 / groups.sqrt()).max(1.0),
        })
    }

    /// How far a group is from the point where errors are made to gather, in widths of a group. It goes by a few nodes of the
    /// group's border.
    fn distance(&self, parts: &Parts, group: GroupId) -> f64 {
        let border = &parts.borders[group];
        let sample = border.iter().step_by(border.len() / 5 + 1);
        let count = sample.len().max(1) as f32;
        let total = match &self.place {
            SinkPlace::Steps(steps) => sample.map(|&node| steps[node] as f32).sum(),
            SinkPlace::Position(row, col) => {
                let positions = sample.map(|&node| parts.level.position(node));
                let (down, right) =
                    positions.fold((0.0, 0.0), |(down, right), (y, x)| (down + y - row, right + x - col));
                (down * down + right * right).sqrt()
            }
        };
        f64::from(total / count / self.group_width)
    }
}
