//! What one field of a file looks like.

use super::number::{Mark, Number, is_digits};

/// How R, pandas, numpy, JSON and spreadsheets write that a value is missing.
const MISSING: [&str; 8] = ["na", "nan", "-nan", "n/a", "#n/a", "<na>", "null", "none"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Empty,
    /// A number, a hole, or a word for a missing value.
    Cell,
    /// Text that has a letter before any digit.
    Name,
    /// Any other text. It may be a damaged number: `1O`, `$5`, `#REF!`.
    Other,
}

pub(super) fn kind(field: &str) -> Kind {
    let field = unquoted(field);
    let is_number = |mark| Number::parse(field, mark).is_some();
    if field.is_empty() {
        Kind::Empty
    } else if is_digits(field)
        || matches!(field, "#" | ".")
        || is_missing(field)
        || is_number(Mark::Point)
        || is_number(Mark::Comma)
    {
        Kind::Cell
    } else if field.chars().find(|symbol| symbol.is_alphanumeric()).is_some_and(char::is_alphabetic)
        && !field.starts_with('#')
        && !is_one_of(field.trim_start_matches(['-', '+']), &["inf", "infinity", "true", "false"])
    {
        Kind::Name
    } else {
        Kind::Other
    }
}

/// `field` without the quotes and spaces around it.
pub(super) fn unquoted(field: &str) -> &str {
    let field = field.trim();
    let inside = |quote| field.strip_prefix(quote)?.strip_suffix(quote);
    inside('"').or_else(|| inside('\'')).map_or(field, str::trim)
}

pub(super) fn is_quoted(field: &str) -> bool {
    field.starts_with('"')
}

pub(super) fn is_missing(word: &str) -> bool {
    is_one_of(word, &MISSING)
}

pub(super) fn is_one_of(word: &str, words: &[&str]) -> bool {
    words.iter().any(|known| word.eq_ignore_ascii_case(known))
}

/// Whether `text` has two letters running, which one slip of a finger does not give.
pub(super) fn has_word(text: &str) -> bool {
    // Except beside the `e` of a number, as in `1.4eq02`.
    let is_digit = |symbol: char| symbol.is_ascii_digit();
    text.split([' ', '\t', ',', ';', '|', '"'])
        .filter(|part| !(part.starts_with(is_digit) && part.ends_with(is_digit) && part.contains(['e', 'E'])))
        .flat_map(|part| part.split(|symbol: char| !symbol.is_alphabetic()))
        .any(|letters| letters.chars().nth(1).is_some())
}

/// Whether two names are of one series: `V1` and `V2`, `a` and `b`, `row A` and `row B`.
pub(super) fn are_siblings(first: &str, second: &str) -> bool {
    fn stem(name: &str) -> &str {
        let name = unquoted(name);
        let stem = name.trim_end_matches(|symbol: char| symbol.is_ascii_digit());
        if stem.len() < name.len() { stem } else { name.strip_suffix(|_| true).unwrap_or(name) }
    }
    stem(first) == stem(second)
}

/// The first number and the length, if `fields` count up in ones.
pub(super) fn counting<'a>(mut fields: impl Iterator<Item = &'a str>) -> Option<(u64, u64)> {
    let value = |field| unquoted(field).parse::<u32>().ok().map(u64::from);
    let start = value(fields.next()?)?;
    let length =
        fields.try_fold(1, |length, field| (value(field)? == start + length).then_some(length + 1))?;
    Some((start, length))
}
