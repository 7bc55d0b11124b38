//! Boards that a game can reach.

use super::{Board, Player};
use crate::Cell;

/// How a game stands.
///
/// ```
/// use equipart::tictactoe::{Rules, Status};
///
/// assert_eq!(Rules::new().check(&"OXO/OXX/XOO".parse()?)?.status(), Status::Draw);
/// # Ok::<(), equipart::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Status {
    /// The game goes on, even if nobody can win it any more, and it is this player's turn.
    ToMove(Player),
    /// This player has a line.
    Won(Player),
    /// The board is full, and nobody has a line.
    Draw,
}

/// A board that a game can reach. It comes from [`Rules::check`](super::Rules::check).
///
/// ```
/// use equipart::Cell;
/// use equipart::tictactoe::{Player, Rules, Status};
///
/// let board = "OOO\n\
///              OXX\n\
///              OXX".parse()?;
/// let position = Rules::new().check(&board)?;
/// assert_eq!(position.status(), Status::Won(Player::O));
/// // Only the corner completes both lines at once.
/// assert_eq!(position.moves().last(), Some(&Cell::new(0, 0)));
/// # Ok::<(), equipart::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Position {
    pub(super) board: Board,
    pub(super) first: Player,
    pub(super) status: Status,
    /// A cell that is in all of the winner's lines.
    pub(super) winning_move: Option<Cell>,
}

impl Position {
    /// The board.
    #[must_use]
    pub fn board(&self) -> &Board {
        &self.board
    }

    /// Who has won, or whose turn it is.
    #[must_use]
    pub fn status(&self) -> Status {
        self.status
    }

    /// A legal game that ends in this board, starting with the first player's move.
    ///
    /// Which of the possible games it is may change from one release to the next.
    #[must_use]
    pub fn moves(&self) -> Vec<Cell> {
        let earlier = |player| self.board.cells_of(player).filter(|&cell| Some(cell) != self.winning_move);
        let mut replies = earlier(self.first.opponent());
        let mut moves = Vec::with_capacity(self.board.count(Player::O) + self.board.count(Player::X));
        for cell in earlier(self.first) {
            moves.push(cell);
            moves.extend(replies.next());
        }
        moves.extend(self.winning_move);
        moves
    }
}
