//! Reasons that come from islands: the ways in which pins and listed amounts can fail to fit the islands.

use std::fmt;

use crate::Cell;
use crate::partition::rules::{Amount, Measure};
use crate::text::counted;

/// Each `cell` is on the island in question.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum IslandCause {
    /// One group is pinned on two islands.
    PinsApart { group: usize, cell: Cell, other: Cell },
    /// This island is one more without a pin than there are `free` groups.
    Unclaimed { cell: Cell, free: u64 },
    /// The groups that are pinned here take at least `bound`, or at most that with no others to help.
    Pinned { cell: Cell, groups: u64, measure: Measure, total: u64, bound: u128 },
    /// No choice of groups fills this island and leaves the others a possible rest.
    Unfillable { cell: Cell, amount: Amount, pinned: u64 },
    /// A group needs more than any island has left beside its pinned groups. This one has the most.
    NoRoom { cell: Cell, group: usize, measure: Measure, needed: u64, room: u64 },
    /// Each island could be filled, but not all at once. This is the first.
    NoPacking { cell: Cell, islands: u64 },
}

impl IslandCause {
    pub fn cell(self) -> Cell {
        match self {
            Self::PinsApart { cell, .. }
            | Self::Unclaimed { cell, .. }
            | Self::Pinned { cell, .. }
            | Self::Unfillable { cell, .. }
            | Self::NoRoom { cell, .. }
            | Self::NoPacking { cell, .. } => cell,
        }
    }

    pub fn measure(self) -> Option<Measure> {
        match self {
            Self::Pinned { measure, .. } | Self::NoRoom { measure, .. } => Some(measure),
            _ => None,
        }
    }

    /// Whether it holds whatever the rules for sizes and sums are.
    pub fn rests_on_pins_alone(self) -> bool {
        matches!(self, Self::PinsApart { .. } | Self::Unclaimed { .. })
    }
}

impl fmt::Display for IslandCause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::PinsApart { group, cell, other } => {
                write!(f, "group {group} is pinned at {cell} and at {other}, which are on different islands")
            }
            Self::Unclaimed { cell, free: 0 } => {
                write!(f, "every group is pinned elsewhere, so none is left for the island at {cell}")
            }
            Self::Unclaimed { cell, free } => write!(
                f,
                "at least {} islands have no pin, the one at {cell} among them, but that leaves them only {}",
                free + 1,
                counted(free, "unpinned group")
            ),
            Self::Pinned { cell, groups, measure, total, bound } => {
                let (noun, groups) = (measure.noun(), counted(groups, "group"));
                write!(
                    f,
                    "the island at {cell} has a {noun} of {total}, but the {groups} pinned on it must "
                )?;
                if bound > total.into() {
                    write!(f, "take at least {bound}")
                } else {
                    write!(f, "take at most {bound}, and no group is unpinned")
                }
            }
            Self::Unfillable { cell, amount, pinned } => {
                let cells = counted(amount.size, "cell");
                write!(f, "no choice of groups fills the island at {cell}, with {cells}")?;
                write!(f, " and a sum of {}", amount.sum)?;
                if pinned > 0 {
                    write!(f, ", given the {} pinned on it", counted(pinned, "group"))
                } else {
                    Ok(())
                }
            }
            Self::NoRoom { cell, group, measure, needed, room } => write!(
                f,
                "group {group} needs a {} of at least {needed}, but no island has room for more than {room}, \
                 as the one at {cell} does",
                measure.noun()
            ),
            Self::NoPacking { cell, islands } => write!(
                f,
                "the groups can't be dealt out to fill all {islands} islands at once, the one at {cell} among them"
            ),
        }
    }
}
