//! Tells a file's format from its first lines, and reads the formats other than tables: ESRI and GRASS ASCII
//! rasters, `MovingAI` maps, lists in brackets, and the text of `Grid::from_str`.

use std::io;

use super::shape::{Dialect, is_fraction, is_run};
use super::table::Layout;
use super::{Cells, Reader, place_of_corner};
use crate::grid::{Builder, area};
use crate::grid::{TypedRows, values};
use crate::input::number::DecimalMark;
use crate::input::{Kind, Lines, has_word, is_one_of, kind};
use crate::text::{Excerpt, characters, counted, is_digits, quoted, ragged_message, rows};
use crate::{Error, Grid};

impl Reader {
    /// Reads one grid as a stream, in time linear in the input. The input needs no buffering.
    ///
    /// ```
    /// let grid = equipart::grid::Reader::new().read("[[1, 5, 6], [7, 9, 0]]".as_bytes())?;
    /// assert_eq!(grid.to_string(), "1 5 6\n7 9 0");
    /// # Ok::<(), equipart::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// - [`Error::Text`] for a typo, a negative or overlarge value, a fraction or a blank that no option
    ///   allows, rounding that moves the total by more than 0.1%, a file that could mean two grids, or
    ///   one that is not text.
    /// - [`Error::EmptyGrid`] for a file with nothing in it.
    /// - [`Error::TooManyCells`] for a file that has, or says that it has, too many.
    /// - [`Error::Io`] if `input` fails.
    pub fn read(&self, mut input: impl io::Read) -> Result<Grid, Error> {
        self.read_from(&mut input)
    }

    fn read_from(&self, input: &mut dyn io::Read) -> Result<Grid, Error> {
        let lines = &mut Lines::new(input, refuse_crowded_line)?;
        let head = lines.head()?;
        if head.text.lines().take(10).any(|line| line.trim_start().starts_with("%%MatrixMarket")) {
            let message = "this is a MatrixMarket file, whose lines are not the rows of a grid: save the \
                           dense matrix as CSV";
            return Err(head.error(&head.text.trim_start()[..0], message));
        }
        if let Some(raster) = Raster::find(head)? {
            return raster.read(self, lines);
        }
        if let Some(map) = TerrainMap::find(head)? {
            return map.read(lines);
        }
        if let Some(list) = BracketList::find(self, head)? {
            return list.read(self, lines);
        }
        let dialect = Dialect::find(self, head.text);
        match find_own_text(dialect, head)? {
            Some(typed) => read_own_text(typed, self, lines),
            None => Layout::find(dialect, head)?.read(lines),
        }
    }
}

/// Refuses a line that alone has too many cells, be they one-digit ones or separated ones.
fn refuse_crowded_line(line: &str) -> Result<(), Error> {
    let values = |separator: &u8| {
        line.as_bytes().windows(2).filter(|pair| pair[1] == *separator && pair[0].is_ascii_digit()).count()
    };
    // The limit is one more than `Grid::MAX_CELLS`, because one of the numbers may be the row's label.
    let is_crowded =
        || is_digits(line) || b" \t,;".iter().map(values).any(|count| count > Grid::MAX_CELLS + 1);
    if line.len() > Grid::MAX_CELLS && is_crowded() { Err(Error::TooManyCells) } else { Ok(()) }
}

/// A parser for the file if it is in a form of `Grid::from_str` that the table reader can't take: one cell for each
/// character, or several kinds of separator.
fn find_own_text(dialect: Dialect<'_>, head: Excerpt<'_>) -> Result<Option<TypedRows>, Error> {
    let text = head.text;
    if !dialect.may_be_own_text {
        return Ok(None);
    }
    if rows(text).all(is_run) {
        let is_column = !text.contains('/')
            && rows(text).any(is_fraction)
            && rows(text).all(|row| kind(row) == Kind::Value);
        // Rows such as `5<tab>` and `<tab>7` are a table of two columns with blank cells, and not one cell for each character.
        let has_blanks = dialect.rows(text).all(|row| row.starts_with('\t') != row.ends_with('\t'))
            && dialect.rows(text).any(|row| row.starts_with('\t'))
            && dialect.rows(text).any(|row| row.ends_with('\t'));
        return Ok(if is_column || has_blanks { None } else { Some(TypedRows::new(true)) });
    }
    // A field such as `1 2` shows that the file mixes separators. Most such fields look like text. `1 234` looks
    // like a number, but in a grid on one line it is taken for two cells.
    let is_mixed = |field: &str| kind(field).is_text() || (dialect.is_one_line && field.contains(' '));
    let has_mixed = dialect.sample(text).iter().any(|row| dialect.split(row).any(is_mixed));
    let is_own = |word: &str| (is_digits(word) && !word.is_empty()) || matches!(word, "#" | ".");
    if !has_mixed || !rows(text).flat_map(values).all(is_own) {
        return Ok(None);
    }
    let line = text.trim();
    if rows(text).count() == 1 && line.trim_end_matches(';').contains(';') {
        let message = format!(
            "the semicolons in {} could end rows or separate values: for rows, put it all in brackets, as in \
             `[4 7; 2 9]`; for one row, use one kind of separator",
            quoted(line)
        );
        return Err(head.error(line, message));
    }
    Ok(Some(TypedRows::new(false)))
}

fn read_own_text(mut typed: TypedRows, reader: &Reader, lines: &mut Lines<'_>) -> Result<Grid, Error> {
    let mut cells = Cells::plain(reader, Some(DecimalMark::Point));
    while let Some(line) = lines.next_line()? {
        typed.read(line, |word| cells.push(line, word))?;
    }
    cells.finish(typed.cols().map_err(|message| lines.error_at_end(message))?)
}

/// What numpy and `PyTorch` print before the first bracket of a list.
const CALLS: [&str; 3] = ["array(", "np.array(", "tensor("];

/// Nested lists, as JSON, Python and numpy print them, or a matrix of MATLAB.
struct BracketList {
    /// The number of the line that has the first bracket.
    first_line: usize,
    /// Whether an outer pair of brackets encloses the rows' own, as in `[[1, 2], [3, 4]]`.
    is_nested: bool,
    state: ListState,
    /// The length of the first row, once it has ended.
    cols: Option<usize>,
    /// The number of cells before the current row.
    row_start: usize,
}

/// The state of the parser for a list in brackets, named after the last token that it read.
#[derive(Clone, Copy, PartialEq)]
enum ListState {
    Start,
    /// The last token was the list's outer opening bracket, or the bracket that ends a row.
    Between,
    /// The last token was a comma between two rows.
    Comma,
    /// The last token was the bracket that opens a row, or a comma within the row.
    BeforeValue,
    /// A semicolon, which ends a row in MATLAB.
    Semicolon,
    Value,
    Closed,
}

impl BracketList {
    fn find(reader: &Reader, head: Excerpt<'_>) -> Result<Option<Self>, Error> {
        let Some(list) = first_bracket(head.text) else { return Ok(None) };
        if reader.has_layout() {
            let message = "a list in brackets holds only cells: read it without `header(true)`, \
                           `row_labels(true)` and `long(true)`, or save it as CSV";
            return Err(head.error(&list[..1], message));
        }
        let is_nested = tokens(list).nth(1) == Some("[");
        let state = if is_nested { ListState::Start } else { ListState::Between };
        Ok(Some(Self { first_line: head.place(list).0, is_nested, state, cols: None, row_start: 0 }))
    }

    fn read(mut self, reader: &Reader, lines: &mut Lines<'_>) -> Result<Grid, Error> {
        let mut cells = Cells::plain(reader, Some(DecimalMark::Point));
        lines.skip_to(self.first_line)?;
        while let Some(line) = lines.next_line()? {
            let start = if line.number == self.first_line { line.text.find('[') } else { None };
            for token in tokens(&line.text[start.unwrap_or(0)..]) {
                self.state = self.step(&mut cells, line, token)?;
            }
        }
        if !self.is_complete() {
            return Err(lines.error_at_end("expected `]`, but found the end of the file".to_owned()));
        }
        cells.finish(self.cols.unwrap_or(0))
    }

    fn is_complete(&self) -> bool {
        self.state == ListState::Closed
            || (matches!(self.state, ListState::Between | ListState::Comma) && !self.is_nested)
    }

    fn step(&mut self, cells: &mut Cells<'_>, line: Excerpt<'_>, token: &str) -> Result<ListState, Error> {
        use ListState::{BeforeValue, Between, Closed, Comma, Semicolon, Start, Value};

        let unexpected =
            |expected| Err(line.error(token, format!("expected {expected}, but found {}", quoted(token))));
        let is_suffix = matches!(token, ")" | ";" | ",") || token.starts_with("dtype=");
        match (self.state, token) {
            // numpy leaves out the middle of a large array when it prints one.
            (_, "...") => unexpected("every value (save the array with `numpy.savetxt`)"),
            (Start, _) | (Semicolon, "]") => Ok(Between),
            (Between, ",") => Ok(Comma),
            (Between | Comma, "[") | (Value, ",") => Ok(BeforeValue),
            (Between | Comma, "]") if self.is_nested => Ok(Closed),
            _ if self.is_complete() && is_suffix => Ok(Closed),
            _ if self.is_complete() => unexpected("nothing after the list"),
            (Between | Comma | Closed, _) => unexpected("`[` or `]`"),
            (_, "]") => self.end_row(cells, line, token).map(|()| Between),
            (_, ";") if !self.is_nested => self.end_row(cells, line, token).map(|()| Semicolon),
            (_, "[" | ";") => unexpected("a value or `]`"),
            (_, ",") => cells.push(line, &token[..0]).map(|()| BeforeValue),
            _ => cells.push(line, token).map(|()| Value),
        }
    }

    fn end_row(&mut self, cells: &Cells<'_>, line: Excerpt<'_>, token: &str) -> Result<(), Error> {
        let found = cells.len() - std::mem::replace(&mut self.row_start, cells.len());
        let expected = *self.cols.get_or_insert(found);
        if found == expected { Ok(()) } else { Err(line.error(token, ragged_message(found, expected))) }
    }
}

/// The text from the first bracket on, if that bracket opens a list.
fn first_bracket(text: &str) -> Option<&str> {
    let mut text = text.trim_start();
    while text.starts_with("//") || text.starts_with("# ") {
        let (line, rest) = text.split_once(['\n', '\r'])?;
        // A line such as `# 1 2` has no word, so it is not skipped as a comment: it may be a row that starts with a hole.
        if !has_word(line) {
            return None;
        }
        text = rest.trim_start();
    }
    let list = CALLS.iter().find_map(|call| text.strip_prefix(call)).unwrap_or(text);
    // R prints a matrix under `[,1] [,2]`.
    if list.starts_with("[,1]") && !list.trim_end().ends_with(']') {
        return None;
    }
    // A bracket followed by a word, as in `[Sales]`, opens a title and not a list.
    let first = tokens(list.strip_prefix('[')?).next();
    first.is_none_or(|token| kind(token) != Kind::Name).then_some(list)
}

/// The tokens of a list: brackets, commas, semicolons, and the words between them.
fn tokens(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        rest = rest.trim_start();
        let end = rest.find(|symbol: char| matches!(symbol, '[' | ']' | ',' | ';') || symbol.is_whitespace());
        let token;
        (token, rest) = rest.split_at_checked(end.unwrap_or(rest.len()).max(1))?;
        Some(token)
    })
}

/// The keys of an ESRI header: two for the size, two for the no-data value, and then those for the place on a map.
#[rustfmt::skip]
const ESRI_KEYS: &[&str] = &[
    "nrows", "ncols", "nodata_value", "nodata",
    "xllcorner", "xllcenter", "yllcorner", "yllcenter", "cellsize", "dx", "dy",
];

const GRASS_KEYS: &[&str] = &["rows", "cols", "north", "south", "east", "west", "null", "type", "multiplier"];

/// The most lines of title that may stand above a raster's header. At each, the reader tries both an ESRI and a GRASS header.
const TITLE_LINES: usize = 100;

/// What the header of an ESRI or GRASS raster says.
struct Raster {
    rows: usize,
    cols: usize,
    /// The number of the first line after the header.
    first_line: usize,
    /// What separates values, besides white space.
    delimiter: Option<char>,
    no_data: String,
    /// The corner and the cell size, as lines of an ESRI header.
    place: Option<String>,
}

impl Raster {
    fn find(head: Excerpt<'_>) -> Result<Option<Self>, Error> {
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

    fn read(self, reader: &Reader, lines: &mut Lines<'_>) -> Result<Grid, Error> {
        let expected = self.rows * self.cols;
        // GIS programs follow the locale's decimal mark, and never separate thousands.
        let mut cells = Cells::plain(reader, None);
        cells.add_no_data(&self.no_data);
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
fn find_header(head: Excerpt<'_>) -> Option<KeyLines<'_>> {
    let mut rest = head.text;
    for _ in 0..TITLE_LINES {
        let esri = KeyLines::new(head, rest, ESRI_KEYS);
        let grass = KeyLines::new(head, rest, GRASS_KEYS);
        // A plain table may have labels such as `ncols`, `dx` and `dy`. So a raster's header needs two keys that
        // are not just `dx` and `dy`, or else `ncols` or `nrows` with a whole number.
        let has_keys =
            esri.entries.len() > 1 && !esri.entries.iter().all(|entry| is_one_of(entry.0, &["dx", "dy"]));
        if has_keys || esri.get("ncols").or(esri.get("nrows")).is_some_and(is_digits) {
            return Some(esri);
        }
        if grass.entries.len() > 2 && grass.get("rows").and(grass.get("cols")).is_some() {
            return Some(grass);
        }
        let (title, below) = rest.trim_start().split_once(['\n', '\r'])?;
        if !has_word(title) && title.contains(char::is_alphanumeric) {
            return None;
        }
        rest = below;
    }
    None
}

const MAP_KEYS: &[&str] = &["height", "width", "type"];

/// What the header of a `MovingAI` map says.
struct TerrainMap {
    rows: usize,
    cols: usize,
    /// The number of the first line after the header.
    first_line: usize,
}

impl TerrainMap {
    fn find(head: Excerpt<'_>) -> Result<Option<Self>, Error> {
        let header = KeyLines::new(head, head.text, MAP_KEYS);
        let is_map = header.get("type") == Some("octile")
            || (header.entries.len() > 1 && header.body.starts_with("map"));
        if !is_map || header.delimiter.is_some() {
            return Ok(None);
        }
        header.shape().map(|(rows, cols)| Some(Self { rows, cols, first_line: header.end() }))
    }

    fn read(self, lines: &mut Lines<'_>) -> Result<Grid, Error> {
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

/// The cell for a symbol of a `MovingAI` map. Ground and swamp are 0, and walls, trees and water are holes.
fn terrain(line: Excerpt<'_>, symbol: &str) -> Result<Option<u32>, Error> {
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

/// The separators that may stand between the words of a raster or map file after a spreadsheet has saved it.
const DELIMITERS: [char; 3] = [',', ';', '|'];

/// The lines of keys and values with which a raster or a map states its size.
struct KeyLines<'a> {
    /// The first lines of the file, against which errors are located.
    head: Excerpt<'a>,
    /// The keys that the format knows. The first two give the numbers of rows and of columns.
    keys: &'static [&'static str],
    /// The keys and values that were found.
    entries: Vec<(&'a str, &'a str)>,
    /// What separates values, besides white space.
    delimiter: Option<char>,
    /// The text after the header.
    body: &'a str,
}

impl<'a> KeyLines<'a> {
    /// Reads from `start`, a slice of `head`, up to the first line that is not a new one of `keys` with a value.
    fn new(head: Excerpt<'a>, start: &'a str, keys: &'static [&'static str]) -> Self {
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
    let message = format!("the file ends after {found}, but its header promises {expected}: is it cut off?");
    lines.error_at_end(message)
}

fn goes_on(line: Excerpt<'_>, extra: &str, expected: usize, noun: &str) -> Error {
    let expected = counted(expected as u64, noun);
    let found = quoted(extra);
    line.error(extra, format!("{found} is past the {expected} that the header promises: correct the header"))
}

/// Where the grid lies on a map: the header's own lines for `keys`, with decimal points.
fn place_of_esri(header: &KeyLines<'_>, keys: &[&str]) -> Result<Option<String>, Error> {
    let mut lines = Vec::new();
    for (key, value) in keys.iter().filter_map(|key| Some((key, header.get(key)?))) {
        number(value).ok_or_else(|| unreadable(header, key, value))?;
        lines.push(format!("{key} {}\n", value.replace(',', ".")));
    }
    Ok(if lines.is_empty() { None } else { Some(lines.concat()) })
}

/// Where the grid lies on a map, in the lines of an ESRI header, if the GRASS header has all four edges.
fn place_of_grass(header: &KeyLines<'_>, rows: usize, cols: usize) -> Result<Option<String>, Error> {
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

/// A finite number with either decimal mark.
fn number(word: &str) -> Option<f64> {
    word.replace(',', ".").parse().ok().filter(|value: &f64| value.is_finite())
}

/// Reads a latitude or a longitude such as `52N`, `52:30N` or `13:05:30.5W`.
fn degrees(word: &str) -> Option<f64> {
    let negative = word.strip_suffix(['S', 'W', 's', 'w']);
    let mut parts = negative.or(word.strip_suffix(['N', 'E', 'n', 'e']))?.split(':');
    let mut size = 0.0;
    for (unit, part) in [1.0, 60.0, 3600.0].into_iter().zip(&mut parts) {
        size += number(part).filter(|&part| part >= 0.0)? / unit;
    }
    parts.next().is_none().then_some(if negative.is_some() { -size } else { size })
}

fn unreadable(header: &KeyLines<'_>, key: &str, value: &str) -> Error {
    header.head.error(value, format!("expected a plain number after `{key}`, but found {}", quoted(value)))
}
