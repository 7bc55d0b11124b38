//! The check that a game can reach a board.

use super::board::Glance;
use super::goal::Goal;
use super::line::Overlap;
use super::{Board, Illegal, Player, Position, Status, overlong};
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
    goal: Goal,
}

impl Rules {
    /// O moves first, and three in a row win, whatever the size of the board.
    #[must_use]
    pub const fn new() -> Self {
        Self { first: Player::O, goal: Goal { len: 3, is_exact: false } }
    }

    /// Sets who moves first.
    #[must_use]
    pub const fn first(self, player: Player) -> Self {
        Self { first: player, ..self }
    }

    /// Sets how many marks in a row, column or diagonal win. A longer run wins too, but see
    /// [`exactly`](Self::exactly).
    ///
    /// If no line of this length fits on the board, nobody wins. With 0, every board is illegal.
    #[must_use]
    pub const fn in_a_row(self, length: usize) -> Self {
        Self { goal: Goal { len: length, ..self.goal }, ..self }
    }

    /// Sets whether a longer run is no win, as in gomoku.
    ///
    /// A run of just the winning length still ends the game at once, so a longer one must have come from joining
    /// shorter ones. A move that makes a longer run one way and a line another way wins.
    ///
    /// ```
    /// use equipart::tictactoe::{Player, Rules, Status};
    ///
    /// let gomoku = Rules::new().in_a_row(5).exactly(true);
    /// assert_eq!(gomoku.check(&"OOOOOO./XXX.XXX".parse()?)?.status(), Status::ToMove(Player::O));
    /// assert_eq!(gomoku.check(&"OOOOOO./XXXXX.X".parse()?)?.status(), Status::Won(Player::X));
    /// # Ok::<(), equipart::Error>(())
    /// ```
    #[must_use]
    pub const fn exactly(self, is_exact: bool) -> Self {
        Self { goal: Goal { is_exact, ..self.goal }, ..self }
    }

    /// The position, if a game by these rules can reach `board`.
    ///
    /// This allocates nothing, and takes time linear in the cells for any line length.
    ///
    /// Under [`exactly`](Self::exactly) it does allocate, and searches for an order in which the overlong runs can
    /// have been made. For each player, the search is limited to about two million marks in such runs and eight
    /// million steps.
    ///
    /// # Errors
    ///
    /// The first rule that the board breaks. `?` turns it into [`Error::IllegalBoard`](crate::Error::IllegalBoard).
    /// If the search reaches a limit, the error is [`Illegal::Undecided`], and a game may yet reach the board.
    #[inline]
    pub fn check(&self, board: &Board) -> Result<Position, Illegal> {
        if self.goal.len == 0 {
            return Err(Illegal::ZeroLineLength);
        }
        let o = board.count(Player::O);
        let x = board.count(Player::X);
        let lead = if self.first == Player::O { o.checked_sub(x) } else { x.checked_sub(o) };
        let last_mover = match lead {
            Some(0) => self.first.opponent(),
            Some(1) => self.first,
            _ => return Err(Illegal::MarkCounts { first: self.first, o, x }),
        };
        let winning_move = match board.glance(last_mover, self.goal.len) {
            Glance::NoLine => None,
            Glance::WonAt(cell) if !self.goal.is_exact => Some(cell),
            _ => self.winning_move(board, last_mover)?,
        };
        let status = match winning_move {
            Some(_) => Status::Won(last_mover),
            None if o + x == board.rows() * board.cols() => Status::Draw,
            None => Status::ToMove(last_mover.opponent()),
        };
        let history = if self.goal.is_exact { Some(self.history(board)?.into()) } else { None };
        let winning_move = winning_move.filter(|_| history.is_none());
        Ok(Position {
            board: board.clone(),
            first: self.first,
            goal: self.goal,
            status,
            winning_move,
            history,
        })
    }

    /// A game in which no run has just the winning length too soon. Neither player's runs depend on the other's.
    fn history(&self, board: &Board) -> Result<Vec<Cell>, Illegal> {
        let order = |player| overlong::order(board, player, self.goal.len);
        match (order(self.first), order(self.first.opponent())) {
            (Ok(openings), Ok(replies)) => {
                let mut moves = Vec::new();
                for (turn, opening) in openings.into_iter().enumerate() {
                    moves.push(opening);
                    moves.extend(replies.get(turn));
                }
                Ok(moves)
            }
            // A proof about one player outweighs a doubt about the other.
            (Ok(_) | Err(Illegal::Undecided { .. }), Err(illegal)) | (Err(illegal), _) => Err(illegal),
        }
    }

    /// A move with which `last_mover` can have ended the game, or `None` if nobody has a line.
    #[inline]
    fn winning_move(&self, board: &Board, last_mover: Player) -> Result<Option<Cell>, Illegal> {
        let line_of = |player| self.goal.first_line(board, player);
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
        self.goal.for_each_line(board, winner, |line| overlap.add(line));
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
