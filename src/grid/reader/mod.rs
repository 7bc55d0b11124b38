//! Grids from files as people save them.
//!
//! The head of a file shows its format and its layout. The rest is read as a stream: the format finds the fields that
//! hold the cells, and [`Cells`] turns each into a value or a hole.
//!
//! - `formats` tells the format, and reads all that are no tables.
//! - `shape` tells a table's rows from the notes around them, and `labels` finds its header and its row labels.
//! - `table` reads a table of one row a line, and `long` a table of one cell a line.

mod formats;
mod labels;
mod long;
mod shape;
mod table;

use super::{Builder, Grid};
use crate::Error;
use crate::input::number::{DecimalMark, Number, NumberOptions, Numbers};
use crate::input::{is_missing, unquoted};
use crate::text::{Excerpt, is_digits, quoted};

/// Reads a [`Grid`] from a file, and tells the format from the contents.
///
/// It takes a grid's own text, CSV and its relatives with their titles, headers and row labels, nested
/// lists, ESRI and GRASS ASCII rasters and `MovingAI` maps, in UTF-8, or in UTF-16 with a byte-order
/// mark. Where a file could mean two grids, the error gives the place and the option that settles it.
/// `docs/formats.md` has the rules.
///
/// ```
/// use equipart::grid::{Blanks, Reader};
///
/// let file = "Sales by block\n;east;west\nnorth;1,5;2\nsouth;;0,25\n";
/// let grid = Reader::new().decimals(2).blanks(Blanks::Holes).read(file.as_bytes())?;
/// assert_eq!(grid, "150 200 / # 25".parse()?);
/// # Ok::<(), equipart::Error>(())
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Reader {
    numbers: NumberOptions,
    blanks: Blanks,
    header: Option<bool>,
    row_labels: Option<bool>,
    no_data: Option<String>,
    long: bool,
    keep_totals: bool,
}

/// What a [`Reader`] makes of a cell that is empty, or holds a word such as `NA`, `nan` or `null`.
///
/// ```
/// use equipart::grid::{Blanks, Reader};
///
/// let read = |blanks| Reader::new().blanks(blanks).read("4,,NA".as_bytes());
/// assert!(read(Blanks::Refuse).is_err());
/// assert_eq!(read(Blanks::Holes)?.to_string(), "4 # #");
/// assert_eq!(read(Blanks::Zeros)?.to_string(), "4 0 0");
/// # Ok::<(), equipart::Error>(())
/// ```
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Blanks {
    /// A blank is an error.
    #[default]
    Refuse,
    /// A blank is a hole, and belongs to no group.
    Holes,
    /// A blank is a cell of value 0.
    Zeros,
}

impl Reader {
    /// A reader that refuses fractions and blank cells. `3.0` and `2.7e+01` are whole numbers.
    #[must_use]
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes fractions: every value is multiplied by 10ⁿ and rounded to the nearest whole number, a
    /// half upwards. Sums are then in those units. `decimals(0)` only rounds.
    ///
    /// ```
    /// let grid = equipart::grid::Reader::new().decimals(2).read("1.005, 12".as_bytes())?;
    /// assert_eq!(grid.to_string(), " 101 1200");
    /// # Ok::<(), equipart::Error>(())
    /// ```
    #[must_use]
    pub fn decimals(mut self, n: u32) -> Self {
        self.numbers.decimals = Some(n);
        self
    }

    /// Says what a blank cell is. See [`Blanks`] for an example.
    #[must_use]
    pub fn blanks(mut self, blanks: Blanks) -> Self {
        self.blanks = blanks;
        self
    }

    /// Says whether a table's first row names its columns. Titles and comments may still stand above it.
    ///
    /// Once this is said, a reader that takes [blanks](Self::blanks) also keeps the rows of blanks at the
    /// top and the bottom of the table.
    ///
    /// ```
    /// use equipart::grid::{Blanks, Reader};
    ///
    /// let grid = Reader::new().header(true).read("2020,2021\n4,7\n2,9".as_bytes())?;
    /// assert_eq!(grid.to_string(), "4 7\n2 9");
    /// let grid = Reader::new().header(false).blanks(Blanks::Holes).read(",\n4,7".as_bytes())?;
    /// assert_eq!(grid.to_string(), "# #\n4 7");
    /// # Ok::<(), equipart::Error>(())
    /// ```
    #[must_use]
    pub fn header(mut self, has_header: bool) -> Self {
        self.header = Some(has_header);
        self
    }

    /// Says whether a table's first column names its rows.
    ///
    /// ```
    /// let reader = equipart::grid::Reader::new().row_labels(true);
    /// assert_eq!(reader.read("block,a,b\n101,4,7\n205,2,9".as_bytes())?.to_string(), "4 7\n2 9");
    /// # Ok::<(), equipart::Error>(())
    /// ```
    #[must_use]
    pub fn row_labels(mut self, has_labels: bool) -> Self {
        self.row_labels = Some(has_labels);
        self
    }

    /// Says what the decimal mark is. Fractions still need [`decimals`](Self::decimals).
    ///
    /// ```
    /// use equipart::grid::{DecimalMark, Reader};
    ///
    /// let read = |mark| Reader::new().decimals(2).decimal_mark(mark).read("1,250;3".as_bytes());
    /// assert_eq!(read(DecimalMark::Comma)?, "125 300".parse()?);
    /// assert_eq!(read(DecimalMark::Point)?, "125000 300".parse()?);
    /// # Ok::<(), equipart::Error>(())
    /// ```
    #[must_use]
    pub fn decimal_mark(mut self, mark: DecimalMark) -> Self {
        self.numbers.mark = Some(mark);
        self
    }

    /// Makes a hole of every cell that holds `value`: a number in any spelling, or a word in either case.
    /// A raster's own no-data value makes holes too.
    ///
    /// ```
    /// let grid = equipart::grid::Reader::new().no_data("-9999").read("4,7\n-9999.0,9".as_bytes())?;
    /// assert_eq!(grid.to_string(), "4 7\n# 9");
    /// # Ok::<(), equipart::Error>(())
    /// ```
    #[must_use]
    pub fn no_data(mut self, value: impl Into<String>) -> Self {
        self.no_data = Some(value.into().trim().to_owned());
        self
    }

    /// Reads a table as one cell a line: row, column, value. A header may give another order, with names
    /// such as `row` and `col`, `y` and `x`, or `lat` and `lon`.
    ///
    /// Rows and columns count from the least of each, which is at the top left. The coordinates of a map,
    /// as in an XYZ file, are the centres of its cells, and north is up. A cell that no line gives is a
    /// [blank](Self::blanks), and one that two lines give is an error.
    ///
    /// ```
    /// let file = "x,y,value\n1,1,4\n2,1,7\n1,2,2\n2,2,9";
    /// let grid = equipart::grid::Reader::new().long(true).read(file.as_bytes())?;
    /// assert_eq!(grid.to_string(), "4 7\n2 9");
    /// # Ok::<(), equipart::Error>(())
    /// ```
    #[must_use]
    pub fn long(mut self, is_long: bool) -> Self {
        self.long = is_long;
        self
    }

    /// Reads a row or column as cells although it looks like totals, by its name or because it is the sum
    /// of others. Such a table is otherwise refused.
    ///
    /// ```
    /// let reader = equipart::grid::Reader::new();
    /// let file = "north,4,7\nmid,2,9\nsouth,6,16";
    /// assert!(reader.read(file.as_bytes()).is_err());
    /// assert_eq!(reader.keep_totals(true).read(file.as_bytes())?, "4 7 / 2 9 / 6 16".parse()?);
    /// # Ok::<(), equipart::Error>(())
    /// ```
    #[must_use]
    pub fn keep_totals(mut self, are_cells: bool) -> Self {
        self.keep_totals = are_cells;
        self
    }

    /// Whether an option says that some of a table's numbers are not cells.
    fn has_layout(&self) -> bool {
        self.long || self.header == Some(true) || self.row_labels == Some(true)
    }

    fn takes_blanks(&self) -> bool {
        self.blanks != Blanks::Refuse
    }

    /// The value of a blank cell, or `None` for a hole. It means nothing unless the reader takes blanks.
    fn blank(&self) -> Option<u32> {
        (self.blanks == Blanks::Zeros).then_some(0)
    }
}

/// The advice in every message about a blank cell.
const BLANK_OPTIONS: &str = "use `blanks(Blanks::Holes)` or `blanks(Blanks::Zeros)`";

/// Turns fields into cells under a reader's options, and collects them in reading order.
struct Cells<'a> {
    reader: &'a Reader,
    numbers: Numbers,
    /// Each word that stands for a hole, with the number that it spells, if it spells one.
    no_data: Vec<(&'a str, Option<Number>)>,
    /// The whole numbers among `no_data`, with which most cells can be compared without the general parser.
    whole_no_data: Vec<u32>,
    builder: Builder,
}

impl<'a> Cells<'a> {
    fn new(reader: &'a Reader, numbers: Numbers) -> Self {
        let builder = Builder::default();
        let mut cells = Self { reader, numbers, no_data: Vec::new(), whole_no_data: Vec::new(), builder };
        if let Some(word) = &reader.no_data {
            cells.add_no_data(word);
        }
        cells
    }

    /// A collector of cells for a format that never separates thousands. `mark` is the decimal mark, unless the
    /// reader's options set one.
    fn plain(reader: &'a Reader, mark: Option<DecimalMark>) -> Self {
        Self::new(
            reader,
            Numbers::new(NumberOptions { mark: reader.numbers.mark.or(mark), ..reader.numbers }),
        )
    }

    fn add_no_data(&mut self, word: &'a str) {
        let mark = self.numbers.options.mark;
        let number = mark.and_then(|mark| Number::parse(word, mark)).or_else(|| Number::parse_any(word));
        self.no_data.push((word, number));
        let whole = number.and_then(Number::to_f64).filter(|value| *value >= 0.0 && value.fract() == 0.0);
        self.whole_no_data.extend(whole.map(|value| value as u32));
    }

    fn len(&self) -> usize {
        self.builder.len()
    }

    /// Adds a cell that the file leaves out. The caller has checked that the reader takes blanks.
    fn push_blank(&mut self) -> Result<(), Error> {
        self.builder.push(self.reader.blank())
    }

    /// Adds the cell that `field`, a slice of `line`, stands for.
    #[inline]
    fn push(&mut self, line: Excerpt<'_>, field: &str) -> Result<(), Error> {
        // Most fields are a few digits, which always fit a cell and need no general parser.
        if (1..10).contains(&field.len()) && is_digits(field) && self.reader.numbers.decimals <= Some(0) {
            let value = field.bytes().fold(0, |value, digit| value * 10 + u32::from(digit - b'0'));
            return self.builder.push((!self.whole_no_data.contains(&value)).then_some(value));
        }
        let value = self.value(line, unquoted(field)).map_err(|message| line.error(field, message))?;
        self.builder.push(value)
    }

    fn value(&mut self, line: Excerpt<'_>, word: &str) -> Result<Option<u32>, String> {
        if word == "#" || self.no_data.iter().any(|no_data| word.eq_ignore_ascii_case(no_data.0)) {
            return Ok(None);
        }
        if word.is_empty() || is_missing(word) {
            if self.reader.takes_blanks() {
                return Ok(self.reader.blank());
            }
            let (found, verb) = if word.is_empty() { (line.text, "has") } else { (word, "is") };
            return Err(format!("{} {verb} a blank cell: fill it in, or {BLANK_OPTIONS}", quoted(found)));
        }
        let number = if word == "." { Some(Number::default()) } else { self.numbers.parse(word)? };
        let fault = match number {
            Some(number) if self.is_no_data(number) => return Ok(None),
            Some(number) if !number.negative => return self.numbers.scale(line, word, number).map(Some),
            Some(_) => format!("{} is negative, but values start at 0", quoted(word)),
            None => format!("expected a number, or `#` for a hole, but found {}", quoted(word)),
        };
        Err(fault + &hole_option(word))
    }

    fn is_no_data(&self, number: Number) -> bool {
        let single = |number: Number| number.to_f64().map(|value| value as f32);
        // A raster may print its no-data value as a 32-bit float, with other last digits, so a near match counts. A
        // no-data value that is a whole number within a cell's range must match exactly.
        let is_same = |own: Number| {
            own == number
                || ((own.negative || own.magnitude() > 10) && number.is_near(own))
                || (own.places() > 0 && single(own).is_some() && single(own) == single(number))
        };
        self.no_data.iter().any(|(_, own)| own.is_some_and(is_same))
    }

    /// Cuts each row of `cols` cells to `wanted`, or fills it up with blanks.
    fn reshape(&mut self, cols: usize, wanted: usize) -> Result<(), Error> {
        let old = std::mem::take(&mut self.builder).finish(cols)?;
        for row in 0..old.rows() {
            for col in 0..wanted {
                self.builder.push(if col < cols { old.get((row, col)) } else { self.reader.blank() })?;
            }
        }
        Ok(())
    }

    /// The grid. The caller has pushed whole rows of `cols` cells.
    fn finish(self, cols: usize) -> Result<Grid, Error> {
        let grid = self.builder.finish(cols)?;
        let is_rounded = self.numbers.finish(grid.total())?;
        Ok(grid.with_decimals(self.reader.numbers.decimals.unwrap_or(0), is_rounded))
    }
}

/// The advice that names the option which makes a hole of `word`. It is empty if `word` would need escapes.
fn hole_option(word: &str) -> String {
    let is_plain = word.len() <= 64
        && !word.contains(|symbol: char| symbol.is_control() || "\"\\)`\u{fffd}".contains(symbol));
    if is_plain { format!("; if it marks a hole, use `no_data(\"{word}\")`") } else { String::new() }
}

/// The lines of an ESRI header, from the lower left corner and the sides of a cell, if all are finite.
fn place_of_corner(west: f64, south: f64, dx: f64, dy: f64) -> Option<String> {
    let is_square = (dx / dy - 1.0).abs() < 1e-9;
    // Round to fourteen significant digits, so that errors of floating-point arithmetic don't show in the header.
    let tidy = |value: f64| format!("{value:.13e}").parse().ok().filter(|value: &f64| value.is_finite());
    let [west, south, dx, dy] = [tidy(west)?, tidy(south)?, tidy(dx)?, tidy(dy)?];
    let size = if is_square { format!("cellsize {dx}") } else { format!("dx {dx}\ndy {dy}") };
    Some(format!("xllcorner {west}\nyllcorner {south}\n{size}\n"))
}

#[cfg(test)]
mod tests {
    use super::Reader;
    use crate::{Adjacency, Grid};

    #[test]
    fn a_grid_remembers_its_scale_and_its_place() {
        let file = "NCOLS 4\nNROWS 1\nYLLCENTER 20\nXLLCENTER 10.50\nCELLSIZE 3e1\n1 -9999 2 3";
        let grid = Reader::new().decimals(1).read(file.as_bytes()).unwrap().largest_piece(Adjacency::Four);
        assert_eq!(
            (grid.decimals(), grid.georeference()),
            (1, Some("xllcenter 10.50\nyllcenter 20\ncellsize 3e1\n"))
        );
        let typed: Grid = "# # 20 30".parse().unwrap();
        assert_eq!((typed.decimals(), typed.georeference()), (0, None));
        assert_eq!(grid, typed);
    }

    #[test]
    fn the_edges_of_a_grass_raster_become_a_corner_and_a_cell_size() {
        for (north, size) in [(15, "cellsize 10\n"), (25, "dx 10\ndy 20\n")] {
            let file = format!("north: {north}\nsouth: 5\neast: 21.5\nwest: 1.5\nrows: 1\ncols: 2\n1 2");
            let grid = Reader::new().read(file.as_bytes()).unwrap();
            assert_eq!(grid.georeference(), Some(&*format!("xllcorner 1.5\nyllcorner 5\n{size}")));
        }
    }

    #[test]
    fn grass_edges_may_be_in_degrees() {
        for (edges, place) in [
            (["52N", "50N", "13E", "10E"], "xllcorner 10\nyllcorner 50\ndx 1.5\ndy 2\n"),
            (["0:30S", "1:00:00S", "179:30W", "179:30E"], "xllcorner 179.5\nyllcorner -1\ncellsize 0.5\n"),
        ] {
            let [north, south, east, west] = edges;
            let file =
                format!("north: {north}\nsouth: {south}\neast: {east}\nwest: {west}\nrows: 1\ncols: 2\n1 2");
            assert_eq!(Reader::new().read(file.as_bytes()).unwrap().georeference(), Some(place));
        }
    }

    #[test]
    fn a_place_has_finite_numbers_with_decimal_points() {
        let read = |x| Reader::new().read(format!("ncols 1\nnrows 1\nxllcorner {x}\n7").as_bytes());
        assert_eq!(read("10,5").unwrap().georeference(), Some("xllcorner 10.5\n"));
        for x in ["inf", "nan", "1e999", "10 m"] {
            assert!(matches!(read(x), Err(crate::Error::Text { line: 3, column: 11, .. })), "{x}");
        }
    }

    #[test]
    fn a_grid_knows_whether_a_value_was_rounded() {
        for (is_long, form) in [
            (false, "? 100"),
            (false, "[[?, 100]]"),
            (false, "ncols 2\nnrows 1\n? 100"),
            (true, "0 0 ?\n0 1 100"),
        ] {
            for (value, is_rounded) in [("1.2500", false), ("1.2501", true)] {
                let grid = Reader::new()
                    .decimals(2)
                    .long(is_long)
                    .read(form.replace('?', value).as_bytes())
                    .unwrap();
                assert_eq!((grid.decimals(), grid.source().is_rounded), (2, is_rounded), "{form} {value}");
            }
        }
    }
}
