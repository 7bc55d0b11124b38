//! Tables of one cell a line: a row, a column and a value.

use super::body::Body;
use super::labels::is_index_name;
use super::mark;
use crate::grid::area;
use crate::grid::reader::cells::{BLANK_OPTIONS, Cells};
use crate::grid::reader::field::{is_one_of, unquoted};
use crate::grid::reader::number::{DecimalMark, Number};
use crate::grid::reader::{Blanks, Reader};
use crate::text::{counted, error_at, quoted};
use crate::{Error, Grid};

const ROW_NAMES: [&str; 5] = ["row", "y", "lat", "latitude", "northing"];
const COLUMN_NAMES: [&str; 6] = ["col", "column", "x", "lon", "longitude", "easting"];

/// A line above the rows that names both coordinates.
#[derive(Clone, Copy)]
struct NamedAxes<'a> {
    record: &'a str,
    /// The places of the row's name and the column's.
    axes: [usize; 2],
    /// An index before the names, as pandas and R write one, is not counted, nor is the `#` of a comment.
    names: usize,
}

fn named_axes<'a>(body: &Body<'a>) -> Option<NamedAxes<'a>> {
    body.name_lines.iter().rev().find_map(|line| {
        let first = unquoted(line.first);
        let is_index =
            line.used > 3 && (first.is_empty() || (is_index_name(first) && !is_one_of(first, &ROW_NAMES)));
        let names = body.fields(line.record).take(line.used).skip(usize::from(is_index));
        let find =
            |known| names.clone().position(|name| is_one_of(unquoted(name.trim_start_matches('#')), known));
        let axes = [find(&ROW_NAMES)?, find(&COLUMN_NAMES)?];
        Some(NamedAxes { record: line.record, axes, names: names.clone().count() })
    })
}

/// Refuses a table whose header names coordinates, which would pass for cells.
pub(super) fn refuse(text: &str, body: &Body<'_>) -> Result<(), Error> {
    match named_axes(body) {
        // `w,x,y,z` are only letters.
        Some(NamedAxes { record, axes: [row, col], names })
            if names == 3 || (names > 3 && row.max(col) == 1) =>
        {
            let message = format!(
                "{} names coordinates, so each line could be one cell: use `long(true)` if it is, or \
                 `row_labels(false)` if every column is cells",
                quoted(record.trim())
            );
            Err(error_at(text, record, message))
        }
        _ => Ok(()),
    }
}

/// A line's row and column, and its value.
type Entry<'a> = ([i64; 2], &'a str);

/// `width` is the number of fields in a line.
pub(super) fn read(reader: &Reader, text: &str, body: &Body<'_>, width: usize) -> Result<Grid, Error> {
    let named = named_axes(body).map(|named| (named.axes, named.names));
    let has_index = width == 4 && named.is_some_and(|(_, names)| names == 3);
    let start = usize::from(reader.row_labels.unwrap_or(has_index));
    let axes = match named {
        // The first name is that of the labels.
        Some((axes, 4)) if start == 1 && !axes.contains(&0) => axes.map(|at| at - 1),
        Some((axes @ [0..3, 0..3], _)) => axes,
        _ => [0, 1],
    };
    let (mut entries, mut shape): (Vec<Entry<'_>>, _) = (Vec::new(), [0; 2]);
    let (mut least, mut most) = ([i64::MAX; 2], [i64::MIN; 2]);
    for line in body.rows().filter(|line| !body.is_blank(line)) {
        let fields = three_fields(text, body, line, start)?;
        let place = [coordinate(reader, text, fields[axes[0]])?, coordinate(reader, text, fields[axes[1]])?];
        for axis in 0..2 {
            least[axis] = least[axis].min(place[axis]);
            most[axis] = most[axis].max(place[axis]);
            shape[axis] = usize::try_from(most[axis] - least[axis] + 1).unwrap_or(usize::MAX);
        }
        entries.push((place, fields[(0..2).find(|at| !axes.contains(at)).unwrap_or(2)]));
        // With more lines than cells, two are for the same cell.
        if entries.len() > area(shape[0], shape[1])? {
            break;
        }
    }
    let mark = mark::find(reader, body.separator(), entries.iter().map(|entry| entry.1));
    entries.sort_by_key(|entry| entry.0);
    if let Some(([row, col], value)) =
        entries.windows(2).find(|pair| pair[0].0 == pair[1].0).map(|pair| pair[1])
    {
        let message = format!("row {row}, column {col} already has a value: give each cell one line");
        return Err(error_at(text, value, message));
    }
    let mut cells = Cells::new(reader, text, mark);
    let mut entries = entries.into_iter().peekable();
    for place in (least[0]..=most[0]).flat_map(|row| (least[1]..=most[1]).map(move |col| [row, col])) {
        match entries.next_if(|entry| entry.0 == place) {
            Some((_, value)) => cells.push(value)?,
            None if reader.blanks == Blanks::Refuse => {
                let [row, col] = place;
                let message = format!("no line gives row {row}, column {col}: add one, or {BLANK_OPTIONS}");
                return Err(error_at(text, body.rows().next().unwrap_or(text), message));
            }
            None => cells.push_blank()?,
        }
    }
    cells.finish(shape[1])
}

/// The fields of `line` from number `start` on. Only empty ones may follow the third.
fn three_fields<'a>(text: &str, body: &Body<'a>, line: &'a str, start: usize) -> Result<[&'a str; 3], Error> {
    let mut fields = body.fields(line).skip(start);
    match [fields.next(), fields.next(), fields.next()] {
        [Some(first), Some(second), Some(third)] if fields.all(|field| unquoted(field).is_empty()) => {
            Ok([first, second, third])
        }
        _ => {
            let found = counted(body.line(line).used.saturating_sub(start) as u64, "field");
            let message = format!(
                "{} has {found}, but `long(true)` takes three: row, column and value",
                quoted(line.trim())
            );
            Err(error_at(text, line, message))
        }
    }
}

fn coordinate(reader: &Reader, text: &str, field: &str) -> Result<i64, Error> {
    let whole = |mark| {
        let number = Number::parse(unquoted(field), mark)?;
        let size = i64::from(number.scaled(0).filter(|scaled| scaled.exact)?.value);
        Some(if number.negative { -size } else { size })
    };
    whole(reader.mark.unwrap_or(DecimalMark::Point)).ok_or_else(|| {
        let message = format!("expected a whole number for a row or a column, but found {}", quoted(field));
        error_at(text, field, message)
    })
}
