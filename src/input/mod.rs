//! What every reader of files shares: lines, fields and numbers.
//!
//! [`Lines`] decodes a stream. A [`Separator`] splits a line into fields, which stay slices of it, so that
//! [`Line::error`] can name their place. [`Numbers`] turns fields into whole numbers.

mod fields;
mod lines;
mod number;
mod scale;

pub(crate) use crate::text::is_digits;
pub(crate) use fields::{Kind, Records, Separator, has_word, is_missing, is_one_of, kind, records, unquoted};
pub(crate) use lines::{Line, Lines};
pub use number::DecimalMark;
pub(crate) use number::Number;
pub(crate) use scale::Numbers;
