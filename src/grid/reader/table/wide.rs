//! Reads a table in which each line is a row of the grid.

use super::layout::{Layout, doubtful_note, each_row, is_note_label};
use super::shape::{Labels, Shape};
use super::totals::refuse_name;
use crate::grid::reader::cells::Cells;
use crate::input::{Kind, Line, Lines, Separator, is_digits, unquoted};
use crate::text::{counted, quoted};
use crate::{Error, Grid};

struct Table<'a> {
    layout: &'a Layout<'a>,
    cells: Cells<'a>,
    /// The fields of each row that are in `cells`, and how many of them some row has filled. Both count labels.
    stored: usize,
    filled: usize,
}

pub(super) fn read(layout: &Layout<'_>, lines: &mut Lines<'_>) -> Result<Grid, Error> {
    let width = layout.pattern.width;
    let start = layout.start;
    let mut totals = layout.totals.clone();
    let cells = Cells::new(layout.pattern.dialect.reader, layout.numbers.clone());
    let mut table = Table { layout, cells, stored: width, filled: width };
    each_row(layout, lines, &mut |line, row| {
        if let Some(totals) = &mut totals {
            totals.add_row(line.number);
        }
        if row.is_empty() {
            (start..table.stored).try_for_each(|_| table.cells.push_blank())
        } else {
            table.push(line, row)
        }
    })?;
    if table.filled < table.stored {
        table.cells.reshape(table.stored - start, table.filled - start)?;
    }
    let grid = table.cells.finish(table.filled - start)?;
    totals.map_or(Ok(()), |totals| totals.check(&grid)).map(|()| grid)
}

impl Table<'_> {
    fn push(&mut self, line: Line<'_>, row: &str) -> Result<(), Error> {
        let layout = self.layout;
        let dialect = self.layout.pattern.dialect;
        if layout.padded_width > self.filled && self.cells.len() > 0 && dialect.reader.takes_blanks() {
            self.widen(Shape::new(dialect, row).used)?;
        }
        refuse_split_number(dialect.separator, line, row)?;
        let mut fields = dialect.separator.split(row);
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
        let shape = Shape::new(dialect, row);
        let found = if found < self.filled { shape.fields } else { shape.used };
        let message = format!(
            "{} has {}, but the table has {}: give every row the same number",
            quoted(row.trim()),
            counted(found.saturating_sub(layout.start) as u64, "cell"),
            counted((self.filled - layout.start) as u64, "column"),
        );
        Err(line.error(row, message))
    }

    /// Takes in columns that were blank in the rows so far, if a row fills `used` fields.
    fn widen(&mut self, used: usize) -> Result<(), Error> {
        let Layout { padded_width, start, .. } = *self.layout;
        if used > self.stored {
            // Going to the full width at once keeps the time linear.
            self.cells.reshape(self.stored - start, padded_width - start)?;
            self.stored = padded_width;
        }
        self.filled = used.clamp(self.filled, padded_width);
        Ok(())
    }

    fn check_label(&self, line: Line<'_>, label: &str) -> Result<(), Error> {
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

    /// Adds the options that would make a label of `field`, if it is text. `before` cells precede its row.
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
fn refuse_split_number(separator: Separator, line: Line<'_>, row: &str) -> Result<(), Error> {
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
