//! The value that a file has where there is no cell.

use super::number::{DecimalMark, Number};

pub(super) struct NoData<'a> {
    word: &'a str,
    number: Option<Number>,
    mark: DecimalMark,
}

impl<'a> NoData<'a> {
    pub(super) fn new(word: &'a str, mark: DecimalMark) -> Self {
        Self { word, number: Number::parse(word, mark).or(Number::parse(word, DecimalMark::Point)), mark }
    }

    pub(super) fn matches(&self, word: &str) -> bool {
        let is_same = |own: Number| {
            // Cells may be 32-bit floats, printed in full. A value that a cell can hold must match exactly.
            let is_no_value = own.negative || own.magnitude() > 10;
            Number::parse(word, self.mark)
                .is_some_and(|found| found == own || (is_no_value && found.is_near(own)))
        };
        word.eq_ignore_ascii_case(self.word) || self.number.is_some_and(is_same)
    }
}
