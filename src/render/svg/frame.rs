//! How large the map and its cells are drawn. Lengths are in pixels.

use std::fmt;

use super::tiling::{Point, Tiling};
use crate::text::unscaled;
use crate::{Cell, Grid};

/// An x and a y.
pub(super) type Spot = (f64, f64);

pub(super) const INK: &str = "#1d2330";
/// The attributes of a pale copy under a text, which keeps it readable over lines.
pub(super) const HALO: &str = r##"stroke="#fff" stroke-width="3" stroke-linejoin="round" opacity=".8""##;

/// The most groups that are listed. More would dwarf the map.
pub(super) const MAX_LISTED: usize = 60;

pub(super) const MARGIN: f64 = 16.0;
/// A character's width for a font size of 1. The viewer picks the font, so this errs on the wide side.
pub(super) const CHAR_WIDTH: f64 = 0.64;
/// Cells shrink to keep the map's longer side within this.
pub(super) const MAX_SIDE: f64 = 1080.0;
/// Cells stretch to keep the shorter side of a thin strip above this.
const MIN_SIDE: f64 = 20.0;
/// The side of a cell when there is room, unless long values need more.
const FULL_CELL: f64 = 48.0;
/// The smallest cell that holds both a value and a name.
const MIN_VALUE_CELL: f64 = 26.0;
pub(super) const MIN_FONT: f64 = 8.0;
/// Cells grow until their values can have this font size.
const GOOD_FONT: f64 = 13.0;

#[derive(Clone, Copy)]
pub(super) struct Frame {
    pub tiling: Tiling,
    /// Outlines count in whole units of this length, which keeps their numbers short.
    pub unit: f64,
    /// The factors on the tiling's x and y: 1 and 1, except in a thin strip.
    pub stretch: (i64, i64),
    pub width: f64,
    pub height: f64,
    /// The font size of the values, if they fit and are not all 0, as on a floor plan.
    pub value_font: Option<f64>,
}

impl Frame {
    pub fn new(grid: &Grid, tiling: Tiling) -> Self {
        let (across, down) = tiling.extent(grid.rows(), grid.cols());
        let across = across as f64;
        let down = down as f64;
        let span = tiling.size().0.min(tiling.size().1) as f64;
        let largest = (0..grid.area()).filter_map(|index| grid.at(index)).max().unwrap_or(0);
        // One character more, for the space on both sides.
        let value_width = (unscaled(largest.into(), grid.decimals()).len() + 1) as f64 * CHAR_WIDTH;
        let side = FULL_CELL.max(value_width * GOOD_FONT).min(MAX_SIDE * span / across.max(down));
        // Whole pixels keep lines sharp.
        let side = if side >= 8.0 { side.floor() } else { side };
        let unit = side / span;
        let font = (0.38 * side).min(side / value_width);
        let stretch = |units: f64| (MIN_SIDE / (units * unit)).ceil();
        Self {
            tiling,
            unit,
            stretch: (stretch(across) as i64, stretch(down) as i64),
            width: across * stretch(across) * unit,
            height: down * stretch(down) * unit,
            value_font: (largest > 0 && side >= MIN_VALUE_CELL && font >= MIN_FONT).then_some(font),
        }
    }

    pub fn cell_width(self) -> f64 {
        (self.stretch.0 * self.tiling.size().0) as f64 * self.unit
    }

    pub fn cell_height(self) -> f64 {
        (self.stretch.1 * self.tiling.size().1) as f64 * self.unit
    }

    pub fn cell_area(self) -> f64 {
        self.cell_width() * self.cell_height() * self.tiling.coverage()
    }

    /// The shorter side of the box round a cell.
    pub fn cell_side(self) -> f64 {
        self.cell_width().min(self.cell_height())
    }

    /// In units. The corner after the last is the first.
    pub fn corner(self, cell: Cell, corner: usize) -> Point {
        let corners = self.tiling.corners();
        let (left, top) = self.tiling.origin(cell);
        let (x, y) = corners.get(corner).unwrap_or(&corners[0]);
        ((left + x) * self.stretch.0, (top + y) * self.stretch.1)
    }

    pub fn pixels(self, (x, y): Point) -> Spot {
        (x as f64 * self.unit, y as f64 * self.unit)
    }

    pub fn centre(self, cell: Cell) -> Spot {
        let (left, top) = self.tiling.origin(cell);
        let (left, top) = self.pixels((left * self.stretch.0, top * self.stretch.1));
        (left + self.cell_width() / 2.0, top + self.cell_height() / 2.0)
    }
}

/// A length, printed to a tenth of a pixel.
pub(super) struct Px(pub f64);

impl fmt::Display for Px {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        ((self.0 * 10.0).round() / 10.0).fmt(f)
    }
}
