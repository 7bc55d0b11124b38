//! The multilevel method (Hendrickson and Leland, 1995): coarsen the graph, start on the coarsest level, and refine the
//! groups on each level on the way back down to the cells.
//!
//! ```text
//! coarsen ↗   ○○  start  ○○   ↘ refine
//!          ○○○○          ○○○○
//!      ○○○○○○○○          ○○○○○○○○  finish
//! ```
//!
//! On a coarse level one move carries a whole region, so the layout is settled there in few moves. Finer levels then only
//! need to touch up the borders. The groups are connected throughout, and the time is about linear in the cells.
//!
//! A [`Recipe`] says what is done at each stage.

use super::coarsen::{Coarsening, Projection, coarsen};
use super::level::Level;
use super::parts::{NO_COSTS, Parts};
use super::refine::{Effort, Refiner, badness, mean_error, refine};
use super::targets::Targets;
use super::{Attempted, GaveUp};
use crate::partition::graph::GroupId;
use crate::partition::model::Costs;
use crate::runtime::{Meter, Random, Work, cost};

/// A try whose border is more than this many times the one to match is given up before its groups are made valid, since that
/// last step seldom shortens a border by more.
const HOPE: f64 = 1.03;

/// The usual value of [`Descent::most_missed`]: the share of its amounts by which an average group may miss its windows before a
/// run is given up.
const FAR_OFF: f64 = 0.5;

/// Groups that miss their windows by up to this many typical nodes never count as far off, however small they are.
const FEW_NODES: f64 = 3.0;

/// New groups are combined with the given ones only if their border is at most this many times as long as the given border.
const WORST_PARTNER: f64 = 1.2;

/// When new groups are combined with given ones, refining starts from the new if their border is at most this many times as
/// long, and else from the given.
const WORST_LEADER: f64 = 1.05;

/// One way to run the multilevel method.
pub struct Recipe {
    pub coarsening: Coarsening,
    pub start: Start,
    /// The refiners for each level whose groups were given or come from a coarser level, the cells included.
    pub refiners: &'static [Refiner],
    /// What is run last, on the cells, to make the groups valid.
    pub finish: &'static [Refiner],
}

/// Where the groups of the coarsest level come from.
pub enum Start {
    /// The groups are made anew on the coarsest level. Each try draws one of these ways to make them, and the best try is kept.
    New(&'static [Opening]),
    /// The coarsest level starts with the groups that are to be improved, which makes a V-cycle (Walshaw, 2004).
    Given,
    /// New groups are made by another recipe, and no cluster straddles a border of those or of the given ones. So the
    /// refiners can take the best stretches of both borders (Sanders and Schulz, 2012).
    Crossed(&'static Recipe),
}

/// A function that gives each node a first group. If it gives up, other random choices or a finer level may still succeed.
pub type Construction = fn(&Level, &Targets, &mut Random, &Meter) -> Attempted<Vec<GroupId>>;

/// A way to make new groups, with what refines them on the coarsest level.
pub struct Opening {
    pub construction: Construction,
    pub refiners: &'static [Refiner],
}

/// The input and the settings of one run of the multilevel method.
#[derive(Clone, Copy)]
pub struct Descent<'a> {
    pub cells: &'a Level,
    pub targets: &'a Targets,
    /// What each cell costs in each group. Only the refiners that run on the cells know of it.
    pub costs: &'a Costs,
    /// The groups to improve on, if there are any.
    pub given: Option<Given<'a>>,
    pub effort: Effort,
    /// The work that may go to making further starts on the coarsest level, after the first. The best start is kept.
    pub start_work: Work,
    /// How many of the coarsest levels a new start leaves out. A finer level has more room to untangle groups.
    pub skipped_levels: usize,
    /// With several quantities, a run is given up before its last stage if its average group misses its windows by this share of its
    /// amounts. The groups then lie in each other's way, and a new start is quicker than moving their borders.
    pub most_missed: f64,
    /// The threads that may share the coarsening.
    pub threads: usize,
}

#[derive(Clone, Copy)]
pub struct Given<'a> {
    pub labels: &'a [GroupId],
    /// The border length to beat. Without costs, a run whose border is more than `HOPE` times this is given up.
    pub border: i64,
}

impl<'a> Descent<'a> {
    /// A run with the usual effort, no costs and no given groups, which makes one new start.
    pub fn new(cells: &'a Level, targets: &'a Targets) -> Self {
        Self {
            cells,
            targets,
            costs: &NO_COSTS,
            given: None,
            effort: Effort::USUAL,
            start_work: 0,
            skipped_levels: 0,
            most_missed: FAR_OFF,
            threads: 1,
        }
    }

    /// Runs the multilevel method as `recipe` says, and gives the groups of the cells. They may still be invalid.
    pub async fn run(&self, recipe: &Recipe, random: &mut Random, meter: &Meter) -> Attempted<Parts<'a>> {
        let labellings = match recipe.start {
            Start::New(_) => Vec::new(),
            Start::Given => vec![self.given.ok_or(GaveUp)?.labels.to_vec()],
            Start::Crossed(partner) => self.parents(partner, random, meter)?,
        };
        let mut parts = self.descend(recipe, labellings, random, meter).await?;
        if let Some(given) = self.given
            && self.costs.is_empty()
            && parts.score.border as f64 > HOPE * given.border as f64
        {
            return Err(GaveUp);
        }
        if !self.targets.others.is_empty()
            && !recipe.finish.is_empty()
            && parts.missed_share(meter)? > self.most_missed
            && mean_error(&parts, meter)? > FEW_NODES
        {
            return Err(GaveUp);
        }
        refine(&mut parts, recipe.finish, self.effort, random, meter).await?;
        Ok(parts)
    }

    /// The two labellings to combine: the given one, and a new one made by the recipe `partner`. The one to refine comes first.
    fn parents(&self, partner: &Recipe, random: &mut Random, meter: &Meter) -> Attempted<Vec<Vec<GroupId>>> {
        let given = self.given.ok_or(GaveUp)?;
        let new = meter.finish(Descent::new(self.cells, self.targets).descend(
            partner,
            Vec::new(),
            random,
            meter,
        ))?;
        let ratio = new.score.border as f64 / given.border.max(1) as f64;
        if ratio > WORST_PARTNER {
            Err(GaveUp)
        } else if ratio < WORST_LEADER {
            Ok(vec![new.labels, given.labels.to_vec()])
        } else {
            Ok(vec![given.labels.to_vec(), new.labels])
        }
    }

    /// Coarsens, starts from the first of the `labellings` or else anew, and refines on each level.
    async fn descend(
        &self,
        recipe: &Recipe,
        mut labellings: Vec<Vec<GroupId>>,
        random: &mut Random,
        meter: &Meter,
    ) -> Attempted<Parts<'a>> {
        let mut levels = coarsen(
            self.cells,
            self.targets,
            recipe.coarsening,
            &mut labellings,
            self.threads,
            random,
            meter,
        )?;
        levels.truncate(levels.len().saturating_sub(self.skipped_levels));
        let mut groups = labellings.into_iter().next().map(Projection::Labels);
        meter.pause().await?;
        while let Some(coarse) = levels.pop() {
            let parts = self.refined_on(&coarse.level, recipe, groups, random, meter).await?;
            groups = Some(coarse.project(parts, meter)?);
        }
        self.refined_on(self.cells, recipe, groups, random, meter).await
    }

    async fn refined_on<'l>(
        &self,
        level: &'l Level,
        recipe: &Recipe,
        groups: Option<Projection>,
        random: &mut Random,
        meter: &Meter,
    ) -> Attempted<Parts<'l>>
    where
        'a: 'l,
    {
        let Some(groups) = groups else {
            let Start::New(openings) = recipe.start else { return Err(GaveUp) };
            return self.best_start(level, openings, random, meter).await;
        };
        let mut parts = groups.into_parts(level, self.targets, meter)?;
        if level.height == 0 {
            parts.set_costs(self.costs, meter)?;
        }
        refine(&mut parts, recipe.refiners, self.effort, random, meter).await?;
        Ok(parts)
    }

    async fn best_start<'l>(
        &self,
        level: &'l Level,
        openings: &[Opening],
        random: &mut Random,
        meter: &Meter,
    ) -> Attempted<Parts<'l>>
    where
        'a: 'l,
    {
        let end = meter.total() + self.start_work;
        let mut best = None;
        let mut least_badness = f64::INFINITY;
        while best.is_none() || meter.total() < end {
            let opening = &openings[random.below(openings.len())];
            let Ok(labels) = (opening.construction)(level, self.targets, random, meter) else { break };
            let mut parts = Parts::new(level, self.targets, labels, meter)?;
            refine(&mut parts, opening.refiners, self.effort, random, meter).await?;
            if self.start_work == 0 {
                return Ok(parts);
            }
            let badness = badness(&parts, meter)?;
            if badness < least_badness || best.is_none() {
                least_badness = badness;
                best = Some(parts);
            }
            meter.spend(cost::ALLOCATION)?;
        }
        best.ok_or(GaveUp)
    }
}
