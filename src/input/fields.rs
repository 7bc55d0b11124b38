//! Splits text into records and fields, finds out what separates them, and tells what a field looks like.
//!
//! A quote that is never closed is an ordinary character, so that it can't swallow the rest of a file.

use super::number::{DecimalMark, Number};
use crate::text::is_digits;

/// The most bytes that may stand between two quotes.
pub(super) const MAX_QUOTED: usize = 1 << 20;

/// How many fields of a record are looked at to find the separator.
const SAMPLE: usize = 50;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[repr(u8)]
pub(crate) enum Separator {
    Tab = b'\t',
    Semicolon = b';',
    Comma = b',',
    Pipe = b'|',
    /// Any run of spaces and tabs.
    Space = b' ',
}

impl Separator {
    /// Of two that fit a record equally well, the earlier wins: `1,5;2` has two fields.
    const ALL: [Self; 5] = [Self::Tab, Self::Semicolon, Self::Comma, Self::Pipe, Self::Space];

    /// The separator that a first line such as Excel's `sep=;` names.
    pub(crate) fn named_by(line: &str) -> Option<Self> {
        let (key, value) = line.split_at_checked(4)?;
        let is_named = |separator: &Self| value.as_bytes() == [*separator as u8];
        if key.eq_ignore_ascii_case("sep=") { Self::ALL.into_iter().find(is_named) } else { None }
    }

    /// The separator that finds numbers in most of `records`. `mark` is the decimal mark, if it is known.
    pub(crate) fn find(records: &[&str], mark: Option<DecimalMark>) -> Self {
        let commas_separate = mark != Some(DecimalMark::Comma) || !has_commas_only_in_numbers(records);
        let mut votes = [0; Self::ALL.len()];
        let mut best = Self::ALL.len() - 1;
        for choice in records.iter().filter_map(|record| vote(record, commas_separate)) {
            votes[choice] += 1;
            // Titles come first, so a later record breaks a tie.
            if votes[choice] >= votes[best] {
                best = choice;
            }
        }
        Self::ALL[best]
    }

    /// The fields of `record`, trimmed, with their quotes.
    pub(crate) fn split(self, record: &str) -> impl Iterator<Item = &str> + Clone {
        Fields { separator: self, rest: Some(record) }
    }
}

#[derive(Clone)]
struct Fields<'a> {
    separator: Separator,
    rest: Option<&'a str>,
}

impl<'a> Iterator for Fields<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        let has_spaces = self.separator == Separator::Space;
        let ends = if has_spaces { [b' ', b'\t'] } else { [self.separator as u8; 2] };
        loop {
            let text = if has_spaces { self.rest?.trim_ascii_start() } else { self.rest? };
            let end = find_unquoted(text, ends);
            self.rest = end.map(|end| &text[end + 1..]);
            let field = &text[..end.unwrap_or(text.len())];
            // Most fields need no trimming, which bytes show faster than characters do.
            let is_trim = matches!(field.as_bytes(), [b'!'..=b'~'] | [b'!'..=b'~', .., b'!'..=b'~']);
            let field = if is_trim { field } else { field.trim() };
            if !has_spaces || !field.is_empty() {
                return Some(field);
            }
        }
    }
}

/// The lines of `text`. A line break between quotes does not end one.
pub(crate) fn records(text: &str) -> Records<'_> {
    Records(text)
}

#[derive(Clone)]
pub(crate) struct Records<'a>(&'a str);

impl<'a> Iterator for Records<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        if self.0.is_empty() {
            return None;
        }
        let (record, rest) = self.0.split_at(record_length(self.0).unwrap_or(self.0.len()));
        self.0 = rest.strip_prefix("\r\n").or(rest.get(1..)).unwrap_or(rest);
        Some(record)
    }
}

/// The length of the first record of `text`, if a line break ends it.
pub(super) fn record_length(text: &str) -> Option<usize> {
    find_unquoted(text, [b'\n', b'\r'])
}

/// The first of `ends` that is outside quotes.
#[inline]
fn find_unquoted(text: &str, ends: [u8; 2]) -> Option<usize> {
    let bytes = text.as_bytes();
    let mut at = 0;
    loop {
        at += bytes[at..].iter().position(|&byte| byte == ends[0] || byte == ends[1] || byte == b'"')?;
        if bytes[at] != b'"' {
            return Some(at);
        }
        let opens = at == 0 || is_boundary(bytes[at - 1]);
        at += if opens { quoted_length(&bytes[at..]).unwrap_or(1) } else { 1 };
    }
}

fn is_boundary(byte: u8) -> bool {
    matches!(byte, b';' | b',' | b'|') || byte.is_ascii_whitespace()
}

/// The length of the quoted field that starts `bytes`, if its closing quote ends a field.
fn quoted_length(bytes: &[u8]) -> Option<usize> {
    let mut at = 1;
    loop {
        at += bytes.get(at..bytes.len().min(MAX_QUOTED))?.iter().position(|&byte| byte == b'"')? + 1;
        match bytes.get(at) {
            Some(b'"') => at += 1,
            next => return next.is_none_or(|&byte| is_boundary(byte)).then_some(at),
        }
    }
}

/// Which separator finds numbers in `record`, and leaves the least text.
fn vote(record: &str, commas_separate: bool) -> Option<usize> {
    let mut best = None;
    let mut least_penalty = usize::MAX;
    for (choice, &separator) in Separator::ALL.iter().enumerate() {
        let is_absent = separator != Separator::Space && !record.contains(char::from(separator as u8));
        if is_absent || (separator == Separator::Comma && (!commas_separate || has_decimal_commas(record))) {
            continue;
        }
        let mut fields = 0;
        let mut texts = 0;
        let mut values = 0;
        for field in separator.split(record).take(SAMPLE) {
            fields += 1;
            match kind(field) {
                Kind::Value => values += 1,
                Kind::Name | Kind::Other => texts += 1,
                Kind::Empty => {}
            }
        }
        // A wide row may start with many blanks.
        let has_values = values > 0 || (separator != Separator::Space && texts == 0 && fields == SAMPLE);
        // Tabs that stand only at the ends of the record lose a tie.
        let only_pads = separator == Separator::Tab && !record.trim().contains('\t');
        let penalty = 2 * texts + usize::from(only_pads);
        if fields > 1 && has_values && penalty < least_penalty {
            best = Some(choice);
            least_penalty = penalty;
        }
    }
    best
}

/// Whether there are commas inside words, and each could be a decimal mark.
fn has_commas_only_in_numbers(records: &[&str]) -> bool {
    let mut has_commas = false;
    for record in records {
        for word in record.split([' ', '\t', ';', '|']).take(SAMPLE) {
            let word = unquoted(word).trim_end_matches(',');
            if word.contains(',') {
                if Number::parse(word, DecimalMark::Comma).is_none() {
                    return false;
                }
                has_commas = true;
            }
        }
    }
    has_commas
}

/// Whether `record` has semicolons, and at most one comma between two of them, as in `north;1,5`.
fn has_decimal_commas(record: &str) -> bool {
    let is_decimal = |(_, places): (&str, &str)| !places.contains(',') && !places.starts_with(' ');
    let mut parts = record.split(';').take(SAMPLE);
    record.contains(';')
        && !record.contains('"')
        && parts.all(|part| part.split_once(',').is_none_or(is_decimal))
}

/// How R, pandas, numpy, JSON and spreadsheets write that a value is missing.
const MISSING: [&str; 8] = ["na", "nan", "-nan", "n/a", "#n/a", "<na>", "null", "none"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Empty,
    /// A number, `#`, `.`, or a word for a missing value.
    Value,
    /// Text that has a letter before any digit.
    Name,
    /// Any other text. It may be a damaged number: `1O`, `$5`, `#REF!`.
    Other,
}

impl Kind {
    pub(crate) fn is_text(self) -> bool {
        matches!(self, Self::Name | Self::Other)
    }
}

pub(crate) fn kind(field: &str) -> Kind {
    if is_digits(field) {
        return if field.is_empty() { Kind::Empty } else { Kind::Value };
    }
    let field = unquoted(field);
    let is_number = |mark| Number::parse(field, mark).is_some();
    if field.is_empty() {
        Kind::Empty
    } else if matches!(field, "#" | ".")
        || is_missing(field)
        || is_number(DecimalMark::Point)
        || is_number(DecimalMark::Comma)
    {
        Kind::Value
    } else if is_r_index(field)
        // One malformed byte may be a currency sign. Two are a word in another script.
        || field.starts_with("\u{fffd}\u{fffd}")
        || (field.chars().find(|symbol| symbol.is_alphanumeric()).is_some_and(char::is_alphabetic)
            && !field.starts_with('#')
            && !is_one_of(field.trim_start_matches(['-', '+']), &["inf", "infinity", "true", "false"]))
    {
        Kind::Name
    } else {
        Kind::Other
    }
}

/// `field` without the quotes and spaces around it. Doubled quotes inside it stay doubled.
pub(crate) fn unquoted(field: &str) -> &str {
    let field = field.trim();
    let inside = |quote| field.strip_prefix(quote)?.strip_suffix(quote);
    inside('"').or_else(|| inside('\'')).map_or(field, str::trim)
}

/// Whether `field` is how R prints the number of a row or a column: `[2,]` or `[,2]`.
fn is_r_index(field: &str) -> bool {
    let inside = field.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
    inside.and_then(|inside| inside.strip_prefix(',').or(inside.strip_suffix(','))).is_some_and(is_digits)
}

pub(crate) fn is_missing(word: &str) -> bool {
    is_one_of(word, &MISSING)
}

pub(crate) fn is_one_of(word: &str, words: &[&str]) -> bool {
    words.iter().any(|known| word.eq_ignore_ascii_case(known))
}

/// Whether `text` has two letters running, so that it is more than a number with one typo.
pub(crate) fn has_word(text: &str) -> bool {
    for part in text.split([' ', '\t', ',', ';', '|', '"']) {
        // A stray letter beside the `e` of a number, as in `1.4eq02`, makes no word.
        if matches!(part.as_bytes(), [b'0'..=b'9', .., b'0'..=b'9']) && part.contains(['e', 'E']) {
            continue;
        }
        let mut follows_letter = false;
        for symbol in part.chars() {
            let is_letter = symbol.is_alphabetic() || symbol == '\u{fffd}';
            if is_letter && follows_letter {
                return true;
            }
            follows_letter = is_letter;
        }
    }
    is_r_index(text.trim())
}
