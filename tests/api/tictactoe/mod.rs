//! Tic-tac-toe, against a game that is really played.

mod counts;
mod exactly;
mod game;
mod play;
mod rules;
mod text;

use equipart::Cell;
use equipart::tictactoe::{Board, Illegal, Line, Player, Position, Rules, Status};
use game::{Game, Marks, other};

fn board(text: &str) -> Board {
    text.parse().unwrap()
}

fn board_of(game: &Game, marks: &Marks) -> Board {
    Board::from_fn(game.rows, game.cols, |cell| marks[cell.row * game.cols + cell.col]).unwrap()
}

fn check(game: &Game, marks: &Marks) -> Result<Position, Illegal> {
    Rules::new().first(game.first).in_a_row(game.in_a_row).check(&board_of(game, marks))
}

/// Fails unless the answer proves itself: a position by its moves, a refusal by what it names.
fn audit(game: &Game, marks: &Marks, answer: &Result<Position, Illegal>) {
    match answer {
        Ok(position) => replay(game, marks, position),
        Err(illegal) => confirm(game, marks, illegal),
    }
}

fn replay(game: &Game, marks: &Marks, position: &Position) {
    let mut so_far = game.empty();
    for Cell { row, col } in position.moves() {
        let Status::ToMove(player) = game.status(&so_far) else { panic!("{position:?} ends early") };
        assert_eq!(so_far[row * game.cols + col].replace(player), None, "{position:?}");
    }
    assert_eq!(&so_far, marks, "{position:?}");
    assert_eq!(position.status(), game.status(marks), "{position:?}");
    assert_eq!(position.board(), &board_of(game, marks));
}

fn confirm(game: &Game, marks: &Marks, illegal: &Illegal) {
    let count = |player| marks.iter().filter(|&&mark| mark == Some(player)).count();
    let is_line_of = |line: Line, player| {
        let cells: Vec<usize> = line.cells().map(|cell| cell.row * game.cols + cell.col).collect();
        game.lines.contains(&cells) && cells.iter().all(|&cell| marks[cell] == Some(player))
    };
    let lead = count(game.first).wrapping_sub(count(other(game.first)));
    let last_mover = if lead == 1 { game.first } else { other(game.first) };
    let only_winner = |winner| lead <= 1 && !game.has_won(marks, other(winner));
    let is_true = match *illegal {
        Illegal::MarkCounts { first, o, x, .. } => {
            lead > 1 && (first, o, x) == (game.first, count(Player::O), count(Player::X))
        }
        Illegal::BothWon { o, x, .. } => lead <= 1 && is_line_of(o, Player::O) && is_line_of(x, Player::X),
        Illegal::PlayAfterWin { winner, line, .. } => {
            only_winner(winner) && winner != last_mover && is_line_of(line, winner)
        }
        Illegal::NoSingleLastMove { winner, first, second, third, .. } => {
            let in_all = |cell| illegal.lines().all(|line| line.cells().any(|own| own == cell));
            let two_meet = first.cells().any(|cell| second.cells().any(|own| own == cell));
            only_winner(winner)
                && winner == last_mover
                && illegal.lines().all(|line| is_line_of(line, winner))
                && !first.cells().any(in_all)
                && third.is_some() == two_meet
        }
        _ => false,
    };
    assert!(is_true, "{:?}: {illegal}", board_of(game, marks));
}
