//! Pins, as drops that point down. Lengths are in pixels.

use std::fmt::{self, Write};

use super::fills::Colour;
use super::frame::{INK, Px, Spot};
use super::paths::Paths;

/// One path for each fill, because there may be millions.
#[derive(Default)]
pub(super) struct Pins(Paths);

impl Pins {
    pub fn add(&mut self, tip: Spot, radius: f64, fill: Colour) -> fmt::Result {
        let x = Px(tip.0);
        let y = Px(tip.1);
        let half = Px(0.87 * radius);
        let chord = Px(1.74 * radius);
        let rise = Px(1.5 * radius);
        let radius = Px(radius);
        write!(self.0.of(fill), "M{x} {y}l-{half} -{rise}a{radius} {radius} 0 1 1 {chord} 0z")
    }

    /// For the legend.
    pub fn note(&self) -> Option<&'static str> {
        (!self.0.is_empty()).then_some("A pin has the colour of its group.")
    }
}

impl fmt::Display for Pins {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (fill, data) in self.0.all() {
            writeln!(
                f,
                r#"<path class="pins" fill="{fill}" stroke="{INK}" stroke-width="1.5" d="{data}"/>"#
            )?;
        }
        Ok(())
    }
}
