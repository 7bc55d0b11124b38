//! What the text formats share: rows, and errors that name their place.

use crate::Error;

/// The most characters of the input that an error message quotes.
const QUOTED_CHARS: usize = 24;
const QUOTED_NAME_CHARS: usize = 100;

/// A smaller unit is written with an exponent, not with its zeros.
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

/// An error at the start of `part`, which must be a slice of `text`.
pub(crate) fn error_at(text: &str, part: &str, message: impl Into<String>) -> Error {
    let (line, column) = line_and_column(text, part);
    Error::Text { line, column, message: message.into() }
}

/// Where `part`, a slice of `text`, starts. Both numbers count from 1.
fn line_and_column(text: &str, part: &str) -> (usize, usize) {
    let offset = part.as_ptr().addr().wrapping_sub(text.as_ptr().addr());
    let before = text.get(..offset).unwrap_or_default();
    let mut line = 1;
    let mut column = 1;
    let mut previous = ' ';
    for symbol in before.strip_prefix('\u{feff}').unwrap_or(before).chars() {
        match symbol {
            '\n' if previous == '\r' => {}
            '\n' | '\r' => (line, column) = (line + 1, 1),
            _ => column += 1,
        }
        previous = symbol;
    }
    (line, column)
}

/// The error for a `row` of `text` whose length differs from the first row's.
pub(crate) fn ragged(text: &str, row: &str, found: usize, expected: usize) -> Error {
    let cells = counted(found as u64, "cell");
    error_at(text, row, format!("this row has {cells}, but the first row has {expected}"))
}

/// `found` in backticks, cut short if it is long, with invisible characters spelled out.
pub(crate) fn quoted(found: &str) -> String {
    quoted_up_to(found, QUOTED_CHARS)
}

/// The same for a name, which may differ from another only at its end.
pub(crate) fn quoted_name(name: &str) -> String {
    quoted_up_to(&name.replace('`', "'"), QUOTED_NAME_CHARS)
}

fn quoted_up_to(found: &str, most: usize) -> String {
    let mut shown = String::new();
    for symbol in found.chars().take(most) {
        match symbol {
            '"' | '\'' | '\\' => shown.push(symbol),
            _ => shown.push_str(&symbol.escape_debug().to_string()),
        }
    }
    let cut = if found.chars().nth(most).is_some() { "…" } else { "" };
    format!("`{shown}{cut}`")
}

/// "1 cell", "2 cells".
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
