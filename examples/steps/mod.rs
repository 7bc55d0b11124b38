//! Distances by a search's own neighbours.

use std::collections::{HashMap, VecDeque};

use equipart::{Cell, Search};

/// The steps to each cell that can be reached.
pub fn from(start: Cell, search: &Search) -> HashMap<Cell, u32> {
    let mut steps = HashMap::from([(start, 0)]);
    let mut queue = VecDeque::from([(start, 0)]);
    while let Some((cell, distance)) = queue.pop_front() {
        for other in search.neighbours(cell) {
            steps.entry(other).or_insert_with(|| {
                queue.push_back((other, distance + 1));
                distance + 1
            });
        }
    }
    steps
}
