//! The refiners. Each is a function that changes [`Parts`], and keeps every group connected and on its pins.

mod anneal;
mod balance;
mod energy;
mod flow;
mod fm;
mod focus;
mod mend_sets;
mod schedule;
mod subset_sum;

use super::Attempted;
use super::parts::Parts;
use crate::runtime::{Coroutine, Meter, Random};
pub use anneal::Cooling;
pub use balance::NARROW_FROM;
pub use energy::{badness, mean_error};
pub use fm::FmPlan;
pub use schedule::LARGE_GROUP;

#[derive(Clone, Copy)]
pub enum Refiner {
    /// Leads groups to the cells that they need for the sets that must be together or apart.
    MendSets,
    /// Leads other groups to the cells that cost far more in their group than their neighbours do.
    MendBars,
    /// Anneals, with little care for the borders, until the groups are near their windows.
    Settle,
    /// Shortens the borders by annealing at a falling temperature. Groups may end a little outside their windows.
    Cool(Cooling),
    /// Shortens the borders by many small searches that may climb out of a local minimum.
    Fm(&'static FmPlan),
    /// Shortens the border between each two groups by a minimum cut.
    Flows,
    /// Brings every group within its window for the most tightly held quantity, by passing nodes along the cheapest paths of
    /// groups.
    Rebalance,
    /// Anneals around the invalid groups until there are none.
    Focus,
    /// Like `Focus`, but it lets the borders grow only as far as it must.
    TautFocus,
    /// Makes one group valid at a time, by finding a subset of the moves on its border that brings just what it lacks.
    SubsetSum,
}

/// These make every group valid with little harm to the border, if they can.
pub const RESTORE_BALANCE: &[Refiner] = &[Refiner::MendSets, Refiner::Rebalance, Refiner::TautFocus];

/// How long and how hot the refiners that anneal may go.
#[derive(Clone, Copy)]
pub struct Effort {
    /// The factor by which `Settle` and `Focus` try for longer than usual.
    pub persistence: f64,
    /// The sweeps that `Cool` makes on the cells. A sweep proposes about one move for each node on a border.
    pub sweeps: f64,
    /// The factor by which `Cool` begins hotter than usual.
    pub heat: f64,
}

impl Effort {
    pub const USUAL: Self = Self { persistence: 1.0, sweeps: 6.0, heat: 1.0 };
}

/// Runs the refiners in turn. It gives up if `Settle` finds that the groups can't get near their windows.
pub fn refine<'a>(
    parts: &'a mut Parts<'_>,
    refiners: &'a [Refiner],
    effort: Effort,
    random: &'a mut Random,
    meter: &'a Meter,
) -> Coroutine<'a, Attempted<()>> {
    Box::pin(run_in_turn(parts, refiners, effort, random, meter))
}

async fn run_in_turn(
    parts: &mut Parts<'_>,
    refiners: &[Refiner],
    effort: Effort,
    random: &mut Random,
    meter: &Meter,
) -> Attempted<()> {
    // The border that FM left, if it left valid groups. While that stands, FM would find little more.
    let mut settled_border = None;
    for refiner in refiners {
        match *refiner {
            Refiner::Fm(_) if settled_border == Some(parts.score.border) => {}
            Refiner::Fm(plan) if plan.only_mends && parts.is_valid() => {
                settled_border = Some(parts.score.border);
            }
            Refiner::MendSets => mend_sets::mend(parts, random, meter)?,
            Refiner::MendBars => mend_sets::mend_bars(parts, random, meter)?,
            Refiner::Settle => anneal::settle(parts, effort.persistence, random, meter).await?,
            Refiner::Cool(cooling) => {
                anneal::cool(parts, cooling, effort.sweeps, effort.heat, random, meter)?;
            }
            Refiner::Fm(plan) => {
                fm::refine(parts, plan, random, meter)?;
                settled_border = parts.is_valid().then_some(parts.score.border);
            }
            Refiner::Flows => flow::refine(parts, random, meter)?,
            Refiner::Rebalance => balance::by_paths(parts, random, meter)?,
            Refiner::Focus => focus::freely(parts, effort.persistence, random, meter).await?,
            Refiner::TautFocus => focus::tautly(parts, random, meter).await?,
            Refiner::SubsetSum => subset_sum::settle_all(parts, random, meter).await?,
        }
        meter.pause().await?;
    }
    debug_assert!(refiners.is_empty() || parts.is_consistent());
    Ok(())
}

/// Runs the refiners with the usual effort, for a caller that takes no turns with other engines.
pub fn refine_now(
    parts: &mut Parts<'_>,
    refiners: &[Refiner],
    random: &mut Random,
    meter: &Meter,
) -> Attempted<()> {
    meter.finish(refine(parts, refiners, Effort::USUAL, random, meter))
}
