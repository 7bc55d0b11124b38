//! What one field of a file looks like.

use super::number::{DecimalMark, Number, is_digits};

/// How R, pandas, numpy, JSON and spreadsheets write that a value is missing.
const MISSING: [&str; 8] = ["na", "nan", "-nan", "n/a", "#n/a", "<na>", "null", "none"];

/// What spreadsheets and pivot tables call their totals, in some western languages.
#[rustfmt::skip]
const TOTAL_NAMES: [&str; 19] = [
    "total", "totals", "grand total", "sum", "all", "total:", "summe", "gesamt", "gesamtergebnis", "totale",
    "totaal", "totalt", "totaux", "total général", "total general", "somme", "suma", "summa", "soma",
];

/// The most lines that may stand above the first row.
pub(super) const PREAMBLE: usize = 100;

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
        || is_number(DecimalMark::Point)
        || is_number(DecimalMark::Comma)
    {
        Kind::Cell
    } else if is_r_index(field)
        || (field.chars().find(|symbol| symbol.is_alphanumeric()).is_some_and(char::is_alphabetic)
            && !field.starts_with('#')
            && !is_one_of(field.trim_start_matches(['-', '+']), &["inf", "infinity", "true", "false"]))
    {
        Kind::Name
    } else {
        Kind::Other
    }
}

/// Whether `field` is how R prints the number of a row or a column: `[2,]` or `[,2]`.
fn is_r_index(field: &str) -> bool {
    let inside = field.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
    inside.and_then(|inside| inside.strip_prefix(',').or(inside.strip_suffix(','))).is_some_and(is_digits)
}

/// Whether `field` is one number with a sign or a unit: `$4`, `12%`, `5 kg`.
pub(super) fn is_amount(field: &str) -> bool {
    let number = field.trim_matches(|symbol: char| !symbol.is_ascii_digit());
    kind(field) == Kind::Other && kind(number) == Kind::Cell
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

pub(super) fn is_total_name(field: &str) -> bool {
    is_one_of(unquoted(field), &TOTAL_NAMES)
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
        || is_r_index(text.trim())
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

/// The size of the first step, if `fields` are numbers that only rise or only fall, as coordinates do.
pub(super) fn axis_step<'a>(fields: impl Iterator<Item = &'a str> + Clone) -> Option<f64> {
    let values = fields.map(|field| unquoted(field).replace(',', ".").parse().unwrap_or(f64::NAN));
    let mut steps = values.clone().zip(values.skip(1)).map(|(one, next)| next - one);
    let first = steps.clone().next()?;
    steps.all(|step| step * first > 0.0).then_some(first.abs())
}
