//! Makes a puzzle: an n×n grid of digits that splits in exactly one way into n regions of n cells with
//! equal sums.
//!
//! ```text
//! cargo run --release --example puzzle -- 7 --seed 5
//! ```

mod drawing;

use clap::Parser;
use equipart::{Cell, Error, Grid, Partition, Search};
use rand_core::{Rng, SeedableRng};
use rand_pcg::Pcg64;

/// Enough to wipe out the even digits that a puzzle starts from.
const SHIFTS_PER_CELL: usize = 10;

/// Makes a grid of digits that has exactly one partition.
#[derive(Parser)]
struct Options {
    /// The side of the square, from 2 to 7
    #[arg(default_value_t = 6, value_parser = clap::value_parser!(u8).range(2..=7))]
    side: u8,
    /// Another seed gives another puzzle
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

fn main() -> Result<(), Error> {
    let Options { side, seed } = Options::parse();
    let answer = puzzle(side.into(), seed)?;
    let grid = answer.grid();
    let digit = |cell| grid.get(cell).and_then(|value| char::from_digit(value, 10)).unwrap_or('?');
    let undivided = Partition::from_labels(grid, grid.cells().map(|_| 0))?;

    let sum = grid.total() / u64::from(side);
    println!("Split this grid into {side} connected regions of {side} cells that each add up to {sum}.");
    println!("{}", drawing::outline(&undivided, digit));
    println!("\nThe only answer:\n{}", drawing::outline(&answer, digit));
    Ok(())
}

/// The answer comes first, as a fair random layout. The digits then change only in ways that keep it
/// an answer, until no other is left.
fn puzzle(side: usize, seed: u64) -> Result<Partition, Error> {
    let random = &mut Pcg64::seed_from_u64(seed);
    let mut grid = Grid::filled(side, side, 5)?;
    let layout = Search::new(&grid, side).seed(seed).sampler()?.next().expect("the rows are a layout");
    let regions: Vec<Vec<Cell>> = layout.groups().map(|region| region.cells().collect()).collect();
    for _ in 0..SHIFTS_PER_CELL * side * side {
        grid = shifted(&grid, &regions, random)?;
    }

    let mut answers = Search::new(&grid, side).count()?;
    while answers != 1 {
        let attempt = shifted(&grid, &regions, random)?;
        let count = Search::new(&attempt, side).count()?;
        // Taking ties too lets the digits drift off a plateau.
        if count <= answers {
            grid = attempt;
            answers = count;
        }
    }
    Partition::from_labels(&grid, layout.labels())
}

/// Deals the sum of two cells of one region between them afresh, as digits from 1 to 9.
fn shifted(grid: &Grid, regions: &[Vec<Cell>], random: &mut Pcg64) -> Result<Grid, Error> {
    let mut below = |end: usize| random.next_u32() as usize % end;
    let region = &regions[below(regions.len())];
    let first = below(region.len());
    let pair = [region[first], region[(first + 1 + below(region.len() - 1)) % region.len()]];
    let sum: u32 = pair.iter().filter_map(|&cell| grid.get(cell)).sum();
    let least = sum.saturating_sub(9).max(1);
    let digit = least + below((sum - 2 * least + 1) as usize) as u32;
    Grid::from_fn(grid.rows(), grid.cols(), |cell| match cell {
        _ if cell == pair[0] => Some(digit),
        _ if cell == pair[1] => Some(sum - digit),
        _ => grid.get(cell),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_listing_of_a_puzzle_is_its_answer_alone() {
        for (side, seed) in (2..=6).flat_map(|side| (0..3).map(move |seed| (side, seed))) {
            let answer = puzzle(side, seed).unwrap();
            let grid = answer.grid();
            assert!(grid.cells().all(|cell| matches!(grid.get(cell), Some(1..=9))), "{grid}");
            assert_eq!(equipart::partitions(grid, side).unwrap().collect::<Vec<_>>(), [answer]);
        }
    }

    #[test]
    fn walls_run_between_groups_and_around_the_grid() {
        let picture = drawing::outline(&"1a 1a / 1b 1a".parse().unwrap(), |_| 'x');
        let expected = ["┌───────┐", "│ x   x │", "├───┐   │", "│ x │ x │", "└───┴───┘"];
        assert_eq!(picture, expected.join("\n"));
    }
}
