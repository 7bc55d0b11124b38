//! Reasons that lie in the shape of a map: its narrow places, and where its pins are.

use std::fmt;

use crate::Cell;
use crate::partition::rules::Measure;
use crate::text::counted;

/// A cell that is taken out of the grid.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct VertexCut {
    pub cell: Cell,
    /// How many pieces are left.
    pub pieces: u64,
}

/// More cells are needed than are to be had. Where a `Shortfall` is optional, `None` says the same of
/// sums, which the engines know only in other units than the user's.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Shortfall {
    pub needed: u64,
    pub most: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Bottleneck {
    /// The group through the cut can't take all that whole groups leave of the pieces.
    DeadEnds {
        cut: VertexCut,
        cells: Option<Shortfall>,
    },
    /// The pieces hold at most `groups` whole groups.
    SmallPieces {
        cut: VertexCut,
        groups: u64,
        k: usize,
    },
    /// The groups that start in a region, or can enter it, can't cover it.
    Underserved {
        cell: Cell,
        region: u64,
        pinned: u64,
        entrances: u64,
        cells: Option<Shortfall>,
    },
    /// Together, `group` and this many `others` can't get their least amounts.
    Cramped {
        cell: Cell,
        group: usize,
        others: u64,
        cells: Option<Shortfall>,
    },
    /// The pin at `cell` is in too small a pocket.
    WalledIn {
        cell: Cell,
        group: usize,
        cells: Option<Shortfall>,
    },
    TooManyPins {
        cell: Cell,
        group: usize,
        pins: Shortfall,
    },
    /// No path joins two pins of one group.
    Parted {
        cell: Cell,
        other: Cell,
        group: usize,
    },
    TooFarApart {
        cell: Cell,
        other: Cell,
        group: usize,
        path: Shortfall,
    },
    OutOfReach {
        cell: Cell,
    },
}

impl Bottleneck {
    pub fn cell(self) -> Cell {
        match self {
            Self::DeadEnds { cut, .. } | Self::SmallPieces { cut, .. } => cut.cell,
            Self::Underserved { cell, .. }
            | Self::Cramped { cell, .. }
            | Self::WalledIn { cell, .. }
            | Self::TooManyPins { cell, .. }
            | Self::Parted { cell, .. }
            | Self::TooFarApart { cell, .. }
            | Self::OutOfReach { cell } => cell,
        }
    }
}

impl Shortfall {
    /// The figures, if they count cells.
    pub fn in_cells(measure: Measure, needed: u64, most: u64) -> Option<Self> {
        (measure == Measure::Size).then_some(Self { needed, most })
    }
}

impl fmt::Display for VertexCut {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "without the cell at {}, the grid is in {}", self.cell, counted(self.pieces, "piece"))
    }
}

impl fmt::Display for Bottleneck {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::DeadEnds { cut, cells } => {
                write!(f, "{cut}, and whole groups within a piece leave the group through that cell ")?;
                match cells {
                    Some(Shortfall { needed, most }) => {
                        write!(f, "at least {needed} cells to cover, with room for {most}")
                    }
                    None => f.write_str("more value to cover than the rule for sums allows"),
                }
            }
            Self::SmallPieces { cut, groups, k } => write!(
                f,
                "{cut}, with room for {}, and the group through that cell can't bring that to {k}",
                counted(groups, "whole group")
            ),
            Self::Underserved { cell, region, pinned, entrances, cells } => {
                write!(
                    f,
                    "every group is pinned, but a region of {} around {cell} has the pins of {} and {}, and \
                     the groups that can get there ",
                    counted(region, "cell"),
                    counted(pinned, "group"),
                    counted(entrances, "entrance")
                )?;
                match cells {
                    Some(Shortfall { most, .. }) => write!(f, "can cover at most {most} of its cells"),
                    None => f.write_str("can't take all of its value"),
                }
            }
            Self::Cramped { cell, group, others, cells } => {
                write!(f, "group {group}, pinned at {cell}, ")?;
                if others > 0 {
                    write!(f, "and {} near it ", counted(others, "other pinned group"))?;
                }
                match cells {
                    Some(Shortfall { needed, most }) => {
                        write!(f, "must cover at least {needed} cells, but can get to only {most}")?;
                    }
                    None => f.write_str("can't get to as much value as the rule for sums asks")?,
                }
                f.write_str(" through the gaps between holes and pins")
            }
            Self::WalledIn { cell, group, cells } => {
                write!(
                    f,
                    "the pin of group {group} at {cell} is walled in by holes, edges or other pins, with "
                )?;
                match cells {
                    Some(Shortfall { needed, most }) => {
                        write!(f, "{} where it needs {needed}", counted(most, "cell"))
                    }
                    None => f.write_str("less value than the rule for sums asks"),
                }
            }
            Self::TooManyPins { cell, group, pins: Shortfall { needed, most } } => write!(
                f,
                "group {group} has {needed} pins, one of them at {cell}, but at most {}",
                counted(most, "cell")
            ),
            Self::Parted { cell, other, group } => write!(
                f,
                "holes or other pins cut every path between the pins of group {group} at {cell} and at {other}"
            ),
            Self::TooFarApart { cell, other, group, path: Shortfall { needed, most } } => write!(
                f,
                "the shortest path between the pins of group {group} at {cell} and at {other} has {needed} \
                 cells, but the group has at most {most}"
            ),
            Self::OutOfReach { cell } => write!(
                f,
                "every group is pinned, and none can get from its pins to the cell at {cell} and stay within \
                 its limits"
            ),
        }
    }
}
