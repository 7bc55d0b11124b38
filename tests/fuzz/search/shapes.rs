//! Grids of zeros, each with the labels of one split into connected groups.

use super::calls::Labels;
use crate::common::generate::{Random, planted, sides};
use crate::common::oracle::Case;

fn between(random: &mut Random, [least, most]: [usize; 2]) -> usize {
    least + random.below(most - least + 1)
}

/// A full rectangle, tiled by groups of one size.
pub fn rectangle(random: &mut Random, rows: [usize; 2], cols: [usize; 2]) -> (Case, Labels) {
    let rows = between(random, rows);
    let cols = between(random, cols);
    let divisors: Vec<usize> = (2..=rows * cols).filter(|&k| (rows * cols).is_multiple_of(k)).collect();
    let k = random.pick(&divisors);
    let (case, labels) = planted(random.up_to(u64::MAX - 1), rows, cols, k, 0);
    if random.one_in(2) {
        return (case, labels);
    }
    (transposed(&case), (0..rows * cols).map(|cell| labels[cell % rows * cols + cell / rows]).collect())
}

/// Groups that wander over a board and mostly touch. What they don't reach is holes.
pub fn scattered(random: &mut Random, extent: [usize; 2]) -> (Case, Labels) {
    let rows = between(random, extent);
    let cols = between(random, extent);
    let mut labels = vec![None; rows * cols];
    let size = between(random, [2, 9]);
    let spread = random.pick(&[0, 0, 0, 2]);
    let mut k = 0;
    let mut taken = vec![random.below(labels.len())];
    let step = |random: &mut Random, from: &[usize]| {
        let cell = from[from.len() - 1 - random.below(from.len().min(4))];
        let row = cell / cols;
        let col = cell % cols;
        let (row, col) = random.pick(&[
            (row + 1, col),
            (row.wrapping_sub(1), col),
            (row, col + 1),
            (row, col.wrapping_sub(1)),
        ]);
        if row < rows && col < cols { row * cols + col } else { cell }
    };
    for _ in 0..between(random, [3, 3 * extent[1]]) {
        let start = if random.one_in(8) { random.below(labels.len()) } else { step(random, &taken) };
        let mut group = vec![start];
        let size = size + random.below(spread + 1);
        for _ in 0..20 * size {
            let cell = step(random, &group);
            if group.len() < size && labels[cell].is_none() && !group.contains(&cell) {
                group.push(cell);
            }
        }
        if labels[start].is_none() && (group.len() == size || k == 0) {
            for &cell in &group {
                labels[cell] = Some(k);
            }
            taken.extend(group);
            k += 1;
        }
    }
    (Case::plain(rows, cols, labels.iter().map(|label| label.and(Some(0))).collect(), k), labels)
}

/// Groups of any size that spread between holes, and through the doors of walls.
pub fn territories(random: &mut Random) -> (Case, Labels) {
    let rows = between(random, [1, 36]);
    let cols = between(random, [8, 36]);
    let holes = random.pick(&[3, 4, 10, 10_000]);
    let wall = random.pick(&[4, 9, 99, 99]);
    let is_wall = |cell: usize| (cell / cols % wall == 3 || cell % cols % wall == 3) && wall < 99;
    let is_open: Vec<bool> = (0..rows * cols)
        .map(|cell| if is_wall(cell) { random.one_in(5) } else { !random.one_in(holes) })
        .collect();
    let mut case = Case::plain(rows, cols, Vec::new(), 0);
    let mut labels = vec![None; rows * cols];
    let mut frontier = Vec::new();
    for _ in 0..random.pick(&[1, 2, 2, 3, 4, 6, 12, 40, 100]) {
        let seed = random.below(labels.len());
        if labels[seed].is_none() {
            labels[seed] = Some(case.k);
            frontier.push(seed);
            case.k += 1;
        }
    }
    while !frontier.is_empty() {
        let cell = frontier.swap_remove(random.below(frontier.len()));
        for beside in sides(&case, cell).into_iter().flatten() {
            if is_open[beside] && labels[beside].is_none() {
                labels[beside] = labels[cell];
                frontier.push(beside);
            }
        }
    }
    case.values = labels.iter().map(|label| label.and(Some(0))).collect();
    (case, labels)
}

pub fn transposed(case: &Case) -> Case {
    let Case { rows, cols, .. } = *case;
    Case {
        rows: cols,
        cols: rows,
        values: (0..rows * cols).map(|cell| case.values[cell % rows * cols + cell / rows]).collect(),
        pins: case.pins.iter().map(|&(cell, group)| (cell % cols * rows + cell / cols, group)).collect(),
        ..case.clone()
    }
}
