//! Draws the picture that opens the README: random digits, in groups of equal size and equal sum.
//!
//! ```text
//! cargo run --release --example picture > docs/picture.svg
//! ```

use equipart::{Error, Grid, Outcome, Search};
use rand_core::{Rng, SeedableRng};
use rand_pcg::Pcg32;

const ROWS: usize = 7;
const COLS: usize = 18;
const GROUPS: usize = 7;

fn main() -> Result<(), Error> {
    let mut random = Pcg32::seed_from_u64(1);
    // Most grids have no partition, if only because their total does not divide by the number of groups.
    loop {
        let grid = Grid::from_fn(ROWS, COLS, |_| Some(random.next_u32() % 10))?;
        if let Outcome::Found(partition) = Search::new(&grid, GROUPS).compact(true).find()? {
            print!("{}", partition.to_svg());
            return Ok(());
        }
    }
}
