//! The refiners. Each is a function over [`Parts`], and keeps every group connected and on its pins.

mod anneal;
mod balance;
mod energy;
mod flow;
mod fm;
mod focus;
mod mend_sets;
mod moves;
mod subset_sum;

use super::error::Attempted;
use super::params::{self, Cooling, Effort, Fm};
use super::parts::Parts;
use crate::runtime::{Meter, Random};
pub use energy::{badness, mean_error};

#[derive(Clone, Copy)]
pub enum Refiner {
    /// Leads groups to the cells that they need for the sets that must be together or apart.
    MendSets,
    /// Anneals with slack borders until the groups are near their windows.
    Settle(Effort),
    /// Anneals the borders short, with some slack in the balance.
    Cool(Cooling),
    /// Shortens the borders by many small searches that may climb out of a local minimum.
    Fm(Fm),
    /// Shortens the border between each two groups by a minimum cut.
    Flows,
    /// Brings every group within its window for the leading quantity, along the cheapest paths of groups.
    Balance,
    /// Anneals around the invalid groups until there are none.
    Focus(Effort),
    /// The same, but it slackens the border only as far as it must.
    TautFocus,
    /// Makes one group valid at a time, by meeting in the middle.
    SubsetSum,
}

/// Makes every group valid with little harm to the border, if it can.
pub const RESTORE_BALANCE: &[Refiner] = &[Refiner::MendSets, Refiner::Balance, Refiner::TautFocus];

/// These shorten a cut on each level, and then make the groups valid.
pub const QUICK_CUTS: &[Refiner] = &[Refiner::Fm(params::QUICK_FM)];
pub const THOROUGH_CUTS: &[Refiner] = &[Refiner::Fm(params::THOROUGH_FM), Refiner::Flows];
pub const FINISH_CUTS: &[Refiner] = &[
    Refiner::MendSets,
    Refiner::Fm(params::STIFF_FM),
    Refiner::Balance,
    Refiner::TautFocus,
    Refiner::Fm(params::STRICT_FM),
];

/// Runs the refiners in turn. It gives up if one of them finds the groups jammed.
pub async fn refine(
    parts: &mut Parts<'_>,
    refiners: &[Refiner],
    random: &mut Random,
    meter: &Meter,
) -> Attempted<()> {
    for refiner in refiners {
        match refiner {
            Refiner::MendSets => mend_sets::mend(parts, random, meter)?,
            Refiner::Settle(effort) => {
                anneal::settle(parts, &params::settling(parts, effort), random, meter).await?;
            }
            Refiner::Cool(cooling) => anneal::cool(parts, cooling, random, meter)?,
            Refiner::Fm(plan) => fm::refine(parts, plan, random, meter)?,
            Refiner::Flows => flow::refine(parts, random, meter)?,
            Refiner::Balance => balance::by_paths(parts, random, meter)?,
            Refiner::Focus(effort) => focus::until_valid(parts, Some(effort), random, meter).await?,
            Refiner::TautFocus => focus::until_valid(parts, None, random, meter).await?,
            Refiner::SubsetSum => subset_sum::one_by_one(parts, random, meter).await?,
        }
        meter.pause().await?;
    }
    Ok(())
}

/// The same, for a caller that takes no turns with other engines.
pub fn refine_now(
    parts: &mut Parts<'_>,
    refiners: &[Refiner],
    random: &mut Random,
    meter: &Meter,
) -> Attempted<()> {
    meter.finish(refine(parts, refiners, random, meter))
}
