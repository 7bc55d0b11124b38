//! Why there is no partition.

use std::fmt;

use crate::Cell;
use crate::partition::graph::{Site, in_graph_words};
use crate::partition::rules::{CheckedRules, Measure, Pair, Quantity};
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
    cause: Cause,
    /// What the user may have overlooked.
    hints: String,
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
    /// The heaviest cells can't be dealt out to the groups, wherever they lie.
    Packing,
    /// Cells that must be together can't be.
    Together,
    /// Cells that must be apart can't be.
    Apart,
}

/// A proof, as the engine that found it states it. [`cause!`] makes one.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Cause {
    kind: ReasonKind,
    sentence: String,
    site: Option<Site>,
    measure: Option<Measure>,
    /// The quantity whose values and sums the argument is about.
    valued: Measure,
    /// Whether the argument uses the rule for sizes, and that of `valued`, so that loosening one might help.
    rests_on: Pair<bool>,
}

/// A [`Cause`] from the name of a [`ReasonKind`] and a sentence, which is written as for `format!`.
macro_rules! cause {
    ($kind:ident, $($sentence:tt)+) => {
        $crate::partition::result::Cause::new($crate::partition::result::ReasonKind::$kind, format!($($sentence)+))
    };
}

pub(crate) use cause;

impl Cause {
    pub fn new(kind: ReasonKind, sentence: String) -> Self {
        Self {
            kind,
            sentence,
            site: None,
            measure: None,
            valued: Measure::Sum,
            rests_on: Pair::from_fn(|_| true),
        }
    }

    pub fn exhausted() -> Self {
        cause!(Exhausted, "the search was exhausted: no split meets every rule")
    }

    pub fn uncoverable(cell: Site) -> Self {
        cause!(UncoverableCell, "no valid group can hold the cell at {cell}").at(cell)
    }

    /// Names the place.
    pub fn at(self, site: Site) -> Self {
        Self { site: Some(site), ..self }
    }

    /// Says that one rule can't be met.
    pub fn on(self, measure: Measure) -> Self {
        Self { measure: Some(measure), rests_on: Pair::from_fn(|other| other == measure), ..self }
    }

    /// Says which quantity the values and sums of the argument belong to.
    pub fn about(mut self, valued: Measure) -> Self {
        match valued {
            Measure::Layer(_) if self.rests_on.sum => (self.measure, self.valued) = (Some(valued), valued),
            Measure::Size if self.rests_on.sum => {
                self.sentence.insert_str(0, "with their number for its value, ");
                return self.on(Measure::Size);
            }
            _ => {}
        }
        self
    }

    /// Says that the argument is about a merged graph.
    pub fn on_merged_cells(mut self) -> Self {
        if self.kind != ReasonKind::Exhausted {
            self.sentence.insert_str(0, "counting neighbours that must be together as one cell, ");
        }
        self
    }

    /// The same, if the argument rests on one quantity alone. Others may use every rule.
    pub fn on_sums_of(self, valued: Measure) -> Self {
        if self.measure == Some(Measure::Sum) { self.about(valued) } else { self }
    }

    /// Says whether the argument uses the rule for sizes.
    pub fn given_sizes(mut self, uses_sizes: bool) -> Self {
        self.rests_on.size = uses_sizes;
        self
    }

    /// Says that the argument uses no rule for a quantity.
    pub fn under_any_balance(self) -> Self {
        Self { rests_on: Pair::default(), ..self }
    }
}

/// How a sentence names a lower bound, or else an upper one.
pub fn least_or_most(is_least: bool) -> &'static str {
    if is_least { "at least" } else { "at most" }
}

impl Reason {
    pub(crate) fn new(mut cause: Cause, rules: &CheckedRules) -> Self {
        if rules.is_on_graph() {
            cause.sentence = in_graph_words(&cause.sentence);
        }
        // People who set one rule forget that the other still holds.
        let is_forgotten = |measure| cause.rests_on[measure] && rules.quantity(measure).is_default;
        let mut hints = match (is_forgotten(Measure::Size), is_forgotten(cause.valued)) {
            (true, true) => " (sizes and sums must be equal, by default)",
            (true, false) => " (sizes must be equal, by default)",
            (false, true) => " (sums must be equal, by default)",
            (false, false) => "",
        }
        .to_owned();
        let is_used = |quantity: &&Quantity| {
            cause.rests_on.sum
                && quantity.can_bind()
                && cause.measure.is_none_or(|measure| measure == quantity.measure)
        };
        let mut sources = rules
            .valued()
            .iter()
            .filter(is_used)
            .filter_map(|quantity| Some(quantity.values.as_ref()?.source()));
        if let Some(source) = sources.find(|source| source.is_rounded) {
            let decimals = counted(source.decimals.into(), "decimal");
            hints = format!(
                "{hints}; the values were rounded to {decimals}, which may be the cause: allow a tolerance"
            );
        }
        Self { cause, hints }
    }

    /// The kind of argument.
    #[must_use]
    pub fn kind(&self) -> ReasonKind {
        self.cause.kind
    }

    /// The rule that can't be met, if the argument rests on just one. It may also use the rule for sizes.
    #[must_use]
    pub fn measure(&self) -> Option<Measure> {
        self.cause.measure
    }

    /// On a grid, the cell where the trouble is, if the argument names one.
    #[must_use]
    pub fn cell(&self) -> Option<Cell> {
        if let Some(Site::Cell(cell)) = self.cause.site { Some(cell) } else { None }
    }

    /// On a graph, the node where the trouble is, if the argument names one.
    #[must_use]
    pub fn node(&self) -> Option<usize> {
        if let Some(Site::Node(node)) = &self.cause.site { Some(node.number()) } else { None }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.cause, self.hints)
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.valued.preface(), self.sentence)
    }
}

/// Why an engine ended without a solution.
#[derive(Debug)]
pub enum Ended {
    Refuted(Cause),
    Stopped(Stop),
}

impl Ended {
    /// Sets a stop apart from a proof.
    pub fn split<T>(result: Result<T, Self>) -> Result<Result<T, Cause>, Stop> {
        match result {
            Ok(value) => Ok(Ok(value)),
            Err(Self::Refuted(cause)) => Ok(Err(cause)),
            Err(Self::Stopped(stop)) => Err(stop),
        }
    }

    pub fn map_cause(self, change: impl FnOnce(Cause) -> Cause) -> Self {
        if let Self::Refuted(cause) = self { Self::Refuted(change(cause)) } else { self }
    }
}

impl From<Cause> for Ended {
    fn from(cause: Cause) -> Self {
        Self::Refuted(cause)
    }
}

impl From<Stop> for Ended {
    fn from(stop: Stop) -> Self {
        Self::Stopped(stop)
    }
}
