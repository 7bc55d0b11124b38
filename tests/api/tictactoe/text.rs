//! Reading, printing and building boards.

use std::iter;

use equipart::tictactoe::{Board, Player, Status, is_valid};
use equipart::{Error, Grid};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use super::board;
use crate::seeded;

fn place(error: &Error) -> (usize, usize) {
    let Error::Text { line, column, .. } = *error else { panic!("{error:?} has no place") };
    (line, column)
}

#[test]
fn every_spelling_gives_the_same_board() {
    for text in ["O.X/.O./..X", "o-x\n_o_\n-.x\n", "\u{feff}O.X\r\n.O.\r\n..X\r\n", "\nO.X/\n.O./\n..X"] {
        assert_eq!(board(text).to_string(), "O.X\n.O.\n..X", "{text:?}");
    }
    assert_eq!(board("O.X.O...X").rows(), 1);
    assert_eq!(format!("{:?}", board("O.\n.X")), "Board(O./.X)");
}

#[test]
fn a_space_is_an_empty_cell() {
    assert_eq!(board("X  / O /  X"), board("X../.O./..X"));
    assert_eq!(board("X O\n   \nO X\n"), board("X.O/.../O.X"));
    assert_eq!(is_valid(["O X", " O ", "  X"]), Ok(true));
    assert_eq!(place(&is_valid(["O X", ".O.", "..X"]).unwrap_err()), (1, 2));
}

#[test]
fn nine_cells_are_three_by_three_unless_a_row_prints_so() {
    let square = board("O.X/.O./..X");
    for text in ["o.x.o...x", "O-X-O---X\n", "O_X_O___X", "O X O   X"] {
        assert_eq!(board(text), square, "{text:?}");
    }
    for text in ["O.X.O...X", "O.X.O...X\n", "o-x-o---x/", "O.X/.O./..X"] {
        assert_eq!(board(text).rows(), if text.len() == 11 { 3 } else { 1 }, "{text:?}");
        assert_eq!(Board::parse_3x3(text).as_ref(), Ok(&square), "{text:?}");
    }
    for text in ["O.X.O...", "O.X/.O.", "O.X.O...?"] {
        assert!(matches!(Board::parse_3x3(text), Err(Error::Text { .. })), "{text:?}");
    }
}

#[test]
fn players_parse_and_statuses_print() {
    for player in [Player::O, Player::X] {
        assert_eq!(player.to_string().parse(), Ok(player));
        assert_eq!(player.to_string().to_lowercase().parse(), Ok(player));
        assert_eq!(Status::ToMove(player).to_string(), format!("{player} to move"));
        assert_eq!(Status::Won(player).to_string(), format!("{player} has won"));
    }
    assert_eq!(format!("{:>5}", Status::Draw), " draw");
    for text in ["", "0", ".", " X", "OX"] {
        assert_eq!(place(&text.parse::<Player>().unwrap_err()), (1, 1));
    }
}

#[test]
fn bad_text_is_an_error_with_its_place() {
    for (text, expected) in [
        ("O.X\n.0.\n..X", (2, 2)),
        ("O.X/.O./..é", (1, 11)),
        ("é../...", (1, 1)),
        ("O.X\r\n.O\r\n..X", (2, 1)),
        ("O.X/....", (1, 5)),
        ("X. / O /  X", (1, 3)),
        ("O X O/X O X/O X O", (1, 2)),
        ("OOO. / XX..", (1, 5)),
    ] {
        assert_eq!(place(&text.parse::<Board>().unwrap_err()), expected, "{text:?}");
    }
    assert_eq!(
        "O?".parse::<Board>().unwrap_err().to_string(),
        "line 1, column 2: `?` is not a mark: write `O`, `X`, or `.` for an empty cell"
    );
}

#[test]
fn is_valid_refuses_anything_but_three_rows_of_three_marks() {
    let cases: [(&[&str], _); 7] = [
        (&[], (1, 1)),
        (&["...", "..."], (3, 1)),
        (&["...", "..", "..."], (2, 3)),
        (&["....", "....", "...."], (1, 4)),
        (&["...", "...", "...", ""], (4, 1)),
        (&["...", "...", ".é"], (3, 2)),
        (&[".../.../..."], (1, 4)),
    ];
    for (rows, expected) in cases {
        assert_eq!(place(&is_valid(rows).unwrap_err()), expected, "{rows:?}");
    }
    assert_eq!(place(&is_valid(iter::repeat("...")).unwrap_err()), (4, 1));
}

#[test]
fn a_board_has_the_limits_of_a_grid() {
    let shaped = |rows, cols| Board::from_fn(rows, cols, |_| unreachable!());
    assert_eq!(shaped(0, 3), Err(Error::EmptyGrid));
    assert_eq!(shaped(usize::MAX, 0), Err(Error::EmptyGrid));
    assert_eq!(shaped(usize::MAX, 2), Err(Error::TooManyCells));
    assert_eq!("/\n".parse::<Board>(), Err(Error::EmptyGrid));
    assert_eq!(".".repeat(Grid::MAX_CELLS + 1).parse::<Board>(), Err(Error::TooManyCells));
    for outside in [(0, 2), (0, 3), (2, 0), (usize::MAX, usize::MAX)] {
        assert_eq!(board("XX/XX").get(outside), None);
    }
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn every_board_keeps_its_marks_and_parses_back(
        rows in 1..=12_usize,
        cols in 1..=12_usize,
        marks in vec(select(&[None, Some(Player::O), Some(Player::X)]), 144),
    ) {
        let built = Board::from_fn(rows, cols, |cell| marks[cell.row * cols + cell.col]).unwrap();
        let parsed = board(&built.to_string());
        prop_assert_eq!((parsed.rows(), parsed.cols()), (rows, cols));
        for (index, &mark) in marks[..rows * cols].iter().enumerate() {
            prop_assert_eq!(parsed.get((index / cols, index % cols)), mark);
        }
        prop_assert_eq!(parsed, built);
    }

    #[test]
    fn any_text_is_read_or_refused(text in "[oX._/\n\r é\u{feff}]{0,8}") {
        if let Ok(parsed) = text.parse::<Board>() {
            prop_assert_eq!(parsed.rows() * parsed.cols(), text.matches(['o', 'X', '.', '_', ' ']).count());
        }
    }
}
