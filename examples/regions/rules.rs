//! Three region puzzles, each as a search. A clue is a cell's value, and 0 is none.

use equipart::{Balance, Cell, Grid, Search};

fn without_balance(grid: &Grid, k: usize) -> Search {
    Search::new(grid, k).sizes(Balance::any()).sums(Balance::any())
}

/// Every box whose area is in the range.
pub fn boxes(grid: &Grid, least: usize, most: usize) -> impl Iterator<Item = Vec<Cell>> {
    let rows = grid.rows();
    let cols = grid.cols();
    let sides = (1..=rows).flat_map(move |high| (1..=cols).map(move |wide| (high, wide)));
    sides.filter(move |(high, wide)| (least..=most).contains(&(high * wide))).flat_map(move |(high, wide)| {
        let corners = (0..=rows - high).flat_map(move |top| (0..=cols - wide).map(move |left| (top, left)));
        corners.map(move |(top, left)| {
            (0..high * wide).map(|index| Cell::new(top + index / wide, left + index % wide)).collect()
        })
    })
}

/// Boxes that each hold one clue, which is their area.
pub fn shikaku(clues: &Grid) -> Search {
    let clue = |cell: &Cell| clues.get(*cell).filter(|&clue| clue > 0);
    let all: Vec<u32> = clues.cells().filter_map(|cell| clue(&cell)).collect();
    let largest = all.iter().max().map_or(0, |&clue| clue as usize);
    let fits = |cells: &Vec<Cell>| cells.iter().filter_map(clue).eq([cells.len() as u32]);
    without_balance(clues, all.len()).choose_from(boxes(clues, 1, largest).filter(fits))
}

/// Groups of five, in which a clue says how many of its cell's sides are borders.
pub fn five_cells(clues: &Grid) -> Search {
    let search = Search::new(clues, clues.cell_count() / 5).sums(Balance::any());
    let clues = clues.clone();
    search.allow(move |group| {
        group.iter().all(|&cell| [Some(0), Some(borders(cell, group))].contains(&clues.get(cell)))
    })
}

pub fn borders(cell: Cell, group: &[Cell]) -> u32 {
    4 - group.iter().filter(|other| other.row.abs_diff(cell.row) + other.col.abs_diff(cell.col) == 1).count()
        as u32
}

/// Groups that each look the same when turned half round their own centre. Centres are in half cells.
pub fn spiral_galaxies(grid: &Grid, centres: &'static [(usize, usize)], largest: u64) -> Search {
    let search = without_balance(grid, centres.len()).sizes(Balance::at_most(largest));
    let pins = centres.iter().map(|&(row, col)| (row / 2, col / 2)).zip(0..);
    search.pins(pins).allow(move |group| {
        let turned = group
            .iter()
            .zip(group.iter().rev())
            .map(|(one, other)| (one.row + other.row, one.col + other.col));
        centres.iter().any(|&centre| {
            turned.clone().all(|middle| middle == centre)
                && group.contains(&Cell::new(centre.0 / 2, centre.1 / 2))
        })
    })
}
