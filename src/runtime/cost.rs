//! What the usual steps cost, in units of [`Work`]. A loop spends the cost of its kind of step on each turn.
//!
//! The figures are rough times in nanoseconds. They decide how soon a stop is seen and how engines share the time, and never
//! whether an answer is right. An engine's innermost loop sets its pace, and has a measured cost of its own beside it.

use super::Work;

/// Reading or writing the next entry of a table.
pub const SCAN: Work = 2;

/// Reading or writing a few entries that lie apart.
pub const TOUCH: Work = 5;

/// Handling one node or group, with a few tests and a look at some neighbours.
pub const VISIT: Work = 15;

/// Finding or adding a key in a hash table.
pub const HASH: Work = 40;

/// Putting an entry into a binary heap, and taking it out again.
pub const HEAP: Work = 60;

/// Making a short vector, and dropping it.
pub const ALLOCATION: Work = 100;

/// Setting up one try of a search. It also makes sure that a loop of tries which fail at once comes to look at the limits.
pub const ATTEMPT: Work = 1000;

/// The work of going along all edges of a node that has `degree` of them.
#[inline]
pub const fn edges(degree: usize) -> Work {
    8 + 3 * degree as Work
}

/// The work of sorting `len` entries.
#[inline]
pub const fn sort(len: usize) -> Work {
    30 * len as Work
}

/// The work of `count` steps that each cost `step`.
#[inline]
pub const fn times(count: usize, step: Work) -> Work {
    count as Work * step
}
