//! Partitions as rasters, and as pictures.

use std::fmt::Write;

use crate::partition::result::Partition;

#[cfg(feature = "svg")]
mod svg;

const NO_DATA: i64 = -9999;

impl Partition {
    /// The groups' numbers as an ESRI ASCII raster, with no data at a hole.
    ///
    /// If the grid was [read](crate::grid::Reader) from a raster or with map coordinates, this has the same corner and cell size, and so lies over
    /// it in a GIS. Otherwise its corner is at (0, 0), and its cell size is 1.
    ///
    /// ```
    /// # #[cfg(feature = "files")] {
    /// use equipart::{grid::Reader, partition};
    ///
    /// let header = "ncols 3\nnrows 1\nxllcorner 10.5\nyllcorner 20\ncellsize 30\nNODATA_value -9999\n";
    /// let grid = Reader::new().read(format!("{header}7 7 -9999\n").as_bytes())?;
    /// let found = partition(&grid, 2)?.expect("one cell each");
    /// assert_eq!(found.to_raster(), format!("{header}0 1 -9999\n"));
    /// # }
    /// # Ok::<(), equipart::Error>(())
    /// ```
    #[must_use]
    pub fn to_raster(&self) -> String {
        let rows = self.grid().rows();
        let cols = self.grid().cols();
        let place = self.grid().georeference().unwrap_or("xllcorner 0\nyllcorner 0\ncellsize 1\n");
        let mut text = format!("ncols {cols}\nnrows {rows}\n{place}NODATA_value {NO_DATA}\n");
        for (index, label) in self.labels().enumerate() {
            let end = if (index + 1) % cols == 0 { '\n' } else { ' ' };
            // Writing to a string can't fail.
            let _ = write!(text, "{}{end}", label.map_or(NO_DATA, |group| group as i64));
        }
        text
    }
}
