//! Could this board have come from a game played by the rules?
//!
//! [`is_valid`] answers for the usual game: 3×3, with O moving first.
//!
//! ```
//! use equipart::tictactoe::is_valid;
//!
//! assert!(is_valid(["O.X", ".O.", "..X"])?);
//! assert!(!is_valid(["OOO", "...", "XXX"])?);
//! # Ok::<(), equipart::Error>(())
//! ```
//!
//! [`Rules`] answers for a [`Board`] of any shape, with any line length and either player first. It
//! gives a [`Position`], which knows a game that leads to it, or says why the board is [`Illegal`].
//!
//! ```
//! use equipart::tictactoe::{Board, Player, Rules, Status};
//!
//! let board: Board = "XXXX.\n\
//!                     .OO..\n\
//!                     ...O.".parse()?;
//! let position = Rules::new().first(Player::X).in_a_row(4).check(&board)?;
//! assert_eq!(position.status(), Status::Won(Player::X));
//! assert_eq!(position.moves().len(), 7);
//! # Ok::<(), equipart::Error>(())
//! ```
//!
//! # Which boards a game can reach
//!
//! Call any stretch of exactly the winning length a *line*, so that a longer run holds several. A game
//! reaches a board if and only if:
//!
//! 1. The first player has as many marks as the second, or one more. This tells who moved last.
//! 2. The other player has no line.
//! 3. The last mover has no line, or one cell lies in all of that player's lines.
//!
//! Taking that cell away leaves a board without lines, whose marks can be played in any order. So no
//! search is needed. Games with gravity are not covered.
//!
//! Under [`Rules::exactly`], only a run of just the winning length is a line. The three conditions must still hold,
//! but they are not enough: each longer run must have grown without ever having that length. A search decides that.

mod board;
mod illegal;
mod line;
mod overlong;

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

pub use board::{Board, Player};
use board::{LineGlance, WinRule};
pub use illegal::Illegal;
pub use line::Line;
use line::Overlap;

use crate::{Cell, Error};

/// Whether a 3×3 game in which O moves first can reach the board with these rows.
///
/// A row is three characters, as in the text of a [`Board`].
///
/// ```
/// use equipart::tictactoe::is_valid;
///
/// assert_eq!(is_valid(["...", "...", "..."]), Ok(true));
/// assert_eq!(is_valid(["...", ".X.", "..."]), Ok(false));
/// assert!(is_valid(["...", ".?.", "..."]).is_err());
/// ```
///
/// # Errors
///
/// [`Error::Text`] for an unknown mark, or unless there are three rows of three cells. Its `line` is
/// the row, counted from 1.
pub fn is_valid(rows: impl IntoIterator<Item = impl AsRef<str>>) -> Result<bool, Error> {
    Ok(Rules::new().check(&board::three_by_three(rows)?).is_ok())
}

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
    goal: WinRule,
}

impl Rules {
    /// O moves first, and three in a row win, whatever the size of the board.
    #[must_use]
    pub const fn new() -> Self {
        Self { first: Player::O, goal: WinRule { len: 3, is_exact: false } }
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
        Self { goal: WinRule { len: length, ..self.goal }, ..self }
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
        Self { goal: WinRule { is_exact, ..self.goal }, ..self }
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
    /// The first rule that the board breaks. `?` turns it into [`Error::IllegalBoard`].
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
            LineGlance::NoLine => None,
            LineGlance::WonAt(cell) if !self.goal.is_exact => Some(cell),
            _ => self.winning_move(board, last_mover)?,
        };
        let status = Status::after(last_mover, winning_move, board.rows() * board.cols() - o - x);
        let history = if self.goal.is_exact { Some(self.history(board)?.into()) } else { None };
        Ok(Position { board: board.clone(), rules: *self, status, winning_move, history })
    }

    /// An order of all moves in which no run has exactly the winning length before the last move. Each player's
    /// marks are ordered separately.
    fn history(&self, board: &Board) -> Result<Vec<Cell>, Illegal> {
        let order = |player| overlong::order(board, player, self.goal.len);
        match (order(self.first), order(self.first.opponent())) {
            (Ok(openings), Ok(replies)) => Ok(in_turn(openings, replies)),
            // If the search gave up on one player but proved the other's marks impossible, report the proof.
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

/// The moves of the first player, each followed by a reply of the second while there is one.
fn in_turn(openings: impl IntoIterator<Item = Cell>, replies: impl IntoIterator<Item = Cell>) -> Vec<Cell> {
    let mut replies = replies.into_iter();
    openings.into_iter().flat_map(|opening| [Some(opening), replies.next()]).flatten().collect()
}

impl Default for Rules {
    fn default() -> Self {
        Self::new()
    }
}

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

impl Status {
    #[inline]
    fn after(last_mover: Player, winning_move: Option<Cell>, empty_cells: usize) -> Self {
        match winning_move {
            Some(_) => Self::Won(last_mover),
            None if empty_cells == 0 => Self::Draw,
            None => Self::ToMove(last_mover.opponent()),
        }
    }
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

/// A board that a game can reach. It comes from [`Rules::check`].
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
    board: Board,
    rules: Rules,
    status: Status,
    /// A cell that is in all of the winner's lines. It is the last move, unless `history` says otherwise.
    winning_move: Option<Cell>,
    /// The moves of a game. They are kept only under `Rules::exactly`, where not every order of them is legal.
    history: Option<Arc<[Cell]>>,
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
        self.rules.goal.first_line(&self.board, winner)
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
        let cells = match self.status {
            Status::ToMove(_) => Some(board.cells()),
            Status::Won(_) | Status::Draw => None,
        };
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
        let winning_move = self.rules.goal.first_line(&board, player).map(|_| cell);
        let marks = board.count(Player::O) + board.count(Player::X);
        let status = Status::after(player, winning_move, board.rows() * board.cols() - marks);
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
        let mut moves = in_turn(earlier(self.rules.first), earlier(self.rules.first.opponent()));
        moves.extend(self.winning_move);
        moves
    }
}

impl PartialEq for Position {
    fn eq(&self, other: &Self) -> bool {
        (&self.board, self.rules) == (&other.board, other.rules)
    }
}

impl Eq for Position {}

impl Hash for Position {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.board, self.rules).hash(state);
    }
}
