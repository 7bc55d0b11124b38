//! What ends a table's rows and its fields.

use crate::grid::reader::options::Reader;
use crate::grid::text::is_separator;
use crate::input::{DecimalMark, Kind, Records, Separator, kind, records, unquoted};

/// How many lines at the top decide how a table is read.
pub(super) const SAMPLE: usize = 200;

#[derive(Clone, Copy)]
pub(crate) struct Dialect<'a> {
    pub(super) reader: &'a Reader,
    pub separator: Separator,
    pub is_one_line: bool,
    /// The head has only the characters of a grid's own text, and no option says that it is something else.
    pub may_be_own_text: bool,
    /// Whether `/` ends a row. It does in a typed grid; in a file it is part of a date.
    pub(super) has_slashes: bool,
    /// A word for a hole, which must not pass for a name.
    no_data: Option<&'a str>,
}

impl<'a> Dialect<'a> {
    pub(crate) fn find(reader: &'a Reader, head: &str) -> Self {
        let is_own = |symbol: char| {
            symbol.is_ascii_digit() || matches!(symbol, '#' | '.' | '/') || is_separator(symbol)
        };
        let is_one_line = !head.trim().contains(['\n', '\r']);
        let may_be_own_text = !reader.has_layout() && head.chars().all(is_own);
        let mut dialect = Self {
            reader,
            separator: Separator::Space,
            is_one_line,
            may_be_own_text,
            has_slashes: (is_one_line || may_be_own_text) && head.contains('/'),
            no_data: reader.no_data.as_deref().filter(|word| kind(word).is_text()),
        };
        let named = records(head).next().and_then(Separator::named_by);
        dialect.separator = named.unwrap_or_else(|| Separator::find(&dialect.sample(head), reader.mark));
        let has_decimal_commas =
            reader.mark == Some(DecimalMark::Comma) && dialect.separator != Separator::Comma;
        dialect.may_be_own_text &= !(has_decimal_commas && head.contains(','));
        dialect
    }

    /// The rows of one record, without the empty ones.
    pub(super) fn rows_of(self, record: &str) -> impl Iterator<Item = &str> + Clone {
        Rows { rest: Some(record), ..self.rows("") }
    }

    pub(crate) fn rows(self, text: &str) -> Rows<'_> {
        Rows {
            rest: None,
            records: records(text),
            has_slashes: self.has_slashes,
            has_tabs: self.separator == Separator::Tab,
        }
    }

    /// The first rows that have more than separators.
    pub(crate) fn sample(self, text: &str) -> Vec<&str> {
        self.rows(text).filter(|row| !row.chars().all(is_separator)).take(SAMPLE).collect()
    }

    pub(super) fn kind(self, field: &str) -> Kind {
        let is_hole = self.no_data.is_some_and(|word| unquoted(field).eq_ignore_ascii_case(word));
        if is_hole { Kind::Value } else { kind(field) }
    }

    pub(super) fn has_spaces(self) -> bool {
        self.separator == Separator::Space
    }
}

/// The rows of a table, without the empty ones.
#[derive(Clone)]
pub(crate) struct Rows<'a> {
    /// What is left of the current record.
    rest: Option<&'a str>,
    records: Records<'a>,
    has_slashes: bool,
    has_tabs: bool,
}

impl<'a> Iterator for Rows<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        loop {
            let mut row = self.rest.take().or_else(|| self.records.next())?;
            // `N/A` is one word.
            let ends_row =
                |&at: &usize| row.as_bytes()[at] == b'/' && !row[at + 1..].starts_with(char::is_alphabetic);
            if self.has_slashes
                && let Some(end) = (0..row.len()).find(ends_row)
            {
                self.rest = Some(&row[end + 1..]);
                row = &row[..end];
            }
            if !row.trim().is_empty() || (self.has_tabs && row.contains('\t')) {
                return Some(row);
            }
        }
    }
}

/// Whether each character of `row` could be a cell.
pub(crate) fn is_run(row: &str) -> bool {
    row.trim().bytes().all(|byte| byte.is_ascii_digit() || matches!(byte, b'#' | b'.'))
}

pub(crate) fn is_fraction(run: &str) -> bool {
    run.trim().trim_matches('.').contains('.')
}
