//! Every board of small games, against a search of all play.

use equipart::tictactoe::{Player, Position, Status};

use super::game::{Game, advance};
use super::{audit, board_of, check};

/// The status of each valid board, once the crate and the search agree on every board.
fn valid_boards(game: &Game, audit_every: usize) -> Vec<Status> {
    let mut marks = game.empty();
    let mut valid = Vec::new();
    for (code, expected) in game.search().into_iter().enumerate() {
        let answer = check(game, &marks);
        let status = answer.as_ref().ok().map(Position::status);
        assert_eq!(status, expected, "{:?}", board_of(game, &marks));
        if code % audit_every == 0 {
            audit(game, &marks, &answer);
        }
        valid.extend(status);
        advance(&mut marks);
    }
    valid
}

/// The finished boards are counted as in the UCI Tic-Tac-Toe Endgame data set (Aha, 1991).
#[test]
fn three_by_three_has_5478_positions_of_which_958_are_finished() {
    for first in [Player::O, Player::X] {
        let valid = valid_boards(&Game::new(3, 3, 3, first), 1);
        let ends = [Status::Won(first), Status::Won(first.opponent()), Status::Draw];
        assert_eq!(valid.len(), 5478);
        assert_eq!(ends.map(|end| valid.iter().filter(|&&status| status == end).count()), [626, 316, 16]);
    }
}

#[test]
fn other_shapes_have_their_known_numbers_of_positions() {
    for (rows, cols, in_a_row, positions) in [
        (1, 1, 1, 2),
        (2, 2, 2, 29),
        (3, 3, 2, 1234),
        (2, 5, 3, 15_983),
        (1, 11, 3, 43_628),
        (11, 1, 3, 43_628),
        (3, 4, 3, 111_973),
        (2, 6, 3, 126_109),
    ] {
        let game = Game::new(rows, cols, in_a_row, Player::X);
        assert_eq!(valid_boards(&game, 1).len(), positions, "{rows}×{cols}, {in_a_row} in a row");
    }
}

#[test]
fn every_tiny_game_agrees_with_the_search() {
    for rows in 1..=8 {
        for cols in 1..=8 / rows {
            for in_a_row in 1..=rows.max(cols) + 1 {
                valid_boards(&Game::new(rows, cols, in_a_row, Player::O), 1);
            }
        }
    }
}

#[test]
#[ignore = "checks 43 million boards twice"]
fn four_by_four_has_its_known_numbers_of_positions() {
    assert_eq!(valid_boards(&Game::new(4, 4, 3, Player::X), 101).len(), 6_036_001);
    let valid = valid_boards(&Game::new(4, 4, 4, Player::X), 101);
    assert_eq!(valid.len(), 9_722_011);
    assert_eq!(valid.iter().filter(|status| matches!(status, Status::ToMove(_))).count(), 9_062_619);
}
