//! Draws the guide's world of hexagons, whose left edge joins its right, in five compact realms.
//!
//! ```text
//! cargo run --release --example hexagons > docs/hexagons.svg
//! ```

use equipart::{Adjacency, Error, Grid, Search, Wrap};

/// `#` is sea. The land has no values, so only the sizes are balanced.
const WORLD: &str = "
    0 0 0 # # 0 0 0 0 0 # # 0 0
     0 0 0 # 0 0 0 0 0 0 # 0 0 0
    0 0 0 0 0 0 0 0 0 0 0 0 0 0
     0 0 0 0 0 0 0 0 0 0 0 0 0 0
    0 0 0 0 0 0 # # 0 0 0 0 0 0
     0 0 0 0 0 # # # 0 0 0 0 0 0
    0 0 0 0 0 0 0 # 0 0 0 0 0 0
     0 0 # 0 0 0 0 0 0 0 0 0 0 0
    0 0 # # 0 0 0 0 0 0 0 # # 0
     0 0 # # 0 0 0 0 0 0 # 0 0 0";

fn main() -> Result<(), Error> {
    let world: Grid = WORLD.parse()?;
    let search = Search::new(&world, 5).adjacency(Adjacency::HexOddRows).wrap(Wrap::Horizontal).compact(true);
    let realms = search.find()?.into_partition().expect("24 cells each");
    print!("{}", search.to_svg(&realms));
    Ok(())
}
