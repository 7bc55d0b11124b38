//! Tells a table's rows from the titles, headers, comments and footers around them.
//!
//! A line is passed over only if one typo could not have made it out of a row of cells.

use super::split::{SPACE, Table};
use crate::grid::reader::field::{Kind, PREAMBLE, has_word, is_quoted, is_total_name, kind, unquoted};
use crate::grid::reader::{Blanks, Reader};

/// A record, and counts of what is in it.
#[derive(Clone, Copy)]
pub(super) struct TableLine<'a> {
    pub(super) record: &'a str,
    pub(super) first: &'a str,
    pub(super) second: &'a str,
    pub(super) fields: usize,
    /// The fields up to the last that is not empty.
    pub(super) used: usize,
    pub(super) cells: usize,
    names: usize,
    others: usize,
    /// The first field is text.
    is_labelled: bool,
}

impl<'a> TableLine<'a> {
    pub(super) fn new(table: Table<'a>, record: &'a str) -> Self {
        let none = &record[..0];
        let mut line = Self {
            record,
            first: none,
            second: none,
            fields: 0,
            used: 0,
            cells: 0,
            names: 0,
            others: 0,
            is_labelled: false,
        };
        for field in table.fields(record) {
            match line.fields {
                0 => line.first = field,
                1 => line.second = field,
                _ => {}
            }
            line.fields += 1;
            match kind(field) {
                Kind::Empty => continue,
                Kind::Cell => line.cells += 1,
                Kind::Name => line.names += 1,
                Kind::Other => line.others += 1,
            }
            line.used = line.fields;
            line.is_labelled |= line.fields == 1 && line.cells == 0;
        }
        line
    }

    /// Whether it is all cells, but for a label.
    fn is_row(&self) -> bool {
        self.cells > 0 && self.names + self.others == usize::from(self.is_labelled)
    }
}

/// The rows of a table, and the line of column names above them.
pub(super) struct Body<'a> {
    pub(super) header: Option<TableLine<'a>>,
    /// Whether a line above the rows, be it a comment or a title, has one field for each column.
    pub(super) has_names: bool,
    /// Every line above the rows that could name the columns, such as a comment or a line over one of units.
    pub(super) name_lines: Vec<TableLine<'a>>,
    table: Table<'a>,
    /// The widest of the first rows, which the lines around them are compared with.
    model: TableLine<'a>,
}

impl<'a> Body<'a> {
    /// `None` if the table has nothing in it.
    pub(super) fn find(reader: &Reader, table: Table<'a>) -> Option<Self> {
        let lines = table.records().map(|record| TableLine::new(table, record)).filter(|line| line.used > 0);
        let head: Vec<_> = lines.take(PREAMBLE).collect();
        let rank = |line: &TableLine<'_>| {
            (line.is_row(), line.cells > 0, if line.is_row() { line.used } else { line.cells })
        };
        let (model_at, &model) = head.iter().enumerate().rev().max_by_key(|(_, line)| rank(line))?;
        let mut body = Self { header: None, has_names: false, name_lines: Vec::new(), table, model };
        let may_have_header = reader.header != Some(false);
        let last_header = head[..model_at].iter().rposition(|line| may_have_header && body.is_header(line));
        let mut start = model;
        for (at, line) in head[..model_at].iter().enumerate() {
            if may_have_header && body.is_header(line) {
                body.header = Some(*line);
                body.name_lines.push(*line);
                body.has_names |= body.fits(line)
                    || (table.separator != SPACE && line.used > 1 && line.fields >= model.used);
                continue;
            }
            // Above a header, even `Year,2024` is no row.
            let is_note = last_header.is_some_and(|header| at < header) && body.is_note(line);
            let is_row = body.header.is_some() && model.is_labelled && line.fields >= model.used;
            if !(is_note || body.is_comment(line.record) || (body.is_caption(line) && !is_row)) {
                start = *line;
                break;
            }
            if body.fits(line) {
                body.has_names = true;
                body.name_lines.extend(may_have_header.then_some(*line));
            }
        }
        body.table = table.between(start.record, table.text);
        let end = body.last_row(start.record);
        body.table = table.between(start.record, end);
        Some(body)
    }

    /// Makes the first row the header.
    pub(super) fn take_header(&mut self) {
        let Some(top) = self.rows().next() else { return };
        self.header = Some(self.line(top));
        self.name_lines.push(self.line(top));
        self.table = self.table.after(top);
    }

    /// Takes in the rows of blanks that touch the body. `whole` is the table that it was found in.
    pub(super) fn keep_blank_rows(&mut self, whole: Table<'a>) {
        let (mut first, mut last) = (None, self.table.text);
        for record in whole.between(whole.text, &last[..0]).records() {
            first = self.is_blank(record).then(|| first.unwrap_or(record));
        }
        last = whole.after(last).records().take_while(|record| self.is_blank(record)).last().unwrap_or(last);
        self.table = whole.between(first.unwrap_or(self.table.text), last);
    }

    /// The lines that touch the rows from above and from below. `whole` is the table that they were found in.
    pub(super) fn neighbours(&self, whole: Table<'a>) -> [Option<TableLine<'a>>; 2] {
        let (before, after) =
            (whole.between(whole.text, &self.table.text[..0]), whole.after(self.table.text));
        let is_no_gap =
            |space: Table<'_>| ['\n', '\r'].iter().all(|&end| space.text.matches(end).count() < 2);
        let above = before.records().last().filter(|record| is_no_gap(before.after(record)));
        let below =
            after.records().next().filter(|record| is_no_gap(after.between(after.text, &record[..0])));
        [above, below].map(|record| Some(self.line(record?)))
    }

    /// A line among the rows or next to them that was passed over, although it could be a row that the reader takes.
    pub(super) fn doubtful_line(&self, reader: &Reader, whole: Table<'a>) -> Option<TableLine<'a>> {
        if self.separator() == SPACE || self.model.used == 1 {
            return None;
        }
        let takes_blanks = reader.blanks != Blanks::Refuse;
        let may_be_blank_row =
            takes_blanks && reader.header == Some(false) && reader.row_labels == Some(true);
        let [above, below] = self.neighbours(whole);
        let above =
            above.filter(|line| self.header.is_none_or(|header| !std::ptr::eq(header.record, line.record)));
        let comments =
            self.table.records().filter(|record| self.is_comment(record)).map(|record| self.line(record));
        let has_numbers =
            |line: &TableLine<'_>| line.cells > 0 && (takes_blanks || line.used == self.model.used);
        (above.filter(|line| has_numbers(line) || (may_be_blank_row && line.used == 1)).into_iter())
            .chain(comments.chain(below).filter(has_numbers))
            .find(|line| line.is_labelled && line.fields >= self.model.used && !is_total_name(line.first))
    }

    /// The first row that has anything in it.
    pub(super) fn top(&self) -> Option<TableLine<'a>> {
        self.rows().find(|row| !self.is_blank(row)).map(|row| self.line(row))
    }

    /// The records from the first row to the last.
    pub(super) fn rows(&self) -> impl Iterator<Item = &'a str> + Clone {
        self.table.records().filter(|record| !self.is_comment(record))
    }

    pub(super) fn fields(&self, record: &'a str) -> impl Iterator<Item = &'a str> + Clone + use<'a> {
        self.table.fields(record)
    }

    pub(super) fn line(&self, record: &'a str) -> TableLine<'a> {
        TableLine::new(self.table, record)
    }

    pub(super) fn separator(&self) -> u8 {
        self.table.separator
    }

    pub(super) fn is_blank(&self, row: &'a str) -> bool {
        self.fields(row).all(|field| unquoted(field).is_empty())
    }

    /// The first field of each row that has anything in it.
    pub(super) fn first_column(&self) -> impl Iterator<Item = &'a str> + Clone {
        self.rows().filter(|row| !self.is_blank(row)).filter_map(|row| self.fields(row).next())
    }

    pub(super) fn has_cells(&self) -> bool {
        self.model.cells > 0 || self.model.others > 0
    }

    fn last_row(&self, first: &'a str) -> &'a str {
        let (mut last, mut after_gap) = (first, false);
        for record in self.rows() {
            // The first field settles most rows, which saves counting the others.
            let is_row = self.fields(record).next().is_some_and(|field| kind(field) == Kind::Cell) || {
                let line = self.line(record);
                line.used > 0 && (!self.is_caption(&line) || (!after_gap && self.is_bare_label(&line)))
            };
            after_gap = !is_row;
            if is_row {
                last = record;
            }
        }
        last
    }

    /// Whether `line`, which looks like a footer, may be a row whose cells are blank, lost or mistyped.
    fn is_bare_label(&self, line: &TableLine<'a>) -> bool {
        let has_row_shape = if self.separator() == SPACE {
            line.fields == 1 || (line.fields == 2 && self.model.used == 2)
        } else {
            line.fields >= self.model.used || !line.first.contains(' ')
        };
        self.model.is_labelled && has_row_shape && !line.first.contains(':')
    }

    /// Whether `line` has one field for each column, not counting the `#` of a comment.
    fn fits(&self, line: &TableLine<'a>) -> bool {
        line.used - usize::from(line.first == "#" && self.separator() == SPACE) == self.model.used
    }

    /// Whether `line` could name the columns.
    fn is_header(&self, line: &TableLine<'a>) -> bool {
        let has_corner = kind(line.first) == Kind::Empty;
        let fits = line.used >= self.model.used || (line.used + 1 == self.model.used && !has_corner);
        // `#,a,b` numbers its rows.
        let is_numbered = line.first == "#" && line.names > 1 && self.separator() != SPACE;
        if line.cells > usize::from(is_numbered) || !fits || (line.others > 0 && !self.has_dates(line)) {
            return false;
        }
        match line.used {
            1 => {
                is_quoted(line.first)
                    || (self.model.used == 1 && (has_word(line.first) || line.first == "V1"))
            }
            // Under a header, this is a label and a typo.
            2 if self.model.is_labelled && self.header.is_some_and(|above| above.used > 1) => false,
            // `x,x,x` is a wall.
            _ => {
                has_word(line.record)
                    || self.fields(line.record).take(line.used).any(|field| field != line.first)
            }
        }
    }

    /// Whether the fields of `line` that start with a digit are dates above labelled rows. `$5,$6` is a row.
    fn has_dates(&self, line: &TableLine<'a>) -> bool {
        let is_date = |field| unquoted(field).trim_start_matches(['-', '$']).contains(['-', '/', 'Q']);
        self.model.is_labelled
            && (!line.is_labelled || self.header.is_none_or(|above| above.used == 1))
            && self.fields(line.record).all(|field| kind(field) != Kind::Other || is_date(field))
    }

    /// Whether `line` starts with a word, and is shorter than a row.
    fn is_note(&self, line: &TableLine<'a>) -> bool {
        line.is_labelled && has_word(line.first) && (line.used < self.model.used || line.names > 1)
    }

    /// Whether `line` is a title or a footer.
    fn is_caption(&self, line: &TableLine<'a>) -> bool {
        let is_prose = self.separator() == SPACE && line.names > 1;
        let is_unlike_row = line.used != self.model.used || is_prose;
        // A stray pair of quotes can make one field of several rows.
        let starts_with_word = line.is_labelled && has_word(line.first) && !line.first.contains(['\n', '\r']);
        if line.cells == 0 {
            let first_text = self.fields(line.record).find(|field| !field.is_empty()).unwrap_or_default();
            let is_alone =
                line.names + line.others == 1 && self.model.used > 1 && kind(first_text) == Kind::Name;
            has_word(line.record) && !line.first.starts_with('#') && (is_unlike_row || is_alone)
        } else if self.model.is_labelled {
            // `New York 1` is a row among `Boston 2` and `Denver 3`.
            let is_sentence = is_prose && line.names > line.cells && line.cells < self.model.cells;
            starts_with_word
                && (is_sentence || (line.first.ends_with(':') && !self.model.first.ends_with(':')))
        } else {
            let is_sentence = is_prose && line.names > line.cells && has_word(line.record);
            is_sentence || (starts_with_word && kind(line.first) == Kind::Name && is_unlike_row)
        }
    }

    /// Whether a record that starts with `#` is a comment, and not a row that starts with a hole.
    fn is_comment(&self, record: &'a str) -> bool {
        let Some(rest) = record.trim_start().strip_prefix('#') else { return false };
        let line = self.line(record);
        if line.first == "#" && self.separator() != SPACE {
            line.fields == 1 && self.model.cells > 1
        } else if line.first == "#" {
            let is_wordy = line.names > 1 && line.names >= line.cells;
            let is_unlike_row = line.fields != self.model.fields || (line.cells == 1 && has_word(rest));
            is_wordy || (kind(line.second) == Kind::Name && is_unlike_row)
        } else {
            // Neither `#REF!,2,3` nor the row `#12#` is a comment.
            let is_row = line.cells > 0 && line.used == self.model.used && line.names == 0;
            kind(line.first) != Kind::Cell
                && !is_row
                && !line.first.ends_with(['!', '?'])
                && (has_word(rest) || line.names > 0)
        }
    }
}
