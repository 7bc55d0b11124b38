//! Formats that state their size in a header: ESRI ASCII rasters and `MovingAI` maps.

use super::Reader;
use super::cells::Cells;
use super::field::is_one_of;
use super::number::{Mark, Number, is_digits};
use crate::grid::{Builder, area};
use crate::text::{characters, counted, error_at, quoted};
use crate::{Error, Grid};

const RASTER_KEYS: [&str; 11] = [
    "ncols",
    "nrows",
    "xllcorner",
    "yllcorner",
    "xllcenter",
    "yllcenter",
    "cellsize",
    "dx",
    "dy",
    "nodata_value",
    "nodata",
];

/// The keys that say where a raster lies.
const PLACE_KEYS: [&str; 7] = ["xllcorner", "xllcenter", "yllcorner", "yllcenter", "cellsize", "dx", "dy"];

const MAP_KEYS: [&str; 3] = ["type", "height", "width"];

/// What the format takes for no data when the header does not say.
const DEFAULT_NO_DATA: &str = "-9999";

/// Lines of a key and a value, and the text after them.
struct Header<'a> {
    text: &'a str,
    entries: Vec<(&'a str, &'a str)>,
    body: &'a str,
}

impl<'a> Header<'a> {
    /// Ends before the first line that is not a new one of `keys` with a value.
    fn new(text: &'a str, keys: &[&str]) -> Self {
        let mut header = Self { text, entries: Vec::new(), body: text.trim_start() };
        loop {
            let (line, rest) =
                header.body.split_at(header.body.find(['\n', '\r']).unwrap_or(header.body.len()));
            match line.trim().split_once(char::is_whitespace) {
                Some((key, value)) if is_one_of(key, keys) && header.get(key).is_none() => {
                    header.entries.push((key, value.trim()));
                    header.body = rest.trim_start();
                }
                _ => return header,
            }
        }
    }

    fn get(&self, key: &str) -> Option<&'a str> {
        self.entries.iter().find(|entry| entry.0.eq_ignore_ascii_case(key)).map(|entry| entry.1)
    }

    fn size(&self, key: &str) -> Result<usize, Error> {
        match self.get(key) {
            Some(value) if is_digits(value) => Ok(value.parse().unwrap_or(usize::MAX)),
            Some(value) => {
                let message = format!("expected a whole number after `{key}`, but found {}", quoted(value));
                Err(error_at(self.text, value, message))
            }
            None => {
                Err(error_at(self.text, self.body, format!("the header ends here without `{key}`: add it")))
            }
        }
    }

    fn ends_early(&self, found: usize, expected: usize, noun: &str) -> Error {
        let text = self.text.trim_end();
        let found = counted(found as u64, noun);
        let message =
            format!("the file ends after {found}, but its header promises {expected}: is it cut off?");
        error_at(text, &text[text.len()..], message)
    }

    fn goes_on(&self, extra: &str, expected: usize, noun: &str) -> Error {
        let expected = counted(expected as u64, noun);
        let message =
            format!("{} is past the {expected} that the header promises: correct the header", quoted(extra));
        error_at(self.text, extra, message)
    }
}

pub(super) fn is_raster(text: &str) -> bool {
    let header = Header::new(text, &RASTER_KEYS);
    // A table's columns may be named `ncols` and `nrows`.
    header.entries.len() > 1 || header.get("ncols").or(header.get("nrows")).is_some_and(is_digits)
}

pub(super) fn read_raster(reader: &Reader, text: &str) -> Result<Grid, Error> {
    let header = Header::new(text, &RASTER_KEYS);
    let cols = header.size("ncols")?;
    let expected = area(header.size("nrows")?, cols)?;
    // GIS programs follow the locale's decimal mark, and never separate thousands.
    let mark =
        if header.body.contains(',') && !header.body.contains('.') { Mark::Comma } else { Mark::Point };
    let no_data = header.get("nodata_value").or(header.get("nodata")).unwrap_or(DEFAULT_NO_DATA);
    let no_number = Number::parse(no_data, mark).or(Number::parse(no_data, Mark::Point));
    let mut cells = Cells::new(reader, text, Some(mark));
    for word in header.body.split_whitespace() {
        if cells.len() == expected {
            return Err(header.goes_on(word, expected, "value"));
        }
        if word.eq_ignore_ascii_case(no_data)
            || (no_number.is_some() && Number::parse(word, mark) == no_number)
        {
            cells.push_hole()?;
        } else {
            cells.push(word)?;
        }
    }
    if cells.len() < expected {
        return Err(header.ends_early(cells.len(), expected, "value"));
    }
    let place = PLACE_KEYS.iter().filter_map(|key| Some(format!("{key} {}\n", header.get(key)?)));
    Ok(cells.finish(cols)?.with_georeference(place.collect()))
}

pub(super) fn is_map(text: &str) -> bool {
    let header = Header::new(text, &MAP_KEYS);
    header.get("type") == Some("octile") || (header.entries.len() > 1 && header.body.starts_with("map"))
}

pub(super) fn read_map(text: &str) -> Result<Grid, Error> {
    let header = Header::new(text, &MAP_KEYS);
    let (rows, cols) = (header.size("height")?, header.size("width")?);
    let expected = area(rows, cols)?;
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
