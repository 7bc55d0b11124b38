//! Why there is no partition.

mod bottleneck;
mod islands;

use std::fmt;

use crate::Cell;
use crate::partition::rules::{Amount, CheckedRules, Measure, PerMeasure, Window};
use crate::text::counted;
pub use bottleneck::{Bottleneck, Shortfall, VertexCut};
pub use islands::IslandCause;

/// Why no partition exists. Its `Display` is a sentence that a person can check.
///
/// When several reasons hold, which one is given may change from one release to the next.
///
/// ```
/// use equipart::{Outcome, Search, partition::ReasonKind};
///
/// let Outcome::Impossible(reason) = Search::new(&"156790808".parse()?, 3).find()? else { unreachable!() };
/// assert_eq!(reason.kind(), ReasonKind::Totals);
/// assert!(reason.to_string().starts_with("the total 44 does not divide by 3"));
/// # Ok::<(), equipart::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Reason {
    cause: Cause,
    /// The rules that were never set.
    is_default: PerMeasure<bool>,
}

/// The kind of argument behind a [`Reason`]. See there for an example.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ReasonKind {
    /// The number of cells, or the total value, can't be shared out as the rule asks.
    Totals,
    /// Every possible sum leaves the wrong remainder, as when even values should make an odd sum.
    Remainder,
    /// Coloured like a chessboard, the grid has too many cells of one colour.
    Colouring,
    /// One cell is too heavy or too light for any group.
    ExtremeCell,
    /// The grid is in pieces that can't hold whole groups, or that don't suit the pins.
    Island,
    /// No valid group can hold a certain cell.
    UncoverableCell,
    /// Groups can't cover all the cells of some region at once, as a bound on them shows.
    Crowding,
    /// Too few groups can get through the narrow places of a map to the cells behind them.
    Bottleneck,
    /// A group can't join its pins or grow from them, or no group can get from its pins to some cell.
    Pins,
    /// A complete search found nothing.
    Exhausted,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Cause {
    TooFewCells {
        cells: u64,
        k: usize,
    },
    Indivisible {
        measure: Measure,
        total: u64,
        k: usize,
    },
    /// One group's window is empty.
    NoWholeAmount {
        measure: Measure,
        group: usize,
    },
    /// The rule for sizes gives a group no cells.
    EmptyGroup {
        group: usize,
    },
    /// With at least, or at most, `size` cells, a group's sum is on the wrong side of `allowed`.
    Conflict {
        group: usize,
        size: u64,
        reach: u64,
        allowed: u64,
    },
    /// All groups together hold at least, or at most, `bound`.
    Capacity {
        measure: Measure,
        total: u64,
        bound: u128,
    },
    /// Every value is `remainder` more than a multiple of `modulus`.
    Remainder {
        modulus: u32,
        remainder: u32,
        size: Window,
        sum: Window,
    },
    /// With values from `lightest` to `heaviest` in steps of `step`, the groups together sum to at least, or
    /// at most, `bound`.
    PossibleSums {
        lightest: u32,
        heaviest: u32,
        step: u32,
        total: u64,
        bound: u128,
    },
    Colouring {
        more: u64,
        fewer: u64,
        cell: Cell,
    },
    /// Any group with this cell sums to at least, or at most, `reach`, on the wrong side of `allowed`.
    Extreme {
        cell: Cell,
        value: u32,
        reach: u64,
        allowed: u64,
    },
    Island {
        cell: Cell,
        amount: Amount,
        measure: Option<Measure>,
    },
    Islands(IslandCause),
    /// The islands together hold at least, or at most, `groups`.
    IslandCount {
        islands: u64,
        groups: u64,
        k: usize,
    },
    Uncoverable {
        cell: Cell,
    },
    /// This many cells, of one colour, have one partner too few between them.
    Unmatched {
        cell: Cell,
        cells: u64,
    },
    /// No groups cover all of this many cells around `cell`.
    Crowded {
        cell: Cell,
        cells: u64,
    },
    NoFractionalCover,
    Bottleneck(Bottleneck),
    Exhausted,
}

impl From<IslandCause> for Cause {
    fn from(cause: IslandCause) -> Self {
        Self::Islands(cause)
    }
}

impl Reason {
    pub(crate) fn new(cause: Cause, rules: &CheckedRules) -> Self {
        Self { cause, is_default: PerMeasure::from_fn(|measure| rules.quotas[measure].is_default) }
    }

    /// The kind of argument.
    #[must_use]
    pub fn kind(&self) -> ReasonKind {
        match self.cause {
            Cause::TooFewCells { .. }
            | Cause::Indivisible { .. }
            | Cause::NoWholeAmount { .. }
            | Cause::EmptyGroup { .. }
            | Cause::Conflict { .. }
            | Cause::Capacity { .. } => ReasonKind::Totals,
            Cause::PossibleSums { step: 1, .. } => ReasonKind::Totals,
            Cause::Remainder { .. } | Cause::PossibleSums { .. } => ReasonKind::Remainder,
            Cause::Colouring { .. } => ReasonKind::Colouring,
            Cause::Extreme { .. } => ReasonKind::ExtremeCell,
            Cause::Island { .. } | Cause::Islands(_) | Cause::IslandCount { .. } => ReasonKind::Island,
            Cause::Uncoverable { .. } => ReasonKind::UncoverableCell,
            Cause::Unmatched { .. } | Cause::Crowded { .. } | Cause::NoFractionalCover => {
                ReasonKind::Crowding
            }
            Cause::Bottleneck(
                Bottleneck::DeadEnds { .. }
                | Bottleneck::SmallPieces { .. }
                | Bottleneck::Underserved { .. }
                | Bottleneck::Cramped { .. },
            ) => ReasonKind::Bottleneck,
            Cause::Bottleneck(_) => ReasonKind::Pins,
            Cause::Exhausted => ReasonKind::Exhausted,
        }
    }

    /// The rule that can't be met, if the argument rests on just one of the two.
    #[must_use]
    pub fn measure(&self) -> Option<Measure> {
        match self.cause {
            Cause::Indivisible { measure, .. }
            | Cause::NoWholeAmount { measure, .. }
            | Cause::Capacity { measure, .. } => Some(measure),
            Cause::Island { measure, .. } => measure,
            Cause::Islands(cause) => cause.measure(),
            Cause::Colouring { .. } | Cause::EmptyGroup { .. } => Some(Measure::Size),
            Cause::Remainder { .. } | Cause::Extreme { .. } => Some(Measure::Sum),
            _ => None,
        }
    }

    /// The cell where the trouble is, if the argument names one.
    #[must_use]
    pub fn cell(&self) -> Option<Cell> {
        match self.cause {
            Cause::Colouring { cell, .. }
            | Cause::Extreme { cell, .. }
            | Cause::Island { cell, .. }
            | Cause::Unmatched { cell, .. }
            | Cause::Crowded { cell, .. }
            | Cause::Uncoverable { cell } => Some(cell),
            Cause::Islands(cause) => Some(cause.cell()),
            Cause::Bottleneck(bottleneck) => Some(bottleneck.cell()),
            _ => None,
        }
    }

    /// Whether the argument uses this rule, so that loosening the rule might help.
    fn rests_on(&self, measure: Measure) -> bool {
        match self.cause {
            Cause::TooFewCells { .. } | Cause::Bottleneck(Bottleneck::Parted { .. }) => false,
            Cause::IslandCount { islands, k, .. } if islands > k as u64 => false,
            Cause::Islands(cause) if cause.rests_on_pins_alone() => false,
            // These sums are out of reach only for groups of the allowed sizes.
            Cause::Remainder { remainder: 1.., .. } => true,
            Cause::Extreme { value, allowed, .. } if u64::from(value) <= allowed => true,
            _ => self.measure().is_none_or(|own| own == measure),
        }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.cause.fmt(f)?;
        // People who set one rule forget that the other still holds.
        match Measure::ALL.map(|measure| self.is_default[measure] && self.rests_on(measure)).into() {
            (true, true) => f.write_str(" (sizes and sums must be equal, by default)"),
            (true, false) => f.write_str(" (sizes must be equal, by default)"),
            (false, true) => f.write_str(" (sums must be equal, by default)"),
            (false, false) => Ok(()),
        }
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bound = |is_least: bool| if is_least { "at least" } else { "at most" };
        match *self {
            Self::TooFewCells { cells, k } => {
                write!(f, "{} can't make {}", counted(cells, "cell"), counted(k as u64, "group"))
            }
            Self::Indivisible { measure: Measure::Size, total, k } => {
                write!(f, "the number of cells, {total}, does not divide by {k}")
            }
            Self::Indivisible { total, k, .. } => write!(f, "the total {total} does not divide by {k}"),
            Self::NoWholeAmount { measure, group } => write!(
                f,
                "no whole {} is near enough to the target of group {group}: round the rule (`rounded`, or `~` \
                 after its text), or widen it",
                measure.noun()
            ),
            Self::EmptyGroup { group } => {
                write!(f, "the rule for sizes gives group {group} no cells, but groups are never empty")
            }
            Self::Conflict { group, size, reach, allowed } => write!(
                f,
                "group {group} has {side} {}, so it sums to {side} {reach}, but must sum to {} {allowed}",
                counted(size, "cell"),
                bound(reach < allowed),
                side = bound(reach > allowed)
            ),
            Self::Capacity { measure, total, bound: held } => {
                let (noun, side) = (measure.noun(), bound(held > total.into()));
                write!(f, "the rule for {noun}s adds up to {side} {held}, but the grid has {total}")
            }
            Self::Remainder { modulus, remainder: 0, sum, .. } => {
                write!(f, "every value is a multiple of {modulus}, so no group can sum to {sum}")
            }
            Self::Remainder { modulus, remainder, size, sum } => write!(
                f,
                "every value is {remainder} more than a multiple of {modulus}, so no group of size {size} \
                 can sum to {sum}"
            ),
            Self::PossibleSums { lightest, heaviest, step, total, bound: held } => {
                match step {
                    0 => write!(f, "every value is {lightest}"),
                    1 => write!(f, "the values run from {lightest} to {heaviest}"),
                    _ => write!(f, "the values run from {lightest} to {heaviest} in steps of {step}"),
                }?;
                let side = bound(held > total.into());
                write!(
                    f,
                    ", so groups that meet the rules sum to {side} {held} together, but the grid has {total}"
                )
            }
            Self::Colouring { more, fewer, cell } => write!(
                f,
                "coloured like a chessboard, the piece at {cell} has {more} cells of one colour and {fewer} of \
                 the other, and connected groups of the allowed sizes can't make up that difference"
            ),
            Self::Extreme { cell, value, reach, allowed } => write!(
                f,
                "the cell at {cell} holds {value}, so its group sums to {} {reach}, but must sum to {} {allowed} \
                 for all groups to meet the rule",
                bound(reach > allowed),
                bound(reach < allowed)
            ),
            Self::Island { cell, amount, .. } => write!(
                f,
                "the island at {cell}, with {} and a sum of {}, can't hold whole groups",
                counted(amount.size, "cell"),
                amount.sum
            ),
            Self::Islands(cause) => cause.fmt(f),
            Self::IslandCount { islands, groups, k } => write!(
                f,
                "the grid is in {}, which hold {} {}, not {k}",
                counted(islands, "piece"),
                bound(groups > k as u64),
                counted(groups, "group")
            ),
            Self::Uncoverable { cell } => write!(f, "no valid group can hold the cell at {cell}"),
            Self::Unmatched { cell, cells } => write!(
                f,
                "{cells} cells, the one at {cell} among them, have only {} to pair with",
                counted(cells - 1, "neighbour")
            ),
            Self::Crowded { cell, cells } => write!(
                f,
                "the valid groups through the {cells} cells nearest to {cell} can't cover them all without overlap"
            ),
            Self::NoFractionalCover => f.write_str(
                "the valid groups can't cover every cell exactly once, even if they are taken in fractions",
            ),
            Self::Bottleneck(bottleneck) => bottleneck.fmt(f),
            Self::Exhausted => f.write_str("the search was exhausted: no split meets every rule"),
        }
    }
}
