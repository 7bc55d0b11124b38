//! Boards that a game can reach.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::goal::Goal;
use super::{Board, Line, Player};
use crate::{Cell, Error};

/// How a game stands.
///
/// ```
/// use equipart::tictactoe::{Rules, Status};
///
/// assert_eq!(Rules::new().check(&"OXO/OXX/XOO".parse()?)?.status(), Status::Draw);
/// assert_eq!(Rules::new().check(&"O../.../...".parse()?)?.status().to_string(), "X to move");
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

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::ToMove(Player::O) => "O to move",
            Self::ToMove(Player::X) => "X to move",
            Self::Won(Player::O) => "O has won",
            Self::Won(Player::X) => "X has won",
            Self::Draw => "draw",
        })
    }
}

/// A board that a game can reach. It comes from [`Rules::check`](super::Rules::check).
///
/// Positions are equal if their boards and rules are, whatever moves led to them.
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
#[derive(Debug, Clone)]
pub struct Position {
    pub(super) board: Board,
    pub(super) first: Player,
    pub(super) goal: Goal,
    pub(super) status: Status,
    /// A cell that is in all of the winner's lines. It is not needed if there is a history.
    pub(super) winning_move: Option<Cell>,
    /// The moves, under rules by which their order matters.
    pub(super) history: Option<Arc<[Cell]>>,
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

    /// The line that won the game, if one did. If the last move made several, this is one of them.
    ///
    /// ```
    /// let position = equipart::tictactoe::Rules::new().check(&"OOO/XX./...".parse()?)?;
    /// assert_eq!(position.winning_line().unwrap().to_string(), "from row 0, column 0 to row 0, column 2");
    /// # Ok::<(), equipart::Error>(())
    /// ```
    #[must_use]
    pub fn winning_line(&self) -> Option<Line> {
        let Status::Won(winner) = self.status else { return None };
        self.goal.first_line(&self.board, winner)
    }

    /// The cells that can be played next, in reading order: the empty ones, or none once the game is over.
    ///
    /// ```
    /// use equipart::Cell;
    ///
    /// let position = equipart::tictactoe::Rules::new().check(&"OXO/OX./XO.".parse()?)?;
    /// assert!(position.legal_moves().eq([Cell::new(1, 2), Cell::new(2, 2)]));
    /// # Ok::<(), equipart::Error>(())
    /// ```
    pub fn legal_moves(&self) -> impl Iterator<Item = Cell> + Clone + fmt::Debug + use<> {
        let board = self.board.clone();
        let cells = matches!(self.status, Status::ToMove(_)).then(|| board.cells());
        cells.into_iter().flatten().filter(move |&cell| board.get(cell).is_none())
    }

    /// The position after the player whose turn it is marks a cell. This takes time linear in the cells.
    ///
    /// ```
    /// use equipart::tictactoe::{Player, Rules, Status};
    ///
    /// let position = Rules::new().check(&"OO./XX./...".parse()?)?;
    /// assert_eq!(position.play((0, 2))?.status(), Status::Won(Player::O));
    /// assert!(position.play((0, 0)).is_err());
    /// # Ok::<(), equipart::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::IllegalMove`] if the game is over, or the cell is marked or outside the board.
    pub fn play(&self, cell: impl Into<Cell>) -> Result<Self, Error> {
        let cell = cell.into();
        let refuse = |why| Err(Error::IllegalMove { cell, why });
        let Status::ToMove(player) = self.status else { return refuse("the game is over") };
        if cell.row >= self.board.rows() || cell.col >= self.board.cols() {
            return refuse("it is outside the board, whose rows and columns count from 0");
        }
        if self.board.get(cell).is_some() {
            return refuse("it is already marked");
        }
        let board = self.board.with(cell, player);
        let winning_move = self.goal.first_line(&board, player).map(|_| cell);
        let status = match winning_move {
            Some(_) => Status::Won(player),
            None if board.count(Player::O) + board.count(Player::X) == board.rows() * board.cols() => {
                Status::Draw
            }
            None => Status::ToMove(player.opponent()),
        };
        let history = self.history.as_ref().map(|moves| moves.iter().copied().chain([cell]).collect());
        Ok(Self { board, status, winning_move, history, ..*self })
    }

    /// A legal game that ends in this board, starting with the first player's move.
    ///
    /// Which of the possible games it is may change from one release to the next. It need not be the one that was
    /// [played](Self::play).
    #[must_use]
    pub fn moves(&self) -> Vec<Cell> {
        if let Some(history) = &self.history {
            return history.to_vec();
        }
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

impl PartialEq for Position {
    fn eq(&self, other: &Self) -> bool {
        (&self.board, self.first, self.goal) == (&other.board, other.first, other.goal)
    }
}

impl Eq for Position {}

impl Hash for Position {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.board, self.first, self.goal).hash(state);
    }
}
