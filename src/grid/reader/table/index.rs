//! Tells a row or column of numbers that labels the others from one that is cells.
//!
//! To be an index, a line must have the shape of one, and be unlike the lines beside it:
//!
//! ```text
//!  1  2  3  4  5      1  2  3  4  5      1  2  3  4  5
//!  6  7  8  9 10      2  4  6  8 10      7  1  9  9  4
//! 11 12 13 14 15      3  6  9 12 15      2  8  0  3  3
//!      cells              cells        a header, or cells
//! ```

use crate::input::unquoted;

/// Random cells like those beside it must give a count from 0, or from 1, less than once in this many tables.
/// Lower odds refuse more grids for a coincidence, and higher ones miss the index of more small tables. They
/// are lower from 0, because that is what pandas writes unasked.
const ODDS: [f64; 2] = [200.0, 1000.0];

/// With this many numbers, even steps from any start are no coincidence.
const LONG: usize = 5;

/// With this many cells beside a count, it is no coincidence that they all stay below its end.
const MANY_CELLS: usize = 9;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Direction {
    Across,
    Down,
}

/// Whether the first of `lines` could label the others. `direction` is the way in which each of them runs.
pub(super) fn is_index(lines: &[Vec<&str>], direction: Direction) -> bool {
    has_index_shape(lines, direction) && !is_like_the_others(lines)
}

/// Whether the first of `lines` is years, a count or a scale, and not by chance.
pub(super) fn has_index_shape(lines: &[Vec<&str>], direction: Direction) -> bool {
    let [line, next, ..] = lines else { return false };
    let values = floats(line);
    if are_years(&values) {
        return !floats(next).iter().all(|value| (1800.0..=2200.0).contains(value));
    }
    if line.len() >= LONG {
        return even_step(&values).is_some();
    }
    let Some(start @ (0 | 1)) = counting(line.iter().copied()) else { return false };
    if line.len() < 2 {
        return false;
    }
    let beside: Vec<&str> = lines[1..].concat();
    let greatest = floats(&beside).into_iter().fold(0.0, f64::max);
    let has_fractions = beside.iter().any(|field| field.contains(['.', ',']) && float(field).is_finite());
    let overshoots = beside.len() >= MANY_CELLS && greatest < values[values.len() - 1];
    // pandas writes `0,1` above every frame of two columns, so that header gets the odds of a longer one.
    let length = if start == 0 && direction == Direction::Across { line.len().max(3) } else { line.len() };
    let odds: f64 = std::iter::repeat_n(greatest, length).product();
    has_fractions || overshoots || odds >= ODDS[start as usize]
}

/// Whether the first of `lines` is part of a pattern that the others follow too.
pub(super) fn is_like_the_others(lines: &[Vec<&str>]) -> bool {
    let lines: Vec<Vec<f64>> = lines.iter().map(|line| floats(line)).collect();
    let [line, next, ..] = &lines[..] else { return false };
    if is_pattern(&lines) {
        return true;
    }
    // The others are complete without it, as 1 to 6 are under the header `0,1,2`.
    if lines.len() > 2 && is_pattern(&lines[1..]) {
        return false;
    }
    let Some(step) = even_step(line) else { return false };
    let is_within = |pair: &[Vec<f64>], most: f64| gaps(&pair[0], &pair[1]).all(|gap| gap.abs() <= most);
    // Years, and a count from 0, are too often an index for even steps beside them to clear them.
    let all_step_evenly = line[0] > 0.0
        && !are_years(line)
        && line.len().min(lines.len()) > 2
        && lines.iter().all(|line| even_step(line).is_some());
    let is_smooth = lines.windows(2).all(|pair| is_within(pair, step));
    // On a hillside, a line may step evenly by chance, and then the next one runs alongside it.
    let is_count = line[0] <= 1.0 && step <= 1.0;
    let spread = gaps(line, next).fold(f64::MIN, f64::max) - gaps(line, next).fold(f64::MAX, f64::min);
    let is_slope = !is_count && spread <= 2.0 * step && is_within(&lines[..2], step * line.len() as f64);
    all_step_evenly || is_smooth || is_slope
}

/// Whether `lines` are a Latin square, a ramp, or a count along any path, such as a snake or a spiral.
fn is_pattern(lines: &[Vec<f64>]) -> bool {
    let sorted = |mut values: Vec<f64>| {
        values.sort_by(f64::total_cmp);
        values
    };
    let first = sorted(lines[0].clone());
    let is_latin = lines[1..].iter().all(|line| sorted(line.clone()) == first);
    is_latin || is_ramp(lines) || even_step(&sorted(lines.concat())).is_some()
}

/// Whether each place changes by its own fixed amount from line to line, as in sums and products. The values
/// may wrap round, as the last digits of a count do, and some may be holes.
fn is_ramp(lines: &[Vec<f64>]) -> bool {
    let mut bends = Vec::new();
    for three in lines.windows(3) {
        let changes = gaps(&three[0], &three[1]).zip(gaps(&three[1], &three[2]));
        bends.extend(changes.map(|(one, next)| (next - one).abs()).filter(|bend| bend.is_finite()));
    }
    let values = lines.iter().flatten().copied();
    let range = values.clone().fold(f64::MIN, f64::max) - values.fold(f64::MAX, f64::min);
    let noise = range * 1e-9;
    let modulus = bends.iter().copied().fold(0.0, f64::max);
    // Two places could bend alike by chance.
    let wraps = modulus > range && lines[0].len() > 2;
    let is_straight = |bend: f64| bend <= noise || (wraps && modulus - bend <= noise);
    bends.len() >= lines[0].len() && bends.into_iter().all(is_straight)
}

/// The change at each place from one line to the next.
fn gaps(line: &[f64], next: &[f64]) -> impl Iterator<Item = f64> {
    line.iter().zip(next).map(|(one, other)| other - one)
}

/// A field as a float, which is not a number if the field is none.
pub(super) fn float(field: &str) -> f64 {
    unquoted(field).replace(',', ".").parse().unwrap_or(f64::NAN)
}

pub(super) fn floats(fields: &[&str]) -> Vec<f64> {
    fields.iter().map(|field| float(field)).collect()
}

/// The first number, if `fields` count up in ones.
pub(super) fn counting<'a>(fields: impl Iterator<Item = &'a str>) -> Option<u64> {
    let mut values = fields.map(|field| unquoted(field).parse::<u32>().ok().map(u64::from));
    let start = values.next()??;
    values.zip(start + 1..).all(|(value, expected)| value == Some(expected)).then_some(start)
}

/// Whether `values` only rise or only fall, as coordinates do.
pub(super) fn is_axis(values: &[f64]) -> bool {
    values.len() > 1 && (values.is_sorted_by(|a, b| a < b) || values.is_sorted_by(|a, b| a > b))
}

/// The size of the steps between `values`, if all are the same but for rounding, and not 0.
fn even_step(values: &[f64]) -> Option<f64> {
    let step = values.get(1)? - values[0];
    gaps(values, &values[1..]).all(|gap| (gap / step - 1.0).abs() < 1e-3).then_some(step.abs())
}

pub(super) fn are_years(values: &[f64]) -> bool {
    is_axis(values) && values.iter().all(|value| (1900.0..=2100.0).contains(value) && value.fract() == 0.0)
}

/// Whether `names` are of one series: `V1` and `V2`, `a` and `b`, `row A` and `row B`.
pub(super) fn are_siblings(names: &[&str]) -> bool {
    fn stem(name: &str) -> &str {
        let name = unquoted(name);
        let stem = name.trim_end_matches(|symbol: char| symbol.is_ascii_digit());
        if stem.len() < name.len() { stem } else { name.strip_suffix(|_| true).unwrap_or(name) }
    }
    names.windows(2).all(|pair| stem(pair[0]) == stem(pair[1]))
}
