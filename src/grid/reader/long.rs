//! Tables of one cell a line, each with two coordinates and a value.
//!
//! ```text
//! row,col,value        lon,lat,value
//! 0,0,4                10,51,4
//! 0,1,7                11,51,7          Both are the grid   4 7
//! 1,0,2                10,50,2                              2 9
//! 1,1,9                11,50,9
//! ```
//!
//! Coordinates either count rows from the top, or are those of a map with north up. The grid's shape is known only
//! at the end, so the values are gathered in the file's order and then put in their places.

use std::collections::BTreeSet;

use num_integer::Integer;
use rustc_hash::FxHashMap;

use super::labels::{INDEX_NAMES, Top, float, is_axis};
use super::shape::{LineShape, SAMPLE};
use super::{BLANK_OPTIONS, Cells, Reader, place_of_corner};
use crate::grid::area;
use crate::input::number::Number;
use crate::input::{Kind, has_word, is_one_of, unquoted};
use crate::text::{Excerpt, counted, quoted};
use crate::{Error, Grid};

const ROW_NAMES: [&str; 5] = ["row", "y", "lat", "latitude", "northing"];
const COLUMN_NAMES: [&str; 8] = ["col", "column", "x", "lon", "long", "lng", "longitude", "easting"];
const VALUE_NAMES: [&str; 2] = ["value", "z"];

/// In a table with at least this many lines, two columns pass for coordinates even if they cover only a third of a
/// rectangle's cells.
const MANY_LINES: usize = 12;

/// Two columns in which no pair of numbers repeats pass for coordinates if random cells would avoid a repeat with
/// less than this chance.
const CHANCE: f64 = 1e-3;

/// What the header calls the vertical coordinate.
#[derive(Clone, Copy, PartialEq)]
enum Vertical {
    Unnamed,
    Row,
    Y,
    North,
}

/// Which fields of a line, counted after any label, hold its coordinates and its value.
#[derive(Clone, Copy)]
pub(super) struct LongColumns {
    /// The column of the vertical coordinate, then that of the horizontal one.
    coordinates: [usize; 2],
    value: usize,
    vertical: Vertical,
}

impl LongColumns {
    /// Counts the fields of a line, and picks out its vertical coordinate, its horizontal coordinate and its value.
    pub(super) fn pick<'a>(self, fields: impl Iterator<Item = &'a str>) -> (usize, [&'a str; 3]) {
        let columns = [self.coordinates[0], self.coordinates[1], self.value];
        let mut wanted = [""; 3];
        let mut count = 0;
        for field in fields {
            if let Some(at) = columns.iter().position(|&column| column == count) {
                wanted[at] = field;
            }
            count += 1;
        }
        (count, wanted)
    }
}

/// Which columns hold the coordinates of a table with one cell a line, as far as its header or a comment names them.
pub(super) struct LongHeader<'a> {
    pub(super) has_labels: bool,
    coordinates: [usize; 2],
    vertical: Vertical,
    /// The line that names both coordinates, if one does.
    line: Option<&'a str>,
    /// The names in `line`, without that of the row labels.
    names: Vec<&'a str>,
}

impl<'a> LongHeader<'a> {
    pub(super) fn find(top: &Top<'a>) -> Self {
        let row_labels = top.pattern.dialect.reader.row_labels;
        let named = |line: &LineShape<'a>| {
            let mut names: Vec<_> = top.fields(line).into_iter().map(unquoted).collect();
            // The first name is dropped if it heads a column of row numbers or labels. A leading `#` is ignored when names are
            // matched.
            let is_index = names[0].is_empty()
                || row_labels.unwrap_or(top.rows[0].is_labelled)
                || is_one_of(names[0], &INDEX_NAMES);
            if names.len() > 3 && is_index && !is_one_of(names[0], &ROW_NAMES) {
                names.remove(0);
            }
            let find = |known: &[&str]| {
                names.iter().position(|name| is_one_of(name.trim_start_matches(['#', ' ']), known))
            };
            let coordinates = [find(&ROW_NAMES)?, find(&COLUMN_NAMES)?];
            let vertical = match (find(&["row"]), find(&["y"])) {
                (Some(_), _) => Vertical::Row,
                (_, Some(_)) => Vertical::Y,
                _ => Vertical::North,
            };
            // Coordinate names alone prove little: a title may mention rows and columns, and the header `w,x,y,z`
            // is only letters.
            let is_header = top.header.is_some_and(|header| std::ptr::eq(header.text, line.text));
            let come_first = coordinates[0].max(coordinates[1]) == 1;
            let is_long =
                names.len() == 3 || (names.len() > 3 && (come_first || (is_header && has_word(line.text))));
            let has_labels = row_labels.unwrap_or(top.width() == names.len() + 1);
            is_long.then_some(Self { has_labels, coordinates, vertical, line: Some(line.text), names })
        };
        top.header.iter().chain(top.notes.iter().rev()).find_map(named).unwrap_or(Self {
            has_labels: row_labels == Some(true),
            coordinates: [0, 1],
            vertical: Vertical::Unnamed,
            line: None,
            names: Vec::new(),
        })
    }

    /// The columns of the two coordinates and of the value, for a table that `Reader::long` says has one cell a line.
    pub(super) fn columns(&self, top: &Top<'_>) -> Result<LongColumns, Error> {
        if let Some(value) = self.value(top) {
            return Ok(LongColumns { coordinates: self.coordinates, value, vertical: self.vertical });
        }
        let line = self.line.unwrap_or(top.rows[0].text);
        let width = top.width().saturating_sub(usize::from(self.has_labels));
        let way_out = match self.line {
            _ if width <= 3 => "each line, and any header, needs a row, a column and a value",
            Some(_) => "name each column, and the one with the values `value`",
            None => {
                "use `row_labels(true)` if the first is an index, or name `row`, `col` and `value` in a header"
            }
        };
        let fields = counted(width as u64, "field");
        Err(top
            .head
            .error(line, format!("`long(true)` can't tell the value in lines of {fields}: {way_out}")))
    }

    /// The column of the cells' values: the only one besides the coordinates, or else the one called `value` or
    /// `z`, or else the only one that is neither an index nor words.
    fn value(&self, top: &Top<'_>) -> Option<usize> {
        let dialect = top.pattern.dialect;
        let start = usize::from(self.has_labels);
        let width = top.width().checked_sub(start)?;
        if width > SAMPLE || (self.line.is_some() && self.names.len() != width) {
            return None;
        }
        let is_named =
            |at: usize, known: &[&str]| self.names.get(at).is_some_and(|name| is_one_of(name, known));
        // Whether column `at` holds only words, and so can't be the cells' values. Numbers with a unit or a typo don't count as
        // words.
        let has_names = |at: usize| {
            let fields = top.rows.iter().filter_map(|row| dialect.split(row.text).nth(start + at));
            let mut kinds =
                fields.map(|field| dialect.kind(field)).filter(|kind| *kind != Kind::Empty).peekable();
            kinds.peek().is_some() && kinds.all(|kind| kind == Kind::Name)
        };
        let only = |fits: &dyn Fn(usize) -> bool| {
            let mut columns = (0..width).filter(|at| !self.coordinates.contains(at) && fits(*at));
            match (columns.next(), columns.next()) {
                (Some(only), None) => Some(only),
                _ => None,
            }
        };
        only(&|_| true)
            .or_else(|| only(&|at| is_named(at, &VALUE_NAMES)))
            .or_else(|| only(&|at| !is_named(at, &INDEX_NAMES) && !has_names(at)))
    }

    /// Refuses a table that seems to have one cell a line but is read without `long(true)`, since its coordinates
    /// would become cells.
    pub(super) fn refuse(&self, top: &Top<'_>) -> Result<(), Error> {
        let first = top.rows[0].text;
        let cause = match self.line {
            Some(_) => "this line names coordinates".to_owned(),
            None if top.width() == 3 && !self.has_labels && has_places(top) => {
                format!("{} and the lines under it start with coordinates", quoted(first.trim()))
            }
            None => return Ok(()),
        };
        let naming = if self.value(top).is_none() { " and name the column of values `value`" } else { "" };
        let otherwise = if self.line.is_some() && top.rows[0].is_labelled {
            "rename the columns if they are cells"
        } else {
            "`row_labels(false)` if every column is cells"
        };
        let message = format!(
            "{cause}, so each line could be one cell: use `long(true)`{naming} if it is, or {otherwise}"
        );
        Err(top.head.error(self.line.unwrap_or(first), message))
    }
}

/// Whether the first two columns look like coordinates: they cover enough of a rectangle, no pair repeats, and
/// chance can't explain it.
fn has_places(top: &Top<'_>) -> bool {
    let dialect = top.pattern.dialect;
    // Look at all the text read ahead, and not only at `top.rows`, which may all belong to the first row of a wide raster.
    let rows = dialect.rows(top.head.text).skip_while(|&row| !std::ptr::eq(row, top.rows[0].text));
    let numbers = |row| {
        let mut fields = dialect.split(row);
        [(); 3].map(|()| fields.next().map_or(f64::NAN, float))
    };
    let lines: Vec<[f64; 3]> =
        rows.map(numbers).take_while(|line| line[0].is_finite() && line[1].is_finite()).collect();
    let count = lines.len();
    let column = |at: usize| lines.iter().map(move |line| line[at]);
    let distinct = [0, 1].map(|at| column(at).map(f64::to_bits).collect::<BTreeSet<_>>().len());
    let places: BTreeSet<_> = lines.iter().map(|line| (line[0].to_bits(), line[1].to_bits())).collect();
    let area = distinct[0] * distinct[1];
    let fills = count == area || (count >= MANY_LINES && 3 * count >= area);
    if places.len() < count || !distinct.iter().all(|distinct| (2..count).contains(distinct)) || !fills {
        return false;
    }
    let coordinates = column(0).chain(column(1));
    let is_small =
        count < MANY_LINES && coordinates.clone().all(|value| value.fract() == 0.0 && value < 10.0);
    if top.is_typed() && top.header.is_none() && (is_small || top.rows.iter().all(is_printed)) {
        return false;
    }
    let greatest_coordinate = coordinates.fold(0.0, f64::max);
    let greatest_value = column(2).fold(0.0, f64::max);
    let differ_in_size =
        greatest_value > 2.0 * greatest_coordinate || greatest_coordinate > 4.0 * greatest_value;
    let is_sorted = |at| column(at).is_sorted() || column(at).rev().is_sorted();
    let chance: f64 = (0..count).map(|taken| 1.0 - taken as f64 / area as f64).product();
    differ_in_size || (count > 4 && (is_sorted(0) || is_sorted(1))) || chance < CHANCE
}

/// Whether `row` is three cells as `Display` prints them, each as wide as the others.
fn is_printed(row: &LineShape<'_>) -> bool {
    let is_cell = |cell: &[u8]| {
        let value = cell.strip_suffix(b" ").unwrap_or(cell).trim_ascii_start();
        !value.is_empty() && value.iter().all(|byte| byte.is_ascii_digit() || *byte == b'#')
    };
    let bytes = row.text.as_bytes();
    bytes.len() % 3 == 2 && bytes.chunks(bytes.len() / 3 + 1).all(is_cell) && bytes[bytes.len() / 3] == b' '
}

/// How far a coordinate may be from the centre of its cell, in cells. Files round their coordinates.
const OFF_CENTRE: f64 = 0.05;

/// The bound on coordinates. Whole numbers below it are exact as floats.
const MAX_COORDINATE: f64 = 1e15;

/// The coordinates and values read so far from a table that has one cell on each line.
pub(super) struct LongTable<'a> {
    vertical: Vertical,
    /// The value of each line.
    cells: Cells<'a>,
    entries: Vec<Entry>,
    /// The vertical axis, then the horizontal one.
    axes: [Axis; 2],
}

/// Where the cell of one line lies.
#[derive(Clone, Copy)]
struct Entry {
    line: u32,
    /// For each axis, the index of the line's coordinate in `Axis::values`.
    place: [u32; 2],
}

impl Entry {
    fn error(self, message: impl Into<String>) -> Error {
        Error::Text { line: self.line as usize, column: 1, message: message.into() }
    }
}

/// The different coordinates along one axis.
#[derive(Default)]
struct Axis {
    /// The coordinates in the order in which they first appear.
    values: Vec<f64>,
    /// For the bits of each coordinate, its index in `values`.
    numbers: FxHashMap<u64, u32>,
}

/// Where the cells lie along one axis: `length` centres from `least` upwards, `step` apart.
#[derive(Clone, Copy)]
struct Spacing {
    least: f64,
    step: f64,
    length: usize,
}

impl<'a> LongTable<'a> {
    pub(super) fn new(columns: LongColumns, cells: Cells<'a>) -> Self {
        Self { vertical: columns.vertical, cells, entries: Vec::new(), axes: Default::default() }
    }

    /// Adds a line, given its vertical coordinate, its horizontal one and its value.
    pub(super) fn push(&mut self, line: Excerpt<'_>, [y, x, value]: [&str; 3]) -> Result<(), Error> {
        let y = self.coordinate(line, y)?;
        let x = self.coordinate(line, x)?;
        let place = [self.axes[0].add(y), self.axes[1].add(x)];
        area(self.axes[0].values.len(), self.axes[1].values.len())?;
        self.entries.push(Entry { line: line.number.try_into().unwrap_or(u32::MAX), place });
        self.cells.push(line, value)
    }

    fn coordinate(&mut self, line: Excerpt<'_>, field: &str) -> Result<f64, Error> {
        let number =
            self.cells.numbers.parse(unquoted(field)).map_err(|message| line.error(field, message))?;
        let is_count = self.vertical == Vertical::Row;
        let expected = if is_count { "a whole number for a row or a column" } else { "a coordinate" };
        match number.and_then(Number::to_f64) {
            Some(value) if value.abs() < MAX_COORDINATE && (!is_count || value.fract() == 0.0) => Ok(value),
            _ => Err(line.error(field, format!("expected {expected}, but found {}", quoted(field)))),
        }
    }

    pub(super) fn finish(self) -> Result<Grid, Error> {
        let Self { vertical, cells, mut entries, mut axes } = self;
        let reader = cells.reader;
        let values = cells.finish(1)?;
        let is_map = is_map(vertical, &axes, &entries)?;
        // If no header names the columns, map coordinates come as x and then y. They were read with the vertical one first, so
        // swap them.
        if is_map && vertical == Vertical::Unnamed {
            axes.reverse();
            for entry in &mut entries {
                entry.place.reverse();
            }
        }
        arrange(&axes, &entries, &values, is_map, reader)
    }
}

/// Whether the coordinates are those of a map, with north up, rather than numbers of rows and columns.
fn is_map(vertical: Vertical, axes: &[Axis; 2], entries: &[Entry]) -> Result<bool, Error> {
    let steps = [axes[0].whole_step(), axes[1].whole_step()];
    let is_count = !steps.contains(&None) && (steps.contains(&Some(1)) || steps == [Some(0); 2]);
    let falls = |axis: &Axis| axis.values.len() > 1 && axis.values.is_sorted_by(|one, next| one > next);
    // An XYZ file goes through a map row by row, and through each row from the left.
    let is_by_rows = |x: usize, y: usize| {
        let step = |pair: &[Entry]| {
            let across = |entry: Entry| axes[x].values[entry.place[x] as usize];
            (pair[0].place[y], across(pair[0])) < (pair[1].place[y], across(pair[1]))
        };
        entries.len() > axes[y].values.len() && entries.windows(2).all(step)
    };
    // GDAL writes a map from the north, so its y falls from row to row. Row numbers would rise.
    let is_gdal = |x: usize, y: usize| falls(&axes[y]) && is_by_rows(x, y);
    // With under four lines, row and column numbers may be far apart by chance, and so look like the coordinates of a map.
    let is_sparse = !steps.contains(&None)
        && entries.len() < 4
        && entries.len() < axes[0].values.len() * axes[1].values.len();
    match vertical {
        Vertical::Row => Ok(false),
        Vertical::North => Ok(true),
        Vertical::Unnamed if is_count && !is_gdal(0, 1) => Ok(false),
        Vertical::Unnamed if !is_count && !is_sparse && is_axis(&axes[1].values) && is_by_rows(0, 1) => {
            Ok(true)
        }
        Vertical::Y if is_count && !is_gdal(1, 0) => Ok(false),
        Vertical::Y if !is_count && !is_sparse => Ok(true),
        _ => Err(entries[0].error(
            "these coordinates could count rows from the top, or be a map's with north up: name them `row` and \
             `col` in a header, or `easting` and `northing`",
        )),
    }
}

/// Builds the grid by putting the value of each line of the file in the cell at that line's coordinates.
fn arrange(
    axes: &[Axis; 2],
    entries: &[Entry],
    values: &Grid,
    is_map: bool,
    reader: &Reader,
) -> Result<Grid, Error> {
    let uneven = || entries[0].error("these coordinates are not evenly spaced, as the cells of a grid are");
    let y = axes[0].spacing(is_map).ok_or_else(uneven)?;
    let x = axes[1].spacing(is_map).ok_or_else(uneven)?;
    let name = |row: f64, col: f64| {
        if is_map { format!("x {col}, y {row}") } else { format!("row {row}, column {col}") }
    };
    let turned = |row| if is_map { y.length - 1 - row } else { row };
    // For each place of the grid, the index of the entry that gives it, or `u32::MAX` if none does.
    let mut sources = vec![u32::MAX; area(y.length, x.length)?];
    for (at, &entry) in entries.iter().enumerate() {
        let row = axes[0].values[entry.place[0] as usize];
        let col = axes[1].values[entry.place[1] as usize];
        let source = &mut sources[turned(y.index(row)) * x.length + x.index(col)];
        if std::mem::replace(source, at as u32) != u32::MAX {
            let name = name(row, col);
            return Err(entry.error(format!("{name} already has a value: give each cell one line")));
        }
    }
    if !reader.takes_blanks()
        && let Some(at) = sources.iter().position(|&source| source == u32::MAX)
    {
        let name = name(y.centre(turned(at / x.length)), x.centre(at % x.length));
        return Err(entries[0].error(format!("no line gives {name}: add one, or {BLANK_OPTIONS}")));
    }
    let grid = Grid::from_fn(y.length, x.length, |cell| match sources[cell.row * x.length + cell.col] {
        u32::MAX => reader.blank(),
        source => values.at(source as usize),
    })?;
    // Along an axis with only one coordinate the cell size is unknown, so the cells are taken to be square.
    let dx = if x.length > 1 { x.step } else { y.step };
    let dy = if y.length > 1 { y.step } else { x.step };
    let place = if is_map { place_of_corner(x.least - dx / 2.0, y.least - dy / 2.0, dx, dy) } else { None };
    Ok(grid.with_decimals(values.decimals(), values.source().is_rounded).with_georeference(place))
}

impl Axis {
    /// The index of a coordinate in `values`, to which it is added if it is new.
    fn add(&mut self, value: f64) -> u32 {
        *self.numbers.entry(value.to_bits()).or_insert_with(|| {
            self.values.push(value);
            self.values.len() as u32 - 1
        })
    }

    /// The greatest common divisor of the differences between the coordinates, or `None` unless all are whole. It
    /// is 0 for one coordinate.
    fn whole_step(&self) -> Option<i64> {
        let gap = |value: &f64| (value.fract() == 0.0).then(|| (value - self.values[0]) as i64);
        self.values.iter().try_fold(0, |step: i64, value| Some(step.gcd(&gap(value)?)))
    }

    /// The centres of the cells along this axis. Row and column numbers step by 1. Map coordinates step by their
    /// smallest gap, and the result is `None` if some don't fit that step.
    fn spacing(&self, is_map: bool) -> Option<Spacing> {
        let mut sorted = self.values.clone();
        sorted.sort_by(f64::total_cmp);
        let least = sorted[0];
        let span = sorted[sorted.len() - 1] - sorted[0];
        if !is_map || sorted.len() == 1 {
            return Some(Spacing { least, step: 1.0, length: (span as usize).saturating_add(1) });
        }
        // Gaps below a billionth of the coordinates' whole range are rounding errors of printed floats, and are ignored.
        let gaps = sorted.windows(2).map(|pair| pair[1] - pair[0]).filter(|&gap| gap > span * 1e-9);
        let nearest = gaps.clone().fold(span, f64::min);
        let steps: f64 = gaps.map(|gap| (gap / nearest).round()).sum();
        let spacing = Spacing { least, step: span / steps, length: (steps as usize).saturating_add(1) };
        let fits =
            |&value: &f64| (value - spacing.centre(spacing.index(value))).abs() <= OFF_CENTRE * spacing.step;
        sorted.iter().all(fits).then_some(spacing)
    }
}

impl Spacing {
    fn index(self, value: f64) -> usize {
        ((value - self.least) / self.step).round() as usize
    }

    fn centre(self, index: usize) -> f64 {
        self.least + index as f64 * self.step
    }
}
