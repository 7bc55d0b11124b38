//! Draws six compact districts on a population raster, each within 0.1% of the mean population.

use std::time::Duration;

use equipart::{Adjacency, Balance, Cell, Error, Grid, Outcome, Search};

const ROWS: usize = 28;
const COLS: usize = 64;
const DISTRICTS: usize = 6;
const TOLERANCE_PERCENT: f64 = 0.1;

/// Row, column, radius, and the people in a cell at the centre.
const TOWNS: [(f64, f64, f64, f64); 3] =
    [(9.0, 16.0, 5.0, 900.0), (19.0, 42.0, 7.0, 500.0), (7.0, 50.0, 3.0, 700.0)];

/// The people in a cell of an oval country with a wavy coast, or `None` at sea.
fn population(cell: Cell) -> Option<u32> {
    let (row, col) = (cell.row as f64, cell.col as f64);
    let (down, across) = (2.0 * row / ROWS as f64 - 1.0, 2.0 * col / COLS as f64 - 1.0);
    let coast = 0.92 + 0.08 * (5.0 * down.atan2(across)).sin();
    let townsfolk = TOWNS.map(|(town_row, town_col, radius, peak)| {
        peak * (-((row - town_row).hypot(col - town_col) / radius).powi(2)).exp()
    });
    let countryfolk = 20 + (cell.row * 7 + cell.col * 13) as u32 % 17;
    (down.hypot(across) < coast).then(|| countryfolk + townsfolk.iter().sum::<f64>() as u32)
}

fn main() -> Result<(), Error> {
    let country = Grid::from_fn(ROWS, COLS, population)?.largest_piece(Adjacency::Four);
    let search = Search::new(&country, DISTRICTS)
        .sums(Balance::equal().within_percent(TOLERANCE_PERCENT))
        .sizes(Balance::any())
        .compact(true)
        .time_limit(Duration::from_secs(30));
    let plan = match search.find()? {
        Outcome::Found(plan) => plan,
        Outcome::Impossible(reason) => {
            println!("There is no such plan: {reason}");
            return Ok(());
        }
    };

    let symbol = |cell| plan.group_of(cell).map_or(' ', |district| char::from(b'a' + district as u8));
    for row in 0..ROWS {
        println!("{}", (0..COLS).map(|col| symbol((row, col))).collect::<String>().trim_end());
    }
    let mean = country.total() as f64 / DISTRICTS as f64;
    for (district, name) in plan.groups().zip('a'..) {
        let (people, cells) = (district.sum(), district.len());
        let deviation = 100.0 * (people as f64 / mean - 1.0);
        println!("district {name}: {people} people ({deviation:+.3}%) on {cells} cells");
    }
    println!("length of the borders: {}", plan.border_len());
    Ok(())
}
