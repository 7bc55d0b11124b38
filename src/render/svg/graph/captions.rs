//! The nodes' names, each beside its disc if there is room. Lengths are in pixels.

use std::fmt::{self, Write};

use super::discs::Discs;
use crate::Graph;
use crate::render::svg::frame::{HALO, Px, Spot};
use crate::render::svg::text::{Escaped, text_width};

const FONT: f64 = 11.0;
/// Names beside smaller discs would bury them.
const MIN_RADIUS: f64 = 7.0;
/// A longer name is cut short.
const MAX_CHARS: usize = 24;

/// A box that is taken.
#[derive(Clone, Copy)]
pub(super) struct Patch {
    pub middle: Spot,
    /// Half of the width and of the height.
    pub reach: Spot,
}

impl Patch {
    pub fn square(middle: Spot, reach: f64) -> Self {
        Self { middle, reach: (reach, reach) }
    }

    pub fn top_left(&self) -> Spot {
        (self.middle.0 - self.reach.0, self.middle.1 - self.reach.1)
    }

    pub fn bottom_right(&self) -> Spot {
        (self.middle.0 + self.reach.0, self.middle.1 + self.reach.1)
    }

    fn overlaps(&self, other: &Self) -> bool {
        (self.middle.0 - other.middle.0).abs() < self.reach.0 + other.reach.0
            && (self.middle.1 - other.middle.1).abs() < self.reach.1 + other.reach.1
    }
}

/// The `text` elements.
pub(super) struct Captions(String);

impl Captions {
    /// Keeps clear of what is `taken`, and adds to it.
    pub fn new(graph: &Graph, discs: &Discs, taken: &mut Vec<Patch>) -> Result<Self, fmt::Error> {
        let mut texts = String::new();
        let named = if discs.are_few && discs.radius >= MIN_RADIUS { graph.node_count() } else { 0 };
        for node in 0..named {
            let name = caption(graph, node);
            let (x, y) = discs.centres[node];
            let gap = discs.radii[node] + 1.0;
            let reach = (text_width(&name) * FONT / 2.0, FONT / 2.0);
            let across = gap + reach.0;
            let down = gap + reach.1;
            let sides = [(x, y + down), (x, y - down), (x + across, y), (x - across, y)];
            let is_free = |patch: &Patch| !taken.iter().any(|other| other.overlaps(patch));
            if let Some(patch) = sides.iter().map(|&middle| Patch { middle, reach }).find(is_free) {
                let x = Px(patch.middle.0);
                let y = Px(patch.middle.1 + 0.35 * FONT);
                writeln!(texts, r#"<text x="{x}" y="{y}">{}</text>"#, Escaped(&name))?;
                taken.push(patch);
            }
        }
        Ok(Self(texts))
    }

    /// The distance between nodes at which all names fit side by side.
    pub fn spacing(graph: &Graph) -> f64 {
        (0..graph.node_count())
            .map(|node| (text_width(&caption(graph, node)) + 1.0) * FONT)
            .fold(0.0, f64::max)
    }

    /// For the legend, since a name may be a number like the value.
    pub fn note(&self) -> Option<&'static str> {
        (!self.0.is_empty()).then_some("A node's name stands beside it.")
    }
}

fn caption(graph: &Graph, node: usize) -> String {
    let mut name = graph.name(node).unwrap_or_default().into_owned();
    if let Some((end, _)) = name.char_indices().nth(MAX_CHARS) {
        name.truncate(end);
        name.push('…');
    }
    name
}

impl fmt::Display for Captions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for attributes in [HALO, r#"class="captions""#] {
            writeln!(f, "<g {attributes} font-size=\"{FONT}\" text-anchor=\"middle\">\n{}</g>", self.0)?;
        }
        Ok(())
    }
}
