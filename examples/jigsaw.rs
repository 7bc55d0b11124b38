//! Draws jigsaw-sudoku layouts: an n×n square in n regions of n cells. In the long run every layout that the chain reaches has
//! the same chance, which growing regions at random does not give. Not every layout can be filled in as a sudoku.
//!
//! ```text
//! cargo run --release --example jigsaw -- 9 --layouts 2 --seed 5
//! ```

mod drawing;

use std::error::Error;
use std::io::{self, Write};

use clap::Parser;
use equipart::{Grid, Search, Weighting};

/// The items between two layouts, and before the first. On 9×9, about ten make one that is as good as independent.
const SPACING: usize = 200;

/// Draws random jigsaw-sudoku layouts.
#[derive(Parser)]
struct Options {
    /// The side of the square
    #[arg(default_value_t = 9)]
    side: usize,
    /// How many layouts to draw
    #[arg(long, default_value_t = 3)]
    layouts: usize,
    /// Another seed gives other layouts
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

fn main() -> Result<(), Box<dyn Error>> {
    let Options { side, layouts, seed } = Options::parse();
    // On a constant grid, equal sizes bring equal sums with them.
    let chain = Search::new(&Grid::filled(side, side, 1)?, side).seed(seed).chain(Weighting::Uniform)?;
    for layout in chain.step_by(SPACING).skip(1).take(layouts) {
        writeln!(io::stdout(), "{}\n", drawing::outline(&layout?, |_| '·'))?;
    }
    Ok(())
}
