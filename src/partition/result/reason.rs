//! Why there is no partition.
//!
//! A bound or an engine states its argument as a [`Proof`], which holds numbers and places, and no words. [`Reason::new`] turns
//! that into what the user gets: [`Proof::grounds`] sorts it by kind, and [`Sentence`] words it for a grid or for a graph.

use std::fmt;

use super::tally::{ValueTally, group_with};
use crate::Cell;
use crate::partition::graph::{Place, Site};
use crate::partition::rules::{Amount, CheckedRules, Measure, Quantity, Window};
use crate::runtime::Stop;
use crate::text::counted;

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
    kind: ReasonKind,
    measure: Option<Measure>,
    site: Option<Site>,
    /// The argument, followed by hints at what the user may have overlooked.
    text: String,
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
    /// The values can't be dealt out to the groups, wherever the cells lie.
    Packing,
    /// Cells that must be together can't be.
    Together,
    /// Cells that must be apart can't be.
    Apart,
}

impl Reason {
    pub(crate) fn new(proof: &Proof, rules: &CheckedRules) -> Self {
        let (kind, place, basis) = proof.grounds();
        let text = format!("{}{}", Sentence { proof, rules }, hints(basis, rules));
        Self { kind, measure: basis.measure(), site: place.map(|place| rules.site(place)), text }
    }

    /// The kind of argument.
    #[must_use]
    pub fn kind(&self) -> ReasonKind {
        self.kind
    }

    /// The rule that can't be met, if the argument rests on just one. It may also use the rule for sizes.
    #[must_use]
    pub fn measure(&self) -> Option<Measure> {
        self.measure
    }

    /// On a grid, the cell where the trouble is, if the argument names one.
    #[must_use]
    pub fn cell(&self) -> Option<Cell> {
        if let Some(Site::Cell(cell)) = self.site { Some(cell) } else { None }
    }

    /// On a graph, the node where the trouble is, if the argument names one.
    #[must_use]
    pub fn node(&self) -> Option<usize> {
        if let Some(Site::Node(node)) = &self.site { Some(node.number()) } else { None }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// Sentences that tell the user of any default rule or rounding that a proof rests on. People who set the rule for sizes forget
/// that the one for sums still holds, and the other way round.
fn hints(basis: Basis, rules: &CheckedRules) -> String {
    let is_forgotten = |measure| basis.uses(measure) && rules.quantity(measure).is_default;
    let defaults = match (is_forgotten(Measure::Size), is_forgotten(Measure::Sum)) {
        (true, true) => " (sizes and sums must be equal, by default)",
        (true, false) => " (sizes must be equal, by default)",
        (false, true) => " (sums must be equal, by default)",
        (false, false) => "",
    };
    let is_used = |quantity: &&Quantity| basis.uses(quantity.measure) && quantity.can_bind();
    let mut used_values =
        rules.valued().iter().filter(is_used).filter_map(|quantity| quantity.values.as_ref());
    let Some(rounded) = used_values.find(|values| values.source().is_rounded) else {
        return defaults.to_owned();
    };
    let decimals = counted(rounded.source().decimals.into(), "decimal");
    format!("{defaults}; the values were rounded to {decimals}, which may be the cause: allow a tolerance")
}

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
    /// The valid groups can't cover this many `cells` of a peak or a lowland, unless they overlap or strand other cells.
    CrowdedRegion { at: Place, cells: usize },
    /// Some group must hold at least `count` cells with the value of the cell `like`, and no such group is in a partition.
    NoPlaceForRichGroup { like: Place, count: u64 },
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

/// The rules of balance that an argument rests on, so that loosening one of them might help.
#[derive(Clone, Copy)]
enum Basis {
    NoBalance,
    Only(Measure),
    SizesAnd(Measure),
    AllRules,
}

impl Basis {
    fn sums(uses_sizes: bool) -> Self {
        if uses_sizes { Self::SizesAnd(Measure::Sum) } else { Self::Only(Measure::Sum) }
    }

    fn measure(self) -> Option<Measure> {
        if let Self::Only(measure) | Self::SizesAnd(measure) = self { Some(measure) } else { None }
    }

    fn uses(self, measure: Measure) -> bool {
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
    fn grounds(&self) -> (ReasonKind, Option<Place>, Basis) {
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

/// A message about the heaviest cells lists up to this many values. Of more, it gives only the first and the last.
const MOST_LISTED: usize = 12;

/// Displays a proof as an English sentence, which speaks of cells for a grid and of nodes for a graph.
struct Sentence<'a> {
    proof: &'a Proof,
    rules: &'a CheckedRules,
}

/// How a sentence names a lower bound, or else an upper one.
fn least_or_most(is_least: bool) -> &'static str {
    if is_least { "at least" } else { "at most" }
}

impl fmt::Display for Sentence<'_> {
    #[expect(clippy::too_many_lines, reason = "a table with one sentence for each proof")]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rules = self.rules;
        let k = rules.k;
        let either = |on_grid, on_graph| if rules.is_on_graph() { on_graph } else { on_grid };
        let cell = either("cell", "node");
        let grid = either("grid", "graph");
        let count = |cells| counted(cells, cell);
        let site = |place| rules.site(place);
        // A grid's site reads "row 1, column 2", and needs words before it that a graph's "node 7" does not.
        let the_cell = |place| format!("{}{}", either("the cell at ", ""), site(place));
        let among = |place| format!("{}{} among them", either("the one at ", ""), site(place));
        let both = |one, other| format!("{} and {}{}", site(one), either("at ", ""), site(other));
        let the_cells = |one, other| format!("{}{}", either("the cells at ", ""), both(one, other));
        let island = |place, Amount { size, sum }| {
            format!("the island at {}, with {} and a sum of {sum}", site(place), count(size))
        };
        let without = |place, pieces| {
            format!("without {}, the {grid} is in {}", the_cell(place), counted(pieces, "piece"))
        };
        let miscount = |islands, groups| {
            let limit = least_or_most(groups > k as u64);
            let pieces = counted(islands, "piece");
            format!("the {grid} is in {pieces}, which hold {limit} {}, not {k}", counted(groups, "group"))
        };
        let sums_to = |reach, allowed| {
            let [limit, other_limit] = [reach > allowed, reach < allowed].map(least_or_most);
            format!("sums to {limit} {reach}, but must sum to {other_limit} {allowed}")
        };
        match *self.proof {
            Proof::TooFewCells { cells } => {
                write!(f, "{} can't make {}", count(cells), counted(k as u64, "group"))
            }
            Proof::Indivisible { measure: Measure::Size, total } => {
                write!(f, "the number of {cell}s, {total}, does not divide by {k}")
            }
            Proof::Indivisible { total, .. } => write!(f, "the total {total} does not divide by {k}"),
            Proof::EmptyWindow { measure, group } => write!(
                f,
                "no whole {} is near enough to the target of group {group}: round the rule (`rounded`, or `~` after \
                 its text), or widen it",
                measure.noun()
            ),
            Proof::EmptyGroup { group } => {
                write!(f, "the rule for sizes gives group {group} no {cell}s, but groups are never empty")
            }
            Proof::TotalMissed { measure, held, total } => {
                let noun = measure.noun();
                let limit = least_or_most(held > u128::from(total));
                write!(f, "the rule for {noun}s adds up to {limit} {held}, but the {grid} has {total}")
            }
            Proof::ExtremeCell { at, value, reach, allowed } => {
                let sums = sums_to(reach, allowed);
                write!(
                    f,
                    "{} holds {value}, so its group {sums} for all groups to meet the rule",
                    the_cell(at)
                )
            }
            Proof::SizeAgainstSum { group, size, reach, allowed } => {
                let limit = least_or_most(reach > allowed);
                write!(f, "group {group} has {limit} {}, so it {}", count(size), sums_to(reach, allowed))
            }
            Proof::Remainder { modulus, remainder: 0, sum, .. } => {
                write!(f, "every value is a multiple of {modulus}, so no group can sum to {sum}")
            }
            Proof::Remainder { modulus, remainder, size, sum } => write!(
                f,
                "every value is {remainder} more than a multiple of {modulus}, so no group of size {size} can sum \
                 to {sum}"
            ),
            Proof::SumsMissTotal { lightest, heaviest, step, held, total } => {
                match step {
                    0 => write!(f, "every value is {lightest}")?,
                    1 => write!(f, "the values run from {lightest} to {heaviest}")?,
                    _ => write!(f, "the values run from {lightest} to {heaviest} in steps of {step}")?,
                }
                let limit = least_or_most(held > u128::from(total));
                write!(
                    f,
                    ", so groups that meet the rules sum to {limit} {held} together, but the {grid} has {total}"
                )
            }
            Proof::TogetherButPinned { at, other } => {
                write!(f, "{} must be together, but are pinned to different groups", the_cells(at, other))
            }
            Proof::TogetherTooMuch { at, cells, measure, held, most } => {
                write!(f, "{cells} {cell}s must be together, {}, which gives their group ", among(at))?;
                write!(f, "a {} of at least {held}, but it may have no more than {most}", measure.noun())
            }
            Proof::TogetherTooFar { at, other, largest } => {
                write!(f, "{} must be together, but ", the_cells(at, other))?;
                write!(f, "no path of {} or fewer joins them, and no group is larger", count(largest))
            }
            Proof::TogetherOnIslands { at, other } => {
                write!(f, "{} must be together, but lie on different islands", the_cells(at, other))
            }
            Proof::ApartButJoined { at, other } => write!(
                f,
                "{} must be apart, but `together` or pins put them in one group",
                the_cells(at, other)
            ),
            Proof::TooManyApart { at, cells } => {
                let groups = counted(k as u64, "group");
                write!(f, "{cells} {cell}s, {}, must all be apart, which {groups} can't do", among(at))
            }
            Proof::PinsOnIslands { at, other, group } => {
                write!(f, "group {group} is pinned at {}, which are on different islands", both(at, other))
            }
            Proof::TooManyIslands { islands } => f.write_str(&miscount(islands, islands)),
            Proof::IslandsMissK { islands, groups } => f.write_str(&miscount(islands, groups)),
            Proof::NoGroupForIsland { at, unpinned: 0 } => {
                write!(f, "every group is pinned elsewhere, so none is left for the island at {}", site(at))
            }
            Proof::NoGroupForIsland { at, unpinned } => {
                write!(
                    f,
                    "at least {} islands have no pin, the one at {} among them, ",
                    unpinned + 1,
                    site(at)
                )?;
                write!(f, "but that leaves them only {}", counted(unpinned, "unpinned group"))
            }
            Proof::IslandIndivisible { at, amount, .. } => {
                write!(f, "{}, can't hold whole groups", island(at, amount))
            }
            Proof::IslandMisfitsPins { at, pinned, measure, taken, total } => {
                let is_over = taken > u128::from(total);
                write!(f, "the island at {} has a {} of {total}, ", site(at), measure.noun())?;
                write!(
                    f,
                    "but the {} pinned on it must take {} ",
                    counted(pinned, "group"),
                    least_or_most(is_over)
                )?;
                write!(f, "{taken}{}", if is_over { "" } else { ", and no group is unpinned" })
            }
            Proof::IslandUnfillable { at, amount, pinned: 0 } => {
                write!(f, "no choice of groups fills {}", island(at, amount))
            }
            Proof::IslandUnfillable { at, amount, pinned } => {
                let groups = counted(pinned, "group");
                write!(f, "no choice of groups fills {}, given the {groups} pinned on it", island(at, amount))
            }
            Proof::NoIslandForGroup { at, group, measure, needed, room } => {
                write!(f, "group {group} needs a {} of at least {needed}, ", measure.noun())?;
                write!(f, "but no island has room for more than {room}, as the one at {} does", site(at))
            }
            Proof::IslandsUnpackable { at, islands } => {
                write!(f, "the groups can't be dealt out to fill all {islands} islands at once, ")?;
                write!(f, "the one at {} among them", site(at))
            }
            Proof::Colouring { at, more, fewer } => write!(
                f,
                "coloured like a chessboard, the piece at {} has {more} {cell}s of one colour and {fewer} of the \
                 other, and connected groups of the allowed sizes can't make up that difference",
                site(at)
            ),
            Proof::TooManyPins { at, group, pins, most } => write!(
                f,
                "group {group} has {pins} pins, one of them at {}, but at most {}",
                site(at),
                count(most)
            ),
            Proof::PinsTooFar { at, other, group, path, most } => {
                write!(f, "the shortest path between the pins of group {group} at {} ", both(at, other))?;
                write!(f, "has {path} {cell}s, but the group has at most {most}")
            }
            Proof::PinsCutOff { at, other, group } => {
                let obstacles = either("walls, holes or other pins", "walls or other pins");
                write!(
                    f,
                    "{obstacles} cut every path between the pins of group {group} at {}",
                    both(at, other)
                )
            }
            Proof::PinWalledIn { at, group, lack } => {
                let obstacles = either("walls, holes, edges or other pins", "other pins");
                write!(f, "the pin of group {group} at {} is walled in by {obstacles}, with ", site(at))?;
                match lack {
                    Lack::Cells { needed, available } => {
                        write!(f, "{} where it needs {needed}", count(available))
                    }
                    Lack::Value(measure) => {
                        write!(f, "less value than the rule for {} asks", measure.subject())
                    }
                }
            }
            Proof::OutOfReach { at } => {
                write!(f, "every group is pinned, and none can get from its pins to {} ", the_cell(at))?;
                write!(f, "and stay within its limits")
            }
            Proof::CutLeavesTooMuch { at, pieces, lack } => {
                write!(
                    f,
                    "{}, and whole groups within a piece leave the group through that {cell} ",
                    without(at, pieces)
                )?;
                match lack {
                    Lack::Cells { needed, available } => {
                        write!(f, "at least {needed} {cell}s to cover, with room for {available}")
                    }
                    Lack::Value(_) => write!(f, "more value than it may hold"),
                }
            }
            Proof::CutHoldsTooFew { at, pieces, groups } => {
                write!(f, "{}, with room for {}, ", without(at, pieces), counted(groups, "whole group"))?;
                write!(f, "and the group through that {cell} can't bring that to {k}")
            }
            Proof::GroupsHemmedIn { at, group, others, lack } => {
                write!(f, "group {group}, pinned at {}, ", site(at))?;
                if others > 0 {
                    write!(f, "and {} near it ", counted(others, "other pinned group"))?;
                }
                match lack {
                    Lack::Cells { needed, available } => {
                        write!(f, "must cover at least {needed} {cell}s, but can get to only {available}")?;
                    }
                    Lack::Value(measure) => {
                        write!(f, "can't get to as much value as the rule for {} asks", measure.subject())?;
                    }
                }
                write!(
                    f,
                    " through {}",
                    either("the gaps between holes and pins or walls", "the edges around")
                )
            }
            Proof::RegionUnserved { at, cells, pinned, entrances, lack } => {
                write!(f, "every group is pinned, but a region of {} around {} ", count(cells), site(at))?;
                write!(
                    f,
                    "has the pins of {} and {}, ",
                    counted(pinned, "group"),
                    counted(entrances, "entrance")
                )?;
                write!(f, "and the groups that can get there ")?;
                match lack {
                    Lack::Cells { available, .. } => {
                        write!(f, "can cover at most {available} of its {cell}s")
                    }
                    Lack::Value(_) => write!(f, "can't take all of its value"),
                }
            }
            Proof::Pigeonholes { cells, value, each, least, most, .. } => {
                write!(
                    f,
                    "{cells} {cell}s hold {value} or more, so one of the {k} groups has {each} of them "
                )?;
                write!(f, "and {}", sums_to(least, most))
            }
            Proof::HeavyCellsWaste { cells, rest, groups, needed, .. } => {
                write!(f, "without the {}, {rest} is left ", counted(cells, &format!("heaviest {cell}")))?;
                write!(f, "for at least {}, but each must sum to at least {needed}", counted(groups, "group"))
            }
            Proof::HeavyCellsUndealable { ref values, rest, .. } => {
                let listed = match values[..] {
                    [first, .., last] if values.len() > MOST_LISTED => format!("{first} down to {last}"),
                    _ => values.iter().map(u64::to_string).collect::<Vec<_>>().join(", "),
                };
                write!(
                    f,
                    "however the {} heaviest {cell}s ({listed}) are dealt out, some group gets more ",
                    values.len()
                )?;
                write!(
                    f,
                    "than its rule allows, or the {rest} in the other {cell}s can't make up what the groups lack"
                )
            }
            Proof::NoComposition { size, sum } => {
                write!(f, "there is no {}, even if its {cell}s need not touch", group_with(size, sum, cell))
            }
            Proof::ValuesUndealable(ref tally) => f.write_str(&tally.sentence(k, cell, grid)),
            Proof::Uncoverable { at } => write!(f, "no valid group can hold {}", the_cell(at)),
            Proof::TooFewPartners { at, cells } => {
                let partners = counted(cells as u64 - 1, "neighbour");
                write!(f, "{cells} {cell}s, {}, have only {partners} to pair with", among(at))
            }
            Proof::CrowdedRegion { at, cells: 1 } => write!(
                f,
                "no valid group that holds {} leaves a rest that the other groups can cover",
                the_cell(at)
            ),
            Proof::CrowdedRegion { at, cells } => {
                write!(
                    f,
                    "the valid groups can't cover {cells} {cell}s, {}, unless they overlap ",
                    among(at)
                )?;
                write!(f, "or cut off a piece that whole groups can't fill")
            }
            Proof::NoPlaceForRichGroup { like, count } => {
                write!(
                    f,
                    "some group must hold at least {count} {cell}s with the value of {}, ",
                    the_cell(like)
                )?;
                write!(f, "and no such group leaves a rest that the other groups can cover")
            }
            Proof::NoFractionalCover => write!(
                f,
                "the valid groups can't cover every {cell} exactly once, even if they are taken in fractions"
            ),
            Proof::Exhausted => write!(f, "the search was exhausted: no split meets every rule"),
            Proof::InQuantity(Measure::Size, ref proof) => {
                write!(f, "with their number for its value, {}", Sentence { proof, rules })
            }
            Proof::InQuantity(measure, ref proof) => {
                write!(f, "{}{}", measure.preface(), Sentence { proof, rules })
            }
            Proof::OnMergedCells(ref proof) => write!(
                f,
                "counting neighbours that must be together as one {cell}, {}",
                Sentence { proof, rules }
            ),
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
