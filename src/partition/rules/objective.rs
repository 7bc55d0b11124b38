//! What can be minimized.

/// What [`Search::minimize`](crate::Search::minimize) makes as small as it can.
///
/// A group's *deviation* is how far its amount lies outside the floor and the ceiling of its target, so 0 means as
/// even as whole numbers allow. While a deviation is minimized, an exact rule for that amount (`equal`, shares or a
/// list, rounded or not) only gives the targets. A tolerance or a range stays a hard limit. `any` and ranges aim at
/// total / k. Every other rule holds as ever.
///
/// The value and the bound of a deviation, or of the imbalance, concern the worst group. Once that can't improve, the search goes
/// on to even out the others, worst first.
///
/// ```
/// use equipart::{Grid, Objective, Search};
///
/// let best = Search::new(&Grid::filled(5, 5, 1)?, 5).minimize(Objective::Border)?;
/// assert_eq!((best.value(), best.is_optimal()), (Some(16), true));
/// # Ok::<(), equipart::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Objective {
    /// The largest deviation of a group's size.
    SizeDeviation,
    /// The largest deviation of a group's sum.
    SumDeviation,
    /// What the pairs of neighbours in different groups cost: [`Partition::border_cost`](crate::Partition::border_cost).
    Border,
    /// The cells whose group differs from the one that they have in the [start](crate::Search::start_from). A cell
    /// that is a hole there does not count.
    Moves,
    /// The worst deviation in any quantity that has an exact rule, in millionths of its target: the greatest
    /// ⌈10⁶ × deviation / max(1, ⌈target⌉)⌉. Every exact rule then only gives targets, so use it to make several
    /// quantities fair at once.
    Imbalance,
    /// The sum of the [`costs`](crate::Search::costs) of all places in their groups.
    Cost,
}
