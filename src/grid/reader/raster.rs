//! The formats that state their size in a header: ESRI and GRASS ASCII rasters, and `MovingAI` maps.

use super::cells::Cells;
use super::options::Reader;
use crate::grid::{Builder, area};
use crate::input::{Line, Lines, Numbers, has_word, is_digits, is_one_of};
use crate::text::{characters, counted, quoted};
use crate::{Error, Grid};

#[rustfmt::skip]
const ESRI_KEYS: &[&str] = &[
    "nrows", "ncols", "nodata_value", "nodata",
    "xllcorner", "xllcenter", "yllcorner", "yllcenter", "cellsize", "dx", "dy",
];

const GRASS_KEYS: &[&str] = &["rows", "cols", "north", "south", "east", "west", "null", "type", "multiplier"];

/// The most lines that may stand above the header.
const TITLE_LINES: usize = 100;

pub(super) struct Raster {
    rows: usize,
    cols: usize,
    first_line: usize,
    delimiter: Option<char>,
    no_data: String,
    place: Option<String>,
}

impl Raster {
    pub(super) fn find(head: Line<'_>) -> Result<Option<Self>, Error> {
        let Some(header) = find_header(head) else { return Ok(None) };
        let (rows, cols) = header.shape()?;
        if let Some(factor) = header.get("multiplier").filter(|factor| factor.parse() != Ok(1.0)) {
            let message =
                format!("this GRASS raster has the multiplier {}: export it without one", quoted(factor));
            return Err(head.error(factor, message));
        }
        let (no_data, place) = if header.keys == GRASS_KEYS {
            (header.get("null").unwrap_or("*"), place_of_grass(&header, rows, cols)?)
        } else {
            let no_data = header.get("nodata_value").or(header.get("nodata"));
            (no_data.unwrap_or("-9999"), place_of_esri(&header, &ESRI_KEYS[4..])?)
        };
        let first_line = header.end();
        let no_data = no_data.replace(',', ".");
        Ok(Some(Self { rows, cols, first_line, delimiter: header.delimiter, no_data, place }))
    }

    pub(super) fn read(self, reader: &Reader, lines: &mut Lines<'_>) -> Result<Grid, Error> {
        let expected = self.rows * self.cols;
        // GIS programs follow the locale's decimal mark, and never separate thousands.
        let mut cells =
            Cells::new(reader, Numbers::new(reader.decimals, reader.mark)).with_no_data(&self.no_data);
        lines.skip_to(self.first_line)?;
        while let Some(line) = lines.next_line()? {
            let words =
                line.text.split(|symbol: char| symbol.is_whitespace() || Some(symbol) == self.delimiter);
            for word in words.filter(|word| !word.is_empty()) {
                if cells.len() == expected {
                    return Err(goes_on(line, word, expected, "value"));
                }
                cells.push(line, word)?;
            }
        }
        if cells.len() < expected {
            return Err(ends_early(lines, cells.len(), expected, "value"));
        }
        Ok(cells.finish(self.cols)?.with_georeference(self.place))
    }
}

/// The header of a raster, which may stand under a title.
fn find_header(head: Line<'_>) -> Option<Header<'_>> {
    let mut rest = head.text;
    for _ in 0..TITLE_LINES {
        let esri = Header::new(head, rest, ESRI_KEYS);
        let grass = Header::new(head, rest, GRASS_KEYS);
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

const MAP_KEYS: &[&str] = &["height", "width", "type"];

pub(super) struct Map {
    rows: usize,
    cols: usize,
    first_line: usize,
}

impl Map {
    pub(super) fn find(head: Line<'_>) -> Result<Option<Self>, Error> {
        let header = Header::new(head, head.text, MAP_KEYS);
        let is_map = header.get("type") == Some("octile")
            || (header.entries.len() > 1 && header.body.starts_with("map"));
        if !is_map || header.delimiter.is_some() {
            return Ok(None);
        }
        header.shape().map(|(rows, cols)| Some(Self { rows, cols, first_line: header.end() }))
    }

    pub(super) fn read(self, lines: &mut Lines<'_>) -> Result<Grid, Error> {
        let Self { rows, cols, first_line } = self;
        let mut builder = Builder::default();
        lines.skip_to(first_line)?;
        while let Some(line) = lines.next_line()? {
            let is_first = builder.len() == 0;
            for row in line.text.split_whitespace().filter(|&row| !is_first || row != "map") {
                if builder.len() == rows * cols {
                    return Err(goes_on(line, row, rows, "row"));
                }
                if row.chars().count() != cols {
                    let found = counted(row.chars().count() as u64, "cell");
                    return Err(line.error(row, format!("this row has {found}, but the header says {cols}")));
                }
                characters(row).try_for_each(|symbol| builder.push(terrain(line, symbol)?))?;
            }
        }
        if builder.len() < rows * cols {
            return Err(ends_early(lines, builder.len() / cols, rows, "row"));
        }
        builder.finish(cols)
    }
}

/// Ground and swamp can be walked on. Walls, trees and water can't.
fn terrain(line: Line<'_>, symbol: &str) -> Result<Option<u32>, Error> {
    match symbol {
        "." | "G" | "S" => Ok(Some(0)),
        "@" | "O" | "T" | "W" => Ok(None),
        _ => {
            let message =
                format!("expected one of `.GS` (free) or `@OTW` (blocked), but found {}", quoted(symbol));
            Err(line.error(symbol, message))
        }
    }
}

/// What a spreadsheet may have put between the words, when it saved the file again.
const DELIMITERS: [char; 3] = [',', ';', '|'];

/// The lines of keys and values with which a raster or a map states its size.
struct Header<'a> {
    /// The head of the file.
    head: Line<'a>,
    /// The first two are those of the rows and the columns.
    keys: &'static [&'static str],
    entries: Vec<(&'a str, &'a str)>,
    /// What separates values, besides white space.
    delimiter: Option<char>,
    /// The text after the header.
    body: &'a str,
}

impl<'a> Header<'a> {
    /// From `start`, a slice of `head`, up to the first line that is not a new one of `keys` with a value.
    fn new(head: Line<'a>, start: &'a str, keys: &'static [&'static str]) -> Self {
        let is_padding =
            |symbol: char| symbol.is_whitespace() || DELIMITERS.contains(&symbol) || "\":".contains(symbol);
        let mut header = Self { head, keys, entries: Vec::new(), delimiter: None, body: start.trim_start() };
        loop {
            let (line, rest) =
                header.body.split_at(header.body.find(['\n', '\r']).unwrap_or(header.body.len()));
            match line.trim_matches(is_padding).split_once(is_padding) {
                Some((key, value)) if is_one_of(key, keys) && header.get(key).is_none() => {
                    if is_one_of(key, &keys[..2]) {
                        header.delimiter = line.chars().find(|symbol| DELIMITERS.contains(symbol));
                    }
                    header.entries.push((key, value.trim_start_matches(is_padding)));
                    header.body = rest.trim_start();
                }
                _ => return header,
            }
        }
    }

    /// The rows and the columns, if a grid may have that many.
    fn shape(&self) -> Result<(usize, usize), Error> {
        let cols = self.size(self.keys[1])?;
        let rows = self.size(self.keys[0])?;
        area(rows, cols).map(|_| (rows, cols))
    }

    fn get(&self, key: &str) -> Option<&'a str> {
        self.entries.iter().find(|entry| entry.0.eq_ignore_ascii_case(key)).map(|entry| entry.1)
    }

    fn size(&self, key: &str) -> Result<usize, Error> {
        match self.get(key) {
            Some(value) if is_digits(value) => Ok(value.parse().unwrap_or(usize::MAX)),
            Some(value) => {
                let message = format!("expected a whole number after `{key}`, but found {}", quoted(value));
                Err(self.head.error(value, message))
            }
            None => {
                Err(self.head.error(&self.body[..0], format!("the header ends here without `{key}`: add it")))
            }
        }
    }

    /// The number of the first line after the header.
    fn end(&self) -> usize {
        self.entries.last().map_or(0, |entry| self.head.place(entry.0).0) + 1
    }
}

fn ends_early(lines: &Lines<'_>, found: usize, expected: usize, noun: &str) -> Error {
    let found = counted(found as u64, noun);
    lines.error_at_end(format!(
        "the file ends after {found}, but its header promises {expected}: is it cut off?"
    ))
}

fn goes_on(line: Line<'_>, extra: &str, expected: usize, noun: &str) -> Error {
    let expected = counted(expected as u64, noun);
    line.error(
        extra,
        format!("{} is past the {expected} that the header promises: correct the header", quoted(extra)),
    )
}

/// Where the grid lies on a map: the header's own lines for `keys`, with decimal points.
fn place_of_esri(header: &Header<'_>, keys: &[&str]) -> Result<Option<String>, Error> {
    let mut lines = Vec::new();
    for (key, value) in keys.iter().filter_map(|key| Some((key, header.get(key)?))) {
        number(value).ok_or_else(|| unreadable(header, key, value))?;
        lines.push(format!("{key} {}\n", value.replace(',', ".")));
    }
    Ok((!lines.is_empty()).then(|| lines.concat()))
}

/// The same from the four edges, if the header has them.
fn place_of_grass(header: &Header<'_>, rows: usize, cols: usize) -> Result<Option<String>, Error> {
    let edge = |key| {
        let parse = |value| number(value).or(degrees(value)).ok_or_else(|| unreadable(header, key, value));
        header.get(key).map(parse).transpose()
    };
    let [Some(north), Some(south), Some(east), Some(west)] =
        [edge("north")?, edge("south")?, edge("east")?, edge("west")?]
    else {
        return Ok(None);
    };
    // A map in degrees may cross the 180th meridian.
    let width = if east > west { east - west } else { east + 360.0 - west };
    Ok(place_of_corner(west, south, width / cols as f64, (north - south) / rows as f64))
}

/// The lines of an ESRI header, from the lower left corner and the sides of a cell, if they are finite.
pub(super) fn place_of_corner(west: f64, south: f64, dx: f64, dy: f64) -> Option<String> {
    let is_square = (dx / dy - 1.0).abs() < 1e-9;
    // Fourteen digits leave out the noise of the arithmetic.
    let tidy = |value: f64| number(&format!("{value:.13e}"));
    let west = tidy(west)?;
    let south = tidy(south)?;
    let dx = tidy(dx)?;
    let dy = tidy(dy)?;
    let size = if is_square { format!("cellsize {dx}") } else { format!("dx {dx}\ndy {dy}") };
    Some(format!("xllcorner {west}\nyllcorner {south}\n{size}\n"))
}

fn number(word: &str) -> Option<f64> {
    word.replace(',', ".").parse().ok().filter(|value: &f64| value.is_finite())
}

/// `52N`, `52:30N` or `13:05:30.5W`.
fn degrees(word: &str) -> Option<f64> {
    let negative = word.strip_suffix(['S', 'W', 's', 'w']);
    let mut parts = negative.or(word.strip_suffix(['N', 'E', 'n', 'e']))?.split(':');
    let mut size = 0.0;
    for (unit, part) in [1.0, 60.0, 3600.0].into_iter().zip(&mut parts) {
        size += number(part).filter(|&part| part >= 0.0)? / unit;
    }
    parts.next().is_none().then_some(if negative.is_some() { -size } else { size })
}

fn unreadable(header: &Header<'_>, key: &str, value: &str) -> Error {
    header.head.error(value, format!("expected a plain number after `{key}`, but found {}", quoted(value)))
}
