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
        "." | "-" | "_" => Ok(None),
        _ => Err(format!("{} is not a mark: write `O`, `X`, or `.` for an empty cell", quoted(symbol))),
    }
}

impl FromStr for Board {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        // Trimming would read `X  / O /  X`, with spaces for empty cells, as a board of one column.
        let rows = untrimmed_rows(text).filter(|row| !row.is_empty());
        // Every mark is one byte.
        let cols = rows.clone().next().map_or(0, str::len);
        for row in rows.clone() {
            for symbol in characters(row) {
                mark(symbol).map_err(|message| error_at(text, symbol, message))?;
            }
            if row.len() != cols {
                return Err(ragged(text, row, row.len(), cols));
            }
        }
        let mut marks = rows.clone().flat_map(characters).flat_map(mark);
        Self::from_fn(rows.count(), cols, |_| marks.next().flatten())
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
