//! The text form of a board. People store it, so later releases must read what this one prints.

use std::fmt;
use std::str::FromStr;

use super::{Board, Player};
use crate::Error;
use crate::text::{characters, counted, error_at, quoted, ragged, untrimmed_rows};

/// The rows, and the columns, of the usual board.
const SIDE: usize = 3;

/// What one character stands for, or the message that refuses it.
fn mark(symbol: &str) -> Result<Option<Player>, String> {
    match symbol {
        "O" | "o" => Ok(Some(Player::O)),
        "X" | "x" => Ok(Some(Player::X)),
        "." | "-" | "_" | " " => Ok(None),
        _ => Err(format!("{} is not a mark: write `O`, `X`, or `.` for an empty cell", quoted(symbol))),
    }
}

/// The empty cells that can be seen.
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

impl FromStr for Board {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        // Trimming would read `X  / O /  X`, with spaces for empty cells, as a board of one column.
        let rows = untrimmed_rows(text).filter(|row| !row.is_empty());
        // Every mark is one byte.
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
            // A board of one row prints with none of these characters, and must parse back.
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
        if let Some((row, col)) = space.filter(|_| has_blanks) {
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
