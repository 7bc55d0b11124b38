//! The bitmask search on its own: splits a grid into k connected groups of equal size and equal sum, with nothing but std.
//!
//! ```text
//! cargo run --example tiny_solver -- 156/790/809 3
//! ```
//!
//! A set of cells is a `u64` with one bit for each cell, in reading order. The first free cell must be in some group, so the search
//! grows every connected group from that cell, and goes on with the rest of the grid whenever a group has the right size and sum.
//!
//! `src/partition/exact/backtrack.rs` is the same search for any rules and any size of grid.

use std::ops::ControlFlow;
use std::process::ExitCode;

/// A set of cells. The cell in row r and column c is bit `r * columns + c`.
type Cells = u64;

struct Puzzle {
    values: Vec<u64>,
    /// For each cell, the set of the cells above, below, left and right of it.
    neighbours: Vec<Cells>,
    /// The size and the sum that every group must have.
    size: u32,
    sum: u64,
}

/// A group that is still growing.
#[derive(Clone, Copy)]
struct Growing {
    cells: Cells,
    sum: u64,
    /// The free cells that the group may take next.
    offers: Cells,
    /// The cells that have ever been offered to the group. None is offered twice, so no group is grown twice.
    seen: Cells,
}

/// The caller's look at each partition, which may end the search.
type Visitor<'a> = dyn FnMut(&[Cells]) -> ControlFlow<()> + 'a;

impl Puzzle {
    /// Takes a rectangle of 1 to 64 cells. Gives `None` if k does not divide both their number and their total.
    fn new(rows: &[Vec<u32>], k: usize) -> Option<Self> {
        let values: Vec<u64> = rows.iter().flatten().map(|&value| value.into()).collect();
        let total: u64 = values.iter().sum();
        if !values.len().is_multiple_of(k) || !total.is_multiple_of(k as u64) {
            return None;
        }
        let columns = rows[0].len();
        let mut neighbours = vec![0; values.len()];
        let mut join = |one: usize, other: usize| {
            neighbours[one] |= 1 << other;
            neighbours[other] |= 1 << one;
        };
        for cell in 0..values.len() {
            if cell % columns > 0 {
                join(cell, cell - 1);
            }
            if cell >= columns {
                join(cell, cell - columns);
            }
        }
        Some(Self { size: (values.len() / k) as u32, sum: total / k as u64, values, neighbours })
    }

    /// Shows every partition to `visit` once, as a list of groups.
    fn search(&self, visit: &mut Visitor) {
        let all = Cells::MAX >> (64 - self.values.len());
        _ = self.divide(all, &mut Vec::new(), visit);
    }

    /// Divides the `free` cells in every way. `closed` has the groups that cover all other cells.
    fn divide(&self, free: Cells, closed: &mut Vec<Cells>, visit: &mut Visitor) -> ControlFlow<()> {
        if free == 0 {
            return visit(closed);
        }
        if !self.pieces_can_be_divided(free) {
            return ControlFlow::Continue(());
        }
        let first = 1 << free.trailing_zeros();
        self.grow(Growing { cells: 0, sum: 0, offers: first, seen: first }, free, closed, visit)
    }

    /// Completes `group` in every way, with cells of `free`.
    fn grow(
        &self,
        group: Growing,
        free: Cells,
        closed: &mut Vec<Cells>,
        visit: &mut Visitor,
    ) -> ControlFlow<()> {
        if group.cells.count_ones() == self.size {
            if group.sum == self.sum {
                closed.push(group.cells);
                self.divide(free & !group.cells, closed, visit)?;
                closed.pop();
            }
            return ControlFlow::Continue(());
        }
        let mut offers = group.offers;
        for cell in members(group.offers) {
            // This turn tries all groups with the cell, so the later turns do without it.
            offers &= !(1 << cell);
            let sum = group.sum + self.values[cell];
            if sum <= self.sum {
                let new = self.neighbours[cell] & free & !group.seen;
                let larger = Growing {
                    cells: group.cells | 1 << cell,
                    sum,
                    offers: offers | new,
                    seen: group.seen | new,
                };
                self.grow(larger, free, closed, visit)?;
            }
        }
        ControlFlow::Continue(())
    }

    /// Whether each connected piece of `free` has the size and the sum of a whole number of groups. No group can span two pieces.
    fn pieces_can_be_divided(&self, mut free: Cells) -> bool {
        while free != 0 {
            let piece = self.first_piece(free);
            let groups = piece.count_ones() / self.size;
            let sum: u64 = members(piece).map(|cell| self.values[cell]).sum();
            if piece.count_ones() != groups * self.size || sum != u64::from(groups) * self.sum {
                return false;
            }
            free &= !piece;
        }
        true
    }

    /// The cells of `free` that are connected to its first cell.
    fn first_piece(&self, free: Cells) -> Cells {
        let mut piece = 0;
        let mut wave = 1 << free.trailing_zeros();
        while wave != 0 {
            piece |= wave;
            wave = members(wave).fold(0, |around, cell| around | self.neighbours[cell]) & free & !piece;
        }
        piece
    }
}

/// The cells of a set, in reading order.
fn members(mut cells: Cells) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        if cells == 0 {
            return None;
        }
        let first = cells.trailing_zeros() as usize;
        cells &= cells - 1;
        Some(first)
    })
}

/// The number of each cell's group in the first partition, row by row.
fn find(rows: &[Vec<u32>], k: usize) -> Option<Vec<Vec<usize>>> {
    let columns = rows[0].len();
    let mut found = None;
    Puzzle::new(rows, k)?.search(&mut |groups| {
        let mut labels = vec![vec![0; columns]; rows.len()];
        for (number, &group) in groups.iter().enumerate() {
            members(group).for_each(|cell| labels[cell / columns][cell % columns] = number);
        }
        found = Some(labels);
        ControlFlow::Break(())
    });
    found
}

/// Reads a rectangle of 1 to 64 digits with `/` between its rows, and a k of at least 1.
fn parse(arguments: &[String]) -> Option<(Vec<Vec<u32>>, usize)> {
    let [grid, k] = arguments else { return None };
    let digits = |row: &str| row.chars().map(|digit| digit.to_digit(10)).collect();
    let rows: Vec<Vec<u32>> = grid.split('/').map(digits).collect::<Option<_>>()?;
    let k = k.parse().ok()?;
    let is_rectangle = rows.iter().all(|row| row.len() == rows[0].len());
    if is_rectangle && (1..=64).contains(&(rows.len() * rows[0].len())) && k > 0 {
        Some((rows, k))
    } else {
        None
    }
}

fn main() -> ExitCode {
    let arguments: Vec<String> =
        std::env::args_os().skip(1).map(|text| text.to_string_lossy().into_owned()).collect();
    let Some((rows, k)) = parse(&arguments) else {
        eprintln!(
            "usage: tiny_solver 156/790/809 3   (a rectangle of up to 64 digits, and the number of groups)"
        );
        return ExitCode::from(2);
    };
    let Some(labels) = find(&rows, k) else {
        println!("None");
        return ExitCode::FAILURE;
    };
    for row in labels {
        println!("{}", row.iter().map(usize::to_string).collect::<Vec<_>>().join(" "));
    }
    ExitCode::SUCCESS
}

#[cfg(test)]
mod tests {
    use equipart::{Grid, Partition, Search};
    use rand_core::{Rng, SeedableRng};
    use rand_pcg::Pcg64Mcg;

    use super::*;

    fn count(rows: &[Vec<u32>], k: usize) -> u128 {
        let Some(puzzle) = Puzzle::new(rows, k) else { return 0 };
        let mut count = 0;
        puzzle.search(&mut |_| {
            count += 1;
            ControlFlow::Continue(())
        });
        count
    }

    /// Values below `bound`, with the first one raised so that k divides the total.
    fn seeded_rows(
        height: usize,
        width: usize,
        k: usize,
        bound: u32,
        random: &mut Pcg64Mcg,
    ) -> Vec<Vec<u32>> {
        let mut rows: Vec<Vec<u32>> =
            (0..height).map(|_| (0..width).map(|_| random.next_u32() % bound).collect()).collect();
        let total: u32 = rows.iter().flatten().sum();
        rows[0][0] += total.next_multiple_of(k as u32) - total;
        rows
    }

    #[test]
    fn answers_and_counts_are_those_of_the_crate() {
        let mut random = Pcg64Mcg::seed_from_u64(1);
        let mut found = 0;
        let mut refuted = 0;
        for (height, width, k) in [
            (1, 6, 2),
            (3, 3, 1),
            (3, 3, 3),
            (4, 3, 4),
            (4, 4, 2),
            (4, 4, 4),
            (4, 4, 3),
            (4, 6, 4),
            (5, 5, 5),
        ] {
            for bound in [1, 2, 3, 4, 10].repeat(6) {
                let rows = seeded_rows(height, width, k, bound, &mut random);
                let grid = Grid::from_rows(rows.clone()).unwrap();
                let search = Search::new(&grid, k);
                let expected = search.count().unwrap().to_u128().unwrap();
                assert_eq!(count(&rows, k), expected, "{rows:?} in {k}");
                let labels = find(&rows, k);
                assert_eq!(
                    labels.is_some(),
                    equipart::partition(&grid, k).unwrap().is_some(),
                    "{rows:?} in {k}"
                );
                if let Some(labels) = labels {
                    search.verify(&Partition::from_labels(&grid, labels.concat()).unwrap()).unwrap();
                    found += 1;
                } else {
                    refuted += 1;
                }
            }
        }
        assert!(found > 50 && refuted > 50, "{found} found, {refuted} refuted");
    }

    #[test]
    fn a_grid_may_fill_the_word() {
        assert!(find(&vec![vec![1; 8]; 8], 16).is_some());
    }

    #[test]
    fn bad_arguments_are_refused() {
        let parsed = |grid: &str, k: &str| parse(&[grid.to_owned(), k.to_owned()]);
        assert_eq!(parsed("12/34", "2"), Some((vec![vec![1, 2], vec![3, 4]], 2)));
        for (grid, k) in
            [("", "1"), ("12/3", "1"), ("1x", "1"), ("11", "0"), ("11", "two"), (&"1".repeat(65), "1")]
        {
            assert_eq!(parsed(grid, k), None, "{grid} {k}");
        }
    }
}
