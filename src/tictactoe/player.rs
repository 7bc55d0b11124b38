//! The two sides.

use std::fmt;

/// One of the two sides, or its mark.
///
/// ```
/// use equipart::tictactoe::Player;
///
/// assert_eq!(Player::O.opponent(), Player::X);
/// assert_eq!(Player::O.to_string(), "O");
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Player {
    /// Noughts.
    O,
    /// Crosses.
    X,
}

impl Player {
    /// The other side.
    #[must_use]
    pub const fn opponent(self) -> Self {
        match self {
            Self::O => Self::X,
            Self::X => Self::O,
        }
    }

    pub(super) const fn symbol(self) -> &'static str {
        match self {
            Self::O => "O",
            Self::X => "X",
        }
    }
}

impl fmt::Display for Player {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.symbol())
    }
}
