//! Decides from the top of a table how all of it is read, and refuses a table that could mean two grids. Then
//! streams its rows, past its comments and up to its footer.

use std::ops::Range;

use super::labels::{Role, Top, are_siblings, are_years, floats};
use super::long::{LongColumns, LongHeader, LongTable};
use super::shape::{Dialect, Labels, LineShape, Pattern, is_fraction, is_run};
use super::{BLANK_OPTIONS, Cells, Reader};
use crate::input::number::{DecimalMark, Number, Numbers};
use crate::input::totals::{find_totals, is_called_total};
use crate::input::{Kind, Lines, Separator, unquoted};
use crate::text::{Excerpt, counted, is_digits, quoted};
use crate::{Error, Grid};

/// How to read a whole table, as decided from its first lines.
pub(super) struct Layout<'a> {
    pattern: Pattern<'a>,
    /// The number of lines above the first row, not counting empty ones.
    skipped: usize,
    /// The number of fields in the first row, with the empty ones at its end.
    padded_width: usize,
    /// The number of fields before a row's first cell, which are its label or its indentation.
    start: usize,
    has_header: bool,
    /// Whether the first row's label looks like the start of a note, as `Mean:` does. Then such labels are accepted
    /// in the other rows too.
    has_note_labels: bool,
    /// Whether the first column was only guessed, from the first rows, to be labels or indentation. Then each later
    /// row is checked for a cell there.
    is_start_guessed: bool,
    /// A parser that has learnt the decimal mark from the rows at the top.
    numbers: Numbers,
    /// Where the coordinates and the value are, if each line is one cell.
    long: Option<LongColumns>,
    /// How the finished grid is checked for totals, if it is to be.
    totals: Option<TotalsCheck>,
}

impl<'a> Layout<'a> {
    pub(super) fn find(dialect: Dialect<'a>, head: Excerpt<'_>) -> Result<Self, Error> {
        let reader = dialect.reader;
        let mut top = Top::find(dialect, head)?;
        refuse_decimal_commas(&top)?;
        let is_indexed = settle_header(reader, &mut top)?;
        let width = top.width();
        let long = LongHeader::find(&top);
        if !reader.long && reader.row_labels != Some(false) {
            long.refuse(&top)?;
        }
        let has_labels = if reader.long { long.has_labels } else { is_indexed || top.has_row_labels()? };
        let first = top.rows[0];
        let labels = match (has_labels, first.is_labelled) {
            (false, _) => Labels::None,
            (true, false) => Labels::Numbers,
            (true, true) => Labels::Names,
        };
        refuse_doubtful_lines(&top, labels, width)?;
        let start = if has_labels { 1 } else { indent(&top) };
        let mut numbers = dialect.separator.numbers(reader.numbers);
        for row in top.rows.iter().filter(|row| row.text.contains(['.', ','])) {
            dialect.split(row.text).skip(start).for_each(|field| numbers.learn(unquoted(field)));
        }
        let are_names_guessed = labels == Labels::Names
            && reader.row_labels.is_none()
            && !is_indexed
            && top.rows.iter().all(|row| dialect.kind(row.first) != Kind::Value);
        Ok(Self {
            pattern: Pattern { dialect, width, labels },
            skipped: lines_above(&top)?,
            padded_width: first.fields,
            start,
            has_header: top.header.is_some(),
            has_note_labels: is_note_label(first.first),
            is_start_guessed: start > 0 && (!has_labels || are_names_guessed),
            numbers,
            long: if reader.long { Some(long.columns(&top)?) } else { None },
            totals: TotalsCheck::new(&top, has_labels, width)?,
        })
    }

    pub(super) fn read(&self, lines: &mut Lines<'_>) -> Result<Grid, Error> {
        let Pattern { dialect, width, .. } = self.pattern;
        let cells = Cells::new(dialect.reader, self.numbers.clone());
        if let Some(columns) = self.long {
            let mut table = LongTable::new(columns, cells);
            self.for_each_row(lines, |line, row| {
                let mut fields = dialect.split(row);
                let (found, wanted) = columns.pick(fields.by_ref().take(width).skip(self.start));
                if self.start + found < width || fields.any(|field| !unquoted(field).is_empty()) {
                    return Err(self.ragged(line, row, LineShape::new(dialect, row).used, width));
                }
                table.push(line, wanted)
            })?;
            table.finish()
        } else {
            let mut table = WideTable { layout: self, cells, stored: width, filled: width, runs: Vec::new() };
            self.for_each_row(lines, |line, row| table.push(line, row))?;
            table.finish()
        }
    }

    /// Calls `visit` with each row and its line. A row of blanks is an empty text.
    fn for_each_row(
        &self,
        lines: &mut Lines<'_>,
        mut visit: impl FnMut(Excerpt<'_>, &str) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let Self { pattern, mut skipped, .. } = *self;
        let dialect = pattern.dialect;
        let reader = dialect.reader;

        let mut blanks = BlankRows::default();
        // The error to give if another row follows.
        let mut unless_last = None;
        // The error to give if no row follows.
        let mut if_last = None;
        while let Some(line) = lines.next_record()? {
            for row in dialect.rows_of(line.text) {
                if skipped > 0 {
                    skipped -= 1;
                    continue;
                }
                let mut may_be_footer = false;
                if !is_plainly_row(dialect.separator, row) {
                    let shape = LineShape::new(dialect, row);
                    if shape.used == 0 {
                        if unless_last.is_none() && !reader.long {
                            blanks.add(line.number);
                        }
                        continue;
                    } else if pattern.is_comment(&shape) {
                        continue;
                    } else if pattern.is_note(&shape, false) {
                        let advice = "stands between two rows: delete it, or make it a row";
                        unless_last.get_or_insert_with(|| {
                            line.error(row, format!("{} {advice}", quoted(row.trim())))
                        });
                        continue;
                    }
                    may_be_footer =
                        pattern.labels == Labels::Names && shape.is_only_label() && shape.first.contains(' ');
                }
                if let Some(error) = unless_last {
                    return Err(error);
                }
                blanks.flush(reader, &mut visit)?;
                visit(line, row)?;
                if_last = if may_be_footer { Some(line.error(row, doubtful_note(row))) } else { None };
            }
        }
        match if_last {
            Some(error) => Err(error),
            None if reader.takes_blanks() && reader.header.is_some() => blanks.flush(reader, &mut visit),
            // Blank rows at the end may be padding. Leaving them out is harmless if blanks are holes. If blanks are zeros it
            // would lose cells, so the file is refused.
            None if blanks.count > 0 && reader.blank().is_some() => {
                Err(blanks.error(doubtful_blanks(self.has_header)))
            }
            None => Ok(()),
        }
    }

    /// The error for a `row` of `found` fields, in a table of `expected`. Both numbers count labels.
    fn ragged(&self, line: Excerpt<'_>, row: &str, found: usize, expected: usize) -> Error {
        let noun = if self.long.is_some() { "field" } else { "cell" };
        let found = counted(found.saturating_sub(self.start) as u64, noun);
        let expected = counted((expected - self.start) as u64, "column");
        let text = quoted(row.trim());
        line.error(
            row,
            format!("{text} has {found}, but the table has {expected}: give every row the same number"),
        )
    }
}

/// Makes the first row the header if the options or its numbers show that it is one. Returns whether the first
/// column is surely an index.
fn settle_header(reader: &Reader, top: &mut Top<'_>) -> Result<bool, Error> {
    // The header found is in doubt if it may be a comment, or, where spaces separate, a title with as many words as
    // there are columns.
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
            Role::Cells => {}
            Role::Labels => return top.take_header().map(|()| true),
            Role::Either => return Err(doubtful_header(top)),
        }
    }
    let names = floats(&top.fields(&top.rows[0])[usize::from(top.rows[0].is_labelled)..]);
    let is_short =
        |header: LineShape<'_>| header.used + 1 == top.pattern.width && header.fields < top.pattern.width;
    // Under `header(true)`, the line taken for the header may be a title, with the real header among the rows. Refuse that case.
    if reader.header == Some(true)
        && !reader.long
        && let Some(header) = top.header
        && ((is_weak(top) && are_years(&names)) || (is_short(header) && !top.has_row_labels()?))
    {
        return Err(top.unfit_header(&header));
    }
    // pandas prints a series as two columns, index and value, with `dtype: ...` on the last line. The first column
    // is then an index.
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
    if reader.row_labels != Some(false)
        && readings.iter().any(|top| LongHeader::find(top).refuse(top).is_err())
    {
        message +=
            "; add `long(true)` if each line is one cell, or `row_labels(false)` if every column is cells";
    } else if readings.iter().any(|top| top.first_column() == Role::Either) {
        message += "; add `row_labels(true)` if the first column labels the rows, or `row_labels(false)` if it \
                    is cells";
    }
    top.head.error(row.text, message)
}

/// The number of tabs that indent every row. If the reader takes blanks, such tabs enclose blank cells instead.
fn indent(top: &Top<'_>) -> usize {
    let dialect = top.pattern.dialect;
    if dialect.separator != Separator::Tab || dialect.reader.takes_blanks() {
        return 0;
    }
    let indent = |row: &LineShape<'_>| dialect.split(row.text).position(|field| !unquoted(field).is_empty());
    top.rows.iter().filter_map(indent).min().unwrap_or(0)
}

/// The number of lines above the grid's first row. If the reader takes blanks, that row may have only blank cells.
fn lines_above(top: &Top<'_>) -> Result<usize, Error> {
    let dialect = top.pattern.dialect;
    let takes_blanks = dialect.reader.takes_blanks() && !dialect.reader.long;
    let above = dialect.rows(top.head.text).take_while(|&row| !std::ptr::eq(row, top.rows[0].text));
    let mut count = 0;
    // The first of the rows of blanks that stand just above the first row, and the number of lines above it.
    let mut first_blank = None;
    for row in above {
        if takes_blanks && LineShape::new(dialect, row).used == 0 {
            first_blank.get_or_insert((row, count));
        } else {
            first_blank = None;
        }
        count += 1;
    }
    match first_blank {
        Some((row, _)) if dialect.reader.header.is_none() => {
            Err(top.head.error(row, doubtful_blanks(top.header.is_some())))
        }
        Some((_, count)) => Ok(count),
        None => Ok(count),
    }
}

fn doubtful_blanks(has_header: bool) -> String {
    format!(
        "this line could be padding or a row of blanks: delete it, or use `header({has_header})` to keep it"
    )
}

/// Whether a row's label looks like the start of a note, as `Mean:` and `#East` do.
fn is_note_label(label: &str) -> bool {
    label.ends_with(':') || (label.starts_with('#') && label.len() > 1)
}

fn doubtful_note(line: &str) -> String {
    format!(
        "{} could be a row or a note: write a row like the others, with `NA` in blank cells, or delete a note",
        quoted(line.trim())
    )
}

/// Refuses rows such as `1,5` and `2,5` when the reader takes fractions, because each could be one fraction or two cells.
fn refuse_decimal_commas(top: &Top<'_>) -> Result<(), Error> {
    let dialect = top.pattern.dialect;
    let reader = top.pattern.dialect.reader;
    let is_number = |row: &LineShape<'_>| {
        Number::parse(row.text.trim(), DecimalMark::Comma).is_some() && !row.text.contains('.')
    };
    let has_two_names = top.header.is_some_and(|header| header.used > 1);
    let is_open = reader.numbers.decimals > Some(0)
        && reader.numbers.mark.is_none()
        && dialect.separator == Separator::Comma;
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

/// Refuses two ambiguous inputs: a title that could be a labelled row of blank cells, and a single column of numbers such as
/// `156` that could be rows of one-digit cells.
fn refuse_doubtful_lines(top: &Top<'_>, labels: Labels, width: usize) -> Result<(), Error> {
    let reader = top.pattern.dialect.reader;
    let may_be_row =
        |note: &&LineShape<'_>| note.is_only_label() && note.fields >= width && !top.pattern.is_comment(note);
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
        || (fraction.is_some() && (reader.numbers.decimals.is_some() || reader.numbers.mark.is_some()))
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

/// A quick test that a line is a row and no note: it starts with a whole number, or has only whole numbers and
/// holes. It spares most rows the slower `LineShape::new`.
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

/// Rows of blanks that follow each other. They are cells if another row follows, and may be padding if none does.
#[derive(Default)]
struct BlankRows {
    first_line: usize,
    count: usize,
}

impl BlankRows {
    fn add(&mut self, line: usize) {
        if self.count == 0 {
            self.first_line = line;
        }
        self.count += 1;
    }

    /// Accepts the pending blank rows as rows of the grid, and calls `visit` with an empty text for each.
    fn flush(
        &mut self,
        reader: &Reader,
        mut visit: impl FnMut(Excerpt<'_>, &str) -> Result<(), Error>,
    ) -> Result<(), Error> {
        if self.count > 0 && !reader.takes_blanks() {
            return Err(
                self.error(format!("every cell of this row is blank: delete the line, or {BLANK_OPTIONS}"))
            );
        }
        (0..std::mem::take(&mut self.count))
            .try_for_each(|_| visit(Excerpt { number: self.first_line, text: "" }, ""))
    }

    fn error(&self, message: String) -> Error {
        Error::Text { line: self.first_line, column: 1, message }
    }
}

/// The rows so far of a table in which each line is a row of the grid.
struct WideTable<'a> {
    layout: &'a Layout<'a>,
    cells: Cells<'a>,
    /// The number of cells that `cells` holds for each row, plus the fields before a row's first cell (`Layout::start`).
    stored: usize,
    /// How many fields of a row are in use: up to the last column that some row has filled. Stored columns past that are padding.
    filled: usize,
    /// The line numbers of the rows, as ranges of consecutive lines. They are kept to locate an error about a row of totals.
    runs: Vec<Range<usize>>,
}

impl WideTable<'_> {
    fn push(&mut self, line: Excerpt<'_>, row: &str) -> Result<(), Error> {
        let layout = self.layout;
        let dialect = layout.pattern.dialect;
        match self.runs.last_mut() {
            Some(run) if run.end == line.number => run.end += 1,
            _ if layout.totals.is_some() => self.runs.push(line.number..line.number + 1),
            _ => {}
        }
        if row.is_empty() {
            return (layout.start..self.stored).try_for_each(|_| self.cells.push_blank());
        }
        if layout.padded_width > self.filled && self.cells.len() > 0 && dialect.reader.takes_blanks() {
            self.widen(LineShape::new(dialect, row).used)?;
        }
        refuse_split_number(dialect.separator, line, row)?;
        let mut fields = dialect.split(row);
        let before = self.cells.len();
        fields.by_ref().take(layout.start).try_for_each(|label| self.check_label(line, label))?;
        for field in fields.by_ref().take(self.stored - layout.start) {
            if let Err(error) = self.cells.push(line, field) {
                return Err(self.with_options(error, field, before));
            }
        }
        let found = layout.start + self.cells.len() - before;
        if found >= self.filled && fields.all(|field| unquoted(field).is_empty()) {
            return (found..self.stored).try_for_each(|_| self.cells.push_blank());
        }
        let shape = LineShape::new(dialect, row);
        Err(layout.ragged(
            line,
            row,
            if found < self.filled { shape.fields } else { shape.used },
            self.filled,
        ))
    }

    fn finish(mut self) -> Result<Grid, Error> {
        let start = self.layout.start;
        if self.filled < self.stored {
            self.cells.reshape(self.stored - start, self.filled - start)?;
        }
        let grid = self.cells.finish(self.filled - start)?;
        let Some((row, fault)) = self.layout.totals.and_then(|check| check.find(&grid)) else {
            return Ok(grid);
        };
        let line = self.runs.into_iter().flatten().nth(row).unwrap_or(1);
        Err(Error::Text {
            line,
            column: 1,
            message: format!("{fault}, so it looks like totals: {KEEP_TOTALS}"),
        })
    }

    /// Widens the grid when a row fills `used` fields, and so reaches columns that were blank in all rows before it.
    fn widen(&mut self, used: usize) -> Result<(), Error> {
        let Layout { padded_width, start, .. } = *self.layout;
        if used > self.stored {
            // Store every column that a row could fill, so that the earlier rows are copied only once, and not for
            // each new column.
            self.cells.reshape(self.stored - start, padded_width - start)?;
            self.stored = padded_width;
        }
        self.filled = used.clamp(self.filled, padded_width);
        Ok(())
    }

    /// Refuses a label that could be a cell, the start of a note, or the name of totals.
    fn check_label(&self, line: Excerpt<'_>, label: &str) -> Result<(), Error> {
        let pattern = self.layout.pattern;
        let kind = pattern.dialect.kind(label);
        if self.layout.is_start_guessed
            && (kind == Kind::Value || (pattern.labels == Labels::None && kind != Kind::Empty))
        {
            let message = format!(
                "{} could be a cell, though the rows above have none in its column: use `row_labels(true)` if that \
                 column labels the rows, or fill in its cells",
                quoted(label)
            );
            return Err(line.error(label, message));
        }
        if kind.is_text() && is_note_label(label) && !self.layout.has_note_labels {
            return Err(line.error(label, doubtful_note(line.text)));
        }
        if self.layout.totals.is_some() && kind == Kind::Name {
            refuse_name(line, label, "row")
        } else {
            Ok(())
        }
    }

    /// If the faulty `field` is text, adds advice to `error` on the options that would read it as a header or a
    /// label. `before` is the number of cells in earlier rows.
    fn with_options(&self, mut error: Error, field: &str, before: usize) -> Error {
        let layout = self.layout;
        let dialect = self.layout.pattern.dialect;
        if dialect.kind(field).is_text()
            && let Error::Text { message, .. } = &mut error
        {
            if before == 0 && layout.has_header {
                message.push_str("; if this line is a second header or a note, delete it");
            } else if before == 0 && dialect.reader.header.is_none() {
                message.push_str("; if this row is a header, use `header(true)`");
            }
            if self.cells.len() == before
                && layout.start == 0
                && self.filled > 1
                && dialect.reader.row_labels.is_none()
            {
                message.push_str("; if this column labels the rows, use `row_labels(true)`");
            }
        }
        error
    }
}

/// Refuses two fields that look like one number with a thousands separator: `1,000` or `12,050`. Nobody pads
/// only some values with zeros.
fn refuse_split_number(separator: Separator, line: Excerpt<'_>, row: &str) -> Result<(), Error> {
    if separator != Separator::Comma || !row.contains(",0") {
        return Ok(());
    }
    let mut high = "";
    for low in separator.split(row) {
        let fits =
            (1..3).contains(&high.len()) && !high.starts_with('0') && low.len() == 3 && low.starts_with('0');
        if fits
            && is_digits(high)
            && is_digits(low)
            && high.as_ptr().addr() + high.len() + 1 == low.as_ptr().addr()
        {
            let message = format!(
                "`{high},{low}` could be one number or two: remove its comma, or put a space after it"
            );
            return Err(line.error(high, message));
        }
        high = low;
    }
    Ok(())
}

/// A row or column of a table with labels or a header is refused as totals if it equals the sums of others, and those sums have
/// this many bits in all. Fewer would refuse more tables for a coincidence, and more would miss the totals of small ones.
const NAMED_BITS: u8 = 6;

/// A row or column without a telling name is refused as totals if it equals the sums of others, and those sums have
/// this many bits in all. Totals are rarer there, so this asks for more than `NAMED_BITS`.
const UNNAMED_BITS: u8 = 12;

const KEEP_TOTALS: &str = "delete it, or use `keep_totals(true)` if it is cells";

/// The evidence needed to refuse a row, and a column, as totals: how many bits the sums that it matches must have in all.
#[derive(Clone, Copy)]
struct TotalsCheck {
    row_bits: u8,
    column_bits: u8,
}

impl TotalsCheck {
    /// The check for a row or column of totals, or `None` if the table needs none. A column that the header calls
    /// totals is refused at once.
    fn new(top: &Top<'_>, has_labels: bool, width: usize) -> Result<Option<Self>, Error> {
        let reader = top.pattern.dialect.reader;
        let is_all_cells = reader.header == Some(false) && reader.row_labels == Some(false);
        let has_names = has_labels || top.header.is_some();
        if reader.keep_totals || reader.long || is_all_cells || (!has_names && (top.is_typed() || width == 1))
        {
            return Ok(None);
        }
        let names = top.header.map_or_else(Vec::new, |header| top.fields(&header));
        if width > 1 + usize::from(has_labels) {
            names.iter().skip(1).try_for_each(|name| refuse_name(top.head, name, "column"))?;
        }
        let bits = |is_named| if is_named { NAMED_BITS } else { UNNAMED_BITS };
        // Names in a series, such as `A,B,C`, can't mean "total", so their columns count as unnamed.
        let is_series =
            top.header.is_some() && are_siblings(&names[usize::from(has_labels && names.len() == width)..]);
        Ok(Some(Self { row_bits: bits(has_names), column_bits: bits(has_names && !is_series) }))
    }

    /// If `grid` has totals: the row at which to report them, and the start of the message.
    fn find(self, grid: &Grid) -> Option<(usize, String)> {
        let value = |row: usize, col: usize| u64::from(grid.at(row * grid.cols() + col).unwrap_or(0));
        if let Some(row) = find_totals(grid.rows(), grid.cols(), self.row_bits, value) {
            return Some((row, "this row is the sum of other rows".to_owned()));
        }
        let col = find_totals(grid.cols(), grid.rows(), self.column_bits, |col, row| value(row, col))?;
        Some((0, format!("column {} of the cells is the sum of other columns", col + 1)))
    }
}

/// Refuses a name that means totals. `what` is "row" or "column".
fn refuse_name(line: Excerpt<'_>, name: &str, what: &str) -> Result<(), Error> {
    if is_called_total(name) {
        return Err(line.error(name, format!("the {what} {} looks like totals: {KEEP_TOTALS}", quoted(name))));
    }
    Ok(())
}
