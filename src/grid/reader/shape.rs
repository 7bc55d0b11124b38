//! Splits a table into rows and fields, and tells its rows from the comments, titles and footers around them.
//!
//! Each line is compared with the widest line of sound values. It is passed over only if it could not be a row, not
//! even one with words or typos in its cells:
//!
//! ```text
//! Sales by block      a title: one text, where rows have three fields
//! # made in 2024      a comment
//! 4,7,1               a row
//! x,closed,3          a row too, whose faulty cells are then an error
//! Source: census      a footer
//! ```

use std::iter;

use super::Reader;
use crate::grid::is_separator;
use crate::input::number::DecimalMark;
use crate::input::{Kind, Separator, has_word, kind, records, unquoted};

/// How many lines at the top decide how a table is read. More would show more, and cost time on every file.
pub(super) const SAMPLE: usize = 200;

/// How a table's text is split into rows, and its rows into fields.
#[derive(Clone, Copy)]
pub(super) struct Dialect<'a> {
    pub(super) reader: &'a Reader,
    pub separator: Separator,
    /// Whether the text that was read ahead from the start of the file is a single line.
    pub is_one_line: bool,
    /// Whether the file may be in the format of `Grid::from_str`: it starts with only digits, `#`, `.`, `/` and
    /// separators, and no option says otherwise.
    pub may_be_own_text: bool,
    /// Whether `/` ends a row. It does in a typed grid; in a file it is part of a date.
    pub(super) has_slashes: bool,
    /// The word that `Reader::no_data` makes a hole, if it is not a number. It must not be mistaken for a label or
    /// a column's name.
    no_data: Option<&'a str>,
}

impl<'a> Dialect<'a> {
    pub(super) fn find(reader: &'a Reader, head: &str) -> Self {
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
        dialect.separator =
            named.unwrap_or_else(|| Separator::between_numbers(&dialect.sample(head), reader.numbers.mark));
        let has_decimal_commas =
            reader.numbers.mark == Some(DecimalMark::Comma) && dialect.separator != Separator::Comma;
        dialect.may_be_own_text &= !(has_decimal_commas && head.contains(','));
        dialect
    }

    /// The fields of `row`.
    #[inline]
    pub(super) fn split(self, row: &str) -> impl Iterator<Item = &str> + Clone {
        self.separator.split(row)
    }

    /// The rows in one line of the file, without the empty ones. There can be several only if `/` ends a row.
    pub(super) fn rows_of(self, record: &str) -> impl Iterator<Item = &str> + Clone {
        let mut rest = Some(record);
        let rows = iter::from_fn(move || {
            let text = rest.take()?;
            // The `/` in `N/A` ends no row.
            let ends_row = |&(at, _): &(usize, &str)| !text[at + 1..].starts_with(char::is_alphabetic);
            if self.has_slashes
                && let Some((end, _)) = text.match_indices('/').find(ends_row)
            {
                rest = Some(&text[end + 1..]);
                return Some(&text[..end]);
            }
            Some(text)
        });
        rows.filter(move |row| {
            !row.trim().is_empty() || (self.separator == Separator::Tab && row.contains('\t'))
        })
    }

    /// The rows of `text`, without the empty ones.
    pub(super) fn rows(self, text: &str) -> impl Iterator<Item = &str> + Clone {
        records(text).flat_map(move |record| self.rows_of(record))
    }

    /// The first `SAMPLE` rows of `text` that hold something other than separators.
    pub(super) fn sample(self, text: &str) -> Vec<&str> {
        self.rows(text).filter(|row| !row.chars().all(is_separator)).take(SAMPLE).collect()
    }

    /// What a field looks like, where the word for a hole counts as a value.
    pub(super) fn kind(self, field: &str) -> Kind {
        let is_hole = self.no_data.is_some_and(|word| unquoted(field).eq_ignore_ascii_case(word));
        if is_hole { Kind::Value } else { kind(field) }
    }

    pub(super) fn has_spaces(self) -> bool {
        self.separator == Separator::Space
    }
}

/// Whether `row` has only digits, `#` and `.`, with no separator, so that each character could be a cell.
pub(super) fn is_run(row: &str) -> bool {
    row.trim().bytes().all(|byte| byte.is_ascii_digit() || matches!(byte, b'#' | b'.'))
}

/// Whether a row without separators, such as `1.5`, has a point inside it, and so could be a fraction and not a row of cells.
pub(super) fn is_fraction(run: &str) -> bool {
    run.trim().trim_matches('.').contains('.')
}

/// What may stand before the digits of a cell that is no plain number, as in `~7` or `$7`.
const SIGNS: [char; 10] = ['-', '−', '+', '~', '≈', '<', '>', '$', '€', '£'];

/// A line of a table, and counts of what is in it.
#[derive(Clone, Copy, Default)]
pub(super) struct LineShape<'a> {
    pub(super) text: &'a str,
    /// The first field.
    pub(super) first: &'a str,
    /// The second field, which is empty if the line has only one.
    pub(super) second: &'a str,
    /// The number of fields, with the empty ones at the end.
    pub(super) fields: usize,
    /// The number of fields up to the last that is not empty.
    pub(super) used: usize,
    /// The number of fields that are numbers, holes or words for a blank.
    pub(super) values: usize,
    /// The number of fields that have a letter before any digit.
    pub(super) names: usize,
    /// The number of fields that are neither empty nor values. Names count too.
    pub(super) texts: usize,
    /// Whether the first field is text.
    pub(super) is_labelled: bool,
    /// Whether two neighbouring fields are the same text, as cells may be and the words of a sentence are not.
    repeats: bool,
}

impl<'a> LineShape<'a> {
    pub(super) fn new(dialect: Dialect<'_>, text: &'a str) -> Self {
        let mut line = Self { text, first: &text[..0], second: &text[..0], ..Self::default() };
        let mut last = "";
        for field in dialect.split(text) {
            let kind = dialect.kind(field);
            match line.fields {
                0 => {
                    line.first = field;
                    line.is_labelled = kind.is_text();
                }
                1 => line.second = field,
                _ => {}
            }
            line.fields += 1;
            if kind != Kind::Empty {
                line.used = line.fields;
            }
            line.values += usize::from(kind == Kind::Value);
            line.names += usize::from(kind == Kind::Name);
            line.texts += usize::from(kind.is_text());
            line.repeats |= kind.is_text() && field == last;
            last = field;
        }
        line
    }

    /// Whether the line has values, and no text but perhaps a label.
    pub(super) fn is_sound(&self) -> bool {
        self.values > 0 && self.texts == usize::from(self.is_labelled)
    }

    pub(super) fn starts_like_comment(&self) -> bool {
        self.first.starts_with('#')
            && self.texts > 0
            && has_word(self.text)
            && self.text.contains(char::is_lowercase)
    }

    pub(super) fn is_only_label(&self) -> bool {
        self.is_labelled && self.used == 1
    }

    /// Whether the line starts with a number, as a cell with a remark does: `7 (est)`. A footnote starts like `1)`, and
    /// a title may go on with words: `2024 sales`.
    fn starts_like_cell(&self, is_title: bool) -> bool {
        let text = self.text.trim_start_matches([' ', '\t', '"']).trim_start_matches(SIGNS);
        let rest =
            text.trim_start_matches(|symbol: char| symbol.is_ascii_digit() || matches!(symbol, '.' | ','));
        let is_remark = rest.trim_start().starts_with(['(', '[', '*', '?']);
        text.starts_with(|symbol: char| symbol.is_ascii_digit())
            && if is_title { is_remark } else { !rest.starts_with(')') }
    }

    /// Whether the line starts like `Source: census`, and not like `12:00`.
    fn has_caption(&self) -> bool {
        unquoted(self.first).split_once(':').is_some_and(|(caption, _)| has_word(caption))
    }
}

/// What a table's first column holds.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Labels {
    None,
    Numbers,
    Names,
}

/// What the rows of a table look like.
#[derive(Clone, Copy)]
pub(super) struct Pattern<'a> {
    pub(super) dialect: Dialect<'a>,
    /// The number of fields in a row, with its label.
    pub(super) width: usize,
    pub(super) labels: Labels,
}

impl Pattern<'_> {
    /// Whether a line is a comment: it starts with `#`, and is not a row whose first cell is a hole or a
    /// spreadsheet's error such as `#NV`.
    pub(super) fn is_comment(self, line: &LineShape<'_>) -> bool {
        let Some(rest) = line.text.trim_start().strip_prefix('#') else { return false };
        let has_letters = rest.contains(|symbol: char| symbol.is_alphabetic() || symbol == '\u{fffd}');
        if line.first == "#" && self.dialect.has_spaces() {
            let is_wordy = line.names > 1 && line.names >= line.values && !line.repeats;
            let is_unlike_row =
                line.fields != self.width || (line.values == 1 && has_word(rest) && !line.repeats);
            is_wordy || (self.dialect.kind(line.second) == Kind::Name && is_unlike_row)
        } else if line.first == "#" {
            line.fields == 1 && self.width > 1
        } else {
            let is_unlike_row = line.fields < self.width || line.used > self.width;
            let is_one_text = line.used == 1 && has_word(rest) && rest.contains(char::is_lowercase);
            line.is_labelled && has_letters && (rest.starts_with(' ') || is_unlike_row || is_one_text)
        }
    }

    /// Whether a line is a title or a footer. `is_title` says that neither a header nor a row stands above it.
    pub(super) fn is_note(self, line: &LineShape<'_>, is_title: bool) -> bool {
        // A stray pair of quotes can join several rows into one field. A line with values and a line break is such a case, and no
        // note.
        let is_torn = line.values > 0 && line.text.contains(['\n', '\r']);
        if line.texts == 0
            || line.repeats
            || is_torn
            || !has_word(line.text)
            || line.starts_like_cell(is_title)
        {
            false
        } else if self.dialect.has_spaces() {
            self.is_sentence(line, is_title)
        } else if line.values > 0 {
            let is_unlike_row = line.fields < self.width || line.used > self.width;
            self.dialect.kind(line.first) == Kind::Name
                && has_word(line.first)
                && is_unlike_row
                && self.labels == Labels::None
        } else if line.texts == 1 {
            self.width > 1 && !line.first.starts_with('#') && (is_title || !self.may_be_blank_row(line))
        } else {
            let is_short = line.used < self.width && is_title && self.labels != Labels::Names;
            let may_be_row = self.labels == Labels::Names && !is_title && !line.has_caption();
            !may_be_row && (line.fields < self.width || line.used > self.width || is_short)
        }
    }

    /// Whether a line whose only content is one field of text may be a row with a label, whose cells are blank or missing.
    fn may_be_blank_row(self, line: &LineShape<'_>) -> bool {
        let is_padded = line.fields >= self.width;
        let is_one_word = !unquoted(line.first).contains(' ');
        let fits = match self.labels {
            Labels::Names => is_padded || is_one_word,
            _ => is_padded && is_one_word && self.dialect.reader.takes_blanks(),
        };
        fits && !line.has_caption()
    }

    /// Whether a line is a title or a footer, in a table where spaces separate, so that each word is a field.
    fn is_sentence(self, line: &LineShape<'_>, is_title: bool) -> bool {
        let has_labels = self.labels != Labels::None;
        let words = line.names.saturating_sub(usize::from(has_labels && line.is_labelled));
        let is_prose = words > 1 && words > line.values;
        let starts_with_values = !line.is_labelled && self.dialect.kind(line.second) == Kind::Value;
        // A label of several words does not make a line a title: `New York 1` is a row, as `Boston 2` is.
        if starts_with_values || (has_labels && line.values > 0 && line.values + 1 >= self.width) {
            false
        } else if line.first.ends_with(':') && line.names > 1 && line.values + 1 < line.fields {
            true
        } else if line.fields == self.width {
            is_prose && is_title
        } else if line.values == 0 {
            is_title || line.fields > 1 || self.labels != Labels::Names
        } else {
            is_prose || (!has_labels && self.dialect.kind(line.first) == Kind::Name && has_word(line.first))
        }
    }
}
