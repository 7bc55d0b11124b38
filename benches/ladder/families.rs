//! The kinds of grid. In each, k divides both the number of cells and the total.

use super::instance::Answer;
use super::random::Random;

const TOP_DIGIT: u32 = 9;
const TOP_WIDE: u32 = 9999;

/// More backbite moves mix a tiling better, but each takes time in proportion to the grid.
const MOVES_PER_CELL: usize = 60;
const MOST_MOVES: usize = 120_000;

const HILL_HEIGHT: f64 = 8.0;
/// The distance at which a hill is half as high, as a share of the longer side.
const HILL_REACH: f64 = 0.45;
/// The mean of the noise on a hill. Its standard deviation is 1.
const HILL_NOISE: f64 = 0.5;

/// A sparse grid has about one 1 in this many cells.
const SPARSENESS: usize = 8;

#[derive(Clone, Copy)]
pub struct Shape {
    pub cols: usize,
    pub rows: usize,
    pub k: usize,
}

impl Shape {
    fn area(self) -> usize {
        self.cols * self.rows
    }

    fn group_size(self) -> usize {
        self.area() / self.k
    }

    /// The values of a function of row and column, in reading order.
    fn tabulate(self, mut value: impl FnMut(usize, usize) -> usize) -> Vec<u32> {
        (0..self.area()).map(|cell| value(cell / self.cols, cell % self.cols) as u32).collect()
    }
}

#[derive(Debug, Clone, Copy)]
pub enum Family {
    /// Uniform digits.
    Random,
    /// Digits with equal sums on a hidden tiling.
    Planted,
    /// The same with values up to 9999, so that the hidden tiling has few rivals.
    Wide,
    /// Digits that form a noisy hill, as in a population map.
    Slope,
    /// A few ones among zeros.
    Sparse,
    /// 1, 2, 3 and so on, in reading order.
    Count,
    /// The same numbers in random order.
    Shuffled,
    /// A chessboard of zeros and nines.
    Checker,
    /// Nines on the left, zeros on the right.
    Halves,
    /// The multiplication table.
    Times,
    /// The distance from the edge.
    Rings,
    /// Even values and an odd target. Needs an even k.
    Evens,
    /// k + 1 equal values among zeros.
    Outliers,
}

impl Family {
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// What the construction guarantees.
    pub fn known(self) -> Answer {
        match self {
            Self::Planted | Self::Wide => Answer::Found,
            Self::Evens | Self::Outliers => Answer::None,
            _ => Answer::Undecided,
        }
    }

    /// One grid's values, in reading order.
    pub fn values(self, random: &mut Random, shape: Shape) -> Vec<u32> {
        let Shape { cols, rows, k } = shape;
        match self {
            Self::Random => divisible(uniform(random, shape, TOP_DIGIT), random, k),
            Self::Planted => planted(random, shape, TOP_DIGIT),
            Self::Wide => planted(random, shape, TOP_WIDE),
            Self::Slope => divisible(hill(random, shape), random, k),
            Self::Sparse => scattered(random, shape, k * (shape.group_size() / SPARSENESS).max(1), 1),
            Self::Count => shape.tabulate(|row, col| row * cols + col + 1),
            Self::Shuffled => random.shuffled((1..=shape.area() as u32).collect()),
            Self::Checker => shape.tabulate(|row, col| 9 * ((row + col) % 2)),
            Self::Halves => shape.tabulate(|_, col| 9 * usize::from(col < cols / 2)),
            Self::Times => shape.tabulate(|row, col| (row + 1) * (col + 1)),
            Self::Rings => shape.tabulate(|row, col| row.min(col).min(rows - 1 - row).min(cols - 1 - col)),
            Self::Evens => evens(random, shape),
            Self::Outliers => scattered(random, shape, k + 1, k as u32),
        }
    }
}

fn uniform(random: &mut Random, shape: Shape, top: u32) -> Vec<u32> {
    shape.tabulate(|_, _| random.below(top as usize + 1))
}

fn hill(random: &mut Random, shape: Shape) -> Vec<u32> {
    let [peak_row, peak_col] = [shape.rows, shape.cols].map(|side| random.fraction() * side as f64);
    let reach = HILL_REACH * shape.rows.max(shape.cols) as f64;
    shape.tabulate(|row, col| {
        let squared_distance = (row as f64 - peak_row).powi(2) + (col as f64 - peak_col).powi(2);
        let height = HILL_HEIGHT * (-squared_distance / reach.powi(2)).exp2();
        (height + HILL_NOISE + random.normal()).round().clamp(0.0, TOP_DIGIT.into()) as usize
    })
}

/// `count` copies of `value` among zeros.
fn scattered(random: &mut Random, shape: Shape, count: usize, value: u32) -> Vec<u32> {
    let mut values = vec![0; shape.area()];
    values[..count].fill(value);
    random.shuffled(values)
}

fn evens(random: &mut Random, shape: Shape) -> Vec<u32> {
    let top = TOP_DIGIT / 2;
    let k = shape.k as i64;
    let mut halves = uniform(random, shape, top);
    let total = sum(&halves) / k * k + k / 2;
    nudge(random, &mut halves, total, top);
    halves.into_iter().map(|half| 2 * half).collect()
}

/// Moves the total of some digits to the nearest multiple of `k`.
fn divisible(mut digits: Vec<u32>, random: &mut Random, k: usize) -> Vec<u32> {
    let target = (sum(&digits) as f64 / k as f64).round_ties_even() as i64;
    nudge(random, &mut digits, target * k as i64, TOP_DIGIT);
    digits
}

/// Cuts a random path into k equal runs, and gives each the same sum.
fn planted(random: &mut Random, shape: Shape, top: u32) -> Vec<u32> {
    let size = shape.group_size();
    let mut along_path = uniform(random, shape, top);
    for group in along_path.chunks_mut(size) {
        nudge(random, group, i64::from(top) * size as i64 / 2, top);
    }
    let mut values = vec![0; shape.area()];
    for (cell, value) in hamiltonian_path(random, shape).into_iter().zip(along_path) {
        values[cell] = value;
    }
    values
}

/// A snake through every cell, mixed by backbite moves: an end joins a random neighbour, and the
/// loop that this closes is opened at that neighbour's other edge.
fn hamiltonian_path(random: &mut Random, shape: Shape) -> Vec<usize> {
    let Shape { cols, rows, .. } = shape;
    let snake = shape.tabulate(|row, col| row * cols + if row % 2 == 0 { col } else { cols - 1 - col });
    let mut path: Vec<usize> = snake.into_iter().map(|cell| cell as usize).collect();
    for _ in 0..(MOVES_PER_CELL * shape.area()).min(MOST_MOVES) {
        let at_start = random.below(2) == 0;
        let end = path[if at_start { 0 } else { path.len() - 1 }];
        let row = end / cols;
        let col = end % cols;
        let neighbour = match random.below(4) {
            0 if row > 0 => end - cols,
            1 if col > 0 => end - 1,
            2 if col + 1 < cols => end + 1,
            3 if row + 1 < rows => end + cols,
            _ => continue,
        };
        // The neighbour tends to be near its end of the path, so the scan starts there.
        let is_neighbour = |&cell: &usize| cell == neighbour;
        let tail =
            if at_start { path.split_mut(is_neighbour).next() } else { path.rsplit_mut(is_neighbour).next() };
        tail.expect("a split has at least one part").reverse();
    }
    path
}

/// Moves single values, within `0..=top`, until they add up to `total`. A step is at most a ninth
/// of the range, so that no value stands out.
fn nudge(random: &mut Random, values: &mut [u32], total: i64, top: u32) {
    let mut gap = total - sum(values);
    while gap != 0 {
        let value = &mut values[random.below(values.len())];
        let longest = gap.abs().min((top / TOP_DIGIT).into()).max(1);
        let step = gap.signum() * (1 + random.below(longest as usize) as i64);
        if let Some(moved) = value.checked_add_signed(step as i32).filter(|&moved| moved <= top) {
            *value = moved;
            gap -= step;
        }
    }
}

fn sum(values: &[u32]) -> i64 {
    values.iter().copied().map(i64::from).sum()
}
