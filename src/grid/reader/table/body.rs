//! Tells a table's rows from the titles, headers, comments and footers around them.
//!
//! A line is passed over only if one typo could not have made it out of a row of cells.

use super::split::{SPACE, Table};
use crate::grid::reader::field::{Kind, has_word, is_quoted, kind, unquoted};

/// The most lines that may stand above the first row.
const PREAMBLE: usize = 100;

/// A record, and counts of what is in it.
#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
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

impl<'a> Line<'a> {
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
    pub(super) header: Option<Line<'a>>,
    table: Table<'a>,
    /// The widest of the first rows, which the lines around them are compared with.
    model: Line<'a>,
}

impl<'a> Body<'a> {
    /// `None` if the table has nothing in it.
    pub(super) fn find(table: Table<'a>) -> Option<Self> {
        let lines = table.records().map(|record| Line::new(table, record)).filter(|line| line.used > 0);
        let head: Vec<_> = lines.clone().filter(|line| !is_aside(line.record)).take(PREAMBLE).collect();
        let widest =
            head.iter().enumerate().rev().filter(|(_, line)| line.is_row()).max_by_key(|(_, line)| line.used);
        let (model_at, &model) = widest.or(head.first().map(|line| (0, line)))?;
        let mut body = Self { header: None, table, model };
        let last_header = head[..model_at].iter().rposition(|line| body.is_header(line));
        let mut start = model;
        for (at, line) in head[..model_at].iter().enumerate() {
            if body.is_header(line) {
                body.header = Some(*line);
                continue;
            }
            // Above a header, even `Year,2024` is no row.
            let is_note = last_header.is_some_and(|header| at < header) && body.is_note(line);
            let is_row = body.header.is_some() && model.is_labelled && line.fields >= model.used;
            if !(is_note || body.is_comment(line.record) || (body.is_caption(line) && !is_row)) {
                start = *line;
                break;
            }
        }
        body.table = table.between(start.record, table.text);
        let end = body.last_row(start.record);
        body.table = table.between(start.record, end);
        Some(body)
    }

    /// The records from the first row to the last.
    pub(super) fn rows(&self) -> impl Iterator<Item = &'a str> + Clone {
        self.table.records().filter(|record| !is_aside(record) && !self.is_comment(record))
    }

    pub(super) fn fields(&self, record: &'a str) -> impl Iterator<Item = &'a str> + Clone + use<'a> {
        self.table.fields(record)
    }

    pub(super) fn line(&self, record: &'a str) -> Line<'a> {
        Line::new(self.table, record)
    }

    pub(super) fn separator(&self) -> u8 {
        self.table.separator
    }

    /// The first field of each row that has anything in it.
    pub(super) fn first_column(&self) -> impl Iterator<Item = &'a str> + Clone {
        let is_used = |row: &&'a str| self.fields(row).any(|field| !unquoted(field).is_empty());
        self.rows().filter(is_used).filter_map(|row| self.fields(row).next())
    }

    fn last_row(&self, first: &'a str) -> &'a str {
        let (mut last, mut after_gap) = (first, false);
        for record in self.rows() {
            let is_row = self.fields(record).next().is_some_and(|field| kind(field) == Kind::Cell) || {
                let line = self.line(record);
                // A label and blanks look like a footer, so only a gap above makes them one.
                let is_blank_row = self.model.is_labelled && line.fields >= self.model.used && !after_gap;
                let is_cut_off = self.model.is_labelled && !record.contains([' ', ':']) && !after_gap;
                let is_prose = line.first.contains(':') || self.separator() == SPACE;
                line.used > 0 && (!self.is_caption(&line) || ((is_blank_row || is_cut_off) && !is_prose))
            };
            after_gap = !is_row;
            if is_row {
                last = record;
            }
        }
        last
    }

    /// Whether `line` could name the columns.
    fn is_header(&self, line: &Line<'a>) -> bool {
        let has_corner = kind(line.first) == Kind::Empty;
        let fits = line.used >= self.model.used || (line.used + 1 == self.model.used && !has_corner);
        // Dates can name columns, but `$5,$6` is a row.
        let is_text = line.others == 0
            || self.model.is_labelled && (has_corner || self.header.is_none()) && {
                let is_date =
                    |field: &str| unquoted(field).trim_start_matches(['-', '$']).contains(['-', '/', 'Q']);
                self.fields(line.record).all(|field| kind(field) != Kind::Other || is_date(field))
            };
        if line.cells > 0 || !fits || !is_text {
            return false;
        }
        match line.used {
            1 => {
                is_quoted(line.first)
                    || (self.model.used == 1 && (has_word(line.first) || line.first == "V1"))
            }
            // Under a header, this is a label and a typo.
            2 if self.header.is_some() && self.model.is_labelled => {
                !has_corner && self.header.is_some_and(|above| above.used < 2)
            }
            // `x,x,x` is a wall.
            _ => {
                has_word(line.record)
                    || self.fields(line.record).take(line.used).any(|field| field != line.first)
            }
        }
    }

    /// Whether `line` starts with a word, and is shorter than a row.
    fn is_note(&self, line: &Line<'a>) -> bool {
        line.is_labelled && has_word(line.first) && (line.used < self.model.used || line.names > 1)
    }

    /// Whether `line` is a title or a footer.
    fn is_caption(&self, line: &Line<'a>) -> bool {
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
            starts_with_word
                && (line.first.ends_with(':') && !self.model.first.ends_with(':')
                    || is_prose && line.names > line.cells)
        } else {
            (starts_with_word && kind(line.first) == Kind::Name && is_unlike_row)
                || (is_prose && line.names > line.cells && has_word(line.record))
        }
    }

    /// Whether a record that starts with `#` is a comment, and not a row that starts with a hole.
    fn is_comment(&self, record: &'a str) -> bool {
        let Some(rest) = record.trim_start().strip_prefix('#') else { return false };
        let line = self.line(record);
        if line.first == "#" {
            let is_wordy = line.names > 1 && line.names >= line.cells;
            let is_unlike_row = line.fields != self.model.fields || (line.cells == 1 && has_word(rest));
            (line.fields == 1 && self.model.used > 1 && self.separator() != SPACE)
                || (kind(line.second) == Kind::Name && is_unlike_row)
                || is_wordy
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

/// Whether `record` is the fence of a Markdown code block.
fn is_aside(record: &str) -> bool {
    record.starts_with("```")
}
