//! Playing on from a position.

use equipart::tictactoe::{Board, Player, Rules, Status};
use equipart::{Cell, Error};

use super::board;
use crate::common::generate::Random;

#[test]
fn playing_agrees_with_checking() {
    let mut random = Random::new(1);
    for _ in 0..200 {
        let rows = 1 + random.below(9);
        let cols = 1 + random.below(9);
        let len = 1 + random.below(5);
        let first = random.pick(&[Player::O, Player::X]);
        let rules = Rules::new().first(first).in_a_row(len).exactly(random.one_in(2));
        let start = rules.check(&Board::from_fn(rows, cols, |_| None).unwrap()).unwrap();
        let mut position = start.clone();
        let mut played = Vec::new();
        while let Status::ToMove(player) = position.status() {
            assert_eq!(position.winning_line(), None);
            let legal: Vec<Cell> = position.legal_moves().collect();
            assert_eq!(legal.len(), rows * cols - played.len());
            let cell = random.pick(&legal);
            position = position.play(cell).unwrap();
            played.push(cell);
            assert_eq!(position.board().get(cell), Some(player));
            let checked = rules.check(position.board()).unwrap();
            assert_eq!((checked.status(), &checked), (position.status(), &position));
        }
        assert_eq!(position.legal_moves().next(), None);
        if let Status::Won(winner) = position.status() {
            let line = position.winning_line().unwrap();
            assert_eq!(line.cells().filter(|&cell| position.board().get(cell) == Some(winner)).count(), len);
            assert!(line.cells().any(|cell| Some(&cell) == played.last()));
        }
        for moves in [position.moves(), rules.check(position.board()).unwrap().moves()] {
            let replayed = moves.into_iter().try_fold(start.clone(), |so_far, cell| so_far.play(cell));
            assert_eq!(replayed.as_ref(), Ok(&position));
        }
    }
}

#[test]
fn a_bad_move_is_an_error() {
    let open = Rules::new().check(&board("OO./XX./...")).unwrap();
    let won = open.play((0, 2)).unwrap();
    for (position, at) in [(&open, (0, 0)), (&open, (0, 3)), (&open, (usize::MAX, 0)), (&won, (2, 2))] {
        assert!(matches!(position.play(at), Err(Error::IllegalMove { cell, .. }) if cell == at.into()));
    }
}
