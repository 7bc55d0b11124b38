//! The multilevel method: start on the coarsest level, and refine on each level down to the cells.

use super::coarsen::Hierarchy;
use super::error::{Attempted, GaveUp};
use super::level::Level;
use super::parts::Parts;
use super::refine::{Refiner, badness, refine};
use super::targets::Targets;
use crate::partition::graph::GroupId;
use crate::runtime::{Meter, Random, Work};

/// Makes a first labelling. If one draw does not work out, another may, or one on a finer level.
pub type Construction = fn(&Level, &Targets, &mut Random, &Meter) -> Attempted<Vec<GroupId>>;

/// What a descent does.
pub struct Preset {
    /// The ways to start, if no labels are given. One is drawn for each try, and refined by its own list.
    pub starts: Vec<(Construction, Vec<Refiner>)>,
    /// The work for further tries.
    pub start_work: Work,
    /// For each level that has labels already.
    pub refiners: Vec<Refiner>,
}

impl Preset {
    /// One start, and the same refiners on every level.
    pub fn new(start: Construction, refiners: &[Refiner]) -> Self {
        Self { starts: vec![(start, refiners.to_vec())], start_work: 0, refiners: refiners.to_vec() }
    }
}

/// Where a descent begins.
pub struct Top {
    pub height: usize,
    /// On that level.
    pub labels: Option<Vec<GroupId>>,
}

impl Top {
    /// The coarsest level, without labels.
    pub fn of(hierarchy: &Hierarchy) -> Self {
        Self { height: hierarchy.top().height, labels: None }
    }
}

/// Gives the groups of the cells, which need not be valid yet.
pub async fn descend<'a>(
    hierarchy: &'a Hierarchy<'_>,
    top: Top,
    targets: &'a Targets,
    preset: &Preset,
    random: &mut Random,
    meter: &Meter,
) -> Attempted<Parts<'a>> {
    let level = hierarchy.level(top.height);
    let mut parts = match top.labels {
        Some(labels) => {
            let mut parts = Parts::new(level, targets, labels, meter)?;
            refine(&mut parts, &preset.refiners, random, meter).await?;
            parts
        }
        None => best_start(level, targets, preset, random, meter).await?,
    };
    while parts.level.height > 0 {
        parts = hierarchy.project(&parts, meter)?;
        refine(&mut parts, &preset.refiners, random, meter).await?;
    }
    Ok(parts)
}

async fn best_start<'a>(
    level: &'a Level,
    targets: &'a Targets,
    preset: &Preset,
    random: &mut Random,
    meter: &Meter,
) -> Attempted<Parts<'a>> {
    let mut best = None::<(f64, Parts)>;
    let end = meter.total() + preset.start_work;
    while best.is_none() || meter.total() < end {
        let (construction, refiners) = &preset.starts[random.below(preset.starts.len())];
        let Ok(labels) = construction(level, targets, random, meter) else { break };
        let mut parts = Parts::new(level, targets, labels, meter)?;
        refine(&mut parts, refiners, random, meter).await?;
        let badness = if preset.start_work > 0 { badness(&parts, meter)? } else { 0.0 };
        if best.as_ref().is_none_or(|(least, _)| badness < *least) {
            best = Some((badness, parts));
        }
    }
    Ok(best.ok_or(GaveUp)?.1)
}
