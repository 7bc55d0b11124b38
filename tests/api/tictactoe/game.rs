//! The game, played naively. This shares no code with the crate.

use equipart::tictactoe::{Player, Status};

pub type Marks = Vec<Option<Player>>;

pub fn other(player: Player) -> Player {
    if player == Player::O { Player::X } else { Player::O }
}

pub struct Game {
    pub rows: usize,
    pub cols: usize,
    pub in_a_row: usize,
    pub first: Player,
    /// Every winning set of cells, as ascending numbers in reading order.
    pub lines: Vec<Vec<usize>>,
}

impl Game {
    pub fn new(rows: usize, cols: usize, in_a_row: usize, first: Player) -> Self {
        let mut lines = Vec::new();
        for start in 0..rows * cols {
            for (down, right) in [(0, 1), (1, 0), (1, 1), (1, -1)] {
                let line = (0..in_a_row).map(|step| {
                    let row = start / cols + step * down;
                    let col = (start % cols).checked_add_signed(step as isize * right)?;
                    (row < rows && col < cols).then_some(row * cols + col)
                });
                lines.extend(line.collect::<Option<Vec<usize>>>());
            }
        }
        Self { rows, cols, in_a_row, first, lines }
    }

    pub fn empty(&self) -> Marks {
        vec![None; self.rows * self.cols]
    }

    pub fn has_won(&self, marks: &Marks, player: Player) -> bool {
        self.lines.iter().any(|line| line.iter().all(|&cell| marks[cell] == Some(player)))
    }

    /// How a game that has reached `marks` stands.
    pub fn status(&self, marks: &Marks) -> Status {
        let played = marks.iter().flatten().count();
        match [Player::O, Player::X].into_iter().find(|&player| self.has_won(marks, player)) {
            Some(winner) => Status::Won(winner),
            None if played == marks.len() => Status::Draw,
            None => Status::ToMove(if played.is_multiple_of(2) { self.first } else { other(self.first) }),
        }
    }

    /// Plays every game. The result is indexed as [`advance`] counts, with `None` for boards never met.
    pub fn search(&self) -> Vec<Option<Status>> {
        let mut met = vec![None; 3_usize.pow((self.rows * self.cols) as u32)];
        self.explore(&mut self.empty(), 0, &mut met);
        met
    }

    fn explore(&self, marks: &mut Marks, code: usize, met: &mut [Option<Status>]) {
        if met[code].is_some() {
            return;
        }
        met[code] = Some(self.status(marks));
        let Some(Status::ToMove(player)) = met[code] else { return };
        let digit = if player == Player::O { 1 } else { 2 };
        for cell in 0..marks.len() {
            if marks[cell].is_none() {
                marks[cell] = Some(player);
                self.explore(marks, code + digit * 3_usize.pow(cell as u32), met);
                marks[cell] = None;
            }
        }
    }

    /// For boards too large to search, with the right numbers of marks: tries to take back the last move.
    pub fn has_last_move(&self, marks: &Marks, last_mover: Player) -> bool {
        let is_open = |marks: &Marks| matches!(self.status(marks), Status::ToMove(_));
        is_open(marks)
            || (0..marks.len()).filter(|&cell| marks[cell] == Some(last_mover)).any(|cell| {
                let mut before = marks.clone();
                before[cell] = None;
                is_open(&before)
            })
    }
}

/// Steps to the next board, counting in base 3.
pub fn advance(marks: &mut Marks) {
    for mark in marks {
        *mark = match mark {
            None => Some(Player::O),
            Some(Player::O) => Some(Player::X),
            Some(Player::X) => None,
        };
        if mark.is_some() {
            return;
        }
    }
}
