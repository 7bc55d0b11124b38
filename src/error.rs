//! The one error type of the crate.

use std::io;

use crate::grid::{Cell, Grid};
use crate::grouping::MAX_ITEMS;
use crate::partition::{Stop, Violations};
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

    /// A row is not as long as the first.
    #[error("row {row} has {found} cells, but row 0 has {expected}")]
    #[non_exhaustive]
    RaggedRows {
        /// The row, counted from 0.
        row: usize,
        /// The length of the first row.
        expected: usize,
        /// The length of this row. An overlong row is read only up to the cell limit.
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
        /// What was found there, and what to do about it. The wording may change.
        message: String,
    },

    /// Reading or writing failed.
    #[error("{message}")]
    #[non_exhaustive]
    Io {
        /// The kind of the I/O error.
        kind: io::ErrorKind,
        /// Its text.
        message: String,
    },

    /// Zero groups were asked for.
    #[error("the number of groups must be at least 1")]
    NoGroups,

    /// The sizes of the groups don't add up to the number of items.
    #[error("the group sizes add up to {sum}, but the number of items is {items}")]
    #[non_exhaustive]
    SizeMismatch {
        /// The sum of the sizes.
        sum: u128,
        /// The number of items.
        items: usize,
    },

    /// There are more than [`MAX_ITEMS`] items to group.
    #[error("at most {MAX_ITEMS} items can be grouped, but there are {items}")]
    #[non_exhaustive]
    TooManyItems {
        /// The number of items.
        items: usize,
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
        /// Where.
        cell: Cell,
    },

    /// Labels skip a group's number.
    #[error(
        "no cell is in group {group}, though a later group has cells: number groups from 0, without gaps"
    )]
    #[non_exhaustive]
    SkippedGroup {
        /// The lowest number that is not used.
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

    /// No game reaches a board. This is how `?` carries the result of
    /// [`Rules::check`](crate::tictactoe::Rules::check).
    #[error("{illegal}")]
    #[non_exhaustive]
    IllegalBoard {
        /// The broken rule.
        illegal: Illegal,
    },

    /// A search ended before it had an answer. This says nothing about whether there is one.
    #[error("the search was stopped: {why}")]
    #[non_exhaustive]
    Stopped {
        /// What stopped it.
        why: Stop,
    },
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

impl From<Illegal> for Error {
    fn from(illegal: Illegal) -> Self {
        Self::IllegalBoard { illegal }
    }
}

impl From<Stop> for Error {
    fn from(why: Stop) -> Self {
        Self::Stopped { why }
    }
}
