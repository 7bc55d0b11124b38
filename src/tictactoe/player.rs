//! The two sides.

use std::fmt;
use std::str::FromStr;

use crate::Error;
use crate::text::{error_at, quoted};

/// One of the two sides, or its mark.
///
/// ```
/// use equipart::tictactoe::Player;
///
/// assert_eq!(Player::O.opponent(), Player::X);
/// assert_eq!(Player::O.to_string(), "O");
/// assert_eq!("x".parse(), Ok(Player::X));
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

impl FromStr for Player {
    type Err = Error;

    /// Reads `O` or `X`, in either case.
    ///
    /// # Errors
    ///
    /// [`Error::Text`] for anything else, spaces included.
    fn from_str(text: &str) -> Result<Self, Error> {
        match text {
            "O" | "o" => Ok(Self::O),
            "X" | "x" => Ok(Self::X),
            "" => Err(error_at(text, text, "a player is `O` or `X`, but found nothing")),
            _ => Err(error_at(text, text, format!("a player is `O` or `X`, but found {}", quoted(text)))),
        }
    }
}
