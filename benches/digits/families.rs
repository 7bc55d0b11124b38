//! The kinds of square of digits that people draw at random or type.

use super::random::Random;

const TOP_DIGIT: usize = 9;

/// A square is given up after this many draws whose total does not divide by k.
const MOST_DRAWS: usize = 1000;

/// How the digits of a square are made.
#[derive(Clone, Copy)]
pub enum Fill {
    /// Each cell is drawn by itself.
    Cells(fn(&mut Random) -> usize),
    /// The whole square is drawn, given its side.
    Whole(fn(&mut Random, usize) -> Vec<u32>),
    /// A function of the row, the column and the side.
    Pattern(fn(usize, usize, usize) -> usize),
}

use Fill::{Cells, Pattern, Whole};

pub const FAMILIES: &[(&str, Fill)] = &[
    // Uniform and skewed digits.
    ("uniform", Cells(|random| random.below(10))),
    ("dice", Cells(|random| 1 + random.below(6))),
    ("first-digits", Cells(|random| 10_f64.powf(random.fraction()) as usize)),
    ("geometric", Cells(|random| (0..TOP_DIGIT).take_while(|_| random.below(2) == 0).count())),
    // Few different values.
    ("only-059", Cells(|random| one_of(random, &[0, 5, 9]))),
    ("only-019", Cells(|random| one_of(random, &[0, 1, 9]))),
    ("only-27", Cells(|random| one_of(random, &[2, 7]))),
    ("only-1289", Cells(|random| one_of(random, &[1, 2, 8, 9]))),
    // A few marks on a plain ground.
    ("zeros-80", Cells(|random| mostly(random, 0, 80))),
    ("zeros-95", Cells(|random| mostly(random, 0, 95))),
    ("fives-90", Cells(|random| mostly(random, 5, 90))),
    ("nines-80", Cells(|random| mostly(random, 9, 80))),
    ("ones-and-nines", Cells(|random| one_of(random, &[1, 1, 1, 1, 1, 1, 9]))),
    // Slopes.
    ("hill", Whole(|random, side| hills(random, side, 1, 0.37))),
    ("three-hills", Whole(|random, side| hills(random, side, 3, 0.17))),
    ("noisy-ramp", Whole(noisy_ramp)),
    // Typed patterns.
    ("counting", Pattern(|row, col, side| (row * side + col) % 10)),
    ("rows", Pattern(|row, _, _| row % 10)),
    ("diagonals", Pattern(|row, col, _| (row + col) % 10)),
    ("products", Pattern(|row, col, _| (row + 1) * (col + 1) % 10)),
    ("greater", Pattern(|row, col, _| row.max(col) % 10)),
    ("difference", Pattern(|row, col, _| row.abs_diff(col) % 10)),
    ("rings", Pattern(|row, col, side| depth(row, col, side) % 10)),
    ("ramp", Pattern(|_, col, side| 10 * col / side)),
    ("slanted-ramp", Pattern(|row, col, side| 10 * (row + col) / (2 * side - 1))),
    ("stripes", Pattern(|_, col, _| [0, 0, 9][col % 3])),
    ("blocks", Pattern(|row, col, _| 9 * ((row / 3 + col / 3) % 2))),
    ("cross", Pattern(|row, col, side| usize::from(row == col || row + col + 1 == side))),
    ("frame", Pattern(|row, col, side| usize::from(depth(row, col, side) == 0))),
    ("triangle", Pattern(|row, col, _| usize::from(row > col))),
];

impl Fill {
    /// One square's digits, in reading order.
    pub fn digits(self, random: &mut Random, side: usize) -> Vec<u32> {
        match self {
            Cells(draw) => tabulate(side, |_, _| draw(random)),
            Whole(draw) => draw(random, side),
            Pattern(digit) => tabulate(side, |row, col| digit(row, col, side)),
        }
    }

    /// The first draw whose total divides by `k`. Any other total is refuted at a glance.
    pub fn divisible_digits(self, random: &mut Random, side: usize, k: usize) -> Option<Vec<u32>> {
        let draws = if matches!(self, Pattern(_)) { 1 } else { MOST_DRAWS };
        (0..draws)
            .map(|_| self.digits(random, side))
            .find(|digits| digits.iter().sum::<u32>().is_multiple_of(k as u32))
    }
}

/// Each of the sides, with every k from 2 to 26 that divides the cells of its square.
pub fn shapes(sides: impl Iterator<Item = usize>) -> impl Iterator<Item = (usize, usize)> {
    sides.flat_map(|side| (2..=26).filter(move |&k| (side * side).is_multiple_of(k)).map(move |k| (side, k)))
}

fn tabulate(side: usize, mut digit: impl FnMut(usize, usize) -> usize) -> Vec<u32> {
    (0..side * side).map(|cell| digit(cell / side, cell % side).min(TOP_DIGIT) as u32).collect()
}

fn one_of(random: &mut Random, digits: &[usize]) -> usize {
    digits[random.below(digits.len())]
}

/// The digit `ground` in `percent` of the draws, and otherwise any other digit.
fn mostly(random: &mut Random, ground: usize, percent: usize) -> usize {
    if random.below(100) < percent { ground } else { (ground + 1 + random.below(9)) % 10 }
}

/// The distance of a cell from the edge.
fn depth(row: usize, col: usize, side: usize) -> usize {
    row.min(col).min(side - 1 - row.max(col))
}

/// Bell curves at random places, rounded up or down at random. `reach` is the distance at which one
/// is half as high, as a share of the side.
fn hills(random: &mut Random, side: usize, count: usize, reach: f64) -> Vec<u32> {
    let width = side as f64;
    let peaks: Vec<_> = (0..count).map(|_| (random.fraction() * width, random.fraction() * width)).collect();
    tabulate(side, |row, col| {
        let distances = peaks.iter().map(|peak| (row as f64 - peak.0).hypot(col as f64 - peak.1));
        let height: f64 = distances.map(|distance| (-(distance / (reach * width)).powi(2)).exp2()).sum();
        (TOP_DIGIT as f64 * height + random.fraction()) as usize
    })
}

fn noisy_ramp(random: &mut Random, side: usize) -> Vec<u32> {
    tabulate(side, |_, col| (10.0 * col as f64 / side as f64 + random.normal()).max(0.0) as usize)
}
