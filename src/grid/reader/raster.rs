//! ESRI and GRASS ASCII rasters.

use super::Reader;
use super::cells::Cells;
use super::field::{PREAMBLE, has_word, is_one_of};
use super::header::Header;
use super::number::{DecimalMark, is_digits};
use crate::text::{error_at, quoted};
use crate::{Error, Grid};

#[rustfmt::skip]
const ESRI_KEYS: &[&str] = &[
    "nrows", "ncols", "nodata_value", "nodata",
    "xllcorner", "xllcenter", "yllcorner", "yllcenter", "cellsize", "dx", "dy",
];

/// The keys that say where an ESRI raster lies.
const PLACE_KEYS: &[&str] = ESRI_KEYS.split_at(4).1;

const GRASS_KEYS: &[&str] = &["rows", "cols", "north", "south", "east", "west", "null", "type", "multiplier"];

/// The header of a raster, which may stand under a title.
pub(super) fn find(text: &str) -> Option<Header<'_>> {
    let mut rest = text;
    for _ in 0..PREAMBLE {
        let (esri, grass) = (Header::new(text, rest, ESRI_KEYS), Header::new(text, rest, GRASS_KEYS));
        // A table's columns may be named `ncols` and `nrows`, and its rows `dx` and `dy`, or `north` and `south`.
        let has_keys =
            esri.entries.len() > 1 && !esri.entries.iter().all(|entry| is_one_of(entry.0, &["dx", "dy"]));
        if has_keys || esri.get("ncols").or(esri.get("nrows")).is_some_and(is_digits) {
            return Some(esri);
        }
        if grass.entries.len() > 2 && grass.get("rows").and(grass.get("cols")).is_some() {
            return Some(grass);
        }
        let (title, below) = rest.trim_start().split_once(['\n', '\r'])?;
        rest = (has_word(title) || !title.contains(char::is_alphanumeric)).then_some(below)?;
    }
    None
}

pub(super) fn read(reader: &Reader, header: &Header<'_>) -> Result<Grid, Error> {
    let (rows, cols) = header.shape()?;
    let expected = rows * cols;
    if let Some(factor) = header.get("multiplier").filter(|factor| factor.parse() != Ok(1.0)) {
        let message =
            format!("this GRASS raster has the multiplier {}: export it without one", quoted(factor));
        return Err(error_at(header.text, factor, message));
    }
    // GIS programs follow the locale's decimal mark, and never separate thousands.
    let has_commas = header.delimiter != Some(',') && header.body.contains(',') && !header.body.contains('.');
    let mark = reader.mark.unwrap_or(if has_commas { DecimalMark::Comma } else { DecimalMark::Point });
    let (no_data, place) = if header.keys == GRASS_KEYS {
        (header.get("null").unwrap_or("*"), grass_place(header, rows, cols))
    } else {
        (header.get("nodata_value").or(header.get("nodata")).unwrap_or("-9999"), esri_place(header))
    };
    let mut cells = Cells::new(reader, header.text, Some(mark)).with_no_data(no_data);
    let words = header.body.split(|symbol: char| symbol.is_whitespace() || Some(symbol) == header.delimiter);
    for word in words.filter(|word| !word.is_empty()) {
        if cells.len() == expected {
            return Err(header.goes_on(word, expected, "value"));
        }
        cells.push(word)?;
    }
    if cells.len() < expected {
        return Err(header.ends_early(cells.len(), expected, "value"));
    }
    Ok(cells.finish(cols)?.with_georeference(place))
}

fn esri_place(header: &Header<'_>) -> Option<String> {
    let lines = PLACE_KEYS.iter().filter_map(|key| Some(format!("{key} {}\n", header.get(key)?)));
    lines.reduce(|all, line| all + &line)
}

/// The edges as ESRI's corner and cell size, unless they are in degrees and minutes.
fn grass_place(header: &Header<'_>, rows: usize, cols: usize) -> Option<String> {
    let edge = |key| header.get(key)?.parse::<f64>().ok();
    let dx = (edge("east")? - edge("west")?) / cols as f64;
    let dy = (edge("north")? - edge("south")?) / rows as f64;
    let size =
        if (dx / dy - 1.0).abs() < 1e-9 { format!("cellsize {dx}") } else { format!("dx {dx}\ndy {dy}") };
    Some(format!("xllcorner {}\nyllcorner {}\n{size}\n", header.get("west")?, header.get("south")?))
}
