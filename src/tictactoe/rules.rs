//! The check that a game can reach a board.

use super::board::Glance;
use super::line::Overlap;
use super::{Board, Illegal, Player, Position, Status};
use crate::Cell;

/// Who moves first, and how many marks in a row win. Players take turns, and stop at a win.
///
/// ```
/// use equipart::tictactoe::{Player, Rules};
///
/// let board = ".../.X./...".parse()?;
/// assert!(Rules::new().check(&board).is_err());
/// assert!(Rules::new().first(Player::X).check(&board).is_ok());
/// # Ok::<(), equipart::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Rules {
    first: Player,
    in_a_row: usize,
}

impl Rules {
    /// O moves first, and three in a row win, whatever the size of the board.
    #[must_use]
    pub const fn new() -> Self {
        Self { first: Player::O, in_a_row: 3 }
    }

    /// Sets who moves first.
    #[must_use]
    pub const fn first(self, player: Player) -> Self {
        Self { first: player, ..self }
    }

    /// Sets how many marks in a row, column or diagonal win. A longer run wins too.
    ///
    /// If no line of this length fits on the board, nobody wins. With 0, every board is illegal.
    #[must_use]
    pub const fn in_a_row(self, length: usize) -> Self {
        Self { in_a_row: length, ..self }
    }

    /// The position, if a game by these rules can reach `board`.
    ///
    /// This allocates nothing, and takes time linear in the cells for any line length.
    ///
    /// # Errors
    ///
    /// The first rule that the board breaks. `?` turns it into [`Error::IllegalBoard`](crate::Error::IllegalBoard).
    #[inline]
    pub fn check(&self, board: &Board) -> Result<Position, Illegal> {
        if self.in_a_row == 0 {
            return Err(Illegal::ZeroLineLength);
        }
        let (o, x) = (board.count(Player::O), board.count(Player::X));
        let lead = if self.first == Player::O { o.checked_sub(x) } else { x.checked_sub(o) };
        let last_mover = match lead {
            Some(0) => self.first.opponent(),
            Some(1) => self.first,
            _ => return Err(Illegal::MarkCounts { first: self.first, o, x }),
        };
        let winning_move = match board.glance(last_mover, self.in_a_row) {
            Glance::NoLine => None,
            Glance::WonAt(cell) => Some(cell),
            Glance::Unsettled => self.winning_move(board, last_mover)?,
        };
        let status = match winning_move {
            Some(_) => Status::Won(last_mover),
            None if o + x == board.rows() * board.cols() => Status::Draw,
            None => Status::ToMove(last_mover.opponent()),
        };
        Ok(Position { board: board.clone(), first: self.first, status, winning_move })
    }

    /// A move with which `last_mover` can have ended the game, or `None` if nobody has a line.
    #[inline]
    fn winning_move(&self, board: &Board, last_mover: Player) -> Result<Option<Cell>, Illegal> {
        let line_of = |player| board.first_line(player, self.in_a_row);
        let (winner, first) = match (line_of(Player::O), line_of(Player::X)) {
            (None, None) => return Ok(None),
            (Some(o), Some(x)) => return Err(Illegal::BothWon { o, x }),
            (Some(line), None) => (Player::O, line),
            (None, Some(line)) => (Player::X, line),
        };
        if winner != last_mover {
            return Err(Illegal::PlayAfterWin { winner, line: first });
        }
        let mut overlap = Overlap::new(first);
        board.for_each_line(winner, self.in_a_row, |line| overlap.add(line));
        match overlap.common_cell() {
            Ok(cell) => Ok(Some(cell)),
            Err((second, third)) => Err(Illegal::NoSingleLastMove { winner, first, second, third }),
        }
    }
}

impl Default for Rules {
    fn default() -> Self {
        Self::new()
    }
}
