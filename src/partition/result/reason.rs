//! Why there is no partition, as the user is told.
//!
//! [`Reason::new`] takes the [`Proof`] of a bound or an engine. [`Proof::grounds`] sorts it by kind, and [`Sentence`] words it.

use std::fmt;

use super::proof::{Basis, Proof, ReasonKind};
use super::sentence::Sentence;
use crate::Cell;
use crate::partition::graph::Site;
use crate::partition::rules::{CheckedRules, Measure, Quantity};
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
