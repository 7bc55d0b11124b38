//! Games in which a longer run is no win, against game search.

use std::collections::HashMap;

use equipart::Cell;
use equipart::tictactoe::{Board, Illegal, Player, Rules, Status};

use super::board;

/// A player's marks are the bits of a number, in reading order.
struct Shape {
    rows: usize,
    cols: usize,
    len: usize,
    /// The cells of each line, and those that would prolong it.
    lines: Vec<(usize, usize)>,
}

impl Shape {
    fn new(rows: usize, cols: usize, len: usize) -> Self {
        let mut lines = Vec::new();
        for start in 0..rows * cols {
            for (down, right) in [(0, 1), (1, 0), (1, 1), (1, -1)] {
                let bit = |step: isize| {
                    let row = (start / cols).checked_add_signed(step * down)?;
                    let col = (start % cols).checked_add_signed(step * right)?;
                    (row < rows && col < cols).then(|| 1_usize << (row * cols + col))
                };
                let ends = bit(-1).unwrap_or(0) | bit(len as isize).unwrap_or(0);
                lines.extend((0..len as isize).map(bit).sum::<Option<usize>>().map(|line| (line, ends)));
            }
        }
        Self { rows, cols, len, lines }
    }

    fn has_won(&self, marks: usize) -> bool {
        self.lines.iter().any(|&(line, ends)| marks & (line | ends) == line)
    }

    fn bits(&self) -> impl Iterator<Item = usize> + use<> {
        (0..self.rows * self.cols).map(|cell| 1 << cell)
    }

    fn bit(&self, cell: Cell) -> usize {
        1 << (cell.row * self.cols + cell.col)
    }

    fn rules(&self) -> Rules {
        Rules::new().in_a_row(self.len).exactly(true)
    }

    fn explore(&self, o: usize, x: usize, met: &mut HashMap<(usize, usize), Status>) {
        if met.contains_key(&(o, x)) {
            return;
        }
        let status = match (self.has_won(o), self.has_won(x)) {
            (true, _) => Status::Won(Player::O),
            (_, true) => Status::Won(Player::X),
            _ if self.bits().all(|bit| (o | x) & bit != 0) => Status::Draw,
            _ => Status::ToMove(if o.count_ones() == x.count_ones() { Player::O } else { Player::X }),
        };
        met.insert((o, x), status);
        for bit in self.bits().filter(|bit| (o | x) & bit == 0) {
            match status {
                Status::ToMove(Player::O) => self.explore(o | bit, x, met),
                Status::ToMove(Player::X) => self.explore(o, x | bit, met),
                _ => {}
            }
        }
    }

    /// O's marks, above enough lone marks of X that O has just moved.
    fn with_lone_replies(&self, o: usize) -> Board {
        let replies = (o.count_ones() as usize).saturating_sub(1);
        Board::from_fn(self.rows + 1, self.cols.max(2 * replies), |cell| {
            if cell.row < self.rows {
                (cell.col < self.cols && o & self.bit(cell) != 0).then_some(Player::O)
            } else {
                (cell.col % 2 == 0 && cell.col < 2 * replies).then_some(Player::X)
            }
        })
        .unwrap()
    }

    /// Checks one in `stride` of the sets of O's marks. Returns how many only the search refuses.
    fn check_crowds(&self, stride: usize) -> usize {
        let mut is_open = vec![true];
        let mut refused = 0;
        for o in 1..1_usize << (self.rows * self.cols) {
            let is_reached = self.bits().any(|bit| o & bit != 0 && is_open[o ^ bit]);
            is_open.push(is_reached && !self.has_won(o));
            if o % stride != 0 {
                continue;
            }
            let board = self.with_lone_replies(o);
            match self.rules().check(&board) {
                Ok(position) => {
                    let mut so_far = 0;
                    for cell in position.moves().into_iter().step_by(2) {
                        assert!(is_open[so_far], "{board:?}");
                        so_far |= self.bit(cell);
                    }
                    assert_eq!(so_far, o, "{board:?}");
                    assert_eq!(position.winning_line().is_some(), self.has_won(o), "{board:?}");
                }
                Err(illegal) => {
                    assert!(!is_reached && !matches!(illegal, Illegal::Undecided { .. }), "{board:?}");
                    refused += usize::from(matches!(illegal, Illegal::UnavoidableWin { .. }));
                }
            }
        }
        refused
    }
}

#[test]
fn exactly_five_wins() {
    let gomoku = Rules::new().in_a_row(5).exactly(true);
    let status = |text| gomoku.check(&board(text)).unwrap().status();
    assert_eq!(status("OOOOOO./XXX.XXX"), Status::ToMove(Player::O));
    assert_eq!(status("OOOOOO./XXXXX.X"), Status::Won(Player::X));
    assert!(gomoku.exactly(false).check(&board("OOOOOO./XXXXX.X")).is_err());
}

#[test]
fn the_boards_accepted_are_those_that_games_reach() {
    for (rows, cols, len) in [(3, 3, 1), (3, 3, 2), (2, 4, 2), (2, 4, 3), (1, 9, 2), (1, 9, 3), (9, 1, 4)] {
        let shape = Shape::new(rows, cols, len);
        let mut met = HashMap::new();
        shape.explore(0, 0, &mut met);
        let sets = || 0..1_usize << (rows * cols);
        for (o, x) in sets().flat_map(|o| sets().filter(move |x| o & x == 0).map(move |x| (o, x))) {
            let mark = |cell| {
                [(o, Player::O), (x, Player::X)].into_iter().find(|(set, _)| set & shape.bit(cell) != 0)
            };
            let board = Board::from_fn(rows, cols, |cell| mark(cell).map(|(_, player)| player)).unwrap();
            let status = shape.rules().check(&board).ok().map(|position| position.status());
            assert_eq!(status, met.get(&(o, x)).copied(), "{len} on {board:?}");
        }
    }
}

#[test]
fn crowds_of_one_player_are_judged_as_by_trying_every_order() {
    assert!(Shape::new(4, 4, 2).check_crowds(7) > 0);
    assert!(Shape::new(4, 4, 3).check_crowds(7) > 0);
}

#[test]
#[ignore = "takes minutes"]
fn larger_crowds_are_judged_as_by_trying_every_order() {
    for (rows, cols, len) in [(4, 4, 2), (4, 4, 3), (3, 6, 2), (3, 6, 4), (4, 5, 2), (4, 5, 3), (4, 5, 4)] {
        Shape::new(rows, cols, len).check_crowds(1);
    }
}

#[test]
fn a_very_long_run_needs_no_deep_stack() {
    let rows = Board::from_fn(2, 20_000, |cell| Some([Player::O, Player::X][cell.row])).unwrap();
    for len in [5, 15_000] {
        let position = Rules::new().in_a_row(len).exactly(true).check(&rows).unwrap();
        assert_eq!((position.status(), position.moves().len()), (Status::Draw, 40_000));
    }
}

#[test]
#[ignore = "takes seconds"]
fn past_its_limit_the_search_does_not_guess() {
    let rows = Board::from_fn(2, 2_100_000, |cell| Some([Player::O, Player::X][cell.row])).unwrap();
    let doubt = Rules::new().in_a_row(5).exactly(true).check(&rows).unwrap_err();
    assert!(matches!(doubt, Illegal::Undecided { .. }), "{doubt}");
}
