//! Decides whether a table's first row and first column are cells. Numbers can be labels too.

use super::body::{Body, TableLine};
use super::split::SPACE;
use crate::Error;
use crate::grid::reader::field::{
    Kind, are_siblings, counting, has_word, is_one_of, is_quoted, kind, unquoted,
};
use crate::text::{error_at, quoted};

/// Column names that say that the column numbers the rows.
const INDEX_NAMES: [&str; 7] = ["#", "id", "index", "row", "row.names", "rowname", "unnamed: 0"];

/// What spreadsheets and pivot tables call their totals, in some western languages.
#[rustfmt::skip]
const TOTAL_NAMES: [&str; 19] = [
    "total", "totals", "grand total", "sum", "all", "total:", "summe", "gesamt", "gesamtergebnis", "totale",
    "totaal", "totalt", "totaux", "total général", "total general", "somme", "suma", "summa", "soma",
];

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

/// `width` is the number of fields in a row.
pub(super) fn find(text: &str, body: &Body<'_>, width: usize) -> Result<TableLabels, Error> {
    let top = body.line(body.rows().next().unwrap_or(text));
    let labels = if width > 1 && is_numbered_header(text, body, &top)? {
        TableLabels { row: true, column: true }
    } else {
        TableLabels { row: false, column: width > 1 && has_row_labels(text, body, &top, width)? }
    };
    if body.header.is_none()
        && !labels.column
        && is_pandas_header(body.separator(), body.fields(top.record))
        && body.rows().nth(1).is_some()
    {
        let message = format!(
            "{} could be cells, or the column numbers that pandas writes: delete the line (`header=False`), \
             or write its first cell as `0.0`",
            quoted(top.record)
        );
        return Err(error_at(text, top.record, message));
    }
    refuse_totals(text, body, labels, width)?;
    Ok(labels)
}

/// Whether `fields` are `0,1,2`. With spaces they are a grid's own text.
pub(super) fn is_pandas_header<'a>(separator: u8, fields: impl Iterator<Item = &'a str> + Clone) -> bool {
    separator != SPACE && matches!(counting(fields.filter(|field| !field.is_empty())), Some((0, 2..)))
}

/// Whether `top` is a corner and then numbers that name the columns.
fn is_numbered_header<'a>(text: &str, body: &Body<'a>, top: &TableLine<'a>) -> Result<bool, Error> {
    let mut below = body.first_column().skip(1);
    let (None, Some(next)) = (body.header.filter(|header| header.used > 1), below.clone().next()) else {
        return Ok(false);
    };
    let across = counting(body.fields(top.record).take(top.used).skip(1));
    let down = counting(below.clone());
    let way_out = match kind(top.first) {
        Kind::Empty if below.all(is_text) && kind(next) == Kind::Name && body.rows().nth(2).is_some() => {
            return Ok(true);
        }
        Kind::Empty => match (across, down) {
            (Some((start, _)), _)
                if starts_series(start) && is_text(next) && body.rows().nth(2).is_none() =>
            {
                return Ok(true);
            }
            (Some((0, _)), Some((0, _))) => return Ok(true),
            (Some((start, 2..)), Some((0 | 1, 2..))) if starts_series(start) => return Ok(true),
            (Some((0 | 1900..=2100, 2..)), _) | (_, Some((0, 3..))) => "fill in its first cell",
            _ => return Ok(false),
        },
        Kind::Name | Kind::Other => match across {
            Some((start, 2..)) if starts_series(start) && is_text(next) && !are_siblings(top.first, next) => {
                "put a line of column names above it"
            }
            _ => return Ok(false),
        },
        Kind::Cell => return Ok(false),
    };
    let message = format!(
        "{} could be a header or a row of cells: put a letter before each column's number, or {way_out}",
        quoted(top.record)
    );
    Err(error_at(text, top.record, message))
}

fn has_row_labels<'a>(text: &str, body: &Body<'a>, top: &TableLine<'a>, width: usize) -> Result<bool, Error> {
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
        || is_named
        || is_partly_named
        || (is_short && is_quoted(top.first) && !is_quoted(top.second))
        || (header.used == width && is_one_of(unquoted(header.first), &INDEX_NAMES))
    {
        return Ok(true);
    }
    // A title of as many words is neither indented nor quoted.
    let is_series = are_siblings(header.first, header.second);
    let is_no_title = is_series || header.record.starts_with([' ', '"']);
    let lacks_name = is_short && header.used > 1;
    let doubt = match counting(column) {
        Some((0 | 1, 2..)) if lacks_name && is_no_title => return Ok(true),
        Some((0 | 1, 2..)) if lacks_name => "counts up",
        _ if lacks_name && (is_no_title || body.separator() != SPACE) => "has no name",
        Some((_, 3..) | (1900..=2100, 2)) if header.used == width && !is_series => "counts up",
        _ => return Ok(false),
    };
    let message = format!(
        "the column that starts with {} {doubt}, so it could label the rows: name it `id` if it does, or else \
         delete the header",
        quoted(top.first)
    );
    Err(error_at(text, top.first, message))
}

fn is_text(field: &str) -> bool {
    matches!(kind(field), Kind::Name | Kind::Other)
}

/// A row or column of totals would pass for cells, and double every sum.
fn refuse_totals(text: &str, body: &Body<'_>, labels: TableLabels, width: usize) -> Result<(), Error> {
    let is_total = |name: &&str| is_one_of(unquoted(name), &TOTAL_NAMES);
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
