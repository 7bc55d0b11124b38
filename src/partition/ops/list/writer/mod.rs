//! Keeping the labels of a partition in step with a stack of groups, by writing only those that change.

mod label_writer;
mod lists;
mod masks;

pub use label_writer::LabelWriter;
pub use lists::ListWriter;
pub use masks::MaskWriter;
