//! The document round a map: its size, title and ground, and the legend's place. Lengths are in pixels.

use std::fmt;

use super::frame::{INK, MARGIN, Spot};
use super::legend::Legend;
use crate::text::counted;

pub(super) struct Page<'a> {
    /// What the title calls the map.
    pub subject: String,
    pub group_count: usize,
    /// The corners of a box round all that is drawn between `open` and `close`.
    pub top_left: Spot,
    pub bottom_right: Spot,
    pub legend: Legend<'a>,
}

impl Page<'_> {
    pub fn open(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = self.width();
        let height = (self.legend_top() + self.legend.height() + MARGIN / 2.0).ceil();
        write!(f, r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}""#)?;
        writeln!(f, r#" viewBox="0 0 {width} {height}" role="img" font-family="sans-serif" fill="{INK}">"#)?;
        writeln!(f, "<title>{} in {}</title>", self.subject, counted(self.group_count as u64, "group"))?;
        // A ground of its own keeps the dark ink readable on a dark page.
        writeln!(f, r##"<rect width="{width}" height="{height}" rx="8" fill="#fff"/>"##)?;
        let left = ((width - self.bottom_right.0 - self.top_left.0) / 2.0).floor();
        writeln!(f, r#"<g transform="translate({left} {})">"#, MARGIN - self.top_left.1)
    }

    pub fn close(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let left = ((self.width() - self.legend.width()) / 2.0).floor();
        let top = self.legend_top().floor();
        writeln!(f, "</g>")?;
        writeln!(f, r#"<g class="legend" transform="translate({left} {top})">"#)?;
        writeln!(f, "{}</g>\n</svg>", self.legend)
    }

    fn width(&self) -> f64 {
        ((self.bottom_right.0 - self.top_left.0).max(self.legend.width()) + 2.0 * MARGIN).ceil()
    }

    fn legend_top(&self) -> f64 {
        self.bottom_right.1 - self.top_left.1 + 2.0 * MARGIN
    }
}
