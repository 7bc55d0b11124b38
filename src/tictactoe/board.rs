//! Boards as bitboards, the lines on them, and their text.
//!
//! Each player has one bit for each cell, in reading order. A bit that is never set follows each row:
//!
//! ```text
//! 0 1  2  (3)
//! 4 5  6  (7)
//! 8 9 10 (11)
//! ```
//!
//! So a step in any direction adds a constant, and no run wraps round the edge. Here a step down adds 4, so
//! `marks & marks >> 4 & marks >> 8` has a bit for the top of each full column. A board of up to 64 bits is searched by
//! such shifts, and a larger one by walking along each run once.

use std::fmt;
use std::ops::BitOr;
use std::str::FromStr;
use std::sync::Arc;

use bitvec::vec::BitVec;

use super::line::{Direction, Line};
use crate::grid::area;
use crate::text::{characters, counted, error_at, quoted, ragged, untrimmed_rows};
use crate::{Cell, Error};

const WORD_BITS: usize = u64::BITS as usize;

/// A rectangle of marks and empty cells, whether or not a game can reach it.
///
/// A board never changes, and cloning one is cheap.
///
/// ```
/// use equipart::tictactoe::{Board, Player};
///
/// let board: Board = "o-x_/.O..".parse()?;
/// assert_eq!((board.rows(), board.cols()), (2, 4));
/// assert_eq!(board.get((0, 2)), Some(Player::X));
/// assert_eq!(board.to_string(), "O.X.\n.O..");
/// # Ok::<(), equipart::Error>(())
/// ```
///
/// # Text
///
/// - `O` and `X`, in either case, are marks. `.`, `-` or `_` is an empty cell.
/// - A line break or `/` ends a row, and rows without characters are skipped.
/// - A space is an empty cell too, and never padding. So it is refused in text that also has `.`, `-` or `_`, and
///   in text like `O X O/X O X`: several rows of three or more marks, with one space between every two.
/// - Nine cells in a run, with no `/`, are a 3×3 board, **unless they are all `O`, `X` or `.`**: that is how a
///   board of one row prints. [`Board::parse_3x3`] reads nine cells as 3×3 however they are spelt.
/// - Anything else is an [`Error::Text`], and so is a row that is not as long as the first.
/// - No cells are [`Error::EmptyGrid`], and more than [`Grid::MAX_CELLS`](crate::Grid::MAX_CELLS) are
///   [`Error::TooManyCells`].
///
/// What `Display` prints parses back to the same board, in this release and every later one.
/// With the `serde` feature, a board is stored as that text in a string, and is checked when it is read.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Board {
    rows: u32,
    cols: u32,
    marks: Marks,
}

/// A bit for each cell, for each player. The board's rows and columns alone decide the variant, so equal boards compare equal.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Marks {
    Small([u64; 2]),
    Large(Arc<[BitVec; 2]>),
}

/// What a quick test by bit shifts tells about the winning lines on a board.
pub(super) enum LineGlance {
    /// Neither player has a line.
    NoLine,
    /// Only the last mover has lines, and they all start at this cell.
    WonAt(Cell),
    /// The quick test can't tell, so the winning lines must be listed one by one.
    Unsettled,
}

impl Board {
    /// A board whose marks come from a function, called in reading order. `None` is an empty cell.
    ///
    /// ```
    /// use equipart::tictactoe::{Board, Player};
    ///
    /// let board = Board::from_fn(2, 3, |cell| (cell.row == cell.col).then_some(Player::X))?;
    /// assert_eq!(board.to_string(), "X..\n.X.");
    /// # Ok::<(), equipart::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::EmptyGrid`] or [`Error::TooManyCells`], before the function is called.
    pub fn from_fn(
        rows: usize,
        cols: usize,
        mut mark: impl FnMut(Cell) -> Option<Player>,
    ) -> Result<Self, Error> {
        let bit_count = area(rows, cols)? + rows;
        let cells = (0..rows).flat_map(|row| (0..cols).map(move |col| Cell::new(row, col)));
        let marked = cells.filter_map(|cell| Some((mark(cell)?, cell.row * (cols + 1) + cell.col)));
        let marks = if bit_count <= WORD_BITS {
            let mut words = [0; 2];
            marked.for_each(|(player, bit)| words[player as usize] |= 1 << bit);
            Marks::Small(words)
        } else {
            let mut sets = [BitVec::repeat(false, bit_count), BitVec::repeat(false, bit_count)];
            marked.for_each(|(player, bit)| sets[player as usize].set(bit, true));
            Marks::Large(Arc::new(sets))
        };
        Ok(Self { rows: rows as u32, cols: cols as u32, marks })
    }

    /// The number of rows.
    #[must_use]
    #[inline]
    pub fn rows(&self) -> usize {
        self.rows as usize
    }

    /// The number of columns.
    #[must_use]
    #[inline]
    pub fn cols(&self) -> usize {
        self.cols as usize
    }

    /// The mark in a cell, or `None` if the cell is empty or outside the board.
    #[must_use]
    pub fn get(&self, cell: impl Into<Cell>) -> Option<Player> {
        let Cell { row, col } = cell.into();
        if row >= self.rows() || col >= self.cols() {
            return None;
        }
        let bit = row * self.stride() + col;
        [Player::O, Player::X].into_iter().find(|&player| match &self.marks {
            Marks::Small(words) => words[player as usize] >> bit & 1 == 1,
            Marks::Large(sets) => sets[player as usize][bit],
        })
    }

    /// The cells that `player` has marked, in reading order.
    pub(super) fn cells_of(&self, player: Player) -> impl Iterator<Item = Cell> {
        self.cells().filter(move |&cell| self.get(cell) == Some(player))
    }

    /// Every cell, in reading order.
    pub(super) fn cells(&self) -> impl Iterator<Item = Cell> + Clone + fmt::Debug + use<> {
        let cols = self.cols();
        (0..self.rows()).flat_map(move |row| (0..cols).map(move |col| Cell::new(row, col)))
    }

    /// The number of marks that `player` has.
    #[inline]
    pub(super) fn count(&self, player: Player) -> usize {
        match &self.marks {
            Marks::Small(words) => words[player as usize].count_ones() as usize,
            Marks::Large(sets) => sets[player as usize].count_ones(),
        }
    }

    /// Tells by a few bit shifts whether a small board has no winning line, or only lines of `last_mover` that
    /// start at one cell. `len`, the winning length, is at least 1.
    #[inline]
    pub(super) fn glance(&self, last_mover: Player, len: usize) -> LineGlance {
        let Marks::Small(words) = &self.marks else { return LineGlance::Unsettled };
        let starts = |player: Player| {
            starts_by_shifting(words[player as usize], self.stride(), len).into_iter().fold(0, u64::bitor)
        };
        match (starts(last_mover), starts(last_mover.opponent())) {
            (0, 0) => LineGlance::NoLine,
            (start, 0) if start.is_power_of_two() => {
                LineGlance::WonAt(Cell::at_index(start.trailing_zeros() as usize, self.stride()))
            }
            _ => LineGlance::Unsettled,
        }
    }

    /// Reports the first bit and the direction of every stretch of `len` marks of `player`. `len` is at least 1.
    #[inline]
    fn find_lines(&self, player: Player, len: usize, found: impl FnMut(usize, Direction)) {
        match &self.marks {
            Marks::Small(words) => lines_by_shifting(words[player as usize], self.stride(), len, found),
            Marks::Large(sets) => lines_by_walking(&sets[player as usize], self.stride(), len, found),
        }
    }

    /// Visits every stretch of `len` marks of `player`, also within longer runs. `len` is at least 1.
    #[inline]
    pub(super) fn for_each_line(&self, player: Player, len: usize, mut visit: impl FnMut(Line)) {
        self.find_lines(player, len, |bit, direction| {
            visit(Line::new(Cell::at_index(bit, self.stride()), direction, len));
        });
    }

    /// This board with one more mark, in an empty cell.
    pub(super) fn with(&self, cell: Cell, player: Player) -> Self {
        let bit = cell.row * self.stride() + cell.col;
        let mut board = self.clone();
        match &mut board.marks {
            Marks::Small(words) => words[player as usize] |= 1 << bit,
            Marks::Large(sets) => Arc::make_mut(sets)[player as usize].set(bit, true),
        }
        board
    }

    /// How many bits lie between a cell and the one below it.
    #[inline]
    fn stride(&self) -> usize {
        self.cols() + 1
    }
}

/// For each direction, the bits at which a line of `len` marks starts. Each round of shifts keeps the marks that start
/// a stretch one longer than in the round before.
#[inline]
fn starts_by_shifting(marks: u64, stride: usize, len: usize) -> [u64; 4] {
    // The top bit is never set, so a shift by 63 clears a word just as a longer one would.
    let steps = Direction::ALL.map(|direction| direction.bit_step(stride).min(WORD_BITS - 1));
    let mut starts = [marks; 4];
    for _ in 1..len.min(WORD_BITS) {
        for (starts, step) in starts.iter_mut().zip(steps) {
            *starts &= *starts >> step;
        }
    }
    starts
}

/// Reports the first bit and the direction of each line on a board that fits one word.
#[inline]
fn lines_by_shifting(marks: u64, stride: usize, len: usize, mut found: impl FnMut(usize, Direction)) {
    for (mut starts, direction) in starts_by_shifting(marks, stride, len).into_iter().zip(Direction::ALL) {
        while starts != 0 {
            found(starts.trailing_zeros() as usize, direction);
            starts &= starts - 1;
        }
    }
}

/// Reports the first bit and the direction of each line on a large board. Each run is walked once, so the cost does not
/// grow with `len`.
fn lines_by_walking(marks: &BitVec, stride: usize, len: usize, mut found: impl FnMut(usize, Direction)) {
    for direction in Direction::ALL {
        let step = direction.bit_step(stride);
        for head in marks.iter_ones().filter(|&bit| bit < step || !marks[bit - step]) {
            let run = (head..marks.len()).step_by(step).take_while(|&bit| marks[bit]).count();
            for offset in 0..run.saturating_sub(len - 1) {
                found(head + offset * step, direction);
            }
        }
    }
}

/// One of the two sides, or its mark.
///
/// ```
/// use equipart::tictactoe::Player;
///
/// assert_eq!(Player::O.opponent(), Player::X);
/// assert_eq!(Player::O.to_string(), "O");
/// assert_eq!("x".parse(), Ok(Player::X));
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Player {
    /// Noughts.
    O,
    /// Crosses.
    X,
}

impl Player {
    /// The other side.
    #[must_use]
    pub const fn opponent(self) -> Self {
        match self {
            Self::O => Self::X,
            Self::X => Self::O,
        }
    }

    const fn symbol(self) -> &'static str {
        match self {
            Self::O => "O",
            Self::X => "X",
        }
    }
}

impl fmt::Display for Player {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.symbol())
    }
}

impl FromStr for Player {
    type Err = Error;

    /// Reads `O` or `X`, in either case.
    ///
    /// # Errors
    ///
    /// [`Error::Text`] for anything else, spaces included.
    fn from_str(text: &str) -> Result<Self, Error> {
        match text {
            "O" | "o" => Ok(Self::O),
            "X" | "x" => Ok(Self::X),
            "" => Err(error_at(text, text, "a player is `O` or `X`, but found nothing")),
            _ => Err(error_at(text, text, format!("a player is `O` or `X`, but found {}", quoted(text)))),
        }
    }
}

/// What wins a game.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct WinRule {
    /// How many marks in a row win. It must be at least 1 when a method of `WinRule` is called.
    pub len: usize,
    /// Whether a longer run is no win.
    pub is_exact: bool,
}

impl WinRule {
    /// Visits every winning line of `player`.
    #[inline]
    pub fn for_each_line(self, board: &Board, player: Player, mut visit: impl FnMut(Line)) {
        board.for_each_line(player, self.len, |line| {
            let goes_on = |offset| board.get(line.cell(offset)) == Some(player);
            if !(self.is_exact && (goes_on(-1) || goes_on(self.len as i64))) {
                visit(line);
            }
        });
    }

    /// The line that [`Self::for_each_line`] visits first.
    #[inline]
    pub fn first_line(self, board: &Board, player: Player) -> Option<Line> {
        if self.is_exact {
            let mut first = None;
            self.for_each_line(board, player, |line| first = first.or(Some(line)));
            return first;
        }
        // Turning a bit's index into a `Line` takes a division, so that is done only for the first line found.
        let mut first = None;
        board.find_lines(player, self.len, |bit, direction| first = first.or(Some((bit, direction))));
        first.map(|(bit, direction)| Line::new(Cell::at_index(bit, board.stride()), direction, self.len))
    }
}

/// The rows, and the columns, of the usual board.
const SIDE: usize = 3;

/// The player whose mark `symbol` is, `None` for an empty cell, or an error message for any other character.
fn mark(symbol: &str) -> Result<Option<Player>, String> {
    match symbol {
        "O" | "o" => Ok(Some(Player::O)),
        "X" | "x" => Ok(Some(Player::X)),
        "." | "-" | "_" | " " => Ok(None),
        _ => Err(format!("{} is not a mark: write `O`, `X`, or `.` for an empty cell", quoted(symbol))),
    }
}

/// The characters for an empty cell, apart from the space.
const BLANKS: [char; 3] = ['.', '-', '_'];

const PADDING: &str = "a space is an empty cell, but this one looks like padding: \
    leave the spaces out, and write `.` for each empty cell";

/// Whether the row is three or more marks, with one space between every two.
fn is_spaced_out(row: &str) -> bool {
    row.len() >= 2 * SIDE - 1 && row.bytes().enumerate().all(|(at, byte)| (byte == b' ') == (at % 2 == 1))
}

impl Board {
    /// Reads a 3×3 board: three rows, as in the [text](Self#text) of any board, or nine cells in a run.
    ///
    /// ```
    /// use equipart::tictactoe::Board;
    ///
    /// assert_eq!(Board::parse_3x3("O.X.O...X")?, "O.X/.O./..X".parse()?);
    /// assert_eq!(Board::parse_3x3("O X O   X")?, "O.X/.O./..X".parse()?);
    /// assert!(Board::parse_3x3("O.X.").is_err());
    /// # Ok::<(), equipart::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Those of `parse`, and [`Error::Text`] for a board of another shape.
    pub fn parse_3x3(text: &str) -> Result<Self, Error> {
        let board: Self = text.parse()?;
        match (board.rows(), board.cols()) {
            (SIDE, SIDE) => Ok(board),
            (1, 9) => Self::from_fn(SIDE, SIDE, |cell| board.get((0, cell.row * SIDE + cell.col))),
            (rows, cols) => {
                Err(error_at(text, text, format!("this board is {rows}×{cols}, but must be 3×3")))
            }
        }
    }
}

// Users store the text of boards, so later releases must parse whatever this release prints.
impl FromStr for Board {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        // Trimming would read `X  / O /  X`, with spaces for empty cells, as a board of one column.
        let rows = untrimmed_rows(text).filter(|row| !row.is_empty());
        // Every valid mark is one byte, so the length of a row is its number of cells.
        let cols = rows.clone().next().map_or(0, str::len);
        let has_padding =
            text.contains(BLANKS) || (rows.clone().count() > 1 && rows.clone().all(is_spaced_out));
        let mut marks = Vec::new();
        for row in rows.clone() {
            for symbol in characters(row) {
                if has_padding && symbol == " " {
                    return Err(error_at(text, symbol, PADDING));
                }
                marks.push(mark(symbol).map_err(|message| error_at(text, symbol, message))?);
            }
            if row.len() != cols {
                return Err(ragged(text, row, row.len(), cols));
            }
        }

        let (rows, cols) = match (rows.count(), cols) {
            // Nine cells in a run are 3×3 only if they have a character that `Display` never prints, so that a
            // printed 1×9 board parses back.
            (1, 9) if !text.contains('/') && text.contains(['o', 'x', '-', '_', ' ']) => (SIDE, SIDE),
            shape => shape,
        };
        Self::from_fn(rows, cols, |cell| marks[cell.row * cols + cell.col])
    }
}

/// The 3×3 board with these rows. Reading ends at the first fault, so the rows may be endless.
pub(super) fn three_by_three(rows: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Board, Error> {
    let error = |row: usize, col: usize, message| Error::Text { line: row + 1, column: col + 1, message };
    let wrong_shape = |row, col, found: &str| {
        error(row, col, format!("{found}, but the board must be 3×3: use `Rules` for other shapes"))
    };
    let mut rows = rows.into_iter();
    let mut marks = [[None; SIDE]; SIDE];
    let mut space = None;
    let mut has_blanks = false;
    for (row, marks) in marks.iter_mut().enumerate() {
        let Some(text) = rows.next() else {
            return Err(wrong_shape(row, 0, &format!("found {}", counted(row as u64, "row"))));
        };
        let text = text.as_ref();
        for (col, symbol) in characters(text).enumerate() {
            let found = mark(symbol).map_err(|message| error(row, col, message))?;
            if let Some(slot) = marks.get_mut(col) {
                *slot = found;
            }
        }
        space = space.or(text.find(' ').map(|col| (row, col)));
        has_blanks |= text.contains(BLANKS);
        if has_blanks && let Some((row, col)) = space {
            return Err(error(row, col, PADDING.to_owned()));
        }
        if text.len() != SIDE {
            let found = format!("this row has {}", counted(text.len() as u64, "cell"));
            return Err(wrong_shape(row, text.len().min(SIDE), &found));
        }
    }
    if rows.next().is_some() {
        return Err(wrong_shape(SIDE, 0, "found a fourth row"));
    }
    Board::from_fn(SIDE, SIDE, |cell| marks[cell.row][cell.col])
}

impl fmt::Display for Board {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for row in 0..self.rows() {
            if row > 0 {
                f.write_str("\n")?;
            }
            for col in 0..self.cols() {
                f.write_str(self.get((row, col)).map_or(".", Player::symbol))?;
            }
        }
        Ok(())
    }
}

impl fmt::Debug for Board {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Board({})", self.to_string().replace('\n', "/"))
    }
}
