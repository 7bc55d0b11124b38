//! One question of the ladder, and what running it gives.

use std::fmt;
use std::str::FromStr;

use equipart::Grid;

use super::folder;
use crate::Fallible;

pub struct Instance {
    pub name: String,
    pub tier: String,
    pub k: usize,
    /// `Undecided` if nothing is known.
    pub known: Answer,
    /// Grids are made or read only when needed, so that no other counts towards a search's memory.
    pub source: Box<dyn Fn() -> Fallible<Grid>>,
}

impl Instance {
    pub fn grid(&self) -> Fallible<Grid> {
        (self.source)()
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Answer {
    Found,
    None,
    Undecided,
}

impl Answer {
    pub fn contradicts(self, other: Self) -> bool {
        matches!((self, other), (Self::Found, Self::None) | (Self::None, Self::Found))
    }
}

impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Found => "found",
            Self::None => "none",
            Self::Undecided => "undecided",
        })
    }
}

impl FromStr for Answer {
    type Err = String;

    fn from_str(word: &str) -> Result<Self, String> {
        match word {
            "found" => Ok(Self::Found),
            "none" => Ok(Self::None),
            "undecided" | folder::OPEN => Ok(Self::Undecided),
            _ => Err(format!("`{word}` is not `found`, `none` or `{}`", folder::OPEN)),
        }
    }
}

/// Its text is how a child process reports to its parent.
pub struct Measurement {
    pub answer: Answer,
    pub seconds: f64,
    pub peak_kib: Option<u64>,
}

impl fmt::Display for Measurement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.answer, self.seconds)?;
        self.peak_kib.map_or(Ok(()), |peak| write!(f, " {peak}"))
    }
}

impl FromStr for Measurement {
    type Err = Box<dyn std::error::Error>;

    fn from_str(text: &str) -> Fallible<Self> {
        let mut words = text.split_whitespace();
        Ok(Self {
            answer: words.next().ok_or("no answer was reported")?.parse()?,
            seconds: words.next().ok_or("no time was reported")?.parse()?,
            peak_kib: words.next().map(str::parse).transpose()?,
        })
    }
}
