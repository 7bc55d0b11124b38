//! The ways to solve a cluster again. Each works with some slack in the balance, and then restores it.

use crate::partition::graph::GroupId;
use crate::partition::local::coarsen::{Clustering, Coarsening, Hierarchy};
use crate::partition::local::error::{Attempted, GaveUp};
use crate::partition::local::initial;
use crate::partition::local::level::Level;
use crate::partition::local::multilevel::{Construction, Preset, Top, descend};
use crate::partition::local::objective::Score;
use crate::partition::local::params::{BY_EDGES, Cooling, Heats, IMPROVING, for_bisection};
use crate::partition::local::parts::Parts;
use crate::partition::local::refine::{
    FINISH_CUTS, QUICK_CUTS, RESTORE_BALANCE, Refiner, THOROUGH_CUTS, refine_now,
};
use crate::partition::local::targets::Targets;
use crate::partition::model::Costs;
use crate::runtime::{Meter, Random, Work};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Method {
    /// Straight cuts. Annealing does not find them: on a lattice a staircase is no longer than the two sides of a
    /// corner, so nothing pulls it straight.
    Cuts,
    /// Gentle annealing of the cells. Only this one heeds costs.
    Polish,
    /// A descent from the given labels, coarsened along new lines, which moves whole stretches of border (Walshaw, 2004).
    VCycle,
    /// A descent from the best of several new starts on the coarsest level.
    Multilevel,
    /// The same, but its answer is taken even if it is worse.
    Restart,
    /// A V-cycle with FM and flows.
    Tighten,
    /// New groups by bisection, FM and flows. Then a V-cycle that may take the best stretches of both borders, the old and
    /// the new (Sanders and Schulz, 2012).
    Combine,
}

pub struct Attempt<'a> {
    cells: &'a Level,
    targets: &'a Targets,
    costs: &'a Costs,
    heats: Heats,
    work: Work,
    /// On the finest level.
    sweeps: f64,
    /// The score to match, and valid labels that do, once they are found.
    least: Score,
    best: Option<Vec<GroupId>>,
    random: Random,
    meter: &'a Meter,
}

impl<'a> Attempt<'a> {
    pub fn new(
        cells: &'a Level,
        targets: &'a Targets,
        costs: &'a Costs,
        score: Score,
        work: Work,
        seed: u64,
        meter: &'a Meter,
    ) -> Self {
        let mut random = Random::new(seed);
        let heats = Heats::draw(cells, targets, &mut random);
        Self { cells, targets, costs, heats, work, sweeps: 0.0, least: score, best: None, random, meter }
    }

    /// Valid labels that score no worse than the `given` ones, with their score.
    pub fn run(mut self, method: Method, given: Vec<GroupId>) -> Attempted<(Score, Vec<GroupId>)> {
        let mut parts = Parts::new(self.cells, self.targets, given, self.meter)?;
        let sweeps =
            self.work as f64 * parts.grain() / (IMPROVING.sweep_work * self.least.border.max(1) as f64);
        self.sweeps = sweeps.clamp(*IMPROVING.sweeps.start(), *IMPROVING.sweeps.end());
        match method {
            Method::Cuts => self.cut()?,
            Method::Polish => {
                parts.set_costs(self.costs, self.meter)?;
                self.polish(&mut parts)?;
            }
            Method::VCycle => self.descend(vec![parts.labels])?,
            Method::Multilevel => self.descend(Vec::new())?,
            Method::Tighten => self.tighten(vec![parts.labels])?,
            Method::Combine => self.combine(parts)?,
            Method::Restart if !self.cells.is_grid() => {
                self.least.border *= 2;
                self.tighten(Vec::new())?;
            }
            Method::Restart => {
                self.least.border *= 2;
                self.descend(Vec::new())?;
            }
        }
        Ok((self.least, self.best.ok_or(GaveUp)?))
    }

    fn cut(&mut self) -> Attempted<()> {
        let Self { cells, targets, meter, .. } = *self;
        let end = meter.total() + self.work;
        while meter.total() < end
            && let Ok(labels) = initial::varied_blocks(cells, targets, &mut self.random, meter)
        {
            let mut parts = Parts::new(cells, targets, labels, meter)?;
            if self.is_promising(&parts) {
                self.offer(&mut parts, RESTORE_BALANCE)?;
                self.polish(&mut parts)?;
            }
            meter.spend(1000)?;
        }
        Ok(())
    }

    fn polish(&mut self, parts: &mut Parts) -> Attempted<()> {
        let cooling = Cooling { again: None, ..self.heats.cooling(self.heats.warm, self.sweeps) };
        refine_now(parts, &[Refiner::Cool(cooling)], &mut self.random, self.meter)?;
        self.offer(parts, RESTORE_BALANCE)
    }

    /// It starts from the first of the `labellings`, if there is one.
    fn descend(&mut self, mut labellings: Vec<Vec<GroupId>>) -> Attempted<()> {
        let Self { cells, targets, heats, sweeps, meter, .. } = *self;
        let coarsening = Coarsening {
            nodes_per_group: heats.coarsest << self.random.below(3),
            clustering: Clustering::ShiftedSquares,
        };
        let hierarchy =
            &Hierarchy::new(cells, targets, coarsening, &mut labellings, &mut self.random, meter)?;
        let brief = |first| {
            vec![Refiner::Cool(Cooling {
                most_sweeps: IMPROVING.start_sweeps,
                ..heats.cooling(first, sweeps)
            })]
        };
        let cuts = if cells.pins.is_empty() && cells.is_grid() { 3 } else { 0 };
        let mut starts = vec![(initial::grown as Construction, brief(heats.grown)); 2];
        starts.resize(2 + cuts, (initial::slanted_blocks, brief(heats.hot)));
        let start_work = (IMPROVING.starts_share * self.work as f64) as Work;
        let preset =
            Preset { starts, start_work, refiners: vec![Refiner::Cool(heats.cooling(heats.hot, sweeps))] };
        let top = Top { height: hierarchy.top().height, labels: labellings.into_iter().next() };
        let mut parts = meter.finish(descend(hierarchy, top, targets, &preset, &mut self.random, meter))?;
        if self.is_promising(&parts) { self.offer(&mut parts, RESTORE_BALANCE) } else { Ok(()) }
    }

    fn combine(&mut self, old: Parts) -> Attempted<()> {
        let Self { cells, targets, meter, .. } = *self;
        let coarsening = for_bisection(cells.node_count, targets.len());
        let hierarchy = &Hierarchy::new(cells, targets, coarsening, &mut [], &mut self.random, meter)?;
        let top = Top::of(hierarchy);
        let preset = &Preset::new(initial::bisected, QUICK_CUTS);
        let new = meter.finish(descend(hierarchy, top, targets, preset, &mut self.random, meter))?;
        match new.score.border as f64 / old.score.border as f64 {
            ratio if ratio > IMPROVING.worst_partner => Ok(()),
            ratio if ratio < IMPROVING.worst_leader => self.tighten(vec![new.labels, old.labels]),
            _ => self.tighten(vec![old.labels, new.labels]),
        }
    }

    /// It starts from the first of the `labellings`, if there is one.
    fn tighten(&mut self, mut labellings: Vec<Vec<GroupId>>) -> Attempted<()> {
        let Self { cells, targets, meter, .. } = *self;
        let hierarchy = &Hierarchy::new(cells, targets, BY_EDGES, &mut labellings, &mut self.random, meter)?;
        let top = Top { height: hierarchy.top().height, labels: labellings.into_iter().next() };
        let mut parts = meter.finish(descend(
            hierarchy,
            top,
            targets,
            &Preset::new(initial::bisected, THOROUGH_CUTS),
            &mut self.random,
            meter,
        ))?;
        if self.is_promising(&parts) { self.offer(&mut parts, FINISH_CUTS) } else { Ok(()) }
    }

    fn is_promising(&self, parts: &Parts) -> bool {
        parts.score.border as f64 <= IMPROVING.hope * self.least.border as f64
    }

    /// Restores the balance, and keeps the labels if none were better. Equally good ones lead on to others.
    fn offer(&mut self, parts: &mut Parts, finish: &[Refiner]) -> Attempted<()> {
        refine_now(parts, finish, &mut self.random, self.meter)?;
        if parts.is_valid() && parts.score <= self.least {
            self.least = parts.score;
            self.best = Some(parts.labels.clone());
            self.meter.spend(parts.labels.len() as Work / 4)?;
        }
        Ok(())
    }
}
