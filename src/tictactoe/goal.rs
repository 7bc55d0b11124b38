//! What wins a game.

use super::{Board, Line, Player};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Goal {
    pub len: usize,
    /// Whether a longer run is no win.
    pub is_exact: bool,
}

impl Goal {
    /// Visits every winning line of `player`. `len` is at least 1.
    #[inline]
    pub fn for_each_line(self, board: &Board, player: Player, visit: impl FnMut(Line)) {
        if self.is_exact {
            board.for_each_exact_line(player, self.len, visit);
        } else {
            board.for_each_line(player, self.len, visit);
        }
    }

    /// The line that [`Self::for_each_line`] visits first.
    #[inline]
    pub fn first_line(self, board: &Board, player: Player) -> Option<Line> {
        if !self.is_exact {
            return board.first_line(player, self.len);
        }
        let mut first = None;
        board.for_each_exact_line(player, self.len, |line| first = first.or(Some(line)));
        first
    }
}
