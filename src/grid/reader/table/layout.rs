//! Decides from the top of a table how all of it is read, and refuses a table that could mean two grids. Then
//! streams its rows, past its comments and up to its footer.

use super::axes::{Axes, Columns};
use super::dialect::{Dialect, is_fraction, is_run};
use super::index::{are_years, floats};
use super::shape::{Labels, Pattern, Shape};
use super::top::{Edge, Top};
use super::totals::{self, Totals};
use crate::Error;
use crate::grid::reader::cells::BLANK_OPTIONS;
use crate::grid::reader::options::Reader;
use crate::input::{DecimalMark, Kind, Line, Lines, Number, Numbers, Separator, unquoted};
use crate::text::quoted;

pub(crate) struct Layout<'a> {
    pub(super) pattern: Pattern<'a>,
    /// The lines above the first row, not counting empty ones.
    pub(super) skipped: usize,
    /// The fields of the first row, with the empty ones at its end.
    pub(super) padded_width: usize,
    /// The fields before a row's first cell: a label, or indentation.
    pub(super) start: usize,
    pub(super) has_header: bool,
    /// Whether the first row's label looks like the start of a note. Then the others may too.
    pub(super) has_note_labels: bool,
    /// Only the rows at the top say that the first column is no cells, so the others must bear that out.
    pub(super) is_start_guessed: bool,
    pub(super) numbers: Numbers,
    /// For a table of one cell a line.
    pub(super) columns: Option<Columns>,
    pub(super) totals: Option<Totals>,
}

impl<'a> Layout<'a> {
    pub(crate) fn find(dialect: Dialect<'a>, head: Line<'_>) -> Result<Self, Error> {
        let reader = dialect.reader;
        let mut top = Top::find(dialect, head)?;
        refuse_decimal_commas(&top)?;
        let is_indexed = settle_header(reader, &mut top)?;
        let width = top.width();
        let axes = Axes::find(&top);
        if !reader.long && reader.row_labels != Some(false) {
            axes.refuse(&top)?;
        }
        let has_labels = if reader.long { axes.has_labels } else { is_indexed || top.has_row_labels()? };
        let first = top.rows[0];
        let labels = match (has_labels, first.is_labelled) {
            (false, _) => Labels::None,
            (true, false) => Labels::Numbers,
            (true, true) => Labels::Names,
        };
        refuse_doubtful_lines(&top, labels, width)?;
        let start = if has_labels { 1 } else { indent(&top) };
        let mut numbers = Numbers::in_table(reader.decimals, reader.mark, dialect.separator);
        for row in top.rows.iter().filter(|row| row.text.contains(['.', ','])) {
            dialect.separator.split(row.text).skip(start).for_each(|field| numbers.learn(unquoted(field)));
        }
        let is_name_guessed = labels == Labels::Names && reader.row_labels.is_none() && !is_indexed;
        Ok(Self {
            pattern: Pattern { dialect, width, labels },
            skipped: lines_above(&top)?,
            padded_width: first.fields,
            start,
            has_header: top.header.is_some(),
            has_note_labels: is_note_label(first.first),
            is_start_guessed: start > 0
                && (!has_labels
                    || (is_name_guessed
                        && top.rows.iter().all(|row| dialect.kind(row.first) != Kind::Value))),
            numbers,
            columns: if reader.long { Some(axes.columns(&top)?) } else { None },
            totals: totals::plan(&top, has_labels, width)?,
        })
    }
}

/// Takes a header of numbers off the rows. Returns whether the table surely has an index column as well.
fn settle_header(reader: &Reader, top: &mut Top<'_>) -> Result<bool, Error> {
    // With spaces, any title of as many words as there are columns has passed for the header.
    let is_weak = |top: &Top<'_>| {
        top.header.is_some_and(|header| header.first.starts_with('#') || top.is_typed() && header.values == 0)
    };
    if top.is_printed_frame() {
        return top.take_header().map(|()| true);
    }
    if reader.header == Some(true) {
        top.take_stated_header()?;
    } else if reader.header.is_none() && top.header.is_none() && !reader.long {
        match top.first_row() {
            Edge::Cells => {}
            Edge::Labels => return top.take_header().map(|()| true),
            Edge::Either => return Err(doubtful_header(top)),
        }
    }
    let names = floats(&top.fields(&top.rows[0])[usize::from(top.rows[0].is_labelled)..]);
    let is_short =
        |header: Shape<'_>| header.used + 1 == top.pattern.width && header.fields < top.pattern.width;
    if reader.header == Some(true)
        && !reader.long
        && let Some(header) = top.header
        && ((is_weak(top) && are_years(&names)) || (is_short(header) && !top.has_row_labels()?))
    {
        return Err(top.unfit_header(&header));
    }
    // pandas prints a series with its index, and names its type underneath.
    let footer = top.head.text.trim_end().rsplit(['\n', '\r']).next().unwrap_or_default();
    Ok(reader.row_labels.is_none() && top.pattern.width == 2 && footer.contains("dtype: "))
}

/// The error for a first row that could be a header. It also names the options that either answer would need
/// next, so that one more try is enough.
fn doubtful_header(top: &Top<'_>) -> Error {
    let reader = top.pattern.dialect.reader;
    let row = top.rows[0];
    let corner = top.pattern.dialect.kind(row.first);
    let labels = if corner == Kind::Value { "" } else { " and `row_labels(true)`" };
    let blanks =
        if corner == Kind::Empty && !reader.takes_blanks() { " and `blanks(Blanks::Holes)`" } else { "" };
    let mut message = format!(
        "{} could be a header or a row of cells: use `header(true)`{labels} for a header, or \
         `header(false)`{blanks} for cells",
        quoted(row.text.trim())
    );
    let mut headed = top.clone();
    let readings = if headed.take_header().is_ok() { vec![top, &headed] } else { vec![top] };
    if reader.row_labels != Some(false) && readings.iter().any(|top| Axes::find(top).refuse(top).is_err()) {
        message +=
            "; add `long(true)` if each line is one cell, or `row_labels(false)` if every column is cells";
    } else if readings.iter().any(|top| top.first_column() == Edge::Either) {
        message += "; add `row_labels(true)` if the first column labels the rows, or `row_labels(false)` if it \
                    is cells";
    }
    top.head.error(row.text, message)
}

/// The tabs that start every row, unless the reader takes blank cells.
fn indent(top: &Top<'_>) -> usize {
    let dialect = top.pattern.dialect;
    if dialect.separator != Separator::Tab || dialect.reader.takes_blanks() {
        return 0;
    }
    let indent =
        |row: &Shape<'_>| dialect.separator.split(row.text).position(|field| !unquoted(field).is_empty());
    top.rows.iter().filter_map(indent).min().unwrap_or(0)
}

/// The number of lines above the first row. Rows of blanks may be the first, if the reader takes blanks.
fn lines_above(top: &Top<'_>) -> Result<usize, Error> {
    let dialect = top.pattern.dialect;
    let takes_blanks = dialect.reader.takes_blanks() && !dialect.reader.long;
    let mut count = 0;
    let mut first_blank = None;
    for row in dialect.rows(top.head.text).take_while(|&row| !std::ptr::eq(row, top.rows[0].text)) {
        first_blank =
            (takes_blanks && Shape::new(dialect, row).used == 0).then(|| first_blank.unwrap_or((count, row)));
        count += 1;
    }
    match first_blank {
        Some((_, row)) if dialect.reader.header.is_none() => {
            Err(top.head.error(row, doubtful_blanks(top.header.is_some())))
        }
        _ => Ok(first_blank.map_or(count, |blank| blank.0)),
    }
}

fn doubtful_blanks(has_header: bool) -> String {
    format!(
        "this line could be padding or a row of blanks: delete it, or use `header({has_header})` to keep it"
    )
}

/// `Mean:` or `#East`.
pub(super) fn is_note_label(label: &str) -> bool {
    label.ends_with(':') || (label.starts_with('#') && label.len() > 1)
}

pub(super) fn doubtful_note(line: &str) -> String {
    format!(
        "{} could be a row or a note: write a row like the others, with `NA` in blank cells, or delete a note",
        quoted(line.trim())
    )
}

/// Refuses `1,5` above `2,5` where fractions are expected.
fn refuse_decimal_commas(top: &Top<'_>) -> Result<(), Error> {
    let dialect = top.pattern.dialect;
    let reader = top.pattern.dialect.reader;
    let is_number = |row: &Shape<'_>| {
        Number::parse(row.text.trim(), DecimalMark::Comma).is_some() && !row.text.contains('.')
    };
    let has_two_names = top.header.is_some_and(|header| header.used > 1);
    let is_open = reader.decimals > Some(0) && reader.mark.is_none() && dialect.separator == Separator::Comma;
    match top.rows.iter().find(|row| row.fields == 2) {
        Some(row) if is_open && !has_two_names && top.rows.iter().all(is_number) => {
            let message = format!(
                "{} could be one fraction or two cells: use `decimal_mark(DecimalMark::Comma)` for a fraction, or \
                 `decimal_mark(DecimalMark::Point)`",
                quoted(row.text.trim())
            );
            Err(top.head.error(row.text, message))
        }
        _ => Ok(()),
    }
}

/// Refuses a title that could be a named row of blanks, and a column that could be rows of one-digit cells.
fn refuse_doubtful_lines(top: &Top<'_>, labels: Labels, width: usize) -> Result<(), Error> {
    let reader = top.pattern.dialect.reader;
    let may_be_row =
        |note: &&Shape<'_>| note.is_only_label() && note.fields >= width && !top.pattern.is_comment(note);
    if let Some(note) = top.notes.last().filter(may_be_row)
        && labels == Labels::Names
        && top.header.is_none()
        && reader.takes_blanks()
    {
        return Err(top.head.error(note.text, doubtful_note(note.text)));
    }
    let runs = top.rows.iter().map(|row| row.text.trim());
    let Some(long) = runs.clone().find(|run| run.len() > 1) else { return Ok(()) };
    let fraction = runs.clone().find(|run| is_fraction(run));
    let is_ragged = runs.clone().any(|run| run.len() != long.len());
    let is_column = !top.pattern.dialect.has_spaces()
        || !runs.clone().all(is_run)
        || (fraction.is_some() && (reader.decimals.is_some() || reader.mark.is_some()))
        || (top.header.is_some() && (is_ragged || reader.header == Some(true)));
    let (found, option) = match (fraction, top.header) {
        _ if is_column => return Ok(()),
        (Some(fraction), _) => (fraction, " or use `decimals(3)`"),
        (None, Some(_)) => (long, " or use `header(true)`"),
        (None, None) => (long, ""),
    };
    let message = format!(
        "{} could be one value or a row of cells: for a column, end each line with a comma{option}; for rows, put \
         spaces between the cells",
        quoted(found)
    );
    Err(top.head.error(found, message))
}

/// Rows of blanks, whose meaning depends on what follows them.
#[derive(Clone, Copy)]
struct Gap {
    first_line: usize,
    rows: usize,
}

type Visit<'a> = dyn FnMut(Line<'_>, &str) -> Result<(), Error> + 'a;

/// Calls `visit` with each row and its line. A row of blanks is an empty text.
pub(super) fn each_row(
    layout: &Layout<'_>,
    lines: &mut Lines<'_>,
    visit: &mut Visit<'_>,
) -> Result<(), Error> {
    let Layout { pattern, mut skipped, has_header, .. } = *layout;
    let dialect = pattern.dialect;
    let reader = pattern.dialect.reader;
    let mut gap: Option<Gap> = None;
    // The fault that there is if another row follows.
    let mut footer = None;
    // The fault that there is if none does.
    let mut doubt = None;
    while let Some(line) = lines.next_record()? {
        for row in dialect.rows_of(line.text) {
            if skipped > 0 {
                skipped -= 1;
                continue;
            }
            let shape = (!is_plainly_row(dialect.separator, row)).then(|| Shape::new(dialect, row));
            match shape {
                Some(shape) if shape.used == 0 => {
                    if footer.is_none() && !reader.long {
                        gap.get_or_insert(Gap { first_line: line.number, rows: 0 }).rows += 1;
                    }
                }
                Some(shape) if pattern.is_comment(&shape) => {}
                Some(shape) if pattern.is_note(&shape, false) => {
                    let message = || {
                        format!("{} stands between two rows: delete it, or make it a row", quoted(row.trim()))
                    };
                    footer.get_or_insert_with(|| line.error(row, message()));
                }
                _ => {
                    footer.take().map_or(Ok(()), Err)?;
                    gap.take().map_or(Ok(()), |gap| gap.fill(pattern, visit))?;
                    visit(line, row)?;
                    let may_be_footer =
                        |shape: &Shape<'_>| shape.is_only_label() && shape.first.contains(' ');
                    doubt = shape
                        .filter(|shape| pattern.labels == Labels::Names && may_be_footer(shape))
                        .map(|_| line.error(row, doubtful_note(row)));
                }
            }
        }
    }
    doubt.map_or(Ok(()), Err)?;
    match gap {
        Some(gap) if reader.takes_blanks() && reader.header.is_some() => gap.fill(pattern, visit),
        // Holes at the bottom change no answer, but zeros do.
        Some(gap) if reader.blank().is_some() => Err(gap.error(doubtful_blanks(has_header))),
        _ => Ok(()),
    }
}

/// Whether `row` starts with a whole number, or has only those and holes. That spares most rows a count of
/// their fields.
fn is_plainly_row(separator: Separator, row: &str) -> bool {
    let bytes = row.as_bytes().trim_ascii_start();
    match bytes.iter().position(|byte| !byte.is_ascii_digit()) {
        None => !bytes.is_empty(),
        Some(0) => {
            bytes.starts_with(b"# ") && bytes.iter().all(|byte| matches!(byte, b'0'..=b'9' | b'#' | b' '))
        }
        Some(end) => bytes[end] == separator as u8,
    }
}

impl Gap {
    fn fill(self, pattern: Pattern<'_>, visit: &mut Visit<'_>) -> Result<(), Error> {
        if !pattern.dialect.reader.takes_blanks() {
            return Err(
                self.error(format!("every cell of this row is blank: delete the line, or {BLANK_OPTIONS}"))
            );
        }
        (0..self.rows).try_for_each(|_| visit(Line { number: self.first_line, text: "" }, ""))
    }

    fn error(self, message: String) -> Error {
        Error::Text { line: self.first_line, column: 1, message }
    }
}
