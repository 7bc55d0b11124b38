//! Finds a table's decimal mark.

use super::split::SPACE;
use crate::grid::reader::Reader;
use crate::grid::reader::field::unquoted;
use crate::grid::reader::number::{DecimalMark, Number};

/// The reader's mark, or that of the first value that can be read in only one way. `None` if in doubt.
pub(super) fn find<'a>(
    reader: &Reader,
    separator: u8,
    values: impl Iterator<Item = &'a str>,
) -> Option<DecimalMark> {
    if reader.mark.is_some() {
        return reader.mark;
    }
    let mut doubtful = None;
    for value in values.map(unquoted).filter(|value| value.contains(['.', ','])) {
        match (Number::parse(value, DecimalMark::Point), Number::parse(value, DecimalMark::Comma)) {
            (Some(_), None) => return Some(DecimalMark::Point),
            (None, Some(_)) => return Some(DecimalMark::Comma),
            (Some(_), Some(_)) => {
                doubtful.get_or_insert(if value.contains('.') {
                    DecimalMark::Point
                } else {
                    DecimalMark::Comma
                });
            }
            (None, None) => {}
        }
    }
    match (doubtful, separator) {
        // Whoever asks for decimals expects fractions, and only these values could be any.
        (Some(DecimalMark::Comma), b',') if reader.decimals > Some(0) => None,
        (None, _) | (_, b',') | (Some(DecimalMark::Point), SPACE) => Some(DecimalMark::Point),
        // A doubtful value has three places, so whoever asks for fewer does not mean it as a fraction.
        _ => doubtful.filter(|_| reader.decimals >= Some(3)),
    }
}
