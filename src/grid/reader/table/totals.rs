//! Refuses a row or column of totals, which would pass for cells and double every sum.

use super::index::are_siblings;
use super::top::Top;
use crate::input::{Line, is_one_of, unquoted};
use crate::text::quoted;
use crate::{Error, Grid};

/// Totals of one line, of small values, or of lines that the file leaves out show only in their names.
#[rustfmt::skip]
const NAMES: [&str; 20] = [
    "total", "totals", "subtotal", "grand total", "total result", "sum", "all", "summe", "gesamt", "totale",
    "gesamtergebnis", "totaal", "totalt", "totaux", "total général", "total general", "somme", "suma", "summa",
    "soma",
];

/// How many bits of sums must agree, where the lines have names that may mean "total" in some language, and where
/// they don't. Fewer would refuse more tables for a coincidence, and more would miss the totals of small ones.
const NAMED_BITS: u8 = 6;
const UNNAMED_BITS: u8 = 12;

const WAY_OUT: &str = "delete it, or use `keep_totals(true)` if it is cells";

#[derive(Clone)]
pub(super) struct Totals {
    row_bits: u8,
    column_bits: u8,
    /// The rows that are not on the line after the row before, each with its line.
    jumps: Vec<(usize, usize)>,
    rows: usize,
}

/// `None` if the table is not to be checked. Refuses a column by its name.
pub(super) fn plan(top: &Top<'_>, has_labels: bool, width: usize) -> Result<Option<Totals>, Error> {
    let reader = top.pattern.dialect.reader;
    let is_all_cells = reader.header == Some(false) && reader.row_labels == Some(false);
    let has_names = has_labels || top.header.is_some();
    if reader.keep_totals || reader.long || is_all_cells || (!has_names && (top.is_typed() || width == 1)) {
        return Ok(None);
    }
    let names = top.header.map_or_else(Vec::new, |header| top.fields(&header));
    if width > 1 + usize::from(has_labels) {
        names.iter().skip(1).try_for_each(|name| refuse_name(top.head, name, "column"))?;
    }
    let bits = |is_named| if is_named { NAMED_BITS } else { UNNAMED_BITS };
    // In `A,B,C`, no name sets its column apart.
    let is_series =
        top.header.is_some() && are_siblings(&names[usize::from(has_labels && names.len() == width)..]);
    Ok(Some(Totals {
        row_bits: bits(has_names),
        column_bits: bits(has_names && !is_series),
        jumps: Vec::new(),
        rows: 0,
    }))
}

pub(super) fn refuse_name(line: Line<'_>, name: &str, what: &str) -> Result<(), Error> {
    let is_total = is_one_of(unquoted(name).trim_end_matches(':'), &NAMES);
    if is_total {
        Err(line.error(name, format!("the {what} {} looks like totals: {WAY_OUT}", quoted(name))))
    } else {
        Ok(())
    }
}

impl Totals {
    /// Notes that the next row is on this line.
    pub(super) fn add_row(&mut self, line: usize) {
        if self.jumps.last().is_none_or(|&(row, start)| start + self.rows - row != line) {
            self.jumps.push((self.rows, line));
        }
        self.rows += 1;
    }

    pub(super) fn check(&self, grid: &Grid) -> Result<(), Error> {
        let value = |row: usize, col: usize| u64::from(grid.at(row * grid.cols() + col).unwrap_or(0));
        let (row, what) = if let Some(row) = find(grid.rows(), grid.cols(), self.row_bits, value) {
            (row, "this row is the sum of other rows".to_owned())
        } else if let Some(col) = find(grid.cols(), grid.rows(), self.column_bits, |col, row| value(row, col))
        {
            (0, format!("column {} of the cells is the sum of other columns", col + 1))
        } else {
            return Ok(());
        };
        let line = self.jumps.iter().rfind(|jump| jump.0 <= row).map_or(1, |jump| jump.1 + row - jump.0);
        Err(Error::Text { line, column: 1, message: format!("{what}, so it looks like totals: {WAY_OUT}") })
    }
}

/// The line, of `count`, that sums all before it, or the first if it sums some after it. Each has `length` cells,
/// and `value` takes a line and a place in it.
fn find(count: usize, length: usize, least_bits: u8, value: impl Fn(usize, usize) -> u64) -> Option<usize> {
    // For each line, the bits that agree if it is the total, and if it is the last under a total.
    let mut evidence = vec![[Some(0u8); 2]; count];
    for place in 0..length {
        let first = value(0, place);
        let mut sum = 0;
        let mut most = 0;
        for (line, bits) in evidence.iter_mut().enumerate().skip(1) {
            let value = value(line, place);
            bits[0] = agree(bits[0], value, first + sum, most.max(first), line);
            sum += value;
            most = most.max(value);
            bits[1] = agree(bits[1], first, sum, most, line);
        }
        // Most tables show at their first place that no line is a sum.
        evidence.iter().skip(2).flatten().flatten().next()?;
    }
    // The third row of a times table is the sum of two, but it only takes the same step as they do.
    let steps_evenly =
        |from: usize| (0..length).all(|at| value(from, at) + value(from + 2, at) == 2 * value(from + 1, at));
    // After a subtotal, the values fall back. In a table that keeps growing, they don't.
    let is_outgrown =
        |line: usize| line + 1 < count && (0..length).all(|at| value(line + 1, at) > value(line, at));
    let is_enough = |bits: Option<u8>| bits >= Some(least_bits);
    let is_total =
        |&line: &usize| is_enough(evidence[line][0]) && !steps_evenly(line - 2) && !is_outgrown(line);
    let is_first_total = evidence.iter().skip(2).any(|bits| is_enough(bits[1])) && !steps_evenly(0);
    (2..count).rfind(is_total).or(is_first_total.then_some(0))
}

/// `bits` and those of `total`, if it is the `sum` of `terms` values, of which `most` is the greatest.
fn agree(bits: Option<u8>, total: u64, sum: u64, most: u64, terms: usize) -> Option<u8> {
    // Each term may have been rounded, but that counts only where it is small beside the total.
    let slack = (terms as u64).div_ceil(2).min(total / 200);
    // A copy of one value shows nothing.
    let gained =
        if sum > most { (total / (2 * slack + 1)).checked_ilog2().map_or(0, |log| log as u8 + 1) } else { 0 };
    if total.abs_diff(sum) <= slack { Some(bits?.saturating_add(gained)) } else { None }
}
