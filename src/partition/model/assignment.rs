//! Gives interchangeable groups the numbers under which they cost the least, by the Hungarian method (Kuhn, 1955).
//!
//! Rows are groups, columns are numbers, and a weight is what a group's cells save under a number. The heaviest matching is the
//! cheapest numbering.
//!
//! ```text
//!           number 0   number 1
//! group a       5          4        Group a alone would take number 0. Adding b moves a on
//! group b       3          -        to number 1, because 4 + 3 is more than 5.
//! ```
//!
//! Rows are added one at a time, each along a shortest augmenting path. Every row and column has a *dual*, and an entry's *slack*
//! is its two duals less its weight. No slack of a row that was added is negative, and that of a matched entry is 0, so the matching
//! is always the heaviest for the rows so far. A row takes one run of Dijkstra's method, which mostly ends after a few steps.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::{Costs, Problem, Solution};
use crate::partition::graph::NodeId;
use crate::rows::Rows;
use crate::runtime::{Meter, Stop, cost};

/// In the tables of the matching, stands for the partner of a row or column that has none.
const NONE: u32 = u32::MAX;

/// Gives each group of a solution one of the numbers of its class, so that the total cost is least. `costs` is indexed by those
/// numbers.
pub fn cheapest_numbers(
    problem: &Problem,
    solution: &Solution,
    costs: &Costs,
    meter: &Meter,
) -> Result<Vec<u32>, Stop> {
    let graph = &problem.graph;
    let cells = NodeId::range(0..graph.len()).filter(|&node| graph.is_cell(node));
    let members = Rows::grouped(problem.k, cells.map(|node| (solution.group_of[node].index(), node)), meter)?;
    let class_of_number = problem.class_of_numbers(meter)?;
    let mut weights = Rows::default();
    // `row` collects, for one group, what its cells would save under each group number. `indices` has each number's index in
    // `row`.
    let mut row: Vec<(u32, i64)> = Vec::new();
    let mut indices = meter.filled(NONE, problem.k)?;
    for (members, &class) in members.iter().zip(&solution.class_of) {
        let has_choice = problem.classes[class].numbers.len() > 1;
        for &node in if has_choice { members } else { &[] } {
            for (number, saving) in
                costs.savings(node).filter(|&(number, _)| class_of_number[number] == class)
            {
                if indices[number] == NONE {
                    indices[number] = row.len() as u32;
                    row.push((number.0, 0));
                }
                row[indices[number] as usize].1 += saving;
            }
            meter.spend(cost::times(2 + costs.savings(node).len(), cost::SCAN))?;
        }
        meter.for_each(&row, cost::SCAN, |&(number, _)| indices[number as usize] = NONE)?;
        weights.push_row(row.drain(..));
    }
    let Assignment { column_of: mut numbers, row_of, .. } = Assignment::heaviest(&weights, meter)?;
    let mut unused: Vec<_> = problem.classes.iter().map(|class| class.numbers.iter()).collect();
    for (number, &class) in numbers.iter_mut().zip(&solution.class_of) {
        if *number == NONE {
            *number = unused[class].find(|&&number| row_of[number as usize] == NONE).copied().unwrap_or(NONE);
        }
        meter.spend(cost::TOUCH)?;
    }
    Ok(numbers)
}

/// A matching in a sparse square matrix, in which a row may stay unmatched.
struct Assignment {
    column_of: Vec<u32>,
    row_of: Vec<u32>,
    row_duals: Vec<i64>,
    column_duals: Vec<i64>,
    /// For each column that the search for an augmenting path has passed, the row from which it got there. Other columns have
    /// `NONE`.
    row_before: Vec<u32>,
}

/// A step from a row to a column, in the search for an augmenting path. The column `NONE` stands for leaving the row unmatched.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Approach {
    distance: i64,
    /// Whether the column is matched already. Among equal distances an unmatched one sorts first, which ends the search sooner.
    is_taken: bool,
    column: u32,
    row: u32,
}

impl Assignment {
    /// The matching of rows to columns with the greatest total weight. Each row of `weights` lists pairs of a column and its
    /// weight.
    fn heaviest(weights: &Rows<(u32, i64)>, meter: &Meter) -> Result<Self, Stop> {
        let none = meter.filled(NONE, weights.len())?;
        let zeros = meter.filled(0, weights.len())?;
        let mut assignment = Self {
            column_of: none.clone(),
            row_of: none.clone(),
            row_duals: zeros.clone(),
            column_duals: zeros,
            row_before: none,
        };
        for root in 0..weights.len() {
            let (end, passed) = assignment.shortest_path(root, weights, meter)?;
            assignment.augment(root, end, &passed);
        }
        Ok(assignment)
    }

    /// Finds a shortest augmenting path from the row `root` to an unmatched column. Gives its last step, and the steps to all
    /// matched columns that the search passed.
    fn shortest_path(
        &mut self,
        root: usize,
        weights: &Rows<(u32, i64)>,
        meter: &Meter,
    ) -> Result<(Approach, Vec<Approach>), Stop> {
        let mut passed = Vec::new();
        let mut nearest = BinaryHeap::new();
        let mut row = root;
        let mut distance = 0;
        loop {
            for &(column, weight) in weights[row].iter().chain(&[(NONE, 0)]) {
                let slack =
                    self.row_duals[row] + self.column_duals.get(column as usize).unwrap_or(&0) - weight;
                debug_assert!(slack >= 0 || row == root);
                let is_taken = column != NONE && self.row_of[column as usize] != NONE;
                nearest.push(Reverse(Approach {
                    distance: distance + slack,
                    is_taken,
                    column,
                    row: row as u32,
                }));
            }
            meter.spend(cost::ALLOCATION + cost::sort(weights[row].len()))?;
            let step = loop {
                let Reverse(step) = nearest.pop().expect("the root can always stay unmatched");
                if !step.is_taken {
                    return Ok((step, passed));
                } else if self.row_before[step.column as usize] == NONE {
                    break step;
                }
            };
            self.row_before[step.column as usize] = step.row;
            passed.push(step);
            row = self.row_of[step.column as usize] as usize;
            distance = step.distance;
        }
    }

    /// Flips the matching along the augmenting path from `root` to `end`, and updates the dual variables so that the path is
    /// tight.
    fn augment(&mut self, root: usize, end: Approach, passed: &[Approach]) {
        self.row_duals[root] -= end.distance;
        for step in passed {
            let lead = end.distance - step.distance;
            self.column_duals[step.column as usize] += lead;
            self.row_duals[self.row_of[step.column as usize] as usize] -= lead;
        }
        let Approach { mut column, mut row, .. } = end;
        loop {
            if column != NONE {
                self.row_of[column as usize] = row;
            }
            column = std::mem::replace(&mut self.column_of[row as usize], column);
            if row as usize == root {
                break;
            }
            row = self.row_before[column as usize];
        }
        for step in passed {
            self.row_before[step.column as usize] = NONE;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::runtime::Random;

    /// The heaviest matching of the rows from `row` on, without the columns whose bit is set in `taken`.
    fn brute_force(weights: &Rows<(u32, i64)>, row: usize, taken: u32) -> i64 {
        if row == weights.len() {
            return 0;
        }
        let free = weights[row].iter().filter(|&&(column, _)| taken >> column & 1 == 0);
        let matched =
            free.map(|&(column, weight)| weight + brute_force(weights, row + 1, taken | 1 << column));
        matched.fold(brute_force(weights, row + 1, taken), i64::max)
    }

    #[test]
    fn the_matching_is_as_heavy_as_the_heaviest_of_all() {
        for seed in 0..2000 {
            let mut random = Random::new(seed);
            let len = 1 + random.below(6);
            let largest = [2, 5, 1000][random.below(3)];
            let sparseness = 1 + random.below(3);
            let mut weights = Rows::default();
            for _ in 0..len {
                for column in 0..len as u32 {
                    if random.below(sparseness) == 0 {
                        weights.push((column, random.below(largest) as i64));
                    }
                }
                weights.end_row();
            }
            let found = Assignment::heaviest(&weights, &Meter::default()).unwrap();
            let mut total = 0;
            for (row, &column) in found.column_of.iter().enumerate().filter(|entry| *entry.1 != NONE) {
                assert_eq!(found.row_of[column as usize] as usize, row, "{weights:?}");
                total += weights[row].iter().find(|entry| entry.0 == column).unwrap().1;
            }
            assert_eq!(total, brute_force(&weights, 0, 0), "{weights:?}");
        }
    }
}
