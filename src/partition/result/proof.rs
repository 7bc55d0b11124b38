//! The arguments by which bounds and engines show that there is no partition. They hold numbers and places, and no words.

use super::tally::ValueTally;
use crate::partition::graph::Place;
use crate::partition::rules::{Amount, Measure, Window};
use crate::runtime::Stop;

/// An argument that there is no partition. Amounts are in the user's own units, and `at` is where the trouble is.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Proof {
    /// There are fewer cells than groups.
    TooFewCells { cells: u64 },
    /// Equal shares of a total are no whole numbers.
    Indivisible { measure: Measure, total: u64 },
    /// A group's window holds no whole number.
    EmptyWindow { measure: Measure, group: usize },
    /// A group may only have size 0.
    EmptyGroup { group: usize },
    /// The groups' minimums add up to more than `total`, or their maximums to less. `held` is that sum of minimums or maximums.
    TotalMissed { measure: Measure, held: u128, total: u64 },
    /// With this very heavy cell, a group sums to at least `reach`, above the `allowed` most. Or with this very light cell, it
    /// sums to at most `reach`, below the `allowed` least.
    ExtremeCell { at: Place, value: u64, reach: u64, allowed: u64 },
    /// A group's size forces its sum to be too high or too low: `reach` is the nearest that it can come to the limit `allowed`.
    SizeAgainstSum { group: u32, size: u64, reach: u64, allowed: u64 },
    /// All values leave the same remainder modulo `modulus`, so a group of this size can have none of the allowed sums.
    Remainder { modulus: u32, remainder: u32, size: Window, sum: Window },
    /// With values from `lightest` to `heaviest` in steps of `step`, the groups' possible sums add up to a range that misses
    /// `total`. `held` is the nearer end of that range.
    SumsMissTotal { lightest: u32, heaviest: u32, step: u32, held: u128, total: u64 },

    /// Two cells must be together, but are pinned to different groups.
    TogetherButPinned { at: Place, other: Place },
    /// Cells that must be together hold more than a group may.
    TogetherTooMuch { at: Place, cells: usize, measure: Measure, held: u64, most: u64 },
    /// Two cells must be together, but no path of the `largest` size of a group joins them.
    TogetherTooFar { at: Place, other: Place, largest: u64 },
    /// Two cells must be together, but no path joins them.
    TogetherOnIslands { at: Place, other: Place },
    /// Two cells must be apart, but other rules put them in one group.
    ApartButJoined { at: Place, other: Place },
    /// More cells must be apart from each other than there are groups.
    TooManyApart { at: Place, cells: usize },

    /// One group has pins on two islands.
    PinsOnIslands { at: Place, other: Place, group: u32 },
    /// There are more islands than groups.
    TooManyIslands { islands: u64 },
    /// The islands together hold too many groups or too few: `groups` is the nearest to k that they can come.
    IslandsMissK { islands: u64, groups: u64 },
    /// More islands have no pin than there are `unpinned` groups.
    NoGroupForIsland { at: Place, unpinned: u64 },
    /// No whole number of groups fills an island. `measure` is the rule that shows this alone, if one does.
    IslandIndivisible { at: Place, amount: Amount, measure: Option<Measure> },
    /// The groups that are pinned on an island must take more than its total, or must fill it alone and can't.
    IslandMisfitsPins { at: Place, pinned: u64, measure: Measure, taken: u128, total: u64 },
    /// No choice of groups fills the island of `at` exactly while the remaining groups fill the other islands.
    IslandUnfillable { at: Place, amount: Amount, pinned: u64 },
    /// An unpinned group needs more than any island has room for.
    NoIslandForGroup { at: Place, group: u32, measure: Measure, needed: u64, room: u64 },
    /// The groups can't be dealt out to all islands at once.
    IslandsUnpackable { at: Place, islands: usize },
    /// The chessboard colours of an island differ by more than its groups can make up.
    Colouring { at: Place, more: u64, fewer: u64 },

    /// A group has more pins than it may have cells.
    TooManyPins { at: Place, group: u32, pins: u64, most: u64 },
    /// The shortest path between two pins of a group has more cells than the group may.
    PinsTooFar { at: Place, other: Place, group: u32, path: u64, most: u64 },
    /// No path between two pins of a group avoids the pins of other groups.
    PinsCutOff { at: Place, other: Place, group: u32 },
    /// Too few cells, or too little value, can be reached from a group's pin without crossing the pins of other groups.
    PinWalledIn { at: Place, group: u32, lack: Lack },
    /// All groups are pinned, and none can get to a cell.
    OutOfReach { at: Place },
    /// Taking out one cell leaves pieces. Whole groups within them leave more uncovered than that cell's group can hold.
    CutLeavesTooMuch { at: Place, pieces: u64, lack: Lack },
    /// The pieces that are left when one cell is taken out have room for fewer than the k − 1 other groups.
    CutHoldsTooFew { at: Place, pieces: u64, groups: u64 },
    /// A pinned group and `others` more pinned groups can together reach fewer cells, or less value, than they need.
    GroupsHemmedIn { at: Place, group: u32, others: u64, lack: Lack },
    /// All groups are pinned, and those that can reach some set of cells have too little room to cover it.
    RegionUnserved { at: Place, cells: u64, pinned: u64, entrances: u64, lack: Lack },

    /// So many cells hold `value` or more that some group gets `each` of them, and sums to `least` where `most` is allowed.
    Pigeonholes { at: Place, cells: usize, value: u64, each: usize, least: u64, most: u64, uses_sizes: bool },
    /// The heaviest cells leave too little for the other groups, which each need `needed`.
    HeavyCellsWaste { at: Place, cells: u64, rest: u64, groups: u64, needed: u64 },
    /// The heaviest cells, which have these `values`, can't be assigned to groups within the windows for sums, however the other
    /// cells' total value, `rest`, is shared out.
    HeavyCellsUndealable { at: Place, values: Vec<u64>, rest: u64, uses_sizes: bool },
    /// No cells at all have the size and the sum that some group needs. The size is left out if it plays no part.
    NoComposition { size: Option<Window>, sum: Window },
    /// The map has too few cells of certain values for all groups, or too many.
    ValuesUndealable(Box<ValueTally>),

    /// No valid group holds the cell `at`.
    Uncoverable { at: Place },
    /// Every group has two cells, and some set of this many `cells` has one neighbour too few for each to get a partner.
    TooFewPartners { at: Place, cells: usize },
    /// The valid groups can't cover this many `cells` in an area of high or low values, unless they overlap or strand other
    /// cells.
    CrowdedRegion { at: Place, cells: usize },
    /// Some group must hold at least `count` cells with the value of the cell `like`, and no such group is in a partition.
    NoPlaceForRichGroup { like: Place, count: u64 },
    /// The `cells` in the rows, or the columns, up to the `last` can't be whole groups, whatever straddling groups take of them.
    StraddlersMiss { is_row: bool, last: usize, cells: u64 },
    /// Even fractions of the valid groups can't cover each cell exactly once.
    NoFractionalCover,
    /// A complete search found nothing.
    Exhausted,

    /// Wraps a proof whose values and sums are not the map's own values, but those of a layer, or the cell counts of merged
    /// nodes.
    InQuantity(Measure, Box<Proof>),
    /// The inner proof is about the graph in which neighbours that must be together are one node.
    OnMergedCells(Box<Proof>),
}

/// What groups have too little of, in a proof from pins or narrow passages. It has figures only for sizes, because engines know
/// sums in other units than the user's.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Lack {
    Cells { needed: u64, available: u64 },
    Value(Measure),
}

/// The kind of argument behind a [`Reason`](crate::partition::Reason). See there for an example.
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
    /// The values can't be dealt out to the groups, wherever the cells lie.
    Packing,
    /// Cells that must be together can't be.
    Together,
    /// Cells that must be apart can't be.
    Apart,
}

/// The rules of balance that an argument rests on, so that loosening one of them might help.
#[derive(Clone, Copy)]
pub(super) enum Basis {
    NoBalance,
    Only(Measure),
    SizesAnd(Measure),
    AllRules,
}

impl Basis {
    fn sums(uses_sizes: bool) -> Self {
        if uses_sizes { Self::SizesAnd(Measure::Sum) } else { Self::Only(Measure::Sum) }
    }

    pub(super) fn measure(self) -> Option<Measure> {
        if let Self::Only(measure) | Self::SizesAnd(measure) = self { Some(measure) } else { None }
    }

    pub(super) fn uses(self, measure: Measure) -> bool {
        match self {
            Self::NoBalance => false,
            Self::Only(own) => measure == own,
            Self::SizesAnd(own) => measure == own || measure == Measure::Size,
            Self::AllRules => true,
        }
    }
}

impl Proof {
    /// Marks a proof as being about the quantity `valued`, if it uses sums and `valued` is not the map's own values.
    pub fn about(self, valued: Measure) -> Self {
        let uses_sums = !matches!(self.grounds().2, Basis::NoBalance | Basis::Only(Measure::Size));
        if uses_sums && valued != Measure::Sum { Self::InQuantity(valued, Box::new(self)) } else { self }
    }

    /// Marks an engine's proof as being about the quantity `valued`, but only if it rests on the rule for sums in particular. A
    /// proof that may use every rule is left as it is.
    pub fn on_sums_of(self, valued: Measure) -> Self {
        if self.grounds().2.measure() == Some(Measure::Sum) { self.about(valued) } else { self }
    }

    /// Marks a proof as being about the graph in which neighbours that must be together are one node.
    pub fn on_merged_cells(self) -> Self {
        if self == Self::Exhausted { self } else { Self::OnMergedCells(Box::new(self)) }
    }

    /// The kind of the argument, the place that it names, and the rules that it rests on.
    pub(super) fn grounds(&self) -> (ReasonKind, Option<Place>, Basis) {
        use Basis::{AllRules, NoBalance, Only, SizesAnd};
        use ReasonKind as Kind;
        match *self {
            Self::TooFewCells { .. } => (Kind::Totals, None, NoBalance),
            Self::Indivisible { measure, .. }
            | Self::EmptyWindow { measure, .. }
            | Self::TotalMissed { measure, .. } => (Kind::Totals, None, Only(measure)),
            Self::EmptyGroup { .. } => (Kind::Totals, None, Only(Measure::Size)),
            Self::ExtremeCell { at, value, allowed, .. } => {
                (Kind::ExtremeCell, Some(at), Basis::sums(value <= allowed))
            }
            Self::SizeAgainstSum { .. } | Self::SumsMissTotal { step: 1, .. } => {
                (Kind::Totals, None, AllRules)
            }
            Self::Remainder { remainder, .. } => (Kind::Remainder, None, Basis::sums(remainder > 0)),
            Self::SumsMissTotal { .. } => (Kind::Remainder, None, AllRules),
            Self::TogetherButPinned { at, .. } | Self::TogetherOnIslands { at, .. } => {
                (Kind::Together, Some(at), NoBalance)
            }
            Self::TogetherTooMuch { at, measure, .. } => (Kind::Together, Some(at), Only(measure)),
            Self::TogetherTooFar { at, .. } => (Kind::Together, Some(at), Only(Measure::Size)),
            Self::ApartButJoined { at, .. } | Self::TooManyApart { at, .. } => {
                (Kind::Apart, Some(at), NoBalance)
            }
            Self::PinsOnIslands { at, .. } | Self::NoGroupForIsland { at, .. } => {
                (Kind::Island, Some(at), NoBalance)
            }
            Self::TooManyIslands { .. } => (Kind::Island, None, NoBalance),
            Self::IslandsMissK { .. } => (Kind::Island, None, AllRules),
            Self::IslandIndivisible { at, measure: Some(measure), .. }
            | Self::IslandMisfitsPins { at, measure, .. }
            | Self::NoIslandForGroup { at, measure, .. } => (Kind::Island, Some(at), Only(measure)),
            Self::IslandIndivisible { at, .. }
            | Self::IslandUnfillable { at, .. }
            | Self::IslandsUnpackable { at, .. } => (Kind::Island, Some(at), AllRules),
            Self::Colouring { at, .. } => (Kind::Colouring, Some(at), Only(Measure::Size)),
            Self::PinsCutOff { at, .. } => (Kind::Pins, Some(at), NoBalance),
            Self::TooManyPins { at, .. }
            | Self::PinsTooFar { at, .. }
            | Self::PinWalledIn { at, .. }
            | Self::OutOfReach { at } => (Kind::Pins, Some(at), AllRules),
            Self::CutLeavesTooMuch { at, .. }
            | Self::CutHoldsTooFew { at, .. }
            | Self::GroupsHemmedIn { at, .. }
            | Self::RegionUnserved { at, .. } => (Kind::Bottleneck, Some(at), AllRules),
            Self::Pigeonholes { at, uses_sizes, .. } | Self::HeavyCellsUndealable { at, uses_sizes, .. } => {
                (Kind::Packing, Some(at), Basis::sums(uses_sizes))
            }
            Self::HeavyCellsWaste { at, .. } => (Kind::Packing, Some(at), Only(Measure::Sum)),
            Self::NoComposition { size, .. } => (Kind::Packing, None, Basis::sums(size.is_some())),
            Self::ValuesUndealable(ref tally) => (Kind::Packing, None, Basis::sums(tally.uses_sizes)),
            Self::Uncoverable { at } => (Kind::UncoverableCell, Some(at), AllRules),
            Self::TooFewPartners { at, .. } | Self::CrowdedRegion { at, .. } => {
                (Kind::Crowding, Some(at), AllRules)
            }
            Self::NoPlaceForRichGroup { like, .. } => (Kind::Crowding, Some(like), AllRules),
            Self::StraddlersMiss { .. } => (Kind::Crowding, None, SizesAnd(Measure::Sum)),
            Self::NoFractionalCover => (Kind::Crowding, None, AllRules),
            Self::Exhausted => (Kind::Exhausted, None, AllRules),
            Self::InQuantity(measure, ref inner) => {
                let (kind, place, basis) = inner.grounds();
                (kind, place, if basis.uses(Measure::Size) { SizesAnd(measure) } else { Only(measure) })
            }
            Self::OnMergedCells(ref inner) => inner.grounds(),
        }
    }
}

/// Why an engine ended without a solution.
#[derive(Debug)]
pub enum Ended {
    Refuted(Proof),
    Stopped(Stop),
}

impl Ended {
    /// Splits the two kinds of ending: a stop at a limit becomes the outer error, and a proof that there is no partition the
    /// inner one.
    pub fn split<T>(result: Result<T, Self>) -> Result<Result<T, Proof>, Stop> {
        match result {
            Ok(value) => Ok(Ok(value)),
            Err(Self::Refuted(proof)) => Ok(Err(proof)),
            Err(Self::Stopped(stop)) => Err(stop),
        }
    }

    pub fn map_proof(self, change: impl FnOnce(Proof) -> Proof) -> Self {
        if let Self::Refuted(proof) = self { Self::Refuted(change(proof)) } else { self }
    }
}

impl From<Proof> for Ended {
    fn from(proof: Proof) -> Self {
        Self::Refuted(proof)
    }
}

impl From<Stop> for Ended {
    fn from(stop: Stop) -> Self {
        Self::Stopped(stop)
    }
}
