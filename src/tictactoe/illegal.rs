//! Why no game reaches a board.

use std::fmt;

use super::{Line, Player};
use crate::text::counted;

/// Why no game reaches a board. Of several broken rules, this is the first in the order of the variants.
///
/// Which lines are named, where there is a choice, may change from one release to the next.
///
/// ```
/// use equipart::tictactoe::{Illegal, Player, Rules};
///
/// let illegal = Rules::new().check(&"OOO/XX./X..".parse()?).unwrap_err();
/// assert!(matches!(illegal, Illegal::PlayAfterWin { winner: Player::O, .. }));
/// assert_eq!(
///     illegal.to_string(),
///     "X moved after O had won with the line from row 0, column 0 to row 0, column 2"
/// );
/// # Ok::<(), equipart::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Illegal {
    /// The rules set the length of a winning line to 0.
    ZeroLineLength,

    /// The first player has neither as many marks as the second, nor one more.
    #[non_exhaustive]
    MarkCounts {
        /// Who moves first.
        first: Player,
        /// The number of O's marks.
        o: usize,
        /// The number of X's marks.
        x: usize,
    },

    /// Both players have a line.
    #[non_exhaustive]
    BothWon {
        /// A line of O.
        o: Line,
        /// A line of X.
        x: Line,
    },

    /// The player who has a line is not the one who moved last.
    #[non_exhaustive]
    PlayAfterWin {
        /// Who has a line.
        winner: Player,
        /// One of the winner's lines.
        line: Line,
    },

    /// No cell is in all of the winner's lines, so one of them was complete before the last move.
    /// Two or three lines always show it.
    #[non_exhaustive]
    NoSingleLastMove {
        /// Who has the lines.
        winner: Player,
        /// One of the winner's lines.
        first: Line,
        /// Another of the winner's lines.
        second: Line,
        /// If `first` and `second` meet, a line that misses the cells that they share.
        third: Option<Line>,
    },

    /// Under [`Rules::exactly`](super::Rules::exactly): in whatever order a player's marks were made, a run of
    /// just the winning length would have ended the game sooner.
    #[non_exhaustive]
    UnavoidableWin {
        /// Who would have won.
        winner: Player,
        /// Part of one of the winner's crossing runs, which no order of moves can complete without an earlier win.
        line: Line,
    },

    /// Under [`Rules::exactly`](super::Rules::exactly): the search for an order of the moves reached its limit.
    /// Unlike the other variants, this proves nothing: a game may reach the board.
    #[non_exhaustive]
    Undecided {
        /// The player for whose marks the search was seeking a legal order of moves.
        player: Player,
        /// Part of one of the overlong runs for which the search could not settle an order of moves.
        line: Line,
    },
}

impl Illegal {
    /// The lines that are named, and through them the cells at fault. The first two variants name none.
    pub fn lines(&self) -> impl Iterator<Item = Line> + Clone + fmt::Debug + use<> {
        let lines = match *self {
            Self::ZeroLineLength | Self::MarkCounts { .. } => [None; 3],
            Self::BothWon { o, x } => [Some(o), Some(x), None],
            Self::PlayAfterWin { line, .. }
            | Self::UnavoidableWin { line, .. }
            | Self::Undecided { line, .. } => [Some(line), None, None],
            Self::NoSingleLastMove { first, second, third, .. } => [Some(first), Some(second), third],
        };
        lines.into_iter().flatten()
    }
}

impl fmt::Display for Illegal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::ZeroLineLength => f.write_str("the length of a winning line must be at least 1"),
            Self::MarkCounts { first, o, x } => write!(
                f,
                "O has {} and X has {x}, but {first} moves first, so must have as many as {} or one more",
                counted(o as u64, "mark"),
                first.opponent(),
            ),
            Self::BothWon { o, x } => write!(f, "both players have a line: O {o}, and X {x}"),
            Self::PlayAfterWin { winner, line } => {
                write!(f, "{} moved after {winner} had won with the line {line}", winner.opponent())
            }
            Self::NoSingleLastMove { winner, first, second, third } => {
                write!(
                    f,
                    "no single last move by {winner} completes the line {first} and the line {second}"
                )?;
                third.map_or(Ok(()), |third| write!(f, " and the line {third}"))
            }
            Self::UnavoidableWin { winner, line } => write!(
                f,
                "{winner} would have won sooner, in whatever order the run {line} and those that cross it were made"
            ),
            Self::Undecided { player, line } => write!(
                f,
                "it is not known whether a game reaches this board: {player} has too many overlong runs to \
                 search, such as the one {line}"
            ),
        }
    }
}

impl std::error::Error for Illegal {}
