//! How large the map and its cells are drawn. Lengths are in pixels.

use std::fmt;

use crate::Grid;
use crate::text::digit_count;

pub(super) const INK: &str = "#1d2330";

/// The most groups that are listed. More would dwarf the map.
pub(super) const MAX_LISTED: usize = 60;

pub(super) const MARGIN: f64 = 16.0;
/// A character's width for a font size of 1. The viewer picks the font, so this errs on the wide side.
pub(super) const CHAR_WIDTH: f64 = 0.64;
/// Cells shrink to keep the map's longer side within this.
const MAX_SIDE: f64 = 1080.0;
/// Cells stretch to keep the shorter side of a thin strip above this.
const MIN_SIDE: f64 = 20.0;
/// The side of a cell when there is room, unless long values need more.
const FULL_CELL: f64 = 48.0;
/// The smallest cell that holds both a value and a name.
const MIN_VALUE_CELL: f64 = 26.0;
const MIN_FONT: f64 = 8.0;
/// Cells grow until their values can have this font size.
const GOOD_FONT: f64 = 13.0;

#[derive(Clone, Copy)]
pub(super) struct Frame {
    /// Outlines count in whole units of this length, which keeps their numbers short.
    pub unit: f64,
    /// A cell's width and height in units: 1 and 1, except in a thin strip.
    pub stretch: (i64, i64),
    pub width: f64,
    pub height: f64,
    /// The font size of the values, if they fit and are not all 0, as on a floor plan.
    pub value_font: Option<f64>,
}

impl Frame {
    pub fn new(grid: &Grid) -> Self {
        let (rows, cols) = (grid.rows() as f64, grid.cols() as f64);
        let largest = (0..grid.area()).filter_map(|index| grid.at(index)).max().unwrap_or(0);
        // One character more, for the space on both sides.
        let value_width = (digit_count(largest) + 1) as f64 * CHAR_WIDTH;
        let unit = FULL_CELL.max(value_width * GOOD_FONT).min(MAX_SIDE / rows.max(cols));
        // Whole pixels keep lines sharp.
        let unit = if unit >= 8.0 { unit.floor() } else { unit };
        let stretch = |cells: f64| (MIN_SIDE / (cells * unit)).ceil();
        let font = (0.38 * unit).min(unit / value_width);
        Self {
            unit,
            stretch: (stretch(cols) as i64, stretch(rows) as i64),
            width: cols * stretch(cols) * unit,
            height: rows * stretch(rows) * unit,
            value_font: (largest > 0 && unit >= MIN_VALUE_CELL && font >= MIN_FONT).then_some(font),
        }
    }

    pub fn cell_width(self) -> f64 {
        self.stretch.0 as f64 * self.unit
    }

    pub fn cell_height(self) -> f64 {
        self.stretch.1 as f64 * self.unit
    }

    pub fn cell_area(self) -> f64 {
        self.cell_width() * self.cell_height()
    }

    /// The shorter side of a cell.
    pub fn cell_side(self) -> f64 {
        self.cell_width().min(self.cell_height())
    }

    /// The x and y of a place that is given in cells.
    pub fn point(self, row: f64, col: f64) -> (f64, f64) {
        (col * self.cell_width(), row * self.cell_height())
    }
}

/// A length, printed to a tenth of a pixel.
pub(super) struct Px(pub f64);

impl fmt::Display for Px {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        ((self.0 * 10.0).round() / 10.0).fmt(f)
    }
}
