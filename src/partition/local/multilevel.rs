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
use super::error::{Attempted, GaveUp};
use super::level::Level;
use super::parts::{NO_COSTS, Parts};
use super::refine::{Effort, Refiner, badness, refine};
use super::targets::Targets;
use crate::partition::graph::GroupId;
use crate::partition::model::Costs;
use crate::runtime::{Meter, Random, Work, cost};

/// Finishing seldom shortens a border by more than this factor, so one that is longer than that is not finished.
const HOPE: f64 = 1.03;

/// New groups are crossed with given ones only if their border is at most this many times as long.
const WORST_PARTNER: f64 = 1.2;

/// A crossing starts from the new groups if their border is at most this many times as long, and else from the given ones.
const WORST_LEADER: f64 = 1.05;

/// One way to run the multilevel method.
pub struct Recipe {
    pub coarsening: Coarsening,
    pub start: Start,
    /// What is run on each level that has its groups already, the cells included.
    pub refiners: &'static [Refiner],
    /// What is run last, on the cells, to make the groups valid.
    pub finish: &'static [Refiner],
}

/// Where the groups of the coarsest level come from.
pub enum Start {
    /// They are made there. One opening is drawn for each try, and the best try is kept.
    New(&'static [Opening]),
    /// They are the given groups, which makes a V-cycle (Walshaw, 2004).
    Given,
    /// New groups are made by another recipe, and no cluster straddles a border of those or of the given ones. So the
    /// refiners can take the best stretches of both borders (Sanders and Schulz, 2012).
    Crossed(&'static Recipe),
}

/// Makes a first labelling. If one draw does not work out, another may, or one on a finer level.
pub type Construction = fn(&Level, &Targets, &mut Random, &Meter) -> Attempted<Vec<GroupId>>;

/// A way to make new groups, with what refines them on the coarsest level.
pub struct Opening {
    pub construction: Construction,
    pub refiners: &'static [Refiner],
}

/// What a recipe is run on.
#[derive(Clone, Copy)]
pub struct Descent<'a> {
    pub cells: &'a Level,
    pub targets: &'a Targets,
    /// What each cell costs in each group. Only the refiners that run on the cells know of it.
    pub costs: &'a Costs,
    /// The groups to improve on, if there are any.
    pub given: Option<Given<'a>>,
    pub effort: Effort,
    /// The work for further tries at a start, after the first.
    pub start_work: Work,
    /// How many of the coarsest levels a new start leaves out. A finer level has more room to untangle groups.
    pub skipped_levels: usize,
}

#[derive(Clone, Copy)]
pub struct Given<'a> {
    pub labels: &'a [GroupId],
    /// The border that a result should match.
    pub border: i64,
}

impl<'a> Descent<'a> {
    /// A plain descent with one new start.
    pub fn new(cells: &'a Level, targets: &'a Targets) -> Self {
        Self {
            cells,
            targets,
            costs: &NO_COSTS,
            given: None,
            effort: Effort::USUAL,
            start_work: 0,
            skipped_levels: 0,
        }
    }

    /// Gives the groups of the cells, which the finish may have failed to make valid.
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
        refine(&mut parts, recipe.finish, self.effort, random, meter).await?;
        Ok(parts)
    }

    /// The given labels and new ones from `partner`, with those to start from first.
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
        let mut levels =
            coarsen(self.cells, self.targets, recipe.coarsening, &mut labellings, random, meter)?;
        levels.truncate(levels.len().saturating_sub(self.skipped_levels));
        let mut groups = labellings.into_iter().next().map(Projection::of_labels);
        meter.pause().await?;
        while let Some(coarse) = levels.pop() {
            let parts = self.refined_on(&coarse.level, recipe, groups, random, meter).await?;
            groups = Some(coarse.project(&parts, meter)?);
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
