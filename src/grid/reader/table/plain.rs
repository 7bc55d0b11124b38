//! A grid's own text, and the files that only look like it.

use super::labels::is_pandas_header;
use super::split::{SPACE, Table};
use crate::grid::reader::Reader;
use crate::grid::reader::cells::Cells;
use crate::grid::reader::field::{Kind, kind};
use crate::grid::reader::number::{DecimalMark, is_digits};
use crate::grid::text::{is_bare, is_separator};
use crate::text::{characters, error_at, quoted, rows};
use crate::{Error, Grid};

/// Whether the reader's options rule out that `table` is a grid's own text.
pub(super) fn is_ruled_out(reader: &Reader, table: Table<'_>) -> bool {
    let is_blank = |record| table.fields(record).all(str::is_empty);
    reader.has_layout()
        || (reader.mark == Some(DecimalMark::Comma) && table.separator != b',' && table.text.contains(','))
        || (reader.keeps_blank_rows() && table.records().any(is_blank))
}

/// Whether `table`, which parses as `grid`, is also a sound file that means something else.
pub(super) fn has_other_meaning(table: Table<'_>, grid: &Grid) -> bool {
    if is_bare(table.text) && !table.text.contains('/') {
        let is_number = |row| kind(row) == Kind::Cell;
        let is_fraction = |row: &str| row.trim_matches('.').contains('.');
        if rows(table.text).all(is_number) && rows(table.text).any(is_fraction) {
            return true;
        }
    }
    if table.separator == SPACE && table.text.is_ascii() && !table.text.contains(',') {
        return false;
    }
    let Some(top) = table.records().next() else { return false };
    let is_file = !table.is_one_line;
    if is_file && grid.rows() > 1 && is_pandas_header(table.separator, table.fields(top)) {
        return true;
    }
    if table.records().any(|record| split_number(table, record).is_some()) {
        return true;
    }
    let used = |record| table.fields(record).filter(|field| !field.is_empty()).count();
    let (top_fields, top_used) = (table.fields(top).count(), used(top));
    let mut joins_values = false;
    for record in table.records() {
        if table.fields(record).count() != top_fields && ![0, top_used].contains(&used(record)) {
            return false;
        }
        for field in table.fields(record).filter(|field| !is_digits(field)) {
            if kind(field) != Kind::Cell {
                return false;
            }
            joins_values |= field.contains(',') || (is_file && field.contains(char::is_whitespace));
        }
    }
    joins_values || (table.separator == b'\t' && has_blanks(table))
}

/// Two fields of `record` that look like one number with a thousands separator: `1,000` or `12,050`.
/// Nobody pads only some values with zeros.
pub(super) fn split_number<'a>(table: Table<'a>, record: &'a str) -> Option<&'a str> {
    if table.separator != b',' || !record.contains(",0") {
        return None;
    }
    let pairs = table.fields(record).zip(table.fields(record).skip(1));
    pairs
        .filter(|(high, low)| (1..3).contains(&high.len()) && low.len() == 3 && low.starts_with('0'))
        .map(|(high, low)| table.between(high, low).text)
        .find(|both| !both.starts_with('0') && both.split(',').all(is_digits))
}

/// Whether tabs mark blank cells. A grid's own text takes any run of them for one separator.
pub(super) fn has_blanks(table: Table<'_>) -> bool {
    let starts_or_ends = |record: &str| record.starts_with('\t') != record.ends_with('\t');
    let separates = table.records().any(|record| record.trim().contains('\t'));
    if !separates && !table.records().all(starts_or_ends) {
        return false;
    }
    let indent = |record| table.fields(record).take_while(|field| field.is_empty()).count();
    let mut records = table.records().skip_while(|record| record.trim().is_empty()).peekable();
    let top_indent = records.peek().map(|record| indent(record));
    let mut after_gap = false;
    records.any(|record| {
        let is_gap = record.trim().is_empty();
        after_gap |= is_gap;
        !is_gap
            && (after_gap
                || Some(indent(record)) != top_indent
                || table.fields(record.trim()).any(str::is_empty))
    })
}

/// Refuses `4 7; 2 9`, which is one row in a grid's own text, and two in MATLAB.
fn refuse_matlab(text: &str, grid: &Grid) -> Result<(), Error> {
    let parts = || text.split(';').filter(|part| !part.trim().is_empty()).count();
    if grid.rows() > 1 || !(2..grid.cols()).contains(&parts()) {
        return Ok(());
    }
    let line = text.trim();
    let message = format!(
        "the semicolons in {} could end rows or separate values: for rows, put it all in brackets, as in \
         `[4 7; 2 9]`; for one row, use one kind of separator",
        quoted(line)
    );
    Err(error_at(text, line, message))
}

/// `grid`, which was parsed from `text`, under the reader's options.
pub(super) fn read(reader: &Reader, text: &str, grid: Grid) -> Result<Grid, Error> {
    refuse_matlab(text, &grid)?;
    if reader.decimals.unwrap_or(0) == 0 && reader.no_data.is_none() {
        return Ok(grid);
    }
    // From the text again, so that a value that grows too large has a place.
    let mut cells = Cells::new(reader, text, Some(DecimalMark::Point));
    if is_bare(text) {
        rows(text).flat_map(characters).try_for_each(|symbol| cells.push(symbol))?;
    } else {
        let words = rows(text).flat_map(|row| row.split(is_separator));
        words.filter(|word| !word.is_empty()).try_for_each(|word| cells.push(word))?;
    }
    cells.finish(grid.cols())
}
