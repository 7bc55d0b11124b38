//! Reads a table of one cell a line: two coordinates and a value.

use num_integer::Integer;
use rustc_hash::FxHashMap;

use super::axes::{Columns, Vertical};
use super::index::is_axis;
use super::layout::{Layout, each_row};
use super::shape::Shape;
use crate::grid::area;
use crate::grid::reader::cells::{BLANK_OPTIONS, Cells};
use crate::grid::reader::options::Reader;
use crate::grid::reader::raster::place_of_corner;
use crate::input::{Line, Lines, Number, Numbers, unquoted};
use crate::text::{counted, quoted};
use crate::{Error, Grid};

/// How far a coordinate may be from the centre of its cell, in cells. Files round their coordinates.
const OFF_CENTRE: f64 = 0.05;

/// Whole numbers below this are exact as floats.
const MAX_COORDINATE: f64 = 1e15;

/// The coordinates along one axis, in the order in which they first appear.
#[derive(Default)]
struct Axis {
    values: Vec<f64>,
    numbers: FxHashMap<u64, u32>,
}

/// Where the cells lie along one axis.
#[derive(Clone, Copy)]
struct Scale {
    least: f64,
    step: f64,
    length: usize,
}

/// A line's number, and the numbers that its two coordinates have in their axes.
type Entry = [u32; 3];

/// Entries in even steps. A file in order has few runs, so its memory follows its values alone.
struct Run {
    first: Entry,
    step: Entry,
    length: u32,
}

pub(super) fn read(layout: &Layout<'_>, columns: Columns, lines: &mut Lines<'_>) -> Result<Grid, Error> {
    let pattern = layout.pattern;
    let reader = layout.pattern.dialect.reader;
    let mut cells = Cells::new(reader, layout.numbers.clone());
    let mut runs = Vec::new();
    let mut both = [Axis::default(), Axis::default()];
    let width = pattern.width - layout.start;
    let order = [columns.coordinates[0], columns.coordinates[1], columns.value];
    each_row(layout, lines, &mut |line, row| {
        let mut fields = pattern.dialect.separator.split(row).skip(layout.start);
        let mut wanted = [""; 3];
        let mut found = 0;
        for field in fields.by_ref().take(width) {
            if let Some(at) = order.iter().position(|&column| column == found) {
                wanted[at] = field;
            }
            found += 1;
        }
        if found < width || fields.any(|field| !unquoted(field).is_empty()) {
            let found =
                counted(Shape::new(pattern.dialect, row).used.saturating_sub(layout.start) as u64, "field");
            let row_text = quoted(row.trim());
            let message =
                format!("{row_text} has {found}, but the table has {width}: give every line the same number");
            return Err(line.error(row, message));
        }
        let mut place = [0; 2];
        for axis in 0..2 {
            place[axis] =
                both[axis].add(coordinate(&mut cells.numbers, line, wanted[axis], columns.vertical)?);
        }
        area(both[0].values.len(), both[1].values.len())?;
        push(&mut runs, [line.number.try_into().unwrap_or(u32::MAX), place[0], place[1]]);
        cells.push(line, wanted[2])
    })?;
    let values = cells.finish(1)?;
    let mut entries = Vec::with_capacity(values.area());
    for run in &runs {
        for at in 0..run.length {
            entries.push(run.entry(at));
        }
    }
    let is_map = is_map(columns.vertical, &both, &entries)?;
    if is_map && columns.vertical == Vertical::Unnamed {
        both.reverse();
        for entry in &mut entries {
            entry.swap(1, 2);
        }
    }
    arrange(&both, &entries, &values, is_map, reader)
}

fn push(runs: &mut Vec<Run>, entry: Entry) {
    match runs.last_mut() {
        Some(run) if run.length == 1 => {
            let step = |at: usize| entry[at].wrapping_sub(run.first[at]);
            run.step = [step(0), step(1), step(2)];
            run.length = 2;
        }
        Some(run) if run.entry(run.length) == entry => run.length += 1,
        _ => runs.push(Run { first: entry, step: [0; 3], length: 1 }),
    }
}

fn error(entry: Entry, message: impl Into<String>) -> Error {
    Error::Text { line: entry[0] as usize, column: 1, message: message.into() }
}

fn coordinate(numbers: &mut Numbers, line: Line<'_>, field: &str, vertical: Vertical) -> Result<f64, Error> {
    let number = numbers.parse(unquoted(field)).map_err(|message| line.error(field, message))?;
    let is_count = vertical == Vertical::Row;
    let value = number.and_then(Number::to_f64);
    value.filter(|value| value.abs() < MAX_COORDINATE && !(is_count && value.fract() != 0.0)).ok_or_else(
        || {
            let expected = if is_count { "a whole number for a row or a column" } else { "a coordinate" };
            line.error(field, format!("expected {expected}, but found {}", quoted(field)))
        },
    )
}

/// Whether the coordinates are those of a map, with north up, rather than numbers of rows and columns.
fn is_map(vertical: Vertical, both: &[Axis; 2], entries: &[Entry]) -> Result<bool, Error> {
    let steps = [both[0].whole_step(), both[1].whole_step()];
    let is_count = !steps.contains(&None) && (steps.contains(&Some(1)) || steps == [Some(0); 2]);
    let falls = |axis: &Axis| axis.values.len() > 1 && axis.values.is_sorted_by(|one, next| one > next);
    // An XYZ file goes through a map row by row, and through each row from the left.
    let is_by_rows = |x: usize, y: usize| {
        let step = |pair: &[Entry]| {
            let across = |entry: Entry| both[x].values[entry[1 + x] as usize];
            (pair[0][1 + y], across(pair[0])) < (pair[1][1 + y], across(pair[1]))
        };
        entries.len() > both[y].values.len() && entries.windows(2).all(step)
    };
    // GDAL starts at the top, where rows that are counted would start at the least.
    let is_gdal = |x: usize, y: usize| falls(&both[y]) && is_by_rows(x, y);
    // A few cells may be far apart by chance.
    let is_sparse = !steps.contains(&None)
        && entries.len() < 4
        && entries.len() < both[0].values.len() * both[1].values.len();
    match vertical {
        Vertical::Row => Ok(false),
        Vertical::North => Ok(true),
        Vertical::Unnamed if is_count && !is_gdal(0, 1) => Ok(false),
        Vertical::Unnamed if !is_count && !is_sparse && is_axis(&both[1].values) && is_by_rows(0, 1) => {
            Ok(true)
        }
        Vertical::Y if is_count && !is_gdal(1, 0) => Ok(false),
        Vertical::Y if !is_count && !is_sparse => Ok(true),
        _ => Err(error(
            entries[0],
            "these coordinates could count rows from the top, or be a map's with north up: name them `row` and \
             `col` in a header, or `easting` and `northing`",
        )),
    }
}

/// Puts `values`, one for each entry, in their places.
fn arrange(
    both: &[Axis; 2],
    entries: &[Entry],
    values: &Grid,
    is_map: bool,
    reader: &Reader,
) -> Result<Grid, Error> {
    let uneven = || error(entries[0], "these coordinates are not evenly spaced, as the cells of a grid are");
    let y = both[0].scale(is_map).ok_or_else(uneven)?;
    let x = both[1].scale(is_map).ok_or_else(uneven)?;
    let name = |row: f64, col: f64| {
        if is_map { format!("x {col}, y {row}") } else { format!("row {row}, column {col}") }
    };
    let turned = |row| if is_map { y.length - 1 - row } else { row };
    let mut sources = vec![u32::MAX; area(y.length, x.length)?];
    for (at, &entry) in entries.iter().enumerate() {
        let row = both[0].values[entry[1] as usize];
        let col = both[1].values[entry[2] as usize];
        let source = &mut sources[turned(y.index(row)) * x.length + x.index(col)];
        if std::mem::replace(source, at as u32) != u32::MAX {
            let name = name(row, col);
            return Err(error(entry, format!("{name} already has a value: give each cell one line")));
        }
    }
    if !reader.takes_blanks()
        && let Some(at) = sources.iter().position(|&source| source == u32::MAX)
    {
        let name = name(y.centre(turned(at / x.length)), x.centre(at % x.length));
        return Err(error(entries[0], format!("no line gives {name}: add one, or {BLANK_OPTIONS}")));
    }
    let grid = Grid::from_fn(y.length, x.length, |cell| match sources[cell.row * x.length + cell.col] {
        u32::MAX => reader.blank(),
        source => values.at(source as usize),
    })?;
    // A single row or column has square cells.
    let dx = if x.length > 1 { x.step } else { y.step };
    let dy = if y.length > 1 { y.step } else { x.step };
    let place = if is_map { place_of_corner(x.least - dx / 2.0, y.least - dy / 2.0, dx, dy) } else { None };
    Ok(grid.with_decimals(values.decimals(), values.0.source.is_rounded).with_georeference(place))
}

impl Run {
    fn entry(&self, steps: u32) -> Entry {
        let part = |at: usize| self.first[at].wrapping_add(self.step[at].wrapping_mul(steps));
        [part(0), part(1), part(2)]
    }
}

impl Axis {
    fn add(&mut self, value: f64) -> u32 {
        *self.numbers.entry(value.to_bits()).or_insert_with(|| {
            self.values.push(value);
            self.values.len() as u32 - 1
        })
    }

    /// The greatest step that leads to every coordinate, if all are whole. It is 0 if there is only one.
    fn whole_step(&self) -> Option<i64> {
        let gap = |value: &f64| (value.fract() == 0.0).then(|| (value - self.values[0]) as i64);
        self.values.iter().try_fold(0, |step: i64, value| Some(step.gcd(&gap(value)?)))
    }

    /// On a map, the two nearest coordinates are neighbours. `None` if the others don't fit that step.
    fn scale(&self, is_map: bool) -> Option<Scale> {
        let mut sorted = self.values.clone();
        sorted.sort_by(f64::total_cmp);
        let least = sorted[0];
        let span = sorted[sorted.len() - 1] - sorted[0];
        if !is_map || sorted.len() == 1 {
            return Some(Scale { least, step: 1.0, length: (span as usize).saturating_add(1) });
        }
        // Smaller gaps are the noise of printed floats.
        let gaps = sorted.windows(2).map(|pair| pair[1] - pair[0]).filter(|&gap| gap > span * 1e-9);
        let nearest = gaps.clone().fold(span, f64::min);
        let steps: f64 = gaps.map(|gap| (gap / nearest).round()).sum();
        let scale = Scale { least, step: span / steps, length: (steps as usize).saturating_add(1) };
        sorted
            .iter()
            .all(|&value| (value - scale.centre(scale.index(value))).abs() <= OFF_CENTRE * scale.step)
            .then_some(scale)
    }
}

impl Scale {
    fn index(self, value: f64) -> usize {
        ((value - self.least) / self.step).round() as usize
    }

    fn centre(self, index: usize) -> f64 {
        self.least + index as f64 * self.step
    }
}
