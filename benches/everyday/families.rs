//! Questions that a person would call easy. Each answer is known by construction or by a short argument.
//!
//! `scale` is about a map's side in tens of cells: 20 for the benchmark, and 3 for the tests.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap, HashSet};

use equipart::{Adjacency, Balance, Cell, Error, Grid, Outcome, Search};

use crate::random::Random;
use crate::terrain::{chambers, coast, people};

pub enum Expected {
    Found,
    Impossible,
    /// A listing gives this many different partitions.
    Lists(usize),
    Count(u128),
    /// This many seeds each give another partition.
    Varies(u64),
}

type Question = Result<(Search, Expected), Error>;
pub type Family = fn(&mut Random, usize) -> Question;

macro_rules! families {
    ($($name:ident),*) => { [$((stringify!($name), $name as Family)),*] };
}

pub const FAMILIES: [(&str, Family); 26] = families![
    towns,
    corridor,
    maze,
    floor,
    docks,
    loose,
    marks,
    minimums,
    lumps,
    more,
    ring,
    tree,
    layouts,
    offices,
    rubble,
    shares,
    depots,
    caps,
    both_within,
    door,
    wings,
    far_pins,
    city,
    dominoes,
    tiles,
    wards
];

impl Expected {
    /// An error is a search that was stopped.
    pub fn holds_for(&self, search: &Search) -> Result<bool, Error> {
        let mut partitions = Vec::new();
        let wanted = match *self {
            Self::Impossible => return Ok(matches!(search.find()?, Outcome::Impossible(_))),
            Self::Count(count) => return Ok(search.count()?.to_u128() == Some(count)),
            Self::Found => {
                partitions.extend(search.find()?.into_partition());
                1
            }
            Self::Lists(count) => {
                partitions = search.iter()?.take(count).collect::<Result<_, _>>()?;
                count
            }
            Self::Varies(seeds) => {
                for seed in 1..=seeds {
                    partitions.extend(search.clone().seed(seed).find()?.into_partition());
                }
                seeds as usize
            }
        };
        let valid = partitions.iter().filter(|partition| search.verify(partition).is_ok());
        Ok(valid.map(|partition| partition.labels().collect::<Vec<_>>()).collect::<HashSet<_>>().len()
            == wanted)
    }
}

fn ask(grid: &Grid, k: usize, sizes: &str, sums: &str) -> Result<Search, Error> {
    Ok(Search::new(grid, k).sizes(sizes.parse()?).sums(sums.parse()?))
}

fn square(side: usize) -> Result<Grid, Error> {
    Grid::filled(side, side, 1)
}

fn digits(random: &mut Random, land: &Grid, least: u32, most: u32) -> Result<Grid, Error> {
    Grid::from_fn(land.rows(), land.cols(), |cell| {
        land.get(cell).map(|_| least + random.below((most - least + 1) as usize) as u32)
    })
}

fn draw_cells(random: &mut Random, grid: &Grid, count: usize) -> Vec<Cell> {
    let mut cells: Vec<Cell> = grid.cells().collect();
    (0..count).map(|_| cells.swap_remove(random.below(cells.len()))).collect()
}

/// Connected groups of roughly equal sum: the lightest takes the next cell. Each begins with its seed.
fn grown(random: &mut Random, grid: &Grid, k: usize) -> Vec<Vec<Cell>> {
    let weight = |cell: Cell| u64::from(grid.get(cell).unwrap_or(0)) + 1;
    let mut seeds: Vec<(f64, Cell)> =
        grid.cells().map(|cell| (-random.fraction().ln() / weight(cell) as f64, cell)).collect();
    seeds.sort_by(|one, other| one.0.total_cmp(&other.0));
    let mut groups: Vec<Vec<Cell>> = seeds[..k].iter().map(|seed| vec![seed.1]).collect();
    let mut taken: HashSet<Cell> = groups.iter().flatten().copied().collect();
    // Each group that may still grow: its sum, its number, and its first cell that may have a free neighbour.
    let mut growing: BinaryHeap<_> =
        (0..k).map(|group| Reverse((weight(groups[group][0]), group, 0))).collect();
    while let Some(Reverse((sum, group, next))) = growing.pop() {
        let Some(&Cell { row, col }) = groups[group].get(next) else { continue };
        let around = [(row.wrapping_sub(1), col), (row, col + 1), (row + 1, col), (row, col.wrapping_sub(1))];
        let free =
            around.map(Cell::from).into_iter().find(|&cell| grid.get(cell).is_some() && taken.insert(cell));
        groups[group].extend(free);
        growing.push(Reverse(free.map_or((sum, group, next + 1), |cell| (sum + weight(cell), group, next))));
    }
    groups
}

/// The grid with its values scaled so that k connected groups each sum to `target`.
fn planted(random: &mut Random, grid: &Grid, k: usize, target: u64) -> Result<Grid, Error> {
    let mut values = HashMap::new();
    for group in grown(random, grid, k) {
        let weights = group.iter().map(|&cell| u64::from(grid.get(cell).unwrap_or(0)) + 1);
        let total = weights.clone().sum::<u64>();
        let mut before = 0;
        for (&cell, weight) in group.iter().zip(weights) {
            values.insert(cell, ((before + weight) * target / total - before * target / total) as u32);
            before += weight;
        }
    }
    Grid::from_fn(grid.rows(), grid.cols(), |cell| values.get(&cell).copied())
}

fn binomial(n: usize, chosen: usize) -> u128 {
    (0..chosen as u128).fold(1, |ways, done| ways * (n as u128 - done) / (done + 1))
}

fn towns(random: &mut Random, scale: usize) -> Question {
    let land = coast(random, 6 * scale)?;
    let raster = people(random, &land, 1.6)?;
    let k = 4 * scale;
    Ok((ask(&planted(random, &raster, k, 1_000_000)?, k, "any", "equal+-0.5%")?, Expected::Found))
}

fn corridor(random: &mut Random, scale: usize) -> Question {
    let row = digits(random, &Grid::filled(1, 400 * scale * scale, 1)?, 0, 9)?;
    let k = 40 * scale;
    Ok((ask(&planted(random, &row, k, 100_000)?, k, "any", "equal")?, Expected::Found))
}

fn maze(random: &mut Random, scale: usize) -> Question {
    let maze = chambers(random, 3 * scale, 1, 1, 0.0)?;
    let k = 3 * scale;
    Ok((ask(&planted(random, &maze, k, 10_000)?, k, "any", "equal+-1%")?, Expected::Found))
}

fn floor(random: &mut Random, scale: usize) -> Question {
    let side = 15 * scale;
    let pillar = Cell::new(2 + random.below(side - 4), 2 + random.below(side - 4));
    let floor = Grid::from_fn(side, side, |cell| (cell != pillar).then_some(1))?;
    Ok((ask(&floor, floor.cell_count() / 11, "equal~", "any")?, Expected::Found))
}

/// Robots that start side by side at a wall.
fn docks(_: &mut Random, scale: usize) -> Question {
    let side = 4 * scale;
    let k = 2 + scale / 2;
    let search = ask(&square(side)?, k, "equal~", "any")?;
    Ok(((0..k).fold(search, |search, robot| search.pin((0, side / 3 + robot), robot)), Expected::Found))
}

fn loose(random: &mut Random, scale: usize) -> Question {
    let field = digits(random, &square(20 * scale)?, 0, 9)?;
    Ok((ask(&field, field.cell_count() / 15, "any", "equal+-25%")?, Expected::Found))
}

/// One winding path, cut into runs, would give each group two marks.
fn marks(random: &mut Random, scale: usize) -> Question {
    let side = 12 * scale;
    let k = 20 * scale;
    let marked: HashSet<Cell> = draw_cells(random, &square(side)?, 2 * k).into_iter().collect();
    Ok((
        ask(&Grid::from_fn(side, side, |cell| Some(marked.contains(&cell).into()))?, k, "any", "equal")?,
        Expected::Found,
    ))
}

fn minimums(random: &mut Random, scale: usize) -> Question {
    let field = digits(random, &square(2 * scale)?, 1000, 5000)?;
    let k = 3 * scale * scale / 4;
    Ok((ask(&planted(random, &field, k, 10_800)?, k, "any", "10000..=4000000000")?, Expected::Found))
}

/// One group gets two of the towers, and with them far too much.
fn lumps(random: &mut Random, scale: usize) -> Question {
    let side = 10 * scale;
    let towers = draw_cells(random, &square(side)?, 7);
    let field = Grid::from_fn(side, side, |cell| {
        Some(if towers.contains(&cell) { 10_000_000 } else { random.below(10) as u32 })
    })?;
    Ok((ask(&field, 6, "any", "equal+-8%")?, Expected::Impossible))
}

fn more(random: &mut Random, scale: usize) -> Question {
    let raster = people(random, &square(10 + 4 * scale)?, 0.3)?;
    Ok((ask(&raster, 7, "any", "equal+-2%")?, Expected::Lists(20)))
}

/// Any five of its edges cut a ring into five groups.
fn ring(_: &mut Random, scale: usize) -> Question {
    let last = 10 * scale;
    let ring = Grid::from_fn(last + 1, last + 1, |cell| {
        (cell.row % last == 0 || cell.col % last == 0).then_some(1)
    })?;
    Ok((ask(&ring, 5, "any", "any")?, Expected::Count(binomial(4 * last, 5))))
}

/// Any five of its edges cut a tree into six groups.
fn tree(random: &mut Random, scale: usize) -> Question {
    let maze = chambers(random, 6 + scale, 1, 1, 0.0)?;
    Ok((ask(&maze, 6, "any", "any")?, Expected::Count(binomial(maze.cell_count() - 1, 5))))
}

fn layouts(_: &mut Random, scale: usize) -> Question {
    Ok((Search::new(&square(6 + scale)?, 6 + scale), Expected::Varies(20)))
}

/// Rooms with wide doors, among many cleaners.
fn offices(random: &mut Random, scale: usize) -> Question {
    let floor = chambers(random, scale, 9, 3, 1.0)?;
    Ok((ask(&floor, 3 * scale * scale / 4, "equal~", "any")?, Expected::Found))
}

/// A field with one cell in eight blocked, walked in eight directions.
fn rubble(random: &mut Random, scale: usize) -> Question {
    let field = Grid::from_fn(10 * scale, 10 * scale, |_| (random.below(8) > 0).then_some(1))?
        .largest_piece(Adjacency::Eight);
    Ok((ask(&field, field.cell_count() / 25, "equal~", "any")?.adjacency(Adjacency::Eight), Expected::Found))
}

/// Plots of land, each of a listed area.
fn shares(random: &mut Random, scale: usize) -> Question {
    let land = coast(random, 10 * scale)?;
    let plots = grown(random, &land, scale * scale);
    let areas = Balance::each(plots.iter().map(|plot| plot.len() as u64));
    Ok((ask(&land, plots.len(), "any", "any")?.sizes(areas), Expected::Found))
}

/// A territory around each depot, within 5% of a listed area.
fn depots(random: &mut Random, scale: usize) -> Question {
    let land = coast(random, 8 * scale)?;
    let territories = grown(random, &land, 5 * scale);
    let areas = Balance::each(territories.iter().map(|cells| cells.len() as u64)).within_percent(5.0);
    let search = ask(&land, territories.len(), "any", "any")?.sizes(areas);
    Ok((
        territories.iter().enumerate().fold(search, |search, (group, cells)| search.pin(cells[0], group)),
        Expected::Found,
    ))
}

/// Many small rounds, none over a van's load.
fn caps(random: &mut Random, scale: usize) -> Question {
    let parcels = digits(random, &square(8 * scale)?, 1, 99)?;
    let k = parcels.cell_count() / 10;
    Ok((ask(&parcels, k, "any", &format!("0..={}", parcels.total() * 11 / 10 / k as u64))?, Expected::Found))
}

fn both_within(random: &mut Random, scale: usize) -> Question {
    let field = digits(random, &square(10 * scale)?, 0, 9)?;
    Ok((ask(&field, field.cell_count() / 45, "equal+-15%", "equal+-10%")?, Expected::Found))
}

/// Eight robots start in one of two halls. Only three fit through the door, and the other hall needs four.
fn door(random: &mut Random, scale: usize) -> Question {
    let rows = 4 * scale;
    let wall = 2 * scale;
    let top = random.below(rows - 2);
    let halls = Grid::from_fn(rows, 2 * wall + 1, |cell| {
        (cell.col != wall || (top..top + 3).contains(&cell.row)).then_some(1)
    })?;
    let starts = draw_cells(random, &Grid::filled(rows, wall, 1)?, 8).into_iter().enumerate();
    let search = ask(&halls, 8, "equal~", "any")?;
    Ok((starts.fold(search, |search, (robot, cell)| search.pin(cell, robot)), Expected::Impossible))
}

/// Four equal wings meet in one cell. A group without that cell stays in one wing, which is less than a third.
fn wings(random: &mut Random, scale: usize) -> Question {
    let centre = 2 * scale + random.below(scale);
    let floor = Grid::from_fn(2 * centre + 1, 2 * centre + 1, |Cell { row, col }| {
        (row.abs_diff(centre) != col.abs_diff(centre) || row == centre).then_some(1)
    })?;
    Ok((ask(&floor, 3, "equal~", "any")?, Expected::Impossible))
}

/// A group of `side` cells has pins in the first and last row, but not in one column.
fn far_pins(random: &mut Random, scale: usize) -> Question {
    let side = 4 * scale;
    let col = random.below(side - 1);
    let search = ask(&square(side)?, side, "equal", "any")?;
    Ok((search.pin((0, col), 0).pin((side - 1, col + 1), 0), Expected::Impossible))
}

/// Towns of 3,000 to 5,000 people, and a city that is too small for a district of its own and too large with any town.
fn city(random: &mut Random, scale: usize) -> Question {
    let side = 3 * scale;
    let towns = digits(random, &square(side)?, 3000, 5000)?;
    let centre = draw_cells(random, &towns, 1)[0];
    let k = towns.total() / 40_000;
    // The city is 1,000 short of an even share.
    let rest = towns.total() - u64::from(towns.get(centre).unwrap_or(0));
    let people = ((rest - 1000 * k) / (k - 1)) as u32;
    let map = Grid::from_fn(side, side, |cell| if cell == centre { Some(people) } else { towns.get(cell) })?;
    Ok((ask(&map, k as usize, "any", "equal+-1%")?, Expected::Impossible))
}

/// Each block of 2×2 cells is two dominoes, and some blocks have lost one.
fn dominoes(random: &mut Random, scale: usize) -> Question {
    let blocks = 5 * scale;
    let lost: Vec<usize> = (0..blocks * blocks).map(|_| random.below(16)).collect();
    let floor = Grid::from_fn(2 * blocks, 2 * blocks, |Cell { row, col }| {
        (![row % 2, 2 + col % 2].contains(&lost[row / 2 * blocks + col / 2])).then_some(1)
    })?;
    Ok((ask(&floor, floor.cell_count() / 2, "equal", "any")?, Expected::Found))
}

/// A blank wall in very many tiles of three cells. One winding path, cut into runs, would do.
fn tiles(random: &mut Random, scale: usize) -> Question {
    let wall = Grid::filled(51 * scale, 50 * scale + random.below(scale), 1)?;
    Ok((ask(&wall, wall.cell_count() / 3, "equal", "any")?, Expected::Found))
}

/// Wards of about twenty blocks, whose populations differ by one at most. Each ward has thousands of shapes to choose from.
fn wards(random: &mut Random, scale: usize) -> Question {
    let blocks = digits(random, &square(10 + 2 * scale)?, 1, 10 * scale as u32)?;
    Ok((ask(&blocks, blocks.cell_count() / 20, "any", "equal~")?, Expected::Found))
}
