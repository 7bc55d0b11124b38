//! A labelling in which every group is connected and holds its pins, with its borders kept at hand.

use super::energy::{Energy, Weights};
use super::side_energy::SideEnergy;
use crate::partition::graph::{GroupId, MultiBfs, Node};
use crate::partition::local::coarse::CoarseLevel;
use crate::partition::local::level::{Level, WALL};
use crate::partition::local::targets::Targets;
use crate::partition::rules::PerMeasure;
use crate::partition::runtime::{Meter, Work};

const NONE: u32 = u32::MAX;

/// The border that a cell away from home counts as: more than any one move can save.
pub const MOVE_LENGTH: f64 = 5.0;

pub struct AnnealState<'a, T> {
    pub level: &'a T,
    pub targets: &'a Targets<'a>,
    pub labels: Vec<GroupId>,
    pub energy: Energy,
    pub side: Option<Box<SideEnergy<'a>>>,
    /// By group: its nodes that touch another group.
    pub borders: Vec<Vec<Node>>,
    /// By node: its place in its group's border, or `NONE`.
    place: Vec<u32>,
    /// The groups whose borders get proposals. One may stand here several times.
    pub active: Vec<GroupId>,
    /// The energy of a side and of a corner.
    pub border_weights: (f64, f64),
    /// By node: the group that it should stay in, if any. Empty if there is no start to stay close to.
    pub homes: &'a [GroupId],
    pub multi_bfs: MultiBfs,
    /// The nodes of the move under consideration.
    pub moving: Vec<Node>,
}

impl<'a, T: Level> AnnealState<'a, T> {
    pub async fn new(level: &'a T, targets: &'a Targets<'a>, labels: Vec<GroupId>, meter: &Meter) -> Self {
        let mut side = None;
        if targets.problem.has_side_rules() {
            side = Some(Box::new(SideEnergy::new(level, targets, &labels, meter).await));
        }
        let mut state = Self {
            side,
            level,
            targets,
            energy: Energy::new(level, targets, &labels, meter).await,
            borders: meter.filled(Vec::new(), targets.len()).await,
            place: meter.filled(NONE, labels.len()).await,
            active: targets.groups().collect(),
            border_weights: (0.0, 0.0),
            homes: &[],
            multi_bfs: MultiBfs::new(labels.len()),
            moving: Vec::new(),
            labels,
        };
        for node in level.nodes() {
            state.update_border(node);
            meter.spend(5).await;
        }
        state
    }

    pub fn set_weights(&mut self, weights: &Weights, meter: &Meter) {
        let side = weights.border / if self.homes.is_empty() { self.level.grain() } else { MOVE_LENGTH };
        self.border_weights = (side, side * weights.corner);
        self.energy.set_weights(weights);
        if let Some(energy) = &mut self.side {
            energy.set_weights(weights, side);
        }
        meter.charge(8 * self.targets.len() as Work);
    }

    /// Measures each group's errors by the nodes of its own border. New weights must follow.
    pub async fn fit_units(&mut self, meter: &Meter) {
        for (group, border) in self.targets.groups().zip(&self.borders) {
            self.energy.fit_units(group, border.iter().map(|&node| self.level.load(node)));
            if let Some(side) = &mut self.side {
                side.fit_units(self.level, group, border);
            }
            meter.spend(10 + 3 * border.len() as Work).await;
        }
    }

    /// By group, in lengths of border, which mean the same on every level and at every temperature.
    fn multipliers(&self) -> Vec<PerMeasure<f64>> {
        let multipliers = self.energy.groups.iter().map(|energy| energy.multipliers);
        multipliers
            .map(|multipliers| {
                multipliers.map(|multiplier| multiplier / self.border_weights.0.max(f64::MIN_POSITIVE))
            })
            .collect()
    }

    fn set_multipliers(&mut self, multipliers: &[PerMeasure<f64>]) {
        for (energy, multipliers) in self.energy.groups.iter_mut().zip(multipliers) {
            energy.multipliers = multipliers.map(|multiplier| multiplier * self.border_weights.0);
        }
    }

    /// Changes the weights, and keeps what the multipliers are worth against the border.
    pub fn reweight(&mut self, weights: &Weights, meter: &Meter) {
        let multipliers = self.multipliers();
        self.set_weights(weights, meter);
        self.set_multipliers(&multipliers);
    }

    /// Moves every group's multipliers against its errors, at these rates for size and sum.
    pub async fn update_multipliers(&mut self, rates: PerMeasure<f64>, meter: &Meter) {
        for group in self.targets.groups() {
            self.update_multipliers_of(group, rates);
        }
        meter.spend(30 * self.targets.len() as Work).await;
    }

    #[inline]
    pub fn update_multipliers_of(&mut self, group: GroupId, rates: PerMeasure<f64>) {
        self.energy.update_multipliers(group, rates);
        if let Some(side) = &mut self.side {
            side.update_multipliers(group, rates.sum);
        }
    }

    /// Takes over the multipliers of the level above.
    pub fn inherit(&mut self, multipliers: &Multipliers) {
        self.set_multipliers(&multipliers.0);
        if let Some(side) = &mut self.side {
            side.set_multipliers(&multipliers.1);
        }
    }

    /// The mean error of a group, in typical nodes.
    pub fn mean_error(&self) -> f64 {
        self.energy.mean_error() + self.side.as_ref().map_or(0.0, |side| side.mean_error())
    }

    /// The length of all borders.
    pub async fn border_len(&self, meter: &Meter) -> u64 {
        let mut twice = 0;
        for (group, border) in self.targets.groups().zip(&self.borders) {
            for &node in border {
                let edges = self.level.edges(node);
                let foreign = edges.filter(|&(other, _)| ![group, WALL].contains(&self.labels[other]));
                twice += foreign.map(|(_, length)| length as u64).sum::<u64>();
                meter.spend(5).await;
            }
        }
        twice / 2
    }

    /// What a move adds to the cells that are away from home.
    #[inline]
    pub fn added_moves(&self, node: Node, from: GroupId, to: GroupId) -> i32 {
        self.homes.get(node.index()).map_or(0, |&home| i32::from(home == from) - i32::from(home == to))
    }

    pub fn is_valid(&self) -> bool {
        self.energy.invalid == 0 && self.side.as_ref().is_none_or(|side| side.all_faults == 0)
    }

    pub fn invalid_groups(&self) -> impl Iterator<Item = GroupId> {
        let meets_side_rules = |group| self.side.as_ref().is_none_or(|side| side.is_valid(group));
        self.targets
            .groups()
            .filter(move |&group| !self.energy.groups[group].is_valid() || !meets_side_rules(group))
    }

    /// The nodes on the borders of the active groups.
    pub fn active_border(&self) -> usize {
        self.active.iter().map(|&group| self.borders[group].len()).sum()
    }

    /// The groups next to a group, with repeats.
    pub fn neighbours_of(&self, group: GroupId) -> impl Iterator<Item = GroupId> {
        let around = self.borders[group].iter().flat_map(|&node| self.level.around(node));
        around.map(|other| self.labels[other]).filter(move |&other| other != group && other != WALL)
    }

    /// Moves a node. The caller sees to it that groups end up connected.
    #[inline]
    pub fn flip(&mut self, node: Node, to: GroupId) {
        self.energy.transfer(self.labels[node], to, self.level.load(node));
        if let Some(side) = &mut self.side {
            side.transfer(self.level, node, self.labels[node], to);
        }
        self.leave_border(node);
        self.labels[node] = to;
        self.update_border(node);
        for other in self.level.around(node) {
            if self.labels[other] != WALL {
                self.update_border(other);
            }
        }
    }

    #[inline]
    fn update_border(&mut self, node: Node) {
        let own = self.labels[node];
        let is_foreign = |other: Node| (self.labels[other] != own) & (self.labels[other] != WALL);
        // A hub nearly always touches another group, and a look would take long.
        if !self.level.is_hub(node)
            && !self.level.around(node).fold(false, |found, other| found | is_foreign(other))
        {
            self.leave_border(node);
        } else if self.place[node] == NONE {
            let border = &mut self.borders[own];
            self.place[node] = border.len() as u32;
            border.push(node);
        }
    }

    #[inline]
    fn leave_border(&mut self, node: Node) {
        let place = std::mem::replace(&mut self.place[node], NONE) as usize;
        if place != NONE as usize {
            let border = &mut self.borders[self.labels[node]];
            border.swap_remove(place);
            if let Some(&moved) = border.get(place) {
                self.place[moved] = place as u32;
            }
        }
    }
}

/// What one level hands to the next.
#[derive(Default)]
pub struct Projection {
    /// Empty if the level has to make a start.
    pub labels: Vec<GroupId>,
    pub multipliers: Multipliers,
}

/// In lengths of border: by group, and for the layers.
#[derive(Default)]
pub struct Multipliers(Vec<PerMeasure<f64>>, Vec<f64>);

impl Projection {
    pub async fn below(state: &AnnealState<'_, CoarseLevel>, meter: &Meter) -> Self {
        let multipliers = Multipliers(
            state.multipliers(),
            state.side.as_ref().map(|side| side.multipliers()).unwrap_or_default(),
        );
        Self { labels: state.level.project(&state.labels, meter).await, multipliers }
    }
}
