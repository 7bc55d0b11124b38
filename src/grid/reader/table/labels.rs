//! Decides whether a table's first row and first column are cells. Numbers can be labels too.

use super::body::{Body, TableLine};
use super::split::SPACE;
use crate::Error;
use crate::grid::reader::Reader;
use crate::grid::reader::field::{
    Kind, are_siblings, axis_step, counting, has_word, is_amount, is_one_of, is_quoted, is_total_name, kind,
    unquoted,
};
use crate::text::{error_at, quoted};

/// Column names that say that the column numbers the rows.
const INDEX_NAMES: [&str; 7] = ["#", "id", "index", "row", "row.names", "rowname", "unnamed: 0"];

/// Numbers that count up from one of these look like the names of columns.
fn starts_series(start: u64) -> bool {
    matches!(start, 0 | 1 | 1900..=2100)
}

/// Where the cells start among the rows of a body.
#[derive(Clone, Copy)]
pub(super) struct TableLabels {
    /// The first row names the columns.
    pub(super) row: bool,
    /// The first column names the rows.
    pub(super) column: bool,
}

/// Takes the header off the rows, if the reader says that there is one and no line above them is it.
pub(super) fn take_stated_header(reader: &Reader, text: &str, body: &mut Body<'_>) -> Result<(), Error> {
    let Some(top) = body.top().filter(|_| reader.header == Some(true) && !body.has_names) else {
        return Ok(());
    };
    if let Some(names) = body.header {
        // R leaves out the name above its row labels.
        if names.used + 1 == top.used && has_row_labels(reader, text, body, &top, top.used)? {
            return Ok(());
        }
        if names.used > 1 {
            let message = format!(
                "{} could be a title, or the header that `header(true)` asks for: delete a title, or give \
                 each column one name",
                quoted(names.record.trim())
            );
            return Err(error_at(text, names.record, message));
        }
    }
    body.take_header();
    Ok(())
}

/// Whether `body` is as pandas prints a frame: `0 1` above longer rows that count up from 0.
pub(super) fn is_printed_frame(reader: &Reader, body: &Body<'_>) -> bool {
    let mut rows = body.rows();
    let (Some(top), Some(next)) = (rows.next(), rows.next()) else { return false };
    body.separator() == SPACE
        && reader.header != Some(false)
        && reader.row_labels != Some(false)
        && top.starts_with(' ')
        && counting(body.fields(top)) == Some((0, body.line(next).used.saturating_sub(1) as u64))
        && (matches!(counting(body.first_column().skip(1)), Some((0, _)))
            || body.first_column().skip(1).all(is_text))
}

/// Whether `footer` is the last line of a series as pandas prints it, with its index in the first column.
pub(super) fn is_printed_series(reader: &Reader, footer: Option<TableLine<'_>>) -> bool {
    reader.row_labels.is_none() && footer.is_some_and(|footer| footer.record.contains("dtype: "))
}

/// `width` is the number of fields in a row.
pub(super) fn find(reader: &Reader, text: &str, body: &Body<'_>, width: usize) -> Result<TableLabels, Error> {
    let top = body.top().ok_or(Error::EmptyGrid)?;
    let is_open = reader.header.is_none();
    let labels = if is_open && width > 1 && is_numbered_header(reader, text, body, &top)? {
        TableLabels { row: true, column: true }
    } else {
        TableLabels { row: false, column: has_row_labels(reader, text, body, &top, width)? }
    };
    if is_open
        && body.header.is_none()
        && (!labels.column || reader.row_labels.is_some())
        && !labels.row
        && is_pandas_header(body.separator(), body.fields(top.record))
        && body.rows().nth(1).is_some()
    {
        let message = format!(
            "{} could be cells, or the column numbers that pandas writes unless it has `header=False`: use \
             `header(false)` for cells, or `header(true)`",
            quoted(top.record)
        );
        return Err(error_at(text, top.record, message));
    }
    Ok(labels)
}

/// Whether `fields` are `0,1,2`. With spaces they are a grid's own text.
pub(super) fn is_pandas_header<'a>(separator: u8, fields: impl Iterator<Item = &'a str> + Clone) -> bool {
    separator != SPACE && matches!(counting(fields.filter(|field| !field.is_empty())), Some((0, 2..)))
}

/// Whether `top` is a corner and then numbers that name the columns.
fn is_numbered_header<'a>(
    reader: &Reader,
    text: &str,
    body: &Body<'a>,
    top: &TableLine<'a>,
) -> Result<bool, Error> {
    let below = body.first_column().skip(1);
    let Some(next) = below.clone().next() else { return Ok(false) };
    if body.header.is_some_and(|header| header.used > 1) {
        return Ok(false);
    }
    let names = body.fields(top.record).take(top.used).skip(1);
    let (across, down) = (counting(names.clone()), counting(below.clone()));
    let is_series = |least| across.is_some_and(|(start, length)| starts_series(start) && length >= least);
    let has_corner = kind(top.first) == Kind::Empty;
    let is_sure = has_corner
        && match body.rows().nth(2) {
            Some(_) if kind(next) == Kind::Name && below.clone().all(is_text) => true,
            None if is_series(1) && is_text(next) => true,
            _ => {
                matches!((across, down), (Some((0, _)), Some((0, _))))
                    || (is_series(2) && matches!(down, Some((0 | 1, 2..))))
            }
        };
    if is_sure && reader.row_labels != Some(false) {
        return Ok(true);
    }
    let is_doubtful = match kind(top.first) {
        Kind::Cell => false,
        // The corner is not like the labels under it.
        _ if reader.row_labels == Some(true) && (has_corner || !is_text(next)) => true,
        Kind::Empty => {
            is_sure
                || matches!((across, down), (Some((0 | 1900..=2100, 2..)), _) | (_, Some((0, 3..))))
                || has_axes(body, top)
        }
        Kind::Name | Kind::Other => is_series(2) && is_text(next) && !are_siblings(top.first, next),
    };
    if !is_doubtful {
        return Ok(false);
    }
    let message = format!(
        "{} could be a header or a row of cells: use `header(true)` and `row_labels(true)` if the first row \
         and column are labels, or `header(false)` if this row is cells",
        quoted(top.record)
    );
    Err(error_at(text, top.record, message))
}

/// Whether the row `top`, whose corner is blank, and the first column could be coordinates.
fn has_axes<'a>(body: &Body<'a>, top: &TableLine<'a>) -> bool {
    let (names, below) = (body.fields(top.record).take(top.used).skip(1), body.first_column().skip(1));
    let (Some(dx), Some(dy)) = (axis_step(names), axis_step(below.clone())) else { return false };
    // Any two numbers rise or fall, so a table of 3×3 needs a further sign: square cells, or no other blank.
    top.used + below.count() > 5
        || (dx / dy - 1.0).abs() < 1e-6
        || body.rows().skip(1).all(|row| body.line(row).cells == 3)
}

fn has_row_labels<'a>(
    reader: &Reader,
    text: &str,
    body: &Body<'a>,
    top: &TableLine<'a>,
    width: usize,
) -> Result<bool, Error> {
    if let Some(has_labels) = reader.row_labels.or((width == 1).then_some(false)) {
        return Ok(has_labels);
    }
    let column = body.first_column();
    // One name alone may be a typo, and the same one all the way down a wall.
    let differ = column.clone().any(|field| field != top.first);
    let Some(header) = body.header else {
        return Ok(differ && column.clone().all(|field| kind(field) == Kind::Name));
    };
    let is_short = header.used + 1 == width;
    // Without a word, a name that stands alone may be a damaged number.
    let is_named = column.clone().all(is_text) && (differ || (header.used > 1 && has_word(top.first)));
    // Merged cells leave blanks under a label.
    let mut filled = column.clone().filter(|field| kind(field) != Kind::Empty);
    let is_partly_named =
        filled.clone().all(is_text) && filled.any(|field| field != top.first) && is_text(top.first);
    if kind(header.first) == Kind::Empty
        || (is_short && is_quoted(top.first) && !is_quoted(top.second))
        || (header.used == width && is_index_name(header.first))
    {
        return Ok(true);
    }
    if is_named || is_partly_named {
        let amounts = column.clone().filter(|field| is_amount(field));
        return match amounts.clone().next() {
            Some(amount) if amounts.count() * 2 >= column.count() => {
                let message = format!(
                    "{} is a number with a sign or a unit: write plain numbers if its column is cells, or use \
                     `row_labels(true)` if it labels the rows",
                    quoted(amount)
                );
                Err(error_at(text, amount, message))
            }
            _ => Ok(true),
        };
    }
    // A title of as many words is neither indented nor quoted.
    let is_series = are_siblings(header.first, header.second);
    let is_no_title = is_series || header.record.starts_with([' ', '"']);
    // A printed frame aligns its names with their columns. A centred title ends anywhere.
    let length = |line: &TableLine<'_>| line.record.trim_end().chars().count();
    let is_sure =
        is_series || header.record.starts_with('"') || (is_no_title && length(&header) == length(top));
    let lacks_name = is_short && header.used > 1;
    let doubt = match counting(column) {
        Some((0 | 1, 2..)) if lacks_name && is_sure => return Ok(true),
        Some((0 | 1, 2..)) if lacks_name => "counts up",
        _ if lacks_name && (is_no_title || body.separator() != SPACE) => "has no name",
        Some((_, 3..) | (1900..=2100, 2)) if header.used == width && !is_series => "counts up",
        _ => return Ok(false),
    };
    let message = format!(
        "the column that starts with {} {doubt}, so it could label the rows: use `row_labels(true)` or name it \
         `id` if it does, or else `row_labels(false)`",
        quoted(top.first)
    );
    Err(error_at(text, top.first, message))
}

pub(super) fn is_index_name(name: &str) -> bool {
    is_one_of(unquoted(name), &INDEX_NAMES)
}

pub(super) fn is_text(field: &str) -> bool {
    matches!(kind(field), Kind::Name | Kind::Other)
}

/// A row or column of totals would pass for cells, and double every sum.
pub(super) fn refuse_totals(
    text: &str,
    body: &Body<'_>,
    labels: TableLabels,
    width: usize,
) -> Result<(), Error> {
    let is_total = |name: &&str| is_total_name(name);
    let row = labels.column.then(|| body.first_column().find(is_total)).flatten();
    let header =
        body.header.filter(|header| header.used + 1 >= width && width > 1 + usize::from(labels.column));
    let column = header.and_then(|header| body.fields(header.record).skip(1).find(is_total));
    match column.map(|name| (name, "column")).or(row.map(|name| (name, "row"))) {
        Some((name, what)) => {
            let message =
                format!("the {what} {} looks like totals: delete it, or rename it to keep it", quoted(name));
            Err(error_at(text, name, message))
        }
        None => Ok(()),
    }
}
