//! The one error type of the crate.

use std::io;

use crate::graph::{Graph, Node};
use crate::grid::{Cell, Grid};
use crate::grouping::MAX_ITEMS;
use crate::partition::{Measure, Stop, Violations, Wrap};
use crate::text::counted;
use crate::tictactoe::Illegal;

/// A question that makes no sense, text that can't be read, a limit, or a search that was stopped.
///
/// A well-posed question that has no answer is not an error: see [`Outcome`](crate::Outcome).
///
/// ```
/// use equipart::{Error, Grid};
///
/// let error = "1 2\n3 x".parse::<Grid>().unwrap_err();
/// assert!(matches!(error, Error::Text { line: 2, column: 3, .. }));
/// ```
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A grid or board has no rows or no columns.
    #[error("a grid needs at least one row and one column")]
    EmptyGrid,

    /// A grid or board has more than [`Grid::MAX_CELLS`] cells.
    #[error("a grid may have at most {} cells, holes included", Grid::MAX_CELLS)]
    TooManyCells,

    /// A graph has no nodes.
    #[error("a graph needs at least one node")]
    EmptyGraph,

    /// A graph has more than [`Graph::MAX_NODES`] nodes, or more than [`Graph::MAX_EDGES`] edges.
    #[error("a graph may have at most {} nodes and {} edges", Graph::MAX_NODES, Graph::MAX_EDGES)]
    GraphTooLarge,

    /// A graph can't be built: an edge names a node that it does not have, or a name, position or weight makes no sense.
    #[error("{message}")]
    #[non_exhaustive]
    BadNode {
        /// The node's number.
        node: usize,
        /// What is wrong. The wording may change.
        message: String,
    },

    /// Names, positions, labels, a layer or a start do not have one entry for each node of a graph.
    #[error("expected one {what} for each node, {expected} in all, but got {}",
        if .found > .expected { "more".to_owned() } else { .found.to_string() })]
    #[non_exhaustive]
    NodeCount {
        /// What the list of the wrong length holds, such as "name" or "position". The wording may change.
        what: &'static str,
        /// The number of the graph's nodes.
        expected: usize,
        /// The number of entries. An overlong list may be read only up to the first one too many.
        found: usize,
    },

    /// A row is not as long as the first.
    #[error("row {row} has {found} cells, but row 0 has {expected}")]
    #[non_exhaustive]
    RaggedRows {
        /// The row, counted from 0.
        row: usize,
        /// The length of the first row.
        expected: usize,
        /// The length of the row that differs from the first. An overlong row is read only up to the cell limit.
        found: usize,
    },

    /// Text could not be read.
    #[error("line {line}, column {column}: {message}")]
    #[non_exhaustive]
    Text {
        /// The line, counted from 1.
        line: usize,
        /// The character within the line, counted from 1.
        column: usize,
        /// What was found at that line and column, and what to do about it. The wording may change.
        message: String,
    },

    /// Reading or writing failed.
    #[error("{message}")]
    #[non_exhaustive]
    Io {
        /// The kind of the I/O error.
        kind: io::ErrorKind,
        /// The text of the I/O error.
        message: String,
    },

    /// Zero groups were asked for.
    #[error("the number of groups must be at least 1")]
    NoGroups,

    /// A rule's list does not have one entry for each group, or has more than [`Grid::MAX_CELLS`].
    #[error("the rule for {} needs one entry for each group, {expected} in all, but has {}", .measure.subject(),
        if *.found > Grid::MAX_CELLS { "more than any grid has cells".to_owned() } else { .found.to_string() })]
    #[non_exhaustive]
    ListLength {
        /// The quantity that the rule is for.
        measure: Measure,
        /// The number of groups.
        expected: usize,
        /// The number of entries. Counting stops once there are more than any map has places.
        found: usize,
    },

    /// A rule's shares are all 0.
    #[error("the shares in the rule for {} are all 0, so they divide nothing", .measure.subject())]
    #[non_exhaustive]
    ZeroShares {
        /// The quantity that the rule is for.
        measure: Measure,
    },

    /// A rule's percentage is negative, infinite or not a number.
    #[error("the percentage in the rule for {} must be finite and 0 or more, but is {found}", .measure.subject())]
    #[non_exhaustive]
    BadPercentage {
        /// The quantity that the rule is for.
        measure: Measure,
        /// The percentage, as it prints.
        found: String,
    },

    /// A rule's range ends before it starts.
    #[error("the range {min}..={max} in the rule for {} is empty", .measure.subject())]
    #[non_exhaustive]
    EmptyRange {
        /// The quantity that the rule is for.
        measure: Measure,
        /// The start of the range.
        min: u64,
        /// The end of the range.
        max: u64,
    },

    /// A tolerance was put on a range, or on [`Balance::any`](crate::Balance::any).
    #[error("the rule for {} has a tolerance, but a range or `any` has no target to be near", .measure.subject())]
    #[non_exhaustive]
    ToleranceWithoutTarget {
        /// The quantity that the rule is for.
        measure: Measure,
    },

    /// A pin is for a group past the last.
    #[error("the pin at {cell} is for group {group}, but groups count from 0 and the last is {}", .k.saturating_sub(1))]
    #[non_exhaustive]
    PinToMissingGroup {
        /// The pinned cell.
        cell: Cell,
        /// The group that the pin asks for, which does not exist.
        group: usize,
        /// The number of groups.
        k: usize,
    },

    /// One cell is pinned to two groups.
    #[error("the cell at {cell} is pinned to both group {} and group {}", .groups[0], .groups[1])]
    #[non_exhaustive]
    ConflictingPins {
        /// The cell.
        cell: Cell,
        /// The two lowest groups that the cell is pinned to.
        groups: [usize; 2],
    },

    /// A pin, a link or another rule names a cell outside the grid.
    #[error(
        "one {rule} names {cell}, which is outside the {rows}×{cols} grid: rows and columns count from 0"
    )]
    #[non_exhaustive]
    CellOutsideGrid {
        /// The cell.
        cell: Cell,
        /// The kind of rule, such as a pin or a link, that names the cell outside the grid. The wording may change.
        rule: &'static str,
        /// The grid's rows.
        rows: usize,
        /// The grid's columns.
        cols: usize,
    },

    /// A pin, a link or another rule names a hole.
    #[error("one {rule} names {cell}, which is a hole")]
    #[non_exhaustive]
    CellOnHole {
        /// The hole.
        cell: Cell,
        /// The kind of rule, such as a pin or a link, that names the hole. The wording may change.
        rule: &'static str,
    },

    /// A pin, a link or another rule names a node that the graph does not have.
    #[error("one {rule} names node {node}, but the graph has {}, counted from 0", counted(*.nodes as u64, "node"))]
    #[non_exhaustive]
    NodeOutsideGraph {
        /// The node number that the rule gives, which is past the graph's last node.
        node: usize,
        /// The kind of rule, such as a pin or a link, that names the missing node. The wording may change.
        rule: &'static str,
        /// The number of the graph's nodes.
        nodes: usize,
    },

    /// A pin on a graph is for a group past the last.
    #[error("the pin at {node} is for group {group}, but groups count from 0 and the last is {}", .k.saturating_sub(1))]
    #[non_exhaustive]
    NodePinToMissingGroup {
        /// The pinned node.
        node: Node,
        /// The group that the pin asks for, which does not exist.
        group: usize,
        /// The number of groups.
        k: usize,
    },

    /// One node is pinned to two groups.
    #[error("{node} is pinned to both group {} and group {}", .groups[0], .groups[1])]
    #[non_exhaustive]
    ConflictingNodePins {
        /// The pinned node.
        node: Node,
        /// The two lowest groups that the node is pinned to.
        groups: [usize; 2],
    },

    /// Walls rule out every link that could [join](crate::Search::bridges) an island of a graph to the others.
    #[error("walls rule out every link to the island at {node}")]
    #[non_exhaustive]
    NoBridgeToNode {
        /// The island's first node.
        node: Node,
    },

    /// Hexagons are wrapped across an odd number of shifted rows or columns, whose ends don't fit together.
    #[error("these hexagons need an even number of {} to wrap, but there are {len}",
        if *.wrap == Wrap::Vertical { "rows" } else { "columns" })]
    #[non_exhaustive]
    OddWrap {
        /// The direction of wrapping in which the hexagons at the two ends don't fit together.
        wrap: Wrap,
        /// The number of rows or columns.
        len: usize,
    },

    /// Walls rule out every link that could [join](crate::Search::bridges) an island to the others.
    #[error("walls rule out every link to the island at {cell}")]
    #[non_exhaustive]
    NoBridge {
        /// The island's first cell.
        cell: Cell,
    },

    /// A [layer](crate::Search::layer) has other rows or columns than the grid.
    #[error("layer {layer} is {}×{}, but the grid is {}×{}", .found.0, .found.1, .expected.0, .expected.1)]
    #[non_exhaustive]
    LayerShape {
        /// The layer, counted from 0.
        layer: usize,
        /// The grid's rows and columns.
        expected: (usize, usize),
        /// The layer's rows and columns.
        found: (usize, usize),
    },

    /// A layer has a hole where the grid has a cell.
    #[error("layer {layer} has no value at {cell}, where the grid has a cell")]
    #[non_exhaustive]
    LayerHole {
        /// The layer, counted from 0.
        layer: usize,
        /// The first cell of the grid at which the layer has a hole.
        cell: Cell,
    },

    /// A [start](crate::Search::start_from) has other rows or columns than the grid.
    #[error("the start is {}×{}, but the grid is {}×{}: give it holes where the map has grown", .found.0, .found.1, .expected.0, .expected.1)]
    #[non_exhaustive]
    StartShape {
        /// The grid's rows and columns.
        expected: (usize, usize),
        /// The start's rows and columns.
        found: (usize, usize),
    },

    /// [`Objective::Moves`](crate::Objective::Moves) or [`MovesAndBorder`](crate::Objective::MovesAndBorder) was asked for without a
    /// start.
    #[error("moves are counted from a start, but none was given")]
    NoStart,

    /// [`Objective::Cost`](crate::Objective::Cost) was asked for without [`costs`](crate::Search::costs).
    #[error("the cost is to be minimized, but no costs were given")]
    NoCosts,

    /// The sizes of the groups don't add up to the number of items.
    #[error("the group sizes add up to {sum}, but the number of items is {items}")]
    #[non_exhaustive]
    SizeMismatch {
        /// The sum of the sizes.
        sum: u128,
        /// The number of items.
        items: usize,
    },

    /// There are more than 2²⁴ items to group.
    #[error("at most {MAX_ITEMS} items can be grouped, but there are {items}")]
    #[non_exhaustive]
    TooManyItems {
        /// The number of items.
        items: usize,
    },

    /// There are more than 2²⁴ groups to deal items into, and they may be empty.
    #[error("items can be dealt into at most {MAX_ITEMS} groups that may be empty, but there are {groups}")]
    #[non_exhaustive]
    TooManyGroups {
        /// The number of groups.
        groups: usize,
    },

    /// There is not exactly one label for each place of the grid.
    #[error("expected {expected} labels, one for each cell or hole, but got {}",
        if .found > .expected { "more".to_owned() } else { .found.to_string() })]
    #[non_exhaustive]
    LabelCount {
        /// The grid's rows times its columns.
        expected: usize,
        /// The labels read. Reading ends at the first one too many.
        found: usize,
    },

    /// A hole has a label, or a cell has none.
    #[error("the label at {cell} does not fit the grid: a hole takes `None`, and a cell a group")]
    #[non_exhaustive]
    MisplacedLabel {
        /// The first cell or hole whose label does not fit.
        cell: Cell,
    },

    /// Labels skip a group's number.
    #[error("nothing is in group {group}, though a later group is used: number groups from 0, without gaps")]
    #[non_exhaustive]
    SkippedGroup {
        /// The lowest group number that no label has.
        group: usize,
    },

    /// A partition breaks a rule. This is how `?` carries the result of
    /// [`Search::verify`](crate::Search::verify).
    #[error("{violations}")]
    #[non_exhaustive]
    InvalidPartition {
        /// Every broken rule.
        violations: Violations,
    },

    /// A partition of a graph breaks a rule. This is how `?` carries the result of [`Search::verify`](crate::Search::verify).
    #[error("{violations}")]
    #[non_exhaustive]
    InvalidGraphPartition {
        /// Every broken rule.
        violations: Violations<Node>,
    },

    /// No game reaches a board. This is how `?` carries the result of
    /// [`Rules::check`](crate::tictactoe::Rules::check).
    #[error("{illegal}")]
    #[non_exhaustive]
    IllegalBoard {
        /// The broken rule.
        illegal: Illegal,
    },

    /// A move can't be [played](crate::tictactoe::Position::play).
    #[error("no move can be made at {cell}: {why}")]
    #[non_exhaustive]
    IllegalMove {
        /// The cell.
        cell: Cell,
        /// Why no move can be made at the cell. The wording may change.
        why: &'static str,
    },

    /// A search ended before it had an answer. This says nothing about whether there is one.
    #[error("the search was stopped: {why}{}", .advice.0)]
    #[non_exhaustive]
    Stopped {
        /// What stopped the search.
        why: Stop,
        #[doc(hidden)]
        advice: Advice,
    },
}

/// The advice that ends the message of `Error::Stopped`. It is only wording, so it is ignored when errors are compared.
#[derive(Debug, Clone, Copy, Eq)]
pub struct Advice(pub(crate) &'static str);

impl PartialEq for Advice {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::Io { kind: error.kind(), message: error.to_string() }
    }
}

impl From<Violations> for Error {
    fn from(violations: Violations) -> Self {
        Self::InvalidPartition { violations }
    }
}

impl From<Violations<Node>> for Error {
    fn from(violations: Violations<Node>) -> Self {
        Self::InvalidGraphPartition { violations }
    }
}

impl From<Illegal> for Error {
    fn from(illegal: Illegal) -> Self {
        Self::IllegalBoard { illegal }
    }
}

impl From<Stop> for Error {
    fn from(why: Stop) -> Self {
        Self::Stopped { why, advice: Advice("") }
    }
}
