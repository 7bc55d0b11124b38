//! `MovingAI` maps.

use super::header::Header;
use crate::grid::Builder;
use crate::text::{characters, counted, error_at, quoted};
use crate::{Error, Grid};

const KEYS: &[&str] = &["height", "width", "type"];

pub(super) fn find(text: &str) -> Option<Header<'_>> {
    let header = Header::new(text, text, KEYS);
    let is_map =
        header.get("type") == Some("octile") || (header.entries.len() > 1 && header.body.starts_with("map"));
    (is_map && header.delimiter.is_none()).then_some(header)
}

pub(super) fn read(header: &Header<'_>) -> Result<Grid, Error> {
    let (text, (rows, cols)) = (header.text, header.shape()?);
    let expected = rows * cols;
    let mut builder = Builder::default();
    for row in header.body.strip_prefix("map").unwrap_or(header.body).split_whitespace() {
        if builder.len() == expected {
            return Err(header.goes_on(row, rows, "row"));
        }
        let found = row.chars().count();
        if found != cols {
            let message =
                format!("this row has {}, but the header says {cols}", counted(found as u64, "cell"));
            return Err(error_at(text, row, message));
        }
        for symbol in characters(row) {
            builder.push(terrain(text, symbol)?)?;
        }
    }
    if builder.len() < expected {
        return Err(header.ends_early(builder.len() / cols, rows, "row"));
    }
    builder.finish(cols)
}

/// Ground and swamp can be walked on. Walls, trees and water can't.
fn terrain(text: &str, symbol: &str) -> Result<Option<u32>, Error> {
    match symbol {
        "." | "G" | "S" => Ok(Some(0)),
        "@" | "O" | "T" | "W" => Ok(None),
        _ => {
            let message =
                format!("expected one of `.GS` (free) or `@OTW` (blocked), but found {}", quoted(symbol));
            Err(error_at(text, symbol, message))
        }
    }
}
