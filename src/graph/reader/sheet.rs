//! Splits a table of names into rows. Its separator can't be told from numbers, since it may have none.

use super::document::{Document, refuse_other_format};
use crate::Error;
use crate::input::{DecimalMark, Line, Number, Separator, is_one_of, records};
use crate::text::{contains_any, counted};

/// How many rows are looked at to find the separator.
const SAMPLE: usize = 100;

/// Far more than a spreadsheet holds.
const MAX_COLUMNS: usize = 1 << 16;

pub(crate) struct Sheet<'a> {
    document: &'a Document,
    /// From the first row on.
    text: &'a str,
    pub separator: Separator,
    /// The fields of the first row, up to the last that is not empty. There is at least one.
    pub top: Vec<&'a str>,
}

impl<'a> Sheet<'a> {
    pub(crate) fn new(document: &'a Document) -> Result<Self, Error> {
        refuse_other_format(Line {
            number: 1,
            text: records(&document.text).next().unwrap_or(&document.text),
        })
        .map_err(|error| document.labelled(error))?;
        let named = records(&document.text).next().and_then(Separator::named_by);
        let rows = records(&document.text).skip(usize::from(named.is_some()));
        let sample: Vec<&str> = rows.filter(|row| !is_blank(row) && !is_comment(row)).take(SAMPLE).collect();
        let first = *sample.first().ok_or_else(|| document.error_at_end("the file has no rows"))?;
        let separator = named.unwrap_or_else(|| separator(&sample));
        let mut top = Vec::new();
        split(separator, first, &mut top);
        top.truncate(width(&top).max(1));
        if top.is_empty() || top.len() > MAX_COLUMNS {
            return Err(document.error(first, format!("a row must have from 1 to {MAX_COLUMNS} columns")));
        }
        Ok(Self { document, text: &document.text[document.offset(first)..], separator, top })
    }

    /// The column that the first row calls `name`, in either case.
    pub(crate) fn column(&self, name: &str) -> Option<usize> {
        self.top.iter().position(|field| is_one_of(self.document.unescaped(field).trim(), &[name]))
    }

    /// Visits each row, with as many fields as the first has. With `is_csv`, a line that has the form of a
    /// row is one even if it starts with the mark of a comment, unless a space follows the mark.
    pub(crate) fn for_each(
        &self,
        has_header: bool,
        is_csv: bool,
        visit: &mut dyn FnMut(&[&'a str]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let (mut fields, expected) = (Vec::new(), self.top.len());
        for row in records(self.text).skip(usize::from(has_header)).filter(|row| !is_blank(row)) {
            split(self.separator, row, &mut fields);
            let fits = (width(&fields)..=fields.len()).contains(&expected);
            if is_comment(row) && !(is_csv && fits && !row.trim_start()[1..].starts_with(' ')) {
                continue;
            }
            if !fits {
                let found = counted(fields.len() as u64, "field");
                let message = format!("this row has {found}, but the first row has {expected}");
                return Err(self.document.error(row, message));
            }
            visit(&fields[..expected])?;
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

/// Of the separators that split the first row, the one that splits most rows as often. Spaces come last,
/// since names hold them.
fn separator(rows: &[&str]) -> Separator {
    let fields = |separator, row| {
        let mut fields = Vec::new();
        split(separator, row, &mut fields);
        fields
    };
    let has_decimal_comma = |row| {
        matches!(fields(Separator::Space, row)[..], [one, other, weight] if !contains_any(one, b",;")
            && !contains_any(other, b",;") && Number::parse(weight, DecimalMark::Comma).is_some())
    };
    let splits_first = |&separator: &Separator| {
        let first = fields(separator, rows[0]);
        first.iter().filter(|field| !field.is_empty() && dictionary_start(field).is_none()).count() > 1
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
