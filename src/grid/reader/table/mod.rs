//! Rows of values with separators: CSV and its relatives, and what a grid prints.
//!
//! A line or a column is passed over only if it could not be data. What has the shape of an index, of
//! coordinates or of totals, and is unlike the lines beside it, is refused until an option settles it.

mod axes;
mod dialect;
mod index;
mod layout;
mod long;
mod shape;
mod top;
mod totals;
mod wide;

use crate::input::Lines;
use crate::{Error, Grid};
pub(super) use dialect::{Dialect, is_fraction, is_run};
pub(super) use layout::Layout;

pub(super) fn read(layout: &Layout<'_>, lines: &mut Lines<'_>) -> Result<Grid, Error> {
    match layout.columns {
        Some(columns) => long::read(layout, columns, lines),
        None => wide::read(layout, lines),
    }
}
