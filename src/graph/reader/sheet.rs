//! Splits a table of names into a header and rows.
//!
//! Such a table may have no numbers, so they can't show its separator or its header. The header is known by the
//! names that the caller expects in it, and whatever stands above it is a title.

use super::document::{Document, bare, find_name, refuse_other_format};
use crate::Error;
use crate::input::{DecimalMark, Line, Number, Separator, records};
use crate::text::counted;

/// How many rows are looked at to find the separator.
const SAMPLE: usize = 100;

/// How many lines of title, not counting comments, may stand above a header. Each costs a pass over the sample.
const MAX_TITLE: usize = 20;

/// Far more than a spreadsheet holds.
const MAX_COLUMNS: usize = 1 << 16;

pub(crate) struct Sheet<'a> {
    pub document: &'a Document,
    pub top: Top<'a>,
    pub header: Header,
}

/// Whether a sheet's top line is a header, and if so, what else it could be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Header {
    /// No line has the expected names, and the top line is the first row.
    Absent,
    Plain,
    /// It starts with the mark of a comment, as numpy writes it, and may be just that.
    InComment,
    /// A line above it has the form of a row, so both may be rows.
    BelowRow,
}

/// The header, or else the first row.
pub(crate) struct Top<'a> {
    line: &'a str,
    pub separator: Separator,
    /// Up to the last that is not empty. There is at least one.
    pub fields: Vec<&'a str>,
    /// The fields without their quotes.
    pub names: Vec<String>,
}

/// Tells a header by its names.
type IsHeader<'a> = &'a dyn Fn(&Top<'_>) -> bool;

impl<'a> Sheet<'a> {
    /// Without `is_header`, no header is looked for.
    pub(crate) fn new(document: &'a Document, is_header: Option<IsHeader<'_>>) -> Result<Self, Error> {
        let first_line = records(&document.text).next().unwrap_or(&document.text);
        refuse_other_format(Line { number: 1, text: first_line })
            .map_err(|error| document.labelled(error))?;
        let sample = Sample::new(document, Separator::named_by(first_line));
        let found = is_header.and_then(|is_header| sample.find_header(is_header));
        let (top, header) = match found {
            Some(found) => found,
            None if sample.rows.is_empty() => return Err(document.error_at_end("the file has no rows")),
            None => {
                // A header that does not fit its rows is still one, so that the error is about the misfit.
                let top = Top::new(document, sample.rows[0], sample.separator_from(0));
                let header = if is_header.is_some_and(|is_header| is_header(&top)) {
                    Header::Plain
                } else {
                    Header::Absent
                };
                (top, header)
            }
        };
        if top.fields.len() > MAX_COLUMNS {
            return Err(document.error(top.line, format!("a row may have at most {MAX_COLUMNS} columns")));
        }
        Ok(Self { document, top, header })
    }

    /// The column that the header calls `name`.
    pub(crate) fn column(&self, name: &str) -> Result<Option<usize>, Error> {
        find_name(&self.top.names, name).map_err(|message| self.error(message))
    }

    /// An error at the top line.
    pub(crate) fn error(&self, message: impl Into<String>) -> Error {
        self.document.error(self.top.line, message)
    }

    /// Visits each row, with as many fields as the top line has. With `is_csv`, a line that has the form of a
    /// row is one even if it starts with the mark of a comment, unless a space follows the mark.
    pub(crate) fn for_each(
        &self,
        is_csv: bool,
        visit: &mut dyn FnMut(&[&'a str]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let has_header = self.header != Header::Absent;
        let expected = self.top.fields.len();
        let text = &self.document.text[self.document.offset(self.top.line)..];
        let mut fields = Vec::new();
        for row in records(text).skip(usize::from(has_header)).filter(|row| !is_blank(row)) {
            split(self.top.separator, row, &mut fields);
            let fits = self.top.fits(&fields);
            if is_comment(row) && !(is_csv && fits && !row.trim_start()[1..].starts_with(' ')) {
                continue;
            }
            if !fits {
                let found = counted(fields.len() as u64, "field");
                let top_line = self.document.line().place(self.top.line).0;
                let message = format!(
                    "this row has {found}, but line {top_line} has {expected}: give both the same columns, or start a \
                     title or a note with `# `"
                );
                return Err(self.document.error(row, message));
            }
            if has_header && expected > 1 && fields[..expected] == self.top.fields {
                let message =
                    "this row repeats the header: delete it, or put its fields in quotes if it is data";
                return Err(self.document.error(row, message));
            }
            visit(&fields[..expected])?;
        }
        Ok(())
    }
}

impl<'a> Top<'a> {
    fn new(document: &Document, line: &'a str, separator: Separator) -> Self {
        let mut fields = fields(separator, line);
        fields.truncate(width(&fields));
        if fields.is_empty() {
            fields.push(&line[..0]);
        }
        let names = fields.iter().map(|field| document.unescaped(field).trim().to_owned()).collect();
        Self { line, separator, fields, names }
    }

    /// Whether a column has this name, in any letter case.
    pub(crate) fn has(&self, name: &str) -> bool {
        find_name(&self.names, name) != Ok(None)
    }

    pub(crate) fn has_number(&self) -> bool {
        self.fields.iter().any(|field| is_number(field))
    }

    /// Whether a row with these fields has the same columns. Spreadsheets pad rows with empty fields.
    fn fits(&self, fields: &[&str]) -> bool {
        (width(fields)..=fields.len()).contains(&self.fields.len())
    }
}

/// The first rows of a document.
struct Sample<'a> {
    document: &'a Document,
    /// What a line such as `sep=;` has named.
    named: Option<Separator>,
    rows: Vec<&'a str>,
    /// Beside `rows`: the comment just above each.
    comments: Vec<Option<&'a str>>,
}

impl<'a> Sample<'a> {
    fn new(document: &'a Document, named: Option<Separator>) -> Self {
        let mut sample = Self { document, named, rows: Vec::new(), comments: Vec::new() };
        let mut comment = None;
        for line in records(&document.text).skip(usize::from(named.is_some())).filter(|line| !is_blank(line))
        {
            if sample.rows.len() == SAMPLE {
                break;
            } else if is_comment(line) {
                comment = Some(line.trim_start());
            } else {
                sample.rows.push(line);
                sample.comments.push(comment.take());
            }
        }
        sample
    }

    /// The separator of a table that starts at this row.
    fn separator_from(&self, row: usize) -> Separator {
        self.named.unwrap_or_else(|| separator(&self.rows[row..]))
    }

    fn find_header(&self, is_header: IsHeader<'_>) -> Option<(Top<'a>, Header)> {
        for row in 0..self.rows.len().min(MAX_TITLE + 1) {
            let top = Top::new(self.document, self.rows[row], self.separator_from(row));
            // A title such as "Roads from Ash to Elm" has the names too, but not the columns of the next line.
            let found = if is_header(&top) && self.rows.get(row + 1).is_none_or(|next| heads(&top, next)) {
                Some((top, Header::Plain))
            } else {
                self.comments[row].and_then(|comment| self.header_in(comment, &top, is_header))
            };
            if let Some((top, header)) = found {
                let could_be_row = |line: &&str| {
                    let fields = fields(top.separator, line);
                    top.fits(&fields) && width(&fields) >= top.fields.len().min(2)
                };
                let header =
                    if self.rows[..row].iter().any(could_be_row) { Header::BelowRow } else { header };
                return Some((top, header));
            }
        }
        None
    }

    /// The header that a line holds though it starts like a comment. `below` is the row under it.
    fn header_in(
        &self,
        comment: &'a str,
        below: &Top<'a>,
        is_header: IsHeader<'_>,
    ) -> Option<(Top<'a>, Header)> {
        let mut top = Top::new(self.document, comment[1..].trim_start_matches(' '), below.separator);
        if below.separator != Separator::Space && top.fields.len() > 1 && top.fields[0].is_empty() {
            // In `#,u,v` the mark is the name of an index.
            let top = Top::new(self.document, comment, below.separator);
            return heads(&top, below.line).then_some((top, Header::Plain));
        }
        if below.separator == Separator::Space && top.fields.len() + 1 == below.fields.len() {
            // In `# u v` above three columns it may be.
            top.fields.insert(0, &comment[..1]);
            top.names.insert(0, comment[..1].to_owned());
        }
        (is_header(&top) && heads(&top, below.line)).then_some((top, Header::InComment))
    }
}

/// Whether `row` has the columns of `top`.
fn heads(top: &Top<'_>, row: &str) -> bool {
    // A single word shows no separator, so any row would fit it.
    let columns = if top.fields.len() == 1 { separator(&[row]) } else { top.separator };
    top.fits(&fields(columns, row))
}

pub(crate) fn is_number(field: &str) -> bool {
    [DecimalMark::Point, DecimalMark::Comma]
        .into_iter()
        .any(|mark| Number::parse(bare(field), mark).is_some())
}

fn is_blank(row: &str) -> bool {
    row.chars().all(|symbol| symbol.is_whitespace() || matches!(symbol, ',' | ';'))
}

fn is_comment(row: &str) -> bool {
    row.trim_start().starts_with(['#', '%'])
}

fn width(fields: &[&str]) -> usize {
    fields.iter().rposition(|field| !field.is_empty()).map_or(0, |last| last + 1)
}

/// Where the Python dictionary starts with which networkx ends an edge, if `row` has one.
fn dictionary_start(row: &str) -> Option<usize> {
    row.trim_end().ends_with('}').then(|| row.find("{'").or_else(|| row.find("{}")))?
}

/// A dictionary is one field, and a `#` on its own after spaces starts a comment.
fn split<'a>(separator: Separator, row: &'a str, fields: &mut Vec<&'a str>) {
    let (row, dictionary) = row.split_at(dictionary_start(row).unwrap_or(row.len()));
    let is_data = |field: &&str| separator != Separator::Space || *field != "#";
    fields.clear();
    fields.extend(separator.split(row).take(MAX_COLUMNS + 1).take_while(is_data));
    if !dictionary.is_empty() {
        fields.pop_if(|field| field.is_empty());
        fields.push(dictionary.trim_end());
    }
}

fn fields(separator: Separator, row: &str) -> Vec<&str> {
    let mut fields = Vec::new();
    split(separator, row, &mut fields);
    fields
}

/// Of the separators that split the first row, the one that splits most rows as often. Spaces come last,
/// since names hold them.
fn separator(rows: &[&str]) -> Separator {
    let has_decimal_comma = |row| {
        matches!(fields(Separator::Space, row)[..], [one, other, weight] if !one.contains([',', ';'])
            && !other.contains([',', ';']) && Number::parse(weight, DecimalMark::Comma).is_some())
    };
    let splits_first = |&separator: &Separator| {
        let first = fields(separator, rows[0]);
        let filled = first.iter().filter(|field| !field.is_empty() && dictionary_start(field).is_none());
        // In `,people` the first column has no name, but a tab there may only indent the row.
        let is_after_index = first.first() == Some(&"") && width(&first) > 1 && separator != Separator::Tab;
        (filled.count() > 1 || is_after_index)
            && !(separator == Separator::Comma && rows.iter().copied().all(has_decimal_comma))
    };
    let agreeing = |&separator: &Separator| {
        let count = fields(separator, rows[0]).len();
        rows.iter().filter(|row| fields(separator, row).len() == count).count()
    };
    // The last wins a tie.
    let marks = [Separator::Comma, Separator::Semicolon, Separator::Tab];
    let fallback = || marks.into_iter().find(|&mark| rows[0].ends_with(char::from(mark as u8)));
    let best = marks.into_iter().filter(splits_first).max_by_key(agreeing);
    // A single column is not split at the spaces in its names.
    best.or(Some(Separator::Space).filter(splits_first)).or_else(fallback).unwrap_or(Separator::Tab)
}
