//! What the text formats share: splitting into rows, and errors that give a line and a column.

use crate::Error;

/// The most characters of the input that an error message quotes.
const QUOTED_CHARS: usize = 24;

/// The most characters of a name that a message quotes. Two names may differ only at their ends.
const QUOTED_NAME_CHARS: usize = 100;

/// With more decimal places than this, a number is written with an exponent, not with its zeros.
#[cfg(feature = "svg")]
const MOST_WRITTEN_DECIMALS: u32 = 20;

/// The rows of `text`, trimmed. A line break or `/` ends a row, and blank rows are skipped.
pub(crate) fn rows(text: &str) -> impl Iterator<Item = &str> + Clone {
    untrimmed_rows(text).map(str::trim).filter(|row| !row.is_empty())
}

/// The rows of `text` as they stand, blank ones included.
pub(crate) fn untrimmed_rows(text: &str) -> impl Iterator<Item = &str> + Clone {
    text.strip_prefix('\u{feff}').unwrap_or(text).split(['\n', '\r', '/'])
}

/// Whether `word` has nothing but ASCII digits. That is true of an empty word too.
#[inline]
pub(crate) fn is_digits(word: &str) -> bool {
    word.bytes().all(|byte| byte.is_ascii_digit())
}

/// A line of a file, or several in a row. Fields are kept as slices of it, so that an error can work out a field's
/// line and column.
#[derive(Clone, Copy)]
pub(crate) struct Excerpt<'a> {
    /// The line on which the text starts, counted from 1.
    pub number: usize,
    pub text: &'a str,
}

impl Excerpt<'_> {
    /// The line and the column, both counted from 1, at which `part` starts. It is a slice of the text.
    pub(crate) fn place(self, part: &str) -> (usize, usize) {
        let offset = part.as_ptr().addr().wrapping_sub(self.text.as_ptr().addr());
        let before = self.text.get(..offset).unwrap_or_default();
        let before = before.strip_prefix('\u{feff}').unwrap_or(before);
        let breaks = before.matches(['\n', '\r']).count() - before.matches("\r\n").count();
        let column = before.chars().rev().take_while(|symbol| !matches!(symbol, '\n' | '\r')).count() + 1;
        (self.number + breaks, column)
    }

    /// An error at the start of `part`, which is a slice of the text.
    pub(crate) fn error(self, part: &str, message: impl Into<String>) -> Error {
        let mut message = message.into();
        if part.contains(char::REPLACEMENT_CHARACTER) {
            message.push_str("; some of its bytes are not UTF-8, so save the file as CSV in UTF-8");
        }
        let (line, column) = self.place(part);
        Error::Text { line, column, message }
    }
}

/// An error at the start of `part`, which must be a slice of `text`.
pub(crate) fn error_at(text: &str, part: &str, message: impl Into<String>) -> Error {
    let (line, column) = Excerpt { number: 1, text }.place(part);
    Error::Text { line, column, message: message.into() }
}

/// The error for a `row` of `text` whose length differs from the first row's.
pub(crate) fn ragged(text: &str, row: &str, found: usize, expected: usize) -> Error {
    error_at(text, row, ragged_message(found, expected))
}

pub(crate) fn ragged_message(found: usize, expected: usize) -> String {
    format!("this row has {}, but the first row has {expected}", counted(found as u64, "cell"))
}

/// `found` in backticks, cut short if it is long, with invisible characters spelled out.
pub(crate) fn quoted(found: &str) -> String {
    quoted_up_to(found, QUOTED_CHARS)
}

/// The name of a node or a column in backticks, for a message.
pub(crate) fn quoted_name(name: &str) -> String {
    quoted_up_to(&name.replace('`', "'"), QUOTED_NAME_CHARS)
}

fn quoted_up_to(found: &str, most: usize) -> String {
    let mut shown = String::new();
    for symbol in found.chars().take(most) {
        match symbol {
            '"' | '\'' | '\\' => shown.push(symbol),
            _ => shown.extend(symbol.escape_debug()),
        }
    }
    let cut = if found.chars().nth(most).is_some() { "…" } else { "" };
    format!("`{shown}{cut}`")
}

/// A count with its noun in the singular or the plural: "1 cell", "2 cells".
pub(crate) fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Each character of `row`, as a slice of it.
pub(crate) fn characters(row: &str) -> impl Iterator<Item = &str> {
    row.char_indices().map(|(at, symbol)| &row[at..at + symbol.len_utf8()])
}

/// The number of decimal digits of `value`.
pub(crate) fn digit_count(value: u32) -> usize {
    value.checked_ilog10().unwrap_or(0) as usize + 1
}

/// A whole number of units of 10^-`decimals`, as the decimal that it stands for.
#[cfg(feature = "svg")]
pub fn unscaled(number: u64, decimals: u32) -> String {
    if decimals > MOST_WRITTEN_DECIMALS {
        return format!("{number}e-{decimals}");
    }
    let mut digits = format!("{number:0width$}", width = decimals as usize + 1);
    if decimals > 0 {
        digits.insert(digits.len() - decimals as usize, '.');
    }
    digits
}
