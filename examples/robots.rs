//! Divides a floor among four robots. Each gets one connected area that holds its start, and the fast
//! one gets twice as much as the others.

use std::time::Duration;

use equipart::{Adjacency, Balance, Cell, Error, Grid, Outcome, Search};

const ROWS: usize = 21;
const COLS: usize = 48;

/// Where each robot starts, and how fast it works.
const ROBOTS: [((usize, usize), u64); 4] = [((1, 1), 2), ((19, 2), 1), ((2, 45), 1), ((19, 46), 1)];

/// Six rooms with doors, and pillars.
fn is_obstacle(Cell { row, col }: Cell) -> bool {
    let wall_across = row == 10 && !(6..10).contains(&(col % 16));
    let wall_down = (col == 16 || col == 32) && !(4..7).contains(&(row % 10));
    let pillar = row % 5 == 3 && col % 8 == 4;
    wall_across || wall_down || pillar
}

fn main() -> Result<(), Error> {
    // No robot could reach a corner that obstacles seal off, so any such corner is dropped.
    let floor =
        Grid::from_fn(ROWS, COLS, |cell| (!is_obstacle(cell)).then_some(1))?.largest_piece(Adjacency::Four);

    let mut search = Search::new(&floor, ROBOTS.len())
        .sizes(Balance::shares(ROBOTS.map(|(_, speed)| speed)).rounded())
        .sums(Balance::any())
        .compact(true)
        .time_limit(Duration::from_secs(30));
    for (robot, (start, _)) in ROBOTS.into_iter().enumerate() {
        search = search.pin(start, robot);
    }
    let areas = match search.find()? {
        Outcome::Found(areas) => areas,
        Outcome::Impossible(reason) => {
            println!("The floor can't be divided: {reason}");
            return Ok(());
        }
    };

    let symbol = |cell: Cell| match areas.group_of(cell) {
        None => '#',
        Some(robot) if cell == ROBOTS[robot].0.into() => '@',
        Some(robot) => char::from(b'a' + robot as u8),
    };
    for row in 0..ROWS {
        println!("{}", (0..COLS).map(|col| symbol(Cell::new(row, col))).collect::<String>());
    }
    for (area, name) in areas.groups().zip('a'..) {
        println!("robot {name}: {} of {} cells", area.len(), floor.cell_count());
    }
    Ok(())
}
