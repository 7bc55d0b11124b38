//! The conflict set of a dead end: the decisions that it rests on.

use smallvec::SmallVec;

/// Beyond this many single levels, the oldest are merged into the prefix. That bounds the memory,
/// and only makes jumps shorter.
const MOST_LEVELS: usize = 128;

/// A set of levels of the search: all those below `prefix`, and some more.
#[derive(Debug, Clone, Default)]
pub struct ConflictSet {
    prefix: u32,
    /// Ascending, and none below `prefix`.
    levels: SmallVec<[u32; 16]>,
}

impl ConflictSet {
    pub fn all_below(level: usize) -> Self {
        Self { prefix: level as u32, levels: SmallVec::new() }
    }

    #[inline]
    pub fn add(&mut self, level: u32) {
        if level >= self.prefix
            && let Err(place) = self.levels.binary_search(&level)
        {
            self.levels.insert(place, level);
            if self.levels.len() > MOST_LEVELS {
                self.prefix = self.levels.remove(0) + 1;
            }
        }
    }

    pub fn merge(&mut self, other: &Self) {
        if other.prefix > self.prefix {
            self.prefix = other.prefix;
            self.levels.retain(|level| *level >= other.prefix);
        }
        other.levels.iter().for_each(|&level| self.add(level));
    }

    pub fn levels(&self) -> impl Iterator<Item = usize> {
        (0..self.prefix).chain(self.levels.iter().copied()).map(|level| level as usize)
    }

    /// Removes the deepest level.
    pub fn pop(&mut self) -> Option<usize> {
        let level = self.levels.pop().or_else(|| {
            self.prefix = self.prefix.checked_sub(1)?;
            Some(self.prefix)
        });
        level.map(|level| level as usize)
    }
}
