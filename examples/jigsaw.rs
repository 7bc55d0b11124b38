//! Draws jigsaw-sudoku layouts: an n×n square in n regions of n cells. Every layout has exactly the
//! same chance, which growing regions at random does not give. Not every layout can be filled in as a
//! sudoku.
//!
//! ```text
//! cargo run --release --example jigsaw -- 7 --layouts 2 --seed 5
//! ```

mod drawing;

use std::error::Error;
use std::io::{self, Write};

use clap::Parser;
use equipart::{Grid, Search};

/// Draws uniformly random jigsaw-sudoku layouts.
#[derive(Parser)]
struct Options {
    /// The side of the square; 8 takes seconds, and 9 far more than the default memory
    #[arg(default_value_t = 6)]
    side: usize,
    /// How many layouts to draw
    #[arg(long, default_value_t = 3)]
    layouts: usize,
    /// Another seed gives other layouts
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Keep the sampler's tables within this size
    #[arg(long, value_name = "MIB", default_value_t = 1024)]
    memory_limit: usize,
}

fn main() -> Result<(), Box<dyn Error>> {
    let Options { side, layouts, seed, memory_limit } = Options::parse();
    // On a constant grid, equal sizes bring equal sums with them.
    let search = Search::new(&Grid::filled(side, side, 1)?, side)
        .seed(seed)
        .threads(0)
        .memory_limit(memory_limit.saturating_mul(1 << 20));

    let mut out = io::stdout().lock();
    writeln!(out, "Layouts of the {side}×{side} square: {}", search.count()?)?;
    // Building the sampler is the slow part, so one serves for all the draws.
    for layout in search.sampler()?.take(layouts) {
        writeln!(out, "\n{}", drawing::outline(&layout, |_| '·'))?;
    }
    Ok(())
}
