//! Focused Metropolis search (Seitz, Alava and Orponen, 2005): from nearly balanced to valid.
//!
//! The flat penalty rises until valid groups mostly stay so, and the errors wander from group to group
//! until they cancel. Proposals go to the few invalid groups. The penalty is higher far from one point,
//! the *sink*, so errors gather there and meet sooner than by chance. A group that stays invalid gains
//! weight, as in the breakout method (Morris, 1993).

use super::energy::Energy;
use super::moves::Annealer;
use crate::partition::graph::{Bfs, GroupId, Node};
use crate::partition::local::params::{self, BREAKOUT, Effort, Focus};
use crate::partition::local::parts::Parts;
use crate::runtime::{Meter, Random, Stop, Work};

/// The most proposals between two changes of focus.
const BATCH: usize = 5000;

/// Ends when every group is valid, or the proposals are used up. Without an `effort`, it keeps the border taut.
pub async fn until_valid(
    parts: &mut Parts<'_>,
    effort: Option<&Effort>,
    random: &mut Random,
    meter: &Meter,
) -> Result<(), Stop> {
    if parts.is_valid() || parts.sets.faults > 0 && effort.is_none() {
        return Ok(());
    }
    let mut search = Search::new(parts, effort, random, meter)?;
    while search.made < search.plan.proposals && !search.annealer.parts.is_valid() {
        search.batch()?;
        meter.pause().await?;
    }
    Ok(())
}

struct Search<'s, 'a> {
    annealer: Annealer<'s, 'a>,
    plan: Focus,
    sink: Sink,
    /// By group: how far it is from the sink, and its breakout weight.
    distances: Vec<f64>,
    weights: Vec<f64>,
    made: u64,
}

impl<'s, 'a> Search<'s, 'a> {
    fn new(
        parts: &'s mut Parts<'a>,
        effort: Option<&Effort>,
        random: &'s mut Random,
        meter: &'s Meter,
    ) -> Result<Self, Stop> {
        let has_side_rules = parts.level.quantities > 2 || !parts.level.sets.members.is_empty();
        let energy = Energy::new(parts, effort.is_none() || has_side_rules, meter)?;
        let plan = if let Some(effort) = effort {
            params::focus(parts, effort, energy.units.get(1).copied().unwrap_or(1.0))
        } else {
            let invalid = parts.targets.groups().filter(|&group| !parts.is_valid_group(group));
            params::taut_focus(
                parts,
                invalid.map(|group| energy.coarseness(parts, group)).fold(0.0, f64::max),
            )
        };
        let sink = Sink::draw(parts, random, meter)?;
        let distances = parts.targets.groups().map(|group| sink.distance(parts, group)).collect();
        let weights = vec![0.0; parts.targets.len()];
        Ok(Self {
            annealer: Annealer::new(parts, energy, plan.mix, random, meter),
            plan,
            sink,
            distances,
            weights,
            made: 0,
        })
    }

    fn batch(&mut self) -> Result<(), Stop> {
        let weights =
            self.plan.first.towards(&self.plan.last, (self.made as f64 / self.plan.ramp as f64).min(1.0));
        let middle = self.activate();
        self.set_extra_penalties(middle);
        let annealer = &mut self.annealer;
        annealer.energy.set_weights(annealer.parts, &weights, annealer.meter);
        let batch = (4 * annealer.active_border()).clamp(1, BATCH.max(8 * self.distances.len()));
        annealer.propose(batch, true)?;
        self.made += batch as u64;
        for &group in &annealer.active {
            self.distances[group] = self.sink.distance(annealer.parts, group);
            annealer.energy.update_prices(annealer.parts, group, &weights, self.plan.price_speed);
        }
        annealer.meter.spend((100 + 5 * self.distances.len() + 30 * annealer.active.len()) as Work)
    }

    /// Activates the invalid groups farthest from the sink, twice over, and their neighbours. Gives their mean distance.
    fn activate(&mut self) -> f64 {
        let Annealer { parts, active, meter, .. } = &mut self.annealer;
        // Farthest first.
        let mut chosen: Vec<GroupId> = Vec::new();
        for group in parts.targets.groups().filter(|&group| !parts.is_valid_group(group)) {
            let place = chosen.partition_point(|&other| self.distances[other] >= self.distances[group]);
            chosen.insert(place, group);
            chosen.truncate(self.plan.groups_at_once);
            meter.charge(20);
        }
        active.clear();
        let mut is_near = vec![false; parts.targets.len()];
        for &group in &chosen {
            active.push(group);
            for near in parts.neighbours_of(group).chain([group]) {
                if !std::mem::replace(&mut is_near[near], true) {
                    active.push(near);
                }
            }
            meter.charge(10 * parts.borders[group].len() as Work);
        }
        chosen.iter().map(|&group| self.distances[group]).sum::<f64>() / chosen.len() as f64
    }

    /// Raises the penalty away from the sink, and for groups that stay invalid, so that a hard spot gets rid of its error.
    fn set_extra_penalties(&mut self, middle: f64) {
        let Annealer { parts, energy, .. } = &mut self.annealer;
        let plan = &self.plan;
        for group in parts.targets.groups() {
            let bias = (plan.sink_slope * (self.distances[group] - middle))
                .clamp(-plan.most_sink_bias, plan.most_sink_bias);
            // Groups well nearer the sink are invalid only because their turn has not come.
            let is_stuck = !parts.is_valid_group(group) && bias >= -1.0;
            self.weights[group] =
                self.weights[group] * BREAKOUT.kept + if is_stuck { BREAKOUT.step } else { 0.0 };
            energy.extra_penalties[group] = bias + self.weights[group];
        }
    }
}

/// Where errors gather.
struct Sink {
    /// On a grid.
    position: (f32, f32),
    /// On a graph, by node: the steps from it.
    steps: Vec<u32>,
    /// About the width of a group.
    width: f32,
}

impl Sink {
    /// One in the middle part of the map.
    fn draw(parts: &Parts, random: &mut Random, meter: &Meter) -> Result<Self, Stop> {
        let level = parts.level;
        let groups = parts.targets.len() as f32;
        if level.is_grid() {
            let mut low = (f32::MAX, f32::MAX);
            let mut high = (0.0_f32, 0.0_f32);
            for (y, x) in parts.borders.iter().flatten().map(|&node| level.position(node)) {
                low = (low.0.min(y), low.1.min(x));
                high = (high.0.max(y), high.1.max(x));
                meter.spend(5)?;
            }
            let mut inside = |low: f32, high: f32| low + (high - low) * (0.3 + 0.4 * random.unit());
            let position = (inside(low.0, high.0), inside(low.1, high.1));
            return Ok(Self {
                position,
                steps: Vec::new(),
                width: (parts.targets.totals[0] as f32 / groups).sqrt(),
            });
        }
        // A graph is numbered breadth first, so its middle numbers lie halfway across it.
        let mut bfs = Bfs::new(level.span);
        let mut steps = meter.filled(0, level.span)?;
        bfs.start(Node::new((level.span as f32 * (0.4 + 0.2 * random.unit())) as usize));
        while let Some(node) = bfs.expand(|node| level.around(node)) {
            steps[node] = bfs.depth() as u32;
            meter.spend(10 + 2 * level.arcs.degree(node) as Work)?;
        }
        Ok(Self { position: (0.0, 0.0), steps, width: (bfs.depth() as f32 / groups.sqrt()).max(1.0) })
    }

    /// From a few nodes of a group's border, in widths of a group.
    fn distance(&self, parts: &Parts, group: GroupId) -> f64 {
        let border = &parts.borders[group];
        let mut y = 0.0;
        let mut x = 0.0;
        let mut count = 0.0;
        for &node in border.iter().step_by(border.len() / 5 + 1) {
            let position = self
                .steps
                .get(node.index())
                .map_or_else(|| parts.level.position(node), |&steps| (steps as f32, 0.0));
            y = y + position.0 - self.position.0;
            x = x + position.1 - self.position.1;
            count += 1.0;
        }
        f64::from((y * y + x * x).sqrt() / self.width / f32::max(count, 1.0))
    }
}
