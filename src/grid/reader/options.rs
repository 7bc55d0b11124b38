//! The reader and its options.

/// Reads a [`Grid`] from a file, and tells the format from the contents.
///
/// It takes a grid's own text, CSV and its relatives with their titles, headers and row labels, nested
/// lists, ESRI ASCII rasters and `MovingAI` maps, in UTF-8, UTF-16 or Windows-1252. Where a file could
/// mean two grids, the error gives the place and the way out. `docs/formats.md` has the rules.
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
}
