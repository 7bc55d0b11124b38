//! One question of the ladder, and what running it gives.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use equipart::Grid;

use super::families::{Family, Shape};
use super::folder;
use super::random::Random;
use crate::Fallible;

pub struct Instance {
    pub name: String,
    pub tier: String,
    pub k: usize,
    /// `Undecided` if nothing is known.
    pub known: Answer,
    pub source: Source,
}

/// Grids are made or read only when needed, so that no other counts towards a search's memory.
pub enum Source {
    Recipe { family: Family, shape: Shape, seed: String },
    File(PathBuf),
}

impl Instance {
    pub fn grid(&self) -> Fallible<Grid> {
        match &self.source {
            Source::Recipe { family, shape, seed } => {
                // A stream for each name: filtering or adding rungs changes no other grid.
                let values = family.values(&mut Random::new(&format!("{seed}/{}", self.name)), *shape);
                Ok(Grid::from_fn(shape.rows, shape.cols, |cell| {
                    Some(values[cell.row * shape.cols + cell.col])
                })?)
            }
            Source::File(path) => folder::read_grid(path),
        }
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
