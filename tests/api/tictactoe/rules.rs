//! Each rule, on chosen boards and on boards too large to search.

use std::collections::HashSet;
use std::hint::black_box;
use std::mem::discriminant;

use equipart::tictactoe::{Board, Illegal, Player, Rules, Status, is_valid};
use equipart::{Cell, Error};
use proptest::prelude::*;

use super::game::{Game, Marks, advance, other};
use super::{audit, board, board_of, check};
use crate::common::generate::Random;
use crate::seeded;

const X_FIRST: Rules = Rules::new().first(Player::X);

#[test]
fn the_usual_game_has_o_first() {
    for (text, valid) in
        [("O.X/.O./..X", true), (".../.../...", true), ("OOO/.../XXX", false), (".../.X./...", false)]
    {
        assert_eq!(is_valid(text.split('/')), Ok(valid), "{text}");
        assert_eq!(Rules::default().check(&board(text)).is_ok(), valid, "{text}");
    }
}

#[test]
fn near_versions_of_the_rule_would_accept_these() {
    for text in ["XXXXXX/OO.OO./O.....", "XXXXX/XOO.O/XOO.O", "XOXO/XXXO/XOO."] {
        let answer = X_FIRST.check(&board(text));
        assert!(matches!(answer, Err(Illegal::NoSingleLastMove { winner: Player::X, .. })), "{answer:?}");
    }
    let answer = X_FIRST.check(&board("XXX/OO./O.."));
    assert!(matches!(answer, Err(Illegal::PlayAfterWin { winner: Player::X, .. })), "{answer:?}");
}

#[test]
fn messages_name_the_cells() {
    let message = |rules: Rules, text| rules.check(&board(text)).unwrap_err().to_string();
    assert_eq!(message(X_FIRST.in_a_row(0), "OO"), "the length of a winning line must be at least 1");
    assert_eq!(
        message(X_FIRST, "O.."),
        "O has 1 mark and X has 0, but X moves first, so must have as many as O or one more"
    );
    assert_eq!(
        message(X_FIRST.in_a_row(1), "OX"),
        "both players have a line: O at row 0, column 0, and X at row 0, column 1"
    );
    assert_eq!(
        message(X_FIRST, "XOXO/XXXO/XOO."),
        "no single last move by X completes the line from row 1, column 0 to row 1, column 2 and the line \
         from row 0, column 0 to row 2, column 0 and the line from row 0, column 2 to row 2, column 0"
    );
}

#[test]
fn a_question_mark_carries_illegal_into_error() {
    let status = |text: &str| -> Result<Status, Error> { Ok(X_FIRST.check(&text.parse()?)?.status()) };
    let expected = X_FIRST.check(&board("XX")).unwrap_err();
    let error = status("XX").unwrap_err();
    assert_eq!(error.to_string(), expected.to_string());
    assert!(matches!(error, Error::IllegalBoard { illegal, .. } if illegal == expected));
}

#[test]
fn a_line_that_does_not_fit_never_wins() {
    for pairs in [1, 31, 32, 100] {
        let full = board(&("O".repeat(pairs) + &"X".repeat(pairs)));
        for length in [pairs + 1, 1 << 31, usize::MAX] {
            assert_eq!(Rules::new().in_a_row(length).check(&full).unwrap().status(), Status::Draw);
        }
    }
}

/// A cost of cells × line length would keep this from ever finishing.
#[test]
fn a_very_long_run_must_end_in_its_middle() {
    const LENGTH: usize = 100_000;
    let rules = Rules::new().in_a_row(LENGTH);
    let run_of = |run| board(&("O".repeat(run) + &".X".repeat(run - 1)));
    let moves = rules.check(&run_of(2 * LENGTH - 1)).unwrap().moves();
    assert_eq!(moves.last(), Some(&Cell::new(0, LENGTH - 1)));
    assert!(matches!(rules.check(&run_of(2 * LENGTH)), Err(Illegal::NoSingleLastMove { .. })));
}

#[test]
fn checking_allocates_nothing() {
    let game = Game::new(3, 3, 3, Player::O);
    let mut marks = game.empty();
    let mut boards: Vec<Board> = (0..19_683)
        .map(|_| {
            advance(&mut marks);
            board_of(&game, &marks)
        })
        .collect();
    boards.extend([5, 6].map(|run| board(&("O".repeat(run) + &".X".repeat(run - 1) + &".".repeat(99)))));
    let checking = allocation_counter::measure(|| {
        for board in &boards {
            black_box(&Rules::new().check(board));
        }
    });
    assert_eq!(checking.count_total, 0);
    let cloning = allocation_counter::measure(|| drop(black_box(boards.clone())));
    assert!(cloning.count_total > 0, "the counter does not count");
}

/// Plays at random until the game ends, and then perhaps a few moves more. Gives the last mover too.
fn play(game: &Game, random: &mut Random) -> (Marks, Player) {
    let mut marks = game.empty();
    let mut last_mover = other(game.first);
    let mut free: Vec<usize> = (0..marks.len()).collect();
    let mut extra_moves = random.below(12).saturating_sub(3);
    let stop_at = if random.below(5) == 0 { random.below(free.len()) } else { 0 };
    while free.len() > stop_at {
        if !matches!(game.status(&marks), Status::ToMove(_)) {
            let Some(left) = extra_moves.checked_sub(1) else { break };
            extra_moves = left;
        }
        last_mover = other(last_mover);
        marks[free.swap_remove(random.below(free.len()))] = Some(last_mover);
    }
    (marks, last_mover)
}

#[test]
fn random_gomoku_games_end_in_every_way() {
    let game = Game::new(19, 19, 5, Player::X);
    let random = &mut Random::new(1);
    let mut endings = HashSet::new();
    for _ in 0..100 {
        let (marks, _) = play(&game, random);
        let answer = check(&game, &marks);
        audit(&game, &marks, &answer);
        endings.insert(answer.map(|valid| discriminant(&valid.status())).map_err(|why| discriminant(&why)));
    }
    // Unfinished, won, and the three faults that have to do with lines.
    assert_eq!(endings.len(), 5);
}

/// Shapes on both sides of what fits in one machine word, thin ones included.
fn shapes() -> impl Strategy<Value = (usize, usize)> {
    prop_oneof![
        4 => (1..=10_usize, 1..=10_usize),
        1 => (1..=2_usize, 29..=66_usize),
        1 => (20..=34_usize, 1..=2_usize),
    ]
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn a_board_is_valid_just_if_a_last_move_can_be_taken_back(
        (rows, cols) in shapes(), in_a_row in 1..=6_usize, x_first: bool, seed: u64,
    ) {
        let game = Game::new(rows, cols, in_a_row, if x_first { Player::X } else { Player::O });
        let (marks, last_mover) = play(&game, &mut Random::new(seed));
        let answer = check(&game, &marks);
        prop_assert_eq!(answer.is_ok(), game.has_last_move(&marks, last_mover));
        audit(&game, &marks, &answer);
    }

    /// Random play seldom makes lines that cross or overlap, so these are drawn close together.
    #[test]
    fn crossing_lines_need_a_common_cell(rows in 14..=18_usize, in_a_row in 3..=5_usize, seed: u64) {
        let game = Game::new(rows, 5, in_a_row, Player::O);
        let random = &mut Random::new(seed);
        let mut marks = game.empty();
        let near: Vec<&Vec<usize>> = game.lines.iter().filter(|line| line[in_a_row - 1] < 25).collect();
        for _ in 0..2 + random.below(2) {
            for &cell in near[random.below(near.len())] {
                marks[cell] = Some(Player::O);
            }
        }
        // X's replies go below, in a pattern that has no three in a row.
        let replies = marks.iter().flatten().count() - 1;
        for cell in (25..marks.len()).filter(|cell| (cell / 5 * 2 + cell % 5) % 4 < 2).take(replies) {
            marks[cell] = Some(Player::X);
        }
        let answer = check(&game, &marks);
        prop_assert!(matches!(answer, Ok(_) | Err(Illegal::NoSingleLastMove { .. })), "{:?}", answer);
        audit(&game, &marks, &answer);
    }
}
