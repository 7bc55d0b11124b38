//! Finds the coordinates in a table of one cell a line.

use std::collections::BTreeSet;

use super::dialect::SAMPLE;
use super::index::float;
use super::shape::Shape;
use super::top::{INDEX_NAMES, Top};
use crate::Error;
use crate::input::{Kind, has_word, is_one_of, unquoted};
use crate::text::{counted, quoted};

const ROW_NAMES: [&str; 5] = ["row", "y", "lat", "latitude", "northing"];
const COLUMN_NAMES: [&str; 8] = ["col", "column", "x", "lon", "long", "lng", "longitude", "easting"];
const VALUE_NAMES: [&str; 2] = ["value", "z"];

/// With this many lines, places need not be all of a rectangle.
const MANY_LINES: usize = 12;

/// Random cells must avoid every repeated place less often than this, for that to show coordinates.
const CHANCE: f64 = 1e-3;

/// What the header calls the vertical coordinate.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Vertical {
    Unnamed,
    Row,
    Y,
    North,
}

/// Which fields of a line, counted after any label, hold its coordinates and its value.
#[derive(Clone, Copy)]
pub(super) struct Columns {
    /// The vertical one, then the horizontal one.
    pub(super) coordinates: [usize; 2],
    pub(super) value: usize,
    pub(super) vertical: Vertical,
}

/// What the top of a table says about coordinates.
pub(super) struct Axes<'a> {
    pub(super) has_labels: bool,
    coordinates: [usize; 2],
    vertical: Vertical,
    /// The line that names both coordinates, if one does.
    line: Option<&'a str>,
    /// Its names, without that of the labels.
    names: Vec<&'a str>,
}

impl<'a> Axes<'a> {
    pub(super) fn find(top: &Top<'a>) -> Self {
        let row_labels = top.pattern.dialect.reader.row_labels;
        let named = |line: &Shape<'a>| {
            let mut names: Vec<_> = top.fields(line).into_iter().map(unquoted).collect();
            // The name of an index or of labels is not counted, nor is the `#` of a comment.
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
            // A title may mention rows and columns, and `w,x,y,z` are only letters.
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

    /// The columns to read under `long(true)`.
    pub(super) fn columns(&self, top: &Top<'_>) -> Result<Columns, Error> {
        if let Some(value) = self.value(top) {
            return Ok(Columns { coordinates: self.coordinates, value, vertical: self.vertical });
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

    /// The only column beside the coordinates that could hold the values, or else the one that is named so.
    fn value(&self, top: &Top<'_>) -> Option<usize> {
        let dialect = top.pattern.dialect;
        let start = usize::from(self.has_labels);
        let width = top.width().checked_sub(start)?;
        if width > SAMPLE || (self.line.is_some() && self.names.len() != width) {
            return None;
        }
        let is_named =
            |at: usize, known: &[&str]| self.names.get(at).is_some_and(|name| is_one_of(name, known));
        // A column of numbers with a unit or a typo could still be the values, but one of words could not.
        let has_names = |at: usize| {
            let fields = top.rows.iter().filter_map(|row| dialect.separator.split(row.text).nth(start + at));
            let mut kinds =
                fields.map(|field| dialect.kind(field)).filter(|kind| *kind != Kind::Empty).peekable();
            kinds.peek().is_some() && kinds.all(|kind| kind == Kind::Name)
        };
        let only = |fits: &dyn Fn(usize) -> bool| {
            let mut columns = (0..width).filter(|at| !self.coordinates.contains(at) && fits(*at));
            let first = columns.next()?;
            columns.next().is_none().then_some(first)
        };
        only(&|_| true)
            .or_else(|| only(&|at| is_named(at, &VALUE_NAMES)))
            .or_else(|| only(&|at| !is_named(at, &INDEX_NAMES) && !has_names(at)))
    }

    /// Refuses a table whose coordinates would pass for cells.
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

/// Whether the first two columns give the places of a rectangle, each once, and not by chance.
fn has_places(top: &Top<'_>) -> bool {
    let dialect = top.pattern.dialect;
    // The first row of a wide raster is longer than the top of the table.
    let rows = dialect.rows(top.head.text).skip_while(|&row| !std::ptr::eq(row, top.rows[0].text));
    let numbers = |row| {
        let mut fields = dialect.separator.split(row);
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
fn is_printed(row: &Shape<'_>) -> bool {
    let is_cell = |cell: &[u8]| {
        let value = cell.strip_suffix(b" ").unwrap_or(cell).trim_ascii_start();
        !value.is_empty() && value.iter().all(|byte| byte.is_ascii_digit() || *byte == b'#')
    };
    let bytes = row.text.as_bytes();
    bytes.len() % 3 == 2 && bytes.chunks(bytes.len() / 3 + 1).all(is_cell) && bytes[bytes.len() / 3] == b' '
}
