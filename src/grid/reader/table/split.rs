//! Splits a table into records and fields, and finds out what separates them.

use crate::grid::reader::Reader;
use crate::grid::reader::field::{Kind, kind, unquoted};
use crate::grid::reader::number::{DecimalMark, Number};

/// How many records, and how many fields of each, are looked at to find the separator.
const SAMPLE: usize = 200;

/// Stands for any run of white space.
pub(super) const SPACE: u8 = b' ';

/// The separators. Of two that fit a record equally well, the earlier wins: `1,5;2` has two fields.
const SEPARATORS: [u8; 5] = [b'\t', b';', b',', b'|', SPACE];

/// Some lines of a table, and their separator.
#[derive(Clone, Copy)]
pub(super) struct Table<'a> {
    pub(super) text: &'a str,
    pub(super) separator: u8,
    /// Whether `/` ends a row. It does in a grid typed on one line; in a file it is part of a date.
    pub(super) is_one_line: bool,
    /// A word for a hole, which must not pass for a name.
    no_data: Option<&'a str>,
}

impl<'a> Table<'a> {
    pub(super) fn new(reader: &'a Reader, text: &'a str) -> Self {
        let no_data = reader.no_data.as_deref().filter(|word| matches!(kind(word), Kind::Name | Kind::Other));
        let is_one_line = !text.trim().contains(['\n', '\r']);
        // Excel's way to name the separator.
        if let [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', separator, b'\n' | b'\r', ..] = *text.as_bytes()
        {
            return Self { text: &text[5..], separator, is_one_line, no_data };
        }
        let table = Self { text, separator: SPACE, is_one_line, no_data };
        let commas_separate = reader.mark != Some(DecimalMark::Comma) || !table.has_commas_only_in_numbers();
        let mut votes = [0; SEPARATORS.len()];
        let mut best = SEPARATORS.len() - 1;
        for choice in
            table.records().take(SAMPLE).filter_map(|record| best_separator(record, commas_separate))
        {
            votes[choice] += 1;
            // Titles come first, so a later record breaks a tie.
            if votes[choice] >= votes[best] {
                best = choice;
            }
        }
        Self { separator: SEPARATORS[best], ..table }
    }

    /// Whether there are commas inside words, and each could be a decimal mark.
    fn has_commas_only_in_numbers(self) -> bool {
        let words =
            self.records().take(SAMPLE).flat_map(|record| record.split([' ', '\t', ';', '|']).take(SAMPLE));
        let mut words = words
            .map(|word| unquoted(word).trim_end_matches(','))
            .filter(|word| word.contains(','))
            .peekable();
        words.peek().is_some() && words.all(|word| Number::parse(word, DecimalMark::Comma).is_some())
    }

    /// The lines that are not empty. A line break inside quotes does not end one.
    pub(super) fn records(self) -> impl Iterator<Item = &'a str> + Clone {
        let mut rest = Some(self.text);
        let records = std::iter::from_fn(move || {
            cut(&mut rest, |bytes, at| match bytes[at] {
                b'\n' | b'\r' => true,
                b'/' => self.is_one_line && !bytes.get(at + 1).is_some_and(u8::is_ascii_alphabetic),
                _ => false,
            })
        });
        records.filter(move |record| {
            !record.trim().is_empty() || (self.separator == b'\t' && record.contains('\t'))
        })
    }

    pub(super) fn fields(self, record: &'a str) -> impl Iterator<Item = &'a str> + Clone {
        let is_hole =
            move |field| self.no_data.is_some_and(|word| unquoted(field).eq_ignore_ascii_case(word));
        fields(record, self.separator).map(move |field| if is_hole(field) { "#" } else { field })
    }

    /// The part of the table after `part`, which is a slice of it.
    pub(super) fn after(self, part: &'a str) -> Self {
        self.between(&part[part.len()..], self.text)
    }

    /// The part of the table from the start of `first` to the end of `last`, which are slices of it.
    pub(super) fn between(self, first: &str, last: &str) -> Self {
        let offset = |part: &str| part.as_ptr().addr() - self.text.as_ptr().addr();
        Self { text: &self.text[offset(first)..offset(last) + last.len()], ..self }
    }
}

/// The fields of `record`, trimmed, with their quotes.
fn fields(record: &str, separator: u8) -> impl Iterator<Item = &str> + Clone {
    let is_separator = move |byte| byte == separator || (separator == SPACE && byte == b'\t');
    let mut rest = Some(record);
    std::iter::from_fn(move || cut(&mut rest, |bytes, at| is_separator(bytes[at])))
        .map(str::trim)
        .filter(move |field| separator != SPACE || !field.is_empty())
}

/// Takes from `rest` up to the first ASCII byte outside quotes that `is_end` picks.
fn cut<'a>(rest: &mut Option<&'a str>, is_end: impl Fn(&[u8], usize) -> bool) -> Option<&'a str> {
    let text = rest.take()?;
    let bytes = text.as_bytes();
    let mut at = 0;
    while at < bytes.len() {
        if is_end(bytes, at) {
            *rest = Some(&text[at + 1..]);
            return Some(&text[..at]);
        }
        let opens = bytes[at] == b'"' && (at == 0 || is_boundary(bytes[at - 1]));
        at += if opens { quoted_length(&bytes[at..]).unwrap_or(1) } else { 1 };
    }
    Some(text)
}

fn is_boundary(byte: u8) -> bool {
    SEPARATORS.contains(&byte) || byte.is_ascii_whitespace()
}

/// The length of the quoted field that starts `bytes`, if its closing quote ends a field.
fn quoted_length(bytes: &[u8]) -> Option<usize> {
    let mut at = 1;
    loop {
        at += bytes[at..].iter().position(|&byte| byte == b'"')? + 1;
        match bytes.get(at) {
            Some(b'"') => at += 1,
            next => return next.is_none_or(|&byte| is_boundary(byte)).then_some(at),
        }
    }
}

/// Which separator finds cells in `record`, and leaves the least that is not one.
fn best_separator(record: &str, commas_separate: bool) -> Option<usize> {
    let scores = SEPARATORS.iter().enumerate().filter_map(|(choice, &separator)| {
        fields(record, separator).nth(1)?;
        if separator == b',' && (!commas_separate || has_only_decimal_commas(record)) {
            return None;
        }
        let (mut cells, mut texts) = (0, 0);
        for field in fields(record, separator).take(SAMPLE) {
            match kind(field) {
                Kind::Cell => cells += 1,
                Kind::Name | Kind::Other => texts += 1,
                Kind::Empty => {}
            }
        }
        let only_pads = separator == b'\t' && !record.trim().contains('\t');
        (cells > 0).then_some((texts, only_pads, choice))
    });
    scores.min().map(|(.., choice)| choice)
}

/// Whether `record` has semicolons, and at most one comma between two of them, as in `north;1,5`.
fn has_only_decimal_commas(record: &str) -> bool {
    let is_decimal = |(_, places): (&str, &str)| !places.contains(',') && !places.starts_with(' ');
    let mut parts = record.split(';').take(SAMPLE);
    record.contains(';')
        && !record.contains('"')
        && parts.all(|part| part.split_once(',').is_none_or(is_decimal))
}
