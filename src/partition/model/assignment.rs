//! Numbers interchangeable groups so that they cost the least.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

use super::{Costs, Problem, Solution};
use crate::partition::graph::Node;
use crate::runtime::{Meter, Stop, Work};

const NONE: u32 = u32::MAX;

/// By group: its number, among those of its class. `costs` go by the groups' numbers.
pub fn cheapest_numbers(
    problem: &Problem,
    solution: &Solution,
    costs: &Costs,
    meter: &Meter,
) -> Result<Vec<u32>, Stop> {
    let mut members: Vec<Vec<Node>> = meter.filled(Vec::new(), problem.k)?;
    meter.for_each(problem.graph.cells(), 4, |node| members[solution.group_of[node]].push(node))?;
    // By group: the numbers that save it something, and how much. By number: its place in the row that is being made.
    let mut rows = Vec::with_capacity(problem.k);
    let mut places = meter.filled(NONE, problem.k)?;
    let class_of_number = problem.class_of_numbers(meter)?;
    for (members, &class) in members.iter().zip(&solution.class_of) {
        let mut row: Vec<(u32, i64)> = Vec::new();
        for &node in members.iter().filter(|_| problem.classes[class].numbers.len() > 1) {
            for (number, saving) in costs.savings(node).filter(|entry| class_of_number[entry.0] == class) {
                if places[number] == NONE {
                    places[number] = row.len() as u32;
                    row.push((number.0, 0));
                }
                row[places[number] as usize].1 += saving;
            }
            meter.spend(4 + 2 * costs.savings(node).len() as Work)?;
        }
        meter.for_each(&row, 2, |entry| places[entry.0 as usize] = NONE)?;
        rows.push(row);
    }
    let (mut numbers, owners) = heaviest_matching(&rows, meter)?;
    let mut unused: Vec<_> = problem.classes.iter().map(|class| class.numbers.iter()).collect();
    for (number, &class) in numbers.iter_mut().zip(&solution.class_of).filter(|pair| *pair.0 == NONE) {
        *number = unused[class].find(|&&number| owners[number as usize] == NONE).copied().unwrap_or(NONE);
        meter.spend(5)?;
    }
    Ok(numbers)
}

/// The Hungarian method (Kuhn, 1955) on a sparse square matrix, in which a row may stay unmatched. Gives the column of
/// each row, and the row of each column.
fn heaviest_matching(rows: &[Vec<(u32, i64)>], meter: &Meter) -> Result<(Vec<u32>, Vec<u32>), Stop> {
    let mut column_of = meter.filled(NONE, rows.len())?;
    let mut row_of = meter.filled(NONE, rows.len())?;
    let mut row_duals = meter.filled(0, rows.len())?;
    let mut column_duals = meter.filled(0, rows.len())?;
    for root in 0..rows.len() {
        // By column: its distance, and the row before it. The column `NONE` stands for leaving a row unmatched.
        let mut reached = FxHashMap::default();
        let mut nearest = BinaryHeap::new();
        let mut row = root;
        let mut distance = 0;
        let mut column = loop {
            for &(column, weight) in rows[row].iter().chain(&[(NONE, 0)]) {
                let slack = row_duals[row] + column_duals.get(column as usize).unwrap_or(&0) - weight;
                // Of equals a free column goes first, or a row of ties would be walked for every root.
                let is_taken = row_of.get(column as usize).is_some_and(|&owner| owner != NONE);
                nearest.push(Reverse(((distance + slack, is_taken), column, row)));
            }
            meter.spend(100 + 30 * rows[row].len() as Work)?;
            let mut steps = std::iter::from_fn(|| nearest.pop());
            let Some(Reverse(step)) = steps.find(|step| !reached.contains_key(&step.0.1)) else { break NONE };
            distance = step.0.0;
            reached.insert(step.1, (distance, step.2));
            match row_of.get(step.1 as usize) {
                Some(&owner) if owner != NONE => row = owner as usize,
                _ => break step.1,
            }
        };
        row_duals[root] -= distance;
        #[expect(clippy::disallowed_methods, reason = "the order of whole-number additions can't show")]
        for (&passed, &(own, _)) in reached.iter().filter(|entry| *entry.0 != column) {
            column_duals[passed as usize] += distance - own;
            row_duals[row_of[passed as usize] as usize] -= distance - own;
        }
        loop {
            let row = reached[&column].1;
            if column != NONE {
                row_of[column as usize] = row as u32;
            }
            column = std::mem::replace(&mut column_of[row], column);
            if row == root {
                break;
            }
        }
    }
    Ok((column_of, row_of))
}
