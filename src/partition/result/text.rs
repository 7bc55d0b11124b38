//! The text of a [`Partition`].

use std::fmt::{self, Write};
use std::iter;
use std::str::FromStr;

use super::Partition;
use crate::grid::{Builder, Grid, area, parse_value};
use crate::partition::graph::Map;
use crate::text::{digit_count, error_at, quoted, ragged, rows};
use crate::{Error, Graph};

/// A group's number as letters: `a` to `z`, then `aa`, `ab`, ...
pub struct Letters(pub usize);

impl Letters {
    fn parse(letters: &str) -> Self {
        let from_one = letters.bytes().fold(0_usize, |number, letter| {
            number.saturating_mul(26).saturating_add(usize::from(letter - b'a') + 1)
        });
        Self(from_one - 1)
    }

    fn len(&self) -> usize {
        iter::successors(Some(self.0), |number| (number / 26).checked_sub(1)).count()
    }
}

impl fmt::Display for Letters {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0 >= 26 {
            Self(self.0 / 26 - 1).fmt(f)?;
        }
        f.write_char(char::from(b'a' + (self.0 % 26) as u8))
    }
}

impl<M: Map> fmt::Display for Partition<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.map().as_graph() {
            Some(graph) => write_nodes(graph, self.raw_labels(), f),
            None => write_cells(self.values(), self.raw_labels(), f),
        }
    }
}

fn write_nodes(graph: &Graph, labels: &[u32], f: &mut fmt::Formatter<'_>) -> fmt::Result {
    for (node, &group) in labels.iter().enumerate() {
        let (name, value) = graph.name(node).zip(graph.get(node)).unwrap_or_default();
        let start = if node == 0 { "" } else { "\n" };
        write!(f, "{start}{} {value}{}", name.replace(char::is_control, " "), Letters(group as usize))?;
    }
    Ok(())
}

fn write_cells(grid: &Grid, labels: &[u32], f: &mut fmt::Formatter<'_>) -> fmt::Result {
    let entries = labels.iter().enumerate().map(|(index, &label)| grid.at(index).zip(Some(label as usize)));
    let width_of = |entry: Option<(u32, usize)>| {
        entry.map_or(1, |(value, group)| digit_count(value) + Letters(group).len())
    };
    let width = entries.clone().map(width_of).max().unwrap_or(0);
    for (index, entry) in entries.enumerate() {
        if index > 0 {
            f.write_char(if index % grid.cols() == 0 { '\n' } else { ' ' })?;
        }
        (width_of(entry)..width).try_for_each(|_| f.write_char(' '))?;
        match entry {
            Some((value, group)) => write!(f, "{value}{}", Letters(group))?,
            None => f.write_char('#')?,
        }
    }
    Ok(())
}

impl FromStr for Partition {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let first = rows(text).next().unwrap_or_default();
        let row_count = rows(text).count();
        let mut cols = entries(first).count();
        let mut builder = Builder::with_capacity(area(row_count, cols)?);
        let mut labels = Vec::new();
        for row in rows(text) {
            let mut found = 0;
            for entry in entries(row) {
                let (value, group) = parse_entry(text, entry)?.unzip();
                found += 1;
                if found <= cols {
                    builder.push(value)?;
                    labels.push(group);
                }
            }
            if found != cols {
                return Err(ragged(text, row, found, cols));
            }
        }
        if row_count == 1 && !first.contains(is_separator) {
            if cols.isqrt().pow(2) != cols {
                let message = format!(
                    "a run of {cols} cells is not a square: end each row with `/`, or put spaces \
                     between the cells of a single row"
                );
                return Err(error_at(text, first, message));
            }
            cols = cols.isqrt();
        }
        let grid: Grid = builder.finish(cols)?;
        Self::from_labels(&grid, labels).map_err(|error| place_gap(text, error))
    }
}

/// Points a skipped group number at the first cell of a later group.
fn place_gap(text: &str, error: Error) -> Error {
    let Error::SkippedGroup { group } = error else { return error };
    let is_later = |entry: &&str| matches!(parse_entry(text, entry), Ok(Some((_, other))) if other > group);
    let entry = rows(text).flat_map(entries).find(is_later).unwrap_or(text);
    let message = format!(
        "found {}, but no cell is in group `{}`: letter the groups from `a`, without gaps",
        quoted(entry),
        Letters(group)
    );
    error_at(text, entry, message)
}

fn is_separator(symbol: char) -> bool {
    symbol.is_whitespace() || matches!(symbol, ',' | ';')
}

/// The cells of a row. One ends at a separator, after a hole, or after its letters.
fn entries(mut row: &str) -> impl Iterator<Item = &str> {
    iter::from_fn(move || {
        row = row.trim_start_matches(is_separator);
        let mut previous = row.chars().next()?;
        let is_end = |&(_, symbol): &(usize, char)| {
            let done = previous == '#' || previous.is_ascii_lowercase() && !symbol.is_ascii_lowercase();
            previous = symbol;
            done || is_separator(symbol)
        };
        let end = row.char_indices().skip(1).find(is_end).map_or(row.len(), |(end, _)| end);
        let entry;
        (entry, row) = row.split_at(end);
        Some(entry)
    })
}

/// A cell's value and group, or `None` for a hole.
fn parse_entry(text: &str, entry: &str) -> Result<Option<(u32, usize)>, Error> {
    if entry == "#" {
        return Ok(None);
    }
    let value = entry.trim_end_matches(|symbol: char| symbol.is_ascii_lowercase());
    let letters = &entry[value.len()..];
    if !value.is_empty()
        && !letters.is_empty()
        && let Some(value) = parse_value(text, value)?
    {
        return Ok(Some((value, Letters::parse(letters).0)));
    }
    let message = format!(
        "expected a value and its group's letters, such as `7a`, or `#`, but found {}",
        quoted(entry)
    );
    Err(error_at(text, entry, message))
}
