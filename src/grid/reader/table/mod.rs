//! Rows of values with separators: a grid's own text, CSV and their relatives.

mod body;
mod labels;
mod long;
mod mark;
mod plain;
mod split;

use super::cells::{BLANK_OPTIONS, Cells};
use super::field::{Kind, kind};
use super::{Blanks, Reader};
use crate::grid::text::{is_bare, is_separator};
use crate::text::{counted, error_at, quoted};
use crate::{Error, Grid};
use body::Body;
use labels::TableLabels;
use split::{SPACE, Table};

pub(super) fn read(reader: &Reader, text: &str) -> Result<Grid, Error> {
    if text.chars().all(is_separator) {
        return Err(Error::EmptyGrid);
    }
    let table = Table::new(reader, text);
    if plain::is_ruled_out(reader, table) {
        return read_table(reader, text, table);
    }
    let own = text.parse();
    // In any other text, labels and decimal commas may have been counted as cells.
    let is_simple = || text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b' ' | b'#' | b'\r' | b'\n'));
    if own == Err(Error::TooManyCells) && is_simple() {
        return own;
    }
    let is_runs = || is_bare(text) && !text.contains('.') && table.records().all(is_run);
    match own {
        Ok(grid) if !plain::has_other_meaning(table, &grid) => plain::read(reader, text, grid),
        Err(error) if is_runs() && !(table.separator == b'\t' && plain::has_blanks(table)) => Err(error),
        _ => read_table(reader, text, table),
    }
}

/// Whether each character of `record` could be a cell.
fn is_run(record: &str) -> bool {
    record.trim().bytes().all(|byte| byte.is_ascii_digit() || matches!(byte, b'#' | b'.'))
}

fn read_table(reader: &Reader, text: &str, table: Table<'_>) -> Result<Grid, Error> {
    let mut body = Body::find(reader, table).ok_or(Error::EmptyGrid)?;
    if let Some(first) = body.rows().next().filter(|_| !body.has_cells()) {
        // A number with a unit or a currency sign says more than the title does.
        let found = body.rows().filter(|row| row.contains(|symbol: char| symbol.is_ascii_digit())).last();
        let found = found.unwrap_or(first);
        let message =
            format!("expected rows of plain numbers, but found only text such as {}", quoted(found.trim()));
        return Err(error_at(text, found, message));
    }
    let is_frame = labels::is_printed_frame(reader, &body);
    if is_frame {
        body.take_header();
    } else {
        labels::take_stated_header(reader, text, &mut body)?;
    }
    if let Some(line) = body.doubtful_line(reader, table) {
        let message = format!(
            "{} could be a row or a note: write it like the other rows, or set it off with an empty line",
            quoted(line.record.trim())
        );
        return Err(error_at(text, line.record, message));
    }
    let width = width(&body);
    if reader.long {
        return long::read(reader, text, &body, width);
    }
    if reader.row_labels != Some(false) {
        long::refuse(text, &body)?;
    }
    if reader.keeps_blank_rows() {
        body.keep_blank_rows(table);
    }
    let labels = if is_frame || (width == 2 && labels::is_printed_series(reader, body.neighbours(table)[1])) {
        TableLabels { row: false, column: true }
    } else {
        labels::find(reader, text, &body, width)?
    };
    labels::refuse_totals(text, &body, labels, width)?;
    let rows = body.rows().skip(usize::from(labels.row));
    let start = if labels.column { 1 } else { indent(reader, &body) };
    if width == 1 {
        refuse_runs(reader, text, &body)?;
    }
    if let Some(number) = rows.clone().find_map(|row| plain::split_number(table, row)) {
        let message = format!(
            "{} could be one number or two: remove its comma, or put a space after it",
            quoted(number)
        );
        return Err(error_at(text, number, message));
    }
    let values = rows.clone().flat_map(|row| body.fields(row).take(width).skip(start));
    let mut cells = Cells::new(reader, text, mark::find(reader, table.separator, values));
    for (at, row) in rows.enumerate() {
        if reader.blanks == Blanks::Refuse && body.is_blank(row) {
            let message = format!("every cell of this row is blank: delete the line, or {BLANK_OPTIONS}");
            return Err(error_at(text, row, message));
        }
        let before = cells.len();
        for (col, field) in body.fields(row).enumerate().take(width).skip(start) {
            let may_be_header = at == 0 && reader.header.is_none() && body.header.is_none() && !labels.row;
            let may_be_label = col == 0 && width > 1 && reader.row_labels.is_none();
            cells
                .push(field)
                .map_err(|error| with_label_options(error, field, may_be_header, may_be_label))?;
        }
        let used = || body.line(row).used;
        if cells.len() - before < width - start || (body.fields(row).nth(width).is_some() && used() > width) {
            let found = if used() > width { used() } else { body.fields(row).count() };
            let message = format!(
                "{} has {}, but the table has {}: give every row the same number",
                quoted(row.trim()),
                counted(found.saturating_sub(start) as u64, "cell"),
                counted((width - start) as u64, "column"),
            );
            return Err(error_at(text, row, message));
        }
    }
    cells.finish(width - start)
}

/// Adds the options that would make a label of `field`, which is no number.
fn with_label_options(mut error: Error, field: &str, may_be_header: bool, may_be_label: bool) -> Error {
    if let (Error::Text { message, .. }, true) = (&mut error, labels::is_text(field)) {
        if may_be_header {
            message.push_str("; if this row is a header, use `header(true)`");
        }
        if may_be_label {
            message.push_str("; if this column labels the rows, use `row_labels(true)`");
        }
    }
    error
}

/// The fields in a row. Empty ones at the end count only where another row, or the header, fills them.
fn width(body: &Body<'_>) -> usize {
    let mut lines = body.rows().map(|row| body.line(row));
    let Some(top) = lines.next() else { return 1 };
    let named = body.header.map_or(0, |header| header.used);
    let mut width = top.used.max(if named <= top.fields { named } else { 0 });
    if width < top.fields {
        width = lines.map(|line| line.used).fold(width, usize::max).min(top.fields);
    }
    width.max(1)
}

/// The tabs that start every row, unless the reader takes blank cells.
fn indent(reader: &Reader, body: &Body<'_>) -> usize {
    if body.separator() != b'\t' || reader.blanks != Blanks::Refuse {
        return 0;
    }
    body.rows()
        .filter_map(|row| body.fields(row).position(|field| kind(field) != Kind::Empty))
        .min()
        .unwrap_or(0)
}

/// Refuses a column without separators that could also be rows of one-character cells.
fn refuse_runs(reader: &Reader, text: &str, body: &Body<'_>) -> Result<(), Error> {
    let runs = body.rows().map(str::trim);
    let Some(long) = runs.clone().find(|run| run.len() > 1) else { return Ok(()) };
    let fraction = runs.clone().find(|run| run.trim_matches('.').contains('.'));
    let is_ragged = runs.clone().any(|run| run.len() != long.len());
    let is_column = body.separator() != SPACE
        || !runs.clone().all(is_run)
        || (fraction.is_some() && (reader.decimals.is_some() || reader.mark.is_some()))
        || (body.header.is_some() && (is_ragged || reader.header == Some(true)));
    if is_column {
        return Ok(());
    }
    let found = fraction.unwrap_or(long);
    let option = match (fraction, body.header) {
        (Some(_), _) => " or use `decimals(3)`",
        (None, Some(_)) => " or use `header(true)`",
        (None, None) => "",
    };
    let message = format!(
        "{} could be one value or a row of cells: for a column, end each line with a comma{option}; for \
         rows, put spaces between the cells",
        quoted(found)
    );
    Err(error_at(text, found, message))
}
