//! Links, walls and pins, drawn over the map. Lengths are in pixels.

use std::fmt::{self, Write};

use super::curve::Curve;
use super::fills::{Colour, Fills};
use super::frame::{Frame, INK, Px, Spot};
use super::paths::Paths;
use super::pins::Pins;
use super::scene::Scene;
use super::walls;
use crate::partition::result::Partition;

/// Walls also have a white edge, so that they differ from borders in more than hue.
const WALL: &str = "#c0152f";

/// Each kind of mark is one path, or one for each fill, because there may be millions.
pub(super) struct Marks {
    frame: Frame,
    inner_links: Paths,
    /// Those between groups, and those that a wall cuts.
    cut_links: String,
    link_ends: String,
    walls: String,
    pins: Pins,
    /// The corners of a box round the map and its marks. Arcs reach beyond the map.
    pub top_left: Spot,
    pub bottom_right: Spot,
}

impl Marks {
    pub fn new(
        partition: &Partition,
        scene: &Scene,
        frame: Frame,
        fills: &Fills,
    ) -> Result<Self, fmt::Error> {
        let mut marks = Self {
            frame,
            inner_links: Paths::default(),
            cut_links: String::new(),
            link_ends: String::new(),
            walls: String::new(),
            pins: Pins::default(),
            top_left: (0.0, 0.0),
            bottom_right: (frame.width, frame.height),
        };
        let topology = &scene.topology;

        for pair in &topology.links {
            let curve = Curve::new(frame, *pair);
            let is_walled = topology.walls.binary_search(pair).is_ok();
            let group = partition.group_of(pair.0).filter(|&group| partition.group_of(pair.1) == Some(group));
            marks.add_link(&curve, group.filter(|_| !is_walled).map(|group| fills.of(group)))?;
            if is_walled {
                marks.add_wall(walls::across(frame, &curve))?;
            }
        }
        for &pair in &topology.walls {
            for stroke in walls::between(partition.grid(), topology, frame, pair) {
                marks.add_wall(stroke)?;
            }
        }
        for &(cell, group) in &scene.pins {
            // At the top right of the cell. The name and the value leave that free.
            let (x, y) = frame.centre(cell);
            let side = frame.cell_side();
            let radius = (0.095 * side).clamp(3.0, 6.0);
            marks.pins.add((x + 0.26 * side, y - 0.1 * side), radius, fills.of_pin(group))?;
        }
        Ok(marks)
    }

    fn add_link(&mut self, curve: &Curve, fill: Option<Colour>) -> fmt::Result {
        // What these points miss of the curve is less than the margin.
        for step in 0..9 {
            let (x, y) = curve.at(f64::from(step) / 8.0);
            self.top_left = (self.top_left.0.min(x.floor()), self.top_left.1.min(y.floor()));
            self.bottom_right = (self.bottom_right.0.max(x), self.bottom_right.1.max(y));
        }
        for (x, y) in [curve.from, curve.to] {
            write!(self.link_ends, "M{} {}h0", Px(x), Px(y))?;
        }
        let path = fill.map_or(&mut self.cut_links, |fill| self.inner_links.of(fill));
        write!(path, "{curve}")
    }

    fn add_wall(&mut self, [from, to]: [Spot; 2]) -> fmt::Result {
        write!(self.walls, "M{} {}L{} {}", Px(from.0), Px(from.1), Px(to.0), Px(to.1))
    }

    /// What the marks mean, for the legend.
    pub fn notes(&self) -> [Option<&'static str>; 4] {
        [
            (!self.inner_links.is_empty()).then_some("Solid links join a group."),
            (!self.cut_links.is_empty()).then_some("Dashed links are cut."),
            (!self.walls.is_empty()).then_some("Red bars are walls."),
            self.pins.note(),
        ]
    }
}

impl fmt::Display for Marks {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = (self.frame.cell_side() / 24.0).clamp(0.8, 2.0);
        let stroke =
            |f: &mut fmt::Formatter<'_>, class, colour: &dyn fmt::Display, width: f64, data: &str| {
                if data.is_empty() {
                    return Ok(());
                }
                write!(
                    f,
                    r#"<path class="{class}" fill="none" stroke="{colour}" stroke-width="{}""#,
                    Px(width * line)
                )?;
                match class {
                    "cut-links" => writeln!(f, r#" stroke-dasharray="4 2" d="{data}"/>"#),
                    _ => writeln!(f, r#" stroke-linecap="round" d="{data}"/>"#),
                }
            };
        stroke(f, "cut-links", &INK, 0.6, &self.cut_links)?;
        for (fill, data) in self.inner_links.all() {
            stroke(f, "edging", &INK, 2.2, data)?;
            stroke(f, "links", fill, 1.3, data)?;
        }
        stroke(f, "link-ends", &INK, 3.2, &self.link_ends)?;
        stroke(f, "edging", &"#fff", 3.8, &self.walls)?;
        stroke(f, "walls", &WALL, 2.4, &self.walls)?;
        self.pins.fmt(f)
    }
}
