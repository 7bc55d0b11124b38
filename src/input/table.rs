//! A table of records whose columns are found by name: an edge list, a table of nodes, or a plan.
//!
//! Such a table may have no numbers, so they can't show its separator or its header, as they do in a grid. The header
//! is the line with the names that the caller expects, and whatever stands above it is a title:
//!
//! ```text
//! Roads of the county      a title
//! km,source,target         the header, if the caller expects `source` and `target`
//! # the ring road          a comment
//! 1.5,Ash,Birch            a row
//! ```

use std::borrow::Cow;
use std::io::Read;

use super::number::{DecimalMark, Number, Numbers};
use super::{Lines, Separator, is_missing, is_number, records, unquoted};
use crate::Error;
use crate::text::{Excerpt, counted, quoted, quoted_name};

/// The longest document, in bytes. It keeps offsets within `u32`.
const MAX_BYTES: usize = 2 << 30;

/// The whole text of a file. Fields are kept as slices of it, so that an error can work out a field's line and column.
pub(crate) struct Document {
    pub text: String,
    /// The number of the text's first line. A Markdown fence may stand above it.
    first_line: usize,
    /// Turns a field into what it says, without quotes and escapes. It follows CSV's rules unless it is replaced.
    pub unescape: fn(&str) -> Cow<'_, str>,
    /// A prefix for error messages, such as "in the table of nodes, ", that says which file is meant when two are read together.
    label: &'static str,
}

impl Document {
    pub(crate) fn read(input: &mut dyn Read, label: &'static str) -> Result<Self, Error> {
        let rest = Lines::new(input, |_| Ok(())).and_then(|lines| lines.into_rest(MAX_BYTES));
        let (first_line, text) = rest.map_err(|error| labelled(label, error))?;
        Ok(Self { text, first_line, unescape: unescape_csv, label })
    }

    pub(crate) fn excerpt(&self) -> Excerpt<'_> {
        Excerpt { number: self.first_line, text: &self.text }
    }

    /// Where `part`, a slice of the text, starts in it.
    pub(crate) fn offset(&self, part: &str) -> usize {
        part.as_ptr().addr() - self.text.as_ptr().addr()
    }

    /// An error at the start of `part`, which is a slice of the text.
    pub(crate) fn error(&self, part: &str, message: impl Into<String>) -> Error {
        self.labelled(self.excerpt().error(part, message))
    }

    /// An error at the end of the last line that is not empty.
    pub(crate) fn error_at_end(&self, message: impl Into<String>) -> Error {
        self.error(&self.text[self.text.trim_end_matches(['\n', '\r']).len()..], message)
    }

    pub(crate) fn labelled(&self, error: Error) -> Error {
        labelled(self.label, error)
    }

    /// A field as the id or the name of a node.
    pub(crate) fn id<'a>(&self, field: &'a str) -> Result<Cow<'a, str>, Error> {
        let id = (self.unescape)(field);
        if id.is_empty() {
            Err(self.error(field, "the id or name of a node is missing"))
        } else if !field.is_ascii() && field.contains(char::REPLACEMENT_CHARACTER) {
            // Two names that differ only in malformed bytes would become one.
            Err(self.error(field, format!("{} can't name a node", quoted_name(&id))))
        } else {
            Ok(id)
        }
    }

    /// A field as a number. `what` names its column.
    pub(crate) fn number(&self, field: &str, what: &str, numbers: &mut Numbers) -> Result<Number, Error> {
        let word = unquoted(field);
        match numbers.parse(word) {
            Ok(Some(number)) => Ok(number),
            Ok(None) if word.is_empty() || is_missing(word) => Err(self.missing(field, what)),
            Ok(None) => Err(self
                .error(field, format!("{} needs a number, but this is {}", quoted_name(what), quoted(word)))),
            Err(message) => Err(self.error(field, message)),
        }
    }

    /// The error for a blank field in the column `what`.
    pub(crate) fn missing(&self, field: &str, what: &str) -> Error {
        self.error(field, format!("a value of {} is missing", quoted_name(what)))
    }

    /// A field as a finite float. `what` names its column.
    pub(crate) fn float(&self, field: &str, what: &str, numbers: &mut Numbers) -> Result<f64, Error> {
        let float = self.number(field, what, numbers)?.to_f64().or_else(|| unquoted(field).parse().ok());
        float
            .filter(|float| float.is_finite())
            .ok_or_else(|| self.error(field, format!("{} is out of range", quoted(unquoted(field)))))
    }
}

fn labelled(label: &str, mut error: Error) -> Error {
    if let Error::Text { message, .. } = &mut error {
        message.insert_str(0, label);
    }
    error
}

pub(crate) fn unescape_csv(field: &str) -> Cow<'_, str> {
    match field.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(inside) if inside.contains('"') => inside.replace("\"\"", "\"").into(),
        inside => inside.unwrap_or(field).into(),
    }
}

/// Where `name` is among `names`: in its own letter case, or else in any. The error is the message for a name that
/// is there twice.
pub(crate) fn find_name(names: &[impl AsRef<str>], name: &str) -> Result<Option<usize>, String> {
    let lowercase = |name| str::chars(name).flat_map(char::to_lowercase);
    let all = 0..names.len();
    let mut found: Vec<usize> = all.clone().filter(|&at| names[at].as_ref() == name).collect();
    if found.is_empty() {
        found.extend(all.filter(|&at| lowercase(names[at].as_ref()).eq(lowercase(name))));
    }
    match found[..] {
        [] | [_] => Ok(found.pop()),
        _ => Err(format!("two columns or attributes are called {}: rename one", quoted_name(name))),
    }
}

/// Says that `owners` have no column `name`, and which they have.
pub(crate) fn no_such_column(owners: &str, name: &str, known: &[impl AsRef<str>]) -> String {
    format!("the {owners} have no column or attribute {}: they have {}", quoted_name(name), listed(known))
}

/// The most names that a message lists. A census file has a few hundred, and its user needs to see them.
const LISTED_NAMES: usize = 200;

/// `names` in backticks, for a message.
pub(crate) fn listed(names: &[impl AsRef<str>]) -> String {
    let shown: Vec<String> = names.iter().take(LISTED_NAMES).map(|name| quoted_name(name.as_ref())).collect();
    match names.len() {
        0 => "none".to_owned(),
        1..=LISTED_NAMES => shown.join(", "),
        count => format!("{} and {} more", shown.join(", "), count - LISTED_NAMES),
    }
}

/// How files in formats that no reader takes begin, in lower case, each with the name of its format.
#[rustfmt::skip]
const OTHER_FORMATS: [(&str, &str); 8] = [
    ("%%matrixmarket", "MatrixMarket"), ("<?xml", "XML"), ("<graphml", "GraphML"), ("*vertices", "Pajek"),
    ("graph [", "GML"), ("graph {", "DOT"), ("digraph ", "DOT"), ("{\"", "JSON"),
];

/// Refuses a file whose first line shows that it is neither METIS nor an edge list.
pub(crate) fn refuse_other_format(line: Excerpt<'_>) -> Result<(), Error> {
    let text = line.text.trim();
    let shows = |sign: &str| text.get(..sign.len()).is_some_and(|start| start.eq_ignore_ascii_case(sign));
    let format = match OTHER_FORMATS.iter().find(|(sign, _)| shows(sign)) {
        Some((_, format)) => format,
        // A brace shows JSON only if it is alone, because an id may be a GUID in braces.
        None if text == "{" => "JSON",
        None => return Ok(()),
    };
    Err(line.error(&text[..0], format!("this is {format}, and neither METIS nor an edge list")))
}

/// How many rows are looked at to find the separator. More would cost time for each line of a title.
const SAMPLED_ROWS: usize = 100;

/// How many lines of title, not counting comments, may stand above a header. Each costs a pass over the sampled rows.
const MAX_TITLE: usize = 20;

/// The most columns of a table, which is far more than a spreadsheet holds.
const MAX_COLUMNS: usize = 1 << 16;

/// The part of a document from its top line down. The top line is the header, or else the first row.
pub(crate) struct Table<'a> {
    pub document: &'a Document,
    pub separator: Separator,
    pub header: Header,
    /// Whether a line such as `#a b` is a comment even if it has the columns of a row. If not, such a line needs a
    /// space after the `#`.
    pub may_comment_out_rows: bool,
    top_line: &'a str,
    /// The fields of the top line, up to the last that is not empty. There is at least one.
    pub fields: Vec<&'a str>,
    /// The fields of the top line without their quotes.
    pub names: Vec<String>,
}

/// Whether a table's top line is a header, and whether there is a reason to doubt it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Header {
    /// No line has the expected names, and the top line is the first row.
    Absent,
    /// The top line is the header, beyond doubt.
    Plain,
    /// The header starts with the mark of a comment, as numpy writes it, and may be only a comment.
    InComment,
    /// The top line has the expected names, but a line above it has the form of a row, so both may be rows.
    BelowRow,
}

/// A test of whether a table's top line has the column names that the caller expects of a header.
type IsHeader<'a> = dyn Fn(&Table<'_>) -> bool + 'a;

impl<'a> Table<'a> {
    /// The table that starts at the first line whose names `is_header` accepts, or else at the first row. Without
    /// `is_header`, no header is looked for.
    pub(crate) fn find(document: &'a Document, is_header: Option<&IsHeader<'_>>) -> Result<Self, Error> {
        let first_line = records(&document.text).next().unwrap_or(&document.text);
        refuse_other_format(Excerpt { text: first_line, ..document.excerpt() })
            .map_err(|error| document.labelled(error))?;
        let named = Separator::named_by(first_line);
        let lines = records(&document.text).skip(usize::from(named.is_some())).filter(|line| !is_blank(line));
        let mut rows = Vec::new();
        // For each of `rows`, the comment just above it.
        let mut comments = vec![None];
        for line in lines {
            if rows.len() == SAMPLED_ROWS {
                break;
            } else if is_comment(line) {
                comments[rows.len()] = Some(line.trim_start());
            } else {
                rows.push(line);
                comments.push(None);
            }
        }
        if rows.is_empty() {
            return Err(document.error_at_end("the file has no rows"));
        }

        let starting_at = |row: usize| {
            let separator = named.unwrap_or_else(|| separator_between_names(&rows[row..]));
            let mut table = Self::new(document, rows[row], separator);
            table.header = if is_header.is_some_and(|is_header| is_header(&table)) {
                Header::Plain
            } else {
                Header::Absent
            };
            table
        };
        for row in 0..rows.len().min(MAX_TITLE + 1) {
            let table = starting_at(row);
            // A header must also have the same columns as the next line. That rules out a title such as "Roads from Ash to Elm",
            // which contains the column names `from` and `to`.
            let found =
                if table.header == Header::Plain && rows.get(row + 1).is_none_or(|next| table.heads(next)) {
                    Some(table)
                } else {
                    comments[row].and_then(|comment| table.under_comment(comment, is_header?))
                };
            if let Some(mut table) = found {
                if rows[..row].iter().any(|title| table.could_have_row(title)) {
                    table.header = Header::BelowRow;
                }
                return Ok(table);
            }
        }
        // No header fits the rows below it. A first line with the expected names is still taken for one, so that
        // the error names the mismatch.
        Ok(starting_at(0))
    }

    fn new(document: &'a Document, top_line: &'a str, separator: Separator) -> Self {
        let mut fields = fields(separator, top_line);
        fields.resize(width(&fields).max(1), &top_line[..0]);
        let names = fields.iter().map(|field| unescape_csv(field).trim().to_owned()).collect();
        Self {
            document,
            separator,
            header: Header::Plain,
            may_comment_out_rows: false,
            top_line,
            fields,
            names,
        }
    }

    /// This table with `comment`, the line above it, as its header, if that line is one.
    fn under_comment(&self, comment: &'a str, is_header: &IsHeader<'_>) -> Option<Self> {
        let has_spaces = self.separator == Separator::Space;
        let mut table = Self::new(self.document, comment[1..].trim_start_matches(' '), self.separator);
        table.header = Header::InComment;
        if !has_spaces && table.fields.len() > 1 && table.fields[0].is_empty() {
            // In `#,u,v` the `#` names an index column, so the line is no comment.
            table = Self::new(self.document, comment, self.separator);
        } else if has_spaces && table.fields.len() + 1 == self.fields.len() {
            // In `# u v` above three columns, the `#` may name an index column too.
            table.fields.insert(0, &comment[..1]);
            table.names.insert(0, comment[..1].to_owned());
        }
        let is_found = (table.header == Header::Plain || is_header(&table)) && table.heads(self.top_line);
        is_found.then_some(table)
    }

    /// Whether a row with these fields has the table's columns. Spreadsheets pad rows with empty fields.
    fn fits(&self, fields: &[&str]) -> bool {
        (width(fields)..=fields.len()).contains(&self.fields.len())
    }

    /// Whether the line `row` has the columns of the top line.
    fn heads(&self, row: &str) -> bool {
        // A top line of one field shows no separator, so use `row`'s own. Split by the wrong one, a row of several fields would
        // look like one, and so match the top line.
        let separator = if self.fields.len() == 1 { separator_between_names(&[row]) } else { self.separator };
        self.fits(&fields(separator, row))
    }

    /// Whether `title`, a line above the header, has the columns of a row. A title padded with empty fields does not.
    fn could_have_row(&self, title: &str) -> bool {
        let fields = fields(self.separator, title);
        self.fits(&fields) && width(&fields) >= self.fields.len().min(2)
    }

    /// Whether the top line has this name, in any letter case.
    pub(crate) fn has(&self, name: &str) -> bool {
        find_name(&self.names, name) != Ok(None)
    }

    /// Whether a field of the top line is a number.
    pub(crate) fn has_number(&self) -> bool {
        self.fields.iter().any(|field| is_number(field))
    }

    /// The column that the header calls `name`, if there is one.
    pub(crate) fn column(&self, name: &str) -> Result<Option<usize>, Error> {
        find_name(&self.names, name).map_err(|message| self.error(message))
    }

    /// The column that the header calls `name`. `owners` says in the error what the rows are, such as "nodes".
    pub(crate) fn require(&self, owners: &str, name: &str) -> Result<usize, Error> {
        self.column(name)?.ok_or_else(|| self.error(no_such_column(owners, name, &self.names)))
    }

    /// An error at the top line.
    pub(crate) fn error(&self, message: impl Into<String>) -> Error {
        self.document.error(self.top_line, message)
    }

    /// Calls `visit` with the fields of each row, which are as many as the top line has.
    pub(crate) fn for_each(
        &self,
        mut visit: impl FnMut(&[&'a str]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let has_header = self.header != Header::Absent;
        let expected = self.fields.len();
        let text = &self.document.text[self.document.offset(self.top_line)..];
        let mut fields = Vec::new();
        for row in records(text).skip(usize::from(has_header)).filter(|row| !is_blank(row)) {
            split(self.separator, row, &mut fields);
            let fits = self.fits(&fields);
            if is_comment(row)
                && (self.may_comment_out_rows || !fits || row.trim_start()[1..].starts_with(' '))
            {
                continue;
            }
            let message = if !fits {
                let found = counted(fields.len() as u64, "field");
                let (top, _) = self.document.excerpt().place(self.top_line);
                format!(
                    "this row has {found}, but line {top} has {expected}: give both the same columns, or start a \
                     title or a note with `# `"
                )
            } else if expected > MAX_COLUMNS {
                format!("a row may have at most {MAX_COLUMNS} columns")
            } else if has_header && expected > 1 && fields[..expected] == self.fields {
                "this row repeats the header: delete it, or put its fields in quotes if it is data".to_owned()
            } else {
                visit(&fields[..expected])?;
                continue;
            };
            return Err(self.document.error(row, message));
        }
        Ok(())
    }
}

fn is_blank(row: &str) -> bool {
    row.chars().all(|symbol| symbol.is_whitespace() || matches!(symbol, ',' | ';'))
}

fn is_comment(row: &str) -> bool {
    row.trim_start().starts_with(['#', '%'])
}

/// The number of fields up to the last that is not empty.
fn width(fields: &[&str]) -> usize {
    fields.iter().rposition(|field| !field.is_empty()).map_or(0, |last| last + 1)
}

/// Where the Python dictionary starts with which networkx ends an edge, if `row` has one.
fn dictionary_start(row: &str) -> Option<usize> {
    if row.trim_end().ends_with('}') { row.find("{'").or_else(|| row.find("{}")) } else { None }
}

/// Puts the fields of `row` in `fields`. A Python dictionary is one field. Where spaces separate, a `#` on its own
/// starts a comment.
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

/// Guesses the separator: of those that split the first of `rows`, the one that gives the most rows as many fields
/// as the first. Spaces are the last resort, since names may contain them.
fn separator_between_names(rows: &[&str]) -> Separator {
    // The comma in `a b 1,5` is a decimal mark.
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
    // Of separators that split as many rows, the last in this list wins.
    let marks = [Separator::Comma, Separator::Semicolon, Separator::Tab];

    let best = marks.into_iter().filter(splits_first).max_by_key(agreeing);
    match best {
        Some(best) => best,
        None if splits_first(&Separator::Space) => Separator::Space,
        // The table has one column. Choose a separator other than the space, so that a name such as `New York` stays one field.
        None => marks
            .into_iter()
            .find(|&mark| rows[0].ends_with(char::from(mark as u8)))
            .unwrap_or(Separator::Tab),
    }
}
