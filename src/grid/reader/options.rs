//! The reader and its options.

use crate::input::DecimalMark;

/// Reads a [`Grid`](crate::Grid) from a file, and tells the format from the contents.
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
    pub(super) decimals: Option<u32>,
    pub(super) blanks: Blanks,
    pub(super) header: Option<bool>,
    pub(super) row_labels: Option<bool>,
    pub(super) mark: Option<DecimalMark>,
    pub(super) no_data: Option<String>,
    pub(super) long: bool,
    pub(super) keep_totals: bool,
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
    /// It is an error.
    #[default]
    Refuse,
    /// It is a hole, and belongs to no group.
    Holes,
    /// It is a cell of value 0.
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
        self.decimals = Some(n);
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
        self.mark = Some(mark);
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
    pub(super) fn has_layout(&self) -> bool {
        self.long || self.header == Some(true) || self.row_labels == Some(true)
    }

    pub(super) fn takes_blanks(&self) -> bool {
        self.blanks != Blanks::Refuse
    }

    /// What a blank stands for, if the reader takes blanks.
    pub(super) fn blank(&self) -> Option<u32> {
        (self.blanks == Blanks::Zeros).then_some(0)
    }
}
