//! Rooms, mazes, coasts and populations. Each is in one piece.

use equipart::{Adjacency, Cell, Error, Grid};

use crate::random::Random;

/// `count` × `count` square chambers of this width, with walls one cell thick. Doors join them in a
/// random tree, and each other wall has a door with the chance `loops`.
pub fn chambers(
    random: &mut Random,
    count: usize,
    width: usize,
    door: usize,
    loops: f64,
) -> Result<Grid, Error> {
    let pitch = width + 1;
    let side = count * (width + 1) - 1;
    let mut is_door = vec![false; side * side];
    // By chamber: a label that it shares with all those that it is joined to so far.
    let mut part: Vec<usize> = (0..count * count).collect();
    for wall in random.shuffled((0..2 * (count * count) as u32).collect()) {
        let chamber = wall as usize / 2;
        let is_below = wall % 2 == 1;
        let row = chamber / count;
        let col = chamber % count;
        if 1 + if is_below { row } else { col } == count {
            continue;
        }
        let one = part[chamber];
        let other = part[chamber + if is_below { count } else { 1 }];
        if one == other && random.fraction() >= loops {
            continue;
        }
        part.iter_mut().filter(|label| **label == other).for_each(|label| *label = one);
        let start = random.below(width - door + 1);
        for along in start..start + door {
            let (down, right) = if is_below { (width, along) } else { (along, width) };
            is_door[(row * pitch + down) * side + col * pitch + right] = true;
        }
    }
    Grid::from_fn(side, side, |cell| {
        let is_floor = cell.row % pitch < width && cell.col % pitch < width;
        (is_floor || is_door[cell.row * side + cell.col]).then_some(1)
    })
}

pub fn rooms(random: &mut Random) -> Result<Grid, Error> {
    chambers(random, 8, 9, 2, 0.7)
}

/// Without some loops, nearly every maze with pins would have no answer.
pub fn maze(random: &mut Random) -> Result<Grid, Error> {
    chambers(random, 16, 3, 3, 0.25)
}

/// About three quarters of a square, with bays and lakes.
pub fn coast(random: &mut Random, side: usize) -> Result<Grid, Error> {
    let mut wave = |length: f64| {
        let (sin, cos) = (7.0 * random.fraction()).sin_cos();
        (sin / length, cos / length, 7.0 * random.fraction(), length.powf(0.8))
    };
    let waves: Vec<_> = (0..8).map(|octave| wave(side as f64 / 4.0 / 1.55_f64.powi(octave))).collect();
    let height = |Cell { row, col }| -> f64 {
        waves
            .iter()
            .map(|(down, across, phase, size)| size * (down * row as f64 + across * col as f64 + phase).sin())
            .sum()
    };
    let mut heights: Vec<f64> =
        (0..1000).map(|_| height(Cell::new(random.below(side), random.below(side)))).collect();
    heights.sort_by(f64::total_cmp);
    Ok(Grid::from_fn(side, side, |cell| (height(cell) > heights[250]).then_some(1))?
        .largest_piece(Adjacency::Four))
}

/// A few dense towns in a thin countryside. The logarithm of each cell is off by about `roughness`.
pub fn people(random: &mut Random, land: &Grid, roughness: f64) -> Result<Grid, Error> {
    let towns: Vec<[f64; 4]> = (0..6).map(|_| [(); 4].map(|()| random.fraction())).collect();
    Grid::from_fn(land.rows(), land.cols(), |cell| {
        let y = cell.row as f64 / land.rows() as f64;
        let x = cell.col as f64 / land.cols() as f64;
        let density = |&[top, left, width, peak]: &[f64; 4]| {
            (20.0 + 250.0 * peak) * (-(y - top).hypot(x - left) / (0.01 + 0.04 * width)).exp()
        };
        let level = 10.0 * (1.0 + towns.iter().map(density).sum::<f64>());
        land.get(cell).map(|_| (level * (roughness * random.normal()).exp()) as u32)
    })
}
